//! Reading the files that a call names, and writing files: whole or not at all, and never over another unasked.

use cardwright_format::{Diagnostic, Document, Fault, Report, SourceKind, Sources, Span, in_order};
use cardwright_playtest::{Error, Source};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, iter};
use tempfile::NamedTempFile;

/// The texts of the files that a command has read, and their faults.
#[derive(Default)]
pub struct Findings {
    sources: Sources,
    pub faults: Vec<Fault>,
}

impl Findings {
    pub fn report(&mut self) -> Report<'_> {
        Report { sources: &mut self.sources, faults: &mut self.faults }
    }

    /// The faults in order of place.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        in_order(self.faults.clone()).iter().map(|fault| self.sources.locate(fault)).collect()
    }

    pub fn has_errors(&self) -> bool {
        self.faults.iter().any(Fault::is_error)
    }

    /// For when the faults keep the command from going on.
    pub fn failure(&self) -> Error {
        Error::Faults(self.diagnostics())
    }

    /// Reads a file of bounded size. `what` says what it should be.
    pub fn read(&mut self, path: &Path, what: &str) -> Result<Document, Error> {
        let source = Source::File(path.to_owned());
        let (files, name) = source.files();
        match files.read(&name) {
            Ok(bytes) => Ok(Document { name, bytes }),
            Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                let span = Span::new(self.sources.add(&name, String::new(), SourceKind::Text), 0..0);
                let fault = Fault::error("too-large", span, format!("cannot read this file: {error}"));
                self.faults.push(fault.hint("check that it is the right file, or split it"));
                Err(self.failure())
            }
            Err(error) => {
                Err(Error::call(format!("cannot read `{name}`: {error}"), format!("give the path of {what}")))
            }
        }
    }
}

/// Writes a file. Unless `force`, one that exists is an error of the kind `AlreadyExists`. With `force`, only its
/// contents change: its links, mode and owner stay.
pub fn write(path: &Path, contents: &[u8], force: bool) -> io::Result<()> {
    if !force || path.symlink_metadata().is_err() {
        let file = staged(path, contents, 0o666)?;
        return if force { file.persist(path) } else { file.persist_noclobber(path) }.map(drop).map_err(|it| it.error);
    }
    match replacement(path, contents)? {
        Some((file, real)) => file.persist(real).map(drop).map_err(|failed| failed.error),
        None => fs::write(path, contents),
    }
}

/// A temporary file beside `path`, with the contents on the disk itself. The umask applies to its mode.
fn staged(path: &Path, contents: &[u8], #[cfg_attr(not(unix), expect(unused))] mode: u32) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    // The error would name the temporary file, which means nothing to the user.
    let mut file = builder.tempfile_in(folder_of(path)).map_err(|error| io::Error::from(error.kind()))?;
    file.write_all(contents)?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// A file to rename over the one that `path` leads to, and that one's own path. None if no new file could stand for
/// it, so that it must be written in place: a device, a file with two names or another owner, or a link to nothing.
fn replacement(path: &Path, contents: &[u8]) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    let (Ok(real), Some(old)) = (path.canonicalize(), fs::metadata(path).ok().filter(fs::Metadata::is_file)) else {
        return Ok(None);
    };
    let file = match staged(&real, contents, 0o600) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Ok(None),
        file => file?,
    };
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        if old.nlink() > 1 || fchown(&file, Some(old.uid()), Some(old.gid())).is_err() {
            return Ok(None);
        }
    }
    file.as_file().set_permissions(old.permissions())?;
    Ok(Some((file, real)))
}

/// Finds out whether `write` could succeed, without changing anything.
pub fn check_writable(path: &Path, force: bool) -> io::Result<()> {
    match (fs::metadata(path), path.symlink_metadata()) {
        (Ok(found), _) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        (_, Ok(_)) if !force => Err(io::ErrorKind::AlreadyExists.into()),
        // To open a pipe and close it again would end its reader's input.
        (Ok(found), _) if !found.is_file() || fs::OpenOptions::new().write(true).open(path).is_ok() => Ok(()),
        _ => staged(&real_path(path), &[], 0o600).map(drop),
    }
}

