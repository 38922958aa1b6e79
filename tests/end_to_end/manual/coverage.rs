//! The reference is complete: it has each key of the schema, and each verb, function, script call and entry of a catalog.

use super::checks::parse_json;
use super::page::{Page, Row, Section};
use super::{assert_none, assert_one};
use crate::end_to_end::support::ROOT;
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;

/// The sections in which each part of the schema is described. A key counts only there, since many parts share words.
const HOMES: &[(&str, &str)] = &[
    ("format#the-files-shape", "Game Economy Topology Content Bots"),
    ("expressions#expressions", "Expression"),
    ("balance#your-own-measures", "Measure"),
    ("format#briefing", "Briefing Mechanic PlayerMode"),
    ("format#params", "Param"),
    ("format#schema", "Schema CardType Field Subtype Behaviour ValueType"),
    ("format#cards-and-decks", "Card Deck"),
    ("format#trackers", "Tracker Role Regeneration ValueType"),
    ("format#zones", "Zone ZoneDisplay ZoneOwner Visibility Access Ordering AutoTrackerEffect Grid"),
    ("flow#flow", "Flow Cycle TurnOrder InterruptRules ReplacementOrder TriggerOrder EndlessLoop LengthCap Invariant"),
    ("flow#phases", "Phase Repeat"),
    ("format#includes-and-merging", "Phase"),
    ("flow#actions", "Action Face Limit Period"),
    ("flow#picks", "Pick"),
    ("flow#endings", "Condition Target Comparator Check"),
    ("effects#keys-of-every-effect", "Effect"),
    ("effects#moving-cards", "Position"),
    ("effects#trackers", "TrackerChange"),
    ("effects#choices", "EffectOption"),
    ("effects#polls", "PollOption"),
    ("effects#lasting-effects", "Duration"),
    ("effects#named-effects", "NamedEffect EffectParam ValueType"),
    ("rules#abilities", "AbilityRule"),
    ("rules#rules", "Rule"),
    ("rules#events", "Rule"),
    ("rules#triggers", "Rule"),
    ("rules#replacements", "Rule"),
    ("rules#modifiers", "Rule"),
    ("rules#actions-of-cards", "Rule"),
    ("rules#reactions", "Rule"),
    ("costs#costs-and-mana", "Cost"),
    ("costs#mana", "Mana ManaSource"),
    ("cards#in-a-game", "CardFile"),
    ("cards#deck-rules", "DeckRules DeckPart"),
    ("card-text#a-first-example", "CardLogic NotUnderstood"),
    (
        "table#display-hints",
        "Display Look CardLook FieldLook SymbolLook TrackerLook TrackerStyle ZoneLook Layout ActionLook",
    ),
];

/// The keys that recur, and are described once, in these sections.
const RECURRING: [(&str, &str); 2] = [
    ("format#the-files-shape", "id name description $schema $comment"),
    ("format#includes-and-merging", "remove replaces prepend append"),
];

/// The parts of the schema that hold a game's rules, with those of their keys that say nothing about play. Each other
/// key needs an example with card text.
const RULES_OF_PLAY: &[(&str, &str)] = &[
    ("Tracker", "show log per_player"),
    ("Zone", "type"),
    ("Flow", ""),
    ("Phase", "automatic"),
    ("Action", ""),
    ("Pick", ""),
    ("Limit", ""),
    ("Cost", ""),
    ("Condition", ""),
    ("Rule", ""),
    ("AbilityRule", ""),
];

struct Manual(Vec<Page>);

impl Manual {
    fn read() -> Manual {
        Manual(Page::all())
    }

    /// The manual with some text taken out of one page.
    fn without(name: &str, text: &str) -> Manual {
        let path = format!("docs/{name}.md");
        let whole = fs::read_to_string(format!("{ROOT}/{path}")).unwrap();
        assert!(whole.contains(text), "{path} has no {text}");
        let others = Page::all().into_iter().filter(|page| page.path != path);
        Manual(others.chain([Page::parse(&path, &whole.replace(text, ""))]).collect())
    }

    fn page(&self, name: &str) -> &Page {
        self.0.iter().find(|page| page.name() == name).unwrap()
    }

    fn section(&self, place: &str) -> Option<&Section> {
        let (page, anchor) = place.split_once('#').unwrap();
        self.page(page).section(anchor)
    }

    /// The words in backticks in a section, apart from its examples.
    fn words(&self, place: &str) -> BTreeSet<&str> {
        let section = self.section(place).into_iter();
        words(section.flat_map(|section| section.code.iter().chain(section.rows.iter().flat_map(Row::code))))
    }

