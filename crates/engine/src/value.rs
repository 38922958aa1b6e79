//! One machine word holds any value. Numbers and bools are themselves; everything else has a tag in the top byte, so
//! that lists can be collected and cards renamed without knowing the type of the place that holds them.

pub type Value = i64;

/// Numbers stay within what JSON carries exactly, which also keeps them clear of the tags.
pub const MAX_INTEGER: i64 = 1 << 53;

const TAG_SHIFT: u32 = 56;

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

pub const fn cell(x: usize, y: usize) -> Value {
    Tag::Cell.of(x | y << 8)
}

pub const fn coordinates(cell: Value) -> (usize, usize) {
    (index(cell) & 0xff, index(cell) >> 8 & 0xff)
}

/// A zone of one owner, or one cell, slot or pile of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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

/// Moves the cards whose numbers pass a test to the front, and gives those.
#[inline(always)]
pub(crate) fn retain(cards: &mut [Value], keeps: impl Fn(usize) -> bool) -> &mut [Value] {
    let mut kept = 0;
    for position in 0..cards.len() {
        // With no branch, there is none to guess wrongly.
        let card = cards[position];
        cards[kept] = card;
        kept += usize::from(keeps(index(card)));
    }
    &mut cards[..kept]
}

/// Keeps the set bits whose positions pass a test.
#[inline(always)]
pub(crate) fn retain_bits(word: u64, keeps: impl Fn(usize) -> bool) -> u64 {
    let (mut rest, mut kept) = (word, 0);
    while rest != 0 {
        let others = rest & (rest - 1);
        kept |= std::hint::select_unpredictable(keeps(rest.trailing_zeros() as usize), rest ^ others, 0);
        rest = others;
    }
    kept
}

/// The positions of the set bits, lowest first.
pub fn bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (word != 0).then(|| {
            let bit = word.trailing_zeros() as usize;
            word &= word - 1;
            bit
        })
    })
}
