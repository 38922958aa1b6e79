//! Compiling a game together with a record's arrangements and expectations.

use super::read::{Arrange, Record, RecordFile, Step};
use crate::rulebook::check_decks;
use crate::{Error, Rulebook};
use cardwright_compiler::{Probe, Settings, compile_with_probes};
use cardwright_engine::{ProbeId, Program};
use cardwright_format::{Diagnostic, Fault, Name, Span};
use indexmap::IndexMap;
use std::sync::Arc;

pub(super) struct Prepared {
    pub program: Arc<Program>,
    /// One for each step.
    pub probes: Vec<StepProbes>,
}

pub(super) struct StepProbes {
    pub arrange: Vec<ProbeId>,
    pub expect: Vec<ProbeId>,
}

pub(super) fn prepare(rulebook: &Rulebook, file: &RecordFile, record: &Record) -> Result<Prepared, Vec<Diagnostic>> {
    let in_record = |error: Error, code, span| match error {
        Error::Faults(diagnostics) => diagnostics,
        Error::Call { message, hint } => vec![file.locate(&Fault { hint, ..Fault::error(code, span, message) })],
    };
    let settings = settings_of(record);
    let probes: Vec<_> = record.steps.iter().flat_map(probes_of).collect();
    let compiled = if probes.is_empty() {
        rulebook.program(&settings).map(|program| (program, Vec::new()))
    } else {
        compile_with_probes(&rulebook.loaded, &settings, &probes, &file.sources).map_err(|e| rulebook.explain(e))
    };
    let (program, ids) = compiled.map_err(|error| in_record(error, "bad-settings", bad_setting(rulebook, record)))?;
    if let Some(decks) = &record.decks {
        check_decks(&program, decks).map_err(|error| in_record(error, "bad-deck", decks.span))?;
    }
    let faults: Vec<_> = ids.iter().filter_map(|id| id.as_ref().err()).flatten().map(|f| file.locate(f)).collect();
    if !faults.is_empty() {
        return Err(faults);
    }
    let mut ids = ids.into_iter().flatten();
    let probes = record.steps.iter().map(|step| StepProbes {
        arrange: ids.by_ref().take(arrange_probes(step).len()).collect(),
        expect: ids.by_ref().take(step.expect.len()).collect(),
    });
    Ok(Prepared { program, probes: probes.collect() })
}

pub(super) fn settings_of(record: &Record) -> Settings {
    Settings {
        players: record.players.map(|players| players.value),
        params: record.params.iter().map(|(name, value)| (name.value.clone(), value.clone())).collect(),
    }
}

pub(super) fn probes_of(step: &Step) -> impl Iterator<Item = Probe<'_>> {
    arrange_probes(step).into_iter().chain(step.expect.iter().map(Probe::Expect))
}

fn arrange_probes(step: &Step) -> Vec<Probe<'_>> {
    fn place(zones: &IndexMap<Name, Vec<Name>>, only: bool) -> Option<Probe<'_>> {
        let zones: Vec<_> = zones.iter().map(|(zone, cards)| (zone, cards.as_slice())).collect();
        (!zones.is_empty()).then_some(Probe::Place { zones, only })
    }
    let Some(Arrange { zones, add, trackers, effects }) = step.arrange.as_deref() else { return Vec::new() };
    (place(zones, true).into_iter())
        .chain(place(add, false))
        .chain(trackers.iter().map(|(tracker, value)| Probe::Set { tracker, value }))
        .chain((!effects.is_empty()).then_some(Probe::Arrange(effects)))
        .collect()
}

/// The place of the setting that the compiler refused. It names none, so each is tried alone.
fn bad_setting(rulebook: &Rulebook, record: &Record) -> Span {
    if let Some(players) = record.players.filter(|players| !rulebook.player_counts().contains(&players.value)) {
        return players.span;
    }
    let refused = record.params.iter().find(|(name, value)| {
        let alone = Settings { players: None, params: vec![(name.value.clone(), value.clone())] };
        matches!(rulebook.program(&alone), Err(Error::Call { .. }))
    });
    refused.map_or(record.span, |(name, _)| name.span)
}
