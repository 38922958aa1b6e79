//! The player counts and params that a smoke run tries.

use crate::Rulebook;
use cardwright_compiler::Settings;
use cardwright_engine::{Program, Rng, Scalar};

/// Each variant is a compiled program, so their number bounds the run's memory.
const MAX_VARIANTS: usize = 64;

/// One thing that varies, with its values, the default first.
enum Axis<'a> {
    Players(Vec<usize>),
    Param(&'a str, Vec<String>),
}

impl Axis<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Players(counts) => counts.len(),
            Self::Param(_, values) => values.len(),
        }
    }
}

/// The settings to try, beginning with those of `base`, the program for what the user fixed.
pub(super) fn variants(rulebook: &Rulebook, fixed: &Settings, base: &Program, seed: u64) -> Vec<Settings> {
    let axes = axes(rulebook, fixed, base);
    let sizes: Vec<_> = axes.iter().map(Axis::len).collect();
    let settings_at = |point: Vec<usize>| {
        let mut settings = fixed.clone();
        for (axis, index) in axes.iter().zip(point) {
            match axis {
                Axis::Players(counts) => settings.players = Some(counts[index]),
                Axis::Param(name, values) => settings.params.push(((*name).to_owned(), values[index].clone())),
            }
        }
        settings
    };
    points(&sizes, seed).into_iter().map(settings_at).collect()
}

fn axes<'a>(rulebook: &Rulebook, fixed: &Settings, base: &'a Program) -> Vec<Axis<'a>> {
    fn default_first<T: PartialEq>(default: T, all: impl Iterator<Item = T>) -> Vec<T> {
        let mut values: Vec<_> = all.filter(|value| *value != default).collect();
        values.insert(0, default);
        values
    }
    let players = fixed
        .players
        .is_none()
        .then(|| Axis::Players(default_first(base.players, rulebook.player_counts().into_iter())));
    let free = base.params.iter().filter(|(name, _)| fixed.params.iter().all(|(given, _)| given != name));
    let params = free.filter_map(|(name, default)| match default {
        Scalar::Bool(default) => Some(Axis::Param(name, vec![default.to_string(), (!default).to_string()])),
        Scalar::Text(default) => {
            let values = rulebook.definition().params.get(name.as_str())?.values.as_ref()?;
            Some(Axis::Param(name, default_first(default.clone(), values.iter().map(|value| value.value.clone()))))
        }
        // An integer's range says what is allowed, not what is sensible: a million deals would be capped.
        Scalar::Integer(_) => None,
    });
    players.into_iter().chain(params).collect()
}

/// Every combination of indices if they are few. Otherwise enough that each value of each axis comes up, then random
/// ones. The first is all zeros.
fn points(sizes: &[usize], seed: u64) -> Vec<Vec<usize>> {
    let combinations = sizes.iter().fold(1_usize, |product, &size| product.saturating_mul(size));
    if combinations <= MAX_VARIANTS {
        let digits = |mut rest: usize| {
            let digit = move |size: &usize| {
                let digit = rest % size;
                rest /= size;
                digit
            };
            sizes.iter().map(digit).collect()
        };
        return (0..combinations).map(digits).collect();
    }
    let longest = sizes.iter().copied().max().unwrap_or(1);
    let mut rng = Rng::new(seed, u64::MAX);
    let point =
        |number| sizes.iter().map(|&size| if number < longest { number % size } else { rng.below(size) }).collect();
    (0..MAX_VARIANTS).map(point).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_combinations_are_all_tried() {
        assert_eq!(points(&[2, 2], 0), [[0, 0], [1, 0], [0, 1], [1, 1]]);
        assert_eq!(points(&[], 0), [[0; 0]]);
    }

    #[test]
    fn many_combinations_are_bounded_and_try_every_value() {
        let sizes = [2, 16, 2, 9, 3];
        let points = points(&sizes, 7);
        assert_eq!((points.len(), &points[0]), (MAX_VARIANTS, &vec![0; 5]));
        for (axis, &size) in sizes.iter().enumerate() {
            assert!((0..size).all(|value| points.iter().any(|point| point[axis] == value)));
        }
    }
}
