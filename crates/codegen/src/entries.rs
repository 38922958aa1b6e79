//! The modules of a game, each with the entries by which the engine calls it.

use crate::expr::Env;
use crate::facts::Facts;
use crate::generator::Generator;
use crate::interface::{EXPRESSIONS_IN_A_PART, Entry, HOST_ARGUMENTS, Part, Site};
use crate::memory::{field, list};
use crate::picks::{Goal, Mark};
use crate::tables::Tables;
use crate::wasm::{self, Val, leave_if, switch, switch_value};
use cardwright_ir::Program;
use cardwright_ir::expr::Expr;
use cardwright_ir::value::{Tag, Value};
use std::cell::RefCell;

pub struct Module {
    pub bytes: Vec<u8>,
    /// The bytes of its largest function.
    pub largest: usize,
    pub sites: Vec<Site>,
}

impl Part {
    fn entries(self) -> &'static [Entry] {
        use Entry::*;
        match self {
            Part::Play { .. } => &[
                Run,
                Answer,
                Commit,
                Relocate,
                Admit,
                AdmitCard,
                AnnounceCreated,
                TellOfMove,
                AddAllWitnesses,
                Payoffs,
            ],
            Part::Following => &[Follow, Resume, CanComplete, NextPicks, FirstPicks, LikelyActions],
            Part::Listing => &[ListMoves],
            Part::Drawing => &[DrawMove],
            Part::Masks => &[PutInMasks],
            Part::Reading { .. } => &[Read],
            Part::Explaining => &[Explain],
            Part::Expressions { .. } | Part::Lone(_) => &[Evaluate],
        }
    }

    fn is_watched(self) -> bool {
        matches!(self, Part::Play { is_watched } | Part::Reading { is_watched } | Part::Expressions { is_watched, .. } if is_watched)
    }
}

/// `lone` is the expression of `Part::Lone`. If it reads no state, the program may be unfinished.
pub fn generate(program: &Program, part: Part, lone: Option<&Expr>, width: usize, tables: &RefCell<Tables>) -> Module {
    let is_constant = lone.is_some_and(|expr| !expr.any(&|part| !part.op.is_stateless()));
    let facts = if is_constant { Facts::default() } else { Facts::of(program) };
    let generator = Generator::new(program, facts, width, part.is_watched(), tables);
    generator.declare(("entry", [0; 3]), 1 + HOST_ARGUMENTS, move |this, params| {
        let (entries, args) = (part.entries(), std::array::from_fn(|position| params[1 + position]));
        switch_value(params[0], entries.iter().map(|&entry| entry as usize), |number| {
            let entry = entries.iter().copied().find(|&entry| entry as usize == number).unwrap_or(entries[0]);
            match lone {
                Some(expr) => this.value(expr, &Env::in_frame(args[1])),
                None => this.shared(("entries", [number]), args, move |this, args| this.entry(part, entry, args)),
            }
        })
    });
    let (bytes, largest) = wasm::module(std::iter::from_fn(|| generator.next_function()));
    Module { bytes, largest, sites: generator.take_sites() }
}

/// The value of an expression that reads no state, if it can be had without running anything.
pub fn fold(program: &Program, expr: &Expr) -> Option<Value> {
    let tables = RefCell::default();
    let generator = Generator::new(program, Facts::default(), 1, false, &tables);
    wasm::constant(|| generator.value(expr, &Env::of([])))
}

