//! One page's stay at a table: what it is shown, and what it may ask.

use crate::display::Looks;
use crate::games::Game;
use crate::outlook::Forecaster;
use crate::picture::{Picture, Seen};
use crate::refusal::Refusal;
use crate::settings::Role;
use crate::table::Table;
use cardwright_engine::view::offer::Offer;
use cardwright_engine::view::scene::{Handle, Scene};
use cardwright_engine::{Failure, Move, Span, Viewer};
use serde_json::{Value, json};
use std::sync::Arc;

const MOST_OFFERS: usize = 5_000;
const MOST_PREVIEWS: usize = 24;
const LONGEST_PATH: usize = 256;

/// A partial move: the position of each of its picks among the options of its step.
pub type Path = Vec<usize>;

pub struct Visit {
    role: Role,
    /// The seat that it plays, which only the author can change.
    seat: Option<usize>,
    language: String,
    reveals: bool,
    game: Option<Arc<Game>>,
    /// With the table's epoch at the time.
    seen: Option<(u64, Seen)>,
}

impl Visit {
    pub fn new(role: Role, language: String, game: Option<Arc<Game>>) -> Self {
        let seat = if let Role::Player(seat) = role { Some(seat) } else { None };
        Self { role, seat, language, reveals: false, game, seen: None }
    }

    pub fn set_language(&mut self, language: String) {
        (self.language, self.seen) = (language, None);
    }

    pub fn reveal(&mut self, reveals: bool) -> Result<(), Refusal> {
        self.must_be_author()?;
        (self.reveals, self.seen) = (reveals, None);
        Ok(())
    }

    pub fn must_be_author(&self) -> Result<(), Refusal> {
        let refusal = || Refusal::forbidden("only the table's author may do this", "start a table as its author");
        (self.role == Role::Author).then_some(()).ok_or_else(refusal)
    }

    /// None once it has been conceded.
    fn played_seat(&self, table: &Table) -> Option<usize> {
        self.seat.filter(|&seat| table.bot_of(seat).is_none())
    }

    pub fn own_seat(&self, table: &Table) -> Result<usize, Refusal> {
        self.played_seat(table).ok_or_else(|| Refusal::forbidden("this link has no seat", "ask for the link to a seat"))
    }

    fn viewer(&self) -> Viewer {
        if self.reveals { Viewer::Omniscient } else { self.seat.map_or(Viewer::Spectator, Viewer::Seat) }
    }

    /// The author plays every person's seat that nobody else has taken, and sits at whichever must move.
    fn seat_the_author(&mut self, table: &Table, visitors: &[Role]) {
        let is_free = |seat: &usize| table.bot_of(*seat).is_none() && !visitors.contains(&Role::Player(*seat));
        let people = (0..table.settings().seats.len()).filter(|&seat| table.settings().is_person(seat));
        let asked =
            self.seat.into_iter().chain(people.clone()).filter(is_free).find(|&seat| table.question(seat).is_some());
        let seat = asked.or(self.seat).or(people.min());
        if seat != self.seat {
            (self.seat, self.seen) = (seat, None);
        }
    }

