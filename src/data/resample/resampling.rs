//! Units of rows in a random or a time order, and the shares and folds that are cut from it.

use std::ops::Range;

use rayon::slice::ParallelSliceMut;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The share of a fold's other rows that stops its training.
const STOP_SHARE: f64 = 0.15;

/// Rows by their use. No unit has rows in two of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Partition {
    /// These fit the weights.
    pub fit: Vec<usize>,
    /// These choose the epoch.
    pub stop: Vec<usize>,
    /// These give the score.
    pub score: Vec<usize>,
}

/// Units of rows in an order. Rows are held out from its end.
#[derive(Clone)]
pub struct Resampling {
    /// Those of each unit lie together.
    rows: Vec<u32>,
    units: Vec<Unit>,
    is_in_time_order: bool,
}

#[derive(Clone)]
struct Unit {
    /// Its places among the resampling's rows.
    rows: Range<u32>,
    /// The rarest class among its rows.
    stratum: u32,
    /// The starting weights have met it, so it cannot be scored.
    is_met: bool,
}

impl Unit {
    fn size(&self) -> usize {
        self.rows.len()
    }
}

impl Resampling {
    /// The units by rising number, which is their place in time. `unit_of` has the unit of each
    /// row.
    pub fn in_time_order(rows: &[usize], unit_of: &[u32]) -> Self {
        Self { is_in_time_order: true, ..Self::by_key(rows, |row| unit_of[row].into()) }
    }

    /// A random order in which every stretch has its share of each class, and which begins with one
    /// unit of each. A hash gives the same order in every release, as a library's shuffle may not.
    pub fn shuffled(rows: &[usize], unit_of: &[u32], class_of: Option<&[f64]>, seed: u64) -> Self {
        let key = |row: usize| xxh3_64_with_seed(&u64::from(unit_of[row]).to_le_bytes(), seed);
        let mut resampling = Self::by_key(rows, key);
        if let Some(class_of) = class_of {
            resampling.interleave(|row| class_of[row as usize] as usize);
        }
        resampling
    }

    /// Rows with the same key make a unit, and the units rise by their keys.
    fn by_key(rows: &[usize], key: impl Fn(usize) -> u64) -> Self {
        let mut keyed: Vec<(u64, u32)> = rows.iter().map(|&row| (key(row), row as u32)).collect();
        keyed.par_sort_unstable();
        let mut end = 0;
        let unit = |rows: &[(u64, u32)]| {
            let start = end;
            end += rows.len() as u32;
            Unit { rows: start..end, stratum: 0, is_met: false }
        };
        let units = keyed.chunk_by(|a, b| a.0 == b.0).map(unit).collect();
        Self { rows: keyed.iter().map(|&(_, row)| row).collect(), units, is_in_time_order: false }
    }

    /// Spreads each stratum evenly through the order, by sorting the units on how far into their
    /// own stratum they lie.
    fn interleave(&mut self, class_of: impl Fn(u32) -> usize) {
        let classes = self.rows.iter().map(|&row| class_of(row) + 1).max().unwrap_or(0);
        let mut class_sizes = vec![0; classes];
        for &row in &self.rows {
            class_sizes[class_of(row)] += 1;
        }

        let mut stratum_sizes = vec![0; classes];
        for unit in &mut self.units {
            let classes = unit.rows.clone().map(|at| class_of(self.rows[at as usize]));
            unit.stratum = classes.min_by_key(|&class| class_sizes[class]).unwrap_or(0) as u32;
            stratum_sizes[unit.stratum as usize] += unit.size();
        }

        let mut passed = vec![0; classes];
        let with_depth = |unit: Unit| {
            let stratum = unit.stratum as usize;
            let before = passed[stratum];
            passed[stratum] += unit.size();
            let middle = before as f64 + unit.size() as f64 / 2.0;
            let depth = if before == 0 { 0.0 } else { middle / stratum_sizes[stratum] as f64 };
            (depth, unit)
        };
        let mut by_depth: Vec<(f64, Unit)> = self.units.drain(..).map(with_depth).collect();
        by_depth.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.units = by_depth.into_iter().map(|(_, unit)| unit).collect();
    }

    /// The number of units that have not been held out.
    pub fn unit_count(&self) -> usize {
        self.units.len()
    }

