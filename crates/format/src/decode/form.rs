//! Lets a type with several spellings look at a value before decoding it. Serde's `untagged` would lose the spans and
//! the faults.

use super::names_of;
use crate::definition::AbilityRule;
use crate::fault::closest;
use crate::node::Members;
use crate::{Name, Node, NodeKind};
use serde::Deserialize;
use serde::de::{Deserializer, EnumAccess, VariantAccess, Visitor};
use std::fmt;
use std::marker::PhantomData;

/// The enum name by which a type asks the decoder for a value's [`Form`].
pub(super) const PEEK: &str = "$cardwright::peek";

#[derive(Copy, Clone, Deserialize)]
pub(crate) enum Form {
    Text,
    List,
    /// An object with `do` or `id`, or one that has lost them and is nothing like an ability's rule.
    Effect,
    Other,
}

impl Form {
    /// The name of the node's form.
    pub(super) fn of(node: &Node) -> &'static str {
        match &node.kind {
            NodeKind::String(_) => "Text",
            NodeKind::Array(_) => "List",
            NodeKind::Object(members) if is_effect(members) => "Effect",
            _ => "Other",
        }
    }
}

fn is_effect(members: &Members) -> bool {
    let belongs_to_rule = |key: &Name| closest(key, names_of::<AbilityRule>().iter().copied()).is_some();
    members.contains_key("do")
        || members.contains_key("id")
        || !(members.is_empty() || members.keys().any(belongs_to_rule))
}

pub(crate) trait ByForm<'de>: Sized {
    /// Decodes the value, by calling `newtype_variant` for the type that suits its form.
    fn by_form<A: VariantAccess<'de>>(form: Form, value: A) -> Result<Self, A::Error>;
}

pub(crate) fn peek<'de, T: ByForm<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    deserializer.deserialize_enum(PEEK, &[], FormVisitor(PhantomData))
}

struct FormVisitor<T>(PhantomData<T>);

impl<'de, T: ByForm<'de>> Visitor<'de> for FormVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value read by `cardwright_format::decode`")
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<T, A::Error> {
        let (form, value) = access.variant()?;
        T::by_form(form, value)
    }
}
