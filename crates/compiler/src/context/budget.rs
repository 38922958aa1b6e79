//! What keeps a small file from taking a long time or much memory to compile. `docs/limits.md` states these limits.

use super::Compiler;
use cardwright_format::Fault;

/// How large a game may come to once its defs, named effects and families are written out. One part of an expression
/// counts as 1, and everything else by how much time or room it takes beside that.
const MAX_SIZE: usize = 2_000_000;
const MAX_NESTING: usize = 120;
/// Past this many errors, more would tell the author nothing.
const MAX_ERRORS: usize = 2_000;

/// How many bytes of text count as 1.
pub const TEXT_UNIT: usize = 16;
/// How many numbers in a table or a list count as 1.
pub const VALUE_UNIT: usize = 8;

#[derive(Default)]
pub struct Budget {
    size: usize,
    nesting: usize,
    pub(super) errors: usize,
}

impl Budget {
    /// Once it is, nothing more is compiled or reported, and there is an error that says why.
    pub fn is_spent(&self) -> bool {
        self.size > MAX_SIZE || self.errors > MAX_ERRORS
    }

    /// The error that says that compiling stopped for the number of errors, if it did. It comes after all the others.
    pub fn too_many_errors(&self, faults: &[Fault]) -> Option<Fault> {
        let last = faults
            .iter()
            .filter(|fault| fault.is_error())
            .map(|fault| fault.span)
            .max()
            .filter(|_| self.errors > MAX_ERRORS)?;
        // One mistake in a def is found at each of its uses, and is still one error.
        faults.iter().any(|fault| fault.is_error() && fault.span != last).then(|| Fault::too_many(last))
    }
}

impl Compiler<'_> {
    /// Counts something that is about to be made towards the size of the game. None if it must not be.
    pub fn grow(&mut self, size: usize) -> Option<()> {
        let was_spent = self.budget.is_spent();
        self.budget.size = self.budget.size.saturating_add(size);
        if self.budget.is_spent() && !was_spent {
            let message = "the game is too large once its defs, named effects and families of cards are written out";
            let hint = "name a value that is used twice with `let`, and repeat effects with `repeat` or `for_each`";
            self.faults.push(Fault::error("too-complex", self.scope.site, message).hint(hint));
        }
        (!self.budget.is_spent()).then_some(())
    }

    /// Counts one more level of nesting, and refuses a game that would exhaust the stack or the memory.
    pub fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.grow(1)?;
        if self.budget.nesting == MAX_NESTING {
            let message = format!("this is nested more than {MAX_NESTING} deep, with the defs and effects around it");
            let hint =
                "split a long chain with brackets or `let`, or use fewer defs and named effects inside each other";
            return self.error("too-complex", self.scope.site, message, hint);
        }
        self.budget.nesting += 1;
        let result = run(self);
        self.budget.nesting -= 1;
        result
    }

    /// Runs something whose faults are of no interest.
    pub fn quietly<T>(&mut self, run: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (reported, errors) = (self.faults.len(), self.budget.errors);
        let result = run(self).filter(|_| self.faults.len() == reported);
        if !self.budget.is_spent() {
            self.faults.truncate(reported);
            self.budget.errors = errors;
        }
        result
    }

    /// Stops a stage that cannot go on without all that the one before has declared.
    pub fn check_budget(&self) -> Result<(), String> {
        if self.budget.is_spent() { Err("the game is too large".to_owned()) } else { Ok(()) }
    }
}
