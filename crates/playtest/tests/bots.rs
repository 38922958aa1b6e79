//! The bots, on every built-in game and on games made to tempt them to cheat.

use cardwright_engine::{Chance, Program, Rng, State, World};
use cardwright_playtest::{Batch, Bot, Lineup, Rulebook, Setup, Source, Statistics, simulate};
use std::path::{Path, PathBuf};
use std::sync::Arc;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn load(path: &str) -> (Rulebook, Arc<Program>) {
    let rulebook = Source::at(&root().join(path)).and_then(|source| source.load()).unwrap();
    let program = rulebook.prepare(&Setup::default()).unwrap();
    (rulebook, program)
}

fn play(path: &str, bots: &[&str], rotates: bool, games: u64) -> Statistics {
    let (rulebook, program) = load(path);
    let names: Vec<String> = bots.iter().map(|&name| name.into()).collect();
    let lineup = Lineup::new(&names, program.players).unwrap().rotating(rotates);
    let batch = Batch { games, seed: 1, max_decisions: 10_000, threads: None };
    simulate(&rulebook, &program, &[], &lineup, &batch, &|_| {}).unwrap()
}

#[test]
fn states_that_differ_only_in_secrets_give_the_same_move() {
    let folders = std::fs::read_dir(root().join("games")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut differing = 0;
    for name in folders.map(|name| name.into_string().unwrap()).filter(|name| !name.contains('.')) {
        let (_, program) = load(&format!("games/{name}"));
        for seed in 0..2 {
            let (mut world, mut rng) = (World::new(Chance::seeded(seed)), Rng::new(seed, 0));
            let mut state = State::start(&program, &[], true, &mut world).unwrap();
            while let Some(seat) = state.deciders().last().filter(|_| state.decisions() < 150) {
                if rng.below(6) == 0 {
                    let mut twin = state.sample(seat, &mut rng).unwrap();
                    differing += usize::from(twin != state);
                    for bot in ["greedy", "ismcts:20"].map(|name| name.parse::<Bot>().unwrap()) {
                        let [real, other] = [&mut state, &mut twin].map(|state| {
                            let chosen = bot.choose(state, seat, &mut Rng::new(seed, 1)).unwrap();
                            state.write_move(seat, &chosen)
                        });
                        assert_eq!(real, other, "{bot} in {name}, seed {seed}, decision {}", state.decisions());
                    }
                }
                let chosen = state.random_move(seat, &mut rng).unwrap();
                state.apply(seat, &chosen, &mut world).unwrap();
            }
        }
    }
    assert!(differing > 50, "only {differing} pairs of states differed");
}

#[test]
fn a_card_that_a_paused_script_has_read_stays_secret() {
    for bot in ["greedy", "ismcts:50"] {
        // One guess in four is right: 100, with a standard deviation of 9.
        let wins = play("tests/games/balance/peek.json", &[bot], false, 400).seats[0].wins;
        assert!((65..=135).contains(&wins), "{bot} guessed {wins} of 400");
    }
}

#[test]
fn an_answer_given_in_secret_stays_secret() {
    for bot in ["greedy", "ismcts:50"] {
        let wins = play("tests/games/balance/pennies.json", &["random", bot], false, 400).seats[1].wins;
        assert!((160..=240).contains(&wins), "{bot} matched {wins} of 400");
    }
}

#[test]
fn greedy_beats_random_nine_times_in_ten() {
    for game in ["games/grid_tactics", "games/starforge"] {
        let wins = play(game, &["greedy", "random"], true, 30).bots[0].wins;
        assert!(wins >= 27, "greedy won {wins} of 30 in {game}");
    }
}

#[test]
fn ismcts_beats_random_alone_and_with_a_partner() {
    for game in ["games/grid_tactics", "games/starforge"] {
        assert!(play(game, &["ismcts:30", "random"], true, 8).bots[0].wins >= 7, "in {game}");
    }
    assert!(play("games/skybid", &["ismcts:40", "random", "ismcts:40", "random"], true, 8).bots[0].wins >= 7);
}

#[test]
fn ismcts_plans_a_turn_better_than_greedy() {
    let wins = play("games/grid_tactics", &["ismcts:30", "greedy"], true, 16).bots[0].wins;
    assert!(wins >= 12, "ismcts won {wins} of 16");
}

#[test]
fn greedy_counts_what_a_sealed_bid_gives_up() {
    // Always bidding the highest card wins half.
    let wins = play("games/goofspiel", &["greedy", "random"], true, 60).bots[0].wins;
    assert!(wins >= 42, "greedy won {wins} of 60");
}

#[test]
fn a_name_reads_back_as_it_is_written() {
    for (name, written) in
        [("ismcts:1000", "ismcts:1000"), ("ismcts:250ms", "ismcts:250ms"), ("ismcts:1.5s", "ismcts:1500ms")]
    {
        assert_eq!(name.parse::<Bot>().unwrap().to_string(), written);
    }
    for name in
        ["ismcts", "ismcts:0", "ismcts:-3", "ismcts:0ms", "ismcts:NaNs", "ismcts:1e99s", "ismcts:5m", "greedy:3", ""]
    {
        assert!(name.parse::<Bot>().is_err(), "`{name}` was accepted");
    }
}
