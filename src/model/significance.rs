//! Whether one predictor's lead over another is more than chance.
//!
//! The test flips signs. If two predictors were equally good, each unit's difference in loss would
//! as likely have had the other sign, so the sum that was seen is set among sums with signs drawn
//! at random. Unlike a t test, it is not blinded by one huge error of the baseline's.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The one-sided p-value below which a lead counts.
const SIGNIFICANCE_LEVEL: f64 = 0.025;
const DRAWS: u64 = 2000;
/// One for each bit of a draw. More units are merged.
const MOST_BLOCKS: usize = 64;
/// Errors at neighbouring times are alike, so rows in time order count as this many blocks.
const BLOCKS_IN_TIME_ORDER: usize = 12;

/// A sign-flip test over some rows, which flips whole blocks of them.
pub struct SignFlipTest {
    block_of_row: Vec<usize>,
}

impl SignFlipTest {
    /// `units` has each row's unit. No unit is parted between two blocks.
    pub fn new(units: &[u32], is_in_order: bool) -> Self {
        let mut block_of_unit: BTreeMap<u32, usize> = units.iter().map(|&unit| (unit, 0)).collect();
        let unit_count = block_of_unit.len();
        let blocks = unit_count.min(if is_in_order { BLOCKS_IN_TIME_ORDER } else { MOST_BLOCKS });
        for (place, block) in block_of_unit.values_mut().enumerate() {
            *block = place * blocks / unit_count;
        }
        Self { block_of_row: units.iter().map(|unit| block_of_unit[unit]).collect() }
    }

    /// Whether the rows' leads add up to more than chance would give. A NaN counts as no lead.
    pub fn is_significant(&self, lead_in_row: impl Fn(usize) -> f64) -> bool {
        let mut leads = [0.0; MOST_BLOCKS];
        for (row, &block) in self.block_of_row.iter().enumerate() {
            let lead = lead_in_row(row);
            if !lead.is_nan() {
                leads[block] += lead;
            }
        }
        // A draw reaches the sum that was seen just when the leads that it flips add to 0 or less.
        let is_as_high = |draw: &u64| {
            let signs = xxh3_64_with_seed(&draw.to_le_bytes(), 0);
            let flipped = leads.iter().enumerate().filter(|(block, _)| signs >> block & 1 == 1);
            flipped.map(|(_, lead)| lead).sum::<f64>() <= 0.0
        };
        let as_high = (0..DRAWS).filter(is_as_high).count();
        (as_high as f64) < SIGNIFICANCE_LEVEL * DRAWS as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn uniform(seed: u64, row: usize) -> f64 {
        xxh3_64_with_seed(&row.to_le_bytes(), seed) as f64 / u64::MAX as f64
    }

    fn of_single_rows(rows: u32) -> SignFlipTest {
        SignFlipTest::new(&Vec::from_iter(0..rows), false)
    }

    #[test]
    fn equal_predictors_seldom_differ_even_where_rows_come_in_groups() {
        let units: Vec<u32> = (0..200).map(|row| row / 10).collect();
        let test = SignFlipTest::new(&units, false);
        let lead = |seed| move |row: usize| uniform(seed, row / 10) - 0.5;
        let false_alarms = (0..400).filter(|&seed| test.is_significant(lead(seed))).count();
        assert!(false_alarms <= 18, "{false_alarms} of 400");
    }

    #[test]
    fn one_huge_error_of_the_rival_hides_no_lead() {
        assert!(of_single_rows(15).is_significant(|row| if row == 0 { 1e6 } else { 1.0 }));
    }

    #[test]
    fn a_lead_in_every_row_counts_once_its_chance_is_small() {
        // The chances are 1 in 16 and 1 in 128.
        assert!(!of_single_rows(4).is_significant(|_| 1.0));
        assert!(of_single_rows(7).is_significant(|_| 1.0));
    }
}
