//! Waiting until a game's files change.
//!
//! It polls the very paths that loading asked for. Unlike a watch on the open file or its folder, that holds when an
//! editor saves by renaming, when a file or its folder does not exist yet, and on network drives.

use cardwright_format::Files;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};
use std::{fs, io, thread};

const POLL: Duration = Duration::from_millis(100);
/// How many polls a file may be gone or empty for, in the middle of a save, before that counts as the change.
const PATIENCE: usize = 10;

/// What tells one version of a file from the next.
#[derive(Clone, Copy, PartialEq)]
struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    /// These change even if the file is replaced by one of the same size and age.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

fn stamp(path: &str) -> Option<Stamp> {
    #[cfg(unix)]
    use std::os::unix::fs::MetadataExt;
    let metadata = fs::metadata(path).ok()?;
    Some(Stamp {
        size: metadata.len(),
        modified: metadata.modified().ok(),
        #[cfg(unix)]
        inode: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
    })
}

/// Files on disk, which note each path that is asked for.
pub struct Watched<'a> {
    files: &'a dyn Files,
    stamps: RefCell<BTreeMap<String, Option<Stamp>>>,
}

impl<'a> Watched<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self { files, stamps: RefCell::default() }
    }

    /// The stamp is taken before the file is read, so a save during a check is not missed.
    fn note(&self, path: &str) {
        self.stamps.borrow_mut().entry(path.to_owned()).or_insert_with(|| stamp(path));
    }

    /// Waits until some file has changed and all have come to rest. Gives the path of one that changed.
    pub fn wait_for_change(self) -> String {
        let (paths, before): (Vec<_>, Vec<_>) = self.stamps.into_inner().into_iter().unzip();
        let has_text = |stamp: &Option<Stamp>| stamp.is_some_and(|stamp| stamp.size > 0);
        let (mut latest, mut quiet_polls) = (before.clone(), 0);
        loop {
            thread::sleep(POLL);
            let now = Vec::from_iter(paths.iter().map(|path| stamp(path)));
            quiet_polls = if now == latest { quiet_polls + 1 } else { 0 };
            latest = now;
            let is_mid_save = before.iter().zip(&latest).any(|(old, new)| has_text(old) && !has_text(new));
            if quiet_polls >= if is_mid_save { PATIENCE } else { 1 }
                && let Some(changed) = before.iter().zip(&latest).position(|(old, new)| old != new)
            {
                return paths[changed].clone();
            }
        }
    }
}

impl Files for Watched<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.note(path);
        self.files.read(path)
    }

    fn exists(&self, path: &str) -> bool {
        self.note(path);
        self.files.exists(path)
    }

    fn is_allowed(&self, path: &str) -> bool {
        self.files.is_allowed(path)
    }
}
