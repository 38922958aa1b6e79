//! What a page is shown of a game. All of it comes from one viewer's scene and their wording of the log.

use crate::display::Looks;
use cardwright_engine::view::motion::Motion;
use cardwright_engine::view::scene::Scene;
use cardwright_engine::{LogKind, LogLine, State, Viewer};
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// The most lines of the log, and the most motions, that are sent at once.
const MOST_LINES: usize = 600;
const MOST_MOTIONS: usize = 400;

/// What a page was last shown.
pub struct Seen {
    pub scene: Scene,
    lines: usize,
    /// Of the last line. A move with no words of its own adds its traces to that.
    traces: usize,
    /// The ids of the cards whose faces it has.
    faces: BTreeSet<String>,
}

pub struct Picture<'a> {
    pub looks: Looks<'a>,
    pub state: &'a State,
    pub log: &'a [LogLine],
    pub viewer: Viewer,
}

impl<'a> Picture<'a> {
    /// With `before`, it also holds what has moved since. With `afresh`, it holds all that a new page needs.
    pub fn draw(&self, before: Option<&Seen>, afresh: bool) -> (Value, Seen) {
        let (program, language) = (self.state.program(), self.looks.language);
        let scene = self.state.scene(self.viewer, language);
        let since = |before: &Seen| self.log.get(before.lines..).unwrap_or_default();
        let motions = |before: &Seen| {
            let lines = self.log.get(before.lines.saturating_sub(1)..).unwrap_or_default();
            before.scene.motions(program, lines, before.traces)
        };
        let mut motions = before.map(motions).unwrap_or_default();
        motions.truncate(MOST_MOTIONS);

        let lines = before.filter(|_| !afresh).map_or(self.log, since);
        let lines: Vec<&LogLine> = lines.iter().filter(|line| line.is_for(self.viewer)).collect();
        let lines = lines[lines.len().saturating_sub(MOST_LINES)..].iter().copied();
        // The end of a deal is shown with its cards. A page that has just come has missed it.
        let cards_of = |line: &'a LogLine| if afresh { Vec::new() } else { line.cards(self.viewer) };
        let lines: Vec<(&LogLine, Vec<&str>)> = lines.map(|line| (line, cards_of(line))).collect();

        let pieces = scene.zones.iter().flat_map(|zone| &zone.pieces);
        let moved = motions.iter().filter_map(|it| if let Motion::Moved { id, .. } = it { id.as_ref() } else { None });
        let shown = pieces.flat_map(|piece| piece.acts_as.iter().chain([&piece.id])).chain(moved);
        let shown = shown.chain(scene.trackers.iter().flat_map(|reading| &reading.cards));
        let shown = shown.map(String::as_str).chain(lines.iter().flat_map(|(_, cards)| cards.iter().copied()));
        let mut sent = before.filter(|_| !afresh).map(|before| before.faces.clone()).unwrap_or_default();
        let faces = self.looks.faces(shown.filter(|id| !sent.contains(*id)).collect());
        sent.extend(faces.keys().cloned());

        let lines = (lines.iter())
            .map(|(line, cards)| json!({ "kind": kind_name(line.kind), "text": line.text(self.viewer, language), "cards": cards }));
        let picture = json!({
            "layout": afresh.then(|| self.looks.layout()),
            "scene": scene,
            "faces": faces,
            "motions": motions,
            "log": lines.collect::<Value>(),
        });
        (
            picture,
            Seen {
                scene,
                faces: sent,
                lines: self.log.len(),
                traces: self.log.last().map_or(0, |line| line.traces.len()),
            },
        )
    }
}

fn kind_name(kind: LogKind) -> &'static str {
    match kind {
        LogKind::Round => "round",
        LogKind::Turn => "turn",
        LogKind::Phase => "phase",
        LogKind::Move => "move",
        LogKind::Effect => "effect",
        LogKind::End => "end",
    }
}
