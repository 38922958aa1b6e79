//! Effects that move, make and show cards.

use crate::context::Compiler;
use crate::emit::{and, cards, equal, not, or};
use cardwright_format::definition::{Position, Verb, Visibility};
use cardwright_format::{Expression, Name, Spanned};
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::ids::ZoneId;
use cardwright_ir::instr::{End, Instr, Manner, MoveCards, Operand, Secrecy, Sight, Slot};
use cardwright_ir::program::{KINDS, Order, Ownership};
use cardwright_ir::value::{Tag, index};

const ZONE: Type = Type::Zone(None);

impl Compiler<'_> {
    fn operand_of(&mut self, expression: &Expression, ty: &Type) -> Option<Operand> {
        let expr = self.typed(expression, ty)?;
        Some(self.operand(expr))
    }

    /// A zone, by default the acting player's of a customary id.
    fn zone_or(&mut self, expression: &Option<Expression>, default: &str) -> Option<Expr> {
        match expression {
            Some(expression) => self.typed(expression, &ZONE),
            None => self.zone(&Name::new(default.into(), self.scope.site)).map(|zone| self.zone_of(zone, self.me())),
        }
    }

    /// Emits an instruction that may name its list of cards.
    fn naming(&mut self, name: &Option<Name>, emit: impl FnOnce(&mut Self, Option<Slot>) -> Option<()>) -> Option<()> {
        let slot = name.as_ref().map(|_| self.slot());
        self.block(|this| emit(this, slot))?;
        name.iter().zip(slot).for_each(|(name, slot)| self.name_slot(name, slot, Type::Card.list()));
        Some(())
    }

    /// Where each card, `it`, goes.
    pub fn destination(&mut self, to: &Expression) -> Option<Expr> {
        self.about_it(Type::Card, |this| this.typed(to, &ZONE))
    }

    pub fn emit_move(&mut self, cards: Expr, to: Expr, position: Option<Position>, moved: Option<Slot>, logged: bool) {
        let manner = match cards.op {
            Op::Cards | Op::Every => Manner::Whole,
            Op::First | Op::Last | Op::TakeFirst | Op::TakeLast | Op::Skip if cards.args[0].op == Op::Cards => {
                Manner::ByPosition
            }
            _ => Manner::Selected,
        };
        let end = position.map(|position| if position == Position::Top { End::Top } else { End::Bottom });
        let whole = (manner == Manner::Whole).then(|| (self.operand(cards.args[0].clone()), cards.op == Op::Every));
        let (to_each, cards, to) = (to.reads_temp(0), self.operand(cards), self.operand(to));
        self.emit(Instr::Move(MoveCards { cards, whole, to, to_each, end, manner, moved, logged }));
    }

    pub(super) fn card_verb(&mut self, verb: Verb) -> Option<()> {
        let instr = match verb {
            Verb::Move { cards: listed, from, count, to, position, name } => {
                let to = self.destination(&to);
                let moved = match (listed, from) {
                    (Some(listed), None) if count.is_none() => self.one_or_list(&listed, Type::Card),
                    (None, Some(from)) => {
                        let (from, count) =
                            (self.typed(&from, &Type::Card.list()), self.typed_or(&count, self.integer(1)));
                        Some(from?.then(Op::TakeFirst, [count?], Type::Card.list()))
                    }
                    _ => self.error(
                        "missing-key",
                        self.scope.site,
                        "it is not clear what to move",
                        "give either `cards`, or `from` with a `count`",
                    ),
                };
                return self.naming(&name, |this, slot| {
                    this.emit_move(moved?, to?, position, slot, true);
                    Some(())
                });
            }
            Verb::MoveAll { from, to, position } => {
                let (from, to) = (self.typed(&from, &Type::Card.list()), self.destination(&to));
                let swept = self.without_stayers(from?)?;
                self.emit_move(swept, to?, position, None, true);
                return Some(());
            }
            Verb::Gather { to } => {
                let to = self.zone_or(&to, "deck")?;
                let is_only_target = |zone| to.ty == Type::Zone(Some(zone)) && to.constant().is_some();
                for zone in self.program.zones.keys().filter(|&zone| !is_only_target(zone)) {
                    self.emit_move(self.every(zone), to.clone(), None, None, false);
                }
                return Some(());
            }
            Verb::Draw { count, who, from, to, name } => {
                let who = who.map(|who| self.one_or_list(&who, Type::Player));
                let (from, to, count) =
                    (self.zone_or(&from, "deck"), self.zone_or(&to, "hand"), self.typed_or(&count, self.integer(1)));
                let (from, to, count) = (self.operand(from?), self.operand(to?), self.operand(count?));
                return self.naming(&name, |this, moved| {
                    let draw = |this: &mut Self| this.emit(Instr::Draw { from, to, count, deal: false, moved });
                    match who {
                        None => draw(this),
                        Some(Some(who)) if who.ty.is_list() && moved.is_some() => {
                            let hint = "use `for_each` over the players, and name each one's cards inside it";
                            return this.error(
                                "contradiction",
                                this.scope.site,
                                "`as` cannot name the cards of several players",
                                hint,
                            );
                        }
                        Some(who) => this.as_player(who?, draw),
                    }
                    Some(())
                });
            }
            Verb::Deal { from, to, count, to_each_player, first } => {
                let (from, count) = (self.zone_or(&from, "deck"), self.typed_or(&count, self.integer(1)));
                let first = self.typed_or(&first, self.me())?;
                let players = if to_each_player { self.round_the_table(first, 1)? } else { self.listed(first)? };
                let to = self.map(players, |this, player| this.with_me(player, |this| this.zone_or(&to, "hand")));
                if to_each_player && to.as_ref().is_some_and(|to| to.args[1].constant().is_some()) {
                    let hint = "give the zone \"owner\": \"per_player\"";
                    return self.error(
                        "contradiction",
                        self.scope.site,
                        "this deals to each player, but into one shared zone",
                        hint,
                    );
                }
                Instr::Draw {
                    from: self.operand(from?),
                    to: self.operand(to?),
                    count: self.operand(count?),
                    deal: true,
                    moved: None,
                }
            }
            Verb::Swap { card, with } => {
                let (a, b) = (self.operand_of(&card, &Type::Card), self.operand_of(&with, &Type::Card));
                Instr::Swap(a?, b?)
            }
            Verb::Copy { card, of } => {
                let (card, of) = (self.operand_of(&card, &Type::Card), self.operand_of(&of, &Type::Card));
                Instr::Copy { card: card?, of: of? }
            }
            Verb::Shuffle { target } => {
                let zone = self.typed(&target, &ZONE)?;
                if let Type::Zone(Some(id)) = zone.ty
                    && let Order::Sorted(_) = self.program.zones[id].order
                {
                    let message = format!(
                        "`{}` keeps its cards in a fixed order, so it cannot be shuffled",
                        self.program.zones[id].id
                    );
                    return self.error("unordered-zone", target.span(), message, "give it \"ordering\": \"stack\"");
                }
                Instr::Shuffle(self.operand(zone))
            }
            Verb::Flip { cards } => Instr::Flip(self.operand_of(&cards, &Type::Card.list())?),
            Verb::Create { cards, count, to, name, as_tokens, owned } => {
                if as_tokens || self.program.kinds.iter().any(|kind| kind.is_listed_token) {
                    self.token_flag();
                }
                let id = Type::Symbol(Some(KINDS));
                let (kinds, to) = (self.typed(&cards, &id.clone().list()), self.operand_of(&to, &ZONE));
                let kinds = kinds.map(|kinds| {
                    self.check_may_create(&kinds);
                    self.operand(kinds)
                });
                let count = self.about_it(id, |this| this.typed_or(&count, this.integer(1)));
                return self.naming(&name, |this, created| {
                    let count = this.operand(count?);
                    this.emit(Instr::Create {
                        kinds: kinds?,
                        count,
                        to: to?,
                        created,
                        as_tokens,
                        owned,
                        secrecy: Secrecy::default(),
                    });
                    Some(())
                });
            }
            Verb::Remove { cards } => Instr::Remove(self.operand_of(&cards, &Type::Card.list())?),
            Verb::SetVisibility { zone, to, seen_by } => self.set_visibility(&zone, to, &seen_by)?,
            Verb::Reveal { cards, to, whether, whether_any } => {
                let of_any = whether_any.is_some();
                if let Some(test) = &whether_any
                    && (whether.is_some() || !matches!(self.expression(&cards)?.ty, Type::Zone(_)))
                {
                    let hint = "give it one zone as `cards`, such as \"hand\", and no `whether`";
                    return self.error(
                        "contradiction",
                        test.span(),
                        "`whether_any` tells of one zone as a whole",
                        hint,
                    );
                }
                let whether = whether.or(whether_any);
                let (cards, to) =
                    (self.operand_of(&cards, &Type::Card.list()), self.typed_or(&to, self.lists["seats"].clone()));
                let whether = whether.as_ref().map_or(Some(None), |test| self.clue(test).map(Some));
                Instr::Reveal {
                    cards: cards?,
                    to: self.operand(to?),
                    whether: whether?,
                    of_any,
                    secrecy: Secrecy::default(),
                }
            }
            _ => unreachable!("every other verb is compiled by `verb`"),
        };
        self.emit(instr);
        Some(())
    }

    fn set_visibility(
        &mut self,
        written: &Expression,
        to: Option<Visibility>,
        seen_by: &Option<Expression>,
    ) -> Option<Instr> {
        let zone = self.typed(written, &ZONE)?;
        let known = if let Type::Zone(Some(zone)) = zone.ty { Some(&self.program.zones[zone]) } else { None };
        let has_owner = known.is_none_or(|zone| zone.ownership != Ownership::Shared);
        if known.is_some_and(|zone| self.program.instances[zone.instances.start].sight.is_none()) || zone.op == Op::At {
            let hint = "name a whole zone by its id, as in \"opponent.hand\"";
            return self.error("wrong-type", written.span(), "the visibility of this cannot be set", hint);
        }
        let to = match (to, seen_by) {
            (Some(to), None) => self.sight(Spanned::new(to, written.span()), has_owner),
            (None, Some(players)) => Sight::Players(self.operand_of(players, &Type::Player.list())?),
            _ => {
                return self.error(
                    "missing-key",
                    self.scope.site,
                    "it is not clear who sees the zone",
                    "give either `to` or `seen_by`",
                );
            }
        };
        Some(Instr::SetVisibility { zone: self.operand(zone), to })
    }
    /// A card that lists its `tokens` creates no others by name.
    fn check_may_create(&mut self, ids: &Expr) {
        let Some(card) = self.scope.kind.map(|kind| self.cards[kind].card).filter(|card| !card.tokens.is_empty())
        else {
            return;
        };
        let named = ids.args.iter().filter(|_| matches!(ids.op, Op::AsList | Op::ListOf)).filter_map(Expr::constant);
        let named = named.filter(|&id| Tag::Symbol.is(id)).map(|id| self.program.symbols[index(id)].clone());
        for id in named.filter(|id| !card.tokens.iter().any(|listed| **listed == *id)).collect::<Vec<_>>() {
            let message = format!("the card `{}` creates `{id}`, which is not among its `tokens`", card.id);
            self.complain("unlisted-token", self.scope.site, message, "add it to the card's `tokens`");
        }
    }

    /// Leaves out the cards with a behaviour that `stays_in` their zone.
    fn without_stayers(&mut self, swept: Expr) -> Option<Expr> {
        let known = match swept.args.first().map(|zone| &zone.ty) {
            Some(Type::Zone(zone)) if matches!(swept.op, Op::Cards | Op::Every) => *zone,
            _ => None,
        };
        let stays: Vec<(&Name, ZoneId)> = (self.definition.schema.behaviours.iter())
            .flat_map(|behaviour| behaviour.stays_in.iter().map(|zone| (&behaviour.id, zone)))
            .filter_map(|(behaviour, zone)| Some((behaviour, *self.zones.get(zone.as_str())?)))
            .filter(|(_, zone)| known.is_none_or(|known| known == *zone))
            .collect();
        if stays.is_empty() {
            return Some(swept);
        }
        self.filter(swept, |this, card| {
            let tests = stays.into_iter().map(|(behaviour, zone)| {
                let (behaviour, id) =
                    (this.word(behaviour), this.constant(this.program.zones[zone].symbol, Type::Symbol(None)));
                let is_there =
                    equal(card.clone().then(Op::CardZone, [], ZONE).then(Op::ZoneName, [], Type::Symbol(None)), id);
                let has = this.has("has", card.clone(), behaviour)?;
                Some(if known.is_some() { has } else { and(has, is_there) })
            });
            tests.collect::<Option<Vec<_>>>()?.into_iter().reduce(or).map(not)
        })
    }

    pub fn own_cards(&self, zone: ZoneId) -> Expr {
        cards(self.zone_of(zone, self.me()))
    }
}
