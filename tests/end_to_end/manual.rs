//! The manual: its examples run, its reference is complete, and its links lead somewhere.
//!
//! Every page under `docs/` is read, and the README. Commands are run as they stand. Any other example needs an entry in
//! `manual/checks/PAGE.json`, which `manual/checks.rs` describes.

mod checks;
mod commands;
mod coverage;
mod examples;
mod expressions;
mod links;
mod page;

/// Fails with all the faults, so that one run shows everything that needs mending.
#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "{} faults in the manual:\n\n{}", faults.len(), faults.join("\n\n"));
}

/// Requires one fault, which holds `text`.
#[track_caller]
fn assert_one(faults: &[String], text: &str) {
    assert!(matches!(faults, [fault] if fault.contains(text)), "expected one fault with `{text}`, not {faults:#?}");
}
