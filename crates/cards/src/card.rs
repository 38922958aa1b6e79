//! A native card, with the place of each of its values.

use crate::text::{key_of, object, put, scalar};
use cardwright_format::{Members, Name, Node, NodeKind};

/// An entry of a game's `content.cards`.
#[derive(Clone, Debug)]
pub struct Card(Node);

impl Card {
    pub(crate) fn new(node: Node) -> Self {
        Card(node)
    }

    pub fn node(&self) -> &Node {
        &self.0
    }

    pub(crate) fn into_node(self) -> Node {
        self.0
    }

    pub fn id(&self) -> &str {
        self.text("id").unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        self.text("name").unwrap_or(self.id())
    }

    /// The value of one of the native card's own keys, if it is text.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.as_str()
    }

    /// The name, and the names in other languages.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let translations = self.0.get("name_localised").and_then(Node::members).into_iter().flat_map(Members::values);
        std::iter::once(self.name()).chain(translations.filter_map(Node::as_str))
    }

    pub fn is_token(&self) -> bool {
        self.0.get("token").is_some_and(|token| matches!(token.kind, NodeKind::Bool(true)))
    }

    /// Every field, with the attributes and the data beside the card's own keys.
    pub fn fields(&self) -> Vec<(&Name, &Node)> {
        let inside = |key| self.0.get(key).and_then(Node::members).into_iter().flatten();
        let own =
            self.0.members().into_iter().flatten().filter(|(key, _)| !matches!(key.as_str(), "attributes" | "data"));
        let mut fields: Vec<_> = own.chain(inside("attributes")).collect();
        // An attribute may be a value of the data, in the form that the game gave it.
        let bound: Vec<String> = inside("attributes").map(|(key, _)| key_of(key)).collect();
        fields.extend(inside("data").filter(|(key, _)| bound.is_empty() || !bound.contains(&key_of(key))));
        fields
    }

    /// The value of a field, or of a path such as `front.cost`, however it is spelt.
    pub fn get(&self, path: &str) -> Option<&Node> {
        let path = if path == "text" && self.0.get("rules_text").is_some() { "rules_text" } else { path };
        let places = [Some(&self.0), self.0.get("attributes"), self.0.get("data")];
        places.into_iter().find_map(|place| at_path(place?.members()?, path))
    }
}

/// The value of one of the columns that an imported card came from, however it is spelt.
pub fn data_of<'a>(card: &'a Node, path: &str) -> Option<&'a Node> {
    at_path(card.get("data")?.members()?, path)
}

/// The value at a key, or at keys and positions joined by dots.
pub(crate) fn at_path<'a>(members: &'a Members, path: &str) -> Option<&'a Node> {
    fn at_key<'a>(members: &'a Members, key: &str) -> Option<&'a Node> {
        members.get(key).or_else(|| {
            let wanted = key_of(key);
            members.iter().find(|(known, _)| key_of(known) == wanted).map(|(_, value)| value)
        })
    }
    at_key(members, path).or_else(|| {
        let (first, rest) = path.split_once('.')?;
        rest.split('.').try_fold(at_key(members, first)?, |node, step| match &node.kind {
            NodeKind::Array(items) => items.get(step.parse::<usize>().ok()?),
            _ => at_key(node.members()?, step),
        })
    })
}

/// The most room that the families of one game are written out to. The compiler refuses far less.
const MOST_FAMILY_BYTES: usize = 200 << 20;
const BYTES_FOR_VALUE: usize = 200;

/// No member of a family takes more room than this while its `{key}`s are filled in.
fn bytes_of_member(card: &Node, axes: &Members) -> usize {
    let written = card.to_json().to_string();
    let (mut holes, mut bytes) = (written.matches('{').count(), written.len() + card.count_values() * BYTES_FOR_VALUE);
    for values in axes.values() {
        let fillings =
            Vec::from_iter(values.items().unwrap_or_default().iter().map(|value| value.to_json().to_string()));
        let most = |measure: fn(&String) -> usize| fillings.iter().map(measure).max().unwrap_or(0);
        bytes = bytes.saturating_add(holes.saturating_mul(most(String::len))).saturating_add(BYTES_FOR_VALUE);
        holes = holes.saturating_mul(1 + most(|filling| filling.matches('{').count()));
    }
    bytes
}

