//! Seeded properties that must hold of every game in `games/`.

use cardwright_cards::load;
use cardwright_compiler::{Settings, check, compile, compile_plainly};
use cardwright_engine::ir::Op;
use cardwright_engine::{Auditor, Chance, Move, Program, Rng, State, Viewer, World, optimise_code};
use cardwright_format::{Files, Loaded, MemoryFiles};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::sync::Arc;

struct Folder(PathBuf);

impl Files for Folder {
    fn read(&self, path: &str) -> std::io::Result<Vec<u8>> {
        std::fs::read(self.0.join(path))
    }
}

pub fn games() -> Vec<Loaded> {
    let entries = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../games")).unwrap();
    let mut folders: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    folders.sort();
    assert!(folders.len() >= 3);
    folders.into_iter().map(|folder| load(&Folder(folder), "game.json")).collect()
}

fn games_and_odd_shapes() -> impl Iterator<Item = Loaded> {
    let files: MemoryFiles = [("game.json", include_str!("../odd_shapes.json"))].into_iter().collect();
    games().into_iter().chain([load(&files, "game.json")])
}

/// Plays at random, and shows `visit` each decision with its seat. A short game is played several times.
fn each_decision(program: &Arc<Program>, seed: u64, mut visit: impl FnMut(&State, usize)) {
    let (mut world, mut rng) = (World::new(Chance::seeded(seed)), Rng::new(seed, 0));
    let mut state = State::start(program, &[], true, &mut world).unwrap();
    for _ in 0..400 {
        if state.ending().is_some() {
            state = State::start(program, &[], true, &mut world).unwrap();
        }
        let seat = state.deciders().next().unwrap();
        visit(&state, seat);
        let chosen = state.random_move(seat, &mut rng).unwrap();
        state.apply(seat, &chosen, &mut world).unwrap();
    }
}

/// The optimised program draws the moves, since the two spend random numbers differently.
#[test]
fn optimisations_change_no_play() {
    for game in games_and_odd_shapes() {
        let programs = [compile, compile_plainly].map(|compile| compile(&game, &Settings::default()).unwrap());
        for seed in 0..4 {
            let context = format!("{} with seed {seed}", programs[0].name);
            let mut games = programs.each_ref().map(|program| {
                let mut world = World { log: Some(Vec::new()), ..World::new(Chance::seeded(seed)) };
                (State::start(program, &[], false, &mut world).unwrap(), world)
            });
            let mut rng = Rng::new(seed, 0);
            while let Some(seat) = games[0].0.deciders().next().filter(|_| games[0].0.decisions() < 2_000) {
                let [fast, plain] = games.each_ref().map(|(state, _)| state.options(seat, &Move::default()).unwrap());
                assert_eq!(fast, plain, "{context}");
                let chosen = games[0].0.random_move(seat, &mut rng).unwrap();
                games.iter_mut().for_each(|(state, world)| state.apply(seat, &chosen, world).unwrap());
            }
            let [fast, plain] = games.each_ref().map(|(_, world)| {
                world.log.iter().flatten().map(|line| line.text(Viewer::Omniscient, "en")).collect::<Vec<_>>()
            });
            assert!(fast.len() > 5 && fast == plain, "{context}");

            // A rollout stays inside the generated code, and keeps no log.
            let mut world = World::new(Chance::seeded(seed));
            let mut rollout = State::start(&programs[0], &[], false, &mut world).unwrap();
            rollout.play_out(&mut Rng::new(seed, 0), &mut world, 2_000).unwrap();
            let end = |state: &State| (state.decisions(), state.view(Viewer::Omniscient, "en"));
            assert_eq!(end(&rollout), end(&games[1].0), "{context}");
        }
    }
}

