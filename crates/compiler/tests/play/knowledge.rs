use crate::*;
use cardwright_engine::{Rng, Viewer};
use std::collections::BTreeSet;

fn seen(state: &State, viewer: Viewer, zone: usize) -> String {
    let mut ids: Vec<String> = state.view(viewer, "en").zones[zone].cards.iter().map(|card| card.id.clone()).collect();
    ids.sort();
    ids.concat()
}

const DECK: usize = 0;
const SECOND_HAND: usize = 2;

/// Every content that seat 0 thinks a zone could have.
fn imagined(state: &State, zone: usize) -> BTreeSet<String> {
    let samples = (0..300).map(|seed| state.sample(0, &mut Rng::new(seed, 0)).unwrap());
    let checked =
        samples.inspect(|sample| assert_eq!(sample.view(Viewer::Seat(0), "en"), state.view(Viewer::Seat(0), "en")));
    checked.map(|sample| seen(&sample, Viewer::Omniscient, zone)).collect()
}

/// Each player is dealt two of d to h, and the pile holds a.
fn dealt(actions: Value) -> Value {
    let setup = json!([
        { "do": "create", "cards": ["d", "e", "f", "g", "h"], "to": "deck" },
        { "do": "create", "cards": "a", "to": "pile" },
        { "do": "draw", "count": 2, "who": "seat(0)" },
        { "do": "shuffle", "target": "deck" },
        { "do": "draw", "count": 2, "who": "seat(1)" }
    ]);
    and(with_actions(actions), "flow.setup", setup)
}

#[test]
fn a_seat_follows_the_only_card_of_a_zone_that_it_cannot_see() {
    let look = json!([{ "do": "draw", "for": "players", "to": "secret" }, { "do": "reveal", "cards": "secret", "to": "seat(2)" },
        { "do": "swap", "card": "secret.top", "with": "me.left.secret.top" }]);
    let game = crate::and(
        crate::going(look),
        "topology.zones",
        json!([{ "id": "secret", "owner": "per_player", "visibility": "owner" }]),
    );
    let game = crate::and(game, "flow.setup.append", json!([{ "do": "shuffle", "target": "deck" }]));
    let steps = ["0 go", "? knows(seat(2), seat(1).secret) && !knows(seat(2), secret)"];
    crate::play(crate::and(game, "briefing.player_count_min", json!(3)), &steps);
}

#[test]
fn an_optional_choice_among_secret_cards_is_asked_with_no_candidate() {
    let choice = |from| json!({ "do": "choose", "from": from, "where": "it.cost > 5", "optional": true, "to": "pile" });
    crate::play(crate::going(choice("hand")), &["0 go", "0 may choose none"]);
    crate::play(crate::going(choice("table")), &["0 play a", "0 go", "0 may end_phase; go; play b; play c"]);
    let game = crate::going(json!({ "do": "choose", "from": "hand", "count": 2, "to": "pile" }));
    crate::play(game, &["0 go", "0 choose a c", "? pile.len == 2 && hand.top.id == 'b'"]);
}

#[test]
fn a_card_seen_going_into_a_hand_stays_known_until_a_secret_choice() {
    let game =
        dealt(json!([{ "id": "take", "from": "pile", "to": "hand" }, { "id": "bury", "from": "hand", "to": "deck" }]));
    let state = play(game.clone(), &["0 end_phase", "1 take a"]);
    assert_eq!(
        (seen(&state, Viewer::Seat(0), SECOND_HAND).as_str(), seen(&state, Viewer::Seat(0), DECK).as_str()),
        ("a", "")
    );
    assert_eq!(imagined(&state, SECOND_HAND), ["afg", "afh", "agh"].map(String::from).into());
    let (state, world) = try_play(game, &["0 end_phase", "1 take a", "1 bury a"]).unwrap();
    assert_eq!(
        (seen(&state, Viewer::Seat(0), SECOND_HAND).as_str(), seen(&state, Viewer::Seat(1), DECK).as_str()),
        ("", "a")
    );
    assert_eq!(imagined(&state, SECOND_HAND).len(), 6);
    let told = |seat| world.log.as_ref().unwrap().last().unwrap().text(Viewer::Seat(seat), "en");
    assert_eq!((told(0).as_str(), told(1).as_str()), ("Seat 1: bury a card", "Seat 1: bury a"));
}

