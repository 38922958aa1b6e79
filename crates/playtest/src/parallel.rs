//! Sharing a series of games among threads.

use crate::Error;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

/// The decisions after which a game with no person in it counts as capped.
pub const DEFAULT_MAX_DECISIONS: u64 = 100_000;

/// Told how many more games have been played, from any thread.
pub type Progress<'a> = &'a (dyn Fn(u64) + Sync);

/// A series of games, numbered from 0.
#[derive(Debug, Clone, Copy)]
pub struct Batch {
    pub games: u64,
    pub seed: u64,
    pub max_decisions: u64,
    /// None for one on each core.
    pub threads: Option<usize>,
}

/// None for a thread on each core.
pub(crate) fn thread_pool(threads: Option<usize>) -> Result<rayon::ThreadPool, Error> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
    pool.map_err(|error| Error::call(format!("cannot start the threads: {error}"), "ask for fewer"))
}

impl Batch {
    /// Has `play` add runs of games to tallies, and merges those. Which tally gets which games varies from run to run,
    /// so `merge` must not care about order. A thread stops at the first run whose first number is not wanted.
    pub(crate) fn tally_while<T: Send>(
        &self,
        is_wanted: impl Fn(u64) -> bool + Sync,
        progress: Progress<'_>,
        empty: impl Fn() -> T + Sync,
        play: impl Fn(&mut T, Range<u64>) + Sync,
        merge: impl Fn(T, T) -> T + Sync,
    ) -> Result<T, Error> {
        let pool = thread_pool(self.threads)?;
        // Long enough that reporting progress costs nothing, short enough that the threads finish together.
        let run_length = (self.games / 512).clamp(1, 256);
        let next_run = AtomicU64::new(0);
        let tallies = pool.broadcast(|_| {
            let mut tally = empty();
            loop {
                let first = next_run.fetch_add(1, Ordering::Relaxed).saturating_mul(run_length);
                if first >= self.games || !is_wanted(first) {
                    return tally;
                }
                let length = run_length.min(self.games - first);
                play(&mut tally, first..first + length);
                progress(length);
            }
        });
        Ok(tallies.into_iter().reduce(merge).unwrap_or_else(empty))
    }
}
