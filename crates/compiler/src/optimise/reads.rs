//! Works out what each watcher reads, so that it is tested only after a change to that.

use cardwright_ir::Program;
use cardwright_ir::expr::{Expr, Op, Reads, Type};
use cardwright_ir::ids::{PropertyId, TiSlice, TiVec, ti_vec};
use cardwright_ir::instr::{ME, SELF};
use cardwright_ir::program::{ACTIVE, OWNER, PHASE, ROUND, Source, Storage, TYPE, Watched, dirty};

/// With `exactly` false, every watcher is tested after every change.
pub fn derive_reads(program: &mut Program, exactly: bool) {
    let of_modifiers = reads_of_modifiers(program);
    for position in 0..program.watchers.len() {
        let watcher = &program.watchers[position];
        let cards = if let Watched::Cards(cards) = watcher.subjects { Some(&program.exprs[cards]) } else { None };
        let reader = Reader { program, of_modifiers: &of_modifiers, self_is_watched: cards.is_some() };
        let condition = &program.exprs[watcher.condition];
        // With one bit that is always set, a watcher that reads nothing is still tested when everything has changed.
        let read = reader.reads(condition) | cards.map_or(0, |cards| reader.reads(cards)) | 1 << 63;
        program.watchers[position].reads = if exactly { read } else { dirty::ALL };
        program.watched |= program.watchers[position].reads;
    }
}

/// For each property, all that its modifiers read. They may read each other, so this is repeated until nothing is added.
fn reads_of_modifiers(program: &Program) -> TiVec<PropertyId, u64> {
    let mut known = ti_vec![0; program.properties.len()];
    loop {
        let reader = Reader { program, of_modifiers: &known, self_is_watched: false };
        let found: TiVec<_, _> = known.keys().map(|property| reader.modifiers_of(property)).collect();
        if found == known {
            return known;
        }
        known = found;
    }
}

struct Reader<'a> {
    program: &'a Program,
    of_modifiers: &'a TiSlice<PropertyId, u64>,
    /// Whether the zones that `self` can be in are already counted.
    self_is_watched: bool,
}

impl Reader<'_> {
    fn modifiers_of(&self, property: PropertyId) -> u64 {
        let mut all = 0;
        for modifier in &self.program.properties[property].modifiers {
            let rule = &self.program.rules[modifier.rule];
            let holders = if let Source::Cards(cards) = rule.source { Some(cards) } else { None };
            let exprs = holders.into_iter().chain(rule.condition).chain(modifier.steps.iter().map(|step| step.1));
            // An attached rule ends when its host moves, and a shuffle changes which holder is the older.
            let moves = if matches!(rule.source, Source::Game) { 0 } else { dirty::ZONES };
            all = exprs.fold(all | moves, |all, expr| all | self.reads(&self.program.exprs[expr]));
        }
        all
    }

    fn owners(&self) -> u64 {
        dirty::property(OWNER) | self.of_modifiers[OWNER]
    }

    fn reads(&self, expr: &Expr) -> u64 {
        let zone = || match expr.args[0].ty {
            Type::Zone(Some(zone)) => dirty::zone(zone),
            _ => dirty::ZONES,
        };
        let own = match expr.op.reads() {
            Reads::Property if let Op::Read(property) = expr.op => {
                self.of_modifiers[property]
                    | match self.program.properties[property].storage {
                        Storage::Field(_) => 0,
                        Storage::Card(_) if self.self_is_watched && expr.args[0].op == Op::Local(SELF) => {
                            dirty::property(property)
                        }
                        // A card's trackers start afresh when it moves, and a cell may be named by the card on it.
                        Storage::Card(_) | Storage::Cell(_) => dirty::property(property) | dirty::ZONES,
                        _ => dirty::property(property),
                    }
            }
            Reads::Cards | Reads::Count => zone(),
            Reads::Place => dirty::ZONES,
            Reads::Cell | Reads::Spot => {
                let names_a_card = expr.args.iter().any(|arg| matches!(arg.ty, Type::Card | Type::Target));
                if names_a_card { dirty::ZONES } else { 0 }
            }
            // `me` is the active player, or a card's controller.
            Reads::Slot if expr.op == Op::Local(ME) => dirty::property(ACTIVE) | self.owners(),
            Reads::Controller => dirty::ZONES | self.owners(),
            Reads::Admission => zone() | dirty::property(PHASE) | dirty::property(ROUND) | self.of_modifiers[TYPE],
            Reads::Anything | Reads::Property => dirty::ALL,
            // A change of face, or a player's going out, marks everything as changed.
            Reads::Nothing | Reads::Layout | Reads::Slot | Reads::Face | Reads::Seats => 0,
        };
        expr.args.iter().fold(own, |all, arg| all | self.reads(arg))
    }
}
