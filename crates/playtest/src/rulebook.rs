//! A checked game, and the programs compiled from it.

use crate::bundle::Bundle;
use crate::shards::{Part, decode};
use crate::{Error, private};
use cardwright_cards::{Card, Catalog, DeckList, cards_of};
use cardwright_compiler::graph::{Graph, Topic, graphs};
use cardwright_compiler::{CompileError, Settings, check, compile, fault_of, player_counts, with_lints};
use cardwright_engine::{DeckChoice, Failure, Program};
use cardwright_format::definition::Definition;
use cardwright_format::{Diagnostic, Fault, Files, Loaded, Name, Severity};
use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// Keeps the cache small when a caller tries many values of a param.
const MAX_CACHED_PROGRAMS: usize = 64;

type SettingsKey = (Option<usize>, Vec<(String, String)>);

/// What is chosen before a game starts. Whatever is left out has the game's default.
#[derive(Clone, Default)]
pub struct Setup {
    pub settings: Settings,
    /// None, one for all seats, or one for each.
    pub decks: Vec<DeckChoice>,
}

/// A game whose definition has no errors.
pub struct Rulebook {
    pub(crate) loaded: Loaded,
    pub(crate) private_fields: Vec<String>,
    /// The warnings that loading found.
    faults: Vec<Fault>,
    warnings: OnceLock<Vec<Diagnostic>>,
    programs: Mutex<HashMap<SettingsKey, Arc<Program>>>,
    cards: OnceLock<Vec<Card>>,
    fingerprint: OnceLock<[u8; 32]>,
    bundle: Bundle,
    files: OnceLock<Part>,
}

impl Rulebook {
    /// Reads and checks a game. The error holds every fault, warnings too.
    pub fn load(files: &dyn Files, path: &str) -> Result<Self, Error> {
        let load = |files: &dyn Files| Self::check(cardwright_cards::load(files, path), files, path);
        let (checked, bundle) = Bundle::gather(files, path, load);
        Ok(Self { bundle, ..checked? })
    }

