//! Versions of a game that differ in some params and in some values of their cards.

use crate::learn::Learner;
use crate::{Error, Plan, Rulebook, Series};
use cardwright_engine::Program;
use cardwright_format::MemoryFiles;
use indexmap::IndexMap;
use serde_json::{Value, json};
use std::sync::Arc;

/// The name of a version whose cards are changed.
const VARIANT: &str = "variant.json";

/// The value of each param or `CARD.FIELD` that is changed.
pub type Values = IndexMap<String, String>;

/// Where a name puts its values.
pub(super) enum Knob {
    Param,
    /// The position of an entry of `content.cards`, and the keys from there.
    Field {
        entry: usize,
        id: String,
        path: Vec<String>,
    },
}

pub(super) struct Versions<'a> {
    pub rulebook: &'a Rulebook,
    /// The game as one file, in which cards are changed.
    pub standalone: Value,
}

/// "hand_size=5, bolt.cost=2".
pub(super) fn label(values: &Values) -> String {
    values.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(", ")
}

pub(super) fn written(value: &str) -> Value {
    serde_json::from_str(value)
        .ok()
        .filter(|value: &Value| value.is_number() || value.is_boolean())
        .unwrap_or_else(|| value.into())
}

impl<'a> Versions<'a> {
    pub fn new(rulebook: &'a Rulebook) -> Self {
        Self { rulebook, standalone: rulebook.loaded.to_standalone_json() }
    }

    pub fn cards(&self) -> &[Value] {
        self.standalone["content"]["cards"].as_array().map_or(&[], Vec::as_slice)
    }

    pub fn knob(&self, name: &str) -> Result<Knob, Error> {
        let params = &self.rulebook.definition().params;
        if params.contains_key(name) {
            return Ok(Knob::Param);
        }
        let Some((first_word, _)) = name.split_once('.') else {
            return Err(match Error::unknown("param", name, params.keys().map(|name| name.as_str())) {
                Error::Call { message, hint } => Error::call(
                    message,
                    hint.map_or(String::new(), |hint| hint + "; ") + "for a card, write CARD.FIELD",
                ),
                other => other,
            });
        };
        let cards = self.cards();
        let ids = || cards.iter().map(|card| card["id"].as_str().unwrap_or_default());
        let matching =
            ids().enumerate().filter_map(|(entry, id)| Some((entry, id, name.strip_prefix(id)?.strip_prefix('.')?)));
        let Some((entry, id, keys)) = matching.max_by_key(|(_, id, _)| id.len()) else {
            return Err(Error::unknown("card", first_word, ids()));
        };
        let mut path: Vec<String> = keys.split('.').map(str::to_owned).collect();
        if path.len() == 1 && !matches!(keys, "cost" | "count") {
            path.insert(0, "attributes".into());
        }
        // A field may be left to its default, and loading will check its name. Anything deeper must be there already.
        if path.len() > 1 && path[0] != "attributes" || path.len() > 2 {
            path.iter().try_fold(&cards[entry], |value, key| {
                member(value, key).ok_or_else(|| match value {
                    Value::Array(items) => Error::call(
                        format!("`{name}` has `{key}` where a list is"),
                        format!("give a position below {}", items.len()),
                    ),
                    _ => Error::unknown("key", key, value.as_object().into_iter().flat_map(|members| members.keys())),
                })
            })?;
        }
        Ok(Knob::Field { entry, id: id.to_owned(), path })
    }

    /// What the game itself has there, if it is written out.
    pub fn value_of(&self, name: &str) -> Option<&Value> {
        match self.knob(name).ok()? {
            Knob::Param => self.standalone["params"][name].get("default"),
            Knob::Field { entry, path, .. } => path.iter().try_fold(&self.cards()[entry], member),
        }
    }

    /// The whole game, with the values as its own.
    pub fn whole(&self, values: &Values) -> Result<Value, Error> {
        let mut game = self.standalone.clone();
        for (name, value) in values {
            match self.knob(name)? {
                Knob::Param => game["params"][name]["default"] = written(value),
                Knob::Field { entry, path, .. } => {
                    *path.iter().fold(&mut game["content"]["cards"][entry], child) = written(value)
                }
            }
        }
        Ok(game)
    }

    /// What a file that includes the game must hold, to give it the values.
    pub fn overlay(&self, values: &Values) -> Result<Value, Error> {
        let (whole, mut overlay, mut cards) = (self.whole(values)?, json!({}), IndexMap::new());
        for (name, value) in values {
            match self.knob(name)? {
                Knob::Param => overlay["params"][name]["default"] = written(value),
                Knob::Field { entry, id, path } => {
                    // A field merges by itself, and anything deeper is replaced whole.
                    let path =
                        &path[..if path[0] == "attributes" || path[0] == "abilities" { path.len().min(2) } else { 1 }];
                    let changed = path.iter().try_fold(&whole["content"]["cards"][entry], member).cloned();
                    *path.iter().fold(cards.entry(entry).or_insert_with(|| json!({ "id": id })), child) =
                        changed.unwrap_or_default();
                }
            }
        }
        if !cards.is_empty() {
            overlay["content"]["cards"] = cards.into_values().collect();
        }
        Ok(overlay)
    }

    /// Runs something on one version, whose bots know what `learner` gives them.
    pub fn with_series<T>(
        &self,
        plan: &Plan,
        values: &Values,
        learner: impl FnOnce(&Rulebook, &Arc<Program>) -> Arc<Learner>,
        run: impl FnOnce(&Series<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let is_param = |name: &String| self.rulebook.definition().params.contains_key(name.as_str());
        let (params, fields): (Vec<_>, Vec<_>) = values.clone().into_iter().partition(|(name, _)| is_param(name));
        let play = |rulebook: &Rulebook| {
            run(&plan.version(self.rulebook, rulebook, params, |program| learner(rulebook, program))?)
        };
        if fields.is_empty() {
            return play(self.rulebook);
        }
        // A fault's place would be in a file that exists only in memory.
        let blame = |error| match error {
            Error::Faults(found) if found.iter().any(|fault| fault.file == VARIANT) => {
                let first = found
                    .iter()
                    .find(|fault| fault.severity == cardwright_format::Severity::Error)
                    .unwrap_or(&found[0]);
                Error::Call { message: format!("with {}: {}", label(values), first.message), hint: first.hint.clone() }
            }
            other => other,
        };
        let changed = self.whole(&fields.into_iter().collect())?.to_string();
        Rulebook::load(&MemoryFiles::from_iter([(VARIANT, changed)]), VARIANT)
            .and_then(|rulebook| play(&rulebook))
            .map_err(blame)
    }
}

fn member<'v>(value: &'v Value, key: &String) -> Option<&'v Value> {
    key.parse::<usize>().ok().and_then(|at| value.get(at)).or_else(|| value.get(key))
}

/// The member of an object or a list. Where there is none, an object gets it.
fn child<'v>(value: &'v mut Value, key: &String) -> &'v mut Value {
    if let Some(at) = key.parse::<usize>().ok().filter(|&at| value.get(at).is_some()) {
        return &mut value[at];
    }
    if !value.is_object() {
        *value = Value::Object(serde_json::Map::new());
    }
    &mut value[key]
}
