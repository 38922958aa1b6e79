//! A record's `expect` and `arrange`, compiled into the program that it is checked against. The
//! submodules compile what else stands outside the rules: advice for bots, and strategies.

mod advice;
mod aims;
mod strategy;

pub use strategy::{StrategyRule, compile_strategy};

use crate::check::Origin;
use crate::context::{Compiler, Scope};
use cardwright_engine::ProbeId;
use cardwright_format::definition::Effects;
use cardwright_format::{Expression, Fault, Name, Span};
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::instr::{Instr, Placement};
use cardwright_ir::program::{self, KINDS, Spots, Storage};
use cardwright_ir::value::index;

pub enum Probe<'a> {
    Expect(&'a Expression),
    Arrange(&'a Effects),
    /// Puts cards in zones, first on top; if `only`, in place of those there. "ID/1" is a card that seat 1 owns.
    Place {
        zones: Vec<(&'a Name, &'a [Name])>,
        only: bool,
    },
    /// Sets a tracker, such as "seat(1).hp", with no events.
    Set {
        tracker: &'a Name,
        value: &'a Expression,
    },
}

impl Compiler<'_> {
    /// The game is compiled to emit only the events that are listened for, so it must first hear of a record's rules.
    pub fn survey_probes<'p>(&mut self, probes: impl IntoIterator<Item = &'p Probe<'p>>) {
        for probe in probes {
            let Probe::Arrange(effects) = probe else { continue };
            for effect in effects.iter() {
                let args = effect.args.iter().map(|(key, value)| (key.value.clone(), value.to_json()));
                self.survey(&args.chain([("do".to_owned(), effect.verb.as_str().into())]).collect());
            }
        }
    }

    pub fn probe(&mut self, probe: &Probe<'_>) -> Result<ProbeId, Vec<Fault>> {
        self.faults.clear();
        let compiled = self.in_scope(Scope::new(Span::default()), |this| match probe {
            Probe::Expect(expression) => this.expectation(expression),
            Probe::Arrange(effects) => this.arrangement(|this| {
                this.steps(effects);
                Some(())
            }),
            Probe::Place { zones, only } => this.arrangement(|this| {
                let placements: Vec<Option<Placement>> =
                    zones.iter().map(|(zone, cards)| this.placement(zone, cards)).collect();
                this.emit(Instr::Arrange { placements: placements.into_iter().collect::<Option<_>>()?, only: *only });
                Some(())
            }),
            Probe::Set { tracker, value } => this.arrangement(|this| this.setting(tracker, value)),
        });
        let faults = std::mem::take(&mut self.faults);
        let Some(compiled) = compiled.filter(|_| !faults.iter().any(Fault::is_error)) else { return Err(faults) };
        self.program.probes.push(compiled);
        Ok(ProbeId(self.program.probes.len() - 1))
    }

    fn expectation(&mut self, expression: &Expression) -> Option<program::Probe> {
        let condition = self.typed(expression, &Type::Bool)?;
        let sides = matches!(condition.op, Op::Compare(_))
            .then(|| [0, 1].map(|side| self.expr_id(condition.args[side].clone())));
        Some(program::Probe::Expect(self.expr_id(condition), sides))
    }

    fn arrangement(&mut self, body: impl FnOnce(&mut Self) -> Option<()>) -> Option<program::Probe> {
        let (routine, compiled) = self.routine("the record's `arrange`".into(), 0, body);
        compiled.map(|()| program::Probe::Arrange(routine))
    }

    fn key_expression(&mut self, key: &Name) -> Option<Expr> {
        self.visit(key.span);
        if self.is_name(key) { self.name(key) } else { self.text(key, Origin { string: key.span, offset: 0 }) }
    }

    fn placement(&mut self, zone: &Name, cards: &[Name]) -> Option<Placement> {
        let place = self.key_expression(zone).and_then(|place| self.coerce(place, &Type::Zone(None)))?;
        let is_grid =
            matches!(place.ty, Type::Zone(Some(zone)) if matches!(self.program.zones[zone].spots, Spots::Grid(..)));
        if is_grid && place.op != Op::At && !cards.is_empty() {
            return self.error(
                "no-cell",
                zone.span,
                "cards are put in a grid but on no cell",
                format!("say which, as in `{zone}.at(cell(0, 0))`"),
            );
        }
        let card = |id: &Name| {
            let owned = id.rsplit_once('/').filter(|_| self.position_in(KINDS, id).is_none());
            let owned = owned.and_then(|(id, seat)| {
                Some((id, seat.parse::<usize>().ok().filter(|&seat| seat < self.program.players)?))
            });
            let (kind, owner) = owned.map_or((id.as_str(), None), |(id, seat)| (id, Some(seat)));
            Some((index(self.member_of(KINDS, &Name::new(kind.to_owned(), id.span))?), owner))
        };
        let cards: Vec<_> = cards.iter().map(card).collect();
        Some(Placement { zone: self.operand(place), cards: cards.into_iter().collect::<Option<_>>()? })
    }

    fn setting(&mut self, tracker: &Name, value: &Expression) -> Option<()> {
        let mut read = self.key_expression(tracker)?;
        match read.op {
            Op::Read(property) if !matches!(self.program.properties[property].storage, Storage::Field(_)) => {
                let value = self.typed(value, &read.ty)?;
                self.set_silently(property, read.args.pop()?, value);
                Some(())
            }
            _ => self.error(
                "unknown-tracker",
                tracker.span,
                format!("`{tracker}` is not a tracker"),
                "name one, as in \"seat(0).gold\"",
            ),
        }
    }
}
