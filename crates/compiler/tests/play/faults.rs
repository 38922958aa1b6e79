use crate::*;

/// The code, the marked text and the hint of each fault.
fn faults(game: Value) -> Vec<(&'static str, String, String)> {
    let mut whole = game.clone();
    whole["include"] = json!(["base.json"]);
    let text = serde_json::to_string_pretty(&whole).unwrap();
    let marked =
        |span: cardwright_format::Span| text[span.start as usize..span.end as usize].trim_matches('"').to_owned();
    check(&loaded(game)).into_iter().map(|fault| (fault.code, marked(fault.span), fault.hint.unwrap())).collect()
}

#[track_caller]
fn one_fault(game: Value, code: &str, marked: &str, hint: &str) {
    let found = faults(game);
    assert!(matches!(&found[..], [only] if only.0 == code && only.1 == marked && only.2.contains(hint)), "{found:?}");
}

#[test]
fn an_expression_is_marked_where_it_goes_wrong() {
    for (when, code, marked, hint) in [
        ("gld > 1", "unknown-name", "gld", "`gold`"),
        ("hand.any(it.powr > 1)", "unknown-property", "powr", "`power`"),
        ("hand.any(it.colour == 'rde')", "unknown-value", "'rde'", "`red`"),
        ("hand.any(it.colour == red)", "unknown-name", "red", "'red'"),
        ("hand.fliter(it.cost > 1).is_empty", "unknown-property", "fliter", "`filter`"),
        ("hand > 2", "wrong-type", "hand", "`.len`"),
        ("gold", "wrong-type", "gold", "`> 0`"),
        ("hand.any(it.colour == it.id)", "wrong-type", "it.id", "no value in common"),
        ("hand.top == 'a'", "wrong-type", "'a'", "`.id`"),
        ("gold = 2", "bad-expression", "=", "`==`"),
        ("gold > 1 and pot > 1", "bad-expression", "and", "`&&`"),
        ("self.cost > 1", "unknown-name", "self", "only a card's"),
    ] {
        one_fault(with_actions(json!([{ "id": "go", "when": when }])), code, marked, hint);
    }
}

#[test]
fn a_mistyped_reference_gets_a_suggestion() {
    one_fault(going(json!({ "do": "drw" })), "unknown-effect", "drw", "`draw`");
    one_fault(going(json!({ "do": "shuffle", "target": "dek" })), "unknown-zone", "dek", "`deck`");
    one_fault(going(json!({ "do": "increment_tracker", "tracker": "golds" })), "unknown-tracker", "golds", "`gold`");
    one_fault(
        json!({ "rules": [{ "on": "turn_strt", "effect": { "do": "draw" } }] }),
        "unknown-event",
        "turn_strt",
        "`turn_start`",
    );
    one_fault(json!({ "defs": { "a": "b + 1", "b": "a + 1" } }), "recursion", "a", "repeat");
}

#[test]
fn cards_are_held_to_their_type_and_behaviours() {
    let schema = json!({
        "types": [{ "id": "beast", "allowed_behaviours": ["Lasting", "Brief"], "fields": [{ "id": "life", "min": 0, "max": 90, "step": 10, "required": true }] }],
        "behaviours": [{ "id": "Lasting", "requires_field": ["attributes.life"] }, { "id": "Brief", "removes_field": ["attributes.life"] }, { "id": "Odd" }],
        "subtypes": [{ "id": "wisp", "type": "beast", "behaviours": ["Brief"] }]
    });
    let card = |card: Value| json!({ "schema": schema, "content": { "cards": [and(card, "id", json!("new"))] } });
    assert_eq!(faults(card(json!({ "subtype": "wisp" }))), []);
    one_fault(card(json!({ "type": "beast" })), "missing-field", "new", "`attributes.life`");
    one_fault(
        card(json!({ "type": "beast", "attributes": { "life": 15 } })),
        "field-constraint",
        "15",
        "a multiple of 10 from 0 to 90",
    );
    one_fault(card(json!({ "subtype": "wisp", "attributes": { "life": 10 } })), "removed-field", "life", "remove");
    one_fault(
        card(json!({ "subtype": "wisp", "behaviours": ["Lasting"] })),
        "behaviour-conflict",
        "Lasting",
        "only one",
    );
    one_fault(
        card(json!({ "subtype": "wisp", "behaviours": ["Odd"] })),
        "behaviour-not-allowed",
        "Odd",
        "Lasting, Brief",
    );
}

#[test]
fn effects_enabled_gates_only_card_text() {
    let mut game = going(json!({ "do": "draw" }));
    game["schema"] = json!({ "effects_enabled": [] });
    assert_eq!(faults(game.clone()), []);
    game["content"] =
        json!({ "cards": [{ "id": "a", "rules": [{ "on": "enters", "in": "table", "effect": { "do": "draw" } }] }] });
    one_fault(game, "not-enabled", "draw", "effects_enabled");
}

#[test]
fn likely_slips_that_would_play_on_are_caught() {
    let game = going(json!({ "do": "set_tracker", "tracker": "gold", "to": "worth[hand.top.colour]" }));
    one_fault(and(game, "tables", json!({ "worth": { "gren": 2, "*": 1 } })), "unknown-value", "gren", "`green`");
    let scoring = |by: &str| going(json!({ "do": "increment_tracker", "tracker": "gold", "who": "players", "by": by }));
    one_fault(scoring("hand.len"), "whose", "hand.len", "`it.`");
    assert_eq!((faults(scoring("it.hand.len")), faults(scoring("me.hand.len"))), (vec![], vec![]));
    one_fault(
        going(json!({ "do": "deal", "to": "pile", "to_each_player": true })),
        "contradiction",
        "deal",
        "per_player",
    );
}

#[test]
fn a_key_that_would_be_ignored_is_refused() {
    one_fault(with_actions(json!([{ "id": "go", "amount": 2 }])), "missing-key", "go", "`cost_in`");
    one_fault(
        json!({ "rules": [{ "on": "play", "tracker": "gold", "effect": { "do": "draw" } }] }),
        "bad-rule",
        "play",
        "tracker_change",
    );
    let win = json!([{ "id": "broke", "target": "opponent", "when": "gold < 0" }]);
    one_fault(json!({ "flow": { "win_conditions": win } }), "contradiction", "broke", "`opponent`");
    let named = json!([{ "do": "draw", "for": "players", "as": "drawn" }, { "do": "reveal", "cards": "drawn" }]);
    one_fault(going(named), "contradiction", "as", "`for_each`");
}

#[test]
fn one_run_reports_every_fault() {
    let game = going(
        json!([{ "do": "shuffle", "target": "dek" }, { "do": "draw", "count": "gld" }, { "do": "let", "as": "x", "value": "nope" }, { "do": "draw", "count": "x" }]),
    );
    let marked: Vec<String> = faults(game).into_iter().map(|fault| fault.1).collect();
    assert_eq!(marked, ["dek", "gld", "nope"]);
}

#[test]
fn a_game_too_large_to_write_out_is_refused() {
    let defs: serde_json::Map<_, _> = (0..40)
        .map(|n| (format!("d{n}"), json!(format!("d{0} + d{0}", n + 1))))
        .chain([("d40".into(), json!(1))])
        .collect();
    assert_eq!(faults(json!({ "defs": defs }))[0].0, "too-complex");
}
