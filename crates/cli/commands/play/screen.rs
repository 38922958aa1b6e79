//! The table as one seat sees it. It is drawn from a view alone, so it cannot show a hidden card.

use super::captions::Captions;
use super::{board, cards, roster};
use crate::console::{BOLD, Console, DIM, NOTICE, paint, plain, text_width};
use anstyle::{AnsiColor, Style};
use cardwright_engine::{CardView, Holder, View, ZoneView};

/// The most kinds of card that a pile names before `look` is needed.
const PILE_NAMES: usize = 4;
/// With more kinds of card than this, a zone such as a supply is told in full only once.
const LONG_ZONE: usize = 8;

pub fn screen_width() -> usize {
    textwrap::termwidth().clamp(40, 120)
}

/// Lays short rows out in columns, to be read downwards.
pub fn columns(rows: &[String]) -> Vec<String> {
    const SHORTEST_COLUMN: usize = 5;
    const GAP: usize = 3;
    let width = rows.iter().map(|row| text_width(row)).max().unwrap_or(0) + GAP;
    let height = rows.len().div_ceil((screen_width() / width).max(1)).max(SHORTEST_COLUMN).min(rows.len());
    let line = |first: usize| {
        let cells =
            rows.iter().skip(first).step_by(height).map(|row| format!("{row}{}", " ".repeat(width - text_width(row))));
        format!("  {}", cells.collect::<String>().trim_end())
    };
    (0..height).map(line).collect()
}

/// One colour for the viewer's side and one for the others. Seat numbers always say the same in text.
pub fn colour_of(view: &View, seat: Option<usize>) -> Style {
    match seat {
        Some(seat) if is_on_my_side(view, seat) => AnsiColor::Cyan.on_default(),
        Some(_) => AnsiColor::Magenta.on_default(),
        None => Style::new(),
    }
}

fn is_on_my_side(view: &View, seat: usize) -> bool {
    view.seat.is_some_and(|me| me == seat || view.teams.iter().any(|team| team.contains(&me) && team.contains(&seat)))
}

pub struct Screen<'a> {
    console: &'a mut Console,
    view: &'a View,
    captions: &'a Captions,
    /// The last screen's view, whose long zones need not be told again.
    last: Option<&'a View>,
}

impl<'a> Screen<'a> {
    pub fn new(console: &'a mut Console, view: &'a View, captions: &'a Captions, last: Option<&'a View>) -> Self {
        Self { console, view, captions, last }
    }

    /// The others, then what is shared, then the viewer, whose hand so comes just above the choices.
    pub fn print(&mut self) {
        let view = self.view;
        self.heading();
        let holders = view.trackers.iter().map(|it| &it.holder).chain(view.zones.iter().map(|it| &it.holder));
        let last_seat =
            holders.filter_map(|holder| if let Holder::Seat(seat) = holder { Some(*seat) } else { None }).max();
        for seat in last_seat.into_iter().flat_map(|last| 0..=last).filter(|&seat| Some(seat) != view.seat) {
            self.seat(seat);
        }
        for (team, seats) in view.teams.iter().enumerate() {
            let members = seats.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
            let style = colour_of(view, seats.first().copied()).bold();
            self.holder(&Holder::Team(team), paint(style, format_args!("Team {team} (seats {members})")));
        }
        self.holder(&Holder::Game, paint(BOLD, "Table"));
        for (depth, effect) in view.stack.iter().enumerate() {
            self.console.line(format_args!("  {} {}", if depth == 0 { "stack:" } else { " then:" }, plain(effect)));
        }
        view.seat.into_iter().for_each(|seat| self.seat(seat));
    }

    /// Prints in full the zones, or else the cards, with this id or name. False if the view has none.
    pub fn look_at(&mut self, wanted: &str) -> bool {
        let is_wanted = |id: &str, name: &str| [id, name].iter().any(|it| it.to_lowercase() == wanted.to_lowercase());
        let mut found = false;
        for zone in &self.view.zones {
            let whole = is_wanted(&zone.id, &zone.name);
            let is_at = |card: &CardView| card.cell.is_some_and(|(x, y)| wanted == format!("{}@{x},{y}", card.id));
            let mut cards: Vec<_> =
                zone.cards.iter().filter(|card| whole || is_wanted(&card.id, &card.name) || is_at(card)).collect();
            cards.sort_by_key(|card| card.slot);
            if whole || !cards.is_empty() {
                let holder = match zone.holder {
                    Holder::Seat(seat) => format!("Seat {seat}'s "),
                    Holder::Team(team) => format!("Team {team}'s "),
                    _ => String::new(),
                };
                self.console.line(format_args!("  {holder}{}", zone_label(zone)));
                self.in_full(zone, &cards, true);
                found = true;
            }
        }
        found
    }

