//! Which files under a folder are records.

use crate::Error;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

/// The files under a folder, in order of path. Hidden ones, such as the `._*` of macOS, are in neither list.
#[derive(Default)]
pub struct RecordFolder {
    pub records: Vec<PathBuf>,
    /// Other files, and links to folders.
    pub skipped: Vec<PathBuf>,
}

impl RecordFolder {
    pub fn list(folder: &Path) -> Result<Self, Error> {
        let mut listed = Self::default();
        listed.add(folder).map_err(|error| {
            Error::call(format!("cannot read `{}`: {error}", folder.display()), "give a folder of records")
        })?;
        listed.records.sort();
        listed.skipped.sort();
        Ok(listed)
    }

    fn add(&mut self, folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let path = entry.path();
            // `file_type` does not follow links, so a link to a folder above cannot make a cycle.
            match entry.file_type()?.is_dir() {
                _ if is_hidden(&path) => {}
                true => self.add(&path)?,
                false if is_record_file(&path) && path.is_file() => self.records.push(path),
                false => self.skipped.push(path),
            }
        }
        Ok(())
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Whether a file of this name, in a folder of records, is one of them.
pub fn is_record_file(path: &Path) -> bool {
    let has_extension = |wanted| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted));
    !is_hidden(path) && ["json", "jsonc"].into_iter().any(has_extension)
}
