//! A fixed number for each pick that a game can offer.
//!
//! Each action has a block of numbers for its first pick, and all later picks share one more. What a pick's type does not
//! settle, such as the range of a bid or how many unlike copies of a card can be on offer, is taken from some random games.

use crate::learn::features::Layout;
use cardwright_engine::ids::{ActionId, TiVec};
use cardwright_engine::ir::Type;
use cardwright_engine::program::{Pick, Size, Spots};
use cardwright_engine::search::{Sight, Step};
use cardwright_engine::value::{DONE, MAX_INTEGER, NONE, Place, Tag, Value, cell, coordinates, index};
use cardwright_engine::{Chance, DeckChoice, Move, Program, Rng, State, World};
use indexmap::IndexSet;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};

/// The random games end with whichever of these is reached first.
const PILOT_GAMES: u64 = 200;
const PILOT_PICKS: u64 = 6_000;
const PILOT_WORK: u64 = 20_000_000;
const PICKS_OF_A_PILOT_GAME: u64 = 600;
/// The most numbers that one block has a place for.
const MOST_NUMBERS: usize = 256;
/// For a pick of a number that random play never came to.
const USUAL_NUMBERS: RangeInclusive<Value> = 0..=10;

/// What is picked, in terms that hold from game to game: a card is its kind, and a player is counted from the seat.
type Token = Value;
const NO_PICK: Token = Tag::Marker.of(2);

/// For each token of a block, the most options of one decision that it has stood for.
type Block = BTreeMap<Token, usize>;

pub(super) struct Actions {
    /// By number. They rise within a block, and a token is repeated for each further copy.
    tokens: Vec<Token>,
    blocks: Vec<Range<usize>>,
    block_of: TiVec<ActionId, usize>,
    /// Whether a kind of card has other numbers when it is another player's.
    tells_owners: bool,
    pub names: Vec<String>,
    pub has_later_picks: bool,
}

impl Actions {
    pub fn new(layout: &Layout) -> Self {
        let program = &*layout.program;
        let mut names = IndexSet::new();
        let block_of = program.actions.iter().map(|action| names.insert_full(action.name.as_str()).0).collect();
        let mut actions = Self {
            tokens: Vec::new(),
            blocks: vec![0..0; names.len() + 1],
            block_of,
            tells_owners: true,
            names: Vec::new(),
            has_later_picks: false,
        };
        let mut blocks = vec![Block::new(); names.len() + 1];
        actions.tells_owners = actions.add_seen(layout, &mut blocks);
        for block in &mut blocks {
            fill_in_numbers(block);
            let theirs = Tag::Card.of(program.kinds.len())..Tag::Card.of(2 * program.kinds.len());
            if !actions.tells_owners {
                block.retain(|token, _| !theirs.contains(token));
            } else if block.range(theirs.clone()).next().is_some() {
                add(block, theirs);
            }
        }
        actions.add_declared(program, &mut blocks);

        for (position, (block, name)) in blocks.into_iter().zip(names.into_iter().chain(["then"])).enumerate() {
            let start = actions.tokens.len();
            for (token, copy) in block.into_iter().flat_map(|(token, copies)| (1..=copies).map(move |n| (token, n))) {
                let copy = if copy > 1 { format!("#{copy}") } else { String::new() };
                actions.names.push(format!("{name}{}{copy}", words(program, token)));
                actions.tokens.push(token);
            }
            actions.blocks[position] = start..actions.tokens.len();
        }
        actions
    }

    /// The numbers that can stand for a step. `pick` is what `Sight::steps` gave with it.
    #[inline]
    pub fn numbers(&self, layout: &Layout, sight: &Sight<'_>, pick: Option<&Pick>, step: &Step) -> Range<usize> {
        let Some(token) = self.token(layout, sight, step) else { return 0..0 };
        let block = self.blocks[self.block(sight.program(), pick, step)].clone();
        let first = block.start + self.tokens[block.clone()].partition_point(|&known| known < token);
        first..first + self.tokens[first..block.end].iter().take_while(|&&known| known == token).count()
    }

