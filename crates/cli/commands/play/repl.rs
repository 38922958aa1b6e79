//! The conversation with the person: asking for moves, and the commands that they may type instead.

use super::captions::Captions;
use super::menu::{Menu, Picked};
use super::rescue::{Rescue, how_to_resume};
use super::screen::Screen;
use super::undo::UndoStack;
use crate::console::{BAD, BOLD, Console, DIM, GOOD, NOTICE, counted, paint, plain};
use crate::{files, story};
use cardwright_engine::{Failure, LogKind, Move, MoveError, Rng, View, Viewer};
use cardwright_format::definition::InterruptRules;
use cardwright_playtest::{Error, Lineup, Notes, Rulebook, Session};
use std::io::{self, BufRead, IsTerminal, Read};
use std::path::{Path, PathBuf};

const HELP: &str = "\
  3              take the choice with that number; Enter takes the only one
  a whole move   as the choices spell it, with all its picks
  back, b        take back the last pick of this move
  undo, u        go back to before your last move
  look, l        show the whole table again
  look NAME      show a card, or the cards of a zone, in full
  log            show all that has happened
  save [FILE]    save the game; `save! FILE` replaces a file that exists
  quit, q        leave the game, with a chance to save it; `quit!` does not ask
  If the game has a move with the name of a command, type the command with a slash: /save";

/// Longer lines are read in pieces, so endless input cannot use up the memory.
const MAX_LINE_BYTES: u64 = 1 << 16;
/// How much of the past a resumed game shows.
const LINES_ON_RESUMING: usize = 12;

/// What stays the same throughout a game.
pub struct Rules<'a> {
    pub rulebook: &'a Rulebook,
    pub lineup: Lineup,
    pub seat: usize,
    pub language: &'a str,
    pub max_decisions: u64,
}

pub struct Repl<'a> {
    console: &'a mut Console,
    rules: Rules<'a>,
    session: Session,
    rng: Rng,
    undo: UndoStack,
    lines_shown: usize,
    view_shown: Option<View>,
    /// The file that was last saved, which saving again may replace.
    saved_to: Option<PathBuf>,
    /// Whether the person has moved since the game was opened or saved.
    has_moved: bool,
    /// Only at a terminal.
    rescue: Option<Rescue>,
}

/// What comes of a line that the person typed.
enum Reply {
    Move(Move),
    Undone,
    Quit,
    /// Ask again, listing the choices.
    List,
    /// Ask again.
    Ask,
}

fn file_stem(rulebook: &Rulebook) -> String {
    files::slug(rulebook.name()) + "-save"
}

impl<'a> Repl<'a> {
    pub fn new(console: &'a mut Console, rules: Rules<'a>, session: Session, rng: Rng) -> Self {
        let rescue = io::stdin().is_terminal().then(|| Rescue::install(file_stem(rules.rulebook)).ok()).flatten();
        let undo = UndoStack::default();
        Self {
            console,
            rules,
            session,
            rng,
            undo,
            lines_shown: 0,
            view_shown: None,
            saved_to: None,
            has_moved: false,
            rescue,
        }
    }

    /// Plays until the game ends or the person leaves.
    pub fn play(mut self, resumed: bool) -> Result<Session, Error> {
        if let Some(goal) = &self.session.state().program().goal {
            self.console.line(plain(goal));
        }
        let others = (0..self.session.state().program().players).filter(|&seat| seat != self.rules.seat);
        let mut bots: Vec<_> = others.map(|seat| plain(self.rules.lineup.bot(seat, 0))).collect();
        bots.dedup();
        let bots = if bots.is_empty() { String::new() } else { format!(" The bots play as {}.", bots.join(", ")) };
        self.console
            .line(format_args!("You are seat {}.{bots} Type `help` to see what you can type.", self.rules.seat));
        if resumed {
            self.lines_shown = self.session.transcript().log().len().saturating_sub(LINES_ON_RESUMING);
        }
        match self.take_turns() {
            Ok(()) => Ok(self.session),
            Err(failure) => {
                self.show_news();
                self.save_unasked();
                Err(self.rules.rulebook.diagnose(&failure).into())
            }
        }
    }

    fn take_turns(&mut self) -> Result<(), Failure> {
        let seat = self.rules.seat;
        loop {
            self.let_bots_move()?;
            self.show_news();
            if self.session.state().deciders().all(|decider| decider != seat) {
                self.show_end();
                // At a terminal the person may still want to undo, look or save. A script has no more to say.
                if io::stdin().is_terminal() && matches!(self.ask(None)?, Reply::Undone) {
                    continue;
                }
                return Ok(());
            }
            self.show_table();
            match self.ask(Some(Menu::new(self.session.state(), seat)?))? {
                Reply::Move(chosen) => {
                    self.undo.push(&self.session, &self.rng);
                    self.has_moved = true;
                    self.update_rescue();
                    self.session.apply_offered(seat, &chosen)?;
                }
                Reply::Quit => return Ok(()),
                _ => {}
            }
        }
    }

