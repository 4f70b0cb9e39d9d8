//! The Inside view.
//!
//! ```text
//! one row's pass: its inputs, every unit, the chosen unit's weights, and the formulas
//! the row among the others | the unit's activation | error surface | gradient by layer
//! ```

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use crate::run::protocol::{Inside, Surface};
use crate::show::tui::draw::{Canvas, span};
use crate::show::tui::run::ShownRun;
use crate::show::tui::run::pane::{class_map, curve, error_surface, pass, unit};
use crate::show::view::Stage;

const PICTURE_WIDTH: u16 = 26;
const PICTURE_HEIGHT: u16 = 7;

type InsidePane = fn(&mut Canvas, Rect, &ShownRun, &Inside);

/// Shows as many of the pictures as there is room for.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &mut ShownRun) {
    let inside = match (&run.walk.answer, &run.frame.status.read_only) {
        (Some(Ok(inside)), _) => inside.clone(),
        (Some(Err(why)), _) | (None, Some(why)) => return canvas.placeholder(area, why),
        (None, None) => return canvas.placeholder(area, "Working it out…"),
    };
    let pass_height = match area.height.checked_sub(PICTURE_HEIGHT) {
        Some(room @ pass::LEAST_HEIGHT..) => {
            pass::height(&inside.row).min(room).min((area.height * 3 / 5).max(pass::LEAST_HEIGHT))
        }
        _ => area.height,
    };
    let [upper, lower] = Layout::vertical([Length(pass_height), Fill(1)]).areas(area);
    let pictures = pictures(run, &inside);
    let count = usize::from(lower.width / PICTURE_WIDTH).clamp(1, pictures.len());
    let mut places = Layout::horizontal(vec![Fill(1); count]).split(lower).to_vec();
    places.resize(pictures.len(), Rect::ZERO);
    // The surface gains most from filling the window, so it is the first to.
    places[..count].reverse();

    let mut panes = Vec::from_iter(pictures.into_iter().zip(places));
    panes.push((pass::draw, upper));
    for (pane, place) in super::on_show(area, panes, run) {
        pane(canvas, place, run, &inside);
    }
}

/// From right to left. In a deep net, the gradient by layer says more than the surface.
fn pictures(run: &ShownRun, inside: &Inside) -> Vec<InsidePane> {
    let layers = inside.row.layer_gradients.len();
    let all: [(InsidePane, bool); 6] = [
        (unit::gradients, layers > 2),
        (error_surface::draw, layers <= 2),
        (unit::activation, true),
        (rows, predictions(run, inside).is_some()),
        (unit::gradients, layers == 2),
        (error_surface::draw, layers > 2),
    ];
    all.into_iter().filter_map(|(pane, applies)| applies.then_some(pane)).collect()
}

/// A curve or a class map, of the weights as this step of the pass has them.
fn predictions<'a>(run: &ShownRun, inside: &'a Inside) -> Option<&'a Surface> {
    let is_updated = run.walk.stage == Some(Stage::Update);
    let axes = if run.has_classes() { 2 } else { 1 };
    let surface = inside.row.predictions[usize::from(is_updated)].as_ref();
    surface.filter(|surface| surface.axes.len() == axes)
}

fn rows(canvas: &mut Canvas, area: Rect, run: &ShownRun, inside: &Inside) {
    let Some(surface) = predictions(run, inside) else { return };
    let when = if run.walk.stage == Some(Stage::Update) { "updated" } else { "now" };
    let place = canvas.pane(area, "Rows", vec![span(when, canvas.theme.quiet())]);
    let draw = if run.has_classes() { class_map::draw } else { curve::draw };
    let legend = draw(canvas, place, run, surface);
    canvas.footnote(area, legend);
}
