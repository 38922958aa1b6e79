//! The balance report, strategy files, `compare` and `sweep`, on games whose answers are known.

use super::support::{Desk, ROOT, assert_holds, game};
use serde_json::{Value, json};

/// With random bots, unless others are named, since the exact answers are known for those.
fn simulate(name: &str, games: &str, arguments: &[&str]) -> Value {
    let bots: &[&str] = if arguments.contains(&"--bots") { &[] } else { &["--bots", "random"] };
    let call = ["simulate", &game(&format!("balance/{name}.json")), "--games", games];
    Desk::new().json(&[&call[..], arguments, bots].concat(), 0)
}

pub(super) fn entry<'a>(list: &'a Value, key: &str, name: &str) -> Option<&'a Value> {
    list.as_array().unwrap().iter().find(|entry| entry[key] == name)
}

pub(super) fn finding<'a>(report: &'a Value, code: &str) -> Option<&'a Value> {
    entry(&report["findings"], "code", code)
}

pub(super) fn card<'a>(report: &'a Value, id: &str) -> &'a Value {
    entry(&report["cards"], "id", id).unwrap()
}

#[track_caller]
pub(super) fn assert_covers(estimate: &Value, truth: f64, widest: f64) {
    let [low, high] = ["low", "high"].map(|end| estimate[end].as_f64().unwrap());
    assert!(low <= truth && truth <= high + 1e-9 && high - low < widest, "{estimate} for {truth}");
}

/// A copy of the duel, with changes laid over it.
pub(super) fn desk_with_duel(changes: Value) -> Desk {
    let desk = Desk::new();
    desk.write("duel.json", std::fs::read_to_string(game("balance/duel.json")).unwrap());
    let mut changed = changes;
    changed["include"] = json!(["duel.json"]);
    desk.write("changed.json", changed);
    desk
}

#[test]
fn rates_and_lengths_match_the_exact_answers() {
    let report = simulate("duel", "4000", &["--seed", "1"]);
    // Two sums of four dice are equal in 135,954 of 6^8 ways.
    let ties = 135_954.0 / 1_679_616.0;
    assert_covers(&report["draw_rate"], ties, 0.02);
    assert_covers(&report["seats"][0]["win_rate"], (1.0 - ties) / 2.0, 0.04);
    assert_eq!(
        (&report["length"]["clock"], &report["length"]["turns"]["counts"]),
        (&json!("round"), &json!([[8, 4000]]))
    );
    assert_eq!(report["choices"]["counts"], json!([[1, 8000], [2, 8000], [3, 8000], [4, 8000]]));
    assert_eq!(report["endings"][0]["reason"], "most_points");
    let played: u64 =
        report["cards"].as_array().unwrap().iter().map(|card| card["times_played"].as_u64().unwrap()).sum();
    assert_eq!(played, 32_000);
    // A card is in one of two hands in 1 - 0.6² of games, and scores 4.5 on average.
    assert!((card(&report, "jab")["seen"].as_f64().unwrap() / 4000.0 - 0.64).abs() < 0.03);
    assert!((report["trackers"][0]["lines"][1]["means"][2].as_f64().unwrap() - 9.0).abs() < 0.15);
    assert!(finding(&report, "seat-figures").is_some());
}

#[test]
fn win_rates_with_and_without_a_card_match_the_exact_answers() {
    let report = simulate("high_card", "3000", &["--seed", "2"]);
    for (id, with, without) in [("high", 1.0, 0.25), ("middle", 0.5, 0.5), ("low", 0.0, 0.75)] {
        assert_covers(&card(&report, id)["win_rate_with"], with, 0.05);
        assert_covers(&card(&report, id)["win_rate_without"], without, 0.04);
        assert_covers(&card(&report, id)["difference"], with - without, 0.09);
    }
    assert_eq!(finding(&report, "unoffered-actions").unwrap()["ids"], json!(["resign"]));
}

