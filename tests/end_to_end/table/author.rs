//! The author's tools.

use super::*;

/// Grid Tactics, with a Flame Knight on High Ground beside an enemy Gale Scout.
pub const STAGED: &str = r#"{ "include": ["game.json"], "flow": { "setup": [
  { "do": "set_tracker", "for": "players", "tracker": "base", "of": "base_of(me)", "to": "me" },
  { "do": "create", "for": "players", "cards": "['bolt', 'mend']", "count": 9, "to": "deck" },
  { "do": "create", "cards": "['insight', 'dawn_paladin', 'revive', 'flame_knight']", "to": "seat(0).hand" },
  { "do": "create", "cards": "['gale_scout', 'tide_mage']", "to": "seat(1).hand" },
  { "do": "move", "cards": "seat(0).hand.filter(it.id == 'flame_knight')", "to": "board.at(cell(2, 1))" },
  { "do": "move", "cards": "seat(1).hand.filter(it.id == 'gale_scout')", "to": "board.at(cell(3, 1))" },
  { "do": "move", "cards": "seat(1).hand", "to": "board.at(cell(5, 2))" },
  { "do": "create", "cards": "high_ground", "to": "terrain.at(cell(2, 1))" },
  { "do": "shuffle", "for": "players", "target": "deck" }
] } }"#;

struct Studio {
    desk: Desk,
    server: Server,
    tokens: Vec<String>,
    author: Page,
}

fn studio() -> Studio {
    let desk = Desk::new();
    desk.run(&["games", "--copy", "grid_tactics", "."]).exits(0);
    desk.write("staged.json", STAGED);
    let server = serve(&desk, &["staged.json"]);
    let tokens = server.table(json!({ "game": "staged", "author": true, "seats": [{}, {}] }));
    Studio { author: server.join(&tokens[3]), desk, server, tokens }
}

fn handle(frame: &Value, id: &str) -> Value {
    let zones = frame["picture"]["scene"]["zones"].as_array().unwrap().iter().enumerate();
    let position = |zone: &Value| zone["pieces"].as_array().unwrap().iter().position(|piece| piece["id"] == id);
    json!({ "card": zones.filter_map(|(index, zone)| Some([index, position(zone)?])).next().unwrap() })
}

fn why_not(page: &mut Page, first: Option<(&str, &str)>, target: Value) -> Vec<Value> {
    let offers = page.frame["offers"]["list"].as_array().unwrap();
    let offer =
        first.map(|(action, pick)| offers.iter().find(|it| it["action"] == action && it["pick"] == pick).unwrap());
    let path = offer.map_or(json!([]), |offer| offer["path"].clone());
    let ask = json!({ "type": "why_not", "question": page.frame["question"], "path": path, "target": target });
    page.ask(ask).unwrap().as_array().unwrap().clone()
}

/// Requires the reason for an action, and the text at the place that is given for it.
#[track_caller]
fn assert_refused(desk: &Desk, refusals: &[Value], action: &str, reason: &str, written: &str) {
    let refusal = refusals.iter().find(|refusal| refusal["action"] == action).unwrap_or_else(|| panic!("{refusals:?}"));
    assert_holds(&refusal["reason"], reason);
    let (place, number) = (&refusal["place"], |value: &Value| value.as_u64().unwrap() as usize - 1);
    let text = desk.read(place["file"].as_str().unwrap());
    let there = &text.lines().nth(number(&place["line"])).unwrap()[number(&place["column"])..];
    assert!(there.starts_with(written), "{refusal} points at {there}");
}

/// Requires a placed reason for each card of the hand that cannot be picked, while others can. False if the game is over.
pub fn explain_the_hand(page: &mut Page) -> bool {
    let frame = page.frame.clone();
    let Some(offers) = frame["offers"]["list"].as_array() else { return false };
    why_not(page, None, Value::Null);
    let mut zones = frame["picture"]["scene"]["zones"].as_array().unwrap().iter().enumerate();
    let hand = zones.find(|(_, zone)| zone["id"] == "hand" && zone["holder"]["seat"] == frame["seat"]);
    let cards = hand
        .into_iter()
        .flat_map(|(zone, hand)| (0..hand["count"].as_u64().unwrap()).map(move |at| json!({ "card": [zone, at] })));
    let (offered, refused): (Vec<_>, Vec<_>) =
        cards.partition(|card| offers.iter().any(|offer| offer["handles"].as_array().unwrap().contains(card)));
    for card in refused.into_iter().filter(|_| !offered.is_empty()).take(2) {
        let refusals = why_not(page, None, card);
        assert!(refusals.iter().any(|refusal| refusal["place"]["line"].as_u64() > Some(1)), "{refusals:?} in {frame}");
    }
    true
}

#[test]
fn why_not_names_the_failed_condition_and_its_place() {
    let Studio { desk, mut author, server: _server, .. } = studio();
    let mut ask = |first, id: &str| {
        let target = handle(&author.frame, id);
        why_not(&mut author, first, target)
    };
    let paladin = ask(None, "dawn_paladin");
    assert_refused(&desk, &paladin, "summon", "`ap` is 5, but must be at least 6", "\"ap\"");
    assert_refused(&desk, &paladin, "use_support", "`type` is character, but must be support", "it.type == 'support'");
    assert_refused(&desk, &ask(None, "revive"), "use_support", "nothing to pick for `fallen`", "\"graveyard\"");
    let far = ask(Some(("attack", "flame_knight")), "tide_mage");
    assert_refused(&desk, &far, "attack", "the distance is 4, but must be at most 1", "in_range(unit, target)");

    play(&mut author, "move_unit flame_knight 1,1");
    let all = why_not(&mut author, None, Value::Null);
    assert_refused(&desk, &all, "move_unit", "with Flame Knight, its limit of 1 is used up", "\"move_unit\"");
    assert!(all.iter().all(|refusal| refusal["action"] != "end_turn" && refusal["action"] != "use_support"));
}

