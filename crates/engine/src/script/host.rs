//! What a running script sees of the game.

use super::Param;
use super::in_place::Loan;
use super::meter::{MAX_DEPTH, MAX_LENGTH, MAX_MEGABYTES, MAX_OPERATIONS, bytes_of};
use super::printing::{Named, Piece, pieces};
use crate::failure::{Failure, Fallible, failure};
use cardwright_codegen::state::FUEL;
use cardwright_ir::expr::Type;
use cardwright_ir::ids::RoutineId;
use cardwright_ir::program::{KINDS, Program};
use cardwright_ir::value::{MAX_INTEGER, NONE, Tag, Value, bits, index};
use rhai::{Array, Dynamic, EvalAltResult, Position};
use std::cell::RefCell;
use std::sync::Arc;

/// Each call that waits for a player costs a replay of all before it.
const MAX_CALLS: usize = 500;
/// What a run costs in fuel before it has done anything.
const START_UP: usize = 200;
/// How many bytes a script can handle for the fuel of one operation.
const BYTES_FOR_FUEL: usize = 32;

/// A card, player, team or cell, as a script holds it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Entity(Value);

pub(super) type Arguments = smallvec::SmallVec<[Value; 4]>;

pub(super) enum Stop {
    Call(RoutineId, Arguments),
    /// A call was played, and did not come straight back.
    Left(Fallible<()>),
    Failure(Box<Failure>),
}

pub(super) struct Host {
    program: Arc<Program>,
    script: usize,
    /// The position in the locals of the next journal entry.
    next_entry: usize,
    calls: usize,
    operations: usize,
    bytes: usize,
    /// What its reads of the game have cost.
    reading: usize,
    pub loan: Loan,
    pub printed: Vec<Vec<Piece>>,
    named: Vec<Named>,
    pub stop: Option<Stop>,
}

thread_local! {
    static HOST: RefCell<Option<Host>> = const { RefCell::new(None) };
}

/// None if no script is running.
pub(super) fn with_host<T>(run: impl FnOnce(&mut Host) -> T) -> Option<T> {
    HOST.with_borrow_mut(|host| host.as_mut().map(run))
}

/// None if the game has nothing of that name for these arguments.
type Answer = Result<Option<Dynamic>, Box<EvalAltResult>>;

impl Host {
    pub fn new(program: Arc<Program>, script: usize, journal: usize, loan: Loan) -> Host {
        Host {
            program,
            script,
            next_entry: journal,
            calls: 0,
            operations: 0,
            bytes: 0,
            reading: 0,
            loan,
            printed: Vec::new(),
            named: Vec::new(),
            stop: None,
        }
    }

    /// Makes this the host of the scripts that `run` runs.
    pub fn lend<T>(self, run: impl FnOnce() -> T) -> (Host, T) {
        HOST.set(Some(self));
        let result = run();
        (HOST.take().expect("scripts do not run inside each other"), result)
    }

    /// Some of rhai's functions ignore a callback's error, so the first reason to stop is kept here.
    fn halt<T>(&mut self, stop: Stop) -> Result<T, Box<EvalAltResult>> {
        self.stop.get_or_insert(stop);
        Err(EvalAltResult::ErrorTerminated(Dynamic::UNIT, Position::NONE).into())
    }

    pub fn fail<T>(&mut self, message: impl Into<String>, hint: &str) -> Result<T, Box<EvalAltResult>> {
        self.stop.get_or_insert(Stop::Failure(failure("script-error", message, hint)));
        // Unlike a termination, this keeps its position on the way out of a closure.
        Err(EvalAltResult::ErrorRuntime(Dynamic::UNIT, Position::NONE).into())
    }

    /// What the run has cost so far.
    pub fn fuel(&self) -> usize {
        START_UP + self.operations + self.reading + self.bytes / BYTES_FOR_FUEL + self.loan.work
    }

    /// Counts one of rhai's operations.
    pub fn operate(&mut self) -> Result<(), Box<EvalAltResult>> {
        self.operations += 1;
        if self.operations > MAX_OPERATIONS || self.reading > FUEL as usize {
            return self.fail("it takes too many steps, as in a loop without end", "check that its loops end");
        }
        Ok(())
    }

