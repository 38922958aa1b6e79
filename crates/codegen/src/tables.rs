//! A program's constant tables, which all its modules share.

use crate::memory::field;
use crate::wasm::{Field, Val};
use cardwright_ir::value::{Tag, Value};
use std::collections::BTreeMap;

/// What a table is of, and which one of those it is.
pub(crate) type TableKey = (&'static str, usize);

/// It only grows, so a module stays right when later ones add to it.
#[derive(Default)]
pub struct Tables {
    bytes: Vec<u8>,
    known: BTreeMap<TableKey, Table>,
    /// Kept with them, since they too are worked out once for all the modules.
    pub(crate) facts: std::sync::OnceLock<std::sync::Arc<crate::facts::Facts>>,
}

/// Each entry is kept as its distance from the least, in as few bytes as will do.
#[derive(Clone, Copy)]
pub(crate) struct Table {
    offset: usize,
    /// 0 if all the entries are the same.
    size: usize,
    least: Value,
    tag: Option<Tag>,
}

impl Tables {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn find(&self, key: TableKey) -> Option<Table> {
        self.known.get(&key).copied()
    }

    pub(crate) fn add(&mut self, key: TableKey, values: &[Value]) -> Table {
        let (least, most) =
            values.iter().fold((Value::MAX, Value::MIN), |(least, most), &it| (least.min(it), most.max(it)));
        let size = match most.checked_sub(least) {
            _ if most <= least => 0,
            Some(..=0xff) => 1,
            Some(..=0xffff) => 2,
            Some(..=0xffff_ffff) => 4,
            _ => 8,
        };
        let tags = [Tag::Card, Tag::Player, Tag::Team, Tag::Cell, Tag::Zone, Tag::Symbol];
        let tag = tags.into_iter().find(|tag| tag.is(least) && tag.is(most));
        let is_small = least >= 0 && size > 0 && size < 8 && most >> (8 * size) == 0;
        let least = if size == 8 || is_small || values.is_empty() { 0 } else { least };
        self.bytes.resize(self.bytes.len().next_multiple_of(8), 0);
        let table = Table { offset: self.bytes.len(), size, least, tag };
        values.iter().for_each(|value| self.bytes.extend_from_slice(&(value - least).to_le_bytes()[..size]));
        self.known.insert(key, table);
        table
    }
}

impl Table {
    pub fn at(self, position: Val) -> Val {
        if self.size == 0 {
            return self.least.into();
        }
        let offset = field!(scratch.constants.items).offset + self.offset;
        let distance = Field { base: Val::ZERO, offset, size: self.size }.at(position).get();
        match self.tag {
            Some(tag) => (distance + (self.least - tag.of(0))).tagged(tag),
            None => distance + self.least,
        }
    }
}
