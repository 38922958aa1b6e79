//! Turns recorded functions into a module. Values that nothing uses are dropped, and one that is used once, with no effect
//! in between, needs no local.

use super::values::{Node, Operator};
use super::{Field, Function, Label, Statement, Val};
use crate::interface::{ENTRY, HOST, HOST_ARGUMENTS, MEMORY};
use crate::state::{self, STACK_END};
use wasm_encoder::{
    BlockType, CodeSection, EntityType, ExportKind, ExportSection, FunctionSection, ImportSection, InstructionSink,
    MemArg, MemoryType, Module, NameMap, NameSection, TypeSection, ValType,
};

const STACK_TOP: Field = Field { base: Val::ZERO, offset: state::STACK_TOP, size: 8 };

/// The first of the functions is exported. Also gives the size of the largest. No function has fewer parameters than
/// `fewest`, since each type of function takes time to compile.
pub fn module(functions: impl Iterator<Item = (String, Function)>, fewest: usize) -> (Vec<u8>, usize) {
    let (mut arities, mut declared, mut code) = (vec![1 + HOST_ARGUMENTS], FunctionSection::new(), CodeSection::new());
    let (mut largest, mut names) = (0, NameMap::new());
    for (number, (name, mut function)) in (1..).zip(functions) {
        function.params = function.params.max(fewest);
        names.append(number, &name);
        let known = arities.iter().position(|&arity| arity == function.params);
        declared.function(known.unwrap_or(arities.len()) as u32);
        arities.extend(known.is_none().then_some(function.params));
        let body = Encoder::new(&function, fewest).encode();
        largest = largest.max(body.byte_len());
        code.function(&body);
    }
    let (mut types, mut imports, mut exports) = (TypeSection::new(), ImportSection::new(), ExportSection::new());
    arities.iter().for_each(|&arity| types.ty().function(vec![ValType::I64; arity], [ValType::I64]));
    let pages = state::PAGES;
    let memory =
        MemoryType { minimum: pages, maximum: Some(pages), memory64: false, shared: false, page_size_log2: None };
    imports.import("", HOST, EntityType::Function(0)).import("", MEMORY, memory);
    exports.export(ENTRY, ExportKind::Func, 1);
    let mut module = Module::new();
    module.section(&types).section(&imports).section(&declared).section(&exports).section(&code);
    let mut section = NameSection::new();
    section.functions(&names);
    module.section(&section);
    (module.finish(), largest)
}

#[derive(Clone, Copy, Default)]
struct Usage {
    count: u32,
    /// The number of effects before its first use.
    epoch: u32,
    local: Option<u32>,
}

struct Encoder<'f> {
    function: &'f Function,
    fewest_params: usize,
    usage: Vec<Usage>,
    variables: Vec<u32>,
    /// The first of four locals: the site of a failure, its two values, and the frame on the scratch stack.
    reserved: u32,
    next_local: u32,
    locals: u32,
    /// For each label, how many blocks are open around it.
    depths: Vec<u32>,
    depth: u32,
    bytes: Vec<u8>,
}

fn operands(statement: &Statement) -> impl Iterator<Item = Val> {
    let (pair, rest): ([Val; 2], &[Val]) = match *statement {
        Statement::Store(field, value) => ([field.base, value], &[]),
        Statement::Fail(_, values) => (values, &[]),
        Statement::Assign(_, value)
        | Statement::If(value)
        | Statement::JumpIf(_, value)
        | Statement::Table(value, ..)
        | Statement::Return(value) => ([value, Val::ZERO], &[]),
        Statement::Call(_, _, ref args) => ([Val::ZERO; 2], args),
        _ => ([Val::ZERO; 2], &[]),
    };
    pair.into_iter().chain(rest.iter().copied())
}

impl<'f> Encoder<'f> {
    fn new(function: &'f Function, fewest_params: usize) -> Encoder<'f> {
        let mut usage = vec![Usage::default(); function.nodes.len()];
        let mut epoch = function.statements.iter().filter(|it| !matches!(it, Statement::Define(_))).count() as u32;
        for statement in function.statements.iter().rev() {
            let from_node = match *statement {
                Statement::Define(node) if usage[node as usize].count > 0 => function.nodes[node as usize].operands(),
                Statement::Define(_) => continue,
                _ => {
                    epoch -= 1;
                    [Val::ZERO; 3]
                }
            };
            for operand in operands(statement).chain(from_node) {
                if let Val::Node(node) = operand {
                    usage[node as usize] = Usage { count: usage[node as usize].count + 1, epoch, local: None };
                }
            }
        }
        let reserved = function.params as u32;
        Encoder {
            function,
            fewest_params,
            usage,
            variables: vec![0; function.variables as usize],
            reserved,
            next_local: reserved + 4,
            locals: reserved + 4,
            depths: vec![0; function.labels as usize + 1],
            depth: 0,
            bytes: Vec::new(),
        }
    }

    fn out(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.bytes)
    }

