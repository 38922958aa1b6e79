//! From a file's bytes to JSON, XML, text or sheets, by what it holds and not by its name.

use crate::table::{self, Sheet};
use cardwright_format::{Document, Fault, FileText, Node, Report, SourceKind, Span, count_values, parse_data};

/// The most cells of a table, or values of a JSON file. Each takes far more room in memory than in the file.
pub const MOST_VALUES: usize = 2_000_000;
/// The most cards of a file, rows of a table, or lines of a deck list.
pub const MOST_CARDS: usize = 200_000;

pub enum Content {
    Json(Node),
    /// The file's number in the sources.
    Text(u32),
    Xml(u32),
    /// The name of its format, and its sheets.
    Workbook((&'static str, Vec<Sheet>)),
}

/// Reports a fault of the file as a whole.
pub fn refuse<T>(name: &str, code: &'static str, message: &str, hint: &str, report: &mut Report<'_>) -> Option<T> {
    let span = Span::new(report.sources.add(name, String::new(), SourceKind::Text), 0..0);
    report.faults.push(Fault::error(code, span, message).hint(hint));
    None
}

pub fn too_many_values<T>(name: &str, report: &mut Report<'_>) -> Option<T> {
    let message = format!("this file holds more than {} million values", MOST_VALUES / 1_000_000);
    refuse(name, "too-large", &message, "split it, or leave out the fields that you do not need", report)
}

/// `None` if a file has too many of these things, each of which would be a card.
pub fn check_count(count: usize, things: &str, file: Span, faults: &mut Vec<Fault>) -> Option<()> {
    if count > MOST_CARDS {
        let message = format!("this file has {count} {things}, and may have {MOST_CARDS}");
        faults.push(Fault::error("too-large", file, message).hint("check that it is the right file, or split it"));
    }
    (count <= MOST_CARDS).then_some(())
}

/// The formats of text that only a file's name gives away, by their endings.
const OTHER_LANGUAGES: [(&str, &str); 9] = [
    ("yaml", "YAML"),
    ("yml", "YAML"),
    ("toml", "TOML"),
    ("lua", "Lua"),
    ("js", "JavaScript"),
    ("ts", "TypeScript"),
    ("py", "Python"),
    ("sql", "SQL"),
    ("jsonl", "JSON Lines"),
];

pub fn refuse_format<T>(name: &str, format: &str, report: &mut Report<'_>) -> Option<T> {
    let message = format!("this file is {format}, which Cardwright does not read");
    refuse(name, "unknown-format", &message, "export it as CSV, xlsx or JSON", report)
}

pub fn open(document: &Document, report: &mut Report<'_>) -> Option<Content> {
    let Document { name, bytes } = document;
    if table::is_workbook(bytes) {
        return table::read_workbook(document, report).map(Content::Workbook);
    }
    // Some signatures are so short that a table may begin with one.
    let is_binary = bytes.iter().take(4096).any(|&byte| byte < b'\t');
    if let Some(kind) = infer::get(bytes).filter(|kind| is_binary || matches!(kind.extension(), "pdf" | "rtf"))
        && kind.matcher_type() != infer::MatcherType::Text
        && !bytes.starts_with(b"\xff\xfe")
    {
        return refuse_format(name, &format!("in the format {}", kind.extension().to_uppercase()), report);
    }
    let ending = name.rsplit_once('.').map(|(_, ending)| ending.to_lowercase()).unwrap_or_default();
    if let Some((_, language)) = OTHER_LANGUAGES.iter().find(|(known, _)| *known == ending) {
        return refuse_format(name, language, report);
    }
    let decoded = FileText::decode(bytes);
    let text = decoded.text.trim_start();
    if text.is_empty() {
        return refuse(name, "empty-file", "this file is empty", "check that it was saved whole", report);
    }
    let is_xml =
        text.strip_prefix('<').is_some_and(|tag| tag.starts_with(|c: char| c.is_alphabetic() || "?!".contains(c)));
    let is_json = !is_xml && (is_json(text) || ending.starts_with("json"));
    if is_json && count_values(text) > MOST_VALUES || is_xml && text.matches('<').count() > MOST_VALUES {
        return too_many_values(name, report);
    }
    let kind = if is_json { SourceKind::Json } else { SourceKind::Text };
    let file = decoded.add_to(report.sources, name, kind, report.faults)?;
    if is_json {
        return parse_data(report.sources, file, report.faults).map(Content::Json);
    }
    Some(if is_xml { Content::Xml(file) } else { Content::Text(file) })
}

fn is_json(text: &str) -> bool {
    let mut start = text.chars().filter(|character| !character.is_whitespace());
    // A deck list may begin with a heading in brackets.
    matches!((start.next(), start.next()), (Some('{'), Some('"' | '}')) | (Some('['), Some('{' | '"' | ']')))
}
