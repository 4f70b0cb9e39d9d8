//! Whether a net's layers suit the data and the algorithm.

use crate::data::{Dataset, Task};
use crate::learn::LearnError;
use crate::math::net::{Loss, Shape};
use crate::math::optim::Info;
use crate::text::{brief, counted};

/// The most that an algorithm's weights × weights matrices may take.
pub const MATRIX_BYTES: f64 = 4e9;

/// The size of one weights × weights matrix.
pub fn matrix_bytes(shape: &Shape) -> f64 {
    (shape.weight_count() as f64).powi(2) * 8.0
}

/// Refuses a softmax where the targets are not one output for each class.
pub fn check_output(shape: &Shape, data: &Dataset) -> Result<(), LearnError> {
    let one_per_class = data.codec.task() == Task::Classification && data.codec.coding().is_none();
    if shape.loss_kind() == Loss::CrossEntropy && !one_per_class {
        let way_out = "add --task classification, or choose another --output-activation";
        return Err(LearnError::conflict(
            "a softmax output is for classes with no --coding",
            way_out,
        ));
    }
    Ok(())
}

/// Refuses an algorithm that cannot train this net, or not within memory.
pub fn check_fit(info: &Info, shape: &Shape) -> Result<(), LearnError> {
    let name = info.name;
    if info.squared_error_only && shape.loss_kind() != Loss::Mse {
        return Err(LearnError::conflict(
            format!(
                "{name} uses squared error, and this net has a softmax output with cross-entropy"
            ),
            format!("choose lm, or start a run with --algorithm {name} and no softmax"),
        ));
    }
    let bytes = info.square_matrices as f64 * matrix_bytes(shape);
    if bytes > MATRIX_BYTES {
        let problem = format!(
            "{name} on {} needs {} GB for its matrices, and the limit is {} GB",
            counted(shape.weight_count(), "weight"),
            brief(bytes / 1e9),
            brief(MATRIX_BYTES / 1e9)
        );
        let way_out = "choose fewer --hidden units, or --algorithm scg or lbfgs";
        return Err(LearnError::TooLarge { problem, way_out });
    }
    Ok(())
}
