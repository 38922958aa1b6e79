//! Bots that learn a game by playing it against themselves.

mod cache;
pub mod features;
mod network;
mod policy;
mod recipe;
mod rows;
mod selfplay;
mod train;
mod update;

pub(crate) use policy::{Mind, Model, draw};
pub(crate) use recipe::Recipe;
pub(crate) use selfplay::{LONGEST_GAME, utilities};

use crate::parallel::thread_pool;
use crate::series::nothing_played;
use crate::{Control, Error, Part, Rulebook};
use cardwright_engine::{DeckChoice, Program};
use features::Layout;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;
use train::{Course, Trained};

const EFFORTS: std::ops::RangeInclusive<f64> = 0.0001..=1000.0;
/// A bot that knows one version of a game adapts to another with this share of the effort.
const ADAPTING: f64 = 0.1;

/// How a bot is trained. A game, its setup, an effort and a seed always give the same bot.
#[derive(Debug, Clone, Copy)]
pub struct Training {
    /// 1 is about a processor minute.
    pub effort: f64,
    pub seed: u64,
    /// None for one on each core. It does not change the bot.
    pub threads: Option<usize>,
    /// Whether what is learned is kept on disk for the next time.
    pub is_cached: bool,
}

impl Default for Training {
    fn default() -> Self {
        Self { effort: 1.0, seed: 0, threads: None, is_cached: true }
    }
}

impl Training {
    pub fn check(&self) -> Result<(), Error> {
        let hint = format!("give from {} to {}, where 1 is the default", EFFORTS.start(), EFFORTS.end());
        let refusal = || Error::call(format!("a bot cannot be trained with an effort of {}", self.effort), hint);
        EFFORTS.contains(&self.effort).then_some(()).ok_or_else(refusal)
    }
}

/// What the bots at one table know of their game. It is learned when it is first needed.
pub struct Learner {
    program: Arc<Program>,
    decks: Vec<DeckChoice>,
    training: Training,
    /// The learner of another version, which this one goes on from.
    parent: Option<Arc<Learner>>,
    /// Names all that decides what is learned. None if it goes on from another.
    key: Option<String>,
    layout: OnceLock<Arc<Layout>>,
    trained: OnceLock<Trained>,
    /// What it has learned, as it travels.
    part: OnceLock<Part>,
    /// Held while it trains.
    busy: Mutex<()>,
    /// Set once it trains in the background: the model so far.
    so_far: Mutex<Option<Model>>,
    finished: Condvar,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Learner {
    /// Each game that it learns from seats some of the `decks`.
    pub fn new(rulebook: &Rulebook, program: &Arc<Program>, decks: &[DeckChoice], training: Training) -> Arc<Self> {
        // The order of the decks is only that of the seats.
        let mut decks = decks.to_vec();
        decks.sort_by_cached_key(|deck| format!("{deck:?}"));
        let key = cache::key(rulebook, program, &decks, training);
        Self::with(program, decks, training, None, Some(key))
    }

    /// A learner for another version of the game, or for other decks, which begins with all that this one knows.
    pub fn adapted(self: &Arc<Self>, program: &Arc<Program>, decks: &[DeckChoice]) -> Arc<Self> {
        Self::with(program, decks.to_vec(), self.training, Some(Arc::clone(self)), None)
    }

    /// As `adapted`, with no further training. The learner must be trained.
    pub(crate) fn borrowed(self: &Arc<Self>, program: &Arc<Program>) -> Arc<Self> {
        let learner = self.adapted(program, &[]);
        if let Some(trained) = self.trained.get() {
            learner.trained.get_or_init(|| trained.clone());
        }
        learner
    }

    fn with(
        program: &Arc<Program>,
        decks: Vec<DeckChoice>,
        training: Training,
        parent: Option<Arc<Self>>,
        key: Option<String>,
    ) -> Arc<Self> {
        let (layout, trained, part, busy, so_far, finished) = Default::default();
        Arc::new(Self {
            program: Arc::clone(program),
            decks,
            training,
            parent,
            key,
            layout,
            trained,
            part,
            busy,
            so_far,
            finished,
        })
    }

    /// Equal for learners that come to know the same.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    pub(crate) fn program(&self) -> &Program {
        &self.program
    }

    pub fn training(&self) -> Training {
        self.training
    }

    fn layout(&self) -> &Arc<Layout> {
        self.layout.get_or_init(|| {
            Arc::new(match &self.parent {
                Some(parent) => parent.layout().for_version(&self.program),
                None => Layout::new(&self.program),
            })
        })
    }