#[test]
fn a_card_that_an_effect_picks_is_used_only_if_it_is_gained() {
    let desk = Desk::new();
    desk.write("market.json", std::fs::read_to_string(game("balance/market.json")).unwrap());
    for (zone, unused) in [("hand", None), ("bin", Some(&json!(["crown"])))] {
        let pick = json!({ "do": "choose", "as": "taken", "from": "stall" });
        let rummage = json!({ "id": "rummage", "effect": [pick, { "do": "move", "cards": "taken", "to": zone }] });
        let changed = json!({
            "include": ["market.json"],
            "topology": { "zones": [{ "id": "bin", "visibility": "public" }] },
            "flow": { "phases": [{ "id": "main", "allowed_actions": [rummage] }] },
        });
        desk.write("changed.json", changed);
        let report = desk.json(&["simulate", "changed.json", "--games", "100", "--bots", "random"], 0);
        assert_eq!(finding(&report, "unused-cards").map(|finding| &finding["ids"]), unused, "to {zone}");
    }
}

#[test]
fn cards_that_are_all_but_dead_are_named() {
    // One card of 100 is taken, so each is used in 1% of games.
    let cards: Vec<_> = (0..100).map(|number| json!({ "id": format!("gem{number}") })).collect();
    let lottery = json!({
        "briefing": { "game_name": "Lottery" },
        "topology": { "zones": [{ "id": "stall", "visibility": "public" }, { "id": "hand", "owner": "per_player" }] },
        "flow": {
            "setup": { "do": "create", "cards": "all_cards", "to": "stall" },
            "phases": [{ "id": "main", "allowed_actions": [{ "id": "take", "from": "stall", "to": "hand" }] }],
            "win_conditions": [{ "id": "taken", "when": "stall.len < 100", "winner": "players.all_max(it.hand.len)" }],
        },
        "content": { "cards": cards },
    });
    let desk = Desk::new();
    desk.write("lottery.json", lottery);
    let report =
        desk.json(&["simulate", "lottery.json", "--games", "3000", "--bots", "random", "--effect-games", "0"], 0);
    assert_eq!(finding(&report, "rare-cards").unwrap()["ids"].as_array().unwrap().len(), 100);
    assert!(finding(&report, "cards-used").is_none());
}

#[test]
fn purchases_dead_cards_and_the_lead_are_counted() {
    let report = simulate("market", "200", &[]);
    let bought = ["apple", "pear", "crown"].map(|id| card(&report, id)["times_bought"].as_u64().unwrap());
    assert_eq!((bought[0] + bought[1], bought[2], &card(&report, "apple")["played"]), (4000, 0, &json!(0)));
    assert_eq!(finding(&report, "unusable-cards").unwrap()["ids"], json!(["crown"]));
    assert_eq!(report["lead"]["changes"]["counts"], json!([[1, 200]]));
    // They are level as round 6 begins, which is halfway. Seat 0 leads a round before, and seat 1 a round after.
    let leader_wins = |tenth: usize| &report["lead"]["leader_wins"][tenth - 1]["value"];
    assert_eq!(
        (leader_wins(4), leader_wins(6), &report["lead"]["comebacks"]),
        (&json!(0.0), &json!(1.0), &Value::Null)
    );
    assert_holds(&finding(&report, "seat-figures").unwrap()["text"], "Seat 1 wins 100.0%");
}

#[test]
fn a_planted_card_is_named_and_without_one_none_is() {
    for (seed, bot, games) in [("1", "learned", "300"), ("2", "learned", "1000"), ("3", "learned", "3000")] {
        let [planted, even] = ["planted", "duel"]
            .map(|name| simulate(name, games, &["--seed", seed, "--bots", bot, "--effect-games", "4000"]));
        let named = |report: &Value| -> Vec<Value> {
            let findings = report["findings"].as_array().unwrap().iter();
            findings
                .filter(|found| found["code"] == "strong-card" || found["code"] == "weak-card")
                .map(|found| found["ids"].clone())
                .collect()
        };
        assert_eq!((named(&planted), named(&even)), (vec![json!(["flourish"])], vec![]), "seed {seed}");
        assert_holds(&finding(&planted, "strong-card").unwrap()["text"], "chance of winning by +1");
    }
}

#[test]
fn skill_is_found_only_where_there_is_some() {
    let of_luck = simulate("high_card", "10", &["--skill-games", "200", "--seed", "5"]);
    assert!(finding(&of_luck, "skill-unclear").is_some(), "{}", of_luck["findings"]);
    // With ten cards in hand and four turns, it pays to play the strong one.
    let desk = desk_with_duel(json!({
        "flow": { "setup": { "append": [{ "do": "draw", "for": "players", "count": 6 }] } },
        "content": { "cards": [{ "id": "flourish", "attributes": { "power": 30 } }] },
    }));
    let of_skill = desk.json(&["simulate", "changed.json", "--games", "10", "--skill-games", "60"], 0);
    assert!(finding(&of_skill, "skill").is_some(), "{}", of_skill["findings"]);
}

