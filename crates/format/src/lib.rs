//! Internal to `cardwright`: the definition's types, and reading them from files.
//!
//! [`load`] reads each file into a tree of [`Node`]s, merges the trees, and decodes the result into a
//! [`definition::Definition`]. Every value keeps its [`Span`], so that a [`Fault`] found at any later stage can be
//! shown in its place.
//!
//! ```
//! use cardwright_format::{MemoryFiles, load};
//!
//! let files = MemoryFiles::from_iter([("game.json", r#"{ "briefing": { "game_nme": "Snap" } }"#)]);
//! let loaded = load(&files, "game.json");
//! let diagnostic = loaded.sources.locate(&loaded.faults[0]);
//! assert_eq!(diagnostic.hint.as_deref(), Some("did you mean `game_name`?"));
//! ```

pub mod definition;
pub mod logic;

mod decode;
mod diagnostic;
mod fault;
mod files;
mod json_schema;
mod load;
mod mentions;
mod merge;
mod node;
mod outline;
mod read;
mod silence;
mod sources;
mod span;

pub use decode::decode;
pub use diagnostic::{Diagnostic, printable};
pub use fault::{Fault, Severity};
pub use files::{Document, Files, MemoryFiles};
pub use json_schema::{json_schema, schema_of};
pub use load::{ColumnReading, Importer, Imports, Loaded, Report, SheetReading, catalogs, in_order, load, load_with};
pub use mentions::{Mentions, hinted_fields, words};
pub use node::{Expression, Members, Node, NodeKind, OneOrMany};
pub use read::{FileText, count_values, parse_data, read_draft, read_json};
pub use silence::{IGNORE_KEY, Silences, WARNINGS};
pub use sources::{CellPlace, SourceKind, Sources};
pub use span::{Name, Span, Spanned};
