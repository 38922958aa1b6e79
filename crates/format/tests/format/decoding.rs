//! Recovery, effects, and decoding types from outside the crate.

use crate::{diagnostics, load_text, sound};
use cardwright_format::definition::{ActionEffect, Effect, Verb, ZoneOwner};
use cardwright_format::{Fault, Name, Node, decode, read_json};
use serde::Deserialize;
use serde::de::DeserializeOwned;

fn decode_text<T: DeserializeOwned>(text: &str) -> (Option<T>, Vec<Fault>) {
    let (node, _, mut faults) = read_json("record.json", text.as_bytes());
    (decode(&node.unwrap(), &mut faults), faults)
}

fn verb(text: &str) -> (Option<Verb>, Vec<String>) {
    let (effect, mut faults) = decode_text::<Effect>(text);
    let verb = effect.unwrap().builtin(&mut faults);
    (verb, faults.into_iter().map(|fault| format!("{}; {}", fault.message, fault.hint.unwrap())).collect())
}

#[test]
fn one_run_reports_every_fault_and_keeps_the_rest() {
    let loaded = load_text(
        r#"{ "topology": { "zones": [{ "id": "well", "owner": "per-player", "ordering": 1 }] },
             "flow": { "invariants": [{}] },
             "content": { "cards": [
               { "id": "a", "cost": "2", "behaviors": ["Fast"] }, { "cost": [] },
               { "id": "c", "count": 0.5, "token": true }
             ] } }"#,
    );
    let found: Vec<_> = diagnostics(&loaded).into_iter().map(|it| format!("{} {}", it.code, it.pointer)).collect();
    let expected = [
        "unknown-value /topology/zones/0/owner",
        "wrong-type /topology/zones/0/ordering",
        "missing-key /flow/invariants/0",
        "missing-key /flow/invariants/0",
        "wrong-type /content/cards/0/cost",
        "unknown-key /content/cards/0/behaviors",
        "missing-key /content/cards/1",
        "wrong-type /content/cards/1/cost",
        "wrong-type /content/cards/2/count",
    ];
    assert_eq!(found, expected);

    let definition = loaded.definition.unwrap();
    assert_eq!(*definition.topology.zones[0].owner.unwrap(), ZoneOwner::PerPlayer);
    let [a, c] = &definition.content.cards[..] else { panic!("the card with no id should be left out") };
    assert_eq!((*a.cost.unwrap(), a.behaviours[0].as_str()), (2, "Fast"));
    assert!(c.count.is_none() && c.token);
}

