use crate::*;

#[test]
fn groups_runs_and_covers() {
    let holding = [
        "? [3, 1, 3, 2].group_by(it).map(it.sum)[2] == 6",
        "? deck.group_by(it.colour).map(it.len)[0] == 2",
        "? [1, 2, 2, 3, 5].runs(3, it).len == 2",
        "? [4, 1, 2, 3].runs(3, it).sum(it.sum) == 25",
        "? [1, 3, 5].runs(2, it).is_empty",
        "? [[1, 2], [2, 3], [4]].all_best_covers(it.len).len == 2",
        "? [[1, 2], [2, 3, 5], [4]].all_best_covers(it.len)[0].sum(it.sum) == 14",
    ];
    crate::play(json!({}), &holding);
}

#[test]
fn leaders_have_the_highest_payoff() {
    let game = crate::going(json!({ "do": "increment_tracker", "tracker": "gold", "by": 2 }));
    let steps = ["? leaders.len == 2", "0 go", "? payoff == -2 && leaders.len == 1 && leaders[0] == opponent"];
    crate::play(crate::and(game, "flow.payoff", json!("-gold")), &steps);
}

#[test]
fn a_deck_can_be_named_by_an_expression() {
    let decks = json!([{ "id": "one", "cards": { "a": 1 } }, { "id": "two", "cards": { "b": 2 } }]);
    let game = crate::and(crate::going(json!({ "do": "log", "text": "{decks['three']}" })), "content.decks", decks);
    let failure = crate::fails(game, &["? decks[if gold == 0 { 'two' } else { 'one' }].len == 2", "0 go"]);
    assert!(failure.message.contains("has no key `three`"), "{}", failure.message);
}

#[test]
fn operators_follow_rhai() {
    let holds = [
        "? 1 + 2 * 3 == 7 && (1 + 2) * 3 == 9 && -7 / 2 == -3 && -7 % 2 == -1",
        "? true || false && false",
        "? 2 in 1..3 && 3 !in 1..3 && 3 in 1..=3",
        "? (let x = 4; if x > 5 { 1 } else if x > 3 { x * x } else { 3 }) == 16",
        "? min(3, 1, 2) == 1 && max(3, 4) == 4 && abs(-5) == 5 && to_int(true) == 1 && range(0, 10, 5).len == 2",
    ];
    play(json!({}), &holds);
}

#[test]
fn list_functions() {
    let holds = [
        "? deck.len == 5 && deck.top.id == 'd' && deck.bottom.id == 'h' && deck[2].id == 'f' && pile.top == none",
        "? deck.sum(it.power) == 25 && deck.count(it.colour == 'blue') == 3 && deck.all(it.power > 2)",
        "? deck.filter(it.colour != 'red').first.id == 'f' && deck.find(it.power > 9) == none",
        "? deck.top(2).last.id == 'e' && deck.last(2).first.id == 'g' && deck.skip(4).len == 1 && deck.top(9).len == 5",
        "? hand.max_by(it.power).id == 'a' && hand.min(it.power) == 0 && deck.all_max(it.colour).len == 3",
        "? deck.max_by(it.colour).id == 'f' && deck.reversed.max_by(it.colour).id == 'h' && pile.min_by(it.power) == none",
        "? deck.max(it.colour) == 'blue' && deck.sort_by(-it.power).first.id == 'h' && deck.reversed.first.id == 'h'",
        "? deck.map(it.colour).distinct.len == 2 && deck.without(deck.top).len == 4 && (hand + deck).len == 8",
        "? players.flat_map(it.hand).len == 6 && every(hand).len == 6 && deck.index_of(deck.bottom) == 4",
        "? players.all(|p| p.hand.any(|card| card.owner == p))",
        "? deck.subsets(2).len == 10 && deck.subsets(0, 5).len == 32",
        "? deck.subsets(2).best_cover(it.sum(it.power)).flat_map(it).sum(it.power) == 22",
        "? hand.count('big' in it.tags) == 2 && hand.count(it.tags.shares(['old'])) == 1 && hand.count(it.tags.is_empty) == 1",
        "? all_cards.filter(it.cost > 1).len == 2 && values('colour').len == 3 && me.left == opponent && me.right(2) == me",
    ];
    play(json!({}), &holds);
}

