//! What a game's rules mention, judged by their words alone. It may find too much, and never too little.

use crate::{Node, NodeKind};
use std::collections::HashSet;

/// The keys whose texts are for people to read.
const PROSE: [&str; 4] = ["name", "description", "reason", "id"];
/// The keys whose texts are for people too, but for the expressions in braces.
const TEMPLATES: [&str; 4] = ["text", "log", "prompt", "label"];
/// The sections that hold no rules, or whose entries a caller adds one by one.
const NOT_RULES: [&str; 4] = ["briefing", "content", "display", "card_logic"];
const LOGIC_OF_CARD: [&str; 3] = ["abilities", "rules", "computed_attributes"];

#[derive(Default)]
pub struct Mentions<'a> {
    /// Every expression, script and name.
    pub texts: Vec<&'a str>,
    /// Those of the texts that are scripts.
    pub scripts: Vec<&'a str>,
    /// Every word, whole text and part in quotes, and every key of a table.
    words: HashSet<&'a str>,
    properties: HashSet<&'a str>,
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The words of an expression or a script.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_in_word(letter)).filter(|word| !word.is_empty())
}

impl<'a> Mentions<'a> {
    /// Those of the rules that are on no card. Texts at which `counts` is false are passed over.
    pub fn of_rules(game: &'a Node, counts: &dyn Fn(&Node) -> bool) -> Self {
        let mut mentions = Mentions::default();
        for (key, section) in game.members().into_iter().flatten() {
            match key.as_str() {
                // Their keys are the author's own, so one may be called `name`.
                "defs" | "params" | "tables" => {
                    for entry in section.members().into_iter().flat_map(|entries| entries.values()) {
                        mentions.add(entry, counts);
                    }
                    if **key == "tables" {
                        mentions.add_keys(section);
                    }
                }
                other if NOT_RULES.contains(&other) => {}
                _ => mentions.add(section, counts),
            }
        }
        mentions
    }

    /// Those of every rule, on cards too.
    pub fn of_game(game: &'a Node, counts: &dyn Fn(&Node) -> bool) -> Self {
        let mut mentions = Self::of_rules(game, counts);
        game.entries("content", "cards").iter().for_each(|card| mentions.add_logic_of(card));
        mentions
    }

    pub fn add_logic_of(&mut self, card: &'a Node) {
        LOGIC_OF_CARD.into_iter().filter_map(|key| card.get(key)).for_each(|logic| self.add(logic, &|_| true));
        // These read the card's other fields by their bare names.
        let computed = card.get("computed_attributes").and_then(Node::members).into_iter().flatten();
        self.properties.extend(computed.filter_map(|(_, expression)| expression.as_str()).flat_map(words));
    }

    pub fn add(&mut self, node: &'a Node, counts: &dyn Fn(&Node) -> bool) {
        match &node.kind {
            NodeKind::String(text) if counts(node) => self.add_text(text),
            NodeKind::Array(items) => items.iter().for_each(|item| self.add(item, counts)),
            NodeKind::Object(members) => {
                for (key, value) in members {
                    match (key.as_str(), value.as_str().filter(|_| counts(value))) {
                        // A field's list of symbols declares them.
                        ("values", _) if node.get("id").is_some() => {}
                        (key, Some(_)) if PROSE.contains(&key) => {}
                        (key, Some(text)) if TEMPLATES.contains(&key) => {
                            let inside = text.find('{').zip(text.rfind('}')).and_then(|(from, to)| text.get(from..to));
                            inside.into_iter().for_each(|inside| self.add_text(inside));
                        }
                        ("code", _) if counts(value) => {
                            for line in
                                value.items().unwrap_or(std::slice::from_ref(value)).iter().filter_map(Node::as_str)
                            {
                                self.scripts.push(line);
                                self.add_text(line);
                            }
                        }
                        ("modify", Some(property)) => {
                            self.properties.insert(property);
                            self.add_text(property);
                        }
                        _ => self.add(value, counts),
                    }
                }
            }
            _ => {}
        }
    }

    pub fn add_text(&mut self, text: &'a str) {
        self.texts.push(text);
        self.words.insert(text.trim());
        self.words.extend(words(text));
        for quote in ['\'', '"', '`'] {
            self.words.extend(text.split(quote));
        }
        self.properties.extend(text.split('.').skip(1).filter_map(|rest| words(rest).next()));
    }

    fn add_keys(&mut self, node: &'a Node) {
        for (key, value) in node.members().into_iter().flatten() {
            self.words.insert(key);
            self.add_keys(value);
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.words.contains(name)
    }

    /// Whether something is asked for this property, as in `card.power`.
    pub fn reads(&self, property: &str) -> bool {
        self.properties.contains(property)
    }

    pub fn words(&self) -> impl Iterator<Item = &'a str> {
        self.words.iter().copied()
    }
}

/// The fields that a game's display hints name.
pub fn hinted_fields(game: &Node) -> HashSet<&str> {
    let Some(display) = game.get("display") else { return HashSet::new() };
    let looks = |key| display.get(key).and_then(Node::members).into_iter().flatten();
    let faces = looks("types").chain(looks("cards")).filter_map(|(_, look)| look.get("face")?.items()).flatten();
    let named = (looks("trackers").filter_map(|(_, look)| look.get("reduces")))
        .chain(looks("zones").flat_map(|(_, look)| ["group_by", "total"].map(|key| look.get(key))).flatten())
        .chain(display.get("colour_by"));
    faces.chain(named).filter_map(Node::as_str).chain(looks("fields").map(|(id, _)| id.as_str())).collect()
}
