//! Moves as text: the action's id, then its picks.

use crate::eval::Eval;
use crate::failure::{Fallible, MoveError, illegal};
use crate::moves::Move;
use crate::picks::{Cursor, Mark};
use cardwright_ir::ids::ActionId;
use cardwright_ir::program::Spots;
use cardwright_ir::value::{self, DONE, EMPTY_LIST, NONE, Place, Tag, Value, index};
use smallvec::{SmallVec, smallvec};

/// How the refusal of a pick ends if it could mean several legal ones.
pub const SAY_WHICH: &str = "say which";
/// The picks that are words in any game.
pub const PLAIN_PICKS: [&str; 6] = ["none", "done", "true", "false", "yes", "no"];

/// A way to write a pick.
#[derive(Clone, Copy)]
enum Form {
    Word(&'static str),
    Id,
    OnCell(Value),
    Placed,
    Numbered(usize),
    PlacedAndNumbered(usize),
    PlacedForAnyone,
}

type Forms = SmallVec<[Form; 6]>;

/// Whether a move could mean by this word something that no game declares: a number, a cell, a seat and the like.
pub fn is_plain_pick(word: &str) -> bool {
    let is_number = |text: &str| text.parse::<i64>().is_ok();
    PLAIN_PICKS.contains(&word)
        || word.splitn(2, ',').all(is_number)
        || word.strip_prefix("seat").or(word.strip_prefix("team")).is_some_and(is_number)
}

/// As `plain_name`, for a value that is no card, zone or list.
pub(crate) fn simple_name(program: &crate::Program, value: Value) -> String {
    match value {
        NONE => "none".into(),
        DONE => "done".into(),
        _ if Tag::Symbol.is(value) => program.symbols[index(value)].clone(),
        _ if Tag::Player.is(value) => format!("seat{}", index(value)),
        _ if Tag::Team.is(value) => format!("team{}", index(value)),
        _ if Tag::Cell.is(value) => format!("{},{}", value::coordinates(value).0, value::coordinates(value).1),
        _ => value.to_string(),
    }
}

impl<'a> Eval<'a> {
    /// A value as a move writes it, a card being just its id.
    pub fn plain_name(&self, value: Value) -> String {
        match value {
            _ if Tag::Card.is(value) => self.program.symbols[self.core.cards[index(value)].kind as usize].clone(),
            _ if Tag::Zone.is(value) => self.place_name(Place::from_value(value), None),
            _ if Tag::List.is(value) => {
                let names: Vec<String> =
                    self.core.members(value).iter().map(|&member| self.plain_name(member)).collect();
                format!("[{}]", names.join(", "))
            }
            _ => simple_name(self.program, value),
        }
    }

    /// "hand", "seat1.hand", "stage.2" or "board.3,1". The reader's own zones do not name the seat.
    fn place_name(&self, place: Place, reader: Option<usize>) -> String {
        let Some(instance) = self.program.instances.get(place.instance as usize) else { return "nowhere".into() };
        let zone = &self.program.zones[instance.zone];
        let is_own = instance.holder == NONE || Some(instance.holder) == reader.map(|seat| Tag::Player.of(seat));
        let whole = if is_own { zone.id.clone() } else { format!("{}.{}", self.plain_name(instance.holder), zone.id) };
        match zone.spots {
            _ if place.spot == Place::WHOLE => whole,
            Spots::Grid(..) => format!("{whole}.{}", self.plain_name(Tag::Cell.of(place.spot.into()))),
            Spots::Slots(_) => format!("{whole}.{}", place.spot),
            Spots::Piles(_) | Spots::None => whole,
        }
    }

    /// Every way to write a pick, with the first that tells it from the other candidates in front.
    fn spellings(&self, cursor: &Cursor<'a>, seat: usize, pick: Value) -> impl Iterator<Item = String> {
        let forms = match pick {
            DONE if cursor.chosen == EMPTY_LIST => smallvec![Form::Word("none"), Form::Id],
            0 | 1 if cursor.action.picks[cursor.level].ty == crate::ir::Type::Bool => {
                smallvec![Form::Word(if pick == 0 { "false" } else { "true" })]
            }
            _ if Tag::Card.is(pick) => self.forms_of_card(cursor.pool, pick),
            _ => smallvec![Form::Id],
        };
        let placed = move |reader: Option<usize>| {
            format!("{}@{}", self.plain_name(pick), self.place_name(self.core.cards[index(pick)].place, reader))
        };
        forms.into_iter().map(move |form| match form {
            Form::Word(word) => word.to_owned(),
            Form::Id => self.plain_name(pick),
            Form::OnCell(cell) => format!("{}@{}", self.plain_name(pick), self.plain_name(cell)),
            Form::Placed => placed(Some(seat)),
            Form::Numbered(number) => format!("{}#{number}", self.plain_name(pick)),
            Form::PlacedAndNumbered(number) => format!("{}#{number}", placed(Some(seat))),
            Form::PlacedForAnyone => placed(None),
        })
    }

