//! The steps of `--interval`: each target's low and high end, and the flag for an unfamiliar row.
//!
//! They repeat the arithmetic of [`Familiarity`] and [`Calibration`], which explain it.

use crate::data::stage::{Formula, Real};
use crate::data::{Codec, Quantity};
use crate::math::net::Activation;
use crate::model::export::program::{Element, Operation, Place, Program, Term, VectorId};
use crate::model::{Calibration, Familiarity, IntervalSource, Level, Whitening};

/// Keeps a square finite however far out a row lies.
const FURTHEST: f64 = 1e100;

impl Program {
    /// Follows the answer with the ends of each target's interval, and the flag.
    pub(super) fn add_intervals(
        &mut self,
        codec: &Codec,
        source: IntervalSource,
        features: VectorId,
    ) {
        self.interval = Some(source.level.to_string());
        let (ends, squared_novelty) = self.ends_and_novelty(codec, source, features);
        let sources = self.elements(self.answer).into_iter().chain(ends);
        let flag = Formula::X.if_below(1.0.into(), || Formula::ZERO, || 1.0.into());
        let elements = sources.map(Element::copy).chain([Element::new(flag, [squared_novelty])]);
        self.answer =
            self.formulas("The answer, its interval and whether it is unfamiliar", elements);
    }

    /// Each target's low and high end, and the squared novelty.
    pub(super) fn ends_and_novelty(
        &mut self,
        codec: &Codec,
        source: IntervalSource,
        features: VectorId,
    ) -> (Vec<Place>, Place) {
        let answer = self.answer;
        let squared_novelty = self.squared_novelty(source.familiarity, features);
        let mut ends = Vec::new();
        if let Some(calibration) = source.calibration {
            let targets = codec.quantities();
            let scalings = targets.iter().map(|target| target.encode(Formula::X));
            let centres = self.elementwise("The answer on the net's scale", answer, scalings);
            let noise = self.log_noise(calibration, features, centres);
            let half_width =
                self.half_width(calibration, source.level, centres, noise, squared_novelty);
            let low = self.interval_end("The low end", targets, centres, half_width, -1.0);
            let high = self.interval_end("The high end", targets, centres, half_width, 1.0);
            for target in 0..targets.len() {
                ends.extend([(low, target), (high, target)]);
            }
        }
        (ends, (squared_novelty, 0))
    }

    fn squared_novelty(&mut self, familiarity: &Familiarity, features: VectorId) -> VectorId {
        let out_of_range = |&(low, high): &(f64, f64)| {
            let gap = Formula::X - Formula::X.at_least(low).at_most(high);
            let scaled = gap * Familiarity::steepness((low, high)).into();
            scaled.at_least(-FURTHEST).at_most(FURTHEST)
        };
        let formulas = familiarity.ranges.iter().map(out_of_range);
        let gaps = self.elementwise("How far each feature is out of range", features, formulas);
        let squares = self.squares(gaps);
        let mut terms =
            vec![Term { from: squares, weights: vec![vec![1.0; familiarity.ranges.len()]] }];
        if !familiarity.centres.is_empty() {
            let whitened = self.whiten(&familiarity.whitening, features);
            let nearest =
                Operation::Nearest { from: whitened, centres: familiarity.centres.clone() };
            let width = self.size_of(whitened);
            let centre = self.push("The nearest training centre", width, nearest);
            let square = (Formula::X - Formula::Y) * (Formula::X - Formula::Y);
            let from = self.combine("The squared gaps to it", &[whitened, centre], square);
            terms.push(Term { from, weights: vec![vec![familiarity.radius.powi(-2); width]] });
        }
        self.affine("The squared novelty", terms, vec![0.0])
    }

    fn whiten(&mut self, whitening: &Whitening, features: VectorId) -> VectorId {
        let title = "Whiten the features";
        match whitening {
            Whitening::Full(rows) => {
                let term = Term { from: features, weights: rows.clone() };
                self.affine(title, vec![term], vec![0.0; rows.len()])
            }
            Whitening::Diagonal(factors) => self.multiply(title, features, factors),
        }
    }

    /// A linear model of the answer, perhaps the features, and their squares.
    fn log_noise(
        &mut self,
        calibration: &Calibration,
        features: VectorId,
        centres: VectorId,
    ) -> VectorId {
        let telling = Calibration::telling_targets(self.size_of(centres));
        let telling = telling.into_iter().map(|target| (centres, target)).collect();
        let centres = self.pick("The answers that tell of the noise", telling);
        let mut regressors =
            if calibration.uses_features { vec![features, centres] } else { vec![centres] };
        for from in regressors.clone() {
            regressors.push(self.squares(from));
        }
        let layer = calibration.noise.layers().swap_remove(0);
        let mut terms = Vec::new();
        let mut start = 0;
        for from in regressors {
            let end = start + self.size_of(from);
            let weights = layer.weights.iter().map(|unit| unit[start..end].into()).collect();
            terms.push(Term { from, weights });
            start = end;
        }
        let noise = self.affine("The log of the noise", terms, layer.biases);
        let ranges = calibration.targets.iter().map(|target| target.noise_range);
        let clamps = ranges.map(|(low, high)| Formula::X.at_least(low).at_most(high));
        self.elementwise("Within what the training rows had", noise, clamps)
    }

    /// Three vectors whose sum is each interval's half-width, on the net's scale.
    fn half_width(
        &mut self,
        calibration: &Calibration,
        level: Level,
        centres: VectorId,
        log_noise: VectorId,
        squared_novelty: VectorId,
    ) -> [VectorId; 3] {
        let mut near_data = Vec::new();
        let mut beyond_data = Vec::new();
        let mut beyond_range = Vec::new();
        for (at, target) in calibration.targets.iter().enumerate() {
            let multiplier = calibration.multiplier(at, level);
            near_data.push(Formula::X.exp() * multiplier.into());
            beyond_data.push(calibration.beyond(Formula::X) * (target.reach * multiplier).into());
            beyond_range.push(target.overshoot_spread(Formula::X) * multiplier.into());
        }
        let copies = vec![(squared_novelty, 0); calibration.targets.len()];
        let novelty = self.pick("The squared novelty, for each target", copies);
        let widening = self.map(
            "Noise grows away from the data",
            novelty,
            Calibration::log_widening(Formula::X),
        );
        let parts = [(log_noise, 1.0), (widening, 1.0)];
        let log_spread =
            self.weighted_sum("The log of the spread near the data", &parts, Activation::Purelin);
        [
            self.elementwise("The half-width near the data", log_spread, near_data),
            self.elementwise("What is added beyond the data", novelty, beyond_data),
            self.elementwise("What is added beyond the targets' range", centres, beyond_range),
        ]
    }

    fn interval_end(
        &mut self,
        title: &str,
        targets: &[Quantity],
        centres: VectorId,
        half_width: [VectorId; 3],
        sign: f64,
    ) -> VectorId {
        let mut parts = vec![(centres, 1.0)];
        parts.extend(half_width.map(|part| (part, sign)));
        let end = self.weighted_sum(title, &parts, Activation::Purelin);
        let formulas = targets.iter().map(|target| Calibration::decode_end(target, Formula::X));
        self.elementwise("Back to the targets' units", end, formulas)
    }

    fn squares(&mut self, from: VectorId) -> VectorId {
        self.map("Squares", from, Formula::X * Formula::X)
    }
}
