//! Turns out of the usual order: extra ones, missed ones, and secret ones that are planned first.

use crate::context::Compiler;
use crate::emit::{and, arithmetic, compare, concat, is_empty, not};
use cardwright_engine::LogKind;
use cardwright_format::Expression;
use cardwright_ir::expr::{Arithmetic, Comparison, Expr, Op, Type};
use cardwright_ir::ids::{MenuId, PropertyId};
use cardwright_ir::instr::{Instr, ME, Template, TemplatePart};
use cardwright_ir::program::Storage;

impl Compiler<'_> {
    fn extra_turns(&mut self) -> PropertyId {
        self.bookkeeping("extra_turns", Type::Player.list(), Storage::Game)
    }

    fn turns_to_miss(&mut self) -> PropertyId {
        self.bookkeeping("turns_to_miss", Type::Integer, Storage::Player)
    }

    /// The effects `extra_turn` and `skip_turn`.
    pub fn queue_turns(&mut self, who: &Option<Expression>, are_extra: bool) -> Option<()> {
        let me = self.listed(self.me())?;
        let players = self.typed_or(who, me)?;
        if are_extra {
            let queue = self.extra_turns();
            self.set_global(queue, concat(self.global(queue), players));
        } else {
            let missed = self.turns_to_miss();
            self.for_each(players, |this, player| this.add_to(missed, player, this.integer(1)));
        }
        Some(())
    }

    fn log_of_me(&mut self, words: &str) {
        let parts = vec![TemplatePart::Value(self.expr_id(self.me())), TemplatePart::Text(words.into())];
        self.emit(Instr::Log(LogKind::Effect, Template(parts)));
    }

    /// Emits the turn of `me`, unless they miss it, and then the extra turns that wait, while `goes_on` holds. One of those
    /// is lost if its player is out, or fails `takes_part`. `me` is put back, so that the order resumes.
    pub fn with_queued_turns(&mut self, goes_on: Option<Expr>, takes_part: Option<Expr>, turn: impl FnOnce(&mut Self)) {
        if !self.mentioned.contains("extra_turn") {
            return self.unless_missed(turn);
        }
        self.block(|this| {
            let (queue, me, top) = (this.extra_turns(), this.hold(this.me()), this.label());
            this.unless_missed(turn);
            let next = this.label();
            let waits = goes_on.into_iter().fold(not(is_empty(this.global(queue))), and);
            this.only_if(Some(waits), |this| {
                this.store(ME, this.global(queue).then(Op::First, [], Type::Player));
                this.set_global(queue, this.global(queue).then(Op::Skip, [this.integer(1)], Type::Player.list()));
                let is_in = not(this.me().then(Op::IsOut, [], Type::Bool));
                this.only_if(Some(takes_part.into_iter().fold(is_in, and)), |this| {
                    this.log_of_me(" takes an extra turn");
                    this.emit(Instr::Jump(top));
                });
                this.emit(Instr::Jump(next));
            });
            this.store(ME, me);
        });
    }

    fn unless_missed(&mut self, turn: impl FnOnce(&mut Self)) {
        if !self.mentioned.contains("skip_turn") {
            return turn(self);
        }
        let missed = self.turns_to_miss();
        let plays = self.jump_unless(Some(compare(Comparison::More, self.read(missed, self.me()), self.integer(0))));
        self.set_silently(
            missed,
            self.me(),
            arithmetic(Arithmetic::Subtract, self.read(missed, self.me()), self.integer(1)),
        );
        self.log_of_me(" misses a turn");
        let done = self.emit_open(Instr::Jump(0));
        self.land(plays);
        turn(self);
        self.land([done]);
    }

    /// Has the players plan, and then makes their moves. Any whom the order leaves out follow the others.
    pub fn secret_turns(
        &mut self,
        menu: MenuId,
        players: Expr,
        order: &Option<Expression>,
        direction: i64,
    ) -> Option<()> {
        let players = self.operand(players);
        self.emit(Instr::AskPlans { menu, players });
        let usual = self.round_the_table(self.me(), direction)?;
        let order = self.optional(order, &usual.ty)?.map_or(usual.clone(), |order| concat(order, usual));
        self.as_player(order, |this| {
            let (found, top) = (this.slot(), this.label());
            this.emit(Instr::FollowPlan { menu, found });
            this.only_if(Some(this.local(found, Type::Bool)), |this| {
                this.settle();
                this.emit(Instr::Jump(top));
            });
        });
        Some(())
    }
}
