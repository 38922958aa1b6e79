//! Secret values: no view or log tells them, and what a seat's samples hold does not depend on them.

use crate::*;
use cardwright_engine::search::Sampler;
use cardwright_engine::{DeckChoice, Outcome, Rng, Viewer};
use std::collections::BTreeSet;

/// What seat 1's samples make of something, by both kinds of sampling.
fn imagined<T: Ord>(state: &State, read: impl Fn(State) -> T) -> BTreeSet<T> {
    let (mut sampler, mut rng) = (Sampler::new(state, 1).unwrap(), Rng::new(0, 0));
    (0..150).flat_map(|_| [sampler.sample(&mut rng).unwrap(), state.sample(1, &mut rng).unwrap()]).map(read).collect()
}

/// Seat 0 takes `go` and ends its turn. Seat 1's `tell` then puts a value in the pot.
fn telling(tracker: Value, go: Value, told: &str) -> Value {
    let tell = json!({ "id": "tell", "effect": { "do": "set_tracker", "tracker": "pot", "to": told } });
    let actions = [go.as_array().cloned().unwrap_or(vec![go]), vec![tell]].concat();
    let game = and(with_actions(json!(actions)), "economy.trackers", json!([and(tracker, "id", json!("secret"))]));
    and(game, "flow.setup.append", json!([{ "do": "shuffle", "target": "deck" }]))
}

fn pot_after(text: &'static str) -> impl Fn(State) -> i64 {
    move |mut state| {
        let chosen = state.parse_move(1, text).unwrap();
        state.apply(1, &chosen, &mut World::new(Chance::seeded(0))).unwrap();
        state.view(Viewer::Omniscient, "en").trackers.iter().find(|it| it.id == "pot").unwrap().number.unwrap()
    }
}

fn pots(game: &Value, moves: &[&str]) -> Vec<i64> {
    Vec::from_iter(imagined(&play(game.clone(), &[moves, &["0 end_phase"]].concat()), pot_after("tell")))
}

fn keep(value: &str) -> Value {
    json!({ "do": "set_tracker", "tracker": "secret", "to": value })
}

fn unshown() -> Value {
    json!({ "show": false })
}

#[test]
fn a_tracker_for_its_owner_is_in_no_other_view_log_or_sample() {
    let bid = json!({ "id": "go", "min": 1, "max": 4, "effect": keep("number") });
    let game = telling(json!({ "visibility": "owner" }), bid, "seat(0).secret");
    let told =
        |step: &str, seat| (play(game.clone(), &[step]).view(Viewer::Seat(seat), "en"), log_of(&game, &[step], seat));
    assert_eq!(told("0 go 1", 1), told("0 go 4", 1));
    assert!(told("0 go 1", 1).1.ends_with(&["Seat 0: go in secret".to_owned()]));
    assert!(told("0 go 4", 0).1.ends_with(&["Seat 0: go 4".to_owned(), "Seat 0's secret is now 4".to_owned()]));
    assert_ne!(told("0 go 1", 0).0, told("0 go 4", 0).0);
    assert_eq!(pots(&game, &["0 go 2"]), [1, 2, 3, 4]);
}

#[test]
fn what_anyone_could_count_stays_as_it_is_and_a_revealed_value_is_known() {
    let actions = json!([
        { "id": "go", "max": 1, "effect": keep("number") },
        { "id": "earn", "effect": { "do": "increment_tracker", "tracker": "secret", "by": 10 } },
        { "id": "show", "effect": { "do": "reveal_tracker", "tracker": "secret" } }
    ]);
    let game = telling(json!({ "visibility": "owner" }), actions, "seat(0).secret");
    assert_eq!(pots(&game, &["0 earn"]), [10]);
    assert_eq!(pots(&game, &["0 go 1", "0 earn"]), [10, 11]);
    assert_eq!(pots(&game, &["0 go 1", "0 earn", "0 show"]), [11]);
    assert_eq!(log_of(&game, &["0 earn", "0 show"], 1).last().unwrap(), "Seat 0's secret is now 10");
}