/// Training is sized by counted work, so that must not depend on when a program's code is optimised.
#[test]
fn optimised_code_plays_and_counts_as_the_first_code_does() {
    for game in games_and_odd_shapes() {
        let program = compile(&game, &Settings::default()).unwrap();
        let play = || {
            let mut world = World::new(Chance::seeded(1));
            let mut state = State::start(&program, &[], true, &mut world).unwrap();
            state.play_out(&mut Rng::new(1, 0), &mut world, 500).unwrap();
            (world.work, state.view(Viewer::Omniscient, "en"))
        };
        let first = play();
        optimise_code(&program);
        assert_eq!(first, play(), "{}", program.name);
    }
}

/// Pearson's statistic, summed over a game's decisions, must be within five deviations of its mean.
#[test]
fn a_random_move_is_uniform_over_the_first_options() {
    const DRAWS_FOR_AN_OPTION: usize = 25;
    let both = |game: Loaded| [compile, compile_plainly].map(|compile| compile(&game, &Settings::default()).unwrap());
    for program in games_and_odd_shapes().flat_map(both) {
        let (mut rng, mut statistic, mut freedom) = (Rng::new(7, 7), 0.0, 0.0);
        each_decision(&program, 3, |state, seat| {
            if rng.below(8) != 0 {
                return;
            }
            let (options, mut state) = (state.options(seat, &Move::default()).unwrap(), state.clone());
            let mut counts = vec![0.0; options.len()];
            for _ in 0..DRAWS_FOR_AN_OPTION * options.len() {
                let drawn = state.random_move(seat, &mut rng).unwrap();
                let option = options.iter().position(|option| drawn.begins_with(&option.so_far));
                counts[option.unwrap_or_else(|| panic!("{}: {drawn:?} is not offered", program.name))] += 1.0;
            }
            assert!(!counts.contains(&0.0), "{}: an option is never drawn: {options:?}", program.name);
            let expected = DRAWS_FOR_AN_OPTION as f64;
            statistic += counts.iter().map(|count| (count - expected) * (count - expected) / expected).sum::<f64>();
            freedom += options.len() as f64 - 1.0;
        });
        assert!(statistic < freedom + 5.0 * (2.0 * freedom).sqrt(), "{}: {statistic} for {freedom}", program.name);
    }
}

/// Once its buffers have grown. Autopay's search is left out, as it keeps lists of its own.
#[test]
fn a_playout_with_no_script_allocates_nothing() {
    let programs = games().into_iter().map(|game| compile(&game, &Settings::default()).unwrap());
    let pays_mana =
        |program: &Program| program.exprs.iter().any(|expr| expr.any(&|part| matches!(part.op, Op::Payment(_))));
    let mut counts = Vec::new();
    for program in programs.filter(|program| program.scripts.is_empty() && !pays_mana(program)) {
        let start = State::start(&program, &[], false, &mut World::new(Chance::seeded(0))).unwrap();
        let mut state = start.clone();
        let mut play = || {
            let worlds = [0, 1, 2, 3, 4].map(|seed| (Rng::new(seed, 0), World::new(Chance::seeded(seed))));
            allocation_counter::measure(|| {
                for (mut rng, mut world) in worlds {
                    state.clone_from(&start);
                    state.play_out(&mut rng, &mut world, 2_000).unwrap();
                }
            })
        };
        // The first plays make the code, and grow the buffers.
        play();
        optimise_code(&program);
        play();
        counts.push((program.name.clone(), play().count_total));
    }
    // These have lists or moves that outgrow the buffers on the stack, or secret turns, which copy the state.
    let most = |name: &str| if ["Dou Dizhu", "Harbours"].contains(&name) { 5 * 50 } else { 0 };
    assert!(counts.len() > 10 && counts.iter().all(|(name, count)| *count <= most(name)), "{counts:?}");
}

