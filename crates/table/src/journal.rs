//! A table's file, which is only ever added to.
//!
//! It is opened by its path for each write, and compared with what it should hold. So a table keeps no file open, and
//! the folder can be moved, emptied or put back from a backup while the server runs.

use crate::history::{self, Entry, History};
use crate::refusal::Refusal;
use crate::settings::TableSettings;
use axum::http::StatusCode;
use std::fs::{self, File, Metadata, OpenOptions, TryLockError};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// While this stays the same, the file need not be read again.
type Stamp = Option<(u64, SystemTime)>;

fn stamp(metadata: io::Result<Metadata>) -> Stamp {
    metadata.and_then(|metadata| Ok((metadata.len(), metadata.modified()?))).ok()
}

pub struct Journal {
    path: PathBuf,
    /// Every whole entry so far.
    bytes: Vec<u8>,
    /// Of the file when it last held exactly `bytes`.
    stamp: Stamp,
}

fn path_of(folder: &Path, table: &str) -> PathBuf {
    folder.join(format!("{table}.jsonl"))
}

fn cannot_save(error: &io::Error) -> Refusal {
    let remedy = match error.kind() {
        ErrorKind::ResourceBusy => "try again",
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "the server's owner can free some space",
        _ => "the server's owner can remove that cause, or give --saves another folder",
    };
    let message = format!("the table cannot be saved: {error}");
    Refusal::new(StatusCode::SERVICE_UNAVAILABLE, message, format!("nothing has changed; {remedy}"))
}

fn cannot_read(error: &io::Error) -> Refusal {
    if error.kind() == ErrorKind::NotFound {
        return Refusal::no_table();
    }
    let message = format!("the saved table cannot be read: {error}");
    Refusal::new(StatusCode::SERVICE_UNAVAILABLE, message, "the server's owner can remove that cause")
}

fn in_use() -> io::Error {
    io::Error::new(ErrorKind::ResourceBusy, "another server is playing at it")
}

impl Journal {
    pub fn create(folder: &Path, table: &str, entries: &[Entry]) -> Result<(Self, History), Refusal> {
        let mut journal = Self { path: path_of(folder, table), bytes: Vec::new(), stamp: None };
        journal.add(entries).inspect_err(|_| drop(fs::remove_file(&journal.path)))?;
        let history = History::read(&journal.bytes)?;
        Ok((journal, history))
    }

    /// Reads only the first entry, so that a wrong key costs little.
    pub fn settings(folder: &Path, table: &str) -> Result<TableSettings, Refusal> {
        let read = || {
            let (mut file, mut start) = (BufReader::new(File::open(path_of(folder, table))?), Vec::new());
            while !start.contains(&b'{') && file.read_until(b'\n', &mut start)? > 0 {}
            Ok(start)
        };
        Ok(history::read_settings(&read().map_err(|error| cannot_read(&error))?)?)
    }

    pub fn open(folder: &Path, table: &str) -> Result<(Self, History), Refusal> {
        Self::read(path_of(folder, table))
    }

    fn read(path: PathBuf) -> Result<(Self, History), Refusal> {
        let stamp = stamp(fs::metadata(&path));
        let mut bytes = fs::read(&path).map_err(|error| cannot_read(&error))?;
        let (history, whole) = (History::read(&bytes)?, history::whole_length(&bytes));
        let stamp = stamp.filter(|_| whole == bytes.len());
        bytes.truncate(whole);
        Ok((Self { path, bytes, stamp }, history))
    }

    /// The table as it is on disk, if another server has added to it.
    pub fn newer(&self) -> Option<(Self, History)> {
        let has_grown = stamp(fs::metadata(&self.path)).is_some_and(|(length, _)| length > self.bytes.len() as u64);
        let (newer, history) = Self::read(has_grown.then(|| self.path.clone())?).ok()?;
        (newer.bytes.len() > self.bytes.len() && newer.bytes.starts_with(&self.bytes)).then_some((newer, history))
    }

    /// Writes again whatever the file has lost.
    pub fn repair(&mut self) -> Result<(), Refusal> {
        let found = stamp(fs::metadata(&self.path));
        if found.is_some() && found == self.stamp { Ok(()) } else { self.add(&[]) }
    }

    /// Returns once the entries, and all before them, are on the disk itself.
    pub fn add(&mut self, entries: &[Entry]) -> Result<(), Refusal> {
        let before = self.bytes.len();
        for entry in entries {
            if self.bytes.last().is_some_and(|&last| last != b'\n') {
                self.bytes.push(b'\n');
            }
            self.bytes.extend(format!("{}\n", serde_json::json!(entry)).bytes());
        }
        self.write(before).map_err(|error| {
            self.bytes.truncate(before);
            cannot_save(&error)
        })
    }

