//! Params and lookup tables, which are constants of a program.

use crate::Settings;
use crate::context::{Binding, Compiler, VALUE_UNIT, names};
use cardwright_format::definition::{Param, ValueType};
use cardwright_format::{Fault, Name, Node, NodeKind};
use cardwright_ir::Scalar;
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::ids::DomainId;
use cardwright_ir::program::Table;
use cardwright_ir::value::{MAX_INTEGER, Value};

impl Compiler<'_> {
    pub(super) fn params(&mut self, settings: &Settings) -> Result<(), String> {
        let params = &self.definition.params;
        if let Some((unknown, _)) = settings.params.iter().find(|(name, _)| !params.contains_key(name.as_str())) {
            let hint = Fault::error("", self.game_span(), "").suggest(unknown, names(params.keys())).hint;
            return Err(format!(
                "{} has no param `{unknown}`; {}",
                self.program.name,
                hint.unwrap_or("it has none at all".into())
            ));
        }
        for (name, param) in params {
            let default = param.default.as_str().map_or_else(|| param.default.to_json().to_string(), str::to_owned);
            let mut value = read_param(param, &default);
            if let Err(allowed) = &value {
                self.complain(
                    "bad-param",
                    param.default.span,
                    format!("the default of `{name}` is not allowed"),
                    match param.default.as_str().map(str::trim) {
                        Some(text) if text.parse::<i64>().is_ok() || text.parse::<bool>().is_ok() => {
                            format!("remove the quotes, or use {allowed}")
                        }
                        _ => format!("use {allowed}"),
                    },
                );
            } else if let Some((_, given)) = settings.params.iter().rfind(|(given, _)| given == name.as_str()) {
                value = Ok(read_param(param, given)
                    .map_err(|allowed| format!("the param `{name}` cannot be `{given}`; use {allowed}"))?);
            }
            let constant = value.as_ref().ok().map(|value| match value {
                Scalar::Integer(number) => self.integer(*number),
                Scalar::Bool(truth) => self.truth(*truth),
                Scalar::Text(text) => {
                    let (domain, symbol) = (self.domain(name, param.values.iter().flatten()), self.symbol(text));
                    self.constant(symbol, Type::Symbol(Some(domain)))
                }
            });
            self.constants.insert(name.value.clone(), constant.map_or(Binding::Broken, Binding::Value));
            self.program.params.extend(value.map(|value| (name.value.clone(), value)));
        }
        Ok(())
    }

    pub(super) fn tables(&mut self) {
        for (name, node) in &self.definition.tables {
            let table = match node.kind {
                NodeKind::Object(_) => self.table_value(name, node),
                _ => self.error("wrong-type", node.span, "a table is an object", "write it as { \"key\": value, … }"),
            };
            let binding = table.map_or(Binding::Broken, |(table, ty)| Binding::Value(self.constant(table, ty)));
            self.constants.insert(name.value.clone(), binding);
        }
    }

    /// The tables that an expression may stand for.
    fn tables_of(&self, expr: &Expr) -> Vec<usize> {
        match expr.op {
            Op::Const(table) => vec![table as usize],
            Op::Lookup => (self.tables_of(&expr.args[0]).into_iter().map(|outer| &self.program.tables[outer]))
                .flat_map(|outer| outer.entries.iter().map(|entry| entry.1).chain(outer.otherwise))
                .map(|inner| inner as usize)
                .collect(),
            _ => Vec::new(),
        }
    }

    /// A misspelt key would otherwise fall through to "*" unnoticed.
    pub fn check_table_keys(&mut self, table: &Expr, domain: DomainId) {
        let keys: Vec<Name> =
            self.tables_of(table).into_iter().flat_map(|table| self.table_keys[table].clone()).collect();
        self.grow(keys.len() / VALUE_UNIT);
        for key in keys {
            if self.position_in(domain, &key).is_none() && self.is_authored(key.span) && self.probe_sources.is_none() {
                if self.grow(self.program.domains[domain].values.len()).is_none() {
                    return;
                }
                let domain = &self.program.domains[domain];
                let message = format!("this table is looked up by `{}`, which is never `{key}`", domain.name);
                let values = domain.values.iter().map(|&symbol| &self.program.symbols[symbol]);
                self.faults.push(
                    Fault::warning("unknown-value", key.span, message).hint("remove the key").suggest(&key, values),
                );
            }
        }
    }

    /// A table holds a list by its number among the program's.
    fn table_list(&mut self, name: &Name, items: &[Node]) -> Option<(Value, Type)> {
        self.grow(items.len() / VALUE_UNIT)?;
        let members: Vec<(Value, Type)> =
            items.iter().map(|item| self.table_value(name, item)).collect::<Option<_>>()?;
        let ty = members[0].1.clone();
        let is_odd = |(_, other): &(Value, Type)| *other != ty || matches!(other, Type::List(_) | Type::Table(_));
        if let Some(odd) = members.iter().position(is_odd) {
            let hint = "list only numbers, only symbols, or only truths";
            return self.error("wrong-type", items[odd].span, "this cannot be in the table's list", hint);
        }
        self.program.lists.push(members.into_iter().map(|(value, _)| value).collect());
        Some((self.program.lists.len() as Value - 1, ty.list()))
    }
    fn table_value(&mut self, name: &Name, node: &Node) -> Option<(Value, Type)> {
        let entries = match &node.kind {
            NodeKind::Integer(number) if number.unsigned_abs() <= MAX_INTEGER as u64 => {
                return Some((*number, Type::Integer));
            }
            NodeKind::Bool(truth) => return Some(((*truth).into(), Type::Bool)),
            NodeKind::String(text) => return Some((self.symbol(text), Type::Symbol(None))),
            NodeKind::Object(entries) if !entries.is_empty() => entries,
            NodeKind::Array(items) if !items.is_empty() => return self.table_list(name, items),
            _ => {
                let hint =
                    "use a whole number, true, false, a symbol, a list of these, or a table with at least one key";
                return self.error("wrong-type", node.span, format!("a table cannot hold {}", node.describe()), hint);
            }
        };
        let (mut table, mut gives) = (Table { name: name.value.clone(), ..Table::default() }, None);
        for (key, entry) in entries {
            let (value, ty) = self.table_value(name, entry)?;
            let first = gives.get_or_insert(ty.clone());
            if *first != ty {
                let message = format!("this is {}, but the table's first value is {}", ty.describe(), first.describe());
                return self.error(
                    "wrong-type",
                    entry.span,
                    message,
                    "give all of a table's keys the same kind of value",
                );
            }
            if **key == "*" {
                table.otherwise = Some(value);
                continue;
            }
            // "10" may be a rank or a number.
            table.entries.push((self.symbol(key), value));
            table.entries.extend(key.parse::<i32>().map(|number| (number.into(), value)));
        }
        table.entries.sort_unstable();
        self.program.tables.push(table);
        self.table_keys.push(entries.keys().filter(|key| ***key != *"*").cloned().collect());
        Some((self.program.tables.len() as Value - 1, Type::Table(Box::new(gives?))))
    }
}

