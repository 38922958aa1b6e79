//! What each viewer knows. A card is either known to a viewer or in one of their *groups*: the cards that they could
//! confuse with each other. Rollouts do without all this.

use cardwright_codegen::state::StateData;
use cardwright_ir::ids::{ActionId, MenuId, PropertyId};
use cardwright_ir::instr::Manner;
use cardwright_ir::program::Program;
use cardwright_ir::value::{Place, bits};
use std::collections::BTreeMap;

/// What a viewer has been told of a card that they do not know.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Clue {
    /// By kind.
    pub could_be: Vec<bool>,
    /// What it is about, none standing for the card's id.
    pub fields: Vec<Option<PropertyId>>,
}

impl Clue {
    /// What is known of a card that is one of two. It does not tell which came first.
    fn or(mut self, other: Clue) -> Clue {
        self.could_be.iter_mut().zip(other.could_be).for_each(|(own, other)| *own |= other);
        self.fields.extend(other.fields);
        self.fields.sort_unstable();
        self.fields.dedup();
        self
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Knowledge {
    /// The seats, and one more for spectators.
    viewers: usize,
    /// For each card, a bit for each viewer who knows it.
    pub known: Vec<u32>,
    /// For each card, who has been shown it since it was last shuffled. Only the audit reads this: it is kept by a rule
    /// too simple to share a mistake with `known`.
    pub witnessed: Vec<u32>,
    /// By card, then by viewer. Meaningless where the viewer knows the card.
    groups: Vec<u32>,
    last_group: u32,
    /// Zones, and kinds that everyone can tell they do not hold. Sorted.
    pub voids: Vec<(u16, u16)>,
    /// By card and viewer.
    clues: BTreeMap<(usize, usize), Clue>,
    /// The cards that have been shown or picked since cards were last chosen, and to whom. If an effect then moves one,
    /// they can tell that it is that one.
    in_focus: BTreeMap<usize, u32>,
    holdings: Vec<Holding>,
    pub guesses: crate::guesses::Guesses,
    /// Set where nobody will ask for a sample. The stories, which cost far more than the rest, are then not kept.
    pub is_for_sight_only: bool,
    /// While players plan secret turns: all this as it was before.
    before_plans: Option<std::sync::Arc<Knowledge>>,
    /// The seats and actions of the latest moves that everyone could tell apart, newest first.
    pub recent_moves: [Option<(u8, u32)>; 4],
}

/// A zone holds at least one card that fits a clue.
#[derive(Debug, Clone, PartialEq)]
struct Holding {
    instance: u16,
    viewers: u32,
    clue: Clue,
}

impl Knowledge {
    pub fn new(program: &Program) -> Knowledge {
        Knowledge { viewers: program.players + 1, ..Knowledge::default() }
    }

    pub fn can_sample(&self, seat: usize) -> bool {
        seat < self.viewers - 1 && !self.is_for_sight_only
    }

    /// A copy without the stories.
    pub fn for_sight_only(&self) -> Knowledge {
        Knowledge {
            known: self.known.clone(),
            witnessed: self.witnessed.clone(),
            groups: self.groups.clone(),
            voids: self.voids.clone(),
            clues: self.clues.clone(),
            in_focus: self.in_focus.clone(),
            holdings: self.holdings.clone(),
            guesses: crate::guesses::Guesses { cards: self.guesses.cards.clone(), ..Default::default() },
            is_for_sight_only: true,
            before_plans: None,
            ..*self
        }
    }

    fn everyone(&self) -> u32 {
        (1 << self.viewers) - 1
    }

    pub fn knows(&self, viewer: usize, card: usize) -> bool {
        self.known[card] >> viewer & 1 != 0
    }

    /// None if the viewer knows the card.
    pub fn group(&self, viewer: usize, card: usize) -> Option<u32> {
        (!self.knows(viewer, card)).then(|| self.groups[card * self.viewers + viewer])
    }

    /// None if the viewer knows the card, or has been told nothing of it.
    pub fn clue(&self, viewer: usize, card: usize) -> Option<&Clue> {
        self.clues.get(&(card, viewer)).filter(|_| !self.knows(viewer, card))
    }

    pub fn learn_clue(&mut self, card: usize, viewers: u32, told: &Clue) {
        for viewer in bits((viewers & !self.known[card]).into()) {
            let clue = self.clues.entry((card, viewer)).or_insert_with(|| told.clone());
            clue.could_be.iter_mut().zip(&told.could_be).for_each(|(could_be, still)| *could_be &= still);
            clue.fields.extend(&told.fields);
            clue.fields.sort_unstable();
            clue.fields.dedup();
        }
    }

    pub fn learn_holding(&mut self, instance: u16, viewers: u32, clue: &Clue) {
        match self.holdings.iter_mut().find(|known| known.instance == instance && known.clue == *clue) {
            Some(known) => known.viewers |= viewers,
            None => self.holdings.push(Holding { instance, viewers, clue: clue.clone() }),
        }
    }

    /// What a viewer has been told that at least one card of a zone is, where no card that they know there is that.
    pub fn holdings<'a>(
        &'a self,
        core: &'a StateData,
        viewer: usize,
        instance: usize,
    ) -> impl Iterator<Item = &'a Clue> {
        let told = self
            .holdings
            .iter()
            .filter(move |it| usize::from(it.instance) == instance && it.viewers >> viewer & 1 != 0);
        told.map(|holding| &holding.clue).filter(move |clue| {
            let fits = |card: usize| self.knows(viewer, card) && clue.could_be[usize::from(core.cards[card].kind)];
            !core.cards_in(Place::whole(instance)).any(fits)
        })
    }

