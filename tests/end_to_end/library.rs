//! The public library.

use super::support::{Desk, game};
use cardwright::{Error, Game, Holder, Setup, Simulation, State, View, Viewer};
use std::collections::BTreeSet;

fn orchard() -> Game {
    Game::open(game("orchard")).unwrap()
}

fn everything(state: &State) -> View {
    state.view(Viewer::Omniscient, "en").unwrap()
}

fn finish(state: &mut State) {
    while let Some(&seat) = state.deciders().first() {
        state.apply(seat, &state.legal_moves(seat).unwrap()[0]).unwrap();
    }
}

#[test]
fn its_types_can_be_shared_between_threads() {
    fn shareable<T: Send + Sync + std::fmt::Debug>() {}
    shareable::<(Game, State, Setup, Simulation, cardwright::Choice, Error, View)>();
}

#[test]
fn a_setup_decides_the_game() {
    let game = orchard();
    assert_eq!((game.name(), game.player_counts(), game.warnings().len()), ("Orchard", vec![2, 3], 0));
    let setup = Setup::new().players(3).param("bonus", 1).param("bonus", 4).deck("rare").deck_of_cards(["pear"; 3]);
    let mut state = game.start(&setup.deck_of_cards(["apple"; 3])).unwrap();
    finish(&mut state);
    let ending = state.ending().unwrap();
    assert_eq!((&ending.winners, &ending.payoffs, state.decisions()), (&vec![0], &vec![19, 10, 7], 9));
}

#[test]
fn errors_are_told_apart() {
    let Err(Error::Faults(faults)) = Game::from_json("{\n  \"flwo\": {} }") else { panic!("the typo was accepted") };
    assert!(
        faults.iter().any(|fault| fault.line == 2 && fault.hint.as_ref().is_some_and(|hint| hint.contains("flow")))
    );
    assert!(Game::builtin("skybit").unwrap_err().to_string().contains("skybid"));
    assert!(matches!(Game::open(game("missing")), Err(Error::Argument { .. })));
    assert!(matches!(orchard().start(&Setup::new().players(5)), Err(Error::Argument { .. })));
    assert!(matches!(orchard().simulate(&Setup::new(), &Simulation::new(0)), Err(Error::Argument { .. })));

    let mut state = orchard().start(&Setup::new()).unwrap();
    assert!(matches!(state.legal_moves(2), Err(Error::Argument { .. })));
    assert!(matches!(state.view(Viewer::Seat(2), "en"), Err(Error::Argument { .. })));
    assert!(matches!(state.sample(2, 0), Err(Error::Argument { .. })));
    assert!(matches!(state.apply(2, "plant apple"), Err(Error::Argument { .. })));
}

#[test]
fn an_illegal_move_changes_nothing() {
    let mut state = orchard().start(&Setup::new()).unwrap();
    let before = state.record().unwrap();
    for (seat, notation) in [(0, "plant quince"), (0, ""), (0, "swap apple"), (1, "plant apple")] {
        assert!(matches!(state.apply(seat, notation), Err(Error::IllegalMove { .. })), "{notation}");
    }
    assert_eq!(state.record().unwrap(), before);
    assert!(state.legal_moves(1).unwrap().is_empty());
}

#[test]
fn choices_lead_to_exactly_the_legal_moves() {
    let mut state = orchard().start(&Setup::new()).unwrap();
    let first = state.choices(0, None).unwrap();
    let (mut open, mut complete) = (first.clone(), BTreeSet::new());
    while let Some(choice) = open.pop() {
        open.extend(state.choices(0, Some(&choice)).unwrap());
        complete.extend(choice.completed);
    }
    assert_eq!(complete, state.legal_moves(0).unwrap().into_iter().collect());

    state.apply(0, "plant apple").unwrap();
    assert!(matches!(state.choices(0, Some(&first[0])), Err(Error::Argument { .. })));
}

#[test]
fn a_clone_goes_on_alone_and_identically() {
    let mut state = Game::builtin("skybid").unwrap().start(&Setup::new().seed(3)).unwrap();
    let mut clone = state.clone();
    finish(&mut state);
    assert_eq!(clone.decisions(), 0);
    finish(&mut clone);
    assert_eq!(clone.record().unwrap(), state.record().unwrap());
    assert_eq!(State::from_record(&state.record().unwrap()).unwrap().ending(), state.ending());
}

#[test]
fn a_view_and_a_sample_keep_to_what_the_seat_knows() {
    let state = Game::builtin("skybid").unwrap().start(&Setup::new()).unwrap();
    let view = state.view(Viewer::Seat(1), "en").unwrap();
    assert!(view.zones.iter().all(|zone| zone.cards.is_empty() || zone.holder == Holder::Seat(1)));

    let mut sample = state.sample(1, 5).unwrap();
    assert_eq!(sample.view(Viewer::Seat(1), "en").unwrap(), view);
    assert_ne!(everything(&sample), everything(&state));
    assert_eq!(everything(&sample), everything(&state.sample(1, 5).unwrap()));
    assert!(matches!(sample.record(), Err(Error::Argument { .. })));
    finish(&mut sample);
    assert!(sample.ending().is_some());
}

#[test]
fn a_failed_game_can_still_be_recorded() {
    let mut state = Game::open(game("broken/endless_loop.json")).unwrap().start(&Setup::new()).unwrap();
    let is_the_loop = |error| matches!(error, Error::Faults(faults) if faults[0].code == "endless-loop");
    assert!(is_the_loop(state.apply(0, &state.legal_moves(0).unwrap()[0]).unwrap_err()));
    assert!(state.deciders().is_empty() && state.ending().is_none());
    assert!(is_the_loop(State::from_record(&state.record().unwrap()).unwrap_err()));
}

#[test]
fn it_simulates_as_the_command_does() {
    let statistics = orchard().simulate(&Setup::new().seed(6), &Simulation::new(40).threads(1)).unwrap();
    let mut printed =
        Desk::new().json(&["simulate", &game("orchard"), "--games", "40", "--seed", "6", "--bots", "random"], 0);
    // The rest is the balance report, which only the command makes.
    let shared = ["games", "decisions", "draws", "capped", "seats", "teams", "bots", "decks"];
    printed.as_object_mut().unwrap().retain(|key, _| shared.contains(&key.as_str()));
    assert_eq!(serde_json::to_value(statistics).unwrap(), printed);
}

#[test]
fn its_studies_are_those_of_the_commands() {
    let (duel, simulation) = (Game::open(game("balance/duel.json")).unwrap(), Simulation::new(60));
    let printed = |call: &[&str]| {
        Desk::new().json(&[call, &[&game("balance/duel.json"), "--games", "60", "--bots", "random"]].concat(), 0)
    };
    let studies = [
        (duel.report(&Setup::new(), &simulation), printed(&["simulate"]), "cards"),
        (
            duel.sweep(["head_start=0,2"], &Setup::new(), &simulation),
            printed(&["sweep", "--vary", "head_start=0,2"]),
            "points",
        ),
        (duel.tune(&cardwright::Goals::new(), &Setup::new(), &simulation), printed(&["tune"]), "after"),
    ];
    for (study, printed, key) in studies {
        let found: serde_json::Value = serde_json::from_str(&study.unwrap().json).unwrap();
        assert!(found[key].is_array() && found[key] == printed[key], "{key}");
    }
    assert!(duel.compare(&duel, &Setup::new(), &simulation).unwrap().findings[1].starts_with("Nothing changed"));
    assert!(matches!(duel.metagame(&Setup::new(), &simulation), Err(Error::Argument { .. })));
}
