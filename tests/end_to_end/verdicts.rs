//! What the learned bots let a report say: verdicts, the effects of cards, `tune` and `metagame`.

use super::balance::{assert_covers, card, desk_with_duel, entry, finding};
use super::support::{Desk, assert_holds, game};
use serde_json::{Value, json};

fn concerns(report: &Value) -> Vec<&str> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings.filter(|finding| finding["tone"] == "concern").map(|finding| finding["code"].as_str().unwrap()).collect()
}

/// The duel, with decks of eight that the players bring.
fn desk_with_decks(mut changes: Value) -> Desk {
    let desk = Desk::new();
    let duel = std::fs::read_to_string(game("balance/duel.json")).unwrap();
    desk.write("duel.json", duel.replace("all_cards", "chosen_deck"));
    changes["include"] = json!(["duel.json"]);
    desk.write("game.json", changes);
    desk
}

#[test]
fn only_fit_bots_raise_a_concern() {
    let desk = desk_with_duel(json!({ "params": { "head_start": { "default": 4 } } }));
    let [learned, random] =
        [&[][..], &["--bots", "random"]].map(|bots| desk.json(&[&["simulate", "changed.json"], bots].concat(), 0));
    assert_eq!((&learned["findings"][0]["code"], concerns(&learned)), (&json!("bots-fit"), vec!["seat-advantage"]));
    assert_eq!((&random["findings"][0]["code"], concerns(&random)), (&json!("random-bots"), vec![]));
    // In matching pennies nothing does better than chance against chance.
    let guessing = desk.json(&["simulate", &game("balance/pennies.json"), "--games", "100"], 0);
    assert_eq!(guessing["findings"][0]["code"], "bots-unfit");
}

#[test]
fn a_planted_card_is_named_in_a_game_of_secret_turns() {
    let phase = json!({ "id": "main", "turn_order": "simultaneous", "repeat": "until_ended_by_player" });
    let cards = json!([{ "id": "flourish", "attributes": { "power": 9 } }]);
    let desk = desk_with_duel(json!({ "flow": { "phases": [phase] }, "content": { "cards": cards } }));
    let report = desk.json(&["simulate", "changed.json", "--effect-games", "4000"], 0);
    assert_eq!(finding(&report, "strong-card").unwrap()["ids"], json!(["flourish"]));
}

#[test]
fn a_measure_by_a_zone_is_by_its_cards() {
    let desk = desk_with_duel(json!({ "measures": { "by_card": { "by": "discard" } } }));
    let report = desk.json(&["simulate", "changed.json", "--games", "50", "--bots", "random"], 0);
    assert_eq!(report["measures"][0]["groups"].as_array().unwrap().len(), 10);
}

#[test]
fn enemies_that_are_picked_and_a_hero_get_no_verdict() {
    // Only the rat can be beaten, so no good player faces the other foes, and nobody wins without the hero.
    let desk = Desk::new();
    let foe = |id: &str, might: i64| json!({ "id": id, "type": "foe", "attributes": { "might": might } });
    let mut cards = vec![foe("rat", 1), foe("ogre", 9), foe("troll", 9), foe("wyrm", 9), foe("lich", 9)];
    cards.push(json!({ "id": "hero", "type": "hero", "attributes": { "might": 2 } }));
    cards.extend(["a", "b", "c", "d"].map(|id| json!({ "id": id, "type": "tool", "attributes": { "might": 0 } })));
    let create = |kind: &str, to: &str| json!({ "do": "create", "cards": format!("all_cards.filter(it.type == '{kind}')"), "to": to });
    let own = |id: &str| json!({ "id": id, "owner": "per_player", "visibility": "public" });
    desk.write(
        "game.json",
        json!({
            "briefing": { "player_mode": "solo" },
            "schema": { "types": (["foe", "hero", "tool"].map(|id| json!({ "id": id, "fields": [{ "id": "might" }] }))) },
            "topology": { "zones": [own("pack"), own("party"), { "id": "road", "visibility": "public" }, { "id": "fight", "visibility": "public" }] },
            "content": { "cards": cards },
            "flow": {
                "setup": [create("foe", "road"), create("hero", "party"), create("tool", "pack")],
                "phases": [{ "id": "only", "allowed_actions": [{ "id": "face", "from": "road", "to": "fight" }] }],
                "win_conditions": [{ "id": "won", "when": "fight.any(it.might < party.sum(|own| own.might))" }],
                "loss_conditions": [{ "id": "lost", "when": "fight.any(it.might >= party.sum(|own| own.might))" }],
            },
        }),
    );
    let report = desk.json(&["simulate", "game.json"], 0);
    assert_eq!((&report["findings"][0]["code"], concerns(&report)), (&json!("bots-fit"), vec![]));
}

