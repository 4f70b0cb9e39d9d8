//! The steps of `--derivatives`, by forward-mode differentiation of the steps so far.
//!
//! Each vector that an answer rests on gets a *slope*: a vector of its derivatives by one input.
//! The steps that make slopes run once for each numeric input. What they need that is the same for
//! every input, such as 1 − tanh², is worked out by ordinary steps, and so only once.

use std::collections::HashMap;

use crate::data::stage::Formula;
use crate::learn::network::feature_map::PiecewiseLine;
use crate::model::export::program::{
    Element, FeatureRule, Operation, Place, Program, SlopeLoop, Term, VectorId,
};

impl Program {
    /// Follows the outputs with the slopes of these elements, each by every numeric input. Gives
    /// those inputs.
    pub(super) fn add_slopes(&mut self, of: &[Place]) -> Vec<usize> {
        let is_number = |&input: &usize| self.inputs[input].labels.is_empty();
        let inputs: Vec<usize> = (0..self.inputs.len()).filter(is_number).collect();
        let mut pass = Differentiation { program: self, inputs: &inputs, slopes: HashMap::new() };
        let places = of.iter().map(|&(vector, at)| (pass.slope_of(vector), at));
        let operation = Operation::Formulas { elements: places.map(Element::copy).collect() };
        let result = pass.push("The slopes of the answer", of.len(), operation);
        self.slopes = Some(SlopeLoop { inputs: inputs.clone(), result });
        inputs
    }
}

struct Differentiation<'a> {
    program: &'a mut Program,
    /// The numeric inputs.
    inputs: &'a [usize],
    /// Those that have been made, by the vector that each is the slope of.
    slopes: HashMap<VectorId, VectorId>,
}

