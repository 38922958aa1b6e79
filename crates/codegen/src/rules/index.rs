//! Going through a list of rules or actions, past those of cards that are not there.

use crate::expr::starts;
use crate::generator::Generator;
use crate::memory::{kind_of, len_of, list, members_of, part, zero_words};
use crate::wasm::{Field, Label, Val, block, both, for_bits, for_range, stack_words, when};
use cardwright_ir::hints::RuleIndex;
use cardwright_ir::ids::{EventId, Id, MenuId, PropertyId};
use cardwright_ir::value::{Tag, Value};

/// With no more members than this, trying each costs less than looking through the zones.
const MOST_TRIED_IN_TURN: usize = 6;
const MOST_UNROLLED: usize = 24;

#[derive(Clone, Copy)]
pub enum Listed {
    Actions(MenuId),
    Triggers(EventId),
    Modifiers(PropertyId),
}

/// The members of a list that are worth trying, as bits on the stack. Without an index it is all of them.
#[derive(Clone, Copy)]
pub struct Due {
    listed: Listed,
    bits: Option<Bits>,
}

/// A set of positions on the stack. A long one begins with a bit for each of its words that is in use, and the others hold
/// anything. So it costs little more than its members do, however large the pool of cards is.
#[derive(Clone, Copy)]
struct Bits {
    address: Val,
    words: usize,
}

impl Bits {
    const LONGEST_PLAIN: usize = 4;

    fn empty(len: usize) -> Bits {
        let unplaced = Bits { address: Val::ZERO, words: len.div_ceil(64) };
        let bits = Bits { address: stack_words(unplaced.summary_words() + unplaced.words), ..unplaced };
        let cleared = if bits.summary_words() == 0 { bits.words } else { bits.summary_words() };
        zero_words(Field::word(bits.address, 0), cleared.into());
        bits
    }

    fn summary_words(self) -> usize {
        if self.words <= Bits::LONGEST_PLAIN { 0 } else { self.words.div_ceil(64) }
    }

    fn word(self, number: Val) -> Field {
        Field::word(self.address, self.summary_words()).at(number)
    }

    fn add_to_word(self, number: Val, members: Val) {
        if self.summary_words() == 0 {
            return self.word(number).set_bits(members);
        }
        let (summary, word) = (Field::word(self.address, 0).at(number >> 6), self.word(number));
        word.set(summary.get().bit(number).select(word.get(), 0) | members);
        summary.set_bits(Val::ONE << number);
    }

    fn add(self, position: Val) {
        self.add_to_word(position >> 6, Val::ONE << position);
    }

    fn each(self, body: impl FnOnce(Val, Label)) {
        let each_in = |word: Val, end| for_bits(self.word(word).get(), |bit, _| body(word * 64 + bit, end));
        match self.summary_words() {
            0 => for_range(0, self.words, each_in),
            count => for_range(0, count, |high, end| {
                for_bits(Field::word(self.address, 0).at(high).get(), |low, _| each_in(high * 64 + low, end))
            }),
        }
    }
}

impl Listed {
    fn key(self) -> usize {
        match self {
            Listed::Actions(menu) => 3 * menu.index(),
            Listed::Triggers(event) => 3 * event.index() + 1,
            Listed::Modifiers(property) => 3 * property.index() + 2,
        }
    }
}

impl Due {
    pub fn is_indexed(self) -> bool {
        self.bits.is_some()
    }

    pub fn add(self, position: Val) {
        self.bits.into_iter().for_each(|bits| bits.add(position));
    }
}

impl<'p> Generator<'p> {
    fn length_and_index(&self, listed: Listed) -> (usize, Option<&'p RuleIndex>) {
        let (program, hints) = (self.program, &self.program.hints);
        let (len, index) = match listed {
            Listed::Actions(menu) => (program.menus[menu].actions.len(), hints.action_indexes.get(menu)),
            Listed::Triggers(event) => (program.events[event].triggers.len(), hints.trigger_indexes.get(event)),
            Listed::Modifiers(id) => (program.properties[id].modifiers.len(), hints.modifier_indexes.get(id)),
        };
        (len, index.and_then(Option::as_ref).filter(|_| len > MOST_TRIED_IN_TURN))
    }

    /// Those that are always due.
    pub fn new_due(&self, listed: Listed) -> Due {
        let (len, Some(index)) = self.length_and_index(listed) else { return Due { listed, bits: None } };
        let mut words = vec![0u64; len.div_ceil(64)];
        index.always.iter().for_each(|&position| words[position as usize / 64] |= 1 << (position % 64));
        let (bits, used) = (Bits::empty(len), Vec::from_iter((0..words.len()).filter(|&word| words[word] != 0)));
        for_range(0, used.len(), |entry, _| {
            let word = self.lookup(("words always due", listed.key()), used.len(), entry, |it| used[it] as Value);
            bits.add_to_word(
                word,
                self.lookup(("always due", listed.key()), used.len(), entry, |it| words[used[it]] as Value),
            );
        });
        Due { listed, bits: Some(bits) }
    }