#[test]
fn decks_are_told_from_seats_by_moving_them() {
    let desk = Desk::new();
    desk.write(
        "duel.json",
        std::fs::read_to_string(game("balance/duel.json")).unwrap().replace("all_cards", "chosen_deck"),
    );
    let decks = json!([{ "id": "plain", "cards": { "jab": 4 } }, { "id": "loaded", "cards": { "flourish": 4 } }]);
    let cards = json!([{ "id": "flourish", "attributes": { "power": 7 } }]);
    desk.write("g.json", json!({ "include": ["duel.json"], "content": { "cards": cards, "decks": decks } }));
    let call = ["simulate", "g.json", "--games", "200", "--deck", "plain,loaded"];
    assert!(finding(&desk.json(&call, 0), "seats-confounded").is_some());
    let moved = desk.json(&[&call[..], &["--rotate-decks"]].concat(), 0);
    assert_eq!((&moved["decks"][1]["wins"], &moved["seats"][1]["wins"]), (&json!(200), &json!(100)));
    assert_holds(&finding(&moved, "decks").unwrap()["text"], "loaded wins");
}

#[test]
fn a_card_is_not_named_for_being_in_the_better_deck() {
    let desk = Desk::new();
    desk.write(
        "duel.json",
        std::fs::read_to_string(game("balance/duel.json")).unwrap().replace("all_cards", "chosen_deck"),
    );
    let better = ["jab", "hook", "feint"].map(|id| json!({ "id": id, "attributes": { "power": 2 } }));
    let decks = json!([
        { "id": "better", "cards": { "jab": 3, "hook": 3, "feint": 3 } },
        { "id": "worse", "cards": { "parry": 1, "lunge": 1, "sweep": 1, "dodge": 1, "shove": 2, "trip": 2 } },
    ]);
    desk.write("g.json", json!({ "include": ["duel.json"], "content": { "cards": better, "decks": decks } }));
    let report = desk.json(&["simulate", "g.json", "--games", "2000", "--deck", "better,worse", "--rotate-decks"], 0);
    assert!(report["decks"][0]["win_rate"]["low"].as_f64().unwrap() > 0.7 && finding(&report, "cards-even").is_some());
    assert_covers(&card(&report, "jab")["difference"], 0.0, 0.2);
}

#[test]
fn the_page_and_the_spreadsheet_keep_an_authors_text_as_text() {
    let name = "=1+1<script>alert(\"x\")</script>";
    let desk = desk_with_duel(json!({
        "briefing": { "game_name": name },
        "content": { "cards": [{ "id": "flourish", "name": name, "attributes": { "power": 6 } }] },
    }));
    let call = [
        "simulate",
        "changed.json",
        "--games",
        "400",
        "--effect-games",
        "4000",
        "--skill-games",
        "4",
        "--report",
        "r.html",
        "--csv",
        "r.csv",
    ];
    let report = desk.json(&call, 0);
    let (page, sheet) = (desk.read("r.html"), desk.read("r.csv"));
    assert!(!page.contains("<script") && !page.contains("http") && !page.contains("NaN") && page.contains("<svg"));
    let (findings, rest) = page.split_once("<h2>Who wins").unwrap();
    assert!(findings.contains("learned in every seat") && findings.contains("&lt;/script&gt; is too strong"));
    assert!(rest.contains("greedy against random"));
    assert!(sheet.contains("cards,flourish,name,\"'=1+1<script>"), "{sheet}");
    let rate = &report["seats"][1]["win_rate"];
    assert!(
        sheet.contains(&format!("seats,1,win_rate,{},{},{}\n", rate["value"], rate["low"], rate["high"])),
        "{sheet}"
    );

    desk.run(&call).exits(2).complains("`r.html` already exists");
    desk.run(&[&call[..], &["--force"]].concat()).exits(0).prints("Wrote r.csv");
    // A path that cannot be written is refused before any game is played.
    desk.run(&["simulate", "duel.json", "--games", "9999999999", "--csv", "no/such.csv"])
        .exits(2)
        .complains("cannot write");
}

