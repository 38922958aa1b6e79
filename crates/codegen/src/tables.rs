//! A program's constant tables, which all its modules share.

use crate::facts::Facts;
use crate::memory::field;
use crate::wasm::{Field, Val};
use cardwright_ir::value::{Tag, Value};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// What a table is of, and which one of those it is.
pub(crate) type TableKey = (&'static str, usize);

/// The bytes of tables. It only grows, so a module stays right when later ones add to it. Programs that share one find
/// equal tables at one address, so that their equal functions come to equal modules.
#[derive(Default)]
pub struct Pool(Mutex<PoolBytes>);

#[derive(Default)]
struct PoolBytes {
    bytes: Vec<u8>,
    offsets: BTreeMap<Vec<u8>, usize>,
}

impl Pool {
    pub fn with_bytes<T>(&self, read: impl FnOnce(&[u8]) -> T) -> T {
        read(&self.0.lock().unwrap_or_else(PoisonError::into_inner).bytes)
    }

    fn offset_of(&self, table: Vec<u8>) -> usize {
        let PoolBytes { bytes, offsets } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *offsets.entry(table).or_insert_with_key(|table| {
            bytes.resize(bytes.len().next_multiple_of(8), 0);
            bytes.extend_from_slice(table);
            bytes.len() - table.len()
        })
    }
}

#[derive(Default)]
pub struct Tables {
    pool: Arc<Pool>,
    known: BTreeMap<TableKey, Table>,
    /// Kept with them, since they too are worked out once for all the modules.
    pub(crate) facts: OnceLock<Arc<Facts>>,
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
    pub fn in_pool(pool: Arc<Pool>) -> Tables {
        Tables { pool, ..Tables::default() }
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
        let bytes = values.iter().flat_map(|value| (value - least).to_le_bytes().into_iter().take(size));
        let table = Table { offset: self.pool.offset_of(bytes.collect()), size, least, tag };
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
