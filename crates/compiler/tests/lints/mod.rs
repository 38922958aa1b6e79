//! Each lint, on games with its mistake and on sound games that come close. The cases are in `lints.json`.

use cardwright_compiler::{check, with_lints};
use cardwright_format::{Diagnostic, MemoryFiles, load, read_json};
use serde_json::{Value, json};

fn cases() -> Value {
    read_json("lints.json", include_bytes!("lints.json")).0.unwrap().to_json()
}

fn warnings(mut game: Value, base: &Value) -> Vec<Diagnostic> {
    game["include"] = game.get("include").cloned().unwrap_or(json!(["base.json"]));
    let (text, base) = (format!("{game:#}"), format!("{base:#}"));
    let loaded =
        load(&MemoryFiles::from_iter([("game.json", text.as_str()), ("base.json", base.as_str())]), "game.json");
    loaded.sources.locate_all(&with_lints(&loaded, check(&loaded)))
}

#[test]
fn each_mistake_gives_one_warning_and_each_sound_game_none() {
    let (cases, mut wrong) = (cases(), Vec::new());
    for (group, games) in cases.as_object().unwrap().iter().filter(|(group, _)| *group != "base") {
        for (name, game) in games.as_object().unwrap() {
            let found = warnings(game.clone(), &cases["base"]);
            let expected = Vec::from_iter((!name.starts_with("sound")).then_some(group));
            if Vec::from_iter(found.iter().map(|it| &it.code)) != expected
                || found.iter().any(|it| it.file.starts_with("std:"))
            {
                wrong.push(format!(
                    "{group}, {name}:\n{}",
                    found.iter().map(|it| format!("{it}\n")).collect::<String>()
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_silence_covers_its_own_object_and_its_own_code() {
    let base = &cases()["base"];
    let pointers =
        |game: Value| Vec::from_iter(warnings(game, base).into_iter().map(|it| format!("{} {}", it.code, it.pointer)));
    let zones = |silence: Value| json!({ "topology": { "zones": [{ "id": "a", "$ignore_warnings": silence }, { "id": "b" }] } });
    let [a, b] = [0, 1].map(|zone| format!("unused-zone /topology/zones/{zone}/id"));
    assert_eq!(pointers(zones(json!("unused-zone"))), [&*b]);
    assert_eq!(pointers(zones(json!(["unused-def", "unused-zone"]))), [&*b]);
    assert_eq!(pointers(zones(json!("unused-def"))), [&*a, &b]);
    for wrong in [json!("unused-zones"), json!("unknown-zone"), json!(true)] {
        assert_eq!(pointers(zones(wrong)), [&*a, "unknown-warning /topology/zones/0/$ignore_warnings", &b]);
    }

    let mut included = base.clone();
    included["defs"] = json!({ "spare": 1 });
    assert_eq!(warnings(json!({}), &included)[0].file, "base.json");
    assert_eq!(warnings(json!({ "$ignore_warnings": "unused-def" }), &included), []);
    let error = json!({ "$ignore_warnings": "unknown-value", "flow": { "payoff": "hand.count(it.id == 'pebbel')" } });
    assert_eq!(pointers(error), ["unknown-value /flow/payoff"]);
}
