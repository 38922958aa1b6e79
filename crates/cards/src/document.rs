//! From a file's bytes to JSON, text or sheets, by what it holds and not by its name.

use crate::table::{self, Sheet};
use cardwright_format::{Document, Fault, Node, Report, SourceKind, Span, count_values, parse_data};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// The most cells of a table, or values of a JSON file. Each takes far more room in memory than in the file.
pub const MOST_VALUES: usize = 2_000_000;
/// The most cards of a file, rows of a table, or lines of a deck list.
pub const MOST_CARDS: usize = 200_000;

pub enum Content {
    Json(Node),
    /// The file's number in the sources.
    Text(u32),
    Workbook(Vec<Sheet>),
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

pub fn open(document: &Document, report: &mut Report<'_>) -> Option<Content> {
    let Document { name, bytes } = document;
    if bytes.starts_with(b"PK\x03\x04") {
        return table::read_workbook(document, report).map(Content::Workbook);
    }
    if bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        let message = "this workbook is in the old xls format, or has a password";
        return refuse(name, "unknown-format", message, "save it as xlsx or CSV, with no password", report);
    }
    let (text, guessed) = decode(bytes);
    if text.chars().take(4096).filter(|c| c.is_control() && !c.is_whitespace()).count() > 16 {
        return refuse(name, "unknown-format", "this file is not text", "give a JSON, CSV, TSV or xlsx file", report);
    }
    if text.trim().is_empty() {
        return refuse(name, "empty-file", "this file is empty", "check that it was saved whole", report);
    }
    let is_json = is_json(name, &text);
    if is_json && count_values(&text) > MOST_VALUES {
        return too_many_values(name, report);
    }
    let place_of = |test: fn(char) -> bool| text.match_indices(test).next().map(|(at, found)| at..at + found.len());
    let doubtful = match guessed {
        Guess::Sure => None,
        Guess::Broken(_) => place_of(|character| character == char::REPLACEMENT_CHARACTER),
        Guess::Likely(_) => place_of(|character| !character.is_ascii()),
    };
    let file = report.sources.add(name, text, if is_json { SourceKind::Json } else { SourceKind::Text });
    let (span, remedy) = (Span::new(file, doubtful.unwrap_or(0..0)), "save it with the encoding UTF-8");
    match guessed {
        Guess::Sure => {}
        Guess::Broken(encoding) => {
            let message = format!("this file is not valid {} text", encoding.name());
            report.faults.push(Fault::error("bad-encoding", span, message).hint(remedy));
            return None;
        }
        Guess::Likely(encoding) => {
            let message = format!("this file is not UTF-8, and is read as {}", encoding.name());
            let hint = format!("if this character is wrong, {remedy}");
            report.faults.push(Fault::warning("guessed-encoding", span, message).hint(hint));
        }
    }
    if is_json { parse_data(report.sources, file, report.faults).map(Content::Json) } else { Some(Content::Text(file)) }
}

fn is_json(name: &str, text: &str) -> bool {
    let mut start = text.trim_start().chars().filter(|character| !character.is_whitespace());
    // A deck list may begin with a heading in brackets.
    matches!((start.next(), start.next()), (Some('{'), Some('"' | '}')) | (Some('['), Some('{' | '"' | ']')))
        || name.rsplit('.').next().is_some_and(|extension| extension.to_lowercase().starts_with("json"))
}

enum Guess {
    Sure,
    Likely(&'static Encoding),
    Broken(&'static Encoding),
}

/// The text, with `\n` line ends.
fn decode(bytes: &[u8]) -> (String, Guess) {
    let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or(match bytes {
        [1..=0x7f, 0, ..] => (UTF_16LE, 0),
        [0, 1..=0x7f, ..] => (UTF_16BE, 0),
        _ => (UTF_8, 0),
    });
    let (mut text, is_malformed) = encoding.decode_without_bom_handling(&bytes[mark_length..]);
    let mut guess = if is_malformed { Guess::Broken(encoding) } else { Guess::Sure };
    if is_malformed && encoding == UTF_8 && mark_length == 0 {
        // In another encoding, few sequences happen to be valid UTF-8. If most are, this is UTF-8 that is damaged.
        let bad = text.matches(char::REPLACEMENT_CHARACTER).count();
        if text.chars().filter(|character| !character.is_ascii()).count() <= 2 * bad {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            let encoding = detector.guess(None, Utf8Detection::Deny);
            let (other, is_malformed) = encoding.decode_without_bom_handling(bytes);
            (text, guess) = (other, if is_malformed { Guess::Broken(UTF_8) } else { Guess::Likely(encoding) });
        }
    }
    let text = text.trim_start_matches('\u{feff}');
    (if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() }, guess)
}
