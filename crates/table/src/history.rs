//! What a saved table says: its entries, and the game that they add up to. `docs/saved-tables.md` describes the format.

use crate::decks::Deck;
use crate::settings::TableSettings;
use cardwright_playtest::{Concession, People};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::ops::Range;
use std::sync::Arc;

/// The version that this program writes, and the newest that it reads. A file with no number is of version 1.
pub const VERSION: u64 = 2;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// One line of the file. Each makes sense without the next, as a crash can cut a write short.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    /// The first.
    Table(TableSettings),
    /// The whole definition, so that the table outlives changes to its files. The second, and after an edit that
    /// allows every move.
    Rules(Value),
    /// A seat's own choice, before the first move.
    Deck(usize, Deck),
    Move(usize, String),
    Concede(usize),
    /// Only this many of the moves stand.
    Keep(usize),
    /// A new line of play starts from some of the moves, under new rules if they are given. The old line is kept.
    Fork {
        moves: usize,
        rules: Option<Value>,
    },
    /// Play goes back to the line at this position.
    Line(usize),
    /// Nothing changes the game after this. One that failed or was stopped has no outcome.
    End(Option<Outcome>),
    Pace(u64),
    /// The id of the table at which the same people play again.
    Rematch(String),
}

/// How a game ended, with the keys of the engine's `Ending`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub winners: Vec<usize>,
    pub payoffs: Vec<i64>,
    pub capped: bool,
    pub reason: String,
}

impl Outcome {
    pub fn conceded(concession: Concession, players: usize) -> Self {
        let payoffs = concession.payoffs(players);
        Self { winners: concession.winners, payoffs, capped: false, reason: Concession::REASON.into() }
    }
}

impl From<&cardwright_engine::Ending> for Outcome {
    fn from(ending: &cardwright_engine::Ending) -> Self {
        let cardwright_engine::Ending { winners, payoffs, capped, reason, .. } = ending.clone();
        Self { winners, payoffs, capped, reason }
    }
}

#[derive(Clone)]
pub struct SavedMove {
    pub seat: usize,
    pub text: String,
    /// Its bytes in the file, if it was read from there.
    pub place: Range<usize>,
}

/// A series of moves, with the rules under which they were made.
#[derive(Clone, Default)]
pub struct Line {
    pub rules: Arc<Value>,
    pub moves: Vec<SavedMove>,
}

pub struct History {
    pub settings: TableSettings,
    /// Oldest first. There is always one.
    pub lines: Vec<Line>,
    pub current: usize,
    /// The rules that were last taken from the game's files, which the author may since have gone back from.
    pub latest_rules: Arc<Value>,
    pub conceded: Vec<usize>,
    pub is_closed: bool,
    pub outcome: Option<Outcome>,
    pub rematch: Option<String>,
}

/// Why a file cannot be read. What a line holds may be secret, so the parser's message is left out.
#[derive(Debug)]
pub struct Unreadable {
    pub code: &'static str,
    pub place: Range<usize>,
    pub message: String,
    pub hint: &'static str,
}

fn damaged(bytes: &[u8], place: Range<usize>) -> Unreadable {
    let line = bytes[..place.start].iter().filter(|&&byte| byte == b'\n').count() + 1;
    let (fault, hint) = match str::from_utf8(&bytes[place.clone()]) {
        Ok(_) => ("damaged", "mend or remove that line of the table's file, or start a new game"),
        Err(_) => ("not UTF-8 text", "save the table's file as UTF-8"),
    };
    Unreadable { code: "damaged-table", place, message: format!("line {line} of the saved table is {fault}"), hint }
}

/// How much of a file counts. A last line that has no end and is not JSON was being written when a server died, and
/// nobody was told of it.
pub fn whole_length(bytes: &[u8]) -> usize {
    let last = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    let is_whole = last == 0 || serde_json::from_slice::<serde::de::IgnoredAny>(&bytes[last..]).is_ok();
    if is_whole { bytes.len() } else { last }
}

/// The places of the lines that are not blank.
fn lines_of(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = if bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    bytes[start..whole_length(bytes)].split_inclusive(|&byte| byte == b'\n').filter_map(move |line| {
        let place = start..start + line.trim_ascii_end().len();
        start += line.len();
        (!place.is_empty()).then_some(place)
    })
}

/// Reads only the first entry.
pub fn read_settings(bytes: &[u8]) -> Result<TableSettings, Unreadable> {
    let place = lines_of(bytes).next().unwrap_or_default();
    let first: Value = serde_json::from_slice(&bytes[place.clone()]).unwrap_or_default();
    // The version comes first: a newer table's unknown keys would only bury the real reason.
    if let Some(version) = first["table"]["version"].as_u64().filter(|&version| version > VERSION) {
        let message = format!("the saved table is of version {version}, and this program reads up to {VERSION}");
        return Err(Unreadable { code: "table-version", place, message, hint: "use a newer cardwright" });
    }
    match serde_json::from_value(first) {
        Ok(Entry::Table(settings)) => Ok(settings),
        _ => Err(damaged(bytes, place)),
    }
}

