//! Works out, before any game, which cards pass a test such as the one in `all_cards.filter(it.cost > 0)`.

use crate::{Settings, compiler_for};
use cardwright_format::{Expression, Loaded, Node, Span};
use cardwright_ir::expr::Type;
use cardwright_ir::program::KINDS;
use cardwright_ir::value::Tag;

/// For each test of `it`, whether each kind of card passes. `None` for a test whose answer depends on the play.
pub fn filter_cards(loaded: &Loaded, settings: &Settings, tests: &[&str]) -> Vec<Option<Vec<bool>>> {
    let Ok(mut compiler) = compiler_for(loaded, settings, &[]) else { return vec![None; tests.len()] };
    let kinds = compiler.cards.len();
    let answers = |test: &&str| {
        let test = Expression(Node::text(*test, Span::default()));
        let passes = |kind| {
            compiler.scoped(|this| {
                this.bind("it", Some(this.constant(Tag::Symbol.of(kind), Type::Symbol(Some(KINDS)))));
                Some(this.fixed(&test, &Type::Bool)? != 0)
            })
        };
        (0..kinds).map(passes).collect()
    };
    tests.iter().map(answers).collect()
}
