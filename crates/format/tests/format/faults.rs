//! One mistake gives one fault. In each input, `§` marks where it must point.

use crate::{diagnostics, load_text, only_fault};
use cardwright_format::Severity;

/// Each case is an input, the code, and words from the message or the hint.
#[track_caller]
fn check(cases: &[(&str, &str, &str)]) {
    for &(marked, code, words) in cases {
        let (before, after) = marked.split_once('§').unwrap();
        let all = diagnostics(&load_text(&format!("{before}{after}")));
        let [found] = &all[..] else { panic!("{marked}\n{all:#?}") };
        let place = (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap().chars().count() + 1);
        assert_eq!((found.code.as_str(), (found.line, found.column)), (code, place), "{marked}\n{found}");
        assert!(format!("{} {}", found.message, found.hint.as_ref().unwrap()).contains(words), "{marked}\n{found}");
        assert_eq!(found.severity == Severity::Warning, matches!(code, "old-form" | "unused-key"), "{marked}");
    }
}

#[test]
fn syntax() {
    check(&[
        ("§", "syntax", "empty"),
        ("§// only a comment", "syntax", "empty"),
        ("{ §“flow”: {} }", "syntax", "curly quote"),
        ("{ \"defs\": { \"a\": §“b” } }", "syntax", "curly quote"),
        ("{ \"flow§”: {}, \"defs\": {} }", "syntax", "curly quote"),
        ("{ \"defs\": { \"a\": \"b§” } }", "syntax", "curly quote"),
        ("{ \"defs\": { \"a\": \"b§”,\n \"c\": 1 } }", "syntax", "curly quote"),
        ("{ \"defs\": { \"a\": \"say “b”, then\"§ \"c\": 1 } }", "syntax", "comma is missing"),
        ("{ \"flow\": {}§\n  \"defs\": {} }", "syntax", "comma is missing"),
        ("{ \"rules\": [{}§ {}] }", "syntax", "comma is missing"),
        ("{ \"rules\": [{},§, {}] }", "syntax", "comma too many"),
        ("{ \"flow\": {},§, }", "syntax", "comma too many"),
        ("{ \"defs\": { \"a\": §\"b,\n \"c\": 1 } }", "syntax", "no closing quote"),
        ("{ \"defs\": { \"a\": §\"b } }", "syntax", "no closing quote"),
        ("{ \"defs\": { \"a\": \"say \"§hi\" now\" } }", "syntax", "ends this text too early"),
        ("{ \"defs\": { \"a\": §\"b\nc\" } }", "syntax", "line break"),
        ("{ \"defs\": { \"a\": \"b§\\q\" } }", "syntax", "backslash"),
        ("{ §flow: {} }", "syntax", "\"flow\""),
        ("{ §'flow': {} }", "syntax", "double quotes"),
        ("{ \"standalone\": §True, }", "syntax", "write `true`"),
        ("{ \"defs\": { \"a\": §hand } }", "syntax", "\"hand\""),
        ("{ \"defs\": { \"a\": §+1 } }", "syntax", "plain digits"),
        ("{ \"defs\": { \"a\": 0§7 } }", "syntax", "leading 0"),
        ("{ \"defs\": { \"a\": §} }", "syntax", "value is missing"),
        ("{ \"flow\" §{} }", "syntax", "colon"),
        ("{ \"rules\": [{} §}", "syntax", "`]`"),
        ("{ \"rules\": [{ \"id\": \"a\" §] }", "syntax", "`}`"),
        ("§{ \"flow\": {}", "syntax", "never closed"),
        ("{} §}", "syntax", "after the end"),
        ("{ §# note\n}", "syntax", "`//`"),
        ("{ §/* note }", "syntax", "`*/`"),
        ("{ \"flow\": {}, §\"flow\": {} }", "duplicate-key", "`flow`"),
        ("{ \"defs\": { \"a\": §1e999 } }", "out-of-range", "too large"),
    ]);
}

