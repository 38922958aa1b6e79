//! Actions, triggers, replacements and modifiers.

use super::{ActionEffect, Cost, Effects};
use crate::{Expression, Name, OneOrMany, Spanned};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

/// A list of rules.
pub type Rules = Vec<Spanned<Rule>>;

/// A rule. Exactly one of `action`, `on`, `on_state`, `instead_of` and `modify` says what kind it is. In a rule that
/// a card has, `self` is the card and `me` is its controller.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    /// A name for messages, and for changing the rule from a file that includes this one.
    pub id: Option<Name>,
    /// What the rule does, in words.
    pub description: Option<String>,
    /// The zones in which a card has this rule. In a rule of the game, it gives the rule to every card there.
    #[serde(rename = "in")]
    pub zones: Option<OneOrMany<Name>>,
    /// The rule applies only if this holds. Default: always.
    pub when: Option<Expression>,
    /// An action that a player may take. If a card has it, the card is its first pick.
    pub action: Option<Box<Spanned<Action>>>,
    /// The phases in which the `action` may be taken. Default: every phase with `allowed_actions`.
    pub phases: Option<OneOrMany<Name>>,
    /// Makes the `action` a reaction: other players may take it just before this named effect or action happens,
    /// and `cancel` or `change` that `event`. Needs `flow.interrupt_rules` to be "reactions".
    pub react_to: Option<Name>,
    /// A trigger: the event after which `effect` happens. A named effect, an action's id, or "enters", "leaves",
    /// "move", "tracker_change", "turn_start", "turn_end", "round_start", "round_end", "phase_start" or "phase_end".
    pub on: Option<Name>,
    /// A trigger: `effect` happens each time this condition becomes true. In a rule of the game that reads `me`, it
    /// is watched for each player.
    pub on_state: Option<Expression>,
    /// A replacement: the named effect, action, "move" or "tracker_change" that it alters with `change`, or else
    /// cancels, doing its `effect` instead.
    pub instead_of: Option<Name>,
    /// The tracker whose "tracker_change" this rule is about.
    pub tracker: Option<Name>,
    /// New values for the replaced event's parameters, such as `{ "amount": "event.amount - 1" }`.
    pub change: IndexMap<Name, Expression>,
    /// The targets of an `on` trigger, which its controller picks. If they cannot, the trigger does nothing.
    pub choose: Vec<Spanned<Pick>>,
    /// True if an `on` trigger waits on the stack, so that players can respond. Default: false.
    pub uses_stack: Option<Spanned<bool>>,
    /// What a trigger or replacement does.
    pub effect: Option<Effects>,
    /// A modifier: the field or tracker that reads differently while the rule applies.
    pub modify: Option<Name>,
    /// The cards, players, teams or cells that it modifies. Each is `it` in `when` and in the amounts. Default: what
    /// the rule is attached to, else `self` (`me` for a player's tracker), else all.
    pub of: Option<Expression>,
    /// The value that it reads as. The newest wins, but false always beats true.
    pub set: Option<Expression>,
    /// A number to add, or symbols to add to a set.
    pub add: Option<Expression>,
    /// Symbols to take out of a set.
    pub without: Option<Expression>,
    /// A number to multiply by, after all additions.
    pub multiply: Option<Expression>,
    /// The least that it reads as, after everything else.
    pub at_least: Option<Expression>,
    /// The most that it reads as, after everything else.
    pub at_most: Option<Expression>,
}

