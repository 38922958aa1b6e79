//! A program with its names and places left out. Two games of one shape play alike, however they spell things.

use crate::{Probe, Settings};
use cardwright_engine::{Program, is_plain_pick};
use cardwright_format::{Loaded, Sources};
use cardwright_ir::expr::{Expr, Type};
use cardwright_ir::program::KINDS;
use cardwright_ir::script::{Call, Param, Read, Script};
use std::collections::{BTreeSet, HashMap};
use std::fmt::{Debug, Write};

/// What parts the names in a pick, as in `imp@seat1.yard#2`, and in a deck's `extra::imp`.
const SEPARATORS: [char; 4] = ['@', '#', '.', ':'];

/// Names that are looked up by their spelling in play, each with its number.
pub struct Names<'a>(HashMap<&'a str, usize>);

impl<'a> Names<'a> {
    pub fn of(names: impl IntoIterator<Item = &'a String>) -> Self {
        let mut numbers = HashMap::new();
        // A move could mean something else by a plain pick, so the spelling of such a name matters.
        for (number, name) in names.into_iter().enumerate().filter(|(_, name)| !is_plain_pick(name)) {
            numbers.entry(name.as_str()).or_insert(number);
        }
        Self(numbers)
    }

    /// Adds a line to `shape`: the word, with a number in place of each of these names in it.
    pub fn write(&self, word: &str, shape: &mut String) {
        for part in word.split_inclusive(SEPARATORS) {
            let name = part.trim_end_matches(SEPARATORS);
            _ = match self.0.get(name) {
                Some(number) => write!(shape, "<{number}>{}", &part[name.len()..]),
                None => write!(shape, "{part:?}"),
            };
        }
        shape.push('\n');
    }
}

pub struct Shape {
    /// It is not finished, and so cannot be played.
    pub program: Program,
    /// All but its expressions, which are too many to write out.
    text: String,
}

impl Shape {
    /// That of a game with the probes of some records, each list with the sources that it stands in. None if any has a fault.
    pub fn of(loaded: &Loaded, settings: &Settings, records: &[(Vec<Probe<'_>>, &Sources)]) -> Option<Self> {
        let mut compiler = crate::compiler_for(loaded, settings, records.iter().flat_map(|(probes, _)| probes)).ok()?;
        for (probes, sources) in records {
            compiler.probe_sources = Some(sources);
            probes.iter().try_for_each(|probe| compiler.probe(probe).map(drop)).ok()?;
        }
        let program = compiler.program;
        let mut text = without_words(&structure(&program));
        write_lookups(&program, &mut text);
        program.scripts.iter().for_each(|script| write_script(&program, script, &mut text));
        Some(Self { program, text })
    }
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text && are_alike(&self.program.exprs.raw, &other.program.exprs.raw)
    }
}

fn are_alike(these: &[Expr], those: &[Expr]) -> bool {
    these.len() == those.len()
        && these.iter().zip(those).all(|(a, b)| a.op == b.op && a.ty == b.ty && are_alike(&a.args, &b.args))
}

/// Every field is listed, so that a new one cannot be forgotten.
#[rustfmt::skip]
fn structure(program: &Program) -> String {
    let Program {
        players, sides, has_teams, side_of, loop_draws, trigger_ordering, has_abilities, direction, params, grid,
        domains, kinds, decks, reads_chosen_deck, lists, tables, properties, fields, initial_vars, initial_card_vars,
        fleeting_card_vars, card_trackers, stale_trackers, last_known, token_flag, mana, zones, instances, zone_sets,
        masks, routines, main, actions, menus, abilities, rules, events, move_event, histories, watchers, state_rules,
        watched, payoff, invariants, probes, advice,
        // These are compared in ways of their own.
        exprs: _, symbols: _, deck_parts: _, scripts: _,
        // These are only words, or follow from the rest.
        name: _, goal: _, goals: _, outline: _, doubts: _, hints: _, code: _,
    } = program;
    let parts: &[&dyn Debug] = &[
        players, sides, has_teams, side_of, loop_draws, trigger_ordering, has_abilities, direction, params, grid,
        domains, kinds, decks, reads_chosen_deck, lists, tables, properties, fields, initial_vars, initial_card_vars,
        fleeting_card_vars, card_trackers, stale_trackers, last_known, token_flag, mana, zones, instances, zone_sets,
        masks, routines, main, actions, menus, abilities, rules, events, move_event, histories, watchers, state_rules,
        watched, payoff, invariants, probes,
        // The rest of the advice is for bots alone, and some of it goes by names.
        &advice.evaluation,
    ];
    format!("{parts:?}")
}

/// Leaves the strings and the spans out of what `Debug` wrote.
fn without_words(written: &str) -> String {
    let (mut kept, mut letters) = (String::with_capacity(written.len()), written.chars());
    while let Some(letter) = letters.next() {
        kept.push(letter);
        let end = match letter {
            '"' => '"',
            '{' if kept.ends_with("Span {") => '}',
            _ => continue,
        };
        while let Some(skipped) = letters.next().filter(|&skipped| skipped != end) {
            if skipped == '\\' {
                letters.next();
            }
        }
    }
    kept
}

/// Which of the names that play looks up are spelt alike.
fn write_lookups(program: &Program, text: &mut String) {
    let (zones, decks) = (program.zones.iter().map(|zone| &zone.id), program.decks.iter());
    let parts = decks.clone().flat_map(|deck| &deck.parts).map(|(name, _)| name).chain(&program.deck_parts);
    let lists: [Vec<&String>; 3] = [
        program.symbols.iter().chain(zones).chain(parts).collect(),
        program.actions.iter().map(|action| &action.name).collect(),
        decks.map(|deck| &deck.id).collect(),
    ];
    for list in lists {
        let names = Names::of(list.iter().copied());
        list.iter().for_each(|name| names.write(name, text));
    }
}

/// A script has names as strings, and can do anything with them. So all that it can come by keep their spelling.
fn write_script(program: &Program, Script { text: code, reads, calls, .. }: &Script, text: &mut String) {
    let mut types = Vec::new();
    _ = write!(text, "{code:?}");
    for Read { name, params, expr } in reads {
        _ = write!(text, "{name:?} {params:?} {expr:?}");
        types.extend(params.iter().chain([&program.exprs[*expr].ty]));
    }
    for Call { name, params, routine, result } in calls {
        _ = write!(text, "{name:?} {params:?} {routine:?} {result:?}");
        let values = params.iter().filter_map(|param| if let Param::Value(ty) = param { Some(ty) } else { None });
        types.extend(values.chain([result]));
    }
    let symbols = BTreeSet::from_iter(types.into_iter().flat_map(|ty| symbols_of(program, ty)));
    symbols.into_iter().for_each(|symbol| _ = write!(text, "{:?}", program.symbols[symbol]));
}

/// The symbols that a value of this type can have in it, as text.
fn symbols_of(program: &Program, ty: &Type) -> Vec<usize> {
    match ty {
        Type::Integer | Type::Bool | Type::Player | Type::Team | Type::Cell | Type::Nothing => Vec::new(),
        Type::Symbol(Some(domain)) | Type::SymbolSet(domain) => program.domains[*domain].values.clone(),
        Type::Card | Type::Target => program.domains[KINDS].values.clone(),
        Type::List(member) => symbols_of(program, member),
        Type::Symbol(None) | Type::Zone(_) | Type::Event(_) | Type::Table(_) => (0..program.symbols.len()).collect(),
    }
}
