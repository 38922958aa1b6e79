use super::Status;
use crate::console::Console;
use cardwright_format::catalogs;
use cardwright_playtest::Error;
use serde_json::json;

/// Print what a `std:` part or a mechanic's catalog holds, or list them all
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cardwright catalog\n  cardwright catalog std:tricks")]
pub struct Catalog {
    /// The part or the mechanic, with or without `std:`
    name: Option<String>,
}

impl Catalog {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let names = Vec::from_iter(catalogs().map(|(name, _)| name));
        let Some(asked) = &self.name else {
            names.iter().for_each(|name| console.line(name));
            console.document(&json!({ "names": names }));
            return Ok(Status::Passed);
        };
        let asked = format!("std:{}", asked.strip_prefix("std:").unwrap_or(asked));
        let found = catalogs().find(|(name, _)| *name == asked);
        let (name, text) = found.ok_or_else(|| Error::unknown("catalog", &asked, &names))?;
        console.write(text);
        console.document(&json!({ "name": name, "text": text }));
        Ok(Status::Passed)
    }
}