    #[inline]
    fn block(&self, program: &Program, pick: Option<&Pick>, step: &Step) -> usize {
        let is_first =
            |pick: &Pick| program.actions[step.action_id()].picks.first().is_some_and(|it| std::ptr::eq(it, pick));
        if pick.is_none_or(is_first) { self.block_of[step.action_id()] } else { self.blocks.len() - 1 }
    }

    /// None for what has no lasting name: a list, or a card that the seat does not know.
    #[inline]
    fn token(&self, layout: &Layout, sight: &Sight<'_>, step: &Step) -> Option<Token> {
        let (program, seat) = (sight.program(), sight.seat);
        Some(match step.pick {
            None => NO_PICK,
            Some(NONE) => DONE,
            Some(pick) if Tag::Card.is(pick) => {
                let card = sight.card(pick)?;
                let holder = program.instances.get(usize::from(card.place.instance)).map_or(NONE, |at| at.holder);
                let whose = if holder == NONE { card.owner } else { holder };
                let is_theirs = self.tells_owners && whose != NONE && layout.relative(whose, seat) != 0;
                Tag::Card.of(card.face + usize::from(is_theirs) * program.kinds.len())
            }
            Some(pick) if Tag::Player.is(pick) => Tag::Player.of(layout.relative(pick, seat)),
            Some(pick) if Tag::Team.is(pick) => Tag::Team.of(layout.relative(pick, seat)),
            Some(pick) if Tag::Zone.is(pick) => {
                let place = Some(Place::from_value(pick)).filter(|&place| place != Place::NOWHERE)?;
                Place { instance: layout.zone_seen_from(place.instance.into(), seat) as u16, ..place }.value()
            }
            Some(pick) if Tag::List.is(pick) => return None,
            Some(pick) => pick,
        })
    }

    /// Adds what random games offer, and says whether they ever offer two cards of one kind at once. They are played
    /// with the game's own decks, so that an agent keeps its numbers whichever decks it is given.
    fn add_seen(&self, layout: &Layout, blocks: &mut [Block]) -> bool {
        let (program, mut steps) = (&layout.program, Vec::new());
        let (ids, mut picks, mut work, mut has_copies) = (program.deck_ids(), 0, 0, false);
        for seed in 0..PILOT_GAMES {
            let (mut world, mut rng) = (World::new(Chance::seeded(seed)), Rng::new(seed, 0));
            let deck = |_| Some(DeckChoice::Named((*ids.get(rng.below(ids.len().max(1)))?).to_owned()));
            let decks: Vec<_> = (0..program.players).filter_map(deck).collect();
            // A game that fails is reported by whoever plays it.
            let Ok(mut state) = State::start_for_sight(program, &decks, &mut world) else { break };
            let (last, mut so_far) = (PILOT_PICKS.min(picks + PICKS_OF_A_PILOT_GAME), Move::default());
            while let Some(seat) = state.deciders().next().filter(|_| picks < last && work < PILOT_WORK) {
                let Ok(mut sight) = state.sight(seat) else { break };
                let listed = sight.steps(&so_far, &mut steps);
                (picks, work) = (picks + 1, work + sight.work() + steps.len() as u64);
                let Ok(pick) = listed else { break };
                let (mut offered, mut kinds) = (BTreeMap::new(), BTreeSet::new());
                for (step, token) in steps.iter().filter_map(|step| Some((step, self.token(layout, &sight, step)?))) {
                    let block = self.block(program, pick, step);
                    *offered.entry((block, token)).or_insert(0) += 1;
                    has_copies |= Tag::Card.is(token) && !kinds.insert((block, index(token) % program.kinds.len()));
                }
                for ((block, token), copies) in offered {
                    let most = blocks[block].entry(token).or_default();
                    *most = copies.max(*most);
                }
                drop(sight);
                if !steps.is_empty() {
                    so_far.push(&steps[rng.below(steps.len())]);
                } else if state.apply(seat, &std::mem::take(&mut so_far), &mut world).is_err() {
                    break;
                }
            }
            work += world.work;
            if picks >= PILOT_PICKS || work >= PILOT_WORK {
                break;
            }
        }
        has_copies
    }