impl Differentiation<'_> {
    fn slope_of(&mut self, vector: VectorId) -> VectorId {
        if let Some(&slope) = self.slopes.get(&vector) {
            return slope;
        }
        let size = self.program.size_of(vector);
        let (title, operation) = match vector.checked_sub(1) {
            None => ("The features".into(), self.of_features()),
            Some(step) => (self.program.steps[step].title.clone(), self.of_step(vector)),
        };
        let shares_weights = matches!(operation, Operation::Sums { .. });
        let slope = self.push(&format!("{title} (slopes)"), size, operation);
        if shares_weights {
            self.program.steps[slope - 1].weights_of = vector;
        }
        self.slopes.insert(vector, slope);
        slope
    }

    fn push(&mut self, title: &str, size: usize, operation: Operation) -> VectorId {
        let vector = self.program.push(title, size, operation);
        self.program.steps[vector - 1].is_slope = true;
        vector
    }

    fn of_features(&mut self) -> Operation {
        let direction = self.push("Which input moves", self.inputs.len(), Operation::Direction);
        let elements = self.program.features.iter().map(|feature| {
            match (&feature.rule, self.inputs.binary_search(&feature.input)) {
                (FeatureRule::Number, Ok(at)) => Element::copy((direction, at)),
                _ => Element::ZERO,
            }
        });
        Operation::Formulas { elements: elements.collect() }
    }

    fn of_step(&mut self, vector: VectorId) -> Operation {
        let size = self.program.size_of(vector);
        let elements = match self.program.steps[vector - 1].operation.clone() {
            Operation::Sums { mut terms, .. } => {
                for term in &mut terms {
                    term.from = self.slope_of(term.from);
                }
                return Operation::Sums { terms, biases: vec![0.0; size] };
            }
            Operation::Formulas { elements } => self.of_formulas(vector, &elements),
            Operation::Distances { from, centres } => self.of_distances(from, centres),
            Operation::Curves { from, curves } => self.of_curves(from, &curves),
            // These move in jumps, but for a softmax's greatest sum, which cancels out of it.
            Operation::Nearest { .. } | Operation::Greatest { .. } | Operation::Direction => {
                vec![Element::ZERO; size]
            }
        };
        Operation::Formulas { elements }
    }

    /// Σ over an element's operands of its partial derivative times the operand's slope.
    fn of_formulas(&mut self, vector: VectorId, elements: &[Element]) -> Vec<Element> {
        let most_operands = elements.iter().map(|element| element.operands.len()).max();
        let mut parts = Vec::new();
        for operand in 0..most_operands.unwrap_or(0) {
            for (at, Element { formula, operands }) in elements.iter().enumerate() {
                let partial = formula.slope(operand, &Formula::Operand(operands.len()));
                if partial != Formula::ZERO {
                    let (from, element) = operands[operand];
                    let operands = [&operands[..], &[(vector, at)]].concat();
                    let slope = (self.slope_of(from), element);
                    parts.push((at, Element { formula: partial, operands }, slope));
                }
            }
        }
        let factors = self.program.steps.len() + 1;
        let mut varying = Vec::new();
        let mut sums = vec![Element::ZERO; elements.len()];
        for (at, partial, slope) in parts {
            let factor = match partial.formula {
                Formula::Constant(_) => partial.formula,
                _ => {
                    varying.push(partial);
                    sums[at].reads((factors, varying.len() - 1))
                }
            };
            let product = factor * sums[at].reads(slope);
            let so_far = std::mem::replace(&mut sums[at].formula, Formula::ZERO);
            sums[at].formula = (so_far + product).simplified();
        }
        if !varying.is_empty() {
            let title = format!("{} (partial derivatives)", self.program.steps[vector - 1].title);
            self.program.formulas(&title, varying);
        }
        sums
    }

    /// d‖x − c‖² = 2 (x·dx − c·dx)
    fn of_distances(&mut self, from: VectorId, centres: Vec<Vec<f64>>) -> Vec<Element> {
        let (count, width) = (centres.len(), centres[0].len());
        let slope = self.slope_of(from);
        let product = |at| Element::new(Formula::X * Formula::Y, [(from, at), (slope, at)]);
        let products = Operation::Formulas { elements: (0..width).map(product).collect() };
        let products = self.push("Each coordinate times its slope", width, products);
        let mut sums = |title, from, weights: Vec<Vec<f64>>| {
            let biases = vec![0.0; weights.len()];
            self.push(
                title,
                biases.len(),
                Operation::Sums { terms: vec![Term { from, weights }], biases },
            )
        };
        let own = sums("Their sum", products, vec![vec![1.0; width]]);
        let others = sums("Each centre times the slopes", slope, centres);
        let twice_the_gap = (Formula::X - Formula::Y) * 2.0.into();
        (0..count).map(|at| Element::new(twice_the_gap.clone(), [(own, 0), (others, at)])).collect()
    }

    fn of_curves(&mut self, from: VectorId, curves: &[PiecewiseLine]) -> Vec<Element> {
        let slope = self.slope_of(from);
        let stairs = Operation::Curves { from, curves: curves.iter().map(stairs).collect() };
        let rates = self.program.push("How steep each curve is", curves.len(), stairs);
        let product = |(at, curve): (usize, &PiecewiseLine)| {
            Element::new(Formula::X * Formula::Y, [(rates, at), (slope, curve.column)])
        };
        curves.iter().enumerate().map(product).collect()
    }
}

/// A curve's slope, as a curve that jumps just before each knot.
fn stairs(curve: &PiecewiseLine) -> PiecewiseLine {
    let bins = curve.knots.windows(2).zip(curve.values.windows(2));
    let rates = bins.flat_map(|(x, y)| [(y[1] - y[0]) / (x[1] - x[0]); 2]);
    PiecewiseLine {
        column: curve.column,
        knots: curve.knots.iter().flat_map(|&knot| [knot.next_down(), knot]).collect(),
        values: [0.0].into_iter().chain(rates).chain([0.0]).collect(),
    }
}
