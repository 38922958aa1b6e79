use crate::*;

fn zone(declared: Value, effect: Value) -> Value {
    and(going(effect), "topology.zones", json!([declared]))
}

#[test]
fn each_ordering_keeps_its_own_top() {
    let fill = json!({ "do": "move", "cards": "[deck[1], deck[3], deck[0], deck[2]]", "to": "box" });
    for (ordering, top) in [("stack", "f"), ("queue", "e"), ("none", "d")] {
        let holds = format!("? box.top.id == '{top}' && box.oldest.id == 'e' && box.newest.id == 'f'");
        play(zone(json!({ "id": "box", "ordering": ordering }), fill.clone()), &["0 go", &holds]);
    }
    let by_colour = json!({ "id": "box", "ordering": "sorted", "sort_by": "colour" });
    play(
        zone(by_colour, json!({ "do": "move_all", "from": "hand", "to": "box" })),
        &["0 go", "? box.top.id == 'c' && box.bottom.id == 'b'"],
    );
    let (_, world) = try_play(zone(json!({ "id": "box", "ordering": "random" }), fill), &["0 go"]).unwrap();
    assert_eq!(
        world.log.unwrap().last().unwrap().text(cardwright_engine::Viewer::Spectator, "en"),
        "The box is shuffled"
    );
}

#[test]
fn a_zone_refuses_wrong_types_and_too_many() {
    let table = json!([{ "id": "table", "accepts": ["thing"], "max_cards": 1 }]);
    let game = and(going(json!({ "do": "move_all", "from": "deck", "to": "table" })), "topology.zones", table);
    play(game.clone(), &["0 may end_phase; go; play a; play b", "0 play a", "0 may end_phase; go"]);
    play(game, &["0 go", "? table.len == 1 && deck.len == 4 && table.is_full"]);
}

#[test]
fn an_owner_discards_down_at_the_end_of_the_turn() {
    let game = zone(json!({ "id": "hand", "max_cards": 3, "discard_down_to": "pile" }), json!({ "do": "draw" }));
    play(
        game,
        &[
            "0 go",
            "0 end_phase",
            "0 may discard a; discard b; discard c; discard d",
            "0 discard b",
            "? pile.top.id == 'b' && active == seat(1)",
        ],
    );
}

#[test]
fn refills_reshuffle_only_when_a_card_is_needed() {
    let zones = json!([{ "id": "row", "visibility": "public", "auto_refill_from": "deck", "auto_refill_to": 5 }, { "id": "deck", "reshuffle_from": "pile" }]);
    let game = and(going(json!({ "do": "move", "from": "row", "count": 2, "to": "pile" })), "topology.zones", zones);
    play(game, &["? row.len == 5 && deck.is_empty", "0 go", "? row.len == 5 && pile.is_empty"]);
}

#[test]
fn entering_a_zone_changes_a_tracker() {
    let table = json!([{ "id": "table", "auto_tracker_effect": { "tracker": "gold", "amount": "self.cost" } }]);
    play(json!({ "topology": { "zones": table } }), &["0 play c", "0 play a", "? gold == 4 && opponent.gold == 0"]);
}

#[test]
fn access_and_phase_scope_limit_picks() {
    let game = with_actions(json!([{ "id": "take", "from": "every(table)", "to": "hand" }]));
    play(
        and(game.clone(), "topology.zones", json!([{ "id": "table", "access": "owner" }])),
        &[
            "0 play a",
            "0 may end_phase; play b; play c; take a",
            "0 end_phase",
            "1 may end_phase; play a; play b; play c",
        ],
    );
    let mut game = and(game, "topology.zones", json!([{ "id": "table", "phase_scope": "late" }]));
    game["flow"]["phases"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "id": "late", "allowed_actions": [{ "id": "lay", "from": "hand", "to": "table" }] }));
    play(game, &["0 may end_phase", "0 end_phase", "0 lay a", "? table.len == 1"]);
}

#[test]
fn piles_are_keyed_by_card_and_copies_are_one_option() {
    let mut game =
        with_actions(json!([{ "id": "play", "remove": true }, { "id": "buy", "from": "supply", "to": "table" }]));
    game["topology"] = json!({ "zones": [{ "id": "supply", "visibility": "public", "piles_by_card": true }] });
    game["flow"]["setup"] =
        json!([{ "do": "create", "cards": ["a", "b"], "count": "if it == 'a' { 200 } else { 1 }", "to": "supply" }]);
    play(
        game,
        &[
            "0 may buy a; buy b; end_phase",
            "? supply.empty_piles == 0",
            "0 buy b",
            "0 buy a",
            "? supply.at('a').len == 199 && supply.empty_piles == 1",
        ],
    );
}

#[test]
fn grids_have_cells_distance_and_reach() {
    let put =
        json!([{ "id": "put", "from": "hand", "choose": [{ "as": "spot", "from": "cells" }], "to": "board.at(spot)" }]);
    let board = json!([{ "id": "board", "visibility": "public", "grid": { "width": 3, "height": 2 }, "max_cards": 1 }]);
    let steps = [
        "0 put a 1,0",
        "0 put b 2,1",
        "? distance(board.at(cell(1, 0)).top, cell(2, 1)) == 2 && cell(3, 0) == none && cell(0, 0).neighbours.len == 2",
        "? reach(cell(0, 0), 9, board.at(it).is_empty).len == 2 && reach(cell(0, 0), 2, true).len == 4",
    ];
    let state = play(and(with_actions(put), "topology.zones", board), &steps);
    assert!(state.parse_move(0, "put c 1,0").is_err() && state.parse_move(0, "put c 0,0").is_ok());
}

