//! SVG to PNG and PDF, in the font that nntop carries, so that a bare server draws the same picture.

use std::collections::{BTreeSet, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::Database;
use resvg::usvg::{
    Font, FontData, FontKey, FontResolver, FontdbResolver, Options, Resolvers, Tree,
};

use super::ReportError;

/// From the 96 dots an inch of CSS to the 300 of print.
const ZOOM: f32 = 300.0 / 96.0;

pub struct Fonts(FontdbResolver);

/// Notices when text asks for a character that no font has.
struct Probe<'a> {
    fonts: &'a FontdbResolver,
    lacked: AtomicBool,
}

impl Fonts {
    /// `extra` is a font file for the characters that DejaVu Sans lacks.
    pub fn new(extra: Option<Vec<u8>>) -> Result<Self, ReportError> {
        let mut fonts = Database::new();
        fonts.load_font_data(dejavu::sans::regular().into());
        if let Some(extra) = extra {
            fonts.load_font_data(extra);
            if fonts.len() == 1 {
                return Err(ReportError::Font);
            }
        }
        Ok(Self(FontdbResolver::new(|| fonts)))
    }

    pub(super) fn png_and_pdf(&self, svg: &str) -> Result<[Vec<u8>; 2], String> {
        let tree = parse(svg, &self.0)?;
        let size = tree.size().to_int_size().scale_by(ZOOM);
        let picture = size.and_then(|size| Pixmap::new(size.width(), size.height()));
        let mut picture = picture.ok_or("it is too large")?;
        resvg::render(&tree, Transform::from_scale(ZOOM, ZOOM), &mut picture.as_mut());
        let png = picture.encode_png().map_err(|error| error.to_string())?;
        Ok([png, super::pdf::pdf(&tree)])
    }

    /// Empty boxes would make all Chinese names look alike, so each run of characters that cannot
    /// be drawn gives way to a number. The sentence says what the numbers stand for.
    pub(super) fn legible(&self, svgs: &[String]) -> (Vec<String>, Option<String>) {
        let rare: BTreeSet<char> = svgs.concat().chars().filter(|c| !c.is_ascii()).collect();
        let lacking: HashSet<char> = rare.into_iter().filter(|&c| self.lacks(c)).collect();
        let mut runs: Vec<&str> = Vec::new();
        let mut legible = Vec::new();
        for svg in svgs {
            let (mut text, mut rest) = (String::new(), svg.as_str());
            while let Some(start) = rest.find(|c| lacking.contains(&c)) {
                let (before, from) = rest.split_at(start);
                let length = from.find(|c| !lacking.contains(&c)).unwrap_or(from.len());
                let run = &from[..length];
                let known = runs.iter().position(|&known| known == run).unwrap_or(runs.len());
                runs.extend((known == runs.len()).then_some(run));
                text += &format!("{before}[{}]", known + 1);
                rest = &from[length..];
            }
            legible.push(text + rest);
        }
        let key: Vec<_> = (1..).zip(runs).map(|(at, run)| format!("[{at}] for {run}")).collect();
        let sentence = format!(
            "The font of the PNG and PDF files lacks some characters, so they show {}. The SVG files \
             have the text itself, and --font FILE adds a font.",
            key.join(", ")
        );
        (legible, (!key.is_empty()).then_some(sentence))
    }

    fn lacks(&self, character: char) -> bool {
        let probe = Probe { fonts: &self.0, lacked: false.into() };
        let text = format!(r#"<text font-family="DejaVu Sans">{character}</text>"#);
        parse(&format!(r#"<svg xmlns="http://www.w3.org/2000/svg">{text}</svg>"#), &probe).ok();
        probe.lacked.into_inner()
    }
}

fn parse(svg: &str, font: &dyn FontResolver) -> Result<Tree, String> {
    let resolvers = Resolvers { font, ..Resolvers::default() };
    Tree::from_str(svg, &Options::default(), &resolvers).map_err(|error| error.to_string())
}

impl FontResolver for Probe<'_> {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        self.fonts.select_font(font)
    }

    fn select_fallback(&self, c: char, font: &Font, used: &[FontKey]) -> Option<FontKey> {
        let found = self.fonts.select_fallback(c, font, used);
        self.lacked.fetch_or(found.is_none(), Ordering::Relaxed);
        found
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        self.fonts.load(key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_no_font_can_draw_gives_way_to_a_number() {
        let svgs = ["强度 µ² é", "水泥 and 强度"].map(String::from);
        let (legible, key) = Fonts::new(None).unwrap().legible(&svgs);
        assert_eq!(legible, ["[1] µ² é", "[2] and [1]"]);
        assert!(key.unwrap().contains("[1] for 强度, [2] for 水泥"));
    }
}