    /// Until the person must decide. The limit is for a game that goes on for ever without them.
    fn let_bots_move(&mut self) -> Result<(), Failure> {
        for _ in 0..self.rules.max_decisions {
            let state = self.session.state();
            let waiting = state.deciders().any(|decider| decider == self.rules.seat);
            if waiting && let Some(pass) = self.lone_pass()? {
                self.session.apply_offered(self.rules.seat, &pass)?;
                continue;
            }
            let Some(seat) = state.deciders().next().filter(|_| !waiting) else { break };
            self.session.play_bot(seat, self.rules.lineup.bot(seat, 0), self.rules.lineup.learner(), &mut self.rng)?;
        }
        Ok(())
    }

    /// In a game with a stack, a player would otherwise be asked to pass many times a turn.
    fn lone_pass(&self) -> Result<Option<Move>, Failure> {
        if self.rules.rulebook.definition().flow.interrupt_rules != Some(InterruptRules::Stack) {
            return Ok(None);
        }
        let mut options = self.session.state().options(self.rules.seat, &Move::default())?;
        Ok(options
            .pop()
            .filter(|only| options.is_empty() && only.complete && only.action == "pass")
            .map(|only| only.so_far))
    }

    /// Reads lines until one moves, undoes or quits. There is no menu once the game is over.
    fn ask(&mut self, mut menu: Option<Menu>) -> Result<Reply, Failure> {
        let mut reply = Reply::List;
        while matches!(reply, Reply::List | Reply::Ask) {
            if matches!(reply, Reply::List) {
                match &menu {
                    Some(menu) => {
                        menu.print(self.console, &self.session.state().view(self.viewer(), self.rules.language))
                    }
                    None => self.console.line(paint(DIM, "Press Enter to leave, or type undo, look, log or save.")),
                }
            }
            self.update_rescue();
            reply = match self.read_line() {
                Some(line) => self.answer(line.trim(), menu.as_mut())?,
                None => {
                    self.save_unasked();
                    Reply::Quit
                }
            };
        }
        Ok(reply)
    }