/// Where a file is or would be written, with links followed.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| {
        let path = path.read_link().map_or_else(|_| path.to_owned(), |target| folder_of(path).join(target));
        let folder = folder_of(&path).canonicalize().ok();
        folder.zip(path.file_name()).map_or_else(|| path.clone(), |(folder, name)| folder.join(name))
    })
}

/// Writes `STEM.json` in a folder, or `STEM-2.json` and so on if another file has the name. A file that already has
/// these very contents is kept, so repeating a command does not pile up copies.
pub fn write_unique(folder: &Path, stem: &str, contents: &[u8]) -> io::Result<PathBuf> {
    let suffixes = iter::once(String::new()).chain((2..10_000).map(|number| format!("-{number}")));
    for path in suffixes.map(|suffix| folder.join(format!("{stem}{suffix}.json"))) {
        match write(&path, contents, false) {
            Ok(()) => return Ok(path),
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            Err(_) if path.is_file() && fs::read(&path).is_ok_and(|old| old == contents) => return Ok(path),
            Err(_) => {}
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

/// Makes a folder of files, all or none, where there is nothing or a folder with only hidden files, such as `.git`.
pub fn write_folder(path: &Path, files: &[(&str, Vec<u8>)]) -> io::Result<()> {
    let is_hidden =
        |entry: io::Result<fs::DirEntry>| entry.is_ok_and(|it| it.file_name().as_encoded_bytes()[0] == b'.');
    let exists = path.symlink_metadata().is_ok();
    if exists && !(path.is_dir() && path.read_dir()?.all(is_hidden)) {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    let home = if exists { path } else { folder_of(path) };
    // A file in the place of a folder above is not this folder being in the way.
    fs::create_dir_all(home).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => io::ErrorKind::NotADirectory.into(),
        _ => error,
    })?;
    let staging = tempfile::tempdir_in(home).map_err(|error| io::Error::from(error.kind()))?;
    // A temporary folder is private, so the one that stays is made inside it.
    let staged = staging.path().join("game");
    for (name, contents) in files {
        let file = staged.join(name);
        fs::create_dir_all(folder_of(&file))?;
        write(&file, contents, false)?;
    }
    // A folder that exists may be someone's working directory, so it is filled and not replaced.
    if exists { move_entries(&staged, path) } else { fs::rename(staged, path) }
}

/// Moves all that a folder holds into another, or if that fails, nothing.
fn move_entries(from: &Path, to: &Path) -> io::Result<()> {
    let names = from.read_dir()?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    for (moved, name) in names.iter().enumerate() {
        let result = match to.join(name).symlink_metadata() {
            Ok(_) => Err(io::ErrorKind::AlreadyExists.into()),
            Err(_) => fs::rename(from.join(name), to.join(name)),
        };
        if result.is_err() {
            names[..moved].iter().for_each(|name| drop(fs::rename(to.join(name), from.join(name))));
            return result;
        }
    }
    Ok(())
}

/// Words a failed write. `if_exists` is the remedy for a file that is in the way.
pub fn write_error(path: &Path, error: &io::Error, if_exists: &str) -> Error {
    let path = path.display();
    match error.kind() {
        io::ErrorKind::AlreadyExists => Error::call(format!("`{path}` already exists"), if_exists),
        _ => Error::call(format!("cannot write `{path}`: {error}"), "choose a path in a folder that you can write to"),
    }
}

/// A game's name as part of a file name.
pub fn slug(name: &str) -> String {
    let name: String = name.chars().take(40).flat_map(char::to_lowercase).collect();
    let words: Vec<_> = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "game".to_owned() } else { words.join("-") }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