#[test]
fn defs_tables_and_params() {
    let game = json!({
        "params": { "bonus": { "default": 5 }, "mode": { "default": "slow", "values": ["slow", "fast"] } },
        "tables": { "worth": { "red": 10, "*": 1 } },
        "defs": { "value(card)": "worth[card.colour] + bonus", "turn": "42" }
    });
    play(game.clone(), &["? deck.top.value == 15 && value(deck.bottom) == 6 && mode == 'slow'", "? turn == 42"]);
    let settings = Settings { params: vec![("mode".into(), "quick".into())], ..Settings::default() };
    let refusal = cardwright_compiler::compile(&loaded(game), &settings).unwrap_err().to_string();
    assert_eq!(refusal, "the param `mode` cannot be `quick`; use one of slow, fast");
}

#[test]
fn faults_in_play_have_a_code_and_a_place() {
    for (value, code) in [
        ("1 / gold", "division-by-zero"),
        ("9007199254740992 + 1 + gold", "overflow"),
        ("pile.top.power", "none-used"),
        ("deck[7].power", "out-of-range"),
        ("pile.max(it.power)", "empty-list"),
        ("(0..60).subsets(30).len", "too-costly"),
    ] {
        let failure = fails(going(json!({ "do": "set_tracker", "tracker": "gold", "to": value })), &["0 go"]);
        assert_eq!((failure.code, failure.span.is_some()), (code, true), "{value}");
        assert!(failure.message.ends_with("(in the action `go`)"), "{}", failure.message);
    }
}

#[test]
fn groups_are_in_the_order_of_their_keys_whatever_their_size() {
    let holding = [
        "? [62, -1, 0, 62, -1].group_by(it) == [[-1, -1], [0], [62, 62]]",
        "? [63, -1, 127, 63].group_by(it) == [[-1], [63, 63], [127]]",
        "? [5, -2, 62, -2].group_by(it) == [[-2, -2], [5], [62]]",
        "? [gold + 14, 3, 24, 13].group_by(it % 10) == [[3, 13], [14, 24]]",
        "? hand.group_by(it.colour).map(it.map(it.id)) == [['c'], ['a'], ['b']]",
        "? pile.group_by(it.colour).is_empty",
    ];
    play(json!({}), &holding);
}

#[test]
fn runs_are_found_at_any_height() {
    let holding = [
        "? [gold + 62, 63, 64, 65].runs(4, it) == [[62, 63, 64, 65]]",
        "? [gold - 1, 0, 1].runs(3, it).len == 1",
        "? [gold, 65, 130].runs(2, it).is_empty",
        "? (gold..70).runs(70, it).len == 1",
    ];
    play(json!({}), &holding);
}

#[test]
fn subsets_are_the_same_whether_they_are_listed_or_only_visited() {
    let holding = [
        "? [gold, 1, 2].subsets(0, 2) == [[0].first(0), [0], [1], [2], [0, 1], [0, 2], [1, 2]]",
        "? deck.subsets(0, 9).len == 32 && deck.subsets(3).len == 10 && deck.subsets(6).len == 0",
        "? deck.subsets(3, 2).is_empty && deck.subsets(-2, -1).len == 0 && pile.subsets(0).len == 1",
        "? deck.subsets(2, 3).count(it.sum(it.power) == 12) == 2",
        "? deck.subsets(2).sum(|pair| pair.subsets(1).sum(it[0].power)) == 100",
        "? deck.subsets(4).max(it.sum(it.power)) == 22 && deck.subsets(4).max_by(it.sum(it.power)) == deck.skip(1)",
    ];
    play(json!({}), &holding);
}

#[test]
fn a_tables_key_may_be_a_number_or_a_symbol() {
    let game = json!({ "tables": { "worth": { "2": 20, "3": 30, "red": 7, "*": 1 } } });
    let holding = ["? hand.map(worth[it.cost]).sum == 51", "? hand.map(worth[it.colour]).sum == 9"];
    play(game, &holding);
}
