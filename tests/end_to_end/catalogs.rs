//! The vocabulary of the mechanics that no built-in game uses all of, in games other than their templates.

use super::support::{Desk, game};

fn passes_its_records_and_smoke(name: &str) {
    let (desk, game) = (Desk::new(), game(name));
    desk.run(&["test", &game]).exits(0);
    assert_eq!(desk.json(&["smoke", &game, "--games", "12"], 0)["finished"], 12);
}

#[test]
fn tcg_serves_a_game_of_several_opponents() {
    passes_its_records_and_smoke("melee");
}

#[test]
fn shedding_serves_games_of_matching_and_of_climbing() {
    passes_its_records_and_smoke("ladder");
}

#[test]
fn deckbuild_has_a_subtype_for_each_way_that_a_card_stays_or_leaves() {
    passes_its_records_and_smoke("outfitter");
}
