//! Deciding for another seat, sides, polls, queued turns and secret turns.

use crate::*;
use cardwright_engine::search::Sampler;
use cardwright_engine::{Auditor, Rng, Viewer};

fn for_three(game: Value) -> Value {
    and(game, "briefing.player_count_min", json!(3))
}

#[test]
fn one_seat_decides_for_another_whose_hand_lies_open() {
    let open = json!({ "do": "set_visibility", "zone": "seat(1).hand", "to": "public" });
    let game = json!({ "flow": { "phases": [{ "id": "main", "decided_by": "seat(0)", "on_start": open }] } });
    let steps = ["0 end_phase", "1 may ", "0 play b", "? seat(1).table.top.id == 'b' && seat(0).hand.len == 3"];
    assert!(log_of(&game, &steps, 0).contains(&"Seat 1: play b".to_owned()));
    let mut state = play(game, &steps);
    let prompts = [0, 1].map(|seat| state.view(Viewer::Seat(seat), "en").prompt);
    assert_eq!(prompts, [Some("Your move, for Seat 1".to_owned()), None]);
    state.play_out(&mut Rng::new(0, 0), &mut World::new(Chance::seeded(0)), 60).unwrap();
    assert_eq!(state.view(Viewer::Spectator, "en").zones[4].count, 3);
}

#[test]
fn a_zone_is_seen_for_as_long_as_its_visibility_says() {
    let set = |id: &str, key: &str, to: &str| json!({ "id": id, "effect": { "do": "set_visibility", "zone": "hand", key: to } });
    let actions = json!([set("show", "seen_by", "[me, me.left]"), set("hide", "to", "owner"), { "id": "draw", "effect": { "do": "draw" } }]);
    let game =
        and(for_three(with_actions(actions)), "flow.setup.append", json!([{ "do": "shuffle", "target": "deck" }]));
    play(
        game,
        &[
            "0 show",
            "0 draw",
            "? knows(seat(1), hand) && !knows(seat(2), hand)",
            "0 hide",
            "0 draw",
            "? !knows(seat(1), hand)",
        ],
    );
}

#[test]
fn sides_form_in_play() {
    let actions = json!([
        { "id": "declare", "effect": { "do": "set_tracker", "tracker": "gold", "to": 1 } },
        { "id": "win", "effect": { "do": "end", "scope": "game", "winner": "me.left" } },
        { "id": "quit", "effect": { "do": "eliminate" } }
    ]);
    let side = "if players.all(it.gold == 0) && seats.all(it.gold == 0) { none } else if gold == 1 { 'declarer' } else { 'defence' }";
    let game = and(for_three(with_actions(actions)), "flow.side", json!(side));
    let formed = "? seat(1).opponents == [seat(0)] && seat(1).allies == [seat(2)] && seat(1).opponent == me && opponents.len == 2";
    for last in ["0 win", "0 quit"] {
        let state = play(game.clone(), &["? seat(1).opponents.len == 2 && allies.is_empty", "0 declare", formed, last]);
        let ending = state.ending().unwrap();
        assert_eq!((&ending.winners, &ending.payoffs), (&vec![1, 2], &vec![0, 1, 1]));
        assert_eq!((ending.sides[1].name.as_deref(), &ending.sides[1].seats), (Some("defence"), &vec![1, 2]));
    }
}

#[test]
fn a_poll_goes_round_until_someone_answers() {
    let options = json!([
        { "id": "doubt", "log": "doubts {me}", "effect": { "do": "increment_tracker", "tracker": "gold", "who": "rival" } },
        { "id": "block", "when": "rival.seat == 2" },
        { "id": "allow", "passes": true }
    ]);
    let poll = json!({ "do": "poll", "as": "rival", "options": options, "else": { "do": "increment_tracker", "tracker": "gold" } });
    let game =
        for_three(going(json!([poll, { "do": "increment_tracker", "tracker": "pot", "when": "rival == seat(2)" }])));
    let steps = [
        "0 go",
        "1 may allow; doubt",
        "1 allow",
        "2 may allow; block; doubt",
        "2 doubt",
        "? seat(2).gold == 1 && pot == 1",
    ];
    assert!(log_of(&game, &steps, 1).contains(&"Seat 2 doubts Seat 0".to_owned()));
    play(game.clone(), &["0 go", "1 doubt", "2 may ", "? gold == 0"]);
    play(game, &["0 go", "1 allow", "2 allow", "? gold == 1 && pot == 0"]);
}

