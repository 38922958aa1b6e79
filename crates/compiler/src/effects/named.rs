//! Named effects, which are written out where they are used.

use crate::context::{Binding, Compiler, names};
use cardwright_format::definition::{Effect, EffectParam, NamedEffect, ValueType};
use cardwright_format::{Name, Node};
use cardwright_ir::explain::Topic;
use cardwright_ir::expr::{Expr, Op, Type};

impl<'a> Compiler<'a> {
    pub fn named_effect(&self, name: &str) -> Option<&'a NamedEffect> {
        let effects = &self.definition.schema.effects;
        let renamed = || effects.iter().find(|named| named.replaces.as_ref().is_some_and(|old| **old == name));
        effects.iter().find(|named| *named.id == name).or_else(renamed)
    }

    /// None for a tracker, which is no value.
    pub fn param_type(&mut self, name: &Name, param: &EffectParam) -> Option<Type> {
        let domain = param.values.as_ref().map(|values| {
            let symbols: Vec<usize> = values.iter().map(|value| self.intern(value)).collect();
            let known = self.program.domains.position(|domain| domain.name == **name && domain.values == symbols);
            known.unwrap_or_else(|| self.domain(name, values))
        });
        (*param.value_type != ValueType::Tracker).then(|| self.value_type(param.value_type, domain))?
    }

    /// An argument, worked out now.
    pub fn argument(&mut self, name: &Name, param: &EffectParam, node: &Node) -> Binding {
        let binding = match (self.param_type(name, param), node.as_str()) {
            (None, Some(tracker)) => self.tracker(&Name::new(tracker.to_owned(), node.span)).map(Binding::Tracker),
            (None, None) => self.error(
                "wrong-type",
                node.span,
                format!("`{name}` names a tracker"),
                "give the tracker's id in quotes",
            ),
            (_, Some(text)) if *param.value_type == ValueType::Text && self.bound(text).is_none() => {
                Some(Binding::Value(self.word(text)))
            }
            (Some(ty), _) => self.typed_node(node, &ty).map(|value| {
                // The fixed slots change under `for`; the others hold still.
                let holds_still = matches!(value.op, Op::Local(slot) if slot >= cardwright_ir::instr::FIXED_SLOTS);
                let value = Expr { ty: if matches!(ty, Type::Zone(_)) { value.ty.clone() } else { ty }, ..value };
                Binding::Value(if holds_still { value } else { self.hold(value) })
            }),
        };
        binding.inspect(|binding| self.note_name(name, binding)).unwrap_or(Binding::Broken)
    }

    pub(super) fn use_named(&mut self, named: &NamedEffect, effect: &Effect) -> Option<()> {
        let result_name = effect.args.get("as").filter(|_| named.returns.is_some()).and_then(Node::as_str);
        for key in effect
            .args
            .keys()
            .filter(|key| !named.params.contains_key(*key) && (***key != *"as" || result_name.is_none()))
        {
            let remedy = format!("check the `params` of `{}`", named.id);
            self.unknown::<()>(
                "unknown-key",
                &format!("`{}` parameter", named.id),
                key,
                names(named.params.keys()),
                &remedy,
            );
        }
        let has_strays = effect.args.keys().any(|key| !named.params.contains_key(key) && **key != "as");
        let result = result_name.map(|name| (name, self.slot()));
        let start = self.position();
        let ty = self.block(|this| {
            let given = named.params.iter().map(|(name, param)| match effect.args.get(name) {
                Some(node) => Some(this.argument(name, param, node)),
                // The stray key is likely this one, misspelt.
                None => (has_strays && param.default.is_none()).then_some(Binding::Broken),
            });
            let given = given.collect();
            this.run_named(named, given, result.map(|(_, slot)| slot))
        })?;
        self.note_section(Topic::Effect, &named.id, start);
        result.into_iter().for_each(|(name, slot)| self.bind(name, Some(self.local(slot, ty.clone()))));
        Some(())
    }

    /// Emits a named effect as an event, with defaults for what is not given. Gives the type of its result.
    pub fn run_named(
        &mut self,
        named: &NamedEffect,
        given: Vec<Option<Binding>>,
        result: Option<usize>,
    ) -> Option<Type> {
        let mut params: Vec<(String, Binding)> = Vec::new();
        for ((name, param), given) in named.params.iter().zip(given) {
            let binding = given.or_else(|| match &param.default {
                Some(default) => {
                    self.inline(&named.id, params.clone(), |this| Some(this.argument(name, param, &default.0)))
                }
                None => self.error(
                    "missing-key",
                    self.scope.site,
                    format!("`{}` needs `{name}`", named.id),
                    format!("add the key `{name}`"),
                ),
            });
            params.push((name.value.clone(), binding.unwrap_or(Binding::Broken)));
        }
        if params.iter().any(|(_, binding)| matches!(binding, Binding::Broken)) {
            self.used.insert(named.id.value.clone());
            return None;
        }
        let values = params
            .iter()
            .filter_map(|(_, binding)| if let Binding::Value(value) = binding { Some(value.clone()) } else { None });
        let (ty, cancelled) = self.as_event(&named.id, values.collect(), |this, values| {
            let held = params
                .iter_mut()
                .filter_map(|(_, binding)| if let Binding::Value(value) = binding { Some(value) } else { None });
            held.zip(values).for_each(|(held, value)| *held = value);
            this.inline(&named.id, params, |this| {
                named.effect.iter().for_each(|effect| this.effect(effect));
                let Some(returns) = &named.returns else { return Some(Type::Nothing) };
                let value = this.expression(returns)?;
                let value = if let Type::Zone(_) = value.ty { this.as_list(value)? } else { value };
                let ty = value.ty.clone();
                result.into_iter().for_each(|slot| this.store(slot, value.clone()));
                Some(ty)
            })
        });
        let ty = ty?;
        if let Some(slot) = result.filter(|_| cancelled.is_some()) {
            self.only_if(cancelled, |this| this.store(slot, this.constant(ty.blank(), ty.clone())));
        }
        Some(ty)
    }
}
