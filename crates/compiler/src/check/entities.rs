//! The built-in functions of cards, players, zones, cells, symbols and numbers.

use super::Origin;
use super::lists::LIST_FUNCTIONS;
use super::names::BUILT_IN;
use crate::context::{Compiler, VALUE_UNIT, names, source_span};
use crate::emit::{arithmetic, equal, negated, or};
use crate::syntax::Syntax;
use cardwright_format::definition::CARD_FUNCTIONS;
use cardwright_format::{Fault, Name};
use cardwright_ir::expr::{Arithmetic, Expr, Op, Type};
use cardwright_ir::ids::{DomainId, PropertyId};
use cardwright_ir::program::{BEHAVIOURS, KINDS, Spots, Storage};
use cardwright_ir::value::{Tag, index};

/// The outer `None` means that there is no such function, and the inner one that its use has a fault.
type Found = Option<Option<Expr>>;

/// What may follow the name of each function that takes further values.
const FORMS: [(&[&str], &[&str]); 16] = [
    (&["any", "all", "filter", "find"], &["(test)"]),
    (&["count"], &["", "(test)"]),
    (&["map", "flat_map", "min_by", "max_by", "all_min", "all_max", "sort_by", "group_by"], &["(value)"]),
    (&["best_cover", "all_best_covers", "contains", "index_of", "without", "shares"], &["(value)"]),
    (&["sum", "min", "max"], &["(value)"]),
    (&["first", "top", "last", "bottom", "left", "right"], &["", "(n)"]),
    (&["skip"], &["(n)"]),
    (&["subsets"], &["(n)", "(least, most)"]),
    (&["runs"], &["(least, value)"]),
    (&["has", "has_ability"], &["('name')"]),
    (&["at", "distance"], &["(place)"]),
    (&["of"], &["(player)"]),
    (&["knows"], &["(cards)"]),
    (&["reach"], &["(steps, test)"]),
    (&["range"], &["(below)", "(below, step)"]),
    (&["cell"], &["", "(y)"]),
];

/// A function that needs no more than its row in the table of operations, for a value that is taken as of this type.
fn declared(name: &str, ty: &Type, value: &Expr, args: &[Expr]) -> Found {
    let function = Op::functions().into_iter().find(|it| it.op.word() == name && (it.takes)(ty) && args.is_empty())?;
    Some(Some(value.clone().then(function.op, [], function.gives)))
}

fn functions_of(ty: &Type) -> Vec<&'static str> {
    let declared = Op::functions().into_iter().filter(|it| (it.takes)(ty)).map(|it| it.op.word());
    let others = match ty {
        // The loader must know these too, since no field may have such a name.
        Type::Card => return CARD_FUNCTIONS.to_vec(),
        Type::Player => vec!["opponent", "opponents", "allies", "chosen_deck", "payoff", "knows", "left", "right"],
        Type::Target => [vec!["is_card", "is_player"], functions_of(&Type::Card), functions_of(&Type::Player)].concat(),
        Type::Zone(_) => vec!["at", "of", "id"],
        Type::Cell => vec!["neighbours", "distance", "reach"],
        Type::Symbol(Some(KINDS) | None) => vec!["index", "values", "id", "has", "has_ability"],
        Type::Symbol(_) => vec!["index"],
        Type::SymbolSet(_) => vec!["shares"],
        Type::Integer => vec!["abs", "min", "max", "range", "seat", "cell"],
        Type::Bool => vec!["to_int"],
        _ => Vec::new(),
    };
    declared.chain(others).collect()
}

/// Every built-in name and function of expressions, for checking the manual against. Some come twice.
pub fn built_in_names() -> Vec<&'static str> {
    use Type::{Bool, Cell, Integer, Symbol, SymbolSet, Target, Team, Zone};
    let functions =
        [Target, Team, Zone(None), Cell, Symbol(None), SymbolSet(KINDS), Integer, Bool].map(|ty| functions_of(&ty));
    [&BUILT_IN[..], &LIST_FUNCTIONS, &functions.concat(), &["decks", "was", "this_turn"]].concat()
}

