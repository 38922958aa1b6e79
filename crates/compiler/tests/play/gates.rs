//! Conditions of later picks, of which a part is tested before the earlier ones.

use crate::*;

fn picking(condition: &str) -> Value {
    let picks = json!([{ "as": "x", "from": "0..3" }, { "as": "y", "from": "0..x" }]);
    with_actions(json!([{ "id": "play", "remove": true }, { "id": "two", "choose": picks, "when": condition }]))
}

#[test]
fn the_part_that_is_tested_early_rules_out_no_legal_move() {
    let cases = [
        ("gold == 1 || (x == 2 && y == 1)", "end_phase; two 2 1"),
        ("gold == 0 || (x == 2 && y == 1)", "end_phase; two 1 0; two 2 0; two 2 1"),
        ("!(x == 1 || y == 1) || gold == 1", "end_phase; two 2 0"),
        ("if x == 2 { y == 0 } else { gold == 1 && y == 0 }", "end_phase; two 2 0"),
        ("if y == 0 { x == 1 } else { gold == 0 }", "end_phase; two 1 0; two 2 1"),
        ("let sum = x + y; let rich = gold > 0; rich || sum == 3", "end_phase; two 2 1"),
        ("let twice = 2 * x; gold == 1 || (twice == 2 && y == 0)", "end_phase; two 1 0"),
    ];
    for (condition, moves) in cases {
        assert_eq!(legal(&play(picking(condition), &[]), 0).join("; "), moves, "{condition}");
    }
}

/// There is no `y` where `x` is 0, so the rule as it is written never divides by 0.
#[test]
fn a_fault_in_that_part_is_not_the_games() {
    play(picking("gold == 1 || (4 / x == 2 && y == 1)"), &["0 may end_phase; two 2 1"]);
}
