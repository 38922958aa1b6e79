//! Compound costs: what makes them payable, and paying them.

use crate::context::{Binding, Compiler};
use crate::emit::{and, arithmetic, compare, concat, len, member_type, negated, not};
use crate::picks::{Draft, PickText, Signature};
use cardwright_engine::LogKind;
use cardwright_format::definition::Cost;
use cardwright_format::{Expression, Spanned};
use cardwright_ir::expr::{Arithmetic, Comparison, Expr, Op, PaymentQuery, Type};
use cardwright_ir::ids::PropertyId;
use cardwright_ir::instr::{Instr, Operand, Template, TemplatePart};
use cardwright_ir::program::{Action, Menu, Size};

/// What a list of costs comes to, once its picks are named.
pub struct Bill {
    /// For each part, the tracker that it takes from and how much.
    trackers: Vec<Option<(PropertyId, Expr)>>,
    /// All the mana, as the engine's list. It is paid at the first part that has any.
    mana: Option<Expr>,
    /// The cards that the move uses, and that so cannot give mana.
    used: Expr,
}

impl Bill {
    /// The `amount` of each part that has one.
    pub fn amounts(&self) -> impl Iterator<Item = Expr> {
        let of_mana = self.mana.iter().flat_map(|mana| mana.args.iter().skip(1).step_by(2));
        let amounts = self.trackers.iter().flatten().map(|(_, amount)| amount).chain(of_mana);
        amounts.filter(|amount| amount.ty == Type::Integer).cloned()
    }
}
impl Compiler<'_> {
    /// Adds the costs' picks and conditions to an action's. `used` are the cards that it already uses.
    pub fn require_costs(&mut self, costs: &[Spanned<Cost>], mut used: Expr, signature: &mut Signature) -> Bill {
        for pick in costs.iter().flat_map(|part| &part.choose) {
            let draft = self.cost_pick(&PickText::from(&pick.value), &mut used);
            signature.picks.extend(draft);
        }
        let bill = self.bill(costs, used);
        self.payable(costs, &bill).into_iter().for_each(|condition| signature.require(condition));
        bill
    }

    fn cost_pick(&mut self, text: &PickText<'_>, used: &mut Expr) -> Option<Draft> {
        let mut draft = self.draft_pick(text, Some(self.me()));
        let value = draft.as_ref().map(|draft| self.picked_value(draft));
        self.bind(text.name, value.clone());
        if let Some((draft, value)) = draft.as_mut().zip(value).filter(|(draft, _)| draft.candidates.ty.is_cards()) {
            draft.candidates = draft.candidates.clone().then(Op::Without, [used.clone()], Type::Card.list());
            if let Some(lists) = draft.combinations.take() {
                draft.combinations = self.filter(lists, |this, list| {
                    this.any(list, |_, card| Some(used.clone().then(Op::Contains, [card], Type::Bool))).map(not)
                });
            }
            *used = concat(used.clone(), self.listed(value)?);
        }
        draft
    }

    fn bill(&mut self, costs: &[Spanned<Cost>], used: Expr) -> Bill {
        let (mut trackers, mut mana) = (Vec::new(), Vec::new());
        for part in costs {
            self.visit(part.span);
            let amount = self.optional(&part.amount, &Type::Integer).flatten();
            let fault = match (&part.tracker, &part.mana, &part.amount) {
                (Some(_), Some(_), _) => Some(("this part has both `tracker` and `mana`", "make it two parts")),
                (Some(_), None, None) => Some(("it is not said how much this costs", "add `amount`")),
                (None, None, Some(_)) => Some(("it is not said what `amount` is paid in", "add `tracker` or `mana`")),
                _ => None,
            };
            fault.into_iter().for_each(|(message, hint)| self.complain("bad-cost", part.span, message, hint));
            let tracker = part.tracker.as_ref().and_then(|name| match self.number_tracker(name)? {
                tracker if matches!(self.holder_type(tracker), Some(Type::Card | Type::Cell)) => {
                    let hint = "test it in `when`, and reduce it in `effect`";
                    self.error("wrong-type", name.span, format!("`{name}` is no player's tracker"), hint)
                }
                tracker => Some(tracker),
            });
            trackers.push(tracker.zip(amount.clone().map(|amount| self.at_least_zero(amount))));
            if let Some(charged) = part.mana.as_ref().and_then(|charged| self.charge(charged)) {
                mana.extend([charged, amount.unwrap_or(self.none())]);
            }
        }
        Bill { trackers, mana: (!mana.is_empty()).then(|| self.list_of(mana, Type::Target)), used }
    }

    /// A cost's symbol, a set of colours, or none.
    fn charge(&mut self, charged: &Expression) -> Option<Expr> {
        if self.definition.economy.mana.is_none() {
            let hint = "declare the colours and sources in `economy.mana`";
            return self.error("bad-mana", charged.span(), "the game has no mana", hint);
        }
        let cost = Type::Symbol(Some(self.program.mana.cost_domain));
        let is_written_out = match &charged.0.kind {
            cardwright_format::NodeKind::String(text) => text.trim_start().starts_with('{') || text.is_empty(),
            cardwright_format::NodeKind::Array(_) => false,
            _ => true,
        };
        if is_written_out {
            return self.mana_cost(&charged.0).map(|symbol| self.constant(symbol, cost));
        }
        match self.node(&charged.0, Some(&Type::SymbolSet(self.colour_domain)))? {
            value if value.ty == cost || value.ty == Type::Nothing => Some(value),
            value => self.colours(value),
        }
    }

    fn ask_of_payment(&self, query: PaymentQuery, bill: &Bill, mana: &Expr, chosen: Expr, ty: Type) -> Expr {
        Expr::new(Op::Payment(query), vec![bill.used.clone(), mana.clone(), chosen], ty, mana.span)
    }

    /// The conditions of all the parts, with the dearest to test last.
    fn payable(&mut self, costs: &[Spanned<Cost>], bill: &Bill) -> Vec<Expr> {
        let written = costs.iter().flat_map(|part| part.when.iter().flat_map(|when| when.iter()));
        let mut conditions: Vec<Expr> = written.filter_map(|when| self.typed(when, &Type::Bool)).collect();
        let mut totals: indexmap::IndexMap<PropertyId, Expr> = indexmap::IndexMap::new();
        for (tracker, amount) in bill.trackers.iter().flatten().cloned() {
            let total =
                totals.shift_remove(&tracker).map_or(amount.clone(), |sum| arithmetic(Arithmetic::Add, sum, amount));
            totals.insert(tracker, total);
        }
        let has_funds = |(tracker, total): (_, Expr)| Expr {
            span: total.span,
            ..compare(Comparison::AtLeast, self.read(tracker, self.me()), total)
        };
        conditions.extend(totals.into_iter().map(has_funds));
        let nothing = self.list_of(Vec::new(), Type::Card);
        conditions.extend(
            bill.mana
                .iter()
                .map(|mana| self.ask_of_payment(PaymentQuery::Possible, bill, mana, nothing.clone(), Type::Bool)),
        );
        conditions
    }

    pub fn pay(&mut self, costs: &[Spanned<Cost>], bill: &Bill) {
        // What is owed is fixed before any of it is paid, since paying may end a modifier.
        let trackers: Vec<_> = bill
            .trackers
            .iter()
            .cloned()
            .map(|owed| owed.map(|(tracker, amount)| (tracker, self.hold(amount))))
            .collect();
        let mut mana = bill.mana.clone().map(|mana| self.hold(mana));
        for (part, owed) in costs.iter().zip(trackers) {
            owed.into_iter().for_each(|(tracker, amount)| self.add_to(tracker, self.me(), negated(amount)));
            if let Some(mana) = mana.take_if(|_| part.mana.is_some()) {
                self.block(|this| this.inline("economy.mana", Vec::new(), |this| this.pay_mana(bill, &mana)));
            }
            self.effects(&part.effect);
        }
    }

    fn pay_mana(&mut self, bill: &Bill, mana: &Expr) -> Option<()> {
        let declared = self.definition.economy.mana.as_ref()?;
        let (slot, cards) = (self.slot(), Type::Card.list());
        let chosen = self.local(slot, cards.clone());
        self.store(slot, self.list_of(Vec::new(), Type::Card));
        if let Some(by_hand) = self.condition(&declared.by_hand) {
            let top = self.label();
            let is_covered = self.ask_of_payment(PaymentQuery::Covered, bill, mana, chosen.clone(), Type::Bool);
            self.only_if(Some(and(by_hand, not(is_covered))), |this| {
                let candidates =
                    this.ask_of_payment(PaymentQuery::Candidates, bill, mana, chosen.clone(), cards.clone());
                let owed = this.ask_of_payment(PaymentQuery::Owed, bill, mana, chosen.clone(), Type::Integer);
                let prompt = this.payment_prompt(bill, owed, chosen.clone());
                let picked = this.choose_source(candidates, prompt);
                this.only_if(Some(not(this.is_none(picked.clone()))), |this| {
                    this.store(slot, concat(chosen.clone(), picked.then(Op::AsList, [], cards.clone())));
                    this.emit(Instr::Jump(top));
                });
            });
        }
        let used = self.hold(self.ask_of_payment(PaymentQuery::Best, bill, mana, chosen, cards.clone().list()));
        let of_entry = |this: &Self, entry: i64| used.clone().then(Op::Index, [this.integer(entry)], cards.clone());
        for (entry, source) in (0..).zip(&declared.sources) {
            self.for_each(of_entry(self, entry), |this, card| {
                this.scope.names.push(("it".into(), Binding::Value(card)));
                this.effects(&source.effect);
            });
        }
        let all = (0..declared.sources.len() as i64).map(|entry| of_entry(self, entry)).reduce(concat)?;
        self.only_if(Some(not(crate::emit::is_empty(all.clone()))), |this| {
            let (payer, all) = (this.expr_id(this.me()), this.expr_id(all));
            let words =
                vec![TemplatePart::Value(payer), TemplatePart::Text(" pays with ".into()), TemplatePart::Value(all)];
            this.emit(Instr::Log(LogKind::Effect, Template(words)));
        });
        Some(())
    }

    fn payment_prompt(&mut self, bill: &Bill, owed: Expr, chosen: Expr) -> Template {
        let mut parts = Vec::new();
        let mut add = |this: &mut Self, words: &str, value: &Expr| {
            parts.extend([TemplatePart::Text(words.into()), TemplatePart::Value(this.expr_id(value.clone()))]);
        };
        for (number, part) in bill.mana.iter().flat_map(|mana| mana.args.chunks(2)).enumerate() {
            let opening = if number == 0 { "Pay " } else { " and " };
            match part {
                [charged, total] if total.ty == Type::Nothing => add(self, opening, charged),
                [charged, total] if charged.constant() == Some(cardwright_ir::value::NONE) => add(self, opening, total),
                _ => {
                    add(self, opening, &part[1]);
                    let is_colours = matches!(part[0].ty, Type::SymbolSet(_));
                    add(self, if is_colours { ". Colours needed: " } else { " for the cost " }, &part[0]);
                }
            }
        }
        add(self, ". Still owed: ", &owed);
        add(self, ". Paid so far: ", &chosen);
        Template(parts)
    }

    /// Asks for one card to pay with. It gives none for `autopay`.
    fn choose_source(&mut self, candidates: Expr, prompt: Template) -> Expr {
        let draft = Draft::one("card", self.slot(), candidates);
        let (picked, pick) = (self.picked_value(&draft), self.finish_pick(draft, true));
        // The cards are named once, when all have been chosen.
        let action = |name: &str, description: &str, picks| Action {
            name: name.into(),
            description: Some(description.into()),
            log: Some(Template::default()),
            is_choice: true,
            picks,
            ..Action::default()
        };
        let by_hand = self.program.actions.push_and_get_key(action("pay_with", "Pay with this card", vec![pick]));
        let autopay =
            self.program.actions.push_and_get_key(action("autopay", "Have the rest chosen for you", Vec::new()));

        let menu = self.menu(Menu { actions: vec![by_hand, autopay], prompt: Some(prompt), span: self.here() });
        let by = Some(self.operand(self.me()));
        self.emit(Instr::Choose { menu, by, look: false, ask_if_hidden: None });
        picked
    }

    fn own_card(&mut self) -> Expr {
        let own = self.scope.has_self.then(|| self.local(cardwright_ir::instr::SELF, Type::Card));
        own.map_or(self.list_of(Vec::new(), Type::Card), |card| card.then(Op::AsList, [], Type::Card.list()))
    }

    /// Whether the costs of a `may` can be paid. Their picks have yet to be made, so nothing may read them.
    pub fn could_pay(&mut self, costs: &[Spanned<Cost>]) -> Option<Expr> {
        let (used, mut conditions) = (self.own_card(), Vec::new());
        let mut needs: Vec<(Expr, Expr)> = Vec::new();
        for pick in costs.iter().flat_map(|part| &part.choose).filter(|pick| !pick.optional) {
            let Some(draft) = self.block(|this| this.cost_pick(&PickText::from(&pick.value), &mut used.clone())) else {
                continue;
            };
            let least = self.least_of(&draft);
            // Two picks from the same cards need enough for both.
            let earlier = needs.iter().rfind(|(candidates, _)| *candidates == draft.candidates);
            let least =
                earlier.map_or(least.clone(), |(_, earlier)| arithmetic(Arithmetic::Add, earlier.clone(), least));
            needs.push((draft.candidates, least));
        }
        conditions
            .extend(needs.into_iter().map(|(candidates, least)| compare(Comparison::AtLeast, len(candidates), least)));
        let bill = self.bill(costs, used);
        conditions.extend(self.payable(costs, &bill));
        conditions.into_iter().reduce(and)
    }

    /// The fewest that a pick must take.
    pub fn least_of(&self, draft: &Draft) -> Expr {
        match draft.size {
            Size::One { optional } => self.integer((!optional).into()),
            Size::Many { least: Operand::Const(least), .. } => self.integer(least),
            Size::Many { least: Operand::Local(slot), .. } => self.local(slot, Type::Integer),
            Size::Many { least: Operand::Expr(least), .. } => self.program.exprs[least].clone(),
        }
    }

    /// Asks for the picks of a `may`'s costs, which stay named, and pays.
    pub fn choose_and_pay(&mut self, costs: &[Spanned<Cost>]) {
        let mut used = self.own_card();
        for pick in costs.iter().flat_map(|part| &part.choose) {
            if let Some(draft) = self.cost_pick(&PickText::from(&pick.value), &mut used) {
                let pick = self.finish_pick(draft, true);
                self.emit_choice("choose", pick, Some(self.me()), false, &None);
            }
        }
        let bill = self.bill(costs, used);
        self.pay(costs, &bill);
    }

    /// The cards that an action uses before its costs: the one that has it, and those of `from`.
    pub fn cards_used(&mut self, moved: Option<&Expr>) -> Expr {
        let own = self.own_card();
        let moved = moved.filter(|moved| member_type(moved) == Type::Card).and_then(|moved| self.listed(moved.clone()));
        match moved {
            Some(moved) if own.op == Op::ListOf => moved,
            Some(moved) => concat(own, moved),
            None => own,
        }
    }
}
