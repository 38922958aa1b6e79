//! The memory of a running game, which Rust and the generated code both work on.
//!
//! It is one [`StateData`] at address 0. Every list has its greatest size, so every address is known at generation, and
//! the pages that a game never touches cost nothing. A game that is not running is an [`Image`] of the parts in use.

mod board;
mod buffer;
mod cards;
mod image;
mod lists;
mod records;

pub use board::Board;
pub use image::Image;
pub use records::*;

use buffer::buffer;
use cardwright_ir::Program;
use cardwright_ir::expr::MAX_TEMPS;
use cardwright_ir::program::{MAX_CARDS, MAX_PLAYERS, dirty};
use cardwright_ir::value::Value;
use std::mem::offset_of;
use zerocopy::{FromBytes, FromZeros, Immutable, IntoBytes, KnownLayout};

/// The widths of a card set, in words. A state starts narrow and widens as cards are created.
pub const WIDTHS: [usize; 5] = [1, 2, 4, 8, MAX_CARDS / 64];
/// The size of the memory.
pub const PAGES: u64 = size_of::<StateData>().div_ceil(1 << 16) as u64;

/// How many list members expressions may visit between two decisions.
pub const FUEL: i64 = 20_000_000;
/// How many jumps, calls and effects there may be between two decisions.
pub const STEP_BUDGET: usize = 500_000;
/// The last steps of the budget are traced, to name the rules in a loop.
pub const TRACED_STEPS: usize = 5_000;
pub const MAX_FRAMES: usize = 50_000;
pub const MAX_LOCALS: usize = 500_000;
pub const MAX_HEAP: usize = 4_000_000;
/// Every card has room for every tracker of cards, and for the count of every action with a limit for each card.
pub const MAX_CARD_VALUES: usize = 4_000_000;
/// The most candidates of one pick.
pub const MAX_CANDIDATES: usize = 100_000;
/// How many modifiers may each be waiting for the next.
pub const DEEPEST_MODIFIER: usize = 32;
pub const RANDOM_WORDS: usize = 64;

/// The addresses of the scratch stack, and of the word that says where its top is.
const STACK_WORDS: usize = 400_000;
const STACK_START: usize = offset_of!(StateData, scratch.stack);
pub(crate) const STACK_END: i64 = (STACK_START + 8 * STACK_WORDS) as i64;
pub(crate) const STACK_TOP: usize = offset_of!(StateData, scratch.stack_top);

buffer! {
    Cards: Card, MAX_CARDS;
    Piles: Pile, 20_000;
    Sets: u64, 700_000;
    Variables: Value, 500_000;
    CardVariables: Value, MAX_CARD_VALUES + 50_000;
    Frames: Frame, MAX_FRAMES + 10_000;
    Locals: Value, MAX_LOCALS + 50_000;
    Heap: Value, MAX_HEAP + 50_000;
    Queue: StoredCall, 300_000;
    Stack: Stacked, 30_000;
    Attachments: Attachment, 30_000;
    Answers: Sealed, MAX_PLAYERS;
    Firings: Firing, 30_000;
    Witnesses: Witness, 50_000;
    Readings: Reading, 30_000;
    Values: Value, 30_000;
    NextPicks: NextPick, MAX_CANDIDATES + 10_000;
    Modifying: Value, DEEPEST_MODIFIER + 2;
    Constants: u8, 8_000_000;
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct StateData {
    pub regs: Registers,
    pub scratch: Scratch,
    pub sealed: Answers,
    pub cards: Cards,
    pub piles: Piles,
    /// The sets of the zones, of their spots, and of the program's masks.
    pub sets: Sets,
    pub vars: Variables,
    pub card_vars: CardVariables,
    pub frames: Frames,
    pub locals: Locals,
    /// The members of lists.
    pub heap: Heap,
    pub queue: Queue,
    pub stack: Stack,
    pub attachments: Attachments,
    pub moment: Moment,
}

/// What is kept while several things happen together. They are carried out one after another, so each must be shown the
/// game as it stood before the first, or the outcome would depend on the order of cards and seats.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub struct Moment {
    /// The state rules that have yet to act. The next is last.
    pub due: Firings,
    pub witnesses: Witnesses,
    pub readings: Readings,
    /// The batch's "move" events, which triggers hear once all its cards have moved.
    pub untold: Values,
    /// The events by which the acting rule has tried to take away a card that it is about.
    pub removals: Values,
    /// Rules whose removal was cancelled. They are judged afresh when the protection may have ended.
    pub thwarted: Firings,
}

