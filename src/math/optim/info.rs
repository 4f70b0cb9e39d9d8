//! What the rest of the program knows of each algorithm.

use crate::setting::Setting;

/// An algorithm's names, settings and default limits.
#[derive(Debug, PartialEq)]
pub struct Info {
    pub name: &'static str,
    /// Other names that are accepted, such as MATLAB's.
    pub aliases: &'static [&'static str],
    /// One line for a menu.
    pub about: &'static str,
    pub settings: &'static [Setting],
    /// The default gradient norm at which to stop.
    pub min_grad: f64,
    /// The default number of epochs to go on without a better validation loss; 0 is for ever.
    pub patience: u64,
    /// The default limit on epochs.
    pub epochs: u64,
    /// It cannot train under cross-entropy.
    pub squared_error_only: bool,
    /// It can step after a few rows, and so needs errors that do not depend on earlier rows.
    pub goes_row_by_row: bool,
    /// How many P × P matrices it holds at its peak.
    pub square_matrices: usize,
    /// Without validation rows the result is the last weights, not those of the lowest loss.
    pub keeps_last: bool,
}

/// The defaults of each family. The cheaper an epoch and the less it achieves, the more patience.
impl Info {
    /// For those that use the gradient alone.
    pub const FIRST_ORDER: Info = Info {
        name: "",
        aliases: &[],
        about: "",
        settings: &[],
        min_grad: 1e-5,
        patience: 500,
        epochs: 5000,
        squared_error_only: false,
        goes_row_by_row: false,
        square_matrices: 0,
        keeps_last: false,
    };
    /// For conjugate gradients and quasi-Newton methods.
    pub(super) const CONJUGATE: Info =
        Info { min_grad: 1e-10, patience: 100, epochs: 2000, ..Info::FIRST_ORDER };
    /// For those that use the Jacobian.
    pub(super) const GAUSS_NEWTON: Info = Info {
        min_grad: 1e-7,
        patience: 20,
        epochs: 1000,
        square_matrices: 2,
        ..Info::FIRST_ORDER
    };
}
