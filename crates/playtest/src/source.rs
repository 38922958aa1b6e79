//! Where a game's files come from: the disk, or the games embedded in the program.

use crate::record::is_record_file;
use crate::{Error, RecordFolder, Rulebook};
pub use cardwright_format::Document;
use cardwright_format::{Files, Loaded};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};

/// The file that makes a folder a game.
const MAIN_FILE: &str = "game.json";
const MAX_FILE_BYTES: u64 = 64 << 20;
const MAX_FOLDER_BYTES: u64 = 128 << 20;

/// The built-in games: every file by its path, such as `skybid/game.json`, in order of path.
#[derive(Debug, Clone, Copy)]
pub struct Shelf(pub &'static [(&'static str, &'static [u8])]);

impl Shelf {
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.0.iter().filter_map(|(path, _)| path.split_once('/')).filter(|(_, file)| *file == MAIN_FILE).map(|x| x.0)
    }

    /// The files of one game, by their paths inside its folder.
    pub fn files_of(self, game: &str) -> impl Iterator<Item = (&'static str, &'static [u8])> {
        self.0.iter().filter_map(move |(path, bytes)| Some((path.strip_prefix(game)?.strip_prefix('/')?, *bytes)))
    }

    pub fn source(self, name: &str) -> Result<Source, Error> {
        let found = self.names().find(|known| *known == name);
        found.map(|name| Source::Builtin(self, name)).ok_or_else(|| Error::unknown("game", name, self.names()))
    }
}

impl Files for Shelf {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let found = self.0.iter().find(|(known, _)| *known == path);
        found.map(|(_, bytes)| bytes.to_vec()).ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

/// A game that has been found but not yet read.
#[derive(Debug, Clone)]
pub enum Source {
    /// The path of its main file.
    File(PathBuf),
    Builtin(Shelf, &'static str),
}

/// A game's files, without those that it may not read.
impl Files for Source {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let main = match self {
            Self::File(main) => main,
            Self::Builtin(shelf, _) => return shelf.read(path),
        };
        // A pipe or a terminal would keep its reader waiting for ever.
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        // The user named the main file, and the game names the others.
        if Path::new(path) != main {
            confine(Path::new(path), main)?;
        }
        read_bounded(Path::new(path))
    }

    fn exists(&self, path: &str) -> bool {
        match self {
            Self::File(_) => Path::new(path).is_file(),
            Self::Builtin(shelf, _) => shelf.exists(path),
        }
    }

    fn is_allowed(&self, path: &str) -> bool {
        // A file that is missing is judged by the folder that it would be in.
        let nearest = Path::new(path).ancestors().find_map(|path| path.canonicalize().ok());
        matches!(self, Self::File(_)) && nearest.is_some_and(|path| is_granted(&path))
    }
}

impl Source {
    /// Finds a file, a folder that holds `game.json`, or else a built-in game.
    pub fn find(game: &Path, shelf: Shelf) -> Result<Self, Error> {
        Self::at(game).or_else(|not_on_disk| {
            let name = game.to_string_lossy();
            let is_path = game.exists() || game.extension().is_some() || name.contains(std::path::is_separator);
            shelf.source(&name).map_err(|not_built_in| if is_path { not_on_disk } else { not_built_in })
        })
    }

    /// Finds a file, or a folder that holds `game.json`.
    pub fn at(path: &Path) -> Result<Self, Error> {
        let main = if path.is_dir() { path.join(MAIN_FILE) } else { path.to_owned() };
        match fs::metadata(&main) {
            Ok(_) if path.is_dir() => refuse_link_out(&main, &main).map(|()| Self::File(main)),
            Ok(_) => Ok(Self::File(main)),
            Err(error) => Err(Error::call(
                format!("cannot read `{}`: {error}", main.display()),
                "give a game's JSON file, or a folder that holds game.json",
            )),
        }
    }

