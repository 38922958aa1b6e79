//! Seeded damage to a sound game: no panic, every fault can be shown, and what loads cleanly survives a round trip.

use crate::{SAMPLE, load_files, load_text};
use cardwright_format::definition::Verb;
use cardwright_format::read_json;
use serde_json::{Value, json};

/// Xorshift: the cases must be the same everywhere, and need not be very random.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % bound as u64) as usize
    }

    fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}

/// Loads the sample with one file changed, and returns whether it had faults.
fn check(file: usize, bytes: Vec<u8>) -> bool {
    let shown = String::from_utf8_lossy(&bytes).into_owned();
    let mut files = SAMPLE.map(|(path, text)| (path, text.as_bytes().to_vec()));
    files[file].1 = bytes;
    let loaded = load_files(&files);
    let mut faults = loaded.faults.clone();
    assert!(loaded.definition.is_some() || faults.iter().any(|fault| fault.is_error()), "{shown}");
    if faults.is_empty() {
        let json = loaded.to_standalone_json();
        let again = load_text(&json.to_string());
        assert_eq!((again.to_standalone_json(), again.faults), (json, vec![]), "{shown}");
    }
    let abilities = loaded.definition.iter().flat_map(|it| &it.content.cards).flat_map(|card| card.abilities.values());
    for effect in abilities.flat_map(|ability| ability.effect.iter()) {
        if Verb::names().contains(&effect.verb.as_str()) {
            let before = faults.len();
            assert!(effect.builtin(&mut faults).is_some() || faults.len() > before, "{shown}");
        }
    }
    for fault in &faults {
        let text = loaded.sources.locate(fault).render(false);
        assert!(fault.hint.is_some() && !text.contains(|c: char| c.is_control() && c != '\n'), "{text}");
        assert!(!["struct ", "enum ", "variant", "sequence"].iter().any(|word| fault.message.contains(word)), "{text}");
    }
    !faults.is_empty()
}

#[test]
fn damaged_text() {
    let scraps =
        ["\"", "\\", "\\u", "\\ud83c", "{", "}", "[", "]", ",", ":", "”", "\n", "/*", "\u{1b}", "-", "0", "é", "\0"];
    let mut random = Random(1);
    let mut faulty = 0;
    for _ in 0..1000 {
        let file = random.below(2);
        let mut bytes = SAMPLE[file].1.as_bytes().to_vec();
        for _ in 0..=random.below(2) {
            let at = random.below(bytes.len() + 1);
            let end = if random.below(20) == 0 { bytes.len() } else { bytes.len().min(at + random.below(4)) };
            let scrap = if random.below(3) == 0 { "" } else { random.pick(&scraps) };
            bytes.splice(at..end, scrap.bytes());
        }
        faulty += usize::from(check(file, bytes));
    }
    assert!((500..1000).contains(&faulty), "{faulty}");
}

fn pointers(value: &Value, at: &str, found: &mut Vec<String>) {
    found.push(at.to_owned());
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(n, item)| pointers(item, &format!("{at}/{n}"), found))
        }
        Value::Object(members) => members.iter().for_each(|(key, item)| pointers(item, &format!("{at}/{key}"), found)),
        _ => {}
    }
}

#[test]
fn damaged_values() {
    let values =
        [json!(null), json!(true), json!(-1), json!(0.5), json!("row"), json!("crossing"), json!([]), json!({})];
    let keys =
        ["id", "do", "remove", "replaces", "before", "after", "append", "phases", "rules", "file", "efect", "ID"];
    let trees = [0, 1].map(|file| read_json("", SAMPLE[file].1.as_bytes()).0.unwrap().to_json());
    let mut random = Random(2);
    let mut faulty = 0;
    for _ in 0..1500 {
        let file = random.below(2);
        let mut tree = trees[file].clone();
        for _ in 0..=random.below(3) {
            let mut places = Vec::new();
            pointers(&tree, "", &mut places);
            let value = match random.below(2) {
                0 => random.pick(&values).clone(),
                _ => tree.pointer(random.pick(&places).as_str()).unwrap().clone(),
            };
            match (tree.pointer_mut(random.pick(&places).as_str()).unwrap(), random.below(3)) {
                (Value::Object(members), 0) => drop(members.insert(random.pick(&keys).to_string(), value)),
                (Value::Object(members), 1) => members.retain(|_, _| random.below(3) > 0),
                (Value::Array(items), 0) => items.push(value),
                (place, _) => *place = value,
            }
        }
        faulty += usize::from(check(file, tree.to_string().into_bytes()));
    }
    assert!((750..1500).contains(&faulty), "{faulty}");
}
