//! What is printed on a card, and what is stored for it or for any other holder of a tracker.

use super::{Env, env};
use crate::generator::Generator;
use crate::interface::Fault;
use crate::memory::{card_at, each_member, field, instance_of, kind_of, list, part, place_of, variable};
use crate::wasm::{self, Field, Val, Var, choose, when};
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::ids::{DomainId, PropertyId};
use cardwright_ir::program::{OWNER, Spots, Storage};
use cardwright_ir::value::{NONE, Place, Tag, Value};

/// An expression of printed fields becomes a table if its size times the number of kinds is no more than this.
const MOST_TABULATED: usize = 20_000;

impl<'p> Generator<'p> {
    pub fn face_of(&self, card: Val) -> Val {
        if self.is_tabulating.get() { card } else { part!(card_at(card), Card.face).get() }
    }

    /// The kind that a card id names.
    pub fn kind(&self, id: Val) -> Val {
        let kind = self.expect(Tag::Symbol, id);
        when(kind.ge(self.program.kinds.len()), || self.fail(Fault::UnknownCard, [id, Val::ZERO]));
        kind
    }

    pub fn printed(&self, property: PropertyId, kind: Val) -> Val {
        let declared = &self.program.properties[property];
        let Storage::Field(column) = declared.storage else { return declared.initial.into() };
        let values = &self.program.fields[column];
        self.lookup(("field", column), values.len(), kind, |kind| values[kind])
    }

    /// The kind that is a card's other face, or -1.
    pub fn back_of(&self, kind: Val) -> Val {
        let kinds = &self.program.kinds;
        self.lookup(("backs", 0), kinds.len(), kind, |kind| kinds[kind].back.map_or(-1, Value::from))
    }

    pub(super) fn acts_as(&self, card: Val, wanted: usize) -> Val {
        let (kind, face) = (kind_of(card), self.face_of(card));
        if !self.facts.changes_faces {
            return kind.eq(wanted);
        }
        // A flipped card goes by the name of its back, and a copy keeps its own.
        face.eq(wanted) | (kind.eq(wanted) & self.back_of(kind).ne(face))
    }

    pub fn card_variable(&self, card: Val, offset: usize) -> Field {
        crate::memory::word_after(list!(card_vars).at(card * self.program.initial_card_vars.len()), offset)
    }

    /// A tracker's variable.
    pub fn address(&self, storage: Storage, subject: Val) -> Field {
        match storage {
            Storage::Game(offset) | Storage::Field(offset) => variable(offset),
            Storage::Player(offset) => variable(offset).at(self.expect(Tag::Player, subject)),
            Storage::Team(offset) => variable(offset).at(self.team(subject)),
            Storage::Cell(offset) => {
                let (x, y) = self.coordinates(subject);
                variable(offset).at(y * self.program.grid.0 + x)
            }
            Storage::Card(offset) => self.card_variable(self.expect(Tag::Card, subject), offset),
        }
    }

    /// A tracker or a field, before modifiers.
    pub fn stored(&self, property: PropertyId, subject: Val) -> Val {
        match self.program.properties[property].storage {
            Storage::Field(_) => self.printed(property, self.face_of(self.expect(Tag::Card, subject))),
            storage => self.address(storage, subject).get(),
        }
    }

    pub fn store(&self, storage: Storage, subject: Val, value: Val) {
        self.address(storage, subject).set(value);
        if let Storage::Card(offset) = storage {
            field!(regs.written_card_vars).set_bits(1u64 << (offset % 64));
            if self.program.zones.iter().any(|zone| matches!(zone.spots, Spots::Piles(_))) {
                field!(regs.has_uneven_piles).set_bits((place_of(subject.index()) >> 16).ne(Place::WHOLE));
            }
        }
    }

    /// The player whose zone a card is in, or else its owner.
    pub fn controller(&self, card: Val) -> Val {
        let instances = &self.program.instances;
        let player = |instance: usize| instances.get(instance).map(|it| it.holder).filter(|&it| Tag::Player.is(it));
        let position = instance_of(card).min(instances.len());
        let holder =
            self.lookup(("players by instance", 0), instances.len() + 1, position, |it| player(it).unwrap_or(NONE));
        if self.program.properties[OWNER].modifiers.is_empty() {
            return holder.eq(NONE).select(self.card_variable(card, 0).get(), holder);
        }
        choose(holder.eq(NONE), || self.read(OWNER, card.tagged(Tag::Card)), || holder)
    }

