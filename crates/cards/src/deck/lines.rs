//! Deck lists as text, with a card on each line: `4 Name`, `3 x ID`, `ID x 3`, headings and comments.

use super::board::tagged;
use super::{Board, Catalog, DeckList, Entry, copies};
use crate::text::{is_among, key_of};
use cardwright_format::{Fault, Name, Node, Span};

const TIMES: [char; 5] = ['x', 'X', '×', 'ｘ', '*'];
/// With no heading, a last group of at most this many cards is a sideboard, if the deck has enough without it.
const LARGEST_SIDEBOARD: u32 = 15;
const SMALLEST_DECK: u32 = 40;
const SHORTEST_CODE: usize = 32;

struct Reader<'a> {
    text: &'a str,
    catalog: Option<&'a Catalog<'a>>,
    faults: &'a mut Vec<Fault>,
    deck: DeckList,
    section: String,
    /// The positions of the entries that follow an empty line, with no heading between.
    breaks: Vec<usize>,
    /// Whether some line has a count, so that a line without one is likely a heading.
    has_counts: bool,
    /// Whether some line begins with its count, so that a number at a line's end is a collector's.
    counts_lead: bool,
    follows_gap: bool,
}

pub fn read(text: &str, name: Name, catalog: Option<&Catalog<'_>>, faults: &mut Vec<Fault>) -> DeckList {
    let deck = DeckList::new(name, Vec::new());
    let (section, breaks) = (String::new(), Vec::new());
    let mut reader = Reader {
        text,
        catalog,
        faults,
        deck,
        section,
        breaks,
        has_counts: false,
        counts_lead: false,
        follows_gap: false,
    };
    if let Some(code) = text.lines().map(str::trim).find(|line| is_code(line) && !reader.is_card(line)) {
        let listed = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        if listed.count() == 1 {
            return reader.around_code(code);
        }
    }
    let counted = Vec::from_iter(text.lines().filter_map(|line| reader.counted(line.trim())));
    reader.has_counts = !counted.is_empty();
    reader.counts_lead = counted.iter().any(|(count, name)| count.as_ptr() < name.as_ptr());
    for line in text.lines().map(str::trim) {
        let before = reader.deck.entries.len();
        if !line.is_empty() {
            reader.line(line);
        }
        if reader.follows_gap && before > 0 && reader.deck.entries.len() > before {
            reader.breaks.push(before);
        }
        reader.follows_gap = line.is_empty();
    }
    reader.find_sideboard();
    reader.deck
}

/// A heading without what surrounds it, as in `[Main]`, `Creatures (24):` or `Energy: 12`.
fn bare_heading(line: &str) -> &str {
    line.trim_matches(|character: char| !character.is_alphabetic())
}

pub fn is_known_heading(line: &str) -> bool {
    !line.starts_with(|character: char| character.is_numeric()) && Board::named(bare_heading(line)).is_some()
}

/// Whether what follows a number sums the deck up, as in `60 cards` or `15 points spent (max 15)`.
fn is_tally(words: &str) -> bool {
    let (what, limit) = words.split_once('(').unwrap_or((words, ""));
    let mut limit = limit.split_whitespace();
    let is_limit = limit.next().is_some_and(|word| is_among(&key_of(word), "min max minimum maximum between"))
        && limit.next().is_some_and(|word| word.starts_with(char::is_numeric));
    is_limit || is_among(&key_of(what), "cards cardstotal totalcards")
}

/// Whether it is a whole deck in Base64, as digital games export them.
fn is_code(line: &str) -> bool {
    line.len() >= SHORTEST_CODE && line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
}

/// A list that was copied from a page has no-break spaces.
fn spaced(text: &str) -> String {
    text.replace('\u{a0}', " ")
}

impl<'a> Reader<'a> {
    /// Some part of the text, with its place.
    fn placed(&self, part: &str) -> Name {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        Name::new(spaced(part), Span::new(self.deck.name.span.file, start..start + part.len()))
    }

    fn is_card(&self, name: &str) -> bool {
        self.catalog.is_some_and(|catalog| catalog.knows(&spaced(name)))
    }

    /// A deck code comes with its cards in comments, each after its cost: `# 2x (4) Name`. A sideboard's are indented.
    fn around_code(mut self, code: &'a str) -> DeckList {
        for comment in self.text.lines().filter_map(|line| line.trim().strip_prefix('#')) {
            let parts = comment.split_once('(').and_then(|(count, rest)| Some((count.trim(), rest.split_once(')')?)));
            if let Some(name) = comment.strip_prefix("## ") {
                self.deck.name = self.placed(name.trim());
            } else if let Some((count, (cost, name))) = parts
                && cost.parse::<u32>().is_ok()
                && (count.is_empty() || count.ends_with(TIMES))
            {
                self.section = if comment.starts_with("  ") { "Sideboard" } else { "" }.to_owned();
                let count = count.strip_suffix(TIMES).and_then(|rest| rest.split_whitespace().next_back());
                self.add(count, name.trim());
            }
        }
        if self.deck.entries.is_empty() {
            let fault =
                Fault::error("unknown-format", self.placed(code).span, "this is a deck code, which names no cards");
            self.faults.push(fault.hint("export the deck as text, with the names of its cards"));
        }
        self.deck
    }

