//! Plays, checks and measures any card game described in JSON.
//!
//! ```
//! use cardwright::{Game, Setup, Viewer};
//!
//! let game = Game::builtin("skybid")?;
//! let mut state = game.start(&Setup::new().seed(7))?;
//!
//! // Ask who decides and what they may do, then apply a move.
//! let seat = state.deciders()[0];
//! assert!(state.legal_moves(seat)?.contains(&"pass".to_owned()));
//! state.apply(seat, "pass")?;
//!
//! // A view holds only what that seat may see: here, one hand of 13 cards.
//! let view = state.view(Viewer::Seat(seat), "en")?;
//! assert_eq!(view.zones.iter().map(|zone| zone.cards.len()).sum::<usize>(), 13);
//!
//! // A record carries its game, so it can be resumed anywhere.
//! let resumed = cardwright::State::from_record(&state.record()?)?;
//! assert_eq!(resumed.view(Viewer::Seat(seat), "en")?, view);
//! # Ok::<(), cardwright::Error>(())
//! ```
//!
//! - A [`Game`] is a checked definition. It starts games, [simulates](Game::simulate) many, and [studies](Study) their balance.
//! - A [`Setup`] chooses the player count, params, decks and seed.
//! - A [`State`] is one game in progress. Moves are text, in the notation of records: `play_card QS`, `bid 3`.
//! - An [`Environment`] is a game as reinforcement learning wants it.
//!
//! The same definition, setup and moves give the same game on every platform.
//!
//! The default feature `cli` builds the command line. Turn it off to depend on the library alone.

#![deny(missing_docs)]

mod library {
    pub mod bot;
    pub mod environment;
    pub mod environments;
    pub mod error;
    pub mod game;
    pub mod setup;
    pub mod state;
    pub mod study;
    pub mod worker;
}
mod shelf;

#[cfg(feature = "cli")]
mod command_line;
#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "cli")]
mod console;
#[cfg(feature = "cli")]
mod decks;
#[cfg(feature = "cli")]
mod files;
#[cfg(feature = "cli")]
mod options;
#[cfg(feature = "cli")]
mod progress;
#[cfg(feature = "cli")]
mod sharing;
#[cfg(feature = "cli")]
mod stored;
#[cfg(feature = "cli")]
mod story;
#[cfg(feature = "cli")]
mod watch;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use command_line::run_command;

pub use library::bot::{Bot, Decision};
pub use library::environment::{Agents, Environment};
pub use library::environments::{Environments, Steps};
pub use library::error::Error;
pub use library::game::Game;
pub use library::setup::{Setup, Simulation};
pub use library::state::{Choice, State};
pub use library::study::{Goals, Study};
pub use library::worker::Worker;

#[doc(inline)]
pub use cardwright_engine::{CardView, Ending, Holder, PropertyView, TrackerView, UnseenView, View, Viewer, ZoneView};
#[doc(inline)]
pub use cardwright_format::{Diagnostic, Severity};
#[doc(inline)]
pub use cardwright_playtest::{
    Cluster, EntrantStatistics, Estimate, Part, SeatStatistics, Shard, SideStatistics, Statistics,
};

/// Runs the examples of the manual's page as tests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/library.md")]
struct Manual;
