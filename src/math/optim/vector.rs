//! Arithmetic on vectors as long as the weights.

/// a·b. Eight running sums let the compiler use vector instructions, in an order that is the same
/// on every processor.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a_blocks, a_rest) = a.as_chunks::<8>();
    let (b_blocks, b_rest) = b.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// ‖a‖²
pub fn squared_norm(a: &[f64]) -> f64 {
    dot(a, a)
}

/// ‖a‖
pub fn norm(a: &[f64]) -> f64 {
    squared_norm(a).sqrt()
}

/// factor·a
pub fn scaled(factor: f64, a: &[f64]) -> Vec<f64> {
    a.iter().map(|a| factor * a).collect()
}

/// a + factor·b
pub fn plus(a: &[f64], factor: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + factor * b).collect()
}

/// a += factor·b
pub fn add(a: &mut [f64], factor: f64, b: &[f64]) {
    for (a, b) in a.iter_mut().zip(b) {
        *a += factor * b;
    }
}

/// Unlike `f64::signum`, zero at zero.
pub fn sign(x: f64) -> f64 {
    if x == 0.0 { 0.0 } else { x.signum() }
}

/// Starts a per-weight memory afresh unless it has an entry for each of the gradient's.
pub fn start_if_stale<T>(memory: &mut Vec<T>, gradient: &[f64], start: impl Fn(f64) -> T) {
    if memory.len() != gradient.len() {
        *memory = gradient.iter().copied().map(start).collect();
    }
}
