//! Everything that has a name: players, params, tables, cards, zones and trackers.

mod cards;
mod constants;
mod fields;
mod mana;
mod trackers;
mod zones;

pub use cards::{CardDeclaration, lists};

use crate::Settings;
use crate::context::{Compiler, Def};
use crate::syntax::is_name;
use cardwright_format::definition::{Definition, Phase, PlayerMode, ValueType};
use cardwright_format::{Name, Span, Spanned};
use cardwright_ir::expr::Type;
use cardwright_ir::ids::DomainId;
use cardwright_ir::program::{Deck, KINDS, MAX_CARDS, MAX_PLAYERS};
use cardwright_ir::value::{self, Tag};

/// A list of cards is cut off here: far more than a game can hold, so creating them all is still an error.
const MOST_LISTED: usize = 64 * MAX_CARDS;
/// Each takes a level of the stack, wherever the def is written out.
const MAX_DEF_PARAMS: usize = 16;
/// A set is the bits of one number.
const MOST_IN_A_SET: usize = 52;

/// The player counts that a game allows, made sound if they are not.
pub fn player_counts(definition: &Definition) -> Vec<usize> {
    let briefing = &definition.briefing;
    let is_listed =
        |count: &usize| briefing.player_counts.iter().flat_map(|all| all.iter()).any(|it| usize::from(**it) == *count);
    let listed: Vec<usize> = (1..=MAX_PLAYERS).filter(is_listed).collect();
    if !listed.is_empty() {
        return listed;
    }
    let is_solo = briefing.player_mode.is_some_and(|mode| *mode == PlayerMode::Solo);
    let most = briefing.player_count_max.map(|most| usize::from(*most));
    let least =
        briefing.player_count_min.map_or(if is_solo { 1 } else { most.unwrap_or(2).min(2) }, |least| (*least).into());
    let least = least.clamp(1, MAX_PLAYERS);
    (least..=most.unwrap_or(least).clamp(least, MAX_PLAYERS)).collect()
}

/// Such as "2", "2 to 5" or "2, 4 or 6".
pub fn counts_in_words(counts: &[usize]) -> String {
    match counts {
        [first, .., last] if last - first + 1 == counts.len() => format!("{first} to {last}"),
        [others @ .., last] if !others.is_empty() => {
            format!("{} or {last}", others.iter().map(usize::to_string).collect::<Vec<_>>().join(", "))
        }
        _ => counts.iter().map(usize::to_string).collect(),
    }
}

/// Every phase, outer ones first.
pub fn all_phases(phases: &[Phase]) -> Vec<&Phase> {
    phases.iter().flat_map(|phase| std::iter::once(phase).chain(all_phases(&phase.phases))).collect()
}

