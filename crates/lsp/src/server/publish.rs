//! Tells the editor the faults of its open files, and of the games that they are part of.

use super::send;
use crate::diagnostics;
use crate::project::Snapshot;
use lsp_server::{Connection, Notification};
use lsp_types::notification::{Notification as _, PublishDiagnostics};
use lsp_types::{Diagnostic, PublishDiagnosticsParams};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::mpsc::Receiver;

type ByPath = BTreeMap<String, Vec<Diagnostic>>;

pub(super) fn run(connection: &Connection, changes: Receiver<Arc<Snapshot>>) {
    let mut shown = ByPath::new();
    while let Ok(first) = changes.recv() {
        let snapshot = changes.try_iter().last().unwrap_or(first);
        let mut publish = |path: &String, diagnostics: Vec<Diagnostic>| {
            shown.insert(path.clone(), diagnostics.clone());
            let version = snapshot.open.get(path).and_then(|open| open.version);
            let params = snapshot.uri(path).map(|uri| PublishDiagnosticsParams { uri, diagnostics, version });
            params
                .into_iter()
                .for_each(|params| send(connection, Notification::new(PublishDiagnostics::METHOD.to_owned(), params)));
        };
        let files = Vec::from_iter(snapshot.open.keys().filter_map(|path| snapshot.file(path)));
        let (mut found, mut games) = (ByPath::new(), BTreeSet::new());
        // Playing records takes longer, so the games' own faults go first.
        for stands_apart in [false, true] {
            let mut changed = BTreeSet::new();
            for file in files.iter().filter(|file| file.stands_apart() == stands_apart) {
                changed.insert(file.path.clone());
                if !stands_apart && !games.insert(file.game.as_ref().map(|game| &game.main)) {
                    continue;
                }
                for (path, mut new) in diagnostics::by_path(file) {
                    let known = found.entry(path.clone()).or_default();
                    new.retain(|diagnostic| !known.contains(diagnostic));
                    known.append(&mut new);
                    changed.insert(path);
                }
            }
            changed.iter().for_each(|path| publish(path, found.entry(path.clone()).or_default().clone()));
        }
        let stale = shown.extract_if(.., |path, _| !found.contains_key(path)).filter(|(_, old)| !old.is_empty());
        for uri in stale.filter_map(|(path, _)| snapshot.uri(&path)) {
            let params = PublishDiagnosticsParams::new(uri, Vec::new(), None);
            send(connection, Notification::new(PublishDiagnostics::METHOD.to_owned(), params));
        }
    }
}
