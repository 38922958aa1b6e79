//! The one path by which properties are read.

use super::Listed;
use crate::generator::Generator;
use crate::interface::{ABSENT, Fault, Query};
use crate::memory::{field, kind_of, list, variable};
use crate::state::DEEPEST_MODIFIER;
use crate::wasm::{Field, Val, Var, choose, for_bits, leave_if, stack_words, switch, when};
use cardwright_ir::expr::{Arithmetic, Expr, Op, Type};
use cardwright_ir::hints::Tabled;
use cardwright_ir::ids::PropertyId;
use cardwright_ir::instr::SELF;
use cardwright_ir::program::{Layer, Modifier, OWNER, Property, Source, Storage, TYPE};
use cardwright_ir::value::{Tag, Value};

/// With more modifiers of one value than this, each has a function of its own, which is made only if some card has it.
const MOST_INLINED: usize = 24;

/// A number that is in one of the function's variables, or on the stack where other functions must reach it.
#[derive(Clone, Copy)]
enum Total {
    Local(Var),
    Shared(Field),
}

impl Total {
    fn get(self) -> Val {
        match self {
            Total::Local(variable) => variable.get(),
            Total::Shared(field) => field.get(),
        }
    }

    fn set(self, value: impl Into<Val>) {
        match self {
            Total::Local(variable) => variable.set(value),
            Total::Shared(field) => field.set(value),
        }
    }
}

/// What the modifiers of one value have come to so far, layer by layer.
struct Layers<'p> {
    property: &'p Property,
    /// Where it is on the stack.
    address: Val,
    /// The value that was set, and how old its setter is. Of two, the newer wins.
    set: Total,
    set_at: Total,
    added: Total,
    removed: Total,
    /// For a set that is both added to and taken from: how old the last to change each member is.
    changed_at: Option<Field>,
    factor: Total,
    least: Total,
    most: Total,
    /// For a condition, "can't" wins over any "can".
    is_forbidden: Total,
}

impl<'p> Layers<'p> {
    const TOTALS: usize = 8;

