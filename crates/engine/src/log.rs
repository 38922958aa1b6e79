//! The log of a game. A line remembers who could see each card in it, and is put into words for one viewer at a time.

mod clues;
mod trackers;

use crate::eval::Eval;
use crate::failure::{Fallible, failure};
use crate::knowledge::Knowledge;
use crate::machine::Machine;
use crate::picks::Cursor;
use cardwright_ir::expr::Type;
use cardwright_ir::instr::{ExprId, LogKind, ME, SELF, Template, TemplatePart};
use cardwright_ir::program::{Action, Program, Spots};
use cardwright_ir::value::{NONE, Place, Tag, Value, bits, index};
use std::sync::Arc;

/// Past this many names, cards are counted and not named.
const MOST_NAMED: usize = 13;
/// Past this many parts of a line, the rest of a list is left out.
const MOST_PARTS: usize = 200;
const MAX_LOG_MEGABYTES: usize = 200;

/// Whose eyes a view or a log is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Viewer {
    Seat(usize),
    Spectator,
    Omniscient,
}

impl Viewer {
    /// Whether it is among these viewers. A seat that does not exist sees what a spectator does.
    pub(crate) fn is_in(self, viewers: u32, program: &Program) -> bool {
        match self {
            Viewer::Seat(seat) => viewers >> seat.min(program.players) & 1 != 0,
            Viewer::Spectator => viewers >> program.players & 1 != 0,
            Viewer::Omniscient => true,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Mention {
    /// None for a card id, which is no secret.
    card: Option<usize>,
    kind: u16,
    seen_by: u32,
}

/// The cards that one instruction moved between two places, for the log.
pub(crate) struct Movement {
    pub from: Place,
    pub to: Place,
    pub cards: Vec<Mention>,
}

#[derive(Debug, Clone)]
pub(crate) enum Part {
    Text(String),
    Cards(Vec<Mention>),
    /// What only these viewers read. The others read "in secret".
    Secret(u32, Vec<Part>),
}

fn text(text: impl Into<String>) -> Part {
    Part::Text(text.into())
}

/// Something that happened, as data that a table can animate. `Scene::motions` gives a viewer their share of it.
#[derive(Debug, Clone)]
pub enum Trace {
    Named { card: usize, seen_by: u32 },
    Moved { card: usize, kind: u16, seen_by: u32, from: Place, to: Place },
    Added { tracker: String, subject: Value, amount: Value, readers: u32 },
}

#[derive(Debug, Clone)]
pub struct LogLine {
    pub kind: LogKind,
    /// What happened from this line up to the next, secrets included.
    pub traces: Vec<Trace>,
    parts: Vec<Part>,
    /// The viewers who may know that it happened at all.
    audience: u32,
    program: Arc<Program>,
}

impl LogLine {
    /// A line that is not for a viewer must be left out for them, since even a gap would tell.
    pub fn is_for(&self, viewer: Viewer) -> bool {
        viewer.is_in(self.audience, &self.program)
    }

    pub fn text(&self, viewer: Viewer, language: &str) -> String {
        if !self.is_for(viewer) {
            return String::new();
        }
        let line = words(&self.program, &self.parts, viewer, language);
        // "a card" may begin a line, but a card's name is left as its author wrote it.
        line.strip_prefix("a card").map_or(line.clone(), |rest| format!("A card{rest}"))
    }

    /// The ids of the cards that its text names to a viewer, in the game's order.
    pub fn cards(&self, viewer: Viewer) -> Vec<&str> {
        let groups =
            self.parts.iter().filter_map(|part| if let Part::Cards(cards) = part { Some(cards) } else { None });
        let seen = groups.flatten().filter(|card| viewer.is_in(card.seen_by, &self.program));
        let mut kinds: Vec<usize> = seen.map(|card| card.kind.into()).collect();
        kinds.sort_unstable();
        kinds.iter().filter(|_| kinds.len() <= MOST_NAMED).map(|&kind| self.program.symbols[kind].as_str()).collect()
    }
}

pub(crate) fn words(program: &Program, parts: &[Part], viewer: Viewer, language: &str) -> String {
    let name_cards = |cards: &[Mention]| {
        let seen = cards.iter().filter(|card| viewer.is_in(card.seen_by, program));
        let mut kinds: Vec<(u16, usize)> = Vec::new();
        for card in seen {
            match kinds.iter_mut().find(|(kind, _)| *kind == card.kind) {
                Some((_, copies)) => *copies += 1,
                None => kinds.push((card.kind, 1)),
            }
        }
        if kinds.len() > MOST_NAMED {
            kinds.clear();
        }
        // The order in which they were handled may be a secret.
        kinds.sort_unstable();
        let unseen = cards.len() - kinds.iter().map(|(_, copies)| copies).sum::<usize>();
        let mut names: Vec<String> = (kinds.iter())
            .map(|&(kind, copies)| {
                let name = program.kinds[kind as usize].name.get(language).unwrap_or(&program.symbols[kind as usize]);
                if copies == 1 { name.to_owned() } else { format!("{name} ×{copies}") }
            })
            .collect();
        names.extend(match unseen {
            0 => None,
            1 => Some("a card".to_owned()),
            _ => Some(format!("{unseen} cards")),
        });
        and_list(names)
    };
    let word = |part: &Part| match part {
        Part::Text(text) => text.clone(),
        Part::Cards(cards) => name_cards(cards),
        Part::Secret(readers, parts) if viewer.is_in(*readers, program) => words(program, parts, viewer, language),
        Part::Secret(..) => "in secret".into(),
    };
    parts.iter().map(word).collect()
}

pub(crate) fn and_list(mut names: Vec<String>) -> String {
    match names.pop() {
        None => "nothing".into(),
        Some(only) if names.is_empty() => only,
        Some(last) => format!("{} and {last}", names.join(", ")),
    }
}

/// Puts in words a value that is no card, zone or list, and so needs no game.
pub(crate) fn describe_plain(program: &Program, value: Value, ty: &Type, parts: &mut Vec<Part>) {
    let is_card_id = Tag::Symbol.is(value) && *ty == Type::Symbol(Some(crate::program::KINDS));
    parts.push(match ty {
        _ if value == NONE => text("none"),
        _ if is_card_id && index(value) < program.kinds.len() => {
            Part::Cards(vec![Mention { card: None, kind: index(value) as u16, seen_by: !0 }])
        }
        _ if Tag::Player.is(value) => text(format!("Seat {}", index(value))),
        _ if Tag::Team.is(value) => text(format!("Team {}", index(value))),
        Type::Bool => text(if value == 0 { "no" } else { "yes" }),
        Type::SymbolSet(domain) => {
            let name = |position: usize| program.symbols[program.domains[*domain].values[position]].as_str();
            text(if value == 0 { "none".into() } else { bits(value as u64).map(name).collect::<Vec<_>>().join(", ") })
        }
        _ => text(crate::notation::simple_name(program, value)),
    });
}

impl Eval<'_> {
    /// The viewers who see or remember a card.
    pub fn viewers_of(&self, knowledge: Option<&Knowledge>, card: usize) -> u32 {
        let in_sight = self.core.viewers(self.program, self.core.cards[card].place.instance.into());
        knowledge.map_or(in_sight, |knowledge| knowledge.known[card])
    }

    fn mention(&self, knowledge: Option<&Knowledge>, card: usize) -> Mention {
        Mention {
            card: Some(card),
            kind: self.core.cards[card].named_kind(self.program),
            seen_by: self.viewers_of(knowledge, card),
        }
    }

    pub fn describe(&self, knowledge: Option<&Knowledge>, value: Value, ty: &Type, parts: &mut Vec<Part>) {
        let part = match ty {
            _ if Tag::Card.is(value) => Part::Cards(vec![self.mention(knowledge, index(value))]),
            _ if Tag::Zone.is(value) => text(self.place_in_words(Place::from_value(value))),
            Type::List(member) if value != NONE => {
                let members = self.core.members(value);
                if members.iter().all(|&card| Tag::Card.is(card)) {
                    Part::Cards(members.iter().map(|&card| self.mention(knowledge, index(card))).collect())
                } else {
                    for (position, &one) in members.iter().enumerate() {
                        if parts.len() > MOST_PARTS {
                            return parts.push(text("…"));
                        }
                        parts.extend((position > 0).then(|| text(", ")));
                        self.describe(knowledge, one, member, parts);
                    }
                    return;
                }
            }
            _ if Tag::List.is(value) => text(self.plain_name(value)),
            _ => return describe_plain(self.program, value, ty, parts),
        };
        parts.push(part);
    }

    /// As `describe`, for a sentence: an id is written as words, or as the name of the card that has it.
    fn tell(&self, knowledge: Option<&Knowledge>, value: Value, ty: &Type, parts: &mut Vec<Part>) {
        if !Tag::Symbol.is(value) || *ty == Type::Symbol(Some(crate::program::KINDS)) {
            return self.describe(knowledge, value, ty, parts);
        }
        let symbol = &self.program.symbols[index(value)];
        let has_name = |kind: &crate::program::Kind| !kind.name.0.is_empty();
        parts.push(match ty {
            Type::Symbol(None) if self.program.kinds.get(index(value)).is_some_and(has_name) => {
                Part::Cards(vec![Mention { card: None, kind: index(value) as u16, seen_by: !0 }])
            }
            _ if symbol.contains([' ', '{']) => text(symbol),
            _ => text(symbol.replace('_', " ")),
        });
    }

    pub fn fill_in(
        &mut self,
        knowledge: Option<&Knowledge>,
        template: &Template,
        parts: &mut Vec<Part>,
    ) -> Fallible<()> {
        for part in &template.0 {
            match part {
                TemplatePart::Text(words) => parts.push(text(words)),
                TemplatePart::Value(expr) => self.scratch(|eval| {
                    let value = eval.value_in_text(*expr)?;
                    eval.tell(knowledge, value, &eval.program.exprs[*expr].ty, parts);
                    Fallible::Ok(())
                })?,
            }
        }
        Ok(())
    }

    /// The question of the pick that a cursor is at.
    pub fn pick_prompt(
        &mut self,
        knowledge: Option<&Knowledge>,
        cursor: &Cursor<'_>,
        seat: usize,
    ) -> Fallible<Option<String>> {
        let Some(prompt) = &cursor.action.picks[cursor.level].prompt else { return Ok(None) };
        let mut parts = Vec::new();
        self.base = cursor.base;
        self.fill_in(knowledge, prompt, &mut parts)?;
        Ok(Some(words(self.program, &parts, Viewer::Seat(seat), "en")))
    }
    fn value_in_text(&mut self, expr: ExprId) -> Fallible<Value> {
        self.eval(expr).map_err(|failure| failure.at(self.program.exprs[expr].span))
    }

    /// Fails where `fill_in` would, at a fraction of the cost.
    pub fn check_template(&mut self, template: &Template) -> Fallible<()> {
        template.values().try_for_each(|expr| self.scratch(|eval| eval.value_in_text(expr).map(drop)))
    }

    fn place_in_words(&self, place: Place) -> String {
        let zone = self.program.zone_at(place);
        let whole = match self.program.instances[place.instance as usize].holder {
            NONE => format!("the {}", zone.name),
            team if Tag::Team.is(team) => format!("Team {}'s {}", index(team), zone.name),
            player => format!("Seat {}'s {}", index(player), zone.name),
        };
        match zone.spots {
            _ if place.spot == Place::WHOLE => whole,
            Spots::Grid(..) => format!("{whole} at {}", self.plain_name(Tag::Cell.of(place.spot.into()))),
            Spots::Slots(_) => format!("{whole}, slot {}", place.spot),
            Spots::Piles(_) | Spots::None => whole,
        }
    }
}

impl<'a> Machine<'a> {
    pub fn seen_by(&self, card: usize) -> u32 {
        self.viewers_of(self.outside.knowledge.as_deref(), card)
    }

    fn write_line(&mut self, kind: LogKind, parts: Vec<Part>) {
        self.write_line_for(!0, kind, parts);
    }

    fn write_line_for(&mut self, mut audience: u32, kind: LogKind, mut parts: Vec<Part>) {
        // What a planned move does is told when it is made in earnest.
        if self.core.rest().plans.is_open() {
            if kind != LogKind::Move {
                return;
            }
            audience = 1 << self.core.rest().plans.planner;
            parts.push(text(" (planned)"));
        }
        let world = &mut self.outside.world;
        if let Some(log) = &mut world.log {
            let held = |part: &Part| match part {
                Part::Text(words) => words.len(),
                Part::Cards(cards) => size_of_val(&cards[..]),
                Part::Secret(_, parts) => size_of_val(&parts[..]),
            };
            world.log_bytes += size_of::<LogLine>() + size_of_val(&parts[..]) + parts.iter().map(held).sum::<usize>();
            log.push(LogLine { kind, traces: Vec::new(), parts, audience, program: self.eval.shared.clone() });
        }
    }

    /// Whatever can write any number of lines calls this.
    #[inline]
    pub fn check_log_size(&self) -> Fallible<()> {
        if self.outside.world.log_bytes <= MAX_LOG_MEGABYTES << 20 {
            return Ok(());
        }
        let message = format!("the game's log has grown past {MAX_LOG_MEGABYTES} MB");
        Err(failure("too-long", message, "look for a loop that does too much, or for a game that never ends"))
    }

    fn trace(&mut self, trace: Trace) {
        let world = &mut self.outside.world;
        if let Some(line) = world.log.as_mut().and_then(|log| log.last_mut())
            && !self.eval.core.rest().plans.is_open()
        {
            world.log_bytes += size_of::<Trace>();
            line.traces.push(trace);
        }
    }

    pub fn log_text(&mut self, kind: LogKind, line: String) {
        self.write_line(kind, vec![text(line)]);
    }

    pub fn log_template(&mut self, kind: LogKind, template: &Template) -> Fallible<()> {
        if self.outside.world.log.is_none() {
            return self.check_template(template);
        }
        let mut parts = Vec::new();
        self.eval.fill_in(self.outside.knowledge.as_deref(), template, &mut parts)?;
        self.write_line(kind, parts);
        self.check_log_size()
    }

    fn check_move_texts(&mut self, action: &Action, cursor: &Cursor<'a>) -> Fallible<()> {
        action.log.iter().try_for_each(|template| self.check_template(template))?;
        if let Some(template) = cursor.action.log.as_ref().filter(|_| cursor.base != self.base) {
            let outer = std::mem::replace(&mut self.eval.base, cursor.base);
            self.check_template(template)?;
            self.eval.base = outer;
        }
        Ok(())
    }

    /// The card whose effect is running, if it lies where everyone sees it.
    fn public_asker(&self) -> Option<usize> {
        let card = self.core.locals.get(self.base + SELF).copied().filter(|&card| Tag::Card.is(card)).map(index)?;
        Viewer::Spectator.is_in(self.viewers_of(None, card), self.program).then_some(card)
    }

    /// The move's frame is the current one, and its ability's is the cursor's.
    pub fn log_move(&mut self, seat: usize, action: &Action, cursor: &Cursor<'a>) -> Fallible<()> {
        if action.log.as_ref().is_some_and(|log| log.0.is_empty()) {
            return Ok(());
        }
        if self.outside.world.log.is_none() {
            return if self.outside.world.checks_texts { self.check_move_texts(action, cursor) } else { Ok(()) };
        }
        let knowledge = self.outside.knowledge.as_deref();
        let mut parts = vec![text(format!("Seat {}", self.actor(seat)))];
        match &action.log {
            Some(template) => {
                parts.push(text(" "));
                self.eval.fill_in(knowledge, template, &mut parts)?;
            }
            None if action.is_choice && action.name == "choose" => parts.push(text(" chooses")),
            None if action.routine.is_none() && action.answer.is_none() => {
                parts.push(text(format!(" chooses to {}", action.name.replace('_', " "))))
            }
            None => parts.push(text(format!(": {}", action.name.replace('_', " ")))),
        }
        let ability_words = cursor.action.log.as_ref().filter(|_| cursor.base != self.base);
        if let Some(template) = ability_words {
            parts.push(text(" "));
            let outer = std::mem::replace(&mut self.eval.base, cursor.base);
            self.eval.fill_in(knowledge, template, &mut parts)?;
            self.eval.base = outer;
        }
        let own = action.picks.iter().filter(|_| action.log.is_none()).map(|pick| (self.base, pick));
        let targets = cursor
            .action
            .picks
            .iter()
            .filter(|_| cursor.base != self.base && ability_words.is_none())
            .map(|pick| (cursor.base, pick));
        for (position, (base, pick)) in own.chain(targets).enumerate() {
            parts.push(text(if base != self.base {
                " → "
            } else if position > 0 {
                ", "
            } else {
                " "
            }));
            let value = self.core.locals[base + pick.slot];
            let ty = if Tag::List.is(value) { pick.ty.clone().list() } else { pick.ty.clone() };
            let start = parts.len();
            self.tell(knowledge, value, &ty, &mut parts);
            if pick.is_secret == Some(true) {
                let secret = parts.split_off(start);
                parts.push(Part::Secret(1 << seat, secret));
            }
        }
        if let Some(asker) = self.public_asker().filter(|_| action.is_choice && action.name == "choose") {
            parts.extend([text(" for "), Part::Cards(vec![Mention { card: None, ..self.mention(None, asker) }])]);
        }
        let mut named = Vec::new();
        // A secret pick stays secret even from those who know where that card was.
        for card in
            parts.iter_mut().filter_map(|part| if let Part::Cards(cards) = part { Some(cards) } else { None }).flatten()
        {
            if let Some(place) = card.card.map(|card| self.core.cards[card].place).filter(|&it| it != Place::NOWHERE) {
                card.seen_by &= self.core.viewers(self.program, place.instance.into()) | 1 << seat;
                named.extend(card.card.map(|number| Trace::Named { card: number, seen_by: card.seen_by }));
            }
        }
        // Simultaneous moves are written one after another.
        let line = self.outside.world.log.as_ref().map_or(0, Vec::len);
        self.outside.move_lines =
            if self.outside.move_lines.end == line { self.outside.move_lines.start } else { line }..line + 1;
        self.write_line(LogKind::Move, parts);
        named.into_iter().for_each(|trace| self.trace(trace));
        self.check_log_size()
    }

    pub fn note_movement(&mut self, card: usize, from: Place, to: Place, seen_before: u32, logged: bool) {
        let in_sight = self.core.viewers(self.program, from.instance.into());
        let mut mention = self.mention(self.outside.knowledge.as_deref(), card);
        mention.seen_by |= seen_before & in_sight;
        // Setup does not read out a seat's chosen deck to those who cannot see it.
        if from == Place::NOWHERE && self.in_setup() {
            mention.seen_by &= self.viewers_of(None, card);
        }
        self.trace(Trace::Moved { card, kind: mention.kind, seen_by: mention.seen_by, from, to });
        // A move names a card to those who see it land.
        let lines = self.outside.move_lines.clone();
        let moves = self.outside.world.log.iter_mut().flat_map(|log| &mut log[lines.clone()]);
        for part in moves.flat_map(|line| &mut line.parts) {
            if let Part::Cards(cards) = part {
                let picked = cards.iter_mut().filter(|picked| picked.card == Some(card));
                picked.for_each(|picked| {
                    picked.seen_by |= mention.seen_by;
                    picked.card = None;
                });
            }
        }
        if logged {
            match self.outside.movements.iter_mut().find(|movement| (movement.from, movement.to) == (from, to)) {
                Some(movement) => movement.cards.push(mention),
                None => self.outside.movements.push(Movement { from, to, cards: vec![mention] }),
            }
        }
    }

    /// With a verb such as "draws", cards that a player now holds are told as that player's doing.
    pub fn log_movements(&mut self, verb: Option<&str>) {
        for Movement { from, to, cards } in std::mem::take(&mut self.outside.movements) {
            let one = cards.len() == 1;
            let holder = self.program.instances.get(to.instance as usize).map_or(NONE, |instance| instance.holder);
            let rest = match verb {
                Some(verb) if Tag::Player.is(holder) => {
                    let zone = self.program.zone_at(to);
                    let is_hand = zone.id == "hand" || zone.display.as_deref() == Some("hand");
                    let elsewhere = if is_hand { String::new() } else { format!(" to their {}", zone.name) };
                    self.write_line(
                        LogKind::Effect,
                        vec![text(format!("Seat {} {verb} ", index(holder))), Part::Cards(cards), text(elsewhere)],
                    );
                    continue;
                }
                _ if to == Place::NOWHERE => format!(" {} the game", if one { "leaves" } else { "leave" }),
                _ if from == Place::NOWHERE => {
                    format!(" {} put in {}", if one { "is" } else { "are" }, self.place_in_words(to))
                }
                _ => format!(" {} to {}", if one { "goes" } else { "go" }, self.place_in_words(to)),
            };
            self.write_line(LogKind::Effect, vec![Part::Cards(cards), text(rest)]);
        }
    }

    pub fn log_flip(&mut self, card: usize, was: u16) {
        if self.outside.world.log.is_some() {
            let now = self.mention(self.outside.knowledge.as_deref(), card);
            self.write_line(
                LogKind::Effect,
                vec![Part::Cards(vec![Mention { kind: was, ..now }]), text(" turns over to "), Part::Cards(vec![now])],
            );
        }
    }

    pub fn log_countered(&mut self, card: Value) {
        if self.outside.world.log.is_some() {
            let parts = match Tag::Card.is(card) {
                true => {
                    vec![
                        Part::Cards(vec![self.mention(self.outside.knowledge.as_deref(), index(card))]),
                        text("'s effect"),
                    ]
                }
                false => vec![text("An effect")],
            };
            self.write_line(LogKind::Effect, [parts, vec![text(" is countered")]].concat());
        }
    }

    pub fn log_roll(&mut self, numbers: Value, ty: &Type) {
        if self.outside.world.log.is_some() {
            let roller =
                if self.in_setup() { "Chance gives ".into() } else { format!("Seat {} rolls ", index(self.local(ME))) };
            let mut parts = vec![text(roller)];
            self.describe(None, numbers, ty, &mut parts);
            self.write_line(LogKind::Effect, parts);
        }
    }

    pub fn log_visibility(&mut self, place: Place, viewers: u32) {
        if self.outside.world.log.is_some() {
            let zone = self.place_in_words(place);
            let zone = format!("{}{}", zone[..1].to_uppercase(), &zone[1..]);
            let line = match viewers {
                0 => format!("{zone} is now hidden"),
                _ if viewers >> self.program.players != 0 => format!("{zone} is now open to everyone"),
                _ => format!(
                    "{zone} is now open to {}",
                    and_list(bits(viewers.into()).map(|n| format!("Seat {n}")).collect())
                ),
            };
            self.log_text(LogKind::Effect, line);
        }
    }
    pub fn log_shuffle(&mut self, place: Place, source: Option<Place>) {
        if self.outside.world.log.is_some() {
            let zone = self.place_in_words(source.unwrap_or(place));
            let into = source.map_or(String::new(), |_| format!(" into {}", self.place_in_words(place)));
            self.log_text(LogKind::Effect, format!("{}{} is shuffled{into}", zone[..1].to_uppercase(), &zone[1..]));
        }
    }

    /// Those who are shown the cards but are not among the `onlookers` learn only that they themselves are.
    pub fn log_reveal(&mut self, cards: Value, seats: u32, onlookers: u32) {
        let shown = self.core.cards_of(&cards).map(|card| {
            let in_sight = self.viewers_of(None, index(card));
            Mention { seen_by: seats | in_sight, ..self.mention(None, index(card)) }
        });
        let shown: Vec<Mention> = shown.collect();
        let mut places = shown.iter().filter_map(|card| Some(self.core.cards[card.card?].place));
        let Some(first) = places.next() else { return };
        let is_one_place = first != Place::NOWHERE && places.all(|place| place == first);
        let place = if is_one_place { format!(" in {}", self.place_in_words(first)) } else { String::new() };
        let verb = if shown.len() == 1 { "is" } else { "are" };
        let line = |to: &str| vec![Part::Cards(shown.clone()), text(format!("{place} {verb} shown to {to}"))];
        if seats >> self.program.players != 0 {
            return self.write_line(LogKind::Effect, line("everyone"));
        }
        let names = |seats: u32| and_list(bits(seats.into()).map(|seat| format!("Seat {seat}")).collect());
        if onlookers != 0 && seats != 0 {
            self.write_line_for(onlookers, LogKind::Effect, line(&names(seats)));
        }
        for seat in bits((seats & !onlookers).into()) {
            self.write_line_for(1 << seat, LogKind::Effect, line(&names(1 << seat)));
        }
    }

    /// A line of a script's, in which the pieces that stand for cards name them only to those who know them all.
    pub fn log_printed(&mut self, pieces: Vec<(String, Vec<usize>)>) {
        let part = |(words, cards): (String, Vec<usize>)| {
            let Some(&first) = cards.first() else { return text(words) };
            let seen_by = cards.iter().fold(!0, |viewers, &card| viewers & self.seen_by(card));
            Part::Cards(vec![Mention { seen_by, ..self.mention(None, first) }])
        };
        let parts = pieces.into_iter().map(part).collect();
        self.write_line(LogKind::Effect, parts);
    }
}
