//! What the rest of the program asks of a [`Kind`], answered from its definition.

use std::str::FromStr;

use super::committee::MOST_MEMBERS;
use super::{AlgorithmChoice, Choices, Design, Kind, LearnError, series};
use crate::data::{DataSpec, Dataset};
use crate::math::optim::Info;
use crate::text::{listed, suggest};

impl Kind {
    /// As `--network` takes it.
    pub fn name(self) -> &'static str {
        self.definition().name
    }

    /// Its limit on epochs, if that takes the place of the algorithm's own.
    pub fn usual_epochs(self) -> Option<u64> {
        self.definition().epochs
    }

    /// Those that can train it.
    pub fn algorithms(self) -> Vec<&'static Info> {
        (self.definition().algorithms)()
    }

    /// Fills in what it needs of the data, and refuses what it cannot use.
    pub fn shape_data(self, spec: &mut DataSpec) -> Result<(), LearnError> {
        let is_backpropagated = matches!(self, Self::Mlp | Self::Elman | Self::Blend);
        if let Some(weighing) = spec.weighing().filter(|_| !is_backpropagated) {
            let way_out = format!("leave out {} or --network", weighing.flag());
            return Err(LearnError::conflict("only an mlp weighs rows", way_out));
        }
        spec.needs_whole_rows = !matches!(self, Self::Mlp | Self::Blend);
        if spec.has_trends() && spec.needs_whole_rows {
            let way_out = "leave out --network, or --increasing and --decreasing";
            return Err(LearnError::conflict("only an mlp keeps to a trend", way_out));
        }
        (self.definition().shape_data)(spec)
    }

    /// Refuses an algorithm that trains another kind of network.
    pub fn admit(self, algorithm: &AlgorithmChoice) -> Result<(), LearnError> {
        let names: Vec<_> = self.algorithms().iter().map(|info| info.name).collect();
        if names.contains(&algorithm.name()) {
            return Ok(());
        }
        let choices = listed(names, 30);
        Err(LearnError::WrongAlgorithm { algorithm: algorithm.name(), kind: self.name(), choices })
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::all()
            .find(|kind| kind.name().eq_ignore_ascii_case(text))
            .ok_or_else(|| suggest(text, Self::all().map(Self::name)))
    }
}

impl Design {
    /// Fills in everything that was left open, from the data.
    pub fn complete(
        &mut self,
        algorithm: Option<AlgorithmChoice>,
        data: &Dataset,
    ) -> Result<Choices, LearnError> {
        // `hidden: [0]` is how people write "none".
        self.hidden.iter_mut().filter(|sizes| **sizes == [0]).for_each(Vec::clear);
        self.members = self.members.filter(|_| self.is_committee());
        series::suit_kind(self, data)?;
        if let Some(algorithm) = &algorithm {
            self.kind.admit(algorithm)?;
        }
        if let Some(option) = self.unused_option() {
            return Err(LearnError::UnusedOption { option, kind: self.kind.name() });
        }
        if self.members.is_some_and(|count| !(2..=MOST_MEMBERS).contains(&count)) {
            let problem = format!("a committee has 2 to {MOST_MEMBERS} members");
            return Err(LearnError::TooLarge { problem, way_out: "change --members" });
        }
        (self.kind.definition().choose)(self, algorithm, data)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_finds_its_own_kind_and_algorithm() {
        for kind in Kind::all() {
            assert_eq!(kind.name().parse(), Ok(kind));
            assert!(!kind.algorithms().is_empty(), "{kind:?}");
            // A name that two kinds used for different algorithms would find only the first.
            for info in kind.algorithms() {
                assert_eq!(AlgorithmChoice::named(info.name).unwrap().info(), info);
            }
        }
    }

    #[test]
    fn a_series_admits_no_algorithm_that_goes_row_by_row() {
        let admits = |name| Kind::Narx.admit(&AlgorithmChoice::named(name).unwrap()).is_ok();
        assert_eq!(["sgd", "adam", "ekf", "lm"].map(admits), [false, false, false, true]);
    }
}
