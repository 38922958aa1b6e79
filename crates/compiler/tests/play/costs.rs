//! Compound costs and mana.

use crate::{and, going, loaded, play, with_actions};
use serde_json::{Value, json};

fn discard(name: &str) -> Value {
    json!({ "choose": [{ "as": name, "from": "hand" }], "effect": { "do": "move", "cards": name, "to": "pile" } })
}

#[test]
fn every_part_must_be_payable_and_no_card_pays_twice() {
    let costs = json!([{ "tracker": "gold", "amount": 1 }, discard("one"), discard("other"), { "tracker": "gold", "amount": 1 }]);
    let game = with_actions(
        json!([{ "id": "play", "remove": true }, { "id": "earn", "effect": { "do": "increment_tracker", "tracker": "gold" } },
        { "id": "rite", "from": "hand", "where": "it.id == 'a'", "to": "table", "costs": costs }]),
    );
    let steps = [
        "0 earn",
        "0 may earn; end_phase",
        "0 earn",
        "0 may earn; end_phase; rite a b c; rite a c b",
        "0 rite a b c",
        "? gold == 0 && pile.len == 2 && table.len == 1",
    ];
    play(game, &steps);
}

#[test]
fn an_optional_cost_is_offered_only_if_it_can_be_paid() {
    let game = going(json!({ "do": "may", "costs": [discard("one"), discard("other")],
        "effect": { "do": "set_tracker", "tracker": "gold", "to": "one.cost + other.cost" } }));
    play(
        game,
        &[
            "0 go",
            "0 choose yes",
            "0 choose c",
            "0 may choose a; choose b",
            "0 choose b",
            "? gold == 5",
            "0 go",
            "0 may choose no",
        ],
    );
}

/// Each player has a red source, a green one, and one that turns 1 into two blue.
fn with_mana(costs: Value, by_hand: bool) -> Value {
    let game = with_actions(json!([{ "id": "go", "costs": costs }]));
    let lands = [("ember", ":{red}"), ("moss", ":{green}"), ("prism", "{1}:{blue}{blue}")];
    let cards = lands.map(|(id, gives)| json!({ "id": id, "type": "land", "attributes": { "gives": [gives] } }));
    let game =
        and(game, "schema.types", json!([{ "id": "land", "fields": [{ "id": "gives", "type": "mana_abilities" }] }]));
    let game = and(
        game,
        "flow.setup.append",
        json!([{ "do": "create", "for": "players", "cards": lands.map(|land| land.0), "to": "table" }]),
    );
    let mana = json!({ "colours": ["red", "green", "blue"], "by_hand": by_hand, "sources": [
        { "from": "table.filter(it.marks == 0)", "gives": "it.gives", "effect": { "do": "set_tracker", "tracker": "marks", "of": "it", "to": 1 } },
        { "from": "hand", "gives": "it.colour", "count": 2, "effect": { "do": "move", "cards": "it", "to": "pile" } }] });
    and(and(game, "content.cards", json!(cards)), "economy.mana", mana)
}

#[test]
fn autopay_turns_to_later_sources_only_when_it_must() {
    let tapped = |ids: &str| format!("? table.all((it.marks == 1) == (it.id in [{ids}]))");
    play(
        with_mana(json!([{ "mana": "{blue}{green}" }]), false),
        &["0 go", &tapped("'ember', 'moss', 'prism'"), "? pile.is_empty"],
    );
    play(
        with_mana(json!([{ "mana": "{green}" }]), false),
        &["0 go", &tapped("'moss'"), "0 go", "? pile.top.id == 'b'", "0 may end_phase; play a; play c"],
    );
}

#[test]
fn an_amount_changes_the_generic_part_and_a_plain_number_counts_sources() {
    let used = "table.sum(it.marks) + 10 * pile.len";
    for (cost, total) in [
        (json!({ "mana": "{5}{red}", "amount": 2 }), 2),
        (json!({ "mana": "{5}{red}", "amount": 0 }), 1),
        (json!({ "mana": ["red"], "amount": 2 }), 2),
        (json!({ "mana": null, "amount": 4 }), 13),
        (json!({ "mana": 3 }), 3),
    ] {
        play(with_mana(json!([cost]), false), &["0 go", &format!("? {used} == {total}")]);
    }
}

#[test]
fn a_player_can_pay_by_hand() {
    let game = with_mana(json!([{ "mana": "{1}{red}" }]), true);
    play(game.clone(), &["0 go", "0 pay_with a", "? pile.top.id == 'a' && table.all(it.marks == 0)"]);
    play(game.clone(), &["0 go", "0 pay_with b", "0 pay_with ember", "? pile.top.id == 'b' && table.top.marks == 1"]);
    play(game, &["0 go", "0 autopay", "? pile.is_empty && table.sum(it.marks) == 2"]);
}

#[test]
fn an_undeclared_colour_is_an_error() {
    let faults = cardwright_compiler::check(&loaded(with_mana(json!([{ "mana": "{1}{purple}" }]), false)));
    assert!(
        matches!(&faults[..], [fault] if fault.code == "bad-mana" && fault.message.contains("purple")),
        "{faults:?}"
    );
}

#[test]
fn a_discount_stops_at_nothing() {
    let discounted = |action: Value| {
        let game = with_actions(json!([and(and(action, "id", json!("buy")), "cost_in", json!("gold"))]));
        let game = and(game, "economy.trackers", json!([{ "id": "gold", "starts_at": 5 }]));
        and(game, "rules", json!([{ "modify": "cost", "add": -2 }]))
    };
    play(discounted(json!({ "from": "hand" })), &["0 buy a", "? gold == 5"]);
    play(discounted(json!({ "from": "hand", "amount": "card.cost - 1" })), &["0 buy b", "? gold == 5"]);
    play(discounted(json!({ "from": "hand", "count": 2 })), &["0 buy a c", "? gold == 4"]);
}