    fn line(&mut self, line: &'a str) {
        let comment = ["//", "#", "!", ";", "```", "**", "LAYOUT "]
            .iter()
            .find_map(|mark| line.strip_prefix(mark))
            .filter(|_| !self.is_card(line));
        let words = comment.unwrap_or(line).trim();
        // Forge begins with settings, such as `Name=Tides`.
        let setting = line.split_once('=').filter(|(key, _)| {
            key.starts_with(char::is_alphabetic) && key.chars().all(|c| c.is_alphanumeric() || c == ' ')
        });
        let setting = setting.filter(|_| !self.is_card(line));
        let labelled = setting.or(words.split_once(':')).map(|(label, rest)| (key_of(label), label, rest.trim()));
        if let Some((key, _, name)) = &labelled
            && ["name", "deckname", "title", "deck"].contains(&key.as_str())
            && name.contains(char::is_alphabetic)
        {
            self.deck.name = self.placed(name);
        } else if let Some(name) = line.strip_prefix("Name ").filter(|_| self.section == "About") {
            self.deck.name = self.placed(name.trim());
        } else if setting.is_some() {
        } else if is_known_heading(words) && !self.is_card(line) {
            bare_heading(words).clone_into(&mut self.section);
        } else if comment.is_some() && self.follows_gap && self.is_side_first() {
            self.section.clear();
        } else if comment.is_some() || !line.contains(char::is_alphanumeric) && !self.is_card(line) {
        } else if let Some((_, label, rest)) = labelled.filter(|(_, label, rest)| self.is_label(line, label, rest)) {
            // `SB: 2 Name` is for that line alone.
            let section = std::mem::replace(&mut self.section, label.trim().to_owned());
            self.add(self.counted(rest).map(|(count, _)| count), self.counted(rest).map_or(rest, |(_, name)| name));
            self.section = section;
        } else if let Some((count, name)) = self.counted(line) {
            if !is_tally(name) || self.is_card(name) {
                self.add(Some(count), name);
            }
        } else {
            self.uncounted(line);
        }
    }

    /// Whether the line gives one card under a heading of its own, as `SB: 2 Name` and `Hero: Name` do.
    fn is_label(&self, line: &str, label: &str, rest: &str) -> bool {
        let is_word = label.chars().all(char::is_alphabetic);
        is_known_heading(label) || is_word && self.is_exactly_card(rest) && !self.is_card(line)
    }

    /// Whether the text is an id and then a name, so that a number after it cannot be a collector's.
    fn is_id_and_name(&self, text: &str) -> bool {
        let Some((id, name)) = text.split_once(char::is_whitespace) else { return false };
        match self.catalog {
            Some(_) => self.is_exactly_card(id) && self.is_exactly_card(name.trim_start()),
            None => id.starts_with(char::is_alphabetic) && id.contains('-') && id.ends_with(char::is_numeric),
        }
    }

    fn uncounted(&mut self, line: &'a str) {
        let heading = bare_heading(line);
        let marks: String =
            line.replacen(heading, "", 1).chars().filter(|c| !c.is_numeric() && !c.is_whitespace()).collect();
        let is_marked = !heading.is_empty() && [":", "[]", "():", "--", "====", "----"].contains(&marks.as_str())
            || marks == "-" && line.contains(" - ") && self.counts_lead
            || self.has_counts && line.ends_with(')') && marks == "()";
        let is_misspelt_card = || self.catalog.is_some_and(|catalog| catalog.guess(line).is_some());
        let is_card = if is_marked { self.is_exactly_card(line) } else { self.is_card(line) };
        if is_card || !is_marked && (!self.has_counts || is_misspelt_card()) {
            return self.add(None, line);
        }
        if !is_marked {
            let fault = Fault::warning(
                "assumed-heading",
                self.placed(line).span,
                "this line has no count, so it is read as a heading",
            );
            self.faults.push(fault.hint("end a heading with `:`, or begin a card with its number of copies"));
        }
        // A sideboard may have headings of its own. They repeat those of the deck, or come with no gap.
        let is_repeated = || self.deck.entries.iter().any(|entry| entry.section == heading);
        let has_side = self.deck.entries.iter().any(|entry| entry.board == Board::Side);
        let is_in_side = Board::under(&self.section) == Board::Side && !line.starts_with('[') && !self.is_side_first();
        if !is_in_side {
            heading.clone_into(&mut self.section);
        } else if self.follows_gap && has_side && !is_repeated() && !key_of(heading).starts_with("total") {
            let message = "the cards under this heading are read as a part of the sideboard";
            let hint = "if they are a part of the deck, put the heading `Deck` before them";
            self.faults.push(Fault::warning("assumed-sideboard", self.placed(line).span, message).hint(hint));
        }
    }

