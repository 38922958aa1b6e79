//! Where rhai would quietly take a mistake for `false`, these take its place and fail.

use super::host::{Entity, with_host};
use rhai::{Array, Dynamic, Engine, EvalAltResult, FnPtr, ImmutableString, NativeCallContext, Position};
use std::cmp::Ordering;

/// The compiler passes the subject of each `switch` through this, after a value of the same type as its cases.
pub const SWITCHED: &str = "switched_on";

type Outcome<T> = Result<T, Box<EvalAltResult>>;

fn refuse<T>(message: String, hint: &str) -> Outcome<T> {
    with_host(|host| host.fail(message, hint))
        .unwrap_or_else(|| Err(EvalAltResult::ErrorRuntime(Dynamic::UNIT, Position::NONE).into()))
}

fn kind_of(value: &Dynamic) -> &'static str {
    match value {
        _ if value.is_int() => "a number",
        _ if value.is_string() || value.is_char() => "a string",
        _ if value.is_bool() => "true or false",
        _ if value.is_unit() => "`()`",
        _ if value.is_array() => "an array",
        _ if value.is_map() => "a map",
        _ if value.is::<Entity>() => "a card or a player",
        _ => "a range or a function",
    }
}

fn unlike<T>(a: &Dynamic, b: &Dynamic) -> Outcome<T> {
    let hint = "compare like with like, as in `card.id == \"ogre\"` or `card.rank == \"7\"`";
    refuse(format!("it compares {} with {}", kind_of(a), kind_of(b)), hint)
}

fn order(a: &Dynamic, b: &Dynamic) -> Outcome<Ordering> {
    let text = |value: &Dynamic| {
        value
            .clone()
            .into_immutable_string()
            .or_else(|_| value.as_char().map(|letter| ImmutableString::from(letter.to_string())))
    };
    match (a.as_int(), b.as_int(), a.as_bool(), b.as_bool()) {
        (Ok(a), Ok(b), ..) => Ok(a.cmp(&b)),
        (.., Ok(a), Ok(b)) => Ok(a.cmp(&b)),
        _ if let (Ok(a), Ok(b)) = (text(a), text(b)) => Ok(a.cmp(&b)),
        _ => unlike(a, b),
    }
}

/// Anything may be tested for being `()`. rhai compares arrays, maps and ranges by functions of their own.
fn are_equal(a: &Dynamic, b: &Dynamic) -> Outcome<bool> {
    match (a.read_lock::<Entity>(), b.read_lock::<Entity>()) {
        (Some(a), Some(b)) => Ok(*a == *b),
        _ if a.is_unit() || b.is_unit() => Ok(a.is_unit() && b.is_unit()),
        _ => order(a, b).map(Ordering::is_eq),
    }
}

fn truth(answer: Dynamic) -> Outcome<bool> {
    answer.as_bool().or_else(|_| {
        let hint = "end the closure with a condition, such as `card.cost > 0`";
        refuse(format!("a test gives {}, and not true or false", kind_of(&answer)), hint)
    })
}

/// Tests each member as it is asked for. A closure may take the member's position too.
fn tested<'a>(
    context: &'a NativeCallContext<'_>,
    array: &'a Array,
    test: &'a FnPtr,
) -> impl Iterator<Item = Outcome<bool>> + 'a {
    let has_arity =
        |count| context.iter_namespaces().any(|module| module.get_script_fn(test.fn_name(), count).is_some());
    let takes_position = !has_arity(1) && has_arity(2);
    (0..).zip(array).map(move |(position, member): (i64, _)| {
        let mut args = [member.clone(), position.into()];
        truth(test.call_raw(context, None, &mut args[..1 + usize::from(takes_position)])?)
    })
}

/// The position of the first member for which a test gives this answer.
fn first_that(answer: bool, context: &NativeCallContext<'_>, array: &Array, test: &FnPtr) -> Outcome<Option<usize>> {
    let found = tested(context, array, test).enumerate().find(|(_, passes)| !matches!(passes, Ok(it) if *it != answer));
    found.map(|(position, passes)| passes.map(|_| position)).transpose()
}