#[test]
fn cards_are_confused_only_with_those_they_were_shuffled_with() {
    let mut game = dealt(json!([]));
    game["topology"] = json!({ "zones": [{ "id": "market" }] });
    game["flow"]["setup"].as_array_mut().unwrap().extend([
        json!({ "do": "create", "cards": ["b", "c"], "to": "market" }),
        json!({ "do": "shuffle", "target": "market" }),
    ]);
    assert_eq!(imagined(&play(game, &[]), SECOND_HAND), ["fg", "fh", "gh"].map(String::from).into());
}

#[test]
fn a_failed_preference_shows_a_void() {
    let game = and(
        with_actions(json!([{ "id": "play", "prefer": "it.colour == 'red'" }])),
        "flow.setup",
        json!([
            { "do": "create", "cards": ["d", "e", "f", "g", "h"], "to": "deck" },
            { "do": "shuffle", "target": "deck" },
            { "do": "move", "for": "seat(1)", "cards": "deck.filter(it.id in ['f', 'g'])", "to": "hand" }
        ]),
    );
    assert_eq!(imagined(&play(game.clone(), &["0 end_phase"]), SECOND_HAND).len(), 10);
    assert_eq!(imagined(&play(game, &["0 end_phase", "1 play f"]), SECOND_HAND), ["g", "h"].map(String::from).into());
}

/// The test divides by zero for d, fails for e and f, and passes for g and h.
#[test]
fn a_card_that_a_preference_cannot_test_hides_no_void_and_makes_none() {
    let setup = json!([
        { "do": "create", "cards": ["d", "e", "f", "g", "h"], "to": "deck" },
        { "do": "shuffle", "target": "deck" },
        { "do": "move", "for": "seat(1)", "cards": "deck.filter(it.id in ['e', 'f'])", "to": "hand" }
    ]);
    let game = and(with_actions(json!([{ "id": "play", "prefer": "10 / (it.power - 3) < 5" }])), "flow.setup", setup);
    assert_eq!(imagined(&play(game, &["0 end_phase", "1 play f"]), SECOND_HAND), ["d", "e"].map(String::from).into());
}

#[test]
fn a_private_look_is_remembered_by_one_seat() {
    let state = play(
        dealt(json!([{ "id": "peek", "effect": { "do": "reveal", "cards": "opponent.hand", "to": "me" } }])),
        &["0 peek"],
    );
    assert_eq!(imagined(&state, SECOND_HAND).len(), 1);
    assert_eq!(
        (seen(&state, Viewer::Seat(0), SECOND_HAND).len(), seen(&state, Viewer::Spectator, SECOND_HAND).len()),
        (2, 0)
    );
}

#[test]
fn a_sample_does_not_depend_on_the_secrets() {
    let state = play(dealt(json!([])), &[]);
    let twins: Vec<State> = (0..20).map(|seed| state.sample(0, &mut Rng::new(seed, 0)).unwrap()).collect();
    let resampled = |twin: &State| twin.sample(0, &mut Rng::new(99, 0)).unwrap().view(Viewer::Omniscient, "en");
    assert!(twins.iter().any(|twin| twin.view(Viewer::Omniscient, "en") != state.view(Viewer::Omniscient, "en")));
    assert!(twins.iter().all(|twin| resampled(twin) == resampled(&state)));
}

#[test]
fn a_sample_redraws_other_seats_sealed_moves() {
    let bid = json!({ "id": "bid", "turn_order": "simultaneous", "allowed_actions": [{ "id": "say", "max": 3, "effect": { "do": "set_tracker", "tracker": "gold", "to": "number" } }] });
    let state = play(json!({ "flow": { "phases": [{ "id": "main", "remove": true }, bid] } }), &["1 say 2"]);
    let guess = |seed| {
        let mut sample = state.sample(0, &mut Rng::new(seed, 0)).unwrap();
        sample.apply(0, &sample.parse_move(0, "say 0").unwrap(), &mut World::new(Chance::seeded(0))).unwrap();
        sample.view(Viewer::Omniscient, "en").trackers[1].value.clone()
    };
    assert_eq!((0..60).map(guess).collect::<BTreeSet<_>>().len(), 4);
}

#[test]
fn a_sample_deals_afresh_what_a_paused_script_has_read() {
    let code = "let power = deck[0].power; if confirm(`Go on?`) { increment_tracker(`gold`, power); }";
    let state = play(dealt(json!([{ "id": "go", "effect": { "do": "script", "code": code } }])), &["0 go"]);
    assert_eq!(imagined(&state, DECK), ["f", "g", "h"].map(String::from).into());
    let mut sample = state.sample(0, &mut Rng::new(0, 0)).unwrap();
    sample.apply(0, &sample.parse_move(0, "choose yes").unwrap(), &mut World::new(Chance::seeded(0))).unwrap();
    assert!(legal(&sample, 0).contains(&"end_phase".to_owned()));
}

