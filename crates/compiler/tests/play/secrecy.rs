//! Changing only the cards that a player cannot know changes no byte of what that player is told.
//!
//! A game is played at random, and then again with two cards changing places in one of its shuffles. For as long as
//! a seat has been shown the same cards in both, it must be told exactly the same. What it has been shown is kept by a
//! rule of its own, apart from the knowledge that views and logs are built from.

use super::built_in_games::games;
use cardwright_compiler::{Settings, compile, player_counts};
use cardwright_engine::instr::Sight;
use cardwright_engine::{Auditor, Chance, Holder, Move, Outcome, Program, Rng, Scalar, State, Viewer, World};
use serde_json::json;
use std::sync::Arc;

const MOST_DECISIONS: usize = 120;

struct Game {
    state: State,
    world: World,
    lines_read: usize,
}

impl Game {
    fn start(program: &Arc<Program>, seed: u64, outcomes: Vec<Outcome>) -> Option<Game> {
        let chance = Chance::seeded(seed).scripted(outcomes).recording();
        let mut world = World { log: Some(Vec::new()), ..World::new(chance) };
        let state = State::start(program, &[], true, &mut world).ok()?;
        Some(Game { state, world, lines_read: 0 })
    }

    fn play(&mut self, seat: usize, text: &str) -> bool {
        self.state.parse_move(seat, text).and_then(|parsed| self.state.apply(seat, &parsed, &mut self.world)).is_ok()
    }

    fn shuffles(&self) -> usize {
        self.world.chance.recorded().iter().filter(|outcome| matches!(outcome, Outcome::Shuffle(_))).count()
    }

    /// The seat's view, the new lines of its log, its options, and the answers to moves that name these cards.
    fn told(&mut self, seat: usize, ids: [&str; 2]) -> Vec<String> {
        let (state, log) = (&self.state, self.world.log.as_ref().unwrap());
        let mut told = vec![json!(state.view(Viewer::Seat(seat), "en")).to_string()];
        told.extend(log[self.lines_read..].iter().map(|line| line.text(Viewer::Seat(seat), "en")));
        self.lines_read = log.len();
        let mut actions = vec!["nonsense".to_owned()];
        for option in state.options(seat, &Move::default()).unwrap() {
            told.push(format!("{} {:?} {:?} {}", option.action, option.pick, option.description, option.complete));
            actions.push(option.action);
        }
        actions.dedup();
        for (action, id) in actions.iter().flat_map(|action| ids.into_iter().chain([""]).map(move |id| (action, id))) {
            let answer = state.parse_move(seat, &format!("{action} {id}"));
            told.push(answer.map_or_else(|error| error.to_string(), |parsed| state.write_move(seat, &parsed)));
        }
        told
    }
}

