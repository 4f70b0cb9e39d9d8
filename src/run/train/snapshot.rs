//! Takes a network's picture for viewers: weights, and predictions on a bounded sample of rows.

use faer::{Mat, MatRef};

use super::series_chart::{Answered, chart};
use super::state::State;
use crate::data::{Aim, Codec, Dataset, Part, PerSplit, Quantity};
use crate::learn::{Network, WeightTable};
use crate::math::stats::range;
use crate::model::{Cases, DetectionCurves, Level, Metrics, Model, Predictions, Truth};
use crate::run::protocol::{
    Grid, Miss, SeriesChart, ShownRows, Snapshot, SplitFit, Surface, Thumbnails,
};

const MOST_TARGETS: usize = 16;
const MOST_INPUTS_OF_A_MISS: usize = 256;
const LIVE_SERIES_ROWS: usize = 20_000;
const WORST_ROWS: usize = 40;
/// The most rows or columns of a weight table that any screen could show.
const TABLE_SIDE: usize = 256;
/// Grid points per axis, for one input and for two.
const GRID_POINTS: [usize; 2] = [240, 96];
const THUMBNAIL_SIDE: usize = 24;
/// The most units of a layer that get a thumbnail.
const THUMBNAIL_UNITS: usize = 32;

/// The rows and the grid on which one fit's snapshots are all taken.
pub struct Snapshotter {
    samples: PerSplit<Part>,
    /// The inputs, if they are just one or two numbers.
    plain: Vec<Quantity>,
    axes: Vec<Grid>,
    untrained: Option<Surface>,
    /// The samples have no limit, and a series is charted from its start.
    is_for_report: bool,
}

impl Snapshotter {
    pub fn new(data: &Dataset, untrained: Option<&Network>, most_rows: usize) -> Self {
        let rows = data.rows();
        let series = data.codec.lags().is_some();
        let samples = data.splits().map(|part| {
            let count = (part.rows() * most_rows.min(rows)).div_ceil(rows);
            // A series is only legible in consecutive rows.
            let pick = |k| if series { part.rows() - count + k } else { k * part.rows() / count };
            part.select(&(0..count).map(pick).collect::<Vec<_>>())
        });
        let plain =
            data.codec.plain_inputs().filter(|inputs| inputs.len() <= 2).unwrap_or_default();
        let is_for_report = most_rows == usize::MAX;
        let mut snapshotter =
            Self { samples, plain, axes: Vec::new(), untrained: None, is_for_report };
        let unknowns = data.unknowns.iter().map(|rows| &rows.inputs);
        let drawn = snapshotter.samples.iter().map(|(_, part)| &part.inputs).chain(unknowns);
        let drawn: Vec<_> =
            drawn.map(|inputs| snapshotter.plain_columns(inputs.as_ref())).collect();
        snapshotter.axes = (0..snapshotter.plain.len())
            .map(|axis| {
                grid(drawn.iter().flat_map(|columns| &columns[axis]), snapshotter.plain.len())
            })
            .collect();
        let untrained = untrained.filter(|_| snapshotter.axes.len() == 1);
        snapshotter.untrained =
            untrained.and_then(|network| snapshotter.surface(network, &data.codec, None));
        snapshotter
    }

    /// Of a learner's present weights, on the samples.
    pub fn in_training(&self, state: &State, data: &Dataset) -> Snapshot {
        let learner = &state.learner;
        let model = Model::new(data, learner.network());
        let mut snapshot = self.take(&model.network, state.epoch, data, None);
        snapshot.series = self.chart(&model, &model, data, None, false);
        snapshot.picture = snapshot.picture.or_else(|| learner.picture(data));
        snapshot
    }

