//! What a file does to the one that it includes.

use crate::{SAMPLE, load_files, load_text, only_fault, sound, without_spans};
use cardwright_format::Loaded;
use cardwright_format::definition::Phase;
use serde_json::{Value, json};

/// Loads `over`, which includes `base`, with no built-in parts.
fn layered(mut base: Value, mut over: Value) -> Loaded {
    base["standalone"] = true.into();
    over["include"] = json!(["base.json"]);
    load_files(&[("game.json", over.to_string()), ("base.json", base.to_string())])
}

/// Merges two values that stand at `path`, in which `*` is an entry with the id "it".
#[track_caller]
fn merged(path: &str, base: Value, over: Value) -> Value {
    let wrap = |value: Value| {
        path.rsplit('/').fold(value, |mut inner, key| match key {
            "*" => {
                inner["id"] = "it".into();
                json!([inner])
            }
            _ => json!({ key: inner }),
        })
    };
    let loaded = layered(wrap(base), wrap(over));
    sound(&loaded);
    loaded.to_standalone_json().pointer(&format!("/{}", path.replace('*', "0"))).unwrap().clone()
}

#[test]
fn entries_merge_by_id_in_their_places() {
    let base = json!([{ "id": "a", "min": 0, "max": 9 }, { "id": "b" }, { "id": "c", "min": 2 }, { "id": "d" }]);
    let over = json!([
        { "id": "c", "max": 4 }, { "id": "e", "replaces": "c" }, { "id": "b", "remove": true }, { "id": "a", "min": 1 }
    ]);
    let expected = json!([
        { "id": "a", "min": 1, "max": 9 }, { "id": "e", "min": 2, "replaces": "c" },
        { "id": "d" }, { "id": "c", "max": 4 }
    ]);
    assert_eq!(merged("economy/trackers", base, over), expected);
}

#[test]
fn every_list_of_declarations_merges_by_id() {
    for (path, required) in [
        ("schema/types", json!({})),
        ("schema/types/*/fields", json!({})),
        ("schema/types/*/rules", json!({})),
        ("schema/subtypes", json!({ "type": "t" })),
        ("schema/behaviours", json!({})),
        ("schema/behaviours/*/rules", json!({})),
        ("schema/effects", json!({})),
        ("schema/actions", json!({})),
        ("topology/zones", json!({})),
        ("topology/zones/*/rules", json!({})),
        ("content/cards", json!({})),
        ("content/cards/*/rules", json!({})),
        ("content/decks", json!({ "cards": {} })),
        ("flow/phases", json!({})),
        ("flow/phases/*/phases", json!({})),
        ("flow/phases/*/allowed_actions", json!({})),
        ("flow/win_conditions", json!({})),
        ("flow/loss_conditions", json!({})),
        ("flow/invariants", json!({ "holds": true })),
        ("rules", json!({})),
    ] {
        let entry = |id: &str| {
            let mut entry = required.clone();
            entry["id"] = id.into();
            entry
        };
        let over = json!([entry("d"), { "id": "b", "remove": true }, { "id": "a" }, { "id": "e", "replaces": "c" }]);
        let result = merged(path, json!([entry("a"), entry("b"), entry("c")]), over);
        let ids: Vec<&Value> = result.as_array().unwrap().iter().map(|entry| &entry["id"]).collect();
        assert_eq!(ids, ["a", "e", "d"], "{path}");
    }
}

#[test]
fn rules_with_no_id_are_appended() {
    assert_eq!(merged("rules", json!([{ "on": "a" }]), json!([{ "on": "a" }])), json!([{ "on": "a" }, { "on": "a" }]));
}

#[test]
fn a_wrong_removal_or_rename_is_a_fault() {
    let zones = |zones| json!({ "topology": { "zones": zones } });
    let fault = |over| only_fault(&layered(zones(json!([{ "id": "market" }, { "id": "pit" }])), zones(over)));
    assert_eq!(fault(json!([{ "id": "markt", "remove": true }])).hint.unwrap(), "did you mean `market`?");
    assert_eq!(fault(json!([{ "id": "pit", "replaces": "market" }])).code, "duplicate-id");
    assert_eq!(fault(json!([{ "id": "pit", "remove": true, "name": "Pit" }])).code, "unused-key");
}

#[test]
fn other_lists_are_replaced_or_extended() {
    let [a, b, c] = ["a", "b", "c"].map(|verb| json!({ "do": verb }));
    assert_eq!(merged("flow/setup", json!([a, b]), json!([c])), json!([c]));
    assert_eq!(merged("flow/setup", json!({ "do": "a", "count": 1 }), b.clone()), b);
    assert_eq!(merged("flow/setup", b.clone(), json!({ "prepend": [a], "append": c })), json!([a, b, c]));
    let names = json!({ "append": ["y"] });
    assert_eq!(merged("topology/zones/*/accepts", json!(["x"]), names.clone()), json!(["x", "y"]));
    assert_eq!(merged("schema", json!({}), json!({ "effects_enabled": names })), json!({ "effects_enabled": ["y"] }));
    assert_eq!(merged("content/decks/*/cards", json!({ "a": 1 }), json!({ "b": 2 })), json!({ "b": 2 }));
}