    /// Loads a game again from its `files`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let unreadable = || Error::call("these are not the bytes of a game", "load it from its files");
        let bundle: Bundle = decode(bytes).ok_or_else(unreadable)?;
        Self::load(&bundle, &bundle.main)
    }

    /// All the files that `load` read, private columns included.
    pub fn files(&self) -> &Part {
        self.files.get_or_init(|| Part::of(&self.bundle))
    }

    /// As `load`, for a game that has been read from these files and need not travel.
    pub fn check(mut loaded: Loaded, files: &dyn Files, path: &str) -> Result<Self, Error> {
        let mut faults = check(&loaded);
        if loaded.definition.is_none() || faults.iter().any(Fault::is_error) {
            return Err(Error::Faults(loaded.sources.locate_all(&faults)));
        }
        faults.extend(loaded.definition.iter().flat_map(|definition| missing_images(definition, files, path)));
        let private_fields = private::hide_unused_columns(&mut loaded);
        Ok(Self {
            loaded,
            private_fields,
            faults,
            warnings: OnceLock::new(),
            programs: Mutex::default(),
            cards: OnceLock::new(),
            fingerprint: OnceLock::new(),
            bundle: Bundle::default(),
            files: OnceLock::new(),
        })
    }

    pub fn definition(&self) -> &Definition {
        self.loaded.definition.as_ref().expect("`load` refuses a file with no definition")
    }

    /// The columns of its card files that no rule or display hint uses. No player may be sent them.
    pub fn private_fields(&self) -> &[String] {
        &self.private_fields
    }

    /// The game as one file that needs no other, with all its cards and without its private fields.
    pub fn to_shared_json(&self) -> serde_json::Value {
        private::without(&self.loaded, &self.private_fields)
    }

    /// Changes with all that can change play. Display hints cannot.
    pub(crate) fn fingerprint(&self) -> &[u8; 32] {
        self.fingerprint.get_or_init(|| {
            let mut game = self.loaded.to_standalone_json();
            game.as_object_mut()
                .into_iter()
                .for_each(|keys| keys.retain(|key, _| key != "display" && key != "measures"));
            Sha256::digest(game.to_string()).into()
        })
    }

    /// Where each card's logic came from.
    pub fn logic(&self) -> &cardwright_format::logic::Derived {
        &self.loaded.logic
    }

    pub fn name(&self) -> &str {
        self.definition().briefing.game_name.as_ref().map_or("Untitled game", |name| name.as_str())
    }

    pub fn player_counts(&self) -> Vec<usize> {
        player_counts(self.definition())
    }

    /// The lints run on the first call, so that only those who ask wait for them.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.warnings.get_or_init(|| self.loaded.sources.locate_all(&with_lints(&self.loaded, self.faults.clone())))
    }

    pub fn graphs(&self, topics: &[Topic]) -> Result<Vec<Graph>, Error> {
        let hint = "where a name must stand in quotes, write it out in place of a param";
        graphs(&self.loaded, topics).ok_or_else(|| Error::call("this game cannot be drawn for all its params", hint))
    }

    /// The cards as they are written, for checking decks.
    pub fn cards(&self) -> &[Card] {
        self.cards.get_or_init(|| self.loaded.tree().map(cards_of).unwrap_or_default())
    }

    /// The program for a setup, whose decks are checked against it and against the game's deck rules.
    pub fn prepare(&self, setup: &Setup) -> Result<Arc<Program>, Error> {
        let program = self.program(&setup.settings)?;
        check_decks(&program, &setup.decks)?;
        self.check_deck_rules(&setup.decks)?;
        Ok(program)
    }

    /// The game's own decks were checked when it was loaded.
    fn check_deck_rules(&self, decks: &[DeckChoice]) -> Result<(), Error> {
        let Some(mut rules) = self.definition().content.deck_rules.clone() else { return Ok(()) };
        // A seat's deck has left its sideboard behind.
        rules.parts.retain(|part| DeckList::is_main_heading(&part.of));
        let (mut catalog, mut faults) = (None, Vec::new());
        for (seat, deck) in decks.iter().enumerate() {
            if let DeckChoice::Cards(ids) = deck {
                let deck = DeckList::of_ids(&format!("seat {seat}"), ids);
                catalog.get_or_insert_with(|| Catalog::new(self.cards())).check(&deck, &rules, &mut faults);
            }
        }
        let first = faults.into_iter().find(Fault::is_error);
        first.map_or(Ok(()), |Fault { message, hint, .. }| Err(Error::Call { message, hint }))
    }

    pub fn program(&self, settings: &Settings) -> Result<Arc<Program>, Error> {
        let cache = || self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (settings.players, settings.params.clone());
        if let Some(program) = cache().get(&key) {
            return Ok(Arc::clone(program));
        }
        let program = compile(&self.loaded, settings).map_err(|error| self.explain(error))?;
        let mut cache = cache();
        if cache.len() >= MAX_CACHED_PROGRAMS {
            cache.clear();
        }
        cache.insert(key, Arc::clone(&program));
        Ok(program)
    }

    /// The program with no optimisation, in which the positions of its outline hold.
    pub fn plain_program(&self, settings: &Settings) -> Result<Arc<Program>, Error> {
        cardwright_compiler::compile_plainly(&self.loaded, settings).map_err(|error| self.explain(error))
    }

    pub(crate) fn explain(&self, error: CompileError) -> Error {
        match error {
            CompileError::Settings(message) => Error::Call { message, hint: None },
            CompileError::Faults(faults) => Error::Faults(
                faults.iter().filter(|fault| fault.severity == Severity::Error).map(|f| self.locate(f)).collect(),
            ),
        }
    }

    pub fn locate(&self, fault: &Fault) -> Diagnostic {
        self.loaded.sources.locate(fault)
    }

    /// A failure in play, at its place in the game's files.
    pub fn diagnose(&self, failure: &Failure) -> Diagnostic {
        self.locate(&fault_of(failure))
    }
}

/// The pictures of `display` that the table would look for in vain. A game that a record carries has none with it.
fn missing_images(definition: &Definition, files: &dyn Files, main: &str) -> Vec<Fault> {
    let folder = &main[..main.rfind('/').map_or(0, |slash| slash + 1)];
    let missing = definition.display.images().filter(|image| !files.exists(&format!("{folder}{image}")));
    let warn = |image: &Name| {
        Fault::warning("missing-image", image.span, format!("cannot find the image `{image}`"))
            .hint("its path is from the main file's folder")
    };
    missing.filter(|_| !definition.standalone).map(warn).collect()
}

pub(crate) fn check_decks(program: &Program, decks: &[DeckChoice]) -> Result<(), Error> {
    if decks.is_empty() {
        return Ok(());
    }
    let known = program.deck_ids();
    if !program.reads_chosen_deck {
        return Err(Error::call(
            "this game has no decks to choose from",
            "leave the decks out, or have the game's setup create `chosen_deck`",
        ));
    }
    if decks.len() != 1 && decks.len() != program.players {
        return Err(Error::call(
            format!("{} decks are given for {} seats", decks.len(), program.players),
            "give one deck for all seats, or one for each",
        ));
    }
    for deck in decks {
        if let DeckChoice::Named(name) = deck
            && !known.contains(&name.as_str())
        {
            return Err(Error::unknown("deck", name, &known));
        }
    }
    Ok(())
}