    /// With the model that a run ended with, the scores and the worst rows come from every row.
    pub fn take(
        &self,
        network: &Network,
        epoch: u64,
        data: &Dataset,
        end: Option<&Model>,
    ) -> Snapshot {
        let whole = end.is_some();
        let codec = end.map_or(&data.codec, |model| &model.codec);
        let predict = |parts| PerSplit::from(Predictions::of_parts(network, codec, parts));
        let predictions = predict(self.samples.each_ref());
        let unknowns = data.unknowns.as_ref().map(|rows| self.plain_columns(rows.inputs.as_ref()));
        let complete = self.has_every_row(data);
        let all = (whole && !complete).then(|| predict(data.parts()));
        let judged = self.samples.train.inputs.as_ref();
        let mut picture = network.picture(if whole { data.train.inputs.as_ref() } else { judged });
        for point in picture.iter_mut().flat_map(|picture| picture.points_mut()) {
            *point = point.iter().zip(&self.plain).map(|(&x, input)| input.decode(x)).collect();
        }
        let held_out = self.samples.most_held_out(|part| !part.is_empty());
        let Part { actual, units, .. } = &self.samples[held_out];
        let cases = Cases::of(codec, actual.as_ref(), &predictions[held_out], units);
        Snapshot {
            epoch,
            tables: tables(network, judged.subrows(0, judged.nrows().min(500))),
            part_in_tables: network.part_in_tables(),
            samples: PerSplit::from_fn(|split| ShownRows {
                inputs: self.plain_columns(self.samples[split].inputs.as_ref()),
                actual: columns(&self.samples[split].actual),
                predicted: columns(&predictions[split].beside(codec, &self.samples[split].actual)),
            }),
            fits: PerSplit::from_fn(|split| match &all {
                Some(all) => fit(codec, data.splits()[split], &all[split]),
                None => fit(codec, &self.samples[split], &predictions[split]),
            }),
            picture,
            // Until the end, a forecaster is scored from only a few origins.
            whole: whole || (complete && !matches!(codec.aim(), Some(Aim::Horizon(_)))),
            surface: self.surface(network, codec, end),
            untrained: self.untrained.clone(),
            unknowns: unknowns.unwrap_or_default(),
            series: None,
            detection: cases.as_ref().and_then(DetectionCurves::of),
            thumbnails: self.thumbnails(network),
        }
    }

    /// Of a series. While a long one trains, only the samples are answered for.
    pub fn chart(
        &self,
        model: &Model,
        forecaster: &Model,
        data: &Dataset,
        free_run: Option<&Mat<f64>>,
        whole: bool,
    ) -> Option<SeriesChart> {
        data.codec.aim()?;
        let rows = data.rows();
        let parts =
            if whole || rows <= LIVE_SERIES_ROWS { data.parts() } else { self.samples.each_ref() };
        let predictions = Predictions::of_parts(&model.network, &data.codec, parts);
        chart(
            data,
            forecaster,
            &Answered {
                parts: parts.into(),
                predictions: &predictions.into(),
                free_run,
                is_for_report: self.is_for_report,
            },
        )
    }

    fn has_every_row(&self, data: &Dataset) -> bool {
        self.samples.each_ref().map(Part::rows) == data.parts().map(Part::rows)
    }

    fn plain_columns(&self, features: MatRef<f64>) -> Vec<Vec<f64>> {
        let columns = self.plain.iter().zip(features.col_iter());
        columns.map(|(input, x)| x.iter().map(|&x| input.decode(x)).collect()).collect()
    }

    /// The encoded inputs at each point of a grid with `points` to an axis.
    fn grid_features(&self, points: usize) -> Mat<f64> {
        Mat::from_fn(points.pow(self.axes.len() as u32), self.axes.len(), |at, axis| {
            let grid = Grid { points, ..self.axes[axis] };
            self.plain[axis].encode(grid.value([at % points, at / points][axis]))
        })
    }

    /// The predictions over one or two inputs, with the intervals of a model that has them.
    pub fn surface(
        &self,
        network: &Network,
        codec: &Codec,
        end: Option<&Model>,
    ) -> Option<Surface> {
        let features = self.grid_features(self.axes.first()?.points);
        let predicted = Predictions::of(network, codec, features.as_ref());
        let end = end.filter(|_| self.axes.len() == 1);
        let intervals =
            end.and_then(|model| model.intervals(features.as_ref(), &predicted, Level::USUAL).ok());
        let [low, high] = intervals
            .map_or_else(Default::default, |ends| [ends.low, ends.high].each_ref().map(columns));
        let confidence = predicted.probabilities.iter().flat_map(Mat::row_iter).map(lead).collect();
        Some(Surface {
            axes: self.axes.clone(),
            values: columns(&predicted.values),
            low,
            high,
            confidence,
        })
    }

