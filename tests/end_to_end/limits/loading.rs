use super::*;

const TOO_LARGE: &str = "the game is too large";

#[test]
fn files_have_a_size_and_a_depth() {
    refused(json!({ "x-note": " ".repeat(8 << 20) }), "too-large", "8 MB");
    let desk = Desk::new();
    desk.write("game.json", format!(r#"{{ "tables": [{}] }}"#, "0,".repeat(3_000_000)));
    only_error(&capped(&desk, &["validate", "."]), "too-large", "1 million values");
    desk.write("game.json", "[".repeat(500_000));
    only_error(&capped(&desk, &["validate", "."]), "too-deep", "100 deep");
    std::fs::File::create(desk.path("game.json")).unwrap().set_len(8 << 30).unwrap();
    only_error(&capped(&desk, &["validate", "."]), "too-large", "64 MB");
}

#[test]
fn records_and_card_files_have_a_size() {
    let desk = desk_with(json!({}));
    desk.write("long.json", format!(r#"{{ "chance": [{}] }}"#, "0,".repeat(3_000_000)));
    only_error(&capped(&desk, &["test", ".", "long.json"]), "too-large", "2 million values");
    only_error(&capped(&desk, &["cards", "long.json"]), "too-large", "2 million values");
    desk.write("long.json", format!("[{}]", "{},".repeat(10_001)));
    only_error(&capped(&desk, &["test", ".", "long.json"]), "too-many-entries", "may have 10000");
    desk.write("long.txt", "pawn\n".repeat(200_001));
    only_error(&capped(&desk, &["deck", "long.txt", "--cards", "base.json"]), "too-large", "may have 200000");
    only_error(&capped(&desk, &["cards", "long.txt", "--column", "name=pawn"]), "too-large", "may have 200000");
}

#[test]
fn includes_that_fan_out_are_read_once() {
    let desk = Desk::new();
    for level in 0..30 {
        let below = list(8, |n| format!("{}-{n}.json", level + 1).into());
        (0..8).for_each(|n| desk.write(&format!("{level}-{n}.json"), json!({ "include": below })));
    }
    only_error(&capped(&desk, &["validate", "0-0.json"]), "too-deep", "16 deep");
}

#[test]
fn pieces_have_a_number() {
    refused(with(json!({}), "briefing.player_count_max", json!(17)), "bad-player-count", "17");
    let zones = |zones: Value| with(json!({}), "topology.zones", zones);
    let grid = |n: usize, width: usize| json!({ "id": format!("z{n}"), "grid": { "width": width, "height": 64 } });
    refused(zones(json!([grid(0, 100_000)])), "out-of-range", "width");
    refused(zones(list(900, |n| grid(n, 64))), "too-many-zones", "20000");
    let trackers = list(1001, |n| json!({ "id": format!("t{n}"), "per_card": true }));
    refused(with(json!({}), "economy.trackers", trackers), "too-many-entries", "may have 1000");
    refused(acting(json!({ "when": list(201, |_| true.into()) })), "too-many-entries", "may have 200");
    let picks = list(33, |n| json!({ "as": format!("p{n}"), "from": [1, 2] }));
    refused(acting(json!({ "choose": picks })), "too-many-entries", "may have 32");
    let head = format!("f({})", Vec::from_iter((0..17).map(|n| format!("p{n}"))).join(", "));
    refused(json!({ "defs": { head: 1 } }), "too-many-entries", "may have 16");
    refused(doing(list(300, |n| json!({ "do": "let", "as": format!("x{n}"), "value": 1 }))), "too-complex", "at once");
}

#[test]
fn a_family_of_cards_cannot_multiply_what_it_holds() {
    let family = |side: usize, key: &str, value: Value| {
        let values = list(side, Value::from);
        let card = json!({ "id": "c{a}_{b}", "count": 0, "for_each": { "a": values, "b": values }, key: value });
        json!({ "content": { "cards": [card] } })
    };
    refused(family(10_000, "cost", json!(1)), "too-many-cards", "20000");
    refused(family(140, "rules_text", "x".repeat(100_000).into()), "too-complex", TOO_LARGE);
    let mut pictured = family(140, "rules_text", "x".repeat(100_000).into());
    pictured["content"]["cards"][0]["image"] = "https://example.org/a.png".into();
    refused(pictured, "too-complex", TOO_LARGE);
    let filled =
        json!([{ "id": "c", "rules_text": "{a}".repeat(100_000), "for_each": { "a": ["y".repeat(100_000)] } }]);
    refused(with(json!({}), "content.cards", filled), "too-complex", TOO_LARGE);
    let typed = |game: Value, fields: usize| {
        with(game, "schema.types", json!([{ "id": "t", "fields": list(fields, |n| json!({ "id": format!("f{n}") })) }]))
    };
    refused(typed(family(140, "cost", json!(1)), 1000), "too-complex", TOO_LARGE);
    let costly = json!({ "f0": "(0..3000000).len" });
    refused(typed(family(40, "computed_attributes", costly), 1), "too-complex", TOO_LARGE);
}

#[test]
fn defs_and_effects_cannot_multiply() {
    let any_players = json!({ "player_count_min": 1, "player_count_max": 16 });
    let using = |defs: Value| with(with(working_out("d0"), "defs", defs), "briefing", any_players.clone());
    refused(using(doubling(40, json!("gold"))), "too-complex", TOO_LARGE);
    refused(using(doubling(40, json!("glod"))), "unknown-name", "glod");
    let long_list = with(doubling(30, json!("many.len")), "many", list(5000, |_| 1.into()));
    refused(using(long_list), "too-complex", TOO_LARGE);

    for last in
        [json!({ "do": "log", "text": "x".repeat(100_000) }), json!({ "do": "script", "code": "1;".repeat(40_000) })]
    {
        let twice = |n: usize| list(2, |_| json!({ "do": format!("e{}", n + 1) }));
        let effects =
            list(41, |n| json!({ "id": format!("e{n}"), "effect": if n < 40 { twice(n) } else { last.clone() } }));
        refused(with(doing(json!({ "do": "e0" })), "schema.effects", effects), "too-complex", TOO_LARGE);
    }
}

#[test]
fn expressions_have_a_length_and_a_depth() {
    refused(working_out(&["gold"; 5000].join(" + ")), "bad-expression", "too long");
    refused(working_out(&["gold"; 999].join(" + ")), "too-complex", "120 deep");
    refused(working_out(&format!("me{}.seat", ".left".repeat(990))), "too-complex", "120 deep");
    refused(working_out(&format!("{}1{}", "(".repeat(900), ")".repeat(900))), "bad-expression", "too deeply");
    refused(with(working_out("d0"), "defs", chain(900, Value::from, json!(1))), "too-complex", "120 deep");
}

/// `test` compiles and plays on threads of its own, whose stacks are smaller.
#[test]
fn the_deepest_game_that_is_allowed_fits_every_stack() {
    let next = |n: usize| json!({ "do": "if", "condition": "gold >= 0", "then": { "do": format!("e{}", n + 1) } });
    let effects = list(58, |n| json!({ "id": format!("e{n}"), "effect": if n < 57 { next(n) } else { json!([]) } }));
    let numbers = json!([{ "as": "numbers", "from": "0..256", "at_least": 1 }]);
    let action = json!({ "choose": numbers, "when": "d0 == 0", "effect": { "do": "e0" } });
    let game = with(acting(action), "defs", chain(55, |next| format!("{next} + gold").into(), json!(0)));
    let game = with(game, "flow.win_conditions", list(199, |n| json!({ "id": format!("w{n}"), "when": "gold > 1" })));
    let desk = desk_with(with(game, "schema.effects", effects));
    let all = Vec::from_iter((0..256).map(|n| n.to_string())).join(" ");
    desk.write("tests/deep.json", json!({ "steps": [{ "move": format!("go {all}"), "expect": "d0 == 0" }] }));
    assert_eq!(desk.json(&["test", "."], 0)["passed"], 1);
}
