//! The list of cards: families written out, and each card's type and behaviours resolved.

use crate::context::{Compiler, TEXT_UNIT, VALUE_UNIT, names};
use cardwright_engine::view::scene::Printed;
use cardwright_format::definition::{Behaviour, Card, CardType};
use cardwright_format::{Name, Node};
use cardwright_ir::program::{KINDS, Kind, Localised};
use indexmap::IndexMap;

/// A kind's number must fit a pile's spot.
const MAX_KINDS: usize = 20_000;

pub struct CardDeclaration<'a> {
    pub id: Name,
    pub card: &'a Card,
    pub count: usize,
    pub card_type: Option<&'a CardType>,
    pub behaviours: Vec<&'a Behaviour>,
    /// Its own, over those of its family and subtype.
    pub attributes: IndexMap<Name, &'a Node>,
}

/// By its id, or by the id that it replaces.
macro_rules! find_declared {
    ($declared:expr, $name:expr) => {
        $declared
            .iter()
            .find(|one| one.id == *$name)
            .or_else(|| $declared.iter().find(|one| one.replaces.as_ref() == Some($name)))
    };
}

impl<'a> Compiler<'a> {
    /// Comes first, so that a kind's number is also its id's symbol.
    pub(super) fn expand_cards(&mut self) {
        self.domain("card", []);
        self.check_vocabulary();
        for card in &self.definition.content.cards {
            let combinations =
                card.for_each.values().try_fold(1usize, |count, values| count.checked_mul(values.len().max(1)));
            if combinations.is_none_or(|count| self.cards.len().saturating_add(count) > MAX_KINDS) {
                return self.complain(
                    "too-many-cards",
                    card.id.span,
                    format!("there are more than {MAX_KINDS} cards"),
                    "declare fewer",
                );
            }
            self.visit(card.id.span);
            if self.grow(size_of_family(card, combinations.unwrap_or(1))).is_none() {
                return;
            }
            let mut family: Vec<Vec<(&Name, &Node)>> = vec![Vec::new()];
            for (key, values) in &card.for_each {
                if values.is_empty() {
                    self.complain(
                        "missing-key",
                        key.span,
                        format!("`{key}` has no values, so this makes no card"),
                        "list at least one",
                    );
                }
                family = family
                    .iter()
                    .flat_map(|chosen| values.iter().map(move |value| [&chosen[..], &[(key, value)]].concat()))
                    .collect();
            }
            let (card_type, behaviours, preset) = self.identity(card);
            for chosen in family {
                let mut attributes = preset.clone();
                let is_field = |key: &Name| card_type.is_some_and(|of| of.fields.iter().any(|field| field.id == *key));
                attributes
                    .extend(chosen.iter().filter(|(key, _)| is_field(key)).map(|&(key, value)| (key.clone(), value)));
                attributes.extend(card.attributes.iter().map(|(key, value)| (key.clone(), value)));
                let id = Name::new(fill(&card.id, &chosen), card.id.span);
                if self.declare_kind(card, &id, &chosen) {
                    let count = card.count.map_or(usize::from(!card.token), |count| (*count).into());
                    self.cards.push(CardDeclaration {
                        id,
                        card,
                        count,
                        card_type,
                        behaviours: behaviours.clone(),
                        attributes,
                    });
                }
            }
        }
        if self.definition.content.cards.is_empty() {
            self.complain("no-cards", self.game_span(), "the game has no cards", "list them in `content.cards`");
        }
    }

    fn declare_kind(&mut self, card: &Card, id: &Name, chosen: &[(&Name, &Node)]) -> bool {
        if self.position_in(KINDS, id).is_some() {
            let hint = if chosen.is_empty() {
                "rename one"
            } else {
                "put each key of `for_each` in the id, as in \"{rank}{suit}\""
            };
            self.complain("duplicate-id", id.span, format!("there are two cards `{id}`"), hint);
            return false;
        }
        if id.is_empty() || id.starts_with("x-") || matches!(id.as_str(), "none" | "done") {
            let hint = "rename it: `none` and `done` are words of moves, and keys that begin with `x-` are ignored";
            self.complain("bad-name", id.span, format!("`{id}` cannot be a card's id"), hint);
        }
        self.extend_domain(KINDS, id);
        let localised = |english: &Option<String>, others: &IndexMap<String, String>| {
            let all =
                others.iter().map(|(code, text)| (code.as_str(), text)).chain(english.iter().map(|text| ("en", text)));
            Localised(all.map(|(code, text)| (code.to_owned(), fill(text, chosen))).collect())
        };
        self.program.kinds.push(Kind {
            name: localised(&card.name, &card.name_localised),
            text: localised(&card.rules_text, &card.rules_text_localised),
            live_text: None,
            token: card.token,
            is_listed_token: false,
            back: None,
            shown_fields: Vec::new(),
        });
        true
    }

