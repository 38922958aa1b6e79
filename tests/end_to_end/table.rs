//! The table's server, through its protocol. `crates/table/browser-tests` has the tests that need a browser.

mod author;
mod client;
mod private;
mod saving;
mod seats;
mod trust;

use super::support::{Desk, QUICK_BOTS, assert_holds, game};
use client::{Page, Server};
use serde_json::{Value, json};

fn serve(desk: &Desk, arguments: &[&str]) -> Server {
    Server::start(&desk.path(""), arguments)
}

fn people(game: &str, count: usize) -> Value {
    json!({ "game": game, "seats": vec![json!({}); count] })
}

fn moves(frame: &Value) -> u64 {
    frame["moves"].as_u64().unwrap()
}

/// Makes a move in notation, and waits for its frame.
#[track_caller]
fn play(page: &mut Page, text: &str) {
    page.until(|frame| !frame["question"].is_null());
    let mut words = text.split(' ');
    let action = words.next().unwrap();
    let before = moves(&page.frame);
    let chosen = page.build_move(|offers| {
        let pick = json!(words.next());
        let found = offers.iter().position(|offer| offer["action"] == action && offer["pick"] == pick);
        found.unwrap_or_else(|| panic!("`{text}` is not among {offers:?}"))
    });
    page.ask(chosen).unwrap();
    page.until(|frame| moves(frame) > before);
}

/// Has whoever must move make a move, and brings every page up to it. False if the game is over.
fn step(pages: &mut [Page]) -> bool {
    let before = moves(&pages[0].frame);
    let Some(page) = pages.iter_mut().find(|page| !page.frame["question"].is_null()) else { return false };
    let chosen = page.build_move(|offers| before as usize * 7 % offers.len());
    page.ask(chosen).unwrap();
    for page in pages {
        page.until(|frame| moves(frame) > before);
    }
    true
}

fn file_of(token: &str) -> String {
    format!("saved-tables/{}.jsonl", token.split_once('-').unwrap().0)
}

fn join_all(server: &Server, tokens: &[String]) -> Vec<Page> {
    tokens.iter().map(|token| server.join(token)).collect()
}

#[test]
fn every_built_in_game_can_be_played_from_its_offers() {
    let desk = Desk::new();
    let server = serve(&desk, &["--seed", "1"]);
    let listed = server.json("GET /api/lobby", "").1["games"].take();
    assert_eq!(listed.as_array().unwrap().len(), desk.json(&["games"], 0).as_array().unwrap().len());
    for id in listed.as_array().unwrap().iter().map(|game| game["id"].as_str().unwrap()) {
        let players = server.json(&format!("GET /api/games/{id}"), "").1["players"].as_u64().unwrap();
        let mut proposal = people(id, players as usize);
        proposal["author"] = json!(true);
        let mut author = [server.join(server.table(proposal).last().unwrap())];
        let made = (0..12).take_while(|_| author::explain_the_hand(&mut author[0]) && step(&mut author)).count();
        let pages = author;
        assert!(made == 12 || pages[0].frame["picture"]["scene"]["ending"].is_object(), "{id}: {}", pages[0].frame);
    }
}

#[test]
fn a_killed_server_loses_no_move_even_if_the_game_has_gone() {
    let desk = Desk::new();
    desk.run(&["games", "--copy", "starforge", "mine"]).exits(0);
    let mut server = serve(&desk, &["mine"]);
    let tokens = server.table(people("mine", 2));
    for _ in 0..3 {
        let mut pages = join_all(&server, &tokens);
        assert!((0..9).all(|_| step(&mut pages)));
        drop(server);
        let _ = std::fs::remove_dir_all(desk.path("mine"));
        server = serve(&desk, &[]);
        for (page, token) in pages.iter().zip(&tokens) {
            let resumed = server.join(token).frame;
            assert_eq!(resumed["picture"]["scene"], page.frame["picture"]["scene"]);
            assert_eq!((&resumed["moves"], &resumed["offers"]), (&page.frame["moves"], &page.frame["offers"]));
        }
    }
}

