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
        // Whether that has changed since a watcher last looked.
        (Op::Compare(Comparison::Unequal), [now @ Expr { op: Op::Compare(comparison), .. }, before])
            if let (Some(Storage::Field(column)), Some(Storage::Card(offset)), Some(Storage::Card(latch))) =
                (stored(&now.args[0]), stored(&now.args[1]), stored(before)) =>
        {
            let holds = comparison.against(0);
            Box::new(move |eval, cards| {
                eval.spend_time(cards.len())?;
                let (by_face, core) = (&eval.program.fields[column][..], &*eval.core);
                Ok(cards.retain(|card| {
                    let vars = &core.card_vars[card * stride..];
                    Value::from(holds(by_face[core.cards[card].face as usize] - vars[offset])) != vars[latch]
                }))
            })
        }
        // Whether a card is within range of something.
        (Op::Compare(comparison), [Expr { op: Op::Distance, args: ends, span: between, .. }, range])
            if let Some(end) = ends.iter().position(|end| end.op == Op::Temp(card))
                && !ends[1 - end].reads_temp(card)
                && !range.reads_temp(card) =>
        {
            let (origin, range, between) = (lowering.arg(&ends[1 - end]), lowering.arg(range), *between);
            Box::new(move |eval, cards| {
                eval.spend_time(cards.len())?;
                let origin = origin.get(eval).and_then(|origin| eval.cell(origin));
                let (x, y) = origin.map_err(|failure| failure.at(between))?;
                let holds = comparison.against(range.get(eval).map_err(|failure| failure.at(span))?);
                let mut kept = Set::EMPTY;
                cards.try_each(|card| {
                    let there = eval.cell(Tag::Card.of(card)).map_err(|failure| failure.at(between))?;
                    kept.0[card / 64 % W] |=
                        u64::from(holds((x.abs_diff(there.0) + y.abs_diff(there.1)) as Value)) << (card % 64);
                    Ok(())
                })?;
                Ok(kept)
            })
        }
        // Whether a card has taken as much as it can.
        (Op::Compare(comparison), [left, right])
            if let (Some(Storage::Field(column)), Some(Storage::Card(offset))) = (stored(left), stored(right)) =>
        {
            let holds = comparison.against(0);
            Box::new(move |eval, cards| {
                eval.spend_time(cards.len())?;
                let (by_face, core) = (&eval.program.fields[column], &*eval.core);
                let excess =
                    |card: usize| by_face[core.cards[card].face as usize] - core.card_vars[card * stride + offset];
                Ok(cards.retain(|card| holds(excess(card))))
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
        (Op::Contains, [players @ Expr { op: Op::Opponents, .. }, read]) if !players.reads_temp(card) => {
            let (read, player, sides) = (stored(read)?, lowering.arg(&players.args[0]), lowering.sides_by_seat());
            let (span, everyone) = (players.span, lowering.program.everyone());
            Box::new(move |eval, cards| {
                let seat = player.get(eval).and_then(|player| eval.seat(player)).map_err(|failure| failure.at(span))?;
                let seats = everyone & !(sides[seat] | eval.core.regs.out);
                if seats.is_power_of_two() {
                    let only = Tag::Player.of(seats.trailing_zeros() as usize);
                    return keep(eval, cards, read, stride, |player| player == only);
                }
                keep(eval, cards, read, stride, |player| seats & seat_bit(player) != 0)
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
