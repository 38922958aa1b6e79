//! All that play needs and that is no part of a state.

use crate::chance::Chance;
use crate::log::LogLine;

#[derive(Debug, Clone)]
pub struct World {
    pub chance: Chance,
    pub log: Option<Vec<LogLine>>,
    /// About how much has been written to the log.
    pub log_bytes: usize,
    /// Whether the expressions of log texts and clues are worked out though nobody reads them, so that they can fail.
    pub checks_texts: bool,
    /// By position in the program's goals.
    pub reached: Option<Vec<bool>>,
    /// The steps and the list work of the rules so far, which measure effort alike on every machine.
    pub work: u64,
}

impl World {
    pub fn new(chance: Chance) -> World {
        World { chance, log: None, log_bytes: 0, checks_texts: false, reached: None, work: 0 }
    }

    pub fn checking_texts(chance: Chance) -> World {
        World { checks_texts: true, ..World::new(chance) }
    }

    #[inline]
    pub(crate) fn reach(&mut self, goal: usize) {
        if let Some(reached) = &mut self.reached {
            reached.resize(reached.len().max(goal + 1), false);
            reached[goal] = true;
        }
    }
}
