//! Calls into a program's modules, and the calls that those make in return.

use super::code::{Code, Generation, Source, Unit};
use super::engines::cannot_run;
use super::{Access, Host, Live, memory_of};
use crate::failure::{Failure, Fallible};
use cardwright_codegen::interface::{ENTRY, Fault};
use cardwright_codegen::{Call, Entry, Part};
use cardwright_ir::expr::Expr;
use cardwright_ir::value::Value;
use cardwright_ir::{Program, Span};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use wasmtime::{AsContextMut, Caller, Func, Instance, Trap, TypedFunc};

/// What a call from the engine counts as in steps of play, and one that goes from module to module.
const WORK_OF_A_CALL: u64 = 4;
const WORK_OF_A_LATE_CALL: u64 = 3;

type Function = Rc<TypedFunc<(Value, Value, Value, Value, Value), Value>>;

/// Why the generated code was stopped.
pub(crate) enum Stop {
    Fault(Fault, Option<Span>, [Value; 2]),
    Failure(Box<Failure>),
}

/// A call of one of a part's entries.
pub(crate) struct Request<'r> {
    pub program: &'r Program,
    /// The program that keeps the code, which is the same one but while a game is being compiled.
    pub keeper: &'r Arc<Program>,
    pub part: Part,
    /// The expression of `Part::Lone`.
    pub lone: Option<&'r Expr>,
    pub entry: Entry,
    pub args: [Value; 4],
}

/// Answers the queries and hooks of the generated code.
pub(crate) trait Serve:
    Fn(&Arc<Program>, Live<'_>, &Call, [Value; 4]) -> Fallible<Value> + Copy + Send + Sync + 'static
{
}

impl<T: Fn(&Arc<Program>, Live<'_>, &Call, [Value; 4]) -> Fallible<Value> + Copy + Send + Sync + 'static> Serve for T {}

/// The modules that a store has instances of.
#[derive(Default)]
pub(super) struct Links {
    /// The first is the one that is being played.
    programs: Vec<Linked>,
    /// By instance: the functions that it has called for, by the site and the member's id.
    lates: Vec<BTreeMap<(Value, Value), Function>>,
    stop: Option<Stop>,
}

struct Linked {
    program: Arc<Program>,
    code: Arc<Code>,
    generation: Generation,
    /// By part and width.
    functions: BTreeMap<(Part, usize), Function>,
    /// Those that the engine calls at every decision, by `Part::number`, with the width that was last wanted.
    recent: [Option<(usize, Function)>; Part::NUMBERED],
}

impl Links {
    #[inline]
    pub fn are_current_for(&self, program: &Arc<Program>) -> bool {
        let is_current = |it: &Linked| Arc::ptr_eq(&it.program, program) && it.generation == it.code.generation();
        self.programs.first().is_some_and(is_current)
    }

    pub fn code(&self) -> Option<&Code> {
        self.programs.first().map(|linked| &*linked.code)
    }

    /// Of its programs and its modules.
    pub fn counts(&self) -> (usize, usize) {
        (self.programs.len(), self.lates.len())
    }

    pub fn note_work(&self, work: u64) {
        self.programs.first().into_iter().for_each(|linked| linked.code.note_work(linked.generation, work));
    }

    pub fn switch_to(&mut self, program: &Arc<Program>, generation: Generation) {
        let is_wanted = |linked: &Linked| Arc::ptr_eq(&linked.program, program) && linked.generation == generation;
        let position = self.programs.iter().position(is_wanted).unwrap_or_else(|| {
            let (code, recent) = (Code::of(program).clone(), std::array::from_fn(|_| None));
            self.programs.push(Linked {
                program: program.clone(),
                code,
                generation,
                functions: BTreeMap::new(),
                recent,
            });
            self.programs.len() - 1
        });
        self.programs.swap(0, position);
    }
}

impl Live<'_> {
    #[inline(always)]
    pub fn call(&mut self, request: &Request<'_>, serve: impl Serve) -> Result<Value, Box<Stop>> {
        let (state, host) = self.parts();
        let (width, before) = (state.regs.width, (state.scratch.stack_top, state.scratch.modifying.len()));
        host.note_work(WORK_OF_A_CALL);
        let function = match request.part.number().map(|number| &host.links.programs[0].recent[number]) {
            Some(Some((known, function))) if *known == width => function.clone(),
            _ => self.function(request, width, serve).map_err(Stop::Failure)?,
        };
        let [a, b, c, d] = request.args;
        let result = function.call(self.context_mut(), (request.entry as Value, a, b, c, d));
        result.map_err(|error| self.recover(&error, before))
    }

    #[inline(never)]
    fn function(&mut self, request: &Request<'_>, width: usize, serve: impl Serve) -> Fallible<Function> {
        let source = Source { program: request.program, lone: request.lone, late: None };
        let function = self.link(request.keeper, (request.part, width), source, serve)?;
        if let Some(number) = request.part.number() {
            self.host_mut().links.programs[0].recent[number] = Some((width, function.clone()));
        }
        Ok(function)
    }

    /// Puts back what the generated code would have on its way out, and says why it stopped.
    #[cold]
    fn recover(&mut self, error: &wasmtime::Error, (stack_top, modifying): (usize, usize)) -> Box<Stop> {
        let (state, host) = self.parts();
        state.scratch.stack_top = stack_top;
        state.scratch.modifying.truncate(modifying);
        Box::new(host.links.stop.take().unwrap_or_else(|| match error.downcast_ref::<Trap>() {
            Some(Trap::StackOverflow | Trap::UnreachableCodeReached) => Stop::Fault(Fault::TooCostly, None, [0; 2]),
            _ => Stop::Failure(cannot_run(error)),
        }))
    }

    /// The entry of a module's instance, which is made if it is new.
    fn link(
        &mut self,
        keeper: &Arc<Program>,
        key: (Part, usize),
        source: Source<'_>,
        serve: impl Serve,
    ) -> Fallible<Function> {
        let (state, host) = self.parts();
        let Linked { code, generation, functions, .. } = &host.links.programs[0];
        if let Some(function) = functions.get(&key) {
            return Ok(function.clone());
        }
        let unit = code.unit(key, *generation, source, &mut state.scratch.constants)?;
        let (module, memory) = (unit.module()?.clone(), memory_of(host));
        let instance = Instantiated { program: keeper.clone(), unit, key, number: host.links.lates.len() };
        host.links.lates.push(BTreeMap::new());
        let answer = move |caller: Caller<'_, Host>, site: Value, a: Value, b: Value, c: Value, d: Value| {
            instance.answer(caller, site, [a, b, c, d], serve)
        };
        let mut context = self.context_mut();
        let imports = [Func::wrap(&mut context, answer).into(), memory.into()];
        let function =
            Instance::new(&mut context, &module, &imports).and_then(|it| it.get_typed_func(&mut context, ENTRY));
        let function = Rc::new(function.map_err(|error| cannot_run(&error))?);
        context.data_mut().links.programs[0].functions.insert(key, function.clone());
        Ok(function)
    }
}

