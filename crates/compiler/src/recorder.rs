//! Tells an editor what each name in a game resolves to, and what could stand at the cursor.
//!
//! To learn the latter, the editor puts [`CURSOR`] there. It is an unknown name like any other, and the candidates for
//! its did-you-mean are the answer.

mod glossary;

use crate::check::Origin;
use crate::context::{Compiler, names};
use crate::syntax::{Lexeme, lexemes};
use crate::{Probe, Settings, StrategyRule};
use cardwright_format::{Fault, Loaded, Name, Sources, Span};
use cardwright_ir::expr::{Expr, Type};
use cardwright_ir::ids::{DomainId, PropertyId};
use cardwright_ir::program::{BEHAVIOURS, KINDS, TYPE};
use indexmap::{IndexMap, IndexSet};
use std::collections::BTreeMap;

/// A name that no game has, and that is a word in expressions and in scripts.
pub const CURSOR: &str = "cardwright_cursor";

/// What a name can stand for.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Kind {
    Zone,
    Tracker,
    Field,
    Param,
    Table,
    Def,
    Effect,
    /// A parameter of the named effect with this id.
    EffectParam(String),
    Action,
    Phase,
    Card,
    Deck,
    Type,
    Subtype,
    Behaviour,
    Ability,
    /// One of the values of the field or tracker with this id.
    Value(String),
    /// A pick, a `let`, a parameter or `it`.
    Local,
    BuiltIn,
    /// A built-in effect.
    Verb,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Entity {
    pub kind: Kind,
    pub name: String,
}

impl Entity {
    pub fn new(kind: Kind, name: &str) -> Self {
        Self { kind, name: name.to_owned() }
    }
}

/// What a game says of something that it declares.
#[derive(Debug, Clone, Default)]
pub struct Declared {
    /// The id, or the key that holds it.
    pub span: Span,
    /// Its type, or its parameters.
    pub detail: Option<String>,
    pub description: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Reference {
    pub entity: Entity,
    /// The type of its value here, in words.
    pub ty: Option<String>,
}

/// What the compiler found in one [`Part`].
#[derive(Debug, Default)]
pub struct Index {
    /// The game's, whatever the part.
    pub declared: IndexMap<Entity, Declared>,
    /// By the place of the name itself, with no quotes.
    pub references: BTreeMap<Span, Reference>,
    /// The words and marks of expressions that are no names.
    pub lexemes: BTreeMap<Span, Lexeme>,
    /// What could stand at [`CURSOR`].
    pub candidates: IndexSet<Entity>,
    pub faults: Vec<Fault>,
}

/// What to index. Places are in the sources that come with it, or else in the game's.
pub enum Part<'a> {
    Game,
    Record(&'a [Probe<'a>], &'a Sources),
    Strategy(&'a [StrategyRule<'a>], &'a Sources),
}

/// Compiles with the default settings, as far as any faults allow.
pub fn index(loaded: &Loaded, part: &Part<'_>) -> Index {
    let Some(definition) = &loaded.definition else { return Index::default() };
    let mut compiler = Compiler::new(definition, loaded);
    compiler.index = matches!(part, Part::Game).then(Index::default);
    if let Part::Record(probes, _) = *part {
        compiler.survey_probes(probes);
    }
    if compiler.game(&Settings::default()).is_err() {
        return Index::default();
    }
    compiler.index.get_or_insert_default();
    let mut faults = Vec::new();
    match *part {
        Part::Game => {
            compiler.check_unused();
            compiler.note_plain_names();
        }
        Part::Record(probes, sources) => {
            compiler.probe_sources = Some(sources);
            faults.extend(probes.iter().filter_map(|probe| compiler.probe(probe).err()).flatten());
        }
        Part::Strategy(rules, sources) => {
            (compiler.probe_sources, compiler.faults) = (Some(sources), Vec::new());
            for rule in rules {
                compiler.strategy_rule(rule);
            }
            faults = crate::in_order(std::mem::take(&mut compiler.faults));
        }
    }
    Index { declared: compiler.glossary(), faults, ..compiler.index.take().unwrap_or_default() }
}