impl Compiler<'_> {
    pub fn declare(&mut self, settings: &Settings) -> Result<(), String> {
        let definition = self.definition;
        self.scope.site = self.game_span();
        self.scoped(Self::expand_cards);
        self.check_budget()?;
        self.seats(settings.players)?;
        self.phase_domain = self.domain("phase", []);
        for phase in all_phases(&definition.flow.phases) {
            if self.position_in(self.phase_domain, &phase.id).is_some() {
                self.complain(
                    "duplicate-id",
                    phase.id.span,
                    format!("there are two phases `{}`", phase.id),
                    "rename one",
                );
            }
            self.extend_domain(self.phase_domain, &phase.id);
        }
        self.zone_domain = self.domain("zone", definition.topology.zones.iter().map(|zone| &zone.id));
        self.built_in_trackers();
        self.declare_colours();
        self.declare_fields();
        self.check_budget()?;
        self.params(settings)?;
        self.tables();
        self.declare_defs();
        self.declare_lists();
        self.card_values();
        self.check_budget()?;
        self.declare_zones();
        self.declare_trackers();
        self.check_clashes();
        self.check_budget()
    }

    /// Where to show a fault of the whole game.
    pub fn game_span(&self) -> Span {
        let name = self.definition.briefing.game_name.as_ref().map(|name| name.span);
        name.filter(|span| span.file == 0).unwrap_or_default()
    }

    fn seats(&mut self, asked: Option<usize>) -> Result<(), String> {
        let briefing = &self.definition.briefing;
        let counts = player_counts(self.definition);
        let stated = match &briefing.player_counts {
            Some(listed) if listed.is_empty() => {
                self.complain(
                    "bad-player-count",
                    listed.span,
                    "no number of players is listed",
                    "list them, as in [2, 4]",
                );
                Vec::new()
            }
            Some(listed) => listed.to_vec(),
            None => [briefing.player_count_min, briefing.player_count_max].into_iter().flatten().collect(),
        };
        for count in stated.into_iter().chain(briefing.player_count_default) {
            if !counts.contains(&usize::from(*count)) {
                let hint =
                    format!("use 1 to {MAX_PLAYERS} players, with the least no more than the default and the most");
                self.complain(
                    "bad-player-count",
                    count.span,
                    format!("{count} does not fit the game's other player counts, or the limit"),
                    hint,
                );
            }
        }
        let default =
            briefing.player_count_default.map(|count| usize::from(*count)).filter(|count| counts.contains(count));
        let players = asked.or(default).unwrap_or(counts[0]);
        self.program.name = briefing.game_name.as_ref().map_or("Untitled game".into(), |name| name.value.clone());
        if !counts.contains(&players) {
            let allowed = counts_in_words(&counts);
            return Err(format!("{} is for {allowed} players, not {players}", self.program.name));
        }
        let is_team_game = briefing.is_team_game.is_some_and(|is| *is);
        let mode = briefing
            .player_mode
            .map_or(if is_team_game { PlayerMode::Team } else { PlayerMode::Competitive }, |mode| *mode);
        if let Some(stated) = briefing
            .is_team_game
            .filter(|stated| **stated != (mode == PlayerMode::Team) && mode != PlayerMode::Cooperative)
        {
            self.complain(
                "contradiction",
                stated.span,
                "`is_team_game` contradicts `player_mode`",
                "keep only one of them",
            );
        }
        let teams = briefing.team_count.map_or(2, |count| usize::from(*count));
        if mode == PlayerMode::Team && !(2..=counts[0]).contains(&teams) {
            let span = briefing.team_count.map_or(self.game_span(), |count| count.span);
            let message = format!("{} players cannot make {teams} teams", counts[0]);
            self.complain("bad-player-count", span, message, "have at least two teams, and a player for each");
        }
        self.program.sides = match mode {
            PlayerMode::Competitive => players,
            PlayerMode::Team => teams.clamp(1, players),
            PlayerMode::Cooperative | PlayerMode::Solo => 1,
        };
        self.program.players = players;
        self.program.has_teams = mode == PlayerMode::Team;
        self.program.goal.clone_from(&briefing.game_goal);
        Ok(())
    }

    fn declare_defs(&mut self) {
        for (head, body) in &self.definition.defs {
            let (name, params) = head.split_once('(').unwrap_or((head, ")"));
            let params = params
                .trim_end()
                .strip_suffix(')')
                .map(|list| list.split(',').map(str::trim).filter(|param| !param.is_empty()));
            let params: Option<Vec<String>> = params.map(|params| params.map(str::to_owned).collect());
            match params.filter(|params| is_name(name.trim()) && params.iter().all(|param| is_name(param))) {
                Some(params) if params.len() > MAX_DEF_PARAMS => {
                    let message = format!("this def has {} parameters, and may have {MAX_DEF_PARAMS}", params.len());
                    self.complain("too-many-entries", head.span, message, "give it a list in place of some of them");
                }
                Some(params) => drop(self.defs.insert(name.trim().to_owned(), Def { params, body })),
                None => {
                    let hint = "write a name, or a name with parameters: \"taken(player)\"";
                    self.complain("bad-name", head.span, format!("`{head}` cannot be the name of a def"), hint);
                }
            }
        }
    }

    fn declare_lists(&mut self) {
        let ids = || (0..self.cards.len()).map(|kind| Tag::Symbol.of(kind));
        let copies = ids().zip(&self.cards).flat_map(|(id, card)| std::iter::repeat_n(id, card.count));
        let lists = [
            ("all_cards", copies.take(MOST_LISTED).collect(), Type::Symbol(Some(KINDS))),
            ("card_ids", ids().collect(), Type::Symbol(Some(KINDS))),
            ("seats", (0..self.program.players).map(|seat| Tag::Player.of(seat)).collect(), Type::Player),
            ("teams", (0..self.program.sides).map(|team| Tag::Team.of(team)).collect(), Type::Team),
        ];
        for (name, members, ty) in lists {
            let list = self.constant_list(members, ty);
            self.lists.insert(name, list);
        }
        for deck in &self.definition.content.decks {
            let list = self.deck_list(&deck.id, &deck.cards);
            let parts =
                deck.parts.iter().map(|(part, cards)| (part.value.clone(), self.deck_list(&deck.id, cards))).collect();
            self.program.decks.push(Deck {
                id: deck.id.value.clone(),
                list,
                parts,
                selectable: deck.selectable != Some(false),
            });
        }
    }

    fn deck_list(&mut self, deck: &Name, cards: &indexmap::IndexMap<Name, u16>) -> usize {
        let known = cards.iter().filter_map(|(id, &copies)| Some((self.member_of(KINDS, id)?, usize::from(copies))));
        let cards: Vec<_> =
            known.flat_map(|(id, copies)| std::iter::repeat_n(id, copies)).take(MAX_CARDS + 1).collect();
        if cards.len() > MAX_CARDS {
            self.complain(
                "too-many-cards",
                deck.span,
                format!("the deck `{deck}` has more than {MAX_CARDS} cards"),
                "use fewer",
            );
        }
        self.program.lists.push(cards);
        self.program.lists.len() - 1
    }

    fn declare_cells(&mut self) {
        let (width, height) = self.program.grid;
        if width > 0 {
            let cells = self
                .constant_list((0..width * height).map(|n| value::cell(n % width, n / width)).collect(), Type::Cell);
            self.lists.insert("cells", cells);
        }
    }

    /// Params, tables, trackers, zones and defs are all read by their bare names, so they must differ.
    fn check_clashes(&mut self) {
        let definition = self.definition;
        let defs = definition.defs.keys().filter(|head| self.is_authored(head.span));
        let defs = defs.map(|head| Name::new(head.split('(').next().unwrap_or_default().trim().to_owned(), head.span));
        let declared = (definition.params.keys().map(|name| (name.clone(), "param")))
            .chain(definition.tables.keys().map(|name| (name.clone(), "table")))
            .chain(definition.economy.trackers.iter().map(|tracker| (tracker.id.clone(), "tracker")))
            .chain(definition.topology.zones.iter().map(|zone| (zone.id.clone(), "zone")))
            .chain(defs.map(|name| (name, "def")));
        let mut seen: indexmap::IndexMap<Name, &str> = indexmap::IndexMap::new();
        for (name, kind) in declared.collect::<Vec<_>>() {
            if let Some((first, other)) = seen.get_key_value(&name) {
                let span = if self.loaded.sources.is_builtin(name.span) { first.span } else { name.span };
                self.complain(
                    "duplicate-id",
                    span,
                    format!("`{name}` is both a {other} and a {kind}"),
                    "rename one of them",
                );
            }
            seen.insert(name, kind);
        }
    }

    /// Whether this is surely the author's own. A catalog's entries may name what a game lacks, so they are checked
    /// only where they are used; and in a standalone file the two cannot be told apart.
    pub fn is_authored(&self, span: Span) -> bool {
        !self.definition.standalone && !self.loaded.sources.is_builtin(span)
    }

    /// The type that a declaration names. The domain is that of a symbol.
    pub fn value_type(&mut self, declared: Spanned<ValueType>, domain: Option<DomainId>) -> Option<Type> {
        let ty = match *declared {
            ValueType::Integer => Type::Integer,
            ValueType::Integers => Type::Integer.list(),
            ValueType::Bool => Type::Bool,
            ValueType::Symbol => Type::Symbol(domain),
            ValueType::Text => Type::Symbol(None),
            ValueType::Symbols => domain.map_or(Type::Symbol(None).list(), Type::SymbolSet),
            ValueType::Card => Type::Card,
            ValueType::Cards => Type::Card.list(),
            ValueType::Player => Type::Player,
            ValueType::Players => Type::Player.list(),
            ValueType::Team => Type::Team,
            ValueType::Cell => Type::Cell,
            ValueType::Target => Type::Target,
            ValueType::Zone => Type::Zone(None),
            ValueType::ManaCost => Type::Symbol(Some(self.program.mana.cost_domain)),
            ValueType::ManaAbilities => Type::Symbol(Some(self.program.mana.ability_domain)),
            ValueType::Tracker => {
                return self.error(
                    "wrong-type",
                    declared.span,
                    "only an effect's parameter can be a tracker",
                    "choose another type",
                );
            }
        };
        self.check_set_size(&ty, declared.span);
        Some(ty)
    }

    fn check_set_size(&mut self, ty: &Type, span: Span) {
        let Type::SymbolSet(domain) = *ty else { return };
        let domain = &mut self.program.domains[domain];
        if domain.values.len() > MOST_IN_A_SET {
            let message =
                format!("`{}` has {} values, and a set can hold {MOST_IN_A_SET}", domain.name, domain.values.len());
            self.complain("too-many-values", span, message, "split it into two fields");
        }
    }
}
