//! What a person can do at their seat besides moving: choose a deck, take a move back, and concede.

use super::Table;
use crate::bots::USUAL;
use crate::decks::Deck;
use crate::history::{Entry, Outcome};
use crate::last_move::LastMove;
use crate::play::Play;
use crate::refusal::Refusal;
use crate::settings::Role;
use cardwright_engine::Viewer;
use cardwright_playtest::Concession;

impl Table {
    /// The strength of the CPU, if it plays this seat.
    pub fn bot_of(&self, seat: usize) -> Option<&str> {
        let stand_in = self.history.conceded.contains(&seat).then_some(USUAL);
        self.settings().seats[seat].bot.as_deref().or(stand_in)
    }

    /// The seats whose decks are still to be chosen, without which the game does not begin.
    pub fn seats_without_decks(&self) -> impl Iterator<Item = usize> {
        let seats = &self.settings().seats;
        (0..seats.len()).filter(|&seat| seats[seat].picks_deck)
    }

    pub fn has_begun(&self) -> bool {
        self.seats_without_decks().next().is_none()
    }

    /// The author may choose for anyone.
    pub fn may_choose_deck(&self, role: Role, seat: usize) -> bool {
        [Role::Author, Role::Player(seat)].contains(&role) && self.seats_without_decks().any(|other| other == seat)
    }

    pub fn choose_deck(&mut self, role: Role, seat: usize, deck: Deck) -> Result<(), Refusal> {
        if !self.may_choose_deck(role, seat) {
            return Err(Refusal::forbidden(
                "that deck is not yours to choose, or is chosen already",
                "reload the page",
            ));
        }
        deck.check(&self.rules.rulebook)?;
        let mut settings = self.settings().clone();
        settings.seats[seat].bring(deck.clone());
        let play = Play::start(&self.rules.rulebook, &settings, &[])?;
        self.save(self.fork_entry().into_iter().chain([Entry::Deck(seat, deck)]))?;
        self.replace(self.rules.clone(), play, None);
        Ok(())
    }

    fn is_playing(&self, seat: usize) -> bool {
        self.has_begun() && !self.is_over() && self.bot_of(seat).is_none()
    }

    /// The last move, if it is this person's.
    fn own_last_move(&self, seat: usize) -> Option<&LastMove> {
        self.play.last_move.as_ref().filter(|last| last.seat == seat && self.is_playing(seat) && !self.is_paused())
    }

    /// Whether it is worth offering. `take_back` looks more closely.
    pub fn may_take_back(&self, seat: usize) -> bool {
        self.own_last_move(seat).is_some_and(|last| last.seems_harmless(&self.play.session))
    }

    /// `moves` is how many the person saw, so that one request cannot take back another move.
    pub fn take_back(&mut self, seat: usize, moves: usize) -> Result<(), Refusal> {
        let refuse = |reason| Refusal::bad(format!("the move cannot be taken back, as {reason}"), "play on");
        let last = self.own_last_move(seat).filter(|_| moves == self.play.moves);
        if !last.ok_or_else(|| refuse("the game has moved on"))?.is_harmless(&self.play.session) {
            return Err(refuse("it brought something hidden to light"));
        }
        let asked: Vec<_> = self.state().deciders().map(|other| (other, self.questions[other])).collect();
        self.keep(moves - 1, format!("{} took back a move.", self.settings().seats[seat].name))?;
        // In a simultaneous phase the others are still asked the same, and their answers may be on their way.
        let deciders: Vec<usize> = self.state().deciders().filter(|&other| other != seat).collect();
        for (other, question) in asked.into_iter().filter(|(other, _)| deciders.contains(other)) {
            self.questions[other] = question;
        }
        Ok(())
    }

    pub fn may_concede(&self, seat: usize) -> bool {
        self.is_playing(seat)
    }

    /// The game ends if that leaves one side, or no person. Otherwise the others play on, with the CPU in this seat.
    pub fn concede(&mut self, seat: usize) -> Result<(), Refusal> {
        if !self.may_concede(seat) {
            return Err(Refusal::bad("you are not playing at this table", "reload the page"));
        }
        let (settings, sides) = (self.settings(), self.state().program().sides);
        let (players, eliminated) = (settings.seats.len(), self.state().scene(Viewer::Spectator, "en").eliminated);
        let conceded = [&self.history.conceded[..], &[seat]].concat();
        let members = |side: usize| (side..players).step_by(sides);
        let stays = |seat: usize| settings.is_person(seat) && !conceded.contains(&seat);
        // A CPU concedes with its partners.
        let has_given_up = |side| members(side).any(|seat| conceded.contains(&seat)) && !members(side).any(stays);
        let is_standing = |side: &usize| !has_given_up(*side) && members(*side).any(|seat| !eliminated.contains(&seat));
        let standing: Vec<usize> = (0..sides).filter(is_standing).collect();
        let is_decided = standing.len() < sides.min(2) || !(0..players).any(stays);
        let winners = (0..players).filter(|seat| standing.contains(&(seat % sides))).collect();
        let end =
            is_decided.then(|| Entry::End(Some(Outcome::conceded(Concession { seats: conceded, winners }, players))));

        let more = if is_decided { "" } else { " The CPU plays that seat from here." };
        let notice = format!("{} concedes.{more}", settings.seats[seat].name);
        self.save([self.fork_entry(), Some(Entry::Concede(seat)), end].into_iter().flatten())?;
        (self.notice, self.play.refusal) = (Some(notice), None);
        self.questions[seat] += 1;
        Ok(())
    }
}