#[test]
fn the_log_tells_units_apart_by_cells_that_all_can_see() {
    let board = |visibility: &str| json!({ "id": "board", "visibility": visibility, "grid": { "width": 2, "height": 1 }, "max_cards": 1 });
    let actions =
        json!([{ "id": "put", "from": "hand", "to": "board.at(cell(1, 0))" }, { "id": "wake", "from": "board" }]);
    let game = and(with_actions(actions), "topology.zones", json!([board("public")]));
    assert_eq!(log_of(&game, &["0 put a", "0 wake a"], 1).last().unwrap(), "Seat 0: wake a at 1,0");
    let mut own = board("owner");
    own["owner"] = json!("per_player");
    let game = and(game, "topology.zones", json!([own]));
    assert_eq!(log_of(&game, &["0 put a", "0 wake a"], 1).last().unwrap(), "Seat 0: wake a card");
}

/// Crowded grids are searched by cells, which must find just what the sum of the coordinates does.
#[test]
fn the_cards_within_a_distance_are_found_on_crowded_grids() {
    let grid = |id: &str, owner: &str, width: usize| json!({ "id": id, "owner": owner, "visibility": "public", "grid": { "width": width, "height": 11 } });
    let scatter = |zone: &str, cells: &str| {
        let effect = json!({ "do": "create", "cards": "if spot.y % 2 == 0 { 'a' } else { 'b' }", "to": format!("{zone}.at(spot)") });
        json!({ "do": "for_each", "for": "players", "in": format!("cells.filter({cells})"), "as": "spot", "effect": effect })
    };
    let aura =
        json!({ "in": "board", "modify": "marks", "of": "every(board)", "when": "distance(it, self) <= 2", "add": 1 });
    let game = json!({
        "topology": { "zones": [grid("board", "per_player", 13), grid("ground", "shared", 10)] },
        "defs": { "all": "every(board) + ground", "apart(p, q)": "abs(p.x - q.x) + abs(p.y - q.y)" },
        "content": { "cards": [{ "id": "a", "rules": [aura] }] },
    });
    let fill = [
        scatter("board", "(it.x * 7 + it.y * 3 + me.seat) % 5 == 0"),
        scatter("ground", "it.x < 10 && it.x * it.y % 7 == 3"),
    ];
    let agrees = |test: &str| {
        let count = |distance: &str| format!("all.count(|unit| {})", test.replace("D", distance));
        format!("? cells.all(|spot| {} == {})", count("distance(unit, spot)"), count("apart(unit.cell, spot)"))
    };
    let tests = [
        "D <= 0",
        "D < 2",
        "D == 2",
        "3 >= D && unit.id == 'b'",
        "D <= unit.power",
        "D > 2",
        "D <= 1 || unit.id == 'a'",
    ]
    .map(agrees);
    let marked =
        "? every(board).all(|unit| unit.marks == every(board).count(it.id == 'a' && apart(it.cell, unit.cell) <= 2))";
    let steps = ["0 go", "? all.len > 70 && every(board).any(it.marks > 2)", marked]
        .into_iter()
        .chain(tests.iter().map(String::as_str));
    let game = and(game, "flow", going(json!(fill))["flow"].clone());
    play(game.clone(), &Vec::from_iter(steps));
    assert_eq!(
        fails(game, &["0 go", "? (all + hand).count(|unit| distance(unit, cell(0, 0)) < 2) > 0"]).code,
        "none-used"
    );
}

#[test]
fn slots_fill_from_the_first_free_one() {
    let game = zone(
        json!({ "id": "stage", "slots": 2, "visibility": "public" }),
        json!({ "do": "move_all", "from": "deck", "to": "stage" }),
    );
    play(game, &["0 go", "? stage.at(0).top.id == 'd' && stage.at(1).top.slot == 1 && deck.len == 3 && stage.is_full"]);
}

#[test]
fn a_slot_holds_one_card() {
    let game = and(
        with_actions(json!([{ "id": "play", "to": "stage.at(0)" }])),
        "topology.zones",
        json!([{ "id": "stage", "slots": 2 }]),
    );
    play(game, &["0 play a", "0 may end_phase"]);
}

#[test]
fn a_short_deal_names_its_cause() {
    let failure = fails(going(json!({ "do": "deal", "count": 3, "to_each_player": true })), &["0 go"]);
    assert!(failure.message.starts_with("the deal needs 6 cards, but `deck` held only 5"), "{}", failure.message);
}

#[test]
fn tokens_widen_the_card_sets_in_play() {
    let game = going(json!({ "do": "create", "cards": "chip", "count": 300, "to": "pile" }));
    let game = and(
        game,
        "content.cards",
        json!([{ "id": "chip", "type": "thing", "token": true, "attributes": { "colour": "red" } }]),
    );
    play(
        game.clone(),
        &["0 go", "0 go", "0 play a", "? pile.count(it.colour == 'red') == 600 && deck.count(it.colour == 'red') == 2"],
    );
    assert_eq!(fails(game, &["0 go"; 14]).code, "too-many-cards");
}

#[test]
fn the_oldest_in_a_queue_is_the_first_to_have_come_wherever_it_lies() {
    let played = ["0 play b", "0 play a", "? table.oldest.id == 'b' && table.newest.id == 'a'", "0 go"];
    let cases = [
        (
            json!({ "do": "move", "cards": "hand", "to": "table", "position": "top" }),
            "? table.top == table.newest && table.oldest.id == 'b'",
        ),
        (
            json!({ "do": "move", "cards": "table.top", "to": "table" }),
            "? table.top.id == 'a' && table.oldest.id == 'b'",
        ),
    ];
    for (effect, holding) in cases {
        play(going(effect), &[&played[..], &[holding]].concat());
    }
}