#[test]
fn an_unshown_value_is_secret_by_where_it_came_from() {
    let roll = json!({ "do": "choose", "as": "roll", "from": "1..=3", "by": "chance" });
    let branch = json!({ "do": "if", "condition": "deck.top.colour == 'red'", "then": keep("1") });
    let script = json!({ "do": "script", "code": "set_tracker(\"secret\", random(1, 3));" });
    let cases = [
        (json!([roll, keep("roll")]), vec![1, 2, 3]),
        (json!(keep("deck.top.power")), vec![3, 4, 5, 6, 7]),
        (json!([{ "do": "let", "as": "n", "value": "deck.top.power" }, keep("n / 6")]), vec![0, 1]),
        (branch, vec![0, 1]),
        (script, vec![1, 2, 3]),
        (json!(keep("deck.sum(it.power) + hand.len")), vec![28]),
    ];
    for (effect, expected) in cases {
        let game = telling(unshown(), json!({ "id": "go", "effect": effect }), "seat(0).secret");
        assert_eq!(pots(&game, &["0 go"]), expected, "{effect}");
    }
    let hide = json!({ "id": "go", "min": 1, "max": 3, "log": "hides a number", "effect": keep("number") });
    assert_eq!(pots(&telling(unshown(), hide.clone(), "seat(0).secret"), &["0 go 2"]), [1, 2, 3]);
    assert_eq!(pots(&telling(unshown(), and(hide, "log", json!("says {number}")), "seat(0).secret"), &["0 go 2"]), [2]);
}

#[test]
fn actions_that_are_told_in_the_same_words_are_a_secret_pick() {
    let action = |id: &str, value| json!({ "id": id, "log": "makes a sign", "effect": keep(value) });
    let game = telling(unshown(), json!([action("rock", "1"), action("paper", "2")]), "seat(0).secret");
    assert_eq!(pots(&game, &["0 paper"]), [1, 2]);
}

#[test]
fn a_rule_that_a_hidden_card_decides_leaves_a_secret() {
    let game = telling(
        unshown(),
        json!({ "id": "go", "effect": { "do": "increment_tracker", "tracker": "gold" } }),
        "seat(0).secret",
    );
    let trigger = json!({ "on": "go", "when": "deck.top.colour == 'red'", "effect": keep("1") });
    let watcher = json!({ "on_state": "gold > 0 && deck.top.colour == 'red'", "effect": keep("1") });

    for rule in [trigger, watcher] {
        assert_eq!(pots(&and(game.clone(), "rules", json!([rule])), &["0 go"]), [0, 1], "{rule}");
    }
}

#[test]
fn a_rule_about_a_move_or_a_change_that_a_secret_sets_off_leaves_a_secret() {
    let (draw, earn) = (json!({ "do": "draw" }), json!({ "do": "increment_tracker", "tracker": "gold" }));
    let is_red = "deck.top.colour == 'red'";
    let roll = json!([{ "do": "choose", "as": "roll", "from": "0..=1", "by": "chance" },
                      { "do": "set_tracker", "tracker": "luck", "to": "roll" }]);
    let cases = [
        (&draw, json!({ "on": "move", "when": "event.from == deck && event.card.colour == 'red'" })),
        (&draw, json!({ "in": "hand", "on": "enters", "when": "self.id == 'd'" })),
        (&draw, json!({ "instead_of": "move", "when": "event.card.id == 'd'", "change": { "to": "event.to" } })),
        (&earn, json!({ "on": "tracker_change", "tracker": "gold", "when": is_red })),
        (&roll, json!({ "on": "tracker_change", "tracker": "luck" })),
    ];
    for (effect, rule) in cases {
        let game = telling(unshown(), json!({ "id": "go", "effect": effect }), "seat(0).secret");
        let trackers = json!([{ "id": "secret", "show": false }, { "id": "luck", "visibility": "hidden" }]);
        let game =
            and(and(game, "economy.trackers", trackers), "rules", json!([and(rule.clone(), "effect", keep("1"))]));
        assert_eq!(pots(&game, &["0 go"]), [0, 1], "{rule}");
    }
    let game = telling(unshown(), json!({ "id": "go", "effect": keep("1") }), "seat(0).secret");
    let rule =
        json!({ "instead_of": "tracker_change", "tracker": "secret", "when": is_red, "change": { "amount": 5 } });
    assert_eq!(pots(&and(game, "rules", json!([rule])), &["0 go"]), [1, 5]);
}

