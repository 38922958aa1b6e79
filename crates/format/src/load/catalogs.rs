//! The definitions that are built in.

use crate::definition::Mechanic;

/// The part that every game starts from.
pub(super) const CORE: &str = "std:core";

/// Built-in files by name.
pub(super) struct Catalogs {
    /// Those that any file may include.
    pub parts: &'static [(&'static str, &'static str)],
    /// Those that `briefing.mechanic` selects.
    pub mechanics: &'static [(Mechanic, &'static str, &'static str)],
}

pub(super) const BUILT_IN: Catalogs = Catalogs {
    parts: &[
        (CORE, include_str!("../../catalogs/core.json")),
        ("std:auction", include_str!("../../catalogs/auction.json")),
        ("std:betting", include_str!("../../catalogs/betting.json")),
        ("std:deals", include_str!("../../catalogs/deals.json")),
        ("std:deck52", include_str!("../../catalogs/deck52.json")),
        ("std:no_limit", include_str!("../../catalogs/no_limit.json")),
        ("std:offers", include_str!("../../catalogs/offers.json")),
        ("std:open_auction", include_str!("../../catalogs/open_auction.json")),
        ("std:poker", include_str!("../../catalogs/poker.json")),
        ("std:priced_offers", include_str!("../../catalogs/priced_offers.json")),
        ("std:ranked", include_str!("../../catalogs/ranked.json")),
        ("std:sealed_auction", include_str!("../../catalogs/sealed_auction.json")),
        ("std:trick_play", include_str!("../../catalogs/trick_play.json")),
        ("std:tricks", include_str!("../../catalogs/tricks.json")),
    ],
    mechanics: &[
        (Mechanic::Deckbuild, "std:deckbuild", include_str!("../../catalogs/deckbuild.json")),
        (Mechanic::Tricktake, "std:tricktake", include_str!("../../catalogs/tricktake.json")),
        (Mechanic::Tactics, "std:tactics", include_str!("../../catalogs/tactics.json")),
        (Mechanic::Tcg, "std:tcg", include_str!("../../catalogs/tcg.json")),
        (Mechanic::Shedding, "std:shedding", include_str!("../../catalogs/shedding.json")),
    ],
};

/// The name and the text of each `std:` part, and then of each mechanic's catalog.
pub fn catalogs() -> impl Iterator<Item = (&'static str, &'static str)> {
    BUILT_IN.parts.iter().copied().chain(BUILT_IN.mechanics.iter().map(|&(_, name, text)| (name, text)))
}
