//! Subscripts and superscripts in a label, written as in TeX: `q_{e}`, `m^{2}`.
//!
//! The braces are needed, since a column's own name often has an underscore.

/// Where some text stands against the line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Script {
    Plain,
    Sub,
    Super,
}

/// The text in stretches, without the signs that mark them.
pub fn spans(mut text: &str) -> Vec<(Script, &str)> {
    let mut spans = Vec::new();
    while let Some((before, marked, after)) = first_marked(text) {
        spans.extend([(Script::Plain, before), marked]);
        text = after;
    }
    spans.push((Script::Plain, text));
    spans.retain(|(_, text)| !text.is_empty());
    spans
}

fn first_marked(text: &str) -> Option<(&str, (Script, &str), &str)> {
    let start = ["_{", "^{"].iter().filter_map(|opening| text.find(opening)).min()?;
    let script = if text[start..].starts_with('_') { Script::Sub } else { Script::Super };
    let (marked, after) = text[start + 2..].split_once('}')?;
    Some((&text[..start], (script, marked), after))
}

/// Whether a line that ended here would end inside a subscript or a superscript.
pub fn is_open(start: &str, rest: &str) -> bool {
    let unclosed = start.rsplit('}').next().unwrap_or_default();
    let is_inside = unclosed.contains("_{") || unclosed.contains("^{");
    (is_inside && rest.contains('}')) || (start.ends_with(['_', '^']) && rest.starts_with('{'))
}

/// For the page. All but the markup is escaped.
pub fn html(text: &str) -> String {
    let element = |(script, text)| {
        let text = quick_xml::escape::escape(text);
        match script {
            Script::Plain => text.into(),
            Script::Sub => format!("<sub>{text}</sub>"),
            Script::Super => format!("<sup>{text}</sup>"),
        }
    };
    spans(text).into_iter().map(element).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_braces_make_a_subscript_and_the_rest_stays_text() {
        assert_eq!(html("q_{e} (mg g^{-1})"), "q<sub>e</sub> (mg g<sup>-1</sup>)");
        assert_eq!(html("yield_pct m^2 a_{b"), "yield_pct m^2 a_{b");
        assert_eq!(html("<b>_{<i>}"), "&lt;b&gt;<sub>&lt;i&gt;</sub>");
    }
}