#[test]
fn abilities_are_replaced_slot_by_slot() {
    let [a, b] = ["a", "b"].map(|verb| json!({ "do": verb }));
    let rule = json!({ "when": "w", "effect": a });
    let base = json!({ "kept": a, "swapped": rule, "longer": rule, "list": a, "gone": a });
    let over =
        json!({ "swapped": { "effect": b }, "longer": { "append": [b] }, "list": { "append": [b] }, "gone": null });
    let expected =
        json!({ "kept": a, "swapped": { "effect": b }, "longer": { "when": "w", "effect": [a, b] }, "list": [a, b] });
    assert_eq!(merged("content/cards/*/abilities", base, over), expected);
}

#[test]
fn defs_params_and_tables_merge_by_name() {
    assert_eq!(merged("defs", json!({ "f(p)": 1, "g(p)": 2 }), json!({ "f(q)": 3, "g": null })), json!({ "f(q)": 3 }));
    let params = json!({ "a": { "default": 1, "min": 0 }, "b": { "default": 1 } });
    assert_eq!(
        merged("params", params, json!({ "a": { "default": 2 }, "b": null })),
        json!({ "a": { "default": 2, "min": 0 } })
    );
    let tables = json!({ "a": { "x": 1 }, "b": {}, "c": {} });
    assert_eq!(merged("tables", tables, json!({ "a": { "y": 2 }, "b": null })), json!({ "a": { "y": 2 }, "c": {} }));
}

#[test]
fn a_trackers_new_owner_clears_the_old() {
    let result = merged("economy/trackers/*", json!({ "per_team": true, "min": 0 }), json!({ "per_card": true }));
    assert_eq!(result, json!({ "id": "it", "min": 0, "per_card": true }));
}

#[test]
fn enabled_types_also_declare_and_rename_types() {
    let base = json!({ "types": [{ "id": "a" }, { "id": "b" }], "types_enabled": [{ "id": "a" }, { "id": "b" }] });
    let over = json!({ "types_enabled": [
        { "id": "a", "remove": true }, { "id": "c", "replaces": "b" },
        { "id": "d", "description": "new" }, { "id": "e" }
    ] });
    let expected = json!({
        "types": [{ "id": "a" }, { "id": "c", "replaces": "b" }, { "id": "d", "description": "new" }],
        "types_enabled": [{ "id": "c" }, { "id": "d" }, { "id": "e" }],
    });
    assert_eq!(merged("schema", base, over), expected);
}

#[test]
fn phases_are_placed_and_changed_at_any_depth() {
    fn outline(phases: &[Phase]) -> String {
        let phase = |phase: &Phase| match &phase.phases[..] {
            [] => phase.name.clone().unwrap_or(phase.id.to_string()),
            inner => format!("{}({})", phase.id, outline(inner)),
        };
        phases.iter().map(phase).collect::<Vec<_>>().join(" ")
    }
    let flow = |phases| json!({ "flow": { "phases": phases } });
    let base = flow(json!([{ "id": "a" }, { "id": "b", "phases": [{ "id": "c" }, { "id": "d" }] }]));
    for (over, expected) in [
        (json!([{ "id": "x" }]), "a b(c d) x"),
        (json!([{ "id": "x", "before": "a" }, { "id": "y", "after": "c" }]), "x a b(c y d)"),
        (json!([{ "id": "x", "after": "a" }, { "id": "y", "after": "a" }]), "a x y b(c d)"),
        (json!([{ "id": "x", "before": "d" }, { "id": "y", "before": "d" }]), "a b(c x y d)"),
        (json!([{ "id": "x", "after": "y" }, { "id": "y", "after": "a" }]), "a y x b(c d)"),
        (json!([{ "id": "b", "phases": [{ "id": "x" }, { "id": "c", "name": "C" }] }]), "a b(C d x)"),
        (json!([{ "id": "d", "name": "D" }, { "id": "c", "remove": true }]), "a b(D)"),
        (json!([{ "id": "b", "remove": true }, { "id": "c" }]), "a c"),
        (json!([{ "id": "a", "after": "d" }]), "b(c d a)"),
        (json!([{ "id": "x", "phases": [{ "id": "b" }, { "id": "a" }] }]), "x(b(c d) a)"),
    ] {
        assert_eq!(outline(&sound(&layered(base.clone(), flow(over))).flow.phases), expected);
    }
}

#[test]
fn the_standalone_form_loads_to_the_same_definition() {
    let loaded = load_files(&SAMPLE);
    let json = loaded.to_standalone_json();
    assert!(json["standalone"] == true && json["schema_version"] == "0.1" && json.get("include").is_none());

    let again = load_text(&json.to_string());
    let mut expected = sound(&loaded).clone();
    expected.include.clear();
    expected.standalone = true;
    assert_eq!(without_spans(sound(&again)), without_spans(&expected));
    assert_eq!(again.to_standalone_json().to_string(), json.to_string());
}