    /// All the examples that have card text.
    fn worded_examples(&self) -> String {
        let examples = self.0.iter().flat_map(Page::blocks).flat_map(|block| block.examples());
        examples.filter(|example| example.starts_with("// \"")).collect()
    }

    fn missing_keys(&self) -> Vec<String> {
        let mut faults = Vec::new();
        let examples = self.worded_examples();
        let is_among = |list: &str, word: &str| list.split(' ').any(|member| member == word);
        for (part, shape) in schema_parts().iter().filter(|(part, _)| part != "Verb") {
            let homes: Vec<_> = HOMES.iter().filter(|(_, parts)| is_among(parts, part)).map(|home| home.0).collect();
            let exempt = RULES_OF_PLAY.iter().find(|rules| rules.0 == part).map(|rules| rules.1);
            for key in keys_and_values(shape) {
                let recurring = RECURRING.iter().find(|(_, keys)| is_among(keys, key));
                let places = recurring.map_or(homes.clone(), |recurring| vec![recurring.0]);
                if !places.iter().any(|place| self.words(place).contains(key)) {
                    faults.push(format!("`{key}` of {part} is not described in {places:?}"));
                }
                let needs_example = recurring.is_none() && exempt.is_some_and(|exempt| !is_among(exempt, key));
                if needs_example && !examples.contains(&format!("\"{key}\":")) {
                    faults.push(format!("`{key}` of {part} has no example with card text"));
                }
            }
        }
        faults
    }

    fn missing_verbs(&self) -> Vec<String> {
        let (mut faults, examples, parts) = (Vec::new(), self.worded_examples(), schema_parts());
        let shared = self.words("effects#keys-of-every-effect");
        let shapes = &parts.iter().find(|(part, _)| part == "Effect").unwrap().1["allOf"];
        for verb in cardwright_format::definition::Verb::names() {
            let is_its = |row: &&Row| row.cell("Verb").is_some_and(|cell| cell.code.iter().any(|name| name == verb));
            let mut sections = self.page("effects").sections.iter();
            let Some((section, row)) = sections.find_map(|section| Some((section, section.rows.iter().find(is_its)?)))
            else {
                faults.push(format!("the verb `{verb}` has no row in effects.md"));
                continue;
            };
            let is_for_it = |shape: &&Value| shape["if"]["anyOf"][0]["properties"]["do"]["const"] == *verb;
            let shape = &shapes.as_array().unwrap().iter().find(is_for_it).unwrap()["then"];
            let described = words(row.code().chain(&section.code));
            let missing =
                keys_and_values(shape).into_iter().filter(|key| !described.contains(key) && !shared.contains(key));
            faults.extend(missing.map(|key| format!("the key `{key}` of the verb `{verb}` is not described")));
            if !examples.contains(&format!("\"do\": \"{verb}\"")) {
                faults.push(format!("the verb `{verb}` has no example with card text"));
            }
        }
        faults
    }

    fn missing_functions(&self) -> Vec<String> {
        let page = self.page("expressions");
        let rows: Vec<_> = page.rows().filter(|row| row.cell("Value").is_some()).collect();
        let mut described = words(rows.iter().flat_map(|row| &row.0[0].code));
        let mut shown = words(rows.iter().flat_map(|row| &row.cell("Expression").unwrap().code));
        // These have no value in a still position, so their examples are rules and records.
        for (name, place) in [
            ("was", "stack#cards-that-have-moved"),
            ("this_turn", "stack#cards-that-have-moved"),
            ("knows", "records#the-keys-of-a-step"),
        ] {
            described.extend(self.words(place).get(name));
            let mut blocks = self.page(place.split_once('#').unwrap().0).blocks();
            shown.extend(blocks.any(|block| split(&block.text).any(|word| word == name)).then_some(name));
        }
        let names = BTreeSet::from_iter(cardwright_compiler::built_in_names());
        let missing = names.into_iter().filter(|name| !described.contains(name) || !shown.contains(name));
        missing.map(|name| format!("`{name}` needs a row and an example in expressions.md")).collect()
    }

    fn missing_script_calls(&self) -> Vec<String> {
        let core = catalog("core");
        let signature = |call: &Value| {
            (call["id"].as_str().unwrap().replace("script:", ""), call["params"].as_object().unwrap().len())
        };
        let calls = core["schema"]["effects"].as_array().unwrap().iter().map(signature);
        let is_described = |(name, params): &(String, usize)| {
            self.page("scripts").rows().any(|row| {
                let (call, script) = (&row.0[0].text, row.cell("Script").map_or("", |cell| &cell.text));
                let opening = format!("{name}(");
                call.starts_with(&opening) && call.split(',').count() == *params && script.contains(&opening)
            })
        };
        let missing = calls.chain([("print".to_owned(), 1)]).filter(|call| !is_described(call));
        missing.map(|(name, params)| format!("`{name}` needs a row in scripts.md, with {params} parameters")).collect()
    }

