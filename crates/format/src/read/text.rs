//! From bytes to text, for every file that the program reads.

use crate::{Fault, SourceKind, Sources, Span};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

/// A file's text, with `\n` line ends.
pub struct FileText {
    pub text: String,
    encoding: &'static Encoding,
    is_damaged: bool,
}

impl FileText {
    pub fn decode(bytes: &[u8]) -> Self {
        // The detector says UTF-8 of all valid UTF-8, but only after scoring every other encoding too.
        let guess = if str::from_utf8(bytes).is_ok() {
            UTF_8
        } else {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            detector.guess(None, Utf8Detection::Allow)
        };
        // A byte order mark wins over the guess.
        let (text, encoding, is_damaged) = guess.decode(bytes);
        let text = text.trim_start_matches('\u{feff}');
        let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() };
        FileText { text, encoding, is_damaged }
    }

    /// Adds it to `sources`, and gives its number unless it is not sound text.
    pub fn add_to(self, sources: &mut Sources, name: &str, kind: SourceKind, faults: &mut Vec<Fault>) -> Option<u32> {
        const REMEDY: &str = "save it with the encoding UTF-8";
        let file = sources.add(name, self.text, kind);
        let first = |test: fn(char) -> bool| {
            let (at, found) = sources.text(file).match_indices(test).next()?;
            Some(Span::new(file, at..at + found.len()))
        };
        let encoding = self.encoding.name();
        let damage = self.is_damaged.then(|| first(|letter| letter == char::REPLACEMENT_CHARACTER)).flatten();
        let error = match (damage, first(|letter| letter == '\0')) {
            (Some(span), _) => Some((span, format!("this file is not valid {encoding} text"))),
            (_, Some(span)) => Some((span, "this file is not text, or is UTF-16 with no byte order mark".to_owned())),
            (None, None) => None,
        };
        if let Some((span, message)) = error {
            faults.push(Fault::error("bad-encoding", span, message).hint(REMEDY));
            return None;
        }
        if !encoding.starts_with("UTF") {
            let span = first(|letter| !letter.is_ascii()).unwrap_or(Span::new(file, 0..0));
            let fault =
                Fault::warning("guessed-encoding", span, format!("this file is not UTF-8, and is read as {encoding}"));
            faults.push(fault.hint(format!("if this character is wrong, {REMEDY}")));
        }
        Some(file)
    }
}
