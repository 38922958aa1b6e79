//! Sharing a series of games among threads.

use crate::Error;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// The decisions after which a game with no person in it counts as capped.
pub const DEFAULT_MAX_DECISIONS: u64 = 100_000;
/// A thread's next shard is at most this many times as long as its last.
const MOST_GROWTH: u64 = 8;

/// Told how many more games have been played, from any thread.
pub type Progress<'a> = &'a (dyn Fn(u64) + Sync);

/// A series of games, numbered from 0.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Batch {
    pub games: u64,
    pub seed: u64,
    pub max_decisions: u64,
    /// None for one on each core.
    #[serde(skip)]
    pub threads: Option<usize>,
}

fn no_threads(error: impl std::fmt::Display) -> Error {
    Error::call(format!("cannot start the threads: {error}"), "ask for fewer")
}

/// None for a thread on each core.
pub fn thread_pool(threads: Option<usize>) -> Result<rayon::ThreadPool, Error> {
    rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build().map_err(no_threads)
}

/// Cuts numbers into shards, for threads to take in rising order.
pub(crate) struct Dealer {
    pub threads: usize,
    /// A thread begins with the shortest.
    pub lengths: RangeInclusive<u64>,
    /// How long a shard should take.
    pub aim: Duration,
}

impl Dealer {
    /// Has `play` add shards to tallies, and merges those. Which tally gets which numbers varies from run to run, so
    /// `merge` must not care about order. A thread stops at the first shard whose first number is not wanted.
    pub fn deal<T: Send>(
        &self,
        numbers: impl IntoIterator<Item = Range<u64>>,
        is_wanted: impl Fn(u64) -> bool + Sync,
        empty: impl Fn() -> T + Sync,
        play: impl Fn(&mut T, Range<u64>) + Sync,
        merge: impl Fn(T, T) -> T,
    ) -> Result<T, Error> {
        let left: VecDeque<_> = numbers.into_iter().filter(|numbers| !numbers.is_empty()).collect();
        let (least, most) = (*self.lengths.start(), *self.lengths.end());
        let shards: u64 = left.iter().map(|numbers| (numbers.end - numbers.start).div_ceil(least)).sum();
        let left = Mutex::new(left);
        let lock = || left.lock().unwrap_or_else(PoisonError::into_inner);
        let take = |length: u64| {
            let mut left = lock();
            let Range { start, end } = left.pop_front()?;
            let cut = end.min(start.saturating_add(length));
            if cut < end {
                left.push_front(cut..end);
            }
            Some(start..cut)
        };
        let work = || {
            let (mut tally, mut length) = (empty(), least);
            while let Some(shard) = take(length).filter(|shard| is_wanted(shard.start)) {
                let (count, began) = (shard.end - shard.start, Instant::now());
                play(&mut tally, shard);
                let suited = (count as f64 * self.aim.div_duration_f64(began.elapsed())) as u64;
                length = suited.min(length.saturating_mul(MOST_GROWTH)).min(most).max(least);
            }
            tally
        };
        thread::scope(|scope| {
            let threads =
                (0..shards.min(self.threads as u64)).map(|_| thread::Builder::new().spawn_scoped(scope, work));
            let threads: Vec<_> =
                threads.collect::<Result<_, _>>().inspect_err(|_| lock().clear()).map_err(no_threads)?;
            let tallies =
                threads.into_iter().map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            Ok(tallies.reduce(merge).unwrap_or_else(&empty))
        })
    }
}

impl Batch {
    pub(crate) fn thread_count(&self) -> usize {
        self.threads
            .filter(|&threads| threads > 0)
            .unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from))
    }

    /// As `Dealer::deal`, for games that cannot leave this process.
    pub(crate) fn tally_while<T: Send>(
        &self,
        is_wanted: impl Fn(u64) -> bool + Sync,
        progress: Progress<'_>,
        empty: impl Fn() -> T + Sync,
        play: impl Fn(&mut T, Range<u64>) + Sync,
        merge: impl Fn(T, T) -> T,
    ) -> Result<T, Error> {
        // Long enough that reporting progress costs nothing, short enough that the threads finish together.
        let length = (self.games / 512).clamp(1, 256);
        let dealer = Dealer { threads: self.thread_count(), lengths: length..=length, aim: Duration::ZERO };
        let play = |tally: &mut T, numbers: Range<u64>| {
            let count = numbers.end - numbers.start;
            play(tally, numbers);
            progress(count);
        };
        dealer.deal(std::iter::once(0..self.games), is_wanted, empty, play, merge)
    }
}
