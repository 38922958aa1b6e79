//! What expressions run against, and the one path by which properties are read.

use crate::core::Core;
use crate::failure::{Failure, Fallible, failure};
use crate::instr::{ExprId, FIXED_SLOTS, ME, Operand, RuleId, Sight, Slot};
use crate::ir::{Arithmetic, MAX_TEMPS, PropertyId, Temp, Type, ZoneId};
use crate::lower::Closure;
use crate::program::{ACTIVE, Layer, OWNER, Ownership, PHASE, Program, ROUND, Spots, Storage, TYPE};
use crate::shortcuts::Tabled;
use crate::value::{self, NONE, Place, Tag, Value, index};
use smallvec::SmallVec;

/// How many list members expressions may visit between two decisions.
pub(crate) const FUEL: i64 = 20_000_000;
const MAX_HEAP: usize = 4_000_000;
/// How many modifiers may each be waiting for the next. Each takes room on the stack.
const DEEPEST_MODIFIER: usize = 32;

/// A modified value, as it reads without some modifiers.
struct NestedRead {
    without: SmallVec<[RuleId; 4]>,
    of: (PropertyId, Value),
    value: Value,
}

pub(crate) struct Eval<'a> {
    pub program: &'a Program,
    pub closures: &'a [Closure],
    pub core: &'a mut Core,
    /// Where the current frame's slots begin.
    pub base: usize,
    pub temps: [Value; MAX_TEMPS],
    fuel: i64,
    /// The modifiers being worked out. One that reads its own property reads it without itself.
    pub modifying: SmallVec<[RuleId; 4]>,
    /// What those have read of other modified values, which each holder of a modifier would work out again.
    nested_reads: Vec<NestedRead>,
    /// Rules that have applied and that the machine has yet to report as reached, if it wants them.
    pub reached: Option<Vec<usize>>,
    /// Who knows each card, where a record may ask.
    pub known: &'a [u32],
    /// Whether a pick of one value gets its rough pool, as for a random player.
    pub is_rough: bool,
}