/// What is needed to answer one instance of a module.
struct Instantiated {
    program: Arc<Program>,
    unit: Arc<Unit>,
    key: (Part, usize),
    number: usize,
}

impl Instantiated {
    #[inline(always)]
    fn answer(
        &self,
        mut caller: Caller<'_, Host>,
        number: Value,
        args: [Value; 4],
        serve: impl Serve,
    ) -> wasmtime::Result<Value> {
        let (site, live) = (&self.unit.sites[number as usize], Live(Access::Called(caller.as_context_mut())));
        let reason = match site.call {
            Call::Late(family) => return self.call_late(live, (number, args[0]), family, serve),
            Call::Fail(fault) => {
                drop(live);
                Stop::Fault(fault, site.span, [args[0], args[1]])
            }
            ref call => match serve(&self.program, live, call, args) {
                Ok(answer) => return Ok(answer),
                Err(failure) => Stop::Failure(site.span.into_iter().fold(failure, Failure::at)),
            },
        };
        Err(stop(caller.data_mut(), reason))
    }

    /// Calls a function that the module has left out.
    fn call_late(
        &self,
        mut live: Live<'_>,
        key @ (_, id): (Value, Value),
        family: usize,
        serve: impl Serve,
    ) -> wasmtime::Result<Value> {
        let host = live.host_mut();
        host.unreported_work += WORK_OF_A_LATE_CALL;
        let function = match host.links.lates[self.number].get(&key) {
            Some(function) => function.clone(),
            None => {
                let (late, (caller, width)) = (&self.unit.lates[family], self.key);
                let part = Part::Late { member: (late.family, id as usize), is_watched: caller.is_watched() };
                let source = Source { program: &self.program, lone: None, late: Some(late) };
                let linked = live.link(&self.program, (part, width), source, serve);
                let function = linked.map_err(|failure| stop(live.host_mut(), Stop::Failure(failure)))?;
                live.host_mut().links.lates[self.number].insert(key, function.clone());
                function
            }
        };
        function.call(live.context_mut(), (Entry::Evaluate as Value, 0, 0, 0, 0))
    }
}

#[cold]
fn stop(host: &mut Host, reason: Stop) -> wasmtime::Error {
    host.links.stop = Some(reason);
    Trap::Interrupt.into()
}