    pub fn begin_plans(&mut self) {
        self.before_plans = Some(self.clone().into());
    }

    pub fn before_plans(&self) -> &Knowledge {
        self.before_plans.as_deref().unwrap_or(self)
    }

    /// Forgets what came of trying out a plan.
    pub fn roll_back(&mut self, is_last: bool) {
        if let Some(before) = self.before_plans.take() {
            self.clone_from(&before);
            self.before_plans = (!is_last).then_some(before);
        }
    }

    /// Actions with one wording in the log look alike, so the first of them stands for all.
    pub fn open_move(&mut self, program: &Program, menu: MenuId, seat: usize, action: ActionId) {
        let wording = program.actions[action].log.as_ref();
        let looks_alike = |other: &&ActionId| {
            let theirs = program.actions[**other].log.as_ref();
            **other == action || wording.zip(theirs).is_some_and(|(own, theirs)| own.texts().eq(theirs.texts()))
        };
        if wording.is_none_or(|wording| !wording.0.is_empty()) {
            let action = wording.and_then(|_| program.menus[menu].actions.iter().find(looks_alike)).unwrap_or(&action);
            self.recent_moves.rotate_right(1);
            self.recent_moves[0] = Some((seat as u8, action.index() as u32));
        }
    }

    /// Cards are chosen, by these viewers or by chance. Whatever moves next may have been any.
    pub fn chosen_afresh(&mut self, cards: impl IntoIterator<Item = usize>, by: u32) {
        self.in_focus = cards.into_iter().map(|card| (card, by)).collect();
    }

    /// The definition is public, so a new card is known to all who can tell what led to it.
    pub fn card_created(&mut self, card: usize, knowers: u32) {
        let cards = self.known.len().max(card + 1);
        self.known.resize(cards, 0);
        self.witnessed.resize(cards, 0);
        self.groups.resize(cards * self.viewers, 0);
        (self.known[card], self.witnessed[card]) = (knowers & self.everyone(), knowers & self.everyone());
        self.last_group += 1;
        self.groups[card * self.viewers..][..self.viewers].fill(self.last_group);
        self.in_focus.remove(&card);
        self.guesses.card_created(card, knowers);
        self.clues.retain(|&(about, _), _| about != card);
    }

    /// Called before the card moves. `mover` is the bit of the seat that moves it.
    pub fn card_moves(
        &mut self,
        program: &Program,
        core: &StateData,
        card: usize,
        to: Place,
        manner: Manner,
        mover: u32,
    ) {
        let from = core.cards[card].place;
        let follows = if manner == Manner::Selected { self.in_focus.get(&card).copied().unwrap_or(0) } else { 0 };
        let sees = core.viewers(program, to.instance.into()) | follows;
        if from != Place::NOWHERE {
            let from_positional = program.zone_at(from).positional;
            let to_positional = to != Place::NOWHERE && program.zone_at(to).positional;
            for viewer in bits((self.everyone() & !core.viewers(program, from.instance.into())).into()) {
                let knew = self.knows(viewer, card);
                let can_follow = match manner {
                    Manner::Whole => from_positional || !to_positional,
                    Manner::ByPosition if from_positional => true,
                    _ => knew && (mover | follows) >> viewer & 1 != 0,
                };
                if can_follow {
                    continue;
                }
                if sees >> viewer & 1 == 0 || from_positional && !knew {
                    self.confuse(core, viewer, from, true);
                } else if !from_positional {
                    self.shown_from_multiset(core, viewer, from, &[card]);
                }
            }
        }
        self.known[card] |= sees;
        self.witnessed[card] |= sees;
        // A holding outlasts the card only for those who can tell that it was another.
        for holding in
            self.holdings.iter_mut().filter(|it| it.instance == from.instance && from.instance != to.instance)
        {
            holding.viewers &=
                if holding.clue.could_be[usize::from(core.cards[card].kind)] { 0 } else { self.known[card] };
        }
        self.holdings.retain(|holding| holding.viewers != 0);
        self.guesses.cards[card].seen_by |= self.known[card];
        if from.instance != to.instance {
            self.guesses.card_starts_afresh(program, card);
        }
        if !self.voids.is_empty() {
            self.voids.retain(|void| void.0 != to.instance);
        }
    }