    fn forms_of_card(&self, pool: Value, pick: Value) -> Forms {
        let (core, reader) = (&*self.core, self.reader());
        let card = |value: Value| core.cards[index(value)];
        // One card for each group of identical copies with this id, oldest first.
        let is_rival = |&other: &Value| Tag::Card.is(other) && card(other).kind == card(pick).kind;
        let mut rivals: SmallVec<[Value; 8]> = core.members(pool).iter().copied().filter(is_rival).collect();
        rivals.dedup_by(|later, earlier| self.are_copies(*earlier, *later));
        rivals.sort_by_key(|&rival| card(rival).stamp);
        let (place, cell) = (card(pick).place, reader.cell_of(index(pick)));
        let neighbours = || rivals.iter().copied().filter(|&rival| card(rival).place == place);
        let number = 1 + neighbours().position(|rival| rival == pick || self.are_copies(rival, pick)).unwrap_or(0);
        let on_same_cell = rivals.iter().filter(|&&rival| reader.cell_of(index(rival)) == cell).count();
        let forms = [
            (rivals.len() == 1, Form::Id),
            (on_same_cell == 1, Form::OnCell(cell)),
            (neighbours().count() == 1, Form::Placed),
            (neighbours().count() == rivals.len(), Form::Numbered(number)),
            (true, Form::PlacedAndNumbered(number)),
            (false, Form::PlacedForAnyone),
        ];
        let (exact, others) = (forms.iter().filter(|it| it.0), forms.iter().filter(|it| !it.0));
        exact.chain(others).map(|it| it.1).filter(|form| !matches!(form, Form::OnCell(NONE))).collect()
    }

    pub fn pick_text(&self, cursor: &Cursor<'a>, seat: usize, pick: Value) -> String {
        quoted(self.spellings(cursor, seat, pick).next().unwrap_or_default())
    }

    /// The move's text, with each set's members in one order. None if the move does not belong to this decision.
    pub fn write(&mut self, seat: usize, written: &Move, mark: Mark) -> Fallible<Option<String>> {
        let Some(action) = written.action else { return Ok(None) };
        let mut cursor = self.follow(seat, &Move::of(action), mark)?;
        let Some(action) = self.program.actions.get(action) else { return Ok(None) };
        let mut words = vec![quoted(action.name.clone())];
        let mut set_start = words.len();
        for &pick in &written.picks {
            let is_offered =
                |cursor: &Cursor<'_>| [NONE, DONE].contains(&pick) || self.core.members(cursor.pool).contains(&pick);
            let Some(here) = cursor.filter(|cursor| !cursor.is_complete() && is_offered(cursor)) else {
                return Ok(None);
            };
            if here.chosen == EMPTY_LIST {
                set_start = words.len();
            }
            let text = self.pick_text(&here, seat, pick);
            cursor = self.take(&here, pick)?;
            if pick != DONE {
                words.push(text);
                words[set_start..].sort();
            } else if here.chosen == EMPTY_LIST || !cursor.is_some_and(|cursor| cursor.is_complete()) {
                words.push(text);
            }
        }
        Ok(Some(words.join(" ")))
    }

    pub fn parse(&mut self, seat: usize, text: &str, mark: Mark, known: &[u32]) -> Result<Move, MoveError> {
        let words = split_move(text)?;
        let Some((name, picks)) = words.split_first() else { return Err(illegal("the move is empty")) };
        let mut refusal = None;
        // Several cards may each have an action of this name.
        for &action in self.offered_actions().iter().filter(|&&action| self.program.actions[action].name == *name) {
            let cursor = self.open(action, seat, mark)?;
            let Some(cursor) = cursor else { continue };
            if !self.can_complete(&cursor)? {
                continue;
            }
            match self.parse_picks(seat, action, cursor, picks, known) {
                Err(MoveError::Illegal { reason }) => refusal = Some(reason),
                parsed => return parsed,
            }
        }
        if let Some(reason) = refusal {
            return Err(illegal(reason));
        }
        let mut legal: Vec<String> = Vec::new();
        for &action in self.offered_actions() {
            if let Some(cursor) = self.open(action, seat, mark)?
                && self.can_complete(&cursor)?
                && !legal.contains(&self.program.actions[action].name)
            {
                legal.push(self.program.actions[action].name.clone());
            }
        }
        Err(illegal(format!("`{name}` is not a legal action now; seat {seat} can use {}", some_of(&legal))))
    }

