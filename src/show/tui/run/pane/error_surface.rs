//! The error surface as a contour map, with each branch's path and a ball where the weights are.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use crate::run::protocol::{ErrorSurface, Inside, Spot, WeightPath};
use crate::show::tui::draw::{Canvas, Plot, Stroke, grid_points, span};
use crate::show::tui::run::ShownRun;
use crate::show::tui::theme::{Shade, Theme};
use crate::show::view::{Axis, Stage};
use crate::text::{clip, counted};

const BANDS: usize = 9;
/// What fills the bands in turn where there are no tints.
const FILLS: [char; 2] = [' ', '.'];
/// A narrower map has no room for words on it.
const WIDTH_FOR_LABELS: u16 = 44;

/// The lower the error, the nearer the shade is to the background.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun, inside: &Inside) {
    let theme = canvas.theme;
    let surface = &inside.surface;
    let is_wide = area.width >= WIDTH_FOR_LABELS;
    let remark = match surface.traced {
        1.0 => surface.remark(),
        share => format!("traced {:.0}%", (share * 100.0).floor()),
    };
    let [x_title, y_title] = surface.titles.each_ref().map(|title| clip(title, 24));
    let notes = [remark, format!("across: {x_title}"), format!("up: {y_title}")];
    let title = if is_wide { "Error surface" } else { "Error" };
    let place = canvas.pane(area, title, notes.map(|note| span(note, theme.quiet())).into());
    let legend = legend(surface, area.width, theme);
    if !legend.spans.is_empty() {
        canvas.footnote(area, legend);
    }

    let (across, down) = Plot::ticks(place);
    let [x, y] = surface.axes.map(|grid| (grid.low, grid.high));
    let plot = &mut Plot::new(canvas, place, Axis::linear(x, across.max(3)), Axis::linear(y, down));
    bands(plot, surface);
    for path in &surface.paths {
        for refusal in path.refusals.iter().filter(|refusal| surface.holds(refusal.from)) {
            let end = surface.towards(refusal.from, refusal.to);
            plot.segment(refusal.from, end, Stroke::dashed(theme.fg(Shade::RED), 3));
        }
        for [from, to] in surface.steps(path) {
            plot.segment(from, to, Stroke::solid(style_of(path, theme)));
        }
    }
    for refusal in surface.paths.iter().flat_map(|path| &path.refusals) {
        plot.marker(refusal.to.0, refusal.to.1, '×', theme.fg(Shade::RED).bold());
    }
    let [before, after] = inside.ball;
    let ball = if run.walk.stage == Some(Stage::Update) { after } else { before };
    plot.segment(before, ball, Stroke::solid(theme.accent()));
    plot.marker(ball.0, ball.1, '●', Style::new().bold());
    if is_wide {
        labels(plot, surface);
    }
}

fn style_of(path: &WeightPath, theme: &Theme) -> Style {
    theme.fg(Shade::class(path.number))
}

fn bands(plot: &mut Plot, surface: &ErrorSurface) {
    let theme = plot.canvas.theme;
    let contours = surface.contours(BANDS);
    let band = |point: usize| surface.band(point, &contours);
    let tint = |point: usize| theme.tint(Shade::GREY, 0.6 * band(point) as f64 / BANDS as f64);
    for (cell, [upper, lower]) in grid_points(plot.area, surface.axes.map(|grid| grid.points)) {
        if theme.has_tints() {
            plot.canvas.halves(cell.x, cell.y, tint(upper), tint(lower));
        } else {
            plot.canvas.put(cell.x, cell.y, FILLS[band(upper) % FILLS.len()], theme.faint());
        }
    }
}

fn labels(plot: &mut Plot, surface: &ErrorSurface) {
    let theme = plot.canvas.theme;
    for path in &surface.paths {
        if let Some(spot) = surface.label_spot(path) {
            label(plot, spot, &surface.label(path), style_of(path, theme).bold());
        }
    }
    for refusal in surface.paths.iter().flat_map(|path| &path.refusals) {
        label(plot, refusal.to, &refusal.label(), theme.fg(Shade::RED));
    }
}

/// Writes beside a spot, if there is a place there with nothing but the bands in it.
fn label(plot: &mut Plot, (x, y): Spot, text: &str, style: Style) {
    let Some((x, y)) = plot.cell(x, y) else { return };
    let width = text.width() as u16;
    let beside = [0, 1, -1, 2, -2].into_iter().flat_map(|down| {
        let y = y.saturating_add_signed(down);
        [x + 2, x.saturating_sub(width + 1), x.saturating_sub(width / 2)]
            .map(|x| Rect::new(x, y, width, 1))
    });
    let is_bare = |place: &Rect| {
        let symbol = |cell| plot.canvas.buffer[cell].symbol();
        place.intersection(plot.area) == *place
            && place.positions().all(|cell| [" ", "▀", "."].contains(&symbol(cell)))
    };
    if let Some(place) = beside.into_iter().find(is_bare) {
        for (cell, glyph) in place.positions().zip(text.chars()) {
            plot.canvas.put(cell.x, cell.y, glyph, style);
        }
    }
}

/// The latest paths that there is room for: with their epochs, or else by their algorithms alone.
fn legend(surface: &ErrorSurface, width: u16, theme: &Theme) -> Line<'static> {
    let mut entries = Vec::new();
    for path in surface.paths.iter().filter(|path| path.epochs > 0) {
        let text = match width {
            WIDTH_FOR_LABELS.. => {
                format!("{}, {} ", surface.label(path), counted(path.epochs as usize, "epoch"))
            }
            _ => format!("{} ", path.algorithm),
        };
        entries.push(span(text, style_of(path, theme)));
    }
    if surface.paths.iter().any(|path| !path.refusals.is_empty()) {
        entries.push(span("× refused", theme.fg(Shade::RED)));
    }
    let mut legend = Line::from(entries);
    while legend.width() + 4 > width.into() && !legend.spans.is_empty() {
        legend.spans.remove(0);
    }
    legend
}
