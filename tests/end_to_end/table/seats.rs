//! Taking a move back, conceding, and picking one's own deck.

use super::*;

fn take_back(page: &mut Page) -> Result<Value, String> {
    page.ask(json!({ "type": "take_back", "moves": page.frame["moves"] }))
}

/// Makes the first move of an action.
fn act(page: &mut Page, action: &str) {
    let before = moves(page.until(|frame| !frame["question"].is_null()));
    let chosen = page.build_move(|offers| offers.iter().position(|offer| offer["action"] == action).unwrap());
    page.ask(chosen).unwrap();
    page.until(|frame| moves(frame) > before);
}

#[test]
fn own_moves_are_taken_back_until_someone_else_has_acted() {
    let desk = Desk::new();
    let server = serve(&desk, &[&game("secrets.json")]);
    let tokens = server.table(people("secrets", 2));
    let mut pages = join_all(&server, &tokens);
    let start = pages[0].frame["picture"]["scene"].clone();
    ["play", "bury", "end_phase"].into_iter().for_each(|action| act(&mut pages[0], action));
    assert_eq!(pages[1].until(|frame| moves(frame) == 3)["may_take_back"], false);
    assert!(take_back(&mut pages[1]).is_err() && pages[0].ask(json!({ "type": "take_back", "moves": 2 })).is_err());
    for left in [2, 1, 0] {
        assert_eq!(pages[0].frame["may_take_back"], true);
        take_back(&mut pages[0]).unwrap();
        pages[0].until(|frame| moves(frame) == left);
    }
    assert_eq!(serve(&desk, &[]).join(&tokens[0]).frame["picture"]["scene"], start);
    assert_eq!(pages[1].until(|frame| moves(frame) == 0)["notice"], "Player A took back a move.");

    act(&mut pages[0], "end_phase");
    act(&mut pages[1], "play");
    pages[0].until(|frame| moves(frame) == 2);
    assert!(take_back(&mut pages[0]).unwrap_err().contains("moved on"));
}

#[test]
fn a_move_that_brings_something_hidden_to_light_stands() {
    let desk = Desk::new();
    let server = serve(&desk, &[&game("secrets.json")]);
    for action in ["fetch", "peek", "signal", "give", "stir", "guess"] {
        let mut page = server.join(&server.table(people("secrets", 2))[0]);
        act(&mut page, action);
        assert!(action == "guess" || page.frame["may_take_back"] == false, "{action}");
        assert!(take_back(&mut page).is_err_and(|refusal| refusal.contains("hidden")), "{action}");
        page.until(|frame| frame["may_take_back"] == false);
    }
    let mut page = server.join(&server.table(people("lanterns", 3))[0]);
    let offers = page.frame["offers"]["list"].as_array().unwrap();
    let clue = offers.iter().find(|offer| offer["handles"][0]["seat"].is_number()).unwrap()["action"].clone();
    act(&mut page, clue.as_str().unwrap());
    assert!(take_back(&mut page).unwrap_err().contains("hidden"));
}

#[test]
fn a_sealed_move_can_be_taken_back_until_it_is_opened() {
    let desk = Desk::new();
    let server = serve(&desk, &[&game("auction.json")]);
    let mut pages = join_all(&server, &server.table(people("auction", 3)));
    for (seat, page) in pages[..3].iter_mut().enumerate() {
        page.until(|frame| moves(frame) == seat as u64);
        play(page, "bid 7");
        assert_eq!(take_back(page).is_ok(), seat < 2);
        if seat < 2 {
            page.until(|frame| moves(frame) == seat as u64);
            play(page, "bid 8");
        }
    }
}

#[test]
fn a_concession_ends_a_duel_and_its_record_has_the_names() {
    let desk = Desk::new();
    let server = serve(&desk, &[]);
    let tokens = server.table(json!({ "game": "starforge", "seats": [{ "name": "Red" }, { "name": "Blue" }] }));
    let mut pages = join_all(&server, &tokens);
    assert!(step(&mut pages) && pages[2].ask(json!({ "type": "concede" })).is_err());
    pages[1].ask(json!({ "type": "concede" })).unwrap();
    assert!(pages[0].ask(json!({ "type": "concede" })).is_err());
    let frame = serve(&desk, &[]).join(&tokens[0]).frame;
    assert_eq!(json!([frame["over"], frame["picture"]["scene"]["ending"]["winners"]]), json!([true, [0]]));

    let record = server.json(&format!("GET /api/tables/{}/record", tokens[0]), "").1;
    desk.write("r.json", &record);
    for file in ["r.json".to_owned(), file_of(&tokens[0])] {
        let found = desk.json(&["replay", &file], 0);
        let end = json!([found["names"], found["finished"], found["winners"], found["reason"]]);
        assert_eq!(end, json!([["Red", "Blue"], true, [0], "concession"]));
    }
    let uploaded = server.json("POST /api/replays", &record.to_string()).1["token"].take();
    assert_eq!(
        server.json(&format!("GET /api/replays/{}/0", uploaded.as_str().unwrap()), "").1["seats"][1]["name"],
        "Blue"
    );
}

