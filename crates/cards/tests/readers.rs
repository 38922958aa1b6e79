//! The readers, on files as people save them.

use cardwright_cards::{Card, Catalog, DeckList, Found, cards_of, load, read_cards, read_decks};
use cardwright_format::definition::{CardFile, DeckRules};
use cardwright_format::{Diagnostic, Document, MemoryFiles, Report, Sources, decode, read_json};
use serde_json::{Value, json};
use std::io::{Cursor, Write};

const FF: &str = include_str!("../../../tests/cards/ff.json");
const ARENA: &str = include_str!("../../../tests/cards/arena/cards.json");
const WORKBOOK: &[u8] = include_bytes!("../../../tests/cards/workbook.xlsx");

/// Runs a reader on a file with a name that says nothing of its format.
fn reading<T>(bytes: impl AsRef<[u8]>, read: impl FnOnce(&Document, &mut Report<'_>) -> T) -> (T, Vec<Diagnostic>) {
    let (mut sources, mut faults) = (Sources::default(), Vec::new());
    let document = Document { name: "file".to_owned(), bytes: bytes.as_ref().to_vec() };
    let read = read(&document, &mut Report { sources: &mut sources, faults: &mut faults });
    (read, faults.iter().map(|fault| sources.locate(fault)).collect())
}

fn cards(bytes: impl AsRef<[u8]>) -> (Vec<Card>, Vec<Diagnostic>) {
    reading(bytes, |document, report| match read_cards(document, &CardFile::default(), report) {
        Some(Found::Cards(set)) => set.cards,
        _ => Vec::new(),
    })
}

fn as_json(cards: &[Card]) -> Value {
    cards.iter().map(|card| card.node().to_json()).collect()
}

fn codes(diagnostics: &[Diagnostic]) -> Vec<&str> {
    diagnostics.iter().map(|found| found.code.as_str()).collect()
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let expected = json!([
        { "id": "café", "name": "Café", "cost": 2, "count": 3, "rules_text": "Sip, \"slowly\".\nRest." },
        { "id": "mill", "name": "Mill", "cost": 0 },
    ]);
    let clean = "name,cost,qty,text\nCafé,2,3,\"Sip, \"\"slowly\"\".\nRest.\"\nMill,0,,\n";
    let with = |separator: &str| clean.replace(", ", "\0").replace(',', separator).replace('\0', ", ");
    let texts = [
        with(";"),
        with("\t"),
        with("|"),
        with(" , "),
        format!("sep=;\n{}", with(";")),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("Cards\n\nName: draft 3,,,\n{clean},,,\n\n"),
        clean
            .replace("name,cost,qty,text", " Card Name ,COST,Quantity,Rules Text,")
            .replace("Mill,0,,\n", "\n  \nMill,0.0"),
    ];
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in texts.map(String::into_bytes).into_iter().chain([clean.into(), utf16]) {
        let (read, faults) = cards(&bytes);
        assert_eq!((as_json(&read), codes(&faults)), (expected.clone(), vec![]), "{}", String::from_utf8_lossy(&bytes));
    }
    let (read, faults) = cards(encoding_rs::WINDOWS_1252.encode(clean).0);
    assert_eq!((as_json(&read), codes(&faults)), (expected, vec!["guessed-encoding"]));
    let japanese = encoding_rs::SHIFT_JIS.encode("カード名,text\n凧あげ名人,カードを一枚引く。\n").0;
    assert_eq!(cards(japanese).0[0].name(), "凧あげ名人");
}

#[test]
fn cells_are_not_retyped() {
    let read = cards("id,name,a,b,c,d,e\n007,1984,+1,1.50,-3,TRUE,\"Lucky\" Jo\n").0;
    let data = json!({ "a": "+1", "b": "1.50", "c": -3, "d": "TRUE", "e": "Lucky Jo" });
    assert_eq!(as_json(&read), json!([{ "id": "007", "name": "1984", "data": data }]));
    assert_eq!(cards("name\nJo, the Lucky\n").0[0].name(), "Jo, the Lucky");
}

#[test]
fn grouped_thousands_are_numbers_where_the_column_leaves_no_doubt() {
    let powers = |separator: &str, cells: &[&str]| {
        let rows: String = cells.iter().enumerate().map(|(id, cell)| format!("{id}{separator}\"{cell}\"\n")).collect();
        Value::from_iter(
            cards(format!("id{separator}power\n{rows}")).0.iter().map(|card| card.get("power").unwrap().to_json()),
        )
    };
    assert_eq!(powers(",", &["12,000", "-1,500", "5"]), json!([12_000, -1500, 5]));
    assert_eq!(powers(",", &["1 000", "2\u{a0}000", "1'000'000", "1.000,00"]), json!([1000, 2000, 1_000_000, 1000]));
    assert_eq!(powers(",", &["1.000", "500"]), json!([1000, 500]));
    assert_eq!(powers(";", &["1.000", "2.000"]), json!([1000, 2000]));
    assert_eq!(powers(",", &["1.250", "2"]), json!(["1.250", 2]));
    assert_eq!(powers(";", &["1,250", "2"]), json!(["1,250", 2]));
    assert_eq!(powers(",", &["1,250", "2,5"]), json!(["1,250", "2,5"]));
}

#[test]
fn every_column_of_text_is_read() {
    let text = |csv: &str| cards(csv).0[0].text("rules_text").map(str::to_owned).unwrap_or_default();
    assert_eq!(text("Name,Ability 1,Ability 2,Ability 3\nA,Run.,,Run.\nB,,Hop.,\n"), "Run.\nRun.");
    assert_eq!(text("Name,Description,Effects,Text\nA,Shy.,Hop.,Run.\n"), "Run.\nHop.");
    assert_eq!(text("Name,Description,Effects\nA,Hop twice.,2\n"), "Hop twice.");
    assert_eq!(text("カード名,効果\n凧,一枚引く。\n"), "一枚引く。");
    assert_eq!(text(r#"[{ "name": "A", "text": ["Run.", "Hop."] }]"#), "Run.\nHop.");
}

#[test]
fn each_kind_of_workbook_gives_what_it_shows_and_only_its_cards() {
    let books: [&[u8]; 3] = [
        include_bytes!("../../../tests/cards/designer.xlsx"),
        include_bytes!("../../../tests/cards/designer.ods"),
        include_bytes!("../../../tests/cards/designer.xls"),
    ];
    let expected = json!([
        { "id": "007", "name": "Ogre", "cost": 3, "data": { "Power": 8, "Crit": "25%", "Gold": 12_000, "Weight": 1.125 } },
        { "id": "012", "name": "Imp", "cost": 1, "data": { "Power": 2, "Crit": "5%", "Gold": 500, "Weight": 2 } },
    ]);
    for book in books {
        let (read, faults) = cards(book);
        assert_eq!(as_json(&read), expected);
        assert_eq!(codes(&faults), ["row-left-out", "row-left-out", "sheet-left-out", "sheet-left-out"], "{faults:#?}");
    }
}

#[test]
fn cockatrices_cards_are_read() {
    let card = "<name>Imp &amp; Co</name><text>Hop.</text><set picurl='http://x/i.png' num='4'>A</set><set>B</set>\
        <prop><type>Unit - Imp</type><maintype>Unit</maintype><manacost>2W{U/R}</manacost><pt>1/2</pt><format-old>legal</format-old></prop>";
    let read =
        cards(format!("<cockatrice_carddatabase><cards><card>{card}</card></cards></cockatrice_carddatabase>")).0;
    let values =
        ["name", "type", "text", "cost", "power", "set", "legality.old"].map(|key| read[0].get(key).unwrap().to_json());
    assert_eq!(json!(values), json!(["Imp & Co", "Unit", "Hop.", "{2}{W}{U/R}", 1, ["A", "B"], "legal"]));
}

#[test]
fn other_programs_files_are_held_to_their_manuals() {
    let arena = |front: Value| {
        let face = json!({ "front": front });
        cards(json!({ "a": { "id": "a", "name": "A", "type": "T", "cost": 1, "face": face } }).to_string()).1
    };
    let with = |cost: &str, mana: &str| json!({ "name": "A", "type": "T", "image": "", "cost": cost, "_mana": [mana] });
    assert_eq!(codes(&arena(with("{2/W}{U}", "{1}:{U}{U}|{W}"))), [""; 0]);
    assert_eq!(codes(&arena(with("{1}{W", "{W}"))), ["bad-mana"; 2]);
    assert_eq!(codes(&arena(json!({ "name": "A", "type": "T", "cost": "2W" }))), ["nonstandard-card"; 2]);
    let unversioned = cards(FF.replace("\"version\"", "\"edition\"").replace("7000", "50")).1;
    assert_eq!(codes(&unversioned), ["unknown-version", "power-out-of-range"]);
    let members = json!({ "members": { "1": { "id": 1, "card_no": "ZZ!-1", "name": "凧", "blades": 2 } } });
    assert_eq!(cards(members.to_string()).0[0].id(), "ZZ!-1");
}

#[test]
fn a_doubtful_table_gets_a_message_at_the_cause() {
    for (text, code, line) in [
        ("rank,suit\n1,2\n", "no-name-column", 1),
        ("name,cost,cost\nA,1,2\n", "ambiguous-column", 1),
        ("name,text\nA,\"open\nB,shut\n", "syntax", 2),
        ("name,text\nA,one, two\n", "extra-cell", 2),
        ("name,cost\nA,1\n,2\n", "unnamed-card", 3),
        ("name,cost\nA,1\nTotal,1\n", "row-left-out", 3),
        ("name,cost,notes\nA,1,\nTotal,1,too low\n", "row-left-out", 3),
        ("```csv\nname,cost\nA,1\n```\n", "row-left-out", 4),
        ("cost,name,type\n1,A,u\n1,Total,1 card\n", "row-left-out", 3),
        ("name,cost\nA,1\nAverage,1\nB,2\n", "row-left-out", 3),
        ("name,cost\nA,1\nB,2\nTotal units,3\nTotal War,9\nC,1\n", "row-left-out", 4),
        ("name,cost,hp\nA,1,1\nSpells,,\nB,1,\n", "doubtful-row", 3),
        ("name,text\nA,\"open\nB,\"shut\"\n", "syntax", 2),
        ("<html><table><tr><td>name", "unknown-format", 1),
        ("<set>\n<card name=\"A\"/>\n</set>", "unknown-format", 1),
        ("%PDF-1.7\nname,cost\nA,1\n", "unknown-format", 1),
        ("cards:\n  - id: 1\n    name:\n      en: A\n", "no-name-column", 1),
        ("name,qty\nA,lots\n", "bad-count", 2),
        ("id,name\n1,A\n1,B\n", "duplicate-id", 3),
        ("name\nA\na\n", "repeated-name", 3),
        ("name,cost\n", "no-cards", 1),
        (" \n", "empty-file", 1),
    ] {
        let faults = cards(text).1;
        assert_eq!((codes(&faults), faults[0].line), (vec![code], line), "{text}");
    }
}

#[test]
fn cards_are_found_in_json_of_any_shape() {
    let (ash, elm) = (json!({ "name": "Ash" }), json!({ "name": "Elm" }));
    for file in [
        json!([ash, elm]),
        json!({ "ash": ash, "elm": elm }),
        json!({ "meta": { "name": "Trees" }, "data": { "results": [ash, elm] } }),
        json!({ "name": "Trees", "version": 2, "cards": [ash, elm] }),
        json!({ "game": { "name": "Woods" }, "set": { "name": "Trees" }, "plants": [ash, elm] }),
        json!({ "early": [ash], "late": { "elm": elm } }),
        json!([{ "name": "Set 1", "cards": [ash] }, { "name": "Set 2", "cards": [elm] }]),
        json!([{ "Title": "Ash" }, { "Title": "Elm" }]),
        json!([{ "name_en": "Ash", "name_de": "Esche" }, { "name_en": "Elm" }]),
        json!({ "Ash": { "cost": 1 }, "Elm": { "cost": 2 } }),
    ] {
        let (read, faults) = cards(file.to_string());
        assert_eq!((read.iter().map(Card::name).collect(), codes(&faults)), (vec!["Ash", "Elm"], vec![]), "{file}");
    }
    assert_eq!(codes(&cards(json!({ "data": { "cards": [ash], "tokens": [elm] } }).to_string()).1), ["list-left-out"]);
    assert_eq!(codes(&cards(json!([ash, 3]).to_string()).1), ["not-a-card"]);
    assert_eq!(codes(&cards(r#"{ "volume": 3 }"#).1), ["unknown-format"]);
}

#[test]
fn every_rule_of_the_ff_format_is_checked() {
    let (read, faults) = cards(FF);
    assert_eq!((read[0].text("rules_text"), codes(&faults)), (Some("1 fire, dull: Light the harbour."), vec![]));
    let breaks = [
        ("70-003H", "70-002R", "duplicate-id", "70-002R"),
        ("7000", "null", "missing-power", "70-001C"),
        (r#""cost": 2, "power": null"#, r#""cost": 2, "power": 1000"#, "unexpected-power", "70-002R"),
        ("\"Light\"", "\"Lite\"", "unknown-element", "70-001C"),
        (r#""cost": 3"#, r#""cost": 11"#, "cost-out-of-range", "70-001C"),
        (r#""cost": 0"#, r#""cost": 0, "power": 1500"#, "power-out-of-range", "70-002R"),
        (r#""cost": { "fire": 1, "dull": true },"#, "", "missing-ability-cost", "70-001C"),
    ];
    let faults = cards(breaks.iter().fold(FF.to_owned(), |text, (old, new, ..)| text.replace(old, new))).1;
    assert_eq!(faults.len(), breaks.len(), "{faults:#?}");
    for (_, _, code, id) in breaks {
        assert!(
            faults
                .iter()
                .any(|found| found.code == code && found.message.contains(id) && found.pointer.starts_with("/cards/")),
            "{code}"
        );
    }
}

#[test]
fn a_file_that_would_fill_the_memory_is_refused() {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive
        .start_file("xl/sharedStrings.xml", zip::write::SimpleFileOptions::default().compression_level(Some(1)))
        .unwrap();
    (0..257).for_each(|_| archive.write_all(&[b' '; 1 << 20]).unwrap());
    assert_eq!(codes(&cards(archive.finish().unwrap().into_inner()).1), ["too-large"]);
    assert_eq!(codes(&cards(format!("[{{}}{}]", ",0".repeat(3_000_000))).1), ["too-large"]);
}

fn game(text: Value, files: &[(&str, &str)]) -> (Vec<Card>, Vec<Diagnostic>) {
    let text = text.to_string();
    let loaded = load(&MemoryFiles::from_iter(files.iter().copied().chain([("game.json", &*text)])), "game.json");
    (
        loaded.tree().map(cards_of).unwrap_or_default(),
        loaded.faults.iter().map(|fault| loaded.sources.locate(fault)).collect(),
    )
}

#[test]
fn in_a_game_each_face_is_a_card() {
    let own = json!([{ "id": "3_back", "attributes": { "power": 6 } }]);
    let (read, faults) =
        game(json!({ "content": { "card_files": ["cards.json"], "cards": own } }), &[("cards.json", ARENA)]);
    assert_eq!(codes(&faults), ["nonstandard-card"], "the token's cost is null");
    let read = as_json(&read);
    assert_eq!(read[0]["attributes"], json!({ "color": ["Green"], "mana_abilities": [":{G}"] }));
    assert_eq!((&read[1]["tokens"], &read[2]["back"], &read[2]["cost"]), (&json!(["4"]), &json!("3_back"), &json!(3)));
    assert_eq!(read[2]["attributes"], json!({ "color": ["Blue", "Green"], "mana_cost": "{2}{U}", "power": 2 }));
    let back = ["name", "type", "cost", "count"].map(|key| &read[4][key]);
    assert_eq!(json!(back), json!(["Moonlit Heron", "Spirit", 5, 0]));
    assert_eq!(read[4]["attributes"], json!({ "color": ["Blue", "Green"], "mana_cost": "{3}{U}{U}", "power": 6 }));
}

#[test]
fn a_game_maps_columns_and_values_and_extends_one_file_with_another() {
    let master = r#"{ "ZZ!-1＋": { "card_no": "ZZ!-1＋", "name": "凧", "name_en": "Kite", "type": "人", "heart": { "pink": 2 }, "pips": [4, 5] } }"#;
    let files = json!([
        { "file": "master.json", "columns": { "title": "name", "pink": "heart.pink" }, "values": { "type": { "人": "member" } } },
        { "file": "notes.json", "extends": true },
    ]);
    let notes = r#"{ "ZZ!-1＋": { "note": "shy" }, "ZZ!-2": { "note": "lost" } }"#;
    let (read, faults) =
        game(json!({ "content": { "card_files": files } }), &[("master.json", master), ("notes.json", notes)]);
    assert_eq!((read.len(), codes(&faults)), (1, vec!["unknown-card"]));
    let values = ["name", "name_localised.en", "type", "title", "pink", "heart_pink", "pips_1", "note"]
        .map(|key| read[0].get(key).unwrap().to_json());
    assert_eq!(json!(values), json!(["凧", "Kite", "member", "凧", 2, 2, 5, "shy"]));
}

#[test]
fn a_game_is_told_of_what_would_be_played_wrongly() {
    let faults_with = |csv: &str| {
        let schema = json!({ "types": [{ "id": "card", "fields": [{ "id": "power" }] }] });
        game(json!({ "schema": schema, "content": { "card_files": ["cards.csv"] } }), &[("cards.csv", csv)]).1
    };
    assert_eq!(codes(&faults_with("name,Powr\nA,1\n")), ["unfilled-field"]);
    let priced = faults_with(&(0..12).fold("id,cost\n".to_owned(), |csv, id| csv + &format!("{id},$3\n")));
    assert!(codes(&priced) == ["bad-cost"; 10] && priced[9].message.contains("nor are 2 more"), "{priced:#?}");
    assert_eq!(codes(&faults_with("name,power\nA,1\nB,2.5\n")), ["bad-number"]);
    assert_eq!(faults_with("id,name\n1,A\n1,B\n")[0].severity, cardwright_format::Severity::Error);
}

/// The first fault's code and hint in a game that deals every card, charges for it and reads its power and element.
fn needs(csv: &str, more: Value) -> (Vec<Card>, String) {
    let play =
        json!({ "id": "play", "from": "hand", "cost_in": "mana", "when": "hand.max_by(it.power).element == 'Fire'" });
    let flow = json!({ "setup": { "do": "create", "cards": "all_cards", "to": "hand" }, "phases": [{ "id": "main", "allowed_actions": [play] }] });
    let mut text = json!({ "flow": flow, "content": { "card_files": ["cards.csv"] } });
    text.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let (cards, faults) = game(text, &[("cards.csv", csv)]);
    (
        cards,
        faults
            .first()
            .map(|found| format!("{}: {}", found.code, found.hint.as_deref().unwrap_or("")))
            .unwrap_or_default(),
    )
}

#[test]
fn a_file_must_be_seen_to_supply_what_its_game_needs() {
    let logic = json!({ "card_logic": { "patterns": { "ability": [{ "text": "Rest.", "ability": "on_play" }] } } });
    let swift = json!({ "schema": { "behaviours": [{ "id": "Swift" }] } });
    let power = json!({ "schema": { "types": [{ "id": "unit", "fields": [{ "id": "power" }] }] } });
    for (csv, more, code, remedy) in [
        ("Name,Size,Energy\nA,1,2\n", &json!({}), "unread-column", r#"{ "cost": "Energy" }"#),
        ("Name\nA\n", &json!({}), "missing-column", "Cost"),
        ("Name,Cost,Amount\nA,1,4\n", &json!({}), "unread-column", r#"{ "count": "Amount" }"#),
        ("Name,Cost,Size\nA,1,1\nB,,1\nC,-,1\n", &json!({}), "empty-cost", ""),
        ("Name,Type,Cost\nA,unit,1\nB,land,\n", &json!({}), "", ""),
        ("Name,Cost,When Played\nA,1,Draw two cards\n", &logic, "unread-column", r#"{ "rules_text": "When Played" }"#),
        ("Name,Cost,Text,Death\nA,1,Rest.,Draw a card.\n", &logic, "unread-column", r#"{ "text_2": "Death" }"#),
        ("Name,Cost,Text,Flavour,Set\nA,1,Rest.,It was dark.,Rise of the Imps\n", &logic, "", ""),
        ("Name,Cost,Keywords\nA,1,swift\n", &swift, "unread-column", r#"{ "behaviours": "Keywords" }"#),
        ("Name,Cost,Pwr\nA,1,3\n", &power, "unread-column", r#"{ "power": "Pwr" }"#),
        ("Name,Cost,Power\nA,1,3\nB,1,2\nC,1,*\n", &json!({}), "bad-number", "values"),
        ("Name,Cost,Power\nA,1,1.250\nB,1,2\n", &json!({}), "bad-number", "digits alone"),
        ("Name,Cost,Power\nA,1,9\nB,1,10\nC,1,J\n", &json!({}), "mixed-field", ""),
        ("Name,Cost,Rating\nA,1,1.5\nB,1,2\n", &json!({}), "", ""),
    ] {
        let found = needs(csv, more.clone()).1;
        assert!(found.split(':').next() == Some(code) && found.contains(remedy), "{csv}: {found}");
    }
    let mut mapped = logic.clone();
    mapped["content"] =
        json!({ "card_files": [{ "file": "cards.csv", "columns": { "text_2": "Death" }, "ignore": ["Why"] }] });
    let (read, fault) = needs("Name,Cost,Text,Death,Why\nA,1,Rest.,Rest.,It is weak.\n", mapped);
    assert_eq!((read[0].text("rules_text"), read[0].get("why").is_none(), &*fault), (Some("Rest.\nRest."), true, ""));
}

#[test]
fn a_symbol_has_one_spelling() {
    let elements =
        |csv: &str| Value::from_iter(needs(csv, json!({})).0.iter().map(|card| card.get("element").unwrap().to_json()));
    assert_eq!(
        elements("Name,Cost,Element\nA,1,fire\nB,1,FIRE\nC,1,Ice\nD,1,ice\n"),
        json!(["Fire", "Fire", "Ice", "Ice"])
    );
    assert_eq!(elements("Name,Cost,Element\nA,1,fire\nB,1,\"Fire, Ice\"\n"), json!([["Fire"], ["Fire", "Ice"]]));
}

const POOL: &str =
    "id,name,type\nA-1,Ash,tree\nA-2,Elm // Oak,tree\n1764,7 Pines,wood\nB-1＋,X Wing,bird\nA-3,Ash,tree\n";

fn decks(text: impl AsRef<[u8]>, catalog: &Catalog<'_>) -> (Vec<DeckList>, Vec<Diagnostic>) {
    reading(text, |document, report| read_decks(document, Some(catalog), report).unwrap_or_default())
}

#[test]
fn a_deck_list_reads_the_same_in_every_form() {
    let pool = cards(POOL).0;
    let catalog = Catalog::new(&pool);
    for text in [
        "4 Elm // Oak\n3 7 Pines\n2 X Wing\n\nSideboard\n1 A-1\n",
        "A-2 x 4\n1764 x 3\nB-1＋ ×2\nSB: 1 A-1",
        "4 x A-2 \n3x 1764\n2 x b-1+\n// Sideboard\nA-1 x1\n",
        "About\nName Woods\n\nCompanion\n1 A-1\n\nDeck\n4 Elm (TRE) 12\n3 7 Pines (TRE) 9 *F*\n2 X Wing [TRE:3]\n\nSideboard\n1 Ash (A-1)\n",
        "// NAME: Woods\nCOMMANDER: 2 X Wing [foil]\n# shade\nTrees (7)\n4 Elm # the best\n2 1764\n7 Pines\nSIDEBOARD:\nTrees:\n1 A-1\n",
        "[metadata]\nName=Woods\nDeck Type=constructed\n[Main]\n4 Elm / Oak|TRE|1\n3 7 Pines|TRE\n2 X-Wing\n[Sideboard]\n1 A-1\n",
        "****** List ******\n##Trees - 7\n* 4 Elm TRE 12\n* 3 7 Pines TRE 9 PH\n##Birds - 2\n* 1 X Wing XYBird 3\n* 1 X Wing 3\nTotal Cards - 9\nSB: 1 A-1",
        "4x Elm (tre) 1 [Tree]\n3x 7 Pines (tre) 2\n2x X Wing (tre) 3 *F*\n1x A-1 (tre) 4 [Sideboard]\n9x A-3 (tre) 5 [Ideas{noDeck}]\n",
        "// Woods\n\nA-2 Elm 4\n1764 x 3\nB-1＋ X Wing 2\nSideboard\nA-1 Ash 1\n",
        "Leader: X Wing\n4x Elm ••\n3x 7 Pines ●●●●● ●\n1x X Wing\n\n8 points spent (max 15)\n9 cards\nSB: 1 A-1",
        "### Woods\n# Class: Druid\n#\n# 4x (2) Elm\n#   1x (1) A-1\n# 3x (10) 7 Pines\n# (1) X Wing\n# (1) X Wing\n#\nV29vZHMgV29vZHMgV29vZHMgV29vZHMgV29vZHM=\n# Copy it\n",
        r#"{ "name": "Woods", "slots": { "A-2": 4, "1764": 3, "X Wing": 2 }, "sideSlots": { "A-1": 1 } }"#,
        "Qty,ID,Board\n4,A-2,main\n3,1764,\n2,B-1＋,\n1,A-1,side\n",
        r#"<?xml version="1.0"?><Deck><Cards Quantity="4" Name="Elm"/><Cards Quantity="3" Name="7 Pines"/><Cards Quantity="2" Name="X Wing"/><Cards Quantity="1" Sideboard="true" Name="A-1"/></Deck>"#,
        r#"{ "main": { "A-2": 4, "1764": 3, "X Wing": 2 }, "sideboard": ["A-1"] }"#,
        r#"{ "cards": [{ "quantity": 4, "card": { "serial_number": "A-2" } }, { "count": 3, "id": 1764 }, "B-1＋", "B-1＋"], "side": [{ "id": "A-1" }] }"#,
    ] {
        let (read, faults) = decks(text, &catalog);
        let mut unknown = Vec::new();
        let mut copies: Vec<_> =
            catalog.resolve(&read[0], &mut unknown).main.into_iter().map(|(id, count)| (id.value, count)).collect();
        copies.sort();
        assert_eq!(json!(copies), json!([["1764", 3], ["A-2", 4], ["B-1＋", 2]]), "{text}");
        assert_eq!(
            (read[0].size(), read[0].sideboard_size(), codes(&faults), unknown),
            (9, 1, vec![], vec![]),
            "{text}"
        );
    }
}

#[test]
fn what_a_deck_list_leaves_open_is_said() {
    let pool = cards(POOL).0;
    for (text, size, code) in [
        ("40 A-1\n\n3 A-2\n", 40, Some("assumed-sideboard")),
        ("20 A-1\n\n20 A-2\n\n3 A-3\n", 43, None),
        ("Creatures\n4 A-1\n", 4, Some("assumed-heading")),
        ("4 A-1\n-2 A-2\n", 4, Some("bad-count")),
        ("4 A-1\n99999999999 A-2\n", 4, Some("bad-count")),
        ("4 A-1\n// Sideboard cards\n2 A-2\nMaybe:\n1 A-3\nTokens:\n1 A-3\n", 4, None),
        ("Sideboard\n2 A-2\n\nTrees (4)\n4 A-1\n", 4, None),
        ("4 A-1\nSideboard\n2 A-2\n\nBirds (1)\n1 X Wing\n", 4, Some("assumed-sideboard")),
        ("Name,Set,Number\nX Wing,TRE,12\n", 1, None),
        ("Name,Number\nX Wing,12\n", 12, Some("assumed-count")),
        ("X Wing (TRE) 187\n", 1, None),
        (r#"["Made at https://example.org", "A-1", "A-1"]"#, 2, None),
        ("// nothing\n", 0, Some("empty-deck")),
    ] {
        let (read, faults) = decks(text, &Catalog::new(&pool));
        assert_eq!((read[0].size(), codes(&faults)), (size, Vec::from_iter(code)), "{text}");
    }
    let (read, faults) = decks("V29vZHMgV29vZHMgV29vZHMgV29vZHMgV29vZHM=\n", &Catalog::new(&pool));
    assert_eq!((read[0].size(), codes(&faults)[0]), (0, "unknown-format"));
}

#[test]
fn a_line_finds_its_printing_and_drops_no_doubtful_suffix_unsaid() {
    let pool = cards(
        "id,name,set,number,hue\na,Ash,OLD,1,red\nb,Ash,NEW,7,red\nc,Ash,NEW,8,blue\nd,Ælder Jötun,NEW,9,\ne,Water Energy,NEW,10,\n",
    )
    .0;
    let catalog = Catalog::new(&pool);
    for (line, id, code) in [
        ("1 Ash (NEW) 8", "c", None),
        ("1 Ash (blue)", "c", None),
        ("1 Ash|old", "a", None),
        ("1 [NEW:007] Ash", "b", None),
        ("Name,Count,Edition,Collector Number\nAsh,1,NEW,8", "c", None),
        ("1 Ash (NEW)", "b", Some("ambiguous-card")),
        ("1 aelder jotun", "d", None),
        ("1 Basic {W} Energy NEW 10", "e", None),
        ("1 Water Energy (Elite)", "e", Some("dropped-suffix")),
        ("1 Water Energy MK 2", "e", Some("dropped-suffix")),
    ] {
        let mut faults = Vec::new();
        let found = catalog.resolve(&decks(line, &catalog).0[0], &mut faults).into_ids();
        assert_eq!((found, faults.first().map(|fault| fault.code)), (vec![id.to_owned()], code), "{line}");
    }
}

#[test]
fn deck_rules_count_by_field_and_by_part() {
    let pool = cards(POOL).0;
    let catalog = Catalog::new(&pool);
    let broken = |rules: Value, text: &str| {
        let rules: DeckRules =
            decode(&read_json("", rules.to_string().as_bytes()).0.unwrap(), &mut Vec::new()).unwrap();
        let mut faults = Vec::new();
        catalog.check(&decks(text, &catalog).0[0], &rules, &mut faults);
        faults.iter().map(|fault| fault.code).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(broken(json!({ "max_copies": 3 }), "2 A-1\n2 A-3"), "");
    assert_eq!(broken(json!({ "max_copies": 3, "copies_by": "name" }), "2 A-1\n2 A-3"), "too-many-copies");
    assert_eq!(broken(json!({ "max_copies": 3 }), "2 A-1\nSideboard\n2 A-1"), "too-many-copies");
    assert_eq!(broken(json!({}), "1 Ash"), "ambiguous-card");
    let parts = json!([{ "of": "bird", "max_copies": 9, "min_cards": 5, "extra": true }, { "of": "sideboard", "max_cards": 1 }]);
    let rules = json!({ "max_cards": 2, "max_copies": 2, "parts": parts });
    assert_eq!(broken(rules.clone(), "2 A-1\n9 X Wing\nSideboard\n1 A-2"), "");
    assert_eq!(broken(rules, "2 A-1\n4 X Wing\nSideboard\n2 A-2"), "deck-size deck-size");
    assert_eq!(broken(json!({ "legality": "OLD" }), "1 A-1"), "illegal-card");
    assert_eq!(broken(json!({ "legality": "OLD", "ban_list": true }), "1 A-1"), "");
}

#[test]
fn no_damaged_file_causes_a_panic() {
    assert_eq!(codes(&decks("<a>".repeat(50_000) + &"</a>".repeat(50_000), &Catalog::new(&[])).1), ["syntax"]);
    const SCRAPS: [&str; 16] =
        ["\"", "\n", ",", " ", "{", "]", "é", "×", "x", "4", ":", "(", "<", "\0", "null", "\u{3000}"];
    let list = "// NAME: é\nTrees (3):\n4 x Elm (TRE) 1\nSB: 1 Ash\nB-1＋ x 2\n";
    let xml = "<deck><zone name=\"side\"><card number=\"2\" name=\"Ash\"/></zone></deck>";
    let samples =
        [FF, ARENA, POOL, list, xml, include_str!("../../../tests/cards/arena/decks.json")].map(str::as_bytes);
    let (pool, mut seed, mut readable) = (cards(POOL).0, 1_u64, 0);
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % bound
    };
    for sample in samples
        .into_iter()
        .chain([
            WORKBOOK,
            include_bytes!("../../../tests/cards/designer.xls"),
            include_bytes!("../../../tests/cards/designer.ods"),
        ])
        .cycle()
        .take(2100)
    {
        let mut bytes = sample.to_vec();
        for _ in 0..=below(3) {
            let at = below(bytes.len());
            bytes.splice(at..(at + below(4)).min(bytes.len()), SCRAPS[below(SCRAPS.len())].bytes());
        }
        let catalog = Catalog::new(&pool);
        decks(&bytes, &catalog)
            .0
            .iter()
            .for_each(|deck| drop(catalog.check(deck, &DeckRules::default(), &mut Vec::new())));
        let (read, faults) = cards(&bytes);
        assert!(!read.is_empty() || !faults.is_empty(), "{}", String::from_utf8_lossy(&bytes));
        readable += usize::from(!read.is_empty());
    }
    assert!(readable > 300, "{readable}");
}
