//! The built-in effects and their parameters.

use super::{Effects, Rule};
use crate::{Expression, Name, OneOrMany, Spanned};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

/// A built-in effect, without the keys that all effects share (`do`, `id`, `when`, `for`).
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[allow(clippy::large_enum_variant, reason = "a verb is decoded, compiled and dropped, one at a time")]
pub enum Verb {
    /// Moves cards to a zone. A card that the zone refuses stays where it is.
    Move {
        /// The card or cards.
        #[serde(alias = "card")]
        #[schemars(extend("alias" = "card"))]
        cards: Option<Expression>,
        /// Instead of `cards`: the zone to take the top cards of.
        from: Option<Expression>,
        /// How many cards to take with `from`. Default: 1.
        count: Option<Expression>,
        /// The zone. It may depend on each card, `it`, as in "it.owner.discard".
        to: Expression,
        /// Which end they go to. Default: as the zone's ordering says.
        position: Option<Position>,
        /// A name for the list of cards that moved.
        #[serde(rename = "as")]
        name: Option<Name>,
    },
    /// Moves all the cards of a zone, but for those with a behaviour that `stays_in` it.
    MoveAll {
        /// The zone, or `every(zone)` for all players' zones.
        from: Expression,
        /// The zone. It may depend on each card, `it`.
        to: Expression,
        /// Which end they go to. Default: as the zone's ordering says.
        position: Option<Position>,
    },
    /// Moves every card in the game to one zone, as before a new deal.
    Gather {
        /// Where they go. Default: "deck".
        to: Option<Expression>,
    },
    /// Draws cards from the top of a zone, as many as there are, reshuffling as its `reshuffle_from` says.
    Draw {
        /// How many. Default: 1.
        #[serde(alias = "amount")]
        #[schemars(extend("alias" = "amount"))]
        count: Option<Expression>,
        /// The player or players who draw. Each is `me` in the other keys. Default: `me`.
        who: Option<Expression>,
        /// The zone to draw from. Default: `deck`.
        from: Option<Expression>,
        /// The zone to draw to. Default: `hand`.
        to: Option<Expression>,
        /// A name for the list of cards drawn.
        #[serde(rename = "as")]
        name: Option<Name>,
    },
    /// Deals cards from the top of a zone, one at a time. Running short is an error.
    Deal {
        /// The zone to deal from. Default: `deck`.
        from: Option<Expression>,
        /// The zone to deal to. Default: `hand`.
        to: Option<Expression>,
        /// How many, or how many each. Default: 1.
        count: Option<Expression>,
        /// True to deal to every player who is still in, clockwise from `first`. Default: false.
        #[serde(default)]
        to_each_player: bool,
        /// The player who gets the first card. Default: `me`, which between turns is the round's first player.
        first: Option<Expression>,
    },
    /// Exchanges the places of two cards.
    Swap {
        /// One card.
        card: Expression,
        /// The other.
        with: Expression,
    },
    /// Shuffles a zone.
    Shuffle {
        /// The zone.
        target: Expression,
    },
    /// Brings new cards into the game, at the bottom of a zone. After setup they must be tokens.
    Create {
        /// A card's id, or a list of them: `all_cards`, `decks.starter`, `chosen_deck`, `all_cards.filter(…)`.
        #[serde(alias = "card")]
        #[schemars(extend("alias" = "card"))]
        cards: Expression,
        /// How many of each. It may depend on the id, `it`. Default: 1.
        count: Option<Expression>,
        /// The zone.
        to: Expression,
        /// A name for the list of new cards.
        #[serde(rename = "as")]
        name: Option<Name>,
        /// True if the new cards are tokens, whatever their id. Default: false.
        #[serde(default)]
        as_tokens: bool,
        /// True if cards that setup makes in a shared zone belong to `me`, as those made later do. Default: false.
        #[serde(default)]
        owned: bool,
    },
    /// Turns cards over to their other face. A card with no `back` stays as it is.
    Flip {
        /// The card or cards.
        #[serde(alias = "card")]
        #[schemars(extend("alias" = "card"))]
        cards: Expression,
    },
    /// Takes tokens out of the game altogether.
    Remove {
        /// The card or cards.
        #[serde(alias = "card")]
        #[schemars(extend("alias" = "card"))]
        cards: Expression,
    },
    /// Shows cards where they are. Those who see them remember them.
    Reveal {
        /// The card or cards.
        #[serde(alias = "card")]
        #[schemars(extend("alias" = "card"))]
        cards: Expression,
        /// The player or players who see them. Default: all.
        to: Option<Expression>,
        /// Tells only whether each card, `it`, passes this test of its fields, as in a hint.
        whether: Option<Expression>,
        /// Tells only whether at least one card, `it`, of a zone passes this test of its fields.
        whether_any: Option<Expression>,
    },
    /// Shows the present value of a tracker that not everyone may read.
    RevealTracker {
        /// The tracker's id or role.
        tracker: Name,
        /// The players, teams, cards or cells whose tracker it is. Default: `me`, or `self` for a card's tracker.
        who: Option<Expression>,
        /// The player or players who see it. Default: all.
        to: Option<Expression>,
    },
    /// Changes who sees a zone, until it is changed again. It needs `to` or `seen_by`.
    SetVisibility {
        /// One owner's zone, such as "dummy.hand".
        zone: Expression,
        /// Its new visibility.
        to: Option<super::Visibility>,
        /// Instead of `to`: the players who see it.
        seen_by: Option<Expression>,
    },
    /// Gives a card the fields, abilities and rules of another, until it changes zone. It keeps its id and name.
    Copy {
        /// The card that changes.
        card: Expression,
        /// The card that it copies.
        of: Expression,
    },
    /// Sets a tracker.
    SetTracker {
        /// The tracker's id or role.
        tracker: Name,
        /// The new value. It may depend on whose tracker it is, `it`.
        to: Expression,
        /// The players, teams, cards or cells whose tracker it is. Default: `me`, or `self` for a card's tracker.
        #[serde(alias = "of")]
        #[schemars(extend("alias" = "of"))]
        who: Option<Expression>,
    },
    /// Adds to a tracker.
    IncrementTracker(TrackerChange),
    /// Takes from a tracker.
    ReduceTracker(TrackerChange),
    /// Has a player, or chance, choose in the middle of an effect. With too few candidates the choice takes those
    /// there are, and with none it is skipped.
    Choose {
        /// The name by which later effects read the choice: one value (`none` if there was none), or a list if there
        /// is `count`, `at_least` or `up_to`. It may be left out if there is a `to`.
        #[serde(rename = "as")]
        name: Option<Name>,
        /// The zone that the chosen cards move to, which may read each as `it`.
        to: Option<Expression>,
        /// The cards, players, cells, symbols or numbers to choose from.
        from: Expression,
        /// A condition on each candidate, as `it`.
        #[serde(rename = "where")]
        filter: Option<Expression>,
        /// Conditions on `it` that narrow the candidates in order, each skipped if it would leave nothing.
        prefer: Option<OneOrMany<Expression>>,
        /// Choose exactly this many.
        count: Option<Expression>,
        /// Choose at least this many. Default: 0.
        at_least: Option<Expression>,
        /// Choose at most this many. Default: no limit.
        up_to: Option<Expression>,
        /// True if the player may choose `none` instead of one value. Default: false.
        #[serde(default)]
        optional: bool,
        /// The player who chooses, or "chance". Default: `me`.
        by: Option<Expression>,
        /// True if the player first looks at the candidates, as in searching a deck. Default: false.
        #[serde(default)]
        look: bool,
        /// The word that begins the answering move. Default: "choose".
        #[serde(rename = "move")]
        word: Option<Name>,
        /// True if the log tells the choice only to the player who makes it, or for chance to nobody. Default: true if it
        /// goes into something hidden.
        secret: Option<bool>,
        /// The question shown to the player, with expressions in braces.
        prompt: Option<Name>,
    },
    /// Has a player choose one of several effects: "A or B". The move is `choose` and the option's id.
    ChooseOne {
        /// The options.
        options: Vec<EffectOption>,
        /// The player who chooses, or "chance". Default: `me`.
        by: Option<Expression>,
        /// The question shown to the player, with expressions in braces.
        prompt: Option<Name>,
    },
    /// Asks a player whether to do something. The move is `choose yes` or `choose no`.
    May {
        /// What must be paid on yes, which is offered only if it can be.
        #[serde(default)]
        costs: Vec<Spanned<super::Cost>>,
        /// What happens on yes.
        effect: Effects,
        /// What happens on no.
        #[serde(default, rename = "else")]
        otherwise: Effects,
        /// The player who is asked. Default: `me`.
        by: Option<Expression>,
        /// The question shown to the player, with expressions in braces.
        prompt: Option<Name>,
    },
    /// Asks players one after another, until one takes an option that does not pass. The move is the option's id.
    Poll {
        /// The players, in order. Default: `opponents`.
        who: Option<Expression>,
        /// The name of the player who is asked, and afterwards of the one who answered, or `none`. Default: `it`, within the poll.
        #[serde(rename = "as")]
        name: Option<Name>,
        /// What each may answer.
        options: Vec<PollOption>,
        /// What happens if all pass.
        #[serde(default, rename = "else")]
        otherwise: Effects,
        /// The question shown to each, with expressions in braces.
        prompt: Option<Name>,
    },
    /// Does one thing or another.
    If {
        /// What decides.
        condition: Expression,
        /// What happens if it holds.
        then: Effects,
        /// What happens if it does not.
        #[serde(default, rename = "else")]
        otherwise: Effects,
    },
    /// Does something for each member of a list, as the list was at the start.
    ForEach {
        /// The list.
        #[serde(rename = "in")]
        list: Expression,
        /// The name of each member. Default: `it`.
        #[serde(rename = "as")]
        name: Option<Name>,
        /// What happens for each.
        effect: Effects,
    },
    /// Does something several times. It needs `times`, `while` or both.
    Repeat {
        /// The most times.
        times: Option<Expression>,
        /// It goes on while this holds, tested before each time.
        #[serde(rename = "while")]
        condition: Option<Expression>,
        /// What happens each time.
        effect: Effects,
    },
    /// Names a value for the effects that follow.
    Let {
        /// The name.
        #[serde(rename = "as")]
        name: Name,
        /// The value, worked out now.
        value: Expression,
    },
    /// Runs one of a card's abilities, if it has it and it can be used.
    RunAbility {
        /// The card.
        card: Expression,
        /// The ability's slot, such as "on_play", or an expression that gives one.
        ability: Name,
        /// What the ability reads as `paid`. Default: 0.
        paid: Option<Expression>,
    },
    /// Starts a trigger, replacement or modifier that lasts for a time. It can read the names that are set here.
    Attach {
        /// The rule.
        rule: Box<Spanned<Rule>>,
        /// A card or player that it is attached to, `host` in the rule. It ends if the card changes zone.
        to: Option<Expression>,
        /// When it ends. Default: "end_of_turn".
        until: Option<Duration>,
        /// True if a trigger or replacement ends after its first use. Default: false.
        #[serde(default)]
        once: bool,
    },
    /// In a reaction: stops the event from happening.
    Cancel {},
    /// In a reaction: alters the event.
    Change {
        /// New values for the event's parameters.
        event: IndexMap<Name, Expression>,
    },
    /// Says who takes the next turn.
    SetNextPlayer {
        /// The player.
        who: Expression,
    },
    /// Gives players a turn each after this one and any extra turns that already wait. Then the usual order resumes.
    ExtraTurn {
        /// The player or players. Default: `me`.
        who: Option<Expression>,
    },
    /// Makes players miss their next turn, or one more if they are to miss some already.
    SkipTurn {
        /// The player or players. Default: `me`.
        who: Option<Expression>,
    },
    /// Takes an effect off the stack, so that it never resolves. No card moves.
    Counter {
        /// The card whose newest effect it is. Default: the top of the stack.
        card: Option<Expression>,
    },
    /// Puts players out of the game. Of several sides, the last one in wins.
    Eliminate {
        /// The players or teams. Default: `me`.
        who: Option<Expression>,
    },
    /// Ends the phase, turn, round or game at once. The effects after it do not happen.
    End {
        /// "phase", "turn", "round", "game" or a phase's id.
        scope: Name,
        /// For "game": the players or teams who win. Default: nobody.
        winner: Option<Expression>,
    },
    /// Writes a line in the log.
    Log {
        /// The line, with expressions in braces: "{winner} takes the trick".
        text: Name,
    },
    /// Runs a rhai script. It needs `code` or `file`.
    Script {
        /// The script, as one string or a list of lines.
        code: Option<OneOrMany<Name>>,
        /// A `.rhai` file, relative to this file.
        file: Option<Name>,
    },
}

