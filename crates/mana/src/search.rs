//! Branch and bound, from the last ability of a payment back to the first.
//!
//! Going backwards, an ability pays part of what is open, and then its extra cost is added to that. So no ability can
//! fund itself or an earlier one. As that tries every order, it comes last: first the search splits on whether an ability
//! with a coloured extra cost is used at all.

use super::knapsack::{self, Item};
use super::score::Score;
use super::{Budget, Choice, Demand, Mode, Payment, Pip, Price, Source, TooHard, bounds, matching};
use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet};

/// These bound the depth of recursion, and keep scores from overflowing.
const MOST_SOURCES: usize = 10_000;
const MOST_PIPS: usize = 64;
const MOST_BRANCHED: usize = 64;
/// What a node of the search, or a demand that is copied, costs of the budget.
const NODE_STEPS: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    Any,
    Best,
}

/// Which abilities may still be added.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Free,
    Paid,
}

pub(super) fn run(price: &Price, sources: &[Source], goal: Goal) -> Result<Option<Payment>, TooHard> {
    if sources.len() > MOST_SOURCES || price.pips.len() > MOST_PIPS {
        return Err(TooHard);
    }
    let mut search = Search {
        sources,
        goal,
        usable: Vec::with_capacity(sources.len()),
        locked: Vec::new(),
        price: Demand::default(),
        later: Vec::new(),
        depth: 0,
        seen: BTreeMap::new(),
        ceiling: Score::WORST,
        best: None,
        budget: Budget::new(),
    };
    search.list_modes()?;
    let mut pips = price.pips.clone();
    pips.sort_unstable();
    let generic = Demand { generic: price.generic.into(), ..Demand::default() };
    for fallbacks in 0..=pips.iter().filter(|pip| pip.fallback.is_some()).count() {
        let start = Score { fallbacks: fallbacks as u32, ..Score::default() };
        search.choose_fallbacks(&pips, fallbacks, generic.clone(), start)?;
    }
    Ok(search.best)
}

struct Search<'s, 'a> {
    sources: &'s [Source<'a>],
    goal: Goal,
    /// The sources in order of preference, with the modes that might be usable.
    usable: Vec<Item<'a>>,
    /// The paid modes that are not yet in `usable`, each with the index of its item.
    locked: Vec<(usize, &'a Mode, Score)>,
    /// The price, with the fallbacks that are being tried.
    price: Demand,
    /// The abilities that are fixed so far, the last first.
    later: Vec<Choice<'a>>,
    /// How many modes are pinned or banned.
    depth: usize,
    /// The best score with which each node was entered.
    seen: BTreeMap<(Stage, SmallVec<[usize; 4]>, Demand), Score>,
    ceiling: Score,
    best: Option<Payment>,
    budget: Budget,
}

