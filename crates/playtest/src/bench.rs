//! The speed of random playouts, and of a search.

use crate::bot::count_iterations;
use crate::{Learner, Seeds};
use cardwright_engine::{Chance, DeckChoice, Failure, Program, State, World, optimise_code};
use serde::Serialize;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Enough different deals that the branch predictor cannot learn them.
const STARTS: u64 = 256;
/// Reading the clock after every playout would be a large part of a short game's time.
const DECISIONS_BETWEEN_CLOCK_READS: u64 = 2_000;
/// Enough for nearly all the code that will be timed to have been called.
const WARM_UP_DECISIONS: u64 = 100_000;
const WARM_UP_SEARCHES: usize = 4;
const WARM_UP_ITERATIONS: u32 = 100;
const CLONES: usize = 10_000;
/// A game with no choice in this many decisions has nothing to search.
const MOST_FORCED_MOVES: u64 = 100;

/// What was done in the time.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Speed {
    pub playouts: u64,
    pub decisions: u64,
    pub seconds: f64,
    /// The size of a state at its first decision, and the time to copy it into one that is reused.
    pub state_bytes: usize,
    pub clone_seconds: f64,
}

/// Sets up many games, then times cloning them at their first decision and playing them out, on this thread, until
/// either limit is reached.
pub fn bench(
    program: &Arc<Program>,
    decks: &[DeckChoice],
    seed: u64,
    max_decisions: u64,
    (duration, most_playouts): (Duration, usize),
) -> Result<Speed, Failure> {
    let world_of = |seeds: &Seeds| World::new(Chance::seeded(seeds.chance));
    let starts = (0..STARTS)
        .map(|number| State::start(program, decks, false, &mut world_of(&Seeds::of_game(seed, number))))
        .collect::<Result<Vec<_>, _>>()?;
    let mut seeds = Seeds::of_game(seed, STARTS);
    let mut world = world_of(&seeds);
    let mut state = starts[0].clone();
    // Code is made and optimised now, and not while the clock runs.
    for is_optimised in [false, true] {
        let mut decisions = 0;
        for start in &starts {
            state.clone_from(start);
            state.play_out(&mut seeds.choices, &mut world, max_decisions)?;
            decisions += state.decisions();
            if decisions > WARM_UP_DECISIONS {
                break;
            }
        }
        if !is_optimised {
            optimise_code(program);
        }
    }

    let (mut playouts, mut decisions, mut next_clock_read) = (0, 0, 0);
    let began = Instant::now();
    for start in starts.iter().cycle().take(most_playouts) {
        state.clone_from(start);
        state.play_out(&mut seeds.choices, &mut world, max_decisions)?;
        playouts += 1;
        decisions += state.decisions() - start.decisions();
        // Playouts count as work too, since a game may end in its setup, with no decision.
        let work = decisions + playouts;
        if work >= next_clock_read {
            if began.elapsed() >= duration {
                break;
            }
            next_clock_read = work + DECISIONS_BETWEEN_CLOCK_READS;
        }
    }
    let seconds = began.elapsed().as_secs_f64();

    let began = Instant::now();
    starts.iter().cycle().take(CLONES).for_each(|start| std::hint::black_box(&mut state).clone_from(start));
    let clone_seconds = began.elapsed().as_secs_f64() / CLONES as f64;
    Ok(Speed { playouts, decisions, seconds, state_bytes: starts[0].bytes(), clone_seconds })
}

/// What a search did in the time.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct SearchSpeed {
    pub searches: u64,
    pub iterations: u64,
    pub seconds: f64,
}

/// Sets up many games, then times whole searches of `ismcts` from the first decision that offers a choice.
pub fn bench_search(
    learner: &Learner,
    program: &Arc<Program>,
    decks: &[DeckChoice],
    seed: u64,
    iterations: u32,
    duration: Duration,
) -> Result<SearchSpeed, Failure> {
    let mut starts = Vec::new();
    for number in 0..STARTS {
        let mut seeds = Seeds::of_game(seed, number);
        let mut world = World::new(Chance::seeded(seeds.chance));
        let mut state = State::start(program, decks, true, &mut world)?;
        while let Some(seat) = state.deciders().next().filter(|_| state.decisions() < MOST_FORCED_MOVES) {
            if state.some_moves(seat, 16, &mut seeds.choices)?.len() > 1 {
                starts.push((state, seat));
                break;
            }
            state.play_out(&mut seeds.choices, &mut world, state.decisions() + 1)?;
        }
    }
    let (mut rng, mut speed) =
        (Seeds::of_game(seed, STARTS).choices, SearchSpeed { searches: 0, iterations: 0, seconds: 0.0 });
    // As in `bench`, code is made and optimised before the clock runs.
    for is_optimised in [false, true] {
        for (state, seat) in starts.iter_mut().take(WARM_UP_SEARCHES) {
            count_iterations(learner, state, *seat, iterations.min(WARM_UP_ITERATIONS), &mut rng)?;
        }
        if !is_optimised {
            optimise_code(program);
        }
    }
    let began = Instant::now();
    while !starts.is_empty() && began.elapsed() < duration {
        let position = speed.searches as usize % starts.len();
        let (state, seat) = &mut starts[position];
        speed.iterations += count_iterations(learner, state, *seat, iterations, &mut rng)?;
        speed.searches += 1;
    }
    Ok(SearchSpeed { seconds: began.elapsed().as_secs_f64(), ..speed })
}