impl History {
    pub fn read(bytes: &[u8]) -> Result<Self, Unreadable> {
        let mut history = Self {
            settings: read_settings(bytes)?,
            lines: vec![Line::default()],
            current: 0,
            latest_rules: Arc::default(),
            conceded: Vec::new(),
            is_closed: false,
            outcome: None,
            rematch: None,
        };
        let mut entries = lines_of(bytes).skip(1).map(|at| (serde_json::from_slice(&bytes[at.clone()]), at)).peekable();
        while let Some((entry, place)) = entries.next() {
            let mut entry = entry.map_err(|_| damaged(bytes, place.clone()))?;
            // This is how version 1 wrote an edit that dropped moves. They are still in the file, so they are kept.
            if let Entry::Keep(moves) = entry
                && history.settings.version == 1
                && moves < history.line().moves.len()
                && matches!(entries.peek(), Some((Ok(Entry::Rules(_)), _)))
            {
                entry = Entry::Fork { moves, rules: None };
            }
            history.apply(entry, place.clone()).ok_or_else(|| damaged(bytes, place))?;
        }
        if history.latest_rules.is_null() {
            let (message, hint) = ("the saved table ends before its rules".into(), "use a whole copy of its file");
            return Err(Unreadable { code: "damaged-table", place: 0..0, message, hint });
        }
        Ok(history)
    }

    /// The line that is being played.
    pub fn line(&self) -> &Line {
        &self.lines[self.current]
    }

    pub fn people(&self) -> People {
        let conceded = self.outcome.as_ref().filter(|it| !self.conceded.is_empty() && it.reason == Concession::REASON);
        People {
            names: self.settings.seats.iter().map(|seat| seat.name.clone()).collect(),
            concession: conceded.map(|it| Concession { seats: self.conceded.clone(), winners: it.winners.clone() }),
        }
    }

    /// None if the entry cannot follow those so far.
    pub fn apply(&mut self, entry: Entry, place: Range<usize>) -> Option<()> {
        let line = &mut self.lines[self.current];
        match entry {
            Entry::Table(_) => return None,
            Entry::Rules(rules) => {
                line.rules = Arc::new(rules);
                self.latest_rules = Arc::clone(&line.rules);
            }
            Entry::Move(seat, _) | Entry::Concede(seat) if seat >= self.settings.seats.len() => return None,
            Entry::Move(seat, text) => line.moves.push(SavedMove { seat, text, place }),
            Entry::Deck(seat, deck) => self.settings.seats.get_mut(seat)?.bring(deck),
            Entry::Concede(seat) => self.conceded.push(seat),
            Entry::Keep(count) => line.moves.truncate(count),
            Entry::Fork { moves, rules } => {
                let fork = Line { rules: Arc::clone(&line.rules), moves: line.moves.get(..moves)?.to_vec() };
                self.current = self.lines.len();
                self.lines.push(fork);
                return rules.map_or(Some(()), |rules| self.apply(Entry::Rules(rules), place));
            }
            Entry::Line(position) => self.current = (position < self.lines.len()).then_some(position)?,
            Entry::End(outcome) => (self.is_closed, self.outcome) = (true, outcome),
            Entry::Pace(pace) => self.settings.pace = pace,
            Entry::Rematch(next) => self.rematch = Some(next),
        }
        Some(())
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// The first two lines of a table of version 1.
    pub const START: &str = concat!(
        r#"{"table":{"game":"g","params":{},"seats":[{},{}],"seed":1,"pace":0,"keys":[]}}"#,
        "\n{\"rules\":{\"edition\":1}}\n"
    );

    pub fn moves(line: &Line) -> Vec<&str> {
        line.moves.iter().map(|saved| saved.text.as_str()).collect()
    }

    #[test]
    fn a_file_as_an_editor_saves_it_reads_like_a_clean_one() {
        let clean = format!("{START}{{\"move\":[0,\"bid 5\"]}}\n{{\"move\":[1,\"pass\"]}}\n");
        for text in [
            clean.trim_end().to_owned(),
            format!("{clean}\n"),
            format!("\n{clean} \t"),
            format!("\u{feff}{clean}"),
            clean.replace('\n', "\r\n\r\n"),
        ] {
            assert_eq!(moves(History::read(text.as_bytes()).unwrap().line()), ["bid 5", "pass"], "{text:?}");
        }
    }

    #[test]
    fn what_cannot_be_read_is_named_without_being_quoted() {
        let refusal = |text: &[u8]| History::read(text).err().unwrap().message;
        for line in ["secret", r#"{"move":[2,"secret"]}"#, r#"{"line":1}"#, r#"{"fork":{"moves":1}}"#] {
            assert_eq!(refusal(format!("{START}\n{line}\n").as_bytes()), "line 4 of the saved table is damaged");
        }
        assert_eq!(refusal(b""), "line 1 of the saved table is damaged");
        assert_eq!(refusal(b"\xff\xfe{\0"), "line 1 of the saved table is not UTF-8 text");
        assert!(refusal(br#"{"table":{"version":3}}"#).contains("of version 3"));
        assert!(refusal(&START.as_bytes()[..START.len() - 4]).contains("ends before its rules"));
    }

    #[test]
    fn moves_that_an_edit_dropped_in_version_1_are_a_line_of_their_own() {
        let entries = r#"{"move":[0,"a"]} {"move":[1,"b"]} {"keep":1} {"rules":{"edition":2}} {"move":[1,"c"]} "#;
        let history = History::read(format!("{START}{}", entries.replace(' ', "\n")).as_bytes()).unwrap();
        let lines: Vec<_> = history.lines.iter().map(|line| (moves(line), line.rules["edition"].clone())).collect();
        assert_eq!((lines, history.current), (vec![(vec!["a", "b"], 1.into()), (vec!["a", "c"], 2.into())], 1));
    }
}
