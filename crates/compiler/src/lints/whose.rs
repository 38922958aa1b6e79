//! Functions on a list of players that look at the acting player each time.

use super::Linter;
use super::usage::visit;
use crate::context::source_span;
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::instr::ME;

impl Linter<'_> {
    pub(super) fn whose(&mut self) {
        let mut found = Vec::new();
        for expr in &self.survey.program.exprs {
            visit(expr, &mut |part| found.extend(Some(part).filter(|part| self.ignores_its_player(part))));
        }
        for function in found {
            let span = source_span(function.args.last().map_or(function.span, |body| body.span));
            let message = "this reads the acting player's zone or tracker for each of these players".into();
            self.warn(
                "whose",
                [span],
                message,
                "write `it.` before it for each one's own, or `me.` for the acting player's",
            );
        }
    }

    fn ignores_its_player(&self, function: &Expr) -> bool {
        let (Some(temp), [list, body]) = (function.op.binds(), &function.args[..]) else { return false };
        // In a condition about each player, `me` is a temp. One that the body binds itself is some function's `it`.
        let is_me = |who: &Expr| match who.op {
            Op::Local(ME) => true,
            Op::Temp(temp) => who.ty == Type::Player && body.reads_temp(temp),
            _ => false,
        };
        let is_mine = |part: &Expr| matches!(part.op, Op::Read(_) | Op::ZoneOf(_)) && is_me(&part.args[0]);
        let written = || self.survey.compiler.loaded.sources.written(source_span(body.span));
        !matches!(function.op, Op::Let(_))
            && matches!(&list.ty, Type::List(member) if matches!(**member, Type::Player | Type::Team))
            && !body.reads_temp(temp)
            && body.any(&is_mine)
            && self.is_written(body.span)
            // The loop over players that a condition gets has no text of its own.
            && function.span != body.span
            && !written().split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|word| word == "me")
    }
}
