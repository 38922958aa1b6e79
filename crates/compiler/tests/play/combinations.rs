//! Picks among lists, prompts, and lists as values.

use crate::*;
use cardwright_engine::{Move, Rng};
use std::collections::BTreeSet;

/// Seat 0 holds three of a, two of b and a c.
fn with_copies(actions: Value) -> Value {
    and(with_actions(actions), "flow.setup.append", json!([{ "do": "create", "cards": ["a", "a", "b"], "to": "hand" }]))
}

#[test]
fn a_combination_is_picked_card_by_card_whichever_copies_it_lists() {
    let lists = "hand.group_by(it.id).filter(it.len > 1).map(it.last(2)) + [hand.filter(it.cost < 3).group_by(it.id).flat_map(it.last(2))]";
    let game = with_copies(json!([{ "id": "meld", "from": lists, "to": "pile" }, { "id": "play", "remove": true }]));
    let steps = ["0 may end_phase; meld a a; meld a a b b; meld b b", "0 meld b a b a", "? pile.len == 4"];
    play(game.clone(), &steps);

    let mut state = play(game, &[]);
    assert!(state.parse_move(0, "meld a b").is_err() && state.parse_move(0, "meld a a a").is_err());
    let drawn =
        (0..60).map(|seed| state.random_move(0, &mut Rng::new(seed, 0)).map(|it| state.write_move(0, &it)).unwrap());
    assert_eq!(Vec::from_iter(drawn.collect::<BTreeSet<_>>()), legal(&state, 0));
}

#[test]
fn a_long_combination_is_listed_without_trying_its_subsets() {
    let game = with_actions(json!([{ "id": "all", "choose": [{ "as": "run", "from": "[1..=40, 2..=41]" }] }]));
    assert_eq!(legal(&play(game, &[]), 0).iter().filter(|it| it.starts_with("all")).count(), 2);
}

#[test]
fn an_effect_chooses_a_combination_or_none() {
    let choice = |least: i64| json!({ "do": "choose", "from": "hand.subsets(2)", "where": format!("it.sum(it.cost) >= {least}"), "to": "pile" });
    play(going(choice(4)), &["0 go", "0 may choose a c; choose b c", "0 choose c a", "? hand.len == 1"]);
    play(going(choice(9)), &["0 go", "0 end_phase"]);
    play(going(and(choice(5), "optional", json!(true))), &["0 go", "0 may choose b c; choose none"]);
    assert!(only_fault(going(and(choice(1), "count", json!(2)))).contains("just one of these lists"));
}

#[test]
fn each_pick_has_its_prompt() {
    let aim = json!({ "as": "victim", "from": "opponents", "prompt": "Who gets {card}?" });
    let state = play(with_actions(json!([{ "id": "play", "prompt": "Which card?", "choose": [aim] }])), &[]);
    let first = state.options(0, &Move::default()).unwrap().remove(0);
    assert_eq!(first.prompt.as_deref(), Some("Which card?"));
    assert_eq!(state.options(0, &first.so_far).unwrap()[0].prompt.as_deref(), Some("Who gets a?"));
}

#[test]
fn lists_are_in_the_order_of_a_dictionary() {
    let steps = [
        "? [1, 2] == [1, 2] && [1, 2] != [2, 1] && [1, 2] < [1, 3] && [1] < [1, 0] && [2] > [1, 9] && [-1] < [0]",
        "? [[3, 1], [2]] < [[3, 1, 1], [0]] && hand == hand.filter(true) && hand.first(2) != hand",
        "? hand.first(2).map(it.colour) < hand.first(2).reversed.map(it.colour)",
        "? deck.max_by([-it.colour.index, it.power]).id == 'e' && deck.all_min([it.colour.index]).len == 2",
        "? deck.sort_by([it.colour.index, -it.power]).map(it.id) == ['e', 'd', 'h', 'g', 'f']",
        "? deck.subsets(2).max(it.map(it.power)) == [6, 7]",
    ];
    play(json!({}), &steps);
}

#[test]
fn a_table_gives_an_order_for_each_contract() {
    let game = json!({ "tables": { "order": { "0": ["c", "a", "b"], "*": ["b", "a", "c"] } } });
    play(
        game,
        &["? hand.max_by(order[gold].index_of(it.id)).id == 'b'", "? hand.max_by(order[1].index_of(it.id)).id == 'c'"],
    );
}

#[test]
fn an_expression_in_lines_keeps_its_places() {
    let defs =
        |last: &str| json!({ "defs": { "long": { "lines": ["let n = hand.count(it.id != \"a\");", "n * 2", last] } } });
    play(and(defs("+ 1"), "flow.payoff", json!("long")), &["? long == 5"]);
    let broken = loaded(and(defs("+ golf"), "flow.payoff", json!("long")));
    assert_eq!(broken.sources.written(check(&broken)[0].span), "golf");
}

#[test]
fn a_fault_in_a_def_shows_its_call() {
    let game = json!({ "defs": { "twice(n)": "n * 2" }, "flow": { "payoff": "twice(1) + twice(hand.top)" } });
    assert!(only_fault(game).contains("The values come from `twice(hand.top)`, at line"));
}

#[test]
fn families_may_share_a_pattern_unless_their_cards_collide() {
    let family = |values: Value| json!({ "id": "x{n}", "type": "other", "for_each": { "n": values } });
    let game = |second: Value| json!({ "content": { "cards": [family(json!([1, 2])), family(second)] } });
    play(game(json!([3])), &["? card_ids.len == 11"]);
    assert!(only_fault(game(json!([2]))).contains("there are two cards `x2`"));
}
