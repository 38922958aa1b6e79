//! Closures that ask about cards, players, zones and cells.

use super::{Closure, Lowering, located};
use crate::eval::Eval;
use crate::failure::{Fallible, failure};
use crate::ir::{Expr, Op};
use crate::program::{Order, Ownership, Program, Spots, Storage};
use crate::value::{self, NONE, Place, Tag, Value, bits, index};

impl Lowering<'_> {
    pub(super) fn entity(self, expr: &Expr) -> Option<Closure> {
        self.card(expr).or_else(|| self.player(expr)).or_else(|| self.zone(expr)).or_else(|| self.cell(expr))
    }

    fn card(self, expr: &Expr) -> Option<Closure> {
        let first_mask = self.program.zone_sets;
        Some(match expr.op {
            Op::Read(property) => {
                let declared = &self.program.properties[property];
                // With no modifier, each arm inlines one case of `stored`.
                match declared.storage {
                    _ if !declared.modifiers.is_empty() => self.unary(expr, move |eval, of| eval.read(property, of)),
                    Storage::Field(at) if let Some(instance) = self.oldest_of_fixed_zone(&expr.args[0]) => {
                        located(expr, move |eval| {
                            eval.stored(Storage::Field(at), eval.core.by_age(Place::whole(instance), false))
                        })
                    }
                    Storage::Field(at) => self.unary(expr, move |eval, of| eval.stored(Storage::Field(at), of)),
                    Storage::Card(at) => self.unary(expr, move |eval, of| eval.stored(Storage::Card(at), of)),
                    Storage::Player(at) => self.unary(expr, move |eval, of| eval.stored(Storage::Player(at), of)),
                    storage => self.unary(expr, move |eval, of| eval.stored(storage, of)),
                }
            }
            Op::Printed(property) => {
                self.unary(expr, move |eval, id| match (eval.program.properties[property].storage, eval.kind(id)?) {
                    (Storage::Field(column), kind) => Ok(eval.program.fields[column][kind]),
                    _ => Ok(eval.program.properties[property].initial),
                })
            }
            Op::Kind => {
                self.unary(expr, |eval, card| Ok(Tag::Symbol.of(eval.core.cards[eval.card(card)?].kind.into())))
            }
            Op::ActsAs(kind) => self.unary(expr, move |eval, card| {
                let card = eval.core.cards[eval.card(card)?];
                Ok([card.named_kind(eval.program), card.face].contains(&(kind as u16)).into())
            }),
            Op::Face => {
                self.unary(expr, |eval, card| Ok(Tag::Symbol.of(eval.core.cards[eval.card(card)?].face.into())))
            }
            Op::HasMoved => self.unary(expr, |eval, card| {
                let stamp = Tag::Card.is(card).then(|| eval.core.cards[index(card)].stamp);
                Ok(stamp.zip(eval.core.regs.resolving_since).is_some_and(|(stamp, since)| stamp > since).into())
            }),
            Op::StackSize => Box::new(|eval| Ok(eval.core.stack.len() as Value)),
            Op::StackSources => Box::new(|eval| {
                let (start, core) = (eval.core.heap.len(), &mut *eval.core);
                core.heap.extend(core.stack.iter().rev().map(|item| item.card).filter(|&card| card != NONE));
                Ok(core.list_from(start))
            }),
            Op::Knows => self.binary(expr, |eval, player, cards| {
                let seat = eval.seat(player)?;
                let knows = |&card: &Value| eval.known.get(index(card)).is_some_and(|known| known >> seat & 1 != 0);
                Ok(eval.core.members(cards).iter().all(knows).into())
            }),
            Op::Payment(query) => {
                let [unusable, bill, chosen] = self.args(expr);
                located(expr, move |eval| {
                    let (unusable, bill, chosen) = (unusable.get(eval)?, bill.get(eval)?, chosen.get(eval)?);
                    eval.payment(query, unusable, bill, chosen)
                })
            }
            Op::Controller => self.unary(expr, |eval, card| eval.controller(eval.card(card)?)),
            Op::CardZone => self.unary(expr, |eval, card| {
                let place = eval.core.cards[eval.card(card)?].place;
                Ok(if place == Place::NOWHERE { NONE } else { Place::whole(place.instance.into()).value() })
            }),
            Op::CardCell => self.unary(expr, |eval, card| Ok(eval.cell_of(eval.card(card)?))),
            Op::CardSlot => self.unary(expr, |eval, card| {
                let place = eval.core.cards[eval.card(card)?].place;
                let in_slot =
                    place.spot != Place::WHOLE && matches!(eval.program.zone_at(place).spots, Spots::Slots(_));
                Ok(if in_slot { place.spot.into() } else { -1 })
            }),
            Op::InMask(mask) => {
                self.unary(expr, move |eval, card| Ok(eval.core.in_set(first_mask + mask, eval.card(card)?).into()))
            }
            Op::InMaskOf(first, domain) => self.binary(expr, move |eval, card, symbol| {
                let card = eval.card(card)?;
                Ok(eval.program.mask_of(first, domain, symbol).is_some_and(|set| eval.core.in_set(set, card)).into())
            }),
            Op::Accessible => self.binary(expr, |eval, card, player| {
                if !Tag::Card.is(card) {
                    return Ok(1);
                }
                let place = eval.core.cards[index(card)].place;
                let Some(instance) = eval.program.instances.get(place.instance as usize) else { return Ok(0) };
                Ok((instance.pickers >> eval.seat(player)? & 1 != 0 && eval.in_phase_scope(place)).into())
            }),
            _ => return None,
        })
    }

    fn oldest_of_fixed_zone(self, expr: &Expr) -> Option<usize> {
        let zone = expr.args.first()?.constant().filter(|&zone| expr.op == Op::Oldest && Tag::Zone.is(zone))?;
        Some(Place::from_value(zone)).filter(|place| place.spot == Place::WHOLE).map(|place| place.instance.into())
    }

    /// Each seat's side, as bits.
    pub(super) fn sides_by_seat(self) -> Vec<u32> {
        (0..self.program.players).map(|seat| self.program.side(seat % self.program.sides)).collect()
    }

    fn player(self, expr: &Expr) -> Option<Closure> {
        let players =
            |eval: &mut Eval<'_>, seats: u32| eval.core.new_list(bits(seats.into()).map(|n| Tag::Player.of(n)));
        Some(match expr.op {
            Op::Players => Box::new(move |eval| Ok(players(eval, eval.program.everyone() & !eval.core.regs.out))),
            Op::Seat => {
                self.unary(expr, |eval, n| Ok(Tag::Player.of(n.rem_euclid(eval.program.players as i64) as usize)))
            }
            Op::SeatNumber => self.unary(expr, |eval, player| Ok(eval.seat(player)? as Value)),
            Op::Left => {
                self.binary(expr, |eval, player, places| Ok(Tag::Player.of(eval.left(eval.seat(player)?, places))))
            }
            Op::TeamOf => self.unary(expr, |eval, player| Ok(Tag::Team.of(eval.team(player)?))),
            Op::Members => self.unary(expr, move |eval, team| Ok(players(eval, eval.program.side(eval.team(team)?)))),
            Op::IsOut => self.unary(expr, |eval, player| Ok((eval.core.regs.out >> eval.seat(player)? & 1).into())),
            Op::Contains if expr.args[0].op == Op::Opponents => {
                let (player, other) = (self.arg(&expr.args[0].args[0]), self.arg(&expr.args[1]));
                let sides = self.sides_by_seat();
                located(expr, move |eval| {
                    let (player, other) = (player.get(eval)?, other.get(eval)?);
                    let opponents = !(sides[eval.seat(player)?] | eval.core.regs.out);
                    Ok((Tag::Player.is(other) && opponents >> index(other) & 1 != 0).into())
                })
            }
            Op::Opponents => self.unary(expr, move |eval, player| {
                let seat = eval.seat(player)?;
                let (count, sides, out) = (eval.program.players, eval.program.sides, eval.core.regs.out);
                let others = (1..count).map(|n| (seat + n) % count);
                let against = others.filter(|other| other % sides != seat % sides && out >> other & 1 == 0);
                Ok(eval.core.new_list(against.map(|other| Tag::Player.of(other))))
            }),
            Op::Opponent if (self.program.players, self.program.sides) == (2, 2) => {
                self.unary(expr, |eval, player| Ok(Tag::Player.of(eval.seat(player)? ^ 1)))
            }
            Op::Opponent => self.unary(expr, |eval, player| {
                let seat = eval.seat(player)?;
                let (count, sides, out) = (eval.program.players, eval.program.sides, eval.core.regs.out);
                let against = (1..count).map(|n| (seat + n) % count).filter(|other| other % sides != seat % sides);
                // Once all opponents are out there is still one to name, for the payoffs.
                Ok(against.min_by_key(|other| out >> other & 1).map_or(NONE, |other| Tag::Player.of(other)))
            }),
            Op::ChosenDeck => {
                let part = expr.args.get(1).and_then(Expr::constant).map(|part| &self.program.symbols[index(part)]);
                let part = self.program.deck_parts.iter().position(|known| Some(known) == part);
                let first = part.map_or(0, |part| (1 + part) * self.program.players);
                self.unary(expr, move |eval, player| {
                    let (list, start) = (first + eval.seat(player)?, eval.core.heap.len());
                    eval.spend(eval.core.decks.as_ref().map_or(0, |decks| decks[list].len()))?;
                    eval.core.heap.extend(eval.core.decks.iter().flat_map(|decks| &decks[list]));
                    Ok(eval.core.list_from(start))
                })
            }
            _ => return None,
        })
    }

    fn zone(self, expr: &Expr) -> Option<Closure> {
        Some(match expr.op {
            Op::ZoneOf(zone) if self.program.zones[zone].ownership == Ownership::Player => {
                let first = self.program.zones[zone].instances.start;
                self.unary(expr, move |eval, player| Ok(Place::whole(first + eval.seat(player)?).value()))
            }
            Op::ZoneOf(zone) => self.unary(expr, move |eval, holder| Ok(eval.zone_of(zone, holder)?.value())),
            Op::ZoneFor => self.binary(expr, |eval, zone, holder| {
                let place = eval.place(zone)?;
                let theirs = eval.zone_of(eval.program.instances[place.instance as usize].zone, holder)?;
                Ok(Place { spot: place.spot, ..theirs }.value())
            }),
            Op::At => self.binary(expr, |eval, zone, spot| Ok(eval.at(eval.place(zone)?, spot)?.value())),
            Op::ZoneName => self.unary(expr, |eval, zone| Ok(eval.program.zone_at(eval.place(zone)?).symbol)),
            Op::TakeFirst if expr.args[0].op == Op::Cards && expr.args[1].constant() == Some(1) => {
                self.unary(&expr.args[0], |eval, zone| {
                    let top = eval.core.cards_in(eval.place(zone)?).next();
                    Ok(eval.core.new_list(top.map(|card| Tag::Card.of(card))))
                })
            }
            Op::Cards => self.unary(expr, |eval, zone| {
                let start = eval.core.heap.len();
                eval.push_cards(eval.place(zone)?)?;
                Ok(eval.core.list_from(start))
            }),
            Op::Every => self.unary(expr, |eval, zone| {
                let (place, start) = (eval.place(zone)?, eval.core.heap.len());
                for instance in eval.program.zone_at(place).instances.clone() {
                    eval.push_cards(Place { instance: instance as u16, ..place })?;
                }
                Ok(eval.core.list_from(start))
            }),
            Op::Oldest | Op::Newest => {
                let newest = expr.op == Op::Newest;
                self.unary(expr, move |eval, zone| Ok(eval.core.by_age(eval.place(zone)?, newest)))
            }
            Op::First if expr.args[0].op == Op::Cards => self.unary(&expr.args[0], |eval, zone| {
                Ok(eval.core.cards_in(eval.place(zone)?).next().map_or(NONE, |card| Tag::Card.of(card)))
            }),
            Op::IsFull => self.unary(expr, |eval, zone| {
                let place = eval.place(zone)?;
                let zone = eval.program.zone_at(place);
                let capacity = match zone.spots {
                    Spots::Grid(width, height) if place.spot == Place::WHOLE => {
                        zone.capacity.map(|n| n * width * height)
                    }
                    Spots::Slots(slots) if place.spot == Place::WHOLE => Some(zone.capacity.unwrap_or(1) * slots),
                    Spots::Piles(_) if place.spot == Place::WHOLE => None,
                    _ => zone.capacity,
                };
                Ok(capacity.is_some_and(|most| eval.core.count(eval.program, place) >= most).into())
            }),
            Op::EmptyPiles => self.unary(expr, |eval, zone| {
                let pile = Place { spot: 0, ..eval.place(zone)? };
                let Some(flags) = eval.pile_flag(pile) else { return Ok(0) };
                let (first_set, were_used) =
                    (eval.program.set_of(pile), &eval.core.vars[flags..][..eval.program.kinds.len()]);
                let is_empty = |&(kind, &was_used): &(usize, &Value)| {
                    was_used != 0 && eval.core.set(first_set + kind).iter().fold(0, |all, word| all | word) == 0
                };
                Ok(were_used.iter().enumerate().filter(is_empty).count() as Value)
            }),
            Op::Accepts => self.binary(expr, |eval, zone, cards| {
                let place = eval.place(zone)?;
                if !Tag::List.is(cards) {
                    return Ok(eval.admit_card(place, eval.card(cards)?, 0)?.is_some().into());
                }
                for (earlier, position) in value::members(cards).enumerate() {
                    if eval.admit_card(place, eval.card(eval.core.heap[position])?, earlier)?.is_none() {
                        return Ok(0);
                    }
                }
                Ok(1)
            }),
            _ => return None,
        })
    }

    fn cell(self, expr: &Expr) -> Option<Closure> {
        Some(match expr.op {
            Op::Cell => self.binary(expr, |eval, x, y| {
                let (width, height) = eval.program.grid;
                let on_grid = (0..width as i64).contains(&x) && (0..height as i64).contains(&y);
                Ok(if on_grid { value::cell(x as usize, y as usize) } else { NONE })
            }),
            Op::CellX => self.unary(expr, |eval, cell| Ok(eval.cell(cell)?.0 as Value)),
            Op::CellY => self.unary(expr, |eval, cell| Ok(eval.cell(cell)?.1 as Value)),
            Op::Distance => self.binary(expr, |eval, a, b| {
                let (a, b) = (eval.cell(a)?, eval.cell(b)?);
                Ok((a.0.abs_diff(b.0) + a.1.abs_diff(b.1)) as Value)
            }),
            Op::Reach(temp) => {
                let [from, steps, passable] = self.args(expr);
                located(expr, move |eval| {
                    let (from, steps) = (from.get(eval)?, steps.get(eval)?);
                    eval.reach(eval.cell(from)?, steps, |eval, cell| Ok(passable.of(eval, temp, cell)? != 0))
                })
            }
            _ => return None,
        })
    }
}