fn clues(state: &State, zone: usize) -> Vec<String> {
    state.view(Viewer::Seat(0), "en").zones[zone].unseen.iter().map(|card| card.clues.join("; ")).collect()
}

#[test]
fn a_clue_tells_part_of_each_card_until_the_cards_are_confused() {
    let game = dealt(json!([
        { "id": "ask", "effect": { "do": "reveal", "cards": "opponent.hand", "whether": "it.id == 'f'" }, "again": true },
        { "id": "mix", "again": true, "effect": [
            { "do": "move_all", "from": "opponent.hand", "to": "deck" },
            { "do": "shuffle", "target": "deck" },
            { "do": "draw", "count": 2, "who": "opponent" }] }
    ]));
    let asked = play(game.clone(), &["0 ask"]);
    let holds_f = seen(&asked, Viewer::Omniscient, SECOND_HAND).contains('f');
    let (told, hands) = if holds_f { (["f", "not f"], vec!["fg", "fh"]) } else { (["not f", "not f"], vec!["gh"]) };
    assert_eq!(clues(&asked, SECOND_HAND), told);
    assert_eq!(Vec::from_iter(imagined(&asked, SECOND_HAND)), hands);

    let mixed = play(game, &["0 ask", "0 mix"]);
    assert_eq!((clues(&mixed, SECOND_HAND).len(), imagined(&mixed, SECOND_HAND).len()), (0, 3));
}

#[test]
fn clues_stay_with_their_slots_and_add_up() {
    let hint = |id: &str, test: &str| json!({ "id": id, "effect": { "do": "reveal", "cards": "rack", "whether": test }, "again": true });
    let mut game = with_actions(json!([
        hint("low", "it.id in ['a', 'b']"),
        hint("odd", "it.id in ['a', 'c']"),
        { "id": "drop", "effect": { "do": "move", "cards": "rack.at(0)", "to": "pile" }, "again": true }
    ]));
    game["topology"] = json!({ "zones": [{ "id": "rack", "visibility": "hidden", "slots": 4 }] });
    game["flow"]["setup"] = json!([
        { "do": "create", "cards": ["a", "b", "c", "d"], "to": "deck" },
        { "do": "shuffle", "target": "deck" },
        { "do": "draw", "count": 4, "to": "rack" }
    ]);
    let rack =
        |state: &State, viewer| state.view(viewer, "en").zones.into_iter().find(|zone| zone.id == "rack").unwrap();
    let by_slot = |state: &State| {
        let mut cards = rack(state, Viewer::Omniscient).cards;
        cards.sort_by_key(|card| card.slot);
        cards.into_iter().map(|card| card.id).collect::<Vec<_>>()
    };
    let orders = |state: &State| {
        (0..200).map(|seed| by_slot(&state.sample(0, &mut Rng::new(seed, 0)).unwrap())).collect::<BTreeSet<_>>().len()
    };
    assert_eq!(orders(&play(game.clone(), &["0 low"])), 4);
    let told = play(game, &["0 low", "0 drop", "0 odd"]);
    assert_eq!(orders(&told), 1);
    let unseen = rack(&told, Viewer::Seat(0)).unseen;
    assert_eq!(unseen.iter().map(|card| card.slot.unwrap()).collect::<Vec<_>>(), [1, 2, 3]);
    assert_eq!(unseen.into_iter().flat_map(|card| card.clues).collect::<Vec<_>>(), by_slot(&told));
}

#[test]
fn a_clue_must_be_about_what_is_printed() {
    let game = going(json!({ "do": "reveal", "cards": "hand", "whether": "it.owner == me" }));
    let faults = check(&loaded(game));
    assert_eq!(faults.iter().map(|fault| fault.code).collect::<Vec<_>>(), ["wrong-type"]);
}

fn told(world: &World, seat: usize) -> Vec<String> {
    let lines = world.log.iter().flatten().filter(|line| line.is_for(Viewer::Seat(seat)));
    let lines = lines.map(|line| line.text(Viewer::Seat(seat), "en"));
    lines.skip_while(|line| !line.contains(": go")).skip(1).collect()
}

