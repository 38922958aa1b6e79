//! One game and its journal. Nothing changes here until the journal has it.

mod edits;
mod seats;

use crate::games::Game;
use crate::history::{Entry, History, Outcome, SavedMove};
use crate::journal::Journal;
use crate::play::{Play, Rules};
use crate::refusal::Refusal;
use crate::settings::{Role, SLOWEST_PACE, TableSettings};
use cardwright_engine::{LogKind, Move, State};
use cardwright_playtest::Notes;
use std::path::Path;

pub struct Table {
    pub history: History,
    journal: Journal,
    /// Those in play. They are the line's own, unless the table is paused after an edit.
    pub rules: Rules,
    /// Those of the game's files when the table last looked.
    rules_on_disk: Option<Rules>,
    pub play: Play,
    max_decisions: u64,
    /// Counts the times that the game was made anew, after which a page must forget what it has seen.
    pub epoch: u64,
    /// For each seat, a number that changes whenever it is asked something new, so that a late answer is refused.
    questions: Vec<u64>,
    /// Whether the last move gave people nothing to see, as when priority is passed.
    pub was_silent: bool,
    /// Something for everyone to know, until the next move.
    pub notice: Option<String>,
    /// For the author: why the table cannot use the game's files, though they have no errors of their own.
    pub edit_faults: Vec<String>,
}

impl Table {
    pub fn create(
        id: &str,
        mut settings: TableSettings,
        game: &Game,
        saves: &Path,
        max_decisions: u64,
    ) -> Result<Self, Refusal> {
        let rulebook = game.rulebook()?;
        for deck in settings.seats.iter().filter_map(|seat| seat.deck.as_ref()) {
            deck.check(&rulebook)?;
        }
        // A game that cannot start leaves no file.
        let reads_decks = Play::start(&rulebook, &settings, &[])?.session.state().program().reads_chosen_deck;
        if !reads_decks && settings.seats.iter().any(|seat| seat.picks_deck) {
            return Err(Refusal::bad("this game has no decks to choose from", "leave the decks out"));
        }
        settings.forget_defaults(&rulebook);
        let rules = Rules::new(rulebook, &settings)?;
        let entries = [Entry::Table(settings), Entry::Rules((*rules.json).clone())];
        Self::new(Journal::create(saves, id, &entries)?, Some(rules), max_decisions)
    }

    /// `game` is the game of the table's name that is on offer now, which may have changed or gone.
    pub fn restore(id: &str, game: Option<&Game>, saves: &Path, max_decisions: u64) -> Result<Self, Refusal> {
        let (journal, history) = Journal::open(saves, id)?;
        let on_disk = game.and_then(|game| Rules::new(game.rulebook().ok()?, &history.settings).ok());
        let unchanged = on_disk.filter(|rules| rules.json == history.latest_rules);
        Self::new((journal, history), unchanged, max_decisions)
    }

    fn new(saved: (Journal, History), rules_on_disk: Option<Rules>, max_decisions: u64) -> Result<Self, Refusal> {
        let (journal, history) = saved;
        let rules = Rules::of_saved(&history.line().rules, rules_on_disk.as_ref())?;
        Ok(Self {
            play: Play::start(&rules.rulebook, &history.settings, &history.line().moves)?,
            // A page may still hold a question from before a restart. The numbers fit in a JavaScript number.
            questions: vec![crate::guard::random_word() >> 16; history.settings.seats.len()],
            history,
            journal,
            rules,
            rules_on_disk,
            max_decisions,
            epoch: 0,
            was_silent: false,
            notice: None,
            edit_faults: Vec::new(),
        })
    }

    /// Takes in what another server has added to the file, and says whether there was anything.
    pub fn catch_up(&mut self) -> bool {
        let reopen = |saved| Self::new(saved, self.rules_on_disk.clone(), self.max_decisions).ok();
        self.journal.newer().and_then(reopen).map(|newer| *self = Self { epoch: self.epoch + 1, ..newer }).is_some()
    }

    /// Sees that the file is whole, before the table is forgotten.
    pub fn put_away(&mut self) -> Result<(), Refusal> {
        self.catch_up();
        self.journal.repair()
    }

    fn save(&mut self, entries: impl IntoIterator<Item = Entry>) -> Result<(), Refusal> {
        let entries: Vec<Entry> = entries.into_iter().collect();
        if !entries.is_empty() {
            self.journal.add(&entries)?;
        }
        for entry in entries {
            self.history.apply(entry, 0..0).expect("a table makes only entries that can follow its own");
        }
        Ok(())
    }

    pub fn settings(&self) -> &TableSettings {
        &self.history.settings
    }

    pub fn state(&self) -> &State {
        self.play.session.state()
    }

    /// The moves that have led to the state.
    fn moves(&self) -> &[SavedMove] {
        &self.history.line().moves[..self.play.moves]
    }

    /// A table that is closed keeps its outcome, whatever a later version makes of its moves.
    pub fn outcome(&self) -> Option<Outcome> {
        self.history.outcome.clone().or_else(|| self.state().ending().map(Outcome::from))
    }

    pub fn is_over(&self) -> bool {
        let state = self.state();
        let is_stopped = self.play.failure.is_some() || state.decisions() >= self.max_decisions;
        self.history.is_closed || self.has_begun() && (state.ending().is_some() || is_stopped)
    }