#[test]
fn the_experiment_gives_up_on_games_that_its_exchanges_make_endless() {
    // If the key is exchanged for the stone, the game cannot end.
    let desk = Desk::new();
    desk.write(
        "game.json",
        json!({
            "topology": { "zones": [{ "id": "hand", "owner": "per_player" }] },
            "content": { "cards": [{ "id": "key" }, { "id": "stone" }] },
            "flow": {
                "setup": { "do": "create", "for": "players", "cards": "all_cards", "to": "hand" },
                "phases": [{ "id": "only", "allowed_actions": [{ "id": "wait" }] }],
                "win_conditions": [{ "id": "out", "when": "round > 1 && me == active && hand.any(it.id == 'key')" }],
            },
        }),
    );
    let report =
        desk.json(&["simulate", ".", "--bots", "random", "--games", "300", "--max-decisions", "4000000000"], 0);
    assert!(card(&report, "key")["effect"]["low"].as_f64().unwrap() > 0.0);
}

#[test]
fn a_seat_that_wins_as_often_but_more_is_a_concern() {
    let paid = |sign: &str| format!("if n == 0 {{ {sign}10 }} else {{ {sign}(0 - 1) }}");
    let flip = json!([
        { "do": "choose", "as": "n", "from": "[0, 1]", "by": "chance" },
        { "do": "set_tracker", "tracker": "chips", "who": "seat(0)", "to": paid("") },
        { "do": "set_tracker", "tracker": "chips", "who": "seat(1)", "to": paid("-") },
        { "do": "end", "scope": "game", "winner": "players.all_max(it.chips)" },
    ]);
    let desk = Desk::new();
    desk.write(
        "game.json",
        json!({
            "economy": { "trackers": [{ "id": "chips" }] },
            "topology": { "zones": [{ "id": "deck" }] },
            "content": { "cards": [{ "id": "coin" }] },
            "flow": {
                "setup": { "do": "create", "cards": "coin", "to": "deck" },
                "payoff": "chips",
                "phases": [{ "id": "only", "allowed_actions": [{ "id": "flip", "effect": flip }] }],
            },
        }),
    );
    assert_holds(&finding(&desk.json(&["simulate", "."], 0), "seat-advantage").unwrap()["text"], "seat 0 is paid 4.");
}

