//! Lists of fixed capacity that lie in a module's memory.

/// Declares a list with room for this many items. What is pushed past that is dropped, so whoever can push without bound
/// checks a lower limit.
macro_rules! buffer {
    ($($(#[$doc:meta])* $name:ident: $item:ty, $capacity:expr;)*) => {$(
        $(#[$doc])*
        #[derive(zerocopy::FromBytes, zerocopy::IntoBytes, zerocopy::Immutable, zerocopy::KnownLayout)]
        #[repr(C)]
        pub struct $name {
            pub(crate) len: usize,
            pub(crate) items: [$item; $capacity],
        }

        impl std::ops::Deref for $name {
            type Target = [$item];

            #[inline(always)]
            fn deref(&self) -> &[$item] {
                &self.items[..self.len]
            }
        }

        impl std::ops::DerefMut for $name {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut [$item] {
                &mut self.items[..self.len]
            }
        }

        impl $name {
            pub const CAPACITY: usize = $capacity;

            #[inline]
            pub fn push(&mut self, item: $item) {
                if let Some(free) = self.items.get_mut(self.len) {
                    *free = item;
                    self.len += 1;
                }
            }

            #[inline]
            pub fn extend(&mut self, items: impl IntoIterator<Item = $item>) {
                let free = self.items[self.len..].iter_mut();
                self.len += free.zip(items).map(|(free, item)| *free = item).count();
            }

            #[inline]
            pub fn extend_from_slice(&mut self, items: &[$item]) {
                if let Some(free) = self.items.get_mut(self.len..self.len + items.len()) {
                    free.copy_from_slice(items);
                    self.len += items.len();
                }
            }

            #[inline]
            pub fn extend_from_within(&mut self, range: std::ops::Range<usize>) {
                if self.len + range.len() <= $capacity {
                    self.items.copy_within(range.clone(), self.len);
                    self.len += range.len();
                }
            }

            #[inline(always)]
            pub fn assign(&mut self, items: &[$item]) {
                self.len = 0;
                if !items.is_empty() {
                    self.extend_from_slice(items);
                }
            }

            #[inline]
            pub fn resize(&mut self, len: usize, item: $item) {
                let len = len.min($capacity);
                self.items[self.len.min(len)..len].fill(item);
                self.len = len;
            }

            #[inline]
            pub fn truncate(&mut self, len: usize) {
                self.len = self.len.min(len);
            }

            #[inline]
            pub fn clear(&mut self) {
                self.len = 0;
            }

            #[inline]
            pub fn pop(&mut self) -> Option<$item> {
                self.len = self.len.checked_sub(1)?;
                Some(self.items[self.len])
            }

            pub fn remove(&mut self, position: usize) -> $item {
                let item = self[position];
                self.items.copy_within(position + 1..self.len, position);
                self.len -= 1;
                item
            }

            pub fn retain(&mut self, mut keeps: impl FnMut(&mut $item) -> bool) {
                let mut kept = 0;
                for position in 0..self.len {
                    if keeps(&mut self.items[position]) {
                        self.items[kept] = self.items[position];
                        kept += 1;
                    }
                }
                self.len = kept;
            }
        }
    )*};
}

pub(crate) use buffer;
