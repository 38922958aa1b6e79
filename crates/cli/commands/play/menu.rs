//! Numbered choices, which build a move pick by pick.

use super::screen::columns;
use crate::console::{BOLD, Console, DIM, paint, plain, text_width};
use cardwright_engine::{Failure, Holder, Move, MoveOption, State, View, Viewer, ZoneView};
use std::collections::HashSet;

/// With more first options than this, the action is asked for before its first pick.
const LONGEST_FLAT_LIST: usize = 14;
/// A pick of a number may have thousands of options.
const MOST_LISTED: usize = 200;
/// How many partial moves are tried to learn whether a choice can end in only one way. A set has one for each order.
const MOST_TRIED: usize = 100;

pub struct Menu {
    seat: usize,
    /// The first page, and one more for each choice taken. Going back drops the last.
    pages: Vec<Page>,
}

struct Page {
    /// The words of the move so far.
    so_far: String,
    entries: Vec<Entry>,
}

impl Page {
    /// Whether every choice is a number. Numbering those too would make "3" mean two things.
    fn picks_a_number(&self) -> bool {
        !self.so_far.is_empty() && self.entries.iter().all(|entry| entry.words.parse::<i64>().is_ok())
    }
}

#[derive(Clone)]
struct Entry {
    /// What it adds to the move.
    words: String,
    /// The picks that must follow those words, and are made with them.
    forced: Vec<String>,
    description: Option<String>,
    /// The game's question for its pick, or else one that names the pick.
    prompt: Option<String>,
    card: Option<String>,
    leads_to: Next,
}

#[derive(Clone)]
enum Next {
    Complete(Move),
    MorePicks(Move),
    FirstPicks(Vec<Entry>),
}

pub enum Picked {
    Complete(Move),
    /// The menu has moved on to the next pick.
    More,
    /// The text is none of the choices.
    Nothing,
}

impl Entry {
    /// The entry for an option's pick alone.
    fn of_pick(option: MoveOption) -> Self {
        let MoveOption { so_far, complete, pick, pick_name, prompt, card, .. } = option;
        let prompt = prompt.or_else(|| pick_name.map(|name| format!("pick `{name}`")));
        let leads_to = if complete { Next::Complete(so_far) } else { Next::MorePicks(so_far) };
        let words = pick.unwrap_or_else(|| "done".to_owned());
        Self { words, forced: Vec::new(), description: None, prompt, card, leads_to }
    }

    fn of_action_and_pick(option: MoveOption) -> Self {
        let words = option.pick.iter().fold(option.action.clone(), |action, pick| format!("{action} {pick}"));
        Self { words, description: option.description.clone(), prompt: None, ..Self::of_pick(option) }
    }

    fn of_action(options: Vec<MoveOption>) -> Self {
        let (words, description) = (options[0].action.clone(), options[0].description.clone());
        let leads_to = Next::FirstPicks(options.into_iter().map(Self::of_pick).collect());
        Self { words, forced: Vec::new(), description, prompt: None, card: None, leads_to }
    }

    /// Makes this the whole move, if it can end in only one way.
    fn finish_if_forced(&mut self, state: &State, seat: usize) -> Result<(), Failure> {
        let Next::MorePicks(start) = &self.leads_to else { return Ok(()) };
        let mut untried = vec![(start.clone(), Vec::new())];
        let mut only: Option<(Move, Vec<String>)> = None;
        for _ in 0..MOST_TRIED {
            let Some((so_far, picks)) = untried.pop() else { break };
            for option in state.options(seat, &so_far)? {
                let further = (option.so_far, picks.iter().cloned().chain(option.pick).collect());
                match &only {
                    _ if !option.complete => untried.push(further),
                    Some((found, _)) if state.write_move(seat, found) != state.write_move(seat, &further.0) => {
                        return Ok(());
                    }
                    _ => only = Some(further),
                }
            }
        }
        if let Some((whole, mut picks)) = only.filter(|_| untried.is_empty()) {
            picks.pop_if(|pick| pick == "done");
            (self.leads_to, self.forced) = (Next::Complete(whole), picks);
        }
        Ok(())
    }
}

