//! The randomness of one game in a series.

use cardwright_engine::Rng;

/// Everything random about one game. It depends only on the series' seed and the game's number, so a series gives
/// the same results however its games are shared among threads.
pub struct Seeds {
    /// The seed of shuffles and other chance.
    pub chance: u64,
    /// The generator for everything else, chiefly the bots' choices.
    pub choices: Rng,
}

impl Seeds {
    pub fn of_game(seed: u64, number: u64) -> Self {
        let mut choices = Rng::new(seed, number);
        Self { chance: choices.next_word(), choices }
    }
}
