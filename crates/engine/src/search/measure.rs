//! The figures that a game declares for its reports.

use crate::eval::Eval;
use crate::failure::{Failure, Fallible};
use crate::state::State;
use cardwright_ir::advice::Measure;
use cardwright_ir::ids::ExprId;
use cardwright_ir::value::{NONE, Tag, Value};

impl State {
    /// A seat's value, and the names of the groups that it counts in. None if the seat does not count.
    pub fn measure(
        &mut self,
        measure: &Measure,
        seat: usize,
        has_won: bool,
    ) -> Result<Option<(Value, Vec<String>)>, Failure> {
        let read = |eval: &mut Eval<'_>| -> Fallible<_> {
            let mut value_of = |expr: Option<ExprId>| {
                expr.map(|expr| eval.eval(expr).map_err(|failure| failure.at(eval.program.exprs[expr].span)))
                    .transpose()
            };
            if measure.won == Some(!has_won) || value_of(measure.when)? == Some(0) {
                return Ok(None);
            }
            let (value, by) = (value_of(measure.value)?.unwrap_or(has_won.into()), value_of(measure.by)?);
            let is_bool = measure.by.is_some_and(|by| eval.program.exprs[by].ty == crate::ir::Type::Bool);
            let mut groups: Vec<String> = match by {
                None => vec!["all".into()],
                Some(list) if Tag::List.is(list) => {
                    eval.core.members(list).iter().map(|&one| eval.plain_name(one)).collect()
                }
                Some(one) if is_bool => vec![(one != 0).to_string()],
                Some(one) => vec![eval.plain_name(one)],
            };
            groups.sort();
            groups.dedup();
            Ok(Some((value, groups)))
        };
        self.look(|eval| eval.in_frame([Tag::Player.of(seat), NONE, NONE], read))
    }
}
