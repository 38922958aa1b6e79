//! What one viewer may see. A view is built up from that, never copied from the state and stripped.

pub mod links;
pub mod motion;
pub mod offer;
pub mod scene;
mod unseen;

pub use unseen::UnseenView;

use crate::eval::Eval;
use crate::knowledge::Knowledge;
use crate::log::words;
use crate::{Ending, State, Viewer};
use cardwright_codegen::state::Stacked;
use cardwright_ir::expr::Type;
use cardwright_ir::ids::PropertyId;
use cardwright_ir::instr::{EVENT_PLAYER, ME, SELF};
use cardwright_ir::program::{BEHAVIOURS, OWNER, Spots, Storage, TYPE, var};
use cardwright_ir::value::{self, NONE, Place, Tag, Value, bits, index};
use serde::Serialize;

/// A game as one viewer sees it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct View {
    /// The viewer's seat, if they have one.
    pub seat: Option<usize>,
    /// The round, from 1.
    pub round: u32,
    /// The turn, from 1, counting every player's.
    pub turn: u32,
    /// The id of the innermost phase.
    pub phase: Option<String>,
    /// The seat whose turn it is.
    pub active: usize,
    /// The seats that must move now.
    pub deciders: Vec<usize>,
    /// The question of a choice that the viewer must answer.
    pub prompt: Option<String>,
    /// Each team's seats. Empty unless it is a team game.
    pub teams: Vec<Vec<usize>>,
    /// The seats that are out of the game.
    pub eliminated: Vec<usize>,
    /// The trackers of the game, players, teams and cells.
    pub trackers: Vec<TrackerView>,
    /// Every zone of every owner.
    pub zones: Vec<ZoneView>,
    /// The effects that wait on the stack, in words, the next to resolve first.
    pub stack: Vec<String>,
    /// How the game ended, if it has.
    pub ending: Option<Ending>,
}

/// Who has a zone or a tracker.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Holder {
    /// It is shared.
    Game,
    /// The player in this seat.
    Seat(usize),
    /// This team.
    Team(usize),
    /// A cell of the grid.
    Cell {
        /// The column, from 0.
        x: usize,
        /// The row, from 0.
        y: usize,
    },
}

/// One holder's tracker.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TrackerView {
    /// Its id.
    pub id: String,
    /// Its name for players.
    pub name: String,
    /// Whose it is.
    pub holder: Holder,
    /// Its value after modifiers, in words.
    pub value: String,
    /// That value, if it is a number.
    pub number: Option<i64>,
}

/// One of a card's fields or trackers.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PropertyView {
    /// Its id.
    pub id: String,
    /// Its name for players.
    pub name: String,
    /// Its value after modifiers, in words.
    pub value: String,
    /// That value, if it is a number.
    pub number: Option<i64>,
}

/// One holder's zone.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ZoneView {
    /// Its id.
    pub id: String,
    /// Its name for players.
    pub name: String,
    /// Whose it is.
    pub holder: Holder,
    /// The zone's `type`, a hint for drawing it.
    pub zone_type: Option<String>,
    /// The width and height, if it is a grid.
    pub grid: Option<(usize, usize)>,
    /// How many cards it holds, seen or not.
    pub count: usize,
    /// The cards that the viewer sees or remembers, top first.
    pub cards: Vec<CardView>,
    /// What the viewer can tell of the others.
    pub unseen: Vec<UnseenView>,
}

/// A card that the viewer sees or remembers.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CardView {
    /// Its id.
    pub id: String,
    /// Its name in the language asked for.
    pub name: String,
    /// The id of its type, if it has one.
    pub card_type: Option<String>,
    /// Its rules in the language asked for.
    pub rules_text: Option<String>,
    /// The seat that owns it.
    pub owner: Option<usize>,
    /// The column and row of its cell.
    pub cell: Option<(usize, usize)>,
    /// The number of its slot.
    pub slot: Option<usize>,
    /// How many cards lie above it, if it is remembered in a hidden stack.
    pub depth: Option<usize>,
    /// Its keywords.
    pub behaviours: Vec<String>,
    /// The fields that are shown on its face.
    pub fields: Vec<PropertyView>,
    /// Those of its trackers that are not as they began.
    pub trackers: Vec<PropertyView>,
}