    fn read_line(&mut self) -> Option<String> {
        self.console.write(format_args!("{} ", paint(BOLD, ">")));
        let mut bytes = Vec::new();
        let ended = self.console.is_closed()
            || io::stdin().lock().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).unwrap_or(0) == 0;
        let line = String::from_utf8_lossy(&bytes).into_owned();
        // A terminal shows what was typed. From a pipe, showing it here makes the output read the same.
        if ended || !io::stdin().is_terminal() {
            self.console.line(plain(line.trim()));
        }
        (!ended).then_some(line)
    }

    fn answer(&mut self, line: &str, menu: Option<&mut Menu>) -> Result<Reply, Failure> {
        let Some(menu) = menu else {
            let reply = if line.is_empty() { Some(self.quit()) } else { self.command(line)? };
            return Ok(reply.unwrap_or(Reply::List));
        };
        let state = self.session.state();
        match menu.pick(state, line)? {
            Picked::Complete(chosen) => return Ok(Reply::Move(chosen)),
            Picked::More => return Ok(Reply::List),
            Picked::Nothing => {}
        }
        let refusal = match state.parse_move(self.rules.seat, line) {
            Ok(chosen) => return Ok(Reply::Move(chosen)),
            Err(MoveError::Failed(failure)) => return Err(failure),
            Err(MoveError::Illegal { reason }) => reason,
        };
        if menu.pick_words(state, line)? {
            return Ok(Reply::List);
        }
        if matches!(line.trim_start_matches('/'), "back" | "b" | "0") {
            let went_back = menu.back();
            return Ok(if went_back {
                Reply::List
            } else {
                self.refuse("Nothing is picked; `undo` takes back a move.")
            });
        }
        Ok(self.command(line)?.unwrap_or_else(|| {
            if line.chars().all(|character| character.is_ascii_digit()) {
                self.refuse(format_args!("Type {}, a move, or `help`.", menu.numbers()))
            } else {
                self.refuse(format_args!("You cannot do that: {refusal}. Type a number, a move, or `help`."))
            }
        }))
    }

    fn command(&mut self, line: &str) -> Result<Option<Reply>, Failure> {
        let line = line.strip_prefix('/').unwrap_or(line);
        let (word, rest) = line.split_once(' ').map_or((line, ""), |(word, rest)| (word, rest.trim()));
        match (word, rest) {
            ("help" | "h" | "?", _) => self.console.line(HELP),
            ("quit" | "q" | "exit", "") => return Ok(Some(self.quit())),
            ("quit!" | "q!", "") => return Ok(Some(Reply::Quit)),
            ("undo" | "u", "") => return self.undo().map(Some),
            ("look" | "l", "") => {
                self.view_shown = None;
                self.show_table();
                return Ok(Some(Reply::List));
            }
            ("look" | "l", name) => {
                let view = self.view();
                let captions = self.captions(&view);
                if !Screen::new(self.console, &view, &captions, None).look_at(name) {
                    self.refuse(format_args!("You see no card or zone called `{name}`."));
                }
            }
            ("log", "") => {
                self.lines_shown = 0;
                self.show_news();
            }
            ("save", path) => self.save(path, false),
            ("save!", path) => self.save(path, true),
            _ => return Ok(None),
        }
        Ok(Some(Reply::Ask))
    }

    fn refuse(&mut self, why: impl std::fmt::Display) -> Reply {
        self.console.line(paint(NOTICE, why));
        Reply::Ask
    }

    fn undo(&mut self) -> Result<Reply, Failure> {
        if !self.undo.undo(&mut self.session, &mut self.rng)? {
            return Ok(self.refuse("There is no move to undo."));
        }
        (self.lines_shown, self.has_moved) = (self.session.transcript().log().len(), true);
        self.console.line("Your last move is undone.");
        Ok(Reply::Undone)
    }

    /// Whether leaving now would drop a game in progress.
    fn is_unsaved(&self) -> bool {
        self.has_moved && self.session.state().ending().is_none()
    }

    fn quit(&mut self) -> Reply {
        while self.is_unsaved() {
            self.console.line(paint(NOTICE, "Save the game before you leave? Type yes, no, or back to play on."));
            match self.read_line().map(|line| line.trim().to_lowercase()).as_deref() {
                Some("yes" | "y" | "save") => self.save("", false),
                Some("no" | "n" | "quit!" | "q!") => break,
                Some("back" | "b") => return Reply::List,
                Some(_) => {}
                None => {
                    self.save_unasked();
                    break;
                }
            }
        }
        Reply::Quit
    }

    /// For when the person cannot be asked. A script leaves no file, as it can be run again.
    fn save_unasked(&mut self) {
        if self.is_unsaved() && io::stdin().is_terminal() {
            self.saved_to = None;
            self.save("", false);
        }
    }

    fn update_rescue(&self) {
        if let Some(rescue) = &self.rescue {
            rescue.hold(self.is_unsaved().then(|| self.record()));
        }
    }

    fn record(&self) -> String {
        let Rules { rulebook, lineup, seat, .. } = &self.rules;
        let (name, bots) = (&format!("{}: saved game", rulebook.name()), &lineup.to_saved());
        let notes =
            Notes { name, ending: self.session.state().ending(), human_seat: Some(*seat), bots, ..Notes::default() };
        self.session.transcript().to_record(rulebook, &notes)
    }

    fn save(&mut self, path: &str, replace: bool) {
        let record = self.record();
        let path = if path.is_empty() { self.saved_to.clone() } else { Some(PathBuf::from(path.trim_matches('"'))) };
        let saved = match path {
            Some(path) => {
                let replace = replace || self.saved_to.as_ref() == Some(&path);
                files::write(&path, record.as_bytes(), replace).map(|()| path)
            }
            None => files::write_unique(Path::new(""), &file_stem(self.rules.rulebook), record.as_bytes()),
        };
        match saved {
            Ok(path) => {
                self.console.line(how_to_resume(&path));
                (self.saved_to, self.has_moved) = (Some(path), false);
            }
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                self.refuse("Not saved: that file already exists. Choose another name, or type `save! FILE`.");
            }
            Err(error) => drop(self.refuse(format_args!("Not saved: {error}."))),
        }
    }

    fn viewer(&self) -> Viewer {
        Viewer::Seat(self.rules.seat)
    }

    fn view(&self) -> View {
        self.session.state().view(self.viewer(), self.rules.language)
    }

    fn show_table(&mut self) {
        let view = self.view();
        let captions = self.captions(&view);
        Screen::new(self.console, &view, &captions, self.view_shown.as_ref()).print();
        self.view_shown = Some(view);
    }

    fn captions(&self, view: &View) -> Captions {
        Captions::new(self.rules.rulebook.definition(), view, self.session.transcript().log())
    }

    /// Prints what has happened since the log was last shown.
    fn show_news(&mut self) {
        let (log, viewer) = (self.session.transcript().log(), self.viewer());
        let news = &log[self.lines_shown..];
        if news.first().is_some_and(|line| !matches!(line.kind, LogKind::Round | LogKind::End)) {
            self.console.line("");
        }
        story::print_log(self.console, news, viewer, self.rules.language);
        self.lines_shown = log.len();
    }

    fn show_end(&mut self) {
        self.show_table();
        let Some(ending) = self.session.state().ending() else {
            let decisions = counted(self.rules.max_decisions, "decision");
            return self.console.line(paint(NOTICE, format_args!("\nCapped: the bots made {decisions} without you.")));
        };
        let program = self.session.state().program();
        let verdict = if program.sides > 1 && (ending.winners.is_empty() || ending.winners.len() == program.players) {
            paint(NOTICE, "The game is a draw.")
        } else if ending.winners.contains(&self.rules.seat) {
            paint(GOOD, "You win!")
        } else {
            paint(BAD, "You lose.")
        };
        self.console.line(format_args!("\n{verdict} {}", story::payoffs(ending)));
    }
}
