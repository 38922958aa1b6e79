//! The commands for card files and deck lists.

pub mod deck;
pub mod import;
pub mod list;
mod open;