impl<'a> Search<'_, 'a> {
    fn list_modes(&mut self) -> Result<(), TooHard> {
        let mut order: Vec<usize> = (0..self.sources.len()).collect();
        order.sort_by_cached_key(|&index| {
            let source = &self.sources[index];
            (!source.required, source.reluctance, source.versatility())
        });
        for index in order {
            let source = &self.sources[index];
            let mut item = Item { source: index, required: source.required, is_pinned: false, modes: SmallVec::new() };
            self.budget.spend(source.modes().count().saturating_pow(2))?;
            for mode in source.modes() {
                let score = Score::of_use(index, source, mode);
                if mode.is_paid() {
                    self.locked.push((self.usable.len(), mode, score));
                } else {
                    item.modes.push((mode, score));
                }
            }
            self.usable.push(item);
        }
        Ok(())
    }

    /// Makes usable the paid modes whose extra costs the other usable modes might pay.
    fn unlock(&mut self) -> Result<(), TooHard> {
        let mut next = 0;
        while let Some(&(owner, mode, score)) = self.locked.get(next) {
            self.budget.spend(self.usable.len() * (1 + mode.extra.pips.len()))?;
            let others = self.usable.iter().enumerate().filter(|&(index, _)| index != owner);
            if bounds::may_meet(&mode.extra, others.map(|(_, item)| modes_of(item))) {
                self.usable[owner].modes.push((mode, score));
                self.locked.remove(next);
                next = 0;
            } else {
                next += 1;
            }
        }
        self.locked.clear();
        Ok(())
    }

    fn can_improve_on(&self, score: Score) -> bool {
        score.at_best() < self.ceiling && (self.goal == Goal::Best || self.best.is_none())
    }

    /// Tries each way in which exactly `fallbacks` of the sorted `pips` fall back.
    fn choose_fallbacks(
        &mut self,
        pips: &[Pip],
        fallbacks: usize,
        demand: Demand,
        start: Score,
    ) -> Result<(), TooHard> {
        if !self.can_improve_on(start) || pips.iter().filter(|pip| pip.fallback.is_some()).count() < fallbacks {
            return Ok(());
        }
        self.budget.spend(NODE_STEPS + self.sources.len())?;
        let Some(twins) = pips.chunk_by(|a, b| a == b).next() else {
            self.price = demand.clone();
            self.explore(&demand, start, Stage::Free)?;
            if self.can_improve_on(Score { paid_abilities: 1, ..start }) {
                self.unlock()?;
                if self.usable.iter().flat_map(modes_of).any(Mode::is_paid) {
                    self.explore(&demand, start, Stage::Paid)?;
                }
            }
            return Ok(());
        };
        let Pip { colours, fallback } = twins[0];
        for falling in 0..=fallback.map_or(0, |_| twins.len().min(fallbacks)) {
            let mut demand = demand.clone();
            demand.generic += falling as i64 * i64::from(fallback.unwrap_or(0));
            demand.pips.extend(std::iter::repeat_n(colours, twins.len() - falling));
            if fallback.is_none() || bounds::may_meet(&demand, self.sources.iter().map(Source::modes)) {
                self.choose_fallbacks(&pips[twins.len()..], fallbacks - falling, demand, start)?;
            }
        }
        Ok(())
    }

    /// Finds the best way to pay `open` with the sources that are not in `later`.
    fn explore(&mut self, open: &Demand, score: Score, stage: Stage) -> Result<(), TooHard> {
        self.budget.spend(NODE_STEPS + self.usable.len() * (1 + open.pips.len()))?;
        if !self.can_improve_on(score) || !self.is_new(open, score, stage) {
            return Ok(());
        }
        let items = self.items(stage);
        if !bounds::may_meet(open, items.iter().map(modes_of)) {
            return Ok(());
        }
        let Some((floor, choices)) = knapsack::best_choice(open, &items, score, self.ceiling, &mut self.budget)? else {
            return Ok(());
        };
        if let Some(payment) = self.realise(choices.clone())? {
            self.ceiling = floor;
            self.best = Some(Payment { fallbacks: floor.fallbacks, ..payment });
            return Ok(());
        }

        if self.later.is_empty() {
            let is_pinned = |source| items.iter().any(|item| item.source == source && item.is_pinned);
            if let Some(&choice) = choices.iter().find(|it| !it.mode.extra.pips.is_empty() && !is_pinned(it.source)) {
                return self.pin_or_ban(choice, open, score, floor);
            }
            self.seen.clear();
        }

        let mut branches: Vec<(Choice, Score)> = Vec::new();
        // Free abilities can come in any order, so only the first required source needs to be tried as the last.
        for item in items.iter().take_while(|item| stage == Stage::Paid || item.required) {
            let modes = item.modes.iter().filter(|(mode, _)| mode.is_paid() == (stage == Stage::Paid));
            branches.extend(modes.map(|&(mode, score)| (Choice { source: item.source, mode }, score)));
            if stage == Stage::Free {
                break;
            }
        }
        branches.sort_by_key(|(branch, _)| !choices.iter().any(|choice| std::ptr::eq(choice.mode, branch.mode)));
        if stage == Stage::Paid && !self.later.is_empty() {
            self.explore(open, score, Stage::Free)?;
        }
        if self.later.len() == MOST_BRANCHED {
            return Err(TooHard);
        }
        for (choice, added) in branches {
            if floor >= self.ceiling {
                break;
            }
            let may_hold_back =
                items.iter().any(|item| self.sources[item.source].required && item.source != choice.source);
            self.later.push(choice);
            for mut rest in remainders(open, choice.mode, may_hold_back, &mut self.budget)? {
                let wasted = choice.mode.output() - (open.total() - rest.total());
                rest.add(&choice.mode.extra);
                self.explore(&rest, (score + added).wasting(wasted), stage)?;
            }
            self.later.pop();
        }
        Ok(())
    }

    /// Searches with this paid mode, whose colours the knapsack then has to find, and without it.
    fn pin_or_ban(&mut self, choice: Choice<'a>, open: &Demand, score: Score, floor: Score) -> Result<(), TooHard> {
        let Some(index) = self.usable.iter().position(|item| item.source == choice.source) else { return Ok(()) };
        self.depth += 1;
        if self.depth > MOST_BRANCHED {
            return Err(TooHard);
        }
        let item = self.usable[index].clone();
        let (with, without) = item.modes.iter().copied().partition(|(mode, _)| std::ptr::eq(*mode, choice.mode));
        let pinned = Item { modes: with, required: true, is_pinned: true, ..item };
        for narrowed in [pinned, Item { modes: without, ..item }] {
            if floor < self.ceiling {
                self.usable[index] = narrowed;
                self.explore(open, score, Stage::Paid)?;
            }
        }
        self.usable[index] = item;
        self.depth -= 1;
        Ok(())
    }

    fn is_new(&mut self, open: &Demand, score: Score, stage: Stage) -> bool {
        if self.later.is_empty() {
            return true;
        }
        let mut used: SmallVec<_> = self.later.iter().map(|choice| choice.source).collect();
        used.sort_unstable();
        let known = self.seen.entry((stage, used, open.clone())).or_insert(Score::WORST);
        let is_better = score < *known;
        *known = score.min(*known);
        is_better
    }

    fn items(&self, stage: Stage) -> Vec<Item<'a>> {
        let unused = self.usable.iter().filter(|item| self.later.iter().all(|choice| choice.source != item.source));
        let allowed = |item: &Item<'a>| {
            let modes = item.modes.iter().filter(|(mode, _)| stage == Stage::Paid || !mode.is_paid());
            Item { modes: modes.copied().collect(), ..*item }
        };
        let mut items: Vec<_> = unused.map(allowed).filter(|item| item.required || !item.modes.is_empty()).collect();
        items.sort_by_key(|item| !item.required);
        items
    }

    /// Looks for an order in which these choices, and then the later ones, pay the price. It tries only one order, so
    /// it may miss a payment unless the choices are all free.
    fn realise(&mut self, mut order: Vec<Choice<'a>>) -> Result<Option<Payment>, TooHard> {
        order.extend(self.later.iter().filter(|choice| !choice.mode.is_paid()));
        order.sort_by_key(|choice| match choice.mode.is_paid() {
            false => (false, 0, choice.source),
            true => (true, -choice.mode.net(), choice.source),
        });
        for turn in order.partition_point(|choice| !choice.mode.is_paid())..order.len() {
            let mut candidate = turn;
            while !matching::can_activate(&order[..=turn], &mut self.budget)? {
                candidate += 1;
                if candidate == order.len() {
                    return Ok(None);
                }
                order.swap(turn, candidate);
            }
        }
        order.extend(self.later.iter().rev().filter(|choice| choice.mode.is_paid()));
        matching::settle(&self.price, &order, self.sources, &mut self.budget)
    }
}