    /// Fills in the `{field}`s of rules texts as printed, and keeps the written text for views.
    pub fn fill_in_texts(&mut self) {
        for kind in 0..self.program.kinds.len() {
            let (program, written) = (&self.program, &self.program.kinds[kind].text);
            let printed = |(code, text): &(String, String)| {
                (code.clone(), program.fill_in_text(text, |id| program.printed_words(id, kind)))
            };
            let printed = Localised(written.0.iter().map(printed).collect());
            if printed.0 != written.0 {
                let kind = &mut self.program.kinds[kind];
                kind.live_text = Some(std::mem::replace(&mut kind.text, printed));
            }
        }
    }
    pub fn card_type(&mut self, name: &Name) -> Option<&'a CardType> {
        let types = &self.definition.schema.types;
        find_declared!(types, name).or_else(|| {
            let remedy = match name {
                _ if name.contains('{') => "a `{key}` is filled in only in a card's id, name and text",
                _ if name.contains(['=', '<', '>', '(']) => "this takes the ids of types, and no test",
                _ => "declare it in `schema.types`",
            };
            self.unknown("unknown-type", "card type", name, names(types.iter().map(|of| &of.id)), remedy)
        })
    }

    fn behaviour(&mut self, name: &Name) -> Option<&'a Behaviour> {
        let behaviours = &self.definition.schema.behaviours;
        find_declared!(behaviours, name).or_else(|| {
            let known = names(behaviours.iter().map(|behaviour| &behaviour.id));
            self.unknown("unknown-behaviour", "behaviour", name, known, "declare it in `schema.behaviours`")
        })
    }

    /// What the schema's own lists name.
    fn check_vocabulary(&mut self) {
        let schema = &self.definition.schema;
        let allowed = schema.types.iter().flat_map(|of| of.allowed_behaviours.iter().flatten());
        for name in allowed.chain(schema.behaviours_enabled.iter().flatten()) {
            if self.is_authored(name.span) {
                self.behaviour(name);
            }
        }
        for enabled in schema.types_enabled.iter().flatten() {
            self.card_type(&enabled.id);
        }
        for subtype in &schema.subtypes {
            if self.is_authored(subtype.id.span) {
                self.visit(subtype.id.span);
                let card_type = self.card_type(&subtype.card_type);
                for name in &subtype.behaviours {
                    self.allowed_behaviour(name, card_type);
                }
            }
        }
    }

    fn allowed_behaviour(&mut self, name: &Name, card_type: Option<&CardType>) -> Option<&'a Behaviour> {
        let behaviour = self.behaviour(name)?;
        if let Some(CardType { id, allowed_behaviours: Some(allowed), .. }) = card_type
            && !lists(allowed, &behaviour.id, &behaviour.replaces)
        {
            let hint = format!("add it to the type's `allowed_behaviours`, which are: {}", names(allowed).join(", "));
            return self.error(
                "behaviour-not-allowed",
                name.span,
                format!("the type `{id}` does not allow the behaviour `{name}`"),
                hint,
            );
        }
        Some(behaviour)
    }

    /// A card's type, behaviours and preset attributes.
    fn identity(&mut self, card: &'a Card) -> (Option<&'a CardType>, Vec<&'a Behaviour>, IndexMap<Name, &'a Node>) {
        let schema = &self.definition.schema;
        self.visit(card.id.span);
        let subtype = card.subtype.as_ref().and_then(|name| {
            self.visit(name.span);
            // Subtypes are also written with their type in front, as in "unit__striker".
            let short = &Name::new(name.rsplit("__").next().unwrap_or_default().to_owned(), name.span);
            find_declared!(schema.subtypes, name).or(find_declared!(schema.subtypes, short)).or_else(|| {
                let known = names(schema.subtypes.iter().map(|subtype| &subtype.id));
                self.unknown("unknown-subtype", "subtype", name, known, "declare it in `schema.subtypes`")
            })
        });
        let usable = schema.types_enabled.as_ref().unwrap_or(&schema.types);
        let card_type = match (card.card_type.as_ref().or(subtype.map(|subtype| &subtype.card_type)), &usable[..]) {
            (Some(name), _) | (None, [CardType { id: name, .. }]) => self.card_type(name),
            (None, _) if card.subtype.is_some() || schema.types.is_empty() && card.attributes.is_empty() => None,
            (None, _) => {
                let hint = "give it a `type` that is declared in `schema.types`";
                self.error("missing-type", card.id.span, format!("the card `{}` has no type", card.id), hint)
            }
        };
        if let Some(of) = card_type {
            let span = card.card_type.as_ref().map_or(self.scope.site, |name| name.span);
            if !usable.iter().any(|enabled| enabled.id == of.id || Some(&enabled.id) == of.replaces.as_ref()) {
                self.complain(
                    "not-enabled",
                    span,
                    format!("the type `{}` is not enabled", of.id),
                    "add it to `schema.types_enabled`",
                );
            }
            if let Some(subtype) =
                subtype.filter(|subtype| !lists(std::slice::from_ref(&subtype.card_type), &of.id, &of.replaces))
            {
                let message =
                    format!("the subtype `{}` is of the type `{}`, not `{}`", subtype.id, subtype.card_type, of.id);
                self.complain("contradiction", span, message, "leave out `type`, or choose another subtype");
            }
        }
        let mut behaviours: Vec<&Behaviour> = Vec::new();
        for name in subtype.iter().flat_map(|subtype| &subtype.behaviours).chain(&card.behaviours) {
            let Some(behaviour) = self.allowed_behaviour(name, card_type) else { continue };
            if schema
                .behaviours_enabled
                .as_ref()
                .is_some_and(|enabled| !lists(enabled, &behaviour.id, &behaviour.replaces))
            {
                self.complain(
                    "not-enabled",
                    name.span,
                    format!("the behaviour `{name}` is not enabled"),
                    "add it to `schema.behaviours_enabled`",
                );
            }
            let clashes = |a: &Behaviour, b: &Behaviour| {
                a.requires_field.iter().find(|field| b.removes_field.contains(field)).cloned()
            };
            if let Some((other, field)) = behaviours
                .iter()
                .find_map(|other| Some((other, clashes(other, behaviour).or(clashes(behaviour, other))?)))
            {
                let message = format!(
                    "a card cannot be both `{}` and `{name}`: one requires `{field}` and the other removes it",
                    other.id
                );
                self.complain("behaviour-conflict", name.span, message, "keep only one of them");
            } else if !behaviours.iter().any(|known| known.id == behaviour.id) {
                behaviours.push(behaviour);
            }
        }
        let preset = subtype.iter().flat_map(|subtype| &subtype.attributes).map(|(key, value)| (key.clone(), value));
        (card_type, behaviours, preset.collect())
    }
}

