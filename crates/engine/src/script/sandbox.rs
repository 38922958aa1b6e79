//! The one rhai engine, with nothing in it that could reach outside the game, hang, or swallow a pause.

use super::host::{Entity, Host, Stop, with_host};
use super::meter::{self, MAX_LENGTH};
use rhai::packages::{
    ArithmeticPackage, BasicArrayPackage, BasicIteratorPackage, BasicMapPackage, BasicStringPackage, LogicPackage,
    MoreStringPackage, Package,
};
use rhai::{Dynamic, Engine, EvalAltResult, ImmutableString, OptimizationLevel, Position};
use std::collections::BTreeSet;
use std::sync::LazyLock;

pub(super) const MAX_CALL_LEVELS: usize = 16;

pub fn sandbox() -> &'static Engine {
    static ENGINE: LazyLock<Engine> = LazyLock::new(build);
    &ENGINE
}

pub fn is_rhai_function(name: &str) -> bool {
    static NAMES: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
        sandbox()
            .collect_fn_metadata(None, |function| Some(function.metadata.name.to_string()), true)
            .into_iter()
            .collect()
    });
    NAMES.contains(name) || ["type_of", "print"].contains(&name)
}

// rhai marks its resolver callbacks as deprecated only to say that they may change.
#[allow(deprecated)]
fn build() -> Engine {
    // The core package is left out: its `sleep` ignores the limit on operations.
    let mut engine = Engine::new_raw();
    ArithmeticPackage::new().register_into_engine(&mut engine);
    LogicPackage::new().register_into_engine(&mut engine);
    BasicStringPackage::new().register_into_engine(&mut engine);
    MoreStringPackage::new().register_into_engine(&mut engine);
    BasicIteratorPackage::new().register_into_engine(&mut engine);
    BasicArrayPackage::new().register_into_engine(&mut engine);
    BasicMapPackage::new().register_into_engine(&mut engine);
    meter::register(&mut engine);
    super::strict::register(&mut engine);
    // `this` would give a script values that it has not paid for.
    for symbol in ["eval", "try", "Fn", "curry", "debug", "this"] {
        engine.disable_symbol(symbol);
    }
    engine
        .set_optimization_level(OptimizationLevel::None)
        .set_max_call_levels(MAX_CALL_LEVELS)
        .set_max_expr_depths(48, 32)
        .set_max_variables(256)
        .set_max_functions(64)
        .set_max_string_size(MAX_LENGTH)
        .set_max_array_size(MAX_LENGTH)
        .set_max_map_size(MAX_LENGTH)
        .set_max_strings_interned(0)
        .set_fail_on_invalid_map_property(true);

    engine
        .register_type_with_name::<Entity>("card or player")
        .register_fn("to_string", |entity: Entity| with_host(|host| host.name(entity)).unwrap_or_default())
        .register_fn("to_debug", |entity: Entity| with_host(|host| host.name(entity)).unwrap_or_default())
        // rhai tries an indexer for any property that has no getter.
        .register_indexer_get(|entity: &mut Entity, property: ImmutableString| {
            let read = with_host(|host| host.read(&property, &[Dynamic::from(*entity)])).transpose()?.flatten();
            read.ok_or_else(|| Box::new(EvalAltResult::ErrorPropertyNotFound(property.into(), Position::NONE)))
        });
    for (name, from_top) in [("top", true), ("first", true), ("bottom", false), ("last", false)] {
        let end = move |list: &mut rhai::Array| {
            if from_top { list.first() } else { list.last() }.cloned().unwrap_or_default()
        };
        engine.register_get(name, end).register_fn(name, end);
    }
    engine.register_get("count", |list: &mut rhai::Array| list.len() as i64);
    engine.on_var(|name, _, context| match context.scope().get(name) {
        Some(value) => meter::pay_for(value).map(|()| None),
        None => Ok(with_host(|host| host.read(name, &[])).transpose()?.flatten()),
    });
    engine.on_missing_function(|name, args, _, _| {
        let args: Vec<Dynamic> = args.iter().map(|arg| (**arg).clone()).collect();
        let answer = |host: &mut Host| match host.call(name, &args) {
            // rhai gives a position only to its own error for a missing function. The reason is in `stop`.
            Err(_) if matches!(host.stop, Some(Stop::Failure(_))) => Ok(None),
            answer => answer,
        };
        Ok(with_host(answer).transpose()?.flatten())
    });
    engine.on_print(|line| {
        with_host(|host| host.print(line));
    });
    // rhai's own count of operations starts afresh in each callback.
    engine.on_progress(|_| with_host(|host| host.operate().is_err()).unwrap_or(false).then_some(Dynamic::UNIT));
    engine
}
