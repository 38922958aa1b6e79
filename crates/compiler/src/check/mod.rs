//! Type-checks expressions, turning their syntax into typed trees.

mod entities;
mod lists;
mod names;
mod operators;
mod types;

pub use entities::built_in_names;

use crate::context::{Compiler, TEXT_UNIT, VALUE_UNIT, engine_span, source_span};
use crate::emit::choice;
use crate::syntax::{self, Form, Syntax};
use cardwright_format::{Expression, Name, Node, NodeKind, Span};
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::ids::DomainId;
use cardwright_ir::instr::{Template, TemplatePart};
use cardwright_ir::value::{MAX_INTEGER, Value};
use std::ops::Range;

/// Where the text of an expression stands: in a JSON string, from this byte on.
#[derive(Clone, Copy)]
pub struct Origin {
    pub string: Span,
    pub offset: usize,
}

impl Compiler<'_> {
    pub fn span_of(&self, origin: Origin, range: &Range<usize>) -> Span {
        let range = origin.offset + range.start..origin.offset + range.end;
        self.sources_of(origin.string).map_or(self.scope.site, |sources| sources.within(origin.string, range))
    }

    /// An expression of any type.
    pub fn expression(&mut self, expression: &Expression) -> Option<Expr> {
        self.node(&expression.0, None)
    }

    pub fn typed(&mut self, expression: &Expression, wanted: &Type) -> Option<Expr> {
        self.typed_node(&expression.0, wanted)
    }

    pub fn typed_node(&mut self, node: &Node, wanted: &Type) -> Option<Expr> {
        let expr = self.node(node, Some(wanted))?;
        self.coerce(expr, wanted)
    }

    /// The outer `None` is a fault, and the inner one an absent expression.
    pub fn optional(&mut self, expression: &Option<Expression>, wanted: &Type) -> Option<Option<Expr>> {
        expression.as_ref().map_or(Some(None), |expression| self.typed(expression, wanted).map(Some))
    }

    pub fn typed_or(&mut self, expression: &Option<Expression>, default: Expr) -> Option<Expr> {
        Some(self.optional(expression, &default.ty)?.unwrap_or(default))
    }

    /// A condition that may be absent. After a fault it is absent too, so that what it guards is still checked.
    pub fn condition(&mut self, expression: &Option<Expression>) -> Option<Expr> {
        self.optional(expression, &Type::Bool).flatten()
    }

    /// An expression that is worked out at load.
    pub fn fixed(&mut self, expression: &Expression, wanted: &Type) -> Option<Value> {
        let expr = self.typed(expression, wanted)?;
        if expr.any(&|part| !part.op.is_stateless() && part.op != Op::Players) {
            let hint = "use only numbers, params, tables and `players.len` here; set other values in `flow.setup`";
            return self.error(
                "not-constant",
                source_span(expr.span),
                "this must be known before the game begins",
                hint,
            );
        }
        let (result, work) = cardwright_engine::evaluate_with_cost(&self.program, &expr);
        let value = result.map_or_else(|failure| self.report(crate::fault_of(&failure)), Some);
        self.grow(work / (4 * VALUE_UNIT)).and(value)
    }

    /// A fixed number within bounds.
    pub fn bounded(
        &mut self,
        expression: &Expression,
        what: &str,
        bounds: std::ops::RangeInclusive<i64>,
    ) -> Option<usize> {
        let number = self.fixed(expression, &Type::Integer)?;
        if bounds.contains(&number) {
            return Some(number as usize);
        }
        let hint = format!("use a number from {} to {}", bounds.start(), bounds.end());
        self.error("out-of-range", expression.span(), format!("{what} cannot be {number}"), hint)
    }

    /// `wanted` only helps to read a bare word: the result may be of another type.
    pub fn node(&mut self, node: &Node, wanted: Option<&Type>) -> Option<Expr> {
        let domain = match wanted {
            Some(Type::List(member)) => symbol_domain(member),
            Some(wanted) => symbol_domain(wanted),
            None => None,
        };
        self.scoped(|this| {
            this.visit(node.span);
            this.grow(1 + node.as_str().map_or(0, |text| text.len() / TEXT_UNIT))?;
            match &node.kind {
                NodeKind::Null => Some(this.none()),
                NodeKind::Bool(truth) => Some(this.truth(*truth)),
                NodeKind::Integer(number)
                    if domain.is_some_and(|domain| this.position_in(domain, &number.to_string()).is_some()) =>
                {
                    Some(this.word(&number.to_string()))
                }
                NodeKind::Integer(number) if number.unsigned_abs() <= MAX_INTEGER as u64 => Some(this.integer(*number)),
                NodeKind::Array(items) => this.nested(|this| {
                    let items: Vec<Option<Expr>> = items.iter().map(|item| this.node(item, wanted)).collect();
                    this.list_literal(items.into_iter().collect::<Option<_>>()?)
                }),
                NodeKind::Object(keys)
                    if keys.len() == 1
                        && let Some(NodeKind::Array(lines)) = node.get("lines").map(|it| &it.kind) =>
                {
                    this.lines(node, lines)
                }
                NodeKind::String(text) => this.string(&Name::new(text.clone(), node.span), domain, wanted),
                _ => {
                    let message = format!("expected an expression, but this is {}", node.describe());
                    this.error(
                        "wrong-type",
                        node.span,
                        message,
                        "use a whole number up to 2^53, true, false or a string",
                    )
                }
            }
        })
    }

    /// An expression in several strings. They are joined with as many spaces as lie between them in the file, so that each
    /// part of it keeps its place.
    fn lines(&mut self, whole: &Node, lines: &[Node]) -> Option<Expr> {
        let (mut text, mut string) = (String::new(), lines.first().unwrap_or(whole).span);
        for line in lines {
            let Some(words) = line.as_str() else {
                return self.error("wrong-type", line.span, "a line of an expression is text", "put it in quotes");
            };
            if line.span != string || !text.is_empty() {
                let gap = self.loaded.sources.written(Span {
                    start: string.end,
                    end: line.span.start.max(string.end),
                    ..string
                });
                text += &" ".repeat(2 + gap.len());
            }
            self.grow(1 + (text.len() + words.len()) / (8 * TEXT_UNIT))?;
            text += words;
            string.end = string.end.max(line.span.end);
        }
        self.text(&text, Origin { string, offset: 0 })
    }
    /// A whole string may be a symbol or a zone's id, whatever letters it has.
    fn string(&mut self, text: &Name, domain: Option<DomainId>, wanted: Option<&Type>) -> Option<Expr> {
        let is_one_word = !text.contains(|letter: char| "'\"`.([{".contains(letter) || letter.is_whitespace());
        let is_member = domain.is_some_and(|domain| self.position_in(domain, text).is_some());
        if is_member && self.bound(text).is_none() && !self.constants.contains_key(text.as_str()) {
            domain.into_iter().for_each(|domain| self.note_symbol(domain, text));
            return Some(self.word(text));
        }
        if self.is_name(text) {
            return self.nested(|this| this.name(text)).inspect(|value| self.note_type(text.span, value));
        }
        let is_bare = syntax::is_name(text) && !matches!(text.as_str(), "it" | "true" | "false");
        match (domain, wanted) {
            (Some(domain), _) if is_one_word && !text.is_empty() => self.member_of(domain, text).and(None),
            (_, Some(Type::Symbol(None))) if is_bare => Some(self.word(text)),
            (_, Some(wanted)) if is_bare && (matches!(wanted, Type::Zone(_)) || wanted.is_cards()) => {
                self.offer_names(text);
                self.unknown_zone(text)
            }
            _ => self.text(text, Origin { string: text.span, offset: 0 }),
        }
    }

    pub fn text(&mut self, text: &str, origin: Origin) -> Option<Expr> {
        self.note_expression(text, origin);
        match syntax::parse(text) {
            Ok(syntax) => self.check(&syntax, origin),
            Err(error) => self.error("bad-expression", self.span_of(origin, &error.range), error.message, error.hint),
        }
    }

    /// Text with expressions in braces.
    pub fn template(&mut self, text: &Name) -> Option<Template> {
        self.grow(text.len() / TEXT_UNIT)?;
        let (mut parts, mut is_sound) = (Vec::new(), true);
        let mut rest = text.as_str();
        while let Some((plain, inside)) = rest.split_once('{') {
            let (offset, mut depth) = (text.len() - inside.len(), 1);
            let close = inside.find(|letter| {
                depth += i32::from(letter == '{') - i32::from(letter == '}');
                depth == 0
            });
            let Some(close) = close else {
                let span = self.span_of(Origin { string: text.span, offset: offset - 1 }, &(0..1));
                return self.error("bad-expression", span, "this `{` is never closed", "end the expression with `}`");
            };
            parts.push(TemplatePart::Text(plain.to_owned()));
            match self.text(&inside[..close], Origin { string: text.span, offset }) {
                Some(value) => parts.push(TemplatePart::Value(self.expr_id(value))),
                None => is_sound = false,
            }
            rest = &inside[close + 1..];
        }
        parts.push(TemplatePart::Text(rest.to_owned()));
        is_sound.then_some(Template(parts))
    }

    pub fn check(&mut self, syntax: &Syntax, origin: Origin) -> Option<Expr> {
        let span = self.span_of(origin, &syntax.range);
        let checked = self.scoped(|this| {
            this.scope.site = span;
            this.nested(|this| this.form(&syntax.form, origin))
        })?;
        Some(Expr { span: engine_span(span), ..checked })
    }

    pub fn check_as(&mut self, syntax: &Syntax, origin: Origin, wanted: &Type) -> Option<Expr> {
        let expr = self.check(syntax, origin)?;
        self.coerce(expr, wanted)
    }

    /// Checks all, even after a fault in one.
    pub fn check_all(&mut self, syntax: &[Syntax], origin: Origin) -> Option<Vec<Expr>> {
        let checked: Vec<Option<Expr>> = syntax.iter().map(|one| self.check(one, origin)).collect();
        checked.into_iter().collect()
    }

    fn form(&mut self, form: &Form, origin: Origin) -> Option<Expr> {
        let site = self.scope.site;
        match form {
            Form::Integer(number) => Some(self.integer(*number)),
            Form::Bool(truth) => Some(self.truth(*truth)),
            Form::Symbol(text) => Some(self.word(text)),
            Form::Name(name) => self.name(&Name::new(name.clone(), site)).inspect(|value| self.note_type(site, value)),
            Form::List(items) => {
                let items = self.check_all(items, origin)?;
                self.list_literal(items)
            }
            Form::Not(operand) => self.check_as(operand, origin, &Type::Bool).map(crate::emit::not),
            Form::Binary(operator, operands) => self.binary(operator, operands, origin),
            Form::If(parts) => {
                let (condition, branches) =
                    (self.check_as(&parts[0], origin, &Type::Bool), self.check_all(&parts[1..], origin));
                let [then, otherwise] = self.unify(branches?)?.0.try_into().ok()?;
                Some(choice(condition?, then, otherwise))
            }
            Form::Let(name, parts) => {
                let value = self.check(&parts[0], origin)?;
                self.with_value(value, |this, value| {
                    this.bind(name, Some(value));
                    this.check(&parts[1], origin)
                })
            }
            Form::Closure(..) => {
                let hint = "use it inside a function on a list, as in `hand.any(|card| card.cost > 2)`; \
                            to give `it` another name here, begin with `let card = it;`";
                self.error("bad-expression", site, "a closure is not a value", hint)
            }
            Form::Index(parts) if matches!(&parts[0].form, Form::Name(name) if name == "decks" && !self.is_name(name)) =>
            {
                let id = self.check_as(&parts[1], origin, &Type::Symbol(None))?;
                Some(self.deck_named(id))
            }
            Form::Index(parts) => {
                let [indexed, key] = self.check_all(&parts[..], origin)?.try_into().ok()?;
                self.index(indexed, key)
            }
            Form::Call(name, range, args) => {
                let name = Name::new(name.clone(), self.span_of(origin, range));
                self.call(&name, args, origin).inspect(|value| self.note_type(name.span, value))
            }
        }
    }

    fn list_literal(&mut self, items: Vec<Expr>) -> Option<Expr> {
        let (items, ty) = self.unify(items)?;
        Some(self.list_of(items, ty))
    }

    /// Builds an expression that may use a value many times. A small value is written out, which lets filters be split.
    pub fn with_value(&mut self, value: Expr, body: impl FnOnce(&mut Self, Expr) -> Option<Expr>) -> Option<Expr> {
        let is_small = value.args.iter().all(|arg| arg.args.is_empty()) && value.args.len() <= 1;
        if is_small && !matches!(value.op, Op::Read(_)) {
            return self.scoped(|this| body(this, value));
        }
        let (temp, body) = self.with_temp(value.ty.clone(), body)?;
        let (ty, span) = (body.ty.clone(), body.span);
        Some(Expr::new(Op::Let(temp), vec![value, body], ty, span))
    }

    /// Compiles an expression in which `it` is the engine's temp 0.
    pub fn about_it<T>(&mut self, ty: Type, run: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|this| {
            this.bind("it", Some(Expr::leaf(Op::Temp(0), ty, this.here())));
            run(this)
        })
    }
}

fn symbol_domain(ty: &Type) -> Option<DomainId> {
    match ty {
        Type::Symbol(domain) => *domain,
        Type::SymbolSet(domain) => Some(*domain),
        _ => None,
    }
}