    /// Whether it is over for good. An author can still go back from a failure, or from an end that an edit made.
    pub fn is_finished(&self) -> bool {
        self.history.is_closed || self.ends_for_good() && !(self.settings().has_author() && self.is_paused())
    }

    fn ends_for_good(&self) -> bool {
        self.is_over() && !(self.settings().has_author() && self.play.failure.is_some())
    }

    fn must_be_unfinished(&self) -> Result<(), Refusal> {
        let refusal = || Refusal::bad("a finished game cannot be changed", "play again, or start a new game");
        (!self.is_finished()).then_some(()).ok_or_else(refusal)
    }

    /// The entry that closes the table, if the game has ended for good.
    fn end_entry(&self) -> Option<Entry> {
        (!self.history.is_closed && self.ends_for_good()).then(|| Entry::End(self.outcome()))
    }

    /// The number of the question that a seat must answer now.
    pub fn question(&self, seat: usize) -> Option<u64> {
        let is_asked = self.state().deciders().any(|decider| decider == seat);
        (is_asked && self.has_begun() && !self.is_over()).then(|| self.questions[seat])
    }

    pub fn check_question(&self, seat: usize, question: u64) -> Result<(), Refusal> {
        let late = || Refusal::bad("the game has moved on since that was offered", "choose again");
        (self.question(seat) == Some(question)).then_some(()).ok_or_else(late)
    }

    pub fn make_move(&mut self, seat: usize, question: u64, chosen: &Move) -> Result<(), Refusal> {
        self.check_question(seat, question)?;
        let (text, is_person) = (self.state().write_move(seat, chosen), self.bot_of(seat).is_none());
        let (lines, fork) = (self.play.session.transcript().log().len(), self.fork_entry());
        self.play.apply(seat, chosen).map_err(|error| Refusal::bad(error.to_string(), "choose again"))?;
        self.play.check_deciders();
        if let Err(refusal) = self.save([fork, Some(Entry::Move(seat, text)), self.end_entry()].into_iter().flatten()) {
            self.play = Play::start(&self.rules.rulebook, self.settings(), &self.history.line().moves)?;
            return Err(refusal);
        }
        // Others who are yet to answer in a simultaneous phase keep their question.
        self.questions[seat] += 1;
        self.play.refusal = None;
        // Word of a concession must outlast the moves that the CPU then makes at once.
        self.notice.take_if(|_| is_person || self.history.conceded.is_empty());
        self.was_silent = self.play.session.transcript().log()[lines..].iter().all(|line| line.kind == LogKind::Phase);
        Ok(())
    }

    /// Takes back the last move of a person, with the bots' moves since. At a table of bots it takes back one move.
    pub fn undo(&mut self) -> Result<(), Refusal> {
        self.must_be_unfinished()?;
        let settings = self.settings();
        let last = self.moves().iter().rposition(|saved| self.bot_of(saved.seat).is_none() || !settings.has_people());
        let last = last.ok_or_else(|| Refusal::bad("there is no move to undo", "make a move first"))?;
        self.keep(last, "The author took back a move.".into())
    }

    /// Goes back to the position after this many moves.
    fn keep(&mut self, moves: usize, notice: String) -> Result<(), Refusal> {
        let play = Play::start(&self.rules.rulebook, self.settings(), &self.moves()[..moves])?;
        self.save(self.fork_entry().into_iter().chain([Entry::Keep(moves)]))?;
        self.replace(self.rules.clone(), play, Some(notice));
        Ok(())
    }

    fn replace(&mut self, rules: Rules, play: Play, notice: Option<String>) {
        (self.rules, self.play, self.notice) = (rules, play, notice);
        self.epoch += 1;
        self.questions.iter_mut().for_each(|question| *question += 1);
    }

    pub fn set_pace(&mut self, pace: u64) -> Result<(), Refusal> {
        let pace = pace.min(SLOWEST_PACE);
        self.save((pace != self.settings().pace).then_some(Entry::Pace(pace)))
    }

    /// Whether someone may have the record, which holds every secret, or start the next game. While the author could
    /// still go on with this one, only the author may.
    pub fn check_done(&self, role: Role) -> Result<(), Refusal> {
        match (self.is_over(), self.is_finished() || role == Role::Author) {
            (true, true) => Ok(()),
            (true, false) => Err(Refusal::forbidden("the author may still go on with this game", "ask the author")),
            (false, _) => Err(Refusal::forbidden("the game is not over", "finish it first")),
        }
    }

    /// This finishes a game that the author could have gone on with.
    pub fn note_rematch(&mut self, table: String) -> Result<(), Refusal> {
        let end = (!self.history.is_closed).then(|| Entry::End(self.outcome()));
        self.save([self.fork_entry(), end, Some(Entry::Rematch(table))].into_iter().flatten())
    }

    pub fn record(&mut self, role: Role) -> Result<String, Refusal> {
        self.check_done(role)?;
        // A game that was only stopped could go on under a higher limit, with its secrets out.
        if self.is_finished() && self.outcome().is_none() {
            self.save(self.end_entry())?;
        }
        let rulebook = &self.rules.rulebook;
        let people = self.history.people();
        let name = format!("{}: {}", rulebook.name(), people.names.join(", "));
        let failure = self.play.failure.as_ref().map(|failure| rulebook.diagnose(failure));
        let notes =
            Notes { name: &name, ending: self.state().ending(), failure: failure.as_ref(), people, ..Notes::default() };
        Ok(self.play.session.transcript().to_record(rulebook, &notes))
    }
}
