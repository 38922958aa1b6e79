use crate::{Environment, Error};
use cardwright_playtest::thread_pool;
use rayon::prelude::*;

/// Many environments that step together. One whose game ends begins its next in the same step.
pub struct Environments {
    all: Vec<Environment>,
    /// None to step on the caller's thread.
    pool: Option<rayon::ThreadPool>,
}

/// Where [`Environments`] write. Each slice has a row for each environment, one after another.
pub struct Steps<'a> {
    /// What the seat that must now act observes.
    pub observations: &'a mut [f32],
    /// Which actions that seat may take.
    pub masks: &'a mut [bool],
    /// That seat.
    pub seats: &'a mut [i64],
    /// Every seat's payoff in the game that the step ended, or else zeros.
    pub rewards: &'a mut [f32],
    /// Whether the step ended a game by its rules.
    pub terminated: &'a mut [bool],
    /// Whether it ended one by its length.
    pub truncated: &'a mut [bool],
}

impl<'a> Steps<'a> {
    /// The rows of each run of this many environments.
    fn chunks(self, rows: usize, widths: [usize; 3]) -> impl Iterator<Item = Steps<'a>> {
        let mut observations = self.observations.chunks_mut(rows * widths[0]);
        let (mut masks, mut rewards) =
            (self.masks.chunks_mut(rows * widths[1]), self.rewards.chunks_mut(rows * widths[2]));
        let (mut terminated, mut truncated) = (self.terminated.chunks_mut(rows), self.truncated.chunks_mut(rows));
        self.seats.chunks_mut(rows).map_while(move |seats| {
            let (observations, masks, rewards) = (observations.next()?, masks.next()?, rewards.next()?);
            Some(Steps {
                observations,
                masks,
                seats,
                rewards,
                terminated: terminated.next()?,
                truncated: truncated.next()?,
            })
        })
    }
}

impl Environments {
    /// Copies of an environment, which have yet to be [`reset`](Self::reset). The number of threads, 0 being one for each
    /// core, does not change what they give.
    pub fn new(environment: &Environment, size: usize, threads: usize) -> Result<Self, Error> {
        const MOST: usize = 1 << 20;
        if !(1..=MOST).contains(&size) {
            return Err(Error::argument(
                format!("there cannot be {size} environments"),
                format!("give from 1 to {MOST}"),
            ));
        }
        let mut all = vec![environment.clone(); size];
        all.iter_mut().for_each(|environment| environment.stride = size as u64);
        let pool = (threads != 1).then(|| thread_pool(Some(threads.min(size)))).transpose().map_err(Error::wrap)?;
        Ok(Self { all, pool })
    }

    /// Each of them.
    pub fn all(&self) -> &[Environment] {
        &self.all
    }

    /// Begins a new series. Of `n` environments, number `k` plays its games `k`, `k + n` and so on.
    pub fn reset(&mut self, seed: u64, steps: Steps<'_>) -> Result<(), Error> {
        self.each(steps, |number, environment| environment.begin(seed, number as u64))
    }

    /// Takes one action in each. If any is illegal, none is taken.
    pub fn step(&mut self, actions: &[usize], steps: Steps<'_>) -> Result<(), Error> {
        Error::check_length("actions", actions.len(), self.all.len())?;
        for (number, (environment, &action)) in self.all.iter().zip(actions).enumerate() {
            if let Err(Error::IllegalMove { reason }) = environment.check(action) {
                return Err(Error::IllegalMove { reason: format!("in environment {number}, {reason}") });
            }
        }
        self.each(steps, |number, environment| environment.step(actions[number]))
    }

    fn each(
        &mut self,
        steps: Steps<'_>,
        act: impl Fn(usize, &mut Environment) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let (size, first) = (self.all.len(), &self.all[0]);
        let widths = [first.observation_size(), first.action_names().len(), first.players()];
        for (name, length, width) in [
            ("observations", steps.observations.len(), widths[0]),
            ("masks", steps.masks.len(), widths[1]),
            ("rewards", steps.rewards.len(), widths[2]),
            ("seats", steps.seats.len(), 1),
            ("terminated", steps.terminated.len(), 1),
            ("truncated", steps.truncated.len(), 1),
        ] {
            Error::check_length(name, length, size * width)?;
        }
        let rows = self.pool.as_ref().map_or(size, |pool| size.div_ceil(4 * pool.current_num_threads()));
        let run = |(chunk, (environments, steps)): (usize, (&mut [Environment], Steps<'_>))| {
            (chunk * rows..).zip(environments).zip(steps.chunks(1, widths)).try_for_each(
                |((number, environment), row)| act(number, environment).and_then(|()| write(environment, row)),
            )
        };
        let mut chunks = self.all.chunks_mut(rows).zip(steps.chunks(rows, widths)).enumerate();
        let Some(pool) = &self.pool else { return chunks.try_for_each(run) };
        let chunks = Vec::from_iter(chunks);
        pool.install(|| chunks.into_par_iter().map(run).find_first(Result::is_err)).unwrap_or(Ok(()))
    }
}

fn write(environment: &mut Environment, row: Steps<'_>) -> Result<(), Error> {
    let is_over = environment.seat().is_none();
    row.rewards.iter_mut().enumerate().for_each(|(seat, reward)| *reward = environment.reward(seat));
    (row.terminated[0], row.truncated[0]) = (is_over && !environment.is_truncated(), environment.is_truncated());
    if is_over {
        environment.next_game()?;
    }
    let seat = environment.seat().expect("a game begins with something to decide");
    row.seats[0] = seat as i64;
    row.masks.fill(false);
    environment.legal_actions().for_each(|action| row.masks[action] = true);
    environment.observe(seat, row.observations)
}
