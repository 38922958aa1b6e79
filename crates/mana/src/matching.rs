//! Which mana pays what, once the abilities and their order are known: a bipartite matching.

use super::{Batch, Budget, Choice, Colours, Demand, Payment, Price, Source, Spend, TooHard, Use};
use smallvec::SmallVec;

/// The most mana in one payment. It also bounds the depth of recursion.
const MOST_MANA: i64 = 1000;
const GENERIC: Colours = Colours::MAX;

struct Supply {
    colours: Colours,
    spare: u32,
    /// The place of its use in the payment.
    turn: usize,
    /// The last round of the search that tried it.
    visited: u32,
}

struct Need {
    colours: Colours,
    /// Only earlier turns can pay it.
    turn: usize,
    paid_by: Option<usize>,
}

#[derive(Default)]
struct Matching {
    supplies: SmallVec<[Supply; 24]>,
    needs: SmallVec<[Need; 16]>,
    round: u32,
}

impl Matching {
    fn supply(&mut self, batches: &[Batch], turn: usize) {
        let supply = |batch: &Batch| Supply { colours: batch.colours, spare: batch.count, turn, visited: 0 };
        self.supplies.extend(batches.iter().map(supply));
    }

    fn need(&mut self, pips: impl Iterator<Item = Colours>, generic: i64, turn: usize) -> Result<(), TooHard> {
        if generic > MOST_MANA {
            return Err(TooHard);
        }
        let all = pips.chain((0..generic).map(|_| GENERIC));
        self.needs.extend(all.map(|colours| Need { colours, turn, paid_by: None }));
        if self.needs.len() as i64 > MOST_MANA { Err(TooHard) } else { Ok(()) }
    }

    fn fits(&self, supply: usize, need: usize) -> bool {
        let (supply, need) = (&self.supplies[supply], &self.needs[need]);
        supply.colours & need.colours != 0 && supply.turn < need.turn
    }

