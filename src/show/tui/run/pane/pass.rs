//! One row's pass: its inputs, a table of the units, one of the chosen unit's weights, and the
//! formulas of the present step. A figure shows once the pass has reached it.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::run::protocol::{Inside, WorkedRow};
use crate::show::tui::draw::{Canvas, plain, pointer, right_aligned, shed, span, widest};
use crate::show::tui::run::ShownRun;
use crate::show::tui::run::walk::Walk;
use crate::show::tui::theme::Theme;
use crate::show::view::{Equation, Stage, WeightChange, figure};
use crate::text::{brief, clip, pad, thousands};

/// The borders, the inputs, the tables' heads and the formulas.
const FIXED_LINES: u16 = 4 + FORMULA_LINES;
const FORMULA_LINES: u16 = 3;
/// With two lines for the tables.
pub const LEAST_HEIGHT: u16 = FIXED_LINES + 2;
const CELL: usize = 8;
const NOT_YET: &str = "·";

/// A column of the table of weights.
struct Column {
    head: &'static str,
    value: fn(&WeightChange) -> f64,
    /// Where room is short, the column with the highest is dropped first.
    drop_order: usize,
}

const OF_SUM: [Column; 3] = [
    Column { head: "x", value: |change| change.feature, drop_order: 1 },
    Column { head: "w", value: |change| change.before, drop_order: 0 },
    Column { head: "w·x", value: |change| change.before * change.feature, drop_order: 2 },
];
const OF_UPDATE: [Column; 6] = [
    Column { head: "x", value: |change| change.feature, drop_order: 5 },
    Column { head: "w", value: |change| change.before, drop_order: 0 },
    Column { head: "share", value: |change| change.share, drop_order: 2 },
    Column { head: "−g", value: |change| change.descent, drop_order: 4 },
    Column { head: "m·last", value: |change| change.carried, drop_order: 3 },
    Column { head: "Δw", value: |change| change.step, drop_order: 1 },
];

/// The height in which no table needs to scroll.
pub fn height(row: &WorkedRow) -> u16 {
    let longest = row.names.sources.iter().map(Vec::len).fold(row.units.len(), usize::max);
    u16::try_from(longest).unwrap_or(u16::MAX).saturating_add(FIXED_LINES)
}

/// The title has the row and the stage.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun, Inside { row, .. }: &Inside) {
    let theme = canvas.theme;
    let walk = &run.walk;
    let rows = thousands(row.rows as u64);
    let title = format!("Row {} of {rows}", thousands(row.row as u64 + 1));
    let stage = |stage: Stage| {
        let is_now = walk.stage == Some(stage);
        span(stage.word(), if is_now { theme.accent().bold().reversed() } else { theme.quiet() })
    };
    let inside = canvas.pane(area, &title, Stage::ALL.map(stage).into());
    canvas.quiet_footnote(area, place_in_epoch(row, &rows));

    let [inputs, tables, formulas] =
        Layout::vertical([Length(1), Fill(1), Length(FORMULA_LINES)]).areas(inside);
    canvas.line(inputs, input_line(row, run, inputs.width.into(), theme));
    let names = widest(row.names.units.iter().flatten(), 9) + 1;
    let [left, right] =
        Layout::horizontal([Length((names + 3 * CELL) as u16), Fill(1)]).spacing(2).areas(tables);
    table(canvas, left, unit_lines(row, walk, names, theme), walk.unit);
    table(canvas, right, weight_lines(row, walk, right.width.into(), theme), walk.weight);
    canvas.lines(formulas, formula_lines(row, walk, formulas.width, theme));
}

fn place_in_epoch(row: &WorkedRow, rows: &str) -> String {
    let epoch = format!("epoch {}", thousands(row.epoch + 1));
    let update = match row.update.turns.len() {
        1 => format!("update {} of {rows}", thousands(row.turn as u64 + 1)),
        batch => format!("one update for {} rows", thousands(batch as u64)),
    };
    format!("line {} · {epoch} · {update}", row.line)
}

/// Each input and the target, in the data's units and then as the net has them.
fn input_line(row: &WorkedRow, run: &ShownRun, width: usize, theme: &Theme) -> Line<'static> {
    let entry = |name: &str, given: Option<String>, scaled: f64| {
        let given = given.filter(|given| *given != brief(scaled));
        let given =
            given.map(|given| format!("{} → ", given.replace('-', "−"))).unwrap_or_default();
        [span(format!(" {} ", clip(name, 16)), theme.quiet()), plain(given + &figure(scaled) + " ")]
    };
    let unit = run.walk.unit_of(row);
    let output = if unit.layer + 1 == row.names.units.len() { unit.place } else { 0 };
    let actual = match &row.targets[..] {
        _ if !run.has_classes() => Some(brief(row.actual[output])),
        [_] => Some(clip(run.label(row.actual[0]), 10)),
        _ => None,
    };
    let name = match &row.names.units[row.names.units.len() - 1][..] {
        [_] => "target t".into(),
        outputs => format!("t for {}", outputs[output]),
    };
    let target = entry(&name, actual, row.targets[output]);

    let mut line = Line::default();
    let room = width.saturating_sub(target.iter().map(Span::width).sum::<usize>() + 2);
    let inputs = row.names.sources[0].iter().zip(&row.unscaled).zip(&row.units[0].features);
    for ((name, unscaled), &feature) in inputs {
        let entry = entry(name, unscaled.map(brief), feature);
        if line.width() + entry.iter().map(Span::width).sum::<usize>() > room {
            line.push_span(span(" …", theme.quiet()));
            break;
        }
        line.extend(entry);
    }
    line.extend(target);
    line
}