#[test]
fn what_waits_with_an_effect_on_the_stack_is_guessed() {
    let tell = |value: &str| json!({ "do": "set_tracker", "tracker": "pot", "to": value });
    let pick = json!([{ "as": "n", "from": "1..=3", "secret": true }]);
    let stacked = |action: Value| json!({ "flow": { "interrupt_rules": "stack", "phases": [{ "id": "main", "repeat": "priority", "allowed_actions": [action] }] } });
    let of_action = stacked(json!({ "id": "go", "uses_stack": true, "choose": pick, "effect": tell("n") }));
    let of_ability = and(
        stacked(json!({ "id": "play", "uses_stack": true, "ability": "on_play" })),
        "content.cards",
        json!([{ "id": "a", "abilities": { "on_play": { "choose": pick, "effect": tell("n") } } }]),
    );
    let of_event = stacked(json!({ "id": "go", "choose": pick, "effect": { "do": "mark", "n": "n" } }));
    let of_event = and(of_event, "schema.effects", json!([{ "id": "mark", "params": { "n": { "type": "integer" } } }]));
    let of_event = and(of_event, "rules", json!([{ "on": "mark", "uses_stack": true, "effect": tell("event.n") }]));
    for (game, first) in [(of_action, "0 go 2"), (of_ability, "0 play a 2"), (of_event, "0 go 2")] {
        let waiting = play(game.clone(), &[first, "0 pass"]);
        assert_eq!(Vec::from_iter(imagined(&waiting, pot_after("pass"))), [1, 2, 3], "{game}");
        play(game, &[first, "0 pass", "1 pass", "? pot == 2"]);
    }
}

#[test]
fn a_secret_stays_one_when_an_effect_that_waited_puts_it_in_a_tracker() {
    let pick = json!([{ "as": "n", "from": "1..=3", "secret": true }]);
    let stacked = json!({ "id": "go", "uses_stack": true, "choose": pick, "effect": keep("n") });
    let mut game = and(telling(unshown(), stacked, "seat(0).secret"), "flow.interrupt_rules", json!("stack"));
    game["flow"]["phases"][0]["repeat"] = json!("priority");
    let resolved = play(game, &["0 go 2", "0 pass", "1 pass", "0 pass"]);
    assert_eq!(Vec::from_iter(imagined(&resolved, pot_after("tell"))), [1, 2, 3]);

    let attach = json!({ "do": "attach", "until": "end_of_game", "rule": { "on": "play", "effect": keep("n") } });
    let game = telling(unshown(), json!({ "id": "go", "choose": pick, "effect": attach }), "seat(0).secret");
    assert_eq!(pots(&game, &["0 go 2", "0 play a"]), [1, 2, 3]);
}

#[test]
fn a_secret_is_followed_through_events_and_the_picks_of_abilities() {
    let game = telling(
        unshown(),
        json!({ "id": "go", "effect": { "do": "mark", "n": "deck.top.power / 6" } }),
        "seat(0).secret",
    );
    let game = and(game, "schema.effects", json!([{ "id": "mark", "params": { "n": { "type": "integer" } } }]));
    let replacement = json!({ "instead_of": "mark", "when": "deck.top.colour == 'red'", "effect": keep("1") });
    for rule in [json!({ "on": "mark", "effect": keep("event.n") }), replacement] {
        assert_eq!(pots(&and(game.clone(), "rules", json!([rule])), &["0 go"]), [0, 1], "{rule}");
    }
    let game = telling(unshown(), json!({ "id": "play", "ability": "on_play" }), "seat(0).secret");
    let ability =
        json!({ "choose": [{ "as": "n", "from": "1..=3" }], "log": "and notes a number", "effect": keep("n") });
    let game = and(game, "content.cards", json!([{ "id": "a", "abilities": { "on_play": ability } }]));
    assert_eq!(pots(&game, &["0 play a 2"]), [1, 2, 3]);
}

