//! Counting arguments that show a cost to be out of reach.

use super::{Colours, Demand, Mode, Price, Source};

/// False only if the price cannot be paid.
pub(super) fn may_pay(price: &Price, sources: &[Source]) -> bool {
    let least = price.pips.iter().map(|pip| i64::from(pip.fallback != Some(0))).sum::<i64>() + i64::from(price.generic);
    let modes = || sources.iter().map(Source::modes);
    let fixed = || price.pips.iter().filter(|pip| pip.fallback.is_none()).map(|pip| pip.colours);
    reaches(modes(), least, Mode::net) && fixed().all(|colours| has_enough(colours, fixed(), modes()))
}

/// False only if one mode from each source cannot meet the demand.
pub(super) fn may_meet<'a, Modes: Iterator<Item = &'a Mode>>(
    demand: &Demand,
    sources: impl Iterator<Item = Modes> + Clone,
) -> bool {
    let pips = || demand.pips.iter().copied();
    let distinct = demand.pips.chunk_by(|a, b| a == b).map(|run| run[0]);
    let union = pips().reduce(|a, b| a | b);
    reaches(sources.clone(), demand.total(), Mode::net)
        && distinct.chain(union).all(|colours| has_enough(colours, pips(), sources.clone()))
}

/// Hall's condition: there is mana of these colours for all the pips that take no others.
fn has_enough<'a, Modes: Iterator<Item = &'a Mode>>(
    colours: Colours,
    pips: impl Iterator<Item = Colours>,
    sources: impl Iterator<Item = Modes>,
) -> bool {
    let is_within = |pip: Colours| pip & !colours == 0;
    reaches(sources, pips.filter(|&pip| is_within(pip)).count() as i64, |mode| {
        let made = mode.gives.iter().filter(|batch| batch.colours & colours != 0).map(|batch| i64::from(batch.count));
        made.sum::<i64>() - mode.extra.pips.iter().filter(|&&pip| is_within(pip)).count() as i64
    })
}

fn reaches<'a, Modes: Iterator<Item = &'a Mode>>(
    mut sources: impl Iterator<Item = Modes>,
    mut wanted: i64,
    gain: impl Fn(&Mode) -> i64,
) -> bool {
    wanted <= 0
        || sources.any(|modes| {
            wanted -= modes.map(&gain).fold(0, i64::max);
            wanted <= 0
        })
}