/// The hooks. Each does nothing unless an index is being made.
impl Compiler<'_> {
    /// The first meaning of a place is kept: a def's body is compiled at each use.
    fn note(&mut self, name: &Name, kind: impl FnOnce(&Self) -> Option<Kind>) {
        let Some(span) = self.index.as_ref().and_then(|_| self.place_of_name(name)) else { return };
        if let Some((kind, index)) = kind(self).zip(self.index.as_mut()) {
            index.references.entry(span).or_insert_with(|| Reference { entity: Entity::new(kind, name), ty: None });
        }
    }

    /// Where the name is written, if it is. A name in a catalog has the span of whatever led to it.
    fn place_of_name(&self, name: &Name) -> Option<Span> {
        let sources = self.sources_of(name.span).filter(|_| !name.is_empty())?;
        let (span, written) = (sources.real(name.span), sources.written(name.span));
        if written == **name {
            return Some(span);
        }
        let is_in_catalog = self.scope.inlining.last().is_some_and(|inner| self.is_builtin(inner));
        if is_in_catalog || self.probe_sources.is_none() && span == self.game_span() {
            return None;
        }
        // It may be part of a longer text, as in "tracker:gold", and its letters may be escaped.
        let text = unescaped(written);
        let is_whole = |at: &usize| {
            let neighbours = [text[..*at].chars().next_back(), text[at + name.len()..].chars().next()];
            !neighbours.into_iter().flatten().any(char::is_alphanumeric)
        };
        let at = text.match_indices(name.as_str()).map(|(at, _)| at).find(is_whole)?;
        Some(match text == written {
            true => Span::new(span.file, span.start as usize + at..span.start as usize + at + name.len()),
            false if written.starts_with('"') => sources.within(span, at.checked_sub(1)?..at - 1 + name.len()),
            false => span,
        })
    }

    /// A name of a kind that its place decides.
    pub fn note_as(&mut self, kind: Kind, name: &Name) {
        self.note(name, |_| Some(kind));
    }

    /// A name that stands alone in an expression.
    pub fn note_use(&mut self, name: &Name) {
        self.note(name, |this| this.is_name(name).then(|| this.kind_of(name)));
    }

    /// A name after a dot, or that of a function.
    pub fn note_member(&mut self, name: &Name, receiver: &Type) {
        self.note(name, |this| Some(this.kind_of_member(name, receiver)));
    }

    pub fn note_tracker(&mut self, name: &Name) {
        self.note(name, |this| Some(if this.bound(name).is_some() { Kind::Local } else { Kind::Tracker }));
    }

    pub fn note_symbol(&mut self, domain: DomainId, name: &Name) {
        self.note(name, |this| Some(this.kind_of_symbol(domain)));
        if self.index.is_some() && **name == CURSOR {
            let values = self.program.domains[domain].values.iter().map(|&symbol| &self.program.symbols[symbol]);
            self.offer(name, &names(values), |this, _| this.kind_of_symbol(domain));
        }
    }

    pub fn note_verb(&mut self, name: &Name) {
        self.note(name, |this| Some(if this.named_effect(name).is_some() { Kind::Effect } else { Kind::Verb }));
    }

    /// An event, or another name whose kind only the name itself tells.
    pub fn note_word(&mut self, name: &Name) {
        self.note(name, |this| Some(this.kind_of_word(name)));
    }

    /// The type of the name that this span holds.
    pub fn note_type(&mut self, span: Span, value: &Expr) {
        let Some(sources) = self.index.as_ref().and_then(|_| self.sources_of(span)) else { return };
        let is_in_catalog = self.scope.inlining.last().is_some_and(|inner| self.is_builtin(inner));
        let Some(index) = self.index.as_mut().filter(|_| !is_in_catalog) else { return };
        let span = sources.real(span);
        let first = index.references.range_mut(Span { end: span.start, ..span }..).next();
        if let Some((_, reference)) = first.filter(|(at, _)| at.file == span.file && at.end <= span.end) {
            reference.ty.get_or_insert_with(|| value.ty.describe());
        }
    }

    pub fn note_expression(&mut self, text: &str, origin: Origin) {
        let Some(sources) = self.index.as_ref().and_then(|_| self.sources_of(origin.string)) else { return };
        // A pattern's logic is made of pieces from several places.
        if sources.real(origin.string) == origin.string {
            let placed = Vec::from_iter(lexemes(text).map(|(range, lexeme)| (self.span_of(origin, &range), lexeme)));
            self.index.get_or_insert_default().lexemes.extend(placed);
        }
    }

    /// A script has no types, so the name alone must tell what it is.
    pub fn note_script_name(&mut self, name: &Name, is_call: bool) {
        self.note(name, |this| {
            Some(match this.kind_of(name) {
                _ if is_call && this.named_effect(name).is_some() => Kind::Effect,
                Kind::BuiltIn if this.fields.contains_key(name.as_str()) => Kind::Field,
                kind => kind,
            })
        });
    }

    /// A script names trackers, zones and cards in strings.
    pub fn note_script_strings(&mut self, code: &[Name]) {
        for string in code.iter().filter(|_| self.index.is_some()).collect::<Vec<_>>() {
            let literals = string.split(['"', '`']).skip(1).step_by(2);
            for word in literals.flat_map(|literal| literal.split('.')) {
                let origin = Origin { string: string.span, offset: word.as_ptr() as usize - string.as_ptr() as usize };
                let name = Name::new(word.to_owned(), self.span_of(origin, &(0..word.len())));
                let kinds = |this: &Self| match this.kind_of(word) {
                    kind @ (Kind::Tracker | Kind::Zone) => Some(kind),
                    _ => Some(this.kind_of_any_symbol(word)?).filter(|kind| !matches!(kind, Kind::Value(_))),
                };
                self.note(&name, kinds);
            }
        }
    }

    /// Any name in scope could stand here.
    pub fn offer_names(&mut self, name: &str) {
        if self.index.is_some() && name == CURSOR {
            let mut known = self.known_names();
            known.retain(|name| name != "self" || self.scope.has_self);
            self.offer(name, &known, Self::kind_of);
        }
    }

    pub fn offer_members(&mut self, name: &str, known: &[String], receiver: &Type) {
        self.offer(name, known, |this, member| this.kind_of_member(member, receiver));
    }

    /// The candidates of any other did-you-mean.
    pub fn offer_words(&mut self, code: &str, name: &str, known: &[String]) {
        self.offer(name, known, |this, word| match code {
            "unknown-zone" | "unknown-tracker" => this.kind_of(word),
            "unknown-effect" if this.named_effect(word).is_some() => Kind::Effect,
            "unknown-effect" => Kind::Verb,
            "unknown-field" => Kind::Field,
            "unknown-deck" => Kind::Deck,
            "unknown-subtype" => Kind::Subtype,
            "unknown-ability" => Kind::Ability,
            "unknown-action" => Kind::Action,
            "unknown-key" => Kind::Local,
            _ => this.kind_of_word(word),
        });
    }

    /// The first kind that is offered for a word is kept.
    fn offer(&mut self, name: &str, known: &[String], kind: impl Fn(&Self, &str) -> Kind) {
        let Some(mut index) = self.index.take_if(|_| name == CURSOR) else { return };
        let offered = IndexSet::<String>::from_iter(index.candidates.iter().map(|entity| entity.name.clone()));
        let is_new = |word: &&String| **word != CURSOR && !offered.contains(*word);
        let entities = known.iter().filter(is_new).map(|word| Entity::new(kind(self, word), word));
        // Local names that begin with a digit are the compiler's own, for a script's arguments.
        index.candidates.extend(entities.filter(|it| it.kind != Kind::Local || crate::syntax::is_name(&it.name)));
        self.index = Some(index);
    }

    fn kind_of(&self, name: &str) -> Kind {
        match name {
            _ if self.bound(name).is_some() => Kind::Local,
            _ if self.definition.params.contains_key(name) => Kind::Param,
            _ if self.constants.contains_key(name) => Kind::Table,
            _ if self.trackers.contains_key(name) && name != "owner" => Kind::Tracker,
            _ if self.zones.contains_key(name) => Kind::Zone,
            _ if self.defs.contains_key(name) => Kind::Def,
            _ if self.roles.contains_key(name) => Kind::Tracker,
            _ => Kind::BuiltIn,
        }
    }

    fn kind_of_member(&self, name: &str, receiver: &Type) -> Kind {
        let value = Expr::leaf(cardwright_ir::expr::Op::Temp(0), receiver.clone(), self.here());
        let is_card = matches!(receiver, Type::Card | Type::Target | Type::Symbol(_));
        match self.property(&value, name).map(|property| property.ty) {
            Some(_) if is_card && self.fields.contains_key(name) => Kind::Field,
            Some(_) if name == "owner" => Kind::BuiltIn,
            Some(_) if self.find_tracker(name).is_none() => Kind::Zone,
            Some(_) if self.bound(name).is_some() && !self.trackers.contains_key(name) => Kind::Local,
            Some(_) => Kind::Tracker,
            None if self.defs.get(name).is_some_and(|def| !def.params.is_empty()) => Kind::Def,
            None => match *receiver {
                Type::Event(event) => match self.events.get_index(event.index()) {
                    Some((id, _)) if name != "player" && self.named_effect(id).is_some() => {
                        Kind::EffectParam(id.clone())
                    }
                    _ => Kind::Local,
                },
                _ => Kind::BuiltIn,
            },
        }
    }

    fn kind_of_symbol(&self, domain: DomainId) -> Kind {
        let is_of = |field: PropertyId| {
            let ty = self.program.properties.get(field).map(|property| &property.ty);
            matches!(ty, Some(&(Type::Symbol(Some(its)) | Type::SymbolSet(its))) if its == domain)
        };
        match domain {
            KINDS => Kind::Card,
            _ if domain == self.phase_domain => Kind::Phase,
            _ if domain == self.zone_domain => Kind::Zone,
            _ if is_of(TYPE) => Kind::Type,
            _ if is_of(BEHAVIOURS) => Kind::Behaviour,
            _ => Kind::Value(self.program.domains[domain].name.clone()),
        }
    }

    fn kind_of_any_symbol(&self, word: &str) -> Option<Kind> {
        let domain = self.program.domains.keys().find(|&domain| self.position_in(domain, word).is_some())?;
        Some(self.kind_of_symbol(domain))
    }

    fn kind_of_word(&self, word: &str) -> Kind {
        match self.kind_of(word) {
            _ if self.named_effect(word).is_some() => Kind::Effect,
            _ if self.action_ids.contains(word) => Kind::Action,
            _ if self.fields.contains_key(word) => Kind::Field,
            Kind::BuiltIn if cardwright_format::definition::Verb::names().contains(&word) => Kind::Verb,
            Kind::BuiltIn => self.kind_of_any_symbol(word).unwrap_or(Kind::BuiltIn),
            kind => kind,
        }
    }
}

/// Part of a JSON text with its escapes read, and any outer quotes kept.
fn unescaped(written: &str) -> std::borrow::Cow<'_, str> {
    let is_quoted = written.starts_with('"');
    let read = || match is_quoted {
        true => serde_json::from_str::<String>(written).map(|text| format!("\"{text}\"")),
        false => serde_json::from_str(&format!("\"{written}\"")),
    };
    written.contains('\\').then(read).and_then(Result::ok).map_or(written.into(), Into::into)
}
