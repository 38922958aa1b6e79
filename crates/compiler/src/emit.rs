//! Building routines and typed expressions.

use crate::context::Compiler;
use cardwright_ir::explain::{Notes, Variable};
use cardwright_ir::expr::{Arithmetic, Comparison, Expr, MAX_TEMPS, Op, Type};
use cardwright_ir::ids::{ExprId, PropertyId, RoutineId, ZoneId};
use cardwright_ir::instr::{FIXED_SLOTS, Instr, ME, Operand, Routine, Slot};
use cardwright_ir::program::{Ownership, Storage};
use cardwright_ir::value::{NONE, Place, Value};

/// The routine being written.
#[derive(Default)]
pub struct Builder {
    pub routine: Routine,
    pub notes: Notes,
    /// The number of slots in use.
    pub slots: usize,
    /// The last position that something jumps to.
    last_label: usize,
}

/// A jump whose target is not yet known.
#[must_use]
pub struct Hole(usize);

impl Compiler<'_> {
    /// Compiles a routine whose first `slots` are given by its caller. It ends by returning.
    pub fn routine<T>(&mut self, name: String, slots: usize, body: impl FnOnce(&mut Self) -> T) -> (RoutineId, T) {
        let slots = slots.max(FIXED_SLOTS);
        let notes = self.inherited_notes(slots);
        let builder = Builder { notes, routine: Routine { name, slots, ..Routine::default() }, slots, last_label: 0 };
        let outer = std::mem::replace(&mut self.builder, builder);
        let result = self.scoped(body);
        self.emit(Instr::Return(None));
        self.program.outline.routines.push(std::mem::take(&mut self.builder.notes));
        let routine = self.program.routines.push_and_get_key(std::mem::replace(&mut self.builder, outer).routine);
        (routine, result)
    }

    pub fn emit(&mut self, instr: Instr) {
        let span = self.here();
        self.builder.routine.code.push(instr);
        self.builder.routine.spans.push(span);
    }

    /// Emits an instruction whose target `land` fills in.
    pub fn emit_open(&mut self, instr: Instr) -> Hole {
        self.emit(instr);
        Hole(self.builder.routine.code.len() - 1)
    }

    pub fn settle(&mut self) {
        let code = &self.builder.routine.code;
        if !matches!(code.last(), Some(Instr::Settle)) || self.builder.last_label == code.len() {
            self.emit(Instr::Settle);
        }
    }

    pub fn label(&mut self) -> usize {
        self.builder.last_label = self.builder.routine.code.len();
        self.builder.last_label
    }

    pub fn land(&mut self, holes: impl IntoIterator<Item = Hole>) {
        for Hole(position) in holes {
            let target = self.label();
            crate::peephole::target(&mut self.builder.routine.code[position]).into_iter().for_each(|to| *to = target);
        }
    }

    /// No jump is needed where there is no condition.
    pub fn jump_unless(&mut self, condition: Option<Expr>) -> Option<Hole> {
        let condition = self.operand(condition?);
        Some(self.emit_open(Instr::JumpUnless { condition, to: 0 }))
    }

    pub fn only_if<T>(&mut self, condition: Option<Expr>, body: impl FnOnce(&mut Self) -> T) -> T {
        let skip = self.jump_unless(condition);
        let result = body(self);
        self.land(skip);
        result
    }

    /// Runs something whose names and slots end with it.
    pub fn block<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let slots = self.builder.slots;
        let result = self.scoped(body);
        self.builder.slots = slots;
        result
    }

    pub fn slot(&mut self) -> Slot {
        self.builder.notes.variables.push(Variable { slot: self.builder.slots, start: self.position(), name: None });
        self.builder.slots += 1;
        self.builder.routine.slots = self.builder.routine.slots.max(self.builder.slots);
        self.builder.slots - 1
    }

    pub fn store(&mut self, slot: Slot, value: Expr) {
        let value = self.operand(value);
        self.emit(Instr::Store { slot, value });
    }

    /// Works a value out now, and gives an expression for what it was.
    pub fn hold(&mut self, value: Expr) -> Expr {
        if value.constant().is_some() {
            return value;
        }
        let (slot, ty) = (self.slot(), value.ty.clone());
        self.store(slot, value);
        self.local(slot, ty)
    }

    /// Emits a loop over a list as it is now.
    pub fn for_each<T>(&mut self, list: Expr, body: impl FnOnce(&mut Self, Expr) -> T) -> T {
        self.block(|this| {
            let (rest, member, ty) = (this.slot(), this.slot(), member_type(&list));
            this.store(rest, list);
            let top = this.label();
            let done = this.emit_open(Instr::Next { list: rest, member, done: 0 });
            let member = this.local(member, ty);
            let result = body(this, member);
            this.emit(Instr::Jump(top));
            this.land([done]);
            result
        })
    }

    /// Emits something once for a player, or for each of a list of them, as `me`.
    pub fn as_player<T>(&mut self, who: Expr, body: impl FnOnce(&mut Self) -> T) -> T {
        let me = self.hold(self.local(ME, Type::Player));
        let once = |this: &mut Self, player| {
            this.store(ME, player);
            body(this)
        };
        let result = if who.ty.is_list() { self.for_each(who, once) } else { once(self, who) };
        self.store(ME, me);
        result
    }

    pub fn expr_id(&mut self, expr: Expr) -> ExprId {
        self.program.exprs.push_and_get_key(expr)
    }

    pub fn operand(&mut self, expr: Expr) -> Operand {
        match expr.op {
            Op::Const(value) => Operand::Const(value),
            Op::Local(slot) => Operand::Local(slot),
            _ => Operand::Expr(self.expr_id(expr)),
        }
    }

    /// Sets a tracker with no event and no log line.
    pub fn set_silently(&mut self, property: PropertyId, subject: Expr, value: Expr) {
        let (subject, value) = (self.operand(subject), self.operand(value));
        self.emit(Instr::Set { property, subject, value, silent: true });
    }

    pub fn set_global(&mut self, property: PropertyId, value: Expr) {
        self.set_silently(property, self.none(), value);
    }

    pub fn add_to(&mut self, property: PropertyId, subject: Expr, amount: Expr) {
        self.add_for(property, subject, amount, NONE);
    }

    pub fn add_for(&mut self, property: PropertyId, subject: Expr, amount: Expr, reason: Value) {
        let (subject, amount) = (self.operand(subject), self.operand(amount));
        self.emit(Instr::Add { property, subject, amount, reason });
    }

    pub fn constant(&self, value: Value, ty: Type) -> Expr {
        Expr::leaf(Op::Const(value), ty, self.here())
    }

    pub fn integer(&self, value: i64) -> Expr {
        self.constant(value, Type::Integer)
    }

    pub fn truth(&self, value: bool) -> Expr {
        self.constant(value.into(), Type::Bool)
    }

    pub fn none(&self) -> Expr {
        self.constant(NONE, Type::Nothing)
    }

    pub fn is_none(&self, value: Expr) -> Expr {
        equal(value, self.none())
    }

    pub fn word(&mut self, text: &str) -> Expr {
        let symbol = self.symbol(text);
        self.constant(symbol, Type::Symbol(None))
    }

    pub fn local(&self, slot: Slot, ty: Type) -> Expr {
        Expr::leaf(Op::Local(slot), ty, self.here())
    }

    pub fn me(&self) -> Expr {
        Expr { span: self.here(), ..self.scope.me.clone() }
    }

    pub fn players(&self) -> Expr {
        Expr::leaf(Op::Players, Type::Player.list(), self.here())
    }

    pub fn list_of(&self, members: Vec<Expr>, ty: Type) -> Expr {
        Expr::new(Op::ListOf, members, ty.list(), self.here())
    }

    pub fn constant_list(&mut self, members: Vec<Value>, ty: Type) -> Expr {
        self.program.lists.push(members);
        Expr::leaf(Op::ConstList(self.program.lists.len() - 1), ty.list(), self.here())
    }

    pub fn read(&self, property: PropertyId, subject: Expr) -> Expr {
        let declared = &self.program.properties[property];
        let subject = if let Storage::Game(_) = declared.storage { self.none() } else { subject };
        Expr::new(Op::Read(property), vec![subject], declared.ty.clone(), self.here())
    }

    pub fn global(&self, property: PropertyId) -> Expr {
        self.read(property, self.none())
    }

    pub fn zone_of(&self, zone: ZoneId, holder: Expr) -> Expr {
        let declared = &self.program.zones[zone];
        match declared.ownership {
            Ownership::Shared => self.constant(Place::whole(declared.instances.start).value(), Type::Zone(Some(zone))),
            _ => Expr::new(Op::ZoneOf(zone), vec![holder], Type::Zone(Some(zone)), self.here()),
        }
    }

    /// The cards in everybody's zone of this id.
    pub fn every(&self, zone: ZoneId) -> Expr {
        let first = Place::whole(self.program.zones[zone].instances.start).value();
        self.constant(first, Type::Zone(Some(zone))).then(Op::Every, [], Type::Card.list())
    }

    /// Builds the body of an operation that binds a temp, and gives the temp with it.
    pub fn with_temp(&mut self, ty: Type, body: impl FnOnce(&mut Self, Expr) -> Option<Expr>) -> Option<(usize, Expr)> {
        let temp = self.scope.temps;
        // The last is kept for turning a condition on a pick into a filter.
        if temp + 1 >= MAX_TEMPS {
            return self.error(
                "too-complex",
                self.scope.site,
                "this is too deeply nested",
                "split it with `let` effects",
            );
        }
        self.scoped(|this| {
            this.scope.temps += 1;
            let member = Expr::leaf(Op::Temp(temp), ty, this.here());
            Some((temp, body(this, member)?))
        })
    }

    pub fn filter(&mut self, list: Expr, test: impl FnOnce(&mut Self, Expr) -> Option<Expr>) -> Option<Expr> {
        let (temp, test) = self.with_temp(member_type(&list), test)?;
        let ty = list.ty.clone();
        Some(list.then(Op::Filter(temp), [test], ty))
    }

    pub fn map(&mut self, list: Expr, value: impl FnOnce(&mut Self, Expr) -> Option<Expr>) -> Option<Expr> {
        let (temp, value) = self.with_temp(member_type(&list), value)?;
        let ty = value.ty.clone().list();
        Some(list.then(Op::Map(temp), [value], ty))
    }

    pub fn any(&mut self, list: Expr, test: impl FnOnce(&mut Self, Expr) -> Option<Expr>) -> Option<Expr> {
        let (temp, test) = self.with_temp(member_type(&list), test)?;
        Some(list.then(Op::Any(temp), [test], Type::Bool))
    }

    /// Builds an expression in which `me` is someone else.
    pub fn with_me(&mut self, me: Expr, body: impl FnOnce(&mut Self) -> Option<Expr>) -> Option<Expr> {
        let outer = std::mem::replace(&mut self.scope.me, me);
        let result = body(self);
        self.scope.me = outer;
        result
    }

    /// The players who are still in, beginning with `first` and going in a direction.
    pub fn round_the_table(&mut self, first: Expr, direction: i64) -> Option<Expr> {
        let offsets =
            self.constant_list((0..self.program.players as i64).map(|n| n * direction).collect(), Type::Integer);
        let first = first.then(Op::SeatNumber, [], Type::Integer);
        let seats = self.map(offsets, |_, offset| {
            Some(arithmetic(Arithmetic::Add, first, offset).then(Op::Seat, [], Type::Player))
        })?;
        self.filter(seats, |_, seat| Some(not(seat.then(Op::IsOut, [], Type::Bool))))
    }
}

