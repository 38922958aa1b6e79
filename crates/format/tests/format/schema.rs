//! The JSON Schema, under an independent validator.

use crate::{SAMPLE, load_files};
use cardwright_format::definition::Verb;
use cardwright_format::{json_schema, read_json};
use serde_json::{Value, json};
use std::fs;

fn schema() -> Value {
    serde_json::from_str(&json_schema()).unwrap()
}

#[test]
fn the_committed_schema_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../schema/game.schema.json");
    if std::env::var_os("UPDATE_SCHEMA").is_some_and(|value| value == "1") {
        fs::write(path, json_schema()).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap().replace("\r\n", "\n") == json_schema();
    assert!(is_current, "schema/game.schema.json is stale: run `UPDATE_SCHEMA=1 cargo test -p cardwright-format`");
}

#[test]
fn every_key_is_described_and_every_closed_set_is_an_enum() {
    fn visit(value: &Value, at: &str, keys: &mut usize) {
        for (key, property) in value["properties"].as_object().into_iter().flatten() {
            assert!(property["description"].as_str().is_some_and(|text| !text.is_empty()), "{at}: {key}");
            *keys += 1;
        }
        if value["oneOf"][0].get("const").is_some() {
            assert_eq!(value["enum"].as_array().map(Vec::len), value["oneOf"].as_array().map(Vec::len), "{at}");
        }
        match value {
            Value::Array(items) => items.iter().for_each(|item| visit(item, at, keys)),
            Value::Object(members) => members.iter().for_each(|(key, item)| visit(item, &format!("{at}/{key}"), keys)),
            _ => {}
        }
    }
    let mut keys = 0;
    visit(&schema(), "", &mut keys);
    assert!(keys > 300, "{keys}");
}

#[test]
fn every_verb_is_offered() {
    let schema = schema();
    let offered = schema["$defs"]["Verb"]["anyOf"].as_array().unwrap().iter().filter_map(|verb| verb["const"].as_str());
    assert_eq!(offered.collect::<Vec<_>>(), Verb::names());
}

#[test]
fn it_accepts_what_a_file_may_say_and_refuses_mistakes() {
    let validator = jsonschema::validator_for(&schema()).unwrap();
    let setup = |effect| json!({ "flow": { "setup": effect } });
    let tracker = |entry| json!({ "economy": { "trackers": [entry] } });
    let mut good = vec![
        load_files(&SAMPLE).to_standalone_json(),
        json!({ "$schema": "a", "$comment": 1, "x-a": 1, "defs": { "x-b": {} }, "flow": { "x-c": 1 } }),
        json!({ "params": { "a": null, "b": { "min": 1 } }, "schema": { "subtypes": [{ "id": "a" }] } }),
        json!({ "content": { "cards": [{ "id": "a", "abilities": { "b": null, "c": { "append": [] } } }] } }),
        setup(json!({ "do": "draw", "x-a": 1, "for": "players" })),
        setup(json!({ "do": "my_own", "anything": { "at": "all" } })),
    ];
    good.extend(SAMPLE[..2].iter().map(|(name, text)| read_json(name, text.as_bytes()).0.unwrap().to_json()));
    for game in good {
        let errors: Vec<String> = validator.iter_errors(&game).map(|error| error.to_string()).collect();
        assert!(errors.is_empty(), "{errors:#?}");
    }
    for game in [
        json!({ "flwo": {} }),
        json!({ "briefing": { "mechanic": "Tactics" } }),
        json!({ "briefing": { "team_count": "2" } }),
        json!({ "rules": { "append": [] } }),
        tracker(json!({ "min": 1 })),
        tracker(json!({ "id": "a", "min": 0.5 })),
        tracker(json!({ "id": "a", "min": { "append": [] } })),
        setup(json!({ "count": 1 })),
        setup(json!({ "do": "draw", "id": "draw" })),
        setup(json!({ "do": "draw", "cuont": 1 })),
        setup(json!({ "id": "shuffle" })),
        setup(json!({ "do": "remove" })),
        setup(json!({ "do": "draw", "count": 1, "amount": 1 })),
        setup(json!({ "append": [{ "do": "may", "effect": { "do": "move", "to": "a", "position": "middle" } }] })),
    ] {
        assert!(!validator.is_valid(&game), "{game}");
    }
}
