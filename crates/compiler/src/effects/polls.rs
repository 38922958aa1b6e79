//! Asking players in turn whether they answer something, such as a claim or an offer.

use crate::context::Compiler;
use crate::emit::equal;
use cardwright_format::definition::{Effects, PollOption};
use cardwright_format::{Expression, Name};
use cardwright_ir::expr::{Expr, Type};
use cardwright_ir::instr::{Instr, Slot};
use cardwright_ir::program::{Action, Menu};

impl Compiler<'_> {
    pub(super) fn poll(
        &mut self,
        who: &Option<Expression>,
        name: &Option<Name>,
        options: &[PollOption],
        otherwise: &Effects,
        prompt: &Option<Name>,
    ) -> Option<()> {
        if options.is_empty() {
            return self.error("missing-key", self.scope.site, "the poll has no answers", "list them in `options`");
        }
        let players = match who {
            Some(who) => self.typed(who, &Type::Player.list())?,
            None => self.name(&Name::new("opponents".into(), self.scope.site))?,
        };
        let slot = self.slot();
        let answerer = self.local(slot, Type::Player);
        self.store(slot, self.none());
        self.for_each(players, |this, player| {
            this.only_if(Some(this.is_none(answerer.clone())), |this| {
                this.bind(name.as_ref().map_or("it", |name| name.as_str()), Some(player.clone()));
                this.ask_one(player, slot, options, prompt);
            });
        });
        if !otherwise.is_empty() {
            self.only_if(Some(self.is_none(answerer.clone())), |this| this.effects(otherwise));
        }
        name.iter().for_each(|name| self.bind(name, Some(answerer.clone())));
        Some(())
    }

    fn ask_one(&mut self, player: Expr, answerer: Slot, options: &[PollOption], prompt: &Option<Name>) {
        let (answer, mut actions) = (self.slot(), Vec::new());
        self.store(answer, self.none());
        for (position, option) in options.iter().enumerate() {
            if options[..position].iter().any(|earlier| earlier.id == option.id) {
                let message = format!("there are two options `{}`", option.id);
                self.complain("duplicate-id", option.id.span, message, "rename one");
            }
            let conditions = Vec::from_iter(self.condition(&option.when));
            let action = Action {
                name: option.id.value.clone(),
                description: option.description.clone(),
                log: option.log.as_ref().and_then(|log| self.template(log)),
                is_choice: true,
                conditions: self.expr_ids(conditions),
                answer: Some((answer, self.symbol(&option.id))),
                ..Action::default()
            };
            actions.push(self.program.actions.push_and_get_key(action));
        }
        let prompt = prompt.as_ref().and_then(|prompt| self.template(prompt));
        let (menu, by) = (self.menu(Menu { actions, prompt, span: self.here() }), self.operand(player.clone()));
        self.emit(Instr::Poll { menu, by, answer });
        for option in options.iter().filter(|option| !(option.passes && option.effect.is_empty())) {
            let word = self.word(&option.id);
            self.only_if(Some(equal(self.local(answer, Type::Symbol(None)), word)), |this| {
                if !option.passes {
                    this.store(answerer, player.clone());
                }
                this.effects(&option.effect);
            });
        }
    }
}