#[test]
fn a_new_card_is_known_only_to_those_who_can_tell_what_led_to_it() {
    let create = |cards: &str| json!({ "do": "create", "cards": cards, "to": "secret" });
    let roll = json!({ "do": "choose", "as": "roll", "from": "1..=2", "by": "chance" });
    let pick = |from: &str| json!({ "do": "choose", "as": "card", "from": from });
    for (effect, answers, is_known) in [
        (create("d"), vec![], true),
        (create("table.top.id"), vec![], true),
        (json!([pick("table"), create("card.id")]), vec!["0 choose a"], true),
        (json!([pick("hand"), create("card.id")]), vec!["0 choose b"], false),
        (create("deck.top.id"), vec![], false),
        (json!([{ "do": "choose", "as": "id", "from": "card_ids", "by": "chance" }, create("id")]), vec![], false),
        (
            json!([roll, { "do": "if", "condition": "roll == 1", "then": create("d"), "else": create("e") }]),
            vec![],
            false,
        ),
        (
            json!([roll, { "do": "if", "condition": "roll == 9", "then": create("d"), "else": create("e") }]),
            vec![],
            false,
        ),
        (json!({ "do": "for_each", "in": "deck.top(1)", "effect": create("it.id") }), vec![], false),
        (json!([roll, create("d")]), vec![], true),
    ] {
        let zone = json!([{ "id": "secret", "owner": "per_player", "visibility": "owner" }]);
        let known = format!("? secret.len == 1 && knows(me, secret) && knows(opponent, secret) == {is_known}");
        let steps = [&["0 play a", "0 go"], &answers[..], &[&known]].concat();
        let (_, world) = try_play(and(going(effect.clone()), "topology.zones", zone), &steps).unwrap();
        assert_eq!(told(&world, 1).last().unwrap().starts_with("A card is put"), !is_known, "{effect}");
    }
}

#[test]
fn a_script_prints_a_card_only_to_those_who_know_it() {
    for text in ["`got ${card}`", "`got ` + card.id", "`got ` + [card][0].to_string()"] {
        let script = json!({ "do": "script", "code": format!("for card in draw(1) {{ print({text}); }}") });
        let setup = json!([{ "do": "create", "cards": "ace", "to": "deck" }, { "do": "shuffle", "target": "deck" }]);
        let game =
            and(and(going(script), "flow.setup", setup), "content.cards", json!([{ "id": "ace", "type": "other" }]));
        let (_, world) = try_play(game, &["0 go"]).unwrap();
        assert_eq!([0, 1].map(|seat| told(&world, seat).pop().unwrap()), ["got ace", "got a card"], "{text}");
    }
}

#[test]
fn only_those_who_can_tell_read_to_whom_cards_are_shown() {
    let lines = |effect: Value| {
        let (_, world) = try_play(and(going(effect), "briefing.player_count_min", json!(3)), &["0 go"]).unwrap();
        [0, 1, 2].map(|seat| told(&world, seat).join("; "))
    };
    let show = |to: &str| json!({ "do": "reveal", "cards": "deck.top", "to": to });
    let (open, to_one) = ("A card in the deck is shown to Seat 1", "d in the deck is shown to Seat 1");
    assert_eq!(lines(show("me.left")), [open, to_one, open]);
    let by_hand = "players.filter(it.seat > 0 && it.hand.any(it.id == 'a'))";
    assert_eq!(lines(show(by_hand)), ["", to_one, "d in the deck is shown to Seat 2"]);
    assert_eq!(lines(and(show("me.left"), "when", json!("hand.top.id == 'a'"))), ["", to_one, ""]);
}

#[test]
fn a_card_that_is_shown_and_then_put_on_a_deck_is_remembered() {
    let pick = |name: &str, from: &str| json!({ "do": "choose", "as": name, "from": from, "look": true });
    let (show, put) =
        (json!({ "do": "reveal", "cards": "card" }), |name: &str| json!({ "do": "move", "cards": name, "to": "deck" }));
    let shuffle = json!({ "do": "shuffle", "target": "deck" });
    let (known, unknown) = ("? knows(opponent, deck.top)", "? knows(me, deck.top) && !knows(opponent, deck.top)");
    for (effect, answers) in [
        (json!([pick("card", "hand"), show, put("card")]), vec!["0 choose b", known]),
        (
            json!([pick("card", "hand"), show, { "do": "may", "effect": put("card") }]),
            vec!["0 choose b", "0 choose yes", known],
        ),
        (json!([pick("card", "deck"), show, shuffle, put("card")]), vec!["0 choose f", known]),
        (json!([pick("card", "deck"), shuffle, put("card")]), vec!["0 choose f", unknown]),
        (
            json!([pick("card", "hand"), show, pick("any", "hand"), put("any")]),
            vec!["0 choose b", "0 choose b", unknown],
        ),
    ] {
        play(going(effect), &[&["0 go"], &answers[..]].concat());
    }
}
