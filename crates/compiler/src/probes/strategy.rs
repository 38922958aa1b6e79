//! The rules of a strategy file, compiled against a game.

use crate::context::{Compiler, Scope};
use crate::emit::{and, equal, member_type};
use crate::{CompileError, Settings};
use cardwright_engine::search::{Case, Preference, TARGET};
use cardwright_format::{Expression, Fault, Loaded, Name, Sources};
use cardwright_ir::Program;
use cardwright_ir::expr::{Expr, MAX_TEMPS, Op, Type};
use cardwright_ir::ids::ActionId;
use cardwright_ir::program::{KINDS, Size};
use cardwright_ir::value::Tag;

/// One rule, as it is written.
pub struct StrategyRule<'a> {
    pub when: &'a Option<Expression>,
    /// An action's id, and then perhaps its first picks.
    pub prefer: &'a Name,
    pub filter: &'a Option<Expression>,
    pub highest: &'a Option<Expression>,
}

/// The game's program with a strategy's expressions added, or the faults of those.
type CompiledStrategy = Result<(Program, Vec<Preference>), Vec<Fault>>;

/// Compiles rules whose places are in `sources`. The additions are not optimised, so that the program's states are laid
/// out just as those of [`crate::compile`].
pub fn compile_strategy(
    loaded: &Loaded,
    settings: &Settings,
    rules: &[StrategyRule<'_>],
    sources: &Sources,
) -> Result<CompiledStrategy, CompileError> {
    let mut compiler = crate::compiler_for(loaded, settings, &[])?;
    compiler.probe_sources = Some(sources);
    compiler.faults.clear();
    let drafts: Vec<_> = rules.iter().filter_map(|rule| compiler.strategy_rule(rule)).collect();
    if compiler.faults.iter().any(Fault::is_error) {
        return Ok(Err(crate::in_order(compiler.faults)));
    }
    let mut program = compiler.finish(true);
    let mut add = |expr: Option<Expr>| Some(program.exprs.push_and_get_key(expr?));
    let mut preferences = Vec::new();
    for (when, cases) in drafts {
        let cases =
            cases.into_iter().map(|(action, filter, rank)| Case { action, filter: add(filter), rank: add(rank) });
        preferences.push(Preference { cases: cases.collect(), when: add(when) });
    }
    Ok(Ok((program, preferences)))
}

/// An action, a test of its picks, and a number by which to rank them.
type DraftCase = (ActionId, Option<Expr>, Option<Expr>);

impl Compiler<'_> {
    pub(crate) fn strategy_rule(&mut self, rule: &StrategyRule<'_>) -> Option<(Option<Expr>, Vec<DraftCase>)> {
        let scope = Scope::new(rule.prefer.span);
        let when = self.in_scope(scope.clone(), |this| this.optional(rule.when, &Type::Bool));
        let mut words = rule.prefer.split_whitespace().map(|word| Name::new(word.to_owned(), rule.prefer.span));
        let name = words.next().unwrap_or_else(|| rule.prefer.clone());
        let picks: Vec<Name> = words.collect();
        let actions = self.program.actions.iter_enumerated().filter(|(_, action)| action.name == *name);
        let actions: Vec<ActionId> = actions.map(|(id, _)| id).collect();
        self.in_scope(scope, |this| {
            if actions.is_empty() {
                let known: indexmap::IndexSet<_> = this.program.actions.iter().map(|a| a.name.clone()).collect();
                let remedy = "begin with the id of one of the game's actions";
                return this.unknown("unknown-action", "action", &name, known.into_iter().collect(), remedy);
            }
            // Many choices share the name `choose`, and a rule need suit only some of them.
            let case = |this: &mut Self, action| this.scoped(|this| this.case(rule, action, &picks));
            let cases: Vec<_> = actions.iter().filter_map(|&action| this.quietly(|this| case(this, action))).collect();
            if cases.is_empty() {
                let likeliest = actions.iter().find(|&&action| !this.program.actions[action].picks.is_empty());
                case(this, *likeliest.unwrap_or(&actions[0]))?;
            }
            Some((when?, cases))
        })
    }

    fn case(&mut self, rule: &StrategyRule<'_>, action: ActionId, words: &[Name]) -> Option<DraftCase> {
        let (picks, name) = (self.program.actions[action].picks.clone(), self.program.actions[action].name.clone());
        if TARGET + 1 + picks.len() >= MAX_TEMPS / 2 {
            let message = format!("`{name}` has too many picks for a strategy");
            return self.error("too-complex", rule.prefer.span, message, "leave this action to `otherwise`");
        }
        if let Some(extra) = words.get(picks.len()) {
            let hint = "remove it; `where` can test the target of a card's ability, as `target`";
            return self.error("too-many-picks", extra.span, format!("`{name}` has no pick for `{extra}`"), hint);
        }
        self.scope.temps = TARGET + 1 + picks.len();
        self.bind("target", Some(Expr::leaf(Op::Temp(TARGET), Type::Target, self.here())));
        let mut values = Vec::new();
        for (temp, pick) in (TARGET + 1..).zip(&picks) {
            let ty = if let Size::Many { .. } = pick.size { pick.ty.clone().list() } else { pick.ty.clone() };
            values.push(Expr::leaf(Op::Temp(temp), ty, self.here()));
            self.bind(&pick.name, values.last().cloned());
        }
        if let Some(first) = values.first() {
            self.bind("it", Some(first.clone()));
        }
        let named: Vec<_> = values.into_iter().zip(words).map(|(value, word)| self.is_named(value, word)).collect();
        let (filter, rank) = (self.optional(rule.filter, &Type::Bool), self.optional(rule.highest, &Type::Integer));
        let span = filter.as_ref().and_then(|filter| Some(filter.as_ref()?.span)).unwrap_or(self.here());
        let tests = named.into_iter().collect::<Option<Vec<_>>>()?.into_iter().chain(filter?);
        Some((action, tests.reduce(and).map(|test| Expr { span, ..test }), rank?))
    }

    /// A test that a pick is what a word of a move names, or for a set, that it holds that.
    fn is_named(&mut self, pick: Expr, word: &Name) -> Option<Expr> {
        let value = match &pick.ty {
            Type::List(_) if **word == "none" => return Some(crate::emit::is_empty(pick)),
            Type::List(_) => return self.any(pick, |this, member| this.is_named(member, word)),
            _ if **word == "none" => self.none(),
            Type::Card | Type::Target => {
                let id = self.member_of(KINDS, word).map(|id| self.constant(id, Type::Symbol(Some(KINDS))))?;
                let is_card = pick.clone().then(Op::HasTag(Tag::Card), [], Type::Bool);
                return Some(and(is_card, equal(pick.then(Op::Kind, [], id.ty.clone()), id)));
            }
            &Type::Symbol(Some(domain)) => self.member_of(domain, word).map(|id| self.constant(id, pick.ty.clone()))?,
            Type::Symbol(None) => match self.program.symbols.iter().any(|known| *known == **word) {
                true => self.word(word),
                false => {
                    let known = self.program.symbols.clone();
                    return self.unknown("unknown-value", "option", word, known, "write it as in a move");
                }
            },
            Type::Integer if word.parse::<i32>().is_ok() => self.integer(word.parse().ok()?),
            _ => {
                let message = format!("`{word}` cannot name this pick, which is {}", member_type(&pick).describe());
                return self.error("wrong-type", word.span, message, "test the pick in `where` instead");
            }
        };
        Some(equal(pick, value))
    }
}
