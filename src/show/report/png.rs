//! A parsed figure as a PNG file that knows its size on paper.

use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::Tree;

const DOTS_PER_INCH: f32 = 300.0;
/// A parsed SVG counts 96 units to the inch.
const ZOOM: f32 = DOTS_PER_INCH / 96.0;
/// The signature and the chunk `IHDR`, which must come first.
const HEAD_BYTES: usize = 33;

/// The file's bytes, or why there can be none.
pub fn png(tree: &Tree) -> Result<Vec<u8>, String> {
    let size = tree.size().to_int_size().scale_by(ZOOM);
    let picture = size.and_then(|size| Pixmap::new(size.width(), size.height()));
    let mut picture = picture.ok_or("it is too large")?;
    // The size is rounded up, and the figure may not cover the last pixels.
    picture.fill(Color::WHITE);
    resvg::render(tree, Transform::from_scale(ZOOM, ZOOM), &mut picture.as_mut());
    let mut file = picture.encode_png().map_err(|error| error.to_string())?;
    file.splice(HEAD_BYTES..HEAD_BYTES, resolution_chunk());
    Ok(file)
}

/// Without it, a word processor takes the picture for 96 dots an inch, and three times its size.
fn resolution_chunk() -> Vec<u8> {
    const IN_METRES: u8 = 1;
    let dots = ((DOTS_PER_INCH / 0.0254).round() as u32).to_be_bytes();
    let content = [&dots[..], &dots, &[IN_METRES]].concat();
    let named = [&b"pHYs"[..], &content].concat();
    let mut checksum = flate2::Crc::new();
    checksum.update(&named);
    [&(content.len() as u32).to_be_bytes()[..], &named, &checksum.sum().to_be_bytes()].concat()
}
