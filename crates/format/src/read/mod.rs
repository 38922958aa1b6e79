//! From the bytes of a file to a tree of nodes.

mod mend;
mod syntax;
mod text;
mod tree;

use crate::sources::SourceKind;
use crate::{Fault, Node, Sources, Span};

pub use text::FileText;
pub(crate) use tree::parse;

/// What one file may hold.
#[derive(Copy, Clone)]
pub(crate) struct Limits {
    pub megabytes: usize,
    /// How deep lists and objects may nest. Later stages recurse, so this guards their stacks.
    pub depth: usize,
    /// How many values it may hold. Each takes far more room in memory than in the file.
    pub values: usize,
    /// False for someone else's file, in which a key such as `x-wing` is data like any other.
    pub has_notes: bool,
}

impl Limits {
    pub const GAME: Limits = Limits { megabytes: 8, depth: 100, values: 1_000_000, has_notes: true };
    /// A record holds a whole game, so it needs more room than one.
    pub const RECORD: Limits = Limits { megabytes: 32, depth: 120, values: 2_000_000, has_notes: true };
}

/// About how many values a text of JSON holds, and never too few. An object counts as three, for the room that it takes.
pub fn count_values(text: &str) -> usize {
    text.bytes().map(|byte| usize::from(b",[".contains(&byte)) + 3 * usize::from(byte == b'{')).sum()
}

pub(crate) fn too_many_values(span: Span, holder: &str, limits: Limits) -> Fault {
    let message = format!("there are more than {} million values in {holder}", limits.values / 1_000_000);
    Fault::error("too-large", span, message).hint("leave out what is not used")
}

/// Parses a JSON file that is in `sources` already and is not in our format, such as a card file.
pub fn parse_data(sources: &Sources, file: u32, faults: &mut Vec<Fault>) -> Option<Node> {
    // What it holds must still fit in a game, some levels down.
    parse(sources, file, Limits { depth: 80, has_notes: false, ..Limits::RECORD }, faults)
}

/// Reads a JSON file that is not a game, such as a record, with the same leniency and the same faults.
pub fn read_json(name: &str, bytes: &[u8]) -> (Option<Node>, Sources, Vec<Fault>) {
    read_into(Sources::default(), name, bytes)
}

/// As [`read_json`], but with a guess at the tree of a file that has syntax errors.
pub fn read_draft(name: &str, bytes: &[u8]) -> (Option<Node>, Sources, Vec<Fault>) {
    read_into(Sources::new(true), name, bytes)
}

fn read_into(mut sources: Sources, name: &str, bytes: &[u8]) -> (Option<Node>, Sources, Vec<Fault>) {
    let mut faults = Vec::new();
    let node = add_text(&mut sources, name, bytes, SourceKind::Json, Limits::RECORD, &mut faults)
        .and_then(|file| parse(&sources, file, Limits::RECORD, &mut faults));
    (node, sources, faults)
}

/// Adds a file to `sources`, and returns its number if it is text of a fit size.
pub(crate) fn add_text(
    sources: &mut Sources,
    name: &str,
    bytes: &[u8],
    kind: SourceKind,
    limits: Limits,
    faults: &mut Vec<Fault>,
) -> Option<u32> {
    if bytes.len() > limits.megabytes << 20 {
        let span = Span::new(sources.add(name, String::new(), kind), 0..0);
        let message = format!("this file is larger than {} MB", limits.megabytes);
        faults.push(Fault::error("too-large", span, message).hint("check that it is the right file, or split it"));
        return None;
    }
    FileText::decode(bytes).add_to(sources, name, kind, faults)
}
