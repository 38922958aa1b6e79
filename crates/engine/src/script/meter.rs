//! Counts the data that a script handles.
//!
//! rhai limits the size of each value, but copies a value of any size in one operation, and does not check what is put
//! into a value by its index or by a callback. All data comes out of a variable, the game, or one of the few functions
//! that make much from little. So each of those pays for its size, which bounds both time and memory.

use super::host::with_host;
use rhai::{Array, Dynamic, Engine, EvalAltResult, ImmutableString, Position};

pub(super) const MAX_OPERATIONS: usize = 1_000_000;
/// For an array or a map in members, and for a string in bytes.
pub(super) const MAX_LENGTH: usize = 10_000;
/// In one run, counting each value every time that it is used.
pub(super) const MAX_MEGABYTES: usize = 64;
/// Copying, printing and freeing a value all recurse.
pub(super) const MAX_DEPTH: usize = 16;

/// What the smallest node of a map takes.
const MAP_BYTES: usize = 512;
const MEMBER_BYTES: usize = size_of::<Dynamic>();
const BOX_BYTES: usize = 48;

type Outcome<T> = Result<T, Box<EvalAltResult>>;

/// About how much room a value takes. None if it is nested more than `depth` deep.
pub(super) fn bytes_of(value: &Dynamic, depth: usize) -> Option<usize> {
    let held = if let Ok(array) = value.as_array_ref() {
        let depth = depth.checked_sub(1)?;
        BOX_BYTES + array.iter().map(|member| bytes_of(member, depth)).sum::<Option<usize>>()?
    } else if let Ok(map) = value.as_map_ref() {
        let depth = depth.checked_sub(1)?;
        let entry = |(key, member): (&str, _)| Some(BOX_BYTES + key.len() + bytes_of(member, depth)?);
        MAP_BYTES + map.iter().map(|(key, member)| entry((key, member))).sum::<Option<usize>>()?
    } else {
        value.as_immutable_string_ref().map_or(0, |text| BOX_BYTES + text.len())
    };
    Some(MEMBER_BYTES + held)
}

fn pay(bytes: Option<usize>) -> Outcome<()> {
    with_host(|host| host.handle(bytes)).unwrap_or(Ok(()))
}

pub(super) fn pay_for(value: &Dynamic) -> Outcome<()> {
    pay(bytes_of(value, MAX_DEPTH))
}

fn check_length(what: &str, length: usize) -> Outcome<()> {
    if length > MAX_LENGTH { Err(EvalAltResult::ErrorDataTooLarge(what.into(), Position::NONE).into()) } else { Ok(()) }
}

fn paid<T: Into<Dynamic>>(members: impl Iterator<Item = T>) -> Outcome<Dynamic> {
    let array = members.map(Into::into).collect::<Array>().into();
    pay_for(&array).map(|()| array)
}

fn pad_array(array: &mut Array, length: i64, member: Dynamic) -> Outcome<()> {
    let length = usize::try_from(length).unwrap_or(0).max(array.len());
    check_length("Size of array", length)?;
    pay(bytes_of(&member, MAX_DEPTH).map(|bytes| bytes * (length - array.len())))?;
    array.resize(length, member);
    Ok(())
}

/// rhai's own never returns if the padding is empty.
fn pad_text(text: &mut ImmutableString, length: i64, padding: &str) -> Outcome<()> {
    let lacking = usize::try_from(length).unwrap_or(0).saturating_sub(text.chars().count());
    check_length("Length of string", lacking)?;
    text.make_mut().extend(padding.chars().cycle().take(lacking));
    pay(Some(text.len()))
}

fn replace(text: &mut ImmutableString, old: &str, new: &str) -> Outcome<()> {
    let found = if text.is_empty() { 0 } else { text.matches(old).count() };
    check_length("Length of string", text.len() - found * old.len() + found * new.len())?;
    if found > 0 {
        *text = text.replace(old, new).into();
    }
    pay(Some(text.len()))
}

fn split(text: &str, mark: &str, most: i64, from_end: bool) -> Outcome<Dynamic> {
    let most = if text.is_empty() { 1 } else { most.max(1) as usize };
    if from_end { paid(text.rsplitn(most, mark)) } else { paid(text.splitn(most, mark)) }
}

/// Puts functions that pay in place of those of rhai's that make much from little.
pub(super) fn register(engine: &mut Engine) {
    engine
        .register_fn("pad", pad_array)
        .register_fn("pad", pad_text)
        .register_fn("pad", |text: &mut ImmutableString, length: i64, padding: char| {
            pad_text(text, length, &padding.to_string())
        })
        .register_fn("replace", replace)
        .register_fn("replace", |text: &mut ImmutableString, old: char, new: &str| replace(text, &old.to_string(), new))
        .register_fn("to_chars", |text: &str| paid(text.chars()))
        .register_fn("split", |text: &str| paid(text.split_whitespace()));
    for (name, from_end) in [("split", false), ("split_rev", true)] {
        engine
            .register_fn(name, move |text: &str, mark: &str| split(text, mark, i64::MAX, from_end))
            .register_fn(name, move |text: &str, mark: &str, most: i64| split(text, mark, most, from_end))
            .register_fn(name, move |text: &str, mark: char| split(text, &mark.to_string(), i64::MAX, from_end))
            .register_fn(name, move |text: &str, mark: char, most: i64| split(text, &mark.to_string(), most, from_end));
    }
}
