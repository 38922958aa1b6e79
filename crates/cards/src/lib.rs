//! Internal to `cardwright`: card files, spreadsheets and deck lists.
//!
//! Every format is read into native cards, whose values keep their places in the file. What the game format has no key
//! for stays under the card's `data`, from which [`load`] makes attributes.

mod bytecode;
mod card;
mod cockatrice;
mod deck;
mod document;
mod game;
mod images;
mod json;
mod native;
mod numbers;
mod plan;
mod read;
mod roles;
mod search;
mod table;
mod text;
mod write;
mod xml;

pub use bytecode::{Disassembler, Listing, Step};
pub use card::{Card, cards_by_entry, cards_of, data_of};
pub use deck::{Catalog, DeckList, Format, IN_PART, Resolved, decks_of, read_decks, read_formats};
pub use game::load;
pub use images::check_images;
pub use read::{CardSet, Found, read_cards};
pub use roles::{is_note, may_be_cost, may_be_count};
pub use search::{Filter, Query};
pub use text::{key_of, slug};
pub use write::{to_arena, to_csv, to_native};
