//! How a game is set up, played and won.

use super::{Action, Effects};
use crate::{Expression, Name, Spanned};
use schemars::JsonSchema;
use serde::Deserialize;

/// How the game is set up, played and won.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Flow {
    /// Effects that run once, before the first round: create the cards, shuffle and deal.
    pub setup: Effects,
    /// What one pass through `phases` is. Default: "round" if one of them goes round the table, or if an inner
    /// phase does and one of them is `one_time_per_round`; else "turn".
    pub cycle: Option<Cycle>,
    /// The order in which players take turns. Default: "clockwise".
    pub turn_order: Option<Spanned<TurnOrder>>,
    /// The player who begins each round. Default: seat 0.
    pub first_player: Option<Expression>,
    /// The phases, which repeat in order until the game ends.
    pub phases: Vec<Phase>,
    /// Ways to win. Any one ends the game, and those who win at once share the win.
    pub win_conditions: Vec<Condition>,
    /// Ways to lose, tested before the ways to win. A loser is out, and of several sides the last one in wins.
    pub loss_conditions: Vec<Condition>,
    /// Each player's (`me`) result at the end, higher being better. Default: 1 for a winner and 0 for the others.
    pub payoff: Option<Expression>,
    /// For sides that form in play: a value for each player (`me`). Players with equal values are on one side, and one with
    /// `none` is alone. Default: the sides are fixed.
    pub side: Option<Expression>,
    /// Whether players can act outside their turn. Default: "none".
    pub interrupt_rules: Option<InterruptRules>,
    /// Which comes first when several replacements could apply. Default: "declared".
    pub replacement_order: Option<ReplacementOrder>,
    /// Which of one player's triggers runs first when several are due. Default: "queued".
    pub trigger_order: Option<TriggerOrder>,
    /// What comes of play that goes on for ever with no decision. Default: "error".
    pub endless_loop: Option<EndlessLoop>,
    /// The length at which the game is stopped as a draw. Default: none.
    pub game_length_cap: Option<Spanned<LengthCap>>,
    /// Conditions that `smoke` checks at every decision.
    pub invariants: Vec<Invariant>,
}

/// A stage of play. Each repetition runs `mandatory_actions`, then `allowed_actions`, then the inner `phases`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Phase {
    /// The phase's id, unique in the game.
    pub id: Name,
    /// The name shown to players. Default: the id.
    pub name: Option<String>,
    /// What happens in it.
    pub description: Option<String>,
    /// In a file that includes others: the phase to put this new one before.
    pub before: Option<Name>,
    /// In a file that includes others: the phase to put this new one after.
    pub after: Option<Name>,
    /// The phase is skipped unless this holds. Default: always.
    pub when: Option<Expression>,
    /// Takes the phase out of the sequence: it interrupts play each time this becomes true. A condition, or
    /// "ZONE_has_N_cards" with `N`.
    pub trigger: Option<Name>,
    /// The number of cards for a "ZONE_has_N_cards" trigger.
    #[serde(rename = "N")]
    pub card_count: Option<Expression>,
    /// True to state that it has no `allowed_actions`. Default: false.
    pub automatic: Option<Spanned<bool>>,
    /// True if it happens only the first time that it is reached in a round. Default: false.
    #[serde(default)]
    pub one_time_per_round: bool,
    /// How it repeats. Default: "once", or "once_per_player" if its `turn_order` is "simultaneous".
    pub repeat: Option<Spanned<Repeat>>,
    /// It stops repeating when this holds, tested before each repetition.
    pub until: Option<Expression>,
    /// The order of players, if it goes round the table. Default: the flow's.
    pub turn_order: Option<Spanned<TurnOrder>>,
    /// The player who begins. Default: the player whose turn it is, or who begins the round.
    pub first: Option<Expression>,
    /// A player (`me`) is passed over while this holds, if it goes round the table.
    pub skip: Option<Expression>,
    /// The player who picks the actions of the player whose turn it is (`me`), as a declarer does for the dummy. Default: `me`.
    pub decided_by: Option<Expression>,
    /// In a simultaneous phase that repeats "until_ended_by_player": the players in the order in which their secret turns
    /// take effect. Default: round the table from `first`.
    pub resolve_order: Option<Expression>,
    /// Effects that run once as the phase begins.
    #[serde(default)]
    pub on_start: Effects,
    /// Effects that run by themselves at the start of each repetition.
    #[serde(default)]
    pub mandatory_actions: Effects,
    /// The actions that the player chooses one of.
    #[serde(default)]
    pub allowed_actions: Vec<Spanned<Action>>,
    /// True if a player with no legal action is passed over. Default: false, which makes that a fault.
    #[serde(default)]
    pub skip_if_no_action: bool,
    /// Phases inside this one.
    #[serde(default)]
    pub phases: Vec<Phase>,
    /// Effects that run once as the phase ends.
    #[serde(default)]
    pub on_end: Effects,
    /// Trackers that go back to `starts_at`, for everyone, as the phase ends.
    #[serde(default)]
    pub tracker_resets: Vec<Name>,
}