    /// Cards of a hand are shown. The viewer cannot tell which copies they are, so takes them for those already known.
    fn shown_from_multiset(&mut self, core: &StateData, viewer: usize, place: Place, shown: &[usize]) {
        self.confuse(core, viewer, place, false);
        for &card in shown.iter().filter(|_| core.regs.has_copies.get()) {
            let is_known_twin = |other: &usize| {
                core.cards[*other].kind == core.cards[card].kind && self.knows(viewer, *other) && !shown.contains(other)
            };
            if let Some(group) = self.group(viewer, card)
                && let Some(twin) = core.cards_in(place).find(is_known_twin)
            {
                self.known[twin] &= !(1 << viewer);
                self.groups[twin * self.viewers + viewer] = group;
            }
        }
    }

    /// Merges the viewer's groups that have cards in a place, and if `forget`, the cards there that they knew.
    fn confuse(&mut self, core: &StateData, viewer: usize, place: Place, forget: bool) {
        // They can no longer tell which card a clue was about, so only what is true of all is left.
        if !self.clues.is_empty() && core.cards_in(place).nth(1).is_some() {
            let (known, unknown): (Vec<_>, Vec<_>) = core.cards_in(place).partition(|&card| self.knows(viewer, card));
            let clues = Vec::from_iter(unknown.iter().map(|&card| self.clues.remove(&(card, viewer))));
            let mut shared = clues.into_iter().reduce(|one, other| Some(one?.or(other?))).flatten();
            for card in known {
                self.clues.remove(&(card, viewer));
                shared.iter_mut().for_each(|clue| clue.could_be[usize::from(core.cards[card].kind)] = true);
            }
            if let Some(shared) = shared.filter(|clue| clue.could_be.contains(&false)) {
                self.clues.extend(core.cards_in(place).map(|card| ((card, viewer), shared.clone())));
            }
        }
        let mut merged: smallvec::SmallVec<[u32; 4]> = smallvec::SmallVec::new();
        for group in core.cards_in(place).filter_map(|card| self.group(viewer, card)) {
            if !merged.contains(&group) {
                merged.push(group);
            }
        }
        if merged.len() <= 1 && !forget {
            return;
        }
        self.last_group += 1;
        let groups = self.groups.iter_mut().skip(viewer).step_by(self.viewers);
        groups.filter(|group| merged.contains(group)).for_each(|group| *group = self.last_group);
        for card in core.cards_in(place).filter(|_| forget) {
            self.known[card] &= !(1 << viewer);
            self.groups[card * self.viewers + viewer] = self.last_group;
        }
    }

    pub fn shuffled(&mut self, program: &Program, core: &StateData, place: Place) {
        let sees = core.viewers(program, place.instance.into());
        bits((self.everyone() & !sees).into()).for_each(|viewer| self.confuse(core, viewer, place, true));
        core.cards_in(place).for_each(|card| self.witnessed[card] &= sees);
    }

    pub fn reveal(&mut self, program: &Program, core: &StateData, cards: &[usize], to: u32) {
        let mut places: Vec<Place> = cards.iter().map(|&card| core.cards[card].place).collect();
        places.sort_unstable();
        places.dedup();
        for place in places.into_iter().filter(|&place| place != Place::NOWHERE && !program.zone_at(place).positional) {
            let here: Vec<usize> = cards.iter().copied().filter(|&card| core.cards[card].place == place).collect();
            bits((to & !core.viewers(program, place.instance.into())).into())
                .for_each(|viewer| self.shown_from_multiset(core, viewer, place, &here));
        }
        for &card in cards {
            self.known[card] |= to;
            self.guesses.cards[card].seen_by |= to;
            self.witnessed[card] |= to;
            *self.in_focus.entry(card).or_default() |= to;
        }
    }

    /// These kinds are not in the zone. That is remembered until a card enters it.
    pub fn learn_voids(&mut self, instance: u16, kinds: &[u16]) {
        for &kind in kinds {
            if let Err(position) = self.voids.binary_search(&(instance, kind)) {
                self.voids.insert(position, (instance, kind));
            }
        }
    }

    /// Gives each card what was known of the one whose place it has taken.
    pub fn permute(&mut self, before: &Knowledge, successors: &[usize]) {
        let passed_on = before.clues.iter().map(|(&(card, viewer), clue)| ((successors[card], viewer), clue.clone()));
        self.clues = passed_on.collect();
        self.in_focus = before.in_focus.iter().map(|(&card, &viewers)| (successors[card], viewers)).collect();
        self.guesses.permute(successors);
        for (old, &new) in successors.iter().enumerate() {
            (self.known[new], self.witnessed[new]) = (before.known[old], before.witnessed[old]);
            self.groups[new * self.viewers..][..self.viewers]
                .copy_from_slice(&before.groups[old * self.viewers..][..self.viewers]);
        }
    }
}
