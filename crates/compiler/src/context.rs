//! The compiler's state: what has been declared, what is in scope, and the faults so far.
//!
//! A function that gives `None` has reported why, or follows from a fault that was reported before.

mod budget;

use crate::Settings;
use crate::declare::CardDeclaration;
use crate::emit::Builder;
use crate::events::EventDeclaration;
use cardwright_format::definition::{Definition, Period};
use cardwright_format::{Expression, Fault, Loaded, Name, Sources, Span};
use cardwright_ir::Program;
use cardwright_ir::expr::{Expr, Op, Type};
use cardwright_ir::ids::{ActionId, DomainId, EventId, MenuId, PropertyId, ZoneId};
use cardwright_ir::instr::{ME, Sight, Slot};
use cardwright_ir::program::{Domain, OWNER, Property};
use cardwright_ir::value::{Tag, Value};
use cardwright_mana::Palette;
use indexmap::{IndexMap, IndexSet};

pub use budget::{TEXT_UNIT, VALUE_UNIT};

#[derive(Debug, Clone)]
pub enum Binding {
    Value(Expr),
    Tracker(PropertyId),
    /// The event in a slot.
    Event(Slot, EventId),
    /// Its declaration has a fault, so its uses report nothing more.
    Broken,
}

pub struct Def<'a> {
    pub params: Vec<String>,
    pub body: &'a Expression,
}

/// What the code being compiled can name, and how it came to be compiled.
#[derive(Clone)]
pub struct Scope {
    pub names: Vec<(String, Binding)>,
    pub me: Expr,
    pub has_self: bool,
    /// The number of temps in use.
    pub temps: usize,
    /// Whether this is a card's own text, which `effects_enabled` limits.
    pub on_card: bool,
    /// The kind whose own text this is.
    pub kind: Option<usize>,
    pub in_reaction: bool,
    /// The nearest place in the author's own files. A fault in a catalog is reported there.
    pub site: Span,
    /// The defs and named effects being written out, outermost first.
    pub inlining: Vec<String>,
    /// The author's call of the outermost def with parameters that is being written out.
    pub call: Option<Span>,
}

pub struct Compiler<'a> {
    pub definition: &'a Definition,
    pub loaded: &'a Loaded,
    pub probe_sources: Option<&'a Sources>,
    pub program: Program,
    pub faults: Vec<Fault>,
    pub scope: Scope,
    pub builder: Builder,
    pub budget: budget::Budget,
    /// Only for an editor.
    pub index: Option<crate::recorder::Index>,

    symbols: IndexSet<String>,
    goals: IndexSet<String>,
    pub cards: Vec<CardDeclaration<'a>>,
    /// Params and tables.
    pub constants: IndexMap<String, Binding>,
    /// By the table's position in the program.
    pub table_keys: Vec<Vec<Name>>,
    pub defs: IndexMap<String, Def<'a>>,
    pub fields: IndexMap<String, PropertyId>,
    pub cost_field: PropertyId,
    /// Also by any id that they replace.
    pub trackers: IndexMap<String, PropertyId>,
    pub roles: IndexMap<&'static str, PropertyId>,
    pub zones: IndexMap<String, ZoneId>,
    pub phase_domain: DomainId,
    pub zone_domain: DomainId,
    /// The constant lists `all_cards`, `card_ids`, `seats`, `teams` and `cells`, by name.
    pub lists: IndexMap<&'static str, Expr>,

    /// Ability slots, each with the field that says whether a card has it.
    pub ability_slots: IndexMap<String, PropertyId>,
    pub used_ability_slots: IndexMap<String, Span>,
    /// The defs and named effects that have been compiled at least once.
    pub used: IndexSet<String>,
    pub events: IndexMap<String, EventDeclaration>,
    /// The events that any rule names, found beforehand, since a game pays nothing for the others.
    pub listened: IndexSet<String>,
    pub has_attachments: bool,
    pub eliminates: bool,
    /// Whether any effect or action ends a phase, turn or round early.
    pub ends_early: bool,
    pub creates: bool,
    /// Which of the words that call for machinery of their own are in the definition.
    pub mentioned: IndexSet<&'static str>,
    /// The words by which effects name the zones whose visibility they set.
    pub resighted: Vec<String>,
    /// Trackers of the compiler's own that are made when they are first needed, by name.
    pub bookkeeping: IndexMap<&'static str, PropertyId>,
    pub modifies_behaviours: bool,
    pub action_ids: IndexSet<String>,
    /// By event: the menu of reactions to it, and the hidden zones that they are used from.
    pub reactions: IndexMap<String, (MenuId, Vec<ZoneId>)>,
    /// The actions of rules, with the phases that they are limited to.
    pub rule_actions: Vec<(ActionId, Option<Vec<Value>>)>,
    /// The counters of limited actions.
    pub limits: Vec<(ActionId, Period, PropertyId)>,
    /// Set by an action that lets its player act again.
    pub again: Option<PropertyId>,
    /// Set by passing priority.
    pub passed: Option<PropertyId>,
    /// The fields that give a card's other face, whether it is declared a token, and the list of what it can create.
    pub back_field: PropertyId,
    pub token_field: PropertyId,
    pub creates_field: PropertyId,
    pub palette: Palette,
    /// Colourless, and then the colours of mana, in the order of their bits.
    pub colour_domain: DomainId,
}

