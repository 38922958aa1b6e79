//! Every experiment plays its games as a `Job`, which is cut into shards. A shard is played by a thread here or by a
//! `Worker` on a cluster, or is found in a checkpoint. A game depends only on its number and tallies are sums of integers,
//! so none of that can change a result.

mod order;
mod store;
mod worker;

pub use order::Part;
pub(crate) use order::{decode, encode};
pub(crate) use worker::Task;
pub use worker::Worker;

use crate::parallel::Dealer;
use crate::{Batch, Bot, Control, Error, Series};
use cardwright_format::Diagnostic;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use store::Store;

/// Long enough that beginning a shard costs nothing, short enough that the threads finish together.
const LOCAL_SHARD: Duration = Duration::from_millis(20);
/// The same for a shard that is sent or saved. It is also about what is lost with a worker.
const SHARED_SHARD: Duration = Duration::from_secs(1);
/// The games of quick bots that are first sent, before it is known how long they take.
const FIRST_SHARD: u64 = 16;
/// Each takes a thread here, which only waits.
const MOST_SHARDS_AT_ONCE: usize = 2_048;

/// The games of an experiment, and what is kept of them. With its series, it must say all that decides a tally.
pub(crate) trait Job: Serialize + DeserializeOwned + Sync {
    /// By which a worker knows it: see `balance::play_task`.
    const NAME: &'static str;
    type Tally: Serialize + DeserializeOwned + Send;

    /// Plays the games with these numbers, up to the first that fails. There may be none.
    fn play(&self, games: &mut Games<'_>) -> Result<Self::Tally, Box<Diagnostic>>;

    /// It must not care about order.
    fn merge(one: Self::Tally, other: Self::Tally) -> Self::Tally;
}

/// What a job is given to play.
pub(crate) struct Games<'a> {
    pub series: &'a [&'a Series<'a>],
    pub batch: &'a Batch,
    pub control: Control<'a>,
    pub numbers: &'a mut dyn Iterator<Item = u64>,
}

/// Some games of an experiment, with all that is needed to play them elsewhere.
#[derive(Debug, Clone)]
pub struct Shard {
    /// The experiment, its game's files and what its bots have learned. Many shards have the same parts.
    pub parts: Vec<Part>,
    /// The numbers of its games.
    pub games: Range<u64>,
}

/// Other processes or machines that play shards.
pub trait Cluster: Send + Sync {
    /// How many shards it can play at once.
    fn slots(&self) -> usize;

    /// Has some `Worker` play a shard, and waits for its answer. Many threads call this at once. It should try again
    /// if a worker is lost, as an error ends the study, and should give up once `stop` is set.
    fn play(&self, shard: &Shard, stop: &AtomicBool) -> Result<Vec<u8>, String>;
}

/// Where one study's shards go besides the threads here.
pub struct Sharing {
    cluster: Option<Arc<dyn Cluster>>,
    store: Option<Store>,
    /// The jobs that are being played side by side.
    abreast: AtomicUsize,
    /// It fails every later job too, since a search takes an error in one version as that version's own.
    failure: OnceLock<(String, &'static str)>,
    resumed: AtomicU64,
}

impl Sharing {
    /// None if there is nowhere else for them to go.
    pub fn new(cluster: Option<Arc<dyn Cluster>>, checkpoint: Option<PathBuf>) -> Result<Option<Self>, Error> {
        let store = checkpoint.map(Store::open).transpose()?;
        let is_wanted = cluster.is_some() || store.is_some();
        Ok(is_wanted.then(|| Self { cluster, store, abreast: 1.into(), failure: OnceLock::new(), resumed: 0.into() }))
    }

    /// The games that were found in the checkpoint.
    pub fn resumed_games(&self) -> u64 {
        self.resumed.load(Ordering::Relaxed)
    }

    /// Twice its slots, so that none is idle while an answer travels.
    fn shards_at_once(&self) -> Option<usize> {
        self.cluster.as_ref().map(|cluster| cluster.slots().saturating_mul(2).clamp(2, MOST_SHARDS_AT_ONCE))
    }

    fn check(&self) -> Result<(), Error> {
        self.failure.get().map_or(Ok(()), |(message, hint)| Err(Error::call(message, *hint)))
    }

