//! Sides that form in play. They are worked out afresh from `flow.side` whenever they are asked about, so a secret side
//! follows the cards of a sample.

use crate::context::Compiler;
use crate::emit::{and, arithmetic, equal, not, or};
use cardwright_format::Expression;
use cardwright_ir::expr::{Arithmetic, Expr, Extreme, Op, Type};

fn is_out(player: Expr) -> Expr {
    player.then(Op::IsOut, [], Type::Bool)
}

impl Compiler<'_> {
    pub fn declare_sides(&mut self) {
        let Some(written) = &self.definition.flow.side else { return };
        if self.program.sides != self.program.players {
            let hint = "remove `flow.side`, or make `briefing.player_mode` \"competitive\"";
            return self.complain("contradiction", written.span(), "the game's sides are already fixed", hint);
        }
        self.program.side_of = self.side_of(self.me()).map(|side| self.expr_id(side));
    }

    fn side_of(&mut self, player: Expr) -> Option<Expr> {
        let Some(written) = &self.definition.flow.side else { return Some(player.then(Op::TeamOf, [], Type::Team)) };
        let side =
            self.with_me(player, |this| this.inline("flow.side", Vec::new(), |this| this.expression(written)))?;
        if side.ty.is_list() { self.mismatch(&side, "a single value") } else { Some(side) }
    }

    /// Both players must be cheap to work out.
    pub fn on_one_side(&mut self, a: Expr, b: Expr) -> Option<Expr> {
        let side = self.side_of(a.clone())?;
        let shared = self.with_value(side, |this, side| {
            Some(and(not(this.is_none(side.clone())), equal(side, this.side_of(b.clone())?)))
        })?;
        Some(or(equal(a, b), shared))
    }

    /// The other seats, clockwise, that are or are not on a player's side, whether in or out.
    fn others(&mut self, player: Expr, are_allied: bool) -> Option<Expr> {
        self.with_value(player, |this, player| {
            let offsets = this.constant_list((1..this.program.players as i64).collect(), Type::Integer);
            let own = player.clone().then(Op::SeatNumber, [], Type::Integer);
            let seats = this.map(offsets, |_, offset| {
                Some(arithmetic(Arithmetic::Add, own, offset).then(Op::Seat, [], Type::Player))
            })?;
            this.filter(seats, |this, other| {
                this.on_one_side(player, other).map(|is| if are_allied { is } else { not(is) })
            })
        })
    }

    pub fn allies(&mut self, player: Expr) -> Option<Expr> {
        let allies = self.others(player, true)?;
        self.filter(allies, |_, other| Some(not(is_out(other))))
    }

    pub fn rivals(&mut self, player: Expr) -> Option<Expr> {
        let rivals = self.others(player, false)?;
        self.filter(rivals, |_, other| Some(not(is_out(other))))
    }

    /// Once all opponents are out there is still one to name, for the payoffs.
    pub fn first_rival(&mut self, player: Expr) -> Option<Expr> {
        let rivals = self.others(player, false)?;
        let (temp, is_out) = self.with_temp(Type::Player, |_, other| Some(is_out(other)))?;
        Some(rivals.then(Op::Least(temp, Extreme::Member), [is_out], Type::Player))
    }

    /// Winners with the rest of their sides. The engine does this for fixed teams. Each player's own payoff makes a leader.
    pub fn with_their_sides(&mut self, winners: Expr, written: Option<&Expression>) -> Option<Expr> {
        if self.definition.flow.side.is_none() || written.is_some_and(|it| it.0.as_str() == Some("leaders")) {
            return Some(winners);
        }
        let winners = self.coerce(winners, &Type::Player.list())?;
        self.with_value(winners, |this, winners| {
            this.filter(this.lists["seats"].clone(), |this, seat| {
                this.any(winners, |this, one| this.on_one_side(one, seat))
            })
        })
    }
}
