//! Fuzzes the parser that the variable `PARSER` names. One program for all of them saves a link each.

#![no_main]

#[path = "../../tests/end_to_end/fuzzed/targets.rs"]
mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8]) -> bool> = LazyLock::new(|| match std::env::var("PARSER").as_deref() {
    Ok("expression") => targets::expression,
    Ok("pseudocode") => targets::pseudocode,
    Ok("pattern") => targets::pattern,
    Ok("mana") => targets::mana,
    Ok("moves") => targets::moves,
    Ok("deck_list") => targets::deck_list,
    other => panic!("PARSER must name a folder of tests/end_to_end/fuzzed, not {other:?}"),
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    TARGET(input);
});
