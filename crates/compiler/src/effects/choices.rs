//! Choices in the middle of an effect.

use crate::context::Compiler;
use crate::emit::{choice, equal};
use crate::picks::PickText;
use cardwright_format::definition::Verb;
use cardwright_format::{Expression, Name};
use cardwright_ir::expr::{Expr, Type};
use cardwright_ir::instr::Instr;
use cardwright_ir::program::{Action, Menu, Pick, Size};

const CHOOSE: &str = "choose";

fn is_chance(by: &Option<Expression>) -> bool {
    by.as_ref().is_some_and(|by| by.0.as_str() == Some("chance"))
}

impl Compiler<'_> {
    /// None for chance.
    fn chooser(&mut self, by: &Option<Expression>) -> Option<Expr> {
        (!is_chance(by)).then(|| self.typed_or(by, self.me()).unwrap_or(self.me()))
    }

    pub(super) fn choice_verb(&mut self, verb: Verb) -> Option<()> {
        match verb {
            Verb::Choose {
                name,
                to,
                from,
                filter,
                prefer,
                count,
                at_least,
                up_to,
                optional,
                by,
                look,
                word,
                secret,
                prompt,
            } => {
                if name.is_none() && to.is_none() {
                    let hint = "add `as` to name the choice, or `to` to move the chosen cards";
                    return self.error("missing-key", self.scope.site, "nothing is done with this choice", hint);
                }
                let (chooser, unnamed) = (self.chooser(&by), Name::new("card".into(), self.scope.site));
                let prefer = prefer.as_deref().unwrap_or_default();
                let text = PickText {
                    name: name.as_ref().unwrap_or(&unnamed),
                    from: &from,
                    filter: &filter,
                    prefer,
                    count: &count,
                    at_least: &at_least,
                    up_to: &up_to,
                    optional,
                    prompt: &None,
                    secret,
                };
                let draft = self.draft_pick(&text, chooser.clone())?;
                let ask_if_hidden = self
                    .ask_if_hidden(&draft)
                    .filter(|_| chooser.is_some() && !look)
                    .map(|ask_if_hidden| self.expr_id(ask_if_hidden));
                let (value, pick) = (self.picked_value(&draft), self.finish_pick(draft, chooser.is_some()));
                self.emit_choice(word.as_ref().map_or(CHOOSE, |word| word.as_str()), pick, chooser, look, &prompt);
                if let Some(Instr::Choose { ask_if_hidden: asked_if, .. }) = self.builder.routine.code.last_mut() {
                    *asked_if = ask_if_hidden;
                }
                name.iter().for_each(|name| self.bind(name, Some(value.clone())));
                if let Some(to) = to {
                    let wanted = if value.ty.is_list() { Type::Card.list() } else { Type::Card };
                    let (cards, to) = (self.coerce(value, &wanted), self.destination(&to));
                    self.emit_move(cards?, to?, None, None, true);
                }
            }
            Verb::May { costs, effect, otherwise, by, prompt } => self.block(|this| {
                if let Some(by) = by.as_ref().filter(|_| !costs.is_empty()) {
                    this.complain(
                        "contradiction",
                        by.span(),
                        "costs are paid by `me`, so nobody else can answer",
                        "use `for` in place of `by`",
                    );
                }
                let (yes, no) = (this.word("yes"), this.word("no"));
                let offered =
                    this.could_pay(&costs).map_or(yes.clone(), |payable| choice(payable, yes.clone(), this.none()));
                let answer = this.choose_word(vec![offered, no], &by, &prompt);
                let pay_first = |this: &mut Self| {
                    this.block(|this| {
                        this.choose_and_pay(&costs);
                        this.effects(&effect);
                    })
                };
                this.branch(Some(equal(answer, yes)), pay_first, &otherwise);
            }),
            Verb::ChooseOne { options, by, prompt } => self.block(|this| {
                let mut offered = Vec::new();
                for (position, option) in options.iter().enumerate() {
                    if options[..position].iter().any(|earlier| earlier.id == option.id) {
                        this.complain(
                            "duplicate-id",
                            option.id.span,
                            format!("there are two options `{}`", option.id),
                            "rename one",
                        );
                    }
                    let word = this.word(&option.id);
                    offered.push(
                        this.condition(&option.when).map_or(word.clone(), |when| choice(when, word, this.none())),
                    );
                }
                let answer = this.choose_word(offered, &by, &prompt);
                for option in &options {
                    let word = this.word(&option.id);
                    this.only_if(Some(equal(answer.clone(), word)), |this| this.effects(&option.effect));
                }
            }),
            _ => unreachable!("`verb` sends only choices here"),
        }
        Some(())
    }

    /// Asks for one of these symbols, leaving out those that are none.
    fn choose_word(&mut self, words: Vec<Expr>, by: &Option<Expression>, prompt: &Option<Name>) -> Expr {
        let (slot, ty, words) = (self.slot(), Type::Symbol(None), self.list_of(words, Type::Symbol(None)));
        let offered = self.filter(words.clone(), |this, word| Some(crate::emit::not(this.is_none(word))));
        let (candidates, size) = (self.expr_id(offered.unwrap_or(words)), Size::One { optional: false });
        let pick = Pick {
            name: "option".into(),
            slot,
            ty: ty.clone(),
            span: self.here(),
            candidates,
            size,
            conditions: vec![],
            outlook: None,
            evidence: None,
            combinations: None,
            prompt: None,
            is_secret: None,
        };
        let chooser = self.chooser(by);
        self.emit_choice(CHOOSE, pick, chooser, false, prompt);
        self.local(slot, ty)
    }

    /// The pick's own prompt comes before the one that is given.
    pub fn emit_choice(
        &mut self,
        word: &str,
        mut pick: Pick,
        chooser: Option<Expr>,
        look: bool,
        prompt: &Option<Name>,
    ) {
        let prompt = pick.prompt.take().or_else(|| self.template(prompt.as_ref()?));
        let action = self.program.actions.push_and_get_key(Action {
            name: word.to_owned(),
            is_choice: true,
            picks: vec![pick],
            ..Action::default()
        });
        let menu = self.menu(Menu { actions: vec![action], prompt, span: self.here() });
        let by = chooser.map(|chooser| self.operand(chooser));
        self.emit(Instr::Choose { menu, by, look, ask_if_hidden: None });
    }
}
