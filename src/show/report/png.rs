//! A parsed figure as a PNG file that is fine enough for print.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::Tree;

/// From the 96 dots an inch of CSS to the 300 of print.
const ZOOM: f32 = 300.0 / 96.0;

/// The file's bytes, or why there can be none.
pub fn png(tree: &Tree) -> Result<Vec<u8>, String> {
    let size = tree.size().to_int_size().scale_by(ZOOM);
    let picture = size.and_then(|size| Pixmap::new(size.width(), size.height()));
    let mut picture = picture.ok_or("it is too large")?;
    resvg::render(tree, Transform::from_scale(ZOOM, ZOOM), &mut picture.as_mut());
    picture.encode_png().map_err(|error| error.to_string())
}
