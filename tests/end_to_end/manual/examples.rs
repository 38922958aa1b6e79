//! Goes through each page from top to bottom in an empty folder, as a reader would, and tries every example.

use super::checks::{Check, Checks, Game, Kind, fixture, parse_json};
use super::commands::{check_mention, run_block, run_line};
use super::page::{Page, Row};
use super::{assert_none, assert_one};
use crate::end_to_end::support::{Desk, ROOT};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

struct Reader {
    desk: Desk,
    checks: Checks,
    /// The files that the page has had the reader save.
    saved: Vec<String>,
    /// A file has been saved or changed since the last command.
    has_untried_file: bool,
    /// The examples so far, each with the part of a game that it makes.
    earlier: Vec<(String, Value)>,
}

fn faults_of(page: &Page, checks: Checks) -> Vec<String> {
    let mut reader = Reader::new(checks);
    let mut faults = Vec::new();
    let mut note = |example: &str, outcome: Result<(), String>| {
        let start = example.lines().next().unwrap_or_default();
        faults.extend(outcome.err().map(|fault| format!("{}: {start}\n{fault}", page.path)));
    };
    let is_tried_here = reader.checks.elsewhere.is_none();
    for block in page.blocks().filter(|_| is_tried_here) {
        match block.language.as_str() {
            "sh" | "console" => {
                note(&block.text, run_block(&reader.desk, &mut reader.checks, &block.language, &block.text));
                reader.has_untried_file = false;
            }
            "diff" => note(&block.text, reader.edit(&block.text)),
            // The library's crate includes this page, so these are its documentation tests.
            "rust" if page.name() == "library" => {}
            language => block.examples().iter().for_each(|example| note(example, reader.try_out(language, example))),
        }
    }
    // `expressions.rs` tries the rows that have an expression and its value.
    for row in page.rows().filter(|row| row.cell("Card text").is_some() && row.cell("Value").is_none()) {
        let script = row.cell("Script").map_or("", |cell| &cell.text);
        let example = format!("// {}\n{script}", row.cell("Card text").unwrap().text);
        note(&example, reader.try_out("rhai", &example));
    }
    for code in page.sections.iter().flat_map(|section| &section.code).chain(page.rows().flat_map(Row::code)) {
        note(code, check_mention(&reader.desk, code));
    }
    if reader.has_untried_file {
        note("its last file", Err("no command follows it".to_owned()));
    }
    for key in reader.checks.unused() {
        note(key, Err("this check fits no example".to_owned()));
    }
    faults
}

impl Reader {
    fn new(checks: Checks) -> Reader {
        let desk = Desk::new();
        let first_block = |page: &str| Page::read(page).blocks().next().unwrap().text.clone();
        desk.write("snow/game.json", first_block("docs/format.md"));
        desk.write("snow/known.json", fixture("snow.json").unwrap());
        desk.write("practice/game.json", first_block("docs/recipes.md"));
        if let Some((from, to)) = &checks.folder {
            copy_folder(&Path::new(ROOT).join(from), &desk.path(to));
        }
        Reader { desk, checks, saved: Vec::new(), has_untried_file: false, earlier: Vec::new() }
    }

    fn try_out(&mut self, language: &str, example: &str) -> Result<(), String> {
        let first_line = example.lines().next().unwrap_or_default();
        if let Some(file) = first_line.strip_prefix("// ").filter(|file| file.ends_with(".json")) {
            self.desk.write(file, example);
            self.saved.push(file.to_owned());
            self.earlier.push((example.to_owned(), parse_json(example)?));
            self.has_untried_file = true;
            return Ok(());
        }
        let check = self.checks.find(example)?.ok_or("it has no check: add one in tests/end_to_end/manual/checks")?;
        if check.elsewhere.is_some() {
            return Ok(());
        }
        if let Some((file, command)) = &check.save_and_run {
            self.desk.write(file, example);
            return run_line(&self.desk, &mut Checks::default(), command, "");
        }
        let value = match language {
            "json" | "jsonc" if is_keys_alone(example) => parse_json(&format!("{{{example}\n}}"))?,
            "json" | "jsonc" => parse_json(example)?,
            _ => example.into(),
        };
        let kind = check.kind.unwrap_or(if language == "rhai" { Kind::Script } else { Kind::by_shape(&value) });
        let mut record = check.record();
        if kind == Kind::Arrange {
            record["steps"][0]["arrange"] = value["arrange"].clone();
        }
        let part = kind.place(value);
        self.earlier.push((example.to_owned(), part.clone()));
        self.play(&check, part, &record)
    }