#[test]
fn every_legal_move_reads_back_as_written() {
    for game in games() {
        each_decision(&compile(&game, &Settings::default()).unwrap(), 1, |state, seat| {
            let written = crate::legal(state, seat);
            assert!(written.windows(2).all(|pair| pair[0] != pair[1]), "{written:?}");
            for text in written.iter().step_by(3) {
                assert_eq!(&state.write_move(seat, &state.parse_move(seat, text).unwrap()), text);
            }
        });
    }
}

#[test]
fn a_sample_shows_its_seat_the_same_game_and_plays_on() {
    for game in games() {
        let (program, mut differs) = (compile(&game, &Settings::default()).unwrap(), false);
        each_decision(&program, 2, |state, seat| {
            let mut rng = Rng::new(state.decisions(), 1);
            let mut sample = state.sample(seat, &mut rng).unwrap();
            let seen = |state: &State| (state.view(Viewer::Seat(seat), "en"), crate::legal(state, seat));
            assert_eq!(seen(&sample), seen(state), "{} at {}", program.name, state.decisions());
            let whole = |state: &State| state.view(Viewer::Omniscient, "en");
            differs |= whole(&sample) != whole(state);
            let again = |state: &State| whole(&state.sample(seat, &mut Rng::new(5, 5)).unwrap());
            assert_eq!(again(&sample), again(state), "{} at {}", program.name, state.decisions());
            Auditor::new().inspect(&sample).unwrap();
            sample.play_out(&mut rng, &mut World::new(Chance::seeded(3)), state.decisions() + 10).unwrap();
        });
        assert!(differs, "{}", program.name);
    }
}

fn leaves<'v>(value: &'v mut Value, found: &mut Vec<&'v mut Value>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| leaves(item, found)),
        Value::Object(entries) => {
            let rules =
                entries.iter_mut().filter(|(key, _)| !["description", "name", "rules_text"].contains(&key.as_str()));
            rules.for_each(|(_, entry)| leaves(entry, found));
        }
        leaf => found.push(leaf),
    }
}

/// A mutant is refused with a located fault, fails in play with a message, or plays. It never panics or hangs.
#[test]
fn mutated_games_fail_cleanly() {
    let odd = [
        json!(0),
        json!(-1),
        json!(70_000),
        json!("none"),
        json!("me"),
        json!("it"),
        json!([]),
        json!("[none]"),
        json!(true),
        json!("players"),
    ];
    let rounds = std::env::var("MUTANTS").map_or(30, |count| count.parse().unwrap());
    for game in games() {
        let (original, mut played) = (game.to_standalone_json(), 0);
        for seed in 0..rounds {
            let (mut mutant, mut rng, mut found) = (original.clone(), Rng::new(seed, 0), Vec::new());
            leaves(&mut mutant, &mut found);
            let donor = if rng.below(2) == 0 {
                odd[rng.below(odd.len())].clone()
            } else {
                found[rng.below(found.len())].clone()
            };
            let victim = rng.below(found.len());
            *found[victim] = donor;
            let text = mutant.to_string();
            let loaded = load(&[("game.json", text.as_str())].into_iter().collect::<MemoryFiles>(), "game.json");
            let Ok(program) = compile(&loaded, &Settings::default()) else {
                let faults = check(&loaded);
                assert!(
                    !faults.is_empty() && faults.iter().all(|fault| loaded.sources.locate(fault).hint.is_some()),
                    "seed {seed}"
                );
                continue;
            };
            played += 1;
            let (mut world, mut auditor) =
                (World { log: Some(Vec::new()), ..World::new(Chance::seeded(seed)) }, Auditor::new());
            let outcome = State::start(&program, &[], true, &mut world).and_then(|mut state| {
                while state.ending().is_none() && state.decisions() < 150 {
                    auditor.step(&mut state, &mut rng, &mut world).map_err(|failed| failed.failure)?;
                }
                Ok(())
            });
            assert!(outcome.as_ref().err().is_none_or(|failure| failure.span.is_some()), "seed {seed}: {outcome:?}");
        }
        assert!(played > 0);
    }
}
