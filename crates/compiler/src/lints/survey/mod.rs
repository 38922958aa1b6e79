//! Finds what a game can do in any play of it, by going through its program with sets of values in place of a state.
//!
//! Every set holds all that can really happen, and perhaps more, so "never" can be trusted. All code counts, even what
//! cannot be reached, so that one mistake does not make everything after it look wrong too.

mod bounds;
mod entries;
mod evaluate;
mod facts;
mod guess;
mod trend;
mod values;
mod walk;

pub use bounds::Bounds;
pub use entries::{AMOUNT, DESTINATION, MOVED, entered_or_left, is_about_self};
pub use evaluate::Evaluator;
pub use facts::*;
pub use guess::{AbstractValue, Who, Zones};
pub use trend::{Changes, Trend};
pub use values::Values;

use crate::Settings;
use crate::context::Compiler;
use bounds::{Declared, OpenParam};
use cardwright_format::Loaded;
use cardwright_ir::Program;
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::ids::{PropertyId, ti_vec};
use cardwright_ir::program::{ROUND, TURN};
use cardwright_ir::value::MAX_INTEGER;
use std::collections::{BTreeMap, BTreeSet};

/// The longest game, in rounds or turns, whose end is looked for in its conditions.
const MOST_ROUNDS: i64 = 100;

/// A game compiled to be looked at, and never played.
pub struct Subject<'a> {
    pub compiler: Compiler<'a>,
    params: Vec<OpenParam>,
    trackers: Vec<Declared>,
    /// The cap on rounds, and that on turns.
    caps: [Option<Expr>; 2],
}

impl<'a> Subject<'a> {
    /// None if the game has errors.
    pub fn compile(loaded: &'a Loaded) -> Option<Subject<'a>> {
        let definition = loaded.definition.as_ref()?;
        let mut compiler = Compiler::new(definition, loaded);
        compiler.declare(&Settings::default()).ok()?;
        let params = compiler.open_params();
        compiler.play();
        compiler.note_events_and_abilities();
        let trackers = compiler.declared_trackers();
        let cap = definition.flow.game_length_cap.as_ref();
        let caps = [cap.map(|cap| &cap.rounds), cap.map(|cap| &cap.turns)];
        let caps = caps.map(|cap| compiler.optional(cap?, &Type::Integer).flatten());
        // A cap that reads a param is no longer a constant, which does no harm here.
        let mut faults = compiler.faults.iter().chain(&loaded.faults);
        let is_sound = !faults.any(|fault| fault.is_error() && (fault.code != "not-constant" || params.is_empty()));
        is_sound.then_some(Subject { compiler, params, trackers, caps })
    }
}

pub struct Survey<'p> {
    pub compiler: &'p Compiler<'p>,
    pub program: &'p Program,
    subject: &'p Subject<'p>,
    pub bounds: Bounds,
    pub facts: Facts<'p>,
    /// By declared tracker: what it can start at.
    pub starts: BTreeMap<PropertyId, AbstractValue>,
    /// The declared trackers that can come to differ from that.
    pub changing: BTreeSet<PropertyId>,
}

