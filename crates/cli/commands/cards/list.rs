use super::open::Layout;
use crate::commands::Status;
use crate::console::{BOLD, Console, DIM, counted, grouped, paint, plain};
use crate::files::Findings;
use cardwright_cards::{Card, Disassembler, Filter, Listing, Query, Step};
use cardwright_format::{Node, NodeKind};
use cardwright_playtest::Error;
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;
use std::path::PathBuf;
use textwrap::core::display_width;

/// A longer cell is not allowed to widen its whole column.
const WIDEST_COLUMN: usize = 40;

/// List or search the cards of a card file or a game
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cardwright cards starforge
  cardwright cards cards.xlsx \"draw a card\" --where 'cost<=2' --where type=spell")]
pub struct Cards {
    /// A card file (CSV, TSV, xlsx, ODS, xls, JSON or Cockatrice's XML), or a game
    #[arg(value_name = "FILE|GAME")]
    source: PathBuf,
    /// Words to find in the id, name or text
    #[arg(value_name = "QUERY")]
    query: Vec<String>,
    /// Keep the cards whose field passes: = != < <= > >= or ~ (holds); may be repeated
    #[arg(long = "where", value_name = "FIELD=VALUE")]
    filters: Vec<Filter>,
    /// Show every field, as for a search that finds one card
    #[arg(long)]
    long: bool,
    /// In place of the cards, show how each sheet and column was taken, and what was left out
    #[arg(long)]
    explain: bool,
    /// Show the bytecode of Lovecasim's compiled cards
    #[arg(long)]
    bytecode: bool,
    /// The file that names the opcodes; implies --bytecode [default: metadata.json beside the card file]
    #[arg(long, value_name = "FILE")]
    metadata: Option<PathBuf>,
    #[command(flatten)]
    layout: Layout,
}

impl Cards {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let opened = self.layout.open(&self.source)?;
        let all = &opened.cards;
        if let Some(Filter { field, .. }) =
            self.filters.iter().find(|filter| all.iter().all(|card| card.get(&filter.field).is_none()))
        {
            let known: BTreeSet<&str> = all.iter().flat_map(Card::fields).map(|(key, _)| key.as_str()).collect();
            return Err(Error::unknown("field", field, known));
        }
        let disassembler = self.disassembler(all)?;
        let query = Query::new(&self.query.join(" "));
        let is_found = |card: &&Card| query.matches(card) && self.filters.iter().all(|filter| filter.matches(card));
        let mut found: Vec<&Card> = all.iter().filter(is_found).collect();
        found.sort_by_cached_key(|card| !query.names(card));
        let listings = |card: &Card| disassembler.as_ref().map(|disassembler| disassembler.listings(card));

        let is_long = self.long || found.len() == 1 && all.len() > 1;
        if self.explain {
            super::reading::show(&opened.sheets, console);
        } else if is_long || disassembler.is_some() {
            for &card in &found {
                console.line(format_args!("{}  {}", paint(BOLD, card.name()), paint(DIM, card.id())));
                let lines = listings(card).map_or_else(|| details(card), |listings| code(&listings));
                console.line(lines.iter().map(|line| format!("  {line}\n")).collect::<String>());
            }
        } else if !found.is_empty() {
            console.line(overview(&found).join("\n"));
        }
        let of_all =
            if found.len() == all.len() { String::new() } else { format!("{} of ", grouped(found.len() as u64)) };
        console.line(paint(DIM, format_args!("{of_all}{} ({})", counted(all.len() as u64, "card"), opened.format)));
        console.complain_of(&opened.diagnostics);

        let cards: Vec<Value> = found.iter().map(|&card| as_json(card, listings(card))).collect();
        let ok = !opened.has_errors();
        let mut document = json!({ "ok": ok, "format": opened.format, "cards": [], "sheets": opened.sheets, "diagnostics": opened.diagnostics });
        document["cards"] = cards.into();
        console.document(&document);
        Ok(Status::passed_if(ok))
    }

    fn disassembler(&self, cards: &[Card]) -> Result<Option<Disassembler>, Error> {
        if !self.bytecode && self.metadata.is_none() {
            return Ok(None);
        }
        let none = || Error::call("these cards have no bytecode", "give Lovecasim's compiled card file");
        let mut disassembler = Disassembler::for_cards(cards).ok_or_else(none)?;
        let beside = Some(self.source.with_file_name("metadata.json")).filter(|path| path.is_file());
        if let Some(path) = self.metadata.clone().or(beside) {
            let mut findings = Findings::default();
            let document = findings.read(&path, "a metadata file")?;
            disassembler.read_names(&document, &mut findings.report()).ok_or_else(|| findings.failure())?;
        }
        Ok(Some(disassembler))
    }
}

