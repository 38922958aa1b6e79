//! A small language for writing WebAssembly functions from Rust.
//!
//! Every value is a 64-bit [`Val`]. Using one records an instruction in the function that this thread is building, so a
//! rule reads much as it would in plain Rust. What is known at generation is worked out at once, and [`when`] of a known
//! condition keeps only the side that is taken. That is how one emitter leaves out whatever a game lacks.

mod encode;
mod values;

pub use encode::module;
pub use values::{Field, Val, Var};

use cardwright_ir::ids::Id;
use std::cell::RefCell;
use values::Node;

/// The host's site for a failure of `known_case`.
pub const NO_CASE: u32 = 0;

/// A function as it was recorded.
#[derive(Default)]
pub struct Function {
    params: usize,
    nodes: Vec<Node>,
    statements: Vec<Statement>,
    variables: u32,
    labels: u32,
    /// The bytes that it takes of the scratch stack, if it uses that.
    frame: Option<u32>,
}

#[derive(Clone)]
enum Statement {
    Define(u32),
    Declare(Var),
    Assign(Var, Val),
    Store(Field, Val),
    /// The node of its result, the function and the arguments. Function 0 is the host.
    Call(u32, u32, Vec<Val>),
    Block(Label),
    Loop(Label),
    If(Val),
    Else,
    End,
    Jump(Label),
    JumpIf(Label, Val),
    Table(Val, Vec<Label>, Label),
    Return(Val),
    /// A site of the host's, and two values for its message.
    Fail(u32, [Val; 2]),
    /// The values that are made between these two are not used afterwards, so their locals can be used again.
    Open,
    Close,
}

thread_local! {
    static FUNCTION: RefCell<Function> = RefCell::default();
}

fn record(statement: Statement) {
    FUNCTION.with_borrow_mut(|function| function.statements.push(statement));
}

/// Records a function. Its body is given the parameters, and gives the result.
pub fn function(params: usize, body: impl FnOnce(&[Val]) -> Val) -> Function {
    let outer = FUNCTION.replace(Function { params, ..Function::default() });
    let result = body(&Vec::from_iter((0..params as u32).map(|param| Node::Param(param).define())));
    leave(result);
    FUNCTION.replace(outer)
}

/// What some code comes to, if that is known without running it.
pub fn constant(body: impl FnOnce() -> Val) -> Option<i64> {
    let statements = function(0, |_| body()).statements;
    let mut effects = statements.iter().filter(|it| !matches!(it, Statement::Define(_)));
    if let Some(Statement::Return(result)) = effects.next() { result.known() } else { None }
}

pub fn call(function: u32, args: &[Val]) -> Val {
    let result = Node::Result.number();
    record(Statement::Call(result, function, args.to_vec()));
    Val::Node(result)
}

/// Returns from the function.
pub fn leave(result: impl Into<Val>) {
    record(Statement::Return(result.into()));
}

pub fn leave_if(condition: Val, result: impl Into<Val>) {
    when(condition, || leave(result));
}

pub fn fail(site: u32, values: [Val; 2]) {
    record(Statement::Fail(site, values));
}

/// The address of room on the scratch stack, which lasts until the function returns.
pub fn stack_words(words: usize) -> Val {
    let offset = FUNCTION.with_borrow_mut(|function| {
        let frame = function.frame.get_or_insert(0);
        std::mem::replace(frame, *frame + 8 * words as u32)
    });
    Node::Frame.define() + i64::from(offset)
}

