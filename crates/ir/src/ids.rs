//! Positions in a program's lists. Each has a type of its own, and a [`TiVec`] can be indexed by no other.

pub use typed_index_collections::{TiSlice, TiVec, ti_vec};

use crate::value::Value;
use serde::{Deserialize, Serialize};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

/// Any id, or a plain position.
pub trait Id: Copy + Ord + From<usize> + Into<usize> + 'static {}

impl Id for usize {}

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(transparent)]
        // A state's records hold ids, which the generated code reads as words.
        #[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
        #[repr(transparent)]
        pub struct $name(usize);

        impl $name {
            #[inline]
            pub const fn new(index: usize) -> $name {
                $name(index)
            }

            #[inline]
            pub const fn index(self) -> usize {
                self.0
            }

            /// As the generated code has it, with no tag.
            #[inline]
            pub const fn value(self) -> Value {
                self.0 as Value
            }

            #[inline]
            pub const fn from_value(value: Value) -> $name {
                $name(value as usize)
            }
        }

        impl Id for $name {}

        impl From<usize> for $name {
            #[inline]
            fn from(index: usize) -> $name {
                $name(index)
            }
        }

        impl From<$name> for usize {
            #[inline]
            fn from(id: $name) -> usize {
                id.0
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

ids!(DomainId, PropertyId, ZoneId, ExprId, RoutineId, RuleId, EventId, MenuId, ActionId);
