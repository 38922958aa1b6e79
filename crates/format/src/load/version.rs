//! Which versions of the format this program reads.

use crate::{Fault, Node, NodeKind};

/// The version that this program writes, and that a file with no `schema_version` is read as.
pub(super) const CURRENT: &str = "0.1";

pub(super) enum Version {
    Known,
    /// Nothing else about the file can be judged.
    Newer(Fault),
    Unknown(Fault),
}

pub(super) fn check(file: &Node) -> Version {
    let Some(node) = file.get("schema_version") else { return Version::Known };
    let written = match &node.kind {
        NodeKind::String(text) => text.clone(),
        NodeKind::Integer(_) | NodeKind::Float(_) => node.to_json().to_string(),
        // The decoder reports a value of the wrong kind.
        _ => return Version::Known,
    };
    if numbers(&written) > numbers(CURRENT) {
        let message =
            format!("this file is in version {written} of the format, and this program reads up to {CURRENT}");
        Version::Newer(Fault::error("newer-version", node.span, message).hint("install a newer cardwright"))
    } else if written != CURRENT && node.as_str().is_some() {
        let fault = Fault::error("unknown-value", node.span, format!("unknown schema version `{written}`"));
        Version::Unknown(fault.hint(format!("write \"{CURRENT}\"")))
    } else {
        Version::Known
    }
}

/// The parts of a version, without zeros at the end, so that versions compare as lists.
fn numbers(version: &str) -> Option<Vec<u64>> {
    let mut numbers: Vec<u64> = version.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    while numbers.pop_if(|last| *last == 0).is_some() {}
    Some(numbers)
}
