//! Picks: the candidates that a player chooses among, and the conditions on them.

use crate::context::Compiler;
use crate::emit::{member_type, not, substitute};
use cardwright_format::{Expression, Name, definition};
use cardwright_ir::expr::{Expr, MAX_TEMPS, Op, Reads, Type};
use cardwright_ir::ids::ExprId;
use cardwright_ir::instr::{Operand, Sight, Slot, Template};
use cardwright_ir::program::{Evidence, Pick, Size, Storage};
use cardwright_ir::value::MAX_INTEGER;

/// A pick as it is written, in an action or in a `choose`.
pub struct PickText<'t> {
    pub name: &'t Name,
    pub from: &'t Expression,
    pub filter: &'t Option<Expression>,
    pub prefer: &'t [Expression],
    pub count: &'t Option<Expression>,
    pub at_least: &'t Option<Expression>,
    pub up_to: &'t Option<Expression>,
    pub optional: bool,
    pub prompt: &'t Option<Name>,
    pub secret: Option<bool>,
}

impl<'t> From<&'t definition::Pick> for PickText<'t> {
    fn from(pick: &'t definition::Pick) -> PickText<'t> {
        let definition::Pick { name, from, filter, prefer, count, at_least, up_to, optional, prompt, secret } = pick;
        PickText {
            name,
            from,
            filter,
            prefer: prefer.as_deref().unwrap_or_default(),
            count,
            at_least,
            up_to,
            optional: *optional,
            prompt,
            secret: *secret,
        }
    }
}

/// A pick that can still be given conditions.
pub struct Draft {
    pub name: String,
    pub slot: Slot,
    pub candidates: Expr,
    pub size: Size,
    pub conditions: Vec<Expr>,
    pub evidence: Option<Evidence>,
    pub combinations: Option<Expr>,
    pub prompt: Option<Template>,
    pub is_secret: Option<bool>,
}

impl Draft {
    pub fn one(name: &str, slot: Slot, candidates: Expr) -> Draft {
        Draft {
            name: name.to_owned(),
            slot,
            candidates,
            size: Size::One { optional: false },
            conditions: Vec::new(),
            evidence: None,
            combinations: None,
            prompt: None,
            is_secret: None,
        }
    }

    pub fn is_single(&self) -> bool {
        matches!(self.size, Size::One { optional: false })
    }
}

/// An action's or an ability's picks, and the conditions that need none of them.
#[derive(Default)]
pub struct Signature {
    pub conditions: Vec<Expr>,
    pub picks: Vec<Draft>,
    /// The picks of `choose`, as they were before any condition narrowed them.
    pub targets: Vec<crate::stack::Target>,
}

impl Signature {
    /// Has each part of a condition tested as early as it can be. On one plain pick it becomes a filter, which can use masks.
    pub fn require(&mut self, mut condition: Expr) {
        if condition.op == Op::And {
            return condition.args.into_iter().for_each(|part| self.require(part));
        }
        match self.picks.iter_mut().rfind(|pick| condition.any(&|part| part.op == Op::Local(pick.slot))) {
            None => self.conditions.push(condition),
            Some(pick) if pick.is_single() && pick.candidates.ty.is_cards() => {
                substitute(&mut condition, Op::Local(pick.slot), Op::Temp(MAX_TEMPS - 1));
                pick.candidates =
                    pick.candidates.clone().then(Op::Filter(MAX_TEMPS - 1), [condition], pick.candidates.ty.clone());
            }
            Some(pick) => pick.conditions.push(condition),
        }
    }
}

/// Whether a list is new each time, and has no member twice.
fn is_fresh_set(list: &Expr) -> bool {
    matches!(list.op, Op::Range | Op::Reach(_) | Op::Players | Op::Opponents | Op::SetMembers(_))
}

