//! Why a net may learn slowly: where the rows lie on a unit's activation, and how much of the
//! gradient reaches each layer.

use ratatui::layout::Rect;

use crate::run::protocol::{Activation, Grid, Inside};
use crate::show::tui::draw::{Canvas, Plot, Stroke, gauge, gauge_line, padded, plain, span};
use crate::show::tui::run::ShownRun;
use crate::show::tui::theme::Shade;
use crate::show::view::{Axis, extent};
use crate::text::{pad, thousands};

/// The sums over which every activation shows its shape.
const SHAPED: Grid = Grid { low: -4.0, high: 4.0, points: 81 };
/// Where a unit has less than this share of its steepest slope, it is flat.
const FLAT: f64 = 0.1;
/// The least number of decades that the layers' bars span.
const LEAST_DECADES: f64 = 3.0;

/// The chosen unit's curve, with each row at its sum. Those where it is flat are orange.
pub fn activation(canvas: &mut Canvas, area: Rect, run: &ShownRun, Inside { row, .. }: &Inside) {
    let theme = canvas.theme;
    let unit = run.walk.unit_of(row);
    let name = &row.names.units[unit.layer][unit.place];
    let inside = canvas.pane(area, name, vec![span(unit.activation.to_string(), theme.quiet())]);
    if unit.activation == Activation::Softmax {
        return canvas.placeholder(inside, "A softmax has no curve for one unit alone.");
    }
    let point = |sum: f64| (sum, unit.activation.at(sum).0);
    let steepness = |sum: f64| unit.activation.at(sum).1.abs();
    let steepest = (0..SHAPED.points).map(|at| steepness(SHAPED.value(at))).fold(0.0, f64::max);
    let sums = Vec::from_iter(row.sums[run.walk.unit].iter().map(|&sum| f64::from(sum)));

    let spanned = sums.iter().copied().chain([SHAPED.low, SHAPED.high, unit.sum]);
    let (across, down) = Plot::ticks(inside);
    let x = Axis::rounded(extent(spanned).unwrap_or_default(), across.max(4));
    let grid = Grid { low: x.low, high: x.high, points: 241 };
    let curve = Vec::from_iter((0..grid.points).map(|at| point(grid.value(at))));
    let outputs = extent(curve.iter().map(|point| point.1)).unwrap_or_default();
    let plot = &mut Plot::new(canvas, inside, x, Axis::rounded(outputs, down.min(4)));
    plot.polyline(curve, Stroke::solid(theme.faint()));
    let is_flat = |sum: f64| steepness(sum) <= FLAT * steepest;
    for &sum in &sums {
        let shade = if is_flat(sum) { Shade::ORANGE } else { Shade::BLUE };
        plot.blob(sum, point(sum).1, theme.fg(shade));
    }
    plot.ring(point(unit.sum));

    let flat = sums.iter().filter(|&&sum| is_flat(sum)).count();
    let [of, all] = [flat, sums.len()].map(|count| thousands(count as u64));
    let style = if flat > 0 { theme.fg(Shade::ORANGE) } else { theme.quiet() };
    canvas.footnote(area, span(format!("flat for {of} of {all}"), style));
}

/// A bar for each layer, on a log scale.
pub fn gradients(canvas: &mut Canvas, area: Rect, run: &ShownRun, Inside { row, .. }: &Inside) {
    let theme = canvas.theme;
    let inside = padded(canvas.pane(area, "Gradient", vec![span("by layer", theme.quiet())]));
    canvas.quiet_footnote(area, "rms, log scale");
    let sizes = &row.layer_gradients;
    let (low, high) = extent(sizes.iter().map(|size| size.log10())).unwrap_or_default();
    let decades = (high - low + 0.5).max(LEAST_DECADES);
    let chosen = run.walk.unit_of(row).layer;
    let line = |(layer, size): (usize, &f64)| {
        let name = if layer + 1 == sizes.len() { "out".into() } else { (layer + 1).to_string() };
        let share = 1.0 - (high - size.log10()) / decades;
        let width = usize::from(inside.width).saturating_sub(12);
        let bar = gauge(share, width, theme.fg(Shade::BLUE), theme);
        let name = span(pad(&name, 4), theme.item(layer == chosen));
        gauge_line(name, bar, plain(format!(" {size:.1e}")))
    };
    let lines = sizes.iter().enumerate().map(line).collect();
    canvas.scrolled(inside, lines, chosen.saturating_sub(usize::from(inside.height / 2)));
}
