//! Gives any bytes to one of our parsers, and uses whatever it accepts. The fuzzers in `.ci/fuzz` share this file.
//!
//! Each function says whether its input was accepted.

use cardwright::{Game, Setup, State};
use cardwright_engine::mana::{Palette, Source, best_payment, can_pay};
use cardwright_format::MemoryFiles;
use serde_json::{Value, json};
use std::sync::LazyLock;

fn small_game() -> Value {
    serde_json::from_str(include_str!("game.json")).unwrap()
}

/// Loads a game and plays a few moves. Each move that it offers must read back as itself.
fn play(game: &Value) -> bool {
    let Ok(mut state) = Game::from_json(&game.to_string()).and_then(|game| game.start(&Setup::new())) else {
        return false;
    };
    for turn in 0..6 {
        let Some(&seat) = state.deciders().first() else { break };
        let Ok(moves) = state.legal_moves(seat) else { break };
        let applied = state.apply(seat, &moves[turn % moves.len()]);
        assert!(!matches!(applied, Err(cardwright::Error::IllegalMove { .. })), "{applied:?}");
    }
    true
}

pub fn expression(input: &[u8]) -> bool {
    let mut game = small_game();
    game["flow"]["phases"][0]["on_start"] =
        json!({ "do": "let", "as": "found", "value": String::from_utf8_lossy(input) });
    play(&game)
}

pub fn pseudocode(input: &[u8]) -> bool {
    let mut game = small_game();
    game["card_logic"]["overrides"] = json!({ "spark": String::from_utf8_lossy(input) });
    play(&game)
}

/// A pattern, and on the next line a card's text.
pub fn pattern(input: &[u8]) -> bool {
    let (mut game, input) = (small_game(), String::from_utf8_lossy(input));
    let (pattern, text) = input.split_once('\n').unwrap_or((&input, ""));
    game["card_logic"]["patterns"]["ability"] = json!([{ "text": pattern, "ability": "on_play" }]);
    game["content"]["cards"][0]["rules_text"] = text.into();
    play(&game)
}

/// A cost, and then a line for each source's ability.
pub fn mana(input: &[u8]) -> bool {
    let (mut palette, input) = (Palette::open(), String::from_utf8_lossy(input));
    let mut lines = input.lines();
    let Ok(price) = palette.price(lines.next().unwrap_or_default()) else { return false };
    let Ok(abilities) = lines.map(|line| palette.ability(line)).collect::<Result<Vec<_>, _>>() else { return false };
    let sources: Vec<_> = abilities.chunks(1).map(Source::new).collect();
    if let (Ok(is_payable), Ok(payment)) = (can_pay(&price, &sources), best_payment(&price, &sources)) {
        assert_eq!(is_payable, payment.is_some());
    }
    true
}

/// A move on each line.
pub fn moves(input: &[u8]) -> bool {
    static START: LazyLock<State> =
        LazyLock::new(|| Game::from_json(&small_game().to_string()).unwrap().start(&Setup::new()).unwrap());
    let mut state = START.clone();
    String::from_utf8_lossy(input).lines().all(|line| {
        let seat = state.deciders().first().copied().unwrap_or(0);
        state.apply(seat, line).is_ok()
    })
}

pub fn deck_list(input: &[u8]) -> bool {
    let mut game = small_game();
    game["content"]["deck_files"] = json!(["deck.txt"]);
    let files = MemoryFiles::from_iter([("game.json", game.to_string().as_bytes()), ("deck.txt", input)]);
    let loaded = cardwright_cards::load(&files, "game.json");
    let is_accepted = !loaded.faults.iter().any(|fault| fault.is_error());
    // A place that is not on a character's boundary would panic only when it is shown.
    loaded.faults.iter().for_each(|fault| drop(loaded.sources.locate(fault).render(false)));
    is_accepted
}
