//! What an editor needs to know of records.

use super::prepare::probes_of;
use super::read::{RecordKeys, Step};
use cardwright_compiler::recorder::{Index, Part, index};
use cardwright_format::{Loaded, Node, OneOrMany, Sources, decode, schema_of};

/// The JSON Schema of a file of records.
pub fn record_schema() -> String {
    schema_of::<OneOrMany<RecordKeys>>("Cardwright records")
}

/// The names in the `arrange` and `expect` of every step that can be read.
pub fn index_records(game: &Loaded, file: &Node, sources: &Sources) -> Index {
    let records = file.items().unwrap_or(std::slice::from_ref(file));
    let steps = records.iter().filter_map(|record| record.get("steps")?.items()).flatten();
    let steps: Vec<Step> = steps.filter_map(|step| decode(step, &mut Vec::new())).collect();
    index(game, &Part::Record(&Vec::from_iter(steps.iter().flat_map(probes_of)), sources))
}