impl<'a> Compiler<'a> {
    pub fn new(definition: &'a Definition, loaded: &'a Loaded) -> Compiler<'a> {
        Compiler {
            definition,
            loaded,
            probe_sources: None,
            program: Program::default(),
            faults: Vec::new(),
            scope: Scope::new(Span::default()),
            builder: Builder::default(),
            budget: budget::Budget::default(),
            index: None,
            symbols: IndexSet::new(),
            goals: IndexSet::new(),
            cards: Vec::new(),
            constants: IndexMap::new(),
            table_keys: Vec::new(),
            defs: IndexMap::new(),
            fields: IndexMap::new(),
            cost_field: PropertyId::default(),
            trackers: IndexMap::new(),
            roles: IndexMap::new(),
            zones: IndexMap::new(),
            phase_domain: DomainId::default(),
            zone_domain: DomainId::default(),
            lists: IndexMap::new(),
            ability_slots: IndexMap::new(),
            used_ability_slots: IndexMap::new(),
            used: IndexSet::new(),
            events: IndexMap::new(),
            listened: IndexSet::new(),
            has_attachments: false,
            eliminates: false,
            ends_early: false,
            creates: false,
            mentioned: IndexSet::new(),
            resighted: Vec::new(),
            bookkeeping: IndexMap::new(),
            modifies_behaviours: false,
            action_ids: IndexSet::new(),
            reactions: IndexMap::new(),
            rule_actions: Vec::new(),
            limits: Vec::new(),
            again: None,
            passed: None,
            back_field: PropertyId::default(),
            token_field: PropertyId::default(),
            creates_field: PropertyId::default(),
            palette: Palette::declared(&[]),
            colour_domain: DomainId::default(),
        }
    }

    /// Compiles everything. The error is a fault in the settings, unless there are errors in `faults`.
    pub fn game(&mut self, settings: &Settings) -> Result<(), String> {
        self.declare(settings)?;
        self.play();
        self.check_budget()
    }

    /// Compiles what happens, once everything is declared.
    pub fn play(&mut self) {
        self.survey_events();
        self.fill_in_texts();
        self.mana_sources();
        self.abilities();
        self.refills();
        let first = self.program.watchers.len();
        self.rules();
        self.program.state_rules = first..self.program.watchers.len();
        self.flow();
        if self.budget.is_spent() {
            return;
        }
        self.close_reactions();
        self.order_replacements();
        self.order_triggers();
        self.advise_bots();
    }

    pub fn finish(mut self, optimised: bool) -> Program {
        self.note_events_and_abilities();
        let is_hidden = |it: &Property| !it.shown || it.visibility != Sight::Public;

        let hidden = self.trackers.values().filter(|&&tracker| is_hidden(&self.program.properties[tracker]));
        let hidden: Vec<PropertyId> = hidden.copied().collect();
        let open_lists = self.definition.content.open_deck_lists;
        let concealed: Vec<PropertyId> = hidden.iter().copied().filter(|&tracker| tracker != OWNER).collect();
        crate::secrecy::hide_picks(&mut self.program, &concealed);
        crate::secrecy::mark_secrets(&mut self.program, &hidden, open_lists);
        if optimised {
            crate::optimise::optimise(&mut self.program);
        }
        crate::optimise::derive_reads(&mut self.program, optimised);
        let watched = self.program.watched;
        self.program
            .routines
            .iter_mut()
            .filter(|_| optimised)
            .for_each(|routine| crate::peephole::drop_idle_settles(routine, watched));
        crate::secrecy::find_doubts(&mut self.program, &concealed, open_lists);
        self.program
    }

    /// The files that the text being compiled stands in, or None if faults must be shown at the site instead.
    pub fn sources_of(&self, span: Span) -> Option<&'a Sources> {
        match self.probe_sources {
            Some(sources) => self.scope.inlining.is_empty().then_some(sources),
            None => (!self.loaded.sources.is_builtin(span)).then_some(&self.loaded.sources),
        }
    }

    /// Where to show something that stands here.
    pub fn place(&self, span: Span) -> Span {
        if self.sources_of(span).is_some() { span } else { self.scope.site }
    }

    pub fn visit(&mut self, span: Span) {
        self.scope.site = self.place(span);
    }

    /// The current site, as the engine holds it.
    pub fn here(&self) -> cardwright_engine::Span {
        engine_span(self.scope.site)
    }

    pub fn report<T>(&mut self, mut fault: Fault) -> Option<T> {
        fault.span = self.place(fault.span);
        let from_catalog = self.scope.inlining.iter().rev().take_while(|name| self.is_builtin(name));
        if let Some(name) = from_catalog.last() {
            fault.message += &format!(" (in the built-in `{}`)", name.trim_start_matches("script:"));
        }
        if let Some(call) = self.scope.call.filter(|&call| call != fault.span && self.probe_sources.is_none())
            && matches!(fault.code, "wrong-type" | "unknown-property")
        {
            let (sources, hint) = (&self.loaded.sources, fault.hint.take().unwrap_or_default());
            let ((file, line), written) = (sources.place(call), sources.written(call));
            let file = file.rsplit('/').next().unwrap_or_default();
            fault.hint = Some(format!("{hint}. The values come from `{written}`, at line {line} of {file}"));
        }
        if !self.budget.is_spent() {
            self.budget.errors += usize::from(fault.is_error());
            self.faults.push(fault);
        }
        None
    }

    pub fn is_builtin(&self, name: &str) -> bool {
        let effect = self.definition.schema.effects.iter().find(|effect| *effect.id == name);
        let span = self.defs.get(name).map(|def| def.body.span()).or_else(|| Some(effect?.effect.first()?.span));
        span.is_some_and(|span| self.loaded.sources.is_builtin(span))
    }

    pub fn error<T>(
        &mut self,
        code: &'static str,
        span: Span,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Option<T> {
        self.report(Fault::error(code, span, message).hint(hint))
    }

    /// As `error`, where compiling goes on regardless.
    pub fn complain(&mut self, code: &'static str, span: Span, message: impl Into<String>, hint: impl Into<String>) {
        self.error::<()>(code, span, message, hint);
    }

    /// Reports that there is no such thing, with a did-you-mean or else the remedy.
    pub fn unknown<T>(
        &mut self,
        code: &'static str,
        what: &str,
        name: &Name,
        known: Vec<String>,
        remedy: &str,
    ) -> Option<T> {
        self.offer_words(code, name, &known);
        // A search through many names takes as long as several errors.
        let searches = known.len() / 500;
        let mut fault = Fault::error(code, name.span, format!("there is no {what} `{name}`")).suggest(name, known);
        fault.hint = match fault.hint {
            Some(hint) if hint.starts_with("did you mean") => Some(hint),
            Some(hint) => Some(format!("{remedy}; {hint}")),
            None => Some(remedy.to_owned()),
        };
        self.report::<()>(fault);
        self.budget.errors += searches;
        None
    }

    /// Runs something whose names and temps end with it.
    pub fn scoped<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let (names, temps, site) = (self.scope.names.len(), self.scope.temps, self.scope.site);
        let result = run(self);
        self.scope.names.truncate(names);
        (self.scope.temps, self.scope.site) = (temps, site);
        result
    }

    pub fn in_scope<T>(&mut self, scope: Scope, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = run(self);
        self.scope = outer;
        result
    }

    /// Writes out a def or a named effect, which sees its parameters but not the names around its use.
    pub fn inline<T>(
        &mut self,
        name: &str,
        params: Vec<(String, Binding)>,
        run: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        if self.scope.inlining.iter().any(|outer| outer == name) {
            let hint = "repeat with `repeat`, `for_each` or a function on a list instead";
            return self.error("recursion", self.scope.site, format!("`{name}` uses itself"), hint);
        }
        self.grow(2 + self.scope.inlining.len() / 2)?;
        self.used.insert(name.to_owned());
        params.iter().for_each(|(param, binding)| self.note_name(param, binding));
        let names = std::mem::take(&mut self.scope.names);
        let mut scope = Scope { names: params, on_card: false, ..self.scope.clone() };
        self.scope.names = names;
        scope.inlining.push(name.to_owned());
        self.in_scope(scope, run)
    }

    pub fn bind(&mut self, name: &str, value: Option<Expr>) {
        let binding = value.map_or(Binding::Broken, Binding::Value);
        self.note_name(name, &binding);
        self.scope.names.push((name.to_owned(), binding));
    }

    pub fn bound(&self, name: &str) -> Option<&Binding> {
        self.scope.names.iter().rev().find(|(known, _)| known == name).map(|(_, binding)| binding)
    }

    pub fn intern(&mut self, text: &str) -> usize {
        self.symbols.get_index_of(text).unwrap_or_else(|| {
            self.program.symbols.push(text.to_owned());
            self.symbols.insert_full(text.to_owned()).0
        })
    }

    pub fn symbol(&mut self, text: &str) -> Value {
        Tag::Symbol.of(self.intern(text))
    }

    pub fn domain<'n>(&mut self, name: &str, values: impl IntoIterator<Item = &'n Name>) -> DomainId {
        let domain = self.program.domains.push_and_get_key(Domain::named(name));
        values.into_iter().for_each(|value| self.extend_domain(domain, value));
        domain
    }

    pub fn extend_domain(&mut self, domain: DomainId, value: &str) {
        let symbol = self.intern(value);
        // A domain has room for every symbol up to its last.
        let last = self.program.domains[domain].values.last().copied().unwrap_or(0);
        let is_new = self.position_in(domain, value).is_none();
        if !is_new || self.grow(symbol.saturating_sub(last) / (4 * VALUE_UNIT)).is_some() {
            self.program.domains[domain].add(symbol);
        }
    }

    pub fn position_in(&self, domain: DomainId, text: &str) -> Option<usize> {
        self.program.domains[domain].position(Tag::Symbol.of(self.symbols.get_index_of(text)?))
    }

    /// A symbol that must be one of a domain's.
    pub fn member_of(&mut self, domain: DomainId, name: &Name) -> Option<Value> {
        self.note_symbol(domain, name);
        if self.position_in(domain, name).is_some() {
            return Some(self.symbol(name));
        }
        self.grow(0)?;
        let domain = &self.program.domains[domain];
        let (what, known) =
            (domain.name.clone(), domain.values.iter().map(|&n| self.program.symbols[n].clone()).collect());
        self.unknown("unknown-value", &what, name, known, "declare it first")
    }

    /// Something that play can reach, unless it is a catalog's.
    pub fn goal(&mut self, name: String, span: Span) -> Option<usize> {
        self.sources_of(span).filter(|_| self.probe_sources.is_none())?;
        let (number, is_new) = self.goals.insert_full(name.clone());
        self.program.goals.extend(is_new.then_some(name));
        Some(number)
    }
}

impl Scope {
    pub fn new(site: Span) -> Scope {
        let me = Expr::leaf(Op::Local(ME), Type::Player, engine_span(site));
        // Temp 0 is the engine's, for the card being moved or the subject being modified.
        Scope {
            names: Vec::new(),
            me,
            has_self: false,
            temps: 1,
            on_card: false,
            kind: None,
            in_reaction: false,
            site,
            inlining: Vec::new(),
            call: None,
        }
    }
}

pub fn engine_span(span: Span) -> cardwright_engine::Span {
    cardwright_engine::Span { file: span.file, start: span.start, end: span.end }
}

pub fn source_span(span: cardwright_engine::Span) -> Span {
    Span { file: span.file, start: span.start, end: span.end }
}

pub fn names<'n, N: std::fmt::Display + 'n>(known: impl IntoIterator<Item = &'n N>) -> Vec<String> {
    known.into_iter().map(N::to_string).collect()
}