#[test]
fn watching_changes_no_game() {
    let [full, brief] = [&[][..], &["--brief"]].map(|flags| simulate("duel", "300", flags));
    assert_eq!((&full["seats"], &full["length"], brief.get("cards")), (&brief["seats"], &brief["length"], None));
    let [one, three] = ["1", "3"]
        .map(|threads| simulate("planted", "60", &["--bots", "greedy,ismcts:10", "--rotate", "--threads", threads]));
    assert_eq!(one, three);
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_what_was_played() {
    use std::io::{BufRead, BufReader};
    let desk = Desk::new();
    let call = [
        "simulate",
        &game("balance/duel.json"),
        "--games",
        "1000000000000",
        "--bots",
        "random",
        "--json",
        "--report",
        "r.html",
    ];
    let mut child = desk.command(&call).spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap());
    assert!(progress.read_line(&mut String::new()).unwrap() > 0);
    assert!(
        std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success()
    );
    let report: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    let outcomes = [&report["seats"][0]["wins"], &report["seats"][1]["wins"], &report["draws"]]
        .map(|count| count.as_u64().unwrap());
    assert_eq!((&report["interrupted"], &report["games"]), (&json!(true), &json!(outcomes.iter().sum::<u64>())));
    assert!(desk.read("r.html").contains("stopped early"));
}

#[test]
fn compare_finds_a_change_and_no_other() {
    let desk = desk_with_duel(json!({ "params": { "head_start": { "default": 1 } } }));
    let same = desk.json(&["compare", "duel.json", "duel.json", "--games", "200"], 0);
    assert_eq!((&same["differing_games"], &same["findings"][1]["code"]), (&json!(0), &json!("identical")));

    let changed = desk.json(&["compare", "duel.json", "changed.json", "--report", "c.html", "--csv", "c.csv"], 0);
    let change = |measure| entry(&changed["changes"], "measure", measure).unwrap();
    // A point turns exactly the ties into wins. Without the same seeds the interval would be twice as wide.
    assert_covers(&change("the win rate of seat 0")["difference"], 135_954.0 / 1_679_616.0, 0.05);
    assert_eq!(
        (&change("the win rate of seat 0")["is_clear"], &change("the length in rounds")["is_clear"]),
        (&json!(true), &json!(false))
    );
    assert!(
        desk.read("c.html").contains("The win rate of seat 0 rose")
            && desk.read("c.csv").contains("changes,the share of draws,")
    );
    let mended = desk.json(&["compare", &game("balance/planted.json"), "duel.json"], 0);
    let found = finding(&mended, "card-edge-changed").unwrap();
    // The card also changes the lead and the draws a little, which so few games may or may not show.
    let is_side_effect =
        |text: &str| ["lead changes", "draws", "no difference"].iter().any(|words| text.contains(words));
    let findings = mended["findings"].as_array().unwrap().iter();
    let others = findings.filter(|one| !is_side_effect(one["text"].as_str().unwrap()));
    assert_eq!((&found["ids"], others.count()), (&json!(["flourish"]), 1));
    assert_holds(&found["text"], "fell");
    desk.run(&["compare", "duel.json", "skybid"]).exits(2).complains("2 players on 2 sides, and the second 4");
}

#[test]
fn each_point_of_a_sweep_is_the_game_that_simulate_plays() {
    let desk = desk_with_duel(json!({}));
    let grid = ["--vary", "head_start=0..4:2", "--vary", "flourish.power=1,6", "--report", "s.html", "--csv", "s.csv"];
    let sweep = desk.json(&[&["sweep", "duel.json", "--games", "300", "--bots", "random"], &grid[..]].concat(), 0);
    let point = &sweep["points"][3];
    assert_eq!(point["values"], json!({ "head_start": "2", "flourish.power": "6" }));
    let alone = simulate("planted", "300", &["--param", "head_start=2", "--effect-games", "0"]);
    assert_eq!((&point["seats"], &point["cards"][0]), (&alone["seats"], card(&alone, "flourish")));
    assert!(finding(&sweep, "evenest").is_none(), "random bots give no verdict");
    assert!(desk.read("s.html").contains("<polyline") && desk.read("s.csv").lines().count() == 7);
}

