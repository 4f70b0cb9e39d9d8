//! What the verdict says of each class.

use super::line::{Line, Tone, out_of};
use crate::model::score::ClassScore;
use crate::model::{Confusion, Detection};
use crate::text::{clip, counted, listed, significant, thousands};

impl ClassScore {
    /// How many rows of each class were found; of two classes, with the figures of detection.
    pub(super) fn lines(&self, target: &str, labels: &[String]) -> Vec<Line> {
        let Some(detection) = &self.detection else {
            return vec![recalls(&self.confusion, labels)];
        };
        let mut lines = vec![detection.counts_line(&self.confusion, target, labels)];
        lines.extend(detection.area_line());
        lines
    }
}

/// The class that is missed most comes first.
fn recalls(confusion: &Confusion, labels: &[String]) -> Line {
    let mut classes: Vec<(f64, usize)> =
        (0..labels.len()).filter_map(|class| Some((confusion.recall(class)?, class))).collect();
    classes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let each = classes.iter().map(|&(_, class)| {
        let row = &confusion.0[class];
        format!("{} `{}`", out_of(row[class], row.iter().sum()), clip(&labels[class], 24))
    });
    Tone::Plain.says(format!("It found {}.", listed(each, 10)))
}

impl Detection {
    fn counts_line(&self, confusion: &Confusion, target: &str, labels: &[String]) -> Line {
        let class = self.class;
        let positives = &confusion.0[class];
        let others = &confusion.0[1 - class];
        Tone::Plain.says(format!(
            "At a threshold of {} it found {} with {} = {}, and raised {} among the other {}.",
            significant(self.threshold, 2),
            out_of(positives[class], positives.iter().sum()),
            clip(target, 40),
            clip(&labels[class], 24),
            counted(others[class], "false alarm"),
            thousands(others.iter().sum::<usize>() as u64)
        ))
    }

    fn area_line(&self) -> Option<Line> {
        Some(Tone::Plain.says(format!(
            "AUC {:.3} (95% interval {:.3} to {:.3}), Brier score {}.",
            self.auc?,
            self.auc_low?,
            self.auc_high?,
            significant(self.brier, 3)
        )))
    }
}
