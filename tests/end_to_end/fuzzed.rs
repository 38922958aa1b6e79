//! The inputs in `fuzzed/TARGET/`, which seed the fuzzers and keep what they have found.
//!
//! One whose name begins with `good` must be accepted, and any other refused.

mod targets;

use crate::end_to_end::support::ROOT;
use std::fs;

fn try_inputs(name: &str, target: fn(&[u8]) -> bool) {
    for file in fs::read_dir(format!("{ROOT}/tests/end_to_end/fuzzed/{name}")).unwrap().map(Result::unwrap) {
        let is_good = file.file_name().to_string_lossy().starts_with("good");
        assert_eq!(target(&fs::read(file.path()).unwrap()), is_good, "{}", file.path().display());
    }
}

#[test]
fn each_parser_accepts_its_good_inputs_and_refuses_the_rest() {
    try_inputs("expression", targets::expression);
    try_inputs("pseudocode", targets::pseudocode);
    try_inputs("pattern", targets::pattern);
    try_inputs("mana", targets::mana);
    try_inputs("moves", targets::moves);
    try_inputs("deck_list", targets::deck_list);
}
