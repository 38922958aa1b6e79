//! `"$ignore_warnings"`: the warnings that an author has read, and means to keep.
//!
//! The key is a note, which the reader skips, so it can stand in any object and takes no part in merging. It is found
//! here in each file's text, and covers the bytes of its object.

use crate::{Fault, Sources, Span};
use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

pub const IGNORE_KEY: &str = "$ignore_warnings";

/// The code of every warning. A test holds it to `docs/diagnostics.md`.
pub const WARNINGS: &[&str] = &[
    "ambiguous-card",
    "ambiguous-column",
    "assumed-count",
    "assumed-heading",
    "assumed-sideboard",
    "bad-count",
    "bad-pseudocode",
    "cards-left-out",
    "date-cell",
    "deck-left-out",
    "doubtful-row",
    "doubtful-sheet",
    "draining-deck",
    "dropped-suffix",
    "duplicate-id",
    "empty-cost",
    "endless-phase",
    "error-cell",
    "filtered-rows",
    "guessed-encoding",
    "hidden-information",
    "id-differs",
    "list-left-out",
    "missing-image",
    "mixed-field",
    "no-cards",
    "no-ending",
    "nonstandard-card",
    "not-a-card",
    "old-form",
    "outside-folder",
    "repeated-name",
    "row-left-out",
    "sheet-left-out",
    "trigger-loop",
    "unchanged-tracker",
    "unfilled-field",
    "unfilled-zone",
    "unknown-ability",
    "unknown-action",
    "unknown-card",
    "unknown-format",
    "unknown-token",
    "unknown-type",
    "unknown-value",
    "unknown-version",
    "unknown-warning",
    "unnamed-card",
    "unpayable-cost",
    "unreachable-ending",
    "unreachable-phase",
    "unread-text",
    "unused-chance",
    "unused-def",
    "unused-hint",
    "unused-key",
    "unused-phrase",
    "unused-tracker",
    "unused-zone",
    "whose",
    "wrong-count",
];

impl Sources {
    /// The number and the text of each file that has these letters in it.
    pub fn holding<'s>(&'s self, letters: &'s str) -> impl Iterator<Item = (u32, &'s str)> {
        let files = (0..).take_while(|&file| !self.place(Span::new(file, 0..0)).0.is_empty());
        files.map(|file| (file, self.text(file))).filter(move |(_, text)| text.contains(letters))
    }
}

/// Every `$ignore_warnings` of a game.
#[derive(Default)]
pub struct Silences {
    /// Each code, and the object that it covers. None stands for the whole game.
    covered: Vec<(String, Option<Span>)>,
    /// The silences that are themselves wrong.
    pub faults: Vec<Fault>,
}

impl Silences {
    pub fn of(sources: &Sources) -> Silences {
        let mut silences = Silences::default();
        for (file, text) in sources.holding(IGNORE_KEY) {
            // A file that does not parse has an error, or is no JSON.
            let parsed = parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
            let Some(root) = parsed.ok().and_then(|parsed| parsed.value) else { continue };
            let mut unseen = vec![(&root, file == 0)];
            while let Some((value, is_whole_game)) = unseen.pop() {
                match value {
                    Value::Array(array) => unseen.extend(array.elements.iter().map(|item| (item, false))),
                    Value::Object(object) => {
                        let scope = (!is_whole_game).then(|| Span::new(file, object.start()..object.end()));
                        for property in &object.properties {
                            match property.name.as_str() {
                                IGNORE_KEY => silences.read(file, &property.value, scope),
                                _ => unseen.push((&property.value, false)),
                            }
                        }
                    }
                    _ => {}
                }
            }
        }
        silences
    }

    fn read(&mut self, file: u32, codes: &Value<'_>, scope: Option<Span>) {
        for code in codes.as_array().map_or(std::slice::from_ref(codes), |list| &list.elements) {
            let span = Span::new(file, code.start()..code.end());
            let remedy = "write the code that stands in brackets after `warning`; an error cannot be ignored";
            let Some(code) = code.as_string_lit().map(|literal| &*literal.value) else {
                self.faults
                    .push(Fault::warning("unknown-warning", span, "this is not the code of a warning").hint(remedy));
                continue;
            };
            if !WARNINGS.contains(&code) {
                let hint = crate::fault::closest(code, WARNINGS.iter().copied())
                    .map(|close| format!("did you mean `{close}`?"));
                let fault = Fault::warning("unknown-warning", span, format!("there is no warning `{code}`"));
                self.faults.push(fault.hint(hint.unwrap_or(remedy.to_owned())));
            }
            self.covered.push((code.to_owned(), scope));
        }
    }

    /// Takes out the warnings that are to be ignored.
    pub fn apply(&self, sources: &Sources, faults: &mut Vec<Fault>) {
        let is_ignored = |fault: &Fault| {
            let (file, span) = (sources.1.real_file(fault.span.file), fault.span);
            let holds = |scope: Span| scope.file == file && scope.start <= span.start && span.end <= scope.end;
            self.covered.iter().any(|(code, scope)| code == fault.code && scope.is_none_or(holds))
        };
        faults.retain(|fault| fault.is_error() || !is_ignored(fault));
    }
}
