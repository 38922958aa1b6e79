//! Finds the stretches of code by which a secret can reach a value that no view shows: see the engine's `guesses.rs`. To find
//! one too many costs only time, since its stories then agree with the real game.

use super::flows::{end_of_branch, follow, has_part, is_ever_read, is_hidden_zone, is_left_waiting, may_hide};
use super::holds_cards;
use cardwright_ir::Program;
use cardwright_ir::doubts::{Doubts, Stretch};
use cardwright_ir::expr::{Expr, Op, Reads, Type};
use cardwright_ir::ids::{ActionId, EventId, ExprId, PropertyId, RoutineId, ti_vec};
use cardwright_ir::instr::{EVENT, FIXED_SLOTS, Instr, Operand, SELF, Slot, Template, TemplatePart};
use cardwright_ir::program::{Action, Pick, Rule, Source, Watched};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{ControlFlow, Range};

/// What a value may depend on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Taint {
    Nothing,
    /// It is cards that may be hidden. Dealing them afresh takes care of it.
    Cards,
    Secret,
}

struct Finder<'p> {
    program: &'p Program,
    concealed: &'p [PropertyId],
    open_lists: bool,
    /// The concealed trackers that a secret has been found to reach.
    secret: BTreeSet<PropertyId>,
    /// The events that have been found to hold a secret.
    secret_events: BTreeSet<EventId>,
    /// The moves and changes of trackers that set off a rule, or not, by a secret.
    secretly_heard: BTreeSet<EventId>,
    /// What the slots of an effect on the stack, or of an attached rule, hold as it begins.
    captured: BTreeMap<(RoutineId, Slot), Taint>,
    /// Whether an ability has a secret pick.
    has_secret_ability: bool,
    doubts: Doubts,
}

/// `concealed` are the author's trackers that some view leaves out.
pub fn find_doubts(program: &mut Program, concealed: &[PropertyId], open_lists: bool) {
    let mut finder = Finder {
        program,
        concealed,
        open_lists,
        secret: BTreeSet::new(),
        secret_events: BTreeSet::new(),
        secretly_heard: BTreeSet::new(),
        captured: BTreeMap::new(),
        has_secret_ability: false,
        doubts: Doubts::default(),
    };
    // Trackers read each other, so this is repeated until none is added.
    loop {
        let known = finder.findings();
        finder.survey();
        if finder.findings() == known {
            break;
        }
    }
    let Finder { secret, mut doubts, .. } = finder;
    if doubts.stretches.iter().all(Vec::is_empty) && doubts.secret_picks.iter().all(Vec::is_empty) {
        doubts = Doubts { secret_scripts: doubts.secret_scripts, ..Doubts::default() };
    }
    secret.into_iter().for_each(|tracker| program.properties[tracker].is_secret = true);
    program.doubts = doubts;
}

fn words(log: &Template) -> Vec<&str> {
    log.0.iter().map(|part| if let TemplatePart::Text(text) = part { text.as_str() } else { "{}" }).collect()
}

/// What decides whether a rule applies.
fn deciders(rule: &Rule) -> impl Iterator<Item = ExprId> {
    let holders = if let Source::Cards(cards) = rule.source { Some(cards) } else { None };
    holders.into_iter().chain(rule.condition)
}

/// Whether it is what the stack shows to all as a target.
fn is_target(ty: &Type) -> bool {
    if let Type::List(member) = ty { is_target(member) } else { matches!(ty, Type::Card | Type::Player | Type::Target) }
}

