//! Flow and effects as instructions, so that a game can pause anywhere with its call stack in the state.

use crate::Span;
use crate::expr::Op;
use crate::ids::{EventId, ExprId, MenuId, PropertyId, RoutineId, RuleId, ZoneId};
use crate::program::{Size, Storage};
use crate::value::Value;

/// A variable of a routine.
pub type Slot = usize;

/// Every frame begins with these slots.
pub const ME: Slot = 0;
pub const SELF: Slot = 1;
pub const EVENT: Slot = 2;
pub const FIXED_SLOTS: usize = 3;

/// In a routine that orders replacements: those that have applied, and what the event needs in order to be concluded.
pub const APPLIED: Slot = FIXED_SLOTS;
pub const PARTICULARS: Slot = FIXED_SLOTS + 1;

/// In the routine that orders triggers: the names of those that are due.
pub const DUE: Slot = FIXED_SLOTS;
/// An event is a list: whether it is cancelled, its player, then its own parameters.
pub const EVENT_CANCELLED: usize = 0;
pub const EVENT_PLAYER: usize = 1;
/// The parameters of a "move". What rules ask of the card as it was comes after them.
pub const MOVED_CARD: usize = 2;
pub const MOVED_FROM: usize = 3;
pub const MOVED_TO: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operand {
    Const(Value),
    Local(Slot),
    Expr(ExprId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LogKind {
    Round,
    Turn,
    Phase,
    Move,
    Effect,
    End,
}

/// Text with values in it.
#[derive(Debug, Clone, Default)]
pub struct Template(pub Vec<TemplatePart>);

impl Template {
    /// Text with no values in it.
    pub fn plain(text: String) -> Template {
        Template(vec![TemplatePart::Text(text)])
    }

    /// False if each value is a constant, a name, or a tracker of the game's that nothing modifies.
    pub fn may_fail(&self, program: &crate::Program) -> bool {
        let is_plain = |value: ExprId| match program.exprs[value].op {
            Op::Read(id) => {
                matches!(program.properties[id].storage, Storage::Game(_)) && !program.exprs[value].calls_rules(program)
            }
            op => matches!(op, Op::Const(_) | Op::Local(_)),
        };
        !self.values().all(is_plain)
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|part| if let TemplatePart::Text(text) = part { Some(text.as_str()) } else { None })
    }

    pub fn values(&self) -> impl Iterator<Item = ExprId> {
        self.0.iter().filter_map(|part| if let TemplatePart::Value(expr) = part { Some(*expr) } else { None })
    }
}

#[derive(Debug, Clone)]
pub enum TemplatePart {
    Text(String),
    Value(ExprId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    Top,
    Bottom,
}

/// How cards came to be moved, which decides what onlookers can still know.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// By where they lay, such as on top.
    ByPosition,
    /// As all of a zone.
    Whole,
    /// By a choice or a test, which may be secret.
    Selected,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Duration {
    Phase,
    Turn,
    Round,
    OwnNextTurn,
    Game,
}

impl Duration {
    /// By their numbers.
    pub const ALL: [Duration; 5] =
        [Duration::Phase, Duration::Turn, Duration::Round, Duration::OwnNextTurn, Duration::Game];
}

/// The scopes that `End` can name, besides a phase's id.
pub const PHASE_SCOPE: Value = 1;
pub const TURN_SCOPE: Value = 2;
pub const ROUND_SCOPE: Value = 3;

/// Who sees a zone or a tracker.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Sight {
    #[default]
    Public,
    Owner,
    Others,
    Hidden,
    /// These players, for a zone.
    Players(Operand),
}
/// Cards and the places that a record puts them in.
#[derive(Debug, Clone)]
pub struct Placement {
    pub zone: Operand,
    /// Each card's kind, and its owner if one is named.
    pub cards: Vec<(usize, Option<usize>)>,
}

/// What decides whether an instruction runs, and with what values. It is no secret from those who can see all that.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Secrecy {
    /// Chance, a hidden zone or a hidden value has a part in it.
    pub is_secret: bool,
    /// The slots of the cards that have a part in it.
    pub sources: Vec<Slot>,
    /// The slot of the player whose chosen deck has a part in it.
    pub deck_owner: Option<Slot>,
}

#[derive(Debug, Clone, Copy)]
pub struct MoveCards {
    pub cards: Operand,
    /// If `cards` is all of a zone: that zone, and whether every owner's is meant.
    pub whole: Option<(Operand, bool)>,
    pub to: Operand,
    /// Whether `to` is worked out again for each card, which is temp 0.
    pub to_each: bool,
    pub end: Option<End>,
    pub manner: Manner,
    pub moved: Option<Slot>,
    pub logged: bool,
}

#[derive(Debug, Clone)]
#[repr(u8)]
pub enum Instr {
    Store {
        slot: Slot,
        value: Operand,
    },
    /// Changes one parameter of the event in a slot.
    StoreInEvent {
        event: Slot,
        position: usize,
        value: Operand,
    },
    Jump(usize),
    JumpUnless {
        condition: Operand,
        to: usize,
    },
    /// Takes the first member off the list in a slot, or jumps if there is none.
    Next {
        list: Slot,
        member: Slot,
        done: usize,
    },
    /// Calls a routine whose frame begins as a copy of this one's first slots.
    Call {
        routine: RoutineId,
        copied: usize,
    },
    /// A value is appended to the caller's frame, which for a script is its journal.
    Return(Option<Operand>),
    Script(usize),

