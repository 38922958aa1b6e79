//! Reads a card's logic from pseudocode.
//!
//! The lines give the structure. Each call in them is a short text, read with the phrase of its line's name.

mod declared;
mod paying;
mod syntax;

use super::assemble::{ask_for_costs, gather_costs};
use super::matcher::{Matcher, Subject};
use super::notation::Element;
use super::parts::{Parts, object};
use super::reading::{Reading, Trouble, clip};
use super::report::GapKind;
use super::template::Joiner;
use super::text::{Text, is_word};
use crate::{Fault, Name, Node};
use paying::{offer, pay_at_once, plain_prompt};
use std::collections::HashSet;
use syntax::{Call, Kind};

pub(super) use declared::Declared;
pub(super) use syntax::parse;

/// Each condition and cost nests the calls that follow it.
const MOST_CALLS: usize = 20;

/// Calls with what each means.
type Steps<'c> = Vec<(&'c Call, Parts)>;

impl Reading<'_> {
    pub fn read_pseudocode(&mut self, code: &Node, declared: &Declared<'_>) {
        let (calls, mut mistakes) = parse(code, self.sources);
        if mistakes.is_empty() && calls.first().is_none_or(|call| call.kind != Kind::Trigger) {
            let span = calls.first().map_or(code.span, |call| call.span);
            let hint = "begin with such as `TRIGGER: ON_PLAY`; for a card that does nothing, the override is `{}`";
            mistakes.push(Fault::error("bad-pseudocode", span, "this pseudocode has no trigger").hint(hint));
        }
        if !mistakes.is_empty() {
            for Fault { message, span, hint, .. } in mistakes {
                let named = format!("{message}, in the pseudocode of {}", self.label());
                self.add_gap(GapKind::Malformed, message, span, named, hint);
            }
            return;
        }
        // Triggers in a row share the lines below them.
        for ability in calls.chunk_by(|call, next| next.kind != Kind::Trigger || call.kind == Kind::Trigger) {
            let (triggers, body) = ability.split_at(ability.partition_point(|call| call.kind == Kind::Trigger));
            triggers.iter().for_each(|trigger| self.ability_under(trigger, body, declared));
        }
    }

    fn ability_under(&mut self, trigger: &Call, body: &[Call], declared: &Declared<'_>) {
        self.it = None;
        let head = self.call(trigger, trigger, declared);
        let steps = self.steps(body, trigger, declared);
        let (Some(mut parts), Some(mut steps)) = (head, steps) else { return };
        let wording = Vec::from_iter(std::iter::once(trigger).chain(body).map(Call::spelling)).join("; ");
        let whole = (|| {
            if steps.is_empty() {
                return Err(Trouble::Text("no `EFFECT` follows it".to_owned()));
            }
            // An action is offered only if these can be met, and a standing rule has no moment at which to test them.
            let is_standing = parts.has("instead_of") || steps.iter().all(|(_, parts)| !parts.has("effect"));
            if parts.has("action") || is_standing {
                let is_first = |kind| kind == Kind::Condition || kind == Kind::Cost && parts.has("action");
                let count = steps.iter().take_while(|(call, _)| is_first(call.kind)).count();
                steps.drain(..count).try_for_each(|(_, step)| parts.extend(step, &mut self.sources.1))?;
            }
            let mut rest = self.in_sequence(steps)?;
            if trigger.is_optional {
                rest.set("prompt", Node::text("Use the ability of {self}?", trigger.span));
                offer(&mut rest, trigger)?;
            }
            parts.extend(rest, &mut self.sources.1)?;
            // Players read an action's description, and pseudocode is not for them.
            let wording = if parts.has("action") { "" } else { &wording };
            self.assemble(parts, wording)
        })();
        if let Err(trouble) = whole {
            let reason = self.reason(trouble);
            self.call_gap(GapKind::Arguments, trigger, Some(reason));
        }
    }

    /// Every call is tried, so that all that is missing is reported.
    fn steps<'c>(&mut self, calls: &'c [Call], trigger: &Call, declared: &Declared<'_>) -> Option<Steps<'c>> {
        if let Some(extra) = calls.get(MOST_CALLS) {
            self.call_gap(GapKind::Arguments, extra, Some(format!("an ability has at most {MOST_CALLS} calls")));
            return None;
        }
        let steps = Vec::from_iter(calls.iter().map(|call| Some((call, self.call(call, trigger, declared)?))));
        steps.into_iter().collect()
    }

    /// A condition or a cost guards all that comes after it.
    fn in_sequence(&mut self, steps: Steps<'_>) -> Result<Parts, Trouble> {
        let mut rest = Parts::default();
        let mut steps = steps.into_iter().rev().peekable();
        while let Some((call, mut parts)) = steps.next() {
            // Costs in a row are paid together.
            while let Some((_, mut earlier)) =
                steps.next_if(|(one, _)| (one.kind, call.kind) == (Kind::Cost, Kind::Cost))
            {
                earlier.extend(parts, &mut self.sources.1)?;
                parts = earlier;
            }
            if call.kind == Kind::Effect && call.is_optional {
                offer(&mut parts, call)?;
            }
            if !parts.has("costs") && !parts.has("mana") {
                parts.take("prompt");
            }
            let condition = if call.kind == Kind::Condition { parts.take("when") } else { None };
            if let Some(condition) = condition {
                self.guard(&mut rest, &condition)?;
            }
            parts.extend(rest, &mut self.sources.1)?;
            gather_costs(&mut parts);
            ask_for_costs(&mut parts);
            rest = parts;
        }
        Ok(rest)
    }

    fn guard(&mut self, rest: &mut Parts, condition: &Node) -> Result<(), Trouble> {
        let span = condition.span;
        if !rest.has("effect") && !rest.has("each_of") || rest.has("behaviours") || rest.has("rules") {
            return Err(Trouble::Text("a `CONDITION` has no effect after it to guard".to_owned()));
        }
        if let Some(effect) = rest.take("effect") {
            let test =
                object(span, [("do", Node::text("if", span)), ("condition", condition.clone()), ("then", effect)]);
            rest.set("effect", Node::array(vec![test], span));
        }
        let variants = rest.0.get_mut("each_of").and_then(Node::items_mut).into_iter().flatten();
        for members in variants.filter_map(Node::members_mut) {
            let mut variant = Parts(std::mem::take(members));
            variant.add(Name::new("when".to_owned(), span), condition.clone(), &mut self.sources.1)?;
            *members = variant.0;
        }
        Ok(())
    }

    fn call(&mut self, call: &Call, trigger: &Call, declared: &Declared<'_>) -> Option<Parts> {
        let options = self.options_of(call, trigger, declared);
        // The call is still looked at if an option is not understood, so that its own gap is reported too.
        let is_sound = options.is_some();
        self.options = (!call.options.is_empty()).then(|| Node::array(options.unwrap_or_default(), call.span));
        let (kind, hint) = match self.resolve(call, trigger, declared) {
            Ok(Some(_)) if self.options.is_some() => {
                (GapKind::Arguments, "its pattern does not use `{options}`".into())
            }
            Ok(Some(parts)) => return is_sound.then_some(parts),
            Err(trouble) => (GapKind::Arguments, self.reason(trouble)),
            Ok(None) => {
                let names = self.known_names(call.kind, declared);
                let add =
                    format!("add a pattern for `{}` to the phrase `{}`", clip(&call.spelling()), call.kind.word());
                match crate::fault::closest(&call.name, names.iter().map(String::as_str)) {
                    Some(name) if name.eq_ignore_ascii_case(&call.name) => (GapKind::Arguments, add),
                    Some(name) => (GapKind::Name, format!("did you mean `{name}`? If not, {add}")),
                    None => (GapKind::Name, add),
                }
            }
        };
        self.call_gap(kind, call, Some(hint));
        None
    }

    fn options_of(&mut self, call: &Call, trigger: &Call, declared: &Declared<'_>) -> Option<Vec<Node>> {
        let (mut options, mut labels, it) = (Vec::new(), HashSet::new(), self.it.clone());
        for (number, (label, calls)) in call.options.iter().enumerate() {
            let steps = self.steps(calls, trigger, declared);
            self.it.clone_from(&it);
            let id = label.split_whitespace().collect::<Vec<_>>().join("_");
            let id = if !id.is_empty() && labels.insert(id.clone()) { id } else { format!("option_{}", number + 1) };
            let option = steps.map(|steps| self.option(steps, Node::text(id, call.span))).transpose();
            options.push(option.unwrap_or_else(|trouble| {
                let reason = self.reason(trouble);
                self.call_gap(GapKind::Arguments, &calls[0], Some(reason));
                None
            }));
        }
        options.into_iter().collect()
    }

    fn option(&mut self, mut steps: Steps<'_>, id: Node) -> Result<Node, Trouble> {
        let (mut option, span) = (Parts::default(), id.span);
        option.set("id", id);
        let count = steps.iter().take_while(|(call, _)| call.kind == Kind::Condition).count();
        steps.drain(..count).try_for_each(|(_, parts)| option.extend(parts, &mut self.sources.1))?;
        // To pick the option is to agree to its cost.
        let count = steps.iter().take_while(|(call, _)| call.kind == Kind::Cost && !call.is_optional).count();
        if count > 0 {
            let paid = pay_at_once(steps.remove(0).1, &mut self.sources.1).filter(|_| count == 1);
            let reason = "an option's cost must be one part, without mana, or be `(Optional)`";
            option.extend(paid.ok_or(Trouble::Text(reason.to_owned()))?, &mut self.sources.1)?;
        }
        option.extend(self.in_sequence(steps)?, &mut self.sources.1)?;
        match option.0.keys().find(|key| !matches!(key.as_str(), "id" | "when" | "effect")) {
            Some(key) => Err(Trouble::Text(format!("an option has no place for `{key}`"))),
            None => Ok(Node::object(option.0, span)),
        }
    }

    /// What a call means by the game's patterns, or else by its declarations.
    fn resolve(&mut self, call: &Call, trigger: &Call, declared: &Declared<'_>) -> Result<Option<Parts>, Trouble> {
        let text = Text::of(&call.spelling(), call.span, &[]);
        let subject = Subject { trigger: Some(&trigger.name), ..self.subject };
        let mut matcher = Matcher::new(self.grammar, &text, subject, self.steps_left);
        let phrase = self.grammar.phrases.get_index_of(call.kind.word());
        let matches = phrase.map(|phrase| matcher.phrase(phrase, 0)).transpose();
        self.steps_left = matcher.steps_left;
        let longest = matches.map_err(|stop| self.stopped(&stop))?.and_then(|matches| matches.first().copied());
        let (mut given, mut parts) = (Parts::default(), Parts::default());
        if let Some(whole) = longest.filter(|&index| matcher.matches[index].range.end == text.chars.len()) {
            let meaning = self.meaning(&matcher, whole, 0)?;
            match meaning.value.filter(|_| meaning.must_be_used) {
                Some(condition) if call.kind == Kind::Condition => given.set("when", condition),
                Some(_) => return Err(Trouble::Text("its pattern gives a value, but no logic".to_owned())),
                None => {}
            }
            parts = meaning.parts;
        } else {
            let Some(found) = declared.resolve(call, &mut self.options) else { return Ok(None) };
            given = found;
        }
        parts.extend(given, &mut self.sources.1)?;
        if call.kind == Kind::Cost && !parts.has("prompt") {
            parts.set("prompt", plain_prompt(call));
        }
        if call.kind == Kind::Condition {
            let mut condition = parts.take("when").ok_or(Trouble::Text("its pattern gives no `when`".to_owned()))?;
            if call.is_negated {
                let mut negated = Joiner::default();
                negated.mark("!");
                negated.operand(&condition, true);
                condition = negated.finish(condition.span, &mut self.sources.1);
            }
            parts.set("when", condition);
        }
        Ok(Some(parts))
    }

    fn known_names(&self, kind: Kind, declared: &Declared<'_>) -> Vec<String> {
        fn first_words(elements: &[Element], names: &mut Vec<String>) {
            match elements.first() {
                Some(Element::Words(words)) => names.push(words.iter().take_while(|&&one| is_word(one)).collect()),
                Some(Element::Either(branches)) => branches.iter().for_each(|branch| first_words(branch, names)),
                _ => {}
            }
        }
        let mut names = Vec::from_iter(declared.names(kind).into_iter().map(str::to_owned));
        let patterns = self.grammar.phrases.get_index_of(kind.word()).map(|phrase| self.grammar.patterns_of(phrase));
        patterns.into_iter().flatten().for_each(|pattern| first_words(&pattern.elements, &mut names));
        names.iter().map(|name| name.to_uppercase()).collect()
    }

    fn call_gap(&mut self, kind: GapKind, call: &Call, hint: Option<String>) {
        let (noun, name, card) = (call.kind.word().to_lowercase(), &call.name, self.label());
        let message = match kind {
            GapKind::Name => format!("the game has no {noun} `{name}`, which the card {card} uses"),
            _ => format!("the {noun} `{}` of the card {card} is not understood", clip(&call.spelling())),
        };
        // Triggers that share their lines would each report them.
        if self.gaps.iter().rev().take(MOST_CALLS * 2).all(|gap| gap.fault.span != call.span) {
            self.add_gap(kind, format!("{}: {name}", call.kind.word()), call.span, message, hint);
        }
    }
}
