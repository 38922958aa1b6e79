//! Opens what a call names as its cards: a card file or a game.

use crate::files::Findings;
use crate::shelf::SHELF;
use cardwright_cards::{Card, CardSet, Found, cards_of, check_images, read_cards};
use cardwright_format::definition::{CardFile, DeckRules};
use cardwright_format::{Diagnostic, Name, Severity, SheetReading, Span};
use cardwright_playtest::{Error, Source};
use std::path::Path;

/// How to read a card file.
#[derive(clap::Args, Default)]
#[command(next_help_heading = "Reading the card file")]
pub struct Layout {
    /// Take a field from this column, or from this path in a JSON card; may be repeated
    #[arg(long = "column", value_name = "FIELD=COLUMN", value_parser = field_and_column)]
    columns: Vec<(Name, Name)>,
    /// Read only this sheet of a workbook, or this list of a JSON file; may be repeated
    #[arg(long = "sheet", value_name = "NAME")]
    sheets: Vec<String>,
}

fn unplaced(text: &str) -> Name {
    Name::new(text.trim().to_owned(), Span::default())
}

fn field_and_column(text: &str) -> Result<(Name, Name), &'static str> {
    let (field, column) = text.split_once('=').ok_or("write it as FIELD=COLUMN, as in name=Title")?;
    Ok((unplaced(field), unplaced(column)))
}

pub struct Opened {
    pub format: &'static str,
    pub cards: Vec<Card>,
    pub sheets: Vec<SheetReading>,
    /// A game's.
    pub deck_rules: Option<DeckRules>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Opened {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|found| found.severity == Severity::Error)
    }
}

impl Layout {
    pub fn settings(&self) -> CardFile {
        let sheets = self.sheets.iter().map(|sheet| unplaced(sheet)).collect();
        CardFile { columns: self.columns.iter().cloned().collect(), sheets, ..CardFile::default() }
    }

    pub fn open(&self, path: &Path) -> Result<Opened, Error> {
        if path.is_dir() || !path.exists() && path.extension().is_none() {
            return self.game(&Source::find(path, SHELF)?);
        }
        let (mut findings, source) = (Findings::default(), Source::File(path.to_owned()));
        let document = findings.read(path, "a card file or a game")?;
        match read_cards(&document, &self.settings(), &mut findings.report()).ok_or_else(|| findings.failure())? {
            Found::Game => self.game(&source),
            Found::Cards(CardSet { format, cards, sheets }) => {
                check_images(&cards, source.files().0, &mut findings.report());
                Ok(Opened { format, cards, sheets, deck_rules: None, diagnostics: findings.diagnostics() })
            }
        }
    }

    /// The game's rules are not checked, so its cards can be listed while those are unfinished.
    fn game(&self, source: &Source) -> Result<Opened, Error> {
        if !self.columns.is_empty() || !self.sheets.is_empty() {
            let hint = "give `columns` and `sheets` in its `content.card_files`";
            return Err(Error::call("a game says itself how its card files are read", hint));
        }
        let loaded = source.read();
        let diagnostics = loaded.faults.iter().map(|fault| loaded.sources.locate(fault)).collect();
        let (Some(definition), Some(tree)) = (&loaded.definition, loaded.tree()) else {
            return Err(Error::Faults(diagnostics));
        };
        Ok(Opened {
            format: "game",
            cards: cards_of(tree),
            sheets: loaded.imports.sheets.clone(),
            deck_rules: definition.content.deck_rules.clone(),
            diagnostics,
        })
    }
}
