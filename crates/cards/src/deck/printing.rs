//! What deck lists write after a card's name: its set and number, a finish, tags and comments.

use crate::card::Card;
use crate::text::{fold, is_among, key_of, scalar};

const MOST_SUFFIXES: usize = 8;
/// The fields that tell a card's printings apart, as [`key_of`] gives them.
const PRINTING_FIELDS: &str = "id set setcode setid setname sets edition editioncode expansion pack packcode ptcgocode \
    number num no cardnumber cardno collectornumber position";
const FINISHES: &str = "foil nonfoil etched holo promo f e ph rh";

/// How surely a suffix is no part of a name.
#[derive(Copy, Clone, PartialEq)]
pub enum Suffix {
    /// Such as `(ABC) 12`, `|ABC` or `# why`.
    Sure,
    /// Such as `(ABC)`, `ABC 12` or `7`, which is how a set is written, but also `Mk 2`.
    Code,
    /// Such as `(Elite)`.
    Words,
}

/// A line with more and more cut off its end, each time with what kind of suffix went last.
pub fn shortenings(line: &str) -> impl Iterator<Item = (&str, Suffix)> {
    let name = line.strip_prefix('[').and_then(|rest| rest.split_once(']')).map_or(line, |(_, name)| name.trim());
    let shorter = move |&(text, _): &(&str, Suffix)| {
        // Nothing that a collector's number follows is a part of a name.
        let start = text.as_ptr().addr() - line.as_ptr().addr();
        let is_numbered = line[start + text.len()..].trim_start().starts_with(|c: char| c.is_ascii_digit());
        let set_in_words = || Some((text.rfind(' ').filter(|_| is_numbered)?, Suffix::Words));
        let (end, suffix) = last_suffix(text).or_else(set_in_words)?;
        Some((
            line[start..start + end].trim_end(),
            if is_numbered && text.ends_with([')', ']']) { Suffix::Sure } else { suffix },
        ))
    };
    std::iter::successors(Some((name, Suffix::Sure)), shorter).take(MOST_SUFFIXES)
}

/// Where the last suffix begins.
fn last_suffix(text: &str) -> Option<(usize, Suffix)> {
    if let Some(at) = ["|", " #", "\t"].into_iter().filter_map(|mark| text.find(mark)).min() {
        return Some((at, Suffix::Sure));
    }
    // Dots show what a card costs to include.
    let undotted = text.trim_end_matches(['•', '●', '○', ' ']);
    if undotted.len() < text.len() {
        return Some((undotted.len(), Suffix::Sure));
    }
    let is_code = |word: &str| {
        word.len() < 12
            && word.contains(|c: char| c.is_ascii_alphanumeric())
            && !word.contains(' ')
            && (word.contains(|c: char| c.is_ascii_digit()) || word.chars().take(2).all(|c| !c.is_lowercase()))
    };
    for (open, close) in [('(', ')'), ('[', ']'), ('<', '>'), ('*', '*'), ('^', '^')] {
        let Some((name, inside)) = text.strip_suffix(close).and_then(|rest| rest.rsplit_once(open)) else { continue };
        let is_sure = !"([".contains(open) || inside.contains([':', '{']) || is_among(&fold(inside), FINISHES);
        let is_sure = is_sure || super::Board::named(inside).is_some() && !key_of(inside).starts_with("token");
        let is_short = inside.len() <= 4 && !inside.contains(char::is_uppercase);
        return Some((
            name.len(),
            if is_sure {
                Suffix::Sure
            } else if is_code(inside) || is_short {
                Suffix::Code
            } else {
                Suffix::Words
            },
        ));
    }
    let last_word = text.rsplit_once(' ').filter(|(_, word)| is_code(word)).map(|(name, _)| (name.len(), Suffix::Code));
    last_word.or_else(|| Some((text.rfind(" //")?, Suffix::Words)))
}

fn plain(word: &str) -> String {
    key_of(word).trim_start_matches('0').to_owned()
}

/// How many of the words around a name are the card's own set, number or type. A word that is alone in
/// brackets, such as `(blue)`, may be the value of any field.
pub fn matches(card: &Card, around: &str) -> usize {
    let mut own = Vec::new();
    for (_, value) in
        card.fields().into_iter().filter(|(key, _)| is_among(&key_of(key), PRINTING_FIELDS) || key.as_str() == "type")
    {
        let inside =
            value.items().into_iter().flatten().chain(value.members().into_iter().flat_map(|all| all.values()));
        for text in inside.chain([value]).filter_map(scalar) {
            // An id may be such as `abc-12`.
            own.extend(text.split(['-', '_', '/']).chain([text.as_str()]).map(plain));
        }
    }
    let bracketed = around.split('(').skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
    let labels =
        Vec::from_iter(bracketed.filter(|word| word.len() > 2 && word.chars().all(char::is_alphabetic)).map(plain));
    if !labels.is_empty() {
        let values = card.fields().into_iter().filter_map(|(_, value)| scalar(value));
        own.extend(values.map(|text| plain(&text)).filter(|value| labels.contains(value)));
    }
    let parts = around.split(['(', ')', '[', ']', '|', ':', '\t']).flat_map(|part| part.split(' ').chain([part]));
    let words: std::collections::BTreeSet<String> = parts.map(plain).filter(|word| !word.is_empty()).collect();
    words.iter().filter(|word| own.contains(word)).count()
}

/// The names that a line such as `Basic {W} Energy` stands for, which is how Pokémon TCG Live exports them.
pub fn spelt_out(name: &str) -> Vec<String> {
    const ENERGIES: &str = "G:Grass R:Fire W:Water L:Lightning P:Psychic F:Fighting D:Darkness M:Metal Y:Fairy";
    let letter = name.strip_prefix("Basic {").and_then(|rest| rest.strip_suffix("} Energy"));
    let energy = ENERGIES.split(' ').find_map(|pair| pair.strip_prefix(letter?)?.strip_prefix(':'));
    energy.into_iter().flat_map(|energy| [format!("Basic {energy} Energy"), format!("{energy} Energy")]).collect()
}
