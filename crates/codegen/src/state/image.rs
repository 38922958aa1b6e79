//! A game that is not running: the parts of its memory that are in use, end to end.

use super::{Board, Card, Frame, Registers, StateData};
use cardwright_ir::value::Value;
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes};

const LISTS: usize = 18;

#[derive(Debug, PartialEq)]
pub struct Image {
    pub regs: Registers,
    /// Where each list ends in `words`.
    ends: [u32; LISTS],
    words: Vec<u64>,
}

/// Does something to each list of a state, with its number.
macro_rules! each_list {
    ($state:expr, $action:ident) => {
        each_list!($state, $action:
            0 cards, 1 sets, 2 vars, 3 card_vars, 4 piles, 5 frames, 6 locals, 7 heap, 8 queue, 9 stack, 10 attachments,
            11 sealed, 12 moment.due, 13 moment.witnesses, 14 moment.readings, 15 moment.untold, 16 moment.removals,
            17 moment.thwarted)
    };
    ($state:expr, $action:ident: $($number:literal $($path:ident).+),*) => {
        $($action!($number, $state.$($path).+);)*
    };
}

impl Default for Image {
    fn default() -> Image {
        Image { regs: Registers::new_zeroed(), ends: [0; LISTS], words: Vec::new() }
    }
}

impl Clone for Image {
    fn clone(&self) -> Image {
        Image { words: self.words.clone(), ..*self }
    }

    /// Written out because the derived one would not reuse the buffer.
    #[inline]
    fn clone_from(&mut self, source: &Image) {
        (self.regs, self.ends) = (source.regs, source.ends);
        self.words.clone_from(&source.words);
    }
}

impl Image {
    #[inline(always)]
    fn list<T: FromBytes + Immutable>(&self, number: usize) -> &[T] {
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before]);
        let words = &self.words[start as usize..self.ends[number] as usize];
        <[T]>::ref_from_bytes(words.as_bytes()).unwrap_or_default()
    }

    #[inline]
    pub fn board(&self) -> Board<'_> {
        let (cards, sets, vars, card_vars, piles) =
            (self.cards(), self.list(1), self.vars(), self.list(3), self.list(4));
        Board { regs: &self.regs, cards, piles, sets, vars, card_vars }
    }

    #[inline]
    pub fn cards(&self) -> &[Card] {
        self.list(0)
    }

    #[inline]
    pub fn vars(&self) -> &[Value] {
        self.list(2)
    }

    /// The numbers of its frames and of their slots.
    pub fn call_stack_extent(&self) -> (usize, usize) {
        (self.list::<Frame>(5).len(), self.list::<Value>(6).len())
    }

    /// The memory that it fills, without spare capacity.
    pub fn bytes(&self) -> usize {
        size_of::<Image>() + size_of_val(&self.words[..])
    }
}

impl StateData {
    pub fn load(&mut self, image: &Image) {
        self.regs = image.regs;
        macro_rules! load {
            ($number:literal, $list:expr) => {
                $list.assign(image.list($number))
            };
        }
        each_list!(self, load);
    }

    pub fn save(&self, image: &mut Image) {
        image.regs = self.regs;
        image.words.clear();
        macro_rules! save {
            ($number:literal, $list:expr) => {
                if !$list.is_empty() {
                    image.words.extend_from_slice(<[u64]>::ref_from_bytes($list[..].as_bytes()).unwrap_or_default());
                }
                image.ends[$number] = image.words.len() as u32
            };
        }
        each_list!(self, save);
    }
}
