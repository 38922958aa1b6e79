//! The words for a change of a tracker. A tracker's name is its author's, and may be any noun, adjective or phrase.

use super::Machine;
use crate::failure::Fallible;
use crate::log::{Trace, text};
use cardwright_ir::expr::Type;
use cardwright_ir::instr::{LogKind, ME};
use cardwright_ir::program::{Property, Storage, Tally};
use cardwright_ir::value::{self, NONE, Value};

fn looks_plural(name: &str) -> bool {
    name.split(' ').any(|word| word.ends_with('s') && !word.ends_with("ss") && !word.ends_with("us"))
}

impl Machine<'_> {
    /// `added` is the amount of an addition and its reason, which may be none.
    pub fn log_tracker(
        &mut self,
        readers: u32,
        property: &Property,
        subject: Value,
        added: Option<(Value, Value)>,
        new: Value,
    ) -> Fallible<()> {
        let (name, knowledge) = (&property.name, self.outside.knowledge.as_deref());
        let mut parts = Vec::new();
        // What makes the holder the owner of the name that follows. The game and its cells cannot do things.
        let (owns, can_act) = match property.storage {
            Storage::Game(_) => ("The".to_owned(), false),
            Storage::Cell(_) => {
                let (x, y) = self.reader().cell(subject)?;
                (format!("At {}, the", self.plain_name(value::cell(x, y))), false)
            }
            Storage::Team(_) => {
                parts.push(text(format!("Team {}", self.reader().team(subject)?)));
                ("'s".to_owned(), true)
            }
            _ => {
                self.describe(knowledge, subject, &Type::Target, &mut parts);
                ("'s".to_owned(), true)
            }
        };
        match added {
            Some((amount, reason)) => {
                let reason = if reason == NONE { String::new() } else { format!(" for {}", self.plain_name(reason)) };
                let (size, is_plural) = (amount.unsigned_abs(), looks_plural(name));
                parts.push(text(match self.verb_for(property, subject, amount) {
                    verb if can_act && property.tally == Tally::Score => {
                        format!(" {verb} {size}{reason} ({name} now {new})")
                    }
                    // "1 coins" is avoided.
                    verb if can_act && !(size == 1 && is_plural) => {
                        format!(" {verb} {size} {name}{reason} (now {new})")
                    }
                    _ => {
                        let (go, way) = (if is_plural { "go" } else { "goes" }, if amount > 0 { "up" } else { "down" });
                        format!("{owns} {name} {go} {way} by {size}{reason} (now {new})")
                    }
                }));
            }
            None if property.ty == Type::Bool && can_act => {
                // A name of one word is most often an adjective, as in "is now frozen".
                parts.push(text(match (name.contains(' '), new != 0) {
                    (false, true) => format!(" is now {name}"),
                    (false, false) => format!(" is no longer {name}"),
                    (true, true) => format!(": {name}"),
                    (true, false) => format!(": “{name}” no longer holds"),
                }));
            }
            None if property.ty == Type::Bool => {
                let place = owns.strip_suffix(", the").map_or(String::new(), |cell| format!("{cell}: "));
                parts.push(text(format!("{place}{}: {name}", if new != 0 { "From now on" } else { "No longer" })));
            }
            None if new == NONE || new == value::EMPTY_LIST => parts.push(text(format!("{owns} {name} is cleared"))),
            None => {
                let is = if looks_plural(name) { "are" } else { "is" };
                parts.push(text(format!("{owns} {name} {is} now ")));
                self.tell(knowledge, new, &property.ty, &mut parts);
            }
        }
        self.write_line_for(readers, LogKind::Effect, parts);
        if let Some((amount, _)) = added {
            self.trace(Trace::Added { tracker: property.id.clone(), subject, amount, readers });
        }
        self.check_log_size()
    }

    fn verb_for(&self, property: &Property, subject: Value, amount: Value) -> &'static str {
        let is_own_doing = subject == self.local(ME) && subject == self.active();
        match (property.tally, property.storage, amount > 0) {
            (Tally::Score, _, true) => "scores",
            (Tally::Resource, _, false) if is_own_doing => "spends",
            (_, Storage::Card(_), true) => "takes",
            (_, Storage::Card(_), false) => "sheds",
            (_, _, true) => "gains",
            (_, _, false) => "loses",
        }
    }
}
