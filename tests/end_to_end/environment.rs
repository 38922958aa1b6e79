//! What an environment's agents are shown. The Python package's tests play the environments themselves.

use super::support::ROOT;
use cardwright_engine::{Chance, Rng, State, World};
use cardwright_playtest::environment::{Spaces, Turn};
use cardwright_playtest::{Setup, Source};
use std::path::Path;

/// A seat's observation, and its legal actions if it must decide.
fn shown(spaces: &Spaces, state: &mut State, seat: usize) -> (Vec<f32>, Vec<usize>) {
    let (mut turn, mut observation) = (Turn::default(), vec![0.0; spaces.observation_size()]);
    if state.deciders().any(|decider| decider == seat) {
        spaces.begin(&mut turn, state, seat).unwrap();
    }
    spaces.observe(&turn, state, seat, &mut observation).unwrap();
    let mut legal = Vec::from_iter(turn.legal());
    legal.sort();
    (observation, legal)
}

#[test]
fn no_seat_is_shown_a_secret_whether_or_not_it_must_decide() {
    let (mut differing, mut in_secret_turns) = (0, 0);
    for name in cardwright::Game::builtin_names() {
        let rulebook = Source::at(&Path::new(ROOT).join("games").join(name)).unwrap().load().unwrap();
        let program = rulebook.prepare(&Setup::default()).unwrap();
        let (spaces, mut world, mut rng) = (Spaces::new(&program), World::new(Chance::seeded(1)), Rng::new(1, 0));
        let mut state = State::start(&program, &[], true, &mut world).unwrap();
        while let Some(decider) = state.deciders().next().filter(|_| state.decisions() < 100) {
            let seat = rng.below(program.players);
            let mut twin = state.sample(seat, &mut rng).unwrap();
            differing += usize::from(twin != state);
            in_secret_turns += usize::from(state.without_others_plans(seat).is_some());
            let is_same = shown(&spaces, &mut state, seat) == shown(&spaces, &mut twin, seat);
            assert!(is_same, "seat {seat} of {name}, at decision {}", state.decisions());
            let chosen = state.random_move(decider, &mut rng).unwrap();
            state.apply(decider, &chosen, &mut world).unwrap();
        }
    }
    assert!(
        differing > 1_000 && in_secret_turns > 3,
        "{differing} samples differed, {in_secret_turns} in secret turns"
    );
}
