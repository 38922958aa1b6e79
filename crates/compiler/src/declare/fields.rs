//! What is printed on cards: the fields that types declare, and each card's values checked against them.

use crate::context::{Compiler, VALUE_UNIT, engine_span, names, source_span};
use cardwright_format::definition::{Field, ValueType};
use cardwright_format::{Name, Node, NodeKind, Span, Spanned};
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::ids::PropertyId;
use cardwright_ir::program::{BEHAVIOURS, KINDS, Storage, TYPE};
use cardwright_ir::value::{MAX_INTEGER, NONE, Tag, Value, bits, index};

const COST: &str = "cost";
/// Past this, a set has been reported as too large.
const LAST_BIT: usize = 52;

/// " from 1 to 5", " of at least 1", or nothing.
pub(super) fn bounds(min: Option<i64>, max: Option<i64>) -> String {
    match (min, max) {
        (Some(min), Some(max)) => format!(" from {min} to {max}"),
        (Some(min), None) => format!(" of at least {min}"),
        (None, Some(max)) => format!(" of at most {max}"),
        (None, None) => String::new(),
    }
}

impl Compiler<'_> {
    fn add_field(&mut self, id: &str, ty: Type) -> PropertyId {
        self.grow(2 * self.cards.len() / VALUE_UNIT);
        self.program.fields.push(vec![ty.blank(); self.cards.len()]);
        self.add_property(id, ty, Storage::Field(self.program.fields.len() - 1))
    }

    pub fn field_value(&mut self, field: PropertyId, kind: usize) -> &mut Value {
        let Storage::Field(column) = self.program.properties[field].storage else {
            unreachable!("only fields are printed")
        };
        &mut self.program.fields[column][kind]
    }

    pub(super) fn declare_fields(&mut self) {
        let schema = &self.definition.schema;
        let types = self.domain("card type", schema.types.iter().map(|of| &of.id));
        let behaviours = self.domain("behaviour", schema.behaviours.iter().map(|behaviour| &behaviour.id));
        for (id, ty) in
            [("type", Type::Symbol(Some(types))), ("behaviours", Type::SymbolSet(behaviours)), (COST, Type::Integer)]
        {
            self.cost_field = self.add_field(id, ty);
            self.fields.insert(id.into(), self.cost_field);
        }
        self.declare_faces();
        // A catalog's type that no card has must not fix what kind of value an author's field of the same name holds.
        let (used, unused): (Vec<_>, Vec<_>) = schema
            .types
            .iter()
            .partition(|of| self.cards.iter().any(|card| card.card_type.is_some_and(|its| its.id == of.id)));
        let used = used.into_iter().flat_map(|of| &of.fields).map(|field| (field, true));
        for (field, is_used) in used.chain(unused.into_iter().flat_map(|of| &of.fields).map(|field| (field, false))) {
            if self.budget.is_spent() {
                return;
            }
            self.declare_field(field, is_used);
        }
        for kind in 0..self.cards.len() {
            for slot in self.cards[kind].card.abilities.keys() {
                if self.budget.is_spent() {
                    return;
                }
                let flag = self.ability_slot(slot).1;
                *self.field_value(flag, kind) = 1;
            }
        }
    }

    /// What a card has besides its fields: its other face, whether it is a token, and what it can create.
    fn declare_faces(&mut self) {
        (self.back_field, self.token_field) =
            (self.add_field("back", Type::Symbol(Some(KINDS))), self.add_field("token", Type::Bool));
        self.creates_field = self.add_field("tokens", Type::Integer);
        let nothing = self.program.lists.len();
        self.program.lists.push(Vec::new());
        for kind in 0..self.cards.len() {
            let card = self.cards[kind].card;
            let creates: Vec<Value> = card.tokens.iter().filter_map(|id| self.member_of(KINDS, id)).collect();
            for &listed in &creates {
                let listed = &mut self.program.kinds[index(listed)];
                listed.is_listed_token = !listed.token;
            }
            *self.field_value(self.creates_field, kind) =
                if creates.is_empty() { nothing } else { self.program.lists.len() } as Value;
            self.program.lists.extend((!creates.is_empty()).then_some(creates));
            *self.field_value(self.token_field, kind) = card.token.into();
            let Some((name, back)) = card.back.as_ref().and_then(|name| Some((name, self.member_of(KINDS, name)?)))
            else {
                continue;
            };
            if index(back) == kind {
                self.complain(
                    "contradiction",
                    name.span,
                    format!("the card `{name}` is its own back"),
                    "name another card",
                );
            }
            *self.field_value(self.back_field, kind) = back;
            self.program.kinds[kind].back = Some(index(back) as u16);
        }
    }

    /// An ability slot's number, and the field that says whether a card has it.
    pub fn ability_slot(&mut self, name: &str) -> (usize, PropertyId) {
        if !self.ability_slots.contains_key(name) {
            let flag = self.add_field(name, Type::Bool);
            self.ability_slots.insert(name.to_owned(), flag);
            self.program.abilities.push(vec![None; self.cards.len()]);
        }
        self.ability_slots.get_full(name).map(|(slot, _, flag)| (slot, *flag)).unwrap_or_default()
    }

    fn declare_field(&mut self, field: &Field, is_used: bool) {
        let inferred = if field.values.is_some() { ValueType::Symbol } else { ValueType::Integer };
        let declared = field.value_type.unwrap_or(Spanned::new(inferred, field.id.span));
        let known = self.fields.get(field.id.as_str()).copied().filter(|&known| known >= self.cost_field);
        let domain = match known.map(|known| &self.program.properties[known].ty) {
            Some(Type::Symbol(Some(domain)) | Type::SymbolSet(domain)) => *domain,
            _ => self.domain(&field.id, []),
        };
        let ty = match *declared {
            ValueType::Integer
            | ValueType::Bool
            | ValueType::Symbol
            | ValueType::Symbols
            | ValueType::Text
            | ValueType::ManaCost
            | ValueType::ManaAbilities => self.value_type(declared, Some(domain)),
            _ => {
                let hint = "use \"integer\", \"bool\", \"symbol\", \"symbols\", \"text\" or a type of mana, or make it a card's tracker";
                self.error("wrong-type", declared.span, "this cannot be printed on a card", hint)
            }
        };
        let ty = ty.unwrap_or(Type::Integer);
        if let Some(step) = field.step.filter(|step| **step < 1) {
            self.complain("out-of-range", step.span, format!("a step cannot be {step}"), "use 1 or more");
        }
        let property = match known {
            Some(_) if !is_used => return,
            Some(known) if self.program.properties[known].ty != ty => {
                let other = self.program.properties[known].ty.describe();
                let message = format!("the field `{}` is {} here, but {other} elsewhere", field.id, ty.describe());
                let (file, line) = self.loaded.sources.place(source_span(self.program.properties[known].span));
                let remedy = match (field.value_type, &field.values) {
                    (None, None) => "a field with no `type` or `values` is a number, so give it the `type` that it has",
                    _ => "give it another name, or the type that it has",
                };
                return self.complain("wrong-type", declared.span, message, format!("{remedy} at {file} line {line}"));
            }
            Some(known) => known,
            None => self.add_field(&field.id, ty),
        };
        field.values.iter().flatten().for_each(|value| self.extend_domain(domain, value));
        self.fields.insert(field.id.value.clone(), property);
        self.program.properties[property].span = engine_span(self.place(field.id.span));
        if let Some(name) = &field.name {
            self.program.properties[property].name.clone_from(name);
        }
    }

    pub(super) fn card_values(&mut self) {
        (0..self.cards.len()).for_each(|kind| self.scoped(|this| this.printed_values(kind)));
        // Only now are all the symbols known that an expression may name.
        for field in self.fields.clone().into_values() {
            let property = &self.program.properties[field];
            self.check_set_size(&property.ty.clone(), source_span(property.span));
        }
        (0..self.cards.len()).for_each(|kind| self.scoped(|this| this.computed_values(kind)));
    }

    fn printed_values(&mut self, kind: usize) {
        if self.budget.is_spent() {
            return;
        }
        let declaration = &self.cards[kind];
        let (card, card_type, id) = (declaration.card, declaration.card_type, declaration.id.clone());
        let (behaviours, mut given) = (declaration.behaviours.clone(), declaration.attributes.clone());
        self.visit(id.span);
        *self.field_value(TYPE, kind) = card_type.map_or(NONE, |of| self.symbol(&of.id));
        let all = &self.definition.schema.behaviours;
        let positions = behaviours.iter().filter_map(|behaviour| all.iter().position(|known| known.id == behaviour.id));
        *self.field_value(BEHAVIOURS, kind) = positions.fold(0, |set, position| set | 1 << position.min(LAST_BIT));

        let fields = card_type.map_or(&[][..], |of| &of.fields);
        let own_keys = given.keys().chain(card.computed_attributes.keys()).filter(|_| card_type.is_some());
        let strays: Vec<_> = own_keys.filter(|key| !fields.iter().any(|field| field.id == **key)).cloned().collect();
        // A stray attribute beside a missing one is most likely a single mistake.
        let mut excuses = strays.len();
        let mut is_excused = || excuses.checked_sub(1).inspect(|left| excuses = *left).is_some();
        for key in strays {
            let known = names(fields.iter().map(|field| &field.id));
            if *key == COST {
                self.complain("unknown-field", key.span, "`cost` is not an attribute", "put it beside the card's `id`");
            } else {
                self.unknown::<()>(
                    "unknown-field",
                    "field",
                    &key,
                    known,
                    "declare it in the `fields` of the card's type",
                );
            }
        }
        if let Some(cost) = card.cost.filter(|cost| cost.unsigned_abs() > MAX_INTEGER as u64) {
            self.complain("out-of-range", cost.span, "this cost is too large", "numbers go up to 2^53");
        }
        let cost = card.cost.map(|cost| Node { kind: NodeKind::Integer(*cost), span: cost.span });
        given.extend(cost.iter().map(|cost| (Name::new(COST.into(), cost.span), cost)));
        if let Some(cost) = card.cost {
            *self.field_value(self.cost_field, kind) = cost.value.clamp(-MAX_INTEGER, MAX_INTEGER);
            self.program.kinds[kind].shown_fields.push(self.cost_field);
        }

        let is_given = |id: &str| given.contains_key(id) || card.computed_attributes.contains_key(id);
        let field_of = |path: &Name| path.strip_prefix("attributes.").unwrap_or(path).to_owned();
        let mut lacking = Vec::new();
        for behaviour in &behaviours {
            for path in behaviour.requires_field.iter().filter(|path| !is_given(&field_of(path))) {
                if !lacking.contains(&field_of(path)) && !is_excused() {
                    let message =
                        format!("the card `{id}` lacks `{path}`, which the behaviour `{}` requires", behaviour.id);
                    self.complain("missing-field", id.span, message, format!("give it `{path}`"));
                }
                lacking.push(field_of(path));
            }
            for path in behaviour.removes_field.iter().filter(|path| is_given(&field_of(path))) {
                let span = given.get_key_value(field_of(path).as_str()).map_or(id.span, |(key, _)| key.span);
                let message = format!("the card `{id}` has `{path}`, which the behaviour `{}` removes", behaviour.id);
                self.complain("removed-field", span, message, "remove the field or the behaviour");
            }
        }
        let is_removed = |field: &Field| {
            behaviours.iter().flat_map(|one| &one.removes_field).any(|path| field_of(path) == *field.id)
        };
        for field in fields.iter().filter(|field| !is_removed(field)) {
            if field.required && !is_given(&field.id) && !lacking.contains(&field.id) && !is_excused() {
                let hint = if *field.id == COST {
                    "give it a `cost`".to_owned()
                } else {
                    format!("give it `attributes.{}`", field.id)
                };
                self.complain(
                    "missing-field",
                    id.span,
                    format!("the card `{id}` lacks the required field `{}`", field.id),
                    hint,
                );
            }
            if let Some(node) = given.get(&field.id).copied().or(field.default.as_ref())
                && let Some(value) = self.literal(field, node)
            {
                self.set_field(field, kind, value, node.span);
            }
        }
    }

    fn literal(&mut self, field: &Field, node: &Node) -> Option<Value> {
        let ty = self.program.properties[self.fields[field.id.as_str()]].ty.clone();
        match ty {
            Type::Symbol(Some(domain)) if domain == self.program.mana.cost_domain => return self.mana_cost(node),
            Type::Symbol(Some(domain)) if domain == self.program.mana.ability_domain => {
                return self.mana_abilities(node);
            }
            _ => {}
        }
        let text = match &node.kind {
            NodeKind::String(text) => Some(text.clone()),
            NodeKind::Integer(number) => Some(number.to_string()),
            _ => None,
        };
        match (&ty, &node.kind, text) {
            (Type::Integer, NodeKind::Integer(number), _) if number.unsigned_abs() <= MAX_INTEGER as u64 => {
                Some(*number)
            }
            (Type::Bool, NodeKind::Bool(truth), _) => Some((*truth).into()),
            (Type::Symbol(None), _, Some(text)) => Some(self.symbol(&text)),
            (Type::Symbol(Some(domain)) | Type::SymbolSet(domain), _, Some(text)) => {
                if field.values.is_none() {
                    self.extend_domain(*domain, &text);
                }
                let symbol = self.member_of(*domain, &Name::new(text.clone(), node.span))?;
                Some(if let Type::Symbol(_) = ty {
                    symbol
                } else {
                    1 << self.position_in(*domain, &text)?.min(LAST_BIT)
                })
            }
            (Type::SymbolSet(_), NodeKind::Array(items), _) => {
                let members: Vec<Option<Value>> = items.iter().map(|item| self.literal(field, item)).collect();
                members.into_iter().try_fold(0, |set, member| Some(set | member?))
            }
            _ => {
                let is_quoted = node
                    .as_str()
                    .is_some_and(|text| text.trim().parse::<i64>().is_ok() || text.parse::<bool>().is_ok());
                let hint = if is_quoted { "remove the quotes" } else { "change the value, or the field's `type`" };
                self.error(
                    "wrong-type",
                    node.span,
                    format!("the field `{}` is {}, but this is {}", field.id, ty.describe(), node.describe()),
                    hint,
                )
            }
        }
    }

    /// Checks a value against the constraints of the card's own type, and prints it on the card.
    fn set_field(&mut self, field: &Field, kind: usize, value: Value, span: Span) {
        let (property, id) = (self.fields[field.id.as_str()], self.cards[kind].id.clone());
        let symbols: Vec<usize> = match self.program.properties[property].ty {
            Type::Integer => {
                let step = field.step.map_or(1, |step| (*step).max(1));
                if field.min.is_some_and(|min| value < min)
                    || field.max.is_some_and(|max| value > max)
                    || value % step != 0
                {
                    let what = if step == 1 { "a number".to_owned() } else { format!("a multiple of {step}") };
                    let message = format!("the `{}` of the card `{id}` cannot be {value}", field.id);
                    self.complain(
                        "field-constraint",
                        span,
                        message,
                        format!("use {what}{}", bounds(field.min, field.max)),
                    );
                }
                Vec::new()
            }
            Type::SymbolSet(domain) => {
                bits(value as u64).map(|position| self.program.domains[domain].values[position]).collect()
            }
            _ => Vec::from_iter(Tag::Symbol.is(value).then_some(index(value))),
        };
        for (allowed, symbol) in symbols.into_iter().filter_map(|symbol| Some((field.values.as_ref()?, symbol))) {
            let symbol = self.program.symbols[symbol].clone();
            if !allowed.iter().any(|value| **value == symbol) {
                let hint = format!("its type allows: {}", names(allowed).join(", "));
                self.complain(
                    "field-constraint",
                    span,
                    format!("the `{}` of the card `{id}` cannot be `{symbol}`", field.id),
                    hint,
                );
            }
        }
        *self.field_value(property, kind) = value;
        let shown = &mut self.program.kinds[kind].shown_fields;
        shown.retain(|&other| other != property);
        let is_mana = matches!(field.value_type.as_deref(), Some(ValueType::ManaCost | ValueType::ManaAbilities));
        if field.show != Some(false) && !(is_mana && value == NONE) {
            shown.insert(if property == self.cost_field { 0 } else { shown.len() }, property);
        }
    }

    fn computed_values(&mut self, kind: usize) {
        let declaration = &self.cards[kind];
        let (card, Some(card_type)) = (declaration.card, declaration.card_type) else { return };
        if card.computed_attributes.is_empty() || self.grow(self.fields.len()).is_none() {
            return;
        }
        let id = self.constant(Tag::Symbol.of(kind), Type::Symbol(Some(KINDS)));
        self.bind("id", Some(id.clone()));
        for (name, field) in self.fields.clone() {
            let printed =
                Expr::new(Op::Printed(field), vec![id.clone()], self.program.properties[field].ty.clone(), id.span);
            self.bind(&name, Some(printed));
        }
        for (key, expression) in &card.computed_attributes {
            let Some(field) = card_type.fields.iter().find(|field| field.id == *key) else { continue };
            let ty = self.program.properties[self.fields[key.as_str()]].ty.clone();
            if let Some(value) = self.fixed(expression, &ty) {
                self.set_field(field, kind, value, expression.span());
            }
        }
    }
}