/// The members that pass, and those that fail.
fn divided(context: &NativeCallContext<'_>, array: &Array, test: &FnPtr) -> Outcome<[Array; 2]> {
    let mut parts = [Array::new(), Array::new()];
    for (member, passes) in array.iter().zip(tested(context, array, test)) {
        parts[usize::from(!passes?)].push(member.clone());
    }
    Ok(parts)
}

/// A stable sort by insertion. The standard one cannot stop at an error, and panics if the order is not consistent.
fn sorted(context: &NativeCallContext<'_>, array: &Array, comparer: &FnPtr) -> Outcome<Array> {
    let mut sorted = Array::with_capacity(array.len());
    for member in array {
        let (mut low, mut high) = (0, sorted.len());
        while low < high {
            let middle = low.midpoint(high);
            let answer = comparer.call_raw(context, None, [member.clone(), sorted[middle].clone()])?;
            let is_before = answer.as_int().map_or_else(|_| truth(answer), |sign| Ok(sign < 0))?;
            (low, high) = if is_before { (low, middle) } else { (middle + 1, high) };
        }
        sorted.insert(low, member.clone());
    }
    Ok(sorted)
}

fn dedup(array: &mut Array, mut is_same: impl FnMut(&Dynamic, &Dynamic) -> Outcome<bool>) -> Outcome<()> {
    for member in std::mem::take(array) {
        if !array.last().map_or(Ok(false), |last| is_same(last, &member))? {
            array.push(member);
        }
    }
    Ok(())
}

pub(super) fn register(engine: &mut Engine) {
    type Context<'a> = NativeCallContext<'a>;
    type Holds = fn(Ordering) -> bool;
    // Otherwise rhai's own comparisons would be tried first.
    engine.set_fast_operators(false);
    engine.register_fn("==", |a: Dynamic, b: Dynamic| are_equal(&a, &b));
    engine.register_fn("!=", |a: Dynamic, b: Dynamic| are_equal(&a, &b).map(|equal| !equal));
    let comparisons: [(_, Holds); 4] =
        [("<", Ordering::is_lt), ("<=", Ordering::is_le), (">", Ordering::is_gt), (">=", Ordering::is_ge)];
    for (name, holds) in comparisons {
        engine.register_fn(name, move |a: Dynamic, b: Dynamic| order(&a, &b).map(holds));
    }
    engine.register_fn(SWITCHED, |case: Dynamic, subject: Dynamic| are_equal(&subject, &case).map(|_| subject));
    for name in ["sort", "sort_by"] {
        engine.register_fn(name, |context: Context<'_>, array: &mut Array, comparer: FnPtr| {
            sorted(&context, array, &comparer).map(|sorted| *array = sorted)
        });
    }
    for name in ["order", "order_by"] {
        engine.register_fn(name, |context: Context<'_>, array: Array, by: FnPtr| sorted(&context, &array, &by));
    }
    engine
        .register_fn("filter", |context: Context<'_>, array: Array, test: FnPtr| {
            divided(&context, &array, &test).map(|[passing, _]| passing)
        })
        .register_fn("retain", |context: Context<'_>, array: &mut Array, test: FnPtr| {
            divided(&context, array, &test).map(|[passing, failing]| (*array = passing, failing).1)
        })
        .register_fn("drain", |context: Context<'_>, array: &mut Array, test: FnPtr| {
            divided(&context, array, &test).map(|[passing, failing]| (*array = failing, passing).1)
        })
        .register_fn("some", |context: Context<'_>, array: Array, test: FnPtr| {
            first_that(true, &context, &array, &test).map(|found| found.is_some())
        })
        .register_fn("all", |context: Context<'_>, array: Array, test: FnPtr| {
            first_that(false, &context, &array, &test).map(|found| found.is_none())
        })
        .register_fn("find", |context: Context<'_>, array: Array, test: FnPtr| {
            first_that(true, &context, &array, &test).map(|found| found.map_or(Dynamic::UNIT, |at| array[at].clone()))
        })
        .register_fn("index_of", |context: Context<'_>, array: Array, test: FnPtr| {
            first_that(true, &context, &array, &test).map(|found| found.map_or(-1, |at| at as i64))
        })
        .register_fn("dedup", |context: Context<'_>, array: &mut Array, same: FnPtr| {
            dedup(array, |a, b| truth(same.call_raw(&context, None, [a.clone(), b.clone()])?))
        });
}
