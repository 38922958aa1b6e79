//! Internal to `cardwright`: the language server.
//!
//! Each edit makes a new [`project::Snapshot`], which loads and compiles games only as it is asked about them. Names and
//! types come from the compiler's recorder, keys from the JSON Schemas, and the words for built-in names from the manual.

mod colours;
mod complete;
mod diagnostics;
mod file;
mod hover;
mod manual;
mod moves;
mod names;
mod navigate;
mod outline;
mod project;
mod rename;
mod schema;
mod server;
mod text;
mod tree;
mod uri;

pub use manual::Manual;
pub use server::serve;