    /// Trains it, unless that has been done or is in the cache.
    pub fn prepare(&self, control: Control<'_>) -> Result<(), Error> {
        self.parent.iter().try_for_each(|parent| parent.prepare(control))?;
        let _busy = lock(&self.busy);
        if self.trained.get().is_some() || self.load() {
            return Ok(());
        }
        const STEPS: u64 = 100;
        (control.begin)(Control::TRAINING, STEPS);
        let mut done = 0;
        let trained = thread_pool(self.training.threads)?.install(|| {
            self.course().train(|share, _| {
                let now = (share * STEPS as f64) as u64;
                (control.progress)(now - std::mem::replace(&mut done, now));
                !control.is_stopped()
            })
        });
        self.keep(trained.ok_or_else(nothing_played)?);
        Ok(())
    }

    fn load(&self) -> bool {
        self.key()
            .filter(|_| self.training.is_cached)
            .and_then(cache::load)
            .map(|trained| self.trained.get_or_init(|| trained))
            .is_some()
    }

    fn keep(&self, trained: Trained) {
        self.key().filter(|_| self.training.is_cached).into_iter().for_each(|key| cache::save(key, &trained));
        self.trained.get_or_init(|| trained);
    }

    fn course(&self) -> Course {
        let start =
            self.parent.as_ref().and_then(|parent| parent.trained.get()).map(|known| Arc::clone(&known.weights));
        let effort = self.training.effort * if start.is_some() { ADAPTING } else { 1.0 };
        Course { layout: Arc::clone(self.layout()), decks: self.decks.clone(), effort, seed: self.training.seed, start }
    }

    /// For a game with a person in it: trains on one thread, for as long as this learner is wanted, while its bots play
    /// with what they know so far. It waits for at most `patience`, in which a small game is learned.
    pub fn train_meanwhile(self: &Arc<Self>, patience: Duration) {
        let mut so_far = lock(&self.so_far);
        if so_far.is_some() || self.trained.get().is_some() || self.load() {
            return;
        }
        *so_far = Some(Model { layout: Arc::clone(self.layout()), weights: Arc::default() });
        let (learner, course) = (Arc::downgrade(self), self.course());
        let train = move || {
            // However many tables there are, their training takes one core.
            static TURN: Mutex<()> = Mutex::new(());
            let _turn = lock(&TURN);
            let publish = |_, model: &Model| {
                learner.upgrade().map(|wanted| lock(&wanted.so_far).replace(model.clone())).is_some()
            };
            let trained = thread_pool(Some(1)).ok().and_then(|pool| pool.install(|| course.train(publish)));
            if let Some((learner, trained)) = learner.upgrade().zip(trained) {
                learner.keep(trained);
                drop(lock(&learner.so_far));
                learner.finished.notify_all();
            }
        };
        // With no thread to be had, the bots play on untrained.
        if std::thread::Builder::new().spawn(train).is_ok() {
            drop(self.finished.wait_timeout_while(so_far, patience, |_| self.trained.get().is_none()));
        }
    }

    pub fn is_trained(&self) -> bool {
        self.trained.get().is_some()
    }

    /// The model to play with. If nobody has seen to its training, it is trained now.
    pub(crate) fn model(&self) -> Model {
        if !self.is_trained() {
            if let Some(model) = lock(&self.so_far).clone() {
                return model;
            }
            self.prepare(Control::NONE).ok();
        }
        let weights = self.trained.get().map(|trained| Arc::clone(&trained.weights)).unwrap_or_default();
        Model { layout: Arc::clone(self.layout()), weights }
    }

    /// The model as it was after half its training.
    pub(crate) fn halfway(&self) -> Option<Model> {
        self.trained
            .get()
            .map(|trained| Model { layout: Arc::clone(self.layout()), weights: Arc::clone(&trained.halfway) })
    }

    /// About how many games its bots play in the time that its training took. Experiments are sized by this, and not by
    /// a clock, so that they come out the same everywhere.
    pub(crate) fn pace(&self) -> Option<u64> {
        match &self.parent {
            Some(parent) => parent.pace(),
            None => {
                self.trained.get().map(|trained| (2.0 * trained.games as f64 / self.training.effort.max(1.0)) as u64)
            }
        }
    }
}

impl std::fmt::Debug for Learner {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Learner").field("training", &self.training).finish_non_exhaustive()
    }
}
