//! One machine word holds any value. Numbers and bools are themselves; everything else has a tag in the top byte, so
//! that lists can be collected and cards renamed without knowing the type of the place that holds them.

use serde::{Deserialize, Serialize};
use std::fmt;
use zerocopy::{FromBytes, Immutable, IntoBytes};

pub type Value = i64;

/// Numbers stay within what JSON carries exactly, which also keeps them clear of the tags.
pub const MAX_INTEGER: i64 = 1 << 53;

pub const TAG_SHIFT: u32 = 56;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Tag {
    Card = 1,
    Player,
    Team,
    Cell,
    Zone,
    Symbol,
    List,
    Marker,
}

impl Tag {
    #[inline]
    pub const fn of(self, payload: usize) -> Value {
        (self as i64) << TAG_SHIFT | payload as i64
    }

    #[inline]
    pub const fn is(self, value: Value) -> bool {
        value >> TAG_SHIFT == self as i64
    }
}

pub const NONE: Value = Tag::Marker.of(0);
/// The pick that closes a set.
pub const DONE: Value = Tag::Marker.of(1);
pub const EMPTY_LIST: Value = Tag::List.of(0);

/// The index of a card, player, team or symbol.
#[inline]
pub const fn index(value: Value) -> usize {
    value as u32 as usize
}

#[inline]
pub const fn list(start: usize, len: usize) -> Value {
    if len == 0 { EMPTY_LIST } else { Tag::List.of(start) | (len as i64) << 32 }
}

/// Where a list's members are on the heap.
#[inline]
pub const fn members(list: Value) -> std::ops::Range<usize> {
    index(list)..index(list) + ((list >> 32) & 0xff_ffff) as usize
}

#[inline]
pub const fn cell(x: usize, y: usize) -> Value {
    Tag::Cell.of(x | y << 8)
}

#[inline]
pub const fn coordinates(cell: Value) -> (usize, usize) {
    (index(cell) & 0xff, index(cell) >> 8 & 0xff)
}

/// A zone of one owner, or one cell, slot or pile of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Place {
    pub instance: u16,
    /// A cell's payload, a slot's number or a pile's card kind.
    pub spot: u16,
}

impl Place {
    pub const WHOLE: u16 = u16::MAX;
    /// Where a removed card is.
    pub const NOWHERE: Place = Place { instance: u16::MAX, spot: Place::WHOLE };

    pub const fn whole(instance: usize) -> Place {
        Place { instance: instance as u16, spot: Place::WHOLE }
    }

    pub const fn value(self) -> Value {
        Tag::Zone.of(self.instance as usize | (self.spot as usize) << 16)
    }

    pub const fn from_value(value: Value) -> Place {
        Place { instance: value as u16, spot: (value >> 16) as u16 }
    }
}

/// The positions of the set bits, lowest first.
#[inline]
pub fn bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (word != 0).then(|| {
            let bit = word.trailing_zeros() as usize;
            word &= word - 1;
            bit
        })
    })
}

/// A number, a bool or a name, as JSON writes it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Scalar {
    Integer(i64),
    Bool(bool),
    Text(String),
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Scalar::Integer(number) => number.fmt(f),
            Scalar::Bool(truth) => truth.fmt(f),
            Scalar::Text(text) => text.fmt(f),
        }
    }
}
