//! A figure as SVG: a legend above a grid of panels, with margins that fit their labels.

mod marks;
mod ruler;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use unicode_width::UnicodeWidthStr;

use self::marks::Canvas;
use self::ruler::Ruler;
use super::figure::{Figure, Mark, Panel};
use super::ink::{self, Ink};
use crate::text::clip;

/// plotters counts in whole units, so a pixel is made of several.
const UNITS: f64 = 10.0;
const FAMILY: &str = "DejaVu Sans, Arial, sans-serif";
/// Sizes in pixels.
const SMALL: f64 = 10.5;
const NORMAL: f64 = 11.5;
const LINE: f64 = 18.0;
const RIGHT_MARGIN: f64 = 16.0;
const SWATCH: f64 = 26.0;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

fn units(pixels: f64) -> i32 {
    (pixels * UNITS).round() as i32
}

/// No font is at hand to measure with, so this errs on the wide side of DejaVu Sans.
fn width_of(text: &str, size: f64) -> f64 {
    text.width() as f64 * size * 0.6
}

/// Text cut to a width, and to what XML may hold. A closing remark in brackets goes first.
fn fitted(mut text: &str, size: f64, width: f64) -> String {
    let room = (width / (size * 0.56)) as usize;
    while text.width() > room
        && text.ends_with(')')
        && let Some((name, _)) = text.rsplit_once('(').filter(|(name, _)| name.len() > 3)
    {
        text = name.trim_end();
    }
    clip(text, room).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn type_of(size: f64, ink: Ink, side: HPos) -> TextStyle<'static> {
    // plotters writes a size as that much smaller.
    let font = FontDesc::new(FontFamily::Name(FAMILY), size * UNITS * 1.24, FontStyle::Normal);
    font.color(&ink).pos(Pos::new(side, VPos::Center))
}

/// A panel's place, in pixels.
struct Frame {
    left: f64,
    top: f64,
    width: f64,
    height: f64,
}

pub fn svg(figure: &Figure) -> Result<String, String> {
    let cell = figure.width / figure.columns as f64;
    let beside = |panel: &Panel| Ruler::up(&panel.y, f64::MAX).depth + title_depth(&panel.y.title);
    let margin = figure.panels.iter().map(beside).fold(RIGHT_MARGIN, f64::max);
    let width = (cell - margin - RIGHT_MARGIN).max(cell / 4.0);
    let legend = legend(figure, margin);
    let mut bottom = legend.last().map_or(0.0, |(_, (_, y))| y + LINE / 3.0);
    let mut frames = Vec::new();
    for row in figure.panels.chunks(figure.columns) {
        let titled = row.iter().any(|panel| !panel.title.is_empty());
        let top = bottom + if titled { LINE + 6.0 } else { 10.0 };
        for (column, panel) in row.iter().enumerate() {
            let (left, height) = (cell * column as f64 + margin, panel.height.unwrap_or(width));
            let below = Ruler::along(&panel.x, width).depth + title_depth(&panel.x.title);
            bottom = bottom.max(top + height + below + 4.0);
            frames.push(Frame { left, top, width, height });
        }
    }

    let (size, mut text) = ([figure.width, bottom.ceil()], String::new());
    let [across, down] = size.map(|side| units(side) as u32);
    let paint = |root: Area| -> Drawn {
        root.fill(&ink::WHITE)?;
        for (mark, (x, y)) in &legend {
            Canvas::swatch(&root, mark, (*x, *y))?;
            let (name, style) = (key(mark), type_of(NORMAL, ink::BLACK, HPos::Left));
            root.draw_text(&name, &style, (units(x + SWATCH), units(*y)))?;
        }
        let mut placed = figure.panels.iter().zip(&frames);
        placed.try_for_each(|(own, frame)| panel(&root, own, frame, margin))?;
        root.present()
    };
    paint(SVGBackend::with_string(&mut text, (across, down)).into_drawing_area())
        .map_err(|error| error.to_string())?;
    let own = format!(r#"width="{}" height="{}" stroke-linejoin="round""#, size[0], size[1]);
    let text = text.replacen(&format!(r#"width="{across}" height="{down}""#), &own, 1);
    // Smoothed edges would show as seams between the cells of a map.
    Ok(text.replace("<rect ", r#"<rect shape-rendering="crispEdges" "#))
}

fn title_depth(title: &str) -> f64 {
    if title.is_empty() { 0.0 } else { LINE }
}

fn key(mark: &Mark) -> String {
    fitted(&mark.name, NORMAL, 280.0)
}

/// Each name's first mark, and where its entry begins.
fn legend(figure: &Figure, margin: f64) -> Vec<(&Mark, (f64, f64))> {
    let (mut entries, mut x, mut y) = (Vec::<(&Mark, _)>::new(), margin, LINE * 0.7);
    for mark in figure.panels.iter().flat_map(|panel| &panel.marks) {
        if mark.name.is_empty() || entries.iter().any(|(known, _)| known.name == mark.name) {
            continue;
        }
        let width = SWATCH + width_of(&key(mark), NORMAL);
        if x > margin && x + width > figure.width {
            (x, y) = (margin, y + LINE);
        }
        entries.push((mark, (x, y)));
        x += width + 12.0;
    }
    entries
}

fn panel(root: &Area, panel: &Panel, frame: &Frame, margin: f64) -> Drawn {
    let &Frame { left, top, width, height } = frame;
    let (x, y) = (Ruler::along(&panel.x, width), Ruler::up(&panel.y, height));
    let write = |text: &str, room: f64, style: TextStyle, (x, y): (f64, f64)| match text {
        "" => Ok(()),
        _ => root.draw_text(&fitted(text, NORMAL, room), &style, (units(x), units(y))),
    };
    let centred = type_of(NORMAL, ink::BLACK, HPos::Center);
    let (middle, room) = (left + width / 2.0, width + 2.0 * RIGHT_MARGIN);
    write(&panel.title, room, centred.clone(), (middle, top - LINE * 0.6))?;
    write(&panel.x.title, room, centred.clone(), (middle, top + height + x.depth + LINE * 0.45))?;
    let edge = (left - y.depth - LINE * 0.45).max(left - margin + LINE * 0.45);
    let upright = centred.transform(FontTransform::Rotate270);
    write(&panel.y.title, height + 20.0, upright, (edge, top + height / 2.0))?;

    let area = root.clone().shrink((units(left), units(top)), (units(width), units(height)));
    let mut chart = ChartBuilder::on(&area).build_cartesian_2d(x.clone(), y.clone())?;
    let mut mesh = chart.configure_mesh();
    if !panel.x.names.is_empty() {
        mesh.disable_x_mesh();
    }
    if !panel.y.names.is_empty() {
        mesh.disable_y_mesh();
    }
    mesh.bold_line_style(ink::GRID.stroke_width(units(0.8) as u32)).draw()?;

    let place = |point| chart.backend_coord(&point);
    let corners = [(units(left), units(top)), (units(left + width), units(top + height))];
    Canvas::new(root, &place, corners).marks(&panel.marks)?;
    let pen = ink::GREY.stroke_width(units(0.8) as u32);
    root.draw(&PathElement::new(outline(corners), pen))?;
    x.draw(root, pen, |tick| (place((tick, panel.y.axis.low)).0, corners[1].1))?;
    y.draw(root, pen, |tick| (corners[0].0, place((panel.x.axis.low, tick)).1))
}

fn outline([(left, top), (right, bottom)]: [(i32, i32); 2]) -> [(i32, i32); 5] {
    [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
}
