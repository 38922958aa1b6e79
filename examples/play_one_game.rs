//! Plays a game of SkyBid by always taking the first legal move, and writes its record to standard output.
//!
//! `cargo run --example play_one_game > game.json`, then `cardwright replay game.json`.

use cardwright::{Error, Game, Setup};

fn main() -> Result<(), Error> {
    let game = Game::builtin("skybid")?;
    let mut state = game.start(&Setup::new().seed(7))?;
    while let Some(&seat) = state.deciders().first() {
        let moves = state.legal_moves(seat)?;
        state.apply(seat, &moves[0])?;
    }
    if let Some(ending) = state.ending() {
        eprintln!("seats {:?} won after {} decisions", ending.winners, state.decisions());
    }
    print!("{}", state.record()?);
    Ok(())
}
