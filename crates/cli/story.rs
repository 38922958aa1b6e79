//! Telling a game: its log and how it ended.

use crate::console::{BOLD, Console, DIM, GOOD, paint, plain};
use cardwright_engine::{Ending, LogKind, LogLine, Program, State, Trace, Viewer};
use serde_json::{Value, json};

/// The game's name, its number of players and its params.
pub fn title(program: &Program) -> String {
    let players = crate::console::counted(program.players as u64, "player");
    let params: String = program.params.iter().map(|(name, value)| format!(", {name}={value}")).collect();
    format!("{} {}", paint(BOLD, &program.name), plain(format_args!("({players}{params})")))
}

/// Prints log lines, indented by how they nest.
pub fn print_log(console: &mut Console, lines: &[LogLine], viewer: Viewer, language: &str) {
    let lines: Vec<&LogLine> = lines.iter().filter(|line| line.is_for(viewer)).collect();
    for (index, line) in lines.iter().enumerate() {
        let text = line.text(viewer, language) + exact_changes(line, viewer).as_str();
        let next = lines.get(index + 1).map(|next| &next.kind);
        match line.kind {
            LogKind::Round => console.line(format_args!("\n{}", paint(BOLD, format_args!("== {text} ==")))),
            LogKind::Turn => console.line(paint(BOLD, text)),
            // A heading with nothing under it is only noise.
            LogKind::Phase if !matches!(next, Some(LogKind::Move | LogKind::Effect)) => {}
            LogKind::Phase => console.line(format_args!("  {}", paint(DIM, format_args!("[{text}]")))),
            LogKind::Move => console.line(format_args!("  {}", plain(text))),
            LogKind::Effect => console.line(format_args!("    {}", paint(DIM, text))),
            LogKind::End => console.line(format_args!("\n{}", paint(GOOD, text))),
        }
    }
}

/// For the author, who sees everything, a sum is also given by the tracker's id and with its sign, so that it can be
/// searched for. The sentence has the tracker's name, and one of several verbs.
fn exact_changes(line: &LogLine, viewer: Viewer) -> String {
    let change = |trace: &Trace| match trace {
        Trace::Added { tracker, amount, .. } if viewer == Viewer::Omniscient => {
            Some(format!(" [{tracker} {amount:+}]"))
        }
        _ => None,
    };
    line.traces.iter().filter_map(change).collect()
}

pub fn log_json(lines: &[LogLine], viewer: Viewer, language: &str) -> Value {
    lines.iter().filter(|line| line.is_for(viewer)).map(|line| line.text(viewer, language)).collect()
}

pub fn payoffs(ending: &Ending) -> String {
    let payoffs = ending.payoffs.iter().enumerate().map(|(seat, payoff)| format!("seat {seat}: {payoff}"));
    format!("Payoffs: {}", payoffs.collect::<Vec<_>>().join(", "))
}

/// How the game stands. One that is not over has no winners, and payoffs of 0.
pub fn outcome_json(state: &State) -> Value {
    let ending = state.ending();
    json!({
        "ok": true,
        "finished": ending.is_some(),
        "winners": ending.map_or(&[][..], |ending| &ending.winners),
        "payoffs": ending.map_or_else(|| vec![0; state.program().players], |ending| ending.payoffs.clone()),
        "capped": ending.is_some_and(|ending| ending.capped),
        "reason": ending.map(|ending| &ending.reason),
        "decisions": state.decisions(),
    })
}