/// Compares one seat's two games. Gives the number of positions that were compared while they differed in secret.
fn compare(program: &Arc<Program>, seed: u64) -> Result<usize, String> {
    let (mut rng, mut first) = (Rng::new(seed, 0), Game::start(program, seed, Vec::new()).unwrap());
    let mut moves = Vec::new();
    while let Some(seat) = first.state.deciders().next().filter(|_| moves.len() < MOST_DECISIONS) {
        let chosen = first.state.random_move(seat, &mut rng).unwrap();
        moves.push((seat, first.state.write_move(seat, &chosen)));
        first.state.apply(seat, &chosen, &mut first.world).unwrap();
    }

    let outcomes = first.world.chance.recorded().to_vec();
    let mut altered = outcomes.clone();
    let mut shuffles: Vec<_> =
        altered.iter_mut().filter_map(|one| if let Outcome::Shuffle(ids) = one { Some(ids) } else { None }).collect();
    let which = rng.below(shuffles.len());
    let Some(order) = shuffles.get_mut(which).filter(|order| order.len() > 1) else { return Ok(0) };
    let (a, b) = (rng.below(order.len()), rng.below(order.len()));
    order.swap(a, b);
    // A shuffle may name a copy, as `brace#2`, but sightings are of ids.
    let [one, other] = [a, b].map(|at| order[at].split('#').next().unwrap().to_owned());
    let watcher = rng.below(program.players);
    let exchanged = |text: &str| {
        let word = |word| {
            if word == one {
                other.as_str()
            } else if word == other {
                one.as_str()
            } else {
                word
            }
        };
        text.split(' ').map(word).collect::<Vec<_>>().join(" ")
    };

    let mut real = Game::start(program, seed, outcomes).unwrap();
    let Some(mut twin) = Game::start(program, seed, altered).filter(|_| one != other) else { return Ok(0) };
    let (mut moves, mut compared, mut before) = (moves.iter(), 0, Vec::<[usize; 2]>::new());
    while Auditor::sightings(&real.state, watcher) == Auditor::sightings(&twin.state, watcher)
        && Auditor::clues(&real.state, watcher) == Auditor::clues(&twin.state, watcher)
    {
        // A seat that has just been shown both cards, such as by two draws, may rightly know which came first.
        let in_zone = |ids: &Vec<&str>| [&one, &other].map(|id| ids.iter().filter(|seen| *seen == id).count());
        let now: Vec<_> = Auditor::sightings(&real.state, watcher).iter().map(in_zone).collect();
        let gained = |zone: usize, card: usize| now[zone][card] > before.get(zone).map_or(0, |earlier| earlier[card]);
        let saw_both = (0..now.len()).any(|zone| gained(zone, 0) && gained(zone, 1));
        before = now;
        let [told, told_twin] = [&mut real, &mut twin].map(|game| game.told(watcher, [&one, &other]));
        if saw_both && told != told_twin {
            break;
        }
        if let Some((real, twin)) = told.iter().zip(&told_twin).find(|(real, twin)| real != twin) {
            return Err(format!("with {one} and {other} exchanged, seat {watcher} is told\n{twin}\nfor\n{real}"));
        }
        assert_eq!(told.len(), told_twin.len());
        let shuffles = real.shuffles();
        compared += usize::from(shuffles > which);
        let Some((seat, text)) = moves.next() else { break };
        assert!(real.play(*seat, text));
        // Another seat may have to use the other card, or may now be unable to make the move at all.
        let is_followed = twin.play(*seat, text) || *seat != watcher && twin.play(*seat, &exchanged(text));
        // A later shuffle wipes out the sightings, so that two games which the seat has told apart could seem alike.
        if !is_followed || shuffles > which && real.shuffles().max(twin.shuffles()) > shuffles {
            break;
        }
    }
    Ok(compared)
}

#[test]
fn no_built_in_game_tells_a_seat_what_it_cannot_know() {
    let rounds = std::env::var("TWINS").map_or(40, |count| count.parse().unwrap());
    for game in games() {
        let counts = player_counts(game.definition.as_ref().unwrap());
        let for_players = |players| compile(&game, &Settings { players: Some(players), params: Vec::new() }).unwrap();
        let programs: Vec<_> = counts.into_iter().map(for_players).collect();
        let name = &programs[0].name;
        let mut compared = 0;
        // Where few kinds of card are shuffled, most twins are soon told apart, and more are needed.
        for (seed, program) in (0..20 * rounds).zip(programs.iter().cycle()) {
            if seed >= rounds && compared >= 10 {
                break;
            }
            compared += compare(program, seed).unwrap_or_else(|leak| panic!("{name}, seed {seed}: {leak}"));
        }
        assert!(compared >= 10, "too little of {name} was compared");
    }
}