    /// Adds a part to the check's game, and requires that the record tells the game with it from the game without.
    fn play(&self, check: &Check, part: Value, record: &Value) -> Result<(), String> {
        let game = check.game.as_ref().unwrap_or(&self.checks.game);
        let (folder, mut files) = match game {
            Game::Snow => ("snow", vec!["known.json".to_owned()]),
            Game::Practice => ("practice", vec!["game.json".to_owned()]),
            Game::Alone => ("alone", Vec::new()),
            Game::Folder(folder) => {
                copy_folder(&Path::new(ROOT).join(folder), &self.desk.path(folder));
                (folder.as_str(), vec!["game.json".to_owned()])
            }
        };
        for (file, contents) in &check.files {
            self.desk.write(&format!("{folder}/{file}"), contents.as_str().map_or(contents.to_string(), str::to_owned));
        }
        let earlier = |key: &String| self.earlier.iter().find(|(text, _)| text.contains(key)).unwrap().1.clone();
        for part in check.after.iter().map(earlier).chain([check.with.clone().into(), part]) {
            files.push(format!("part{}.json", files.len()));
            self.desk.write(&format!("{folder}/{}", files.last().unwrap()), format!("{part:#}"));
        }
        let (with, without) = (&format!("{folder}/with.json"), &format!("{folder}/without.json"));
        self.desk.write(with, json!({ "include": files }));
        self.desk.write(without, json!({ "include": files[..files.len() - 1] }));
        self.desk.write("with.record", format!("{record:#}"));
        self.desk.write("without.record", check.record());

        let passes = self.run(&["validate", with])?;
        if let Some(file) = files.last().filter(|file| passes.contains(*file)) {
            return Err(format!("the example, in {file}, gets a warning:\n{passes}"));
        }
        if matches!(game, Game::Practice | Game::Alone) {
            let smoke = self.run(&["smoke", with, "--games", "10", "--max-decisions", "5000", "--threads", "1"])?;
            smoke.contains(" 0 capped").then_some(()).ok_or(format!("some games never end:\n{smoke}"))?;
        }
        if check.only_valid.is_some() {
            return Ok(());
        }
        let shows_it = |game: &str, record: &str| match (&check.fails, self.run(&["replay", record, "--game", game])) {
            (Some(code), Err(printed)) if printed.contains(code) => Ok(()),
            (Some(code), _) => Err(format!("the record should fail with {code}")),
            (None, Ok(log)) if check.logs.iter().all(|text| log.contains(text)) => Ok(()),
            (None, Ok(log)) => Err(format!("the log lacks {:?}:\n{log}", check.logs)),
            (None, Err(printed)) => Err(printed),
        };
        shows_it(with, "with.record")?;
        match shows_it(without, "without.record") {
            Ok(()) => Err("its check passes without it too".to_owned()),
            Err(_) => Ok(()),
        }
    }

    /// What a command printed, which is an error if it failed.
    fn run(&self, arguments: &[&str]) -> Result<String, String> {
        let output = self.desk.run(arguments);
        let printed = format!("{}{}", output.stdout, output.stderr);
        if output.code == Some(0) { Ok(printed) } else { Err(printed) }
    }