/// What the generated code needs while it runs. None of it is part of the game.
#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
pub struct Scratch {
    pub fuel: i64,
    pub steps: usize,
    /// The steps and the fuel of earlier decisions.
    pub work: u64,
    /// The address of the first free word of `stack`.
    pub stack_top: usize,
    /// Random moves are made until the state has had this many decisions.
    pub most_decisions: u64,
    /// Whether a move is being drawn or accepted, as opposed to a routine being run.
    pub is_answering: Flag,
    /// Whether the host has something to do once the instruction has moved all its cards.
    pub must_wrap_up: Flag,
    /// Whether that includes calls.
    pub has_deferred: Flag,
    /// Whether the host must be asked before each instruction, and whether before those that can begin or end a seat's doubt.
    pub needs_care: Flag,
    pub keeps_guesses: Flag,
    /// Whether players are planning secret turns.
    pub is_planning: Flag,
    pub keeps_log: Flag,
    /// Whether texts are worked out, for the log or only to see that they can be.
    pub checks_texts: Flag,
    pub notes_goals: Flag,
    pub has_used_up: Flag,
    /// False tells the host that what it remembers of each is out of date.
    pub knows_singled_out: Flag,
    pub knows_nested_reads: Flag,
    /// The clock for the triggers of one event, or 0 until one needs it.
    pub trigger_stamp: Stamp,
    /// The arguments of what the host is left to do when a module returns.
    pub arguments: [Value; 4],
    /// The arguments of a function that is called through the engine.
    pub(crate) late_arguments: [Value; 8],
    pub position: Position,
    /// Where the frame that was last bound begins.
    pub bound: usize,
    /// How many of `picked` have been followed.
    pub followed: usize,
    pub random_words: [u32; RANDOM_WORDS],
    pub random_words_used: usize,
    /// The variables that an expression reads but does not bind.
    pub temps: [Value; MAX_TEMPS],
    /// The modifiers being worked out. One that reads its own property reads it without itself.
    pub modifying: Modifying,
    /// The picks of the move that is being followed, drawn or listed.
    pub picked: Values,
    /// The uses of replacements that an event has had.
    pub applied: Values,
    /// The cards whose move is put off, which a draw must look past.
    pub put_off: Values,
    pub next_picks: NextPicks,
    /// A bit for each of the program's goals.
    pub reached: [u64; 32_768],
    pub(crate) stack: [u64; STACK_WORDS],
    /// The program's tables.
    pub constants: Constants,
}

impl StateData {
    /// Whether a game has no more zones, piles and trackers than there is room for, with sets of this width.
    pub fn has_room_for(program: &Program, width: usize) -> bool {
        program.instances.len() <= Piles::CAPACITY
            && (program.zone_sets + program.masks.len()) * width <= Sets::CAPACITY
            && program.initial_vars.len() <= Variables::CAPACITY
            && program.initial_card_vars.len() <= CardVariables::CAPACITY - MAX_CARD_VALUES
    }

    /// Makes this a game that has not begun.
    pub fn reset(&mut self, program: &Program) {
        self.load(&Image::default());
        self.regs.width = WIDTHS[0];
        (self.regs.dirty, self.regs.written_card_vars) = (dirty::ALL, 1);
        self.regs.resolving_since = u32::MAX.into();
        self.piles.resize(program.instances.len(), Pile::EMPTY);
        self.sets.resize((program.zone_sets + program.masks.len()) * WIDTHS[0], 0);
        self.vars.assign(&program.initial_vars);
    }

    #[inline]
    pub fn tick(&mut self) -> u32 {
        self.regs.clock = self.regs.clock.wrapping_add(1);
        self.regs.clock
    }

    pub fn clear_moment(&mut self) {
        (self.regs.acting, self.regs.batch) = (Acting::new_zeroed(), Batch::new_zeroed());
        let Moment { due, witnesses, readings, untold, removals, thwarted } = &mut self.moment;
        [&mut due.len, &mut witnesses.len, &mut readings.len, &mut untold.len, &mut removals.len, &mut thwarted.len]
            .into_iter()
            .for_each(|len| *len = 0);
    }
}

impl Scratch {
    /// Makes it ready for a new piece of work, which nobody watches.
    #[inline]
    pub fn reset(&mut self) {
        (self.fuel, self.steps, self.work, self.most_decisions) = (FUEL, 0, 0, 0);
        self.stack_top = STACK_START;
        [self.is_answering, self.must_wrap_up, self.needs_care, self.checks_texts, self.notes_goals] = [Flag::NO; 5];
        [self.has_deferred, self.keeps_log, self.keeps_guesses] = [Flag::NO; 3];
        self.modifying.clear();
        self.put_off.clear();
    }
}
