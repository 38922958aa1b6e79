//! The commands for card files and deck lists.

pub mod deck;
pub mod import;
pub mod list;
pub mod open;
pub mod reading;
pub mod starter;
