//! The FF card format: its schema and its six rules.

use crate::native::Group;
use crate::roles::Role;
use crate::text::{put, scalar};
use cardwright_format::{Fault, Node, NodeKind, Span};
use std::collections::HashSet;

const TYPES: [&str; 4] = ["Forward", "Backup", "Summon", "Monster"];
const ELEMENTS: [&str; 8] = ["Fire", "Ice", "Wind", "Lightning", "Water", "Earth", "Light", "Dark"];
const ABILITY_TYPES: [&str; 4] = ["field", "auto", "action", "special"];
const COST_KEYS: [&str; 12] = [
    "generic",
    "fire",
    "ice",
    "wind",
    "lightning",
    "water",
    "earth",
    "light",
    "dark",
    "discard",
    "dull",
    "specific_discard",
];

/// Whether the file means to be in this format. Other games' files also have a `version` and `cards`.
pub fn is_ff(root: &Node) -> bool {
    let is_one_of = |card: &Node, key, known: &[&str]| {
        card.get(key).and_then(Node::as_str).is_some_and(|text| known.contains(&text))
    };
    let has_serial = |card: &Node| {
        let parts = card.get("id").and_then(Node::as_str).and_then(|id| id.split_once('-'));
        parts.is_some_and(|(set, rest)| {
            set.parse::<u8>().is_ok() && rest.len() == 4 && rest.ends_with(char::is_uppercase)
        })
    };
    let is_such = |card: &&Node| {
        is_one_of(card, "type", &TYPES[..2])
            || ["is_generic", "has_ex_burst"].iter().any(|key| card.get(key).is_some())
            || is_one_of(card, "type", &TYPES) && (has_serial(card) || is_one_of(card, "element", &ELEMENTS))
            || has_serial(card) && is_one_of(card, "element", &ELEMENTS)
    };
    let cards = root.get("cards").and_then(Node::items).unwrap_or_default();
    // With no version, only the format's own keys tell it from other programs' files of the same game.
    let has_keys = |card: &&Node| card.get("id").and_then(Node::as_str).is_some() && card.get("element").is_some();
    let is_such = |card: &&Node| {
        is_such(card) && (root.get("version").is_some() || has_keys(card) && is_one_of(card, "type", &TYPES))
    };
    !cards.is_empty() && cards.iter().filter(is_such).count() * 2 >= cards.len()
}

pub fn validate(root: &Node, faults: &mut Vec<Fault>) {
    if let Some(version) = root.get("version").filter(|version| !scalar(version).is_some_and(|v| v.starts_with('1'))) {
        let fault =
            Fault::warning("unknown-version", version.span, "this file is checked as version 1.0 of the FF format");
        faults.push(fault.hint("write \"1.0\""));
    }
    if root.get("version").is_none() {
        let fault =
            Fault::warning("unknown-version", root.span, "this file has no `version`, and is checked as FF 1.0");
        faults.push(fault.hint("add \"version\": \"1.0\""));
    }
    let mut ids = HashSet::new();
    for card in
        root.get("cards").and_then(Node::items).unwrap_or_default().iter().filter(|card| card.members().is_some())
    {
        let id = card.get("id").and_then(scalar);
        let label = id.clone().or_else(|| scalar(card.get("name")?)).unwrap_or_default();
        let mut check = Check { card, label, faults };
        if let (Some(id), Some(written)) = (id, card.get("id"))
            && !ids.insert(id)
        {
            check.fail("duplicate-id", written.span, "has the id of an earlier card", "give each card its own id");
        }
        check.card();
    }
}

#[derive(Copy, Clone)]
enum Kind {
    Text,
    Truth,
    Amount,
    List,
    Object,
}

struct Check<'a> {
    card: &'a Node,
    label: String,
    faults: &'a mut Vec<Fault>,
}

impl<'a> Check<'a> {
    fn fault(&self, code: &'static str, span: Span, fault: &str) -> Fault {
        Fault::error(code, span, format!("the card `{}` {fault}", self.label))
    }

    fn fail(&mut self, code: &'static str, span: Span, fault: &str, hint: &str) {
        self.faults.push(self.fault(code, span, fault).hint(hint));
    }

