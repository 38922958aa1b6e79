//! The generated code's way into a state's memory. All addresses come from Rust's own layout of `StateData`.

use crate::state::{Card, Frame, Pile};
use crate::wasm::{Field, Val, for_range};
use cardwright_ir::instr::Slot;
use cardwright_ir::value::{EMPTY_LIST, Tag};

pub const fn size_of_part<T, P>(_: fn(&T) -> &P) -> usize {
    size_of::<P>()
}

/// A field of a record that is in memory.
macro_rules! part {
    ($record:expr, $ty:ident . $($path:ident).+) => {{
        let record: $crate::wasm::Field = $record;
        $crate::wasm::Field {
            base: record.base,
            offset: record.offset + std::mem::offset_of!($crate::state::$ty, $($path).+),
            size: $crate::memory::size_of_part(|record: &$crate::state::$ty| &record.$($path).+),
        }
    }};
}

/// A field of the state.
macro_rules! field {
    ($($path:ident).+) => {
        $crate::memory::part!($crate::wasm::Field::word($crate::wasm::Val::ZERO, 0), StateData.$($path).+)
    };
}

/// One of the state's lists.
macro_rules! list {
    ($($path:ident).+) => {
        $crate::memory::List {
            len: $crate::memory::field!($($path).+.len),
            first: $crate::wasm::Field {
                size: $crate::memory::size_of_part(|state: &$crate::state::StateData| &state.$($path).+.items[0]),
                ..$crate::memory::field!($($path).+.items)
            },
            bytes: $crate::memory::field!($($path).+.items).size,
        }
    };
}

pub(crate) use {field, list, part};

pub fn stack_top() -> Field {
    field!(scratch.stack_top)
}

#[derive(Clone, Copy)]
pub struct List {
    pub len: Field,
    pub first: Field,
    pub bytes: usize,
}

impl List {
    pub fn at(self, position: impl Into<Val>) -> Field {
        self.first.at(position)
    }

    pub fn count(self) -> Val {
        self.len.get()
    }

    pub fn capacity(self) -> usize {
        self.bytes / self.first.size
    }

    /// A new item at the end. There must be room.
    pub fn grow(self) -> Field {
        let count = self.count();
        self.len.set(count + 1);
        self.at(count)
    }

    pub fn each(self, body: impl FnOnce(Field, crate::wasm::Label)) {
        for_range(0, self.count(), |position, end| body(self.at(position), end));
    }
}

pub fn heap() -> List {
    list!(heap)
}

/// The `Card` with this number, whose parts these functions name.
pub fn card_at(card: Val) -> Field {
    const { assert!(size_of::<Card>() == 16 && size_of::<Pile>() == 8 && size_of::<Frame>() == 32) };
    list!(cards).at(card)
}

pub fn kind_of(card: Val) -> Val {
    part!(card_at(card), Card.kind).get()
}

pub fn instance_of(card: Val) -> Val {
    part!(card_at(card), Card.place.instance).get()
}

/// As the payload of a zone's value.
pub fn place_of(card: Val) -> Val {
    part!(card_at(card), Card.place).get()
}

pub fn stamp_of(card: Val) -> Val {
    part!(card_at(card), Card.stamp).get()
}

pub fn pile_at(instance: Val) -> Field {
    list!(piles).at(instance)
}

pub fn variable(offset: impl Into<Val>) -> Field {
    list!(vars).at(offset)
}

pub fn top_frame() -> Field {
    let frames = list!(frames);
    Field { offset: frames.first.offset - frames.first.size, ..frames.first }.at(frames.count())
}

/// The first of the slots that begin at this position among the locals.
pub fn slots_at(base: Val) -> Field {
    list!(locals).at(base)
}

pub fn top_slot(slot: Slot) -> Field {
    word_after(slots_at(part!(top_frame(), Frame.base).get()), slot)
}

pub fn word_after(first: Field, words: usize) -> Field {
    Field { offset: first.offset + 8 * words, ..first }
}

pub fn tick() -> Val {
    let now = field!(regs.clock).get() + 1;
    field!(regs.clock).set(now);
    now
}

pub fn len_of(list: Val) -> Val {
    (list >> 32) & 0xff_ffff
}

/// The first of a list's members.
pub fn members_of(list: Val) -> Field {
    heap().at(list.index())
}

pub fn member(list: Val, position: usize) -> Field {
    word_after(members_of(list), position)
}

pub fn make_list(start: Val, len: Val) -> Val {
    len.is_zero().select(EMPTY_LIST, start | (len << 32) | Tag::List.of(0))
}

pub fn each_member(list: Val, body: impl FnOnce(Val, crate::wasm::Label)) {
    let start = list.index();
    for_range(start, start + len_of(list), |position, end| body(heap().at(position).get(), end));
}

pub fn copy_words(to: Field, from: Field, count: Val) {
    match count.known() {
        Some(few @ 0..=8) => (0..few as usize).for_each(|word| word_after(to, word).set(word_after(from, word).get())),
        _ => for_range(0, count, |word, _| to.at(word).set(from.at(word).get())),
    }
}

pub fn zero_words(first: Field, count: Val) {
    match count.known() {
        Some(few @ 0..=24) => (0..few as usize).for_each(|word| word_after(first, word).set(0)),
        _ => for_range(0, count, |word, _| first.at(word).set(0)),
    }
}
