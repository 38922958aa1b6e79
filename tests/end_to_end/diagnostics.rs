//! Holds `docs/diagnostics.md` to the program: its examples, and its list of codes.

use super::support::{Desk, ROOT};
use cardwright_format::WARNINGS;
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

const PAGE: &str = include_str!("../../docs/diagnostics.md");

/// Words with hyphens in the source that are no codes.
const NOT_CODES: [&str; 5] = ["allow-host", "built-in", "counter-clockwise", "saved-tables", "smoke-failures"];

/// Each fenced block, with the heading that it stands under.
fn blocks() -> Vec<(&'static str, &'static str)> {
    let pieces: Vec<&str> = PAGE.split("```").collect();
    let mut heading = "";
    let block = |pair: &[&'static str]| {
        heading = pair[0].lines().rfind(|line| line.starts_with('#')).unwrap_or(heading);
        (heading.trim_matches(['#', ' ', '`']), pair[1].split_once('\n').unwrap().1)
    };
    pieces.chunks_exact(2).map(block).collect()
}

fn code_spans(text: &str) -> Vec<&str> {
    text.split('`').skip(1).step_by(2).collect()
}

/// The cells of each row of the tables between two headings.
fn rows(from: &str, to: &str) -> Vec<Vec<&'static str>> {
    let part = PAGE.split_once(from).unwrap().1.split(to).next().unwrap();
    part.lines()
        .filter_map(|line| line.strip_prefix("| `")?.strip_suffix(" |"))
        .map(|row| row.split(" | ").collect())
        .collect()
}

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("base.json", blocks().into_iter().find(|block| block.0 == "The examples").unwrap().1);
    desk
}

fn codes(report: &Value) -> Vec<&str> {
    report["diagnostics"].as_array().unwrap().iter().map(|found| found["code"].as_str().unwrap()).collect()
}

#[test]
fn each_example_gives_just_its_code() {
    let desk = desk();
    for (heading, text) in blocks().into_iter().filter(|block| block.0 != "Reading one") {
        desk.write("game.json", text);
        let expected = Vec::from_iter(WARNINGS.contains(&heading).then_some(heading));
        assert_eq!(codes(&desk.json(&["validate", "game.json"], 0)), expected, "{heading}");
        if heading == "unused-tracker" {
            desk.run(&["validate", "game.json"]).prints(blocks()[0].1);
        }
    }
}

#[test]
fn each_example_in_a_table_gives_just_its_code() {
    let mut in_words = Vec::new();
    for row in rows("## Other warnings", "## Errors") {
        let (desk, code, mut spans) = (desk(), row[0].trim_end_matches('`'), code_spans(row[2]));
        let mut call = match spans.first().copied().unwrap_or_default() {
            keys if keys.starts_with('{') => {
                desk.write("game.json", format!("{{ \"include\": [\"base.json\"],{}", &spans.remove(0)[1..]));
                vec!["validate", "game.json"]
            }
            file @ ("cards.csv" | "cards.json") => vec!["cards", file],
            file @ ("deck.txt" | "deck.json") => vec!["deck", file, "--cards", "cards.csv"],
            _ => {
                in_words.push(code);
                continue;
            }
        };
        spans.chunks(2).for_each(|file| desk.write(file[0], file[1].replace('⏎', "\n")));
        call.push("--json");
        let report: Value = serde_json::from_slice(&desk.command(&call).output().unwrap().stdout).unwrap();
        assert_eq!((codes(&report), &report["ok"]), (vec![code], &Value::Bool(true)), "{report:#}");
    }
    // These need a workbook, bytes that are not text, or more than fits in a table.
    let expected = [
        "bad-pseudocode",
        "deck-left-out",
        "outside-folder",
        "date-cell",
        "doubtful-sheet",
        "error-cell",
        "filtered-rows",
        "guessed-encoding",
        "sheet-left-out",
        "unknown-version",
        "unknown-action",
        "unknown-format",
        "unused-chance",
    ];
    assert_eq!(in_words, expected);
}

/// The strings in the program that are codes, and those of them that are given as warnings.
fn search(folder: &Path, all: &mut BTreeSet<String>, warnings: &mut BTreeSet<String>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_str().unwrap();
        // A balance report has findings, the server's guard has HTTP headers, and the ODS reader has XML's names.
        if ["tests", "tests.rs", "balance", "guard.rs", "ods.rs", "node_modules", "silence.rs"].contains(&name) {
            continue;
        } else if path.is_dir() {
            search(&path, all, warnings);
        } else if name.ends_with(".rs") {
            let text = fs::read_to_string(&path).unwrap();
            let pieces: Vec<&str> = text.split("#[cfg(test)]\nmod tests {").next().unwrap().split('"').collect();
            for (before, word) in pieces.iter().map(|piece| piece.trim_end()).zip(&pieces[1..]) {
                let is_warning = ["warning(", "warn("].iter().any(|call| before.ends_with(call));
                let is_given =
                    is_warning || ["error(", "complain(", "failure("].iter().any(|call| before.ends_with(call));
                let is_kebab =
                    word.split('-').all(|part| !part.is_empty() && part.bytes().all(|it| it.is_ascii_lowercase()));
                if is_kebab && (is_given || word.contains('-')) && !NOT_CODES.contains(word) && !word.starts_with("x-")
                {
                    all.insert((*word).to_owned());
                    warnings.extend(is_warning.then(|| (*word).to_owned()));
                }
            }
        }
    }
}

#[test]
fn the_page_has_every_code_and_no_other() {
    let (mut all, mut warnings) = (BTreeSet::new(), BTreeSet::new());
    search(&Path::new(ROOT).join("crates"), &mut all, &mut warnings);
    all.extend(WARNINGS.iter().map(|code| (*code).to_owned()));
    let first_cells =
        |from, to| rows(from, to).into_iter().flat_map(|row| row[0].split(['`', ',', ' '])).filter(|it| !it.is_empty());
    let headings = PAGE.lines().filter_map(|line| line.strip_prefix("### `")?.strip_suffix('`'));
    let listed_warnings: BTreeSet<&str> = first_cells("## Other warnings", "## Errors").chain(headings).collect();
    let listed: BTreeSet<&str> = first_cells("## Errors", "\0").chain(listed_warnings.iter().copied()).collect();
    let all: BTreeSet<&str> = all.iter().map(String::as_str).collect();
    assert_eq!(
        Vec::from_iter(all.symmetric_difference(&listed)),
        [""; 0].iter().collect::<Vec<_>>(),
        "in the source or the page, but not both"
    );
    assert_eq!(listed_warnings, WARNINGS.iter().copied().collect(), "`$ignore_warnings` must know the page's warnings");
    assert_eq!(warnings.iter().find(|code| !WARNINGS.contains(&code.as_str())), None, "this is given as a warning");
}
