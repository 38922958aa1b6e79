//! What is known before play of one value.

use super::Values;
use cardwright_ir::expr::Type;
use cardwright_ir::ids::ZoneId;
use cardwright_ir::value::MAX_INTEGER;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Zones {
    Any,
    /// In order.
    Among(Vec<ZoneId>),
}

impl Zones {
    pub const NOWHERE: Zones = Zones::Among(Vec::new());

    pub fn one(zone: ZoneId) -> Zones {
        Zones::Among(vec![zone])
    }

    /// Those that are known by name.
    pub fn named(&self) -> &[ZoneId] {
        if let Zones::Among(zones) = self { zones } else { &[] }
    }

    pub fn may_be(&self, zone: ZoneId) -> bool {
        *self == Zones::Any || self.named().contains(&zone)
    }

    pub fn overlaps(&self, other: &Zones) -> bool {
        match self {
            Zones::Any => *other != Zones::NOWHERE,
            Zones::Among(zones) => zones.iter().any(|&zone| other.may_be(zone)),
        }
    }

    pub fn join(&self, other: &Zones) -> Zones {
        let (Zones::Among(a), Zones::Among(b)) = (self, other) else { return Zones::Any };
        let mut all = [&a[..], b].concat();
        all.sort_unstable();
        all.dedup();
        Zones::Among(all)
    }
}

/// How a player, or a zone's owner, stands to `me`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Who {
    Me,
    Opponent,
    /// Not `me`, but perhaps a partner.
    Another,
    /// Each player in turn.
    Everyone,
    Unknown,
}

/// Of a list, all but `size` are about its members.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct AbstractValue {
    /// A card counts as the card with the number of its kind.
    pub values: Values,
    pub size: Values,
    /// Where a card is, or which zone this is.
    pub zones: Zones,
    pub who: Who,
    /// The zone in which `me` cannot see this card.
    pub unseen: Option<ZoneId>,
    /// The zone that these cards are counted from, so that their number tells whether it has run out.
    pub source: Option<ZoneId>,
    /// The entries of an event.
    pub parts: Vec<AbstractValue>,
}

impl AbstractValue {
    /// Nothing at all, such as a member of `[]`.
    pub fn nothing() -> AbstractValue {
        AbstractValue { size: Values::EMPTY, zones: Zones::NOWHERE, ..Values::EMPTY.into() }
    }

    pub fn any(ty: &Type) -> AbstractValue {
        let zones = if let Type::Zone(Some(zone)) = ty { Zones::one(*zone) } else { Zones::Any };
        AbstractValue { zones, ..Values::any(ty).into() }
    }

    pub fn join(&self, other: &AbstractValue) -> AbstractValue {
        let parts = match (self.values == Values::EMPTY, other.values == Values::EMPTY) {
            (true, _) => other.parts.clone(),
            (_, true) => self.parts.clone(),
            _ => self.parts.iter().zip(&other.parts).map(|(a, b)| a.join(b)).collect(),
        };
        let who = match (self.values.listed(), other.values.listed()) {
            (Some([]), _) => other.who,
            (_, Some([])) => self.who,
            _ if self.who == other.who => self.who,
            _ => Who::Unknown,
        };
        AbstractValue {
            values: self.values.join(&other.values),
            size: self.size.join(&other.size),
            zones: self.zones.join(&other.zones),
            who,
            unseen: self.unseen.or(other.unseen),
            source: self.source.or(other.source),
            parts,
        }
    }

    pub fn sized(self, least: i64, most: i64) -> AbstractValue {
        AbstractValue { size: Values::between(least.clamp(0, MAX_INTEGER), most.clamp(0, MAX_INTEGER)), ..self }
    }

    pub fn member(&self) -> AbstractValue {
        AbstractValue { size: Values::COUNT, parts: Vec::new(), ..self.clone() }
    }

    /// What still holds when `me` is someone else, or at another time.
    pub fn impersonal(&self) -> AbstractValue {
        let parts = self.parts.iter().map(AbstractValue::impersonal).collect();
        AbstractValue { who: Who::Unknown, unseen: None, parts, ..self.clone() }
    }
}

impl From<Values> for AbstractValue {
    fn from(values: Values) -> AbstractValue {
        let (size, zones, who) = (Values::COUNT, Zones::Any, Who::Unknown);
        AbstractValue { values, size, zones, who, unseen: None, source: None, parts: Vec::new() }
    }
}