    fn dealer(&self, series: &[&Series<'_>], batch: &Batch) -> Dealer {
        let Some(at_once) = self.shards_at_once() else {
            return Dealer { aim: SHARED_SHARD, ..local_dealer(batch) };
        };
        let threads = at_once.div_ceil(self.abreast.load(Ordering::Relaxed));
        let cost = series.iter().flat_map(|series| series.lineup.bots()).map(Bot::cost).max().unwrap_or(1);
        let most = batch.games.div_ceil(threads as u64);
        // Each worker that gets a shard must first train the bots, if that is still to do.
        let training = series.iter().map(|series| series.lineup.games_in_training()).max().unwrap_or(0);
        let least = if threads == 1 { 4 * FIRST_SHARD } else { FIRST_SHARD };
        Dealer { threads, lengths: (least.min(most).max(training) / cost).max(1)..=most, aim: SHARED_SHARD }
    }

    /// None if it is to be played here, or is no longer wanted.
    fn send<T: DeserializeOwned>(&self, parts: &[Part], games: &Range<u64>, stop: &AtomicBool) -> Option<T> {
        let answer = self.cluster.as_ref()?.play(&Shard { parts: parts.to_vec(), games: games.clone() }, stop);
        let tally = answer.and_then(|bytes| decode(&bytes).ok_or_else(|| "its answer cannot be read".to_owned()));
        tally.unwrap_or_else(|reason| {
            if !stop.load(Ordering::Relaxed) {
                let hint = "see that every node has this version of the package, and run it again";
                self.failure.get_or_init(|| (format!("the cluster could not play a shard: {reason}"), hint));
            }
            None
        })
    }
}

fn local_dealer(batch: &Batch) -> Dealer {
    let threads = batch.thread_count();
    Dealer { threads, lengths: 1..=batch.games.div_ceil(4 * threads as u64), aim: LOCAL_SHARD }
}

impl Control<'_> {
    /// Plays a job. If games fail, the error is that of the first by number.
    pub(crate) fn tally<J: Job>(&self, job: &J, series: &[&Series<'_>], batch: &Batch) -> Result<J::Tally, Error> {
        if batch.games == 0 {
            return Err(Error::call("there are no games to play", "ask for at least 1"));
        }
        let play_here =
            |numbers: &mut dyn Iterator<Item = u64>| job.play(&mut Games { series, batch, control: *self, numbers });
        let mut all = play_here(&mut std::iter::empty()).map_err(|diagnostic| Error::from(*diagnostic))?;
        let (mut left, mut parts) = (Vec::from_iter(std::iter::once(0..batch.games)), Vec::new());
        if let Some(sharing) = self.sharing {
            sharing.check()?;
            parts = order::write(job, series, batch);
            if let Some(store) = &sharing.store {
                Store::check_bots(series)?;
                (all, left) = store.load(&parts[0], batch.games, all, J::merge);
                let found = batch.games - left.iter().map(|games| games.end - games.start).sum::<u64>();
                sharing.resumed.fetch_add(found, Ordering::Relaxed);
                (self.progress)(found);
            }
            if sharing.cluster.is_none() && !left.is_empty() {
                series.iter().try_for_each(|series| series.lineup.prepare(self.quiet()))?;
            }
        }

        let first_failed = AtomicU64::new(u64::MAX);
        // Games before a failed one are still played, as one of them may be the first to fail.
        let is_wanted = |number: u64| {
            let is_broken = self.sharing.is_some_and(|sharing| sharing.failure.get().is_some());
            !self.is_stopped() && !is_broken && number < first_failed.load(Ordering::Relaxed)
        };
        type Sum<T> = (Option<T>, Option<(u64, Box<Diagnostic>)>);
        let merge = |(a, a_failed): Sum<J::Tally>, (b, b_failed): Sum<J::Tally>| {
            (a.into_iter().chain(b).reduce(J::merge), a_failed.into_iter().chain(b_failed).min_by_key(|it| it.0))
        };
        let play = |sum: &mut Sum<J::Tally>, games: Range<u64>| {
            let mut last = games.start;
            let sent = self.sharing.and_then(|sharing| sharing.send(&parts, &games, self.stop));
            let is_whole = sent.is_some();
            let numbers = games.clone().take_while(|&number| is_wanted(number));
            let more = match sent.map_or_else(|| play_here(&mut numbers.inspect(|&number| last = number)), Ok) {
                Ok(tally) => (Some(tally), None),
                Err(diagnostic) => {
                    first_failed.fetch_min(last, Ordering::Relaxed);
                    (None, Some((last, diagnostic)))
                }
            };
            if let (Some(tally), true) = (&more.0, is_whole || is_wanted(games.end - 1)) {
                if let Some(sharing) = self.sharing
                    && let Some(Err(message)) = sharing.store.as_ref().map(|store| store.save(&parts[0], &games, tally))
                {
                    sharing.failure.get_or_init(|| (message, store::HOW_TO_MEND));
                }
                (self.progress)(games.end - games.start);
            }
            *sum = merge(std::mem::take(sum), more);
        };
        let dealer = self.sharing.map_or_else(|| local_dealer(batch), |sharing| sharing.dealer(series, batch));
        let (tally, failed) = dealer.deal(left, is_wanted, Sum::default, play, merge)?;
        self.sharing.map_or(Ok(()), Sharing::check)?;
        failed.map_or(Ok(tally.into_iter().fold(all, J::merge)), |(_, diagnostic)| Err((*diagnostic).into()))
    }

    /// Runs something that plays jobs on each item: one after another, or side by side if that is needed to fill a cluster.
    pub(crate) fn each<I: Sync, T: Send>(
        &self,
        items: &[I],
        run: impl Fn(&I) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>, Error> {
        let Some((sharing, at_once)) = self.sharing.and_then(|it| Some((it, it.shards_at_once()?))) else {
            return items.iter().map(run).collect();
        };
        let (threads, first_failed) = (at_once.min(items.len()).max(1), AtomicU64::new(u64::MAX));
        sharing.abreast.store(threads, Ordering::Relaxed);
        let run = |results: &mut Vec<_>, Range { start, .. }: Range<u64>| {
            let result = run(&items[start as usize]);
            first_failed.fetch_min(if result.is_err() { start } else { u64::MAX }, Ordering::Relaxed);
            results.push((start, result));
        };
        let results = Dealer { threads, lengths: 1..=1, aim: Duration::ZERO }.deal(
            std::iter::once(0..items.len() as u64),
            |number| number < first_failed.load(Ordering::Relaxed),
            Vec::new,
            run,
            |all, more| all.into_iter().chain(more).collect(),
        );
        sharing.abreast.store(1, Ordering::Relaxed);
        let mut results = results?;
        results.sort_by_key(|(number, _)| *number);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