    Set {
        property: PropertyId,
        subject: Operand,
        value: Operand,
        silent: bool,
    },
    Add {
        property: PropertyId,
        subject: Operand,
        amount: Operand,
        /// A symbol that the log gives as the reason, or none.
        reason: Value,
    },
    /// Sets a tracker for everyone who has it.
    Reset {
        property: PropertyId,
        value: Value,
    },

    Move(MoveCards),
    /// Gives `count` cards to each of a list of zones in turn. A deal must not run short.
    Draw {
        from: Operand,
        to: Operand,
        count: Operand,
        deal: bool,
        moved: Option<Slot>,
    },
    Swap(Operand, Operand),
    Shuffle(Operand),
    /// `count` is worked out for each kind, which is temp 0.
    Create {
        kinds: Operand,
        count: Operand,
        to: Operand,
        created: Option<Slot>,
        as_tokens: bool,
        /// Whether they are `me`'s in a shared zone even in setup.
        owned: bool,
        secrecy: Secrecy,
    },
    Flip(Operand),
    Remove(Operand),
    Reveal {
        cards: Operand,
        to: Operand,
        /// A test of temp 0, whose result is all that is told of each card.
        whether: Option<ExprId>,
        /// Whether it is told only if any of the cards passes that test.
        of_any: bool,
        secrecy: Secrecy,
    },

    SetVisibility {
        zone: Operand,
        to: Sight,
    },
    RevealTracker {
        property: PropertyId,
        subject: Operand,
        to: Operand,
    },
    Copy {
        card: Operand,
        of: Operand,
    },
    Arrange {
        placements: Vec<Placement>,
        only: bool,
    },

    /// Asks `me` for an action. It jumps instead if they are out, or if they have none and that is allowed.
    Ask {
        menu: MenuId,
        may_skip: bool,
        skipped: usize,
        /// Who answers, if that may be another player.
        by: Option<Operand>,
    },
    /// Asks these players at once.
    AskAll {
        menu: MenuId,
        players: Operand,
        may_skip: bool,
    },
    /// Has each of these players plan a secret turn: see `machine/plans.rs`. The menu's last action ends one.
    AskPlans {
        menu: MenuId,
        players: Operand,
    },
    /// Makes the next move that `me` has planned. The slot says whether there was one.
    FollowPlan {
        menu: MenuId,
        found: Slot,
    },
    /// Asks a player for one of a menu's answers, which go in the slot.
    Poll {
        menu: MenuId,
        by: Operand,
        answer: Slot,
    },
    /// Asks `me` whether to react to the event in a slot.
    AskReaction {
        menu: MenuId,
        event: Slot,
        hidden_zones: Vec<ZoneId>,
    },
    /// A choice in the middle of an effect. With no chooser, chance decides.
    Choose {
        menu: MenuId,
        by: Option<Operand>,
        look: bool,
        /// While any of these cards is in a zone that is not public, it is asked even with no candidate.
        ask_if_hidden: Option<ExprId>,
    },
    /// `picks` holds the ability's picks if the action has already made them.
    RunAbility {
        card: Operand,
        slot: usize,
        picks: Option<Slot>,
    },

    /// Lets replacements change or cancel the event in a slot.
    Replace {
        event: EventId,
        slot: Slot,
    },
    /// In a routine whose event several replacements compete for: applies the one named in `chosen`, and goes on until
    /// there is another choice to make, whose names it puts in `rivals`.
    Compete {
        event: EventId,
        chosen: Slot,
        rivals: Slot,
    },
    /// Carries out the move or the change of a tracker that was put off while replacements competed.
    Conclude(Option<PropertyId>),
    /// Puts a call on the stack, with a copy of this frame's first slots.
    Push {
        routine: RoutineId,
        captured: usize,
        card: Operand,
        targets: Operand,
        ability: Option<Slot>,
    },
    /// Calls the top of the stack.
    Resolve,
    Resolved,
    /// Takes the newest effect of this card off the stack, or with no card the top one.
    Counter(Option<Operand>),
    /// Runs the first of `me`'s queued triggers that has the name in this slot.
    RunTrigger(Slot),
    /// Queues the triggers of an event.
    Emit {
        event: EventId,
        details: Operand,
    },
    Attach {
        rule: RuleId,
        captured: usize,
        host: Operand,
        until: Duration,
        once: bool,
    },
    Expire(Duration),
    Settle,

    /// Makes `me` the active player of a new turn.
    BeginTurn {
        logged: bool,
    },
    /// Makes `me` the next player: whoever was named, else the one this many seats on.
    Advance(i64),
    End(Value),
    /// Goes on with an `End` that was waiting for an inner scope to close.
    ResumeEnd(Slot),
    Eliminate {
        players: Operand,
        reason: Operand,
    },
    EndGame {
        winners: Operand,
        reason: Operand,
        capped: bool,
    },

