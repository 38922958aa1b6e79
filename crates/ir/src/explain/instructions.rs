//! Routines as indented lines. Jumps that nest are shown as `if`, `else` and `for`, and the others with labels.

use super::names::Names;
use super::words;
use super::{Line, Section, Topic};
use crate::Program;
use crate::expr::{Op, Type};
use crate::ids::{ExprId, MenuId, RoutineId, RuleId};
use crate::instr::{EVENT, Instr, Operand};
use crate::program::{Action, Layer, Pick, Size, Source, Watched, Watcher};
use crate::value::MAX_INTEGER;
use std::collections::BTreeSet;
use std::ops::Range;

pub(super) struct Writer<'a> {
    pub lines: Vec<Line>,
    program: &'a Program,
    names: Names<'a>,
    depth: usize,
    /// The routine being written.
    body: Body<'a>,
}

#[derive(Default)]
struct Body<'a> {
    code: &'a [Instr],
    /// Those that are still to be opened, the outermost last.
    sections: Vec<&'a Section>,
    /// The positions that a `go to` names.
    labels: Vec<usize>,
    wanted_labels: BTreeSet<usize>,
    placed_labels: BTreeSet<usize>,
}

impl<'a> Writer<'a> {
    pub fn new(program: &'a Program) -> Self {
        Writer { lines: Vec::new(), program, names: Names::outside(program), depth: 0, body: Body::default() }
    }

    fn line(&mut self, text: impl Into<String>) {
        self.lines.push(Line { depth: self.depth, text: text.into() });
    }

    fn under(&mut self, heading: impl Into<String>, write: impl FnOnce(&mut Self)) {
        self.line(heading);
        let lines = self.lines.len();
        self.depth += 1;
        write(self);
        if self.lines.len() == lines {
            self.line("do nothing");
        }
        self.depth -= 1;
    }

    /// Writes with the names that hold at the start of a routine.
    fn within(&mut self, routine: RoutineId, write: impl FnOnce(&mut Self)) {
        let outer = self.names.clone();
        (self.names.variables, self.names.position) = (&self.program.outline.routines[routine].variables, 0);
        write(self);
        self.names = outer;
    }

    pub fn routine(&mut self, routine: RoutineId) {
        // Every routine ends by returning.
        self.stretch(routine, 0..self.program.routines[routine].code.len() - 1, None);
    }

    pub fn section(&mut self, routine: RoutineId, section: &Section) {
        self.stretch(routine, section.code.clone(), Some(section));
    }

    fn stretch(&mut self, routine: RoutineId, range: Range<usize>, whole: Option<&Section>) {
        let is_inner = |section: &&Section| {
            range.start <= section.code.start
                && section.code.end <= range.end
                && !whole.is_some_and(|it| std::ptr::eq(it, *section))
        };
        let (lines, mut labels) = (self.lines.len(), Vec::new());
        // Which jumps need labels is known only once they have all been met, so there may be a second pass.
        loop {
            let sections = self.program.outline.routines[routine].sections.iter().filter(is_inner).collect();
            let body = Body { code: &self.program.routines[routine].code, sections, labels, ..Body::default() };
            let outer = std::mem::replace(&mut self.body, body);
            self.within(routine, |this| this.block(range.clone()));
            self.label(range.end);
            let body = std::mem::replace(&mut self.body, outer);
            if body.labels.len() == body.wanted_labels.len() {
                return;
            }
            labels = body.wanted_labels.into_iter().collect();
            self.lines.truncate(lines);
        }
    }

    fn label(&mut self, position: usize) {
        if let Ok(number) = self.body.labels.binary_search(&position)
            && self.body.placed_labels.insert(position)
        {
            self.line(format!("label {}:", number + 1));
        }
    }

    fn go_to(&mut self, position: usize) -> String {
        self.body.wanted_labels.insert(position);
        format!("go to label {}", self.body.labels.partition_point(|&label| label < position) + 1)
    }

    fn block(&mut self, range: Range<usize>) {
        let mut position = range.start;
        while position < range.end {
            self.label(position);
            self.names.position = position;
            position = self.step(position, range.end);
        }
    }

