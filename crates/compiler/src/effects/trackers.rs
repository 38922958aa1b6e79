//! Effects that change trackers.

use crate::context::Compiler;
use crate::emit::{member_type, negated};
use cardwright_format::definition::TrackerChange;
use cardwright_format::{Expression, Fault, Name};
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::ids::PropertyId;
use cardwright_ir::instr::{Instr, ME};
use cardwright_ir::program::Storage;

impl Compiler<'_> {
    /// What has a property. None for the game.
    pub fn holder_type(&self, property: PropertyId) -> Option<Type> {
        match self.program.properties[property].storage {
            Storage::Game(_) => None,
            Storage::Player(_) => Some(Type::Player),
            Storage::Team(_) => Some(Type::Team),
            Storage::Cell(_) => Some(Type::Cell),
            Storage::Card(_) | Storage::Field(_) => Some(Type::Card),
        }
    }

    pub fn number_tracker(&mut self, name: &Name) -> Option<PropertyId> {
        let tracker = self.tracker(name)?;
        let property = &self.program.properties[tracker];
        if property.ty == Type::Integer {
            return Some(tracker);
        }
        let message = format!("the tracker `{}` is {}, not a number", property.id, property.ty.describe());
        self.error("wrong-type", name.span, message, "change it with `set_tracker`")
    }

    /// Emits a change for each holder of a tracker that `who` names, by a value in which the holder is `it`.
    fn for_holders(
        &mut self,
        tracker: PropertyId,
        who: &Option<Expression>,
        value: impl Fn(&mut Self, &Expr) -> Option<Expr>,
        change: impl FnOnce(&mut Self, Expr, Expr),
    ) -> Option<()> {
        let body = |this: &mut Self, subject: Expr, value_ahead: Option<Expr>| {
            let value = value_ahead.or_else(|| value(this, &subject))?;
            change(this, subject, value);
            Some(())
        };
        let Some(holder) = self.holder_type(tracker) else { return body(self, self.none(), None) };
        let subjects = match who {
            Some(who) => self.one_or_list(who, holder)?,
            None if holder == Type::Card && self.scope.has_self => self.this_card(self.scope.site)?,
            None if matches!(holder, Type::Card | Type::Cell) => {
                let message = format!("`{}` belongs to each card or cell", self.program.properties[tracker].id);
                return self.error("missing-key", self.scope.site, message, "say whose, with `of`");
            }
            None => return body(self, self.me(), None),
        };
        if let Some(values) = self.values_ahead(tracker, &subjects, &value) {
            let (rest, member, ty) = (self.slot(), self.slot(), member_type(&values));
            self.store(rest, values);
            return self.for_each(subjects, |this, subject| {
                let taken = this.emit_open(Instr::Next { list: rest, member, done: 0 });
                let changed = body(this, subject, Some(this.local(member, ty)));
                this.land([taken]);
                changed
            });
        }
        let as_it = |this: &mut Self, subject: Expr| {
            // With one subject, the `it` of a `for_each` around this effect is the more useful.
            if this.bound("it").is_none() || subjects.ty.is_list() {
                this.bind("it", Some(subject.clone()));
            }
            body(this, subject, None)
        };
        if subjects.ty.is_list() { self.for_each(subjects.clone(), as_it) } else { as_it(self, subjects.clone()) }
    }

    /// Each subject's value, if one reads another's tracker. Those are worked out first, so that their order does not count.
    fn values_ahead(
        &mut self,
        tracker: PropertyId,
        subjects: &Expr,
        value: &impl Fn(&mut Self, &Expr) -> Option<Expr>,
    ) -> Option<Expr> {
        let of_each = |this: &mut Self, subject: Expr| {
            this.bind("it", Some(subject.clone()));
            let reads_another = |part: &Expr| part.op == Op::Read(tracker) && part.args[0] != subject;
            value(this, &subject).filter(|value| value.any(&reads_another))
        };
        subjects.ty.is_list().then(|| self.quietly(|this| this.map(subjects.clone(), of_each)))?
    }

    /// In "who": "players", "by": "hand.len", the hand is the acting player's every time, which is rarely what is meant.
    fn check_whose(&mut self, written: Option<&Expression>, amount: &Expr, subject: &Expr) {
        let Some((written, text)) = written.and_then(|written| Some((written, written.0.as_str()?))) else { return };
        let is_looped = self
            .builder
            .routine
            .code
            .last()
            .is_some_and(|last| matches!(last, Instr::Next { member, .. } if subject.op == Op::Local(*member)));
        let names_someone = text
            .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .any(|word| matches!(word, "me" | "it" | "opponent"));
        if is_looped
            && subject.ty == Type::Player
            && !names_someone
            && amount.any(&|part| part.op == Op::Local(ME))
            && self.is_authored(written.span())
        {
            let fault = Fault::warning(
                "whose",
                written.span(),
                "this reads the acting player's zone or tracker for each of these players",
            );
            self.report::<()>(fault.hint("write `it.` before it for each one's own, or `me.` for the acting player's"));
        }
    }

    pub(super) fn set_tracker(&mut self, tracker: &Name, to: &Expression, who: &Option<Expression>) -> Option<()> {
        let property = self.tracker(tracker)?;
        let value = |this: &mut Self, subject: &Expr| {
            let value = this.typed(to, &this.program.properties[property].ty.clone())?;
            this.check_whose(Some(to), &value, subject);
            Some(value)
        };
        self.for_holders(property, who, value, |this, subject, value| {
            let (subject, value) = (this.operand(subject), this.operand(value));
            this.emit(Instr::Set { property, subject, value, silent: false });
        })
    }

    pub(super) fn reveal_tracker(
        &mut self,
        tracker: &Name,
        who: &Option<Expression>,
        to: &Option<Expression>,
    ) -> Option<()> {
        let (property, to) = (self.tracker(tracker), self.typed_or(to, self.lists["seats"].clone()));
        let (property, to) = (property?, self.operand(to?));
        self.for_holders(
            property,
            who,
            |this, _| Some(this.none()),
            |this, subject, _| {
                let subject = this.operand(subject);
                this.emit(Instr::RevealTracker { property, subject, to });
            },
        )
    }
    pub(super) fn change_tracker(&mut self, change: &TrackerChange, sign: i64) -> Option<()> {
        if let Some(reason) = change.reason.as_ref().filter(|reason| reason.contains('{')) {
            self.complain(
                "bad-expression",
                reason.span,
                "a `reason` is plain words",
                "for words with values in them, add a `log` effect",
            );
        }
        let property = self.number_tracker(&change.tracker)?;
        let amount = |this: &mut Self, subject: &Expr| {
            let amount = this.typed_or(&change.by, this.integer(1))?;
            this.check_whose(change.by.as_ref(), &amount, subject);
            Some(amount)
        };
        self.for_holders(property, &change.who, amount, |this, subject, amount| {
            let reason = change.reason.as_ref().map_or(cardwright_ir::value::NONE, |reason| this.symbol(reason));
            this.add_for(property, subject, if sign < 0 { negated(amount) } else { amount }, reason);
        })
    }
}