    fn new_local(&mut self) -> u32 {
        self.next_local += 1;
        self.locals = self.locals.max(self.next_local);
        self.next_local - 1
    }

    fn encode(mut self) -> wasm_encoder::Function {
        let (site, frame) = (self.reserved, self.reserved + 3);
        if let Some(bytes) = self.function.frame {
            let top = self.address(STACK_TOP);
            self.out().i64_load(top).local_tee(frame).i64_const(STACK_END - i64::from(bytes)).i64_gt_s();
            self.out().if_(BlockType::Empty).unreachable().end();
            self.address(STACK_TOP);
            self.out().local_get(frame).i64_const(bytes.into()).i64_add().i64_store(top);
        }
        // All failures leave through the end of this block, so that the function has one call for them.
        self.out().block(BlockType::Empty);
        let (mut epoch, mut scopes) = (0, Vec::new());
        for statement in &self.function.statements {
            match *statement {
                Statement::Define(node) => self.define(node as usize, epoch),
                Statement::Open => scopes.push(self.next_local),
                Statement::Close => self.next_local = scopes.pop().unwrap_or(self.next_local),
                _ => self.statement(statement),
            }
            epoch += u32::from(!matches!(statement, Statement::Define(_)));
        }
        self.out().end();
        if self.function.statements.iter().any(|statement| matches!(statement, Statement::Fail(..))) {
            self.out().local_get(site).local_get(site + 1).local_get(site + 2);
            (2..HOST_ARGUMENTS).for_each(|_| _ = self.out().i64_const(0));
            self.out().call(0);
        }
        self.out().unreachable().end();
        let mut body = wasm_encoder::Function::new([(self.locals - self.reserved, ValType::I64)]);
        body.raw(self.bytes);
        body
    }

    fn define(&mut self, node: usize, epoch: u32) {
        let usage = self.usage[node];
        self.usage[node].local = match self.function.nodes[node] {
            Node::Param(param) => Some(param),
            Node::Frame => Some(self.reserved + 3),
            _ if usage.count == 0 || usage.count == 1 && usage.epoch == epoch => None,
            _ => {
                self.value(Val::Node(node as u32));
                let local = self.new_local();
                self.out().local_set(local);
                Some(local)
            }
        };
    }

    fn open(&mut self, label: Label) {
        self.depth += 1;
        self.depths[label.0 as usize] = self.depth;
    }

