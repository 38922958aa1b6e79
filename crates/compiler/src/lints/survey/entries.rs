//! Visits each way into a game's code once: the flow, the actions, the abilities and the rules.

use super::evaluate::Sight;
use super::{
    AbstractValue, Bounds, Effect, Evaluator, Facts, Guard, Movement, Peek, Site, SiteId, SiteKind, Values, Way, Zones,
};
use cardwright_engine::{Program, Span};
use cardwright_ir::explain::{Holder, Topic};
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::ids::{ActionId, EventId, ExprId, PropertyId, RoutineId, RuleId, ZoneId};
use cardwright_ir::instr::{EVENT, EVENT_PLAYER, ME, SELF};
use cardwright_ir::program::{Action, Size, Source, Watched};
use cardwright_ir::value::{Tag, index};
use std::collections::BTreeMap;

/// The places of `card`, `from` and `to` in a "move" event, and of `amount` in a "tracker_change".
pub const MOVED: usize = EVENT_PLAYER + 1;
pub const DESTINATION: usize = EVENT_PLAYER + 3;
pub const AMOUNT: usize = EVENT_PLAYER + 2;

pub struct Walker<'p, 'b> {
    pub program: &'p Program,
    pub bounds: &'b Bounds,
    pub evaluator: Evaluator<'b>,
    pub facts: Facts<'p>,
    pub here: Here,
    /// By routine: the card whose rule it is.
    cards: BTreeMap<RoutineId, &'p str>,
    pub listens_to: BTreeMap<RuleId, EventId>,
}

/// Where the walk is.
#[derive(Default)]
pub struct Here {
    pub site: SiteId,
    pub routine: RoutineId,
    pub position: usize,
    pub span: Span,
    pub guards: Vec<Guard>,
    /// The trackers that a legality test has asked for, and whether that was the action's own.
    pub needs: Vec<(PropertyId, Values, Span, bool)>,
}

pub fn walk<'p>(program: &'p Program, bounds: &Bounds) -> Facts<'p> {
    let of_cards = program.outline.rules.iter().filter(|rule| rule.0 == Holder::Card);
    let cards = of_cards.flat_map(|(_, id, routines)| {
        (routines.start.index()..routines.end.index()).map(move |routine| (RoutineId::new(routine), id.as_str()))
    });
    let events = program.events.iter_enumerated();
    let listeners =
        events.flat_map(|(id, event)| event.triggers.iter().chain(&event.replacements).map(move |&rule| (rule, id)));
    let mut walker = Walker {
        program,
        bounds,
        evaluator: Evaluator::new(program, bounds),
        facts: Facts::default(),
        here: Here::default(),
        cards: cards.collect(),
        listens_to: listeners.collect(),
    };
    walker.game();
    walker.facts
}

