//! Checking many records against one game.

use super::{Record, RecordFile, play_back};
use crate::{Document, Rulebook};
use cardwright_engine::Program;
use cardwright_format::{Diagnostic, Fault};
use rayon::prelude::*;
use serde::Serialize;

/// How one record fared. A file that cannot be read at all counts as one record.
#[derive(Debug, Serialize)]
pub struct Verdict {
    pub file: String,
    pub name: String,
    pub passed: bool,
    /// The step that failed, counting from 1.
    pub step: Option<usize>,
    pub diagnostics: Vec<Diagnostic>,
    /// The names of the goals that it reached.
    #[serde(skip)]
    pub(crate) reached: Vec<String>,
}

/// Checks every record, on all cores. The verdicts are in the order of the records.
pub fn check_files(rulebook: &Rulebook, documents: &[Document]) -> Vec<Verdict> {
    check_files_with(rulebook, documents, &[])
}

/// The same, with values for the params that a record does not give itself.
pub fn check_files_with(rulebook: &Rulebook, documents: &[Document], params: &[(String, String)]) -> Vec<Verdict> {
    let with_params = |mut file: RecordFile| {
        file.records.iter_mut().flatten().for_each(|record| record.add_params(params));
        file
    };
    let check_file = |document: &Document| match RecordFile::read(document).map(with_params) {
        Err(diagnostics) => vec![failed(&document.name, "the whole file".to_owned(), diagnostics)],
        Ok(file) => (file.records.par_iter().enumerate())
            .map(|(index, record)| match record {
                Ok(record) => check_record(rulebook, &file, record),
                Err(diagnostics) => failed(&file.name, format!("record {}", index + 1), diagnostics.clone()),
            })
            .collect(),
    };
    documents.par_iter().flat_map_iter(check_file).collect()
}

fn check_record(rulebook: &Rulebook, file: &RecordFile, record: &Record) -> Verdict {
    if !record.checks_something() {
        let fault = Fault::error("empty-record", record.span, format!("\"{}\" checks nothing", record.name))
            .hint("give a step a `move`, `legal`, `illegal`, `allowed` or `expect`, or give the record a `result`");
        return failed(&file.name, record.name.clone(), vec![file.locate(&fault)]);
    }
    let playback = play_back(rulebook, file, record, false);
    let reached = playback.transcript.as_ref().map(|transcript| {
        let flags = transcript.world.reached.as_deref().unwrap_or_default();
        goals_reached(&transcript.program, flags).cloned().collect()
    });
    Verdict {
        file: file.name.clone(),
        name: record.name.clone(),
        passed: playback.passed(),
        step: playback.failed_step,
        diagnostics: playback.diagnostics,
        reached: reached.unwrap_or_default(),
    }
}

fn failed(file: &str, name: String, diagnostics: Vec<Diagnostic>) -> Verdict {
    Verdict { file: file.to_owned(), name, passed: false, step: None, diagnostics, reached: Vec::new() }
}

pub(crate) fn goals_reached<'a>(program: &'a Program, flags: &'a [bool]) -> impl Iterator<Item = &'a String> {
    program.goals().iter().zip(flags).filter(|(_, reached)| **reached).map(|(goal, _)| goal)
}