    fn heading(&mut self) {
        let title = plain(format_args!("── {} ", self.captions.moment));
        let rule = "─".repeat(screen_width().saturating_sub(text_width(&title) + 1));
        self.console.line(format_args!("\n{}", paint(DIM, title + rule.as_str())));
    }

    fn seat(&mut self, seat: usize) {
        let who = match seat {
            _ if self.view.eliminated.contains(&seat) => " (out)",
            _ if self.view.seat == Some(seat) => " (you)",
            _ if is_on_my_side(self.view, seat) => " (partner)",
            _ => "",
        };
        self.holder(
            &Holder::Seat(seat),
            paint(colour_of(self.view, Some(seat)).bold(), format_args!("Seat {seat}{who}")),
        );
    }

    /// A line of trackers and face-down zones, then each zone that has cards to see.
    fn holder(&mut self, holder: &Holder, label: String) {
        let view = self.view;
        let mut zones: Vec<_> = view.zones.iter().filter(|zone| zone.holder == *holder).collect();
        zones.sort_by_key(|zone| zone.zone_type.as_deref() == Some("hand"));
        let trackers = view.trackers.iter().filter(|it| it.holder == *holder && !matches!(&*it.value, "" | "no"));
        let trackers = trackers.map(|tracker| match self.captions.awaits_bid(view, tracker) {
            true => paint(DIM, format_args!("no {} yet", tracker.name.replace('_', " "))),
            false => paint(BOLD, cards::named_value(&tracker.name, &tracker.value)),
        });
        let counted = zones.iter().filter(|zone| zone.grid.is_none() && !is_told(zone) && zone.count > 0);
        let summary: Vec<_> = trackers.chain(counted.map(|zone| zone_label(zone))).collect();
        if summary.is_empty() && zones.iter().all(|zone| !is_told(zone) && zone.grid.is_none()) {
            return;
        }
        self.flow(&format!("{label}  "), &summary, " · ");

        let mut sizes: Vec<_> = zones.iter().filter_map(|zone| zone.grid).collect();
        sizes.sort_unstable();
        sizes.dedup();
        for size in sizes {
            let layers: Vec<_> = zones.iter().copied().filter(|zone| zone.grid == Some(size)).collect();
            board::draw(view, &layers, size).iter().for_each(|line| self.console.line(line));
            for layer in layers {
                let mut pieces: Vec<_> = layer.cards.iter().collect();
                pieces.sort_by_key(|card| (card.owner, card.cell));
                match roster::draw(&pieces, |piece| self.name(layer, piece, 1)) {
                    Some(table) => table.iter().for_each(|line| self.console.line(line)),
                    None => self.in_full(layer, &pieces, false),
                }
            }
        }
        for zone in zones.iter().filter(|zone| zone.grid.is_none() && is_told(zone)) {
            self.zone(zone);
        }
    }

    fn zone(&mut self, zone: &ZoneView) {
        let mut shown: Vec<_> = zone.cards.iter().collect();
        shown.sort_by_key(|card| card.slot);
        let label = format!("  {}: ", zone_label(zone));
        let runs = cards::runs(&shown);
        let is_pile = match zone.zone_type.as_deref() {
            Some("discard" | "deck") => true,
            // A supply is a pile too, but its cards are all alike, and the player needs their text.
            Some("pile") => runs.len() > 1,
            _ => false,
        };
        if shown.len() < zone.count {
            let known = shown.iter().map(|card| plain(cards::remembered(card)));
            let told = zone.unseen.iter().map(|card| plain(cards::unseen(card)));
            let untold = zone.count - shown.len() - zone.unseen.len();
            let unknown = (untold > 0).then(|| format!("{untold} unknown"));
            self.flow(&label, &known.chain(told).chain(unknown).collect::<Vec<_>>(), ", ");
        } else if is_pile {
            let names = runs.iter().take(PILE_NAMES).map(|(card, copies)| plain(cards::name(card, *copies)));
            let more = (runs.len() > PILE_NAMES).then(|| paint(DIM, format_args!("… (`look {}`)", zone.id)));
            self.flow(&label, &names.chain(more).collect::<Vec<_>>(), ", ");
        } else if let Some(before) = self.told_before(zone).filter(|_| runs.len() > LONG_ZONE) {
            self.again(zone, before, &label);
        } else if shown.iter().all(|card| card.rules_text.is_none()) {
            let briefly: Vec<_> = runs.iter().map(|(card, copies)| self.briefly(zone, card, *copies)).collect();
            self.flow(&label, &briefly, ", ");
        } else {
            self.console.line(label.trim_end());
            self.in_full(zone, &shown, true);
        }
    }