/// How a phase repeats.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Repeat {
    /// Once, for the current player.
    Once,
    /// The player acts until they choose `end_phase`, which is added unless one of the actions has `ends`.
    UntilEndedByPlayer,
    /// Once for each player, from `first`.
    OncePerPlayer,
    /// Round the table until every `hand` is empty. A player with an empty hand is passed over.
    UntilHandsEmpty,
    /// Round the table until `until` holds or something ends the phase.
    InTurns,
    /// Again and again for the current player, until `until` holds or something ends the phase.
    Loop,
    /// Players act or pass in turn. When all have passed the top of the stack resolves, or if it is empty the phase ends.
    Priority,
}

/// What one pass through the phases is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Cycle {
    /// One player's turn. A round is one turn for each player.
    Turn,
    /// A round, such as a deal. Turns are taken inside phases that go round the table.
    Round,
}

/// The order in which players act.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TurnOrder {
    /// Up the seat numbers.
    Clockwise,
    /// Down the seat numbers.
    #[serde(alias = "counter-clockwise")]
    #[schemars(extend("alias" = "counter-clockwise"))]
    CounterClockwise,
    /// All answer in secret, and then the answers take effect together.
    Simultaneous,
}

/// Whether players can act outside their turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum InterruptRules {
    /// They cannot.
    None,
    /// They can take the actions of rules with `react_to`.
    Reactions,
    /// They can react, and can respond in phases with "repeat": "priority" to what waits on the stack.
    Stack,
}

/// Which comes first when several replacements could apply to one event.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReplacementOrder {
    /// The one that is declared first.
    Declared,
    /// The one that the affected player chooses.
    AffectedPlayer,
}

/// Which of one player's triggers runs first when several are due.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TriggerOrder {
    /// The one that was queued first.
    Queued,
    /// The one that the player chooses.
    Controller,
}

/// What comes of play that goes on for ever with no decision.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EndlessLoop {
    /// It is a fault in the game.
    Error,
    /// The game ends with no winner.
    Draw,
}
/// A way to win or lose: a `metric` compared with a `threshold`, a `when`, or both.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    /// The condition's id, reported as the reason that the game ended.
    pub id: Name,
    /// The condition in words.
    pub description: Option<String>,
    /// Whose metric counts. Default: "self".
    pub target: Option<Target>,
    /// What is measured: "tracker:ID", "zone:ID" for its number of cards, or an expression about `me`.
    pub metric: Option<Name>,
    /// How the metric is compared. Default: ">=".
    pub comparator: Option<Comparator>,
    /// What the metric is compared with.
    pub threshold: Option<Expression>,
    /// A further condition about the player, `me`.
    pub when: Option<Expression>,
    /// When it is tested. Default: "always".
    pub check: Option<Check>,
    /// For a way to win: the players or teams who win when anyone meets it. Default: those who meet it.
    pub winner: Option<Expression>,
}

/// Whose metric decides that a player wins or loses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// The player's own.
    #[serde(rename = "self")]
    Own,
    /// That of every one of the player's opponents.
    Opponent,
    /// Any player's: that player wins or loses.
    AnyPlayer,
    /// Any team's: that team wins or loses.
    AnyTeam,
}

/// How two numbers are compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum Comparator {
    /// Less than.
    #[serde(rename = "<")]
    Less,
    /// At most.
    #[serde(rename = "<=")]
    AtMost,
    /// Equal to.
    #[serde(rename = "==")]
    Equal,
    /// Other than.
    #[serde(rename = "!=")]
    Unequal,
    /// At least.
    #[serde(rename = ">=")]
    AtLeast,
    /// More than.
    #[serde(rename = ">")]
    More,
}

/// When a way to win or lose is tested.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// After every action and every automatic step.
    Always,
    /// At the end of each turn.
    EndOfTurn,
    /// At the end of each round.
    EndOfRound,
}

/// The length at which a game is stopped as a draw.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LengthCap {
    /// The most turns, counting every player's.
    pub turns: Option<Expression>,
    /// The most rounds.
    pub rounds: Option<Expression>,
}

/// Something that must always be true.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Invariant {
    /// A name for the report.
    pub id: Name,
    /// The condition.
    pub holds: Expression,
}