/// Whether a list names something by its id or by the id that it replaces.
pub fn lists(list: &[Name], id: &Name, replaces: &Option<Name>) -> bool {
    list.iter().any(|name| name == id || Some(name) == replaces.as_ref())
}

/// What it takes to make this many copies of a card's declaration, with its `{key}`s filled in.
fn size_of_family(card: &Card, members: usize) -> usize {
    let longest = card.for_each.values().flatten().map(|value| written(value).len()).max().unwrap_or(0);
    let texts = [&card.id.value].into_iter().chain(&card.name).chain(&card.rules_text);
    let texts = texts.chain(card.name_localised.values()).chain(card.rules_text_localised.values());
    let bytes: usize = texts.map(|text| TEXT_UNIT + text.len() + text.matches('{').count() * longest).sum();
    let values = card.for_each.len() + card.attributes.len() + card.tokens.len();
    members.saturating_mul(bytes / (4 * TEXT_UNIT) + 2 * values / VALUE_UNIT + card.abilities.len() + card.rules.len())
}

fn written(value: &Node) -> String {
    value.as_str().map_or_else(|| value.to_json().to_string(), str::to_owned)
}

/// Puts a family's values where their `{key}`s stand.
fn fill(text: &str, chosen: &[(&Name, &Node)]) -> String {
    let value_of = |part: &str| {
        let (key, rest) = part.split_once('}')?;
        let (_, value) = chosen.iter().find(|(known, _)| known.as_str() == key)?;
        Some(written(value) + rest)
    };
    let mut parts = text.split('{');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + value_of(part).unwrap_or_else(|| format!("{{{part}")).as_str())
}
