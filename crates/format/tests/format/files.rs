//! Encodings, includes and script files.

use crate::{SAMPLE, load_files, only_fault, sound, without_spans};
use cardwright_format::definition::Verb;
use cardwright_format::{Fault, MemoryFiles, load};

#[test]
fn every_encoding_gives_the_same_game() {
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| text.replace('\n', "\r\n").into_bytes(),
        |text| format!("\u{feff}{text}").replace('\n', "\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let plain = without_spans(sound(&load_files(&SAMPLE)));
    assert!(plain.contains("Lantern Ferry 🏮") && plain.contains("docked"));
    for encode in encodings {
        assert_eq!(without_spans(sound(&load_files(&SAMPLE.map(|(path, text)| (path, encode(text)))))), plain);
    }
}

#[test]
fn another_encoding_is_guessed_and_damaged_text_is_refused_at_its_place() {
    let first_fault = |bytes: &[u8]| {
        let loaded = load_files(&[("game.json", bytes)]);
        let found = loaded.sources.locate(&loaded.faults[0]);
        (found.code, found.line, found.column)
    };
    assert_eq!(first_fault(b"{\n // caf\xe9 \n}"), ("guessed-encoding".to_owned(), 2, 8));
    assert_eq!(first_fault(b"\xef\xbb\xbf{\n \"caf\xe9\": 1 }"), ("bad-encoding".to_owned(), 2, 6));
    assert_eq!(first_fault(b"{\0}\0"), ("bad-encoding".to_owned(), 1, 2));
}

#[test]
fn a_missing_main_file_is_named() {
    let loaded = load(&MemoryFiles::default(), "games/lost.json");
    let fault = only_fault(&loaded);
    assert_eq!((fault.code.as_str(), fault.file.as_str()), ("missing-file", "games/lost.json"));
    assert!(loaded.definition.is_none());
}

#[test]
fn includes_are_relative_ordered_and_read_once() {
    let loaded = load_files(&[
        (
            "../my/game.json",
            r#"{ "standalone": true, "include": ["parts/a.json", "./b.json"], "rules": [{ "on": "main" }] }"#,
        ),
        ("../my/parts/a.json", r#"{ "include": ["../shared.json"], "rules": [{ "on": "a" }] }"#),
        ("../my/b.json", r#"{ "include": ["shared.json"], "rules": [{ "on": "b" }] }"#),
        ("../my/shared.json", r#"{ "rules": [{ "on": "shared" }] }"#),
    ]);
    let events: Vec<_> = sound(&loaded).rules.iter().map(|rule| rule.on.as_ref().unwrap()).collect();
    assert_eq!(events.iter().map(|event| event.as_str()).collect::<Vec<_>>(), ["shared", "a", "b", "main"]);
    assert_eq!(loaded.sources.place(events[1].span), ("../my/parts/a.json".to_owned(), 1));
    assert_eq!(events[3].span.file, 0);
}

#[test]
fn a_fault_in_an_included_file_is_placed_there() {
    let game = |base| load_files(&[("game.json", r#"{ "include": ["b.json"] }"#), ("b.json", base)]);
    for (base, code, checkable) in [
        (r#"{ "flwo": {} }"#, "unknown-key", true),
        (r#"{ "flow" }"#, "syntax", false),
        (r#"{ "include": ["game.json"] }"#, "include-cycle", false),
        (r#"{ "schema_version": "9" }"#, "newer-version", false),
    ] {
        let loaded = game(base);
        let fault = only_fault(&loaded);
        assert_eq!(
            (fault.code.as_str(), fault.file.as_str(), loaded.definition.is_some()),
            (code, "b.json", checkable)
        );
    }
}

#[test]
fn includes_and_scripts_have_limits() {
    let load_all = |files: Vec<(String, String)>| only_fault(&load(&MemoryFiles::from_iter(files), "0"));
    let chain = (0..30).map(|n| (n.to_string(), format!(r#"{{ "include": ["{}"] }}"#, n + 1)));
    assert_eq!(load_all(chain.collect()).code, "too-deep");

    let names: Vec<String> = (1..=257).map(|n| n.to_string()).collect();
    let main = ("0".to_owned(), format!(r#"{{ "include": {names:?} }}"#));
    assert_eq!(
        load_all(names.into_iter().map(|name| (name, "{}".to_owned())).chain([main]).collect()).code,
        "too-large"
    );

    let uses = r#"{ "do": "script", "file": "big" },"#.repeat(100);
    let main = ("0".to_owned(), format!(r#"{{ "flow": {{ "setup": [{uses}] }} }}"#));
    assert_eq!(load_all(vec![main, ("big".to_owned(), " ".repeat(1 << 20))]).code, "too-large");
}

#[test]
fn a_script_file_becomes_code_that_keeps_its_place() {
    let script = "log(\"a\\n\");\noops();";
    let loaded = load_files(&[
        ("game.json", r#"{ "include": ["parts/a.json"] }"#),
        ("parts/a.json", r#"{ "flow": { "setup": { "do": "may", "effect": { "id": "script", "file": "a.rhai" } } } }"#),
        ("parts/a.rhai", script),
    ]);
    let mut faults = Vec::new();
    let Some(Verb::May { effect, .. }) = sound(&loaded).flow.setup[0].builtin(&mut faults) else { panic!() };
    let Some(Verb::Script { code: Some(code), file: None }) = effect[0].builtin(&mut faults) else { panic!() };
    assert_eq!((code[0].as_str(), faults.len()), (script, 0));

    let at = script.find("oops").unwrap();
    let found = loaded.sources.locate(&Fault::error("test", loaded.sources.within(code[0].span, at..at + 4), "oops"));
    assert_eq!((found.file.as_str(), found.line, found.column, found.pointer.as_str()), ("parts/a.rhai", 2, 1, ""));
}