#[test]
fn a_move_is_made_once_and_only_by_its_seat() {
    let desk = Desk::new();
    let server = serve(&desk, &[]);
    let mut pages = join_all(&server, &server.table(people("starforge", 2)));
    let chosen = pages[0].build_move(|_| 0);
    assert!(pages[1].ask(chosen.clone()).unwrap_err().contains("moved on"));
    assert_eq!(pages[2].ask(chosen.clone()).unwrap_err(), "this link has no seat");
    for (path, refusal) in [(json!([]), "not complete"), (json!([999]), "not offered"), (json!([-1]), "cannot be read")]
    {
        let wrong = json!({ "type": "move", "question": chosen["question"], "path": path });
        assert!(pages[0].ask(wrong).unwrap_err().contains(refusal));
    }
    pages[0].ask(chosen.clone()).unwrap();
    assert!(pages[0].ask(chosen).unwrap_err().contains("moved on"));
    assert_eq!(moves(&pages[0].frame), 1);
}

#[test]
fn a_finished_game_is_a_record_that_replays_and_can_be_stepped_through() {
    let desk = Desk::new();
    let server = serve(&desk, &[]);
    let proposal = json!({ "game": "skybid", "params": { "max_deals": "1" }, "seats": [{}, { "bot": "easy" }, { "bot": "normal" }, { "bot": "easy" }] });
    let tokens = server.table(proposal);
    let mut page = server.join(&tokens[0]);
    while page.until(|frame| frame["over"] == true || !frame["question"].is_null())["over"] == false {
        step(std::slice::from_mut(&mut page));
    }
    let record = server.json(&format!("GET /api/tables/{}/record", tokens[1]), "").1;
    desk.write("game.json", &record);
    assert_eq!(desk.json(&["replay", "game.json"], 0)["payoffs"], page.frame["picture"]["scene"]["ending"]["payoffs"]);

    let uploaded = server.json("POST /api/replays", &record.to_string()).1["token"].as_str().unwrap().to_owned();
    let last = moves(&page.frame);
    for token in [&uploaded, &tokens[0]] {
        let at = |step: u64, query: &str| server.json(&format!("GET /api/replays/{token}/{step}{query}"), "");
        assert_eq!(at(last, "?seat=0").1["picture"]["scene"], page.frame["picture"]["scene"]);
        assert_eq!(at(0, "").1["picture"]["faces"].as_object().unwrap().len(), 52);
        assert_eq!(at(0, "?seat=2").1["picture"]["faces"].as_object().unwrap().len(), 13);
        assert_eq!(at(last + 1, "").0, 404);
    }

    page.ask(json!({ "type": "rematch" })).unwrap();
    let next = page.until(|frame| frame["rematch"].is_string())["rematch"].as_str().unwrap().to_owned();
    let again = server.join(&format!("{next}-{}", tokens[0].split_once('-').unwrap().1));
    assert_eq!((moves(&again.frame), &again.frame["seat"]), (0, &json!(0)));
}

#[test]
fn a_record_with_an_arrangement_or_a_fault_is_shown_as_far_as_it_goes() {
    let desk = Desk::new();
    let server = serve(&desk, &["starforge"]);
    let record = r#"[{}, { "steps": [
        { "arrange": { "zones": { "seat(0).hand": ["prospector"] } }, "move": "play_card prospector" }, // a comment
        { "move": "fly" }, { "move": "end_turn" }] }]"#;
    assert_holds(&server.json("POST /api/replays", record).1["message"], "holds 2 records");
    let token = server.json("POST /api/replays?number=2", record).1["token"].take();
    let frame = server.json(&format!("GET /api/replays/{}/1", token.as_str().unwrap()), "").1;
    assert_eq!(frame["steps"], 2);
    assert!(frame["picture"]["log"].to_string().contains("plays Prospector"));
    assert_holds(&frame["diagnostics"][0], "`fly`");
    for odd in ["[[]]", "[null]", "7", "", "{\"steps\": 1}", "{\"game\": {}}"] {
        assert_eq!(server.json("POST /api/replays", odd).0, 400, "{odd}");
    }
    assert_holds(&server.json("POST /api/replays", "{ nonsense").1["diagnostics"][0], "record.json:1:");
}

