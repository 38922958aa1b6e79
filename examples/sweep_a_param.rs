//! Shows how the length cap of Grid Tactics changes the results of random play.
//!
//! `cargo run --release --example sweep_a_param`

use cardwright::{Error, Game, Setup, Simulation};

fn main() -> Result<(), Error> {
    let game = Game::builtin("grid_tactics")?;
    for turns in [50, 55, 60] {
        let statistics = game.simulate(&Setup::new().param("max_turns", turns), &Simulation::new(200))?;
        let wins: Vec<_> = statistics.seats.iter().map(|seat| seat.wins).collect();
        println!("{turns} turns: wins by seat {wins:?}, {} capped", statistics.capped);
    }
    Ok(())
}