pub fn member_type(list: &Expr) -> Type {
    if let Type::List(member) = &list.ty { (**member).clone() } else { list.ty.clone() }
}

pub fn cards(zone: Expr) -> Expr {
    zone.then(Op::Cards, [], Type::Card.list())
}

pub fn len(list: Expr) -> Expr {
    list.then(Op::Len, [], Type::Integer)
}

pub fn is_empty(list: Expr) -> Expr {
    list.then(Op::IsEmpty, [], Type::Bool)
}

pub fn concat(a: Expr, b: Expr) -> Expr {
    let ty = a.ty.clone();
    a.then(Op::Concat, [b], ty)
}

pub fn not(a: Expr) -> Expr {
    a.then(Op::Not, [], Type::Bool)
}

pub fn and(a: Expr, b: Expr) -> Expr {
    a.then(Op::And, [b], Type::Bool)
}

pub fn or(a: Expr, b: Expr) -> Expr {
    a.then(Op::Or, [b], Type::Bool)
}

pub fn choice(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    let ty = then.ty.clone();
    condition.then(Op::If, [then, otherwise], ty)
}

pub fn compare(comparison: Comparison, a: Expr, b: Expr) -> Expr {
    a.then(Op::Compare(comparison), [b], Type::Bool)
}

pub fn equal(a: Expr, b: Expr) -> Expr {
    compare(Comparison::Equal, a, b)
}

pub fn arithmetic(operation: Arithmetic, a: Expr, b: Expr) -> Expr {
    let ty = a.ty.clone();
    a.then(Op::Arithmetic(operation), [b], ty)
}

pub fn negated(a: Expr) -> Expr {
    arithmetic(Arithmetic::Subtract, Expr::leaf(Op::Const(0), Type::Integer, a.span), a)
}

/// Replaces each leaf of one kind with another.
pub fn substitute(expr: &mut Expr, from: Op, to: Op) {
    if expr.op == from {
        expr.op = to;
    }
    expr.args.iter_mut().for_each(|arg| substitute(arg, from, to));
}
