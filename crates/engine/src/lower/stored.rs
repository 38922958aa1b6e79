//! Sieves that read what is stored for each card, with no call for each: its fields and trackers that nothing modifies.

use super::Lowering;
use super::sets::{Set, Sieve};
use crate::eval::Eval;
use crate::failure::Fallible;
use crate::ir::{Comparison, Expr, Op, Temp, Type};
use crate::program::Storage;
use crate::value::{Tag, Value, index};

pub(super) fn reading_storage<const W: usize>(lowering: Lowering<'_>, card: Temp, test: &Expr) -> Option<Sieve<W>> {
    let stored = |read: &Expr| {
        let storage = lowering.unmodified(read).filter(|_| read.args[0].op == Op::Temp(card));
        storage.filter(|storage| matches!(storage, Storage::Field(_) | Storage::Card(_)))
    };
    let (stride, span) = (lowering.program.initial_card_vars.len(), test.span);
    Some(match (test.op, &test.args[..]) {
        (Op::Read(_), _) => {
            let read = stored(test)?;
            Box::new(move |eval, cards| keep(eval, cards, read, stride, |value| value != 0))
        }
        // Whether a card has taken as much as it can.
        (Op::Compare(comparison), [left, right])
            if let (Some(Storage::Field(column)), Some(Storage::Card(offset))) = (stored(left), stored(right)) =>
        {
            let holds = comparison.against(0);
            Box::new(move |eval, cards| {
                eval.spend_time(cards.len())?;
                let (by_face, core) = (&eval.program.fields[column], &*eval.core);
                let order =
                    |card: usize| by_face[core.cards[card].face as usize].cmp(&core.card_vars[card * stride + offset]);
                Ok(cards.retain(|card| holds(order(card) as Value)))
            })
        }
        (Op::Compare(comparison), [left, right]) => {
            let (read, other, comparison): (_, _, Comparison) =
                if right.reads_temp(card) { (right, left, comparison.mirrored()) } else { (left, right, comparison) };
            let read = stored(read).filter(|_| !other.reads_temp(card))?;
            let other = lowering.arg(other);
            Box::new(move |eval, cards| {
                let bound = other.get(eval).map_err(|failure| failure.at(span))?;
                keep(eval, cards, read, stride, comparison.against(bound))
            })
        }
        (Op::Contains, [players, read]) if players.ty == Type::Player.list() && !players.reads_temp(card) => {
            let read = stored(read)?;
            let players = lowering.arg(players);
            Box::new(move |eval, cards| {
                let seats = eval.scratch(|eval| {
                    let players = players.get(eval).map_err(|failure| failure.at(span))?;
                    Fallible::Ok(eval.core.members(players).iter().fold(0, |all, &player| all | seat_bit(player)))
                })?;
                keep(eval, cards, read, stride, |player| seats & seat_bit(player) != 0)
            })
        }
        _ => return None,
    })
}

#[inline(always)]
fn keep<const W: usize>(
    eval: &mut Eval<'_>,
    cards: Set<W>,
    read: Storage,
    stride: usize,
    holds: impl Fn(Value) -> bool,
) -> Fallible<Set<W>> {
    eval.spend_time(cards.len())?;
    Ok(match read {
        Storage::Card(offset) => cards.retain(|card| holds(eval.core.card_vars[card * stride + offset])),
        Storage::Field(column) => {
            let by_face = &eval.program.fields[column];
            cards.retain(|card| holds(by_face[eval.core.cards[card].face as usize]))
        }
        _ => cards,
    })
}

/// None has a bit too.
#[inline(always)]
fn seat_bit(player: Value) -> u32 {
    1 << if Tag::Player.is(player) { index(player) % 31 } else { 31 }
}