/// The first line stays, and the others scroll to the chosen one.
fn table(canvas: &mut Canvas, area: Rect, mut lines: Vec<Line>, chosen: usize) {
    let [head, body] = Layout::vertical([Length(1), Fill(1)]).areas(area);
    canvas.line(head, lines.remove(0));
    let first = chosen.saturating_sub(usize::from(body.height / 2));
    let first = first.min(lines.len().saturating_sub(body.height.into()));
    canvas.lines(body, lines.into_iter().skip(first));
}

fn name_cell(name: &str, is_chosen: bool, width: usize, theme: &Theme) -> Span<'static> {
    span(pad(&format!("{}{name}", pointer(is_chosen)), width), theme.item(is_chosen))
}

fn cell(text: &str, style: Style) -> Span<'static> {
    span(format!(" {text:>0$}", CELL - 1), style)
}

fn unit_lines(row: &WorkedRow, walk: &Walk, names: usize, theme: &Theme) -> Vec<Line<'static>> {
    let heads = ["sum n", "out y", "δ"].map(|head| right_aligned(head, CELL)).concat();
    let mut lines = vec![Line::from(span(" ".repeat(names) + &heads, theme.quiet()))];
    for (at, unit) in row.units.iter().enumerate() {
        let is_chosen = at == walk.unit;
        let name = &row.names.units[unit.layer][unit.place];
        let mut line = Line::from(name_cell(name, is_chosen, names, theme));
        let figures = [
            (Stage::Forward, unit.sum),
            (Stage::Forward, unit.output),
            (Stage::Backward, unit.delta),
        ];
        line.extend(figures.map(|(stage, value)| match walk.has_reached(stage, at) {
            true => cell(&figure(value), theme.item(is_chosen && walk.stage == Some(stage))),
            false => cell(NOT_YET, theme.quiet()),
        }));
        lines.push(line);
    }
    lines
}

fn weight_lines(row: &WorkedRow, walk: &Walk, width: usize, theme: &Theme) -> Vec<Line<'static>> {
    let unit = walk.unit_of(row);
    let sources = &row.names.sources[unit.layer];
    let names = widest(sources, 9.max(width.saturating_sub(6 * CELL + 1))).max(4) + 1;
    let columns = columns(row, walk, width.saturating_sub(names) / CELL);
    let heads: String = columns.iter().map(|column| right_aligned(column.head, CELL)).collect();
    let mut lines = vec![Line::from(span(pad(" from", names) + &heads, theme.quiet()))];
    for (weight, source) in sources.iter().enumerate() {
        let is_chosen = weight == walk.weight;
        let change = WeightChange::of(row, unit, weight);
        let style = theme.item(is_chosen && walk.stage == Some(Stage::Update));
        let mut line = Line::from(name_cell(source, is_chosen, names, theme));
        line.extend(columns.iter().map(|column| cell(&figure((column.value)(&change)), style)));
        lines.push(line);
    }
    lines
}

/// At most `most` of those that bear on the stage and the algorithm.
fn columns(row: &WorkedRow, walk: &Walk, most: usize) -> Vec<&'static Column> {
    let all: &[Column] =
        if walk.has_reached(Stage::Update, walk.unit) { &OF_UPDATE } else { &OF_SUM };
    let applies = |column: &&Column| match column.head {
        "share" => row.update.turns.len() > 1,
        "m·last" => row.update.rule.as_ref().is_some_and(|rule| rule.momentum > 0.0),
        _ => true,
    };
    let mut columns = Vec::from_iter(all.iter().filter(applies));
    shed(&mut columns, most, |_| 1, |column| column.drop_order);
    columns
}

/// With the whole pass on show, they are those of the update.
fn formula_lines(row: &WorkedRow, walk: &Walk, width: u16, theme: &Theme) -> Vec<Line<'static>> {
    let equations =
        walk.stage.unwrap_or(Stage::Update).equations(row, walk.unit_of(row), walk.weight);
    let spare_lines = usize::from(FORMULA_LINES) - equations.len();
    let mut lines = Vec::new();
    for (at, Equation { name, symbols, numbers, result }) in equations.into_iter().enumerate() {
        // A raised digit would come down among the others.
        let square = if theme.ascii { "^2" } else { "²" };
        let [symbols, numbers] = [symbols, numbers].map(|text| text.replace('²', square));
        let mut line =
            Line::from(vec![plain(format!(" {name} = ")), span(symbols + " = ", theme.quiet())]);
        let ending = [
            plain(if numbers.is_empty() { numbers } else { numbers + " = " }),
            span(result, theme.accent().bold()),
        ];
        if line.width() + ending.iter().map(Span::width).sum::<usize>() > width.into() {
            // The numbers go on a line of their own, or else take the symbols' place.
            if lines.len() - at < spare_lines {
                lines.push(std::mem::replace(&mut line, plain("     ").into()));
            } else {
                line.spans.pop();
            }
        }
        line.extend(ending);
        lines.push(line);
    }
    lines
}
