//! A simulator as a step function with its state, in C, Python and MATLAB.
//!
//! The function's *memory* is the features of the present row, followed by the state. The state
//! holds the features of earlier rows and then each member's signals, all newest first.

use minijinja::context;
use minijinja::value::Serde;
use serde::Serialize;

use super::Language;
use crate::data::stage::Formula;
use crate::data::{Codec, Input};
use crate::math::system::{Simulator, System};
use crate::model::export::program::Program;

/// One of the simulator's nets, as the templates take it.
#[derive(Serialize)]
struct TemplateNet {
    /// Where each of the net's inputs lies in the memory.
    taps: Vec<usize>,
    /// Where its signals begin in the state, and how many numbers they take.
    first: usize,
    size: usize,
    /// A row for each unit: the weights on the taps, then the bias.
    hidden: Vec<Vec<f64>>,
    /// A row for each signal: the weights on the taps, the bias, then the weights on the units.
    output: Vec<Vec<f64>>,
    /// A row for each signal: how far it moves for an error in each output.
    gains: Vec<Vec<f64>>,
    /// The limits that each signal is kept within.
    lows: Vec<f64>,
    highs: Vec<f64>,
}

impl TemplateNet {
    /// `first` is where its signals begin in the state.
    fn of(system: &System, features: usize, first: usize) -> Self {
        let wiring = &system.wiring;
        let signals = wiring.signals();
        let mut taps = Vec::new();
        for tap in &wiring.feedback {
            taps.push(features + first + (tap.delay - 1) * signals + tap.source);
        }
        for tap in &wiring.drive {
            taps.push(tap.delay * features + tap.source);
        }

        let [mut hidden, mut on_units] = system.unit_parts();
        if hidden.is_empty() {
            // C has no empty arrays.
            hidden.push(vec![0.0; wiring.taps() + 1]);
            on_units.fill(vec![0.0]);
        }
        let rows = system.linear_part().into_iter().zip(on_units);
        let output = rows.map(|(on_taps, on_units)| [on_taps, on_units].concat()).collect();

        // An output is corrected by the whole of its own error.
        let unit_row =
            |output: usize| (0..wiring.outputs).map(|at| f64::from(at == output)).collect();
        let gains = (0..wiring.outputs).map(unit_row).chain(system.gains.iter().cloned()).collect();
        let (lows, highs) = system.limits.iter().copied().unzip();
        Self { taps, first, size: signals * wiring.depth(), hidden, output, gains, lows, highs }
    }
}

impl Language {
    /// One source file with the step function. `program` describes its inputs and outputs.
    pub fn write_simulator(
        self,
        program: &Program,
        simulator: &Simulator,
        codec: &Codec,
        name: &str,
    ) -> String {
        let taps = simulator.members.iter().flat_map(|system| &system.wiring.drive);
        let longest_delay = taps.map(|tap| tap.delay).max().unwrap_or(0);
        let mut state_at_rest = simulator.rest.repeat(longest_delay);
        let earlier_features = state_at_rest.len();
        let mut members = Vec::new();
        for system in &simulator.members {
            members.push(TemplateNet::of(system, codec.feature_count(), state_at_rest.len()));
            state_at_rest.extend(system.settled(&simulator.rest).repeat(system.wiring.depth()));
        }

        let spell = |formula: Formula| self.spelling(program, name).spell(&formula, &["x"]);
        let mut scale_inputs = Vec::new();
        for input in &codec.inputs {
            match input {
                Input::Number(number) => scale_inputs.extend(
                    (0..number.formulas()).map(|which| spell(number.formula(which, Formula::X))),
                ),
                Input::Category(_) => scale_inputs.extend(vec![spell(Formula::X); input.width()]),
            }
        }
        let mut scale_outputs = Vec::new();
        let mut unscale_outputs = Vec::new();
        for target in codec.quantities() {
            scale_outputs.push(spell(target.encode(Formula::X)));
            unscale_outputs.push(spell(target.decode(Formula::X)));
        }

        let template = match self {
            Self::C => concat!(
                include_str!("templates/header.c.jinja"),
                include_str!("templates/step.c.jinja")
            ),
            Self::Python => include_str!("templates/step.python.jinja"),
            Self::Matlab => include_str!("templates/step.matlab.jinja"),
        };
        let values = context! {
            name,
            about => self.about(program),
            reading => self.reading(program, name),
            members => Serde(members),
            rest => state_at_rest,
            earlier => earlier_features,
            warm_up => simulator.warm_up,
            scale_inputs,
            scale_outputs,
            unscale_outputs,
        };
        self.render(template, program, self.spelling(program, name), values)
    }
}