fn as_json(card: &Card, listings: Option<Vec<Listing>>) -> Value {
    let mut fields = Map::from_iter([("id".to_owned(), card.id().into()), ("name".to_owned(), card.name().into())]);
    fields.extend(card.node().members().into_iter().flatten().map(|(key, value)| (key.value.clone(), value.to_json())));
    fields.extend(listings.map(|listings| ("bytecode".to_owned(), listings.iter().map(listing_as_json).collect())));
    fields.into()
}

fn listing_as_json(Listing { trigger, steps, left_over }: &Listing) -> Value {
    let mut rows = Vec::new();
    for Step { name, opcode, value, attribute, slot, notes } in steps {
        rows.push(json!({
            "name": name, "opcode": opcode, "value": value, "attribute": attribute, "slot": slot, "notes": notes,
        }));
    }
    json!({ "trigger": trigger, "rows": rows, "left_over": left_over })
}

fn shown(value: &Node) -> String {
    match &value.kind {
        NodeKind::Null => String::new(),
        NodeKind::String(text) => text.clone(),
        NodeKind::Array(items) if items.iter().all(|item| item.members().is_none()) => {
            items.iter().map(shown).collect::<Vec<_>>().join(", ")
        }
        _ => value.to_json().to_string(),
    }
}

/// Rows of cells as lines, with the columns lined up. The first row is a header if `has_header`.
fn aligned(rows: &[Vec<String>], has_header: bool) -> Vec<String> {
    let rows: Vec<Vec<String>> = rows.iter().map(|row| row.iter().map(plain).collect()).collect();
    let width = |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| display_width(cell)).max();
    let widths: Vec<usize> = (0..).map_while(width).map(|width| width.min(WIDEST_COLUMN)).collect();
    let line = |(index, row): (usize, &Vec<String>)| {
        let padded = |(cell, width): (&String, &usize)| {
            format!("{cell}{}  ", " ".repeat(width.saturating_sub(display_width(cell))))
        };
        let line: String = row.iter().zip(&widths).map(padded).collect();
        if has_header && index == 0 { paint(DIM, line.trim_end()) } else { line.trim_end().to_owned() }
    };
    rows.iter().enumerate().map(line).collect()
}

fn overview(cards: &[&Card]) -> Vec<String> {
    let others =
        ["type", "cost", "count"].into_iter().filter(|field| cards.iter().any(|card| card.get(field).is_some()));
    let others: Vec<&str> = others.collect();
    let header = ["id", "name"].iter().chain(&others).map(|&field| field.to_owned()).collect();
    let row = |card: &&Card| {
        let values = others.iter().map(|field| card.get(field).map(shown).unwrap_or_default());
        [card.id(), card.name()].map(str::to_owned).into_iter().chain(values).collect()
    };
    aligned(&[header].into_iter().chain(cards.iter().map(row)).collect::<Vec<_>>(), true)
}

fn details(card: &Card) -> Vec<String> {
    let mut rows = Vec::new();
    for (key, value) in card.fields().into_iter().filter(|(key, _)| !matches!(key.as_str(), "id" | "name")) {
        let labels = std::iter::once(key.value.clone()).chain(std::iter::repeat(String::new()));
        rows.extend(labels.zip(shown(value).lines()).map(|(label, line)| vec![label, line.to_owned()]));
    }
    aligned(&rows, false)
}

fn code(listings: &[Listing]) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, Listing { trigger, steps, left_over }) in listings.iter().enumerate() {
        let trigger = trigger.as_ref().map(|trigger| format!(", trigger {trigger}")).unwrap_or_default();
        lines.push(plain(format_args!("ability {}{trigger}", index + 1)));
        let header = ["", "opcode", "value", "attribute", "slot"].map(str::to_owned).to_vec();
        let row = |(number, Step { name, value, attribute, slot, notes, .. }): (usize, &Step)| {
            vec![
                number.to_string(),
                name.clone(),
                value.to_string(),
                format!("{attribute:#x}"),
                slot.to_string(),
                notes.join(", "),
            ]
        };
        let rows: Vec<Vec<String>> = [header].into_iter().chain(steps.iter().enumerate().map(row)).collect();
        lines.extend(aligned(&rows, true).iter().map(|line| format!("  {line}")));
        lines.extend((!left_over.is_empty()).then(|| format!("  left over: {left_over:?}")));
    }
    lines
}
