//! How many members each recipe should have.
//!
//! On held-out rows a net of recipe a errs by bₐ + noise, where the noise comes from its starting
//! weights and has the mean square Vₐ. A committee of nₐ nets of each recipe, M in all, then has
//! the mean squared error
//!
//! ```text
//! (Σₐ Σᵦ nₐ·nᵦ·(bₐ·bᵦ) + Σₐ nₐ·Vₐ) / M²
//! ```
//!
//! Two starts with errors e₁ and e₂ estimate bₐ·bₐ by e₁·e₂, and Vₐ by |e₁ − e₂|²/2. So a recipe
//! whose nets err in different ways gets the credit that ranking single nets would deny it. Members
//! are added one at a time, each the one that lowers the error most (Caruana and others, 2004).

pub struct Blend {
    /// bₐ·bᵦ
    shared: Vec<Vec<f64>>,
    /// Vₐ
    noise: Vec<f64>,
}

impl Blend {
    /// For each recipe, the errors of two starts on the same rows. One start may stand for both.
    pub fn new(errors: &[[Vec<f64>; 2]]) -> Self {
        let dot = |a: &[f64], b: &[f64]| {
            a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() / a.len() as f64
        };
        let between = |a: &[Vec<f64>; 2], b: &[Vec<f64>; 2]| {
            a.iter().flat_map(|a| b.iter().map(move |b| dot(a, b))).sum::<f64>() / 4.0
        };
        let mut shared: Vec<Vec<f64>> =
            errors.iter().map(|a| errors.iter().map(|b| between(a, b)).collect()).collect();
        let mut noise = Vec::new();
        for (at, [first, second]) in errors.iter().enumerate() {
            shared[at][at] = dot(first, second);
            noise.push((dot(first, first) + dot(second, second)) / 2.0 - shared[at][at]);
        }
        Self { shared, noise }
    }

    pub fn error(&self, counts: &[usize]) -> f64 {
        let present = || {
            counts.iter().map(|&count| count as f64).enumerate().filter(|(_, count)| *count > 0.0)
        };
        let own = |(a, count): (usize, f64)| {
            count
                * (self.noise[a]
                    + present().map(|(b, other)| other * self.shared[a][b]).sum::<f64>())
        };
        let error = present().map(own).sum::<f64>() / (counts.iter().sum::<usize>() as f64).powi(2);
        if error.is_nan() { f64::INFINITY } else { error }
    }

    /// The error of `members` nets of one recipe.
    pub fn error_alone(&self, recipe: usize, members: usize) -> f64 {
        self.error(&Vec::from_iter(
            (0..self.noise.len()).map(|at| if at == recipe { members } else { 0 }),
        ))
    }

    /// Adds members for as long as `may_be` allows the committee that results.
    pub fn choose(&self, may_be: impl Fn(&[usize]) -> bool) -> Vec<usize> {
        let mut counts = vec![0; self.noise.len()];
        loop {
            let with = |recipe: usize| {
                let mut more = counts.clone();
                more[recipe] += 1;
                more
            };
            let best =
                (0..counts.len()).map(with).min_by(|a, b| self.error(a).total_cmp(&self.error(b)));
            match best.filter(|best| may_be(best)) {
                Some(best) => counts = best,
                None => return counts,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn up_to(members: usize) -> impl Fn(&[usize]) -> bool {
        move |counts| counts.iter().sum::<usize>() <= members
    }

    #[test]
    fn noise_that_averages_away_beats_a_smaller_error_that_does_not() {
        let steady = [vec![1.0, 1.0, 1.0, 1.0], vec![1.0, 1.0, 1.0, 1.0]];
        let noisy = [vec![2.0, -2.0, 2.0, -2.0], vec![2.0, 2.0, -2.0, -2.0]];
        let blend = Blend::new(&[steady, noisy]);
        assert_eq!(
            [blend.error_alone(0, 16), blend.error_alone(1, 1), blend.error_alone(1, 16)],
            [1.0, 4.0, 0.25]
        );
        assert_eq!(blend.choose(up_to(1)), [1, 0]);
        assert_eq!(blend.choose(up_to(16)), [2, 14]);
    }

    #[test]
    fn opposite_errors_are_paired_and_a_broken_recipe_is_left_out() {
        let blend = Blend::new(&[f64::NAN, 1.0, -1.0].map(|error| [vec![error], vec![error]]));
        assert_eq!(blend.choose(up_to(4)), [0, 2, 2]);
    }
}
