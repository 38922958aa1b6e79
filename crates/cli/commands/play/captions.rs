//! What the screen says that a view does not hold, taken from the definition and the log. None of it is secret.

use cardwright_engine::{Holder, LogKind, LogLine, TrackerView, View, Viewer};
use cardwright_format::definition::{Action, ActionEffect, Definition, Phase, Role, Tracker};

pub struct Captions {
    /// Where the game has got to: "Round 2, turn 5: bidding".
    pub moment: String,
    /// False if the game has only one type of card, which then tells nothing.
    pub shows_types: bool,
    /// The ids of the trackers in which this phase takes bids.
    bids: Vec<String>,
    /// The seats that have moved in this phase.
    movers: Vec<usize>,
}

impl Captions {
    pub fn new(definition: &Definition, view: &View, log: &[LogLine]) -> Self {
        let phase = view.phase.as_ref().and_then(|id| find_phase(&definition.flow.phases, id));
        let clock = format!("Round {}, turn {}", view.round, view.turn);
        let moment = match phase {
            _ if view.ending.is_some() => format!("{clock}: the end"),
            Some(phase) => format!("{clock}: {}", phase.name.clone().unwrap_or_else(|| phase.id.replace('_', " "))),
            None if view.round == 0 => "Setup".to_owned(),
            None => clock,
        };
        let actions = phase.iter().flat_map(|phase| &phase.allowed_actions);
        let bids: Vec<_> = actions.flat_map(|action| bids_of(definition, action)).collect();
        let movers = if bids.is_empty() { Vec::new() } else { movers(log) };
        Self { moment, shows_types: definition.schema.types.len() > 1, bids, movers }
    }

    /// A tracker reads 0 both before a bid and after a bid of 0. This tells the first.
    pub fn awaits_bid(&self, view: &View, tracker: &TrackerView) -> bool {
        let has_moved = match tracker.holder {
            Holder::Seat(seat) => self.movers.contains(&seat),
            Holder::Team(team) => view.teams[team].iter().any(|seat| self.movers.contains(seat)),
            _ => !self.movers.is_empty(),
        };
        self.bids.contains(&tracker.id) && tracker.number == Some(0) && !has_moved
    }
}

fn find_phase<'a>(phases: &'a [Phase], id: &str) -> Option<&'a Phase> {
    phases.iter().find_map(|phase| if phase.id.as_str() == id { Some(phase) } else { find_phase(&phase.phases, id) })
}

/// The trackers that an action sets to the number that it picks, or sets at all if their role is `commitment`.
fn bids_of(definition: &Definition, action: &Action) -> Vec<String> {
    let template = definition.schema.actions.iter().find(|template| template.id.as_str() == action.id.as_str());
    let effect = action.effect.as_ref().or_else(|| template?.effect.as_ref());
    let Some(ActionEffect::Effects(effects)) = effect else { return Vec::new() };
    let is_commitment = |tracker: &Tracker| tracker.role == Some(Role::Commitment);
    let bids = effects.iter().filter(|effect| effect.verb.as_str() == "set_tracker").filter_map(|effect| {
        let value_of = |key: &str| effect.args.iter().find(|(name, _)| name.as_str() == key)?.1.as_str();
        let (named, trackers) = (value_of("tracker")?, || definition.economy.trackers.iter());
        let by_role = || trackers().find(|tracker| named == "commitment" && is_commitment(tracker));
        let tracker = trackers().find(|tracker| tracker.id.as_str() == named).or_else(by_role)?;
        (is_commitment(tracker) || value_of("to") == Some("number")).then(|| tracker.id.to_string())
    });
    bids.collect()
}

/// The seats that have moved since the log last began a phase or a round. A move's line opens with its seat.
fn movers(log: &[LogLine]) -> Vec<usize> {
    let lines = log.iter().rev().take_while(|line| !matches!(line.kind, LogKind::Phase | LogKind::Round));
    let seat = |line: &LogLine| line.text(Viewer::Spectator, "en").split(' ').nth(1)?.parse().ok();
    lines.filter(|line| line.kind == LogKind::Move).filter_map(seat).collect()
}
