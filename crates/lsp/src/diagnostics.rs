//! A file's faults, and the fixes that their hints offer.

use crate::file::{File, Role};
use crate::project::{Snapshot, is_catalog};
use crate::text::{Bytes, Text, is_letter, shifted, whole_words};
use crate::tree::inside_quotes;
use cardwright_format::{Diagnostic, Document, Fault, Severity, Span};
use cardwright_playtest::{RecordFile, check_files};
use lsp_types::{CodeAction, CodeActionKind, DiagnosticSeverity, NumberOrString, TextEdit, WorkspaceEdit};
use std::collections::{BTreeMap, BTreeSet};

/// The faults of a record or a strategy, or else those of the whole game that a file is part of.
pub fn faults(file: &File) -> Vec<Diagnostic> {
    let mut found = match (&file.game, file.role) {
        (Some(game), Role::Definition | Role::Data) => game.diagnostics().to_vec(),
        (_, Role::Record) if file.json.faults.is_empty() => play(file),
        _ => {
            let of_names = file.index().into_iter().flat_map(|(index, _)| &index.faults);
            file.json.faults.iter().chain(of_names).map(|fault| file.json.sources.locate(fault)).collect()
        }
    };
    // What a line with a syntax error says is only a guess.
    let line = |diagnostic: &Diagnostic| (diagnostic.file.clone(), diagnostic.line);
    let guessed = BTreeSet::from_iter(found.iter().filter(|it| it.code == "syntax").map(line));
    found.retain(|it| it.code == "syntax" || !guessed.contains(&line(it)));
    found
}

/// What `test` reports. Where the game has errors, only a record's shape can be checked.
fn play(file: &File) -> Vec<Diagnostic> {
    let document = Document { name: file.path.clone(), bytes: file.text.as_bytes().to_vec() };
    match file.game.as_ref().and_then(|game| game.rulebook()) {
        Some(rulebook) => {
            check_files(rulebook, &[document]).into_iter().flat_map(|verdict| verdict.diagnostics).collect()
        }
        None => RecordFile::read(&document)
            .map_or_else(|faults| faults, |read| read.records.into_iter().filter_map(Result::err).flatten().collect()),
    }
}

/// Those faults by the path of the file that each is in.
pub fn by_path(file: &File) -> BTreeMap<String, Vec<lsp_types::Diagnostic>> {
    let mut all = BTreeMap::<_, Vec<_>>::new();
    for found in faults(file) {
        let text = if found.file == file.path {
            Some(file.text.clone())
        } else {
            file.game.as_ref().and_then(|it| it.text(&found.file))
        };
        // A catalog or a workbook is nowhere that the author can see it marked.
        let (path, range) = match text.filter(|_| !is_catalog(&found.file)) {
            Some(text) => (found.file.clone(), text.range(&found.bytes)),
            None => (file.game.as_ref().map_or(&file.path, |game| &game.main).clone(), Default::default()),
        };
        let place = if path == found.file { String::new() } else { format!("{}: ", found.file) };
        all.entry(path).or_default().push(convert(&found, range, &place));
    }
    all
}

fn convert(found: &Diagnostic, range: lsp_types::Range, place: &str) -> lsp_types::Diagnostic {
    let hint = found.hint.as_ref().map_or(String::new(), |hint| format!("\nhint: {hint}"));
    lsp_types::Diagnostic {
        range,
        severity: Some(if found.severity == Severity::Error {
            DiagnosticSeverity::ERROR
        } else {
            DiagnosticSeverity::WARNING
        }),
        code: Some(NumberOrString::String(found.code.clone())),
        source: Some("cardwright".to_owned()),
        message: format!("{place}{}{hint}", found.message),
        ..Default::default()
    }
}

pub fn quick_fixes(snapshot: &Snapshot, file: &File, asked: &Bytes) -> Vec<CodeAction> {
    let is_near = |found: &Diagnostic| {
        found.file == file.path && found.bytes.start <= asked.end && asked.start <= found.bytes.end
    };
    let fix = |found: Diagnostic| {
        let meant = Fault { hint: found.hint.clone(), ..Fault::error("", Span::default(), "") };
        let meant = meant.replacement()?;
        let edit = TextEdit::new(file.text.range(&misspelt_word(&file.text, &found, meant)?), meant.to_owned());
        Some(CodeAction {
            title: format!("Change to `{meant}`"),
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![convert(&found, file.text.range(&found.bytes), "")]),
            edit: Some(WorkspaceEdit::new([(snapshot.uri(&file.path)?, vec![edit])].into())),
            is_preferred: Some(true),
            ..CodeAction::default()
        })
    };
    faults(file).into_iter().filter(is_near).filter_map(fix).collect()
}

/// A fault may mark more than the word, such as a whole move, but then its message names the word.
fn misspelt_word(text: &Text, found: &Diagnostic, meant: &str) -> Option<Bytes> {
    let inside = inside_quotes(text, found.bytes.clone());
    let written = text.get(inside.clone())?;
    let named = found.message.split('`').skip(1).step_by(2).filter(|word| *word != meant && !word.is_empty());
    let place = named.filter_map(|word| whole_words(written, word).next()).last();
    let is_one_word = !written.is_empty() && written.chars().all(|letter| is_letter(letter) || "\\-".contains(letter));
    place.map(|at| shifted(at, inside.start)).or(is_one_word.then_some(inside))
}