    fn thumbnails(&self, network: &Network) -> Option<Thumbnails> {
        let net = network.as_layers().filter(|_| !self.axes.is_empty())?;
        let mut outputs = net.activations(self.grid_features(THUMBNAIL_SIDE).as_ref());
        outputs.pop();
        let of_layer = |layer: &Mat<f64>| {
            let units = layer.col_iter().take(THUMBNAIL_UNITS);
            units.map(|unit| unit.iter().map(|&output| output as f32).collect()).collect()
        };
        let layers: Vec<_> = outputs.iter().map(of_layer).collect();
        (!layers.is_empty()).then_some(Thumbnails { side: THUMBNAIL_SIDE, layers })
    }
}

/// How far the greatest share lies above the next.
fn lead(shares: faer::RowRef<f64>) -> f32 {
    let top_two = |(first, second): (f64, f64), &share: &f64| {
        (first.max(share), second.max(first.min(share)))
    };
    let (first, second) = shares.iter().fold((0.0, 0.0), top_two);
    (first - second) as f32
}

/// A network's weights, cut to what a screen could show.
pub fn tables(network: &Network, sample: MatRef<f64>) -> Vec<WeightTable> {
    let mut tables = network.tables(sample);
    for table in &mut tables {
        if table.weights.len().max(table.weights.first().map_or(0, Vec::len)) > TABLE_SIDE {
            table.title += &format!(", first {TABLE_SIDE}");
            table.biases.truncate(TABLE_SIDE);
            table.weights.truncate(TABLE_SIDE);
            table.weights.iter_mut().for_each(|row| row.truncate(TABLE_SIDE));
        }
    }
    tables
}

/// A map has a margin, so that no point lies on its edge.
fn grid<'a>(values: impl Iterator<Item = &'a f64>, dimensions: usize) -> Grid {
    let (low, high) = range(values);
    let margin = if high > low { (high - low) * [0.0, 0.08][dimensions - 1] } else { 1.0 };
    Grid { low: low - margin, high: high + margin, points: GRID_POINTS[dimensions - 1] }
}

/// The first few, which are all that anyone is shown.
fn columns(matrix: &Mat<f64>) -> Vec<Vec<f64>> {
    (0..matrix.ncols().min(MOST_TARGETS)).map(|j| matrix.col_as_slice(j).to_vec()).collect()
}

fn fit(codec: &Codec, part: &Part, prediction: &Predictions) -> SplitFit {
    if part.is_empty() {
        return SplitFit::default();
    }
    let worst =
        (0..part.actual.ncols().min(MOST_TARGETS)).map(|j| worst(codec, part, prediction, j));
    let worst = worst.collect();
    match Metrics::of(Truth::of(codec, part), prediction) {
        Metrics::Numbers(scores) => SplitFit { scores, confusion: None, worst },
        Metrics::Classes(score) => {
            SplitFit { scores: Vec::new(), confusion: Some(score.confusion), worst }
        }
    }
}

fn worst(codec: &Codec, part: &Part, prediction: &Predictions, target: usize) -> Vec<Miss> {
    let size = |row: usize| {
        let actual = part.actual[(row, target)];
        match &prediction.probabilities {
            Some(shares) if (actual as usize) < shares.ncols() => {
                1.0 - shares[(row, actual as usize)]
            }
            Some(_) => 1.0,
            None => Truth::of(codec, part).error(prediction, row, target).abs(),
        }
    };
    let mut rows: Vec<(f64, usize)> = (0..part.rows()).map(|row| (size(row), row)).collect();
    rows.retain(|&(_, row)| !part.actual[(row, target)].is_nan());
    let worst_first = |a: &(f64, usize), b: &(f64, usize)| b.0.total_cmp(&a.0);
    if rows.len() > WORST_ROWS {
        rows.select_nth_unstable_by(WORST_ROWS, worst_first);
    }
    rows.truncate(WORST_ROWS);
    rows.sort_by(worst_first);
    let has_points = codec.aim().is_none() && codec.inputs.len() <= MOST_INPUTS_OF_A_MISS;
    let miss = |(size, row): (f64, usize)| {
        let points = has_points.then(|| part.select(&[row]).points(codec));
        Miss {
            line: part.lines[row],
            actual: part.actual[(row, target)],
            predicted: prediction.values[(row, target)],
            size,
            point: points.unwrap_or_default().concat(),
        }
    };
    rows.into_iter().map(miss).collect()
}
