//! The bots, on every built-in game and on games made to tempt them to cheat.

use cardwright_engine::{Chance, Program, Rng, State, World};
use cardwright_playtest::learn::features::{Layout, Reader};
use cardwright_playtest::{
    Batch, Bot, Control, Decks, Learner, Lineup, Rulebook, Series, Setup, Shelf, Source, Statistics, Training, simulate,
};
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

fn learner(rulebook: &Rulebook, program: &Arc<Program>, effort: f64) -> Arc<Learner> {
    Learner::new(rulebook, program, &[], Training { effort, is_cached: false, ..Training::default() })
}

fn play(path: &str, bots: &[&str], rotates: bool, games: u64) -> Statistics {
    play_after(0.002, path, bots, rotates, games)
}

fn play_after(effort: f64, path: &str, bots: &[&str], rotates: bool, games: u64) -> Statistics {
    let (rulebook, program) = load(path);
    let bots = bots.iter().map(|name| name.parse().unwrap()).collect();
    let lineup = Lineup::seat(bots, program.players, learner(&rulebook, &program, effort)).unwrap().rotating(rotates);
    let batch = Batch { games, seed: 1, max_decisions: 10_000, threads: None };
    simulate(&Series { rulebook: &rulebook, program, decks: Decks::default(), lineup }, &batch, Control::NONE).unwrap()
}

#[test]
fn a_strategy_that_cannot_always_pass_is_trained_beforehand_with_progress() {
    let announces_training = |actions: &str, otherwise: &str| {
        let folder = tempfile::tempdir().unwrap();
        let (game, strategy) = (folder.path().join("game.json"), folder.path().join("s.json"));
        let text = format!(
            r#"{{ "economy": {{ "trackers": [{{ "id": "score" }}] }}, "content": {{ "cards": [{{ "id": "imp" }}] }},
                 "topology": {{ "zones": [{{ "id": "deck" }}] }},
                 "flow": {{ "setup": {{ "do": "create", "cards": "imp", "to": "deck" }},
                 "phases": [{{ "id": "main", "allowed_actions": [{actions},
                   {{ "id": "take", "max": 2, "effect": {{ "do": "increment_tracker", "tracker": "score", "by": "number" }} }}] }}],
                 "win_conditions": [{{ "id": "most", "when": "turn > 4", "winner": "players.all_max(it.score)" }}] }} }}"#
        );
        std::fs::write(&game, text).unwrap();
        std::fs::write(&strategy, format!(r#"{{ "rules": [], "otherwise": "{otherwise}" }}"#)).unwrap();
        let (rulebook, program) = load(game.to_str().unwrap());
        let names = [strategy.to_str().unwrap().to_owned()];
        let bots = Lineup::find_bots(&names, &rulebook, &rulebook, &program, Shelf(&[])).unwrap();
        let lineup = Lineup::seat(bots, program.players, learner(&rulebook, &program, 0.0002)).unwrap();
        let begun = std::sync::Mutex::new(Vec::new());
        let begin = |what: &str, _| begun.lock().unwrap().push(what.to_owned());
        lineup.prepare(Control { begin: &begin, ..Control::NONE }).unwrap();
        begun.into_inner().unwrap() == [Control::TRAINING]
    };
    let (always, at_times) = (r#"{ "id": "pass" }"#, r#"{ "id": "pass", "when": "score > 0" }"#);
    assert!(announces_training(at_times, "pass") && announces_training(always, "greedy"));
    assert!(!announces_training(always, "pass") && !announces_training(at_times, "random"));
}

#[test]
fn states_that_differ_only_in_secrets_give_the_same_move() {
    let folders = std::fs::read_dir(root().join("games")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut differing = 0;
    for name in folders.map(|name| name.into_string().unwrap()).filter(|name| !name.contains('.')) {
        let (rulebook, program) = load(&format!("games/{name}"));
        let (learner, layout) = (learner(&rulebook, &program, 0.0002), Layout::new(&program));
        for seed in 0..2 {
            let (mut world, mut rng) = (World::new(Chance::seeded(seed)), Rng::new(seed, 0));
            let mut state = State::start(&program, &[], true, &mut world).unwrap();
            while let Some(seat) = state.deciders().last().filter(|_| state.decisions() < 150) {
                if rng.below(6) == 0 {
                    let mut twin = state.sample(seat, &mut rng).unwrap();
                    differing += usize::from(twin != state);
                    let place = format!("{name}, seed {seed}, decision {}", state.decisions());
                    let [real, other] = [&mut state, &mut twin].map(|state| {
                        let mut features = Vec::new();
                        Reader::default().read(&layout, &mut state.sight(seat).unwrap(), &mut features);
                        features
                    });
                    assert_eq!(real, other, "the features in {place}");
                    for bot in ["learned", "greedy", "ismcts:8"].map(|name| name.parse::<Bot>().unwrap()) {
                        let [real, other] = [&mut state, &mut twin].map(|state| {
                            let chosen = bot.choose(&learner, state, seat, &mut Rng::new(seed, 1)).unwrap();
                            state.write_move(seat, &chosen)
                        });
                        assert_eq!(real, other, "{bot} in {place}");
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
    for bot in ["learned", "greedy", "ismcts:50"] {
        // One guess in four is right: 100, with a standard deviation of 9.
        let wins = play("tests/games/balance/peek.json", &[bot], false, 400).seats[0].wins;
        assert!((65..=135).contains(&wins), "{bot} guessed {wins} of 400");
    }
}

#[test]
fn an_answer_given_in_secret_stays_secret() {
    for bot in ["learned", "greedy", "ismcts:50"] {
        let wins = play("tests/games/balance/pennies.json", &["random", bot], false, 400).seats[1].wins;
        assert!((160..=240).contains(&wins), "{bot} matched {wins} of 400");
    }
}

#[test]
fn greedy_beats_random_by_the_games_own_evaluation() {
    let wins = play("games/grid_tactics", &["greedy", "random"], true, 30).bots[0].wins;
    assert!(wins >= 27, "greedy won {wins} of 30");
}

#[test]
fn a_little_training_beats_random_alone_and_with_a_partner() {
    // With less, SkyBid's bot wins anything from 70% to 90%, by the luck of its training.
    for (game, effort, bots, least) in [
        ("games/starforge", 0.025, &["learned", "random"][..], 36),
        ("games/skybid", 0.06, &["learned", "random", "learned", "random"], 38),
        ("games/goofspiel", 0.025, &["learned", "random"], 26),
    ] {
        let wins = play_after(effort, game, bots, true, 40).bots[0].wins;
        assert!(wins >= least, "learned won {wins} of 40 in {game}");
    }
}

#[test]
fn search_improves_on_a_bot_that_has_learned_little() {
    let wins =
        play_after(0.001, "games/euchre", &["ismcts:60", "learned", "ismcts:60", "learned"], true, 24).bots[0].wins;
    assert!(wins >= 16, "ismcts won {wins} of 24");
}

#[test]
fn self_play_finds_the_value_of_kuhn_poker() {
    let payoff = play_after(0.5, "games/kuhn_poker", &["learned"], false, 40_000).seats[0].mean_payoff;
    assert!((payoff + 1.0 / 18.0).abs() < 0.02, "the first player is paid {payoff}");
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
