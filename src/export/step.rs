//! A simulator as a step function with its state, in C, Python and MATLAB.
//!
//! The function's *memory* is the features of the present row, followed by the state. The state
//! holds the features of earlier rows and then each member's signals, all newest first.

use faer::{Mat, RowRef};
use minijinja::context;
use minijinja::value::Serde;
use serde::Serialize;
use serde_json::json;

use super::code::Language;
use super::program::{Outlet, Program};
use crate::data::stage::Formula;
use crate::data::{Codec, Input};
use crate::series::{SeriesModel, Signals, Simulator, Stretch, System};
use crate::text::counted;

#[derive(Serialize)]
struct Member {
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
    lows: Vec<f64>,
    highs: Vec<f64>,
}

impl Member {
    fn of(system: &System, features: usize, first: usize) -> Self {
        let wiring = &system.wiring;
        let signals = wiring.signals();
        let fed_back = wiring
            .feedback
            .iter()
            .map(|tap| features + first + (tap.delay - 1) * signals + tap.source);
        let driven = wiring.drive.iter().map(|tap| tap.delay * features + tap.source);
        let [mut hidden, mut mixing] = system.unit_parts();
        if hidden.is_empty() {
            // C has no empty arrays.
            hidden.push(vec![0.0; wiring.taps() + 1]);
            mixing.fill(vec![0.0]);
        }
        let own =
            |output: usize| (0..wiring.outputs).map(|other| f64::from(other == output)).collect();
        Self {
            taps: fed_back.chain(driven).collect(),
            first,
            size: signals * wiring.depth(),
            hidden,
            output: system
                .linear_part()
                .into_iter()
                .zip(mixing)
                .map(|(a, b)| [a, b].concat())
                .collect(),
            gains: (0..wiring.outputs).map(own).chain(system.gains.iter().cloned()).collect(),
            lows: system.limits.iter().map(|limits| limits.0).collect(),
            highs: system.limits.iter().map(|limits| limits.1).collect(),
        }
    }
}

impl Program {
    /// The inputs and outputs of one row of a series, with no steps. A simulator's sample is its
    /// first answer from rest.
    pub fn of_series(series: &SeriesModel, codec: &Codec) -> Self {
        let (mut program, _) = Self::reading(codec);
        let mut samples = Mat::zeros(1, codec.output_count());
        program.network = match series {
            SeriesModel::Simulator(simulator) => {
                let inputs = codec.inputs.iter().zip(&program.inputs);
                let features = inputs.flat_map(|(input, inlet)| {
                    (0..input.width()).map(|which| input.feature(which, inlet.sample))
                });
                let features: Vec<f64> = features.collect();
                let data = Signals {
                    inputs: RowRef::from_slice(&features).as_mat(),
                    outputs: samples.as_ref(),
                };
                samples = codec.decode(simulator.simulate(data, &Stretch::whole(0..1)).as_ref());
                format!(
                    "a simulator of {}, whose sample is the first step from rest",
                    counted(simulator.members.len(), "net")
                )
            }
            SeriesModel::Forecasters(_) => {
                samples.row_mut(0).iter_mut().for_each(|sample| *sample = f64::NAN);
                "a forecaster".into()
            }
        };
        program.stored = json!({ "series": series });
        let outputs = codec.target_names().into_iter().zip(samples.row(0).iter());
        program.outputs = outputs.map(|(name, &sample)| Outlet { name, sample }).collect();
        program
    }
}

impl Language {
    /// `program` describes the inputs and outputs of one step.
    pub fn write_step(
        self,
        program: &Program,
        simulator: &Simulator,
        codec: &Codec,
        name: &str,
    ) -> String {
        let features = codec.feature_count();
        let delays = simulator.members.iter().flat_map(|system| &system.wiring.drive);
        let mut rest = simulator.rest.repeat(delays.map(|tap| tap.delay).max().unwrap_or(0));
        let earlier = rest.len();
        let mut members = Vec::new();
        for system in &simulator.members {
            members.push(Member::of(system, features, rest.len()));
            rest.extend(system.settled(&simulator.rest).repeat(system.wiring.depth()));
        }

        let spell = |formula: Formula| self.spell(&formula, "x");
        let of_input = |input: &Input| match input {
            Input::Number(number) => vec![spell(number.encode(Formula::X))],
            Input::Category(_) => vec![spell(Formula::X); input.width()],
        };
        let targets = codec.quantities().iter();
        let template = match self {
            Self::C => include_str!("templates/step.c.jinja"),
            Self::Python => include_str!("templates/step.python.jinja"),
            Self::Matlab => include_str!("templates/step.matlab.jinja"),
        };
        let values = context! {
            name,
            about => self.about(program),
            members => Serde(members),
            rest,
            earlier,
            warm_up => simulator.warm_up,
            scale_inputs => codec.inputs.iter().flat_map(of_input).collect::<Vec<_>>(),
            scale_outputs => targets.clone().map(|own| spell(own.encode(Formula::X))).collect::<Vec<_>>(),
            unscale_outputs => targets.map(|own| spell(own.decode(Formula::X))).collect::<Vec<_>>(),
        };
        self.render(template, program, values)
    }
}
