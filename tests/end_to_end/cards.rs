//! Card files, spreadsheets and deck lists: `cards`, `import`, `deck`, and games that name such files.

use super::support::{Desk, ROOT, assert_holds};
use serde_json::{Value, json};

fn fixture(name: &str) -> String {
    format!("{ROOT}/tests/cards/{name}")
}

/// A desk with a copy of the game whose cards are in a spreadsheet.
fn desk_with_game() -> Desk {
    let desk = Desk::new();
    for name in ["game.json", "cards.csv", "starter.txt"] {
        desk.write(&format!("kites/{name}"), std::fs::read_to_string(fixture(&format!("kites/{name}"))).unwrap());
    }
    desk
}

fn edit(desk: &Desk, name: &str, old: &str, new: &str) {
    assert!(desk.read(name).contains(old), "`{old}` is not in {name}");
    desk.write(name, desk.read(name).replace(old, new));
}

fn column(document: &Value, list: &str, key: &str) -> Value {
    document[list].as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[test]
fn cards_searches_in_any_case_and_width_and_filters_on_any_field() {
    let (desk, file) = (Desk::new(), fixture("arena/cards.json"));
    let ids = |arguments: &[&str]| column(&desk.json(&[&["cards", &file], arguments].concat(), 0), "cards", "id");
    assert_eq!(ids(&[]), json!(["1", "x-2", "3", "4"]));
    assert_eq!(ids(&["ＲＥＥＤ"]), json!(["1"]));
    assert_eq!(ids(&["ｶｴﾙ"]), json!(["x-2"]));
    assert_eq!(ids(&["moonlit heron"]), json!(["3"]));
    assert_eq!(ids(&["--where", "color=blue", "--where", "cost>=2"]), json!(["3"]));
    assert_eq!(ids(&["--where", "front.cost~{U}"]), json!(["3"]));
    assert_eq!(ids(&["--where", "token=yes"]), json!(["4"]));
    desk.run(&["cards", &file, "--where", "colour=blue"]).exits(2).complains("did you mean `Color`?");
    desk.run(&["cards", &file, "heron"]).exits(0).prints("Blue, Green").prints("1 of 4 cards (TCG Arena)");
}

#[test]
fn cards_takes_a_game_and_writes_its_families_out() {
    let listed = Desk::new().json(&["cards", "skybid", "--where", "suit=H"], 0);
    assert_eq!(listed["cards"].as_array().unwrap().len(), 13);
    assert_eq!(listed["cards"][0]["id"], "2H");
}

#[test]
fn import_writes_three_formats_that_read_back_the_same() {
    let desk = Desk::new();
    let awkward = ["=1+1", "'=1", "'tis", "-2", "007", " padded ", "", "true", "a,\"b\"\nc", "@x"];
    let card =
        |(index, text): (usize, &&str)| json!({ "id": index, "name": "+1 Pike", "note": text, "x-ray": [1.5, null] });
    desk.write("awkward.json", Value::from_iter(awkward.iter().enumerate().map(card)));
    desk.write("mana.csv", "name,cost,behaviours\nSpark,{1}{R},\"Swift, Shy\"\nCoin,$3,\nRock,,Shy\n");
    let sources = [fixture("arena/cards.json"), fixture("ff.json"), fixture("workbook.xlsx")];
    for source in sources.iter().map(String::as_str).chain(["mana.csv", "awkward.json"]) {
        let original = desk.json(&["cards", source], 0);
        for (format, out) in [("native", "out.json"), ("tcg-arena", "out.json"), ("csv", "out.csv")] {
            desk.run(&["import", source, "--to", format, "--out", out, "--force"]).exits(0);
            assert_eq!(desk.json(&["cards", out], 0)["cards"], original["cards"], "{source} as {format}");
        }
    }
    let csv = desk.read("out.csv");
    assert!(csv.contains("0,'+1 Pike,'=1+1,") && csv.contains(",'@x,"), "{csv}");
    desk.run(&["import", "mana.csv", "--out", "out.csv"]).exits(2).complains("--force");
    assert_eq!(desk.read("out.csv"), csv);

    desk.run(&["import", "mana.csv", "--to", "tcg-arena", "--out", "arena.json"]).exits(0);
    let spark = &desk.read_json("arena.json")["spark"];
    assert_eq!(
        spark["face"]["front"],
        json!({ "name": { "name": "Spark" }, "type": "Card", "cost": "{1}{R}", "image": "" })
    );
    assert_eq!((&spark["name"], &spark["cost"]), (&json!("Spark"), &json!(2)));
}

#[test]
fn a_games_faces_and_mana_are_exported_where_they_belong() {
    let desk = Desk::new();
    desk.run(&["import", "mana_duel", "--to", "tcg-arena", "--out", "out.json"]).exits(0);
    let all = desk.read_json("out.json");
    let (fox, faces) = (&all["kiln_fox"], &all["kiln_fox"]["face"]);
    assert!(
        all.get("kiln_fox_back").is_none() && fox.get("mana_cost").is_none() && fox.get("power").is_none(),
        "{fox}"
    );
    assert_eq!(
        json!([fox["cost"], faces["front"]["cost"], faces["back"]["_mana"]]),
        json!([2, "{1}{Ember}", [":{Ember}"]])
    );

    desk.run(&["new", "duel", "--from", "mana_duel"]).exits(0);
    let played = desk.json(&["run", "duel", "--seed", "3"], 0);
    let mut cards = all.clone();
    cards.as_object_mut().unwrap().values_mut().for_each(|card| {
        ["abilities", "rules"].iter().for_each(|key| drop(card.as_object_mut().unwrap().remove(*key)))
    });
    desk.write("duel/cards.json", cards);
    assert_eq!(desk.json(&["run", "duel", "--seed", "3"], 0)["log"], played["log"]);
}

#[test]
fn new_starts_a_game_from_a_sheet_and_says_how_it_is_read() {
    let desk = Desk::new();
    desk.write(
        "mine.csv",
        "Title,Type,Energy,Amount,Attack,Notes\nImp,Unit,1,4,\"1,000\",weak\nSpells:\nBolt,Spell,2,3,,\n",
    );
    desk.run(&["new", "imps", "--cards", "mine.csv"]).exits(0).prints("cardwright play imps");
    assert!(desk.read("imps/game.json").contains(r#""cost": "Energy""#));
    assert_eq!(desk.json(&["validate", "imps"], 0)["diagnostics"], json!([]));
    desk.run(&["smoke", "imps", "--games", "20"]).exits(0);
    desk.run(&["validate", "imps", "--explain"]).prints("2 cards").prints("Amount → count").prints("row 3 (a heading)");
    desk.run(&["cards", "mine.csv", "--explain"]).exits(0).prints("Title → name").prints("Energy → energy");
    desk.run(&["new", "book", "--cards", &fixture("designer.ods")]).exits(0);
    desk.run(&["smoke", "book", "--games", "20"]).exits(0);
}

#[test]
fn a_game_places_each_part_of_a_deck() {
    let desk = desk_with_game();
    let log = r#"{ "do": "log", "text": "{chosen_deck.len}, {me.chosen_deck('extra').len}, {me.chosen_deck('sideboard').len} apart" },"#;
    edit(&desk, "kites/game.json", r#""setup": ["#, &format!(r#""setup": [{log}"#));
    desk.write("kites/starter.txt", "3 Box Kite\n3 Sled Kite\nExtra Deck\n2 Delta Kite\nSideboard\n1 Box Kite\n");
    desk.run(&["deck", "kites/starter.txt", "--cards", "kites"])
        .exits(0)
        .prints("6 cards and 2 in the extra deck and 1 in");
    for deck in ["starter", "kites/starter.txt"] {
        desk.run(&["run", "kites", "--deck", deck, "--record", "record.json", "--force"])
            .exits(0)
            .prints("6, 2, 1 apart");
        desk.run(&["replay", "record.json"]).exits(0).prints("6, 2, 1 apart");
    }
    edit(&desk, "kites/game.json", "'extra'", "'extras'");
    desk.run(&["validate", "kites"]).exits(1).prints("did you mean `extra`?");
}

#[test]
fn import_writes_nothing_from_a_file_with_errors() {
    let desk = Desk::new();
    desk.write("cards.csv", "name,text\nKite,Rise, then fall\n");
    assert_eq!(desk.json(&["import", "cards.csv", "--out", "out.json"], 1)["diagnostics"][0]["code"], "extra-cell");
    assert!(!desk.path("out.json").exists());
}

#[test]
fn a_workbook_gives_its_card_sheets_and_places_its_faults() {
    let (desk, file) = (Desk::new(), fixture("workbook.xlsx"));
    let listed = desk.json(&["cards", &file], 0);
    assert_eq!(column(&listed, "cards", "name"), json!(["Box Kite", "Sled Kite", "Squall"]));
    assert_eq!(column(&listed, "cards", "type"), json!(["Kite", "Kite", null]), "a merged cell is on both its rows");
    assert_eq!(listed["cards"][1]["cost"], 3, "a formula gives its value");
    assert_eq!(listed["cards"][2]["data"], json!({ "Range": "2024-01-03", "sheet": "Weather" }));
    assert_eq!(column(&listed, "diagnostics", "code"), json!(["doubtful-sheet", "date-cell", "sheet-left-out"]));
    let date = &listed["diagnostics"][1];
    assert_holds(&date["message"], "(sheet `Weather`, row 2, column B)");
    assert_eq!((&date["line"], &date["column"]), (&json!(2), &json!(2)));
    assert_eq!(column(&desk.json(&["cards", &file, "--sheet", "weather"], 0), "cards", "id"), json!(["squall"]));
    desk.run(&["cards", &file, "--sheet", "Kits"]).exits(1).complains("did you mean `Kites`?");
}

#[test]
fn bytecode_is_shown_in_rows_of_the_files_width() {
    let desk = Desk::new();
    let member =
        |code: Value| json!({ "card_no": "ZZ!-01＋", "name": "凧", "abilities": [{ "trigger": 1, "bytecode": code }] });
    desk.write(
        "metadata.json",
        json!({ "opcodes": { "RETURN": 1, "LOOK_AND_CHOOSE": 41 }, "conditions": { "IS_LATE": 200 } }),
    );
    desk.write(
        "four.json",
        json!({ "member_db": { "7": member(json!([1200, 0, 0, 0, 41, 5, 0x8012, 2, 1, 0, 0, 0])) } }),
    );
    desk.run(&["cards", "four.json", "--bytecode"])
        .exits(0)
        .prints("NOT IS_LATE")
        .prints("from deck, optional, group 0");
    // Twenty words also make five rows of four.
    let code = json!([41, 2, 1, 1, 0, 41, 2, 0, 0, 0, 41, 2, 0, 0, 0, 1, 0, 0, 0, 0]);
    desk.write("five.json", json!({ "member_db": { "7": member(code) } }));
    let card = &desk.json(&["cards", "five.json", "--bytecode"], 0)["cards"][0];
    assert_eq!((&card["id"], &card["type"]), (&json!("ZZ!-01＋"), &json!("member")));
    assert_eq!(column(&card["bytecode"][0], "rows", "attribute"), json!([0x1_0000_0001_u64, 0, 0, 0]));
}

#[test]
fn a_missing_local_image_is_a_warning() {
    let desk = Desk::new();
    desk.write("set/art/here.png", "");
    desk.write("set/cards.csv", "name,image\nA,art\\here.png\nB,https://example.invalid/b.png\nC,art/gone.png\n");
    let listed = desk.json(&["cards", "set/cards.csv"], 0);
    assert_eq!(
        column(&listed, "diagnostics", "message"),
        json!(["cannot find the image `art/gone.png` (row 4, column B)"])
    );
    assert_eq!(listed["cards"][0]["image"], "art\\here.png");
}

#[test]
fn deck_checks_by_the_formats_of_a_game_file() {
    let desk = Desk::new();
    let [decks, cards, rules] = ["decks", "cards", "gamefile"].map(|name| fixture(&format!("arena/{name}.json")));
    let check = |more: &[&str]| desk.json(&[&["deck", &decks, "--cards", &cards], more].concat(), 1);
    let report = check(&["--rules", &rules]);
    assert_eq!(column(&report, "decks", "size"), json!([8, 6]));
    assert_eq!(column(&report, "decks", "ok"), json!([true, false]));
    let codes = json!(["deck-size", "too-many-copies", "illegal-card", "token-in-deck", "unknown-card"]);
    assert_eq!(column(&report, "diagnostics", "code"), codes);
    assert_eq!(report["diagnostics"][4]["hint"], "did you mean `Reed Bed`?");
    assert_eq!(
        column(&check(&["--rules", &rules, "--format", "Open"]), "diagnostics", "code"),
        json!(["token-in-deck", "unknown-card"])
    );
    assert_eq!(
        column(&check(&["--format", "pond"]), "diagnostics", "code"),
        json!(["illegal-card", "token-in-deck", "unknown-card"])
    );
    desk.run(&["deck", &decks, "--cards", &cards, "--format", "PNOD"]).exits(2).complains("did you mean `POND`?");
}

#[test]
fn a_game_plays_its_spreadsheet_and_its_record_needs_no_files() {
    let desk = desk_with_game();
    assert_eq!(desk.json(&["validate", "kites"], 0)["diagnostics"], json!([]));
    let card = &desk.json(&["cards", "kites", "delta"], 0)["cards"][0];
    assert_eq!(card["attributes"], json!({ "height": 3, "winds": ["east", "west"], "tail_length": 2 }));
    assert!(card["abilities"].is_object() && card["type"] == "kite" && card["cost"] == 2);
    desk.run(&["smoke", "kites", "--games", "20"]).exits(0);

    let played = desk.json(&["run", "kites", "--record", "record.json"], 0);
    edit(&desk, "kites/cards.csv", "Box Kite;Kite;1;1;", "Box Kite;Kite;1;40;");
    assert_ne!(desk.run(&["run", "kites"]).exits(0).stdout, desk.run(&["replay", "record.json"]).exits(0).stdout);
    std::fs::remove_dir_all(desk.path("kites")).unwrap();
    assert_eq!(desk.json(&["replay", "record.json"], 0)["payoffs"], played["payoffs"]);
}

#[test]
fn text_that_no_rule_accounts_for_is_reported() {
    let desk = desk_with_game();
    let warned_of = |card: Value| {
        let rules = json!([{ "on_state": "sky.any(it.id == 'named' || 'west' in it.winds)", "effect": [] }]);
        desk.write(
            "kites/more.json",
            json!({ "include": ["game.json"], "content": { "cards": [card] }, "rules": rules }),
        );
        let report = desk.json(&["validate", "kites/more.json"], 0);
        column(&report, "diagnostics", "code").as_array().unwrap().contains(&json!("unread-text"))
    };
    let card = |more: Value| {
        let mut card = json!({ "id": "named", "name": "New", "rules_text": "Draw two cards." });
        card.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        card
    };
    assert!(!warned_of(card(json!({}))));
    edit(&desk, "kites/game.json", r#""cards": [{"#, r#""cards": [{ "id": "named", "name": "Named" }, {"#);
    assert!(warned_of(card(json!({ "id": "gust" }))));
    assert!(warned_of(card(json!({ "id": "gust", "attributes": { "height": 7, "winds": ["east"] } }))));
    assert!(!warned_of(card(json!({ "id": "gust", "attributes": { "winds": ["west"] } }))));
    assert!(!warned_of(card(json!({ "id": "gust", "$ignore_warnings": "unread-text" }))));
}

#[test]
fn a_game_can_include_what_import_wrote() {
    let desk = desk_with_game();
    let before = desk.json(&["cards", "kites"], 0);
    desk.run(&["import", "kites/cards.csv", "--column", "height=Lift", "--out", "kites/cards.json"]).exits(0);
    edit(&desk, "kites/game.json", r#""card_files": [{ "file": "cards.csv", "columns": { "height": "Lift" } }],"#, "");
    edit(&desk, "kites/game.json", r#""briefing""#, r#""include": ["cards.json"], "briefing""#);
    assert_eq!(desk.json(&["cards", "kites"], 0)["cards"], before["cards"]);
    desk.run(&["validate", "kites"]).exits(0);
}

#[test]
fn a_fault_in_a_games_spreadsheet_is_at_its_row_and_column() {
    for (old, new, code, place) in [
        ("Box Kite;Kite;1;1;", "Box Kite;Kite;1;high;", "wrong-type", "(row 4, column D)"),
        ("Box Kite;Kite;1;", "Box Kite;Kite;one;", "bad-cost", "(row 4, column C)"),
        ("Sled Kite;Kite", "Sled Kite;Kyte", "unknown-type", "(row 6, column B)"),
        ("East, West", "East, Wets", "unknown-value", "(row 5, column E)"),
    ] {
        let desk = desk_with_game();
        edit(&desk, "kites/cards.csv", old, new);
        let report = desk.json(&["validate", "kites"], 1);
        assert_eq!(column(&report, "diagnostics", "code"), json!([code]));
        assert_holds(&report["diagnostics"][0]["message"], place);
        assert_eq!(report["diagnostics"][0]["file"], "kites/cards.csv");
    }
    let desk = desk_with_game();
    edit(&desk, "kites/game.json", r#""Lift""#, r#""Lifts""#);
    desk.run(&["validate", "kites"]).exits(1).prints("did you mean `Lift`?");
    edit(&desk, "kites/game.json", r#""delta_kite""#, r#""delta_kit""#);
    desk.run(&["validate", "kites"]).exits(1).prints("no card file has the card `delta_kit`");
}

#[test]
fn a_seat_takes_a_deck_list_that_obeys_the_games_rules() {
    let desk = desk_with_game();
    desk.write("mine.txt", "4 sled kite\nbox_kite x 2\n\nSideboard\n1 Delta Kite\n");
    desk.run(&["run", "kites", "--deck", "mine.txt,starter", "--record", "record.json"]).exits(0);
    let mine = ["sled_kite", "sled_kite", "sled_kite", "sled_kite", "box_kite", "box_kite"];
    assert_eq!(desk.read_json("record.json")["decks"], json!([mine, "starter"]));
    desk.run(&["deck", "mine.txt", "--cards", "kites"]).exits(0).prints("mine has 6 cards and 1 in the sideboard");

    desk.write("two.json", json!([{ "name": "Low", "cards": { "box_kite": 4, "sled_kite": 2 } }, { "name": "High", "cards": { "box_kite": 9 } }]));
    desk.run(&["run", "kites", "--deck", "two.json"]).exits(2).complains("two.json#Low");
    desk.run(&["simulate", "kites", "--games", "2", "--deck", "two.json#low"]).exits(0);
    desk.run(&["run", "kites", "--deck", "two.json#2"]).exits(1).complains("9 copies of `Box Kite`");
    desk.run(&["run", "kites", "--deck", "gone.txt"]).exits(2).complains("cannot read `gone.txt`");

    let game = cardwright::Game::open(desk.path("kites")).unwrap();
    assert!(game.start(&cardwright::Setup::new().deck_of_cards(mine)).is_ok());
    assert!(game.start(&cardwright::Setup::new().deck_of_cards(["box_kite"; 6])).is_err());

    edit(&desk, "kites/starter.txt", "3 Box", "1 Box");
    assert_eq!(column(&desk.json(&["validate", "kites"], 1), "diagnostics", "code"), json!(["deck-size"]));
}
