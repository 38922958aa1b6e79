//! Opening a game that was stored: a record, a saved game or a saved table.

use crate::console::counted;
use crate::shelf::SHELF;
use cardwright_playtest::{
    Error, People, Playback, Record, RecordFile, Rulebook, Source, play_back, read_documents, resume,
};
use cardwright_table::SavedTable;
use std::path::Path;
use std::sync::Arc;

/// One game of a file, with the rules to play it by.
pub struct Stored {
    pub rulebook: Arc<Rulebook>,
    pub moves: Moves,
}

pub enum Moves {
    Record(RecordFile, Box<Record>),
    Table(Box<SavedTable>),
}

impl Stored {
    /// `number` picks one of a file's games, from 1. With no `game`, the file must carry its own.
    pub fn read(path: &Path, number: Option<usize>, game: Option<&Path>) -> Result<Self, Error> {
        if path.is_dir() {
            return Err(Error::call(format!("`{}` is a folder", path.display()), "give the path of a record"));
        }
        let document = read_documents(path)?.swap_remove(0);
        let moves = if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl")) {
            Moves::Table(Box::new(SavedTable::read(&document, number)?))
        } else {
            let mut file = RecordFile::read(&document).map_err(Error::Faults)?;
            let index = pick(path, number, file.records.len())?;
            let record = file.records.swap_remove(index).map_err(Error::Faults)?;
            Moves::Record(file, Box::new(record))
        };
        let rulebook = match (game, &moves) {
            (Some(game), _) => Source::find(game, SHELF)?.load()?,
            (None, Moves::Record(file, record)) => file.carried_game(record)?,
            (None, Moves::Table(table)) => table.carried_game()?,
        };
        Ok(Self { rulebook: Arc::new(rulebook), moves })
    }

    pub fn record(&self) -> Option<&Record> {
        if let Moves::Record(_, record) = &self.moves { Some(record) } else { None }
    }

    pub fn people(&self) -> People {
        match &self.moves {
            Moves::Record(_, record) => record.people.clone(),
            Moves::Table(table) => table.people(),
        }
    }

    /// A move that cannot be made is an error.
    pub fn play_back(&self) -> Result<Playback, Error> {
        match &self.moves {
            Moves::Record(file, record) => Ok(play_back(&self.rulebook, file, record, true)),
            Moves::Table(table) => table.play_back(&self.rulebook),
        }
    }

    /// A move that cannot be made is a warning, and the game stands before it.
    pub fn resume(self) -> Result<Playback, Error> {
        match self.moves {
            Moves::Record(file, record) => Ok(resume(&self.rulebook, &file, *record)),
            Moves::Table(table) => table.resume(&self.rulebook),
        }
    }
}

fn pick(path: &Path, number: Option<usize>, count: usize) -> Result<usize, Error> {
    match number {
        Some(number) if (1..=count).contains(&number) => Ok(number - 1),
        None if count == 1 => Ok(0),
        _ => {
            let message = format!("`{}` holds {}", path.display(), counted(count as u64, "record"));
            Err(Error::call(message, format!("pick one with --number, from 1 to {count}")))
        }
    }
}