#[test]
fn a_sweep_refuses_what_it_cannot_vary() {
    let desk = desk_with_duel(json!({}));
    for (axis, complaint) in [
        ("headstart=1", "did you mean `head_start`"),
        ("jub.cost=1", "did you mean `jab`"),
        ("jab.powr=1", "did you mean `power`"),
        ("jab.power=1,-1", "with jab.power=-1"),
        ("jab.abilities.on_play=1", "unknown key `abilities`"),
        ("head_start=3..1", "no rising range"),
        ("head_start=0..99999999999", "more than 1000"),
        ("head_start=1,1", "given twice"),
        ("head_start=1,x", "head_start"),
    ] {
        desk.run(&["sweep", "duel.json", "--games", "9999999999", "--vary", axis]).exits(2).complains(complaint);
    }
}

#[test]
fn a_strategy_follows_its_first_rule_that_applies() {
    let desk = Desk::new();
    desk.write("game.json", std::fs::read_to_string(game("balance/market.json")).unwrap());
    let rules = json!([
        { "prefer": "buy crown" },
        { "when": "round <= 3", "prefer": "buy apple" },
        { "prefer": "buy", "where": "card.cost == 1", "highest": "to_int(it.id == 'pear')" },
    ]);
    desk.write("strategies/fruit.json", json!({ "rules": rules }));
    for name in ["strategies/fruit.json", "fruit"] {
        let report = desk.json(&["simulate", ".", "--games", "5", "--bots", name], 0);
        assert_eq!(["apple", "pear"].map(|id| card(&report, id)["times_bought"].as_u64().unwrap()), [30, 70]);
    }
    desk.run(&["run", ".", "--bots", "friut"]).exits(2).complains("this game's: `fruit`");
}

#[test]
fn a_strategy_cannot_read_a_hidden_card() {
    let desk = Desk::new();
    desk.write("s.json", json!({ "rules": [{ "prefer": "choose", "where": "it == deck[0].cost" }] }));
    let report = desk.json(&["simulate", &game("balance/peek.json"), "--games", "400", "--bots", "s.json"], 0);
    assert!((65..=135).contains(&report["seats"][0]["wins"].as_u64().unwrap()), "{}", report["seats"]);
}

#[test]
fn a_strategys_faults_are_shown_in_its_file() {
    for (rule, message, hint) in [
        (json!({ "prefer": "by apple" }), "no action `by`", "`buy`"),
        (json!({ "prefer": "buy aple" }), "`aple`", "`apple`"),
        (json!({ "prefer": "buy apple pear" }), "no pick for `pear`", "remove it"),
        (json!({ "prefer": "buy", "when": "golld > 1" }), "`golld`", "`gold`"),
        (json!({ "prefer": "buy", "wen": true }), "`wen`", "`when`"),
        (json!({ "prefer": "buy", "highest": "1 / hand.len" }), "divides by zero", "divisor"),
    ] {
        let desk = Desk::new();
        desk.write("s.json", format!("{{ \"rules\": [\n{rule}\n] }}"));
        let found = &desk.json(&["simulate", &game("balance/market.json"), "--bots", "s.json"], 1)["diagnostics"][0];
        assert_eq!((&found["file"], &found["line"]), (&json!("s.json"), &json!(2)), "{found}");
        assert_holds(&found["message"], message);
        assert_holds(&found["hint"], hint);
    }
}

/// The figures are pyminion's for Dominion. A thousand games measure them to within about 3 points.
#[test]
fn fiefdoms_strategies_fare_as_they_do_in_dominion() {
    let by_path = format!("{ROOT}/games/fiefdom/strategies/big_money.json");
    for (bots, shares) in [
        (&*by_path, [25.0, 42.0, 32.0]),
        ("big_money,big_money_draw", [11.0, 66.0, 23.0]),
        ("big_money_draw,big_money", [47.0, 22.0, 30.0]),
    ] {
        let report = Desk::new().json(&["simulate", "fiefdom", "--brief", "--bots", bots], 0);
        let found = [&report["seats"][0]["wins"], &report["seats"][1]["wins"], &report["draws"]]
            .map(|count| count.as_f64().unwrap() / 10.0);
        assert!(found.iter().zip(shares).all(|(found, share)| (found - share).abs() < 4.5), "{bots}: {found:?}");
    }
}
