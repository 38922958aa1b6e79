//! How each example of a page is tried, from `checks/PAGE.json`.
//!
//! A file holds the page's `game`, which is the default for its checks, and its `checks`. A check's key is some text that
//! only its example has, such as the start of the card text. Its value is a [`Check`], or just the `steps` of one.

use crate::end_to_end::support::ROOT;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Checks {
    pub game: Game,
    /// A folder of the project whose files are there before the page begins, and the name that it is given.
    pub folder: Option<(String, String)>,
    /// The commands play all the games that they ask for, as the page shows what they find.
    pub full_length: bool,
    /// The test that runs all the page's blocks of code, if another does.
    pub elsewhere: Option<String>,
    checks: BTreeMap<String, Value>,
    #[serde(skip)]
    used: BTreeSet<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Check {
    /// The game that the example is added to.
    pub game: Option<Game>,
    /// What the example is. Effects, rules of cards and keys of the whole file are told by their shape.
    #[serde(rename = "as")]
    pub kind: Option<Kind>,
    /// What else that game needs, as part of a game's file.
    pub with: Map<String, Value>,
    /// Other files that it needs, as text or JSON, by their paths in the game's folder.
    pub files: Map<String, Value>,
    /// Text from earlier examples of the page, which this one builds on.
    pub after: Vec<String>,
    /// A record's steps, which must pass with the example and fail without it. A string is a move, and a list is what
    /// to expect after the step before it.
    pub steps: Vec<Value>,
    /// The record's other keys.
    pub record: Map<String, Value>,
    /// Text that the record's log must hold.
    pub logs: Option<String>,
    /// The record must fail, with this text.
    pub fails: Option<String>,
    /// Why play cannot show what the example does. It is then only validated.
    pub only_valid: Option<String>,
    /// The example is a file: its path, and a command that must then succeed.
    pub save_and_run: Option<(String, String)>,
    /// For a command: words that depend on chance. Lines of the output that have one are not compared.
    pub varies: Vec<String>,
    /// Why the example or command is not run here, and what runs it.
    pub elsewhere: Option<String>,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Game {
    /// Snowball Fight, from the page on the game file, with the known cards of `snow.json`.
    #[default]
    Snow,
    /// The game of the recipes. These examples are also played at random, to the end.
    Practice,
    /// The example is a whole game, and is also played at random, to the end.
    Alone,
    /// The game in this folder of the project.
    #[serde(untagged)]
    Folder(String),
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    File,
    Effect,
    Script,
    Ability,
    Rule,
    Card,
    Action,
    Phase,
    Tracker,
    Zone,
    NamedEffect,
    WinCondition,
    Patterns,
    Pattern,
    Pseudocode,
    Arrange,
}

pub fn parse_json(text: &str) -> Result<Value, String> {
    jsonc_parser::parse_to_serde_value(text, &Default::default()).map_err(|error| error.to_string())
}

/// A file beside this one.
pub fn fixture(name: &str) -> Option<String> {
    fs::read_to_string(format!("{ROOT}/tests/end_to_end/manual/{name}")).ok()
}

impl Checks {
    pub fn of(page: &str) -> Checks {
        fixture(&format!("checks/{page}.json")).map(|text| Checks::parse(&text)).unwrap_or_default()
    }

    pub fn parse(text: &str) -> Checks {
        serde_json::from_value(parse_json(text).unwrap()).unwrap()
    }

    /// The check of an example or a command, if it has one.
    pub fn find(&mut self, example: &str) -> Result<Option<Check>, String> {
        let found: Vec<_> = self.checks.iter().filter(|(key, _)| example.contains(*key)).collect();
        let [(key, value)] = found[..] else {
            let keys: Vec<_> = found.iter().map(|(key, _)| key).collect();
            return if keys.is_empty() { Ok(None) } else { Err(format!("several checks fit it: {keys:?}")) };
        };
        if !self.used.insert(key.clone()) {
            return Err(format!("the check `{key}` fits an earlier example too"));
        }
        let check = if value.is_array() { json!({ "steps": value }) } else { value.clone() };
        serde_json::from_value(check).map_err(|error| format!("the check `{key}` is faulty: {error}"))
    }

    pub fn unused(&self) -> impl Iterator<Item = &String> {
        self.checks.keys().filter(|key| !self.used.contains(*key))
    }
}

impl Check {
    pub fn record(&self) -> Value {
        let mut steps: Vec<Value> = Vec::new();
        for step in &self.steps {
            match (step, steps.last_mut()) {
                (Value::String(_), _) => steps.push(json!({ "move": step })),
                (Value::Array(_), Some(last)) => last["expect"] = step.clone(),
                (Value::Array(_), None) => steps.push(json!({ "expect": step })),
                _ => steps.push(step.clone()),
            }
        }
        let mut record = Value::Object(self.record.clone());
        record["steps"] = steps.into();
        record
    }
}

impl Kind {
    pub fn by_shape(example: &Value) -> Kind {
        match example {
            _ if example.is_array() || example.get("do").is_some() => Kind::Effect,
            _ if example.get("in").is_some() => Kind::Rule,
            _ => Kind::File,
        }
    }

    /// The example as part of a game's file. What belongs to a card is given to the card `sample`.
    pub fn place(self, example: Value) -> Value {
        let on_sample = |mut card: Value| {
            card["id"] = "sample".into();
            json!({ "content": { "cards": [card] } })
        };
        match self {
            Kind::File => example,
            Kind::Effect => Kind::Ability.place(json!({ "on_play": example })),
            Kind::Script => Kind::Effect.place(json!({ "do": "script", "code": example })),
            Kind::Ability => on_sample(json!({ "abilities": example })),
            Kind::Rule => on_sample(json!({ "rules": [example] })),
            Kind::Card => json!({ "content": { "cards": [example] } }),
            Kind::Action => Kind::Phase.place(json!({ "id": "main", "allowed_actions": [example] })),
            Kind::Phase => json!({ "flow": { "phases": [example] } }),
            // Only the record uses these.
            Kind::Tracker => json!({ "$ignore_warnings": "unused-tracker", "economy": { "trackers": [example] } }),
            Kind::Zone => {
                json!({ "$ignore_warnings": ["unused-zone", "unfilled-zone"], "topology": { "zones": [example] } })
            }
            Kind::NamedEffect => json!({ "schema": { "effects": [example] } }),
            Kind::WinCondition => json!({ "flow": { "win_conditions": [example] } }),
            Kind::Patterns => json!({ "card_logic": { "patterns": example } }),
            Kind::Pattern => Kind::Patterns.place(json!({ "ability": { "append": [example] } })),
            Kind::Pseudocode => json!({ "card_logic": { "overrides": { "sample": example } } }),
            Kind::Arrange => json!({}),
        }
    }
}