    /// The file should hold the first `saved` bytes already.
    fn write(&mut self, saved: usize) -> io::Result<()> {
        let folder = self.path.with_file_name(".");
        let mut file = self.lock()?;
        let mut present = saved;
        if self.stamp.is_none() || stamp(file.metadata()) != self.stamp {
            let mut found = Vec::new();
            file.read_to_end(&mut found)?;
            found.truncate(history::whole_length(&found));
            if self.bytes[..saved].starts_with(&found) {
                present = found.len();
            } else if found.starts_with(&self.bytes[..saved]) && History::read(&found).is_ok() {
                return Err(in_use());
            } else {
                // Each has something that the other lacks, so both are kept.
                drop(file);
                fs::rename(&self.path, self.path.with_extension(format!("{}.jsonl", &crate::guard::secret()[..6])))?;
                (file, present) = (self.lock()?, 0);
            }
            file.set_len(present as u64)?;
        }
        let mut append = || {
            file.seek(SeekFrom::Start(present as u64))?;
            file.write_all(&self.bytes[present..])?;
            file.sync_data()?;
            // A new file's name must outlast a crash too.
            if cfg!(unix) && present == 0 { File::open(&folder)?.sync_all() } else { Ok(()) }
        };
        append().inspect_err(|_| drop(file.set_len(present as u64)))?;
        self.stamp = stamp(file.metadata());
        Ok(())
    }

    /// Opens or makes the file, which no other server can write until it is closed.
    fn lock(&self) -> io::Result<File> {
        self.path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut options = OpenOptions::new();
        // It holds the seed and the keys.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.read(true).write(true).create(true).truncate(false).open(&self.path)?;
        // A file system with no locks is still of use to one server.
        if let Err(TryLockError::WouldBlock) = file.try_lock() { Err(in_use()) } else { Ok(file) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::history::tests::{START, moves};

    fn open(folder: &Path) -> Journal {
        Journal::open(folder, "t").unwrap().0
    }

    fn add(journal: &mut Journal, text: &str) -> Result<(), Refusal> {
        journal.add(&[Entry::Move(0, text.into())])
    }

    fn on_disk(path: &Path) -> String {
        moves(Journal::read(path.to_owned()).unwrap().1.line()).join(" ")
    }

    #[test]
    fn a_journal_cut_off_at_any_byte_keeps_its_whole_entries_and_can_be_added_to() {
        let folder = tempfile::tempdir().unwrap();
        let (path, entries) = (path_of(folder.path(), "t"), "{\"move\":[0,\"a\"]}\n{\"move\":[1,\"b\"]}\n");
        for length in 0..=entries.len() {
            fs::write(&path, [START, &entries[..length]].concat()).unwrap();
            add(&mut open(folder.path()), "next").unwrap();
            assert_eq!(on_disk(&path), ["next", "a next", "a b next"][entries[..length].matches('}').count()]);
        }
    }

    #[test]
    fn a_file_that_is_gone_or_older_is_made_whole_and_one_that_differs_is_kept_beside_it() {
        let root = tempfile::tempdir().unwrap();
        let (folder, path) = (root.path().join("saves"), root.path().join("saves/t.jsonl"));
        fs::create_dir(&folder).and_then(|()| fs::write(&path, START)).unwrap();
        let mut journal = open(&folder);
        add(&mut journal, "a").unwrap();
        fs::remove_dir_all(&folder).unwrap();
        add(&mut journal, "b").unwrap();
        assert_eq!(on_disk(&path), "a b");
        fs::write(&path, START).unwrap();
        journal.repair().unwrap();
        assert_eq!(on_disk(&path), "a b");

        fs::write(&path, format!("{START}{{\"move\":[0,\"other\"]}}\n")).unwrap();
        add(&mut journal, "c").unwrap();
        let mut all: Vec<_> = folder.read_dir().unwrap().map(|entry| on_disk(&entry.unwrap().path())).collect();
        all.sort();
        assert_eq!((on_disk(&path), all), ("a b c".into(), vec!["a b c".into(), "other".to_owned()]));
    }

    #[test]
    fn a_server_must_read_what_another_has_added_before_it_adds_more() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(path_of(folder.path(), "t"), START).unwrap();
        let (mut first, mut second) = (open(folder.path()), open(folder.path()));
        add(&mut first, "a").unwrap();
        assert!(add(&mut second, "late").unwrap_err().message.contains("another server"));
        assert!(first.newer().is_none());
        add(&mut second.newer().unwrap().0, "b").unwrap();
        assert_eq!(on_disk(&first.path), "a b");
    }
}
