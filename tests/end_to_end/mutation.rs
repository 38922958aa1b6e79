//! Seeded changes to the built-in games and their records. Whatever they come to, `validate`, `smoke` and `test` end,
//! do not panic, and say what is wrong in a way that can be shown.
//!
//! `MUTANTS=5000 cargo test --test end_to_end mutants -- --nocapture` makes a longer run. `FIRST_MUTANT` moves its start.

use super::support::ROOT;
use cardwright_engine::Rng;
use cardwright_format::{Diagnostic, Document, MemoryFiles, read_json};
use cardwright_playtest::{Batch, Control, Error, Rulebook, Setup, check_files, smoke};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, thread};

const MUTANTS: u64 = 150;
/// Far more than any mutant takes, even on a busy machine.
const HANG: Duration = Duration::from_secs(300);
const NUMBERS: [i64; 10] = [0, 1, 2, -1, 7, 64, 4097, 1 << 32, 1 << 53, -(1 << 53)];
/// Words of expressions that can stand for each other.
const ALIKE: [&[&str]; 9] = [
    &["+", "-", "*", "/", "%"],
    &["==", "!=", "<", "<=", ">", ">="],
    &["&&", "||"],
    &["me", "opponent", "active", "none"],
    &["players", "opponents", "seats"],
    &["any", "all"],
    &["first", "last", "top", "bottom", "oldest"],
    &["min", "max", "sum"],
    &["true", "false"],
];

/// A game's files by their paths in its folder.
type Folder = BTreeMap<String, Vec<u8>>;

fn read_folder(root: &Path, folder: &Path, files: &mut Folder) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            read_folder(root, &path, files);
        } else {
            let name = path.strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/");
            files.insert(name, fs::read(&path).unwrap());
        }
    }
}

fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.below(items.len())]
}

/// The pointer of every value, with the key that it or its list is under.
fn places(value: &Value, at: &str, key: &str, found: &mut Vec<(String, String)>) {
    found.push((at.to_owned(), key.to_owned()));
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        places(item, &format!("{at}/{index}"), key, found);
    }
    for (key, member) in value.as_object().into_iter().flatten().filter(|(key, _)| !key.contains(['/', '~'])) {
        // Words for people decide nothing.
        if !["name", "description", "display", "briefing"].contains(&key.as_str()) {
            places(member, &format!("{at}/{key}"), key, found);
        }
    }
}

/// Changes one word or number of an expression, a move or a sentence for another of its kind.
fn reword(text: &str, rng: &mut Rng) -> Option<String> {
    let kind = |letter: char| (letter.is_alphanumeric() || letter == '_', "<>=!&|+-*/%".contains(letter));
    let letters = Vec::from_iter(text.chars());
    let mut words = Vec::from_iter(letters.chunk_by(|a, b| kind(*a) == kind(*b)).map(String::from_iter));
    let mut options = Vec::new();
    for (position, word) in words.iter().enumerate() {
        options.extend(word.parse::<i64>().ok().map(|_| (position, pick(rng, &NUMBERS).to_string())));
        let alike = ALIKE.iter().find(|alike| alike.contains(&word.as_str()));
        options.extend(alike.map(|alike| (position, (*pick(rng, alike)).to_owned())));
    }
    let (position, word) = options.get(rng.below(options.len()))?.clone();
    words[position] = word;
    Some(words.concat())
}

/// Makes one change, mostly of a kind that keeps the file's shape.
fn mutate(tree: &mut Value, rng: &mut Rng) {
    let mut all = Vec::new();
    places(tree, "", "", &mut all);
    let (place, key) = pick(rng, &all);
    let old = tree.pointer(place).unwrap();
    let values = |same_key: bool| {
        let values =
            all.iter().filter(|other| !same_key || other.1 == *key).map(|other| tree.pointer(&other.0).unwrap());
        Vec::from_iter(values.filter(|other| !same_key || other.is_array() == old.is_array()))
    };
    let (cousin, stranger) = ((*pick(rng, &values(true))).clone(), (*pick(rng, &values(false))).clone());
    let new = match (old.clone(), rng.below(10)) {
        (_, 0) => stranger,
        (Value::Number(_), _) => json!(pick(rng, &NUMBERS)),
        (Value::Bool(truth), _) => json!(!truth),
        (Value::String(text), 1..7) => reword(&text, rng).map_or(cousin, Value::from),
        (Value::Array(mut items), choice) if !items.is_empty() => {
            let (one, other) = (rng.below(items.len()), rng.below(items.len()));
            match choice {
                1..4 => drop(items.remove(one)),
                4..7 => items.swap(one, other),
                _ => items.insert(other, items[one].clone()),
            }
            items.into()
        }
        (Value::Object(mut members), 1..5) if !members.is_empty() => {
            let key = members.keys().nth(rng.below(members.len())).unwrap().clone();
            members.shift_remove(&key);
            members.into()
        }
        (Value::Object(mut members), 5..8) => {
            let borrowed = cousin.as_object().into_iter().flatten().filter(|(key, _)| *key != "id" && *key != "do");
            members.extend(borrowed.filter(|_| rng.below(2) == 0).map(|(key, value)| (key.clone(), value.clone())));
            members.into()
        }
        _ => cousin,
    };
    *tree.pointer_mut(place).unwrap() = new;
}