impl Generator<'_> {
    fn entry(&self, part: Part, entry: Entry, [a, b, c, d]: [Val; HOST_ARGUMENTS]) -> Val {
        let program = self.program;
        let mark = |locals: Val, base: Val| Mark { locals, base, heap: list!(heap).count() };
        let for_menu = |emit: &dyn Fn(usize) -> Val| {
            switch_value(field!(regs.question.menu).get(), self.facts.asked.iter().copied(), emit)
        };
        let modified = (0..program.properties.len()).filter(|&id| !program.properties[id].modifiers.is_empty());
        let done = |()| Val::ZERO;
        match entry {
            Entry::Run => self.run(),
            Entry::Answer => self.answer(a, b),
            Entry::Commit => {
                let actions =
                    Vec::from_iter(self.facts.planned.iter().flat_map(|&menu| &program.menus[menu].actions).copied());
                done(self.commit_one_of(&actions, b, a, Mark { locals: c, heap: d, ..Mark::now() }))
            }
            Entry::Relocate => self.relocate_anywhere(a, b, c, d),
            Entry::Admit => self.admit(self.spot(a, None), b, c, Val::ZERO),
            Entry::AdmitCard => self.admit_card(self.spot(a, None), b, Val::ZERO),
            Entry::AnnounceCreated => done(self.announce_created(a)),
            Entry::TellOfMove => done(self.tell_of_move(a)),
            Entry::AddAllWitnesses => {
                let rules = program.events.iter().flat_map(|event| event.triggers.iter().chain(&event.replacements));
                done(rules.filter(|_| self.facts.has_state_rules).for_each(|&rule| self.add_witnesses(rule)))
            }
            Entry::Payoffs => self.collect(program.players.into(), |add| {
                wasm::for_range(0, program.players, |seat, _| {
                    let env = Env::about(seat.tagged(Tag::Player));
                    add(program.payoff.map_or(a.bit(seat), |payoff| self.scratch(|| self.expression(payoff, &env))));
                });
            }),

            Entry::Follow => {
                let actions = self.facts.asked.iter().flat_map(|&menu| &program.menus[menu].actions).copied();
                self.follow_one_of(actions, a, b, mark(c, d))
            }
            Entry::Resume => {
                field!(scratch.followed).set(0);
                self.at_position(|at| self.resume_from_position(at, Goal::Follow))
            }
            Entry::CanComplete => self.at_position(|at| self.resume_from_position(at, Goal::Any)),
            Entry::NextPicks => self.next_picks_from_position(a),
            Entry::FirstPicks => for_menu(&|menu| {
                self.shared(("first picks", [menu]), [a, b, c], move |this, [seat, locals, base]| {
                    this.first_picks(menu, seat, Mark { locals, base, heap: list!(heap).count() })
                })
            }),
            Entry::LikelyActions => for_menu(&|menu| {
                let count = program.menus[menu].actions.len();
                self.collect(count.into(), |add| self.each_likely_action(menu, |action, _| add(action.into())))
            }),
            Entry::ListMoves => for_menu(&|menu| {
                self.each_likely_action(menu, |action, _| {
                    crate::play::argument(0).set(action);
                    list!(scratch.picked).len.set(0);
                    leave_if(self.open(action, Goal::All, a, mark(b, c)), 1);
                });
                Val::ZERO
            }),
            Entry::DrawMove => for_menu(&|menu| self.draw_move(menu, a, mark(b, c))),

            Entry::PutInMasks => {
                let env = Env::of([]).with_temp(0, a.tagged(Tag::Card));
                for (mask, &test) in program.masks.iter().enumerate() {
                    wasm::scope(|| {
                        let passes = self.expression(test, &env);
                        let word = self.set_words((program.zone_sets + mask).into()).at(self.word_of(a));
                        word.set(word.get() & !(Val::ONE << a) | (passes << a));
                    });
                }
                Val::ZERO
            }
            Entry::Read => switch_value(a, modified, |property| self.read(property, b)),
            Entry::Explain => done(switch(a, modified, |property| self.explain(property, b))),
            Entry::Evaluate => {
                let first = if let Part::Expressions { run, .. } = part { run * EXPRESSIONS_IN_A_PART } else { 0 };
                let ids = first..program.exprs.len().min(first + EXPRESSIONS_IN_A_PART);
                switch_value(a, ids, |id| self.expression(id, &Env::in_frame(b)))
            }
        }
    }
}
