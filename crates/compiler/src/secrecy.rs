//! Works out, for each `create` and `reveal`, what secrets could decide that it runs and with what values. Those who cannot
//! see them all are not told. Where it cannot tell, it takes a value for a secret.

mod doubts;
mod flows;

use cardwright_ir::Program;
use cardwright_ir::expr::{Expr, Op, Reads, Type};
use cardwright_ir::ids::{ExprId, PropertyId, RoutineId};
use cardwright_ir::instr::{EVENT, FIXED_SLOTS, Instr, Operand, SELF, Secrecy, Slot, TemplatePart};
use cardwright_ir::program::{Action, Pick};
pub use doubts::find_doubts;
pub use flows::hide_picks;

const SECRET: Secrecy = Secrecy { is_secret: true, sources: Vec::new(), deck_owner: None };

fn of_card_in(slot: Slot) -> Secrecy {
    Secrecy { sources: vec![slot], ..Secrecy::default() }
}

fn both(mut a: Secrecy, b: Secrecy) -> Secrecy {
    a.sources.extend(b.sources);
    a.sources.sort_unstable();
    a.sources.dedup();
    let has_two_owners = a.deck_owner.zip(b.deck_owner).is_some_and(|(a, b)| a != b);
    a.deck_owner = a.deck_owner.or(b.deck_owner);
    if a.is_secret || b.is_secret || has_two_owners { Secrecy { deck_owner: a.deck_owner, ..SECRET } } else { a }
}

fn holds_cards(ty: &Type) -> bool {
    if let Type::List(member) = ty { holds_cards(member) } else { matches!(ty, Type::Card | Type::Target) }
}

/// `hidden` are the author's trackers that some view leaves out. With `open_lists`, chosen decks are no secret.
pub fn mark_secrets(program: &mut Program, hidden: &[PropertyId], open_lists: bool) {
    for routine in program.routines.keys() {
        let tells = |instr: &Instr| matches!(instr, Instr::Create { .. } | Instr::Reveal { .. });
        if !program.routines[routine].code.iter().any(tells) {
            continue;
        }
        for (position, found) in Tracer::new(program, hidden, open_lists, routine).trace(routine) {
            if let Instr::Create { secrecy, .. } | Instr::Reveal { secrecy, .. } =
                &mut program.routines[routine].code[position]
            {
                *secrecy = found;
            }
        }
    }
}

struct Tracer<'a> {
    program: &'a Program,
    hidden: &'a [PropertyId],
    open_lists: bool,
    /// What each slot's value comes from. None for one that the routine was given and knows nothing of.
    slots: Vec<Option<Secrecy>>,
    /// The conditions around the current instruction, each with the position at which it ends.
    conditions: Vec<(usize, Secrecy)>,
}