    Log(LogKind, Template),
    Reach(usize),
}

impl Instr {
    /// The values that it works out. Those of a question are its prompt, its candidates and its conditions.
    pub fn operands(&self, program: &crate::Program) -> smallvec::SmallVec<[Operand; 3]> {
        use smallvec::smallvec;
        match *self {
            Instr::Store { value, .. } | Instr::StoreInEvent { value, .. } | Instr::Return(Some(value)) => {
                smallvec![value]
            }
            Instr::JumpUnless { condition: one, .. } | Instr::Shuffle(one) | Instr::Flip(one) | Instr::Remove(one) => {
                smallvec![one]
            }
            Instr::Emit { details: one, .. }
            | Instr::RunAbility { card: one, .. }
            | Instr::Attach { host: one, .. } => smallvec![one],
            Instr::Eliminate { players: one, .. } | Instr::EndGame { winners: one, .. } => smallvec![one],
            Instr::Next { list, .. } => smallvec![Operand::Local(list)],
            Instr::Set { subject, value, .. } | Instr::Add { subject, amount: value, .. } => smallvec![value, subject],
            Instr::Move(movement) => smallvec![movement.cards, movement.to],
            Instr::Draw { from, to, count, .. } | Instr::Create { kinds: from, to, count, .. } => {
                smallvec![from, to, count]
            }
            Instr::Swap(a, b) | Instr::Copy { card: a, of: b } | Instr::Reveal { cards: a, to: b, .. } => {
                smallvec![a, b]
            }
            Instr::Log(_, ref text) => text.values().map(Operand::Expr).collect(),
            Instr::Choose { menu, .. } | Instr::Poll { menu, .. } => {
                let menu = &program.menus[menu];
                let actions = menu.actions.iter().map(|&action| &program.actions[action]);
                let picks = actions.clone().flat_map(|action| &action.picks);
                let exprs =
                    menu.prompt.iter().flat_map(Template::values).chain(picks.clone().map(|pick| pick.candidates));
                let exprs = exprs.chain(actions.flat_map(|action| action.conditions.iter().copied()));
                let sizes =
                    picks.filter_map(|pick| if let Size::Many { most, .. } = pick.size { Some(most) } else { None });
                exprs.map(Operand::Expr).chain(sizes).collect()
            }
            _ => smallvec![],
        }
    }

    /// Where it may jump to.
    pub fn target(&self) -> Option<usize> {
        match *self {
            Instr::Jump(to) | Instr::JumpUnless { to, .. } | Instr::Next { done: to, .. } => Some(to),
            Instr::Ask { skipped, .. } => Some(skipped),
            _ => None,
        }
    }

    /// What it asks a player for, if that is known from it alone.
    pub fn menu(&self) -> Option<MenuId> {
        match *self {
            Instr::Ask { menu, .. } | Instr::AskAll { menu, .. } | Instr::AskReaction { menu, .. } => Some(menu),
            Instr::AskPlans { menu, .. } | Instr::FollowPlan { menu, .. } => Some(menu),
            Instr::Poll { menu, .. } | Instr::Choose { menu, .. } => Some(menu),
            _ => None,
        }
    }

    /// The slots of its own frame that it, or the answer to it, writes.
    pub fn written_slots(&self, program: &crate::Program) -> impl Iterator<Item = Slot> + use<> {
        let slots = match *self {
            Instr::Store { slot, .. } | Instr::Poll { answer: slot, .. } | Instr::FollowPlan { found: slot, .. } => {
                [Some(slot), None]
            }
            Instr::Next { list, member, .. } => [Some(list), Some(member)],
            Instr::Move(MoveCards { moved, .. }) | Instr::Draw { moved, .. } | Instr::Create { created: moved, .. } => {
                [moved, None]
            }
            Instr::Choose { menu, .. } => [Some(program.actions[program.menus[menu].actions[0]].picks[0].slot), None],
            _ => [None; 2],
        };
        slots.into_iter().flatten()
    }
    /// Whether it can take a given card out of its zone.
    pub fn moves_cards(&self) -> bool {
        matches!(self, Instr::Move(_) | Instr::Remove(_))
    }
}

/// A stretch of a routine that `End` can leave. Its closing code begins at `end`.
#[derive(Debug, Clone)]
pub struct Scope {
    pub start: usize,
    pub end: usize,
    pub kind: Value,
    /// The id of a phase.
    pub name: Value,
    /// Holds the outer scope that is being ended while this one closes.
    pub pending: Slot,
}

#[derive(Debug, Clone, Default)]
pub struct Routine {
    /// What to call it in an error, such as "the action `attack`".
    pub name: String,
    pub code: Vec<Instr>,
    pub spans: Vec<Span>,
    pub slots: usize,
    /// Whether it is the flow or a triggered phase, and not an effect.
    pub is_flow: bool,
    /// The event that it replaces, if it is a replacement's effect.
    pub replaces: Option<EventId>,
    /// Inner scopes come before those around them.
    pub scopes: Vec<Scope>,
}