fn mutate_file(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let mut tree = read_json("", bytes).0.unwrap().to_json();
    (0..=rng.below(3)).for_each(|_| mutate(&mut tree, rng));
    *bytes = format!("{tree:#}").into_bytes();
}

fn check_shown(diagnostic: &Diagnostic) {
    let text = diagnostic.render(false);
    assert!(!diagnostic.file.is_empty() && !text.contains("a fault in Cardwright"), "{text}");
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Refused,
    FailedInPlay,
    Played,
}

fn try_mutant(mut files: Folder, number: u64) -> Fate {
    let mut rng = Rng::new(number, 0);
    let is_part = |path: &&String| path.ends_with(".json") && !path.starts_with("strategies/");
    let (records, parts): (Vec<_>, Vec<_>) =
        files.keys().filter(is_part).cloned().partition(|path| path.starts_with("tests/"));
    mutate_file(files.get_mut(pick(&mut rng, &parts)).unwrap(), &mut rng);

    // Each record compiles the game anew, so two must do: one as it is, and one changed.
    let record = read_json("", &files[pick(&mut rng, &records)]).0.unwrap().to_json();
    let bytes = record.as_array().map_or(&record, |all| pick(&mut rng, all)).to_string().into_bytes();
    let mut records = [(); 2].map(|()| Document { name: "record.json".to_owned(), bytes: bytes.clone() });
    mutate_file(&mut records[1].bytes, &mut rng);

    let rulebook = match Rulebook::load(&MemoryFiles::from_iter(files), "game.json") {
        Ok(rulebook) => rulebook,
        Err(Error::Faults(diagnostics)) if !diagnostics.is_empty() => {
            diagnostics.iter().for_each(check_shown);
            return Fate::Refused;
        }
        Err(error) => panic!("refused for no reason in the files: {error}"),
    };
    rulebook.warnings().iter().for_each(check_shown);
    check_files(&rulebook, &records).iter().flat_map(|verdict| &verdict.diagnostics).for_each(check_shown);
    let batch = Batch { games: 2, seed: number, max_decisions: 80, threads: Some(1) };
    let control = Control::NONE;
    let report = smoke(&rulebook, &Setup::default(), &[], &batch, control).unwrap();
    report.causes.iter().for_each(|cause| check_shown(&cause.diagnostic));
    if report.causes.is_empty() { Fate::Played } else { Fate::FailedInPlay }
}

#[test]
fn mutants_never_panic_or_hang() {
    let mut games = Vec::new();
    for name in cardwright::Game::builtin_names() {
        let (root, mut files) = (Path::new(ROOT).join("games").join(name), Folder::new());
        read_folder(&root, &root, &mut files);
        games.push((name, files));
    }
    let setting = |name| env::var(name).ok().map(|text| text.parse::<u64>().expect("a whole number"));
    let (first, count) = (setting("FIRST_MUTANT").unwrap_or(0), setting("MUTANTS").unwrap_or(MUTANTS));
    let (mut fates, mut broken) = (BTreeMap::<Fate, u64>::new(), Vec::new());
    for number in first..first + count {
        let ((name, files), (sender, receiver)) = (games[number as usize % games.len()].clone(), mpsc::channel());
        // A panic and a stack overflow both name the thread.
        let thread = thread::Builder::new().name(format!("mutant {number} of {name}"));
        thread.spawn(move || sender.send(try_mutant(files, number))).unwrap();
        match receiver.recv_timeout(HANG) {
            Ok(fate) => *fates.entry(fate).or_default() += 1,
            Err(mpsc::RecvTimeoutError::Disconnected) => broken.push(number),
            Err(mpsc::RecvTimeoutError::Timeout) => panic!("mutant {number} of {name} hangs"),
        }
    }
    println!("{fates:?}");
    assert!(broken.is_empty(), "these mutants panic: {broken:?}");
    if count >= MUTANTS {
        assert!(fates.len() == 3 && fates[&Fate::Refused] < count * 3 / 4, "too few mutants get far: {fates:?}");
    }
}
