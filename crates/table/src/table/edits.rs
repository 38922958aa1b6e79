//! Rules that change under a game, by the author's edit or by a correction in a later version.
//!
//! If the change cuts the game short, the table is *paused*: it shows the game as far as it goes, the CPU waits, and
//! the file is left as it was. Playing on from there starts a new line, and keeps the old one with its rules.

use super::Table;
use crate::history::{Entry, Outcome};
use crate::play::{Play, Rules};
use crate::refusal::Refusal;
use crate::settings::Role;
use cardwright_playtest::Rulebook;
use serde_json::Value;
use std::sync::Arc;

impl Table {
    /// Whether the rules in play are those of an edit that the file does not have yet.
    pub fn is_trying_an_edit(&self) -> bool {
        self.rules.json != self.history.line().rules
    }

    pub fn is_paused(&self) -> bool {
        !self.history.is_closed && (self.play.refusal.is_some() || self.is_trying_an_edit())
    }

    /// What must be saved before a paused table can change.
    pub(super) fn fork_entry(&self) -> Option<Entry> {
        let rules = self.is_trying_an_edit().then(|| (*self.rules.json).clone());
        self.is_paused().then_some(Entry::Fork { moves: self.play.moves, rules })
    }

    /// Plays the game so far again under new rules, as far as its moves are still legal.
    pub fn reload(&mut self, rulebook: &Arc<Rulebook>) -> Result<(), Refusal> {
        if self.is_finished() || self.rules_on_disk.as_ref().is_some_and(|old| Arc::ptr_eq(rulebook, &old.source)) {
            return Ok(());
        }
        let rules = Rules::new(Arc::clone(rulebook), self.settings())?;
        let play = Play::start(&rules.rulebook, self.settings(), &self.history.line().moves)?;
        if play.refusal.is_none() && play.session.state().ending().is_none() && rules.json != self.history.line().rules
        {
            self.save([Entry::Rules((*rules.json).clone())])?;
        }
        let notice = self.reload_notice(&rules.json);
        self.rules_on_disk = Some(rules.clone());
        self.replace(rules, play, Some(notice));
        Ok(())
    }

    /// A param that was chosen for this table does not follow its default, and an edit to that alone is no reload.
    fn reload_notice(&self, new: &Value) -> String {
        let (mut old, mut sentences) = ((*self.rules.json).clone(), Vec::new());
        for (name, value) in &self.settings().params {
            let default = &new["params"][name]["default"];
            if let Some(was) = old.pointer_mut(&format!("/params/{name}/default")).filter(|was| *was != default) {
                was.clone_from(default);
                sentences.push(format!("This table was set up with {name} = {value}, so its new default is not used."));
            }
        }
        if sentences.is_empty() || old != *new {
            sentences.insert(0, "The game was reloaded.".to_owned());
        }
        sentences.join(" ")
    }

    /// Only the author can let an edit end the game.
    pub fn may_play_on(&self, role: Role) -> bool {
        let may_decide = if self.is_over() { role == Role::Author } else { self.settings().has_a_say(role) };
        self.is_paused() && !self.is_finished() && may_decide
    }

    /// Makes the position at which the table is paused the start of a new line.
    pub fn play_on(&mut self, role: Role) -> Result<(), Refusal> {
        if !self.may_play_on(role) {
            return Err(Refusal::bad("the table is not waiting for you", "reload the page"));
        }
        self.save([self.fork_entry(), self.end_entry()].into_iter().flatten())?;
        (self.notice, self.play.refusal) = (None, None);
        Ok(())
    }

    /// Goes to the end of a line, under the rules with which it was left.
    pub fn go_to_line(&mut self, position: usize) -> Result<(), Refusal> {
        self.must_be_unfinished()?;
        let line =
            self.history.lines.get(position).ok_or_else(|| Refusal::bad("there is no such line", "reload the page"))?;
        let rules = Rules::of_saved(&line.rules, self.rules_on_disk.as_ref())?;
        let play = Play::start(&rules.rulebook, self.settings(), &line.moves)?;
        // An edit that is turned down is saved too, or it would be tried again whenever the table is opened.
        let fork = self.fork_entry().filter(|_| self.is_trying_an_edit());
        self.save(fork.into_iter().chain([Entry::Line(position)]))?;
        let notice = format!("The author went to line {} of the game, with the rules that it had.", position + 1);
        self.replace(rules, play, Some(notice));
        Ok(())
    }

    /// What someone should know about the table.
    pub fn notice_for(&self, role: Role) -> Option<String> {
        let sentences: Vec<String> = self.notice.clone().into_iter().chain(self.difference(role)).collect();
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }

    /// How the game in play differs from the one that is saved.
    fn difference(&self, role: Role) -> Option<String> {
        let (line, made, is_edit) = (self.history.line(), self.play.moves, self.is_trying_an_edit());
        let Some((reason, next)) = self.play.refusal.as_ref().zip(line.moves.get(made)) else {
            let ending = self.state().ending().map(Outcome::from);
            return match &self.history.outcome {
                _ if is_edit => Some("Under the new rules it is over. It is also kept with the old rules.".into()),
                Some(outcome) if Some(outcome) != ending.as_ref() && self.history.people().concession.is_none() => {
                    Some("This version's corrected rules end the game differently. Its result stands.".into())
                }
                _ => None,
            };
        };
        let may_know = [Role::Author, Role::Player(next.seat)].contains(&role);
        let why = match may_know || self.is_finished() || !self.settings().has_people() {
            true => format!("`{}`: {reason}", next.text),
            false => format!("it is {}'s, and may name hidden cards", self.settings().seats[next.seat].name),
        };
        let (cause, kept) = match is_edit {
            true => ("", ", with the old rules"),
            false => (" under this version's corrected rules", ""),
        };
        Some(format!(
            "Move {} is no longer legal{cause} ({why}), so the game is shown up to there. Every move is kept{kept}.",
            made + 1
        ))
    }
}
