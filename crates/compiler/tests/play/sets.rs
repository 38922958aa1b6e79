//! Picks of sets that a condition tests as a whole.

use crate::*;
use cardwright_compiler::{compile, compile_plainly};
use cardwright_engine::{Move, Rng};

/// Cards of four colours with the powers -2 to 10, of which seat 0 holds some.
fn laying(condition: &str, held: usize) -> Loaded {
    let lay = json!([{ "id": "play", "remove": true },
                     { "id": "lay", "choose": [{ "as": "set", "from": "hand", "at_least": 2 }], "when": condition }]);
    let setup = json!([{ "do": "create", "cards": "all_cards.filter(it !in ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'])", "to": "deck" },
                       { "do": "shuffle", "target": "deck" }, { "do": "draw", "count": held }]);
    let cards = json!([{ "id": "{colour}{step}", "type": "thing", "count": 2,
                         "for_each": { "colour": ["red", "green", "blue"], "step": Vec::from_iter((0..13).map(|n| n.to_string())) },
                         "computed_attributes": { "power": "(id.index * 7) % 13 - 2" } }]);
    let mut game = and(and(with_actions(lay), "flow.setup", setup), "content.cards", cards);
    game["defs"] =
        json!({ "alike(cards)": "cards.all(it.power == cards[0].power)", "high(cards)": "cards.filter(it.power > 4)" });
    loaded(game)
}

const CONDITIONS: [&str; 12] = [
    "alike(set)",
    "alike(high(set)) && high(set).len == set.len",
    "set.all(it.colour == set.first.colour) && !set.runs(set.len, it.power).is_empty",
    "set.all(it.colour == set.last.colour) && set.len == 7",
    "set.sum(it.power) == 3 && set.all(it.power > 0)",
    "set.sum(it.power) >= hand.sum(max(it.power, 0))",
    "2 * set.sum(it.power) - 1 < -9",
    "set.map(it.power).distinct.len == 1",
    "set.group_by(it.colour).len == 1 && set.max(it.power) - set.min(it.power) < 2",
    "if set.len > 3 { alike(set) } else { set.count(it.colour == 'red') == 3 }",
    "hand.without(set).len == 1 || set.len == 2 && hand.top in set",
    "set.all(|one| set.count(it.power == one.power) == 1) && set.len > hand.len - 2",
];

#[test]
fn leaving_out_hopeless_sets_leaves_the_same_moves() {
    let mut with_moves = 0;
    for condition in CONDITIONS {
        let game = laying(condition, 9);
        let programs = [compile, compile_plainly].map(|compile| compile(&game, &Settings::default()).unwrap());
        for seed in 0..6 {
            let [quick, plain] = programs.each_ref().map(|program| {
                let state = State::start(program, &[], true, &mut World::new(Chance::seeded(seed))).unwrap();
                let firsts = state.options(0, &Move::default()).unwrap();
                let seconds = firsts.iter().flat_map(|first| state.options(0, &first.so_far).unwrap());
                (legal(&state, 0), Vec::from_iter(seconds.map(|second| second.pick)))
            });
            assert_eq!(quick, plain, "{condition} with seed {seed}");
            with_moves += usize::from(plain.0.len() > 1);
        }
    }
    assert!(with_moves > 36, "only {with_moves} hands had a set to lay");
}

#[test]
fn a_set_can_be_picked_from_a_large_hand() {
    for condition in &CONDITIONS[..11] {
        let program = compile(&laying(condition, 24), &Settings::default()).unwrap();
        let mut state = State::start(&program, &[], true, &mut World::new(Chance::seeded(0))).unwrap();
        assert!(state.options(0, &Move::default()).is_ok(), "{condition}");
        assert!(state.random_move(0, &mut Rng::new(0, 0)).is_ok(), "{condition}");
    }
}

/// No bound can be derived from this condition, so every set is tested.
#[test]
fn a_hand_of_twenty_is_searched_whole_where_nothing_can_be_ruled_out() {
    let ids = Vec::from_iter((0..20).map(|number| format!("n{number}")));
    let lay = json!([{ "id": "play", "remove": true },
                     { "id": "lay", "choose": [{ "as": "set", "from": "pile", "at_least": 1 }],
                       "when": "set.sum(it.power * it.power) % 1000000 == 2470" }]);
    let cards = json!([{ "id": "{each}", "type": "thing", "for_each": { "each": ids }, "computed_attributes": { "power": "id.index - 8" } }]);
    let game = and(with_actions(lay), "flow.setup.append", json!([{ "do": "create", "cards": ids, "to": "pile" }]));
    // The squares of 0 to 19 add up to 2,470, with or without the first.
    let moves = legal(&play(and(game, "content.cards", cards), &["? pile.sum(it.power) == 190"]), 0);
    assert_eq!(Vec::from_iter(moves.iter().map(|it| it.split(' ').count() - 1)), [0, 20, 19], "{moves:?}");
}

#[test]
fn a_random_set_can_be_any_that_is_legal() {
    let game = laying("set.sum(it.power) % 7 == 3 && set.len < 4", 7);
    let program = compile(&game, &Settings::default()).unwrap();
    let mut state = State::start(&program, &[], true, &mut World::new(Chance::seeded(0))).unwrap();
    let mut draw = |seed| state.random_move(0, &mut Rng::new(seed, 0)).map(|it| state.write_move(0, &it)).unwrap();
    let drawn: std::collections::BTreeSet<String> = (0..600).map(&mut draw).collect();
    assert!(drawn.len() > 4);
    assert_eq!(Vec::from_iter(drawn), legal(&state, 0));
}

#[test]
fn a_refused_set_says_whether_a_card_or_the_test_is_at_fault() {
    let pay = json!({ "id": "pay", "choose": [{ "as": "paid", "from": "hand", "at_least": 1 }], "when": "paid.sum(it.cost) == 5" });
    let state = play(with_actions(json!([pay])), &[]);
    let reason = |text| state.parse_move(0, text).unwrap_err().to_string();
    assert_eq!(reason("pay a"), "no `pay` with `a` there for `paid` meets its conditions; pick `b` or `c`");
    assert_eq!(reason("pay b done"), "no `pay` with `done` there for `paid` meets its conditions; pick `c`");
    assert_eq!(reason("pay d"), "`d` cannot be picked as `paid` of `pay`; pick `b` or `c`");
    assert_eq!(reason("pay b b"), "`b` cannot be picked as `paid` of `pay`; pick `c`");
}
