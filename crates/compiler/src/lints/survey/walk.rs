//! Goes through a routine's instructions once, from the top, and notes what each can do.
//!
//! One pass is enough because the code is structured, and nearly every slot is written once.

use super::bounds::cards_of;
use super::entries::Walker;
use super::{AbstractValue, Cost, Effect, Ending, Fact, Guard, Movement, SiteKind, Values, Way, Zones};
use cardwright_ir::explain::Topic;
use cardwright_ir::expr::{Arithmetic, Expr, Op, Type};
use cardwright_ir::ids::{EventId, PropertyId, RoutineId};
use cardwright_ir::instr::{FIXED_SLOTS, Instr, ME, Manner, MoveCards, Operand, Slot};
use cardwright_ir::program::ROUND;
use cardwright_ir::value::{MAX_INTEGER, Tag};
use rhai::{ASTNode, Stmt};
use std::collections::{BTreeMap, BTreeSet};

const UNKNOWN: Guard =
    Guard { test: None, holds: true, is_loop: false, is_possible: true, is_certain: false, end: usize::MAX };

impl<'p: 'b, 'b> Walker<'p, 'b> {
    pub fn note(&mut self, deed: Effect) {
        let here = &self.here;
        let (site, routine, position, span) = (here.site, here.routine, here.position, here.span);
        self.facts.all.push(Fact { site, routine, position, span, guards: here.guards.clone(), deed });
    }

    /// A slot that branches write in turn may hold what any of them wrote.
    pub fn write(&mut self, slot: Slot, guess: AbstractValue) {
        let old = self.evaluator.slots.get(slot).and_then(Option::as_ref).filter(|_| slot >= FIXED_SLOTS);
        let joined = old.map_or(guess.clone(), |old| old.join(&guess));
        self.evaluator.set(slot, Some(joined));
    }

    fn get(&mut self, operand: Operand, ty: &Type) -> AbstractValue {
        let guess = self.evaluator.operand(operand, ty);
        if matches!(operand, Operand::Const(value) if Tag::Zone.is(value)) {
            self.facts.named_zones.extend(guess.zones.named());
        }
        guess
    }

    fn expr(&self, operand: Operand) -> Option<&'p Expr> {
        if let Operand::Expr(expr) = operand { Some(&self.program.exprs[expr]) } else { None }
    }

    /// `is_entry` is false for a routine that is walked as part of its caller.
    pub fn code(&mut self, id: RoutineId, is_entry: bool) {
        let (routine, notes) = (&self.program.routines[id], &self.program.outline.routines[id]);
        let phases: Vec<_> = notes.sections.iter().filter(|section| section.topic == Topic::Phase).collect();
        let (counters, mut variables) = (self.counters(id), notes.variables.iter().peekable());
        let (outer_guards, mut own_site) = (self.here.guards.len(), self.here.site);
        // By slot: how many guards stood round it when it was declared.
        let mut depths = BTreeMap::new();
        for (position, instr) in routine.code.iter().enumerate() {
            self.close_guards(&routine.code, position, outer_guards);
            while let Some(variable) = variables.next_if(|variable| variable.start <= position) {
                depths.insert(variable.slot, self.here.guards.len());
                if variable.start > 0 {
                    self.evaluator.set(variable.slot, None);
                }
            }
            if id == self.program.main && self.facts.kind(own_site) == SiteKind::Setup && starts_round(instr) {
                own_site = self.site(SiteKind::Upkeep, "end of turn");
                let rounds = self.bounds.properties[ROUND].values.most;
                self.evaluator.fixed.push((ROUND, Values::between(1, rounds.max(1))));
            }
            let phase = phases.iter().find(|section| section.code.contains(&position));
            self.here.site = phase.map_or(own_site, |section| self.facts.phases[section.id.as_str()]);
            if id != self.program.main && phase.is_some_and(|section| section.code.start == position) {
                self.facts.sites.add_edge(own_site, self.here.site, ());
            }
            self.here.span = routine.spans[position];
            if is_entry {
                self.here.position = position;
            }
            match *instr {
                Instr::JumpUnless { condition, to } => {
                    let truth = self.get(condition, &Type::Bool).values;
                    let is_loop = matches!(routine.code[to - 1], Instr::Jump(top) if top <= position);
                    let (is_possible, is_certain) = (truth.may_hold(), !truth.may_fail());
                    self.here.guards.push(Guard {
                        test: Some(condition),
                        holds: true,
                        is_loop,
                        is_possible,
                        is_certain,
                        end: to,
                    });
                    if !phases.is_empty() {
                        self.facts.tests.insert((id, position), truth);
                    }
                }
                Instr::Store { slot, value } => self.store(slot, value, counters.contains(&position)),
                Instr::Move(movement) => self.movement(movement, &depths),
                _ => self.instruction(instr),
            }
            self.note_sights();
        }
        self.here.guards.truncate(outer_guards);
    }

    /// The positions of the stores whose slot is stored in again, as a loop's counter is.
    fn counters(&self, id: RoutineId) -> BTreeSet<usize> {
        let mut variables = self.program.outline.routines[id].variables.iter().peekable();
        let (mut first_stores, mut counters) = (BTreeMap::new(), BTreeSet::new());
        for (position, instr) in self.program.routines[id].code.iter().enumerate() {
            while let Some(variable) = variables.next_if(|variable| variable.start <= position) {
                first_stores.remove(&variable.slot);
            }
            if let Instr::Store { slot, .. } = instr {
                counters.extend(first_stores.insert(*slot, position));
            }
        }
        counters
    }

    /// Drops the guards that end here. One whose code ends by jumping over an `else` guards that next.
    fn close_guards(&mut self, code: &[Instr], position: usize, outer: usize) {
        let ended: Vec<Guard> = self.here.guards.extract_if(outer.., |guard| guard.end <= position).collect();
        if let (Some(&guard), Some(&Instr::Jump(end))) = (ended.last(), code[..position].last())
            && end > position
        {
            let (is_possible, is_certain) = (!guard.is_certain, !guard.is_possible);
            self.here.guards.push(Guard { holds: false, is_possible, is_certain, end, ..guard });
        }
    }

    fn store(&mut self, slot: Slot, value: Operand, is_stored_again: bool) {
        let mut guess = self.get(value, &Type::Nothing);
        if slot == ME {
            self.evaluator.slots.iter_mut().flatten().for_each(|guess| *guess = guess.impersonal());
            let is_setup = self.facts.kind(self.here.site) == SiteKind::Setup;
            return self.evaluator.set(ME, is_setup.then_some(guess));
        }
        if is_stored_again {
            (guess.values, guess.size) = (Values::any(&Type::Nothing), Values::COUNT);
        }
        self.write(slot, guess);
    }

    /// Walks a routine that begins with this one's first slots.
    fn call(&mut self, routine: RoutineId, copied: usize, guard: Option<Guard>) {
        let (slots, guards) = (self.evaluator.slots.clone(), self.here.guards.len());
        self.evaluator.slots.truncate(copied);
        self.here.guards.extend(guard);
        self.code(routine, false);
        self.here.guards.truncate(guards);
        self.evaluator.slots = slots;
    }

    fn instruction(&mut self, instr: &'p Instr) {
        let (program, cards) = (self.program, Type::Card.list());
        match *instr {
            Instr::Next { list, member, done } => {
                let list = self.get(Operand::Local(list), &Type::Nothing);
                self.write(member, list.member());
                self.here.guards.push(Guard { is_loop: true, is_possible: list.size.most > 0, end: done, ..UNKNOWN });
            }
            Instr::Call { routine, copied } => self.call(routine, copied, None),
            Instr::Push { routine, captured, .. } => {
                self.call(routine, captured, Some(Guard { is_loop: true, ..UNKNOWN }))
            }
            Instr::Script(script) => self.script(script),
            Instr::Attach { rule, captured, .. } => self.rule(rule, captured),
            Instr::Set { property, value, silent, .. } => {
                let guess = self.get(value, &program.properties[property].ty).impersonal();
                self.note(Effect::Set(property, guess, (!silent).then_some(value)));
            }
            Instr::Reset { property, value } => self.note(Effect::Set(property, self.evaluator.constant(value), None)),
            Instr::Add { property, amount, .. } => self.add(property, amount),
            Instr::Draw { from, to, count, deal, moved } => self.draw([from, to, count], deal, moved),
            Instr::Swap(a, b) => {
                let [a, b] = [a, b].map(|card| self.get(card, &Type::Card).sized(1, 1));
                self.note(Effect::Move(Movement::new(Way::Move, a.clone(), b.zones.clone())));
                self.note(Effect::Move(Movement::new(Way::Move, b, a.zones)));
            }
            Instr::Shuffle(zone) => {
                let zones = self.get(zone, &Type::Zone(None)).zones;
                self.note(Effect::Shuffle(zones));
            }
            Instr::Create { kinds, count, to, created, .. } => {
                let (ids, zone) = (self.get(kinds, &Type::Nothing), self.get(to, &Type::Zone(None)));
                self.evaluator.bind(0, ids.member());
                let size = ids.size.apply(Arithmetic::Multiply, &self.get(count, &Type::Integer).values);
                let made = AbstractValue { zones: Zones::NOWHERE, ..cards_of(&ids.values).into() }
                    .sized(size.least, size.most);
                self.arrive(Movement::new(Way::Create, made, zone.zones.clone()), to, &zone, created);
            }
            Instr::Remove(removed) => {
                let removed = self.get(removed, &cards);
                self.note(Effect::Move(Movement::new(Way::Remove, removed, Zones::NOWHERE)));
            }
            Instr::Flip(_) | Instr::Copy { .. } => self.note(Effect::Transform),
            Instr::Reveal { cards: shown, .. } => {
                let zones = self.get(shown, &cards).zones;
                self.note(Effect::Reveal(zones));
            }
            Instr::Ask { menu, .. }
            | Instr::AskAll { menu, .. }
            | Instr::AskPlans { menu, .. }
            | Instr::AskReaction { menu, .. } => {
                for &action in &program.menus[menu].actions {
                    let site = self.action(action, None);
                    self.leads_to(site);
                    self.facts.last_offered.insert(site, (self.here.routine, self.here.position));
                }
            }
            Instr::FollowPlan { found, .. } => self.write(found, AbstractValue::any(&Type::Bool)),
            Instr::Poll { menu, answer, .. } => {
                self.write(answer, AbstractValue::any(&Type::Symbol(None)));
                for &option in &program.menus[menu].actions {
                    self.signature(&program.actions[option], Some(self.here.position), None);
                }
            }
            Instr::SetVisibility { zone, .. } => {
                let zones = self.get(zone, &Type::Zone(None)).zones;
                self.note(Effect::Reveal(zones));
            }
            Instr::Choose { menu, by, look, .. } => {
                let choice = &program.actions[program.menus[menu].actions[0]];
                self.signature(
                    choice,
                    Some(self.here.position),
                    by.filter(|_| !look).map(|by| by == Operand::Local(ME)),
                );
                if let Some(pick) = choice.picks.first().filter(|_| look) {
                    self.note(Effect::Reveal(
                        self.evaluator.slots[pick.slot].clone().map_or(Zones::Any, |it| it.zones),
                    ));
                }
            }
            Instr::RunAbility { card, slot, .. } => {
                let card = self.get(card, &Type::Card);
                self.leads_to(self.facts.ability_slots[slot]);
                self.note(Effect::RunAbility(slot, card));
            }
            Instr::Replace { event, slot } => self.replace(event, slot),
            Instr::Emit { event, details } => {
                let details = self.get(details, &Type::Nothing).impersonal();
                self.note(Effect::Announce(event, details));
            }
            Instr::End(scope) => self.note(Effect::End(scope)),
            Instr::EndGame { winners, reason, capped: false } => self.ending(winners, reason, true),
            Instr::Eliminate { players, reason } => self.ending(players, reason, false),
            _ => {}
        }
    }

    fn script(&mut self, id: usize) {
        let script = &self.program.scripts[id];
        for read in script.reads.iter().filter(|read| read.params.is_empty()) {
            // What a script does with a zone is not known, so it may be counting it.
            let counted = self.evaluator.guess(&self.program.exprs[read.expr]).source;
            self.facts.counted.extend(counted.map(|zone| (zone, self.here.site)));
        }
        let is_straight = script.ast.walk(&mut |path| {
            let branches = |step: &Stmt| {
                matches!(
                    step,
                    Stmt::If(..) | Stmt::Switch(..) | Stmt::While(..) | Stmt::Do(..) | Stmt::For(..) | Stmt::Return(..)
                )
            };
            !matches!(path.last(), Some(ASTNode::Stmt(step)) if branches(step))
        });
        for call in &script.calls {
            self.call(call.routine, FIXED_SLOTS, (!is_straight).then_some(UNKNOWN));
        }
    }

    fn add(&mut self, tracker: PropertyId, amount: Operand) {
        let mut values = self.get(amount, &Type::Integer).values;
        let taken = self
            .expr(amount)
            .filter(|amount| amount.op == Op::Arithmetic(Arithmetic::Subtract) && amount.args[0].constant() == Some(0));
        if let Some(taken) = taken.map(|negated| &negated.args[1]) {
            let need = self.here.needs.iter().rfind(|need| need.0 == tracker).cloned();
            // A payment gives nothing back. Nor does taking a number that is unknown, unless it is a difference.
            let is_difference = taken.any(&|part| part.op == Op::Arithmetic(Arithmetic::Subtract));
            if need.is_some() || values.most >= MAX_INTEGER && !is_difference {
                values = Values::between(values.least.min(0), values.most.min(0));
            }
            let site = self.here.site;
            self.facts.costs.extend(need.map(|(_, amount, span, is_upfront)| Cost {
                site,
                tracker,
                amount,
                span,
                is_upfront,
            }));
        }
        self.note(Effect::Add(tracker, values));
    }

    fn movement(&mut self, movement: MoveCards, depths: &BTreeMap<Slot, usize>) {
        let written = self.expr(movement.cards);
        let cards = self.get(movement.cards, &Type::Card.list());
        let cards = if written.is_some_and(|cards| !cards.ty.is_list()) { cards.sized(0, 1) } else { cards };
        self.evaluator.bind(0, cards.member());
        let to = self.get(movement.to, &Type::Zone(None));
        // `move_all` and `gather` leave out the cards that stay.
        let swept = written.map(|cards| if let Op::Filter(_) = cards.op { &cards.args[0] } else { cards });
        let is_gather = !movement.logged && swept.is_some_and(|swept| swept.op == Op::Every);
        let is_whole = movement.manner == Manner::Whole || is_gather;
        if let (Operand::Expr(swept), true) = (movement.cards, is_gather) {
            self.facts.gathered.insert(swept);
        }
        let way = if is_gather { Way::Gather } else { Way::Move };
        self.arrive(
            Movement { is_whole, ..Movement::new(way, cards, to.zones.clone()) },
            movement.to,
            &to,
            movement.moved,
        );

        let named = match (movement.cards, written.map(|cards| (cards.op, cards.args.first().map(|one| one.op)))) {
            (Operand::Local(slot), _) | (_, Some((Op::AsList, Some(Op::Local(slot))))) => slot,
            _ => return,
        };
        let is_certain = self.here.guards.len() <= depths.get(&named).copied().unwrap_or(0);
        if let Some(Some(cards)) = self.evaluator.slots.get_mut(named) {
            cards.zones = if is_certain { to.zones } else { cards.zones.join(&to.zones) };
        }
    }

    fn draw(&mut self, [from, to, count]: [Operand; 3], is_deal: bool, drawn: Option<Slot>) {
        let [deck, hands] = [from, to].map(|zone| self.get(zone, &Type::Zone(None)));
        let count = self.get(count, &Type::Integer).values;
        for &zone in deck.zones.named() {
            if let Some(reserve) = self.program.zones[zone].reshuffle_from {
                let cards = AbstractValue { zones: Zones::one(reserve), ..AbstractValue::any(&Type::Card) };
                self.note(Effect::Move(Movement {
                    is_whole: true,
                    ..Movement::new(Way::Reshuffle, cards, Zones::one(zone))
                }));
            }
        }
        let source = deck.zones.named().first().copied();
        let cards = AbstractValue { values: Values::any(&Type::Card), source, ..deck }.sized(count.least, count.most);
        let mut movement = Movement::new(if is_deal { Way::Deal } else { Way::Draw }, cards, hands.zones.clone());
        if is_deal && hands.size.most > 1 {
            movement.hands = self.bounds.fewest_left;
        }
        self.arrive(movement, to, &hands, drawn);
    }

    /// Notes a movement to `zone`, which is written as `to`, and names the cards that arrive.
    fn arrive(&mut self, mut movement: Movement, to: Operand, zone: &AbstractValue, named: Option<Slot>) {
        let is_first =
            self.evaluator.slots.get(ME).and_then(Option::as_ref).is_some_and(|me| me.values.single().is_some());
        movement.is_for_first = is_first
            && self.expr(to).is_some_and(|to| matches!(to.op, Op::ZoneOf(_)) && to.args[0].op == Op::Local(ME));
        for held in self.evaluator.slots.iter_mut().flatten() {
            // Any card that was named in the zone may be among these.
            held.unseen.take_if(|zone| movement.from().may_be(*zone));
        }
        if let Some(slot) = named {
            let (zones, cards) = (zone.zones.clone(), movement.cards.clone());
            self.write(slot, AbstractValue { zones, unseen: None, ..cards }.sized(0, movement.cards.size.most));
        }
        self.note(Effect::Move(movement));
    }

    /// Forgets the parts of an event that a replacement or a reaction may change.
    fn replace(&mut self, event: EventId, slot: Slot) {
        let replacements = self.program.events[event].replacements.iter();
        let changed: Vec<usize> =
            replacements.flat_map(|&rule| &self.program.rules[rule].changes).map(|it| it.0).collect();
        if let Some(Some(details)) = self.evaluator.slots.get_mut(slot) {
            for (position, part) in details.parts.iter_mut().enumerate() {
                if changed.contains(&position) || self.bounds.altered.contains(&position) {
                    *part = AbstractValue::any(&Type::Nothing);
                }
            }
        }
    }

    /// The conditions that are tested together give their id by a chain of `if`s, and their players as one list.
    fn ending(&mut self, players: Operand, reason: Operand, is_win: bool) {
        let chain = std::iter::successors(self.expr(reason), |link| link.args.get(2));
        let links: Vec<&Expr> = chain.filter(|link| link.op == Op::If).collect();
        let Some(mut rest) = self.expr(players).filter(|_| !links.is_empty()) else {
            return self.note(if is_win { Effect::EndGame } else { Effect::Eliminate });
        };
        for (number, link) in links.into_iter().enumerate().rev() {
            let (players, id) =
                (if number == 0 { rest } else { &rest.args[1] }, link.args[1].constant().unwrap_or_default());
            rest = if number == 0 { rest } else { &rest.args[0] };
            match self.facts.endings.iter_mut().find(|known| (known.id, known.is_win) == (id, is_win)) {
                Some(known) => known.sites.push(self.here.site),
                None => self.facts.endings.push(Ending {
                    id,
                    is_win,
                    is_met: &link.args[0],
                    players,
                    sites: vec![self.here.site],
                }),
            }
        }
    }
}

fn starts_round(instr: &Instr) -> bool {
    matches!(instr, Instr::Set { property: ROUND, .. })
}