impl Compiler<'_> {
    /// `chooser` is None for chance, which no zone's `access` limits.
    pub fn draft_pick(&mut self, text: &PickText<'_>, chooser: Option<Expr>) -> Option<Draft> {
        let site = self.scope.site;
        self.visit(text.from.span());
        let from = self.node(&text.from.0, Some(&Type::Card.list())).and_then(|from| self.listed(from));
        self.scope.site = site;
        let mut candidates = from?;
        let (member, ty) = (member_type(&candidates), candidates.ty.clone());
        let single = if let Type::List(single) = &member { single } else { &member };
        if matches!(single, Type::List(_) | Type::SymbolSet(_) | Type::Table(_))
            || member.is_list() && chooser.is_none()
        {
            let hint =
                "a player can pick one of several lists of single values; chance can pick its position, from a range";
            return self.error("wrong-type", text.from.span(), "this cannot be picked as one thing", hint);
        }
        match chooser {
            Some(chooser) if member.is_cards() && self.limits_access() => {
                candidates = self.filter(candidates, |this, list| {
                    this.any(list, |_, card| Some(not(card.then(Op::Accessible, [chooser], Type::Bool)))).map(not)
                })?;
            }
            Some(chooser) => candidates = self.accessible(candidates, chooser)?,
            None => {}
        }
        let tests = text
            .filter
            .iter()
            .map(|test| (test, Op::Filter as fn(usize) -> Op))
            .chain(text.prefer.iter().map(|test| (test, Op::Prefer as _)));
        for (test, op) in tests {
            let test = self.with_temp(member.clone(), |this, member| {
                this.bind("it", Some(member));
                this.typed(test, &Type::Bool)
            });
            if let Some((temp, test)) = test {
                candidates = candidates.then(op(temp), [test], ty.clone());
            }
        }
        let (mut size, mut combinations) = (self.size(text)?, None);
        if member.is_list() {
            let Size::One { optional } = size else {
                let hint = "remove `count`, `at_least` and `up_to`, and test `it.len` in `where`";
                return self.error("contradiction", text.from.span(), "just one of these lists is picked", hint);
            };
            size = Size::Many { least: Operand::Const((!optional).into()), most: Operand::Const(MAX_INTEGER) };
            let (temp, list) = self.with_temp(member.clone(), |_, list| Some(list))?;
            combinations = Some(candidates.clone());
            candidates = candidates.then(Op::FlatMap(temp), [list], member);
        }
        let (prompt, is_secret) = (text.prompt.as_ref().and_then(|prompt| self.template(prompt)), text.secret);
        Some(Draft { size, combinations, prompt, is_secret, ..Draft::one(text.name, self.slot(), candidates) })
    }

    fn limits_access(&self) -> bool {
        let everyone = (1 << self.program.players) - 1;
        self.program.instances.iter().any(|instance| instance.pickers != everyone)
            || self.program.zones.iter().any(|zone| zone.phases.is_some())
    }

    /// Leaves out the cards that a zone's `access` or `phase_scope` keeps from a player.
    pub fn accessible(&mut self, candidates: Expr, chooser: Expr) -> Option<Expr> {
        if !self.limits_access() || !matches!(member_type(&candidates), Type::Card | Type::Target) {
            return Some(candidates);
        }
        self.filter(candidates, |_, card| Some(card.then(Op::Accessible, [chooser], Type::Bool)))
    }

    fn size(&mut self, text: &PickText<'_>) -> Option<Size> {
        let (count, ranged) = (text.count.as_ref(), text.at_least.as_ref().or(text.up_to.as_ref()));
        if let Some(clash) = count.and(ranged).or(count.or(ranged).filter(|_| text.optional)) {
            let hint = "use only one of `count`, `optional`, and `at_least` with `up_to`";
            return self.error("contradiction", clash.span(), "it is not clear how many to pick", hint);
        }
        if count.or(ranged).is_none() {
            return Some(Size::One { optional: text.optional });
        }
        let mut bound = |bound: Option<&Expression>, default: i64| match count.or(bound) {
            Some(bound) => self.typed(bound, &Type::Integer).map(|bound| self.operand(bound)),
            None => Some(Operand::Const(default)),
        };
        let (least, most) = (bound(text.at_least.as_ref(), 0), bound(text.up_to.as_ref(), MAX_INTEGER));
        Some(Size::Many { least: least?, most: most? })
    }

    pub fn picked_value(&self, pick: &Draft) -> Expr {
        self.local(
            pick.slot,
            if let Size::Many { .. } = pick.size { pick.candidates.ty.clone() } else { member_type(&pick.candidates) },
        )
    }

    /// For a player each candidate counts once; for chance, one that is listed twice is twice as likely.
    pub fn finish_pick(&mut self, draft: Draft, for_player: bool) -> Pick {
        let Draft { name, slot, mut candidates, size, conditions, evidence, combinations, prompt, is_secret } = draft;
        let (ty, span) = (member_type(&candidates), candidates.span);
        if for_player && !is_fresh_set(&candidates) {
            candidates = candidates.then(Op::AnyOrder, [], ty.clone().list());
        }
        Pick {
            name,
            slot,
            ty,
            span,
            candidates: self.expr_id(candidates),
            size,
            conditions: self.expr_ids(conditions),
            outlook: None,
            evidence,
            combinations: combinations.map(|lists| self.expr_id(lists)),
            prompt,
            is_secret,
        }
    }

    pub fn expr_ids(&mut self, exprs: Vec<Expr>) -> Vec<ExprId> {
        exprs.into_iter().map(|expr| self.expr_id(expr)).collect()
    }

    /// What onlookers can infer when one card of a zone is played to `to`. Only filters that they could work out for
    /// any card are of use, and the first that is not spoils those after it.
    pub fn evidence(&mut self, pick: &Draft, to: &Expr) -> Option<Evidence> {
        let (mut list, mut tests) = (&pick.candidates, Vec::new());
        while let Op::Filter(temp) | Op::Prefer(temp) = list.op {
            let mut test = list.args[1].clone();
            substitute(&mut test, Op::Temp(temp), Op::Temp(0));
            tests.push((matches!(list.op, Op::Prefer(_)), test));
            list = &list.args[0];
        }
        tests.retain(|(_, test)| test.op != Op::Accessible);
        let mut known = tests.into_iter().rev().take_while(|(_, test)| self.is_public(test)).peekable();
        let filter = known.next_if(|(is_preference, _)| !is_preference).map(|(_, test)| test);
        let preferences: Vec<Expr> = known.map(|(_, test)| test).collect();
        (list.op == Op::Cards && pick.is_single() && !preferences.is_empty() && !to.reads_temp(0)).then(|| Evidence {
            destination: self.expr_id(to.clone()),
            filter: filter.map(|filter| self.expr_id(filter)),
            preferences: self.expr_ids(preferences),
        })
    }

    /// The cards that an optional pick is filtered from. If any is a secret, it is asked even with no candidate, since
    /// skipping the question would tell others that none passed.
    pub fn ask_if_hidden(&self, pick: &Draft) -> Option<Expr> {
        let may_be_empty =
            matches!(pick.size, Size::One { optional: true } | Size::Many { least: Operand::Const(0), .. });
        let mut whole = &pick.candidates;
        while let Op::Filter(_) | Op::Prefer(_) = whole.op {
            whole = &whole.args[0];
        }
        (may_be_empty && whole.ty.is_cards()).then(|| whole.clone())
    }

    /// The test of a `reveal` that tells only part of each card. It must give one answer for all copies of a card.
    pub fn clue(&mut self, written: &Expression) -> Option<ExprId> {
        fn reads_only_fields(compiler: &Compiler<'_>, test: &Expr) -> bool {
            match (test.op, &test.args[..]) {
                (Op::Read(property), [Expr { op: Op::Temp(0), .. }]) => {
                    matches!(compiler.program.properties[property].storage, Storage::Field(_))
                }
                (Op::Kind, [Expr { op: Op::Temp(0), .. }]) => true,
                (op, args) => op != Op::Temp(0) && args.iter().all(|arg| reads_only_fields(compiler, arg)),
            }
        }
        let test = self.about_it(Type::Card, |this| this.typed(written, &Type::Bool))?;
        if !test.reads_temp(0) || !reads_only_fields(self, &test) {
            let hint = "test the fields of `it`, as in \"it.suit == 'H'\", and not its trackers or where it is";
            return self.error(
                "wrong-type",
                written.span(),
                "`whether` must be a test of what is printed on the card",
                hint,
            );
        }
        Some(self.expr_id(test))
    }

    /// Whether a test reads only what is printed on temp 0, and zones that all can see.
    fn is_public(&self, test: &Expr) -> bool {
        let is_seen = |zone: &Expr| match zone.ty {
            Type::Zone(Some(zone)) => self.program.is_always_public(zone),
            _ => false,
        };
        match test.op {
            Op::Read(property) if test.args[0].op == Op::Temp(0) => {
                matches!(self.program.properties[property].storage, Storage::Field(_))
            }
            Op::Read(property) if self.program.properties[property].visibility != Sight::Public => false,
            Op::Kind if test.args[0].op == Op::Temp(0) => true,
            Op::Temp(0) => false,
            Op::Len | Op::IsEmpty if matches!(test.args[0].op, Op::Cards | Op::Every) => {
                self.is_public(&test.args[0].args[0])
            }
            op if op.reads() == Reads::Cards && !is_seen(&test.args[0]) => false,
            _ => test.args.iter().all(|arg| self.is_public(arg)),
        }
    }
}