/// The options, with each action's cards in the order in which the screen shows them.
fn options_in_order(state: &State, seat: usize, so_far: &Move) -> Result<Vec<MoveOption>, Failure> {
    let mut options = state.options(seat, so_far)?;
    let view = state.view(Viewer::Seat(seat), "en");
    for group in options.chunk_by_mut(|a, b| a.action == b.action && a.card.is_some() && b.card.is_some()) {
        let place = |zone: &ZoneView, option: &MoveOption| {
            let depth = zone.cards.iter().position(|card| Some(&card.id) == option.card.as_ref())?;
            Some((zone.cards[depth].slot, depth))
        };
        // Other zones may hold copies of the same cards, so the seat's own come first.
        let zones = view.zones.iter().filter(|zone| group.iter().all(|option| place(zone, option).is_some()));
        if let Some(zone) = zones.min_by_key(|zone| (zone.holder != Holder::Seat(seat), zone.id != "hand")) {
            group.sort_by_cached_key(|option| place(zone, option));
        }
    }
    Ok(options)
}

impl Menu {
    pub fn new(state: &State, seat: usize) -> Result<Self, Failure> {
        let options = options_in_order(state, seat, &Move::default())?;
        if options.is_empty() {
            // The engine words the failure of a seat that is stuck when it is asked for a move.
            state.clone().random_move(seat, &mut cardwright_engine::Rng::new(0, 0))?;
        }
        let is_long = options.len() > LONGEST_FLAT_LIST;
        let mut by_action: Vec<Vec<MoveOption>> = Vec::new();
        for option in options {
            match by_action.iter_mut().find(|group| group[0].action == option.action) {
                Some(group) => group.push(option),
                None => by_action.push(vec![option]),
            }
        }
        let folds = is_long && by_action.iter().filter(|group| group.len() > 1).count() > 1;
        let entries = by_action.into_iter().flat_map(|group| match group.len() {
            2.. if folds => vec![Entry::of_action(group)],
            _ => group.into_iter().map(Entry::of_action_and_pick).collect(),
        });
        let mut menu = Self { seat, pages: Vec::new() };
        menu.turn_to(state, String::new(), entries.collect())?;
        Ok(menu)
    }

    fn turn_to(&mut self, state: &State, so_far: String, mut entries: Vec<Entry>) -> Result<(), Failure> {
        entries.iter_mut().take(MOST_LISTED).try_for_each(|entry| entry.finish_if_forced(state, self.seat))?;
        // Each member of a set may lead to the same move.
        let mut listed = HashSet::new();
        entries.retain(|entry| match &entry.leads_to {
            Next::Complete(whole) if so_far.is_empty() => listed.insert(state.write_move(self.seat, whole)),
            _ => true,
        });
        self.pages.push(Page { so_far, entries });
        Ok(())
    }

    fn page(&self) -> &Page {
        self.pages.last().expect("the first page is never dropped")
    }

    /// The numbers that may be typed, in words.
    pub fn numbers(&self) -> String {
        let page = self.page();
        if page.picks_a_number() {
            "one of those numbers".into()
        } else {
            format!("a number from 1 to {}", page.entries.len())
        }
    }

    /// False if nothing is picked.
    pub fn back(&mut self) -> bool {
        self.pages.len() > 1 && self.pages.pop().is_some()
    }

    /// Takes the choice with this number or these words.
    pub fn pick(&mut self, state: &State, text: &str) -> Result<Picked, Failure> {
        let page = self.page();
        let entry = match text.parse::<usize>() {
            Ok(number) if !page.picks_a_number() => number.checked_sub(1).and_then(|index| page.entries.get(index)),
            Err(_) if text.is_empty() => page.entries.first().filter(|_| page.entries.len() == 1),
            _ => page.entries.iter().find(|entry| entry.words == text),
        };
        entry.cloned().map_or(Ok(Picked::Nothing), |entry| self.take(state, entry))
    }

