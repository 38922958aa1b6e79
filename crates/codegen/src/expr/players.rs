//! Seats and sides.

use crate::generator::Generator;
use crate::interface::Query;
use crate::memory::{each_member, field};
use crate::wasm::{Val, Var, choose, for_range, leave_if, repeat};
use cardwright_ir::expr::Expr;
use cardwright_ir::value::{NONE, Tag, Value, index};

impl Generator<'_> {
    /// The seats that are out, as bits.
    pub fn out(&self) -> Val {
        if self.facts.eliminates { field!(regs.out).get() } else { Val::ZERO }
    }

    pub fn still_in(&self) -> Val {
        !self.out() & self.program.everyone()
    }

    /// Whether this is a player who has left a game that goes on.
    pub fn is_silenced(&self, player: Val) -> Val {
        if self.facts.eliminates { player.is(Tag::Player) & field!(regs.silenced).get().bit(player) } else { Val::ZERO }
    }

    /// A team, or a player's team.
    pub fn team(&self, value: Val) -> Val {
        choose(value.is(Tag::Team), || value.index(), || self.side_of_seat(self.expect(Tag::Player, value)))
    }

    fn side_of_seat(&self, seat: Val) -> Val {
        match self.program.sides {
            sides if sides == self.program.players => seat,
            sides if sides.is_power_of_two() => seat & (sides - 1),
            sides => seat % sides,
        }
    }

    /// The seats on the side of a seat, or on the side with that number, as bits.
    pub fn side(&self, seat: Val) -> Val {
        let program = self.program;
        self.lookup(("sides", 0), program.players, seat, |seat| program.side(seat % program.sides).into())
    }

    /// The seats of a list of players or teams, as bits.
    pub fn seats_of(&self, list: Val) -> Val {
        let seats = Var::new(0);
        each_member(list, |member, _| {
            let of_player = || Val::ONE << self.expect(Tag::Player, member);
            seats.set(seats.get() | choose(member.is(Tag::Team), || self.side(member.index()), of_player));
        });
        seats.get()
    }

    /// Any number names a seat, counting round the table.
    pub(super) fn seat_numbered(&self, number: Val) -> Val {
        let players = self.program.players;
        if players.is_power_of_two() {
            return number & (players - 1);
        }
        let rest = number % players;
        rest.lt(0).select(rest + players, rest)
    }

    /// The seat of a number that is less than twice the number of players.
    pub fn wrapped(&self, number: Val) -> Val {
        let players = self.program.players;
        if players.is_power_of_two() {
            number & (players - 1)
        } else {
            number.lt(players).select(number, number - players)
        }
    }

    /// The seat this many places on, not counting those who are out.
    pub fn left(&self, seat: Val, places: Val) -> Val {
        let with_all_in = || match places.known() {
            Some(places) => self.wrapped(seat + places.rem_euclid(self.program.players as Value)),
            None => self.seat_numbered(seat + places),
        };
        let past_those_out = || {
            self.shared(("left", []), [seat, places], |this, [seat, places]| {
                let (still_in, at) = (this.still_in(), Var::new(seat));
                leave_if(places.is_zero(), seat);
                let step = places.gt(0).select(1, this.program.players - 1);
                for_range(0, (places.abs() - 1) % still_in.count_ones() + 1, |_, _| {
                    repeat(|again| {
                        at.set(this.wrapped(at.get() + step));
                        again.jump_if(still_in.bit(at.get()).is_zero());
                    });
                });
                at.get()
            })
        };
        choose(self.out().ne(0) & self.still_in().ne(0), past_those_out, with_all_in)
    }

    /// Some seats as bits, turned so that bit 0 is this seat's.
    pub fn seen_from(&self, seat: Val, seats: Val) -> Val {
        ((seats | (seats << self.program.players)) >> seat) & self.program.everyone()
    }

    pub fn opponents(&self, seat: Val) -> Val {
        self.still_in() & !self.side(seat)
    }

    pub(super) fn opponent(&self, seat: Val) -> Val {
        match (self.program.players, self.program.sides) {
            (_, 1) => NONE.into(),
            (2, _) => (seat ^ 1).tagged(Tag::Player),
            _ => {
                // Once all opponents are out there is still one to name, for the payoffs.
                let standing = self.opponents(seat);
                let against = standing.is_zero().select(!self.side(seat) & self.program.everyone(), standing);
                self.wrapped(seat + self.seen_from(seat, against).lowest_bit()).tagged(Tag::Player)
            }
        }
    }

    pub(super) fn chosen_deck(&self, seat: Val, part: Option<&Expr>) -> Val {
        let part = part.and_then(Expr::constant).map(|part| &self.program.symbols[index(part)]);
        let part = self.program.deck_parts.iter().position(|known| Some(known) == part);
        self.query(Query::ChosenDeck, &[seat + part.map_or(0, |part| (1 + part) * self.program.players)])
    }
}
