//! Tests of the crate through its public interface.

mod decoding;
mod diagnostics;
mod faults;
mod files;
mod merging;
mod mutation;
mod schema;

use cardwright_format::definition::Definition;
use cardwright_format::{Diagnostic, Loaded, MemoryFiles, load};

const SAMPLE: [(&str, &str); 3] = [
    ("game.json", include_str!("sample/game.json")),
    ("base.json", include_str!("sample/base.json")),
    ("dock.rhai", include_str!("sample/dock.rhai")),
];

/// Loads the first of these files.
fn load_files<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Loaded {
    load(&files.iter().map(|(path, text)| (*path, text)).collect::<MemoryFiles>(), files[0].0)
}

fn load_text(text: &str) -> Loaded {
    load_files(&[("game.json", text)])
}

fn diagnostics(loaded: &Loaded) -> Vec<Diagnostic> {
    loaded.faults.iter().map(|fault| loaded.sources.locate(fault)).collect()
}

#[track_caller]
fn only_fault(loaded: &Loaded) -> Diagnostic {
    let mut all = diagnostics(loaded);
    assert_eq!(all.len(), 1, "{all:#?}");
    all.remove(0)
}

#[track_caller]
fn sound(loaded: &Loaded) -> &Definition {
    assert_eq!(diagnostics(loaded), []);
    loaded.definition.as_ref().unwrap()
}

/// Everything that a definition says, without where it was said.
fn without_spans(definition: &Definition) -> String {
    let text = format!("{definition:?}");
    let mut parts = text.split("Span {");
    let first = parts.next().into_iter();
    first.chain(parts.map(|part| part.split_once('}').unwrap().1)).collect()
}
