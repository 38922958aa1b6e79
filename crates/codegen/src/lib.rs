//! Internal to `cardwright`: the layout of a state, and a program's rules as WebAssembly. It runs nothing.
//!
//! A game is generated in [`Part`]s, each when it is first needed. They share one memory, a [`state::StateData`], and
//! import one function, through which they ask the engine for a [`Call`].

mod entries;
mod expr;
mod facts;
mod generator;
pub mod interface;
mod late;
mod memory;
mod picks;
mod play;
mod rules;
pub mod state;
mod tables;
mod wasm;

pub use entries::{Module, Request, fold, generate};
pub use generator::{Included, Late};
pub use interface::{Call, Entry, Member, Part};
pub use tables::{Pool, Tables};