    fn distance(&self, label: Label) -> u32 {
        self.depth - self.depths[label.0 as usize]
    }

    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Define(_) | Statement::Open | Statement::Close => {}
            Statement::Declare(variable) => self.variables[variable.0 as usize] = self.new_local(),
            Statement::Assign(variable, value) => self.set_local(self.variables[variable.0 as usize], value),
            Statement::Store(field, value) => self.store(field, value),
            Statement::Call(result, function, ref args) => {
                args.iter().for_each(|&arg| self.value(arg));
                (args.len()..self.fewest_params).for_each(|_| _ = self.out().i64_const(0));
                self.out().call(function);
                let local = (self.usage[result as usize].count > 0).then(|| self.new_local());
                self.usage[result as usize].local = local;
                match local {
                    Some(local) => self.out().local_set(local),
                    None => self.out().drop(),
                };
            }
            Statement::Block(label) => {
                self.out().block(BlockType::Empty);
                self.open(label);
            }
            Statement::Loop(label) => {
                self.out().loop_(BlockType::Empty);
                self.open(label);
            }
            Statement::If(condition) => {
                self.condition(condition);
                self.out().if_(BlockType::Empty);
                self.depth += 1;
            }
            Statement::Else => _ = self.out().else_(),
            Statement::End => {
                self.out().end();
                self.depth -= 1;
            }
            Statement::Jump(label) => {
                let distance = self.distance(label);
                self.out().br(distance);
            }
            Statement::JumpIf(label, condition) => {
                self.condition(condition);
                let distance = self.distance(label);
                self.out().br_if(distance);
            }
            Statement::Table(number, ref labels, default) => {
                self.value(number);
                let (distances, default) =
                    (Vec::from_iter(labels.iter().map(|&it| self.distance(it))), self.distance(default));
                self.out().i32_wrap_i64().br_table(distances, default);
            }
            Statement::Return(result) => {
                self.value(result);
                if self.function.frame.is_some() {
                    let (top, frame) = (self.address(STACK_TOP), self.reserved + 3);
                    self.out().local_get(frame).i64_store(top);
                }
                self.out().return_();
            }
            Statement::Fail(site, values) => {
                self.set_local(self.reserved, site.into());
                (1..).zip(values).for_each(|(offset, value)| {
                    // Locals begin as 0.
                    if value.known() != Some(0) {
                        self.set_local(self.reserved + offset, value);
                    }
                });
                let depth = self.depth;
                self.out().br(depth);
            }
        }
    }

    fn set_local(&mut self, local: u32, value: Val) {
        self.value(value);
        self.out().local_set(local);
    }

    fn address(&mut self, field: Field) -> MemArg {
        match field.base {
            Val::Known(base) => _ = self.out().i32_const(base as i32),
            base => {
                self.value(base);
                self.out().i32_wrap_i64();
            }
        }
        MemArg { offset: field.offset as u64, align: 0, memory_index: 0 }
    }

    fn store(&mut self, field: Field, value: Val) {
        let address = self.address(field);
        self.value(value);
        match field.size {
            1 => self.out().i64_store8(address),
            2 => self.out().i64_store16(address),
            4 => self.out().i64_store32(address),
            _ => self.out().i64_store(address),
        };
    }

    /// The node that must be worked out here, if the value is neither known nor in a local.
    fn inlined(&self, value: Val) -> Option<Node> {
        let Val::Node(node) = value else { return None };
        self.usage[node as usize].local.is_none().then(|| self.function.nodes[node as usize])
    }

    /// Leaves a 32-bit number that is 0 only if the value is.
    fn condition(&mut self, value: Val) {
        match self.inlined(value) {
            Some(Node::Binary(operator, a, b)) if operator.is_comparison() => self.binary(operator, a, b),
            _ => self.binary(Operator::Unequal, value, Val::ZERO),
        }
    }

    fn binary(&mut self, operator: Operator, a: Val, b: Val) {
        self.value(a);
        self.value(b);
        let mut out = self.out();
        match operator {
            Operator::Add => out.i64_add(),
            Operator::Subtract => out.i64_sub(),
            Operator::Multiply => out.i64_mul(),
            Operator::Divide => out.i64_div_s(),
            Operator::Remainder => out.i64_rem_s(),
            Operator::And => out.i64_and(),
            Operator::Or => out.i64_or(),
            Operator::Xor => out.i64_xor(),
            Operator::ShiftLeft => out.i64_shl(),
            Operator::ShiftRight => out.i64_shr_u(),
            Operator::Equal => out.i64_eq(),
            Operator::Unequal => out.i64_ne(),
            Operator::Less => out.i64_lt_s(),
            Operator::AtMost => out.i64_le_s(),
            Operator::Below => out.i64_lt_u(),
        };
    }

    fn value(&mut self, value: Val) {
        let node = match value {
            Val::Known(number) => {
                self.out().i64_const(number);
                return;
            }
            Val::Node(node) => node as usize,
        };
        if let Some(local) = self.usage[node].local {
            self.out().local_get(local);
            return;
        }
        match self.function.nodes[node] {
            Node::Param(_) | Node::Frame | Node::Result => {
                unreachable!("these have locals as soon as they are defined")
            }
            Node::Read(variable) => {
                let local = self.variables[variable.0 as usize];
                self.out().local_get(local);
            }
            Node::Load(field) => {
                let address = self.address(field);
                match field.size {
                    1 => self.out().i64_load8_u(address),
                    2 => self.out().i64_load16_u(address),
                    4 => self.out().i64_load32_u(address),
                    _ => self.out().i64_load(address),
                };
            }
            Node::Binary(operator, a, b) => {
                self.binary(operator, a, b);
                if operator.is_comparison() {
                    self.out().i64_extend_i32_u();
                }
            }
            Node::Tagged(tag, payload) => self.binary(Operator::Or, payload, tag.of(0).into()),
            Node::Select(condition, then, otherwise) => {
                self.value(then);
                self.value(otherwise);
                self.condition(condition);
                self.out().select();
            }
            Node::CountOnes(word) => {
                self.value(word);
                self.out().i64_popcnt();
            }
            Node::TrailingZeros(word) => {
                self.value(word);
                self.out().i64_ctz();
            }
            Node::LeadingZeros(word) => {
                self.value(word);
                self.out().i64_clz();
            }
        }
    }
}