impl Finder<'_> {
    /// Grows with everything that is found.
    fn findings(&self) -> usize {
        let captured: usize = self.captured.values().map(|&taint| taint as usize).sum();
        let events = self.secret_events.len() + self.secretly_heard.len();
        self.secret.len() + events + captured + usize::from(self.has_secret_ability)
    }

    /// The rules about a move or a tracker's change, which no instruction of their own sets off.
    fn survey_hearers(&mut self, event: EventId, tracker: Option<PropertyId>) {
        let (program, declared) = (self.program, &self.program.events[event]);
        for &id in declared.triggers.iter().chain(&declared.replacements) {
            let rule = &program.rules[id];
            let is_tainted =
                |expr: ExprId, slots: &[Taint]| self.of_expr(&program.exprs[expr], slots) != Taint::Nothing;
            let is_unseen = match (tracker, rule.crossing) {
                (Some(tracker), _) => self.secret.contains(&tracker),
                (None, Some(_)) => rule.zones.iter().any(|&zone| !program.is_always_public(zone)),
                (None, None) => {
                    let mut slots = [Taint::Nothing; FIXED_SLOTS];
                    slots[EVENT] = Taint::Cards;
                    rule.condition.is_some_and(|condition| is_tainted(condition, &slots))
                }
            };
            let changes = rule.changes.iter().map(|&(_, value)| value);
            if !is_unseen && !deciders(rule).chain(changes).any(|expr| is_tainted(expr, &[])) {
                continue;
            }
            let (is_trigger, writes) = (declared.triggers.contains(&id), self.conceal_all([rule.routine]));
            let altered = tracker.filter(|tracker| !is_trigger && self.concealed.contains(tracker));
            self.secret.extend(altered);
            self.secretly_heard.extend((writes || altered.is_some()).then_some(event));
            self.doubts.secret_triggers.extend((writes && is_trigger).then_some(rule.routine));
        }
    }

    /// Whether it may move a card, or change a tracker, that a rule hears of by a secret.
    fn is_secretly_heard(&self, instr: &Instr) -> bool {
        let program = self.program;
        let event = match *instr {
            Instr::Set { property, silent: false, .. }
            | Instr::Add { property, .. }
            | Instr::Conclude(Some(property)) => program.properties[property].event,
            Instr::Move(_) | Instr::Draw { .. } | Instr::Swap(..) | Instr::Create { .. } | Instr::Conclude(None) => {
                program.move_event
            }
            // The moves of state rules are told of when the last has acted.
            Instr::Settle if !program.state_rules.is_empty() => program.move_event,
            Instr::Script(script) => {
                let mut code =
                    program.scripts[script].calls.iter().flat_map(|call| &program.routines[call.routine].code);
                return code.any(|inner| !matches!(inner, Instr::Script(_)) && self.is_secretly_heard(inner));
            }
            _ => None,
        };
        event.is_some_and(|event| self.secretly_heard.contains(&event))
    }

    /// Notes what a routine that runs later is given. True if a secret is among it.
    fn capture(&mut self, routine: RoutineId, slots: &[Taint]) -> bool {
        let mut is_secret = false;
        for (slot, &taint) in slots.iter().enumerate().filter(|&(_, &taint)| taint != Taint::Nothing) {
            let known = self.captured.entry((routine, slot)).or_insert(taint);
            *known = taint.max(*known);
            is_secret |= taint == Taint::Secret;
        }
        is_secret
    }

    fn survey(&mut self) {
        let program = self.program;
        self.doubts = Doubts { secret_picks: ti_vec![Vec::new(); program.actions.len()], ..Doubts::default() };
        for event in program.events.keys() {
            let tracker = program.properties.position(|it| it.event == Some(event));
            if tracker.is_some() || program.move_event == Some(event) {
                self.survey_hearers(event, tracker);
                continue;
            }
            for rule in program.events[event].triggers.iter().map(|&rule| &program.rules[rule]) {
                if self.is_secretly_run(rule.routine, deciders(rule))
                    || self.secret_events.contains(&event) && self.conceal_all([rule.routine])
                {
                    self.doubts.secret_triggers.push(rule.routine);
                }
            }
        }
        for (number, script) in program.scripts.iter().enumerate() {
            let mut code = script.calls.iter().flat_map(|call| &program.routines[call.routine].code);
            let reads_secret = |part: &Expr| matches!(part.op, Op::Read(tracker) if self.secret.contains(&tracker));
            if code.any(|instr| matches!(instr, Instr::Choose { by: None, .. }))
                || script.reads.iter().any(|read| program.exprs[read.expr].any(&reads_secret))
            {
                self.doubts.secret_scripts.push(number);
            }
        }
        let mut has_secret_watcher = false;
        for watcher in &program.watchers {
            let cards = if let Watched::Cards(cards) = watcher.subjects { Some(cards) } else { None };
            has_secret_watcher |= !program.routines[watcher.routine].is_flow
                && self.is_secretly_run(watcher.routine, cards.into_iter().chain([watcher.condition]));
        }
        let mut actions = ti_vec![None; program.routines.len()];
        program
            .actions
            .iter_enumerated()
            .for_each(|(id, it)| it.routine.into_iter().for_each(|it| actions[it] = Some(id)));
        for (routine, action) in actions.into_iter_enumerated() {
            let stretches = self.stretches(routine, action, has_secret_watcher);
            self.doubts.stretches.push(if stretches.iter().all(Option::is_none) { Vec::new() } else { stretches });
        }
    }

    /// Whether a secret decides if a routine runs that leaves no other trace than concealed trackers, which are then secret.
    fn is_secretly_run(&mut self, routine: RoutineId, mut deciding: impl Iterator<Item = ExprId>) -> bool {
        deciding.any(|expr| self.of_expr(&self.program.exprs[expr], &[]) != Taint::Nothing)
            && self.conceal_all([routine])
    }

    /// Takes all the concealed trackers that these routines write for secret. False if there are none.
    fn conceal_all(&mut self, routines: impl IntoIterator<Item = RoutineId>) -> bool {
        let code = routines.into_iter().flat_map(|routine| &self.program.routines[routine].code);
        let written: Vec<PropertyId> = code.filter_map(|instr| self.concealed_by(instr)).collect();
        self.secret.extend(&written);
        !written.is_empty()
    }

    fn concealed_by(&self, instr: &Instr) -> Option<PropertyId> {
        let (Instr::Set { property, .. } | Instr::Add { property, .. }) = *instr else { return None };
        self.concealed.contains(&property).then_some(property)
    }

    /// Whether what it leaves behind is out of some seat's sight. Chosen decks are guessed in another way.
    fn is_sink(&self, instr: &Instr) -> bool {
        match instr {
            Instr::Create { to, secrecy, .. } => secrecy.deck_owner.is_none() && may_hide(self.program, *to),
            Instr::Emit { event, .. } => {
                let mut triggers = self.program.events[*event].triggers.iter();
                triggers.any(|&rule| self.doubts.secret_triggers.contains(&self.program.rules[rule].routine))
            }
            _ => self.concealed_by(instr).is_some(),
        }
    }

    /// Whether a sample could show what is in a slot: by what comes of it, or because it outlasts a decision.
    fn matters(&self, start: (RoutineId, usize), slot: Slot, is_target: bool) -> bool {
        let found = follow(self.program, start, slot, |used| {
            let is_kept = match *used.instr {
                Instr::Push { .. } | Instr::Emit { .. } if is_target => false,
                Instr::Emit { event, .. } => used.is_read() && self.is_read_later(event),
                _ => is_left_waiting(self.program, used),
            };
            let is_sunk = self.is_sink(used.instr) && (used.is_read() || used.governs);
            if is_kept || is_sunk || used.is_read() && used.has_paused {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        slot >= FIXED_SLOTS && found.is_some()
    }

    /// Whether a trigger that waits with the event reads it.
    fn is_read_later(&self, event: EventId) -> bool {
        let mut triggers = self.program.events[event].triggers.iter().map(|&rule| self.program.rules[rule].routine);
        triggers.any(|routine| is_ever_read(self.program, routine, EVENT))
    }

    fn of_expr(&self, expr: &Expr, slots: &[Taint]) -> Taint {
        match (expr.op, &expr.args[..]) {
            (Op::Local(slot), _) => slots.get(slot).copied().unwrap_or(Taint::Nothing),
            (Op::Len | Op::IsEmpty, [cards]) if matches!(cards.op, Op::Cards | Op::Every) => {
                self.of_expr(&cards.args[0], slots)
            }
            (Op::Read(tracker), _) if self.secret.contains(&tracker) => Taint::Secret,
            (Op::ChosenDeck, _) if !self.open_lists => Taint::Secret,
            (_, args) => {
                let own = if self.gives_hidden_cards(expr) { Taint::Cards } else { Taint::Nothing };
                args.iter().map(|arg| self.of_expr(arg, slots)).fold(own, Taint::max)
            }
        }
    }

    fn gives_hidden_cards(&self, expr: &Expr) -> bool {
        match expr.op {
            op if op.reads() == Reads::Cards => is_hidden_zone(self.program, &expr.args[0].ty),
            Op::Read(_) => holds_cards(&expr.ty),
            _ => false,
        }
    }

    fn of(&self, operand: Operand, slots: &[Taint]) -> Taint {
        match operand {
            Operand::Const(_) => Taint::Nothing,
            Operand::Local(slot) => slots[slot],
            Operand::Expr(expr) => self.of_expr(&self.program.exprs[expr], slots),
        }
    }

    /// Notes a player's pick that the others are not told of. A card that is then moved or shown is followed as any card is.
    fn of_pick(&mut self, id: ActionId, number: usize, start: (RoutineId, usize)) -> Taint {
        let (program, action) = (self.program, &self.program.actions[id]);
        let pick: &Pick = &action.picks[number];
        let is_it = |part: &Expr| part.op == Op::Local(pick.slot);
        let is_left_out =
            action.log.as_ref().is_some_and(|log| !log.values().any(|value| program.exprs[value].any(&is_it)));
        let from_hidden =
            holds_cards(&pick.ty) && program.exprs[pick.candidates].any(&|part| self.gives_hidden_cards(part));
        let is_followed = holds_cards(&pick.ty)
            && program.routines[start.0].code[start.1..].iter().any(|instr| match *instr {
                Instr::Move(movement) => has_part(program, movement.cards, &is_it),
                Instr::Reveal { cards, .. } | Instr::Remove(cards) => has_part(program, cards, &is_it),
                _ => false,
            });
        // An action's own words are told to all, whatever the pick says.
        let is_told = action.log.as_ref().is_some_and(|log| log.values().any(|value| is_it(&program.exprs[value])));
        let is_secret = pick.is_secret == Some(true) && !is_told || is_left_out || from_hidden;
        let is_target = is_target(&pick.ty);
        let waits = action.rechecked.is_some() && !is_target;
        if is_secret && !is_followed && (waits || self.matters(start, pick.slot, is_target)) {
            self.has_secret_ability |= action.rechecked.is_some();
            self.doubts.secret_picks[id].push(number);
            return Taint::Secret;
        }
        if from_hidden { Taint::Cards } else { Taint::Nothing }
    }

    /// The actions with no picks that a menu offers with this one and that the log tells in the same words.
    fn look_alikes(&self, id: ActionId) -> Vec<ActionId> {
        let program = self.program;
        let told =
            |action: &'_ Action| action.log.clone().filter(|_| action.picks.is_empty() && action.routine.is_some());
        let Some(own) = told(&program.actions[id]) else { return Vec::new() };
        let offered = program.menus.iter().filter(|menu| menu.actions.contains(&id)).flat_map(|menu| &menu.actions);
        let alike = offered
            .copied()
            .filter(|&other| told(&program.actions[other]).is_some_and(|log| words(&log) == words(&own)));
        alike.collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn stretches(
        &mut self,
        routine: RoutineId,
        action: Option<ActionId>,
        has_secret_watcher: bool,
    ) -> Vec<Option<Stretch>> {
        let (program, code) = (self.program, &self.program.routines[routine].code);
        let mut found = vec![None; code.len()];
        if self.doubts.secret_triggers.contains(&routine) {
            return found;
        }
        let mut slots = vec![Taint::Nothing; program.routines[routine].slots];
        (slots[SELF], slots[EVENT]) = (Taint::Cards, Taint::Cards);
        for (&(_, slot), &taint) in self.captured.range((routine, 0)..=(routine, Slot::MAX)) {
            slots[slot] = taint;
        }
        let is_heard =
            |event: &EventId| program.events[*event].triggers.iter().any(|&it| program.rules[it].routine == routine);
        if self.secret_events.iter().any(is_heard) {
            slots[EVENT] = Taint::Secret;
        }
        for (id, number) in
            action.into_iter().flat_map(|id| (0..program.actions[id].picks.len()).map(move |it| (id, it)))
        {
            slots[program.actions[id].picks[number].slot] = self.of_pick(id, number, (routine, 0));
        }
        let mut governed_until = 0;
        for (position, instr) in code.iter().enumerate() {
            let read =
                instr.operands(program).into_iter().map(|it| self.of(it, &slots)).fold(Taint::Nothing, Taint::max);
            let (is_governed, is_tainted, after) =
                (position < governed_until, read != Taint::Nothing, (routine, position + 1));
            let written = match *instr {
                Instr::Choose { menu, by: Some(_), .. } => self.of_pick(program.menus[menu].actions[0], 0, after),
                Instr::Choose { menu, .. } => {
                    match program.actions[program.menus[menu].actions[0]].picks[0].is_secret {
                        Some(false) => Taint::Nothing,
                        _ => Taint::Secret,
                    }
                }
                Instr::Store { value: Operand::Expr(value), .. }
                    if is_tainted && !holds_cards(&program.exprs[value].ty) =>
                {
                    Taint::Secret
                }
                Instr::Store { .. } if is_governed => Taint::Secret,
                Instr::Store { .. } | Instr::Next { .. } => read,
                Instr::Poll { .. } | Instr::FollowPlan { .. } => Taint::Nothing,
                _ => Taint::Cards,
            };
            instr.written_slots(program).filter(|&slot| slot >= FIXED_SLOTS).for_each(|slot| slots[slot] = written);
            self.secret.extend(self.concealed_by(instr).filter(|_| is_tainted || is_governed));

            let branch = end_of_branch(code, position)
                .filter(|&end| is_tainted && !code[position..end].iter().any(is_of_the_flow));
            governed_until = governed_until.max(branch.unwrap_or(0));
            let is_doubted = match *instr {
                Instr::JumpUnless { .. } | Instr::Next { .. } => branch.is_some_and(|end| {
                    code[position..end].iter().any(|inner| self.is_sink(inner))
                        || !self.results(routine, position..end).is_empty()
                }),
                Instr::Store { .. } | Instr::Choose { by: None, .. } => {
                    written == Taint::Secret && !self.results(routine, position..position + 1).is_empty()
                }
                Instr::Set { property, .. } | Instr::Add { property, .. } => self.secret.contains(&property),
                Instr::Create { .. } => is_tainted && self.is_sink(instr),
                Instr::Emit { event, .. } => {
                    self.secret_events.extend((read == Taint::Secret).then_some(event));
                    self.is_sink(instr) || read == Taint::Secret && self.is_read_later(event)
                }
                Instr::Push { routine, captured, ability, .. } => {
                    self.capture(routine, &slots[..captured]) || ability.is_some() && self.has_secret_ability
                }
                Instr::Attach { rule, captured, .. } => self.capture(program.rules[rule].routine, &slots[..captured]),
                Instr::Replace { event, .. } => {
                    let rules = program.events[event].replacements.iter().map(|&rule| &program.rules[rule]);
                    rules.filter(|rule| self.is_secretly_run(rule.routine, deciders(rule))).count() > 0
                }
                Instr::Settle => has_secret_watcher,
                Instr::Script(script) => {
                    self.conceal_all(program.scripts[script].calls.iter().map(|call| call.routine))
                }
                Instr::RunAbility { slot, picks: None, .. } if is_tainted => {
                    let menus = program.abilities[slot].iter().flatten();
                    self.conceal_all(menus.filter_map(|&menu| program.actions[program.menus[menu].actions[0]].routine))
                }
                _ => false,
            };
            found[position] = (is_doubted || self.is_secretly_heard(instr))
                .then(|| self.stretch(routine, position..branch.unwrap_or(position + 1)));
        }
        let look_alikes = action.map(|action| self.look_alikes(action)).unwrap_or_default();
        if look_alikes.len() > 1
            && self.conceal_all(look_alikes.iter().filter_map(|&other| program.actions[other].routine))
        {
            // Which of them are legal may depend on hidden cards.
            found[0] = Some(Stretch {
                look_alikes,
                is_blind: true,
                results: Vec::new(),
                ..self.stretch(routine, 0..code.len() - 1)
            });
        }
        found
    }

    /// The slots that some instructions write and that matter.
    fn results(&self, routine: RoutineId, range: Range<usize>) -> Vec<Slot> {
        let (code, mut results) = (&self.program.routines[routine].code, BTreeSet::new());
        for position in range {
            let is_own_value =
                matches!(code[position], Instr::Store { .. } | Instr::Next { .. } | Instr::Choose { by: None, .. });
            let written = code[position].written_slots(self.program).filter(|_| is_own_value);
            results.extend(written.filter(|&slot| self.matters((routine, position + 1), slot, false)));
        }
        results.into_iter().collect()
    }

    fn stretch(&self, routine: RoutineId, range: Range<usize>) -> Stretch {
        let (program, code) = (self.program, &self.program.routines[routine].code[range.clone()]);
        let read: Vec<Operand> = code.iter().flat_map(|instr| instr.operands(program)).collect();
        let reads = |test: &dyn Fn(&Expr) -> bool| read.iter().any(|&operand| has_part(program, operand, &test));
        let looks_further = |instr: &Instr| {
            matches!(
                instr,
                Instr::Choose { by: None, .. }
                    | Instr::Draw { .. }
                    | Instr::Script(_)
                    | Instr::Settle
                    | Instr::Emit { .. }
                    | Instr::Replace { .. }
            )
        };
        Stretch {
            end: range.end,
            sources: (0..program.routines[routine].slots)
                .filter(|&slot| reads(&|part| part.op == Op::Local(slot)))
                .collect(),
            is_blind: code.iter().any(|instr| looks_further(instr) || self.is_secretly_heard(instr))
                || reads(&|part| self.gives_hidden_cards(part) || part.op == Op::ChosenDeck),
            results: self.results(routine, range),
            look_alikes: Vec::new(),
        }
    }
}

/// Everyone sees whether a turn is taken or an action is asked for, so a branch with one in it is no secret.
fn is_of_the_flow(instr: &Instr) -> bool {
    matches!(instr, Instr::Ask { .. } | Instr::AskAll { .. } | Instr::AskPlans { .. } | Instr::BeginTurn { .. })
}
