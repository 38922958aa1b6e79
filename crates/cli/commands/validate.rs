use super::Status;
use crate::console::{BAD, Console, DIM, GOOD, counted, grouped, paint, plain};
use crate::options::GameName;
use crate::watch::Watched;
use cardwright_format::logic::{CommonGap, GapKind, Origin, Tier};
use cardwright_format::{Fault, Files, Loaded, Severity};
use cardwright_playtest::{Error, Rulebook, Source};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Check a game's definition, and report every fault
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  cardwright validate my_game\n  cardwright validate my_game --watch\n  cardwright validate my_game --coverage"
)]
pub struct Validate {
    #[command(flatten)]
    game: GameName,
    /// Check again whenever one of the game's files is saved, until Ctrl-C
    #[arg(long)]
    watch: bool,
    /// Show how each sheet and column of the card files was taken, and what was left out
    #[arg(long)]
    explain: bool,
    /// Show how much of the cards' text is understood, and the commonest sentences and names that are not
    #[arg(long)]
    coverage: bool,
    /// How many sentences and names --coverage lists of each kind; --json has them all
    #[arg(long, value_name = "N", default_value_t = 20, requires = "coverage")]
    top: usize,
}

/// Each list of gaps: its kinds, its key in JSON, and its heading.
const LISTS: [(GapKind, &str, &str); 5] = [
    (GapKind::Sentence, "sentences", "Sentences not understood"),
    (GapKind::Name, "names", "Names in pseudocode that the game lacks"),
    (GapKind::Arguments, "arguments", "Names that it has, but not with these arguments"),
    (GapKind::Malformed, "malformed", "Malformed pseudocode"),
    (GapKind::OtherCard, "needed_cards", "Cards left out that others need"),
];

impl Validate {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let source = self.game.find()?;
        let (files, path) = source.files();
        if !self.watch {
            return self.check(files, &path, console);
        }
        if !matches!(source, Source::File(_)) {
            let hint = "watch a copy, which `cardwright new DIR --from GAME` makes";
            return Err(Error::call("a built-in game has no files to watch", hint));
        }
        console.keep_documents_to_one_line();
        console.clear_screen();
        loop {
            let watched = Watched::new(files);
            let status = self.check(&watched, &path, console)?;
            console.line(paint(DIM, "Waiting for a save. Ctrl-C stops."));
            if console.is_closed() {
                return Ok(status);
            }
            let changed = watched.wait_for_change();
            console.line("");
            console.clear_screen();
            console.line(paint(DIM, format_args!("{changed} has changed")));
        }
    }

    fn check(&self, files: &dyn Files, path: &str, console: &mut Console) -> Result<Status, Error> {
        let (name, diagnostics) = match Rulebook::load(files, path) {
            Ok(rulebook) => (Some(rulebook.name().to_owned()), rulebook.warnings().to_vec()),
            Err(Error::Faults(diagnostics)) => (None, diagnostics),
            Err(error) => return Err(error),
        };
        let (stops, faults): (Vec<_>, Vec<_>) = diagnostics.iter().partition(|found| found.code == Fault::TOO_MANY);
        let errors = faults.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count() as u64;
        let warnings = faults.len() as u64 - errors;
        let and_more = if stops.is_empty() { "" } else { "; it stopped early, and there may be more faults" };
        let and_warnings =
            if warnings == 0 { String::new() } else { format!(", with {}", counted(warnings, "warning")) };

        let mut document = json!({ "ok": name.is_some(), "diagnostics": diagnostics });
        // The lists of coverage stand for these, of which there may be thousands.
        let is_shown = |code: &str| !self.coverage || code != "not-understood";
        console.diagnostics(&Vec::from_iter(diagnostics.into_iter().filter(|found| is_shown(&found.code))));
        if self.explain {
            let sheets = cardwright_cards::load(files, path).imports.sheets;
            super::cards::reading::show(&sheets, console);
            document["sheets"] = json!(sheets);
        }
        if self.coverage {
            document["coverage"] = self.show_coverage(&cardwright_cards::load(files, path), console);
        }
        console.line(match &name {
            Some(name) => format!("{}: {} is valid{and_warnings}{and_more}", paint(GOOD, "ok"), plain(name)),
            None => format!("{}: {}{and_warnings}{and_more}", paint(BAD, "failed"), counted(errors, "error")),
        });
        console.document(&document);
        Ok(Status::passed_if(name.is_some()))
    }

    fn show_coverage(&self, loaded: &Loaded, console: &mut Console) -> Value {
        let cards = &loaded.logic.cards;
        if cards.is_empty() {
            console.line("No card's text was read: mend the faults above first.");
            return Value::Null;
        }
        let mut tiers: BTreeMap<Tier, u64> = BTreeMap::new();
        let whole = || cards.values().filter(|origin| origin.gaps.is_empty());
        whole().for_each(|origin| *tiers.entry(origin.tier).or_default() += 1);
        let has_text = |origin: &&Origin| origin.tier != Tier::Data;
        let (all, understood) = (cards.len(), whole().count());
        let (with_text, understood_with_text) =
            (cards.values().filter(has_text).count(), whole().filter(has_text).count());

        console.line(format!("Cards understood whole: {}", share(understood, all)));
        if with_text > 0 && with_text < all {
            console.line(format!("Of those with text or logic: {}", share(understood_with_text, with_text)));
        }
        for (tier, &count) in &tiers {
            console.line(format!("  {:>6}  from {}", grouped(count), tier.words()));
        }
        let missing = cards.iter().filter(|(_, origin)| !origin.gaps.is_empty()).map(|(id, _)| id);
        let mut document = json!({
            "cards": all,
            "understood": understood,
            "share": understood as f64 / all as f64,
            "with_text": with_text,
            "understood_with_text": understood_with_text,
            "tiers": tiers,
            "not_understood": Vec::from_iter(missing),
        });
        let common = loaded.logic.commonest_gaps();
        for (kind, key, heading) in LISTS {
            let gaps = Vec::from_iter(common.iter().filter(|common| common.gap.kind == kind));
            self.list(heading, &gaps, loaded, console);
            let entry = |common: &&CommonGap<'_>| {
                let first = loaded.sources.locate(&common.gap.fault);
                json!({ "text": common.gap.wording, "count": common.cards.len(), "cards": common.cards, "first": first })
            };
            document[key] = gaps.iter().map(entry).collect();
        }
        console.line("");
        document
    }

    fn list(&self, heading: &str, gaps: &[&CommonGap<'_>], loaded: &Loaded, console: &mut Console) {
        if !gaps.is_empty() {
            console.line(format!("\n{heading}, by number of cards:"));
        }
        for CommonGap { gap, cards } in gaps.iter().take(self.top) {
            let (file, line) = loaded.sources.place(gap.fault.span);
            let example = plain(format!("{}, {file}:{line}", cards[0]));
            console.line(format!("  {:>6}  {}  ({example})", grouped(cards.len() as u64), plain(&gap.wording)));
        }
        if gaps.len() > self.top {
            console.line(format!("          and {} more", grouped((gaps.len() - self.top) as u64)));
        }
    }
}

/// Rounded down, so that 100% means all.
fn share(part: usize, whole: usize) -> String {
    let tenths = part * 1000 / whole;
    format!("{} of {} ({}.{}%)", grouped(part as u64), grouped(whole as u64), tenths / 10, tenths % 10)
}
