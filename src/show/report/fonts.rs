//! The fonts of the PNG and PDF files. nntop carries its own, so that a bare server draws the same
//! picture.

use std::collections::{BTreeSet, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};

use resvg::usvg::fontdb::Database;
use resvg::usvg::{
    Font, FontData, FontKey, FontResolver, FontdbResolver, Options, Resolvers, Tree,
};

use super::ReportError;

/// DejaVu Sans, and perhaps one of the user's.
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

    /// An SVG document with its text turned into outlines.
    pub(super) fn parse(&self, svg: &str) -> Result<Tree, String> {
        parse(svg, &self.0)
    }

    /// Empty boxes would make all Chinese names look alike, so each run of characters that cannot
    /// be drawn gives way to a number. The sentence says what the numbers stand for.
    pub(super) fn legible(&self, svgs: &[String]) -> (Vec<String>, Option<String>) {
        let rare: BTreeSet<char> = svgs.concat().chars().filter(|c| !c.is_ascii()).collect();
        let lacking: HashSet<char> = rare.into_iter().filter(|&c| self.lacks(c)).collect();
        let mut runs = Vec::new();
        let is_lacking = |c| lacking.contains(&c);
        let stand_in = |number, _: &str| format!("[{number}]");
        let legible =
            svgs.iter().map(|svg| number_runs(svg, is_lacking, &mut runs, stand_in)).collect();
        if runs.is_empty() {
            return (legible, None);
        }
        let key: Vec<_> = (1..).zip(runs).map(|(at, run)| format!("[{at}] for {run}")).collect();
        let sentence = format!(
            "The font of the PNG and PDF files lacks some characters, so they show {}. The SVG files \
             have the text itself, and --font FILE adds a font.",
            key.join(", ")
        );
        (legible, Some(sentence))
    }

    fn lacks(&self, character: char) -> bool {
        let probe = Probe { fonts: &self.0, lacked: false.into() };
        let text = format!(r#"<text font-family="DejaVu Sans">{character}</text>"#);
        parse(&format!(r#"<svg xmlns="http://www.w3.org/2000/svg">{text}</svg>"#), &probe).ok();
        probe.lacked.into_inner()
    }
}

/// Replaces each run of lacking characters by a `stand_in`, made from its number among `runs` and
/// the run itself. New ones are added to `runs`.
pub(super) fn number_runs<'a>(
    mut rest: &'a str,
    is_lacking: impl Fn(char) -> bool,
    runs: &mut Vec<&'a str>,
    stand_in: impl Fn(usize, &str) -> String,
) -> String {
    let mut text = String::new();
    while let Some(start) = rest.find(&is_lacking) {
        let (before, from_run) = rest.split_at(start);
        let length = from_run.find(|c| !is_lacking(c)).unwrap_or(from_run.len());
        let (run, after) = from_run.split_at(length);
        let place = runs.iter().position(|&known| known == run).unwrap_or(runs.len());
        if place == runs.len() {
            runs.push(run);
        }
        text += before;
        text += &stand_in(place + 1, run);
        rest = after;
    }
    text + rest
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