/// A change to an integer tracker.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TrackerChange {
    /// The tracker's id or role.
    pub tracker: Name,
    /// How much. It may depend on whose tracker it is, `it`. Default: 1.
    #[serde(alias = "amount")]
    #[schemars(extend("alias" = "amount"))]
    pub by: Option<Expression>,
    /// The players, teams, cards or cells whose tracker it is. Default: `me`, or `self` for a card's tracker.
    #[serde(alias = "of")]
    #[schemars(extend("alias" = "of"))]
    pub who: Option<Expression>,
    /// What the log says that it is for, such as "a pair".
    pub reason: Option<Name>,
}

/// One option of `choose_one`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EffectOption {
    /// The word that picks it.
    pub id: Name,
    /// It is offered only if this holds. Default: always.
    pub when: Option<Expression>,
    /// What it does.
    #[serde(default)]
    pub effect: Effects,
}

/// One answer to a `poll`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PollOption {
    /// The move that gives it.
    pub id: Name,
    /// What it means, shown to players.
    pub description: Option<String>,
    /// How the log tells it after the player's name, with expressions in braces. Default: the id.
    pub log: Option<Name>,
    /// It is offered only if this holds. Default: always.
    pub when: Option<Expression>,
    /// True if the next player is then asked. Default: false, which ends the poll.
    #[serde(default)]
    pub passes: bool,
    /// What it does.
    #[serde(default)]
    pub effect: Effects,
}
/// An end of a zone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Position {
    /// The end that is drawn from.
    Top,
    /// The other end.
    Bottom,
}

/// How long an attached rule lasts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Duration {
    /// Until the current phase ends.
    EndOfPhase,
    /// Until the current turn ends.
    EndOfTurn,
    /// Until the next turn of the player who attached it begins.
    MyNextTurn,
    /// Until the current round ends.
    EndOfRound,
    /// For the rest of the game.
    EndOfGame,
}