fn holder(value: Value) -> Holder {
    let (x, y) = value::coordinates(value);
    match value {
        _ if Tag::Player.is(value) => Holder::Seat(index(value)),
        _ if Tag::Team.is(value) => Holder::Team(index(value)),
        _ if Tag::Cell.is(value) => Holder::Cell { x, y },
        _ => Holder::Game,
    }
}

pub(crate) struct ViewBuilder<'a> {
    pub eval: Eval<'a>,
    pub knowledge: Option<&'a Knowledge>,
    pub viewer: Viewer,
    pub language: &'a str,
}

impl ViewBuilder<'_> {
    pub fn view(&mut self) -> View {
        let (program, regs) = (self.eval.program, self.eval.core.regs);
        let seats = |seats: u32| bits(seats.into()).collect::<Vec<_>>();
        let trackers = self.readings().into_iter().map(|(property, subject, value)| {
            let PropertyView { id, name, value, number } = self.property(property, value);
            TrackerView { id, name, holder: holder(subject), value, number }
        });
        let trackers = trackers.collect();
        let vars = &self.eval.core.vars;
        View {
            seat: if let Viewer::Seat(seat) = self.viewer { Some(seat) } else { None },
            round: vars[var::ROUND] as u32,
            turn: vars[var::TURN] as u32,
            phase: (vars[var::PHASE] != NONE).then(|| self.eval.plain_name(vars[var::PHASE])),
            active: index(self.eval.active()),
            deciders: seats(regs.waiting),
            teams: (0..program.sides).filter(|_| program.has_teams).map(|side| seats(program.side(side))).collect(),
            eliminated: seats(regs.out),
            ending: self.eval.core.rest().ending.clone(),
            prompt: self.prompt().or_else(|| {
                let other = Some(regs.question.acts_for)
                    .filter(|&it| it != 0 && self.viewer.is_in(regs.waiting, program) && regs.waiting != 0)
                    .map(index)?;
                Some(format!("Your move, for Seat {other}"))
            }),
            stack: self.eval.core.stack.iter().rev().map(|item| self.waiting(item)).collect(),
            trackers,
            zones: (0..program.instances.len()).map(|instance| self.zone(instance)).collect(),
        }
    }

    /// The shown trackers of all but cards, each with its holder and value. Cells that are as they began are left out.
    fn readings(&mut self) -> Vec<(PropertyId, Value, Value)> {
        let (program, mut readings) = (self.eval.program, Vec::new());
        for (id, property) in program.properties.iter_enumerated().filter(|(_, property)| property.shown) {
            for subject in program.holders(property.storage) {
                let value = self.read(id, subject);
                if self.is_shown(id, subject) && (!Tag::Cell.is(subject) || value != property.initial) {
                    readings.push((id, subject, value));
                }
            }
        }
        readings
    }

    /// Whose an effect on the stack is, its card, and its targets.
    fn waiting(&self, item: &Stacked) -> String {
        let say = |value: Value| {
            self.say(self.knowledge, value, &if Tag::List.is(value) { Type::Target.list() } else { Type::Target })
        };
        let owner = say(self.eval.core.members(item.call.slots)[ME]);
        let source = if item.card == NONE { "an effect".to_owned() } else { say(item.card) };
        let targets = self.eval.core.members(item.targets).iter().filter(|&&target| target != NONE);
        let targets: String = targets.map(|&target| format!(" → {}", say(target))).collect();
        format!("{owner}: {source}{targets}")
    }

    fn prompt(&mut self) -> Option<String> {
        let (program, regs) = (self.eval.program, self.eval.core.regs);
        let is_asked = regs.waiting != 0 && self.viewer.is_in(regs.waiting, program);
        let prompt = program.menus.get(regs.question.menu).filter(|_| is_asked)?.prompt.as_ref()?;
        let mut parts = Vec::new();
        self.eval.fill_in(self.knowledge, prompt, &mut parts).ok()?;
        let prompt = words(program, &parts, self.viewer, self.language);
        Some(self.provocation().map_or(prompt.clone(), |provocation| format!("{prompt} ({provocation})")))
    }

    /// If the question is whether to react: who did what is reacted to, the card that did it, and the cards that it is
    /// done with or to.
    fn provocation(&self) -> Option<String> {
        let question = self.eval.core.regs.question;
        // Any other question with an event is that of a card's ability.
        if question.event == NONE || question.source != NONE {
            return None;
        }
        // A secret pick stays secret even from those who remember where that card is.
        let say = |value: Value| self.say(None, value, &Type::Target);
        let (&player, details) = self.eval.core.members(question.event).get(EVENT_PLAYER..)?.split_first()?;
        let source = self.eval.local(SELF);
        let cards = [source].into_iter().chain(details.iter().copied().filter(|&detail| detail != source));
        let cards: Vec<_> = cards.filter(|&value| Tag::Card.is(value)).map(say).collect();
        let player = (player != NONE).then(|| say(player));
        let told: Vec<_> = player.into_iter().chain((!cards.is_empty()).then(|| cards.join(", "))).collect();
        (!told.is_empty()).then(|| told.join(": "))
    }

    /// A broken modifier is reported when a rule reads the property. A view shows it unmodified.
    fn read(&mut self, property: PropertyId, subject: Value) -> Value {
        let declared = &self.eval.program.properties[property];
        if !declared.modifiers.is_empty() {
            self.eval.refuel();
            if let Ok(value) = self.eval.read(property, subject) {
                return value;
            }
        }
        self.eval.stored(declared.storage, subject).unwrap_or(declared.initial)
    }

    fn say(&self, knowledge: Option<&Knowledge>, value: Value, ty: &Type) -> String {
        self.eval.in_words(knowledge, value, ty, self.viewer, self.language)
    }

    fn property(&self, property: PropertyId, value: Value) -> PropertyView {
        let declared = &self.eval.program.properties[property];
        PropertyView {
            id: declared.id.clone(),
            name: declared.name.clone(),
            value: self.say(self.knowledge, value, &declared.ty),
            number: (declared.ty == Type::Integer && value != NONE).then_some(value),
        }
    }

    fn sees(&self, instance: usize) -> bool {
        self.viewer.is_in(self.eval.core.viewers(self.eval.program, instance), self.eval.program)
    }

    fn knows(&self, card: usize) -> bool {
        self.viewer.is_in(self.eval.viewers_of(self.knowledge, card), self.eval.program)
    }

    fn is_shown(&self, tracker: PropertyId, subject: Value) -> bool {
        let program = self.eval.program;
        program.properties[tracker].shown && self.viewer.is_in(self.eval.reader().readers(tracker, subject), program)
    }

    /// The text of a card in sight with the present values of the fields and trackers that it names, if it names any.
    fn live_text(&mut self, card: usize) -> Option<String> {
        let (program, subject) = (self.eval.program, Tag::Card.of(card));
        let written = program.kinds[usize::from(self.eval.core.cards[card].face)].live_text.as_ref()?;
        Some(program.fill_in_text(written.get(self.language)?, |id| {
            let may_read = self.viewer.is_in(self.eval.reader().readers(id, subject), program);
            let value = if may_read { self.read(id, subject) } else { program.properties[id].initial };
            self.property(id, value).value
        }))
    }

    /// The depths and numbers of a zone's cards that the viewer sees or remembers, in an order that is no secret.
    fn known_cards(&self, number: usize) -> Vec<(usize, usize)> {
        let program = self.eval.program;
        let core = &*self.eval.core;
        let mut known = Vec::from_iter(core.cards_in(Place::whole(number)).enumerate().filter(|it| self.knows(it.1)));
        if !self.sees(number) && !program.zones[program.instances[number].zone].positional {
            known.sort_by_key(|&(_, card)| core.cards[card].kind);
        }
        known
    }

    fn zone(&mut self, number: usize) -> ZoneView {
        let program = self.eval.program;
        let instance = &program.instances[number];
        let zone = &program.zones[instance.zone];
        let in_sight = self.sees(number);
        let cards = self.known_cards(number).into_iter().map(|(depth, card)| match in_sight {
            true => self.card(card),
            false => CardView { depth: zone.positional.then_some(depth), ..self.remembered(card) },
        });
        ZoneView {
            cards: cards.collect(),
            unseen: self.unseen_cards(number),
            id: zone.id.clone(),
            name: zone.name.clone(),
            holder: holder(instance.holder),
            zone_type: zone.display.clone(),
            grid: if let Spots::Grid(width, height) = zone.spots { Some((width, height)) } else { None },
            count: self.eval.core.piles[number].len as usize,
        }
    }

    /// What is printed on a card and where it is, without what has happened to it.
    fn remembered(&mut self, card: usize) -> CardView {
        let cardwright_codegen::state::Card { kind, .. } = self.eval.core.cards[card];
        self.face(card, kind.into(), |onlooker, property| match onlooker.eval.program.properties[property].storage {
            Storage::Field(column) => onlooker.eval.program.fields[column][kind as usize],
            _ => NONE,
        })
    }

    fn card(&mut self, card: usize) -> CardView {
        let subject = Tag::Card.of(card);
        let face = self.eval.core.cards[card].face;
        let mut view = self.face(card, face.into(), |onlooker, property| onlooker.read(property, subject));
        view.rules_text = self.live_text(card).or(view.rules_text);
        for (id, property) in self.eval.program.properties.iter_enumerated() {
            if let Storage::Card(_) = property.storage
                && self.is_shown(id, subject)
                && let value = self.read(id, subject)
                && value != property.initial
            {
                view.trackers.push(self.property(id, value));
            }
        }
        view
    }

    fn face(&mut self, card: usize, face: usize, mut read: impl FnMut(&mut Self, PropertyId) -> Value) -> CardView {
        let program = self.eval.program;
        let cardwright_codegen::state::Card { kind, place, .. } = self.eval.core.cards[card];
        let id = &program.symbols[kind as usize];
        let named = if program.kinds[kind as usize].back == Some(face as u16) { face } else { kind.into() };
        let behaviours = match program.properties[BEHAVIOURS].ty {
            Type::SymbolSet(domain) => bits(read(self, BEHAVIOURS) as u64)
                .map(|n| program.symbols[program.domains[domain].values[n]].clone())
                .collect(),
            _ => Vec::new(),
        };
        let fields = program.kinds[face].shown_fields.iter().map(|&field| {
            let value = read(self, field);
            self.property(field, value)
        });
        let fields = fields.collect();
        let (owner, card_type, cell) = (read(self, OWNER), read(self, TYPE), self.eval.reader().cell_of(card));
        CardView {
            id: id.clone(),
            name: program.kinds[named].name.get(self.language).unwrap_or(&program.symbols[named]).to_owned(),
            card_type: (card_type != NONE).then(|| self.eval.plain_name(card_type)),
            rules_text: program.kinds[face].text.get(self.language).map(str::to_owned),
            owner: (owner != NONE).then_some(index(owner)),
            cell: (cell != NONE).then_some(value::coordinates(cell)),
            slot: matches!(program.zone_at(place).spots, Spots::Slots(_)).then_some(place.spot.into()),
            depth: None,
            behaviours,
            fields,
            trackers: Vec::new(),
        }
    }
}

impl State {
    pub fn view(&self, viewer: Viewer, language: &str) -> View {
        let (eval, knowledge) = self.as_seen_by(viewer);
        ViewBuilder { eval, knowledge, viewer, language }.view()
    }

    /// The game to build a view from. Only a planner sees their secret turn being tried out.
    pub(crate) fn as_seen_by(&self, viewer: Viewer) -> (Eval<'_>, Option<&Knowledge>) {
        let (plans, knowledge) = (&self.core.rest.plans, self.knowledge.as_deref());
        let mut eval = Eval::look(&self.program, &self.core).expect("there is memory for a game that has been started");
        if !plans.is_open() || viewer.is_in(1 << plans.planner, &self.program) {
            return (eval, knowledge);
        }
        eval.roll_back();
        (eval, knowledge.map(Knowledge::before_plans))
    }
}