#[test]
fn a_story_that_came_to_something_else_in_the_open_is_dropped() {
    let then = json!([keep("1"), { "do": "increment_tracker", "tracker": "gold" }]);
    let branch = json!({ "do": "if", "condition": "deck.top.colour == 'red'", "then": then });
    assert_eq!(
        pots(&telling(unshown(), json!({ "id": "go", "effect": branch }), "seat(0).secret - seat(0).gold"), &["0 go"]),
        [0]
    );
}
#[test]
fn the_names_of_a_paused_effect_and_of_an_attached_rule_are_guessed() {
    let roll = json!({ "do": "choose", "as": "roll", "from": "1..=3", "by": "chance" });
    let tell = json!({ "do": "set_tracker", "tracker": "pot", "to": "roll" });
    let paused = going(json!([roll, { "do": "may", "by": "opponent", "effect": tell }]));
    assert_eq!(Vec::from_iter(imagined(&play(paused.clone(), &["0 go"]), pot_after("choose yes"))), [1, 2, 3]);
    assert!(!log_of(&paused, &["0 go"], 1).concat().contains("rolls"));

    let attach = json!({ "do": "attach", "until": "end_of_game", "rule": { "on": "tell", "effect": tell } });
    assert_eq!(pots(&telling(unshown(), json!({ "id": "go", "effect": [roll, attach] }), "0"), &["0 go"]), [1, 2, 3]);
}

#[test]
fn an_open_roll_is_logged() {
    let roll = json!({ "do": "choose", "as": "roll", "from": "[4]", "by": "chance" });
    let game = |roll: Value| going(json!([roll, { "do": "draw", "when": "roll > 5" }]));
    assert_eq!(log_of(&game(roll.clone()), &["0 go"], 1).last().unwrap(), "Seat 0 rolls 4");
    assert_eq!(log_of(&game(and(roll, "secret", json!(true))), &["0 go"], 1).last().unwrap(), "Seat 0: go");
}

fn ids_in(state: &State, zone: usize) -> String {
    let mut ids =
        Vec::from_iter(state.view(Viewer::Omniscient, "en").zones[zone].cards.iter().map(|card| card.id.clone()));
    ids.sort();
    ids.concat()
}

#[test]
fn a_card_that_is_made_in_secret_may_be_any_that_could_have_been() {
    let make = json!([{ "do": "choose", "as": "id", "from": "card_ids.last(2)", "by": "chance" },
                      { "do": "create", "cards": "id", "to": "hand", "as_tokens": true }]);
    let state = play(going(make), &["0 go", "0 end_phase"]);
    assert_eq!(Vec::from_iter(imagined(&state, |sample| ids_in(&sample, 1))), ["abcg", "abch"]);
}

#[test]
fn an_opponents_deck_is_any_that_fits_what_has_been_seen() {
    let decks = json!([{ "id": "one", "cards": { "a": 1, "b": 1 } }, { "id": "two", "cards": { "a": 1, "c": 1 } }, { "id": "three", "cards": { "d": 2 } }]);
    let game = json!({ "content": { "decks": decks }, "flow": { "setup": [{ "do": "create", "for": "players", "cards": "chosen_deck", "to": "hand" }] } });
    let hands = |game: &Value, deck: DeckChoice, moves: &[&str]| {
        let program = cardwright_compiler::compile(&loaded(game.clone()), &Settings::default()).unwrap();
        let mut world = World::new(Chance::seeded(0));
        let mut state = State::start(&program, &[deck], true, &mut world).unwrap();
        for text in moves.iter().chain(&["end_phase"]) {
            state.apply(0, &state.parse_move(0, text).unwrap(), &mut world).unwrap();
        }
        Vec::from_iter(imagined(&state, |sample| ids_in(&sample, 1)))
    };
    let two = || DeckChoice::Named("two".into());
    assert_eq!(hands(&game, two(), &[]), ["ab", "ac", "dd"]);
    assert_eq!(hands(&game, two(), &["play a"]), ["b", "c"]);
    assert_eq!(hands(&game, DeckChoice::Cards(vec!["a".into(), "h".into()]), &["play a"]), ["b", "c"]);
    assert_eq!(hands(&and(game, "content.open_deck_lists", json!(true)), two(), &[]), ["ac"]);
}