fn modes_of<'a>(item: &Item<'a>) -> impl Iterator<Item = &'a Mode> {
    item.modes.iter().map(|&(mode, _)| mode)
}

/// What the mode can leave of `open`, having paid some of it. Paying all that it can, pips first, is never worse, unless
/// something must be held back for a required source to pay.
fn remainders(
    open: &Demand,
    mode: &Mode,
    may_hold_back: bool,
    budget: &mut Budget,
) -> Result<BTreeSet<Demand>, TooHard> {
    let mut results = BTreeSet::from([open.clone()]);
    for batch in &mode.gives {
        for _ in 0..i64::from(batch.count).min(open.total()) {
            for demand in std::mem::take(&mut results) {
                budget.spend(NODE_STEPS * (1 + demand.pips.len()))?;
                let mut pays_a_pip = false;
                for pip in (0..demand.pips.len()).filter(|&pip| demand.pips[pip] & batch.colours != 0) {
                    let mut rest = demand.clone();
                    rest.pips.remove(pip);
                    results.insert(rest);
                    pays_a_pip = true;
                }
                if demand.generic > 0 && (may_hold_back || !pays_a_pip) {
                    results.insert(Demand { generic: demand.generic - 1, pips: demand.pips.clone() });
                }
                if may_hold_back || !pays_a_pip && demand.generic == 0 {
                    results.insert(demand);
                }
            }
        }
    }
    results.remove(open);
    Ok(results)
}
