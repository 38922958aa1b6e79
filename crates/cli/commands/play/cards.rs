//! Cards in words.

use cardwright_engine::{CardView, UnseenView};

/// True if whoever reads the card's name can type its id: "Flame Knight" is `flame_knight`.
pub fn id_tells_name(card: &CardView) -> bool {
    let letters =
        |text: &str| text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>();
    letters(&card.id) == letters(&card.name)
}

/// Runs of cards that look the same, with their lengths. Order is kept, as it may matter.
pub fn runs<'a>(cards: &[&'a CardView]) -> Vec<(&'a CardView, usize)> {
    let look_alike = |a: &&CardView, b: &&CardView| {
        (&a.id, a.owner, a.cell, a.slot, &a.behaviours, &a.fields, &a.trackers)
            == (&b.id, b.owner, b.cell, b.slot, &b.behaviours, &b.fields, &b.trackers)
    };
    cards.chunk_by(look_alike).map(|run| (run[0], run.len())).collect()
}

/// The card's name, with where it lies in its zone and how many of it there are.
pub fn name(card: &CardView, copies: usize) -> String {
    let slot = card.slot.map(|slot| format!("slot {slot}: ")).unwrap_or_default();
    let copies = if copies > 1 { format!(" ×{copies}") } else { String::new() };
    format!("{slot}{}{copies}", card.name)
}

/// A card that the viewer does not know, by its place and its clues.
pub fn unseen(card: &UnseenView) -> String {
    let slot = card.slot.map(|slot| format!("slot {slot}: "));
    let place = slot.or(card.depth.map(|depth| format!("{depth} below the top: "))).unwrap_or_default();
    if card.clues.is_empty() { format!("{place}?") } else { format!("{place}? ({})", card.clues.join("; ")) }
}

/// A card that is remembered among unknown ones, with its place if that is known too.
pub fn remembered(card: &CardView) -> String {
    match card.depth {
        None => name(card, 1),
        Some(0) => format!("{} (on top)", name(card, 1)),
        Some(above) => format!("{} (under {above})", name(card, 1)),
    }
}

/// The values that change in play, such as "wounds 500".
pub fn trackers(card: &CardView) -> Vec<String> {
    card.trackers.iter().map(|it| named_value(&it.name, &it.value)).collect()
}

/// The fields and keywords on the card's face, without those that say nothing.
pub fn face(card: &CardView) -> Vec<String> {
    // The id of a playing card, such as QS, is its rank and its suit.
    let spells_id = |value: &str| {
        let rest = card.id.strip_prefix(value).or_else(|| card.id.strip_suffix(value));
        card.fields.iter().any(|other| Some(other.value.as_str()) == rest)
    };
    let says_nothing = |value: &str| is_blank(value) || spells_id(value);
    let fields = card.fields.iter().filter(|field| !says_nothing(&field.value));
    fields.map(|it| named_value(&it.name, &it.value)).chain(card.behaviours.iter().cloned()).collect()
}

/// True for the value that a field or tracker has when it does not apply.
pub fn is_blank(value: &str) -> bool {
    matches!(value, "" | "0" | "no" | "none")
}

pub fn named_value(name: &str, value: &str) -> String {
    let name = name.replace('_', " ");
    if value == "yes" { name } else { format!("{name} {value}") }
}