    /// Everything that has changed since the last frame.
    pub fn frame(&mut self, table: &Table, visitors: &[Role]) -> Value {
        if self.role == Role::Author {
            self.seat_the_author(table, visitors);
        }
        let (state, play) = (table.state(), &table.play);
        let looks = Looks::new(&table.settings().game, &table.rules.rulebook, state.program(), &self.language);
        let drawing = Picture { looks, state, log: play.session.transcript().log(), viewer: self.viewer() };
        let before = self.seen.take().filter(|(epoch, _)| *epoch == table.epoch).map(|(_, seen)| seen);
        let (mut picture, seen) = drawing.draw(before.as_ref(), before.is_none());
        picture["scene"]["ending"] = json!(table.outcome());

        let seat = self.played_seat(table);
        let question = seat.and_then(|seat| table.question(seat));
        let offers = self.seat.filter(|_| question.is_some()).map(|seat| {
            let offers = state.offers(seat, &Move::default(), &seen.scene).unwrap_or_default();
            let mut listed = listed(&offers, &[], |_| None);
            listed["outlooks"] =
                json!(Forecaster { looks: &drawing.looks, state, seat }.outlooks(&offers, &seen.scene));
            listed
        });
        let seats = table.settings().seats.iter().enumerate().map(|(number, seat)| {
            let is_here = visitors.contains(&Role::Player(number)) || visitors.contains(&Role::Author);
            json!({ "name": seat.name, "bot": table.bot_of(number), "present": is_here })
        });
        // The author can undo a failure, and then its message, which may name a card, would give that card away.
        let failure =
            play.failure.as_ref().map(|failure| match table.settings().has_author() && self.role != Role::Author {
                true => "The author can see why.".to_owned(),
                false => table.rules.rulebook.diagnose(failure).render(false),
            });
        let author = (self.role == Role::Author).then(|| {
            let (diagnostics, has_errors) = self.game.as_ref().map(|game| game.diagnostics()).unwrap_or_default();
            let (diagnostics, has_errors) =
                ([&table.edit_faults[..], &diagnostics].concat(), has_errors || !table.edit_faults.is_empty());
            let lines: Vec<usize> = table.history.lines.iter().map(|line| line.moves.len()).collect();
            json!({
                "reveals": self.reveals,
                "diagnostics": diagnostics,
                "has_errors": has_errors,
                "lines": lines,
                "line": table.history.current,
                "is_trying_an_edit": table.is_trying_an_edit(),
                "may_go_back": !table.is_finished(),
            })
        });
        self.seen = Some((table.epoch, seen));
        json!({
            "type": "frame",
            "picture": picture,
            "role": self.role,
            "seat": self.seat,
            "seats": seats.collect::<Value>(),
            "question": question,
            "offers": offers,
            "moves": play.moves,
            "pace": table.settings().pace,
            "over": table.is_over(),
            "failure": failure,
            "notice": table.notice_for(self.role),
            // The author has Undo.
            "may_take_back": self.role != Role::Author && seat.is_some_and(|seat| table.may_take_back(seat)),
            "may_concede": seat.is_some_and(|seat| table.may_concede(seat)),
            "may_play_on": table.may_play_on(self.role),
            "has_record": table.check_done(self.role).is_ok(),
            "rematch": table.history.rematch,
            "has_author": table.settings().has_author(),
            "author": author,
        })
    }

    /// The move so far, and whether it is complete.
    fn follow(&self, table: &Table, question: u64, path: &[usize]) -> Result<(Move, bool), Refusal> {
        let seat = self.own_seat(table)?;
        table.check_question(seat, question)?;
        let unknown = || Refusal::bad("that was not offered", "choose again");
        if path.len() > LONGEST_PATH {
            return Err(unknown());
        }
        path.iter().try_fold((Move::default(), false), |(so_far, _), &position| {
            let options = table.state().options(seat, &so_far).map_err(|failure| failed(&failure))?;
            options.into_iter().nth(position).map(|option| (option.so_far, option.complete)).ok_or_else(unknown)
        })
    }

    pub fn make_move(&self, table: &mut Table, question: u64, path: &[usize]) -> Result<(), Refusal> {
        match self.follow(table, question, path)? {
            (chosen, true) => table.make_move(self.own_seat(table)?, question, &chosen),
            _ => Err(Refusal::bad("the move is not complete", "make its other picks")),
        }
    }

    fn scene(&self, table: &Table) -> Scene {
        table.state().scene(self.viewer(), &self.language)
    }

