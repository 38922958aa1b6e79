//! The CPU's strengths. A page names one of these, and never a bot or a file of its own.

use crate::refusal::Refusal;
use cardwright_playtest::{Bot, Learner};
use serde::Serialize;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// Given to a seat whose strength the server no longer has, or whose player has conceded.
pub const USUAL: &str = "normal";

/// The games whose bots are kept in memory. One that drops out stops training.
const MOST_LEARNERS: usize = 8;

#[derive(Serialize)]
pub struct Strength {
    pub id: String,
    pub description: String,
    #[serde(skip)]
    bot: Bot,
}

#[derive(Serialize)]
pub struct Strengths(Vec<Strength>);

impl Strengths {
    /// A search takes at most half of `limit`, so that it is in time on a busy machine too.
    pub fn new(extra: &[Bot], limit: Duration) -> Self {
        let search = |millis: u128| format!("ismcts:{}ms", millis.min(limit.as_millis() / 2).max(1));
        let usual = [
            ("easy", "random".to_owned(), "Plays at random"),
            (USUAL, "learned".to_owned(), "Has learned the game by playing it"),
            ("hard", search(250), "Looks ahead"),
            ("expert", search(1_500), "Looks ahead for longer"),
        ];
        let usual = usual.into_iter().filter_map(|(id, bot, description)| {
            Some(Strength { id: id.to_owned(), description: description.to_owned(), bot: bot.parse().ok()? })
        });
        // The id is shown to every player, and a bot's name may be a path.
        let extra = extra.iter().zip(1..).map(|(bot, number)| Strength {
            id: format!("custom {number}"),
            description: bot.to_string(),
            bot: bot.clone(),
        });
        Self(usual.chain(extra).collect())
    }

    pub fn check(&self, id: &str) -> Result<(), Refusal> {
        let ids: Vec<&str> = self.0.iter().map(|strength| strength.id.as_str()).collect();
        let unknown = || Refusal::bad(format!("there is no strength `{id}`"), format!("use {}", ids.join(", ")));
        ids.contains(&id).then_some(()).ok_or_else(unknown)
    }

    pub fn bot(&self, id: &str) -> Bot {
        let find = |id: &str| self.0.iter().find(|strength| strength.id == id);
        find(id).or_else(|| find(USUAL)).map(|strength| strength.bot.clone()).unwrap_or_default()
    }
}

/// What the CPU knows of the games that were played last. Tables of one game share it.
#[derive(Default)]
pub struct Learners(Mutex<Vec<Arc<Learner>>>);

impl Learners {
    /// The learner that knows what this one would, which is this one if there is no other.
    pub fn share(&self, learner: Arc<Learner>) -> Arc<Learner> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let learner = kept
            .iter()
            .position(|other| other.key() == learner.key())
            .map_or(learner, |position| kept.remove(position));
        kept.insert(0, Arc::clone(&learner));
        kept.truncate(MOST_LEARNERS);
        learner
    }
}