    fn new(property: &'p Property, stored: Val) -> Layers<'p> {
        let is_shared = property.modifiers.len() > MOST_INLINED;
        let layers = Layers::at(
            property,
            if is_shared || Layers::are_aged(property) { stack_words(Layers::TOTALS + 64) } else { Val::ZERO },
        );
        layers.set.set(stored);
        [layers.set_at, layers.added, layers.removed, layers.is_forbidden].into_iter().for_each(|total| total.set(0));
        layers.factor.set(1);
        layers.least.set(Value::MIN);
        layers.most.set(Value::MAX);
        layers
    }

    fn at(property: &'p Property, address: Val) -> Layers<'p> {
        let is_shared = property.modifiers.len() > MOST_INLINED;
        let total =
            |word| if is_shared { Total::Shared(Field::word(address, word)) } else { Total::Local(Var::new(0)) };
        let totals: [Total; Layers::TOTALS] = std::array::from_fn(total);
        let [set, set_at, added, removed, factor, least, most, is_forbidden] = totals;
        let changed_at = Layers::are_aged(property).then(|| Field::word(address, Layers::TOTALS));
        Layers { property, address, set, set_at, added, removed, changed_at, factor, least, most, is_forbidden }
    }

    fn are_aged(property: &Property) -> bool {
        property.has_layer(Layer::Add) && property.has_layer(Layer::Without)
    }

    fn add(&self, generator: &Generator<'_>, layer: Layer, stamp: Val, amount: Val) {
        if self.property.ty == Type::Bool {
            self.is_forbidden.set(self.is_forbidden.get() | amount.is_zero());
        }
        match layer {
            Layer::Set => {
                self.set.set(stamp.ge(self.set_at.get()).select(amount, self.set.get()));
                self.set_at.set(self.set_at.get().max(stamp));
            }
            Layer::Add if self.property.ty == Type::Integer => {
                self.added.set(generator.arithmetic(Arithmetic::Add, self.added.get(), amount));
            }
            Layer::Add => self.change_members(self.added, self.removed, stamp, amount),
            Layer::Without => self.change_members(self.removed, self.added, stamp, amount),
            Layer::Multiply => self.factor.set(generator.arithmetic(Arithmetic::Multiply, self.factor.get(), amount)),
            Layer::AtLeast => self.least.set(self.least.get().max(amount)),
            Layer::AtMost => self.most.set(self.most.get().min(amount)),
        }
    }

    /// Adding to and taking from a set are one layer, so that the newer of the two wins.
    fn change_members(&self, into: Total, out_of: Total, stamp: Val, members: Val) {
        let Some(changed_at) = self.changed_at else { return into.set(into.get() | members) };
        for_bits(members, |member, _| {
            let is_fresh = (into.get() | out_of.get()).bit(member).is_zero();
            when(is_fresh | stamp.ge(changed_at.at(member).get()), || {
                changed_at.at(member).set(stamp);
                into.set(into.get() | (Val::ONE << member));
                out_of.set(out_of.get() & !(Val::ONE << member));
            });
        });
    }

    fn result(&self, generator: &Generator<'_>) -> Val {
        let mut value = self.set.get();
        if self.property.ty != Type::Integer {
            value = (value | self.added.get()) & !self.removed.get();
        } else if self.property.has_layer(Layer::Add) {
            value = generator.arithmetic(Arithmetic::Add, value, self.added.get());
        }
        if self.property.has_layer(Layer::Multiply) {
            value = generator.arithmetic(Arithmetic::Multiply, value, self.factor.get());
        }
        if self.property.has_layer(Layer::AtLeast) || self.property.has_layer(Layer::AtMost) {
            value = value.max(self.least.get()).min(self.most.get());
        }
        if self.property.ty == Type::Bool { self.is_forbidden.get().select(0, value) } else { value }
    }
}

impl<'p> Generator<'p> {
    /// Reads a property as the rules see it.
    pub fn read(&self, id: PropertyId, subject: Val) -> Val {
        let (property, stored) = (&self.program.properties[id], self.stored(id, subject));
        if property.modifiers.is_empty() {
            return stored;
        }
        let modified = || {
            let subject = self.as_modified(property, subject);
            self.late(("modified", [id]), [subject, stored], move |this, [subject, stored]| {
                this.modified(id, subject, stored)
            })
        };
        let Some(table) = self.table_of(id) else { return modified() };
        let position = || self.row(table) * self.program.kinds.len() + kind_of(subject.index());
        choose(self.is_tabled(), || self.lookup_in(("tabled", id), position(), || table.values.concat()), modified)
    }

    /// A team's modifier is given the team, where the reader may name a player.
    fn as_modified(&self, property: &Property, subject: Val) -> Val {
        if let Storage::Team(_) = property.storage { self.team(subject).tagged(Tag::Team) } else { subject }
    }

    fn table_of(&self, property: PropertyId) -> Option<&'p Tabled> {
        self.program.hints.tabled_fields.get(property)?.as_ref()
    }

    /// Whether the tables of modified fields hold now. They do not say which rules applied, and know nothing of copies.
    pub fn is_tabled(&self) -> Val {
        let load = |is_possible: bool, flag: Field| if is_possible { flag.get() } else { Val::ZERO };
        let in_the_way = load(self.is_watched, field!(scratch.notes_goals))
            | load(self.facts.changes_faces, field!(regs.has_changed_faces))
            | load(self.facts.has_state_rules, list!(moment.readings).len);
        in_the_way.is_zero()
    }

    fn row(&self, table: &Tabled) -> Val {
        let position = self.position(table.domain, variable(table.variable).get());
        position.lt(0).select(table.values.len() - 1, position)
    }

    pub fn has_tabled_masks(&self, field: &Expr) -> bool {
        matches!(field.op, Op::Read(id) if self.table_of(id).is_some_and(|table| table.masks.is_some()))
    }

    /// As `mask_of`, for a field that `has_tabled_masks`.
    pub fn tabled_mask(&self, field: &Expr, symbol: &'p Expr, env: &crate::expr::Env) -> Val {
        let Op::Read(id) = field.op else { return Val::from(-1) };
        let Some((table, (first, domain))) = self.table_of(id).and_then(|table| Some((table, table.masks?))) else {
            return Val::from(-1);
        };
        self.mask_of(self.row(table) * (self.program.domains[domain].values.len() + 1) + first, domain, symbol, env)
    }

    /// Whether working a modifier out may need another modified value, and so perhaps itself.
    fn is_nesting(&self, modifier: &Modifier) -> bool {
        let (program, rule) = (self.program, &self.program.rules[modifier.rule]);
        let is_modified = |property: PropertyId| !program.properties[property].modifiers.is_empty();
        let reads = |part: &Expr| match part.op {
            Op::Read(property) => is_modified(property),
            Op::Controller => is_modified(OWNER),
            Op::Accepts => is_modified(TYPE),
            op => matches!(op, Op::Payment(_)),
        };
        let holders = if let Source::Cards(cards) = rule.source { Some(cards) } else { None };
        let mut exprs = holders.into_iter().chain(rule.condition).chain(modifier.steps.iter().map(|step| step.1));
        holders.is_some() && is_modified(OWNER) || exprs.any(|expr| program.exprs[expr].any(&reads))
    }

    fn modified(&self, id: PropertyId, subject: Val, stored: Val) -> Val {
        let (property, depth) = (&self.program.properties[id], list!(scratch.modifying).count());
        if self.facts.has_state_rules && matches!(property.storage, Storage::Field(_) | Storage::Card(_)) {
            when(list!(moment.readings).count().ne(0) & depth.is_zero(), || {
                let earlier = self.query(Query::EarlierReading(id), &[subject, stored]);
                leave_if(earlier.ne(ABSENT), earlier);
            });
        }
        // The state stands still while a value is worked out, so what its modifiers read is worked out once.
        let is_remembered = property.modifiers.iter().any(|modifier| self.is_nesting(modifier));
        if is_remembered {
            self.fail_if(depth.gt(DEEPEST_MODIFIER), Fault::TooCostly);
            self.spend(depth);
            crate::wasm::branch(
                depth,
                || {
                    let earlier = self.query(Query::Recall(id), &[subject]);
                    leave_if(earlier.ne(ABSENT), earlier);
                },
                || field!(scratch.knows_nested_reads).set(0),
            );
        }
        let layers = Layers::new(property, stored);
        self.apply_modifiers(id, subject, Some(&layers));
        let value = layers.result(self);
        when(depth.ne(0) & is_remembered, || _ = self.query(Query::Remember(id), &[subject, value]));
        value
    }

    /// Adds to the layers what each holder of each modifier does to a value. With none, it tells the engine instead.
    fn apply_modifiers(&self, id: PropertyId, subject: Val, layers: Option<&Layers<'_>>) {
        let (count, is_told) = (self.program.properties[id].modifiers.len(), layers.is_none());
        self.each_due(self.due(Listed::Modifiers(id), subject), |position, _| {
            if count <= MOST_INLINED {
                return switch(position, 0..count, |position| self.apply_modifier(id, position, subject, layers));
            }
            let args = [subject, layers.map_or(Val::ZERO, |layers| layers.address)];
            let family = ("modifier", [id.index(), is_told.into()]);
            self.late_one_of(family, position, 0..count, args, move |this, position, [subject, address]| {
                let layers = (!is_told).then(|| Layers::at(&this.program.properties[id], address));
                this.apply_modifier(id, position, subject, layers.as_ref());
                Val::ZERO
            });
        });
    }

    fn apply_modifier(&self, id: PropertyId, position: usize, subject: Val, layers: Option<&Layers<'_>>) {
        let (modifier, modifying) = (&self.program.properties[id].modifiers[position], list!(scratch.modifying));
        let apply = || {
            self.each_holder_of_modifier(modifier.rule, subject, |holder| {
                for &(layer, expr) in &modifier.steps {
                    let amount = self.scratch(|| self.expression(expr, &holder.env));
                    match layers {
                        Some(layers) => layers.add(self, layer, holder.stamp, amount),
                        None => {
                            _ = self
                                .query(Query::Contribution(layer, expr), &[holder.env.slot(SELF), holder.stamp, amount])
                        }
                    }
                }
            });
        };
        if !self.is_nesting(modifier) {
            return apply();
        }
        let is_under_way = self.finds(|found| modifying.each(|rule, end| found(rule.get().eq(modifier.rule), end)));
        when(is_under_way.is_zero(), || {
            modifying.grow().set(modifier.rule);
            apply();
            modifying.len.add(-1);
        });
    }

    pub fn explain(&self, id: PropertyId, subject: Val) {
        let subject = self.as_modified(&self.program.properties[id], subject);
        field!(scratch.knows_nested_reads).set(0);
        self.apply_modifiers(id, subject, None);
    }
}
