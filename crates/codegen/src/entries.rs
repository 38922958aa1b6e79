//! The modules of a game, each with the entries by which the engine calls it.

use crate::expr::Env;
use crate::facts::Facts;
use crate::generator::{Generator, Included, Late};
use crate::interface::{EXPRESSIONS_IN_A_PART, Entry, HOST_ARGUMENTS, Part, Site};
use crate::memory::{field, list, members_of};
use crate::picks::{Goal, Mark};
use crate::tables::Tables;
use crate::wasm::{self, Val, leave_if, switch, switch_value};
use cardwright_ir::Program;
use cardwright_ir::expr::Expr;
use cardwright_ir::ids::ExprId;
use cardwright_ir::value::{Tag, Value};
use std::cell::RefCell;
use std::sync::Arc;

pub struct Module {
    pub bytes: Vec<u8>,
    /// The bytes of its largest function.
    pub largest: usize,
    pub sites: Vec<Site>,
    /// The families of the functions that it has left out.
    pub lates: Vec<Late>,
}

/// Which module is wanted.
pub struct Request<'r> {
    pub part: Part,
    pub width: usize,
    /// The expression of `Part::Lone`. If it reads no state, the program may be unfinished.
    pub lone: Option<&'r Expr>,
    /// The family of `Part::Late`.
    pub late: Option<&'r Late>,
    pub included: &'r Included,
    /// Whether it is to be quick to run, rather than quick to compile.
    pub is_for_speed: bool,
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
            Part::Expressions { .. } => &[Evaluate, TestCards],
            Part::Lone(_) | Part::Late { .. } => &[Evaluate],
        }
    }

    pub fn is_watched(self) -> bool {
        matches!(self, Part::Play { is_watched } | Part::Reading { is_watched } | Part::Expressions { is_watched, .. } | Part::Late { is_watched, .. } if is_watched)
    }
}

pub fn generate<'p>(program: &'p Program, request: &Request<'p>, tables: &'p RefCell<Tables>) -> Module {
    let &Request { part, width, lone, late, included, is_for_speed } = request;
    let is_constant = lone.is_some_and(|expr| !expr.any(&|part| !part.op.is_stateless()));
    let facts = if is_constant {
        Arc::default()
    } else {
        tables.borrow().facts.get_or_init(|| Facts::of(program).into()).clone()
    };
    let generator = Generator::new(program, &facts, included, width, part.is_watched(), tables);
    generator.declare(("entry", [0; 4]), 1 + HOST_ARGUMENTS, move |this, params| {
        let (entries, args) = (part.entries(), std::array::from_fn(|position| params[1 + position]));
        switch_value(params[0], entries.iter().map(|&entry| entry as usize), |number| {
            let entry = entries.iter().copied().find(|&entry| entry as usize == number).unwrap_or(entries[0]);
            match (lone, late, part) {
                (Some(expr), ..) => this.whole_value(expr, &Env::in_frame(args[1])),
                (_, Some(late), Part::Late { member: (_, id), .. }) => this.enter_late(late, id),
                _ => this.shared(("entries", [number]), args, move |this, args| this.entry(part, entry, args)),
            }
        })
    });
    let (bytes, largest) = wasm::module(
        std::iter::from_fn(|| generator.next_function()),
        if is_for_speed { 0 } else { 1 + HOST_ARGUMENTS },
    );
    let (sites, lates) = generator.take_sites();
    Module { bytes, largest, sites, lates }
}

/// The value of an expression that reads no state, if it can be had without running anything.
pub fn fold(program: &Program, expr: &Expr) -> Option<Value> {
    let (tables, facts) = (RefCell::default(), Facts::default());
    let generator = Generator::new(program, &facts, &Included::All, 1, false, &tables);
    wasm::constant(|| generator.value(expr, &Env::of([])))
}

fn mark(locals: Val, base: Val) -> Mark {
    Mark { locals, base, heap: list!(heap).count() }
}

