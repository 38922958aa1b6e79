//! Bots as a saved game holds them. A strategy is carried whole, as its file may have moved by the time play goes on.

use super::strategy::Strategy;
use crate::{Bot, Document, Error, Lineup, Rulebook};
use cardwright_engine::Program;
use serde_json::{Value, json};
use std::sync::Arc;

impl Lineup {
    /// The value of a record's `bots`.
    pub fn to_saved(&self) -> Vec<Value> {
        let saved = |bot: &Bot| match bot {
            Bot::Strategy(strategy) => json!({ "name": strategy.name, "strategy": strategy.json }),
            other => json!(other.to_string()),
        };
        self.bots().iter().map(saved).collect()
    }

    pub fn saved_bots(saved: &[Value], rulebook: &Rulebook, program: &Program) -> Result<Vec<Bot>, Error> {
        let bot = |saved: &Value| match (saved, &saved["name"], saved.get("strategy")) {
            (Value::String(name), ..) => name.parse(),
            (_, Value::String(name), Some(rules)) => {
                let file = Document { name: name.clone(), bytes: format!("{rules:#}").into_bytes() };
                Ok(Bot::Strategy(Arc::new(Strategy::load(name, &file, rulebook, program)?)))
            }
            _ => Err(Error::call(format!("the saved game's bot {saved} cannot be read"), "choose one with --bots")),
        };
        saved.iter().map(bot).collect()
    }
}
