//! Internal to `cardwright`: card files, spreadsheets and deck lists.
//!
//! Every format is read into native cards, whose values keep their places in the file. What the game format has no key
//! for stays under the card's `data`, from which [`load`] makes attributes.

mod bytecode;
mod card;
mod deck;
mod document;
mod game;
mod images;
mod json;
mod native;
mod read;
mod roles;
mod search;
mod table;
mod text;
mod write;

pub use bytecode::{Disassembler, Listing, Step};
pub use card::{Card, cards_by_entry, cards_of, data_of};
pub use deck::{Catalog, DeckList, Format, decks_of, read_decks, read_formats};
pub use game::load;
pub use images::check_images;
pub use read::{CardSet, Found, read_cards};
pub use search::{Filter, Query};
pub use write::{to_arena, to_csv, to_native};
