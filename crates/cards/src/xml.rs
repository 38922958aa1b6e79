//! Parses a card file or a deck list in XML.

use cardwright_format::{Fault, Span};
use roxmltree::{Document, Node as Element};

/// The parser recurses. Cards and decks nest only a few deep.
const DEEPEST: usize = 100;

pub struct Xml<'a> {
    pub document: Document<'a>,
    file: u32,
    /// How much space comes before the first tag, where the parser allows none.
    start: usize,
}

impl<'a> Xml<'a> {
    pub fn parse(text: &'a str, file: u32, faults: &mut Vec<Fault>) -> Option<Self> {
        let start = text.len() - text.trim_start().len();
        let head = text[start..].chars().take(200).collect::<String>().to_lowercase();
        if head.contains("<html") || head.starts_with("<!doctype html") || head.starts_with("<table") {
            let fault = Fault::error(
                "unknown-format",
                Span::new(file, 0..0),
                "this file is an HTML page, which Cardwright does not read",
            );
            faults.push(fault.hint("download the file itself, or export it as CSV, xlsx or JSON"));
            return None;
        }
        let (at, why) = if depth(text) > DEEPEST {
            (0, "its elements nest too deeply".to_owned())
        } else {
            match Document::parse(&text[start..]) {
                Ok(document) => return Some(Xml { document, file, start }),
                Err(error) => {
                    let lines_before =
                        text[start..].split_inclusive('\n').take(error.pos().row.saturating_sub(1) as usize);
                    (start + lines_before.map(str::len).sum::<usize>(), error.to_string())
                }
            }
        };
        let fault = Fault::error("syntax", Span::new(file, at..at), format!("this is not sound XML: {why}"));
        faults.push(fault.hint("correct it, or export it again"));
        None
    }

    pub fn span(&self, element: Element<'_, '_>) -> Span {
        Span::new(self.file, self.start + element.range().start..self.start + element.range().end)
    }
}

/// How deep the elements nest, by their tags alone.
fn depth(text: &str) -> usize {
    let tags = text.split('<').skip(1).map(|rest| rest.split('>').next().unwrap_or_default());
    let depths = tags.filter(|tag| !tag.starts_with(['?', '!']) && !tag.ends_with('/')).scan(0_usize, |depth, tag| {
        *depth = if tag.starts_with('/') { depth.saturating_sub(1) } else { *depth + 1 };
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

pub fn is_called(element: Element<'_, '_>, names: &[&str]) -> bool {
    names.iter().any(|name| element.tag_name().name().eq_ignore_ascii_case(name))
}

/// The value of the first of these attributes that the element has.
pub fn attribute<'a>(element: Element<'a, '_>, names: &[&str]) -> Option<&'a str> {
    let called = |name: &&str| element.attributes().find(|known| known.name().eq_ignore_ascii_case(name));
    names.iter().find_map(called).map(|attribute| attribute.value())
}