impl<'a> Tracer<'a> {
    fn new(program: &'a Program, hidden: &'a [PropertyId], open_lists: bool, routine: RoutineId) -> Tracer<'a> {
        let mut slots = vec![None; program.routines[routine].slots];
        slots[..FIXED_SLOTS].clone_from_slice(&[Secrecy::default(), of_card_in(SELF), of_card_in(EVENT)].map(Some));
        let mut tracer =
            Tracer { program, hidden, open_lists, slots, conditions: vec![(usize::MAX, of_card_in(SELF))] };
        for action in program.actions.iter().filter(|action| action.routine == Some(routine)) {
            action.picks.iter().for_each(|pick| tracer.slots[pick.slot] = Some(tracer.of_pick(action, pick)));
        }
        let rules = program.rules.iter().filter(|rule| rule.routine == routine).filter_map(|rule| rule.condition);
        let watchers = program.watchers.iter().filter(|watcher| watcher.routine == routine);
        for condition in rules.chain(watchers.map(|watcher| watcher.condition)) {
            tracer.conditions.push((usize::MAX, tracer.of_id(condition)));
        }
        // What a script has read and rolled before a call is not followed.
        if program.scripts.iter().flat_map(|script| &script.calls).any(|call| call.routine == routine) {
            tracer.conditions.push((usize::MAX, SECRET));
        }
        tracer
    }

    /// A picked number, symbol or player is in the log, unless the action's own words leave it out.
    fn of_pick(&self, action: &Action, pick: &Pick) -> Secrecy {
        let names_it = |part: &TemplatePart| matches!(part, TemplatePart::Value(value) if self.program.exprs[*value].op == Op::Local(pick.slot));
        match &action.log {
            _ if pick.is_secret == Some(true) => SECRET,
            _ if holds_cards(&pick.ty) => of_card_in(pick.slot),
            Some(words) if !words.0.iter().any(names_it) => SECRET,
            _ => Secrecy::default(),
        }
    }

    fn trace(mut self, routine: RoutineId) -> Vec<(usize, Secrecy)> {
        let (program, mut found) = (self.program, Vec::new());
        let code = &program.routines[routine].code;
        for (position, instr) in code.iter().enumerate() {
            self.conditions.retain(|(end, _)| position < *end);
            match *instr {
                // This is how a name gets its value when its effect is skipped, which leaves the other case open.
                Instr::Store { slot, value: Operand::Const(_) } => {
                    self.write(slot, self.slots[slot].clone().unwrap_or_default());
                }
                Instr::Store { slot, value } => self.write(slot, self.of(value)),
                Instr::JumpUnless { condition, to } => {
                    let otherwise = if let Instr::Jump(end) = code[to - 1] { end } else { 0 };
                    self.conditions.push((to.max(otherwise), self.of(condition)));
                }
                Instr::Next { list, member, done } => {
                    self.conditions.push((done, self.of(Operand::Local(list))));
                    self.write(member, Secrecy::default());
                }
                Instr::Choose { menu, by, .. } => {
                    let action = &program.actions[program.menus[menu].actions[0]];
                    let pick = &action.picks[0];
                    self.write(pick.slot, if by.is_some() { self.of_pick(action, pick) } else { SECRET });
                }
                Instr::Draw { moved: Some(slot), .. } => self.write(slot, of_card_in(slot)),
                Instr::Move(movement) => movement.moved.into_iter().for_each(|slot| self.write(slot, of_card_in(slot))),
                Instr::Create { kinds, count, created, .. } => {
                    found.push((position, self.here(both(self.of(kinds), self.of(count)))));
                    created.into_iter().for_each(|slot| self.write(slot, of_card_in(slot)));
                }
                Instr::Reveal { cards, to, .. } => {
                    found.push((position, self.here(both(self.whereabouts(cards), self.of(to)))));
                }
                _ => {}
            }
        }
        found
    }

    fn here(&self, own: Secrecy) -> Secrecy {
        self.conditions.iter().fold(own, |all, (_, condition)| both(all, condition.clone()))
    }

    fn write(&mut self, slot: Slot, value: Secrecy) {
        // The card that these came from can no longer be looked at.
        let earlier = self.slots.iter_mut().flatten().chain(self.conditions.iter_mut().map(|(_, secrecy)| secrecy));
        earlier
            .filter(|earlier| earlier.sources.contains(&slot) || earlier.deck_owner == Some(slot))
            .for_each(|earlier| *earlier = SECRET);
        self.slots[slot] = Some(self.here(value));
    }

    fn of(&self, operand: Operand) -> Secrecy {
        match operand {
            Operand::Const(_) => Secrecy::default(),
            Operand::Local(slot) => self.slots[slot].clone().unwrap_or(SECRET),
            Operand::Expr(expr) => self.of_id(expr),
        }
    }

    fn of_id(&self, expr: ExprId) -> Secrecy {
        self.of_expr(&self.program.exprs[expr])
    }

    fn of_expr(&self, expr: &Expr) -> Secrecy {
        let is_public = |zone: &Expr| matches!(zone.ty, Type::Zone(Some(zone)) if self.program.is_always_public(zone));
        match (expr.op, &expr.args[..]) {
            (Op::Local(slot), _) => match self.slots.get(slot) {
                Some(Some(known)) => known.clone(),
                _ if holds_cards(&expr.ty) => of_card_in(slot),
                _ => SECRET,
            },
            (Op::Len | Op::IsEmpty, [cards]) if matches!(cards.op, Op::Cards | Op::Every) => {
                self.of_expr(&cards.args[0])
            }
            (op, [zone, ..]) if op.reads() == Reads::Cards && !is_public(zone) => SECRET,
            (Op::ChosenDeck, [owner, ..]) if !self.open_lists => match owner.op {
                Op::Local(slot) => Secrecy { deck_owner: Some(slot), ..self.of_expr(owner) },
                _ => SECRET,
            },
            (Op::Read(property), _) if self.hidden.contains(&property) || holds_cards(&expr.ty) => SECRET,
            (_, args) => args.iter().fold(Secrecy::default(), |all, arg| both(all, self.of_expr(arg))),
        }
    }

    /// What decides how many cards there are and in which zone, which is all that the log tells onlookers of them.
    fn whereabouts(&self, cards: Operand) -> Secrecy {
        let Operand::Expr(cards) = cards else { return Secrecy { sources: Vec::new(), ..self.of(cards) } };
        let mut cards = &self.program.exprs[cards];
        while let Op::AsList | Op::First | Op::Last | Op::TakeFirst | Op::TakeLast = cards.op {
            cards = &cards.args[0];
        }
        match cards.op {
            Op::Cards | Op::Every => self.of_expr(&cards.args[0]),
            Op::Local(_) => Secrecy { sources: Vec::new(), ..self.of_expr(cards) },
            _ => self.of_expr(cards),
        }
    }
}