#[test]
fn a_cards_effect_is_what_it_causes_and_not_what_goes_with_it() {
    // Only a player who has won already is given the trophy, and it does nothing.
    let desk = Desk::new();
    let prizes = ["trophy", "ribbon", "medal", "rosette", "plate"];
    let toss = json!([
        { "do": "choose", "as": "lucky", "from": "players", "by": "chance" },
        { "do": "set_tracker", "tracker": "luck", "who": "lucky", "to": 1 },
        { "do": "create", "for": "lucky", "cards": "trophy", "to": "hand" },
        { "do": "choose", "as": "prize", "from": "card_ids.filter(it != 'trophy')", "by": "chance" },
        { "do": "create", "for": "lucky.opponent", "cards": "prize", "to": "hand" },
    ]);
    let finish =
        json!({ "id": "finish", "effect": { "do": "end", "scope": "game", "winner": "players.all_max(it.luck)" } });
    desk.write(
        "game.json",
        json!({
            "economy": { "trackers": [{ "id": "luck" }] },
            "topology": { "zones": [{ "id": "hand", "owner": "per_player", "visibility": "owner" }] },
            "content": { "cards": prizes.map(|id| json!({ "id": id })) },
            "flow": { "setup": toss, "phases": [{ "id": "only", "allowed_actions": [finish] }] },
        }),
    );
    let report = desk.json(&["simulate", ".", "--effect-games", "8000"], 0);
    assert_covers(&card(&report, "trophy")["difference"], 1.0, 0.1);
    assert_covers(&card(&report, "trophy")["effect"], 0.0, 0.2);
    assert_eq!(concerns(&report), Vec::<&str>::new());
}

#[test]
fn a_useless_card_is_named() {
    let cards = ["jab", "hook", "feint", "parry", "lunge", "sweep", "dodge", "shove", "trip"];
    let desk = desk_with_duel(
        json!({ "content": { "cards": cards.map(|id| json!({ "id": id, "attributes": { "power": 5 } })) } }),
    );
    let report = desk.json(&["simulate", "changed.json", "--effect-games", "4000"], 0);
    assert_eq!(
        (concerns(&report), &finding(&report, "weak-card").unwrap()["ids"]),
        (vec!["weak-card"], &json!(["flourish"]))
    );
}

#[test]
fn a_cached_bot_is_the_bot_that_training_gives() {
    let desk = Desk::new();
    let report = |threads: &str| {
        let mut command =
            desk.command(&["simulate", "goofspiel", "--games", "50", "--brief", "--json", "--threads", threads]);
        command.env("CARDWRIGHT_CACHE", desk.path("cache")).output().unwrap().stdout
    };
    let (trained, cached) = (report("1"), report("2"));
    let file = desk.path("cache").read_dir().unwrap().next().unwrap().unwrap().path();
    let saved = std::fs::read(&file).unwrap();
    std::fs::write(&file, &saved[..saved.len() / 2]).unwrap();
    assert!(!trained.is_empty() && trained == cached && trained == report("3"));
    assert!(std::fs::read(&file).unwrap() == saved, "three threads trained another bot than one did");
}

#[test]
fn a_sweep_judges_what_moves_round_the_seats_and_knows_an_idle_axis() {
    let decks = json!([{ "id": "plain", "cards": { "jab": 4 } }, { "id": "loaded", "cards": { "flourish": 4 } }]);
    let desk = desk_with_decks(
        json!({ "content": { "decks": decks, "cards": [{ "id": "jab", "attributes": { "power": 3 } }] } }),
    );
    let sweep = |axis| {
        desk.json(&["sweep", ".", "--games", "200", "--deck", "plain,loaded", "--rotate-decks", "--vary", axis], 0)
    };
    assert_holds(
        &finding(&sweep("flourish.power=1,3,9"), "evenest").unwrap()["text"],
        "flourish.power=3, where the best deck",
    );
    let idle = sweep("trip.power=1,9");
    assert_eq!((concerns(&idle), finding(&idle, "evenest")), (vec!["changes-nothing"], None));
}

#[test]
fn tuning_undoes_a_head_start_and_writes_a_variant() {
    let desk = desk_with_duel(json!({ "params": { "head_start": { "default": 3 } } }));
    let tuning = desk.json(&["tune", "changed.json", "--out", "tuned.json", "--report", "t.html"], 0);
    assert_eq!(tuning["changes"], json!([{ "name": "head_start", "from": "3", "to": "0" }]));
    assert_eq!(
        (&tuning["goals_met"], &desk.read_json("tuned.json")["include"]),
        (&json!(true), &json!(["changed.json"]))
    );
    assert!(finding(&desk.json(&["simulate", "tuned.json", "--brief"], 0), "seats-even").is_some());
    desk.run(&["tune", "changed.json", "--out", "changed.json", "--force"]).exits(2).complains("the game itself");
    desk.run(&["tune", "changed.json", "--win-rate", "40"]).exits(2).complains("one side");
}

