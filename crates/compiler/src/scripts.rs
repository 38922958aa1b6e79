//! Compiles a rhai script, and with it everything of the game that it names, so that an unknown name is found at load.

mod pitfalls;

use crate::check::Origin;
use crate::context::{Binding, Compiler, engine_span, names};
use crate::syntax::{Form, Syntax};
use cardwright_engine::script::{Call, Param, Read, Script, is_rhai_function, sandbox};
use cardwright_format::definition::{NamedEffect, ValueType};
use cardwright_format::{Name, Node, NodeKind, Span};
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::instr::{Instr, Operand};
use rhai::{ASTNode, Position};

const MAX_SCRIPT_BYTES: usize = 100_000;
/// A def's parameters have no types, so a script's call is compiled for every combination of these that fits.
const MAX_READ_ARGUMENTS: usize = 3;

/// A name in a script.
enum Use {
    Variable,
    Property,
    Assignment,
    /// With each argument's text if it is a string.
    Call(Vec<Option<String>>),
}

/// Each line of a script, with the JSON string that it is in and where in that.
struct Lines<'s>(Vec<(&'s str, Origin)>);

impl Compiler<'_> {
    pub fn script(&mut self, code: &[Name]) -> Option<()> {
        // Finding a line's place in a string means going through the lines before it.
        self.grow(code.iter().map(|string| string.len() + string.lines().count().pow(2) / 16).sum())?;
        let lines = code.iter().flat_map(|string| {
            let offset = |line: &str| line.as_ptr() as usize - string.as_ptr() as usize;
            string.split('\n').map(move |line| (line, Origin { string: string.span, offset: offset(line) }))
        });
        let lines = Lines(lines.collect());
        let text = names(code).join("\n");
        if code.is_empty() || text.len() > MAX_SCRIPT_BYTES {
            return self.error(
                "bad-script",
                self.scope.site,
                "the script is empty or too long",
                format!("write 1 to {MAX_SCRIPT_BYTES} bytes of rhai"),
            );
        }
        let ast = match sandbox().compile(&text) {
            Ok(ast) => ast,
            Err(error) => {
                let (message, span) = (error.0.to_string(), self.spot(&lines, error.1, 1));
                let hint = match &*error.0 {
                    rhai::ParseErrorType::BadInput(rhai::LexError::MalformedChar(_)) => {
                        "in a script, write a symbol in `backticks` or \"double quotes\""
                    }
                    _ if ["eval", "try", "Fn", "curry", "import", "debug", "this"]
                        .iter()
                        .any(|word| message.contains(&format!("'{word}'"))) =>
                    {
                        "scripts cannot use this"
                    }
                    _ => "correct the rhai here",
                };
                return self.error(
                    "bad-script",
                    span,
                    format!("the script cannot be read: {}", message.to_lowercase().replace('\'', "`")),
                    hint,
                );
            }
        };
        self.check_pitfalls(&ast, &lines, &text);
        self.note_script_strings(code);
        let own_functions: Vec<String> = ast.iter_functions().map(|function| function.name.to_owned()).collect();
        let (mut reads, mut calls) = (Vec::new(), Vec::new());
        for (name, position, kind) in self.uses(&ast) {
            let name = Name::new(name.clone(), self.spot(&lines, position, name.len()));
            self.scoped(|this| {
                this.visit(name.span);
                this.note_script_name(&name, matches!(kind, Use::Call(_)));
                match kind {
                    Use::Call(_) if own_functions.contains(&name) => {}
                    Use::Call(literals) => this.script_call(&name, &literals, &mut calls, &mut reads),
                    Use::Variable => this.script_variable(&name, &mut reads),
                    Use::Assignment
                        if text.contains("#{") || !this.is_name(&name) && !this.fields.contains_key(name.as_str()) => {}
                    Use::Assignment => {
                        let hint =
                            "change a tracker with a call, as in `increment_tracker(\"gold\", 1)` or `set_tracker`";
                        this.complain("bad-script", name.span, format!("a script cannot assign to `{name}`"), hint);
                    }
                    // A map has whatever properties the script gives it.
                    Use::Property => this.script_read(&name, 1, &mut reads, text.contains("#{")),
                }
            });
        }
        let places = lines.0.iter().map(|&(line, origin)| {
            let span = self.span_of(
                origin,
                &(line.len() - line.trim_start().len()
                    ..line.trim_end().len().max(line.len() - line.trim_start().len())),
            );
            let (file, number) = self.probe_sources.unwrap_or(&self.loaded.sources).place(span);
            (engine_span(span), format!("{file} line {number}"))
        });
        let checked = pitfalls::with_checked_switches(&text, &ast).and_then(|checked| sandbox().compile(checked).ok());
        self.program.scripts.push(Script {
            ast: checked.unwrap_or(ast),
            text: text.clone(),
            lines: places.collect(),
            reads,
            calls,
        });
        let (script, copied) = (self.program.scripts.len() - 1, self.builder.slots);
        let (routine, ()) =
            self.routine(self.builder.routine.name.clone(), copied, |this| this.emit(Instr::Script(script)));
        self.emit(Instr::Call { routine, copied });
        Some(())
    }

    fn check_pitfalls(&mut self, ast: &rhai::AST, lines: &Lines<'_>, text: &str) {
        let is_ours = |this: &Self, name: &str| this.bound(name).is_some() || this.is_name(name);
        for (name, position) in pitfalls::outer_variables(ast) {
            // Any other name is unknown there, and is reported as that.
            if is_ours(self, &name) {
                let message =
                    format!("a closure or function cannot use the variable `{name}`, and would read the game's");
                let hint = "use a `for` loop, or if the game's is meant, give the variable another name";
                self.complain("bad-script", self.spot(lines, position, name.len()), message, hint);
            }
        }
        for (name, position) in pitfalls::changed_in_place(ast) {
            let is_of_a_map = text.contains("#{") && text.contains(&format!("{name}:"));
            if (is_ours(self, &name) || self.fields.contains_key(name.as_str())) && !is_of_a_map {
                let message = format!("this changes only a copy of `{name}`, and not the game");
                let hint = format!("move cards with `move_to`, or name the copy first: `let copy = {name};`");
                self.complain("bad-script", self.spot(lines, position, name.len()), message, hint);
            }
        }
    }

    fn spot(&self, lines: &Lines<'_>, position: Position, length: usize) -> Span {
        let (line, origin) = lines.0[position.line().unwrap_or(1).clamp(1, lines.0.len()) - 1];
        let start =
            line.char_indices().nth(position.position().unwrap_or(1).max(1) - 1).map_or(line.len(), |(start, _)| start);
        self.span_of(origin, &(start..line.ceil_char_boundary(start + length)))
    }

    /// The names that a script does not declare itself. Its strings become symbols on the way.
    fn uses(&mut self, ast: &rhai::AST) -> Vec<(String, Position, Use)> {
        let mut uses = Vec::new();
        ast.walk(&mut |path| {
            let mut call = |call: &rhai::FnCallExpr, position: Position, receivers: usize| {
                let literal = |arg: &rhai::Expr| {
                    if let rhai::Expr::StringConstant(text, _) = arg { Some(text.to_string()) } else { None }
                };
                let literals = std::iter::repeat_n(None, receivers).chain(call.args.iter().map(literal)).collect();
                if call.op_token.is_none() && crate::syntax::is_name(&call.name) {
                    uses.push((call.name.to_string(), position, Use::Call(literals)));
                }
            };
            match path.last() {
                Some(
                    ASTNode::Expr(rhai::Expr::FnCall(made, position))
                    | ASTNode::Stmt(rhai::Stmt::FnCall(made, position)),
                ) => call(made, *position, 0),
                Some(ASTNode::Expr(rhai::Expr::MethodCall(made, position))) => call(made, *position, 1),
                Some(ASTNode::Expr(rhai::Expr::Variable(variable, None, position))) if variable.0.is_none() => {
                    uses.push((variable.1.to_string(), *position, Use::Variable));
                }
                Some(ASTNode::Expr(rhai::Expr::Property(property, position))) => {
                    uses.push((property.2.to_string(), *position, Use::Property))
                }
                Some(ASTNode::Stmt(rhai::Stmt::Assignment(assignment))) => {
                    let mut target = &assignment.1.lhs;
                    while let rhai::Expr::Dot(chain, ..) = target {
                        target = &chain.rhs;
                    }
                    match target {
                        rhai::Expr::Property(property, position) => {
                            uses.push((property.2.to_string(), *position, Use::Assignment))
                        }
                        rhai::Expr::Variable(variable, None, position) if variable.0.is_none() => {
                            uses.push((variable.1.to_string(), *position, Use::Assignment));
                        }
                        _ => {}
                    }
                }
                Some(ASTNode::Expr(rhai::Expr::StringConstant(text, _))) => drop(self.intern(text)),
                _ => {}
            }
            true
        });
        uses
    }

    fn add_read(&mut self, name: &str, params: Vec<Type>, value: Expr, reads: &mut Vec<Read>) {
        let value = match value.ty {
            Type::Zone(_) if value.op == Op::CardZone => value.then(Op::ZoneName, [], Type::Symbol(None)),
            Type::Zone(_) => crate::emit::cards(value),
            _ => value,
        };
        reads.push(Read { name: name.to_owned(), params, expr: self.expr_id(value) });
    }

    fn script_variable(&mut self, name: &Name, reads: &mut Vec<Read>) {
        if reads.iter().any(|read| read.name == **name && read.params.is_empty()) {
            return;
        }
        match self.bound(name) {
            None if **name == "it" => {
                self.complain(
                    "bad-script",
                    name.span,
                    "a script has no `it`",
                    "name the parameter of a closure: `hand.filter(|card| card.cost < 3)`",
                );
            }
            Some(Binding::Event(..)) => {
                let hint = "name the part with a `let` effect before the script: { \"do\": \"let\", \"as\": \"amount\", \"value\": \"event.amount\" }";
                self.complain("bad-script", name.span, "a script cannot read `event`", hint);
            }
            None if !self.is_name(name) => {
                let hint = "declare it with `let`; a closure or function cannot use the variables around it, so use a `for` loop";
                self.unknown::<()>("unknown-name", "variable or name", name, self.known_names(), hint);
            }
            _ => match self.name(name) {
                Some(Expr { ty: Type::Table(_), .. }) => self.complain(
                    "bad-script",
                    name.span,
                    "a script cannot read a table",
                    "look it up in a def, and call that",
                ),
                Some(value) => self.add_read(name, Vec::new(), value, reads),
                None => {}
            },
        }
    }

    /// A property or a function of the expressions, for every type of argument that it takes.
    fn script_read(&mut self, name: &Name, count: usize, reads: &mut Vec<Read>, may_be_rhai: bool) {
        let is_read = |reads: &[Read]| reads.iter().any(|read| read.name == **name && read.params.len() == count);
        let is_rhai = is_rhai_function(name) || is_rhai_function(&format!("get${name}"));
        let is_ours =
            self.defs.contains_key(name.as_str()) || self.fields.contains_key(name.as_str()) || self.is_name(name);
        if is_read(reads) || is_rhai && !is_ours {
            return;
        }
        let types =
            [Type::Card, Type::Player, Type::Integer, Type::Symbol(None), Type::Cell, Type::Team, Type::Card.list()];
        let tried = if count <= MAX_READ_ARGUMENTS { types.len().pow(count as u32) } else { 0 };
        for combination in 0..tried {
            let params: Vec<Type> = (0..count as u32)
                .map(|place| types[combination / types.len().pow(place) % types.len()].clone())
                .collect();
            let value = self.scoped(|this| {
                this.scope.temps = count.max(1);
                (0..count).for_each(|temp| {
                    this.bind(&temp.to_string(), Some(Expr::leaf(Op::Temp(temp), params[temp].clone(), this.here())))
                });
                let args = (0..count).map(|temp| Syntax { form: Form::Name(temp.to_string()), range: 0..0 }).collect();
                let call = Syntax { form: Form::Call(name.value.clone(), 0..0, args), range: 0..0 };
                this.quietly(|this| this.check(&call, Origin { string: name.span, offset: 0 }))
            });
            value.into_iter().for_each(|value| self.add_read(name, params.clone(), value, reads));
        }
        if !is_read(reads) && !is_rhai && !may_be_rhai && crate::built_in_names().contains(&name.as_str()) {
            let hint = match name.as_str() {
                "any" => "in a script, write `some`",
                _ => "only expressions have it in this form: put it in a def, and call that",
            };
            self.complain("unknown-name", name.span, format!("there is no function or property `{name}`"), hint);
        } else if !is_read(reads) && !is_rhai && !may_be_rhai {
            let calls =
                self.definition.schema.effects.iter().map(|named| named.id.trim_start_matches("script:").to_owned());
            let known = calls.chain(names(self.fields.keys())).chain(self.known_names()).collect();
            self.unknown::<()>("unknown-name", "function or property", name, known, "see the manual's page on scripts");
        }
    }

    fn script_call(&mut self, name: &Name, literals: &[Option<String>], calls: &mut Vec<Call>, reads: &mut Vec<Read>) {
        let Some(named) = self.named_effect(name).or(self.named_effect(&format!("script:{name}"))) else {
            return self.script_read(name, literals.len(), reads, false);
        };
        if !named.id.starts_with("script:") || **name == "draw" {
            self.check_enabled(name);
        }
        if literals.len() > named.params.len() {
            let hint = format!("write `{name}({})`", names(named.params.keys()).join(", "));
            return self.complain("wrong-arguments", name.span, format!("`{name}` is given too many values"), hint);
        }
        let mut params = Vec::new();
        for ((key, param), literal) in named.params.iter().zip(literals) {
            params.push(match (*param.value_type, literal) {
                (ValueType::Tracker | ValueType::Zone, Some(text)) => Param::Literal(text.clone()),
                (ValueType::Tracker | ValueType::Zone, None) => {
                    return self.complain(
                        "bad-script",
                        name.span,
                        format!("the `{key}` of `{name}` must be written out"),
                        "give it as a string in the call, such as `\"discard\"`",
                    );
                }
                _ => Param::Value(self.param_type(key, param).unwrap_or(Type::Nothing)),
            });
        }
        if !calls.iter().any(|call| call.name == **name && call.params == params) {
            calls.extend(self.call_routine(name, named, params));
        }
    }

    fn call_routine(&mut self, name: &Name, named: &NamedEffect, params: Vec<Param>) -> Option<Call> {
        // The routine's frame has none of the script's slots.
        let scope = crate::context::Scope { names: Vec::new(), in_reaction: false, ..self.scope.clone() };
        let body = |this: &mut Self| {
            let slots: Vec<Option<usize>> =
                params.iter().map(|param| matches!(param, Param::Value(_)).then(|| this.slot())).collect();
            let given =
                named.params.iter().enumerate().map(|(position, (key, declared))| match params.get(position)? {
                    Param::Value(ty) => Some(Binding::Value(this.local(slots[position]?, ty.clone()))),
                    Param::Literal(text) => Some(this.argument(
                        key,
                        declared,
                        &Node { kind: NodeKind::String(text.clone()), span: name.span },
                    )),
                });
            let (given, result) = (given.collect(), this.slot());
            this.store(result, this.none());
            let ty = this.run_named(named, given, Some(result))?;
            this.emit(Instr::Return(Some(Operand::Local(result))));
            Some(ty)
        };
        let (routine, result) = self.in_scope(scope, |this| this.routine(this.builder.routine.name.clone(), 0, body));
        Some(Call { name: name.value.clone(), params, routine, result: result? })
    }
}