    pub fn load(&self) -> Result<Rulebook, Error> {
        let (files, path) = self.files();
        Rulebook::load(files, &path)
    }

    /// Reads the game without checking its rules.
    pub fn read(&self) -> Loaded {
        let (files, path) = self.files();
        cardwright_cards::load(files, &path)
    }

    /// Where its files are, and the path of the main one.
    pub fn files(&self) -> (&dyn Files, String) {
        match self {
            Self::File(path) => (self, path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")),
            Self::Builtin(_, name) => (self, format!("{name}/{MAIN_FILE}")),
        }
    }

    /// The game's own records: the JSON files under `tests/`, beside its main file.
    pub fn records(&self) -> Result<Vec<Document>, Error> {
        match self {
            Self::File(path) => {
                let folder = path.with_file_name("tests");
                let paths = if folder.is_dir() { RecordFolder::list(&folder)?.records } else { Vec::new() };
                paths.iter().try_for_each(|record| refuse_link_out(record, path))?;
                read_all(&paths)
            }
            Self::Builtin(shelf, name) => Ok(shelf
                .files_of(name)
                .filter(|(path, _)| path.starts_with("tests/") && is_record_file(Path::new(path)))
                .map(|(path, bytes)| Document { name: format!("{name}/{path}"), bytes: bytes.to_vec() })
                .collect()),
        }
    }
}

/// The folders that every game may read besides its own, with their links resolved.
static GRANTED: RwLock<Vec<PathBuf>> = RwLock::new(Vec::new());

/// Lets every game that this process loads read the files under a folder.
pub fn allow_read(folder: &Path) -> Result<(), Error> {
    let real = folder.canonicalize().map_err(|error| {
        Error::call(format!("cannot read `{}`: {error}", folder.display()), "give --allow-read a folder that exists")
    })?;
    GRANTED.write().unwrap_or_else(PoisonError::into_inner).push(real);
    Ok(())
}

fn is_granted(real: &Path) -> bool {
    GRANTED.read().unwrap_or_else(PoisonError::into_inner).iter().any(|folder| real.starts_with(folder))
}

/// Fails unless a file, with its links followed, is in the folder of the `main` file or in one that is granted.
fn confine(path: &Path, main: &Path) -> io::Result<()> {
    let real = path.canonicalize()?;
    if real.starts_with(main.with_file_name(".").canonicalize()?) || is_granted(&real) {
        return Ok(());
    }
    Err(io::Error::new(io::ErrorKind::CrossesDevices, "a link leads it outside the game's folder"))
}

fn refuse_link_out(path: &Path, main: &Path) -> Result<(), Error> {
    confine(path, main).map_err(|error| {
        let hint = "put the file itself there, or if you trust the game, add `--allow-read FOLDER`";
        Error::call(format!("cannot read `{}`: {error}", path.display()), hint)
    })
}

/// Reads a file, or the JSON files under a folder in order of path.
pub fn read_documents(path: &Path) -> Result<Vec<Document>, Error> {
    read_all(&if path.is_dir() { RecordFolder::list(path)?.records } else { vec![path.to_owned()] })
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::call(format!("cannot read `{}`: {error}", path.display()), "give the path of a file of records")
}

fn read_all(paths: &[PathBuf]) -> Result<Vec<Document>, Error> {
    let mut total = 0;
    let read = |path: &PathBuf| {
        let bytes = read_bounded(path).map_err(|error| unreadable(path, &error))?;
        total += bytes.len() as u64;
        if total > MAX_FOLDER_BYTES {
            let message = format!("with `{}`, the records come to over {} MB", path.display(), MAX_FOLDER_BYTES >> 20);
            return Err(Error::call(message, "move some of them to another folder, and check that by itself"));
        }
        Ok(Document { name: path.display().to_string(), bytes })
    };
    paths.iter().map(read).collect()
}

fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it is larger than {} MB", MAX_FILE_BYTES >> 20),
        ));
    }
    Ok(bytes)
}