    /// Counts the use of a value of this size, which is None if it is nested too deeply.
    pub fn handle(&mut self, bytes: Option<usize>) -> Result<(), Box<EvalAltResult>> {
        let Some(bytes) = bytes else {
            return self.fail(format!("its arrays and maps are nested more than {MAX_DEPTH} deep"), "keep them flat");
        };
        self.bytes += bytes;
        if self.bytes > MAX_MEGABYTES << 20 {
            let hint = "a value counts each time that it is used: use smaller arrays and strings, or shorter loops";
            return self.fail(format!("it handles more than {MAX_MEGABYTES} MB of data"), hint);
        }
        Ok(())
    }

    fn replayed(&mut self) -> Option<Value> {
        let entry = *self.loan.core.locals.get(self.next_entry)?;
        self.next_entry += 1;
        Some(entry)
    }

    fn journal(&mut self, entry: Value) {
        self.loan.core.locals.push(entry);
        self.next_entry += 1;
    }

    pub fn print(&mut self, line: &str) {
        // If this is too much, `stop` says so.
        self.handle(Some(line.len())).ok();
        if self.stop.is_none() && self.replayed().is_none() {
            self.journal(0);
            let source = &self.program.scripts[self.script].text;
            self.printed.extend(self.loan.keeps_log().then(|| pieces(line, &self.named, source)));
        }
    }

    pub fn name(&mut self, entity: Entity) -> String {
        self.note_named(entity.0, true);
        self.loan.with_machine(&self.program, |machine| machine.plain_name(entity.0))
    }

    fn note_named(&mut self, value: Value, is_written: bool) {
        let card = index(value);
        if Tag::Card.is(value) && self.named.iter().all(|named| (named.card, named.is_written) != (card, is_written)) {
            let id = self.program.symbols[usize::from(self.loan.core.cards[card].kind)].clone();
            self.named.push(Named { card, id, is_written });
        }
    }

    pub fn read(&mut self, name: &str, args: &[Dynamic]) -> Answer {
        if let Some(stop) = self.stop.take() {
            return self.halt(stop);
        }
        let program = self.program.clone();
        let mark = self.loan.core.heap.len();
        let reads = program.scripts[self.script].reads.iter();
        let found = reads.filter(|read| read.name == name && read.params.len() == args.len()).find_map(|read| {
            let values: Option<Arguments> = read.params.iter().zip(args).map(|(ty, arg)| self.value(arg, ty)).collect();
            Some((read, values?))
        });
        let Some((read, values)) = found else { return Ok(None) };
        // The cards that were looked at are journalled too, so that sampling leaves them alone.
        let looked_at = values.iter().copied().filter(|&value| Tag::Card.is(value));
        let result = if self.next_entry < self.loan.core.locals.len() {
            self.loan.core.heap.truncate(mark);
            self.next_entry += looked_at.count();
            self.replayed().unwrap_or(NONE)
        } else {
            let (result, spent) = self.loan.with_machine(&program, |machine| {
                machine.core.scratch.temps[..values.len()].copy_from_slice(&values);
                (machine.eval.eval(read.expr), machine.fuel_spent())
            });
            let result = match result {
                Ok(result) => result,
                Err(failure) => return self.halt(Stop::Failure(failure)),
            };
            self.reading += spent;
            looked_at.chain([result]).for_each(|entry| self.journal(entry));
            result
        };
        self.reading += 16;
        if program.exprs[read.expr].ty == Type::Symbol(Some(KINDS)) {
            values.iter().for_each(|&card| self.note_named(card, false));
        }
        self.hand_over(result, &program.exprs[read.expr].ty)
    }

    pub fn call(&mut self, name: &str, args: &[Dynamic]) -> Answer {
        let program = self.program.clone();
        let calls = program.scripts[self.script].calls.iter().filter(|call| call.name == name);
        let literal_fits = |(param, arg): (&Param, &Dynamic)| match param {
            Param::Literal(text) => arg.as_immutable_string_ref().is_ok_and(|given| *given == *text),
            Param::Value(_) => true,
        };
        let mut fitting =
            calls.filter(|call| call.params.len() == args.len() && call.params.iter().zip(args).all(literal_fits));
        let Some(call) = fitting.next().filter(|_| self.stop.is_none()) else { return self.read(name, args) };
        self.calls += 1;
        if let Some(result) = self.replayed() {
            return self.hand_over(result, &call.result);
        }
        if self.calls > MAX_CALLS {
            let message = format!("it makes more than {MAX_CALLS} calls that change the game");
            return self.fail(message, "check that its loops end");
        }
        let mut values = Arguments::new();
        for (position, (param, arg)) in call.params.iter().zip(args).enumerate() {
            let Param::Value(ty) = param else { continue };
            let Some(value) = self.value(arg, ty) else {
                let given = if arg.is::<Entity>() { self.name(arg.clone_cast()) } else { format!("{arg:?}") };
                if arg.as_int().is_ok_and(|number| number.unsigned_abs() > MAX_INTEGER as u64) {
                    return self.fail(format!("the number {given} is past 2^53"), "give the game a smaller one");
                }
                let message =
                    format!("argument {} of `{name}` must be {}, but is `{given}`", position + 1, ty.describe());
                let hint = "give arguments in the order of the effect's params, and write names out in the script";
                return self.fail(message, hint);
            };
            values.push(value);
        }
        if !self.loan.has_room() {
            return self.halt(Stop::Call(call.routine, values));
        }
        match self.loan.play(&program, call.routine, values, std::mem::take(&mut self.printed)) {
            Ok(true) => {
                let result = self.replayed().unwrap_or(NONE);
                self.hand_over(result, &call.result)
            }
            outcome => self.halt(Stop::Left(outcome.map(drop))),
        }
    }