/// The error says what is allowed.
fn read_param(param: &Param, text: &str) -> Result<Scalar, String> {
    let inferred = match param.default.kind {
        _ if param.values.is_some() => ValueType::Symbol,
        NodeKind::Bool(_) => ValueType::Bool,
        NodeKind::String(_) => ValueType::Symbol,
        _ => ValueType::Integer,
    };
    match (param.value_type.map_or(inferred, |declared| *declared), &param.values) {
        (ValueType::Bool, _) => text.parse().map(Scalar::Bool).map_err(|_| "true or false".into()),
        (ValueType::Integer, _) => {
            let range =
                param.min.unwrap_or(-MAX_INTEGER).max(-MAX_INTEGER)..=param.max.unwrap_or(MAX_INTEGER).min(MAX_INTEGER);
            let number = text.parse().ok().filter(|number| range.contains(number));
            number
                .map(Scalar::Integer)
                .ok_or_else(|| format!("a whole number{}", super::fields::bounds(param.min, param.max)))
        }
        (ValueType::Symbol, Some(values)) if values.iter().any(|value| **value == text) => {
            Ok(Scalar::Text(text.to_owned()))
        }
        (ValueType::Symbol, Some(values)) => Err(format!("one of {}", names(values).join(", "))),
        (ValueType::Symbol, None) => Err("a list of `values` in the param, to say what it may be".into()),
        _ => Err("the type \"integer\", \"bool\" or \"symbol\"".into()),
    }
}