/// The cards of a game or of a native card file, with families written out and subtypes applied.
pub fn cards_of(game: &Node) -> Vec<Card> {
    cards_by_entry(game).into_iter().map(|(_, card)| card).collect()
}

/// As [`cards_of`], each with the position in `content.cards` of the entry that it comes from.
pub fn cards_by_entry(game: &Node) -> Vec<(usize, Card)> {
    let (mut cards, mut room) = (Vec::new(), MOST_FAMILY_BYTES);
    let entries = game.entries("content", "cards").iter().enumerate();
    for (position, entry) in entries.filter(|(_, entry)| entry.get("id").and_then(Node::as_str).is_some()) {
        let mut card = entry.clone();
        let subtype = card.get("subtype").and_then(Node::as_str).and_then(|name| name.rsplit("__").next());
        let is_its = |preset: &&Node| subtype.is_some() && preset.get("id").and_then(Node::as_str) == subtype;
        if let Some(preset) = game.entries("schema", "subtypes").iter().find(is_its) {
            apply_subtype(&mut card, preset);
        }
        let axes = card.take("for_each");
        let Some(axes) = axes.as_ref().and_then(Node::members) else {
            cards.push((position, Card(card)));
            continue;
        };
        // Each key copies the whole family once more.
        let bytes = bytes_of_member(&card, axes).saturating_mul(1 + axes.len() / 8);
        let mut family = vec![card];
        for (key, values) in axes {
            let values = values.items().unwrap_or_default();
            let members = family.iter().flat_map(|card| values.iter().map(move |value| with_value(card, key, value)));
            family = members.take(room / bytes).collect();
        }
        room = room.saturating_sub(family.len() * bytes);
        cards.extend(family.into_iter().map(|card| (position, Card(card))));
    }
    cards
}

fn apply_subtype(card: &mut Node, preset: &Node) {
    for (key, value) in preset.get("attributes").and_then(Node::members).into_iter().flatten() {
        give_attribute(card, key, value.clone());
    }
    let Some(members) = card.members_mut() else { return };
    if let Some(card_type) = preset.get("type").filter(|_| !members.contains_key("type")) {
        put(members, "type", card_type.clone());
    }
    if let Some(behaviours) = preset.get("behaviours").and_then(Node::items) {
        let own = members.get("behaviours").and_then(Node::items).unwrap_or_default();
        put(members, "behaviours", Node::array([behaviours, own].concat(), preset.span));
    }
}

/// Sets an attribute, unless the card has it.
pub(crate) fn give_attribute(card: &mut Node, key: &str, value: Node) {
    let span = card.span;
    let attributes = card.members_mut().map(|members| members.entry(Name::new("attributes".to_owned(), span)));
    if let Some(attributes) = attributes.and_then(|entry| entry.or_insert_with(|| object(span, [])).members_mut()) {
        attributes.entry(Name::new(key.to_owned(), value.span)).or_insert(value);
    }
}

/// The member of a family that has this value for `key`.
fn with_value(card: &Node, key: &str, value: &Node) -> Node {
    fn fill(node: &mut Node, hole: &str, filling: &str) {
        match &mut node.kind {
            NodeKind::String(text) => *text = text.replace(hole, filling),
            NodeKind::Object(texts) => texts.values_mut().for_each(|text| fill(text, hole, filling)),
            _ => {}
        }
    }
    let (mut card, filling) = (card.clone(), scalar(value).unwrap_or_else(|| value.to_json().to_string()));
    for text in ["id", "name", "name_localised", "rules_text", "rules_text_localised"] {
        card.get_mut(text).into_iter().for_each(|text| fill(text, &format!("{{{key}}}"), &filling));
    }
    give_attribute(&mut card, key, value.clone());
    card
}