    /// Writes what begins at `position`, and gives the position after it, which is at most `end`.
    fn step(&mut self, position: usize, end: usize) -> usize {
        let (code, next) = (self.body.code, position + 1);
        if let Some(index) = self.body.sections.iter().rposition(|it| it.code.start == position && it.code.end <= end) {
            let Section { topic, id, code } = self.body.sections.remove(index);
            let heading = if *topic == Topic::Phase { format!("phase {id}:") } else { format!("{id}:") };
            let events = self.names.events.len();
            self.under(heading, |this| this.block(code.clone()));
            self.names.events.truncate(events);
            return code.end;
        }
        match (&code[position], code.get(next)) {
            (&Instr::JumpUnless { condition, to }, _) if (next..=end).contains(&to) => {
                let heading = format!("if {}:", self.names.typed_operand(condition, &Type::Bool));
                let Some(after) = self.end_of_else(next..to, end) else {
                    self.under(heading, |this| this.block(next..to));
                    return to;
                };
                self.under(heading, |this| this.closed_block(next..to));
                self.under("else:", |this| this.block(to..after));
                return after;
            }
            (&Instr::Store { slot, value }, Some(&Instr::Next { list, member, done }))
                if slot == list
                    && (next + 2..=end).contains(&done)
                    && matches!(code[done - 1], Instr::Jump(top) if top == next) =>
            {
                let heading = format!("for {} in {}:", self.names.slot(member), self.names.operand(value));
                self.under(heading, |this| this.closed_block(next + 1..done));
                return done;
            }
            (&Instr::Store { slot, value: Operand::Expr(details) }, Some(&Instr::Replace { event, slot: same }))
                if slot == same =>
            {
                let details = words::details(&self.names, event, details);
                self.names.events.push((slot, event));
                self.line(format!("{} = {details}", self.names.slot(slot)));
            }
            (instr, _) => self.instruction(instr, position),
        }
        next
    }

    /// A block whose last instruction is a jump that its heading stands for.
    fn closed_block(&mut self, range: Range<usize>) {
        self.block(range.start..range.end - 1);
        self.label(range.end - 1);
    }

    fn end_of_else(&self, then: Range<usize>, end: usize) -> Option<usize> {
        match self.body.code[then.clone()].last()? {
            &Instr::Jump(after) if then.end < after && after <= end => Some(after),
            _ => None,
        }
    }

    fn instruction(&mut self, instr: &Instr, position: usize) {
        let names = &self.names;
        let text = match instr {
            // It only tells `smoke` what has been reached.
            Instr::Reach(_) => return,
            Instr::Jump(to) if *to == position + 1 => return,
            Instr::Jump(to) => self.go_to(*to),
            Instr::JumpUnless { condition: Operand::Expr(id), to } => {
                format!("if {}: {}", names.negated(*id), self.go_to(*to))
            }
            Instr::JumpUnless { condition, to } => {
                format!("if !{}: {}", names.typed_operand(*condition, &Type::Bool), self.go_to(*to))
            }
            Instr::Next { list, member, done } => {
                format!("take {} from {}, or else {}", names.slot(*member), names.slot(*list), self.go_to(*done))
            }
            Instr::Ask { skipped, .. } if *skipped != position + 1 => {
                format!("{}, or else {}", words::instruction(names, instr), self.go_to(*skipped))
            }
            Instr::Call { routine, .. } => return self.routine(*routine),
            Instr::Push { routine, .. } => return self.under("put on the stack:", |this| this.routine(*routine)),
            Instr::Attach { rule, .. } => return self.under(words::instruction(names, instr), |this| this.rule(*rule)),
            Instr::Choose { menu, .. } | Instr::Poll { menu, .. } => {
                return self.choice(words::instruction(names, instr), *menu);
            }
            _ => words::instruction(names, instr),
        };
        self.line(text);
    }

    fn choice(&mut self, asking: String, menu: MenuId) {
        let menu = &self.program.menus[menu];
        let prompt = menu.prompt.as_ref().map(|it| format!(" {}", self.names.template(it))).unwrap_or_default();
        self.under(format!("{asking}{prompt}:"), |this| {
            for action in menu.actions.iter().map(|&action| &this.program.actions[action]) {
                match &action.picks[..] {
                    [] => {
                        this.line(&action.name);
                        this.conditions(&action.conditions);
                    }
                    picks => picks.iter().for_each(|pick| this.pick(&action.name, pick)),
                }
            }
        });
    }