/// Something that a player may do. Its move is the id, then the picks: `from`'s card, `choose`'s picks, the number
/// from `min` to `max`, then the picks of the card's `ability`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Action {
    /// The action's id, which begins its move.
    pub id: Name,
    /// What the action does, shown to players.
    pub description: Option<String>,
    /// How the log tells it after the player's name, with expressions in braces: "buys {card}". Default: the id and
    /// the picks.
    pub log: Option<Name>,
    /// Conditions that must all hold. They may read the picks. Default: none.
    pub when: Option<OneOrMany<Expression>>,
    /// The question shown to the player for the pick of `from`, or else of the number, with expressions in braces.
    pub prompt: Option<Name>,
    /// Cards to pick one of, which is then `card`; or with `count` several, which are then `cards`; or lists of cards, one of
    /// which is then `cards`.
    pub from: Option<Expression>,
    /// A condition on each card of `from`, as `it`.
    #[serde(rename = "where")]
    pub filter: Option<Expression>,
    /// Conditions on `it` that narrow `from` in order, each skipped if it would leave nothing.
    pub prefer: Option<OneOrMany<Expression>>,
    /// Puts `follows_suit(it)` before the other `prefer` filters. Default: false.
    pub follow_suit_if_possible: Option<Spanned<bool>>,
    /// How many cards to pick from `from`.
    pub count: Option<Expression>,
    /// The zone that the picked cards move to. The action is legal only if it takes them.
    pub to: Option<Expression>,
    /// Further picks, in order. Each may read those before it.
    pub choose: Option<Vec<Spanned<Pick>>>,
    /// The least of a number to pick, which is then `number`. Default: 0.
    pub min: Option<Expression>,
    /// The greatest of a number to pick.
    pub max: Option<Expression>,
    /// The gap between the numbers to pick from. Default: 1.
    pub step: Option<Expression>,
    /// The tracker that pays for the action. What was paid is then `paid`.
    pub cost_in: Option<Name>,
    /// How much it costs. Default: the picked card's `cost`; with no card, all of the tracker and at least 1.
    pub amount: Option<Expression>,
    /// Further costs, which must all be payable.
    pub costs: Option<Vec<Spanned<Cost>>>,
    /// True if its `effect` and `ability` wait on the stack, so that players can respond. Default: false.
    pub uses_stack: Option<Spanned<bool>>,
    /// With `uses_stack`: the zone that the card goes on to once it has resolved. If the card leaves its `to` zone
    /// before then, nothing resolves.
    pub resolves_to: Option<Expression>,
    /// Which face of the first picked card is played. Default: "front".
    pub face: Option<Face>,
    /// False if a player may take it only once a phase. Default: true.
    pub any_number: Option<bool>,
    /// How often it may be taken. Default: no limit.
    pub limit: Option<Limit>,
    /// What it does, after the cost is paid and the cards have moved. With `tracker`, the name of an effect, such
    /// as "reduce_tracker", applies that effect to the opponent's tracker, by what was paid.
    pub effect: Option<ActionEffect>,
    /// The tracker for an `effect` that is given by name.
    pub tracker: Option<Name>,
    /// The ability slot of the first picked card to run after `effect`. The ability's `when` and `choose` become
    /// part of the action.
    pub ability: Option<Name>,
    /// True if a card without that ability may be picked too. Default: false.
    pub ability_optional: Option<bool>,
    /// True if the same player acts again, in a phase that gives each one action. Default: false.
    pub again: Option<bool>,
    /// What the action ends: "phase", "turn", "round" or a phase's id.
    pub ends: Option<Name>,
}

/// A side of a card.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Face {
    /// The card as it is.
    Front,
    /// Its `back`. Only cards that have one are offered.
    Back,
}

/// How often an action may be taken.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Limit {
    /// The number of times. Default: 1.
    pub times: Option<Expression>,
    /// The stretch of play after which the count starts again.
    pub per: Period,
    /// True to count for each first picked card, until it changes zone. Default: false, for each player.
    #[serde(default)]
    pub each_card: bool,
}

/// A stretch of play.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    /// One phase.
    Phase,
    /// One turn.
    Turn,
    /// One round.
    Round,
    /// The whole game.
    Game,
}

/// One pick of a move. It is offered only where the rest of the move can be completed.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pick {
    /// The name by which later expressions read what was picked: one value, or a list if there is `count`,
    /// `at_least` or `up_to`.
    #[serde(rename = "as")]
    pub name: Name,
    /// The cards, players, cells, symbols or numbers to pick from. `range(1, 7)` is the numbers 1 to 6.
    /// Given a list of lists, the player picks the members of one of them, and `it` is each list.
    pub from: Expression,
    /// A condition on each candidate, as `it`.
    #[serde(rename = "where")]
    pub filter: Option<Expression>,
    /// Conditions on `it` that narrow the candidates in order, each skipped if it would leave nothing.
    pub prefer: Option<OneOrMany<Expression>>,
    /// Pick exactly this many.
    pub count: Option<Expression>,
    /// Pick at least this many. Default: 0.
    pub at_least: Option<Expression>,
    /// Pick at most this many. Default: no limit.
    pub up_to: Option<Expression>,
    /// True if the player may pick `none` instead of one value. Default: false.
    #[serde(default)]
    pub optional: bool,
    /// The question shown to the player, with expressions in braces.
    pub prompt: Option<Name>,
    /// True if the log tells the pick only to the player who makes it. Default: true if it goes into a tracker that has a
    /// `visibility`.
    pub secret: Option<bool>,
}

/// An ability with targets or a condition. In it `self` is the card.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AbilityRule {
    /// Conditions that must all hold for it to be used. They may read the picks.
    pub when: Option<OneOrMany<Expression>>,
    /// Its targets. An action offers the card only if all can be picked.
    pub choose: Vec<Spanned<Pick>>,
    /// What it does.
    pub effect: Effects,
    /// How the log tells its picks, after the action's own words: "and aims at {victim}". Default: the picks.
    pub log: Option<Name>,
}