    /// Pays every need that is still open. Mana that is already spent stays spent, if not on the same need.
    fn complete(&mut self, budget: &mut Budget) -> Result<bool, TooHard> {
        for need in 0..self.needs.len() {
            self.round += 1;
            if self.needs[need].paid_by.is_none() && !self.pay(need, budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn pay(&mut self, need: usize, budget: &mut Budget) -> Result<bool, TooHard> {
        budget.spend(1 + self.supplies.len() / 8)?;
        let all = 0..self.supplies.len();
        if let Some(supply) = all.clone().find(|&supply| self.supplies[supply].spare > 0 && self.fits(supply, need)) {
            self.supplies[supply].spare -= 1;
            self.needs[need].paid_by = Some(supply);
            return Ok(true);
        }
        for supply in all {
            if self.supplies[supply].visited == self.round || !self.fits(supply, need) {
                continue;
            }
            self.supplies[supply].visited = self.round;
            for rival in 0..self.needs.len() {
                if self.needs[rival].paid_by == Some(supply) && self.pay(rival, budget)? {
                    self.needs[need].paid_by = Some(supply);
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn spends(&self, turn: usize) -> impl Iterator<Item = (&Supply, &Need)> {
        let paid = self.needs.iter().filter_map(|need| Some((&self.supplies[need.paid_by?], need)));
        paid.filter(move |(supply, _)| supply.turn == turn)
    }

    /// Starts again, with one mana spent from each of the turns. If that can be done, and the needs can all be paid,
    /// then `complete` does both (the Mendelsohn-Dulmage theorem).
    fn spend_one_each(&mut self, turns: impl Iterator<Item = usize>, budget: &mut Budget) -> Result<bool, TooHard> {
        for supply in self.needs.iter_mut().filter_map(|need| need.paid_by.take()) {
            self.supplies[supply].spare += 1;
        }
        for turn in turns {
            if !self.spend_one(turn, &mut SmallVec::from_elem(false, self.needs.len()), budget)? {
                return Ok(false);
            }
        }
        for supply in self.needs.iter().filter_map(|need| need.paid_by) {
            self.supplies[supply].spare -= 1;
        }
        Ok(true)
    }

    fn spend_one(
        &mut self,
        turn: usize,
        tried: &mut SmallVec<[bool; 32]>,
        budget: &mut Budget,
    ) -> Result<bool, TooHard> {
        for supply in 0..self.supplies.len() {
            if self.supplies[supply].turn != turn {
                continue;
            }
            budget.spend(1 + (self.needs.len() + self.supplies.len()) / 8)?;
            for need in 0..self.needs.len() {
                if !self.fits(supply, need) || std::mem::replace(&mut tried[need], true) {
                    continue;
                }
                let rival = self.needs[need].paid_by.map(|rival| self.supplies[rival].turn);
                if rival.map_or(Ok(true), |rival| self.spend_one(rival, tried, budget))? {
                    self.needs[need].paid_by = Some(supply);
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

/// Tries to pay with no fallback and the largest free mode of each source. A failure is final only if there was nothing
/// else to try; otherwise the answer is `None`.
pub(super) fn plain_answer(price: &Price, sources: &[Source]) -> Result<Option<bool>, TooHard> {
    let mut matching = Matching::default();
    let mut is_final = price.pips.iter().all(|pip| pip.fallback.is_none());
    let mut output = 0;
    for (turn, source) in sources.iter().enumerate() {
        let (mut largest, mut most, mut modes, mut singles, mut colours) = (None, 0, 0, 0, 0);
        for mode in source.modes() {
            modes += 1;
            if mode.is_paid() {
                is_final = false;
            } else if mode.output() == 1 {
                singles += 1;
                colours |= mode.gives[0].colours;
            } else if mode.output() > most {
                (largest, most) = (Some(mode), mode.output());
            }
        }
        // Modes of one mana each come to the same as one mana of a choice of colours.
        is_final &= modes == 1 || modes == singles;
        match largest {
            Some(mode) => matching.supply(&mode.gives, turn),
            None if singles > 0 => matching.supply(&[Batch { colours, count: 1 }], turn),
            None => continue,
        }
        output += most.max(1);
    }

    let budget = &mut Budget::new();
    let required = || (0..sources.len()).filter(|&turn| sources[turn].required);
    // Whatever is left over pays generic mana, so that is matched only to give the required sources something to pay.
    let generic = i64::from(price.generic);
    matching.need(price.pips.iter().map(|pip| pip.colours), generic.min(required().count() as i64), usize::MAX)?;
    let is_paid = output >= generic + price.pips.len() as i64
        && matching.spend_one_each(required(), budget)?
        && matching.complete(budget)?;
    Ok((is_paid || is_final).then_some(is_paid))
}

fn arrange(demand: &Demand, choices: &[Choice], budget: &mut Budget) -> Result<Matching, TooHard> {
    let mut matching = Matching::default();
    matching.need(demand.pips.iter().copied(), demand.generic, usize::MAX)?;
    for (turn, Choice { mode, .. }) in choices.iter().enumerate() {
        matching.supply(&mode.gives, turn);
        matching.need(mode.extra.pips.iter().copied(), mode.extra.generic, turn)?;
    }
    budget.spend(matching.needs.len() + matching.supplies.len())?;
    // The narrowest needs pick first, and pick the narrowest mana, so that it shows as paying its own colour.
    matching.needs.sort_by_key(|need| (need.colours.count_ones(), need.turn));
    matching.supplies.sort_by_key(|supply| supply.colours.count_ones());
    Ok(matching)
}

/// Whether the extra costs can be paid, with the abilities used in this order.
pub(super) fn can_activate(choices: &[Choice], budget: &mut Budget) -> Result<bool, TooHard> {
    arrange(&Demand::default(), choices, budget)?.complete(budget)
}

/// The payment that uses the abilities in this order and spends some mana of each, if there is one. Its `fallbacks` are
/// left for the caller to fill in.
pub(super) fn settle(
    demand: &Demand,
    choices: &[Choice],
    sources: &[Source],
    budget: &mut Budget,
) -> Result<Option<Payment>, TooHard> {
    let mut matching = arrange(demand, choices, budget)?;
    matching.supplies.sort_by_key(|supply| sources[choices[supply.turn].source].versatility());
    if !matching.complete(budget)? {
        return Ok(None);
    }
    let has_idle_source = (0..choices.len()).any(|turn| matching.spends(turn).next().is_none());
    if has_idle_source && !(matching.spend_one_each(0..choices.len(), budget)? && matching.complete(budget)?) {
        return Ok(None);
    }

    let mut payment = Payment::default();
    for (turn, &Choice { source, mode }) in choices.iter().enumerate() {
        let spend = |(supply, need): (&Supply, &Need)| Spend {
            colours: supply.colours & need.colours,
            pip: (need.colours != GENERIC).then_some(need.colours),
            funds: choices.get(need.turn).map(|choice| choice.source),
        };
        let spends: SmallVec<_> = matching.spends(turn).map(spend).collect();
        let wasted = mode.output() as u64 - spends.len() as u64;
        let abilities = sources[source].abilities.iter();
        let ability = abilities.take_while(|it| !it.modes.iter().any(|other| std::ptr::eq(other, mode))).count();
        payment.uses.push(Use { source, ability, spends, wasted });
        payment.wasted += wasted;
        payment.paid_abilities += u32::from(mode.is_paid());
    }
    Ok(Some(payment))
}
