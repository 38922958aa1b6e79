//! Small games, compiled and played. Each is a few lines of JSON over `base.json`.

mod lints;
mod play {
    mod abilities;
    mod built_in_games;
    mod chance;
    mod combinations;
    mod costs;
    mod expressions;
    mod faults;
    mod flow;
    mod gates;
    mod guesses;
    mod knowledge;
    mod rules;
    mod scripts;
    mod secrecy;
    mod sets;
    mod stack;
    mod together;
    mod turns;
    mod zones;
}

use cardwright_compiler::{Probe, Settings, check, compile_with_probes};
use cardwright_engine::{Chance, Failure, MoveError, State, World};
use cardwright_format::{Expression, Loaded, MemoryFiles, NodeKind, load, read_json};
use serde_json::{Value, json};

fn loaded(mut game: Value) -> Loaded {
    game["include"] = json!(["base.json"]);
    let text = serde_json::to_string_pretty(&game).unwrap();
    let files: MemoryFiles =
        [("game.json", text.as_str()), ("base.json", include_str!("base.json"))].into_iter().collect();
    load(&files, "game.json")
}

/// A game whose only addition is an action `go` with this effect.
fn going(effect: Value) -> Value {
    with_actions(json!([{ "id": "go", "effect": effect }]))
}

fn with_actions(actions: Value) -> Value {
    json!({ "flow": { "phases": [{ "id": "main", "allowed_actions": actions }] } })
}

fn and(mut game: Value, key: &str, value: Value) -> Value {
    let slot = key.split('.').fold(&mut game, |object, key| &mut object[key]);
    *slot = value;
    game
}

fn legal(state: &State, seat: usize) -> Vec<String> {
    let mut moves: Vec<String> =
        state.legal_moves(seat).unwrap().iter().map(|one| state.write_move(seat, one)).collect();
    moves.sort();
    moves
}

/// Plays steps: "0 play a" is seat 0's move, "? x" must hold for seat 0, and "1 may a; b" lists seat 1's legal moves.
#[track_caller]
fn try_play(game: Value, steps: &[&str]) -> Result<(State, World), Failure> {
    let loaded = loaded(game);
    let faults: Vec<String> = check(&loaded).iter().map(|fault| loaded.sources.locate(fault).to_string()).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    let conditions: Vec<&str> = steps.iter().filter_map(|step| step.strip_prefix("? ")).collect();
    let (node, sources, _) = read_json("steps", json!(conditions).to_string().as_bytes());
    let NodeKind::Array(nodes) = node.unwrap().kind else { unreachable!() };
    let conditions: Vec<Expression> = nodes.into_iter().map(Expression).collect();
    let probes: Vec<Probe<'_>> = conditions.iter().map(Probe::Expect).collect();
    let (program, probes) = compile_with_probes(&loaded, &Settings::default(), &probes, &sources).unwrap();
    let mut probes = probes.into_iter();
    let mut world = World { log: Some(Vec::new()), ..World::new(Chance::seeded(1)) };
    let mut state = State::start(&program, &[], true, &mut world)?;
    for step in steps {
        let (head, rest) = step.split_once(' ').unwrap();
        if head == "?" {
            assert_eq!(state.holds(probes.next().unwrap().unwrap(), 0)?, Ok(()), "{step}");
        } else if let Some(moves) = rest.strip_prefix("may ") {
            assert_eq!(legal(&state, head.parse().unwrap()).join("; "), moves, "{step}");
        } else {
            let seat = head.parse().unwrap();
            // Every move is made on a clone, so a game must survive being cloned at any decision.
            state = state.clone();
            match state.parse_move(seat, rest).and_then(|parsed| state.apply(seat, &parsed, &mut world)) {
                Err(MoveError::Illegal { reason }) => panic!("{step}: {reason}"),
                Err(MoveError::Failed(failure)) => return Err(failure),
                Ok(()) => {}
            }
        }
    }
    Ok((state, world))
}

#[track_caller]
fn play(game: Value, steps: &[&str]) -> State {
    try_play(game, steps).unwrap().0
}

/// The lines of the log that a seat reads after some steps.
#[track_caller]
fn log_of(game: &Value, steps: &[&str], seat: usize) -> Vec<String> {
    let (viewer, log) = (cardwright_engine::Viewer::Seat(seat), try_play(game.clone(), steps).unwrap().1.log.unwrap());
    log.iter().filter(|line| line.is_for(viewer)).map(|line| line.text(viewer, "en")).collect()
}

/// The message and the hint of a game's only fault.
#[track_caller]
fn only_fault(game: Value) -> String {
    let faults = check(&loaded(game));
    assert_eq!(faults.len(), 1, "{faults:#?}");
    format!("{}: {}", faults[0].message, faults[0].hint.clone().unwrap_or_default())
}
#[track_caller]
fn fails(game: Value, steps: &[&str]) -> Failure {
    try_play(game, steps).map(drop).unwrap_err()
}