impl<'p> Survey<'p> {
    pub fn of(subject: &'p Subject<'p>) -> Survey<'p> {
        let (compiler, program) = (&subject.compiler, &subject.compiler.program);
        let bounds = Bounds::declared(compiler, &subject.params);
        let mut evaluator = Evaluator::new(program, &bounds);
        let start = |tracker: &'p Declared| {
            let blank = evaluator.constant(program.properties[tracker.property].initial);
            (tracker.property, tracker.start.as_ref().map_or(blank, |start| evaluator.guess(start)))
        };
        let starts = subject.trackers.iter().map(start).collect();
        let (facts, changing) = Default::default();
        let mut survey = Survey { compiler, program, subject, bounds, facts, starts, changing };
        // The first walk knows nothing of trackers, events and abilities. The second has what the first found.
        for _ in 0..2 {
            survey.facts = entries::walk(program, &survey.bounds);
            survey.narrow();
        }
        survey
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(self.program, &self.bounds)
    }

    /// As `evaluator`, with each param at its default.
    pub fn by_default(&self) -> Evaluator<'_> {
        let mut evaluator = self.evaluator();
        evaluator.fixed.extend(self.subject.params.iter().map(|param| (param.property, Values::one(param.default))));
        evaluator
    }

    pub fn is_param(&self, property: PropertyId) -> bool {
        self.subject.params.iter().any(|param| param.property == property)
    }

    /// The most rounds and the most turns that a game can have.
    pub fn length<'e>(&'e self, mut evaluator: Evaluator<'e>) -> [i64; 2] {
        let caps = self.subject.caps.each_ref();
        let [rounds, turns] = caps.map(|cap| cap.as_ref().map_or(MAX_INTEGER, |cap| evaluator.guess(cap).values.most));
        [(ROUND, rounds), (TURN, turns)].map(|(counter, cap)| {
            let reads_it = |ending: &&Ending<'_>| ending.is_met.any(&|part| part.op == Op::Read(counter));
            let endings: Vec<&Ending<'_>> = self.facts.endings.iter().filter(reads_it).collect();
            let is_last = |&count: &i64| {
                evaluator.fixed.push((counter, Values::one(count)));
                let is_last = endings.iter().any(|ending| !evaluator.guess(ending.is_met).values.may_fail());
                evaluator.fixed.pop();
                is_last
            };
            (1..=MOST_ROUNDS.min(cap)).find(is_last).unwrap_or(cap)
        })
    }

    fn narrow(&mut self) {
        let program = self.program;
        let (mut values, mut events) = (self.starts.clone(), ti_vec![None::<AbstractValue>; program.events.len()]);
        let mut abilities = vec![Zones::NOWHERE; program.abilities.len()];
        self.changing.clear();
        for fact in &self.facts.all {
            match &fact.deed {
                Effect::Set(tracker, to, written) => {
                    let Some(held) = values.get_mut(tracker) else { continue };
                    let start = &self.starts[tracker];
                    // A reset is compiled with the params' defaults, so only one to zero can differ from the start.
                    let is_reset =
                        written.is_none() && to.values.single() == Some(program.properties[*tracker].initial);
                    let is_idle = match program.properties[*tracker].ty.is_list() {
                        true => to.size.most <= 0,
                        false => to.values.single().is_some() && to.values == start.values,
                    };
                    if !is_reset && !is_idle {
                        *held = held.join(to);
                        self.changing.insert(*tracker);
                    }
                }
                Effect::Add(tracker, amount) if amount.single() != Some(0) => {
                    let Some(held) = values.get_mut(tracker) else { continue };
                    let least = if amount.least < 0 { -MAX_INTEGER } else { held.values.least };
                    held.values = Values::between(least, if amount.most > 0 { MAX_INTEGER } else { held.values.most });
                    self.changing.insert(*tracker);
                }
                Effect::Announce(event, details) => {
                    events[*event] = Some(events[*event].as_ref().map_or(details.clone(), |known| known.join(details)));
                }
                Effect::RunAbility(slot, card) => abilities[*slot] = abilities[*slot].join(&card.zones),
                _ => {}
            }
        }
        for tracker in &self.subject.trackers {
            let (id, property) = (tracker.property, &program.properties[tracker.property]);
            let mut held = values[&id].impersonal();
            if !property.modifiers.is_empty() {
                held = AbstractValue::any(&property.ty);
                self.changing.insert(id);
            } else if property.ty == Type::Integer {
                let [least, most] =
                    tracker.limits.each_ref().map(|limit| Some(self.evaluator().guess(limit.as_ref()?).values));
                held.values = held
                    .values
                    .clamp(least.map_or(-MAX_INTEGER, |it| it.least), most.map_or(MAX_INTEGER, |it| it.most));
            } else if program.card_trackers.contains(&id) {
                // A card may move, or drop out, while the tracker names it.
                (held.zones, held.source, held.values.none) = (Zones::Any, None, true);
                held.size = Values::between(0, held.size.most.max(0));
            }
            self.bounds.properties[id] = held;
        }
        (self.bounds.events, self.bounds.abilities) = (events, abilities);
        let [rounds, _] = self.length(self.evaluator());
        // Only the cap bounds the turns for sure, since a test at the end of a round lets more go by.
        let cap = self.subject.caps[1].as_ref();
        let turns = cap.map_or(MAX_INTEGER, |cap| self.evaluator().guess(cap).values.most);
        self.bounds.properties[ROUND] = Values::between(0, rounds).into();
        self.bounds.properties[TURN] = Values::between(0, turns).into();
    }
}
