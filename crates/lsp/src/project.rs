//! The files as the editor has them at one moment, and the games that they make.

use crate::file::File;
use crate::text::Text;
use crate::uri;
use cardwright_compiler::recorder::{Index, Part, index};
use cardwright_format::{Diagnostic, Files, Loaded, SourceKind, Sources};
use cardwright_playtest::{Error, Rulebook, Source};
use lsp_types::Uri;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// A file that is open in the editor.
#[derive(Clone)]
pub struct Open {
    pub uri: Option<Uri>,
    pub version: Option<i32>,
    pub text: Arc<Text>,
}

/// By path.
pub type OpenFiles = BTreeMap<String, Open>;

/// Values by path, each made once, whichever thread asks first.
struct Memo<T>(Mutex<BTreeMap<String, Arc<OnceLock<T>>>>);

impl<T: Clone> Memo<T> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, path: &str, make: impl FnOnce() -> T) -> T {
        let cell = Arc::clone(locked(&self.0).entry(path.to_owned()).or_default());
        cell.get_or_init(make).clone()
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Snapshot {
    pub open: Arc<OpenFiles>,
    games: Memo<Arc<Game>>,
    files: Memo<Option<Arc<File>>>,
    texts: Memo<Option<Arc<Text>>>,
}

impl Snapshot {
    pub fn new(open: OpenFiles) -> Self {
        Self { open: Arc::new(open), games: Memo::new(), files: Memo::new(), texts: Memo::new() }
    }

    /// How things would be if these files had these texts.
    pub fn with(&self, texts: impl IntoIterator<Item = (String, Text)>) -> Self {
        let mut open = OpenFiles::clone(&self.open);
        open.extend(
            texts.into_iter().map(|(path, text)| (path, Open { uri: None, version: None, text: Arc::new(text) })),
        );
        Self::new(open)
    }

    pub fn game(&self, main: &str) -> Arc<Game> {
        self.games.get(main, || Arc::new(Game::load(main, &self.open)))
    }

    /// None if it is no part of a game.
    pub fn file(&self, path: &str) -> Option<Arc<File>> {
        self.files.get(path, || File::find(self, path).map(Arc::new))
    }

    pub fn exists(&self, path: &str) -> bool {
        self.open.contains_key(path) || std::path::Path::new(path).is_file()
    }

    /// The editor's text, or else that on disk.
    pub fn text(&self, path: &str) -> Option<Arc<Text>> {
        let on_disk = || {
            let bytes = Files::read(&Source::File(path.into()), path).ok()?;
            Some(Arc::new(Text::new(cardwright_format::FileText::decode(&bytes).text.as_str())))
        };
        self.open.get(path).map(|open| Arc::clone(&open.text)).or_else(|| self.texts.get(path, on_disk))
    }

    pub fn uri(&self, path: &str) -> Option<Uri> {
        self.open.get(path).and_then(|open| open.uri.clone()).or_else(|| uri::uri_of(path))
    }
}

/// A game's files, with the editor's text in place of the disk's.
struct Overlay {
    open: Arc<OpenFiles>,
    disk: Source,
    asked_for: Mutex<BTreeSet<String>>,
}

impl Files for Overlay {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        locked(&self.asked_for).insert(path.to_owned());
        self.open.get(path).map_or_else(|| Files::read(&self.disk, path), |open| Ok(open.text.as_bytes().to_vec()))
    }

    fn exists(&self, path: &str) -> bool {
        self.open.contains_key(path) || self.disk.exists(path)
    }

    fn is_allowed(&self, path: &str) -> bool {
        self.disk.is_allowed(path)
    }

    fn are_being_typed(&self) -> bool {
        true
    }
}

pub struct Game {
    pub main: String,
    pub sources: Sources,
    /// A rulebook and an index each need the game loaded, and most snapshots are asked for only one. That gets this.
    first_load: Mutex<Option<Loaded>>,
    loaded: OnceLock<Loaded>,
    files: Overlay,
    checked: OnceLock<Result<Rulebook, Error>>,
    index: OnceLock<Index>,
    texts: Memo<Option<Arc<Text>>>,
}

impl Game {
    fn load(main: &str, open: &Arc<OpenFiles>) -> Self {
        let files = Overlay { open: Arc::clone(open), disk: Source::File(main.into()), asked_for: Mutex::default() };
        let first = cardwright_cards::load(&files, main);
        Self {
            main: main.to_owned(),
            sources: first.sources.clone(),
            first_load: Mutex::new(Some(first)),
            loaded: OnceLock::new(),
            files,
            checked: OnceLock::new(),
            index: OnceLock::new(),
            texts: Memo::new(),
        }
    }

    fn take_load(&self) -> Loaded {
        let first = locked(&self.first_load).take();
        first.unwrap_or_else(|| cardwright_cards::load(&self.files, &self.main))
    }

    pub fn loaded(&self) -> &Loaded {
        self.loaded.get_or_init(|| self.take_load())
    }

    pub fn reads(&self, path: &str) -> bool {
        locked(&self.files.asked_for).contains(path)
    }

    fn checked(&self) -> &Result<Rulebook, Error> {
        self.checked.get_or_init(|| Rulebook::check(self.take_load(), &self.files, &self.main))
    }

    /// None if the game has errors.
    pub fn rulebook(&self) -> Option<&Rulebook> {
        self.checked().as_ref().ok()
    }

    /// What `validate` reports.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        match self.checked() {
            Ok(rulebook) => rulebook.warnings(),
            Err(Error::Faults(diagnostics)) => diagnostics,
            Err(Error::Call { .. }) => &[],
        }
    }

    pub fn index(&self) -> &Index {
        self.index.get_or_init(|| index(self.loaded(), &Part::Game))
    }

    /// The numbers and paths of its files that an editor can show. A catalog's path is its name.
    pub fn text_files(&self) -> impl Iterator<Item = (u32, &str)> {
        let files = self.sources.files().filter(|(.., kind)| !matches!(kind, SourceKind::Sheet(_)));
        files.map(|(number, path, _)| (number, path))
    }

    pub fn number_of(&self, path: &str) -> Option<u32> {
        self.text_files().find(|(_, known)| *known == path).map(|(number, _)| number)
    }

    /// One of those files, as the loader read it.
    pub fn text(&self, path: &str) -> Option<Arc<Text>> {
        let loaded = || Some(Arc::new(Text::new(self.sources.text(self.number_of(path)?))));
        self.files.open.get(path).map(|open| Arc::clone(&open.text)).or_else(|| self.texts.get(path, loaded))
    }
}

pub fn is_catalog(path: &str) -> bool {
    path.starts_with("std:")
}