#[test]
fn a_mark_that_was_seen_stays_with_its_card_and_tells_nothing_of_where_that_is() {
    let bury = json!([{ "do": "set_tracker", "tracker": "secret", "who": "table", "to": 10 },
                      { "do": "move_all", "from": "table", "to": "deck" }, { "do": "shuffle", "target": "deck" }]);
    let game = |told| {
        telling(json!({ "per_card": true, "keeps_across_zones": true }), json!({ "id": "go", "effect": bury }), told)
    };
    assert_eq!(pots(&game("deck.find(it.secret > 0).cost"), &["0 play b", "0 go"]), [2]);
    assert_eq!(pots(&game("deck.index_of(deck.find(it.secret > 0))"), &["0 play b", "0 go"]), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn a_seat_remembers_that_a_hand_holds_at_least_one_until_such_a_card_leaves() {
    let ask = |test: &str| json!({ "do": "reveal", "cards": "hand", "whether_any": test });
    let asks =
        json!([{ "id": "go", "effect": ask("it.colour == 'red'") }, { "id": "more", "effect": ask("it.power > 5") }]);
    let setup = json!([{ "do": "create", "cards": ["d", "e", "f", "g", "h"], "to": "deck" }, { "do": "shuffle", "target": "deck" }, { "do": "draw", "count": 3 }]);
    let program =
        cardwright_compiler::compile(&loaded(and(with_actions(asks), "flow.setup", setup)), &Settings::default())
            .unwrap();
    let after = |order: &str, moves: &[&str]| {
        let shuffle = Outcome::Shuffle(order.chars().map(|id| id.to_string()).collect());
        let mut world = World::new(Chance::seeded(0).scripted(vec![shuffle]));
        let mut state = State::start(&program, &[], true, &mut world).unwrap();
        moves.iter().for_each(|text| state.apply(0, &state.parse_move(0, text).unwrap(), &mut world).unwrap());
        (
            Vec::from_iter(imagined(&state, |sample| ids_in(&sample, 1))),
            state.view(Viewer::Seat(1), "en").zones[1].unseen.clone(),
        )
    };
    let (hands, unseen) = after("dfgeh", &["go", "play f"]);
    assert_eq!(hands, ["de", "dg", "dh", "eg", "eh"]);
    assert_eq!(unseen[0].clues, ["at least one with colour red"]);
    assert!(after("dfgeh", &["go", "play d"]).0.contains(&"fg".to_owned()));
    assert_eq!(after("fghde", &["go"]).0, ["fgh"]);

    let (hands, unseen) = after("fghde", &["go", "play f", "more"]);
    assert_eq!(hands, ["gh"]);
    let clues = Vec::from_iter(unseen.iter().map(|card| card.clues.join(", ")));
    assert_eq!(clues, ["colour blue, at least one with power 6 or 7", "colour blue"]);
}

#[test]
fn the_log_says_whether_a_hand_holds_any_only_to_those_who_are_told() {
    let game = |test: &str, to: &str| {
        with_actions(
            json!([{ "id": "go", "effect": { "do": "reveal", "cards": "hand", "whether_any": test, "to": to } }]),
        )
    };
    for (test, told) in [
        ("it.colour == 'red'", "at least one card with colour red"),
        ("it.power > 5", "no card with power 6 or 7"),
        ("it.colour == 'red' && it.power == 4", "no card with power 4 and colour red"),
        ("it.id in ['b', 'e']", "at least one of b and e"),
        ("it.id == 'h'", "no h"),
        ("it.power > 99", "no such card"),
    ] {
        let line = format!("Seat 0's hand holds {told}");
        assert_eq!(log_of(&game(test, "players"), &["0 go"], 1).last(), Some(&line));
        assert_eq!(log_of(&game(test, "me"), &["0 go"], 0).last(), Some(&line));
        // There is no seat 2, so that reads as a spectator.
        for untold in [1, 2] {
            assert_eq!(log_of(&game(test, "me"), &["0 go"], untold).last().unwrap(), "Seat 0: go");
        }
    }
}