    /// Adds those of the cards in play, and of the subject.
    pub fn add_due(&self, due: Due, subject: Val) {
        let (Some(bits), (_, Some(index))) = (due.bits, self.length_and_index(due.listed)) else { return };
        let key = due.listed.key();
        self.shared(("due", [key]), [bits.address, subject], move |this, [address, subject]| {
            let bits = Bits { address, ..bits };
            if !index.own.is_empty() {
                when(subject.is(Tag::Card), || this.add_for_card(bits, 2 * key, &index.own, subject.index()));
            }
            if !index.instances.is_empty() {
                let zones = Vec::from_iter(index.instances.iter().map(|&instance| usize::from(instance)));
                let holders = this.in_any_of(&zones, index.holders);
                this.each_in_set(&holders, |card, _| this.add_for_card(bits, 2 * key + 1, &index.held, card));
            }
            if !index.attached.is_empty() {
                this.add_attached(bits, key, index, subject);
            }
            Val::ZERO
        });
    }

    /// Adds those for which a card could be the subject.
    pub fn add_own(&self, due: Due, card: Val) {
        if let (Some(bits), (_, Some(index))) = (due.bits, self.length_and_index(due.listed))
            && !index.own.is_empty()
        {
            self.add_for_card(bits, 2 * due.listed.key(), &index.own, card);
        }
    }

    fn add_for_card<L: AsRef<[u32]>>(&self, bits: Bits, key: usize, by_kind: &[L], card: Val) {
        let positions = |kind: usize| by_kind[kind].as_ref();
        let add_for_kind = |kind: Val| {
            if by_kind.iter().flat_map(AsRef::as_ref).all(|&position| position < 64) {
                let mask = |kind| positions(kind).iter().fold(0, |mask, position| mask | 1 << position);
                return bits.add_to_word(Val::ZERO, self.lookup(("due masks", key), by_kind.len(), kind, mask));
            }
            let start =
                |kind| self.lookup_in(("due starts", key), kind, || starts(by_kind.iter().map(|it| it.as_ref().len())));
            for_range(start(kind), start(kind + 1), |entry, _| {
                let all = || by_kind.iter().flat_map(AsRef::as_ref).map(|&position| position.into()).collect();
                bits.add(self.lookup_in(("due positions", key), entry, all));
            });
        };
        add_for_kind(kind_of(card));
        if self.facts.changes_faces {
            add_for_kind(self.face_of(card));
        }
    }

    fn add_attached(&self, bits: Bits, key: usize, index: &RuleIndex, subject: Val) {
        list!(attachments).each(|attached, _| {
            let (rule, rules) = (part!(attached, Attachment.rule).get(), index.attached.len());
            when(rule.is_below(rules), || {
                let entry = |name, of: fn((u32, Option<usize>)) -> Option<usize>| {
                    self.lookup_by_id((name, key), &index.attached, rule, |rule| {
                        index.attached[rule].and_then(of).map_or(-1, |it| it as Value)
                    })
                };
                let (position, slot) =
                    (entry("attached", |it| Some(it.0 as usize)), entry("attached subjects", |it| it.1));
                let slots = part!(attached, Attachment.slots).get();
                let is_about =
                    slot.lt(0) | both(slot.is_below(len_of(slots)), || members_of(slots).at(slot).get().eq(subject));
                when(position.ge(0) & is_about, || bits.add(position));
            });
        });
    }

    pub fn due(&self, listed: Listed, subject: Val) -> Due {
        let due = self.new_due(listed);
        self.add_due(due, subject);
        due
    }

    /// Visits their positions in order, which are known at generation if the list is short. The body is also given the label
    /// that stops.
    pub fn each_due(&self, due: Due, mut body: impl FnMut(Val, Label)) {
        match (self.length_and_index(due.listed).0, due.bits) {
            (_, Some(bits)) => bits.each(body),
            (len @ ..=MOST_UNROLLED, None) => {
                block(|end| (0..len).for_each(|position| crate::wasm::scope(|| body(position.into(), end))))
            }
            (len, None) => for_range(0, len, body),
        }
    }

    /// As `each_due`, with the ids of a list's actions or rules.
    pub fn each_due_of(&self, due: Due, ids: &[impl Id], mut body: impl FnMut(Val, Label)) {
        let id = |position: Val| {
            self.lookup(("due ids", due.listed.key()), ids.len(), position, |position| ids[position].into() as Value)
        };
        self.each_due(due, |position, end| body(id(position), end));
    }
}