    /// Gives the script a value of the game's.
    fn hand_over(&mut self, value: Value, ty: &Type) -> Answer {
        // Lists share their members here, and would not in the script.
        let mut room = MAX_LENGTH;
        if self.count_members(value, &mut room).is_none() {
            return self.fail(format!("it reads a list of more than {MAX_LENGTH} members"), "narrow it in a def");
        }
        let given = self.dynamic(value, ty);
        self.handle(bytes_of(&given, MAX_DEPTH)).map(|()| Some(given))
    }

    fn count_members(&self, value: Value, room: &mut usize) -> Option<()> {
        let members = if Tag::List.is(value) { self.loan.core.members(value) } else { &[] };
        *room = room.checked_sub(members.len())?;
        members.iter().try_for_each(|&member| self.count_members(member, room))
    }

    fn dynamic(&self, value: Value, ty: &Type) -> Dynamic {
        let symbol = |symbol: usize| Dynamic::from(self.program.symbols[symbol].clone());
        match ty {
            Type::Integer => value.into(),
            Type::Bool => (value != 0).into(),
            Type::SymbolSet(domain) => {
                bits(value as u64).map(|n| symbol(self.program.domains[*domain].values[n])).collect::<Array>().into()
            }
            Type::List(member) => {
                self.loan.core.members(value).iter().map(|&one| self.dynamic(one, member)).collect::<Array>().into()
            }
            _ if value == NONE => Dynamic::UNIT,
            _ if Tag::Symbol.is(value) => symbol(index(value)),
            _ => Dynamic::from(Entity(value)),
        }
    }

    fn value(&mut self, given: &Dynamic, ty: &Type) -> Option<Value> {
        let entity = |tags: &[Tag]| {
            given.read_lock::<Entity>().map(|entity| entity.0).filter(|&value| tags.iter().any(|tag| tag.is(value)))
        };
        match ty {
            Type::Integer => given.as_int().ok().filter(|number| number.unsigned_abs() <= MAX_INTEGER as u64),
            Type::Bool => given.as_bool().ok().map(Value::from),
            Type::List(member) => {
                let members = match given.as_array_ref() {
                    Ok(array) => array.iter().map(|one| self.value(one, member)).collect::<Option<Vec<_>>>()?,
                    Err(_) if given.is_unit() => Vec::new(),
                    Err(_) => vec![self.value(given, member)?],
                };
                self.reading += members.len();
                Some(self.loan.core.new_list(members))
            }
            Type::SymbolSet(domain) => {
                let symbols = self.value(given, &Type::Symbol(Some(*domain)).list())?;
                let domain = &self.program.domains[*domain];
                self.loan
                    .core
                    .members(symbols)
                    .iter()
                    .try_fold(0, |set, &symbol| Some(set | 1 << domain.position(symbol)?))
            }
            _ if given.is_unit() => Some(NONE),
            Type::Symbol(domain) => {
                let name = given.as_immutable_string_ref().ok()?;
                let symbol = Tag::Symbol.of(self.program.symbols.iter().position(|known| *known == *name)?);
                domain.is_none_or(|domain| self.program.domains[domain].position(symbol).is_some()).then_some(symbol)
            }
            Type::Card => entity(&[Tag::Card]),
            Type::Player => entity(&[Tag::Player]),
            Type::Team => entity(&[Tag::Team]),
            Type::Cell => entity(&[Tag::Cell]),
            Type::Target => entity(&[Tag::Card, Tag::Player]),
            Type::Zone(_) | Type::Table(_) | Type::Event(_) | Type::Nothing => None,
        }
    }
}
