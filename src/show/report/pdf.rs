//! A parsed figure as one page of vector PDF. Its text is in outlines, so no font needs embedding.

use std::collections::BTreeSet;
use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use pdf_writer::types::LineJoinStyle;
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref};
use resvg::tiny_skia::{PathSegment, Point, Transform};
use resvg::usvg::{Group, Node, Paint, Path, Tree};

/// A parsed SVG counts 96 units to the inch, and a PDF 72.
const POINTS_PER_UNIT: f32 = 0.75;

/// Writes the page's drawing commands.
struct Painter {
    content: Content,
    /// In hundredths. The page must declare each.
    opacities: BTreeSet<u8>,
}

/// The file's bytes.
pub fn pdf(tree: &Tree) -> Vec<u8> {
    let width = tree.size().width() * POINTS_PER_UNIT;
    let height = tree.size().height() * POINTS_PER_UNIT;
    let mut painter = Painter { content: Content::new(), opacities: BTreeSet::new() };
    painter.content.transform([POINTS_PER_UNIT, 0.0, 0.0, -POINTS_PER_UNIT, 0.0, height]);
    painter.content.set_line_join(LineJoinStyle::RoundJoin);
    painter.group(tree.root());

    let [catalog, pages, page, stream] = [1, 2, 3, 4].map(Ref::new);
    let mut pdf = Pdf::new();
    // Transparency needs 1.4, and pdfTeX warns of any figure that is newer than its own 1.5.
    pdf.set_version(1, 4);
    pdf.catalog(catalog).pages(pages);
    pdf.pages(pages).kids([page]).count(1);
    let mut page = pdf.page(page);
    page.media_box(Rect::new(0.0, 0.0, width, height)).parent(pages).contents(stream);
    let mut resources = page.resources();
    let mut states = resources.ext_g_states();
    for &opacity in &painter.opacities {
        let state = states.insert(Name(state_name(opacity).as_bytes()));
        state.dict().pair(Name(b"ca"), f32::from(opacity) / 100.0);
    }
    states.finish();
    resources.finish();
    page.finish();

    pdf.stream(stream, &deflated(&painter.content.finish())).filter(Filter::FlateDecode);
    pdf.finish()
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    let packed = encoder.write_all(bytes).and_then(|()| encoder.finish());
    packed.expect("memory can be written to")
}

/// A control point of the cubic curve that equals a quadratic one, which PDF lacks.
fn cubic_control(end: Point, control: Point) -> Point {
    Point::from_xy((end.x + 2.0 * control.x) / 3.0, (end.y + 2.0 * control.y) / 3.0)
}

fn state_name(opacity: u8) -> String {
    format!("opacity{opacity}")
}

/// Figures are drawn in plain colours only.
fn rgb(paint: &Paint) -> [f32; 3] {
    let Paint::Color(colour) = paint else { return [0.0; 3] };
    [colour.red, colour.green, colour.blue].map(|part| f32::from(part) / 255.0)
}

impl Painter {
    fn group(&mut self, group: &Group) {
        let Transform { sx, ky, kx, sy, tx, ty } = group.transform();
        self.content.save_state().transform([sx, ky, kx, sy, tx, ty]);
        for node in group.children() {
            match node {
                Node::Group(group) => self.group(group),
                Node::Text(text) => self.group(text.flattened()),
                Node::Path(path) => self.path(path),
                Node::Image(_) => {}
            }
        }
        self.content.restore_state();
    }

    fn path(&mut self, path: &Path) {
        if let Some(fill) = path.fill() {
            let [red, green, blue] = rgb(fill.paint());
            let opacity = (fill.opacity().get() * 100.0).round() as u8;
            self.opacities.insert(opacity);
            self.content
                .set_parameters(Name(state_name(opacity).as_bytes()))
                .set_fill_rgb(red, green, blue);
            self.outline(path);
            self.content.fill_nonzero();
        }
        if let Some(stroke) = path.stroke() {
            let [red, green, blue] = rgb(stroke.paint());
            self.content.set_stroke_rgb(red, green, blue).set_line_width(stroke.width().get());
            self.content
                .set_dash_pattern(stroke.dasharray().unwrap_or_default().iter().copied(), 0.0);
            self.outline(path);
            self.content.stroke();
        }
    }

    fn outline(&mut self, path: &Path) {
        let content = &mut self.content;
        let mut last = Point::zero();
        for segment in path.data().segments() {
            match segment {
                PathSegment::MoveTo(to) => content.move_to(to.x, to.y),
                PathSegment::LineTo(to) => content.line_to(to.x, to.y),
                PathSegment::CubicTo(a, b, to) => content.cubic_to(a.x, a.y, b.x, b.y, to.x, to.y),
                PathSegment::QuadTo(control, to) => {
                    let a = cubic_control(last, control);
                    let b = cubic_control(to, control);
                    content.cubic_to(a.x, a.y, b.x, b.y, to.x, to.y)
                }
                PathSegment::Close => content.close_path(),
            };
            if let PathSegment::MoveTo(to)
            | PathSegment::LineTo(to)
            | PathSegment::QuadTo(_, to)
            | PathSegment::CubicTo(.., to) = segment
            {
                last = to;
            }
        }
    }
}
