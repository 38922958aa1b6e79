//! The boards of a deck list, and the headings and tags that name them.

use crate::text::{is_among, key_of, slug};

#[derive(Copy, Clone, PartialEq, Eq)]
pub enum Board {
    Main,
    Side,
    /// Played from a pile of its own.
    Extra,
    /// Cards that are listed but are no part of the deck. A companion is in the sideboard as well.
    Apart,
}

/// Words of a heading that add nothing, as in `Sideboard cards`.
const FILLERS: &str = "card cards deck board list the my and section pile";

impl Board {
    pub fn under(heading: &str) -> Board {
        Self::named(heading).unwrap_or(Board::Main)
    }

    /// `None` unless the heading is one of those that need no colon or count to be known as such.
    pub fn named(heading: &str) -> Option<Board> {
        let words = slug(heading);
        let is_filler = |word: &&str| is_among(word, FILLERS) || word.bytes().all(|byte| byte.is_ascii_digit());
        match words.split('_').filter(|word| !is_filler(word)).collect::<String>().as_str() {
            "" if key_of(heading).starts_with("deck") => Some(Board::Main),
            "main" | "maindeck" | "mainboard" | "commander" | "commanders" | "cmdr" | "about" => Some(Board::Main),
            "sideboard" | "side" | "sb" | "sidedeck" | "sideslots" | "réserve" | "banquillo" | "サイドボード" => {
                Some(Board::Side)
            }
            "extra" | "extradeck" | "エクストラデッキ" => Some(Board::Extra),
            "maybeboard" | "maybe" | "maybes" | "considering" | "companion" | "companions" | "wishlist"
            | "acquireboard" | "token" | "tokens" | "tokenboard" | "tokensextras" | "nodeck" => Some(Board::Apart),
            _ => None,
        }
    }
}

/// The board that a line's tags put it in, as in `1 Imp [Maybeboard{noDeck}]` or `1 Imp #Sideboard`, and the tag.
pub fn tagged(line: &str) -> Option<&str> {
    let bracketed = line.split(['[', '(']).skip(1).filter_map(|rest| rest.split([']', ')']).next());
    let hashed = line.split(" #").skip(1).filter_map(|rest| rest.trim_start_matches('!').split(' ').next());
    // `Goblin (Token)` is a name, and `#tokens` marks the cards that make some.
    let is_in_brackets =
        |tag: &str| line.contains('[') && !line.contains(&format!("({tag})")) && !line.contains(&format!("#{tag}"));
    let mut tags = bracketed.flat_map(|tags| tags.split([',', '{', '}'])).chain(hashed).map(str::trim);
    tags.find(|tag| {
        Board::under(tag) != Board::Main
            && (is_in_brackets(tag) || ["sideboard", "maybeboard"].contains(&&*key_of(tag)))
    })
}