/// For code whose values are all dead when it ends.
pub fn scope(body: impl FnOnce()) {
    record(Statement::Open);
    body();
    record(Statement::Close);
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Label(u32);

impl Label {
    pub fn new() -> Label {
        FUNCTION.with_borrow_mut(|function| {
            function.labels += 1;
            Label(function.labels)
        })
    }

    pub fn jump(self) {
        record(Statement::Jump(self));
    }

    pub fn jump_if(self, condition: Val) {
        match condition.known() {
            Some(0) => {}
            Some(_) => self.jump(),
            None => record(Statement::JumpIf(self, condition)),
        }
    }
}

/// Jumping to the label goes to the end of the body.
pub fn block(body: impl FnOnce(Label)) {
    let end = Label::new();
    record(Statement::Block(end));
    body(end);
    record(Statement::End);
}

/// Jumping to the label goes back to the start of the body. Without that it runs once.
pub fn repeat(body: impl FnOnce(Label)) {
    let start = Label::new();
    record(Statement::Loop(start));
    body(start);
    record(Statement::End);
}

pub fn when(condition: Val, then: impl FnOnce()) {
    match condition.known() {
        Some(0) => {}
        Some(_) => then(),
        None => {
            record(Statement::If(condition));
            then();
            record(Statement::End);
        }
    }
}

pub fn branch(condition: Val, then: impl FnOnce(), otherwise: impl FnOnce()) {
    match condition.known() {
        Some(0) => otherwise(),
        Some(_) => then(),
        None => {
            record(Statement::If(condition));
            then();
            record(Statement::Else);
            otherwise();
            record(Statement::End);
        }
    }
}

/// Runs only the side that is chosen.
pub fn choose(condition: Val, then: impl FnOnce() -> Val, otherwise: impl FnOnce() -> Val) -> Val {
    if let Some(known) = condition.known() {
        return if known != 0 { then() } else { otherwise() };
    }
    let start = FUNCTION.with_borrow(|function| function.statements.len());
    let (result, mut sides) = (Var::new(0), [Val::ZERO; 2]);
    let [first, second] = &mut sides;
    let keep = |side: &mut Val, value: Val| {
        *side = value;
        result.set(value);
    };
    branch(condition, || keep(first, then()), || keep(second, otherwise()));
    // A few instructions that can do no harm cost less than a branch that may be guessed wrongly.
    let is_flattened = FUNCTION.with_borrow_mut(|function| {
        const OF_THE_BRANCH: usize = 7;
        const MOST_SPECULATED: usize = 18;
        let recorded = &function.statements[start..];
        let is_definition = |statement: &&Statement| matches!(statement, Statement::Define(_));
        if recorded.len() > OF_THE_BRANCH + MOST_SPECULATED {
            return false;
        }
        let is_harmless =
            |it: &&Statement| matches!(it, Statement::Define(n) if function.nodes[*n as usize].is_harmless(&function.nodes));
        let kept = Vec::from_iter(recorded.iter().filter(is_definition).filter(is_harmless).cloned());
        let is_flat = recorded.len() == OF_THE_BRANCH + kept.len();
        if is_flat {
            function.statements.splice(start.., kept);
        }
        is_flat
    });
    if is_flattened { condition.select(sides[0], sides[1]) } else { result.get() }
}

/// Whether both hold. The second is worked out only if the first does.
pub fn both(first: Val, second: impl FnOnce() -> Val) -> Val {
    choose(first, second, || Val::ZERO)
}

pub fn either(first: Val, second: impl FnOnce() -> Val) -> Val {
    choose(first, || Val::ONE, second)
}

/// The body is given the label that ends the loop.
pub fn while_true(condition: impl FnOnce() -> Val, body: impl FnOnce(Label)) {
    block(|end| {
        repeat(|again| {
            end.jump_if(condition().is_zero());
            body(end);
            again.jump();
        });
    });
}

/// As `while_true`, for a condition that has been worked out once already. Testing it last saves a jump in each round.
pub fn repeat_while(goes_on: impl FnOnce() -> Val, begins: Val, body: impl FnOnce(Label)) {
    block(|end| {
        end.jump_if(begins.is_zero());
        repeat(|again| {
            body(end);
            again.jump_if(goes_on());
        });
    });
}

/// Counts up to just below `below`.
pub fn for_range(from: impl Into<Val>, below: impl Into<Val>, body: impl FnOnce(Val, Label)) {
    let (from, below) = (from.into(), below.into());
    match from.known().zip(below.known()).map(|(from, below)| below - from) {
        Some(..=0) => {}
        Some(1) => block(|end| body(from, end)),
        _ => {
            let counter = Var::new(from);
            repeat_while(
                || counter.get().lt(below),
                from.lt(below),
                |end| {
                    body(counter.get(), end);
                    counter.add(1);
                },
            );
        }
    }
}

/// As `for_range` from 0, with no loop if the count is small.
pub fn for_few(count: usize, body: impl Fn(Val)) {
    const MOST_UNROLLED: usize = 8;
    match count {
        ..=MOST_UNROLLED => (0..count).for_each(|position| body(position.into())),
        _ => for_range(0, count, |position, _| body(position)),
    }
}

/// Visits the positions of the set bits, lowest first.
pub fn for_bits(word: Val, body: impl FnOnce(Val, Label)) {
    let rest = Var::new(word);
    repeat_while(
        || rest.get(),
        word,
        |end| {
            let left = rest.get();
            rest.set(left & (left - 1));
            body(left.lowest_bit(), end);
        },
    );
}

/// Only code that cannot be reached may name no case, and it must not pass in silence if it is reached after all.
pub fn known_case<I: Id>(number: i64, cases: impl IntoIterator<Item = I>) -> Option<I> {
    let case = cases.into_iter().find(|&case| case.into() == number as usize);
    if case.is_none() {
        fail(NO_CASE, [Val::ZERO; 2]);
    }
    case
}

/// Runs the case that a number names.
pub fn switch<I: Id>(number: Val, cases: impl IntoIterator<Item = I>, mut body: impl FnMut(I)) {
    if let Some(known) = number.known() {
        return known_case(known, cases).map_or((), body);
    }
    let mut cases: Vec<usize> = cases.into_iter().map(I::into).collect();
    cases.sort_unstable();
    cases.dedup();
    match cases[..] {
        [] => {}
        [only] => body(only.into()),
        _ => block(|end| {
            enter_at(number, &cases, |case, _| {
                scope(|| body(case.into()));
                end.jump();
            });
        }),
    }
}

/// As `switch`, where the number may name none of the cases. Each must jump away at its end.
pub fn switch_or(number: Val, cases: impl Iterator<Item = usize>, mut body: impl FnMut(usize)) {
    // The first section is the one for any other number.
    let entries = Vec::from_iter(std::iter::once(0).chain(cases.map(|case| case + 1)));
    if entries.len() > 1 {
        block(|other| {
            enter_at(number + 1, &entries, |entry, _| if entry == 0 { other.jump() } else { scope(|| body(entry - 1)) })
        });
    }
}

pub fn switch_value<I: Id>(number: Val, cases: impl IntoIterator<Item = I>, mut body: impl FnMut(I) -> Val) -> Val {
    if let Some(known) = number.known() {
        return known_case(known, cases).map_or(Val::ZERO, body);
    }
    let result = Var::new(0);
    switch(number, cases, |case| result.set(body(case)));
    result.get()
}

/// Lays out sections one after another, and enters at the one that a number names. Each is given the labels of all, of
/// which it may jump to the later ones. The entries must be in order.
pub fn enter_at(number: Val, entries: &[usize], mut section: impl FnMut(usize, &[Label])) {
    const FEWEST_IN_A_TABLE: usize = 5;
    const MOST_GAPS: usize = 16;
    let labels = Vec::from_iter(entries.iter().map(|_| Label::new()));
    labels.iter().rev().for_each(|&label| record(Statement::Block(label)));
    let (first, last) = (entries[0], entries[entries.len() - 1]);
    if entries.len() < FEWEST_IN_A_TABLE || last - first > MOST_GAPS * (entries.len() + 8) {
        entries.iter().zip(&labels).skip(1).for_each(|(&entry, label)| label.jump_if(number.eq(entry)));
    } else {
        let mut table = vec![labels[0]; last - first + 1];
        entries.iter().zip(&labels).for_each(|(&entry, &label)| table[entry - first] = label);
        record(Statement::Table(number - first, table, labels[0]));
    }
    for &entry in entries {
        record(Statement::End);
        section(entry, &labels);
    }
}