impl Compiler<'_> {
    pub(super) fn built_in(&mut self, name: &Name, receiver: Expr, rest: &[Syntax], origin: Origin) -> Option<Expr> {
        let (ty, word) = (receiver.ty.clone(), name.as_str());
        if matches!(ty, Type::List(_) | Type::Zone(_) | Type::SymbolSet(_)) && LIST_FUNCTIONS.contains(&word) {
            return self.list_function(name, receiver, rest, origin);
        }
        if let ("reach", [steps, test]) = (word, rest) {
            let (from, steps) = (self.coerce(receiver, &Type::Cell), self.check_as(steps, origin, &Type::Integer));
            let (temp, test) = self.lambda(Type::Cell, test, origin, Some(&Type::Bool))?;
            return Some(from?.then(Op::Reach(temp), [steps?, test], Type::Cell.list()));
        }
        if let (Type::Card | Type::Player | Type::Target, "is_card" | "is_player", []) = (&ty, word, rest) {
            return Some(receiver.then(
                Op::HasTag(if word == "is_card" { Tag::Card } else { Tag::Player }),
                [],
                Type::Bool,
            ));
        }
        // A mistyped name is the fault, and not whatever its arguments then lack.
        if !(functions_of(&ty).contains(&word) || matches!(ty, Type::Zone(_)) && word.starts_with("of_")) {
            return self.no_function(name, &ty);
        }
        let args = self.check_all(rest, origin)?;
        let found = match ty {
            Type::Card | Type::Target if functions_of(&Type::Card).contains(&word) => {
                self.of_card(name, receiver, args)
            }
            Type::Player | Type::Target => self.of_player(name, receiver, args),
            Type::Team => declared(name, &ty, &receiver, &args),
            Type::Zone(_) => self.of_zone(name, receiver, args),
            Type::Cell => self.of_cell(name, receiver, args),
            _ => self.of_plain_value(name, receiver, args),
        };
        found.unwrap_or_else(|| self.wrong_arguments(name, &ty, rest.len()))
    }

    pub(super) fn wrong_arguments(&mut self, name: &Name, ty: &Type, given: usize) -> Option<Expr> {
        let message = format!("`{name}` of {} cannot be used with {given} further values", ty.describe());
        let hint = match FORMS.iter().find(|(names, _)| names.contains(&name.as_str())) {
            Some((_, forms)) => {
                let forms = Vec::from_iter(forms.iter().map(|values| format!("`x.{name}{values}`")));
                format!("write {}", forms.join(" or "))
            }
            None => format!("write `x.{name}`, with nothing after it"),
        };
        self.error("wrong-arguments", name.span, message, hint)
    }

    fn no_function(&mut self, name: &Name, ty: &Type) -> Option<Expr> {
        let belongs = |storage: Storage| match ty {
            Type::Card => matches!(storage, Storage::Card(_)),
            Type::Player => matches!(storage, Storage::Player(_) | Storage::Team(_)),
            Type::Team => matches!(storage, Storage::Team(_)),
            Type::Cell => matches!(storage, Storage::Cell(_)),
            _ => *ty == Type::Target,
        };
        let mut known = names(
            self.trackers.iter().filter(|(_, id)| belongs(self.program.properties[**id].storage)).map(|entry| entry.0),
        );
        match ty {
            Type::Card | Type::Target | Type::Symbol(Some(KINDS)) => known.extend(names(self.fields.keys())),
            Type::Player | Type::Team => known.extend(names(self.zones.keys())),
            Type::List(_) | Type::Zone(_) | Type::SymbolSet(_) => known.extend(names(&LIST_FUNCTIONS)),
            _ => {}
        }
        known.extend(names(&functions_of(ty)));
        known.extend(names(self.defs.iter().filter(|(_, def)| !def.params.is_empty()).map(|entry| entry.0)));
        self.offer_members(name, &known, ty);
        let fault = Fault::error("unknown-property", name.span, format!("{} has no `{name}`", ty.describe()));
        if matches!(ty, Type::List(_) | Type::Zone(_)) && self.fields.contains_key(name.as_str()) {
            return self.report(fault.hint(format!(
                "it is a field of one card: use `.first.{name}`, `.sum(it.{name})` or `.map(it.{name})`"
            )));
        }
        if *ty == Type::Player.list() && self.zones.contains_key(name.as_str()) {
            return self.report(fault.hint(format!(
                "for all their cards write `every({name})`; to act for each, use \"for\": \"players\""
            )));
        }
        self.report(fault.hint("check what kind of value stands before it").suggest(name, known))
    }

    fn of_card(&mut self, name: &str, card: Expr, mut args: Vec<Expr>) -> Found {
        Some(match (name, args.len()) {
            ("tokens", 0) => {
                Some(self.read(self.creates_field, card).then(Op::NumberedList, [], Type::Symbol(Some(KINDS)).list()))
            }
            ("back", 0) => Some(self.back_of(card)),
            ("is_flipped", 0) => self.with_value(card, |this, card| {
                Some(equal(this.back_of(card.clone()), card.then(Op::Face, [], Type::Symbol(Some(KINDS)))))
            }),
            ("is_token", 0) => {
                let flag = self.token_flag();
                self.with_value(card, |this, card| {
                    let id = card.clone().then(Op::Kind, [], Type::Symbol(Some(KINDS)));
                    Some(or(id.then(Op::Printed(this.token_field), [], Type::Bool), this.read(flag, card)))
                })
            }
            ("has" | "has_ability", 1) => self.has(name, card, args.pop()?),
            _ => return declared(name, &Type::Card, &card, &args).or_else(|| self.of_cell(name, card, args)),
        })
    }

    /// The id of a card's other face, whichever is up.
    pub fn back_of(&self, card: Expr) -> Expr {
        let id = Type::Symbol(Some(KINDS));
        card.then(Op::Kind, [], id.clone()).then(Op::Printed(self.back_field), [], id)
    }

    /// `has` or `has_ability`, of a card or of a card id.
    pub fn has(&mut self, function: &str, card: Expr, what: Expr) -> Option<Expr> {
        let field = |this: &Self, field: PropertyId| match card.ty {
            Type::Symbol(_) => card.clone().then(Op::Printed(field), [], this.program.properties[field].ty.clone()),
            _ => this.read(field, card.clone()),
        };
        if function == "has" {
            return self.contains(field(self, BEHAVIOURS), what);
        }
        let slot = self.quoted_name(&what)?;
        match self.ability_slots.get(slot.as_str()) {
            Some(&flag) if matches!(card.ty, Type::Symbol(_)) => Some(field(self, flag)),
            Some(&flag) => Some(self.while_it_has_abilities(card.clone(), field(self, flag))),
            None => self.unknown(
                "unknown-ability",
                "ability",
                &slot,
                names(self.ability_slots.keys()),
                "give it to a card first",
            ),
        }
    }

    fn quoted_name(&mut self, expr: &Expr) -> Option<Name> {
        match expr.constant().filter(|&name| Tag::Symbol.is(name)) {
            Some(name) => Some(Name::new(self.program.symbols[index(name)].clone(), source_span(expr.span))),
            None => self.mismatch(expr, "a name in quotes"),
        }
    }

    /// The cards of a player's deck that are kept apart under this name.
    fn deck_part(&mut self, player: Expr, name: &Expr) -> Option<Expr> {
        let (name, content) = (self.quoted_name(name)?, &self.definition.content);
        let of_rules = content.deck_rules.iter().flat_map(|rules| &rules.parts).filter(|part| part.extra);
        let mut known = names(content.decks.iter().flat_map(|deck| deck.parts.keys()));
        known.extend(of_rules.map(|part| cardwright_cards::slug(&part.of)).chain(["extra".into(), "sideboard".into()]));
        if !known.contains(&name.value) {
            return self.unknown("unknown-deck", "part of a deck", &name, known, "list it in `deck_rules.parts`");
        }
        if !self.program.deck_parts.contains(&name.value) {
            self.program.deck_parts.push(name.value.clone());
        }
        let (symbol, mut cards) = (self.symbol(&name), self.of_player("chosen_deck", player, Vec::new())??);
        cards.args.push(self.constant(symbol, Type::Symbol(None)));
        Some(cards)
    }

    pub(super) fn of_player(&mut self, name: &str, player: Expr, mut args: Vec<Expr>) -> Found {
        let (op, ty) = match (name, args.len()) {
            ("allies", 0) => return Some(self.allies(player)),
            ("opponent", 0) if self.definition.flow.side.is_some() => return Some(self.first_rival(player)),
            ("opponents", 0) if self.definition.flow.side.is_some() => return Some(self.rivals(player)),
            ("opponent", 0) => (Op::Opponent, Type::Player),
            ("opponents", 0) => (Op::Opponents, Type::Player.list()),
            ("payoff", 0) => return Some(self.payoff_of(player)),
            ("knows", 1) if self.probe_sources.is_none() => {
                return Some(self.error(
                    "wrong-type",
                    self.scope.site,
                    "rules cannot ask what a player knows",
                    "use `knows` only in a record's `expect`",
                ));
            }
            ("knows", 1) => {
                return Some(
                    self.coerce(args.pop()?, &Type::Card.list())
                        .map(|cards| player.then(Op::Knows, [cards], Type::Bool)),
                );
            }
            ("chosen_deck", 1) => return Some(self.deck_part(player, &args.pop()?)),
            ("chosen_deck", 0) => {
                if !self.program.decks.iter().any(|deck| deck.selectable) {
                    return Some(self.error(
                        "unknown-deck",
                        self.scope.site,
                        "there is no deck to choose",
                        "declare one in `content.decks`",
                    ));
                }
                self.program.reads_chosen_deck = true;
                (Op::ChosenDeck, Type::Symbol(Some(KINDS)).list())
            }
            ("left" | "right", 0 | 1) => {
                let places = self.coerce(args.pop().unwrap_or(self.integer(1)), &Type::Integer);
                let places = places.map(|places| if name == "left" { places } else { negated(places) });
                return Some(places.map(|places| player.then(Op::Left, [places], Type::Player)));
            }
            _ => return declared(name, &Type::Player, &player, &args),
        };
        Some(Some(player.then(op, [], ty)))
    }

    fn of_zone(&mut self, name: &Name, zone: Expr, mut args: Vec<Expr>) -> Found {
        let same = zone.ty.clone();
        let (op, ty) = match (name.as_str(), args.len()) {
            ("id", 0) => (Op::ZoneName, Type::Symbol(Some(self.zone_domain))),
            ("at", 1) => return Some(self.at(zone, args.pop()?)),
            (of, count) if of.starts_with("of_") && count == 0 || of == "of" && count == 1 => {
                let holder = args.pop().or_else(|| self.name(&Name::new(of["of_".len()..].to_owned(), name.span)));
                let holder = holder.and_then(|holder| {
                    if holder.ty == Type::Team { Some(holder) } else { self.coerce(holder, &Type::Player) }
                });
                return Some(holder.map(|holder| zone.then(Op::ZoneFor, [holder], same)));
            }
            _ => return declared(name, &same, &zone, &args),
        };
        Some(Some(zone.then(op, [], ty)))
    }

    fn at(&mut self, zone: Expr, spot: Expr) -> Option<Expr> {
        let spots = if let Type::Zone(Some(zone)) = zone.ty { Some(self.program.zones[zone].spots) } else { None };
        let spot = match spots {
            Some(Spots::Grid(..)) => self.coerce(spot, &Type::Cell)?,
            Some(Spots::Slots(_)) => self.coerce(spot, &Type::Integer)?,
            Some(Spots::Piles(_)) if spot.ty != Type::Card => self.coerce(spot, &Type::Symbol(Some(KINDS)))?,
            Some(Spots::None) => {
                let hint =
                    "give the zone a `grid`, `slots` or `piles_by_card`; for a card by position, write `zone[2]`";
                return self.error("wrong-type", self.scope.site, "this zone has no cells, slots or piles", hint);
            }
            _ => spot,
        };
        let ty = zone.ty.clone();
        Some(zone.then(Op::At, [spot], ty))
    }

    fn of_cell(&mut self, name: &str, cell: Expr, mut args: Vec<Expr>) -> Found {
        let Some(cell) = self.coerce(cell, &Type::Cell) else { return Some(None) };
        Some(match (name, args.len()) {
            ("distance", 1) => {
                self.coerce(args.pop()?, &Type::Cell).map(|other| cell.then(Op::Distance, [other], Type::Integer))
            }
            ("neighbours", 0) => (self.with_temp(Type::Cell, |this, _| Some(this.truth(true))))
                .map(|(temp, always)| cell.then(Op::Reach(temp), [self.integer(1), always], Type::Cell.list())),
            _ => return declared(name, &Type::Cell, &cell, &args),
        })
    }

    fn of_plain_value(&mut self, name: &str, value: Expr, mut args: Vec<Expr>) -> Found {
        Some(match (value.ty.clone(), name, args.len()) {
            (Type::Bool, "to_int", 0) => Some(Expr { ty: Type::Integer, ..value }),
            (Type::SymbolSet(_), "shares", 1) => self.shares(value, args.pop()?),
            (Type::Symbol(_), "index", 0) => self.ordinal(value),
            (Type::Symbol(_), "id", 0) => Some(value),
            (Type::Symbol(_), "has" | "has_ability", 1) => self.has(name, value, args.pop()?),
            (Type::Symbol(_), "values", 0) => self.values(&value),
            (Type::Integer, ..) => {
                let args: Vec<Option<Expr>> = args.into_iter().map(|arg| self.coerce(arg, &Type::Integer)).collect();
                let Some(args) = args.into_iter().collect() else { return Some(None) };
                return self.of_number(name, value, args);
            }
            _ => return declared(name, &value.ty, &value, &args),
        })
    }

    fn of_number(&mut self, name: &str, number: Expr, mut args: Vec<Expr>) -> Found {
        Some(Some(match (name, args.len()) {
            ("abs", 0) => {
                return Some(self.with_value(number, |_, n| Some(arithmetic(Arithmetic::Max, n.clone(), negated(n)))));
            }
            ("min", 1..=16) => args.into_iter().fold(number, |a, b| arithmetic(Arithmetic::Min, a, b)),
            ("max", 1..=16) => args.into_iter().fold(number, |a, b| arithmetic(Arithmetic::Max, a, b)),
            ("seat", 0) => number.then(Op::Seat, [], Type::Player),
            ("cell", 1) => number.then(Op::Cell, args, Type::Cell),
            ("range", 1 | 2) => {
                args.resize(2, self.integer(1));
                number.then(Op::Range, args, Type::Integer.list())
            }
            _ => return None,
        }))
    }

    fn values(&mut self, field: &Expr) -> Option<Expr> {
        let name = self.quoted_name(field)?;
        let domain = self.domain_of(&name)?;
        self.grow(self.program.domains[domain].values.len() / VALUE_UNIT)?;
        let values = self.program.domains[domain].values.iter().map(|&symbol| Tag::Symbol.of(symbol)).collect();
        Some(self.constant_list(values, Type::Symbol(Some(domain))))
    }

    /// The values of a symbol field or tracker.
    pub fn domain_of(&mut self, name: &Name) -> Option<DomainId> {
        let domain = |property: &PropertyId| match self.program.properties[*property].ty {
            Type::Symbol(domain) => domain,
            Type::SymbolSet(domain) => Some(domain),
            _ => None,
        };
        let mut symbolic: Vec<(String, DomainId)> = self
            .fields
            .iter()
            .chain(&self.trackers)
            .filter_map(|(id, property)| Some((id.clone(), domain(property)?)))
            .collect();
        symbolic.push(("id".into(), KINDS));
        symbolic.iter().find(|(id, _)| *id == **name).map(|found| found.1).or_else(|| {
            let known = names(symbolic.iter().map(|(id, _)| id));
            self.unknown("unknown-field", "field of symbols", name, known, "declare it in a type's `fields`")
        })
    }
}