impl Generator<'_> {
    fn entry(&self, part: Part, entry: Entry, [a, b, c, d]: [Val; HOST_ARGUMENTS]) -> Val {
        let program = self.program;
        let modified = program.properties.keys().filter(|&id| !program.properties[id].modifiers.is_empty());
        let done = |emit: &dyn Fn()| {
            emit();
            Val::ZERO
        };
        match entry {
            Entry::Run => self.run(),
            Entry::Answer => self.answer(a, b),
            Entry::Commit => {
                let actions =
                    Vec::from_iter(self.facts.planned.iter().flat_map(|&menu| &program.menus[menu].actions).copied());
                done(&|| self.commit_one_of(&actions, b, a, Mark { locals: c, heap: d, ..Mark::now() }))
            }
            Entry::Relocate => self.relocate_anywhere(a, b, c, d),
            Entry::Admit => self.admit(self.spot(a, None), b, c, Val::ZERO),
            Entry::AdmitCard => self.admit_card(self.spot(a, None), b, Val::ZERO),
            Entry::AnnounceCreated => done(&|| self.announce_created(a)),
            Entry::TellOfMove => done(&|| self.tell_of_move(a)),
            Entry::AddAllWitnesses => self.late(("all witnesses", []), [], |this, []| this.add_all_witnesses()),
            Entry::Payoffs => self.collect(program.players.into(), |add| {
                wasm::for_range(0, program.players, |seat, _| {
                    let env = Env::about(seat.tagged(Tag::Player));
                    add(program.payoff.map_or(a.bit(seat), |payoff| self.scratch(|| self.expression(payoff, &env))));
                });
            }),

            Entry::Follow => {
                let actions = self.facts.asked.iter().flat_map(|&menu| &program.menus[menu].actions).copied();
                field!(scratch.followed).set(0);
                self.open(b, actions, Goal::Follow, a, mark(c, d))
            }
            Entry::Resume => {
                field!(scratch.followed).set(0);
                self.at_position("resume at", a, |this, at, _| this.resume_from_position(at, Goal::Follow))
            }
            Entry::CanComplete => {
                self.at_position("complete at", a, |this, at, _| this.resume_from_position(at, Goal::Any))
            }
            Entry::NextPicks => self.next_picks_from_position(a),
            Entry::FirstPicks => self.for_the_question("first picks", [a, b, c], |this, menu, [seat, locals, base]| {
                this.first_picks(menu, seat, mark(locals, base))
            }),
            Entry::LikelyActions => self.for_the_question("likely actions", [], |this, menu, []| {
                let count = this.program.menus[menu].actions.len();
                this.collect(count.into(), |add| this.each_likely_action(menu, |action, _| add(action)))
            }),
            Entry::ListMoves => self.for_the_question("list moves", [a, b, c], |this, menu, [seat, locals, base]| {
                this.each_likely_action(menu, |action, _| {
                    crate::play::argument(0).set(action);
                    list!(scratch.picked).len.set(0);
                    leave_if(this.open_in(menu, action, Goal::All, seat, mark(locals, base)), 1);
                });
                Val::ZERO
            }),
            Entry::DrawMove => self.for_the_question("draw move", [a, b, c], |this, menu, [seat, locals, base]| {
                this.draw_move(menu, seat, mark(locals, base))
            }),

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
            Entry::Explain => done(&|| switch(a, modified.clone(), |property| self.explain(property, b))),
            Entry::Evaluate => self.evaluate(part, a, b),
            Entry::TestCards => done(&|| {
                wasm::for_range(d, list!(cards).count(), |card, _| {
                    let flag = members_of(c).at(card);
                    wasm::when(flag.get(), || {
                        flag.set(0);
                        wasm::Field { size: 8, ..field!(scratch.temps) }.set(card.tagged(Tag::Card));
                        flag.set(self.evaluate(part, a, b));
                    });
                });
            }),
        }
    }

    fn evaluate(&self, part: Part, id: Val, base: Val) -> Val {
        let first = if let Part::Expressions { run, .. } = part { run * EXPRESSIONS_IN_A_PART } else { 0 };
        let ids = (first..self.program.exprs.len().min(first + EXPRESSIONS_IN_A_PART)).map(ExprId::new);
        self.late_one_of(("evaluate", [first]), id, ids, [base], |this, id, [base]| {
            this.whole_value(&this.program.exprs[id], &Env::in_frame(base))
        })
    }
}