    fn missing_catalog_entries(&self) -> Vec<String> {
        let files = fs::read_dir(format!("{ROOT}/crates/format/catalogs")).unwrap();
        let names = files.map(|file| file.unwrap().path().file_stem().unwrap().display().to_string());
        let mut faults = Vec::new();
        for name in names.filter(|name| name != "core") {
            let catalog = catalog(&name);
            let places = [format!("catalogs#{name}"), format!("catalogs#std{name}")];
            let described: BTreeSet<_> = places.iter().flat_map(|place| self.words(place)).collect();
            let maps = ["defs", "params", "tables"].iter().filter_map(|key| catalog[key].as_object());
            let mut entries: Vec<&str> = maps.flat_map(|map| map.keys().map(String::as_str)).collect();
            collect_ids(&catalog, &mut entries);
            let missing = BTreeSet::from_iter(entries).into_iter();
            let missing = missing.filter(|entry| !split(entry).all(|word| described.contains(word)));
            faults.extend(missing.map(|entry| format!("`{entry}` of the catalog {name} is not in catalogs.md")));
        }
        faults
    }
}

fn split(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// Each piece of code, whole and word by word.
fn words<'a>(code: impl Iterator<Item = &'a String>) -> BTreeSet<&'a str> {
    code.flat_map(|code| split(code).chain([code.as_str()])).collect()
}

/// The schema's named parts, and its top as "Game". Another test keeps this file equal to what the program prints.
fn schema_parts() -> Vec<(String, Value)> {
    let mut top = parse_json(&fs::read_to_string(format!("{ROOT}/schema/game.schema.json")).unwrap()).unwrap();
    let Value::Object(parts) = top["$defs"].take() else { panic!("the schema has no $defs") };
    parts.into_iter().chain([("Game".to_owned(), top)]).collect()
}

/// The keys of an object's schema, or the values of an enumeration's.
fn keys_and_values(shape: &Value) -> Vec<&str> {
    let keys = shape["properties"].as_object().into_iter().flat_map(|keys| keys.keys().map(String::as_str));
    keys.chain(shape["enum"].as_array().into_iter().flatten().filter_map(Value::as_str)).collect()
}

fn catalog(name: &str) -> Value {
    parse_json(&fs::read_to_string(format!("{ROOT}/crates/format/catalogs/{name}.json")).unwrap()).unwrap()
}

fn collect_ids<'a>(value: &'a Value, ids: &mut Vec<&'a str>) {
    ids.extend(value["id"].as_str());
    let members =
        value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|map| map.values()));
    members.for_each(|member| collect_ids(member, ids));
}

#[test]
fn the_reference_has_every_key() {
    assert_none(&Manual::read().missing_keys());
    assert_one(&Manual::without("flow", "| `skip` |").missing_keys(), "`skip` of Phase is not described");
    assert_one(&Manual::without("format", "`queue`").missing_keys(), "`queue` of Ordering");
    assert_one(&Manual::without("rules", "\"multiply\":").missing_keys(), "`multiply` of Rule has no example");
}

#[test]
fn the_reference_has_every_verb() {
    assert_none(&Manual::read().missing_verbs());
    assert_one(&Manual::without("effects", "`swap`").missing_verbs(), "`swap` has no row");
    assert_one(&Manual::without("effects", "`with`").missing_verbs(), "`with` of the verb `swap`");
    assert_one(&Manual::without("effects", "\"do\": \"swap\"").missing_verbs(), "`swap` has no example");
}

#[test]
fn the_reference_has_every_function() {
    assert_none(&Manual::read().missing_functions());
    assert_one(&Manual::without("expressions", "`newest`").missing_functions(), "`newest`");
    assert_one(&Manual::without("expressions", "pile.newest").missing_functions(), "`newest`");
}

#[test]
fn the_reference_has_every_script_call() {
    assert_none(&Manual::read().missing_script_calls());
    assert_one(&Manual::without("scripts", "`random(least, most)`").missing_script_calls(), "`random`");
}

#[test]
fn the_reference_has_every_entry_of_a_catalog() {
    assert_none(&Manual::read().missing_catalog_entries());
    assert_one(&Manual::without("catalogs", "`most_bets`").missing_catalog_entries(), "`most_bets`");
}