    /// Adds all that the types of the picks allow, however rare.
    fn add_declared(&mut self, program: &Program, blocks: &mut [Block]) {
        let of_abilities: BTreeSet<_> = program.abilities.iter().flatten().flatten().copied().collect();
        for (number, menu) in program.menus.iter_enumerated() {
            let is_ability = of_abilities.contains(&number);
            for &id in &menu.actions {
                let action = &program.actions[id];
                if action.picks.is_empty() && !is_ability {
                    add(&mut blocks[self.block_of[id]], [NO_PICK]);
                }
                for (level, pick) in action.picks.iter().enumerate() {
                    let is_later = level > 0 || is_ability;
                    self.has_later_picks |= is_later || matches!(pick.size, Size::Many { .. });
                    add_type(&mut blocks[if is_later { blocks.len() - 1 } else { self.block_of[id] }], program, pick);
                }
            }
        }
    }
}

fn add(block: &mut Block, tokens: impl IntoIterator<Item = Token>) {
    for token in tokens {
        block.entry(token).or_insert(1);
    }
}

fn add_type(block: &mut Block, program: &Program, pick: &Pick) {
    let all = |tag: Tag, count: usize| tag.of(0)..tag.of(count);
    let (cards, players) = (all(Tag::Card, program.kinds.len()), all(Tag::Player, program.players));
    let (width, height) = program.grid;
    match pick.ty {
        Type::Card => add(block, cards),
        Type::Player => add(block, players),
        Type::Target => add(block, cards.chain(players)),
        Type::Team => add(block, all(Tag::Team, program.sides)),
        Type::Cell => add(block, (0..width * height).map(|at| cell(at % width, at / width))),
        Type::Bool => add(block, [0, 1]),
        Type::Symbol(Some(domain)) => add(block, program.domains[domain].values.iter().map(|&at| Tag::Symbol.of(at))),
        Type::Integer if block.range(..=MAX_INTEGER).next().is_none() => add(block, USUAL_NUMBERS),
        _ => {}
    }
    if !matches!(pick.size, Size::One { optional: false }) {
        add(block, [DONE]);
    }
}

/// Adds the numbers between those that were seen, at the same spacing, and keeps the lowest.
fn fill_in_numbers(block: &mut Block) {
    let seen: Vec<Value> = block.range(..=MAX_INTEGER).map(|(&number, _)| number).collect();
    let [least, .., most] = seen[..] else { return };
    let spacing = seen.windows(2).map(|pair| pair[1] - pair[0]).min().unwrap_or(1);
    if (most - least) / spacing < MOST_NUMBERS as Value {
        add(block, (least..most).step_by(spacing as usize));
    }
    if let Some((&first_dropped, _)) = block.range(..=MAX_INTEGER).nth(MOST_NUMBERS) {
        block.retain(|token, _| !(first_dropped..=MAX_INTEGER).contains(token));
    }
}

/// What follows the action's name.
fn words(program: &Program, token: Token) -> String {
    let holder = |holder: Value| format!("{}+{}", if Tag::Team.is(holder) { "team" } else { "seat" }, index(holder));
    let cell = |cell: Value| format!("{},{}", coordinates(cell).0, coordinates(cell).1);
    match token {
        NO_PICK => String::new(),
        DONE => " done".to_owned(),
        _ if Tag::Card.is(token) => match index(token).checked_sub(program.kinds.len()) {
            Some(kind) => format!(" their {}", program.symbols[kind]),
            None => format!(" {}", program.symbols[index(token)]),
        },
        _ if Tag::Symbol.is(token) => format!(" {}", program.symbols[index(token)]),
        _ if Tag::Player.is(token) || Tag::Team.is(token) => format!(" {}", holder(token)),
        _ if Tag::Cell.is(token) => format!(" {}", cell(token)),
        _ if Tag::Zone.is(token) => {
            let Place { instance, spot } = Place::from_value(token);
            let instance = &program.instances[usize::from(instance)];
            let zone = &program.zones[instance.zone];
            let whose = if instance.holder == NONE { String::new() } else { holder(instance.holder) + "." };
            match zone.spots {
                _ if spot == Place::WHOLE => format!(" {whose}{}", zone.id),
                Spots::Grid(..) => format!(" {whose}{}.{}", zone.id, cell(spot.into())),
                _ => format!(" {whose}{}.{spot}", zone.id),
            }
        }
        number => format!(" {number}"),
    }
}
