//! Reading a saved table without a server.

use crate::history::{History, SavedMove, Unreadable};
use crate::play::{Play, load_carried};
use cardwright_format::{Diagnostic, Fault, Severity, SourceKind, Sources, Span};
use cardwright_playtest::{Document, Error, People, Playback, Rulebook};

/// One line of play of a table's file.
pub struct SavedTable {
    history: History,
    sources: Sources,
    file: u32,
}

impl SavedTable {
    /// `number` picks a line, from 1, in place of the one that was played last.
    pub fn read(document: &Document, number: Option<usize>) -> Result<Self, Error> {
        let mut sources = Sources::default();
        let text = document.bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let file = sources.add(&document.name, text.to_owned(), SourceKind::Text);
        let mut history = History::read(&document.bytes).map_err(|Unreadable { code, place, message, hint }| {
            let place = place.start.min(text.len())..place.end.min(text.len());
            sources.locate(&Fault::error(code, Span::new(file, place), message).hint(hint))
        })?;
        let count = history.lines.len();
        match number {
            Some(number) if (1..=count).contains(&number) => history.current = number - 1,
            Some(number) => {
                let message = format!("`{}` has no line of play {number}", document.name);
                return Err(Error::call(message, format!("give --number one from 1 to {count}, or leave it out")));
            }
            None => {}
        }
        Ok(Self { history, sources, file })
    }

    pub fn carried_game(&self) -> Result<Rulebook, Error> {
        load_carried(&self.history.line().rules)
    }

    pub fn people(&self) -> People {
        self.history.people()
    }

    /// Plays it to its end, or to the first move that is illegal or fails.
    pub fn play_back(&self, rulebook: &Rulebook) -> Result<Playback, Error> {
        self.play(rulebook, &self.history.line().moves)
    }

    /// Plays it up to any move that cannot be made, which is a warning.
    pub fn resume(&self, rulebook: &Rulebook) -> Result<Playback, Error> {
        let Playback { failed_step, mut diagnostics, .. } = self.play_back(rulebook)?;
        diagnostics.iter_mut().for_each(|diagnostic| diagnostic.severity = Severity::Warning);
        let moves = &self.history.line().moves;
        let mut sound = self.play(rulebook, &moves[..failed_step.map_or(moves.len(), |number| number - 1)])?;
        sound.diagnostics.extend(diagnostics);
        Ok(Playback { failed_step, ..sound })
    }

    fn play(&self, rulebook: &Rulebook, moves: &[SavedMove]) -> Result<Playback, Error> {
        let Play { session, moves: made, failure, refusal, .. } = Play::start(rulebook, &self.history.settings, moves)?;
        let (failed_step, diagnostic) = match (failure, refusal) {
            (Some(failure), _) => ((made > 0).then_some(made), Some(rulebook.diagnose(&failure))),
            (None, Some(reason)) => (Some(made + 1), Some(self.illegal(made + 1, &moves[made], &reason))),
            (None, None) => (None, None),
        };
        let (transcript, state) = (Some(session.transcript().clone()), Some(session.state().clone()));
        Ok(Playback { transcript, state, failed_step, diagnostics: diagnostic.into_iter().collect() })
    }

    fn illegal(&self, number: usize, saved: &SavedMove, reason: &str) -> Diagnostic {
        let message = format!("move {number}, `{}` by seat {}, is not legal: {reason}", saved.text, saved.seat);
        let fault = Fault::error("illegal-move", Span::new(self.file, saved.place.clone()), message);
        self.sources.locate(&fault.hint("the rules have changed since it was made; the table opens up to this move"))
    }
}