    fn parse_picks(
        &mut self,
        seat: usize,
        action: ActionId,
        mut cursor: Cursor<'a>,
        words: &[String],
        known: &[u32],
    ) -> Result<Move, MoveError> {
        let name = &self.program.actions[action].name;
        let mut parsed = Move::of(action);
        let mut words = words.iter();
        while !cursor.is_complete() {
            self.must_see(known, seat, &cursor.action.picks[cursor.level], cursor.pool)?;
            let options = self.options(&cursor)?;
            let list = |eval: &Self, options: &[Value]| {
                some_of(&options.iter().map(|&option| eval.pick_text(&cursor, seat, option)).collect::<Vec<_>>())
            };
            let wanted = &cursor.action.picks[cursor.level].name;
            let pick = match words.next() {
                None if cursor.chosen != EMPTY_LIST && options.contains(&DONE) => DONE,
                None => return Err(illegal(format!("`{name}` needs a pick for `{wanted}`: {}", list(self, &options)))),
                Some(word) => {
                    let is_meant = |&option: &Value| self.spellings(&cursor, seat, option).any(|it| it == *word);
                    let meant = Vec::from_iter(options.iter().copied().filter(is_meant));
                    match meant[..] {
                        [pick] => pick,
                        [] => {
                            let is_enough = self.core.members(cursor.chosen).len() >= cursor.least.max(1);
                            let is_fresh = |pick: &Value| !self.core.members(cursor.chosen).contains(pick);
                            let candidates = self.core.members(cursor.pool).iter().copied().filter(is_fresh);
                            let fault = match candidates.chain(is_enough.then_some(DONE)).any(|it| is_meant(&it)) {
                                true => format!("no `{name}` with `{word}` there for `{wanted}` meets its conditions"),
                                false => format!("`{word}` cannot be picked as `{wanted}` of `{name}`"),
                            };
                            return Err(illegal(format!("{fault}; pick {}", list(self, &options))));
                        }
                        _ => return Err(illegal(format!("`{word}` could mean {}; {SAY_WHICH}", list(self, &meant)))),
                    }
                }
            };
            parsed.picks.push(pick);
            cursor = self.take(&cursor, pick)?.ok_or_else(|| self.stuck(seat))?;
        }
        words.next().map_or(Ok(parsed), |extra| Err(illegal(format!("`{name}` is complete before `{extra}`"))))
    }
}

fn some_of(names: &[String]) -> String {
    const SHOWN: usize = 12;
    let mut shown: Vec<String> = names.iter().take(SHOWN).map(|name| format!("`{name}`")).collect();
    let last = if names.len() > SHOWN { Some(format!("{} more", names.len() - SHOWN)) } else { shown.pop() };
    match last {
        None => "nothing".into(),
        Some(only) if shown.is_empty() => only,
        Some(last) => format!("{} or {last}", shown.join(", ")),
    }
}

fn quoted(word: String) -> String {
    if word.is_empty() || word.contains(|letter: char| letter.is_whitespace() || letter == '"') {
        return format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\""));
    }
    word
}

/// The words of a move, without their quotes.
pub fn split_move(text: &str) -> Result<Vec<String>, MoveError> {
    let (mut words, mut word, mut in_quotes) = (Vec::new(), None::<String>, false);
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '"' => {
                in_quotes = !in_quotes;
                word.get_or_insert_default();
            }
            '\\' if in_quotes => word.get_or_insert_default().extend(letters.next()),
            _ if letter.is_whitespace() && !in_quotes => words.extend(word.take()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.extend(word);
    if in_quotes { Err(illegal("a quote in the move is never closed")) } else { Ok(words) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_words_split_back_to_themselves() {
        let words = ["play", "Old Mill", "say \"hi\"", "back\\slash here", "", "10H"];
        let text = words.map(|word| quoted(word.into())).join("  ");
        assert_eq!(split_move(&text).unwrap(), words);
        assert!(split_move("play \"Old Mill").is_err());
    }
}
