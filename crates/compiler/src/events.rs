//! Events: what rules can listen for, change, cancel and react to.

use crate::context::{Binding, Compiler, names};
use crate::declare::all_phases;
use crate::emit::{equal, not};
use cardwright_format::definition::InterruptRules;
use cardwright_format::{Expression, Name};
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::ids::{EventId, MenuId, PropertyId, ZoneId};
use cardwright_ir::instr::{EVENT_CANCELLED, EVENT_PLAYER, Instr, Slot, Template};
use cardwright_ir::program::Storage;
use cardwright_ir::program::{ACTIVE, Action, Event, Menu, PHASE};
use cardwright_ir::value::EMPTY_LIST;
use indexmap::IndexMap;
use serde_json::Value as Json;

const BUILT_IN: [&str; 10] = [
    "enters",
    "leaves",
    "move",
    "tracker_change",
    "turn_start",
    "turn_end",
    "round_start",
    "round_end",
    "phase_start",
    "phase_end",
];

/// A game that has none of these words pays nothing for what they need.
const COSTLY_WORDS: [&str; 4] = ["extra_turn", "skip_turn", "has_abilities", "paid"];
/// An event's position in `Compiler::events` is also its id in the program.
pub struct EventDeclaration {
    /// Its own parameters, which follow `player`.
    pub params: Vec<(String, Type)>,
    /// The parameters that a replacement or a reaction may change. None if it cannot be replaced at all.
    pub changeable: Option<Vec<String>>,
}

