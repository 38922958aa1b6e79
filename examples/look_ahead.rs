//! A fair bot for a small game: it tries each move in states sampled from what its seat knows.
//!
//! `cargo run --example look_ahead`

use cardwright::{Error, Game, Setup, State};

/// Each player is dealt one of nine cards. Seat 0 may stake a point on having the higher.
const HIGH_CARD: &str = r#"{
  "briefing": { "game_name": "High Card" },
  "schema": { "types": [{ "id": "number", "fields": [{ "id": "value" }] }] },
  "economy": { "trackers": [{ "id": "points" }] },
  "topology": { "zones": [{ "id": "deck" }, { "id": "hand", "owner": "per_player", "visibility": "owner" }] },
  "content": { "cards": [{ "id": "n{value}", "for_each": { "value": [1, 2, 3, 4, 5, 6, 7, 8, 9] } }] },
  "flow": {
    "setup": [
      { "do": "create", "cards": "all_cards", "to": "deck" },
      { "do": "shuffle", "target": "deck" },
      { "do": "deal", "to_each_player": true }
    ],
    "phases": [{ "id": "wager", "allowed_actions": [
      { "id": "fold", "effect": { "do": "end", "scope": "game" } },
      { "id": "stake", "effect": [
        { "do": "set_tracker", "tracker": "points", "to": "if hand.top.value > opponent.hand.top.value { 1 } else { -1 }" },
        { "do": "end", "scope": "game" }
      ] }
    ] }],
    "payoff": "points"
  }
}"#;

const SAMPLES: u64 = 100;

fn payoff(state: &State, seat: usize) -> i64 {
    state.ending().map_or(0, |ending| ending.payoffs[seat])
}

fn best_move(state: &State, seat: usize) -> Result<String, Error> {
    let mut best = (i64::MIN, String::new());
    for candidate in state.legal_moves(seat)? {
        let mut total = 0;
        for seed in 0..SAMPLES {
            let mut imagined = state.sample(seat, seed)?;
            imagined.apply(seat, &candidate)?;
            total += payoff(&imagined, seat);
        }
        best = best.max((total, candidate));
    }
    Ok(best.1)
}

fn main() -> Result<(), Error> {
    let game = Game::from_json(HIGH_CARD)?;
    let mut points = 0;
    for seed in 0..100 {
        let mut state = game.start(&Setup::new().seed(seed))?;
        state.apply(0, &best_move(&state, 0)?)?;
        points += payoff(&state, 0);
    }
    println!("looking ahead made {points} points in 100 games");
    Ok(())
}
