use crate::{Bot, Error, Shard};
use std::sync::atomic::AtomicBool;

/// Plays the shards of a [`Cluster`](crate::Cluster), and needs no files for it. Keep one for as long as the process lives,
/// as it keeps the games and bots of its latest shards.
#[derive(Default)]
pub struct Worker(cardwright_playtest::Worker);

impl Worker {
    /// Plays on this thread, and gives what `Cluster::play` must return. `bots` are the simulation's own.
    pub fn play(&self, shard: &Shard, bots: &[Bot], stop: &AtomicBool) -> Result<Vec<u8>, Error> {
        let guests: Vec<_> = bots.iter().map(|bot| bot.0.clone()).collect();
        self.0.play(shard, &guests, stop).map_err(Error::wrap)
    }
}
