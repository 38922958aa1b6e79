//! The ability whose picks follow an action's own.

use super::Goal;
use crate::expr::Env;
use crate::generator::Generator;
use crate::memory::{kind_of, list};
use crate::wasm::{Val, choose, leave, when};
use cardwright_ir::instr::{EVENT, FIXED_SLOTS, ME};
use cardwright_ir::program::{AbilityLink, Action};
use cardwright_ir::value::{NONE, Tag};

impl Generator<'_> {
    /// The action that is a card's ability in a slot. It is negative if the card has none, or has lost its abilities.
    pub fn ability_of(&self, card: Val, slot: usize, of_back: bool) -> Val {
        let (program, menus) = (self.program, &self.program.abilities[slot]);
        let of_card = || {
            let face = if of_back { self.back_of(kind_of(card.index())) } else { self.face_of(card.index()) };
            // The first entry is for a card that has no back.
            let action = |entry: usize| {
                entry
                    .checked_sub(1)
                    .and_then(|face| menus[face])
                    .map_or(-1, |menu| program.menus[menu].actions[0].value())
            };
            let action = self.lookup(("abilities", slot), menus.len() + 1, face + 1, action);
            let Some(tracker) = program.has_abilities else { return action };
            choose(action.lt(0), || action, || self.read(tracker, card).select(action, -1))
        };
        choose(card.is(Tag::Card), of_card, || Val::from(-1))
    }

    pub fn is_plain(&self, action: Val) -> Val {
        let actions = &self.program.actions;
        self.lookup_by_id(("plain actions", 0), actions, action, |action| actions[action].is_plain().into())
    }

    /// Returns with what comes of the ability, if the card has one.
    pub(super) fn go_on_to_ability(&self, action: &Action, link: AbilityLink, goal: Goal, base: Val) {
        if goal == Goal::Any && !link.may_refuse {
            return;
        }
        let env = Env::in_frame(base);
        let (card, slot) = (env.slot(link.card), link.ability);
        let ability = self.ability_of(card, slot, link.of_back);
        when(ability.ge(0), || {
            let args = [ability, env.slot(ME), card, env.slot(EVENT), base + self.frame_size(action)];
            leave(self.shared(("begin ability", [slot, goal as usize]), args, move |this, args| {
                this.begin_ability(slot, goal, args)
            }));
        });
    }

    fn begin_ability(&self, slot: usize, goal: Goal, [ability, me, card, event, base]: [Val; 5]) -> Val {
        let program = self.program;
        // Most abilities have no pick and no condition, and need no code of their own.
        when(self.is_plain(ability), || {
            self.bind(&Action::default(), [me, card, event], base);
            list!(locals).len.set(list!(locals).count().max(base + FIXED_SLOTS));
            leave(self.complete(ability, 0, goal, base, NONE.into()));
        });
        let abilities = program.abilities[slot].iter().flatten().map(|&menu| program.menus[menu].actions[0]);
        let particular = abilities.filter(|&id| !program.actions[id].is_plain());
        self.late_one_of(
            ("open ability", [goal as usize]),
            ability,
            particular,
            [me, card, event, base],
            move |this, id, [me, card, event, base]| {
                this.begin(id, goal, base, &this.bind(&this.program.actions[id], [me, card, event], base))
            },
        )
    }
}