#[test]
fn the_cpu_plays_on_for_one_who_concedes_among_several() {
    let desk = Desk::new();
    let server = serve(&desk, &[]);
    let tokens = server.table(json!({ "game": "night_market", "seats": [{}, {}, { "bot": "easy" }] }));
    let mut pages = join_all(&server, &tokens);
    pages[0].ask(json!({ "type": "concede" })).unwrap();
    assert!(pages[0].until(|frame| frame["may_concede"] == false)["question"].is_null());
    let frame = pages[1].until(|frame| moves(frame) == 2);
    assert_eq!(json!([frame["over"], frame["seats"][0]["bot"]]), json!([false, "normal"]));
    assert_holds(&frame["notice"], "Player A concedes");
    pages[1].ask(json!({ "type": "concede" })).unwrap();
    assert_eq!(pages[1].until(|frame| frame["over"] == true)["picture"]["scene"]["ending"]["winners"], json!([2]));
}

#[test]
fn a_friend_picks_a_deck_with_only_their_link_and_again_after_a_game_with_a_sideboard() {
    let desk = Desk::new();
    desk.run(&["games", "--copy", "starforge", "."]).exits(0);
    let rules = json!({ "parts": [{ "of": "Sideboard", "min_cards": 1, "max_cards": 2 }] });
    let content =
        json!({ "deck_rules": rules, "decks": [{ "id": "starter", "remove": true }], "deck_files": ["own.txt"] });
    desk.write("own.txt", "10 skiff\n\nSideboard\n1 picket\n");
    desk.write("side.json", json!({ "include": ["game.json"], "content": content }));
    let server = serve(&desk, &["side.json"]);
    let own = server.json("GET /api/games/side", "").1["decks"][0]["id"].take();
    let tokens = server.table(json!({ "game": "side", "seats": [{ "deck": own }, { "picks_deck": true }] }));
    let at = |verb: &str, token: &str, part: &str, body: Value| {
        server.json(&format!("{verb} /api/tables/{token}/{part}"), &body.to_string())
    };
    assert_holds(&server.join(&tokens[0]).frame["refusal"]["message"], "picked a deck");
    assert_eq!(Vec::from_iter(tokens.iter().map(|token| at("GET", token, "cards", json!(0)).0)), [403, 200, 403]);
    let stated = at("GET", &tokens[1], "cards", json!(0)).1["rules"].take();
    assert_eq!(stated, json!(["A deck has exactly 10 cards.", "Sideboard: 1 to 2 cards."]));
    assert_holds(&at("POST", &tokens[1], "deck", json!({})).1["problems"][0], "at least 10");

    let choice =
        |spare: u8| json!({ "seat": 1, "deck": { "cards": { "picket": 10 }, "sideboard": { "skiff": spare } } });
    assert_eq!(at("POST", &tokens[0], "decks", choice(1)).0, 403);
    assert_holds(&at("POST", &tokens[1], "decks", choice(3)).1["message"], "at most 2");
    assert_eq!([1, 2].map(|spare| at("POST", &tokens[1], "decks", choice(spare)).0), [200, 403]);
    let other = serve(&desk, &["side.json"]);
    let mut page = other.join(&tokens[1]);
    assert!(page.frame["picture"]["faces"]["picket"].is_object() && page.frame["picture"]["faces"]["skiff"].is_null());

    ["concede", "rematch"].into_iter().for_each(|ask| drop(page.ask(json!({ "type": ask })).unwrap()));
    let next = page.until(|frame| frame["rematch"].is_string())["rematch"].as_str().unwrap().to_owned();
    let waiting = at("GET", &format!("{next}{}", &tokens[1][16..]), "decks", json!(0)).1;
    assert_eq!(waiting["seats"], json!([{ "seat": 1, "name": "Player B", "mine": true }]));
}
