//! Costs that nobody can ever pay.

use super::Linter;
use super::survey::{Cost, Effect, Fact, SiteKind, reached};
use crate::context::source_span;
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::ids::PropertyId;
use cardwright_ir::mana::Charge;
use cardwright_ir::program::Storage;
use cardwright_ir::value::{Tag, Value, bits};
use cardwright_mana::Colours;
use petgraph::visit::NodeFiltered;
use std::collections::BTreeSet;

impl Linter<'_> {
    pub(super) fn unpayable_costs(&mut self) {
        for &tracker in self.survey.starts.keys() {
            let costs: Vec<&Cost> =
                self.survey.facts.costs.iter().filter(|cost| cost.tracker == tracker && cost.amount.most > 0).collect();
            let (most, (id, declared)) = (self.survey.bounds.properties[tracker].values.most, self.tracker(tracker));
            let give = format!("give `{id}` a `starts_at` or a `gain_per_turn`, or add an effect that raises it");
            let (cost, message, remedy) = match (costs.first(), costs.iter().find(|cost| cost.amount.least > most)) {
                (Some(cost), _) if most <= 0 => (cost, format!("this costs `{id}`, but nothing ever gives any"), give),
                (_, Some(cost)) => (
                    cost,
                    format!("this costs {} `{id}`, but nobody can ever have more than {most}", cost.amount.least),
                    format!("lower the cost, or check the `max` of `{id}` and what gives it"),
                ),
                (Some(cost), _) if self.needs_itself(tracker, &costs) => {
                    (cost, format!("this costs `{id}`, but the only ways to get any must be paid for with it"), give)
                }
                _ => continue,
            };
            self.warn("unpayable-cost", [source_span(cost.span), declared], message, remedy);
        }
        self.missing_colours();
    }

    /// Whether all that gives a resource lies behind a cost in it that its starting amount does not cover.
    fn needs_itself(&self, tracker: PropertyId, costs: &[&Cost]) -> bool {
        let (facts, start) = (&self.survey.facts, self.survey.starts[&tracker].values.most);
        let is_barrier = |cost: &&&Cost| cost.is_upfront && cost.amount.least > start;
        let barred: BTreeSet<_> = costs.iter().filter(is_barrier).map(|cost| cost.site).collect();
        if barred.is_empty() || !self.survey.program.properties[tracker].modifiers.is_empty() {
            return false;
        }
        let is_root = |site: &_| matches!(facts.kind(*site), SiteKind::Setup | SiteKind::Upkeep | SiteKind::Phase);
        let roots = facts.sites.node_indices().filter(is_root).chain([facts.anytime]);
        let free = reached(&NodeFiltered::from_fn(&facts.sites, |site| !barred.contains(&site)), roots);
        let gives = |fact: &Fact| match &fact.deed {
            Effect::Add(to, amount) => *to == tracker && amount.most > 0,
            Effect::Set(to, value, _) => *to == tracker && value.values.most > start,
            _ => false,
        };
        !facts.all.iter().any(|fact| gives(fact) && free.contains(&fact.site))
    }

    /// A card's mana cost that asks for a colour which no source gives.
    fn missing_colours(&mut self) {
        let (compiler, program) = (self.survey.compiler, self.survey.program);
        let Some(declared) = &compiler.definition.economy.mana else { return };
        let given =
            program.mana.sources.iter().fold(0, |all, source| all | self.colours_of(&program.exprs[source.gives]));
        let lacking = |cost: Value| match &program.mana.charges
            [program.domains[program.mana.cost_domain].position(cost)?]
        {
            Charge::Symbols(price) => {
                price.pips.iter().find(|pip| pip.fallback.is_none() && pip.colours & given == 0).map(|pip| pip.colours)
            }
            Charge::Plain(_) => None,
        };
        let mut reported = BTreeSet::new();
        for &symbol in &program.domains[program.mana.cost_domain].values {
            let cost = Tag::Symbol.of(symbol);
            let Some(colours) = lacking(cost).filter(|&colours| reported.insert(colours)) else { continue };
            let has_cost = |kind: &usize| program.fields.iter().any(|column| column.get(*kind) == Some(&cost));
            let card = (0..compiler.cards.len()).find(has_cost).map(|kind| &compiler.cards[kind].id);
            let whose = card.map_or("a cost".to_owned(), |card| format!("the cost of `{card}`"));
            let message =
                format!("{whose} needs {}, but no source of mana ever gives that", compiler.palette.symbol(colours));
            let places =
                card.map(|card| card.span).into_iter().chain(declared.sources.first().map(|source| source.span));
            self.warn("unpayable-cost", places, message, "add a card that gives it, or change the cost");
        }
    }

    /// Every colour that a source's `gives` can come to.
    fn colours_of(&self, gives: &Expr) -> Colours {
        let program = self.survey.program;
        if gives.ty == Type::Symbol(Some(program.mana.ability_domain)) {
            return program.mana.abilities.iter().flatten().fold(0, |all, ability| all | ability.colours());
        }
        let colours = &program.domains[self.survey.compiler.colour_domain];
        let bit = |symbol: Value| colours.position(symbol).map_or(0, |bit| 1 << bit);
        let all = |colours: &mut dyn Iterator<Item = Colours>| colours.fold(0, |all, one| all | one);
        match gives.op {
            Op::Const(symbol) if matches!(gives.ty, Type::Symbol(_)) => bit(symbol),
            Op::Const(set) if matches!(gives.ty, Type::SymbolSet(_)) => set as Colours,
            Op::SymbolBit(_) | Op::AsList | Op::ListOf | Op::SetMembers(_) => {
                all(&mut gives.args.iter().map(|arg| self.colours_of(arg)))
            }
            Op::Read(field) if program.properties[field].modifiers.is_empty() => {
                match (program.properties[field].storage, &gives.ty) {
                    (Storage::Field(column), Type::Symbol(_)) => {
                        all(&mut program.fields[column].iter().map(|&symbol| bit(symbol)))
                    }
                    (Storage::Field(column), Type::SymbolSet(domain)) => {
                        let held = all(&mut program.fields[column].iter().map(|&set| set as Colours));
                        let symbols = bits(held).map(|at| program.domains[*domain].values[at]);
                        all(&mut symbols.map(|symbol| bit(Tag::Symbol.of(symbol))))
                    }
                    _ => Colours::MAX,
                }
            }
            _ => Colours::MAX,
        }
    }
}
