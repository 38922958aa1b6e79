//! The best choice of abilities, as if later mana could pay extra costs, and those of unpinned items were generic.
//!
//! It takes the sources one at a time, and keeps the best way to reach each remainder of the cost. With only free
//! abilities and no required source the result is a true payment. Otherwise it is a lower bound, and often a payment.

use super::score::Score;
use super::{Budget, Choice, Colours, Demand, Mode, TooHard};
use smallvec::{SmallVec, smallvec};
use std::cmp::Reverse;

/// A set of pips, by their indices in the `PipTable`.
type Pips = u64;
const NO_TRAIL: u32 = u32::MAX;

/// A source, with the modes that may be tried.
#[derive(Clone)]
pub(super) struct Item<'a> {
    pub source: usize,
    pub required: bool,
    /// It is required and has one mode, so the colours of that mode's extra cost are certain to be needed.
    pub is_pinned: bool,
    pub modes: SmallVec<[(&'a Mode, Score); 3]>,
}

/// What is left to pay, and the best way found to get there.
#[derive(Clone, Copy)]
struct Remainder {
    pips: Pips,
    /// Mana of any kind, pips included. Below zero, it is a surplus.
    mana: i64,
    score: Score,
    trail: u32,
}

/// The most that the items from some point on can do.
#[derive(Clone, Copy)]
struct Outlook {
    pips: Pips,
    free_mana: i64,
    mana: i64,
    /// The most that any one of them gives.
    largest: i64,
    has_required: bool,
    /// The least that one more source adds, field by field, with the earliness of them all.
    least: Score,
}

/// The best choice whose score, counted on from `start`, is below `ceiling`. Required items must come first, and it is
/// quickest with the others in order of preference.
pub(super) fn best_choice<'a>(
    demand: &Demand,
    items: &[Item<'a>],
    start: Score,
    ceiling: Score,
    budget: &mut Budget,
) -> Result<Option<(Score, Vec<Choice<'a>>)>, TooHard> {
    let pips = PipTable::new(demand, items)?;
    let outlooks = outlooks(items, &pips);
    let mut knapsack = Knapsack { ceiling, best: None, next: Layer::default() };
    let mut trails: Vec<(u32, Choice)> = Vec::new();
    let mut current = Vec::new();
    let whole = Remainder { pips: those(&pips.pips, |_| true), mana: demand.total(), score: start, trail: NO_TRAIL };
    knapsack.offer(whole, &outlooks[0]);

    for (item, outlook) in items.iter().zip(&outlooks[1..]) {
        knapsack.next.drain_into(&mut current);
        budget.spend(current.len() + item.modes.len() * (1 + pips.pips.len()))?;
        if current.is_empty() {
            break;
        }
        if !item.required {
            for &remainder in &current {
                knapsack.offer(remainder, outlook);
            }
        }
        for &(mode, score) in &item.modes {
            let batches: SmallVec<[(Pips, u32); 4]> =
                mode.gives.iter().map(|batch| (pips.paid_by(item, batch.colours), batch.count)).collect();
            let net = mode.net();
            for from in &current {
                let (score, trail) = (from.score + score, trails.len() as u32);
                if score.at_best() >= knapsack.ceiling {
                    budget.spend(1)?;
                    continue;
                }
                let mut is_kept = false;
                for pips in pips.after(from.pips, &batches, budget)? {
                    is_kept |= knapsack.offer(Remainder { pips, mana: from.mana - net, score, trail }, outlook);
                }
                if is_kept {
                    trails.push((from.trail, Choice { source: item.source, mode }));
                }
            }
        }
    }

    Ok(knapsack.best.map(|last| {
        let links = std::iter::successors(trails.get(last as usize), |(earlier, _)| trails.get(*earlier as usize));
        (knapsack.ceiling, links.map(|&(_, choice)| choice).collect())
    }))
}

fn outlooks(items: &[Item], pips: &PipTable) -> Vec<Outlook> {
    let least = Score { reluctance: u8::MAX.into(), versatility: Colours::BITS, ..Score::default() };
    let mut outlook = Outlook { pips: 0, free_mana: 0, mana: 0, largest: 1, has_required: false, least };
    let mut outlooks = vec![outlook; items.len() + 1];
    for (index, item) in items.iter().enumerate().rev() {
        let modes = || item.modes.iter().map(|&(mode, _)| mode);
        outlook.pips |=
            pips.paid_by(item, modes().flat_map(|mode| &mode.gives).fold(0, |all, batch| all | batch.colours));
        outlook.free_mana += modes().filter(|mode| !mode.is_paid()).map(Mode::net).fold(0, i64::max);
        outlook.mana += modes().map(Mode::net).fold(0, i64::max);
        outlook.largest = modes().map(Mode::net).fold(outlook.largest, i64::max);
        outlook.has_required |= item.required;
        if let Some((_, score)) = item.modes.first() {
            let least = &mut outlook.least;
            least.reluctance = least.reluctance.min(score.reluctance);
            least.versatility = least.versatility.min(score.versatility);
            least.earliness = Reverse(least.earliness.0 | score.earliness.0);
        }
        outlooks[index] = outlook;
    }
    outlooks
}

struct Knapsack {
    /// The score to beat.
    ceiling: Score,
    /// The trail that set the ceiling.
    best: Option<u32>,
    next: Layer,
}

impl Knapsack {
    /// Notes a remainder, unless it leads to nothing better than is known. Says whether it did.
    fn offer(&mut self, remainder: Remainder, outlook: &Outlook) -> bool {
        let Remainder { pips, mana, score, trail } = remainder;
        if pips == 0 && mana <= 0 && !outlook.has_required {
            let is_best = score.wasting(-mana) < self.ceiling;
            if is_best {
                (self.ceiling, self.best) = (score.wasting(-mana), Some(trail));
            }
            return is_best;
        }
        if pips & !outlook.pips != 0 || mana > outlook.mana {
            return false;
        }
        let mut floor = score + outlook.least;
        floor.versatility += outlook.least.versatility * ((mana - 1) / outlook.largest).max(0) as u32;
        if mana > outlook.free_mana {
            floor.paid_abilities += 1;
        } else {
            floor.wasted += (i64::from(pips.count_ones()) - mana).max(0);
        }
        floor < self.ceiling && self.next.keep_best(remainder)
    }
}

/// A pip's colours, and the source that could pay it but must not, as it is part of its own extra cost.
type OpenPip = (Colours, Option<usize>);

/// The pips of the demand and of the pinned items.
struct PipTable {
    pips: SmallVec<[OpenPip; 8]>,
    /// For each pip, those equal to it.
    twins: SmallVec<[Pips; 8]>,
}

impl PipTable {
    fn new(demand: &Demand, items: &[Item]) -> Result<Self, TooHard> {
        let mut pips: SmallVec<[OpenPip; 8]> = demand.pips.iter().map(|&pip| (pip, None)).collect();
        for item in items.iter().filter(|item| item.is_pinned) {
            for (mode, _) in &item.modes {
                let barred = |pip| mode.gives.iter().any(|batch| batch.colours & pip != 0).then_some(item.source);
                pips.extend(mode.extra.pips.iter().map(|&pip| (pip, barred(pip))));
            }
        }
        if pips.len() > Pips::BITS as usize {
            return Err(TooHard);
        }
        Ok(PipTable { twins: pips.iter().map(|&pip| those(&pips, |other| other == pip)).collect(), pips })
    }

    fn paid_by(&self, item: &Item, colours: Colours) -> Pips {
        those(&self.pips, |(pip, barred)| pip & colours != 0 && barred != Some(item.source))
    }

    /// What the batches can leave of `open`, if each mana pays a pip whenever it can.
    fn after(&self, open: Pips, batches: &[(Pips, u32)], budget: &mut Budget) -> Result<SmallVec<[Pips; 16]>, TooHard> {
        let mut results: SmallVec<[Pips; 16]> = smallvec![open];
        budget.spend(1 + batches.len())?;
        for &(payable, count) in batches {
            for _ in 0..count.min((payable & open).count_ones()) {
                let before = results.len();
                for index in 0..before {
                    let open = results[index];
                    let mut choices = open & payable;
                    if choices == 0 {
                        results.push(open);
                    }
                    // Of equal pips it pays the first, so that equal remainders have equal bits.
                    while choices != 0 {
                        let pip = choices.trailing_zeros();
                        results.push(open & !(1 << pip));
                        choices &= !self.twins[pip as usize];
                    }
                }
                budget.spend(results.len())?;
                results.drain(..before);
                if before > 1 {
                    results.sort_unstable();
                    results.dedup();
                }
            }
        }
        Ok(results)
    }
}

fn those(pips: &[OpenPip], test: impl Fn(OpenPip) -> bool) -> Pips {
    pips.iter().enumerate().fold(0, |set, (index, &pip)| set | Pips::from(test(pip)) << index)
}

/// The remainders after one item: a hash table with open addressing, in order of insertion.
#[derive(Default)]
struct Layer {
    remainders: Vec<Remainder>,
    /// Indices into `remainders`, plus one. The length is a power of two.
    slots: Vec<u32>,
}

impl Layer {
    fn keep_best(&mut self, remainder: Remainder) -> bool {
        if self.remainders.len() * 2 >= self.slots.len() {
            self.slots = vec![0; (self.slots.len() * 4).max(64)];
            for index in 0..self.remainders.len() {
                let slot = self.slot_of(&self.remainders[index]);
                self.slots[slot] = index as u32 + 1;
            }
        }
        let slot = self.slot_of(&remainder);
        match self.slots[slot] as usize {
            0 => {
                self.remainders.push(remainder);
                self.slots[slot] = self.remainders.len() as u32;
            }
            index if remainder.score < self.remainders[index - 1].score => self.remainders[index - 1] = remainder,
            _ => return false,
        }
        true
    }

    fn slot_of(&self, wanted: &Remainder) -> usize {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let hash = (wanted.pips.wrapping_mul(GOLDEN_RATIO) ^ wanted.mana as u64).wrapping_mul(GOLDEN_RATIO);
        let mut slot = (hash >> (u64::BITS - self.slots.len().ilog2())) as usize;
        while let Some(held) = self.slots[slot].checked_sub(1).map(|index| &self.remainders[index as usize])
            && (held.pips, held.mana) != (wanted.pips, wanted.mana)
        {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }

    fn drain_into(&mut self, remainders: &mut Vec<Remainder>) {
        std::mem::swap(&mut self.remainders, remainders);
        self.remainders.clear();
        self.slots.fill(0);
    }
}
