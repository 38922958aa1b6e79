//! What happens by itself as turns and rounds begin and end.

use crate::context::Compiler;
use crate::emit::{arithmetic, cards, len};
use cardwright_engine::program;
use cardwright_format::Name;
use cardwright_format::definition::{Period, Regeneration};
use cardwright_ir::expr::{Arithmetic, Type};
use cardwright_ir::instr::Instr;

impl Compiler<'_> {
    pub fn gain_per_turn(&mut self) {
        for tracker in &self.definition.economy.trackers {
            let Some(gain) = &tracker.gain_per_turn else { continue };
            let (property, amount) = (self.number_tracker(&tracker.id), self.typed(gain, &Type::Integer));
            if tracker.per_card || tracker.per_cell {
                self.complain(
                    "contradiction",
                    gain.span(),
                    "cards and cells have no turns",
                    "add to it with a rule on \"turn_start\"",
                );
            } else if let Some((property, amount)) = property.zip(amount) {
                self.scoped(|this| {
                    this.visit(gain.span());
                    this.add_to(property, this.me(), amount);
                });
            }
        }
    }

    pub fn regenerate(&mut self, ended: Period) {
        for tracker in &self.definition.economy.trackers {
            let Some(regenerates) = tracker.regenerates else { continue };
            let property = self.trackers[tracker.id.as_str()];
            let declared = &self.program.properties[property];
            let value = match (*regenerates, ended) {
                (Regeneration::PerTurnReset, Period::Turn) | (Regeneration::PerRoundReset, Period::Round) => {
                    declared.initial
                }
                (Regeneration::PerTurnResetToZero, Period::Turn)
                | (Regeneration::PerRoundResetToZero, Period::Round) => declared.ty.blank(),
                _ => continue,
            };
            if declared.ty == Type::Integer
                && !(declared.min..=declared.max).contains(&value)
                && value != declared.initial
            {
                self.complain(
                    "out-of-range",
                    regenerates.span,
                    format!("0 is outside the limits of `{}`", tracker.id),
                    "reset it to `starts_at` instead",
                );
            }
            self.emit(Instr::Reset { property, value });
        }
    }

    /// At the end of their turn, a player chooses what to give up from a zone that is over its limit.
    pub fn discard_down(&mut self) {
        for (number, zone) in self.declared_zones().iter_enumerated() {
            let Some(name) = &zone.discard_down_to else { continue };
            self.block(|this| {
                this.visit(name.span);
                let Some(most) = &zone.max_cards else {
                    return this.error(
                        "missing-key",
                        name.span,
                        "there is no limit to discard down to",
                        "add `max_cards`",
                    );
                };
                let (to, held) = (this.zone_near(zone, name)?, cards(this.zone_of(number, this.me())));
                let excess = arithmetic(Arithmetic::Subtract, len(held.clone()), this.typed(most, &Type::Integer)?);
                let count = this.operand(excess);
                let size = program::Size::Many { least: count, most: count };
                let draft = crate::picks::Draft { size, ..crate::picks::Draft::one("cards", this.slot(), held) };
                let (chosen, pick) = (this.picked_value(&draft), this.finish_pick(draft, true));
                this.emit_choice(
                    "discard",
                    pick,
                    Some(this.me()),
                    true,
                    &Some(Name::new("Discard down to the limit".into(), name.span)),
                );
                this.emit_move(chosen, this.zone_of(to, this.me()), None, None, true);
                this.settle();
                Some(())
            });
        }
    }
}
