//! Splits a filter on cards and players together into one for each, so that the cards can be tested as a set.

use cardwright_ir::expr::{Expr, Op, Temp, Type};
use cardwright_ir::value::Tag;

/// Each split copies its test, so nested ones must stop somewhere.
const LARGEST_TEST: usize = 200;

/// Only a test that tells the two apart gets smaller. Any other is better left whole, for a random player to put off.
pub fn split(expr: &mut Expr) {
    expr.args.iter_mut().for_each(split);
    let (Op::Filter(temp), [list, test]) = (expr.op, &expr.args[..]) else { return };
    if list.op != Op::Concat || test.size() > LARGEST_TEST || !test.any(&|part| asked_tag(part, temp).is_some()) {
        return;
    }
    let filtered = |part: &Expr| {
        let mut test = test.clone();
        if let Some(tag) = tag_of_members(part) {
            answer(&mut test, temp, tag);
        }
        Expr::new(expr.op, vec![part.clone(), test], part.ty.clone(), expr.span)
    };
    *expr = Expr::new(Op::Concat, list.args.iter().map(filtered).collect(), expr.ty.clone(), expr.span);
}

/// The tag that all of a list's members have. Its type cannot say, since a card or a player may be none.
fn tag_of_members(list: &Expr) -> Option<Tag> {
    match list.op {
        Op::Cards | Op::Every => Some(Tag::Card),
        Op::Players | Op::Opponents => Some(Tag::Player),
        Op::Filter(_) => tag_of_members(&list.args[0]),
        _ => None,
    }
}

fn asked_tag(test: &Expr, member: Temp) -> Option<Tag> {
    let Op::HasTag(tag) = test.op else { return None };
    (test.args[0].op == Op::Temp(member)).then_some(tag)
}

fn answer(test: &mut Expr, member: Temp, tag: Tag) {
    if let Some(asked) = asked_tag(test, member) {
        *test = Expr::leaf(Op::Const((asked == tag).into()), Type::Bool, test.span);
    }
    let free = test.args.len() - usize::from(test.op.binds() == Some(member));
    test.args[..free].iter_mut().for_each(|arg| answer(arg, member, tag));
}