#[test]
fn a_fault_in_each_of_many_cards_is_reported_up_to_a_limit() {
    let game = |count: usize| {
        let cards: Vec<String> = (0..count).map(|n| format!(r#"{{ "id": "c{n}", "cost": 0.5 }}"#)).collect();
        load_text(&format!(r#"{{ "content": {{ "cards": [{}] }} }}"#, cards.join(",")))
    };
    let many = game(1500);
    assert_eq!((many.faults.len(), many.definition.unwrap().content.cards.len()), (1500, 1500));
    assert_eq!(game(2500).faults.last().unwrap().message, "500 more faults are not shown");
}

#[test]
fn notes_are_ignored_anywhere() {
    let loaded = load_text(
        r#"{ "$schema": 1, "x-a": {}, "$comment": "a", "$comment": "b",
             "flow": { "x-b": 1, "setup": { "do": "draw", "$comment": "" } }, "tables": { "t": { "x-c": 1 } } }"#,
    );
    assert!(sound(&loaded).flow.setup[0].args.is_empty());
    assert_eq!(sound(&loaded).tables["t"].to_json().to_string(), "{}");
}

#[test]
fn effects_and_abilities_have_several_spellings() {
    let loaded = load_text(
        r#"{ "standalone": true,
             "schema": { "actions": [{ "id": "a", "effect": "zap" }, { "id": "b", "effect": { "id": "zap" } }] },
             "content": { "cards": [{ "id": "c", "abilities": {
               "one": { "do": "zap", "when": "w", "for": "players", "power": 2 },
               "list": [{ "id": "zap" }, { "do": "zip" }],
               "rule": { "when": ["a", "b"], "effect": { "do": "zap" } } } }] } }"#,
    );
    let definition = sound(&loaded);
    assert!(matches!(&definition.schema.actions[0].effect, Some(ActionEffect::Named(name)) if name.as_str() == "zap"));
    assert!(matches!(&definition.schema.actions[1].effect, Some(ActionEffect::Effects(list)) if list.len() == 1));
    let abilities = &definition.content.cards[0].abilities;
    let one = &abilities["one"].effect[0];
    assert!(abilities["one"].when.is_none() && one.when.is_some() && one.for_players.is_some());
    assert_eq!(one.args.keys().map(|key| key.as_str()).collect::<Vec<_>>(), ["power"]);
    assert_eq!(loaded.sources.place(one.span).1, 4);
    assert_eq!(abilities["list"].effect[1].verb.as_str(), "zip");
    assert_eq!(abilities["rule"].when.as_ref().unwrap().len(), 2);
}

#[test]
fn built_in_verbs_decode_their_arguments() {
    assert!(Verb::names().contains(&"move_all") && !Verb::names().contains(&"heal"));
    assert!(matches!(verb(r#"{ "do": "cancel" }"#), (Some(Verb::Cancel {}), faults) if faults.is_empty()));
    let (change, faults) = verb(r#"{ "do": "reduce_tracker", "tracker": "a", "amount": 2, "of": "me" }"#);
    assert!(
        matches!(change, Some(Verb::ReduceTracker(it)) if it.by.is_some() && it.who.is_some()) && faults.is_empty()
    );

    for (effect, survives, expected) in [
        (r#"{ "do": "draw", "cuont": 2 }"#, true, &["unknown key `cuont`; did you mean `count`?"][..]),
        (r#"{ "do": "draw", "wen": 2 }"#, true, &["unknown key `wen`; did you mean `when`?"]),
        (r#"{ "do": "shuffle", "zone": "a" }"#, false, &["unknown key `zone`; did you mean `target`? It is missing"]),
        (r#"{ "do": "remove", "card": {} }"#, false, &["expected a whole number or an expression"]),
        (r#"{ "do": "remove", "card": 1, "cards": 2 }"#, false, &["`cards` is given twice"]),
        (r#"{ "do": "if" }"#, false, &["missing key `condition`", "missing key `then`"]),
        (r#"{ "do": "for_each" }"#, false, &["missing key `in`", "missing key `effect`"]),
        (r#"{ "do": "set_tracker" }"#, false, &["missing key `tracker`", "missing key `to`"]),
        (r#"{ "do": "attach" }"#, false, &["missing key `rule`"]),
        (r#"{ "do": "may", "effect": [1, { "do": "a" }] }"#, true, &["expected an effect, found a number"]),
    ] {
        let (verb, faults) = verb(effect);
        assert_eq!((verb.is_some(), faults.len()), (survives, expected.len()), "{effect}: {faults:?}");
        assert!(faults.iter().zip(expected).all(|(fault, start)| fault.starts_with(start)), "{effect}: {faults:?}");
    }
}

#[test]
fn other_types_decode_with_the_same_recovery() {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Outcome {
        Number(i64),
        Names(Vec<String>),
    }
    #[derive(Deserialize)]
    struct Record {
        seed: u64,
        name: Option<Name>,
        chance: Vec<Outcome>,
        pair: Option<(u8, u8)>,
        game: Node,
    }
    let text = r#"{ "seed": 7, "nmae": "a", "chance": [3, {}, ["KS"]], "pair": [1, []], "game": { "b": [0.5] }, }"#;
    let (record, faults) = decode_text::<Record>(text);
    assert_eq!(faults.iter().map(|fault| fault.code).collect::<Vec<_>>(), ["unknown-key", "wrong-type", "wrong-type"]);
    assert!(!faults[1].message.contains("Outcome"));
    let record = record.unwrap();
    assert_eq!((record.seed, record.name.unwrap().as_str(), record.pair), (7, "a", None));
    assert!(matches!(&record.chance[..], [Outcome::Number(3), Outcome::Names(names)] if names == &["KS"]));
    let inner = record.game.get("b").unwrap().span;
    assert_eq!(&text[inner.start as usize..inner.end as usize], "[0.5]");
    assert!(decode_text::<Record>("[]").0.is_none());
}
