//! Live changes as a chart has room for them.

use crate::run::protocol::ChangeMark;

/// Marks that follow one another within `gap` epochs become one, with each setting's last value.
pub fn merged_marks(marks: &[ChangeMark], gap: u64) -> Vec<ChangeMark> {
    marks.chunk_by(|a, b| a.epoch.abs_diff(b.epoch) <= gap).map(merge).collect()
}

fn merge(marks: &[ChangeMark]) -> ChangeMark {
    let mut labels: Vec<&str> = Vec::new();
    for label in marks.iter().flat_map(|mark| mark.label.split(", ")) {
        labels.retain(|earlier| first_word(earlier) != first_word(label));
        labels.push(label);
    }
    ChangeMark { epoch: marks[marks.len() - 1].epoch, label: labels.join(", ") }
}

fn first_word(label: &str) -> Option<&str> {
    label.split(' ').next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_that_come_together_merge_and_keep_the_last_values() {
        let mark = |(epoch, label): (u64, &str)| ChangeMark { epoch, label: label.into() };
        let marks = [(10, "lr 0.1"), (11, "momentum 0.9"), (13, "lr 0.2"), (50, "lm")].map(mark);
        assert_eq!(merged_marks(&marks, 3), [(13, "momentum 0.9, lr 0.2"), (50, "lm")].map(mark));
    }
}
