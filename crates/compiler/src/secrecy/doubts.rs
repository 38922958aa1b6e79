//! Finds the stretches of code by which a secret can reach a value that no view shows: see the engine's `guesses.rs`. To find
//! one too many costs only time, since its stories then agree with the real game.

use super::flows::{end_of_branch, follow, has_part, is_hidden_zone, may_hide};
use super::holds_cards;
use cardwright_engine::Program;
use cardwright_engine::guesses::{Doubts, Stretch};
use cardwright_engine::instr::{
    ActionId, EVENT, EventId, ExprId, FIXED_SLOTS, Instr, Operand, RoutineId, SELF, Slot, Template, TemplatePart,
};
use cardwright_engine::ir::{Expr, Op, PropertyId};
use cardwright_engine::program::{Action, Pick, Rule, Source, Watched};
use std::collections::BTreeSet;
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
        doubts: Doubts::default(),
    };
    // Trackers read each other, so this is repeated until none is added.
    loop {
        let known = (finder.secret.len(), finder.secret_events.len());
        finder.survey();
        if (finder.secret.len(), finder.secret_events.len()) == known {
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
impl Finder<'_> {
    fn survey(&mut self) {
        let program = self.program;
        self.doubts = Doubts { secret_picks: vec![Vec::new(); program.actions.len()], ..Doubts::default() };
        // Moves and changes of trackers are too many to play in every story.
        let is_named = |&event: &EventId| {
            program.move_event != Some(event) && program.properties.iter().all(|it| it.event != Some(event))
        };
        for event in (0..program.events.len()).filter(is_named) {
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
        let mut actions = vec![None; program.routines.len()];
        program
            .actions
            .iter()
            .enumerate()
            .for_each(|(id, it)| it.routine.into_iter().for_each(|it| actions[it] = Some(id)));
        for (routine, action) in actions.into_iter().enumerate() {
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
    fn matters(&self, start: (RoutineId, usize), slot: Slot) -> bool {
        let found = follow(self.program, start, slot, |used| {
            let is_kept = matches!(*used.instr, Instr::Attach { captured, .. } if used.lowest_slot < captured);
            let is_sunk = self.is_sink(used.instr) && (used.is_read() || used.governs);
            if is_kept || is_sunk || used.is_read() && used.has_paused {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        slot >= FIXED_SLOTS && found.is_some()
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
            Op::Cards | Op::Every | Op::Oldest | Op::Newest => is_hidden_zone(self.program, &expr.args[0].ty),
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
        let is_secret = pick.is_secret == Some(true) || is_left_out || from_hidden;
        if is_secret && !is_followed && self.matters(start, pick.slot) {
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
                    self.is_sink(instr)
                }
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
            found[position] = is_doubted.then(|| self.stretch(routine, position..branch.unwrap_or(position + 1)));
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
            results.extend(written.filter(|&slot| self.matters((routine, position + 1), slot)));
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
            is_blind: code.iter().any(looks_further)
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