    /// Follows the start of a move, such as `summon scout`, to the page of its next pick. False if it leads nowhere.
    pub fn pick_words(&mut self, state: &State, text: &str) -> Result<bool, Failure> {
        let mut trial = Self::new(state, self.seat)?;
        let mut rest = text;
        while !rest.is_empty() {
            let after = |entry: &Entry| {
                rest.strip_prefix(&entry.words).filter(|after| after.is_empty() || after.starts_with(' '))
            };
            let found = trial.page().entries.iter().find_map(|entry| Some((entry.clone(), after(entry)?)));
            let Some((entry, after)) = found else { return Ok(false) };
            if !matches!(trial.take(state, entry)?, Picked::More) {
                return Ok(false);
            }
            rest = after.trim_start();
        }
        let moved = trial.pages.len() > 1;
        if moved {
            *self = trial;
        }
        Ok(moved)
    }

    fn take(&mut self, state: &State, entry: Entry) -> Result<Picked, Failure> {
        let entries = match entry.leads_to {
            Next::Complete(chosen) => return Ok(Picked::Complete(chosen)),
            Next::MorePicks(so_far) => {
                options_in_order(state, self.seat, &so_far)?.into_iter().map(Entry::of_pick).collect()
            }
            Next::FirstPicks(entries) => entries,
        };
        let so_far = format!("{} {}", self.page().so_far, entry.words).trim_start().to_owned();
        self.turn_to(state, so_far, entries)?;
        Ok(Picked::More)
    }

    pub fn print(&self, console: &mut Console, view: &View) {
        let page = self.page();
        let heading = if page.so_far.is_empty() {
            paint(BOLD, view.prompt.as_deref().unwrap_or("Your move"))
        } else {
            let question = page.entries.iter().find_map(|entry| entry.prompt.as_deref()).unwrap_or("pick `next`");
            format!("{} {}", paint(BOLD, format_args!("{} … {question}", page.so_far)), paint(DIM, "(b goes back)"))
        };
        console.line(format_args!("\n{heading}"));

        let labels: Vec<_> = page.entries.iter().take(MOST_LISTED).map(label).collect();
        let label_width = labels.iter().map(|label| text_width(label)).max().unwrap_or(0);
        let number_width = labels.len().to_string().len();
        let picks_a_number = page.picks_a_number();
        let rows = page.entries.iter().zip(labels).enumerate().map(|(index, (entry, label))| {
            // An action's description is told once, on its first choice.
            let repeats = index > 0 && page.entries[index - 1].description == entry.description;
            let notes = [card_name(entry, view), entry.description.as_deref().filter(|_| !repeats)];
            let notes = notes.into_iter().flatten().collect::<Vec<_>>().join(": ");
            let number = paint(BOLD, format_args!("{:>number_width$}.", index + 1));
            let row = if picks_a_number { paint(BOLD, &label) } else { format!("{number} {label}") };
            let gap = " ".repeat(label_width - text_width(&label) + 2);
            if notes.is_empty() { row } else { format!("{row}{gap}{}", paint(DIM, notes)) }
        });
        columns(&rows.collect::<Vec<_>>()).iter().for_each(|line| console.line(line));
        if let [_, .., last] | [last] = page.entries.get(MOST_LISTED..).unwrap_or_default() {
            let number = if picks_a_number { String::new() } else { format!("{}. ", page.entries.len()) };
            console.line(format_args!("  and so on, up to {number}{}", label(last)));
        }
    }
}

fn label(entry: &Entry) -> String {
    let more = if matches!(entry.leads_to, Next::Complete(_)) { "" } else { " …" };
    let forced: String = entry.forced.iter().map(|pick| format!(" {pick}")).collect();
    plain(format_args!("{}{forced}{more}", entry.words))
}

/// The name of the entry's card, unless its id says the same.
fn card_name<'a>(entry: &Entry, view: &'a View) -> Option<&'a str> {
    let card = view.zones.iter().flat_map(|zone| &zone.cards).find(|card| Some(&card.id) == entry.card.as_ref())?;
    (!super::cards::id_tells_name(card)).then_some(&card.name)
}
