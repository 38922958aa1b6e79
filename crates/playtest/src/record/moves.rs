//! A step's claims about which moves are legal.

use super::playback::Stop;
use cardwright_engine::{Failure, Move, MoveError, SAY_WHICH, State};
use cardwright_format::{Fault, Name, Spanned};
use indexmap::IndexSet;

/// The most bytes of moves that a message lists. A diagnostic cuts its message short a little past this.
const ROOM_FOR_MOVES: usize = 800;

/// The move, or why it is refused.
fn parse(state: &State, seat: usize, text: &str) -> Result<Result<Move, String>, Failure> {
    match state.parse_move(seat, text) {
        Ok(parsed) => Ok(Ok(parsed)),
        Err(MoveError::Illegal { reason }) => Ok(Err(reason)),
        Err(MoveError::Failed(failure)) => Err(failure),
    }
}

fn legal_moves(state: &State, seat: usize) -> Result<IndexSet<String>, Failure> {
    if state.deciders().all(|decider| decider != seat) {
        return Ok(IndexSet::new());
    }
    Ok(state.legal_moves(seat)?.iter().map(|legal| state.write_move(seat, legal)).collect())
}

pub(super) fn require_legal(state: &State, seat: usize, text: &Name) -> Result<Move, Stop> {
    parse(state, seat, text)?.map_err(|reason| {
        let message = format!("expected `{text}` to be legal for seat {seat}, but {reason}");
        Fault::error("illegal-move", text.span, message).hint(what_can_happen(state, seat, text)).into()
    })
}

pub(super) fn require_illegal(state: &State, seat: usize, text: &Name) -> Result<(), Stop> {
    let (message, hint) = match parse(state, seat, text)? {
        Err(reason) if reason.ends_with(SAY_WHICH) => {
            (format!("`{text}` is refused only for its spelling: {reason}"), "write the pick in full")
        }
        Err(_) => return Ok(()),
        Ok(_) => (
            format!("expected `{text}` to be refused, but it is legal for seat {seat}"),
            "add a condition to the action, or take the move out of `illegal`",
        ),
    };
    Err(Fault::error("move-not-refused", text.span, message).hint(hint).into())
}

/// Moves are compared in the engine's own spelling, so the order of a picked set does not matter.
pub(super) fn require_exactly(state: &State, seat: usize, listed: &Spanned<Vec<Name>>) -> Result<(), Stop> {
    let found = legal_moves(state, seat)?;
    let mut expected = IndexSet::new();
    let mut first_refusal = None;
    for text in listed.iter() {
        match parse(state, seat, text)? {
            Ok(parsed) => expected.insert(state.write_move(seat, &parsed)),
            Err(reason) => {
                first_refusal.get_or_insert_with(|| format!("`{text}` is refused: {reason}"));
                expected.insert(text.value.clone())
            }
        };
    }
    let differences: Vec<_> = [
        ("missing (listed, but not legal)", expected.difference(&found).collect::<Vec<_>>()),
        ("extra (legal, but not listed)", found.difference(&expected).collect()),
    ]
    .into_iter()
    .filter(|(_, moves)| !moves.is_empty())
    .collect();
    if differences.is_empty() {
        return Ok(());
    }
    let room = ROOM_FOR_MOVES / differences.len();
    let differences: Vec<_> =
        differences.iter().map(|(label, moves)| format!("{label}: {}", list(moves, room))).collect();
    let message = format!("the legal moves of seat {seat} differ; {}", differences.join("; "));
    let hint = first_refusal.unwrap_or_else(|| "list every legal move, or use `allowed` to list only some".to_owned());
    Err(Fault::error("legal-moves-differ", listed.span, message).hint(hint).into())
}

/// What a record could do at this point instead. Moves of the action that it `tried` come first.
pub(super) fn what_can_happen(state: &State, seat: usize, tried: &str) -> String {
    if let Some(ending) = state.ending() {
        return format!("the game is over ({})", ending.reason);
    }
    let decider = state.deciders().find(|&decider| decider == seat).or(state.deciders().next()).unwrap_or(seat);
    match legal_moves(state, decider) {
        Ok(moves) => {
            let mut moves = Vec::from_iter(&moves);
            moves.sort_by_key(|text| text.split_whitespace().next() != tried.split_whitespace().next());
            format!("seat {decider} is to move, and may play {}", list(&moves, ROOM_FOR_MOVES))
        }
        Err(_) => format!("seat {decider} is to move"),
    }
}

fn list(moves: &[&String], room: usize) -> String {
    let mut text = String::new();
    for (index, next) in moves.iter().enumerate() {
        if index > 0 && text.len() + next.len() > room {
            return format!("{text} and {} more", moves.len() - index);
        }
        text += &format!("{}`{next}`", if index > 0 { ", " } else { "" });
    }
    text
}
