//! What an author's spreadsheet holds that players must not be sent.

use super::*;

const CARDS: &str = "Name,Power,Tribe,Status,Notes,Fee,Score,Owner
Imp,1,elf,out,SECRET nerf this,777001,777002,SECRET Ann
Ogre,3,orc,out,SECRET too strong,777003,777004,SECRET Bo
Egg,2,elf,token,SECRET,777005,777006,SECRET Bo
Spoiler,9,god,draft,SECRET next set,777007,777008,SECRET Ann
Ambush,1,elf,draft,SECRET,777009,777010,SECRET Ann
";

fn desk_with(dealt: &str) -> Desk {
    let desk = Desk::new();
    desk.write("mine/cards.csv", CARDS);
    let gain = json!({ "do": "increment_tracker", "tracker": "score", "by": "card.power" });
    let egg = json!({ "do": "create", "cards": "egg", "to": "pile", "as_tokens": true });
    let ambush = json!({ "react_to": "play", "in": "hand", "action": { "id": "ambush", "effect": { "do": "draw" } } });
    let game = json!({
        "economy": { "trackers": [{ "id": "score" }] },
        "topology": { "zones": [
            { "id": "deck" },
            { "id": "hand", "owner": "per_player", "visibility": "owner" },
            { "id": "pile", "visibility": "public" },
        ] },
        "content": {
            "card_files": ["cards.csv"],
            "cards": [{ "id": "ogre", "abilities": { "on_play": egg } }, { "id": "ambush", "rules": [ambush] }],
            "decks": [{ "id": "one", "cards": { "imp": 1, "ogre": 1 } }, { "id": "next", "cards": { "spoiler": 2 } }],
        },
        "flow": {
            "interrupt_rules": "reactions",
            "setup": [{ "do": "create", "for": "players", "cards": dealt, "to": "hand" }],
            "phases": [{ "id": "main", "allowed_actions": [{
                "id": "play", "from": "hand", "to": "pile", "where": "it.tribe != 'god'",
                "ability": "on_play", "ability_optional": true, "effect": gain,
            }] }],
            "win_conditions": [{ "id": "most", "when": "me.score >= 4" }],
        },
    });
    desk.write("mine/game.json", game);
    desk
}

#[track_caller]
fn assert_private(text: &str) {
    assert!(!text.contains("SECRET") && !text.contains("7770") && !text.contains("otes"), "{text}");
}

#[test]
fn unused_columns_reach_no_player() {
    let desk = desk_with("chosen_deck");
    let server = serve(&desk, &["mine"]);
    let builder = server.request("GET /api/games/mine/cards", &[], "").1;
    assert!(builder.contains("\"power\":3"), "{builder}");
    assert_private(&builder);
    let tokens = server.table(people("mine", 2));
    let mut pages = join_all(&server, &tokens);
    while step(&mut pages) {}
    pages.iter().for_each(|page| assert_private(page.heard.as_ref().unwrap()));
    let (status, record) = server.request(&format!("GET /api/tables/{}/record", tokens[0]), &[], "");
    assert!(status == 200 && !record.to_lowercase().contains("spoiler"), "{record}");
    assert_private(&record);
    desk.write("record.json", record.split_once("\r\n\r\n").unwrap().1);
    desk.run(&["replay", "record.json"]).exits(0);

    // The lobby shows a game's faults.
    desk.write("mine/cards.csv", CARDS.replace("Spoiler,9", "Imp,9"));
    assert_private(&desk.run(&["validate", "mine"]).prints("repeated-name").stdout);
}

#[test]
fn a_record_carries_only_the_cards_that_can_appear_in_it() {
    for dealt in ["chosen_deck", "decks.one", "all_cards.filter(it.status == 'out')", "['imp', 'ogre']"] {
        let desk = desk_with(dealt);
        let played = desk.run(&["run", "mine", "--record", "record.json"]).exits(0).stdout;
        assert_private(&desk.read("record.json"));
        let cards = desk.read_json("record.json")["game"]["content"]["cards"].take();
        let ids: Value = cards.as_array().unwrap().iter().map(|card| card["id"].clone()).collect();
        assert_eq!(ids, json!(["imp", "ogre", "egg", "absent_1"]), "{dealt}");
        let replayed = desk.run(&["replay", "record.json"]).exits(0).stdout;
        let story = &replayed[replayed.find("Turn 1").unwrap()..];
        assert!(story.contains("does not react") && played.contains(story), "{played}\n{replayed}");
    }
}
