//! How many entries a key may hold. `docs/limits.md` states these limits.

use crate::{Fault, Name, Node};

/// Each of these costs a level of the stack, in the compiler or in play.
const FEW: (usize, &[&str]) = (32, &["choose", "prefer", "costs", "sources", "sort_by", "for_each"]);
/// These are joined into one expression, which is as deep as the list is long.
const SOME: (usize, &[&str]) = (200, &["when", "in", "win_conditions", "loss_conditions"]);
/// Declarations, which take room for every card or player, or are searched one by one.
const MANY: (usize, &[&str]) = (
    1_000,
    &[
        "params",
        "defs",
        "tables",
        "types",
        "types_enabled",
        "fields",
        "subtypes",
        "behaviours",
        "effects",
        "actions",
        "allowed_actions",
        "options",
        "rules",
        "invariants",
        "trackers",
        "zones",
        "decks",
        "abilities",
        "attributes",
        "computed_attributes",
        "tokens",
        "phase_scope",
    ],
);

/// Of a record.
const STEPS: (usize, &[&str]) = (200_000, &["steps"]);

pub(crate) const TOO_MANY: &str = "too-many-entries";

/// The fault, if the value of this key is too long.
pub(super) fn check(key: &Name, value: &Node) -> Option<Fault> {
    let length = value.items().map(<[Node]>::len).or(value.members().map(|members| members.len()))?;
    let (most, _) =
        [FEW, SOME, MANY, STEPS].into_iter().find(|(most, keys)| length > *most && keys.contains(&key.as_str()))?;
    let message = format!("`{key}` has {length} entries, and may have {most}");
    Some(Fault::error(TOO_MANY, key.span, message).hint("join some of them, or leave out those that are not used"))
}
