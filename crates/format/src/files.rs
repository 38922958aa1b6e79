//! The one way in which files are read.

use std::collections::BTreeMap;
use std::io;

/// Somewhere to read a game's files from.
pub trait Files {
    /// The bytes of the file at `path`, whose parts are separated by `/`. If a link leads it out of the game's folder,
    /// the error is of the kind `CrossesDevices`, as it is for Linux's `RESOLVE_BENEATH`.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// Whether there is a file at `path`.
    fn exists(&self, path: &str) -> bool {
        self.read(path).is_ok()
    }

    /// Whether the user lets a game read `path`, which it has named with `..` or from the root.
    fn is_allowed(&self, _path: &str) -> bool {
        false
    }

    /// Whether these are an editor's, so that a file with syntax errors is still read as far as can be guessed.
    fn are_being_typed(&self) -> bool {
        false
    }
}

/// A file's name, as messages show it, and its contents.
#[derive(Debug, Clone)]
pub struct Document {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Files held in memory, collected from pairs of a path and its contents.
#[derive(Clone, Debug, Default)]
pub struct MemoryFiles(BTreeMap<String, Vec<u8>>);

impl<P: Into<String>, T: AsRef<[u8]>> FromIterator<(P, T)> for MemoryFiles {
    fn from_iter<I: IntoIterator<Item = (P, T)>>(files: I) -> Self {
        MemoryFiles(files.into_iter().map(|(path, text)| (path.into(), text.as_ref().to_vec())).collect())
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}