impl Compiler<'_> {
    /// Finds what is listened for before anything is compiled. Rules may sit deep inside effects, which are decoded
    /// only when they are compiled, so this looks through the JSON.
    pub fn survey(&mut self, json: &Json) {
        let mut unseen = vec![json];
        while let Some(node) = unseen.pop() {
            match node {
                Json::Array(items) => unseen.extend(items),
                Json::String(text) => {
                    let is_in_it = |word: &&str| {
                        text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|it| it == *word)
                    };
                    self.mentioned.extend(COSTLY_WORDS.into_iter().filter(|word| text.contains(word)).filter(is_in_it));
                    for argument in text.split("this_turn(").skip(1) {
                        let event = argument
                            .trim_start()
                            .get(1..)
                            .and_then(|rest| rest.split(['\'', '"']).next())
                            .unwrap_or_default();
                        self.listened.insert(self.named_effect(event).map_or(event, |named| &named.id).to_owned());
                    }
                }
                Json::Object(entries) => {
                    let text = |key: &str| entries.get(key).and_then(Json::as_str);
                    for event in ["on", "instead_of", "react_to"].into_iter().filter_map(text) {
                        self.listened.insert(self.named_effect(event).map_or(event, |named| &named.id).to_owned());
                    }
                    match text("do").or(text("id")) {
                        Some("attach") => self.has_attachments = true,
                        Some("eliminate") => self.eliminates = true,
                        Some("end") => self.ends_early = true,
                        Some("create") => self.creates = true,
                        Some("set_visibility") => self.resighted.push(text("zone").unwrap_or_default().to_owned()),
                        _ => {}
                    }
                    self.ends_early |= entries.contains_key("ends") || text("repeat") == Some("until_ended_by_player");
                    self.modifies_behaviours |= text("modify") == Some("behaviours");
                    unseen.extend(entries.values());
                }
                _ => {}
            }
        }
    }

    /// Surveys the game, and declares its actions and reactions as events.
    pub fn survey_events(&mut self) {
        self.survey(&self.loaded.to_standalone_json());
        self.let_visibility_change();
        self.declare_has_abilities();
        let in_phases = all_phases(&self.definition.flow.phases).into_iter().flat_map(|phase| &phase.allowed_actions);
        self.action_ids.extend(in_phases.map(|action| action.id.value.clone()));
        for (_, rule) in self.all_rules() {
            self.action_ids.extend(rule.action.iter().map(|action| action.id.value.clone()));
            let Some(event) = &rule.react_to else { continue };
            if matches!(self.definition.flow.interrupt_rules, None | Some(InterruptRules::None)) {
                let hint = "give the flow \"interrupt_rules\": \"reactions\"";
                self.complain("not-enabled", event.span, "this is a reaction, but the game allows none", hint);
            }
            let key = self.named_effect(event).map_or(event, |named| &named.id).value.clone();
            if !self.reactions.contains_key(&key) {
                let menu = self.menu(Menu { span: self.here(), ..Menu::default() });
                self.reactions.insert(key.clone(), (menu, Vec::new()));
            }
            let named = rule.zones.iter().flat_map(|zones| zones.iter().map(|zone| zone.as_str()));
            let picked_from = rule.action.iter().filter_map(|action| action.from.as_ref()?.0.as_str());
            let zones = named.chain(picked_from).filter_map(|zone| self.zones.get(zone).copied());

            let hidden: Vec<ZoneId> = zones.filter(|&zone| !self.program.is_always_public(zone)).collect();
            self.reactions[&key].1.extend(hidden);
        }
    }

    /// Gives each menu of reactions its last action, to pass.
    pub fn close_reactions(&mut self) {
        for (event, (menu, _)) in self.reactions.clone() {
            let routine = Some(self.routine("passing".into(), 0, |_| ()).0);
            let words = |text: String| Some(Template::plain(text));
            let (description, log) = (Some("Do not react".into()), words("does not react".into()));
            let pass = self.program.actions.push_and_get_key(Action {
                name: "pass".into(),
                description,
                log,
                routine,
                ..Action::default()
            });
            self.program.menus[menu].actions.push(pass);
            self.program.menus[menu].prompt = words(format!("React to {}?", event.replace('_', " ")));
        }
    }

    pub fn menu(&mut self, menu: Menu) -> MenuId {
        self.program.menus.push_and_get_key(menu)
    }

    pub fn event_declaration(&self, event: EventId) -> &EventDeclaration {
        &self.events[event.index()]
    }

    fn declare_event(&mut self, key: &str, params: Vec<(String, Type)>, changeable: Option<Vec<String>>) -> EventId {
        self.events.get_index_of(key).map(EventId::new).unwrap_or_else(|| {
            self.events.insert(key.to_owned(), EventDeclaration { params, changeable });
            self.program.events.push_and_get_key(Event::default())
        })
    }

    /// Whether a name is one of our events, and not an author's effect or action.
    pub fn is_built_in_event(&self, name: &str) -> bool {
        BUILT_IN.contains(&name) && self.named_effect(name).is_none() && !self.action_ids.contains(name)
    }

    pub fn event(&mut self, name: &Name, tracker: Option<PropertyId>) -> Option<EventId> {
        self.note_word(name);
        let typed = |params: &[(&str, Type)]| {
            params.iter().map(|(name, ty)| ((*name).to_owned(), ty.clone())).collect::<Vec<_>>()
        };
        if let Some(named) = self.named_effect(name) {
            let params: Vec<_> = named
                .params
                .iter()
                .filter_map(|(name, param)| Some((name.value.clone(), self.param_type(name, param)?)))
                .collect();
            let all = names(params.iter().map(|(name, _)| name));
            return Some(self.declare_event(&named.id, params, Some(all)));
        }
        match (name.as_str(), tracker) {
            _ if self.action_ids.contains(name.as_str()) => Some(self.action_event(name)),
            ("enters" | "leaves" | "move", _) => {
                let params = typed(&[("card", Type::Card), ("from", Type::Zone(None)), ("to", Type::Zone(None))]);
                self.program.move_event = Some(self.declare_event(" move", params, Some(names(&["to"]))));
                self.program.move_event
            }
            ("tracker_change", Some(tracker)) => {
                let (who, ty) =
                    (self.holder_type(tracker).unwrap_or(Type::Nothing), self.program.properties[tracker].ty.clone());
                let params = typed(&[("who", who), ("amount", Type::Integer), ("old", ty)]);
                self.program.properties[tracker].event =
                    Some(self.declare_event(&format!(" {}", tracker.index()), params, Some(names(&["amount"]))));
                self.program.properties[tracker].event
            }
            ("tracker_change", None) => {
                self.error("missing-key", name.span, "it is not said which tracker changes", "add `tracker`")
            }
            ("phase_start" | "phase_end", _) => {
                Some(self.declare_event(name, typed(&[("phase", self.global(PHASE).ty)]), None))
            }
            (other, _) if BUILT_IN.contains(&other) => Some(self.declare_event(name, Vec::new(), None)),
            _ => {
                let effects = self
                    .definition
                    .schema
                    .effects
                    .iter()
                    .map(|named| &named.id)
                    .filter(|id| !id.starts_with("script:"));
                let known = [names(effects), names(&self.action_ids), names(&BUILT_IN)].concat();
                self.unknown(
                    "unknown-event",
                    "event",
                    name,
                    known,
                    "to listen for an effect, wrap it in a named effect with an id of its own",
                )
            }
        }
    }

    /// The list of an event's occurrences in this turn. The name of a tracker stands for its changes.
    pub fn history(&mut self, name: &Name) -> Option<Expr> {
        let is_event = self.named_effect(name).is_some() || self.action_ids.contains(name.as_str());
        let event = match (name.as_str(), self.find_tracker(name).filter(|_| !is_event)) {
            (_, Some(tracker)) => self.event(&Name::new("tracker_change".into(), name.span), Some(tracker))?,
            ("enters" | "leaves" | "tracker_change", _) if !is_event => {
                let hint = "ask for 'move' and test its `to` or `from`, or for a tracker by its id";
                return self.error("unknown-event", name.span, format!("`{name}` is not kept for the turn"), hint);
            }
            _ => self.event(name, None)?,
        };
        if self.program.move_event == Some(event) {
            self.program.zones.iter_mut().for_each(|zone| zone.announces = true);
        }
        let history = self.program.events[event].history.unwrap_or_else(|| {
            let history =
                self.add_tracker(&format!("this_turn('{name}')"), Type::Event(event).list(), Storage::Game, EMPTY_LIST);
            self.program.histories.push(history);
            history
        });
        self.program.events[event].history = Some(history);
        Some(self.global(history))
    }

    /// A field or tracker of a moved card, as it was.
    pub fn last_known(&mut self, event: Expr, name: &Name) -> Option<Expr> {
        let Some(id) = self.program.move_event.filter(|&id| event.ty == Type::Event(id)) else {
            return self.error(
                "unknown-property",
                name.span,
                "only an event in which a card moves has `was`",
                "read the card itself",
            );
        };
        let of_cards =
            self.trackers.iter().filter(|(_, id)| matches!(self.program.properties[**id].storage, Storage::Card(_)));
        let known: IndexMap<&String, &PropertyId> = self.fields.iter().chain(of_cards).collect();
        let Some(&&property) = known.get(&name.value) else {
            let known = names(known.keys());
            return self.unknown("unknown-property", "field or tracker of cards", name, known, "declare it first");
        };
        if !self.program.last_known.contains(&property) {
            self.program.last_known.push(property);
        }
        let offset = self.program.last_known.iter().position(|&known| known == property)?;
        let position = self.integer((EVENT_PLAYER + 1 + self.event_declaration(id).params.len() + offset) as i64);
        Some(event.then(Op::Index, [position], self.program.properties[property].ty.clone()))
    }

    fn action_event(&mut self, id: &str) -> EventId {
        self.declare_event(id, vec![("card".into(), Type::Card)], Some(Vec::new()))
    }

    fn event_entry(&self, slot: Slot, position: usize, ty: Type) -> Expr {
        self.local(slot, Type::Target.list()).then(Op::Index, [self.integer(position as i64)], ty)
    }

    /// A parameter's position in the event's list, and its type.
    pub fn event_param(&mut self, event: EventId, name: &Name) -> Option<(usize, Type)> {
        let params = &self.event_declaration(event).params;
        match params.iter().position(|(known, _)| *known == **name) {
            Some(position) => Some((EVENT_PLAYER + 1 + position, params[position].1.clone())),
            None if **name == "player" => Some((EVENT_PLAYER, Type::Player)),
            None => {
                let known = [names(params.iter().map(|(name, _)| name)), names(&["player"])].concat();
                self.unknown("unknown-property", "part of this event called", name, known, "use one of its parameters")
            }
        }
    }

    pub fn event_part(&mut self, slot: Slot, event: EventId, name: &Name) -> Option<Expr> {
        self.event_param(event, name).map(|(position, ty)| self.event_entry(slot, position, ty))
    }

    /// New values for an event's parameters, by position.
    pub fn event_changes(&mut self, event: EventId, changes: &IndexMap<Name, Expression>) -> Vec<(usize, Expr)> {
        let change = |(name, value): (&Name, &Expression)| {
            let (position, ty) = self.event_param(event, name)?;
            if !self.event_declaration(event).changeable.iter().flatten().any(|changeable| *changeable == **name) {
                return self.error(
                    "not-changeable",
                    name.span,
                    format!("the event's `{name}` cannot be changed"),
                    "cancel the event instead",
                );
            }
            Some((position, self.typed(value, &ty)?))
        };
        changes.iter().filter_map(change).collect()
    }

    /// `change`, or with no changes `cancel`.
    pub fn alter_event(&mut self, changes: Option<&IndexMap<Name, Expression>>) -> Option<()> {
        let Some(&Binding::Event(slot, event)) = self.bound("event").filter(|_| self.scope.in_reaction) else {
            let hint = "use it in a rule with `react_to`; a rule with `instead_of` has the key `change`, and else cancels by itself";
            return self.error("no-event", self.scope.site, "only a reaction can cancel or change an event", hint);
        };
        let changes =
            changes.map_or(vec![(EVENT_CANCELLED, self.truth(true))], |changes| self.event_changes(event, changes));
        let changes: Vec<(usize, Expr)> =
            changes.into_iter().map(|(position, value)| (position, self.hold(value))).collect();
        for (position, value) in changes {
            let value = self.operand(value);
            self.emit(Instr::StoreInEvent { event: slot, position, value });
        }
        Some(())
    }

    fn details(&self, values: &[Expr]) -> Expr {
        self.list_of([&[self.truth(false), self.me()], values].concat(), Type::Target)
    }

    /// Tells triggers of the start or end of a turn, round or phase.
    pub fn announce(&mut self, name: &str, values: &[Expr]) {
        if self.listened.contains(name) && self.is_built_in_event(name) {
            let Some(event) = self.event(&Name::new(name.to_owned(), self.scope.site), None) else { return };
            let details = self.operand(self.details(values));
            self.emit(Instr::Emit { event, details });
        }
    }

    /// Emits a named effect's or an action's body so that rules can replace it, react to it and be triggered by it. The
    /// body is given the values as they have been changed. Also gives a test of whether it was cancelled, if it can be.
    pub fn as_event<T>(
        &mut self,
        name: &Name,
        values: Vec<Expr>,
        body: impl FnOnce(&mut Self, Vec<Expr>) -> T,
    ) -> (T, Option<Expr>) {
        let event = self.listened.contains(name.as_str()).then(|| self.event(name, None)).flatten();
        let Some(event) = event else { return (body(self, values), None) };
        let slot = self.slot();
        self.store(slot, self.details(&values));
        self.emit(Instr::Replace { event, slot });
        let cancelled = self.event_entry(slot, EVENT_CANCELLED, Type::Bool);
        if let Some((menu, hidden_zones)) = self.reactions.get(name.as_str()).cloned() {
            let active = self.global(ACTIVE);
            let seats = self.round_the_table(active.clone(), 1);
            if let Some(others) = seats.and_then(|seats| self.filter(seats, |_, seat| Some(not(equal(seat, active))))) {
                let ask = |this: &mut Self| this.emit(Instr::AskReaction { menu, event: slot, hidden_zones });
                self.as_player(others, |this| this.only_if(Some(not(cancelled.clone())), ask));
            }
        }
        let result = self.only_if(Some(not(cancelled.clone())), |this| {
            let changed = (EVENT_PLAYER + 1..)
                .zip(values)
                .map(|(position, value)| this.hold(this.event_entry(slot, position, value.ty)));
            let changed = changed.collect();
            let start = this.position();
            let result = body(this, changed);
            this.program.events[event].moves_cards |= this.builder.routine.code[start..].iter().any(Instr::moves_cards);
            this.emit(Instr::Emit { event, details: cardwright_ir::instr::Operand::Local(slot) });
            result
        });
        (result, Some(cancelled))
    }
}
