//! What bots that look ahead need of a state. Nothing here makes a string, and little allocates.

mod advice;
mod measure;
mod preference;
mod running;
mod sight;
mod steps;
mod watch;

pub use crate::sample::Sampler;
pub use advice::BySide;
pub use cardwright_ir::advice::{Advice, Aim, Measure};
pub use preference::{Case, Preference, TARGET};
pub use running::Running;
pub use sight::{SeenCard, Sight};
pub use steps::Step;
pub use watch::{CardFacts, Glance, Lookout};
