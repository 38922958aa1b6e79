//! The names that pseudocode may use with no pattern: the game's ability slots, named effects and defs.

use super::syntax::{Call, Kind};
use crate::logic::parts::{Parts, object};
use crate::logic::vocabulary::id_of;
use crate::{Node, NodeKind};
use indexmap::IndexSet;

pub(in crate::logic) struct Declared<'a> {
    slots: IndexSet<&'a str>,
    effects: &'a [Node],
    /// Each def's name, and how many parameters it has.
    defs: Vec<(&'a str, usize)>,
}

/// A parameter of an effect.
struct Parameter<'a> {
    name: &'a str,
    is_required: bool,
    value_type: &'a str,
    symbols: &'a [Node],
}

fn find_slots<'a>(node: &'a Node, slots: &mut IndexSet<&'a str>) {
    slots.extend(node.get("ability").and_then(Node::as_str));
    node.items().into_iter().flatten().for_each(|item| find_slots(item, slots));
    node.members().into_iter().flatten().for_each(|(_, value)| find_slots(value, slots));
}

impl<'a> Declared<'a> {
    pub fn of(game: &'a Node) -> Self {
        let mut slots = IndexSet::new();
        let sections = ["schema", "topology", "rules", "flow"].into_iter().filter_map(|key| game.get(key));
        sections.for_each(|section| find_slots(section, &mut slots));
        let heads = game.get("defs").and_then(Node::members).into_iter().flat_map(|defs| defs.keys());
        let defs = heads.map(|head| match head.split_once('(') {
            Some((name, list)) => (name.trim(), list.split([',', ')']).filter(|one| !one.trim().is_empty()).count()),
            None => (head.as_str(), 0),
        });
        Declared { slots, effects: game.entries("schema", "effects"), defs: defs.collect() }
    }

    pub fn names(&self, kind: Kind) -> Vec<&'a str> {
        match kind {
            Kind::Trigger => self.slots.iter().copied().collect(),
            Kind::Cost => Vec::new(),
            Kind::Condition => self.defs.iter().map(|def| def.0).collect(),
            Kind::Effect => self.effects.iter().map(id_of).chain(["draw", "select_mode"]).collect(),
        }
    }

    /// What the call means, if it fits a declaration in every part. It takes the `options` if it uses them.
    pub fn resolve(&self, call: &Call, options: &mut Option<Node>) -> Option<Parts> {
        let name = self.names(call.kind).into_iter().find(|name| name.eq_ignore_ascii_case(&call.name))?;
        let text = |text: &str| Node::text(text, call.span);
        let spelling = call.spelling()[call.name.len()..].to_owned();
        let (key, value) = match call.kind {
            Kind::Trigger if spelling.is_empty() => ("ability", text(name)),
            Kind::Condition if self.defs.contains(&(name, 0)) && spelling.is_empty() => ("when", text(name)),
            Kind::Condition if self.defs.contains(&(name, call.arguments.len())) => {
                let is_plain = spelling == format!("({})", call.arguments.join(", "));
                let arguments: Option<Vec<_>> = call.arguments.iter().map(|one| expression(one)).collect();
                ("when", text(&format!("{name}({})", arguments.filter(|_| is_plain)?.join(", "))))
            }
            Kind::Effect if name == "select_mode" && matches!(&*spelling, "" | "(1)" | "(1) -> PLAYER") => {
                ("effect", object(call.span, [("do", text("choose_one")), ("options", options.take()?)]))
            }
            Kind::Effect if call.value.is_none() && call.remarks.is_empty() => ("effect", self.effect(name, call)?),
            _ => return None,
        };
        let mut parts = Parts::default();
        parts.set(key, value);
        Some(parts)
    }

    fn parameters(&self, effect: &str) -> Option<Vec<Parameter<'a>>> {
        let Some(declared) = self.effects.iter().find(|known| id_of(known) == effect) else {
            let optional = |name, value_type| Parameter { name, is_required: false, value_type, symbols: &[] };
            return (effect == "draw").then(|| vec![optional("count", "integer"), optional("who", "player")]);
        };
        let parameter = |(name, about): (&'a crate::Name, &'a Node)| Parameter {
            name,
            is_required: about.get("default").is_none(),
            value_type: about.get("type").and_then(Node::as_str).unwrap_or_default(),
            symbols: about.get("values").and_then(Node::items).unwrap_or_default(),
        };
        Some(declared.get("params").and_then(Node::members).into_iter().flatten().map(parameter).collect())
    }

    fn effect(&self, name: &str, call: &Call) -> Option<Node> {
        let parameters = self.parameters(name)?;
        let named = |key: &str| parameters.iter().find(|parameter| parameter.name.eq_ignore_ascii_case(key));
        let mut given = Vec::new();
        for (index, argument) in call.arguments.iter().enumerate() {
            given.push((parameters.get(index)?, argument.as_str()));
        }
        for setting in &call.settings {
            let (key, value) = setting.split_once('=').unwrap_or((setting, "true"));
            given.push((named(key)?, value));
        }
        let mut effect = Parts::default();
        effect.set("do", Node::text(name, call.span));
        match (&call.targets[..], named("target").or(named("who"))) {
            ([], _) => {}
            ([target], Some(parameter)) => given.push((parameter, target)),
            ([target], None) if target == "PLAYER" => {}
            ([target], None) if target == "OPPONENT" => effect.set("for", Node::text("opponent", call.span)),
            _ => return None,
        }
        for (parameter, written) in given {
            if effect.has(parameter.name) {
                return None;
            }
            effect.set(parameter.name, Node { kind: parameter.value(written)?, span: call.span });
        }
        let is_complete = parameters.iter().all(|parameter| !parameter.is_required || effect.has(parameter.name));
        is_complete.then(|| Node::object(effect.0, call.span))
    }
}

impl Parameter<'_> {
    fn value(&self, written: &str) -> Option<NodeKind> {
        let lower = written.to_lowercase();
        match self.value_type {
            "integer" => written.parse().ok().map(NodeKind::Integer),
            "bool" => lower.parse().ok().map(NodeKind::Bool),
            "symbol" | "symbols" if !self.symbols.is_empty() => {
                let symbol = self.symbols.iter().filter_map(Node::as_str).find(|one| one.to_lowercase() == lower)?;
                quoted(symbol).map(NodeKind::String)
            }
            "symbol" | "symbols" | "text" => quoted(written).map(NodeKind::String),
            "zone" | "tracker" => lower.chars().all(crate::logic::text::is_word).then_some(NodeKind::String(lower)),
            "card" | "cards" => (written == "SELF").then_some(NodeKind::String(lower)),
            "player" | "players" if written == "SELF" => Some(NodeKind::String("me".to_owned())),
            _ => holder(written).map(|holder| NodeKind::String(holder.to_owned())),
        }
    }
}

fn holder(written: &str) -> Option<&'static str> {
    match written {
        "SELF" => Some("self"),
        "PLAYER" => Some("me"),
        "OPPONENT" => Some("opponent"),
        _ => None,
    }
}

fn quoted(symbol: &str) -> Option<String> {
    ['\'', '"'].into_iter().find(|&quote| !symbol.contains(quote)).map(|quote| format!("{quote}{symbol}{quote}"))
}

fn expression(argument: &str) -> Option<String> {
    let number = argument.parse::<i64>().ok().map(|number| number.to_string());
    number.or_else(|| holder(argument).map(str::to_owned)).or_else(|| quoted(argument))
}