impl Eval<'_> {
    /// The kind that a card id names.
    pub fn kind(&self, id: Value) -> Fallible<usize> {
        let kind = self.expect(Tag::Symbol, id)?;
        if kind < self.program.kinds.len() {
            return Ok(kind);
        }
        let message = format!("`{}` is not the id of a card", self.plain_name(id));
        Err(failure("unknown-card", message, "use an id from `content.cards`"))
    }

    /// The variable that says whether a pile has ever held a card.
    pub fn pile_flag(&self, pile: Place) -> Option<usize> {
        let zone = self.program.zone_at(pile);
        let Spots::Piles(first) = zone.spots else { return None };
        Some(first + (pile.instance as usize - zone.instances.start) * self.program.kinds.len() + pile.spot as usize)
    }

    #[inline]
    pub fn push_cards(&mut self, place: Place) -> Fallible<()> {
        let pile = self.core.piles[place.instance as usize];
        self.spend(pile.len.into())?;
        let (cards, heap, mut next) = (&self.core.cards[..], &mut self.core.heap, usize::from(pile.top));
        let mut walk = |_| {
            let card = next;
            next = cards[card].below.into();
            card
        };
        if place.spot == Place::WHOLE {
            // With a known length, `extend` tests for room only once.
            heap.extend((0..pile.len).map(|step| Tag::Card.of(walk(step))));
        } else {
            heap.extend(
                (0..pile.len).map(walk).filter(|&card| cards[card].place == place).map(|card| Tag::Card.of(card)),
            );
        }
        Ok(())
    }

    #[inline]
    fn at(&self, place: Place, spot: Value) -> Fallible<Place> {
        let zone = self.program.zone_at(place);
        let found = match zone.spots {
            Spots::Grid(width, height) => {
                let (x, y) = self.cell(spot)?;
                (x < width && y < height).then(|| index(value::cell(x, y)))
            }
            Spots::Slots(slots) => usize::try_from(spot).ok().filter(|&slot| slot < slots),
            Spots::Piles(_) if Tag::Card.is(spot) => Some(self.core.cards[index(spot)].kind.into()),
            Spots::Piles(_) => Some(self.kind(spot)?),
            Spots::None => None,
        };
        found.map(|spot| Place { spot: spot as u16, ..place }).ok_or_else(|| {
            let message = format!("the zone `{}` has no place `{}`", zone.id, self.plain_name(spot));
            failure("out-of-range", message, "cells and slots count from 0")
        })
    }

    /// Whether new cards go on top of a place, unless an effect says otherwise.
    #[inline]
    pub fn fills_from_top(&self, place: Place) -> bool {
        !matches!(self.program.zone_at(place).order, Order::Queue)
    }
}

impl Program {
    /// The set of the cards whose field has this value, if it is a value that any could have.
    #[inline(always)]
    pub(crate) fn mask_of(&self, first: usize, domain: usize, symbol: Value) -> Option<usize> {
        let domain = &self.domains[domain];
        let position = if symbol == NONE { domain.values.len() } else { domain.position(symbol)? };
        Some(self.zone_sets + first + position)
    }
}