/// Plays a game twice, with another value in one roll. Until a seat reads a tracker that differs, it must be told the same,
/// and have the same samples. Gives the number of positions that were compared.
fn compare_rolls(program: &Arc<Program>, seed: u64) -> Result<usize, String> {
    let (mut rng, mut real) = (Rng::new(seed, 0), Game::start(program, seed, Vec::new()).unwrap());
    let mut altered = real.world.chance.recorded().to_vec();
    let mut rolls =
        altered.iter_mut().filter_map(|one| if let Outcome::Value(Scalar::Integer(n)) = one { Some(n) } else { None });
    let Some(roll) = rolls.next() else { return Ok(0) };
    *roll += 1;
    real = Game::start(program, seed, real.world.chance.recorded().to_vec()).unwrap();
    let Some(mut twin) = Game::start(program, seed, altered) else { return Ok(0) };
    let watcher = 1 + rng.below(program.players - 1);
    let is_concealed = |id: &str| program.properties.iter().any(|it| it.id == id && it.visibility != Sight::Public);
    let own = |game: &Game| {
        let trackers = game.state.view(Viewer::Seat(watcher), "en").trackers.into_iter();
        Vec::from_iter(trackers.filter(|it| it.holder == Holder::Seat(watcher) && is_concealed(&it.id)))
    };
    let mut compared = 0;
    while let Some(seat) =
        real.state.deciders().next().filter(|_| compared < MOST_DECISIONS && own(&real) == own(&twin))
    {
        let [told, told_twin] = [&mut real, &mut twin].map(|game| {
            let sample = game.state.sample(watcher, &mut Rng::new(seed, 1)).unwrap();
            (game.told(watcher, ["", ""]), sample.view(Viewer::Omniscient, "en").trackers)
        });
        if told != told_twin {
            return Err(format!("seat {watcher} is told\n{told_twin:?}\nfor\n{told:?}"));
        }
        compared += 1;
        let chosen = real.state.random_move(seat, &mut rng).unwrap();
        let text = real.state.write_move(seat, &chosen);
        if !(real.play(seat, &text) && twin.play(seat, &text)) {
            break;
        }
    }
    Ok(compared)
}

#[test]
fn no_built_in_game_tells_a_seat_another_seats_hidden_money() {
    let programs = games().into_iter().map(|game| compile(&game, &Settings::default()).unwrap());
    let has_purses = |program: &Arc<Program>| program.properties.iter().any(|it| it.visibility == Sight::Owner);
    let mut compared = 0;
    for program in programs.filter(has_purses) {
        for seed in 0..6 {
            compared +=
                compare_rolls(&program, seed).unwrap_or_else(|leak| panic!("{}, seed {seed}: {leak}", program.name));
        }
    }
    assert!(compared >= 100, "only {compared} positions were compared");
}

#[test]
fn the_comparison_finds_money_that_is_told() {
    let roll = json!([{ "do": "choose", "as": "purse", "from": "1..=50", "by": "chance" }, { "do": "set_tracker", "tracker": "gold", "to": "purse" }]);
    let game = crate::and(crate::going(json!({ "do": "log", "text": "{gold}" })), "flow.setup.append", roll);
    let game = crate::and(game, "economy.trackers", json!([{ "id": "gold", "visibility": "owner" }]));
    let program = compile(&crate::loaded(game), &Settings::default()).unwrap();
    assert!((0..10).any(|seed| compare_rolls(&program, seed).is_err()));
}
#[test]
fn the_comparison_finds_a_game_that_tells() {
    let leaks = [
        json!({ "effect": { "do": "log", "text": "{deck.top.power}" } }),
        json!({ "effect": { "do": "set_tracker", "tracker": "gold", "to": "deck.top.power" } }),
        json!({ "when": "deck.top.power % 2 == 0" }),
    ];
    for mut action in leaks {
        action["id"] = json!("peek");
        let shuffle = json!({ "append": [{ "do": "shuffle", "target": "deck" }] });
        let game = crate::and(crate::with_actions(json!([action])), "flow.setup", shuffle);
        let program = compile(&crate::loaded(game), &Settings::default()).unwrap();
        assert!((0..40).any(|seed| compare(&program, seed).is_err()), "{action}");
    }
}
