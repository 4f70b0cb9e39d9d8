//! The description of a simulator or a forecaster. Each keeps a state, which no step can express.

use faer::{Mat, RowRef};
use serde_json::json;

use crate::data::Codec;
use crate::learn::SeriesModel;
use crate::math::system::{Signals, Simulator, Stretch};
use crate::model::export::program::{Program, ProgramOutput};
use crate::text::counted;

impl Program {
    /// The inputs and outputs of one row of a series, with no steps.
    pub fn of_series(series: &SeriesModel, codec: &Codec) -> Self {
        let (mut program, _) = Self::with_inputs(codec);
        let samples = match series {
            SeriesModel::Simulator(simulator) => {
                let nets = counted(simulator.members.len(), "net");
                program.network =
                    format!("a simulator of {nets}, whose sample is the first step from rest");
                program.first_step_from_rest(simulator, codec)
            }
            SeriesModel::Forecasters(_) => {
                program.network = "a forecaster".into();
                vec![f64::NAN; codec.output_count()]
            }
        };
        program.stored = json!({ "series": series });
        let outputs = codec.target_names().into_iter().zip(samples);
        program.outputs = outputs.map(|(name, sample)| ProgramOutput { name, sample }).collect();
        program
    }

    /// A simulator's answer to the sample row.
    fn first_step_from_rest(&self, simulator: &Simulator, codec: &Codec) -> Vec<f64> {
        let mut features = Vec::new();
        for (column, input) in codec.inputs.iter().zip(&self.inputs) {
            features.extend((0..column.width()).map(|which| column.feature(which, input.sample)));
        }
        let outputs = Mat::zeros(1, codec.output_count());
        let signals =
            Signals { inputs: RowRef::from_slice(&features).as_mat(), outputs: outputs.as_ref() };
        let simulated = simulator.simulate(signals, &Stretch::whole(0..1));
        codec.decode(simulated.as_ref()).row(0).iter().copied().collect()
    }
}