    /// In a run of masks, the set of the cards whose field has this value. It is negative if none could have it.
    pub fn mask_of(&self, first: Val, domain: DomainId, symbol: &'p Expr, env: &Env) -> Val {
        let position = self.numbered_symbol(domain, symbol, self.program.domains[domain].values.len() as Value, env);
        position.lt(0).select(-1, first + self.program.zone_sets + position)
    }

    /// Reads a table by face, if an expression depends only on what is printed on one card and is worth one.
    pub(super) fn tabulated(&self, expr: &'p Expr, env: &Env) -> Option<Val> {
        let kinds = self.program.kinds.len();
        let is_scalar = matches!(expr.ty, Type::Integer | Type::Bool | Type::Symbol(_));
        if !is_scalar || self.is_tabulating.get() || matches!(expr.op, Op::Read(_)) {
            return None;
        }
        let mut subject = None;
        if !self.reads_only_print(expr, &mut subject) || expr.size() * kinds > MOST_TABULATED {
            return None;
        }
        let subject = subject.filter(|&subject| env::free_variables(self.program, expr) == [subject])?;
        let (key, mut values) = (("printed expression", std::ptr::from_ref(expr).addr()), Some(Vec::new()));
        if !self.has_table(key) {
            let unpaid = self.unpaid.get();
            self.is_tabulating.set(true);
            let for_kind = |kind| wasm::constant(|| self.value(expr, &Env::of([(subject, Tag::Card.of(kind).into())])));
            values = (0..kinds).map(for_kind).collect();
            self.is_tabulating.set(false);
            self.unpaid.set(unpaid);
        }
        // One that fails for some kind, or that loops, is worked out in play.
        let values = values?;
        let card = self.at(first_read(expr).span, || self.expect(Tag::Card, env.get(subject)));
        Some(self.lookup_in(key, self.face_of(card), || values))
    }

    /// Whether it reads a field that nothing modifies.
    pub(super) fn is_printed(&self, expr: &Expr) -> bool {
        let Op::Read(field) = expr.op else { return false };
        let declared = &self.program.properties[field];
        matches!(declared.storage, Storage::Field(_)) && declared.modifiers.is_empty()
    }

    /// Whether all that it reads of a state are unmodified fields of the card in one variable.
    fn reads_only_print(&self, expr: &Expr, subject: &mut Option<Op>) -> bool {
        match expr.op {
            Op::Read(_) => {
                let card = expr.args[0].op;
                self.is_printed(expr)
                    && matches!(card, Op::Local(_) | Op::Temp(_))
                    && *subject.get_or_insert(card) == card
            }
            // A variable that stands bare may be the card itself, being tested for none.
            Op::Local(_) | Op::Temp(_) => !matches!(expr.ty, Type::Card | Type::Target),
            op => op.is_stateless() && expr.args.iter().all(|arg| self.reads_only_print(arg, subject)),
        }
    }

    /// A list with four values for each source of mana: its card, its entry, what it gives and how much.
    pub(super) fn mana_sources(&self, unusable: Val, env: &Env) -> Val {
        let slots = env::slots_of_mana(self.program);
        let args = Vec::from_iter(slots.iter().map(|&slot| env.get(slot)).chain([unusable]));
        let function = self.declare(("mana sources", [0; 4]), args.len(), move |this, params| {
            let (env, unusable) = (Env::of(slots.into_iter().zip(params.iter().copied())), params[params.len() - 1]);
            let all = &this.program.mana.sources;
            let lists = Vec::from_iter(all.iter().map(|sources| this.expression(sources.cards, &env)));
            let most = lists.iter().fold(Val::ZERO, |most, &cards| most + crate::memory::len_of(cards));
            this.spend(most);
            this.collect(most * 4, |add| {
                for (entry, (sources, &cards)) in all.iter().zip(&lists).enumerate() {
                    each_member(cards, |card, _| {
                        when(this.list_contains(unusable, card).is_zero(), || {
                            let env = env.with_temp(0, card);
                            let (gives, count) = (this.expression(sources.gives, &env), Var::new(0));
                            let is_colours = gives.ne(0) & gives.ne(NONE) & gives.is(Tag::Symbol).is_zero();
                            when(is_colours, || count.set(this.expression(sources.count, &env)));
                            [card, entry.into(), gives, count.get()].into_iter().for_each(add);
                        });
                    });
                }
            })
        });
        wasm::call(function, &args)
    }
}

fn first_read(expr: &Expr) -> &Expr {
    let reads = |arg: &&Expr| arg.any(&|part| matches!(part.op, Op::Read(_)));
    expr.args.iter().find(reads).filter(|_| !matches!(expr.op, Op::Read(_))).map_or(expr, first_read)
}
