//! What the verdict says of a series, beside the error and the baselines.

use super::{Line, Tone};
use crate::data::Dataset;
use crate::learn::{Network, SeriesModel};
use crate::math::forecast::{Forecaster, Power};
use crate::model::{Comparison, FreeRun, Model, Rolling};
use crate::text::{counted, joined, listed, significant};

/// A smaller share of the error is no difference.
const SLIGHT: f64 = 0.01;

impl Comparison {
    /// What more there is to say of a target's error in a series.
    pub fn series_line(
        &self,
        target: usize,
        free_run: Option<&FreeRun>,
        rolling: Option<&Rolling>,
    ) -> Option<Line> {
        let Some(free) = free_run else {
            return Some(rolling?.line(target, self.metrics.error(target)));
        };
        Some(if free.was_held {
            Tone::Warning.says(
                "That is one step ahead; running free, it runs away. Try --horizon or --simulate.",
            )
        } else {
            let rmse = significant(free.metrics.error(target), 4);
            Tone::Plain.says(format!("That is one step ahead; running free, RMSE {rmse}."))
        })
    }
}

impl Rolling {
    /// How a target was scored, and what its net added to an error of `rmse`.
    fn line(&self, target: usize, rmse: f64) -> Line {
        let figures = &self.targets[target];
        let ahead =
            if self.steps == 1 { "1 row".into() } else { format!("1 to {} rows", self.steps) };
        let mut mase = String::new();
        if figures.mase.is_finite() {
            mase = format!("MASE {}, and ", significant(figures.mase, 3));
        }
        let without = significant(figures.rmse_without_net, 4);
        let net = match 1.0 - rmse / figures.rmse_without_net {
            gain if gain >= SLIGHT => {
                format!("cut the error by {:.0}%, from {without}", 100.0 * gain)
            }
            gain if gain <= -SLIGHT => {
                format!("raised the error by {:.0}%, from {without}", -100.0 * gain)
            }
            _ => "added next to nothing".into(),
        };
        Tone::Plain.says(format!(
            "That is {ahead} ahead, from {}: {mase}{:.0}% within the 90% interval. The net {net}.",
            counted(self.origins, "origin"),
            100.0 * figures.coverage
        ))
    }
}

impl Model {
    /// What a forecaster found, and what became of the rows that were held out.
    pub(super) fn series_lines(&self, data: &Dataset) -> Vec<Line> {
        let mut lines = Vec::new();
        if let Network::Series(SeriesModel::Forecasters(all)) = &self.network {
            lines.push(Tone::Aside.says(all[0].findings()));
        }
        if data.is_refitted() {
            lines.push(Tone::Plain.says("The saved model was then fitted to the newest rows too."));
        }
        lines
    }
}

impl Forecaster {
    /// The season, the transform and the lags that it chose, and the share of each method.
    fn findings(&self) -> String {
        let linear = &self.members.linear;
        let mut found = vec![match &linear.periods[..] {
            [] if linear.has_year => "no week".into(),
            [] => "no season".into(),
            periods => format!(
                "a season of {} rows",
                joined(periods.iter().map(usize::to_string).collect(), "and")
            ),
        }];
        if linear.has_year {
            found.push("the time of year".into());
        }
        match linear.power {
            Power::None => {}
            Power::Root => found.push("a square root".into()),
            Power::Log => found.push("a log".into()),
        }
        let model = &linear.autoregression;
        let of = if model.differenced { "the changes" } else { "the level" };
        found.push(match &model.lags[..] {
            [] => format!("no lags of {of}"),
            lags => format!("lags {} of {of}", listed(lags.iter().map(usize::to_string), 16)),
        });
        let [auto, damped, theta] = self.shares_by_method().map(|share| (100.0 * share).round());
        format!(
            "It uses {}, and blends autoregression ({auto}%), a damped trend ({damped}%) and \
             Theta ({theta}%).",
            joined(found, "and")
        )
    }
}