    /// Whether the list has begun with cards that are outside the main deck, which must be yet to come.
    fn is_side_first(&self) -> bool {
        !self.deck.entries.is_empty() && self.deck.entries.iter().all(|entry| entry.board != Board::Main)
    }

    fn is_exactly_card(&self, name: &str) -> bool {
        self.catalog.is_some_and(|catalog| catalog.knows_exactly(name))
    }

    /// The count and the card of a line that has both.
    fn counted(&self, line: &'a str) -> Option<(&'a str, &'a str)> {
        let line =
            line.strip_prefix(['-', '*', '•']).filter(|rest| rest.starts_with(' ')).map_or(line, str::trim_start);
        let is_digit = |character: char| character.is_ascii_digit() || ('０'..='９').contains(&character);
        let after_space =
            |rest: &'a str| rest.strip_prefix(|c: char| c.is_whitespace() || c == ',' || c == ';').map(str::trim_start);
        let leading = || {
            let line = line.strip_prefix(TIMES).unwrap_or(line);
            // A sign or a point makes no count, but it is meant as one.
            let (count, rest) = line.split_at(line.find(|c| !is_digit(c) && c != '.' && c != '-')?);
            let is_count =
                count.trim_start_matches('-').split('.').all(|part| !part.is_empty() && part.chars().all(is_digit));
            let timed = rest
                .trim_start()
                .strip_prefix(TIMES)
                .and_then(|name| after_space(name).or(rest.starts_with(TIMES).then_some(name)));
            // `2 X Wing` may be two of `X Wing`.
            let plain = after_space(rest);
            let name = plain.filter(|name| self.is_card(name)).or(timed).or(plain)?;
            (is_count && !name.is_empty()).then_some((count, name))
        };
        let trailing = || {
            let rest = line.trim_end_matches(is_digit);
            let before = rest
                .trim_end()
                .strip_suffix(TIMES)
                .filter(|name| name.ends_with(char::is_whitespace) || rest.contains('×'));
            // With no `x`, the number may be a part of the name.
            let bare = rest.trim_end().trim_end_matches([',', ';', ':']);
            let is_set_off = rest.trim_end().len() > bare.len() || rest.ends_with('\t');
            let is_whole = |name: &str| self.is_exactly_card(name) || self.is_id_and_name(name);
            let is_counted = |name: &str| !self.counts_lead && (is_whole(name) || is_set_off && self.is_card(name));
            let name =
                before.map(str::trim_end).or(Some(bare).filter(|name| name.len() < rest.len() && is_counted(name)))?;
            (rest.len() < line.len() && !name.is_empty()).then_some((&line[rest.len()..], name))
        };
        if self.is_exactly_card(line) {
            return None;
        }
        // In `1764 x 3`, the id is a number too.
        let is_both = |&(_, name): &(&str, &str)| self.is_card(name);
        let (leading, trailing) = (leading(), trailing());
        let by_size = || {
            trailing
                .filter(|&(count, name)| leading.is_some_and(|(first, _)| first == name && first.len() > count.len()))
        };
        by_size().or(leading.filter(is_both)).or(trailing.filter(is_both)).or(leading).or(trailing)
    }

    fn add(&mut self, count: Option<&str>, name: &str) {
        let count = count.map(|count| Node::text(count, self.placed(count).span));
        if let Some(count) = count.map_or(Some(1), |count| copies(&count, self.faults)) {
            let section = tagged(name).filter(|_| !self.is_exactly_card(name)).unwrap_or(&self.section);
            self.deck.entries.push(Entry::new(vec![self.placed(name)], count, section));
        }
    }

    /// MTGO puts only an empty line before the sideboard.
    fn find_sideboard(&mut self) {
        let Some((&start, earlier)) = self.breaks.split_last() else { return };
        let (main, last) = self.deck.entries.split_at_mut(start);
        let total = |entries: &[Entry]| entries.iter().map(|entry| entry.count).fold(0, u32::saturating_add);
        let is_headed = main.iter().chain(&*last).any(|entry| entry.board == Board::Side)
            || last.iter().any(|entry| entry.section != main[start - 1].section || entry.board != Board::Main);
        if earlier.is_empty() && !is_headed && total(main) >= SMALLEST_DECK && total(last) <= LARGEST_SIDEBOARD {
            last.iter_mut().for_each(|entry| entry.board = Board::Side);
            let message = "the cards after the empty line are read as the sideboard";
            let hint = "put the heading `Sideboard` before them, or `Deck` if they are a part of it";
            self.faults.push(Fault::warning("assumed-sideboard", last[0].span(), message).hint(hint));
        }
    }
}
