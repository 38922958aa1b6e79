//! What another process needs to have the very same bots.

use super::features::Layout;
use super::train::Trained;
use super::{ADAPTING, EFFORTS, Learner, Training};
use crate::shards::{Part, decode};
use cardwright_engine::{DeckChoice, Program};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A worker has one core, and leaves nothing on its disk.
const ON_A_WORKER: Training = Training { effort: *EFFORTS.start(), seed: 0, threads: Some(1), is_cached: false };

#[derive(Serialize, Deserialize)]
pub(crate) struct Recipe {
    /// The id of the part that holds them.
    pub weights: String,
    /// Those of the version that it goes on from.
    scales: Vec<(u64, u32)>,
    /// The decks, effort and seed with which the weights have yet to adapt.
    course: Option<(Vec<DeckChoice>, f64, u64)>,
}

impl Recipe {
    pub fn follow(&self, program: &Arc<Program>, weights: &[u8]) -> Option<Arc<Learner>> {
        let (trained, mut learner): (Trained, _) = (decode(weights)?, Learner::stand_in(program));
        learner.trained.get_or_init(|| trained);
        if let Some((decks, effort, seed)) = self.course.clone() {
            learner = Learner::with(program, decks, Training { effort, seed, ..ON_A_WORKER }, Some(learner), None);
        }
        learner.layout.get_or_init(|| Arc::new(Layout::scaled(program, &self.scales)));
        Some(learner)
    }
}

impl Learner {
    /// For bots that are not expected to need one.
    pub(crate) fn stand_in(program: &Arc<Program>) -> Arc<Self> {
        Self::with(program, Vec::new(), ON_A_WORKER, None, None)
    }

    /// None if nothing has been learned. A learner that has yet to adapt leaves that to whoever follows the recipe.
    pub(crate) fn recipe(&self) -> Option<(Recipe, &Part)> {
        let own = self.weights();
        let weights = own.or_else(|| self.parent.as_ref()?.weights())?;
        let scales = self.parent.as_ref().map_or_else(Vec::new, |parent| parent.layout().scales());
        let course = own.is_none().then(|| (self.decks.clone(), self.training.effort, self.training.seed));
        Some((Recipe { weights: weights.id.clone(), scales, course }, weights))
    }

    fn weights(&self) -> Option<&Part> {
        let trained = self.trained.get()?;
        let has_them =
            |parent: &&Self| parent.trained.get().is_some_and(|it| Arc::ptr_eq(&it.weights, &trained.weights));
        match self.parent.as_deref().filter(has_them) {
            Some(parent) => parent.weights(),
            None => Some(self.part.get_or_init(|| Part::of(trained))),
        }
    }

    pub(crate) fn parent(&self) -> Option<&Self> {
        self.parent.as_deref()
    }

    /// About how many games its bots could play in the time that they have yet to spend adapting.
    pub(crate) fn games_in_adapting(&self) -> u64 {
        let pace = self.pace().filter(|_| !self.is_trained()).unwrap_or(0);
        (pace as f64 * ADAPTING * self.training.effort.max(1.0)) as u64
    }
}
