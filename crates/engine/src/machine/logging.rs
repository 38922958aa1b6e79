//! Writing the log's lines as a game is played.

use super::Machine;
use crate::failure::{Fallible, failure};
use crate::log::{LogLine, Mention, Movement, Part, Trace, Viewer, and_list, text};
use crate::picks::Cursor;
use cardwright_ir::expr::Type;
use cardwright_ir::instr::{LogKind, ME, SELF, Template};
use cardwright_ir::program::Action;
use cardwright_ir::value::{NONE, Place, Tag, Value, bits, index};

const MAX_LOG_MEGABYTES: usize = 200;

impl<'a> Machine<'a> {
    pub fn seen_by(&self, card: usize) -> u32 {
        self.viewers_of(self.outside.knowledge.as_deref(), card)
    }

    pub(super) fn write_line(&mut self, kind: LogKind, parts: Vec<Part>) {
        self.write_line_for(!0, kind, parts);
    }

    pub(super) fn write_line_for(&mut self, mut audience: u32, kind: LogKind, mut parts: Vec<Part>) {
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

    pub fn trace(&mut self, trace: Trace) {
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
            // Units on a grid often share a name.
            if Tag::Card.is(value)
                && Viewer::Spectator.is_in(self.viewers_of(None, index(value)), self.program)
                && let cell = self.reader().cell_of(index(value))
                && cell != NONE
            {
                parts.push(text(format!(" at {}", self.plain_name(cell))));
            }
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