    fn required(&mut self, holder: &'a Node, key: &str) -> Option<&'a Node> {
        let value = holder.get(key).filter(|value| !value.is_null());
        if value.is_none() {
            let lacks = if holder.span == self.card.span { "has no" } else { "has an ability with no" };
            self.fail("missing-key", holder.span, &format!("{lacks} `{key}`"), &format!("give it `{key}`"));
        }
        value
    }

    /// The value of `key`, if it is given and of this kind.
    fn optional(&mut self, holder: &'a Node, key: &str, kind: Kind) -> Option<&'a Node> {
        let value = holder.get(key).filter(|value| !value.is_null())?;
        let (suits, wanted) = match kind {
            Kind::Text => (value.as_str().is_some(), "text in quotes"),
            Kind::Truth => (matches!(value.kind, NodeKind::Bool(_)), "true or false"),
            Kind::Amount => (matches!(value.kind, NodeKind::Integer(0..)), "a whole number, 0 or more"),
            Kind::List => (value.items().is_some(), "a list"),
            Kind::Object => (value.members().is_some(), "an object"),
        };
        if !suits {
            let fault = format!("cannot have {} as `{key}`", value.to_json());
            self.fail("wrong-type", value.span, &fault, &format!("write {wanted}"));
        }
        suits.then_some(value)
    }

    fn one_of(&mut self, code: &'static str, what: &str, value: &'a Node, known: &[&str]) -> Option<&'a str> {
        let found = value.as_str().filter(|text| known.contains(text));
        if found.is_none() {
            let written = scalar(value).unwrap_or_else(|| value.to_json().to_string());
            let fault = self.fault(code, value.span, &format!("has the unknown {what} `{written}`"));
            self.faults.push(fault.suggest(&written, known));
        }
        found
    }

    fn card(&mut self) {
        let card = self.card;
        for key in ["id", "name"] {
            self.required(card, key);
        }
        for key in ["id", "name", "job", "category", "image"] {
            self.optional(card, key, Kind::Text);
        }
        for key in ["is_generic", "has_ex_burst"] {
            self.optional(card, key, Kind::Truth);
        }
        let card_type =
            self.required(card, "type").and_then(|value| self.one_of("unknown-type", "type", value, &TYPES));
        if let Some(element) = self.required(card, "element") {
            let several = element.items().filter(|items| !items.is_empty());
            for element in several.unwrap_or(std::slice::from_ref(element)) {
                self.one_of("unknown-element", "element", element, &ELEMENTS);
            }
        }
        if let Some(cost) = self.required(card, "cost").filter(|cost| !matches!(cost.kind, NodeKind::Integer(0..=10))) {
            let fault = format!("cannot cost {}", cost.to_json());
            self.fail("cost-out-of-range", cost.span, &fault, "write a whole number from 0 to 10");
        }
        self.power(card_type);
        for ability in self.optional(card, "abilities", Kind::List).and_then(Node::items).unwrap_or_default() {
            self.ability(ability);
        }
    }

    fn power(&mut self, card_type: Option<&str>) {
        const RANGE: &str = "write a multiple of 1000, from 1000 to 99000";
        let written = self.card.get("power");
        let Some(power) = written.filter(|power| !power.is_null()) else {
            if card_type == Some("Forward") {
                self.fail("missing-power", written.unwrap_or(self.card).span, "is a Forward with no power", RANGE);
            }
            return;
        };
        if let Some(other @ ("Backup" | "Summon")) = card_type {
            self.fail("unexpected-power", power.span, &format!("is a {other}, which has no power"), "write null");
        }
        if !matches!(power.kind, NodeKind::Integer(power @ 1000..=99_000) if power % 1000 == 0) {
            self.fail("power-out-of-range", power.span, &format!("cannot have the power {}", power.to_json()), RANGE);
        }
    }

    fn ability(&mut self, ability: &'a Node) {
        if ability.members().is_none() {
            let fault = format!("has {} as an ability", ability.describe());
            return self.fail("wrong-type", ability.span, &fault, "write `{ \"type\": …, \"effect\": … }`");
        }
        let kind = self.required(ability, "type");
        let kind = kind.and_then(|kind| self.one_of("unknown-value", "ability type", kind, &ABILITY_TYPES));
        self.required(ability, "effect");
        for key in ["name", "effect", "trigger"] {
            self.optional(ability, key, Kind::Text);
        }
        self.optional(ability, "is_ex_burst", Kind::Truth);
        if let Some(kind @ ("action" | "special")) = kind
            && ability.get("cost").is_none_or(Node::is_null)
        {
            let fault = format!("has an ability of the type `{kind}` with no `cost`");
            self.fail("missing-ability-cost", ability.span, &fault, "give it one, such as `{ \"dull\": true }`");
        }
        let Some(cost) = self.optional(ability, "cost", Kind::Object) else { return };
        for key in cost.members().into_iter().flat_map(|members| members.keys()) {
            let kind = match key.as_str() {
                "dull" => Kind::Truth,
                "specific_discard" => Kind::Text,
                known if COST_KEYS.contains(&known) => Kind::Amount,
                _ => {
                    let fault = self.fault("unknown-key", key.span, &format!("has the unknown cost `{key}`"));
                    self.faults.push(fault.suggest(key, COST_KEYS));
                    continue;
                }
            };
            self.optional(cost, key, kind);
        }
    }
}

/// Gives cards that have a list of `abilities`, and no text, those abilities as text. The list is kept.
pub fn word_abilities(group: &mut Group) {
    let keys: HashSet<&str> = group.rows.iter().flat_map(|row| row.fields.keys()).map(|key| key.as_str()).collect();
    if !keys.contains("abilities") || keys.iter().any(|key| Role::Text.is_called(key)) {
        return;
    }
    for row in &mut group.rows {
        let Some(list) = row.fields.get("abilities") else { continue };
        let lines: Vec<String> = list.items().unwrap_or_default().iter().filter_map(in_words).collect();
        if !lines.is_empty() {
            let text = Node::text(lines.join("\n"), list.span);
            put(&mut row.fields, "rules_text", text);
        }
    }
}

fn in_words(ability: &Node) -> Option<String> {
    let text = |key| ability.get(key).and_then(Node::as_str);
    let effect = ability.as_str().or(text("effect")).or(text("text"))?;
    let cost = COST_KEYS.into_iter().filter_map(|key| match (key, &ability.get("cost")?.get(key)?.kind) {
        (_, NodeKind::Bool(true)) => Some(key.to_owned()),
        ("discard", NodeKind::Integer(amount @ 1..)) => Some(format!("discard {amount}")),
        (_, NodeKind::Integer(amount @ 1..)) => Some(format!("{amount} {key}")),
        (_, NodeKind::String(name)) => Some(format!("discard {name}")),
        _ => None,
    });
    let cost = Some(cost.collect::<Vec<_>>().join(", "))
        .filter(|cost| !cost.is_empty())
        .or_else(|| scalar(ability.get("cost")?));
    let lead = |text: Option<&str>, end: &str| text.map(|text| format!("{text}{end}")).unwrap_or_default();
    Some(lead(text("name"), " — ") + &lead(cost.as_deref(), ": ") + &lead(text("trigger"), ": ") + effect)
}