    fn pick(&mut self, verb: &str, pick: &Pick) {
        let number = |operand| self.names.operand(operand);
        let size = match pick.size {
            Size::One { optional } => if optional { ", or none" } else { "" }.to_owned(),
            Size::Many { least, most } if number(least) == number(most) => format!(", exactly {}", number(most)),
            Size::Many { least, most: Operand::Const(MAX_INTEGER) } => format!(", {} or more", number(least)),
            Size::Many { least, most } => format!(", {} to {}", number(least), number(most)),
        };
        let from = match pick.combinations {
            Some(lists) => format!("as one of the lists {}", self.names.by_id(lists)),
            None => format!("from {}{size}", self.names.by_id(pick.candidates)),
        };
        let secretly = if pick.is_secret == Some(true) { ", in secret" } else { "" };
        self.line(format!("{verb} {} {from}{secretly}", self.names.slot(pick.slot)));
        self.conditions(&pick.conditions);
    }

    fn conditions<'c>(&mut self, conditions: impl IntoIterator<Item = &'c ExprId>) {
        for &condition in conditions {
            self.line(format!("only when {}", self.names.by_id(condition)));
        }
    }

    pub fn action(&mut self, action: &Action, routine: RoutineId) {
        self.within(routine, |this| {
            this.conditions(&action.conditions);
            action.picks.iter().for_each(|pick| this.pick("pick", pick));
            if let Some(link) = action.ability {
                let (card, slot) = (this.names.slot(link.card), &this.program.outline.ability_flags[link.ability].0);
                let face = if link.of_back { ".back" } else { "" };
                this.line(format!("pick the targets of {card}{face}'s ability {slot}"));
            }
        });
        self.routine(routine);
    }

    pub fn watcher(&mut self, watcher: &Watcher) {
        self.line(format!("when this becomes true: {}", self.names.by_id(watcher.condition)));
        match watcher.subjects {
            Watched::Game => {}
            Watched::Players => self.line("with each player as me"),
            Watched::Cards(cards) => self.line(format!("with self from {}", self.names.by_id(cards))),
        }
    }

    pub fn rule(&mut self, id: RuleId) {
        let (program, rule) = (self.program, &self.program.rules[id]);
        let listens = |event: &crate::program::Event| event.triggers.contains(&id) || event.replacements.contains(&id);
        let event = program.events.position(listens);
        let mut modifiers = program.properties.iter_enumerated();
        let modifier =
            modifiers.find_map(|(property, it)| Some((property, it.modifiers.iter().find(|it| it.rule == id)?)));

        self.within(rule.routine, |this| {
            if let Some(event) = event {
                this.names.events.push((EVENT, event));
                let timing = if program.events[event].triggers.contains(&id) { "on" } else { "instead of" };
                this.line(format!("{timing} {}", this.names.event(event)));
            } else if let Some((property, modifier)) = modifier {
                let bodies = rule.condition.into_iter().chain(modifier.steps.iter().map(|step| step.1));
                let (names, subject) = this.names.with_member(0, bodies.map(|id| &program.exprs[id]));
                this.line(format!("modify {subject}.{}", names.property(property)));
                this.names = names;
            }
            if let Source::Cards(cards) = rule.source {
                this.holders(cards);
            }
            this.conditions(&rule.condition);
            for &(layer, amount) in modifier.iter().flat_map(|(_, modifier)| &modifier.steps) {
                this.line(format!("{} {}", layer_words(layer), this.names.by_id(amount)));
            }
            if let Some(event) = event.filter(|&event| program.events[event].replacements.contains(&id)) {
                for &(part, value) in &rule.changes {
                    this.line(format!(
                        "change event.{} to {}",
                        this.names.event_part(event, part),
                        this.names.by_id(value)
                    ));
                }
                if rule.changes.is_empty() {
                    this.line("cancel the event");
                }
            }
            this.routine(rule.routine);
        });
    }

    fn holders(&mut self, cards: ExprId) {
        let cards = &self.program.exprs[cards];
        match (cards.op, &cards.args[..]) {
            // The card that enters or leaves.
            (Op::If, [crosses, card, _]) => {
                self.line(format!("with self from {}", self.names.expr(card)));
                self.line(format!("only when {}", self.names.expr(crosses)));
            }
            _ => self.line(format!("with self from {}", self.names.expr(cards))),
        }
    }
}

fn layer_words(layer: Layer) -> &'static str {
    match layer {
        Layer::Set => "set it to",
        Layer::Add => "add",
        Layer::Without => "take out",
        Layer::Multiply => "multiply by",
        Layer::AtLeast => "make it at least",
        Layer::AtMost => "make it at most",
    }
}