    /// The number of units that a fold could score.
    pub fn unmet_unit_count(&self) -> usize {
        self.units.iter().filter(|unit| !unit.is_met).count()
    }

    fn rows_of<'a>(&'a self, unit: &Unit) -> impl Iterator<Item = usize> + use<'a> {
        unit.rows.clone().map(|at| self.rows[at as usize] as usize)
    }

    /// The rows that have not been held out.
    pub fn rows(&self) -> Vec<usize> {
        self.units.iter().flat_map(|unit| self.rows_of(unit)).collect()
    }

    /// Marks the units that have a row which the starting weights have met. They are held out last.
    pub fn mark_met(&mut self, is_met: impl Fn(usize) -> bool) {
        for at in 0..self.units.len() {
            let has_met_row = self.rows_of(&self.units[at]).any(&is_met);
            self.units[at].is_met = has_met_row;
        }
        if self.is_in_time_order {
            // Whatever comes before a row that was met is no later time.
            let met = self.units.iter().rposition(|unit| unit.is_met).map_or(0, |last| last + 1);
            for unit in &mut self.units[..met] {
                unit.is_met = true;
            }
        }
        self.units.sort_by_key(|unit| !unit.is_met);
    }

    /// Takes out the rows that `is_gone` picks, and keeps the order.
    pub fn remove(&mut self, is_gone: impl Fn(usize) -> bool) {
        let mut kept = Vec::new();
        for unit in &mut self.units {
            let start = kept.len() as u32;
            let rows = unit.rows.clone().map(|at| self.rows[at as usize]);
            kept.extend(rows.filter(|&row| !is_gone(row as usize)));
            unit.rows = start..kept.len() as u32;
        }
        self.rows = kept;
        self.units.retain(|unit| unit.size() > 0);
    }

    /// Takes out whole units with about `count` rows in all, to be scored.
    pub fn take_to_score(&mut self, count: usize) -> Vec<usize> {
        self.take(count, |unit| !unit.is_met)
    }

    /// Takes out whole units with about `count` rows in all, to stop on.
    pub fn take_to_stop(&mut self, count: usize) -> Vec<usize> {
        self.take(count, |_| true)
    }

    /// Takes units from the end until one more would be further from `count`. The first unit always
    /// stays.
    fn take(&mut self, count: usize, may_go: impl Fn(&Unit) -> bool) -> Vec<usize> {
        let candidates = (1..self.units.len()).rev().filter(|&at| may_go(&self.units[at]));
        let size = |at: usize| self.units[at].size();
        let mut chosen = Vec::new();
        let mut taken = 0;
        for at in candidates.clone() {
            let is_oversized = size(at) > 2 * count && !self.is_in_time_order;
            if is_oversized {
                continue;
            }
            if count == 0 || (taken > 0 && 2 * taken + size(at) > 2 * count) {
                break;
            }
            chosen.push(at);
            taken += size(at);
        }
        if chosen.is_empty() && count > 0 {
            chosen.extend(candidates.min_by_key(|&at| size(at)));
        }

        let rows = chosen.iter().flat_map(|&at| self.rows_of(&self.units[at])).collect();
        for at in chosen {
            self.units[at].rows = 0..0;
        }
        self.units.retain(|unit| unit.size() > 0);
        rows
    }

    /// For each unit, which of `of` folds it is in: stretches of time, or else each unit where its
    /// class has the fewest rows so far. A unit that was met is in none.
    fn assign(&self, of: usize) -> Vec<Option<usize>> {
        let mut order: Vec<usize> = (0..self.units.len()).collect();
        order.retain(|&at| !self.units[at].is_met);
        let mut folds = vec![None; self.units.len()];
        if self.is_in_time_order {
            for (place, &at) in order.iter().enumerate() {
                folds[at] = Some(place * of / order.len());
            }
            return folds;
        }

        order.sort_by_key(|&at| self.units[at].stratum);
        let mut sizes = vec![0; of];
        for stratum in order.chunk_by(|&a, &b| self.units[a].stratum == self.units[b].stratum) {
            let mut of_stratum = vec![0; of];
            for &at in stratum {
                let need = |&fold: &usize| (of_stratum[fold], sizes[fold]);
                let fold = (0..of).min_by_key(need).unwrap_or(0);
                of_stratum[fold] += self.units[at].size();
                sizes[fold] += self.units[at].size();
                folds[at] = Some(fold);
            }
        }
        folds
    }

    /// The rows of one of `of` folds, and the others.
    fn apart(&self, index: usize, of: usize) -> (Vec<usize>, Self) {
        let mut inside = Vec::new();
        let mut others = Vec::new();
        for (unit, fold) in self.units.iter().zip(self.assign(of)) {
            if fold == Some(index) {
                inside.extend(self.rows_of(unit));
            } else {
                others.push(unit.clone());
            }
        }
        (inside, Self { rows: self.rows.clone(), units: others, ..*self })
    }

    /// One fold stops the training and the others fit. It is for choosing, never for a score.
    pub fn stopping_fold(&self, index: usize, of: usize) -> Partition {
        let (stop, others) = self.apart(index, of);
        Partition { fit: others.rows(), stop, score: Vec::new() }
    }

    /// One fold is scored, and the others both fit and stop. In time order a first stretch is never
    /// scored, and a fold learns only from the stretches before it.
    pub fn scoring_fold(&self, index: usize, of: usize) -> Partition {
        let first = usize::from(self.is_in_time_order);
        let (score, mut others) = self.apart(first + index, first + of);
        if self.is_in_time_order {
            let earlier = self.assign(first + of).into_iter().position(|fold| fold > Some(index));
            others.units.truncate(earlier.unwrap_or(0));
        }
        let rows: usize = others.units.iter().map(Unit::size).sum();
        let stop = others.take_to_stop((rows as f64 * STOP_SHARE).round() as usize);
        Partition { fit: others.rows(), stop, score }
    }

    /// The most folds that [`Self::scoring_fold`] can fill.
    pub fn most_folds(&self) -> usize {
        self.unmet_unit_count().saturating_sub(usize::from(self.is_in_time_order))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 30 units of 1 to 7 rows, a fifth of them with a rare class.
    fn units_and_classes() -> (Vec<usize>, Vec<u32>, Vec<f64>) {
        let unit_of: Vec<u32> =
            (0..30).flat_map(|unit| vec![unit; 1 + unit as usize % 7]).collect();
        let class_of = unit_of.iter().map(|unit| f64::from(unit % 5 == 0)).collect();
        ((0..unit_of.len()).collect(), unit_of, class_of)
    }

    #[test]
    fn folds_keep_units_whole_share_a_rare_class_and_score_each_row_once() {
        let (rows, unit_of, class_of) = units_and_classes();
        for seed in 0..20 {
            let resampling = Resampling::shuffled(&rows, &unit_of, Some(&class_of), seed);
            let mut scored = Vec::new();
            for index in 0..5 {
                let Partition { fit, stop, score } = resampling.scoring_fold(index, 5);
                let shares_unit = |a: &[usize], b: &[usize]| {
                    a.iter().any(|&x| b.iter().any(|&y| unit_of[x] == unit_of[y]))
                };
                assert!(!shares_unit(&fit, &stop) && !shares_unit(&fit, &score));
                assert!(!shares_unit(&stop, &score) && !stop.is_empty());
                assert_eq!(fit.len() + stop.len() + score.len(), rows.len());
                assert!(score.iter().any(|&row| class_of[row] == 1.0));
                scored.extend(score);
            }
            scored.sort_unstable();
            assert_eq!(scored, rows);
        }
    }

    #[test]
    fn a_fold_in_time_order_learns_only_from_its_past() {
        let (rows, unit_of, _) = units_and_classes();
        let resampling = Resampling::in_time_order(&rows, &unit_of);
        for index in 0..4 {
            let Partition { fit, stop, score } = resampling.scoring_fold(index, 4);
            assert!(fit.iter().max() < stop.iter().min() && stop.iter().max() < score.iter().min());
        }
        assert_eq!(resampling.scoring_fold(3, 4).score.last(), rows.last());
    }

    #[test]
    fn a_unit_with_most_of_the_rows_stays_in_training() {
        let unit_of: Vec<u32> = (0..100).map(|row| row.min(40)).collect();
        for seed in 0..50 {
            let rows = Vec::from_iter(0..100);
            let held = Resampling::shuffled(&rows, &unit_of, None, seed).take_to_score(15);
            assert!(held.len() == 15 && held.iter().all(|&row| row < 40));
        }
    }
}
