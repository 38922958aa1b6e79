//! The lists on a state's heap, and the collection of those that nothing refers to.

use super::{MAX_HEAP, StateData};
use cardwright_ir::value::{self, Tag, Value};

impl StateData {
    #[inline]
    pub fn members(&self, list: Value) -> &[Value] {
        &self.heap[value::members(list)]
    }

    /// The order of two values. Lists are in that of a dictionary.
    pub fn compare(&self, a: Value, b: Value) -> std::cmp::Ordering {
        if !(Tag::List.is(a) && Tag::List.is(b)) {
            return a.cmp(&b);
        }
        let (a, b) = (self.members(a), self.members(b));
        let first_difference = a.iter().zip(b).map(|(&a, &b)| self.compare(a, b)).find(|order| order.is_ne());
        first_difference.unwrap_or(a.len().cmp(&b.len()))
    }

    /// The value if it is a card, or the cards in it if it is a list.
    #[inline]
    pub fn cards_of<'v>(&'v self, value: &'v Value) -> impl Iterator<Item = Value> + 'v {
        let values = if Tag::List.is(*value) { self.members(*value) } else { std::slice::from_ref(value) };
        values.iter().copied().filter(|&card| Tag::Card.is(card))
    }

    /// The list of all that has been pushed on the heap since `start`.
    #[inline]
    pub fn list_from(&self, start: usize) -> Value {
        value::list(start, self.heap.len() - start)
    }

    #[inline]
    pub fn new_list(&mut self, members: impl IntoIterator<Item = Value>) -> Value {
        let start = self.heap.len();
        self.heap.extend(members);
        self.list_from(start)
    }

    /// A list of the values in some slots.
    pub fn capture(&mut self, slots: std::ops::Range<usize>) -> Value {
        let start = self.heap.len();
        self.heap.extend_from_slice(&self.locals[slots]);
        self.list_from(start)
    }

    /// Visits every value that the state holds outside the heap, with the heap.
    pub fn visit_roots(&mut self, mut visit: impl FnMut(&mut Value, &[Value])) {
        let (regs, moment) = (&mut self.regs, &mut self.moment);
        let firings = [&mut regs.acting.firing].into_iter().chain(&mut *moment.due).chain(&mut *moment.thwarted);
        let roots = (self.vars.iter_mut().chain(&mut *self.card_vars).chain(&mut *self.locals))
            .chain(self.queue.iter_mut().map(|call| &mut call.slots))
            .chain(self.stack.iter_mut().flat_map(|item| [&mut item.call.slots, &mut item.card, &mut item.targets]))
            .chain(self.attachments.iter_mut().flat_map(|attached| [&mut attached.slots, &mut attached.host]))
            .chain(self.sealed.iter_mut().map(|answer| &mut answer.picks))
            .chain(firings.map(|firing| &mut firing.subject))
            .chain(moment.witnesses.iter_mut().map(|witness| &mut witness.holder))
            .chain(moment.readings.iter_mut().map(|reading| &mut reading.card))
            .chain(&mut *moment.untold)
            .chain(&mut *moment.removals)
            .chain([&mut regs.acting.gone, &mut regs.question.source, &mut regs.question.event]);
        roots.for_each(|root| visit(root, &self.heap));
    }

    /// Drops the lists that nothing refers to, by copying the others out and back. False if they would not fit, since a
    /// list that was shared is copied for each holder.
    pub fn collect_garbage<'r>(
        &mut self,
        other_roots: impl Iterator<Item = &'r mut Value>,
        kept: &mut Vec<Value>,
    ) -> bool {
        fn keep(list: Value, heap: &[Value], kept: &mut Vec<Value>) -> Value {
            let (start, members) = (kept.len(), &heap[value::members(list)]);
            if start > MAX_HEAP {
                return value::EMPTY_LIST;
            }
            kept.extend_from_slice(members);
            for (position, &member) in (start..).zip(members).filter(|(_, member)| Tag::List.is(**member)) {
                kept[position] = keep(member, heap, kept);
            }
            value::list(start, members.len())
        }
        kept.clear();
        let mut visit = |root: &mut Value, heap: &[Value]| {
            if Tag::List.is(*root) {
                *root = keep(*root, heap, kept);
            }
        };
        self.visit_roots(&mut visit);
        other_roots.for_each(|root| visit(root, &self.heap));
        self.heap.assign(kept);
        // The scan costs as much as there are roots, so it waits for garbage in proportion.
        self.regs.collect_at = 2 * self.heap.len() + (self.card_vars.len() + self.vars.len()) / 2 + 64;
        kept.len() <= MAX_HEAP
    }
}
