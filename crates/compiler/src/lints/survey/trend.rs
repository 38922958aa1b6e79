//! Which way an expression can move while only certain things happen.

use super::{Effect, Fact, Values, Zones};
use cardwright_ir::Program;
use cardwright_ir::expr::{Arithmetic, Comparison, Expr, Op, Reads, Type};
use cardwright_ir::ids::PropertyId;
use cardwright_ir::instr::{FIXED_SLOTS, ME};
use cardwright_ir::program::{OWNER, Storage};
use std::collections::BTreeMap;
use std::ops::BitOr;

/// A condition rises by becoming true, and a list by gaining members.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Trend {
    pub rises: bool,
    pub falls: bool,
}

impl Trend {
    pub const STEADY: Trend = Trend { rises: false, falls: false };
    pub const EITHER: Trend = Trend { rises: true, falls: true };

    fn either_if(moves: bool) -> Trend {
        Trend { rises: moves, falls: moves }
    }

    fn reversed(self) -> Trend {
        Trend { rises: self.falls, falls: self.rises }
    }

    fn blurred(self) -> Trend {
        Trend::either_if(self != Trend::STEADY)
    }
}

impl BitOr for Trend {
    type Output = Trend;

    fn bitor(self, other: Trend) -> Trend {
        Trend { rises: self.rises || other.rises, falls: self.falls || other.falls }
    }
}

/// All that some code can change.
pub struct Changes<'p> {
    program: &'p Program,
    pub trackers: BTreeMap<PropertyId, Trend>,
    pub gaining: Zones,
    pub losing: Zones,
    faces: bool,
    pub players_go_out: bool,
    /// Whether `me` is one player after another.
    pub me: bool,
}

impl<'p> Changes<'p> {
    pub fn of<'f>(program: &'p Program, facts: impl IntoIterator<Item = &'f Fact>) -> Changes<'p> {
        let (trackers, gaining, losing) = (BTreeMap::new(), Zones::NOWHERE, Zones::NOWHERE);
        let mut changes =
            Changes { program, trackers, gaining, losing, faces: false, players_go_out: false, me: false };
        facts.into_iter().for_each(|fact| changes.include(&fact.deed));
        changes
    }

    fn include(&mut self, deed: &Effect) {
        let mut moves = |tracker: PropertyId, trend: Trend| {
            let known = self.trackers.entry(tracker).or_default();
            *known = *known | trend;
        };
        match deed {
            Effect::Set(flag, to, _) if self.program.properties[*flag].ty == Type::Bool => {
                moves(*flag, Trend { rises: to.values.may_hold(), falls: to.values.may_fail() });
            }
            Effect::Set(tracker, ..) => moves(*tracker, Trend::EITHER),
            Effect::Add(tracker, Values { least, most, .. }) => {
                moves(*tracker, Trend { rises: *most > 0, falls: *least < 0 })
            }
            Effect::Move(movement) => {
                (self.gaining, self.losing) = (self.gaining.join(&movement.to), self.losing.join(movement.from()));
            }
            Effect::Shuffle(zones) => (self.gaining, self.losing) = (self.gaining.join(zones), self.losing.join(zones)),
            Effect::Transform => self.faces = true,
            Effect::Eliminate => self.players_go_out = true,
            _ => {}
        }
    }

    fn moves_cards(&self) -> bool {
        self.gaining != Zones::NOWHERE || self.losing != Zones::NOWHERE
    }

    fn property(&self, id: PropertyId) -> Trend {
        let (program, property) = (self.program, &self.program.properties[id]);
        let follows_cards =
            matches!(property.storage, Storage::Card(_)) || id == OWNER || program.stale_trackers.contains(&id);
        let moves = !property.modifiers.is_empty()
            || program.histories.contains(&id)
            || follows_cards && self.moves_cards()
            || matches!(property.storage, Storage::Field(_)) && self.faces;
        self.trackers.get(&id).copied().unwrap_or_default() | Trend::either_if(moves)
    }

    fn zone(&self, zone: &Expr) -> Trend {
        let zones = if let Type::Zone(Some(zone)) = zone.ty { Zones::one(zone) } else { Zones::Any };
        Trend { rises: self.gaining.overlaps(&zones), falls: self.losing.overlaps(&zones) }
    }

    pub fn trend(&self, expr: &Expr) -> Trend {
        let of = |arg: usize| self.trend(&expr.args[arg]);
        let of_all = || (0..expr.args.len()).map(of).fold(Trend::STEADY, BitOr::bitor);
        match expr.op {
            Op::Local(slot) => Trend::either_if(slot >= FIXED_SLOTS || slot == ME && self.me),
            Op::Read(property) => self.property(property) | of(0).blurred(),
            Op::Every => self.zone(&expr.args[0]),
            Op::Cards => self.zone(&expr.args[0]) | of(0).blurred(),
            op if matches!(op.reads(), Reads::Cards | Reads::Count | Reads::Admission) => {
                (self.zone(&expr.args[0]) | of_all()).blurred()
            }
            op if matches!(op.reads(), Reads::Place | Reads::Controller)
                || matches!(op, Op::HasMoved | Op::Accessible) =>
            {
                Trend::either_if(self.moves_cards()) | of_all().blurred()
            }
            Op::Face | Op::ActsAs(_) => Trend::either_if(self.faces) | of_all().blurred(),
            op if op.reads() == Reads::Seats => Trend::either_if(self.players_go_out) | of_all().blurred(),
            op if op.reads() == Reads::Anything => Trend::EITHER,
            Op::Not | Op::IsEmpty => of(0).reversed(),
            Op::Compare(Comparison::Equal) if expr.args[0].op == Op::Len && expr.args[1].constant() == Some(0) => {
                of(0).reversed()
            }
            Op::Arithmetic(Arithmetic::Subtract) | Op::Compare(Comparison::More | Comparison::AtLeast) => {
                of(0) | of(1).reversed()
            }
            Op::Compare(Comparison::Less | Comparison::AtMost) => of(0).reversed() | of(1),
            Op::Arithmetic(Arithmetic::Add | Arithmetic::Min | Arithmetic::Max)
            | Op::And
            | Op::Or
            | Op::Len
            | Op::Concat
            | Op::Filter(_)
            | Op::Any(_) => of_all(),
            _ => of_all().blurred(),
        }
    }
}