    /// The ways to go on from a partial move, with what each complete one would do; or what a complete move would do.
    pub fn offers(&self, table: &Table, question: u64, path: &[usize]) -> Result<Value, Refusal> {
        let ((so_far, is_complete), seat) = (self.follow(table, question, path)?, self.own_seat(table)?);
        let (state, scene) = (table.state(), self.scene(table));
        let preview = |complete: &Move| json!(state.preview(seat, complete, &scene, &self.language));
        if is_complete {
            return Ok(json!({ "preview": preview(&so_far) }));
        }
        let offers = state.offers(seat, &so_far, &scene).map_err(|failure| failed(&failure))?;
        let is_few = offers.len() <= MOST_PREVIEWS;
        Ok(listed(&offers, path, |offer| (is_few && offer.option.complete).then(|| preview(&offer.option.so_far))))
    }

    /// "Why can't I do this?"
    pub fn why_not(
        &self,
        table: &Table,
        question: u64,
        path: &[usize],
        target: Option<Handle>,
    ) -> Result<Value, Refusal> {
        let (so_far, _) = self.follow(table, question, path)?;
        if self.role != Role::Author {
            return Ok(crate::reasons::for_player(table.state(), self.own_seat(table)?, &so_far, target));
        }
        let refusals = table.state().refusals(self.own_seat(table)?, &so_far, &self.scene(table), target);
        let refusals = refusals.map_err(|failure| failed(&failure))?;
        let has_related = refusals.iter().any(|refusal| !refusal.is_unrelated);
        let wanted = refusals.into_iter().filter(|refusal| !(has_related && refusal.is_unrelated));
        let word = |refusal: cardwright_engine::why::Refusal| json!({ "action": refusal.action, "reason": refusal.reason, "place": place(table, refusal.span) });
        Ok(wanted.map(word).collect())
    }

    /// "Why is this 3,500?"
    pub fn why(&self, table: &Table, target: Handle) -> Result<Value, Refusal> {
        self.must_be_author()?;
        let breakdowns = table.state().breakdowns(&self.scene(table), target).map_err(|failure| failed(&failure))?;
        let word = |breakdown: cardwright_engine::why::Breakdown| {
            let modifiers = (breakdown.modifiers.into_iter())
                .map(|step| json!({ "change": step.change, "source": step.source, "place": place(table, step.span) }));
            let modifiers: Value = modifiers.collect();
            json!({ "name": breakdown.name, "base": breakdown.base, "value": breakdown.value, "modifiers": modifiers })
        };
        Ok(breakdowns.into_iter().map(word).collect())
    }
}

/// The game goes on, so the failure's own words, which may name a hidden card, are left out.
fn failed(failure: &Failure) -> Refusal {
    let hint = "choose another move; the game's author can find the fault with `cardwright smoke`";
    Refusal::bad(format!("the game's rules fail here ({})", failure.code), hint)
}

fn place(table: &Table, span: Span) -> Value {
    let found =
        table.rules.rulebook.diagnose(&Failure { code: "", message: String::new(), hint: None, span: Some(span) });
    // The first two lines are the title and the place.
    let excerpt = found.render(false).lines().skip(3).collect::<Vec<_>>().join("\n");
    json!({ "file": found.file, "line": found.line, "column": found.column, "excerpt": excerpt })
}

fn listed(offers: &[Offer], path: &[usize], preview: impl Fn(&Offer) -> Option<Value>) -> Value {
    let offer = |(position, offer): (usize, &Offer)| {
        json!({
            "path": path.iter().chain([&position]).collect::<Vec<_>>(),
            "action": offer.option.action,
            "description": offer.option.description,
            "complete": offer.option.complete,
            "pick": offer.option.pick,
            "pick_name": offer.option.pick_name,
            "prompt": offer.option.prompt,
            "value": offer.value,
            "handles": offer.handles,
            "in_set": offer.in_set,
            "preview": preview(offer),
        })
    };
    let list: Value = offers.iter().take(MOST_OFFERS).enumerate().map(offer).collect();
    json!({ "list": list, "left_out": offers.len().saturating_sub(MOST_OFFERS) })
}