    /// The zone on the last screen, if its cards have text to leave out. The viewer's hand is always wanted in full.
    fn told_before(&self, zone: &ZoneView) -> Option<&'a ZoneView> {
        let is_hand = zone.zone_type.as_deref() == Some("hand") || zone.id == "hand";
        let before = self.last?.zones.iter().find(|other| other.id == zone.id && other.holder == zone.holder);
        before.filter(|_| !is_hand && zone.cards.iter().any(|card| card.rules_text.is_some()))
    }

    /// A long zone that has been shown: one line if nothing has changed, else text only for the cards that are new.
    fn again(&mut self, zone: &ZoneView, before: &ZoneView, label: &str) {
        if before == zone {
            let note = paint(DIM, format_args!("as before; `look {}` shows it", zone.id));
            return self.console.line(format_args!("{label}{note}"));
        }
        let (old, new): (Vec<_>, Vec<_>) =
            zone.cards.iter().partition(|card| before.cards.iter().any(|other| other.id == card.id));
        let runs = cards::runs(&old);
        self.flow(label, &Vec::from_iter(runs.iter().map(|(card, copies)| self.briefly(zone, card, *copies))), ", ");
        self.in_full(zone, &new, true);
    }

    fn briefly(&self, zone: &ZoneView, card: &CardView, copies: usize) -> String {
        let details = [cards::trackers(card), cards::face(card)].concat();
        let name = self.name(zone, card, copies);
        if details.is_empty() {
            name
        } else {
            format!("{name} {}", paint(DIM, format_args!("({})", details.join(separator(&details)))))
        }
    }

    fn in_full(&mut self, zone: &ZoneView, shown: &[&CardView], with_text: bool) {
        for (card, copies) in cards::runs(shown) {
            let trackers = cards::trackers(card).into_iter().map(|tracker| paint(NOTICE, tracker));
            let face = cards::face(card).into_iter().map(plain);
            let card_type = card.card_type.iter().filter(|_| self.captions.shows_types);
            let details: Vec<_> = trackers.chain(card_type.map(|id| plain(id.replace('_', " ")))).chain(face).collect();
            let label = format!("    {}  ", self.name(zone, card, copies));
            // On a board, a piece with numbers is told by those. The others need their text.
            let text =
                card.rules_text.as_ref().filter(|_| with_text || card.fields.len() <= 1).map(plain).unwrap_or_default();
            let gap = if details.is_empty() { "" } else { "  " };
            let one_line = format!("{label}{}{gap}{}", details.join(separator(&details)), paint(DIM, &text));
            if !text.is_empty() && text_width(&one_line) < screen_width() {
                self.console.line(one_line);
                continue;
            }
            self.flow(&label, &details, separator(&details));
            for line in textwrap::wrap(&text, screen_width() - 7).iter().filter(|line| !line.is_empty()) {
                self.console.line(format_args!("      {}", paint(DIM, line)));
            }
        }
    }

    /// The name, with its cell and, where the zone does not tell it, its owner's seat.
    fn name(&self, zone: &ZoneView, card: &CardView, copies: usize) -> String {
        let cell = card.cell.map(|(x, y)| format!("{x},{y} ")).unwrap_or_default();
        let owner = card.owner.filter(|&owner| zone.holder != Holder::Seat(owner));
        let tag = owner.map(|seat| format!("[{seat}] ")).unwrap_or_default();
        paint(colour_of(self.view, owner).bold(), format_args!("{cell}{tag}{}", cards::name(card, copies)))
    }

    /// Prints painted items after a label, breaking lines only between items.
    fn flow(&mut self, label: &str, items: &[String], separator: &str) {
        let indent = " ".repeat(label.len() - label.trim_start().len() + 4);
        let mut line = label.to_owned();
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                line += separator;
                if text_width(&line) + text_width(item) + separator.len() > screen_width() {
                    self.console.line(std::mem::replace(&mut line, indent.clone()).trim_end());
                }
            }
            line += item;
        }
        self.console.line(line.trim_end());
    }
}

/// Whether there is more to say of a zone than its size.
fn is_told(zone: &ZoneView) -> bool {
    !zone.cards.is_empty() || !zone.unseen.is_empty()
}

/// What goes between a card's details, some of which may be lists themselves.
fn separator(details: &[String]) -> &'static str {
    if details.iter().any(|detail| detail.contains(", ")) { "; " } else { ", " }
}

fn zone_label(zone: &ZoneView) -> String {
    plain(format_args!("{} ({})", zone.name.replace('_', " "), zone.count))
}