#[test]
fn extra_and_missed_turns_queue_and_the_order_resumes() {
    let actions = json!([
        { "id": "wait" },
        { "id": "more", "effect": { "do": "extra_turn", "who": "[me.right, me]" } },
        { "id": "stun", "effect": { "do": "skip_turn", "who": "[me.left, me.left]" } }
    ]);
    for repeat in ["once", "in_turns"] {
        let game = for_three(
            json!({ "flow": { "phases": [{ "id": "main", "repeat": repeat, "allowed_actions": actions }] } }),
        );
        play(game.clone(), &["0 more", "2 wait", "0 wait", "1 wait", "2 wait", "0 wait"]);
        play(game, &["0 stun", "2 wait", "0 wait", "2 wait", "0 wait", "1 wait"]);
    }
}

/// Each has 3 gold to play cards with. Taking the pile's one card, and drawing, are free.
fn secret_turns() -> Value {
    let actions = json!([
        { "id": "play", "cost_in": "gold", "effect": { "do": "set_tracker", "tracker": "pot", "to": "10 * pot + card.cost" } },
        { "id": "take", "from": "pile", "to": "table" },
        { "id": "draw", "limit": { "per": "phase" }, "effect": { "do": "draw" } }
    ]);
    let phase = json!({ "id": "main", "turn_order": "simultaneous", "resolve_order": "seats.reversed", "allowed_actions": actions });
    let setup =
        json!({ "append": [{ "do": "move", "from": "deck", "to": "pile" }, { "do": "shuffle", "target": "deck" }] });
    json!({ "economy": { "trackers": [{ "id": "gold", "starts_at": 3, "regenerates": "per_round_reset" }] }, "flow": { "setup": setup, "phases": [phase] } })
}

#[test]
fn secret_turns_are_planned_apart_and_made_in_the_given_order() {
    let steps = [
        "0 play a",
        "0 take d",
        "0 draw",
        "? gold == 2 && hand.len == 2",
        "0 may end_phase; play b",
        "0 play b",
        "0 end_phase",
        "? gold == 3 && pot == 0 && pile.len == 1",
        "1 play c",
        "1 take d",
        "1 end_phase",
        "? pot == 312 && table.len == 2 && seat(1).table.len == 2 && hand.len == 2 && round == 2",
    ];
    assert!(
        log_of(&secret_turns(), &steps, 1).contains(&"Seat 0's planned move (take) is no longer possible".to_owned())
    );
}

#[test]
fn nobody_learns_anything_of_a_secret_turn_before_it_is_made() {
    let told = |steps: &[&str]| {
        let state = play(secret_turns(), steps);
        let mut sample = state.sample(1, &mut Rng::new(0, 0)).unwrap();
        sample.play_out(&mut Rng::new(0, 0), &mut World::new(Chance::seeded(0)), sample.decisions() + 12).unwrap();
        (state.view(Viewer::Seat(1), "en"), log_of(&secret_turns(), steps, 1), sample.view(Viewer::Omniscient, "en"))
    };
    assert_eq!(told(&["0 play a", "0 take d"]), told(&[]));
    assert_eq!(told(&["0 play c", "0 end_phase", "1 play a"]), told(&["0 end_phase", "1 play a"]));

    let state = play(secret_turns(), &["0 end_phase", "1 play a"]);
    let sample = Sampler::new(&state, 1).unwrap().sample(&mut Rng::new(0, 0)).unwrap();
    assert_eq!(legal(&sample, 1), legal(&state, 1));
}

#[test]
fn trying_a_move_out_tells_the_planner_nothing_hidden() {
    let set = |to: &str| json!({ "do": "set_tracker", "tracker": "pot", "to": to });
    let mut game = secret_turns();
    game["flow"]["phases"][0]["allowed_actions"][2]["effect"] =
        json!([set("hand.top.power + deck.len"), set("opponent.hand.top.cost")]);
    play(game, &["0 draw", "? pot == 7", "0 end_phase", "1 end_phase", "? pot == 1"]);
}
#[test]
fn secret_turns_pass_the_audit() {
    let (mut state, mut world) = try_play(secret_turns(), &[]).unwrap();
    let (mut auditor, mut rng) = (Auditor::new(), Rng::new(3, 0));
    (0..60).for_each(|_| drop(auditor.step(&mut state, &mut rng, &mut world).unwrap()));
    assert!(state.round() > 3);
}
