//! Trackers, zones and defs that nothing uses.

use super::Linter;
use super::survey::{Effect, Fact, SiteKind};
use cardwright_format::{Name, Node, NodeKind, Span, parse_data};
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::ids::{PropertyId, ZoneId};
use cardwright_ir::instr::Instr;
use std::collections::BTreeSet;

/// The keys whose strings are words for people or declarations, and never a use.
const PROSE: [&str; 13] = [
    "id",
    "replaces",
    "type",
    "role",
    "name",
    "description",
    "rules_text",
    "name_localised",
    "rules_text_localised",
    "briefing",
    "display",
    "data",
    "text",
];

pub fn visit<'e>(expr: &'e Expr, see: &mut impl FnMut(&'e Expr)) {
    see(expr);
    expr.args.iter().for_each(|arg| visit(arg, see));
}

impl Linter<'_> {
    pub(super) fn unused(&mut self) {
        let (compiler, definition) = (self.survey.compiler, self.survey.compiler.definition);
        // What no card uses yet is not compiled, but it may be meant for cards to come.
        let sources = &compiler.loaded.sources;
        // The merged game no longer has its patterns.
        let files = sources.holding("\"patterns\"").filter_map(|(file, _)| parse_data(sources, file, &mut Vec::new()));
        let logic: Vec<Node> = files.filter_map(|mut file| file.take("card_logic")?.take("patterns")).collect();
        let patterns = logic.iter().filter_map(Node::members).flat_map(|phrases| phrases.values());
        let mut words = BTreeSet::new();
        for node in ["defs", "schema"].into_iter().filter_map(|key| compiler.loaded.tree()?.get(key)).chain(patterns) {
            self.find_word(node, &mut |word| {
                words.insert(word);
                false
            });
        }
        let is_spare = |id: &Name, old: &Option<Name>| {
            !compiler.is_authored(id.span)
                || [Some(id), old.as_ref()].into_iter().flatten().any(|name| words.contains(name.as_str()))
        };

        let (trackers, zones) = (self.trackers_used(), self.zones_used());
        for tracker in definition.economy.trackers.iter().filter(|it| !is_spare(&it.id, &it.replaces)) {
            if !trackers.contains(&compiler.trackers[tracker.id.as_str()]) {
                let message = format!("the tracker `{}` is never used", tracker.id);
                self.warn(
                    "unused-tracker",
                    [tracker.id.span],
                    message,
                    "remove it, or use it in an effect, a cost or a condition",
                );
            }
        }
        for (number, zone) in self.survey.compiler.declared_zones().iter_enumerated() {
            if !zones.contains(&number) && !is_spare(&zone.id, &zone.replaces) {
                let message = format!("the zone `{}` is never used", zone.id);
                self.warn("unused-zone", [zone.id.span], message, "remove it, or name it in a `to` or a `from`");
            }
        }
        for head in definition.defs.keys() {
            let name = Name::new(head.split('(').next().unwrap_or_default().trim().to_owned(), head.span);
            if !compiler.used.contains(name.as_str()) && !is_spare(&name, &None) {
                self.warn(
                    "unused-def",
                    [head.span],
                    format!("the def `{name}` is never used"),
                    "remove it, or use it in an expression",
                );
            }
        }
    }

    /// Gaining or being reset by itself is no use of a tracker.
    fn trackers_used(&self) -> BTreeSet<PropertyId> {
        let (program, facts) = (self.survey.program, &self.survey.facts);
        let mut used: BTreeSet<PropertyId> = program.last_known.iter().copied().collect();
        for expr in &program.exprs {
            visit(expr, &mut |part| used.extend(if let Op::Read(tracker) = part.op { Some(tracker) } else { None }));
        }
        let is_gain = |fact: &Fact| {
            matches!(facts.kind(fact.site), SiteKind::Upkeep | SiteKind::Phase) && self.is_turn_start(fact)
        };
        used.extend(facts.all.iter().filter_map(|fact| match fact.deed {
            Effect::Set(tracker, _, Some(_)) => Some(tracker),
            Effect::Add(tracker, _) if !is_gain(fact) => Some(tracker),
            _ => None,
        }));
        let properties = program.properties.iter_enumerated();
        used.extend(properties.filter(|(_, it)| it.event.is_some() || !it.modifiers.is_empty()).map(|(id, _)| id));
        used
    }

    /// Whether this is among the additions that follow the beginning of a turn, before anything settles.
    fn is_turn_start(&self, fact: &Fact) -> bool {
        let before = self.survey.program.routines[fact.routine].code[..fact.position].iter();
        let mut marks = before.rev().filter(|instr| matches!(instr, Instr::BeginTurn { .. } | Instr::Settle));
        matches!(marks.next(), Some(Instr::BeginTurn { .. }))
    }

    /// The zones that any expression names, but for those of `gather`, which names them all.
    pub(super) fn zones_read(&self) -> BTreeSet<ZoneId> {
        let (program, gathered) = (self.survey.program, &self.survey.facts.gathered);
        let mut read = BTreeSet::new();
        for (_, expr) in program.exprs.iter_enumerated().filter(|(id, _)| !gathered.contains(id)) {
            visit(expr, &mut |part| match (&part.ty, part.op) {
                (Type::Zone(zone), _) => read.extend(zone),
                // `enters` and `leaves` know their zones by name.
                (_, Op::Compare(_)) if part.args[0].op == Op::ZoneName => {
                    read.extend(program.zones.position(|zone| Some(zone.symbol) == part.args[1].constant()));
                }
                _ => {}
            });
        }
        read
    }

    fn zones_used(&self) -> BTreeSet<ZoneId> {
        let (program, facts) = (self.survey.program, &self.survey.facts);
        let mut used = self.zones_read();
        used.extend(&facts.named_zones);
        used.extend(program.zones.iter().filter_map(|zone| zone.reshuffle_from));
        used
    }

    /// Where the author first names a zone, other than in declaring it. A catalog may read zones that a game has no use for.
    pub(super) fn mention_of_zone(&self, zone: ZoneId) -> Option<Span> {
        let compiler = self.survey.compiler;
        let parts = compiler.loaded.tree()?.members()?.iter();
        let mut parts = parts
            .filter(|(key, _)| matches!(key.as_str(), "flow" | "rules" | "defs" | "schema" | "content" | "economy"));
        parts.find_map(|(_, node)| self.find_word(node, &mut |word| compiler.zones.get(word) == Some(&zone)))
    }

    /// The first of the author's strings that has a word which passes the test.
    fn find_word<'n>(&self, node: &'n Node, test: &mut impl FnMut(&'n str) -> bool) -> Option<Span> {
        match &node.kind {
            NodeKind::String(text) if self.is_own(node.span) => {
                text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(test).then_some(node.span)
            }
            NodeKind::Array(items) => items.iter().find_map(|item| self.find_word(item, test)),
            NodeKind::Object(members) => members
                .iter()
                .filter(|(key, _)| !PROSE.contains(&key.as_str()))
                .find_map(|(_, it)| self.find_word(it, test)),
            _ => None,
        }
    }
}