impl<'p: 'b, 'b> Walker<'p, 'b> {
    pub fn site(&mut self, kind: SiteKind, label: &str) -> SiteId {
        self.facts.sites.add_node(Site { kind, label: label.to_owned() })
    }

    pub fn leads_to(&mut self, site: SiteId) {
        self.facts.sites.add_edge(self.here.site, site, ());
    }

    /// Runs something in a frame of its own, which begins as a copy of the first slots of this one.
    fn enter(&mut self, site: SiteId, routine: RoutineId, copied: usize, run: impl FnOnce(&mut Self)) {
        let mut evaluator = Evaluator::new(self.program, self.bounds);
        evaluator.slots =
            self.evaluator.slots.iter().take(copied).map(|slot| slot.as_ref().map(AbstractValue::impersonal)).collect();
        let outer = std::mem::replace(&mut self.evaluator, evaluator);
        let span = self.program.routines[routine].spans.last().copied().unwrap_or_default();
        let here = std::mem::replace(&mut self.here, Here { site, routine, span, ..Here::default() });
        self.facts.entered.insert(routine, site);
        run(self);
        self.note_sights();
        (self.evaluator, self.here) = (outer, here);
    }

    fn game(&mut self) {
        let program = self.program;
        self.facts.anytime = self.site(SiteKind::Junction, "");
        self.facts.ability_slots = program.abilities.iter().map(|_| self.site(SiteKind::Junction, "")).collect();
        for section in program.outline.routines.iter().flat_map(|notes| &notes.sections) {
            if section.topic == Topic::Phase {
                let site = self.site(SiteKind::Phase, &section.id);
                self.facts.phases.insert(&section.id, site);
            }
        }
        for (slot, menus) in program.abilities.iter().enumerate() {
            for (kind, menu) in menus.iter().enumerate().filter_map(|(kind, menu)| Some((kind, (*menu)?))) {
                let card = AbstractValue {
                    zones: self.bounds.abilities[slot].clone(),
                    ..Values::one(Tag::Card.of(kind)).into()
                };
                let site = self.action(program.menus[menu].actions[0], Some((&program.symbols[kind], card)));
                self.facts.sites.add_edge(self.facts.ability_slots[slot], site, ());
            }
        }
        for (rule, declared) in program.rules.iter_enumerated() {
            if !matches!(declared.source, Source::Attached) {
                self.rule(rule, 0);
            }
        }
        for watcher in &program.watchers {
            let name = &program.routines[watcher.routine].name;
            let site = match watcher.latch {
                None if name.starts_with("the refill") => self.site(SiteKind::Refill, "refill"),
                _ => self.rule_site(watcher.routine, &name.replace('`', "").replacen("the ", "", 1)),
            };
            self.facts.sites.add_edge(self.facts.anytime, site, ());
            self.enter(site, watcher.routine, 0, |this| {
                if let Watched::Cards(cards) = watcher.subjects {
                    let card = this.evaluator.guess(&program.exprs[cards]).member().impersonal();
                    this.evaluator.set(SELF, Some(card));
                    this.evaluator.sights.clear();
                }
                this.evaluator.guess(&program.exprs[watcher.condition]);
                this.code(watcher.routine, true);
            });
        }
        let setup = self.site(SiteKind::Setup, "setup");
        self.enter(setup, program.main, 0, |this| {
            this.evaluator.set(ME, Some(Values::one(Tag::Player.of(0)).into()));
            this.code(program.main, true);
        });
    }

    fn rule_site(&mut self, routine: RoutineId, label: &str) -> SiteId {
        match self.cards.get(&routine).copied() {
            Some(card) => self.site(SiteKind::Card, card),
            None => self.site(SiteKind::Rule, label),
        }
    }

    /// The site of an action, or of the ability of a card with this id.
    pub fn action(&mut self, id: ActionId, ability_of: Option<(&str, AbstractValue)>) -> SiteId {
        let action = &self.program.actions[id];
        let (None, Some(routine)) = (self.facts.actions.get(&id), action.routine) else {
            return self.facts.actions.get(&id).copied().unwrap_or(self.here.site);
        };
        let site = match ability_of.as_ref().map(|(card, _)| *card).or(self.cards.get(&routine).copied()) {
            Some(card) => self.site(SiteKind::Card, card),
            None => self.site(SiteKind::Action, &action.name),
        };
        self.facts.actions.insert(id, site);
        self.enter(site, routine, 0, |this| {
            this.evaluator.set(SELF, ability_of.map(|(_, card)| card));
            if !this.signature(action, None, Some(true)) {
                this.facts.impossible_actions.insert(id);
            }
            this.code(routine, true);
        });
        site
    }

    /// Makes the picks, and says whether they can be made. `is_me` is about who picks, and None if their sight is no matter.
    pub fn signature(&mut self, action: &Action, position: Option<usize>, is_me: Option<bool>) -> bool {
        let exprs = &self.program.exprs;
        let passes = |this: &mut Self, conditions: &[ExprId]| {
            let truths: Vec<bool> =
                conditions.iter().map(|&test| this.evaluator.guess(&exprs[test]).values.may_hold()).collect();
            !truths.contains(&false)
        };
        self.note_sights();
        let (mut is_possible, mut peeks) = (passes(self, &action.conditions), Vec::new());
        for pick in &action.picks {
            let candidates = self.evaluator.guess(&exprs[pick.candidates]);
            let (least, most) = match pick.size {
                Size::One { optional } => ((!optional).into(), 1),
                Size::Many { least, most } => {
                    let [least, most] = [least, most].map(|bound| self.evaluator.operand(bound, &Type::Integer).values);
                    (least.least, most.most)
                }
            };
            is_possible &= candidates.size.most >= least;
            let is_own = candidates.who == super::Who::Me;
            peeks.extend(
                candidates.unseen.filter(|_| pick.ty != Type::Zone(None)).map(|zone| (zone, is_own, pick.span, true)),
            );
            // A choice in an effect takes what there is, which may be nothing.
            let may_lack = (least == 0 || position.is_some()) && pick.ty.blank() != 0;
            let values = if may_lack { candidates.values.clone().or_none() } else { candidates.values.clone() };
            let picked = AbstractValue { values, unseen: None, source: None, ..candidates.member() };
            self.write(pick.slot, picked.sized(if position.is_some() { 0 } else { least }, most));
            is_possible &= passes(self, &pick.conditions);
        }
        for sight in &self.evaluator.sights {
            match sight {
                Sight::Peeks(zone, is_own, span) => peeks.push((*zone, *is_own, *span, false)),
                Sight::Needs(tracker, amount, span) => {
                    self.here.needs.push((*tracker, amount.clone(), *span, position.is_none()))
                }
                _ => {}
            }
        }
        let is_hidden =
            |zone: ZoneId| self.bounds.visibility[zone] == cardwright_format::definition::Visibility::Hidden;
        let Here { site, routine, .. } = self.here;
        let peeks = peeks.into_iter().filter(|peek| is_me.is_some_and(|is_me| is_me || is_hidden(peek.0)));
        let peek = |(zone, is_own, span, is_offered)| Peek { site, routine, position, span, zone, is_own, is_offered };
        self.facts.peeks.extend(peeks.map(peek));
        is_possible
    }

    pub fn note_sights(&mut self) {
        for sight in self.evaluator.sights.drain(..) {
            match sight {
                Sight::Counts(zone) => self.facts.counted.insert((zone, self.here.site)),
                Sight::Shrinks => self.facts.shrinking.insert(self.here.routine),
                _ => continue,
            };
        }
    }

    /// A trigger, a replacement or a modifier. An attached one keeps the first slots of what attaches it.
    pub fn rule(&mut self, id: RuleId, captured: usize) {
        let (program, rule) = (self.program, &self.program.rules[id]);
        let Some(&event) = self.listens_to.get(&id) else { return };
        let site = match rule.source {
            Source::Attached if self.facts.kind(self.here.site) == SiteKind::Card => {
                self.site(SiteKind::Card, &self.facts.sites[self.here.site].label.clone())
            }
            _ => self.rule_site(rule.routine, &program.symbols[index(rule.label)]),
        };
        self.facts.sites.add_edge(self.facts.anytime, site, ());
        self.enter(site, rule.routine, captured, |this| {
            this.evaluator.set(ME, None);
            this.evaluator.set(EVENT, this.bounds.events[event].clone());
            if let Source::Cards(holders) = rule.source {
                let mut card = this.evaluator.guess(&program.exprs[holders]).member().impersonal();
                if let Some((true, zones)) = entered_or_left(program, &program.exprs[holders]) {
                    card.zones = zones;
                }
                this.evaluator.set(SELF, Some(card));
                this.evaluator.sights.clear();
            }
            if let Some(condition) = rule.condition.map(|condition| &program.exprs[condition]) {
                this.evaluator.guess(condition);
                this.evaluator.assume(condition);
                // Only the event stays as it was until the effect runs.
                this.evaluator
                    .assumed
                    .retain(|(known, _)| known.op == Op::Index && known.args[0].op == Op::Local(EVENT));
            }
            for &(position, value) in &rule.changes {
                let value = this.evaluator.guess(&program.exprs[value]);
                if program.move_event == Some(event) && position == DESTINATION {
                    let own = this.evaluator.slots.get(SELF).cloned().flatten().filter(|_| is_about_self(program, id));
                    let kinds = own.map_or(Values::any(&Type::Card), |card| card.values);
                    this.note(Effect::Move(Movement::new(Way::Redirect, kinds.into(), value.zones)));
                } else if let Some(tracker) = program.properties.position(|it| it.event == Some(event)) {
                    this.note(Effect::Add(tracker, value.values));
                }
            }
            this.code(rule.routine, true);
        });
    }
}

/// Whether a rule is about its own card entering or leaving a zone.
pub fn is_about_self(program: &Program, rule: RuleId) -> bool {
    matches!(program.rules[rule].source, Source::Cards(holders) if program.exprs[holders].op == Op::If)
}

/// Whether a rule has `enters` and not `leaves`, and its `in`, from its test of the event.
pub fn entered_or_left(program: &Program, holders: &Expr) -> Option<(bool, Zones)> {
    let test = holders.args.first().filter(|_| holders.op == Op::If)?;
    let is_destination = |zone: &Expr| zone.args.get(1).and_then(Expr::constant) == Some(DESTINATION as i64);
    let zones = program.zones.keys().filter(|&zone| test.any(&|part| part.op == Op::Const(program.zones[zone].symbol)));
    Some((test.any(&|part| part.op == Op::ZoneName && is_destination(&part.args[0])), Zones::Among(zones.collect())))
}

impl Movement {
    pub fn new(way: Way, cards: AbstractValue, to: Zones) -> Movement {
        Movement { way, cards, to, hands: 1, is_whole: false, is_for_first: false }
    }
}
