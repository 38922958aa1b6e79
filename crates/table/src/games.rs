//! The games on offer, and keeping the author's own in step with its files.

use crate::lock;
use crate::refusal::{Refusal, rendered};
use cardwright_format::Files;
use cardwright_format::definition::image_type;
use cardwright_playtest::{Error, Rulebook, Shelf, Source};
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;
use std::{fs, io};

pub struct Games(Vec<Arc<Game>>);

impl Games {
    /// The featured game comes first, and hides a built-in one of its name. It must have no errors.
    pub fn new(shelf: Shelf, featured: Option<&Source>) -> Result<Self, Error> {
        let mut games: Vec<Arc<Game>> = Vec::new();
        for source in featured.cloned().into_iter().chain(shelf.names().map(|name| Source::Builtin(shelf, name))) {
            let id = id_of(&source);
            if games.iter().all(|game| game.id != id) {
                games.push(Arc::new(Game { id, source, loaded: Mutex::default() }));
            }
        }
        if featured.is_some() {
            games[0].load(&mut lock(&games[0].loaded))?;
        }
        Ok(Self(games))
    }

    pub fn all(&self) -> &[Arc<Game>] {
        &self.0
    }

    pub fn find(&self, id: &str) -> Result<&Arc<Game>, Refusal> {
        let found = self.0.iter().find(|game| game.id == id);
        found.ok_or_else(|| Refusal::missing(format!("there is no game `{id}`"), "choose one in the lobby"))
    }
}

/// A built-in game's name, or else the name of the game's folder or file.
fn id_of(source: &Source) -> String {
    match source {
        Source::Builtin(_, name) => (*name).to_owned(),
        Source::File(path) => {
            let path = path.canonicalize().unwrap_or_else(|_| path.clone());
            let name =
                if path.ends_with("game.json") { path.parent().and_then(Path::file_name) } else { path.file_stem() };
            let name = name.map_or("game".into(), |name| name.to_string_lossy());
            name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_")
        }
    }
}

pub struct Game {
    pub id: String,
    pub source: Source,
    loaded: Mutex<Loaded>,
}

#[derive(Default)]
struct Loaded {
    /// The last that had no errors.
    rulebook: Option<Arc<Rulebook>>,
    /// Those of the files as they are now.
    diagnostics: Vec<String>,
    has_errors: bool,
    files: Vec<(PathBuf, Stamp)>,
}

/// Changes when a file is saved. A file that is missing has none.
type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// A game's files, with a note of each that was asked for.
struct NotedFiles<'a>(RefCell<Vec<(PathBuf, Stamp)>>, &'a Source);

impl Files for NotedFiles<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.borrow_mut().push((path.into(), stamp(Path::new(path))));
        Files::read(self.1, path)
    }

    fn exists(&self, path: &str) -> bool {
        self.1.exists(path)
    }

    fn is_allowed(&self, path: &str) -> bool {
        self.1.is_allowed(path)
    }
}

impl Game {
    pub fn is_on_disk(&self) -> bool {
        matches!(self.source, Source::File(_))
    }

    pub fn rulebook(&self) -> Result<Arc<Rulebook>, Error> {
        let mut loaded = lock(&self.loaded);
        loaded.rulebook.clone().map_or_else(|| self.load(&mut loaded), Ok)
    }

    /// The diagnostics of the files as they are now, and whether they keep the files from being used.
    pub fn diagnostics(&self) -> (Vec<String>, bool) {
        let loaded = lock(&self.loaded);
        (loaded.diagnostics.clone(), loaded.has_errors)
    }

    /// Reads the game again if one of its files has changed, and says whether one had.
    pub fn refresh(&self) -> bool {
        let mut loaded = lock(&self.loaded);
        let has_changed = loaded.files.iter().any(|(path, then)| stamp(path) != *then);
        if has_changed {
            loaded.has_errors = self.load(&mut loaded).is_err();
        }
        has_changed
    }

    fn load(&self, loaded: &mut Loaded) -> Result<Arc<Rulebook>, Error> {
        let files = NotedFiles(RefCell::default(), &self.source);
        let result = match &self.source {
            Source::File(path) => {
                Rulebook::load(&files, &path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
            }
            built_in => built_in.load(),
        };
        loaded.files = files.0.into_inner();
        loaded.diagnostics = match &result {
            Ok(rulebook) => rendered(rulebook.warnings()),
            Err(Error::Faults(diagnostics)) => rendered(diagnostics),
            Err(error) => vec![error.to_string()],
        };
        Ok(Arc::clone(loaded.rulebook.insert(Arc::new(result?))))
    }

    /// An image that the game names, with its media type. A link may not lead out of the game's folder.
    pub fn image(&self, path: &str) -> Option<(&'static str, Vec<u8>)> {
        let rulebook = self.rulebook().ok()?;
        let places = crate::display::images(&rulebook).find(|(named, _)| named == path)?.1();
        let read = |place: &String| match &self.source {
            Source::Builtin(shelf, name) => {
                Some(shelf.files_of(name).find(|(known, _)| *known == crate::display::tidy_path(place))?.1.to_vec())
            }
            Source::File(main) => {
                let file = main.with_file_name(".").join(place).canonicalize().ok()?;
                image_type(file.to_str()?)?;
                Files::read(&self.source, file.to_str()?).ok()
            }
        };
        Some((image_type(path)?, places.iter().find_map(read)?))
    }
}