#[test]
fn a_preview_gives_the_damage_and_not_the_cards_that_would_be_drawn() {
    let desk = Desk::new();
    desk.run(&["games", "--copy", "grid_tactics", "tactics"]).exits(0);
    desk.write("tactics/staged.json", author::STAGED);
    let server = serve(&desk, &["tactics/staged.json"]);
    let mut page = server.join(&server.table(people("staged", 2))[0]);
    let mut follow = |action: &str, pick: &str| {
        let offers = page.frame["offers"]["list"].as_array().unwrap();
        let path =
            offers.iter().find(|offer| offer["action"] == action && offer["pick"] == pick).unwrap()["path"].clone();
        page.ask(json!({ "type": "offers", "question": page.frame["question"], "path": path })).unwrap()
    };
    // 1,500 ATK and 500 for the High Ground, at 150% for fire against wind.
    let attack = &follow("attack", "flame_knight")["list"][0];
    let wounds = json!({ "kind": "added", "tracker": "wounds", "holder": attack["handles"][0], "amount": 3000 });
    assert!(attack["preview"]["motions"].as_array().unwrap().contains(&wounds), "{attack}");
    assert!(attack["preview"]["lines"].to_string().contains("Gale Scout is defeated"));
    // A seat that knows what is in its deck, but not the order, is not told the next card.
    let draw = follow("use_support", "insight")["preview"].take();
    assert_eq!(draw["lines"].as_array().unwrap().len(), 1, "{draw}");
    assert_holds(&draw["lines"][0], "spends 2 AP");
}

#[test]
fn a_broken_game_says_where_and_stalls_no_other_table() {
    for (name, code) in [("stuck", "stuck"), ("failing_move", "division-by-zero")] {
        let desk = Desk::new();
        let server = serve(&desk, &[&game(&format!("broken/{name}.json")), "--seed", "1"]);
        let mut sound = join_all(&server, &server.table(people("starforge", 2)));
        let failure = (0..30).find_map(|_| {
            let tokens = server.table(json!({ "game": name, "seats": [{ "bot": "easy" }, { "bot": "easy" }] }));
            server.join(&tokens[0]).until(|frame| frame["over"] == true)["failure"].as_str().map(str::to_owned)
        });
        assert!(failure.as_ref().is_some_and(|text| text.contains(code) && text.contains(".json:")), "{failure:?}");
        assert!(step(&mut sound));
    }
}

#[test]
fn a_bot_that_runs_out_of_time_moves_at_random_and_says_so() {
    let desk = Desk::new();
    let server = serve(&desk, &["starforge", "--bots", "ismcts:3600s", "--bot-time", "50"]);
    let mut page = server.join(&server.table(json!({ "game": "starforge", "seats": [{ "bot": "custom 1" }, {}] }))[0]);
    assert_holds(&page.until(|frame| frame["notice"].is_string())["notice"], "CPU ran out of time");
    page.until(|frame| !frame["question"].is_null());
}

#[test]
fn a_wrong_call_or_a_faulty_game_is_refused_before_serving() {
    let desk = Desk::new();
    desk.write("bad.json", r#"{ "briefing": { "game_nme": "x" } }"#);
    desk.run(&["serve", "bad.json", "--port", "0"]).exits(1).complains("did you mean `game_name`?");
    desk.run(&["serve", "skybd", "--port", "0"]).exits(2).complains("skybid");
    desk.run(&["serve", "--saves", "bad.json", "--port", "0"]).exits(2).complains("is not a folder");
    let server = serve(&desk, &[]);
    desk.run(&["serve", "--port", server.address.split_once(':').unwrap().1]).exits(2).complains("cannot listen");
    assert!(!desk.path("saved-tables").exists());
}

#[test]
fn faults_in_display_hints_are_placed() {
    let desk = Desk::new();
    desk.run(&["games", "--copy", "grid_tactics", "."]).exits(0);
    let hints = json!({
        "table": { "colour": "greenish", "image": "../up.png" },
        "cards": { "flame_night": { "image": "game.json" }, "bolt": { "icon": "art/a-long-path.png", "face": ["atck"] } },
        "fields": { "element": { "values": { "ice": {} } } },
    });
    desk.write("hinted.json", json!({ "include": ["game.json"], "display": hints }));
    let found = desk.json(&["validate", "hinted.json"], 1)["diagnostics"].take();
    let codes: Vec<_> = found.as_array().unwrap().iter().map(|it| it["code"].as_str().unwrap()).collect();
    assert_eq!(
        codes,
        ["bad-colour", "bad-image", "unused-hint", "bad-image", "bad-icon", "unused-hint", "unused-hint"]
    );
    assert_eq!(found[2]["hint"], "did you mean `flame_knight`?");
}
