//! Decodes nodes into any `Deserialize` type, keeping spans and reporting every fault.
//!
//! A slip with an obvious meaning (a misspelt key, a number in quotes) is reported and read as what was meant. Serde
//! cannot go on after any other fault, so the faulty value is marked as omitted and decoding starts again without it.

mod access;
mod decoder;
mod form;
mod lengths;
mod messages;
mod names;
mod recovery;

use crate::{Fault, Node};
use decoder::Decoder;
use recovery::Recovery;
use serde::de::{self, DeserializeOwned, Expected, Unexpected};
use std::fmt::Display;
use std::marker::PhantomData;

pub(crate) use form::{ByForm, Form, peek};
pub(crate) use lengths::TOO_MANY;
pub(crate) use messages::{EFFECT, LIST, OBJECT, unknown_key, wrong_type};
pub(crate) use names::{intended_key, names_of};

/// The newtype name by which `Spanned` asks the decoder for a span.
pub(crate) const SPANNED: &str = "$cardwright::spanned";

/// Decodes `node`, adding its faults to `faults` in the order of their places. Faulty values are left out of the
/// result, which is `None` only if the whole has to be. A key that a struct does not have is always a fault.
pub fn decode<T: DeserializeOwned>(node: &Node, faults: &mut Vec<Fault>) -> Option<T> {
    let recovery = Recovery::default();
    let value = loop {
        match Decoder::new(node, &recovery).run(PhantomData::<T>) {
            Ok(value) if !recovery.is_surveying() => break Some(value),
            Ok(_) => recovery.set_surveying(false),
            Err(_) if recovery.is_omitted(node) => break None,
            Err(_) if recovery.is_exhausted() => {
                recovery.report(Fault::too_many(node.span));
                break None;
            }
            Err(_) => recovery.set_surveying(true),
        }
    };
    faults.extend(recovery.into_faults());
    value
}

/// Why a pass stopped. Serde's errors carry no place: the decoder of the node at hand adds it.
#[derive(Debug, thiserror::Error)]
enum Stop {
    #[error("the fault is recorded")]
    Recorded,
    #[error("the fault is reported, and the value must be omitted")]
    Omit,
    #[error("expected {0}")]
    Expected(String),
    #[error("missing key `{0}`")]
    Missing(&'static str),
    #[error("`{0}` is given twice")]
    Twice(&'static str),
    #[error("{0}")]
    Other(String),
}

impl Stop {
    fn expected(what: &str) -> Self {
        Stop::Expected(what.to_owned())
    }
}

impl de::Error for Stop {
    fn custom<T: Display>(message: T) -> Self {
        let message = message.to_string();
        // This message of serde's names a Rust type.
        if message.contains("untagged enum") { Stop::expected("another kind of value") } else { Stop::Other(message) }
    }

    fn invalid_type(_: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Stop::Expected(expected.to_string())
    }

    fn missing_field(key: &'static str) -> Self {
        Stop::Missing(key)
    }

    fn duplicate_field(key: &'static str) -> Self {
        Stop::Twice(key)
    }
}
