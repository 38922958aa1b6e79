//! The files that a game was loaded from, kept so that another process can load the very same game.

use cardwright_format::Files;
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;

/// The answers that a loader was given.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Bundle {
    pub main: String,
    contents: BTreeMap<String, Vec<u8>>,
    /// Files that were only looked for, such as pictures.
    present: BTreeSet<String>,
    allowed: BTreeSet<String>,
}

impl Bundle {
    /// Runs `load`, and keeps what it asks of the files.
    pub fn gather<T>(files: &dyn Files, main: &str, load: impl FnOnce(&dyn Files) -> T) -> (T, Self) {
        let recorder = Recorder { files, bundle: RefCell::new(Self { main: main.to_owned(), ..Self::default() }) };
        (load(&recorder), recorder.bundle.into_inner())
    }
}

impl Files for Bundle {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.contents.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn exists(&self, path: &str) -> bool {
        self.present.contains(path)
    }

    fn is_allowed(&self, path: &str) -> bool {
        self.allowed.contains(path)
    }
}

struct Recorder<'a> {
    files: &'a dyn Files,
    bundle: RefCell<Bundle>,
}

impl Files for Recorder<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let bytes = self.files.read(path)?;
        self.bundle.borrow_mut().contents.insert(path.to_owned(), bytes.clone());
        Ok(bytes)
    }

    fn exists(&self, path: &str) -> bool {
        let exists = self.files.exists(path);
        self.bundle.borrow_mut().present.extend(exists.then(|| path.to_owned()));
        exists
    }

    fn is_allowed(&self, path: &str) -> bool {
        let is_allowed = self.files.is_allowed(path);
        self.bundle.borrow_mut().allowed.extend(is_allowed.then(|| path.to_owned()));
        is_allowed
    }
}
