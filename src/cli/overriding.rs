//! A flag that was given takes the place of what the scenario says.

pub fn replace<T: Clone>(own: &mut Option<T>, flag: &Option<T>) {
    *own = flag.clone().or(own.take());
}

pub fn replace_list<T: Clone>(own: &mut Vec<T>, flag: &[T]) {
    if !flag.is_empty() {
        *own = flag.to_vec();
    }
}
