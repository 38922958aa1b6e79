//! Places, pointers and rendering.

use crate::{load_text, only_fault};
use cardwright_format::{Fault, Span, printable, read_json};
use serde_json::json;

#[test]
fn a_diagnostic_reads_like_rustcs_and_serializes_flat() {
    let found = only_fault(&load_text("{\n\t\"briefing\": { \"game_nme\": \"Å\" }\n}"));
    let expected = r#"error[unknown-key]: unknown key `game_nme`
 --> game.json:2:16
  |
2 |     "briefing": { "game_nme": "Å" }
  |                   ^^^^^^^^^^
  |
  = hint: did you mean `game_name`?"#;
    assert_eq!(found.to_string(), expected);
    assert!(found.render(true).contains('\u{1b}') && found.render(true).contains("game.json:2:16\n"));
    let expected = json!({
        "severity": "error", "code": "unknown-key", "message": "unknown key `game_nme`", "file": "game.json",
        "line": 2, "column": 16, "pointer": "/briefing/game_nme", "hint": "did you mean `game_name`?",
    });
    assert_eq!(serde_json::to_value(&found).unwrap(), expected);
}

#[test]
fn pointers_are_escaped_and_survive_a_syntax_error() {
    assert_eq!(only_fault(&load_text(r#"{ "defs": { "a/b~": [1, /* c */ [0.5]] } }"#)).pointer, "/defs/a~1b~0/1/0");
    assert_eq!(only_fault(&load_text(r#"{ "rules": [{}, { "on": “a” }] }"#)).pointer, "/rules/1/on");
}

#[test]
fn a_long_line_is_cut_but_keeps_its_column() {
    let padding = "界".repeat(5000);
    let found = only_fault(&load_text(&format!(r#"{{"x-a":"{padding}","{padding}":1,"x-b":"{padding}"}}"#)));
    let text = found.to_string();
    assert!(text.contains("game.json:1:5011\n") && text.chars().count() < 2500, "{text}");
}

#[test]
fn any_span_renders_with_no_control_characters() {
    let text = "{\"é\u{202e}\":\t\"\u{1b}[31m界\u{85}\u{200b}e\u{301}\",\n\n \"b\": \"\\u001b\"}\n";
    let (_, sources, _) = read_json("a\u{1b}\n.json", text.as_bytes());
    let offsets = || (0..text.len() as u32 + 3).chain([u32::MAX]);
    for span in offsets().flat_map(|start| offsets().flat_map(move |end| [0, 9].map(|file| Span { file, start, end })))
    {
        let shown = sources.locate(&Fault::error("test", span, "a\u{7}\nb").hint("\u{1b}[0m")).render(false);
        assert!(!shown.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'), "{shown:?}");
        assert!(sources.place(span).1 <= 4);
        assert_eq!(sources.within(span, 1..usize::MAX).file, span.file);
    }
    assert_eq!(printable("a\u{1b}\n\u{202e}é"), r"a\u{1b}\n\u{202e}é");
}

#[test]
fn ranges_in_a_string_map_through_its_escapes() {
    let text = r#" "a\"b\u00e9é\ud83c\udfee\\z" "#;
    let (node, sources, _) = read_json("a.json", text.as_bytes());
    let node = node.unwrap();
    let written = node.as_str().unwrap().char_indices().map(|(at, character)| {
        let span = sources.within(node.span, at..at + character.len_utf8());
        &text[span.start as usize..span.end as usize]
    });
    assert_eq!(written.collect::<Vec<_>>(), ["a", r#"\""#, "b", r"\u00e9", "é", r"\ud83c\udfee", r"\\", "z"]);
}

#[test]
fn suggestions_prefer_a_close_name_then_a_list() {
    let hint = |wrong, names: &[&str]| Fault::error("test", Span::default(), "").hint("old").suggest(wrong, names).hint;
    assert_eq!(hint("hnad", &["deck", "hand"]).unwrap(), "did you mean `hand`?");
    assert_eq!(hint("pit", &["deck", "hand"]).unwrap(), "expected one of `deck`, `hand`");
    assert!(hint("pit", &["deck"; 15]).unwrap().ends_with("`deck` and 3 more"));
    assert_eq!(hint("pit", &[]).unwrap(), "old");
}