    /// Makes a diff's change, at the one place in the saved files that it fits.
    fn edit(&mut self, diff: &str) -> Result<(), String> {
        let side = |other: char| -> String {
            diff.lines().filter(|line| !line.starts_with(other)).flat_map(|line| [&line[1..], "\n"]).collect()
        };
        let (old, new) = (side('+'), side('-'));
        let places = |file| std::iter::repeat_n(file, self.desk.read(file).matches(&old).count());
        let [file] = self.saved.iter().flat_map(|file| places(file.as_str())).collect::<Vec<_>>()[..] else {
            return Err("the change does not fit exactly one place".to_owned());
        };
        self.desk.write(file, self.desk.read(file).replace(&old, &new));
        self.has_untried_file = true;
        Ok(())
    }
}

/// Whether JSON is the inside of an object, without its braces.
fn is_keys_alone(example: &str) -> bool {
    example.lines().find(|line| !line.starts_with("//")).is_some_and(|line| line.starts_with('"'))
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

#[test]
fn every_example_does_what_its_page_says() {
    let pages = Page::all();
    let faults = std::thread::scope(|scope| {
        let readers: Vec<_> =
            pages.iter().map(|page| scope.spawn(|| faults_of(page, Checks::of(page.name())))).collect();
        readers.into_iter().flat_map(|reader| reader.join().unwrap()).collect::<Vec<_>>()
    });
    assert_none(&faults);
}

fn trial(language: &str, block: &str, checks: Value) -> Vec<String> {
    let page = Page::parse("docs/trial.md", &format!("```{language}\n{block}\n```"));
    faults_of(&page, Checks::parse(&json!({ "checks": checks }).to_string()))
}

#[test]
fn an_example_that_is_wrong_or_unchecked_is_a_fault() {
    let hit = |keys: &str| format!("// \"Hit for 2.\"\n{{ \"do\": \"hit\", {keys} }}");
    let (right, checked) = (hit("\"amount\": 2"), json!({ "Hit for": ["play sample", ["opponent.warmth == 10"]] }));
    assert_none(&trial("jsonc", &right, checked.clone()));
    assert_one(&trial("jsonc", &hit("\"amount\": 3"), checked.clone()), "opponent.warmth == 10");
    assert_one(&trial("jsonc", &hit("\"amount\": 2, \"at\": 1"), checked.clone()), "`at`");
    assert_one(
        &trial("jsonc", &format!("{right}\n\n// \"Draw.\"\n{{ \"do\": \"draw\" }}"), checked.clone()),
        "no check",
    );
    assert_one(&trial("jsonc", &right, json!({ "Hit for": ["play sample", ["warmth == 12"]] })), "without it too");
    assert_one(&trial("jsonc", "// snow/more.json\n{}", json!({})), "no command follows");
    assert_one(&trial("python", "draw()", json!({})), "no check");
    assert_one(&trial("sh", "cardwright games", checked), "fits no example");
}

#[test]
fn a_command_or_an_edit_that_is_wrong_is_a_fault() {
    assert_none(&trial("console", "$ cardwright validate snow\nok: Snowball Fight is valid", json!({})));
    assert_one(&trial("console", "$ cardwright validate snow\nok: Snow is valid", json!({})), "did not print");
    assert_one(&trial("console", "$ cardwright validate snow\nerror: no", json!({})), "should exit with 1");
    assert_one(&trial("sh", "cardwright games && cardwright smoke snow --fast", json!({})), "should exit with 0");
    assert_one(&trial("sh", "cardwright serve --fast", json!({})), "should exit with 0");
    assert_one(&trial("sh", "make all", json!({})), "cannot be run");
    assert_one(&trial("diff", "-old\n+new", json!({})), "does not fit");
    for mention in ["Try `cardwright smoke GAME --fast`.", "Try `cardwright puff`."] {
        assert_one(&faults_of(&Page::parse("docs/trial.md", mention), Checks::default()), "no such command");
    }
}