#[test]
fn tuning_evens_decks_by_their_cards() {
    let decks = json!([{ "id": "plain", "cards": { "jab": 4 } }, { "id": "loaded", "cards": { "flourish": 4 } }]);
    let cards =
        json!([{ "id": "jab", "attributes": { "power": 2 } }, { "id": "flourish", "attributes": { "power": 3 } }]);
    let desk = desk_with_decks(json!({ "content": { "decks": decks, "cards": cards } }));
    desk.write("elsewhere/note.txt", "");
    let tuning = desk.json(&["tune", ".", "--out", "elsewhere/tuned.json"], 0);
    assert_eq!((tuning["changes"].as_array().unwrap().len(), &tuning["goals_met"]), (1, &json!(true)), "{tuning}");
    let report =
        desk.json(&["simulate", "elsewhere/tuned.json", "--brief", "--deck", "plain,loaded", "--rotate-decks"], 0);
    assert_eq!(concerns(&report), Vec::<&str>::new());
}

#[test]
fn the_metagame_finds_two_cards_that_win_together() {
    let ids: Vec<String> = (0..24).map(|number| format!("card{number}")).collect();
    let bonus = "if hand.any(it.id == 'card7') && hand.any(it.id == 'card19') { 20 } else { 0 }";
    let desk = desk_with_decks(json!({
        "flow": { "setup": { "append": [{ "do": "increment_tracker", "for": "players", "tracker": "points", "by": bonus }] } },
        "content": {
            "cards": Vec::from_iter(ids.iter().map(|id| json!({ "id": id }))),
            "decks": [{ "id": "plain", "cards": { "jab": 2, "hook": 2, "feint": 2 } }],
            "deck_rules": { "min_cards": 6, "max_cards": 6, "max_copies": 2 },
        },
    }));
    let found = desk
        .json(&["metagame", ".", "--bots", "random", "--games", "300", "--out", "decks.json", "--report", "m.html"], 0);
    let staples = found["staples"].as_array().unwrap();
    assert!(staples.contains(&json!("card7")) && staples.contains(&json!("card19")), "{found}");
    assert_eq!(entry(&found["decks"], "name", "plain").unwrap()["share"], 0.0);
    desk.run(&["run", ".", "--deck", "decks.json#found_1,plain"]).exits(0);
    desk.run(&["metagame", "hearts"]).exits(2).complains("bring no decks");
}

#[test]
fn a_game_declares_its_own_measures_and_each_game_gives_a_row() {
    let measures = json!({ "by_seat": { "by": "me.seat" }, "winning_score": { "value": "points", "won": true } });
    let desk = desk_with_duel(json!({ "params": { "head_start": { "default": 30 } }, "measures": measures }));
    for rows in ["games.jsonl", "games.csv"] {
        let report = desk.json(
            &[
                "simulate",
                "changed.json",
                "--games",
                "20",
                "--bots",
                "random",
                "--rows",
                rows,
                "--report",
                "r.html",
                "--force",
            ],
            0,
        );
        let by_seat = &report["measures"][0]["groups"];
        assert_eq!((&by_seat[0]["value"]["value"], &by_seat[1]["value"]["value"]), (&json!(1.0), &json!(0.0)));
        assert_covers(&report["measures"][1]["groups"][0]["value"], 48.0, 6.0);
    }
    let rows: Vec<Value> = desk.read("games.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((rows.len(), &rows[7]["game"], &rows[7]["seat_1_won"]), (20, &json!(7), &json!(false)));
    assert!(desk.read("games.csv").lines().count() == 21 && desk.read("r.html").contains("<h2>Winning score"));
}