#[test]
fn why_lists_the_modifiers() {
    let Studio { mut author, server: _server, desk: _desk, .. } = studio();
    let answer = author.ask(json!({ "type": "why", "target": handle(&author.frame, "flame_knight") })).unwrap();
    let [atk] = &answer.as_array().unwrap()[..] else { panic!("{answer}") };
    assert_eq!([&atk["name"], &atk["base"], &atk["value"]], ["ATK", "1500", "2000"]);
    let modifier = &atk["modifiers"][0];
    assert_eq!(
        [&modifier["change"], &modifier["source"], &modifier["place"]["file"]],
        ["+500", "High Ground", "cards.json"]
    );
    assert_eq!(author.ask(json!({ "type": "why", "target": handle(&author.frame, "gale_scout") })).unwrap(), json!([]));
}

#[test]
fn only_the_author_has_the_tools() {
    let Studio { server, tokens, mut author, desk: _desk } = studio();
    let start = author.frame["picture"]["scene"].clone();
    play(&mut author, "move_unit flame_knight 1,1");
    for mut page in join_all(&server, &tokens[..3]) {
        let reveal = json!({ "type": "reveal", "reveals": true });
        for ask in [json!({ "type": "undo" }), reveal, json!({ "type": "why", "target": "game" })] {
            assert_eq!(page.ask(ask).unwrap_err(), "only the table's author may do this");
        }
        assert!(page.frame["author"].is_null() && page.frame["has_author"] == true);
    }
    author.ask(json!({ "type": "undo" })).unwrap();
    assert_eq!(author.until(|frame| moves(frame) == 0)["picture"]["scene"], start);
    author.ask(json!({ "type": "reveal", "reveals": true })).unwrap();
    let zones =
        author.until(|frame| frame["author"]["reveals"] == true)["picture"]["scene"]["zones"].as_array().unwrap();
    assert!(zones.iter().all(|zone| zone["count"] == zone["pieces"].as_array().unwrap().len()));
}

#[test]
fn saving_a_file_reloads_the_authors_table_and_no_other() {
    let Studio { desk, server, tokens, mut author } = studio();
    let ordinary = server.table(people("staged", 2));
    play(&mut author, "move_unit flame_knight 0,1");
    let cards = desk.read("cards.json");
    let name = |frame: &Value| frame["picture"]["faces"]["flame_knight"]["name"].clone();

    desk.write("cards.json", cards.replace("\"cost\": 3,", "\"cots\": 3,"));
    assert_holds(
        &author.until(|frame| frame["author"]["has_errors"] == true)["author"]["diagnostics"][0],
        "cards.json:",
    );
    assert_eq!(moves(&author.frame), 1);

    // The move of two steps becomes illegal, and then legal again.
    desk.write("cards.json", cards.replace("\"movement\": 2", "\"movement\": 1"));
    assert_holds(&author.until(|frame| moves(frame) == 0)["notice"], "Move 1 is no longer legal");
    desk.write("cards.json", cards.replace("Flame Knight", "Ash Knight"));
    assert_eq!(moves(author.until(|frame| name(frame) == "Ash Knight")), 1);
    assert_eq!(name(&server.join(&ordinary[0]).frame), "Flame Knight");

    drop(server);
    let resumed = serve(&desk, &[]).join(&tokens[3]).frame;
    assert_eq!((moves(&resumed), name(&resumed)), (1, json!("Ash Knight")));
}

#[test]
fn a_player_is_told_why_not_but_nothing_that_depends_on_a_hidden_card() {
    let desk = Desk::new();
    let cards: Vec<Value> = (1..=40).map(|cost| json!({ "id": format!("kite_{cost}"), "cost": cost })).collect();
    let actions = json!([
        { "id": "buy", "when": "coins >= 5" },
        { "id": "guess", "when": "deck.top.cost > 50" },
        { "id": "pass" },
    ]);
    let game = json!({
        "economy": { "trackers": [{ "id": "coins", "starts_at": 2 }] },
        "topology": { "zones": [{ "id": "deck" }] },
        "content": { "cards": cards },
        "flow": {
            "setup": [{ "do": "create", "cards": "all_cards", "to": "deck" }, { "do": "shuffle", "target": "deck" }],
            "phases": [{ "id": "main", "allowed_actions": actions }],
            "game_length_cap": { "turns": 4 },
        },
    });
    desk.write("kites.json", game);
    let server = serve(&desk, &["kites.json"]);
    let mut player = server.join(&server.table(people("kites", 2))[0]);
    assert_eq!(
        why_not(&mut player, None, Value::Null),
        [
            json!({ "action": "buy", "reason": "`coins` is 2, but must be at least 5", "place": null }),
            json!({ "action": "guess", "reason": null, "place": null }),
        ]
    );
}