impl<'a> Eval<'a> {
    pub fn new(program: &'a Program, core: &'a mut Core) -> Eval<'a> {
        Eval::with_closures(program, program.closures(core.regs.width), core)
    }

    pub fn with_closures(program: &'a Program, closures: &'a [Closure], core: &'a mut Core) -> Eval<'a> {
        let base = core.frames.last().map_or(0, |frame| frame.base);
        let modifying = SmallVec::new();
        Eval {
            program,
            closures,
            core,
            base,
            temps: [0; MAX_TEMPS],
            fuel: FUEL,
            modifying,
            nested_reads: Vec::new(),
            reached: None,
            known: &[],
            is_rough: false,
        }
    }

    #[inline]
    pub fn eval(&mut self, expr: ExprId) -> Fallible<Value> {
        (self.closures[expr])(self)
    }

    #[inline]
    pub fn test(&mut self, expr: ExprId) -> Fallible<bool> {
        Ok(self.eval(expr)? != 0)
    }

    #[inline(always)]
    pub fn get(&mut self, operand: Operand) -> Fallible<Value> {
        match operand {
            Operand::Const(value) => Ok(value),
            Operand::Local(slot) => Ok(self.local(slot)),
            Operand::Expr(expr) => self.eval(expr),
        }
    }

    #[inline]
    pub fn local(&self, slot: Slot) -> Value {
        self.core.locals[self.base + slot]
    }

    #[inline]
    pub fn store(&mut self, slot: Slot, value: Value) {
        self.core.locals[self.base + slot] = value;
    }

    /// Binds a temp for a while. Restoring it lets a modifier run in the middle of another expression.
    #[inline(always)]
    pub fn with_temp<T>(&mut self, temp: Temp, value: Value, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.temps[temp], value);
        let result = run(self);
        self.temps[temp] = outer;
        result
    }

    /// Runs something in a frame that is not on the call stack.
    #[inline(always)]
    pub fn in_frame<T>(&mut self, slots: [Value; FIXED_SLOTS], run: impl FnOnce(&mut Self) -> T) -> T {
        let base = self.core.locals.len();
        let outer = std::mem::replace(&mut self.base, base);
        self.core.locals.extend_from_slice(&slots);
        let result = run(self);
        self.core.locals.truncate(base);
        self.base = outer;
        result
    }

    /// Runs something and then frees the lists that it made.
    #[inline]
    pub fn scratch<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.core.heap.len();
        let result = run(self);
        self.core.heap.truncate(mark);
        result
    }

    #[inline]
    pub fn refuel(&mut self) {
        self.fuel = FUEL;
    }

    /// Pays for work that is about to be done, which bounds both time and memory.
    #[inline(always)]
    pub fn spend(&mut self, work: usize) -> Fallible<()> {
        self.fuel -= work.min(FUEL as usize) as i64 + 1;
        if self.fuel < 0 || self.core.heap.len().saturating_add(work) > MAX_HEAP {
            return Err(too_costly());
        }
        Ok(())
    }

    /// Pays for work that takes time but no room.
    #[inline(always)]
    pub fn spend_time(&mut self, work: usize) -> Fallible<()> {
        self.fuel -= work as i64;
        if self.fuel < 0 { Err(too_costly()) } else { Ok(()) }
    }

    pub fn fuel_spent(&self) -> usize {
        (FUEL - self.fuel) as usize
    }

    #[inline(always)]
    pub fn expect(&self, tag: Tag, value: Value) -> Fallible<usize> {
        if tag.is(value) { Ok(index(value)) } else { Err(mismatch(tag, value)) }
    }

    #[inline]
    pub fn card(&self, value: Value) -> Fallible<usize> {
        self.expect(Tag::Card, value)
    }

    #[inline]
    pub fn seat(&self, value: Value) -> Fallible<usize> {
        self.expect(Tag::Player, value)
    }

    #[inline]
    pub fn place(&self, value: Value) -> Fallible<Place> {
        self.expect(Tag::Zone, value).map(|_| Place::from_value(value))
    }

    /// A team, or a player's team.
    #[inline]
    pub fn team(&self, value: Value) -> Fallible<usize> {
        if Tag::Team.is(value) { Ok(index(value)) } else { Ok(self.seat(value)? % self.program.sides) }
    }

    /// A cell, or the cell that a card is on.
    #[inline]
    pub fn cell(&self, value: Value) -> Fallible<(usize, usize)> {
        let cell = if Tag::Card.is(value) { self.cell_of(index(value)) } else { value };
        self.expect(Tag::Cell, cell).map(|_| value::coordinates(cell))
    }

    #[inline]
    pub fn cell_of(&self, card: usize) -> Value {
        let place = self.core.cards[card].place;
        let on_grid = place.spot != Place::WHOLE && matches!(self.program.zone_at(place).spots, Spots::Grid(..));
        if on_grid { Tag::Cell.of(place.spot as usize) } else { NONE }
    }

    #[inline]
    pub fn me(&self) -> Fallible<usize> {
        self.seat(self.local(ME))
    }

    #[inline]
    pub fn active(&self) -> Value {
        self.core.vars[ACTIVE]
    }

    pub fn in_setup(&self) -> bool {
        self.core.vars[ROUND] == 0
    }

    /// The player this many places on, not counting those who are out.
    #[inline(always)]
    pub fn left(&self, seat: usize, places: i64) -> usize {
        // Dividing is slow, and most steps are of one place or none.
        match seat.wrapping_add(places as usize) {
            ahead if self.core.regs.out == 0 && ahead <= self.program.players => {
                std::hint::select_unpredictable(ahead == self.program.players, 0, ahead)
            }
            _ => self.far_left(seat, places),
        }
    }

    fn far_left(&self, mut seat: usize, places: i64) -> usize {
        let players = self.program.players;
        let still_in = self.program.everyone() & !self.core.regs.out;
        if self.core.regs.out == 0 || still_in == 0 {
            return (seat as i64 + places).rem_euclid(players as i64) as usize;
        }
        let steps = match places.unsigned_abs() {
            0 => 0,
            steps => (steps - 1) % u64::from(still_in.count_ones()) + 1,
        };
        for _ in 0..steps {
            let round_the_table = (1..=players).map(|n| (seat + if places > 0 { n } else { players - n }) % players);
            seat = round_the_table.into_iter().find(|next| still_in >> next & 1 != 0).unwrap_or(seat);
        }
        seat
    }

    #[inline]
    pub fn zone_of(&self, zone: ZoneId, holder: Value) -> Fallible<Place> {
        let zone = &self.program.zones[zone];
        let offset = match zone.ownership {
            Ownership::Shared => 0,
            Ownership::Player => self.seat(holder)?,
            Ownership::Team => self.team(holder)?,
        };
        Ok(Place::whole(zone.instances.start + offset))
    }

    #[inline]
    pub fn controller(&mut self, card: usize) -> Fallible<Value> {
        match self.program.instances.get(self.core.cards[card].place.instance as usize) {
            Some(instance) if Tag::Player.is(instance.holder) => Ok(instance.holder),
            _ if self.program.properties[OWNER].modifiers.is_empty() => Ok(self.core.vars_of(self.program, card)[0]),
            _ => self.read(OWNER, Tag::Card.of(card)),
        }
    }

    #[inline]
    pub fn in_phase_scope(&self, place: Place) -> bool {
        let phases = &self.program.zone_at(place).phases;
        phases.as_ref().is_none_or(|phases| self.in_setup() || phases.contains(&self.core.vars[PHASE]))
    }

    /// The spot of a zone that a card of this kind goes to, if the zone takes it with `others` arriving too.
    #[inline]
    pub fn admit(&self, mut place: Place, kind: u16, card_type: Value, others: usize) -> Fallible<Option<Place>> {
        let zone = self.program.zone_at(place);
        if zone.accepts.as_ref().is_some_and(|types| !types.contains(&card_type)) || !self.in_phase_scope(place) {
            return Ok(None);
        }
        let has_room =
            |place, others| zone.capacity.is_none_or(|most| self.core.count(self.program, place) + others < most);
        match zone.spots {
            Spots::Piles(_) => place.spot = kind,
            Spots::Slots(slots) if place.spot == Place::WHOLE => {
                let room = |spot| zone.capacity.unwrap_or(1).saturating_sub(self.core.count(self.program, spot));
                let spots = (0..slots as u16).map(|spot| Place { spot, ..place });
                return Ok(spots.flat_map(|spot| std::iter::repeat_n(spot, room(spot))).nth(others));
            }
            Spots::Grid(..) if place.spot == Place::WHOLE => {
                let hint = format!("say which, as in `{}.at(cell)`", zone.id);
                return Err(failure(
                    "no-cell",
                    format!("a card is put in the grid `{}` but on no cell", zone.id),
                    hint,
                ));
            }
            _ => {}
        }
        Ok(has_room(place, others).then_some(place))
    }

    /// As `admit`, for a card that exists. A place always takes back a card that is already there.
    #[inline]
    pub fn admit_card(&mut self, place: Place, card: usize, others: usize) -> Fallible<Option<Place>> {
        let crate::core::Card { kind, place: now, .. } = self.core.cards[card];
        if now == place {
            return Ok(Some(place));
        }
        let is_picky = self.program.zone_at(place).accepts.is_some();
        let card_type = if is_picky { self.read(TYPE, Tag::Card.of(card))? } else { NONE };
        self.admit(place, kind, card_type, others)
    }

    /// A tracker's variable, or a field, before modifiers.
    #[inline(always)]
    pub fn stored(&self, storage: Storage, subject: Value) -> Fallible<Value> {
        Ok(match storage {
            Storage::Field(column) => self.program.fields[column][self.core.cards[self.card(subject)?].face as usize],
            Storage::Card(_) => self.core.card_vars[self.address(storage, subject)?],
            _ => self.core.vars[self.address(storage, subject)?],
        })
    }

    #[inline(always)]
    pub fn variable(&mut self, storage: Storage, subject: Value) -> Fallible<&mut Value> {
        let address = self.address(storage, subject)?;
        Ok(if let Storage::Card(offset) = storage {
            self.core.regs.written_card_vars |= 1 << (offset % 64);
            self.core.regs.has_uneven_piles |= self.core.cards[index(subject)].place.spot != Place::WHOLE;
            &mut self.core.card_vars[address]
        } else {
            &mut self.core.vars[address]
        })
    }

    #[inline(always)]
    fn address(&self, storage: Storage, subject: Value) -> Fallible<usize> {
        Ok(match storage {
            Storage::Game(offset) | Storage::Field(offset) => offset,
            Storage::Player(offset) => offset + self.seat(subject)?,
            Storage::Team(offset) => offset + self.team(subject)?,
            Storage::Cell(offset) => {
                let (x, y) = self.cell(subject)?;
                offset + y * self.program.grid.0 + x
            }
            Storage::Card(offset) => offset + self.card(subject)? * self.program.initial_card_vars.len(),
        })
    }

    /// The viewers whom a tracker's `visibility` lets read it. A card's belongs to its controller, before modifiers.
    #[inline]
    pub fn readers(&self, tracker: PropertyId, subject: Value) -> u32 {
        let declared = &self.program.properties[tracker];
        let holder = match declared.storage {
            _ if declared.visibility == Sight::Public => return !0,
            Storage::Player(_) => subject,
            Storage::Team(_) => self.team(subject).map_or(NONE, |team| Tag::Team.of(team)),
            Storage::Card(_) => {
                match self.program.instances.get(usize::from(self.core.cards[index(subject)].place.instance)) {
                    Some(instance) if Tag::Player.is(instance.holder) => instance.holder,
                    _ => self.core.vars_of(self.program, index(subject))[0],
                }
            }
            _ => NONE,
        };
        self.program.audience(declared.visibility, holder)
    }

    /// Whether a seat sees a tracker now or, if no view shows it, can always work it out.
    #[inline]
    pub fn may_read(&self, seat: usize, tracker: PropertyId, subject: Value) -> bool {
        let declared = &self.program.properties[tracker];
        let is_in_sight = !matches!(declared.storage, Storage::Card(_) | Storage::Field(_))
            || self.core.sees(self.program, seat, self.core.cards[index(subject)].place.instance.into());
        is_in_sight && (declared.shown || !declared.is_secret) && self.readers(tracker, subject) >> seat & 1 != 0
    }
    /// Reads a property as the rules see it.
    #[inline]
    pub fn read(&mut self, property: PropertyId, subject: Value) -> Fallible<Value> {
        let declared = &self.program.properties[property];
        let stored = self.stored(declared.storage, subject)?;
        if declared.modifiers.is_empty() {
            return Ok(stored);
        }
        if !self.core.moment.readings.is_empty()
            && let Some(earlier) = self.earlier_reading(property, subject, stored)
        {
            return Ok(earlier);
        }
        match self.tabled(property) {
            Some(by_kind) => Ok(by_kind[self.core.cards[index(subject)].kind as usize]),
            None if self.is_unmodified(property, subject) => Ok(stored),
            None if self.modifying.is_empty() => {
                let modified = self.modified(property, subject, stored);
                self.nested_reads.clear();
                modified
            }
            None => self.modified_once(property, subject, stored),
        }
    }

    /// The state stands still while a value is worked out, so what its modifiers read is worked out once.
    #[inline(never)]
    fn modified_once(&mut self, property: PropertyId, subject: Value, stored: Value) -> Fallible<Value> {
        let of = (property, subject);
        self.spend_time(self.nested_reads.len() / 16)?;
        if let Some(earlier) = self.nested_reads.iter().rfind(|read| read.of == of && read.without == self.modifying) {
            return Ok(earlier.value);
        }
        let value = self.modified(property, subject, stored)?;
        self.nested_reads.push(NestedRead { without: self.modifying.clone(), of, value });
        Ok(value)
    }

    /// The value that a card had as the state rules that are acting were judged, unless it has itself changed or moved.
    #[cold]
    fn earlier_reading(&self, property: PropertyId, subject: Value, stored: Value) -> Option<Value> {
        let mut readings = self.core.moment.readings.iter();
        let reading = readings.find(|reading| (reading.card, reading.property) == (subject, property))?;
        let is_unchanged =
            (reading.stored, reading.instance) == (stored, self.core.cards[index(subject)].place.instance);
        (is_unchanged && self.modifying.is_empty()).then_some(reading.modified)
    }

    #[inline]
    fn is_unmodified(&self, property: PropertyId, subject: Value) -> bool {
        let roster = self.program.shortcuts.modifier_rosters.get(property).and_then(Option::as_ref);
        roster.is_some_and(|roster| roster.finds_none(self.core, subject))
    }

    /// A modified field's table, if it has one that holds now.
    #[inline(always)]
    pub fn table_of(&self, property: PropertyId) -> Option<&'a Tabled> {
        let table = self.program.shortcuts.tabled_fields.get(property)?.as_ref()?;
        // The table does not say which rules applied, and knows nothing of copies or of a modifier that is left out.
        (self.reached.is_none() && !self.core.regs.has_changed_faces && self.modifying.is_empty()).then_some(table)
    }

    /// A modified field's present values by kind, if they have been worked out.
    #[inline(always)]
    pub fn tabled(&self, property: PropertyId) -> Option<&'a [Value]> {
        self.table_of(property).map(|table| &table.values[table.row(self.program, self.core)][..])
    }

    #[inline(never)]
    fn modified(&mut self, property: PropertyId, subject: Value, stored: Value) -> Fallible<Value> {
        let declared = &self.program.properties[property];
        let subject = match declared.storage {
            Storage::Team(_) => Tag::Team.of(self.team(subject)?),
            _ => subject,
        };
        if self.modifying.len() > DEEPEST_MODIFIER {
            return Err(too_costly());
        }
        self.spend_time(self.modifying.len())?;
        let mut steps: SmallVec<[(Layer, u32, Value); 4]> = SmallVec::new();
        let roster = self.program.shortcuts.modifier_rosters.get(property);
        crate::shortcuts::each_due(self, &declared.modifiers, roster, subject, |eval, modifier| {
            if eval.modifying.contains(&modifier.rule) {
                return Ok(());
            }
            eval.modifying.push(modifier.rule);
            let collected = eval.with_temp(0, subject, |eval| {
                eval.scratch(|eval| {
                    eval.for_each_holder(modifier.rule, NONE, &mut |eval, stamp| {
                        for &(layer, amount) in &modifier.steps {
                            steps.push((layer, stamp, eval.eval(amount)?));
                        }
                        Ok(true)
                    })
                })
            });
            eval.modifying.pop();
            collected
        })?;
        if steps.is_empty() {
            return Ok(stored);
        }
        // Adding to and taking from a set are one layer, so that the newer of the two wins.
        steps.sort_by_key(|&(layer, stamp, _)| (if layer == Layer::Without { Layer::Add } else { layer }, stamp));
        if declared.ty == Type::Bool && steps.iter().any(|step| step.2 == 0) {
            return Ok(0);
        }
        steps.iter().try_fold(stored, |value, &(layer, _, amount)| match layer {
            Layer::Set => Ok(amount),
            Layer::Add if declared.ty == Type::Integer => arithmetic(Arithmetic::Add, value, amount),
            Layer::Add => Ok(value | amount),
            Layer::Without => Ok(value & !amount),
            Layer::Multiply => arithmetic(Arithmetic::Multiply, value, amount),
            Layer::AtLeast => Ok(value.max(amount)),
            Layer::AtMost => Ok(value.min(amount)),
        })
    }
}

#[inline]
pub(crate) fn arithmetic(operation: Arithmetic, a: Value, b: Value) -> Fallible<Value> {
    operation.apply(a, b).ok_or_else(|| match operation {
        Arithmetic::Divide | Arithmetic::Remainder => {
            failure("division-by-zero", "this divides by zero", "test that the divisor is not 0 first")
        }
        _ => failure("overflow", "this number grows past 2^53", "keep it smaller, for example with a tracker's `max`"),
    })
}

#[cold]
fn mismatch(wanted: Tag, found: Value) -> Box<Failure> {
    let wanted = format!("{wanted:?}").to_lowercase();
    if found == NONE {
        failure("none-used", format!("a {wanted} is needed here, but there is none"), "test it with `!= none` first")
    } else {
        let hint = "test a target with `is_card` or `is_player` first";
        failure("wrong-target", format!("a {wanted} is needed here, but this is not one"), hint)
    }
}

#[cold]
fn too_costly() -> Box<Failure> {
    let message = "this takes too much work or memory between two decisions";
    failure("too-costly", message, "look at fewer combinations, or use smaller lists and ranges")
}
