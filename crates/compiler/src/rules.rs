//! The four kinds of rule, of one shape whether the game, a zone, a type, a behaviour or a card has them.

use crate::actions::Offer;
use crate::context::{Compiler, Scope, names};
use crate::emit::{and, concat, equal, not, or};
use cardwright_format::definition::{Duration, Rule, Zone};
use cardwright_format::{Expression, Name, Spanned};
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::ids::{EventId, PropertyId, RuleId, ZoneId};
use cardwright_ir::instr::{self, Instr, ME};
use cardwright_ir::program::{self, Crossing, Layer, Modifier, Source, Storage, TYPE, Watched, Watcher};

#[derive(Clone, Copy)]
pub enum Holder<'a> {
    Game,
    Zone(ZoneId),
    Type(&'a Name),
    Behaviour(&'a Name),
    Card(usize),
    /// An effect attaches it, with the number of slots that it captures and what it is attached to.
    Effect(usize, Option<&'a Expr>),
}

/// A rule being compiled.
struct Held<'a> {
    rule: &'a Rule,
    holder: Holder<'a>,
    /// Such as "rule `rally` of `captain`".
    name: String,
    /// Empty unless cards have it.
    zones: Vec<ZoneId>,
    goal: Option<usize>,
}

impl<'a> Compiler<'a> {
    /// Every rule that is not inside an effect, but for those of a catalog that no card has.
    pub fn all_rules(&self) -> Vec<(Holder<'a>, &'a Spanned<Rule>)> {
        let definition = self.definition;
        let has_type = |id: &Name| self.cards.iter().any(|card| card.card_type.is_some_and(|of| of.id == *id));
        let has_behaviour =
            |id: &Name| self.cards.iter().any(|card| card.behaviours.iter().any(|behaviour| behaviour.id == *id));
        let is_needed = |(holder, rule): &(Holder<'a>, &'a Spanned<Rule>)| match holder {
            // A modifier may give a card a behaviour that none has printed.
            Holder::Behaviour(id) => has_behaviour(id) || self.is_authored(rule.span) || self.modifies_behaviours,
            Holder::Type(id) => has_type(id) || self.is_authored(rule.span),
            _ => true,
        };
        let lists = [(Holder::Game, &definition.rules)]
            .into_iter()
            .chain(self.declared_zones().iter_enumerated().map(|(number, zone)| (Holder::Zone(number), &zone.rules)))
            .chain(definition.schema.types.iter().map(|of| (Holder::Type(&of.id), &of.rules)))
            .chain(
                definition
                    .schema
                    .behaviours
                    .iter()
                    .map(|behaviour| (Holder::Behaviour(&behaviour.id), &behaviour.rules)),
            )
            .chain(self.cards.iter().enumerate().map(|(kind, card)| (Holder::Card(kind), &card.card.rules)));
        lists.flat_map(|(holder, rules)| rules.iter().map(move |rule| (holder, rule))).filter(is_needed).collect()
    }

    pub fn rules(&mut self) {
        for (number, zone) in self.declared_zones().iter_enumerated() {
            self.in_scope(Scope { has_self: true, ..Scope::new(self.place(zone.id.span)) }, |this| {
                this.tracker_effects(number, zone)
            });
        }
        for (holder, rule) in self.all_rules() {
            let kind = if let Holder::Card(kind) = holder { Some(kind) } else { None };
            let scope = Scope { on_card: kind.is_some(), kind, ..Scope::new(self.game_span()) };
            let first = self.program.routines.next_key();
            self.in_scope(scope, |this| this.rule(rule, holder));
            self.note_rule(rule, holder, first);
        }
    }

    fn tracker_effects(&mut self, number: ZoneId, zone: &Zone) {
        for change in zone.auto_tracker_effect.iter().flat_map(|changes| changes.iter()) {
            let rule = Rule { on: Some(Name::new("enters".into(), change.tracker.span)), ..Rule::default() };
            let name = format!("`auto_tracker_effect` of `{}`", zone.id);
            let held = Held { rule: &rule, holder: Holder::Zone(number), name, zones: vec![number], goal: None };
            self.trigger(&held, |this| {
                let (tracker, amount) =
                    (this.number_tracker(&change.tracker), this.typed_or(&change.amount, this.integer(1)));
                if let Some((tracker, amount)) = tracker.zip(amount) {
                    let subject = match this.holder_type(tracker) {
                        Some(Type::Card | Type::Cell) => this.local(instr::SELF, Type::Card),
                        _ => this.me(),
                    };
                    this.add_to(tracker, subject, amount);
                }
            });
        }
    }

    fn rule(&mut self, rule: &Spanned<Rule>, holder: Holder<'_>) -> Option<RuleId> {
        let heads = [
            rule.action.as_ref().map(|action| &action.id),
            rule.on.as_ref(),
            rule.instead_of.as_ref(),
            rule.modify.as_ref(),
        ];
        let spans: Vec<_> =
            heads.iter().flatten().map(|head| head.span).chain(rule.on_state.iter().map(Expression::span)).collect();
        self.visit(rule.id.as_ref().map(|id| id.span).or(spans.first().copied()).unwrap_or(rule.span));
        if spans.len() != 1 {
            let hint = "give it exactly one of `action`, `on`, `on_state`, `instead_of` and `modify`";
            return self.error(
                "bad-rule",
                spans.last().copied().unwrap_or(rule.span),
                "it is not clear what kind of rule this is",
                hint,
            );
        }
        self.check_keys(rule);
        let whose = match holder {
            Holder::Game => String::new(),
            Holder::Zone(zone) => format!(" of `{}`", self.program.zones[zone].id),
            Holder::Type(id) | Holder::Behaviour(id) => format!(" of `{id}`"),
            Holder::Card(kind) => format!(" of `{}`", self.cards[kind].id),
            Holder::Effect(..) => format!(" attached by {}", self.builder.routine.name),
        };
        let name = match (&rule.id, heads.iter().flatten().next()) {
            (Some(id), _) => format!("rule `{id}`{whose}"),
            (None, Some(head)) => format!("rule about `{head}`{whose}"),
            (None, None) => format!("rule at line {}{whose}", self.loaded.sources.place(self.scope.site).1),
        };
        let zones = match (&rule.zones, holder) {
            (Some(zones), Holder::Zone(_) | Holder::Effect(..)) => {
                return self.error(
                    "bad-rule",
                    zones.first().map_or(rule.span, |zone| zone.span),
                    "this rule cannot have `in`",
                    "remove it",
                );
            }
            (Some(zones), _) if !zones.is_empty() => {
                zones.iter().map(|zone| self.zone(zone)).collect::<Vec<_>>().into_iter().collect::<Option<_>>()?
            }
            (_, Holder::Zone(zone)) => vec![zone],
            (_, Holder::Game | Holder::Effect(..)) => Vec::new(),
            _ => {
                return self.error(
                    "missing-key",
                    self.scope.site,
                    "it is not said where the card has this rule",
                    "add `in` with a zone, such as \"in_play\"",
                );
            }
        };
        self.scope.has_self |= !zones.is_empty();
        let goal = rule.action.is_none().then(|| self.goal(name.replace('`', ""), rule.span)).flatten();
        let held = Held { rule, holder, name, zones, goal };
        let effects = |this: &mut Self| this.effects(rule.effect.as_deref().unwrap_or_default());
        match (&rule.action, &rule.on_state, &rule.modify) {
            (Some(_), ..) | (_, Some(_), _) if matches!(holder, Holder::Effect(..)) => self.error(
                "bad-rule",
                spans[0],
                "this kind of rule cannot be attached",
                "attach a rule with `on`, `instead_of` or `modify`",
            ),
            (Some(action), ..) => self.rule_action(&held, action, whose.replace('`', "")).and(None),
            (_, Some(condition), _) => self.state_trigger(&held, condition, effects).and(None),
            (.., Some(property)) => self.modifier(&held, property),
            _ => {
                let waits = self.uses_stack(rule.uses_stack);
                self.trigger(&held, |this| this.targeted_trigger(&rule.choose, waits, &held.name, effects))
            }
        }
    }

    /// Each kind of rule has keys of its own.
    fn check_keys(&mut self, rule: &Rule) {
        let (acts, modifies) = (rule.action.is_some(), rule.modify.is_some());
        let listens = rule.on.as_ref().or(rule.instead_of.as_ref()).is_some_and(|event| **event == "tracker_change");
        let amounts = [&rule.of, &rule.set, &rule.add, &rule.without, &rule.multiply, &rule.at_least, &rule.at_most];
        let strays = [
            (
                rule.effect.is_some() && (acts || modifies),
                "`effect`",
                "a trigger or a replacement; an action's goes inside `action`",
            ),
            (!rule.change.is_empty() && rule.instead_of.is_none(), "`change`", "a rule with `instead_of`"),
            (
                (!rule.choose.is_empty() || rule.uses_stack.is_some()) && rule.on.is_none(),
                "`choose` or `uses_stack`",
                "a rule with `on`; an action's go inside `action`",
            ),
            (rule.tracker.is_some() && !listens, "`tracker`", "a rule about \"tracker_change\""),
            (
                (rule.phases.is_some() || rule.react_to.is_some()) && !acts,
                "`phases` or `react_to`",
                "a rule with `action`",
            ),
            (amounts.iter().any(|amount| amount.is_some()) && !modifies, "`of` or an amount", "a rule with `modify`"),
        ];
        for (_, key, owner) in strays.into_iter().filter(|stray| stray.0) {
            self.complain(
                "bad-rule",
                self.scope.site,
                format!("this kind of rule cannot have {key}"),
                format!("that is for {owner}"),
            );
        }
        if rule.effect.is_none() && (rule.on.is_some() || rule.on_state.is_some()) {
            self.complain("missing-key", self.scope.site, "the trigger does nothing", "add `effect`");
        }
    }

    /// Those of some cards that have a rule.
    fn holding(&mut self, holder: Holder<'_>, cards: Expr) -> Option<Expr> {
        let printed = self.with_printed(holder, cards)?;
        match self.program.has_abilities.filter(|_| matches!(holder, Holder::Card(_) | Holder::Behaviour(_))) {
            Some(tracker) => self.filter(printed, |this, card| Some(this.read(tracker, card))),
            None => Some(printed),
        }
    }

    fn with_printed(&mut self, holder: Holder<'_>, cards: Expr) -> Option<Expr> {
        match holder {
            Holder::Card(kind) => self.filter(cards, |_, card| Some(card.then(Op::ActsAs(kind), [], Type::Bool))),
            Holder::Type(id) => self.filter(cards, |this, card| Some(equal(this.read(TYPE, card), this.word(id)))),
            Holder::Behaviour(id) => self.filter(cards, |this, card| {
                let behaviour = this.word(id);
                this.has("has", card, behaviour)
            }),
            _ => Some(cards),
        }
    }

    fn holders(&mut self, held: &Held<'_>, cards_in: impl Fn(&Self, ZoneId) -> Expr) -> Option<Expr> {
        let in_zones: Vec<Option<Expr>> =
            held.zones.iter().map(|&zone| self.holding(held.holder, cards_in(self, zone))).collect();
        in_zones.into_iter().flatten().reduce(concat)
    }

    fn add_rule(
        &mut self,
        held: &Held<'_>,
        holders: Option<Expr>,
        condition: Option<Expr>,
        body: impl FnOnce(&mut Self),
    ) -> RuleId {
        let (source, slots) = match (held.holder, holders) {
            (Holder::Effect(captured, _), _) => (Source::Attached, captured),
            (_, Some(holders)) => (Source::Cards(self.expr_id(holders)), 0),
            (_, None) => (Source::Game, 0),
        };
        let condition = condition.map(|condition| self.expr_id(condition));
        let label = match (&held.rule.id, held.holder) {
            (Some(id), _) | (_, Holder::Type(id) | Holder::Behaviour(id)) => id.value.clone(),
            (_, Holder::Card(kind)) => self.cards[kind].id.value.clone(),
            (_, Holder::Zone(zone)) => self.program.zones[zone].id.clone(),
            (_, Holder::Game | Holder::Effect(..)) => "rule".into(),
        };
        let label = self.symbol(&label);
        let (routine, ()) = self.routine(format!("the {}", held.name), slots, body);
        self.program.rules.push_and_get_key(program::Rule {
            source,
            crossing: None,
            zones: held.zones.clone(),
            condition,
            routine,
            goal: held.goal,
            label,
            changes: Vec::new(),
        })
    }

    /// A rule with `on` or `instead_of`.
    fn trigger(&mut self, held: &Held<'_>, body: impl FnOnce(&mut Self)) -> Option<RuleId> {
        let name = held.rule.on.as_ref().or(held.rule.instead_of.as_ref())?;
        let tracker = if let Some(tracker) = &held.rule.tracker { Some(self.tracker(tracker)?) } else { None };
        let event = self.event(name, tracker);
        self.bind_event(event);
        self.scope.in_reaction = false;
        let is_ours = self.is_built_in_event(name);
        let holders = match (name.as_str(), event) {
            ("enters" | "leaves", Some(event)) if is_ours => self.arriving(held, name, event),
            _ => self.holders(held, Self::every),
        };
        if is_ours && **name == "move" {
            self.program.zones.iter_mut().for_each(|zone| zone.announces = true);
        }
        let condition = self.condition(&held.rule.when);
        let (rule, event) = (self.add_rule(held, holders, condition, body), event?);
        self.program.rules[rule].crossing = match name.as_str() {
            "enters" if is_ours => Some(Crossing::Enters),
            "leaves" if is_ours => self.holders(held, Self::every).map(|cards| Crossing::Leaves(self.expr_id(cards))),
            _ => None,
        };
        if held.rule.on.is_some() {
            self.program.events[event].triggers.push(rule);
        } else if self.event_declaration(event).changeable.is_none() {
            return self.error(
                "not-changeable",
                name.span,
                format!("`{name}` cannot be replaced"),
                "use `on`, and `end` what has begun",
            );
        } else {
            let changes = self.event_changes(event, &held.rule.change);
            self.program.rules[rule].changes =
                changes.into_iter().map(|(position, value)| (position, self.expr_id(value))).collect();
            self.program.events[event].replacements.push(rule);
            self.program.routines[self.program.rules[rule].routine].replaces = Some(event);
        }
        Some(rule)
    }

    /// The moved card, if it has the rule and is entering or leaving one of its zones.
    fn arriving(&mut self, held: &Held<'_>, name: &Name, event: EventId) -> Option<Expr> {
        if held.zones.is_empty() {
            let hint = "add `in` with a zone, or use \"move\" and test `event.to` or `event.from`";
            return self.error("missing-key", name.span, format!("it is not said which zone a card {name}"), hint);
        }
        let mut part = |part: &str| self.event_part(instr::EVENT, event, &Name::new(part.into(), name.span));
        let (card, from, to) = (part("card")?, part("from")?, part("to")?);
        let side = if **name == "enters" { to.clone() } else { from.clone() };
        let id = side.clone().then(Op::ZoneName, [], Type::Symbol(None));
        held.zones.iter().for_each(|&zone| self.program.zones[zone].announces = true);
        let is_there = held
            .zones
            .iter()
            .map(|&zone| equal(id.clone(), self.constant(self.program.zones[zone].symbol, Type::Symbol(None))))
            .reduce(or)?;
        let crosses = and(and(not(self.is_none(side)), is_there), not(equal(from, to)));
        let card = self.holding(held.holder, card.then(Op::AsList, [], Type::Card.list()))?;
        Some(crate::emit::choice(crosses, card, self.constant(cardwright_ir::value::EMPTY_LIST, Type::Card.list())))
    }

    fn state_trigger(&mut self, held: &Held<'_>, condition: &Expression, body: impl FnOnce(&mut Self)) -> Option<()> {
        let (condition, when) = (self.typed(condition, &Type::Bool), self.condition(&held.rule.when));
        let (routine, ()) = self.routine(format!("the {}", held.name), 0, |this| {
            held.goal.into_iter().for_each(|goal| this.emit(Instr::Reach(goal)));
            body(this);
        });
        let condition = when.into_iter().chain([condition?]).reduce(and)?;
        let (subjects, latch): (_, fn(usize) -> Storage) = match self.holders(held, Self::every) {
            Some(cards) => (Watched::Cards(self.expr_id(cards)), Storage::Card),
            None if condition.any(&|part| part.op == Op::Local(ME)) => (Watched::Players, Storage::Player),
            None => (Watched::Game, Storage::Game),
        };
        let (condition, latch) = (self.expr_id(condition), Some(self.add_tracker("held", Type::Bool, latch, 0)));
        self.program.watchers.push(Watcher { subjects, condition, reads: 0, latch, routine });
        Some(())
    }

    fn rule_action(
        &mut self,
        held: &Held<'_>,
        action: &cardwright_format::definition::Action,
        whose: String,
    ) -> Option<()> {
        let reaction = held.rule.react_to.as_ref().map(|name| {
            let event = self.event(name, None);
            if event.is_some() && self.is_built_in_event(name) {
                self.complain(
                    "not-changeable",
                    name.span,
                    format!("nobody can react to `{name}`"),
                    "react to a named effect or an action",
                );
            }
            self.bind_event(event);
            self.scope.in_reaction = true;
            self.named_effect(name).map_or(name, |named| &named.id).value.clone()
        });
        // In a shared zone, a card's action is its owner's; one that has no owner is anybody's.
        let holders = self.holders(held, Self::own_cards).and_then(|cards| {
            if held.zones.iter().all(|&zone| self.program.zones[zone].ownership != program::Ownership::Shared) {
                return Some(cards);
            }
            self.filter(cards, |this, card| {
                let controller = card.then(Op::Controller, [], Type::Player);
                Some(or(equal(controller.clone(), this.me()), this.is_none(controller)))
            })
        });
        let id = self.action(action, Offer { holders, when: held.rule.when.as_ref(), whose });
        match reaction {
            Some(event) => self.program.menus[self.reactions.get(&event)?.0].actions.push(id),
            None => {
                let phases = held.rule.phases.as_ref().map(|phases| self.phases_within(phases));
                self.rule_actions.push((id, phases));
            }
        }
        Some(())
    }

    fn modifiable(&mut self, name: &Name) -> Option<PropertyId> {
        self.note_word(name);
        self.fields.get(name.as_str()).copied().or(self.find_tracker(name)).or_else(|| {
            let known = names(self.fields.keys().chain(self.trackers.keys()));
            self.unknown("unknown-property", "field or tracker", name, known, "declare it first")
        })
    }

    fn modifier(&mut self, held: &Held<'_>, name: &Name) -> Option<RuleId> {
        let (rule, property) = (held.rule, self.modifiable(name)?);
        let (ty, holder) = (self.program.properties[property].ty.clone(), self.holder_type(property));
        let it = Expr::leaf(Op::Temp(0), holder.clone().unwrap_or(Type::Nothing), self.here());
        let host = if let Holder::Effect(_, host) = held.holder { host.cloned() } else { None };
        let subjects = match (&rule.of, holder) {
            (_, None) => None,
            (Some(of), Some(holder)) => Some(self.one_or_list(of, holder)?),
            (None, Some(holder)) => match host {
                Some(host) => Some(self.coerce(host, &holder)?),
                None if holder == Type::Card && self.scope.has_self => self.this_card(name.span),
                None if matches!(holder, Type::Player | Type::Team)
                    && (self.scope.has_self || matches!(held.holder, Holder::Effect(..))) =>
                {
                    self.coerce(self.me(), &holder)
                }
                None => None,
            },
        };
        let applies = subjects.map(|of| {
            if of.ty.is_list() { of.then(Op::Contains, [it.clone()], Type::Bool) } else { equal(of, it.clone()) }
        });
        self.bind("it", Some(it));
        let condition = applies.into_iter().chain(self.condition(&rule.when)).reduce(and);
        let is_set = matches!(ty, Type::SymbolSet(_));
        let amounts = [
            (Layer::Set, &rule.set, !ty.is_list()),
            (Layer::Add, &rule.add, is_set || ty == Type::Integer),
            (Layer::Without, &rule.without, is_set),
            (Layer::Multiply, &rule.multiply, ty == Type::Integer),
            (Layer::AtLeast, &rule.at_least, ty == Type::Integer),
            (Layer::AtMost, &rule.at_most, ty == Type::Integer),
        ];
        if amounts.iter().all(|(_, amount, _)| amount.is_none()) {
            self.complain(
                "missing-key",
                name.span,
                "the modifier changes nothing",
                "add `set`, `add`, `without`, `multiply`, `at_least` or `at_most`",
            );
        }
        let step = |(layer, amount, suits): (Layer, &Option<Expression>, bool)| {
            let amount = amount.as_ref()?;
            if !suits {
                let hint = "numbers take all but `without`, sets take `set`, `add` and `without`, and other single values take `set`";
                return self.error(
                    "wrong-type",
                    amount.span(),
                    format!("`{name}` is {}, so it cannot be modified like this", ty.describe()),
                    hint,
                );
            }
            self.typed(amount, &ty).map(|amount| (layer, self.expr_id(amount)))
        };
        let steps = amounts.into_iter().filter_map(step).collect();
        let holders = self.holders(held, Self::every);
        let rule = self.add_rule(held, holders, condition, |_| ());
        self.program.properties[property].modifiers.push(Modifier { rule, steps });
        Some(rule)
    }

    pub fn attach(
        &mut self,
        rule: &Spanned<Rule>,
        to: &Option<Expression>,
        until: Option<Duration>,
        once: bool,
    ) -> Option<()> {
        let host = if let Some(to) = to { Some(self.expression(to)?) } else { None };
        if let Some(host) = host
            .as_ref()
            .filter(|host| !matches!(host.ty, Type::Card | Type::Player | Type::Target | Type::Team | Type::Cell))
        {
            return self.mismatch(host, "a card or a player");
        }
        if once && rule.modify.is_some() {
            return self.error(
                "contradiction",
                self.scope.site,
                "a modifier is not used up",
                "remove `once`, and say how long it lasts with `until`",
            );
        }
        let host = host.map(|host| self.hold(host));
        host.iter().for_each(|host| self.bind("host", Some(host.clone())));
        let (captured, outer) = (self.builder.slots, self.scope.clone());
        let rule = self.in_scope(outer, |this| this.rule(rule, Holder::Effect(captured, host.as_ref())))?;
        let until = match until.unwrap_or(Duration::EndOfTurn) {
            Duration::EndOfPhase => instr::Duration::Phase,
            Duration::EndOfTurn => instr::Duration::Turn,
            Duration::MyNextTurn => instr::Duration::OwnNextTurn,
            Duration::EndOfRound => instr::Duration::Round,
            Duration::EndOfGame => instr::Duration::Game,
        };
        let host = self.operand(host.unwrap_or(self.none()));
        self.emit(Instr::Attach { rule, captured, host, until, once });
        Some(())
    }
}
