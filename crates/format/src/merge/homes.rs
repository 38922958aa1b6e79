//! Finds where a key belongs that was written in the wrong place.

use super::{Shape, Struct};
use std::sync::LazyLock;

/// A key of more kinds of object than this, such as `id`, says nothing of where it was meant to be.
const MOST_HOMES: usize = 3;

/// A kind of object, and the shortest way to one from the top of a file.
struct Home {
    kind: Struct,
    parent: Option<Struct>,
    path: String,
    is_entry: bool,
}

static HOMES: LazyLock<Vec<Home>> = LazyLock::new(|| {
    let mut homes = vec![Home { kind: Struct::Definition, parent: None, path: String::new(), is_entry: false }];
    let mut next = 0;
    while let Some(Home { kind: parent, path, .. }) = homes.get(next) {
        let (parent, path) = (*parent, path.clone());
        for key in parent.keys() {
            let (kind, is_entry) = match parent.shape(key) {
                Shape::Struct(kind) => (kind, false),
                Shape::ById(kind) | Shape::Map(&Shape::Struct(kind)) => (kind, true),
                Shape::Phases => (Struct::Phase, true),
                Shape::Named(names) if let Shape::Struct(kind) = names.shape() => (kind, true),
                _ => continue,
            };
            if homes.iter().all(|home| home.kind != kind) {
                let path = if path.is_empty() { (*key).to_owned() } else { format!("{path}.{key}") };
                homes.push(Home { kind, parent: Some(parent), path, is_entry });
            }
        }
        next += 1;
    }
    homes
});

impl Home {
    fn in_words(&self) -> String {
        match self.kind {
            Struct::Definition => "at the top level of the file".to_owned(),
            Struct::Action => "in an action".to_owned(),
            Struct::Rule => "in a rule".to_owned(),
            Struct::Limit => "in an action's `limit`".to_owned(),
            _ if self.is_entry => format!("in an entry of `{}`", self.path),
            _ => format!("in `{}`", self.path),
        }
    }
}

/// A hint for a key that an object with the `known` keys lacks, if other objects of a game have it.
pub(crate) fn where_it_belongs(key: &str, known: &[&str]) -> Option<String> {
    let here = HOMES.iter().find(|home| home.kind.keys() == known)?;
    let mut homes = Vec::from_iter(HOMES.iter().filter(|home| home.kind.keys().contains(&key)));
    // The likeliest slip is a brace too early or too late.
    let is_near = |home: &&Home| home.parent == Some(here.kind) || Some(home.kind) == here.parent;
    if homes.iter().any(is_near) {
        homes.retain(is_near);
    }
    if (1..=MOST_HOMES).contains(&homes.len()) {
        let places = Vec::from_iter(homes.iter().map(|home| home.in_words()));
        let or_field = if here.kind == Struct::Card { "; a card's fields go in its `attributes`" } else { "" };
        return Some(format!("`{key}` belongs {}{or_field}", places.join(", or ")));
    }
    (here.kind == Struct::Card)
        .then(|| format!("if it is a field, write \"attributes\": {{ \"{key}\": … }}; for a note, call it `x-{key}`"))
}
