//! Looking up names and calls. An author's names come before ours.

use super::Origin;
use crate::context::{Binding, Compiler, names};
use crate::recorder::Kind;
use crate::syntax::{Form, Syntax};
use cardwright_format::{Expression, Fault, Name, Span};
use cardwright_ir::expr::{Expr, Extreme, Op, Type};
use cardwright_ir::ids::{EventId, PropertyId, ZoneId};
use cardwright_ir::instr::SELF;
use cardwright_ir::program::{ACTIVE, KINDS, Ownership, PHASE, ROUND, Storage, TURN};

pub(super) const BUILT_IN: [&str; 21] = [
    "me",
    "self",
    "none",
    "active",
    "opponent",
    "opponents",
    "players",
    "seats",
    "teams",
    "round",
    "turn",
    "phase",
    "cells",
    "all_cards",
    "card_ids",
    "chosen_deck",
    "payoff",
    "leaders",
    "stack_size",
    "stack_sources",
    "allies",
];

impl Compiler<'_> {
    pub fn is_name(&self, name: &str) -> bool {
        self.bound(name).is_some()
            || self.constants.contains_key(name)
            || self.find_tracker(name).is_some()
            || self.zones.contains_key(name)
            || self.defs.contains_key(name)
            || BUILT_IN.contains(&name)
    }

    pub fn known_names(&self) -> Vec<String> {
        let declared =
            self.constants.keys().chain(self.trackers.keys()).chain(self.zones.keys()).chain(self.defs.keys());
        let bound = self.scope.names.iter().map(|(name, _)| name);
        [names(bound.chain(declared)), names(&BUILT_IN)].concat()
    }

    pub fn name(&mut self, name: &Name) -> Option<Expr> {
        self.note_use(name);
        if let Some(binding) = self.bound(name).or(self.constants.get(name.as_str())).cloned() {
            return match binding {
                Binding::Value(value) => Some(Expr { span: self.here(), ..value }),
                Binding::Tracker(tracker) => self.own_tracker(tracker, name),
                Binding::Event(slot, event) => Some(self.local(slot, Type::Event(event))),
                Binding::Broken => None,
            };
        }
        if let Some(&tracker) = self.trackers.get(name.as_str()) {
            return self.own_tracker(tracker, name);
        }
        if let Some(&zone) = self.zones.get(name.as_str()) {
            return Some(self.zone_of(zone, self.me()));
        }
        if self.defs.contains_key(name.as_str()) {
            return self.def(name, Vec::new());
        }
        if let Some(&tracker) = self.roles.get(name.as_str()) {
            return self.own_tracker(tracker, name);
        }
        Some(match name.as_str() {
            "me" => self.me(),
            "self" => self.this_card(name.span)?,
            "none" => self.none(),
            "active" => self.global(ACTIVE),
            "round" => self.global(ROUND),
            "turn" => self.global(TURN),
            "phase" => self.global(PHASE),
            "players" => self.players(),
            "stack_size" => Expr::leaf(Op::StackSize, Type::Integer, self.here()),
            "stack_sources" => Expr::leaf(Op::StackSources, Type::Card.list(), self.here()),
            "leaders" => {
                let (temp, payoff) = self.with_temp(Type::Player, Self::payoff_of)?;
                self.players().then(Op::Greatest(temp, Extreme::Members), [payoff], Type::Player.list())
            }
            "opponent" | "opponents" | "allies" | "chosen_deck" | "payoff" => {
                self.of_player(name, self.me(), Vec::new())??
            }
            other => match self.lists.get(other) {
                Some(list) => Expr { span: self.here(), ..list.clone() },
                None => return self.unknown_name(name),
            },
        })
    }

    /// What a player would get if the game ended now, where the flow says.
    pub(super) fn payoff_of(&mut self, player: Expr) -> Option<Expr> {
        let Some(payoff) = &self.definition.flow.payoff else {
            let hint = "add `flow.payoff`, such as \"score\"";
            return self.error("missing-key", self.scope.site, "the game does not say what a player's payoff is", hint);
        };
        self.with_value(player, |this, player| {
            this.with_me(player, |this| this.inline("payoff", Vec::new(), |this| this.typed(payoff, &Type::Integer)))
        })
    }

    fn unknown_name(&mut self, name: &Name) -> Option<Expr> {
        self.offer_names(name);
        let hint = match name.as_str() {
            "it" if self.bound("card").is_some() => "the picked card is called `card` here".to_owned(),
            "card" if self.bound("it").is_some() => "each candidate is called `it` here".to_owned(),
            _ if name.contains("_has_") && name.ends_with("_cards") => {
                "write \"ZONE_has_N_cards\", with the number in `N`".to_owned()
            }
            "it" => "`it` is each member inside a function on a list, as in `hand.any(it.cost > 2)`".to_owned(),
            "event" => "only a trigger, a replacement or a reaction has an `event`".to_owned(),
            "null" | "nil" | "None" => "write `none`".to_owned(),
            "cells" => "give a zone a `grid` first".to_owned(),
            _ if self.fields.contains_key(name.as_str()) => {
                format!("it is a field of cards: say whose, as in `it.{name}` or `self.{name}`")
            }
            _ if self.program.domains.keys().any(|domain| self.position_in(domain, name).is_some()) => {
                format!("for the symbol, put it in quotes: '{name}'")
            }
            _ if let Some(whole) = self
                .known_names()
                .into_iter()
                .find(|known| known.split(['-', ' ']).any(|part| part == **name) && *known != **name) =>
            {
                let message = format!("there is no way for an expression to name `{whole}`");
                let hint =
                    format!("`-` means minus, and a space ends a name: rename it `{}`", whole.replace(['-', ' '], "_"));
                return self.error("unknown-name", name.span, message, hint);
            }
            _ => {
                let suggested = Fault::error("", name.span, "").suggest(name, self.known_names()).hint;
                let remedy = "declare it as a zone, a tracker, a param or a def";
                suggested.filter(|hint| hint.starts_with("did you mean")).unwrap_or(remedy.to_owned())
            }
        };
        self.error("unknown-name", name.span, format!("there is no zone, tracker or other name `{name}`"), hint)
    }

    pub fn this_card(&mut self, span: Span) -> Option<Expr> {
        if self.scope.has_self {
            return Some(self.local(SELF, Type::Card));
        }
        self.error(
            "unknown-name",
            span,
            "there is no card `self` here",
            "only a card's abilities and rules have one; name the card",
        )
    }

    fn own_tracker(&mut self, tracker: PropertyId, name: &Name) -> Option<Expr> {
        match self.program.properties[tracker].storage {
            Storage::Card(_) | Storage::Cell(_) => {
                let hint = format!("say whose, as in `self.{name}` or `it.{name}`");
                self.error("unknown-name", name.span, format!("`{name}` belongs to each card or cell"), hint)
            }
            _ => Some(self.read(tracker, self.me())),
        }
    }

    /// By a parameter's name, its id or its role.
    pub fn find_tracker(&self, name: &str) -> Option<PropertyId> {
        match self.bound(name) {
            Some(Binding::Tracker(tracker)) => Some(*tracker),
            _ => self.trackers.get(name).or(self.roles.get(name)).copied(),
        }
    }

    pub fn tracker(&mut self, name: &Name) -> Option<PropertyId> {
        self.note_tracker(name);
        if let Some(Binding::Broken) = self.bound(name) {
            return None;
        }
        self.find_tracker(name).or_else(|| match name.as_str() {
            "life" | "resource" | "score" | "commitment" => {
                let hint = format!("give one of `economy.trackers` \"role\": \"{name}\"");
                self.error(
                    "unknown-tracker",
                    name.span,
                    format!("there is no tracker with the id or role `{name}`"),
                    hint,
                )
            }
            _ if self.fields.contains_key(name.as_str()) => {
                let hint = "change how it reads with a modifier, or declare a tracker with \"per_card\": true";
                self.error(
                    "unknown-tracker",
                    name.span,
                    format!("`{name}` is printed on cards, and is no tracker"),
                    hint,
                )
            }
            _ => self.unknown(
                "unknown-tracker",
                "tracker",
                name,
                names(self.trackers.keys()),
                "declare it in `economy.trackers`",
            ),
        })
    }

    pub fn zone(&mut self, name: &Name) -> Option<ZoneId> {
        self.note_as(Kind::Zone, name);
        self.zones.get(name.as_str()).copied().or_else(|| self.unknown_zone(name))
    }

    pub fn unknown_zone<T>(&mut self, name: &Name) -> Option<T> {
        let holds_cards = |binding: &Binding| matches!(binding, Binding::Value(value) if matches!(crate::emit::member_type(value), Type::Card | Type::Zone(_)));
        let bound = self
            .scope
            .names
            .iter()
            .filter(|(name, binding)| name != "it" && holds_cards(binding))
            .map(|(name, _)| name);
        if matches!(name.as_str(), "card" | "cards") && self.bound("it").is_some() {
            return self.unknown_name(name).and(None);
        }
        self.unknown(
            "unknown-zone",
            "zone",
            name,
            names(self.zones.keys().chain(bound)),
            "declare it in `topology.zones`",
        )
    }

    pub fn def(&mut self, name: &Name, args: Vec<Expr>) -> Option<Expr> {
        let def = &self.defs[name.as_str()];
        let (params, body) = (def.params.clone(), def.body);
        if params.len() != args.len() {
            let message = format!("`{name}` takes {} values, but is given {}", params.len(), args.len());
            return self.error("wrong-arguments", name.span, message, format!("write `{name}({})`", params.join(", ")));
        }
        let outer = self.scope.call;
        self.scope.call = outer.or((!args.is_empty()).then_some(self.scope.site));
        let value = self.with_arguments(params.into_iter().zip(args).rev().collect(), Vec::new(), name, body);
        self.scope.call = outer;
        value
    }

    fn with_arguments(
        &mut self,
        mut unbound: Vec<(String, Expr)>,
        mut bound: Vec<(String, Binding)>,
        name: &str,
        body: &Expression,
    ) -> Option<Expr> {
        let Some((param, value)) = unbound.pop() else { return self.inline(name, bound, |this| this.expression(body)) };
        // A later argument may bind the temp that this one is about to take, but it cannot read it.
        self.with_value(value, |this, value| {
            bound.push((param, Binding::Value(value)));
            this.with_arguments(unbound, bound, name, body)
        })
    }

    pub(super) fn call(&mut self, name: &Name, args: &[Syntax], origin: Origin) -> Option<Expr> {
        let Some((first, rest)) = args.split_first() else { return self.name(name) };
        match (&first.form, rest) {
            (Form::Name(receiver), []) if receiver == "decks" && !self.is_name("decks") => return self.deck(name),
            (Form::Call(was, _, of), [])
                if was == "was"
                    && of.len() == 1
                    && let Some(event @ Expr { ty: Type::Event(_), .. }) =
                        self.quietly(|this| this.check(&of[0], origin)) =>
            {
                return self.last_known(event, name);
            }
            (Form::Symbol(event), []) if **name == "this_turn" && !self.defs.contains_key("this_turn") => {
                return self.history(&Name::new(event.clone(), self.span_of(origin, &first.range)));
            }
            _ => {}
        }
        let receiver = self.check(first, origin)?;
        self.note_member(name, &receiver.ty);
        if let (Type::Event(event), [], false) = (&receiver.ty, rest, self.is_def_of_event(&receiver.ty, name)) {
            let (position, ty) = self.event_param(*event, name)?;
            return Some(receiver.then(Op::Index, [self.integer(position as i64)], ty));
        }
        if rest.is_empty()
            && let Some(property) = self.property(&receiver, name)
        {
            return Some(property);
        }
        if self.defs.get(name.as_str()).is_some_and(|def| !def.params.is_empty()) {
            let rest = self.check_all(rest, origin)?;
            return self.def(name, [vec![receiver], rest].concat());
        }
        self.built_in(name, receiver, rest, origin)
    }

    /// Whether a name is one of the game's defs, and no part of this event.
    fn is_def_of_event(&self, ty: &Type, name: &str) -> bool {
        let is_part = |event: EventId| {
            name == "player" || self.event_declaration(event).params.iter().any(|(part, _)| part == name)
        };
        self.defs.get(name).is_some_and(|def| def.params.len() == 1)
            && !matches!(*ty, Type::Event(event) if is_part(event))
    }

    /// The cards of the deck whose id is worked out in play.
    pub(super) fn deck_named(&mut self, id: Expr) -> Expr {
        self.grow(self.program.decks.len());
        let (decks, ids) = (self.program.decks.clone(), Type::Symbol(Some(KINDS)).list());
        let mut entries: Vec<_> = decks.iter().map(|deck| (self.symbol(&deck.id), deck.list as i64)).collect();
        entries.sort_unstable();
        self.program.tables.push(cardwright_ir::program::Table { name: "decks".into(), entries, otherwise: None });
        self.table_keys.push(Vec::new());
        let number = self.integer(self.program.tables.len() as i64 - 1).then(Op::Lookup, [id], Type::Integer);
        number.then(Op::NumberedList, [], ids)
    }

    fn deck(&mut self, name: &Name) -> Option<Expr> {
        self.note_as(Kind::Deck, name);
        match self.program.decks.iter().find(|deck| deck.id == **name) {
            Some(deck) => Some(Expr::leaf(Op::ConstList(deck.list), Type::Symbol(Some(KINDS)).list(), self.here())),
            None => {
                let known = names(self.program.decks.iter().map(|deck| &deck.id));
                self.unknown("unknown-deck", "deck", name, known, "declare it in `content.decks`")
            }
        }
    }

    /// A field, tracker or zone of something.
    pub fn property(&self, of: &Expr, name: &str) -> Option<Expr> {
        use Type::{Card, Cell, Player, Symbol, Target, Team};
        if let Some(&field) = self.fields.get(name) {
            match of.ty {
                Card | Target => return Some(self.read(field, of.clone())),
                Symbol(Some(KINDS) | None) => {
                    return Some(of.clone().then(Op::Printed(field), [], self.program.properties[field].ty.clone()));
                }
                _ => {}
            }
        }
        let has_tracker = |tracker: &PropertyId| {
            matches!(
                (self.program.properties[*tracker].storage, &of.ty),
                (Storage::Card(_), Card | Target)
                    | (Storage::Player(_), Player | Target)
                    | (Storage::Team(_), Player | Team)
                    | (Storage::Cell(_), Cell)
                    | (Storage::Game(_), Player | Team)
            )
        };
        if let Some(tracker) = self.find_tracker(name).filter(has_tracker) {
            return Some(self.read(tracker, of.clone()));
        }
        let has_zone = |zone: &&ZoneId| of.ty != Team || self.program.zones[**zone].ownership != Ownership::Player;
        let zone = self.zones.get(name).filter(|_| matches!(of.ty, Player | Team | Target)).filter(has_zone)?;
        Some(self.zone_of(*zone, of.clone()))
    }
}
