//! The built-in games, which the library and the binary share.

use cardwright_playtest::Shelf;

pub(crate) static SHELF: Shelf = Shelf(include!(concat!(env!("OUT_DIR"), "/games.rs")));
