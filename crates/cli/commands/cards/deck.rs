use super::open::{Layout, Opened};
use crate::commands::Status;
use crate::console::{BAD, Console, GOOD, counted, paint, plain};
use crate::files::Findings;
use cardwright_cards::{Catalog, DeckList, Format, read_decks, read_formats};
use cardwright_format::definition::DeckRules;
use cardwright_format::{Fault, Name, Severity, Span};
use cardwright_playtest::Error;
use serde_json::json;
use std::path::PathBuf;

/// Read deck lists, and check them against cards and deck rules
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cardwright deck my_deck.txt --cards my_game
  cardwright deck my_deck.txt --cards cards.csv --min-cards 40 --max-copies 3
  cardwright deck decks.json --cards cards.json --rules gamefile.json --format Classic")]
pub struct Deck {
    /// A deck list: text, JSON, XML or a spreadsheet
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// The card file, or a game, whose deck rules then apply [default: check only the sizes]
    #[arg(long, value_name = "FILE|GAME")]
    cards: Option<PathBuf>,
    /// Take the deck rules from this game file of TCG Arena
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// A format of that file, or a code in the cards' legality [default: the deck's own format, else the first]
    #[arg(long, value_name = "NAME")]
    format: Option<String>,
    /// The fewest cards, in place of what the rules say
    #[arg(long, value_name = "N")]
    min_cards: Option<u32>,
    /// The most cards
    #[arg(long, value_name = "N")]
    max_cards: Option<u32>,
    /// The most copies of one card
    #[arg(long, value_name = "N", requires = "cards")]
    max_copies: Option<u32>,
    #[command(flatten)]
    layout: Layout,
}

impl Deck {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let opened = self.cards.as_ref().map(|cards| self.layout.open(cards)).transpose()?;
        let catalog = opened.as_ref().map(|opened| Catalog::new(&opened.cards));
        let mut findings = Findings::default();
        let formats = self.formats(&mut findings)?;
        let own_rules = self.own_rules(opened.as_ref(), catalog.as_ref())?;
        let document = findings.read(&self.file, "a deck list")?;
        let decks =
            read_decks(&document, catalog.as_ref(), &mut findings.report()).ok_or_else(|| findings.failure())?;
        let is_read_whole = !findings.has_errors();

        let (mut lines, mut entries) = (Vec::new(), Vec::new());
        for deck in &decks {
            let format = self.format_of(deck, &formats, &mut findings.faults);
            let mut rules = format.map_or(&own_rules, |format| &format.rules).clone();
            rules.min_cards = self.min_cards.or(rules.min_cards);
            rules.max_cards = self.max_cards.or(rules.max_cards);
            rules.max_copies = self.max_copies.or(rules.max_copies);
            let mut faults = Vec::new();
            match &catalog {
                Some(catalog) => drop(catalog.check(deck, &rules, &mut faults)),
                None => deck.check_sizes(&rules, &mut faults),
            }
            let ok = is_read_whole && !faults.iter().any(Fault::is_error);
            findings.faults.append(&mut faults);
            let title = format.map(|format| format.title.as_str()).or(self.format.as_deref());
            lines.push(summary(deck, title, ok));
            entries.push(json!({
                "name": deck.name.value, "size": deck.size(), "extra": deck.extra_size(),
                "sideboard": deck.sideboard_size(),                 "format": title, "ok": ok,
            }));
        }

        // The card file's warnings are for `cards` to show.
        let of_cards =
            opened.iter().flat_map(|opened| &opened.diagnostics).filter(|found| found.severity == Severity::Error);
        let diagnostics: Vec<_> = of_cards.cloned().chain(findings.diagnostics()).collect();
        let ok = diagnostics.iter().all(|found| found.severity != Severity::Error);
        console.diagnostics(&diagnostics);
        console.line(if lines.is_empty() { "The file holds no decks.".to_owned() } else { lines.join("\n") });
        if catalog.is_none() {
            console.line("The cards were not checked: give them with --cards.");
        }
        console.document(&json!({ "ok": ok, "decks": entries, "diagnostics": diagnostics }));
        Ok(Status::passed_if(ok))
    }

    /// The formats of `--rules` that a deck may be checked by.
    fn formats(&self, findings: &mut Findings) -> Result<Vec<Format>, Error> {
        let Some(path) = &self.rules else { return Ok(Vec::new()) };
        let document = findings.read(path, "a game file of TCG Arena")?;
        let mut formats = read_formats(&document, &mut findings.report())
            .filter(|_| !findings.has_errors())
            .ok_or_else(|| findings.failure())?;
        if formats.is_empty() {
            let hint = "give a game file of TCG Arena; for the deck rules of a Cardwright game, give it with --cards";
            return Err(Error::call(format!("`{}` has no deck-building formats", path.display()), hint));
        }
        let Some(wanted) = &self.format else { return Ok(formats) };
        let has_code =
            |format: &Format| format.rules.legality.as_ref().is_some_and(|code| code.eq_ignore_ascii_case(wanted));
        let position = formats.iter().position(|format| format.title.eq_ignore_ascii_case(wanted));
        match position.or_else(|| formats.iter().position(has_code)) {
            Some(index) => Ok(vec![formats.swap_remove(index)]),
            None => Err(Error::unknown("format", wanted, formats.iter().map(|format| &format.title))),
        }
    }

    fn format_of<'a>(&self, deck: &DeckList, formats: &'a [Format], faults: &mut Vec<Fault>) -> Option<&'a Format> {
        let first = formats.first()?;
        let own = deck.formats.iter().find_map(|title| formats.iter().find(|format| format.title == *title));
        if let (None, None, Some(title)) = (own, &self.format, deck.formats.first()) {
            let message = format!("the rules have no format `{title}`, so this deck is checked as `{}`", first.title);
            faults.push(Fault::warning("unknown-format", deck.name.span, message).hint("choose one with --format"));
        }
        Some(own.unwrap_or(first))
    }

    /// The rules when there is no `--rules`: the game's, with `--format` as the code of legality.
    fn own_rules(&self, opened: Option<&Opened>, catalog: Option<&Catalog<'_>>) -> Result<DeckRules, Error> {
        let mut rules = opened.and_then(|opened| opened.deck_rules.clone()).unwrap_or_default();
        if let Some(wanted) = self.format.as_ref().filter(|_| self.rules.is_none()) {
            let codes = catalog.map(Catalog::legality_codes).unwrap_or_default();
            if codes.is_empty() {
                let hint = "give cards that have a legality with --cards, or a game file with --rules";
                return Err(Error::call(format!("nothing says what the format `{wanted}` allows"), hint));
            }
            let code = codes.iter().find(|code| code.eq_ignore_ascii_case(wanted));
            let code = code.ok_or_else(|| Error::unknown("format", wanted, &codes))?;
            rules.legality = Some(Name::new((*code).to_owned(), Span::default()));
        }
        Ok(rules)
    }
}

fn summary(deck: &DeckList, format: Option<&str>, ok: bool) -> String {
    let verdict = if ok { paint(GOOD, "ok") } else { paint(BAD, "failed") };
    let apart = [(deck.extra_size(), "extra deck"), (deck.sideboard_size(), "sideboard")];
    let apart: String =
        apart.iter().filter(|(size, _)| *size > 0).map(|(size, board)| format!(" and {size} in the {board}")).collect();
    let format = format.map(|format| format!(" ({})", plain(format))).unwrap_or_default();
    format!("{verdict}: {} has {}{apart}{format}", plain(&deck.name), counted(deck.size() - deck.extra_size(), "card"))
}