#[test]
fn several_syntax_errors_are_found_at_once() {
    let lines = [
        (r#"{ "defs": {"#, ""),
        (r#"  "a": "1""#, "comma is missing"),
        (r#"  "b": "2,"#, "no closing quote"),
        (r#"  "c": “3”,"#, "curly quote"),
        (r#"  d: 4,"#, "not in quotes"),
        (r#"  "e": [1, 2 }, "tables": {"#, "`}` where"),
        (r#"  "f": { "x": "y, "z": 1 },"#, "too early"),
        (r#"  # a note"#, "comment"),
        (r#"  "g": ,"#, "value is missing"),
        (r#"  "h": {},,"#, "comma too many"),
        (r#"} }"#, ""),
    ];
    let found = diagnostics(&load_text(&lines.map(|line| line.0).join("\n")));
    let wanted = Vec::from_iter(lines.iter().zip(1..).filter(|(line, _)| !line.1.is_empty()));
    assert_eq!(found.len(), wanted.len(), "{found:#?}");
    for (found, ((_, words), line)) in found.iter().zip(wanted) {
        assert!(found.line == line && found.message.contains(words), "{found}");
    }
}

#[test]
fn one_lost_mark_is_nearly_always_one_syntax_error() {
    let text = crate::SAMPLE[1].1;
    let marks = Vec::from_iter(text.match_indices(['"', ',', ':', '{', '}', '[', ']']).map(|(at, _)| at));
    let errors =
        |at: &usize| cardwright_format::read_json("", [&text[..*at], &text[at + 1..]].concat().as_bytes()).2.len();
    let cascades =
        Vec::from_iter(marks.iter().filter(|at| errors(at) > 1).map(|&at| &text[at.saturating_sub(12)..=at]));
    assert!(cascades.len() * 20 < marks.len(), "{} of {}: {cascades:#?}", cascades.len(), marks.len());
}

#[test]
fn keys() {
    check(&[
        (r#"{ "schema": { §"behaviors": [] } }"#, "unknown-key", "did you mean `behaviours`?"),
        (r#"{ §"Flow": {} }"#, "unknown-key", "`flow`? Letter case"),
        (r#"{ "briefing": { §"gameName": "é" } }"#, "unknown-key", "`game_name`"),
        (r#"{ "economy": { §"banana": 1 } }"#, "unknown-key", "expected one of `trackers`, `mana`"),
        (r#"{ "content": { "cards": [{ §"ID": "a" }] } }"#, "unknown-key", "`id`"),
        (r#"{ "content": { "cards": [{ §"key": "a" }] } }"#, "unknown-key", "`id`? It is missing"),
        (r#"{ "content": { "cards": [{ "id": "a", §"rule": "Draw." }] } }"#, "unknown-key", "`rules`"),
        (r#"{ "content": { "cards": [§{ "name": "a" }] } }"#, "missing-key", "`id`"),
        (r#"{ "content": { "decks": [§{ "id": "d" }] } }"#, "missing-key", "`cards` in `d`"),
        (r#"{ "flow": { "setup": [§{ "count": 1 }] } }"#, "missing-key", "`do`"),
        (r#"{ "flow": { "setup": §{ "do": "draw", "id": "x" } } }"#, "duplicate-key", "another spelling"),
        (
            r#"{ "content": { "cards": [{ "id": "a", "abilities": { "b": §{ "to": 1, "by": 2 } } }] } }"#,
            "missing-key",
            "`do`",
        ),
        (
            r#"{ "content": { "cards": [{ "id": "a", "abilities": { "b": { §"efect": [] } } }] } }"#,
            "unknown-key",
            "`effect`",
        ),
    ]);
}

#[test]
fn values() {
    check(&[
        ("§[]", "wrong-type", "one object"),
        (r#"{ "schema": §[] }"#, "wrong-type", "expected an object, found a list"),
        (r#"{ "schema": §null }"#, "wrong-type", "found null"),
        (r#"{ "briefing": { "team_count": §"3" } }"#, "wrong-type", "number in quotes"),
        (r#"{ "briefing": { "team_count": §2.5 } }"#, "wrong-type", "a fraction"),
        (r#"{ "briefing": { "team_count": §2.0 } }"#, "wrong-type", "no point or exponent: 2"),
        (r#"{ "briefing": { "team_count": §300 } }"#, "out-of-range", "255 or less"),
        (r#"{ "briefing": { "team_count": §-1 } }"#, "out-of-range", "0 or more"),
        (r#"{ "briefing": { "team_count": §99999999999999999999 } }"#, "wrong-type", "too large"),
        (r#"{ "briefing": { "is_team_game": §"True" } }"#, "wrong-type", "remove the quotes: true"),
        (r#"{ "briefing": { "game_name": §21 } }"#, "wrong-type", "\"21\""),
        (r#"{ "briefing": { "player_mode": §"Solo" } }"#, "unknown-value", "Letter case"),
        (r#"{ "briefing": { "player_mode": §"duel" } }"#, "unknown-value", "`competitive`, `team`"),
        (r#"{ "briefing": { "player_mode": §2 } }"#, "wrong-type", "`competitive`, `team`"),
        (r#"{ "defs": { "a": §0.5 } }"#, "wrong-type", "a fraction"),
        (r#"{ "defs": { "a": [1, §{}] } }"#, "wrong-type", "an expression"),
        (r#"{ "content": { "cards": [{ "id": §[] }] } }"#, "wrong-type", "expected text"),
        (r#"{ "content": { "cards": [§"a"] } }"#, "wrong-type", "expected an object"),
        (r#"{ "content": { "cards": §{ "a": {}, "b": {} } } }"#, "wrong-type", "expected a list"),
        (r#"{ "content": { "cards": [{ "id": "a", "behaviours": §"Fast" }] } }"#, "wrong-type", "`[ ]`"),
        (r#"{ "flow": { "setup": [§"draw"] } }"#, "wrong-type", "expected an effect"),
        (r#"{ "flow": { "setup": { "do": §true } } }"#, "wrong-type", "expected text"),
        (r#"{ "flow": { "phases": [§7] } }"#, "wrong-type", "expected an object"),
    ]);
}

#[test]
fn merging() {
    check(&[
        (r#"{ "content": { "cards": [{ "id": "a" }, { "id": §"a" }] } }"#, "duplicate-id", "card `a`"),
        (r#"{ "flow": { "phases": [{ "id": "a", "phases": [{ "id": §"a" }] }] } }"#, "duplicate-id", "phase `a`"),
        (r#"{ "defs": { "f(a)": 1, §"f(b)": 2 } }"#, "duplicate-id", "def `f`"),
        (r#"{ "content": { "cards": [{ "id": §"a", "remove": true }] } }"#, "unknown-id", "to remove"),
        (r#"{ "content": { "cards": [{ "id": "a", "remove": §1 }] } }"#, "wrong-type", "true or false"),
        (r#"{ "topology": { "zones": [{ "id": "a", "replaces": §"b" }] } }"#, "unknown-id", "to replace"),
        (r#"{ "tables": { §"gone": null } }"#, "unknown-id", "no table `gone`"),
        (r#"{ "rules": §{ "append": [] } }"#, "wrong-type", "merges by id"),
        (r#"{ "flow": { "phases": [{ "id": "main" }, { "id": "b", "after": §"mian" }] } }"#, "unknown-id", "`main`"),
        (
            r#"{ "flow": { "phases": [{ "id": "a", "after": §"b" }, { "id": "b", "after": "a" }] } }"#,
            "phase-cycle",
            "itself",
        ),
        (
            r#"{ "flow": { "phases": [{ "id": "a", "after": §"b", "phases": [{ "id": "b" }] }] } }"#,
            "phase-cycle",
            "itself",
        ),
        (r#"{ "flow": { "phases": [{ "id": "a", "before": "b", "after": §"c" }] } }"#, "conflicting-keys", "both"),
    ]);
}

#[test]
fn files_and_versions() {
    check(&[
        (r#"{ "include": [§"std:deck53"] }"#, "unknown-part", "`std:deck52`"),
        (r#"{ "include": [§"std:tactics"] }"#, "unknown-part", "briefing.mechanic"),
        (r#"{ "include": [§"deck52"] }"#, "missing-file", "`std:deck52`"),
        (
            r#"{ "include": [§"lost.json"], "content": { "decks": [{ "id": "from_lost" }] } }"#,
            "missing-file",
            "lost.json",
        ),
        (r#"{ "include": §"std:deck52" }"#, "wrong-type", "a list"),
        (r#"{ "include": [§"game.json"] }"#, "include-cycle", "game.json -> game.json"),
        (r#"{ "include": [§"../game.json"] }"#, "outside-folder", "relative path"),
        (r#"{ "include": [§"a/../../game.json"] }"#, "outside-folder", "relative path"),
        (r#"{ "include": [§"..\\game.json"] }"#, "outside-folder", "relative path"),
        (r#"{ "include": [§"/game.json"] }"#, "outside-folder", "relative path"),
        (r#"{ "include": [§"C:\\game.json"] }"#, "outside-folder", "relative path"),
        (r#"{ "flow": { "setup": { "do": "script", "file": §"../a.rhai" } } }"#, "outside-folder", "a.rhai"),
        (r#"{ "flow": { "setup": { "do": "script", "file": §"a.rhai" } } }"#, "missing-file", "a.rhai"),
        (r#"{ "flow": { "setup": { "do": "script", "code": "", §"file": "a" } } }"#, "conflicting-keys", "both"),
        (r#"{ "novel": 1, "novel": 2, "schema_version": §"0.10", "include": ["x"] }"#, "newer-version", "0.10"),
        (r#"{ "schema_version": §2 }"#, "newer-version", "up to 0.1"),
        (r#"{ "schema_version": §0.1 }"#, "wrong-type", "\"0.1\""),
        (r#"{ "schema_version": §"first" }"#, "unknown-value", "\"0.1\""),
    ]);
}

#[test]
fn old_zone_forms() {
    for (keys, code, words) in [
        (r#""visibility": §["all"]"#, "old-form", r#""visibility": "public""#),
        (r#""visibility": §[]"#, "old-form", r#""visibility": "hidden""#),
        (r#""access": §["owner"]"#, "old-form", r#""access": "owner""#),
        (r#""access": §["none"]"#, "old-form", r#""access": "none""#),
        (r#""access": §["owner", "all"]"#, "wrong-type", "`all`, `owner`, `none`"),
        (r#"§"initial": []"#, "old-form", "flow.setup"),
        (r#"§"initial": ["a"]"#, "zone-initial", "flow.setup"),
        (
            r#"§"rules": { "refill": { "from": "b", "to": 5 } }"#,
            "old-form",
            r#""auto_refill_from": "b", "auto_refill_to": 5"#,
        ),
        (r#"§"rules": { "refill": "b", "max_cards": 5 }"#, "old-form", r#""auto_refill_from": "b", "max_cards": 5"#),
    ] {
        check(&[(&format!(r#"{{ "topology": {{ "zones": [{{ "id": "a", {keys} }}] }} }}"#), code, words)]);
    }
}

#[test]
fn old_zone_forms_mean_the_same_as_the_new() {
    let game = |keys| load_text(&format!(r#"{{ "topology": {{ "zones": [{{ "id": "a", {keys} }}] }} }}"#));
    let old =
        game(r#""visibility": ["all"], "access": [], "initial": [], "rules": { "refill": { "from": "b", "to": 5 } }"#);
    let new = game(r#""visibility": "public", "access": "none", "auto_refill_from": "b", "auto_refill_to": 5"#);
    assert_eq!(old.to_standalone_json(), new.to_standalone_json());
}

#[test]
fn limits() {
    let nested = |depth| format!(r#"{{ "defs": {{ "a": {}{} }} }}"#, "[".repeat(depth), "]".repeat(depth));
    assert_eq!(load_text(&nested(99)).faults, []);
    assert_eq!(only_fault(&load_text(&nested(100))).code, "too-deep");
    assert_eq!(only_fault(&load_text(&nested(100_000))).code, "too-deep");
    assert_eq!(only_fault(&load_text(&" ".repeat((8 << 20) + 1))).code, "too-large");

    let phases = |count, phase: fn(usize) -> String| {
        let list: Vec<String> = (1..=count).map(phase).collect();
        load_text(&format!(r#"{{ "flow": {{ "phases": [{{ "id": "in0" }}, {}] }} }}"#, list.join(",")))
    };
    assert_eq!(only_fault(&phases(1000, |n| format!(r#"{{ "id": "p{n}" }}"#))).code, "too-large");
    let chained = |n| format!(r#"{{ "id": "p{n}", "after": "in{}", "phases": [{{ "id": "in{n}" }}] }}"#, n - 1);
    assert_eq!(only_fault(&phases(40, chained)).code, "too-deep");
}
