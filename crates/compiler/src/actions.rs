//! Actions.

use crate::context::{Binding, Compiler, engine_span};
use crate::emit::{arithmetic, compare, negated, not};
use crate::picks::{Draft, PickText, Signature};
use crate::stack::{Target, Waiting};
use cardwright_format::definition::{Action, ActionEffect, Effect, Face, Period, Pick};
use cardwright_format::{Expression, Name, Node, NodeKind, Span, Spanned};
use cardwright_ir::expr::{Arithmetic, Comparison, Expr, Op, Type};
use cardwright_ir::ids::{ActionId, EventId, PropertyId};
use cardwright_ir::instr::{Instr, Operand, SELF};
use cardwright_ir::program::{self, AbilityLink, Storage};

/// What an action takes from the rule or the phase that offers it.
#[derive(Default)]
pub struct Offer<'o> {
    /// The cards that have it, one of which is its first pick.
    pub holders: Option<Expr>,
    pub when: Option<&'o Expression>,
    /// How to tell it from others of its id, such as " in phase main".
    pub whose: String,
}

fn text(text: &str, span: Span) -> Node {
    Node { kind: NodeKind::String(text.to_owned()), span }
}

impl Compiler<'_> {
    /// The action with the keys that it leaves out taken from its template.
    pub fn with_template(&self, action: &Action) -> Action {
        let mut whole = action.clone();
        let template =
            self.definition.schema.actions.iter().find(|template| template.id == action.id && action.choose.is_none());
        if let Some(template) = template {
            macro_rules! fill {
                ($($key:ident),*) => { $(whole.$key = whole.$key.or_else(|| template.$key.clone());)* };
            }
            fill!(
                description,
                when,
                from,
                filter,
                prefer,
                follow_suit_if_possible,
                count,
                to,
                choose,
                min,
                max,
                step,
                cost_in
            );
            fill!(prompt, costs, uses_stack, resolves_to, face);
            fill!(amount, any_number, limit, effect, tracker, ability, ability_optional, again, ends);
            // A template's words are about its own picks.
            if action.count.is_none() {
                fill!(log);
            }
        }
        whole
    }

    pub fn action(&mut self, declared: &Action, offer: Offer<'_>) -> ActionId {
        let action = self.with_template(declared);
        self.visit(action.id.span);
        self.check_companions(declared, &action);
        let id = self.program.actions.push_and_get_key(program::Action::default());
        let (routine, compiled) =
            self.routine(format!("the action `{}`", action.id), 0, |this| this.action_body(&action, id, offer));
        self.program.actions[id] = program::Action {
            name: action.id.value.clone(),
            description: action.description,
            routine: Some(routine),
            ..compiled
        };
        id
    }

    /// Some keys mean nothing without another, which the template may give.
    fn check_companions(&mut self, declared: &Action, whole: &Action) {
        let (picks_card, is_named) = (whole.from.is_some(), matches!(whole.effect, Some(ActionEffect::Named(_))));
        let keys = [
            (declared.amount.is_some(), "amount", whole.cost_in.is_some(), "`cost_in`"),
            (
                declared.resolves_to.is_some(),
                "resolves_to",
                whole.uses_stack.is_some_and(|uses| *uses) && whole.to.is_some(),
                "`uses_stack` and `to`",
            ),
            (declared.step.is_some(), "step", whole.max.is_some(), "`max`"),
            (declared.tracker.is_some(), "tracker", is_named, "an `effect` that is given by name"),
            (declared.ability_optional.is_some(), "ability_optional", whole.ability.is_some(), "`ability`"),
            (declared.follow_suit_if_possible.is_some(), "follow_suit_if_possible", picks_card, "`from`"),
            (declared.filter.is_some(), "where", picks_card, "`from`"),
            (declared.prefer.is_some(), "prefer", picks_card, "`from`"),
            (declared.count.is_some(), "count", picks_card, "`from`"),
            (declared.prompt.is_some(), "prompt", picks_card || whole.max.is_some(), "`from` or `max`"),
        ];
        for (_, key, _, needed) in
            keys.into_iter().filter(|(is_given, _, has_companion, _)| *is_given && !has_companion)
        {
            self.complain(
                "missing-key",
                declared.id.span,
                format!("`{key}` means nothing without {needed}"),
                format!("add {needed}, or remove `{key}`"),
            );
        }
    }

    fn add_pick(&mut self, signature: &mut Signature, text: &PickText<'_>) {
        let draft = self.draft_pick(text, Some(self.me()));
        self.bind(text.name, draft.as_ref().map(|draft| self.picked_value(draft)));
        signature.picks.extend(draft);
    }

    pub fn add_picks(&mut self, signature: &mut Signature, picks: &[Spanned<Pick>]) {
        let earlier = signature.picks.len();
        picks.iter().for_each(|pick| self.add_pick(signature, &PickText::from(&pick.value)));
        signature.targets = signature.picks[earlier..].iter().map(|draft| self.target(draft)).collect();
    }

    pub fn add_conditions<'e>(
        &mut self,
        signature: &mut Signature,
        conditions: impl IntoIterator<Item = &'e Expression>,
    ) {
        conditions
            .into_iter()
            .filter_map(|condition| self.typed(condition, &Type::Bool))
            .for_each(|condition| signature.require(condition));
    }

    /// The picks of an action, and the cards that its `to` moves.
    fn signature(&mut self, action: &Action, holders: Option<Expr>) -> (Signature, Option<Expr>) {
        let (mut signature, span) = (Signature::default(), self.scope.site);
        if let Some(holders) = holders.and_then(|holders| self.accessible(holders, self.me())) {
            signature.picks.push(Draft::one("card", SELF, holders));
        }
        let mut moved = None;
        if let Some(from) = &action.from {
            let follows = action.follow_suit_if_possible.filter(|follows| **follows);
            if let Some(follows) = follows.filter(|_| !self.defs.contains_key("follows_suit")) {
                self.complain(
                    "unknown-name",
                    follows.span,
                    "the game does not say what following suit is",
                    "include \"std:tricks\"",
                );
            }
            let follows = follows
                .filter(|_| self.defs.contains_key("follows_suit"))
                .map(|follows| Expression(text("follows_suit(it)", follows.span)));
            let prefer: Vec<Expression> =
                follows.into_iter().chain(action.prefer.iter().flat_map(|prefer| prefer.iter().cloned())).collect();
            let mut name = Name::new(if action.count.is_some() { "cards" } else { "card" }.into(), span);
            let (filter, count, prompt) = (&action.filter, &action.count, &action.prompt);
            let (at_least, up_to) = (&None, &None);
            let text = PickText {
                name: &name,
                from,
                filter,
                prefer: &prefer,
                count,
                at_least,
                up_to,
                optional: false,
                prompt,
                secret: None,
            };
            let mut draft = self.draft_pick(&text, Some(self.me()));
            if let Some(draft) = draft.as_mut().filter(|draft| draft.combinations.is_some()) {
                (name.value, draft.name) = ("cards".into(), "cards".into());
            }
            self.bind(&name, draft.as_ref().map(|draft| self.picked_value(draft)));
            signature.picks.extend(draft);
            moved = self.name(&name);
        }
        self.add_picks(&mut signature, action.choose.as_deref().unwrap_or_default());
        if action.min.is_some() || action.max.is_some() {
            if action.max.is_none() {
                self.complain("missing-key", span, "the number to pick has no upper limit", "add `max`");
            }
            let bounds = [(&action.min, 0), (&action.max, 0), (&action.step, 1)]
                .map(|(bound, default)| self.typed_or(bound, self.integer(default)));
            let prompt = action.prompt.as_ref().filter(|_| action.from.is_none()).and_then(|it| self.template(it));
            let slot = self.slot();
            self.bind("number", Some(self.local(slot, Type::Integer)));
            if let [Some(min), Some(max), Some(step)] = bounds {
                let numbers = min.then(
                    Op::Range,
                    [arithmetic(Arithmetic::Add, max, self.integer(1)), step],
                    Type::Integer.list(),
                );
                signature.picks.push(Draft { prompt, ..Draft::one("number", slot, numbers) });
            }
        }
        (signature, moved)
    }

    fn action_body(&mut self, action: &Action, id: ActionId, offer: Offer<'_>) -> program::Action {
        let faults = self.faults.len();
        let (mut signature, moved) = self.signature(action, offer.holders);
        let card = signature.picks.iter().map(|pick| self.picked_value(pick)).find(|value| value.ty == Type::Card);
        // Without a card only because its pick has a fault, nothing more is said of it.
        let is_sound = self.faults.len() == faults;
        let needs_card = |this: &mut Self, key: &str| {
            if card.is_none() && is_sound {
                this.complain(
                    "missing-key",
                    this.scope.site,
                    format!("`{key}` needs the action to pick a card"),
                    "add `from`, or a pick of a card",
                );
            }
            card.clone()
        };
        let (waits, used) = (self.uses_stack(action.uses_stack), self.cards_used(moved.as_ref()));
        let flipped = (action.face == Some(Face::Back)).then(|| needs_card(self, "face")).flatten();
        let back = flipped.clone().map(|card| self.back_of(card));
        back.iter().for_each(|back| signature.require(not(self.is_none(back.clone()))));
        let to = action.to.as_ref().and_then(|to| self.destination(to));
        if let Some(Type::Zone(Some(zone))) = to.as_ref().filter(|_| flipped.is_some()).map(|to| &to.ty)
            && !self.program.zones[*zone].keeps_face
        {
            let message = format!("the card would turn face up again on entering `{}`", self.program.zones[*zone].id);
            self.complain("contradiction", action.id.span, message, "give that zone \"keeps_face\": true");
        }
        let moved = to.as_ref().and_then(|_| moved.or_else(|| needs_card(self, "to")));
        if let Some((first, to)) = signature.picks.first_mut().zip(to.as_ref()).filter(|_| action.from.is_some()) {
            first.evidence = self.evidence(first, to);
        }
        self.add_conditions(
            &mut signature,
            offer.when.into_iter().chain(action.when.iter().flat_map(|when| when.iter())),
        );
        // Every pick comes before the ability's slot, since a frame is cut off after its last pick.
        let costs = action.costs.as_deref().unwrap_or_default();
        let bill = self.require_costs(costs, used, &mut signature);
        let ability = action.ability.as_ref().and_then(|slot| {
            let ((ability, flag), card) =
                (self.use_ability_slot(slot, action.ability_optional == Some(true)), needs_card(self, "ability")?);
            let Op::Local(card_slot) = card.op else { return None };
            if action.ability_optional != Some(true) {
                signature.require(
                    back.clone().map_or(self.while_it_has_abilities(card.clone(), self.read(flag, card)), |back| {
                        back.then(Op::Printed(flag), [], Type::Bool)
                    }),
                );
            }
            let abilities = self.cards.iter().filter_map(|card| card.card.abilities.get(slot));
            let may_refuse = abilities.into_iter().any(|ability| ability.when.is_some() || !ability.choose.is_empty());
            Some(AbilityLink {
                ability,
                card: card_slot,
                picks: self.slot(),
                may_refuse,
                of_back: back.is_some(),
                waits,
            })
        });
        if let Some((moved, to)) = moved.clone().zip(to.clone()).filter(|(_, to)| self.is_picky(&to.ty)) {
            match (to.reads_temp(0), moved.ty.is_list()) {
                (false, _) => signature.require(to.then(Op::Accepts, [moved], Type::Bool)),
                (true, false) => signature.require(moved.clone().then(
                    Op::Let(0),
                    [to.then(Op::Accepts, [moved], Type::Bool)],
                    Type::Bool,
                )),
                (true, true) => {}
            }
        }
        let cost = action.cost_in.as_ref().and_then(|tracker| self.cost(action, tracker, card.clone(), &mut signature));
        let limit = self.limit(action, id, &mut signature, |this| needs_card(this, "each_card"));
        if action.cost_in.is_some() {
            // The log is written before anything is paid.
            self.bind("paid", cost.as_ref().map(|(.., amount)| amount.clone()));
        }
        let log = action.log.as_ref().and_then(|log| match self.sources_of(log.span).is_some() {
            true => self.template(log),
            // A catalog's words may not suit the keys that the author has changed.
            false => self.quietly(|this| this.template(log)),
        });

        if let Some(goal) = self.goal(format!("action {}{}", action.id, offer.whose), action.id.span) {
            self.emit(Instr::Reach(goal));
        }
        if let Some((counter, subject)) = limit {
            self.add_to(counter, subject, self.integer(1));
        }
        let mut amounts = Vec::from_iter(cost.iter().map(|(.., amount)| amount.clone()).chain(bill.amounts()));
        amounts.retain(|_| ability.is_some() && self.bookkeeping.contains_key("paid"));
        let total = amounts.into_iter().reduce(|a, b| arithmetic(Arithmetic::Add, a, b));
        let ability = ability.map(|link| (link, self.hold(total.unwrap_or(self.integer(0)))));
        if action.cost_in.is_some() {
            let paid = cost.map(|(tracker, payer, amount)| {
                let paid = self.hold(amount);
                self.add_to(tracker, payer, negated(paid.clone()));
                paid
            });
            self.bind("paid", paid);
        }
        self.pay(costs, &bill);
        if let Some(card) = flipped.and_then(|card| self.listed(card)) {
            let card = self.operand(card);
            self.emit(Instr::Flip(card));
        }
        if let Some((moved, to)) = moved.zip(to) {
            self.emit_move(moved, to, None, None, false);
        }
        let perform = |this: &mut Self, _| match waits {
            true => this.stack_action(action, card.clone(), &signature.targets, ability.as_ref()),
            false => this.perform(action, ability.as_ref()),
        };
        if self.named_effect(&action.id).is_some() {
            perform(self, Vec::new());
        } else {
            self.as_event(&action.id, vec![card.clone().unwrap_or(self.none())], perform);
        }
        if action.again == Some(true) {
            let again = self.again_flag();
            self.set_global(again, self.truth(true));
        }
        if let Some(scope) = action.ends.as_ref().and_then(|scope| self.scope_named(scope)) {
            self.emit(Instr::End(scope));
        }
        program::Action { log, ability: ability.map(|(link, _)| link), ..self.finish_signature(signature) }
    }

    /// An ability comes with what was paid for it.
    fn perform(&mut self, action: &Action, ability: Option<&(AbilityLink, Expr)>) {
        self.action_effect(action);
        if let Some((link, paid)) = ability {
            self.tell_ability_what_was_paid(paid.clone());
            self.emit(Instr::RunAbility {
                card: Operand::Local(link.card),
                slot: link.ability,
                picks: Some(link.picks),
            });
        }
    }

    fn stack_action(
        &mut self,
        action: &Action,
        card: Option<Expr>,
        targets: &[Target],
        ability: Option<&(AbilityLink, Expr)>,
    ) {
        // A target is not what the action is known by.
        let card = card.filter(|_| action.from.is_some() || self.scope.has_self);
        let words = match (&card, &action.resolves_to) {
            (Some(_), Some(_)) => String::new(),
            (Some(_), None) => "'s ability".into(),
            (None, _) => format!("The action {}", action.id.replace('_', " ")),
        };
        if action.resolves_to.is_some() && card.is_none() {
            self.complain(
                "missing-key",
                action.id.span,
                "`resolves_to` needs the action to play one card",
                "add `from`, with no `count`",
            );
        }
        let waiting = Waiting { card: card.clone(), targets, ability: ability.map(|(link, _)| link.picks), words };
        self.push_on_stack(&waiting, |this| {
            let resolve = |this: &mut Self| this.resolve(&waiting, |this| this.perform(action, ability));
            match card.zip(action.resolves_to.as_ref().and_then(|to| this.destination(to))) {
                Some((card, to)) => this.resolve_card(card, to, resolve),
                None => resolve(this),
            }
        });
    }

    pub fn again_flag(&mut self) -> PropertyId {
        let flag = self.again.unwrap_or_else(|| self.add_tracker("again", Type::Bool, Storage::Game, 0));
        *self.again.insert(flag)
    }

    pub fn finish_signature(&mut self, signature: Signature) -> program::Action {
        let picks = signature.picks.into_iter().map(|draft| self.finish_pick(draft, true)).collect();
        program::Action { conditions: self.expr_ids(signature.conditions), picks, ..program::Action::default() }
    }

    /// The tracker that pays, whose it is, and how much.
    fn cost(
        &mut self,
        action: &Action,
        tracker: &Name,
        card: Option<Expr>,
        signature: &mut Signature,
    ) -> Option<(PropertyId, Expr, Expr)> {
        let property = self.number_tracker(tracker)?;
        let payer = match self.holder_type(property) {
            Some(Type::Card) if card.is_some() => card.clone()?,
            Some(Type::Card | Type::Cell) => {
                return self.error(
                    "wrong-type",
                    tracker.span,
                    format!("nobody can pay with `{tracker}` here"),
                    "pay with a player's tracker",
                );
            }
            _ => self.me(),
        };
        let funds = self.read(property, payer.clone());
        let several = signature.picks.iter().map(|pick| self.picked_value(pick)).find(|value| value.ty.is_cards());
        let (amount, needed) = match (&action.amount, card, several) {
            (Some(amount), ..) => (self.typed(amount, &Type::Integer)?, None),
            (None, Some(card), _) => (self.read(self.cost_field, card), None),
            (None, None, Some(cards)) => {
                let (temp, cost) = self
                    .with_temp(Type::Card, |this, card| Some(this.at_least_zero(this.read(this.cost_field, card))))?;
                (cards.then(Op::Sum(temp), [cost], Type::Integer), None)
            }
            (None, None, None) => (funds.clone(), Some(self.integer(1))),
        };
        let can_pay = compare(Comparison::AtLeast, funds, needed.unwrap_or(amount.clone()));
        signature.require(Expr { span: engine_span(self.place(tracker.span)), ..can_pay });
        Some((property, payer, self.at_least_zero(amount)))
    }

    /// A discount makes a thing free at most, and pays nothing out.
    pub fn at_least_zero(&self, price: Expr) -> Expr {
        match price.constant() {
            Some(price) => self.integer(price.max(0)),
            None => arithmetic(Arithmetic::Max, price, self.integer(0)),
        }
    }

    /// The counter of a limited action, and whose it is.
    fn limit(
        &mut self,
        action: &Action,
        id: ActionId,
        signature: &mut Signature,
        card: impl FnOnce(&mut Self) -> Option<Expr>,
    ) -> Option<(PropertyId, Expr)> {
        let (times, period, each_card) = match &action.limit {
            Some(limit) => (self.typed_or(&limit.times, self.integer(1))?, limit.per, limit.each_card),
            None if action.any_number == Some(false) => (self.integer(1), Period::Phase, false),
            None => return None,
        };
        let subject = if each_card { card(self)? } else { self.me() };
        let counter =
            self.add_tracker(&action.id, Type::Integer, if each_card { Storage::Card } else { Storage::Player }, 0);
        signature.require(compare(Comparison::Less, self.read(counter, subject.clone()), times));
        self.limits.push((id, period, counter));
        Some((counter, subject))
    }

    fn action_effect(&mut self, action: &Action) {
        match &action.effect {
            None => {}
            Some(ActionEffect::Effects(effects)) => self.effects(effects),
            Some(ActionEffect::Named(verb)) => {
                let word = |word: &str| text(word, verb.span);
                let tracker = action.tracker.as_ref().map(|tracker| text(tracker, tracker.span));
                let (paid, opponent) = (action.cost_in.as_ref().map(|_| word("paid")), Some(word("opponent")));
                let offered = [
                    ("tracker", tracker),
                    ("who", opponent.clone()),
                    ("target", opponent),
                    ("by", paid.clone()),
                    ("amount", paid),
                ];
                let takes = |key: &str| {
                    self.named_effect(verb)
                        .map_or(["tracker", "who", "by"].contains(&key), |named| named.params.contains_key(key))
                };
                let args = offered
                    .into_iter()
                    .filter(|(key, _)| action.tracker.is_some() && takes(key))
                    .filter_map(|(key, node)| Some((Name::new(key.into(), verb.span), node?)));
                self.effects(&[Effect {
                    verb: verb.clone(),
                    when: None,
                    for_players: None,
                    args: args.collect(),
                    span: verb.span,
                }]);
            }
        }
    }

    pub fn bind_event(&mut self, event: Option<EventId>) {
        let binding = event.map_or(Binding::Broken, |event| Binding::Event(cardwright_ir::instr::EVENT, event));
        self.scope.names.push(("event".into(), binding));
    }
}
