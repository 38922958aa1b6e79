//! Every source of chance is fair, also among copies of a card, and a record of it gives the same game.

use crate::*;
use cardwright_compiler::compile;
use cardwright_engine::{Outcome, Scalar, Viewer};

const GAMES: u64 = 900;

/// Each of three players has a copy of `a`, and the effects put a number from 0 to 2 in the pot.
fn drawing(effects: Value) -> impl Fn(Chance) -> Result<(i64, Vec<Outcome>), Failure> {
    let mut setup = vec![json!({ "do": "create", "for": "players", "cards": "a", "to": "table" })];
    setup.extend(effects.as_array().unwrap().iter().cloned());
    let game = json!({ "briefing": { "player_count_min": 3 }, "flow": { "setup": setup },
                       "topology": { "zones": [{ "id": "bag", "ordering": "random" }] } });
    let program = compile(&loaded(game), &Settings::default()).unwrap();
    move |chance| {
        let mut world = World::new(chance.recording());
        let view = State::start(&program, &[], true, &mut world)?.view(Viewer::Omniscient, "en");
        let pot = view.trackers.iter().find(|tracker| tracker.id == "pot").unwrap();
        Ok((pot.number.unwrap(), world.chance.recorded().to_vec()))
    }
}

fn pot(value: &str) -> Value {
    json!({ "do": "set_tracker", "tracker": "pot", "to": value })
}

fn by_chance(from: &str) -> Value {
    json!({ "do": "choose", "as": "drawn", "from": from, "by": "chance" })
}

#[test]
fn every_source_of_chance_is_uniform_and_replays() {
    let gather = |to: &str| json!({ "do": "move", "cards": "every(table)", "to": to });
    let shuffle = json!({ "do": "shuffle", "target": "deck" });
    let copies = json!({ "do": "create", "cards": "b", "count": 3, "to": "deck", "as": "made" });
    let options = Vec::from_iter(["0", "1", "2"].map(|n| json!({ "id": format!("o{n}"), "effect": pot(n) })));
    for effects in [
        json!([by_chance("every(table)"), pot("drawn.owner.seat")]),
        json!([and(by_chance("every(table)"), "count", json!(2)), pot("3 - drawn.sum(it.owner.seat)")]),
        json!([by_chance("players"), pot("drawn.seat")]),
        json!([by_chance("0..=2"), pot("drawn")]),
        json!([{ "do": "choose_one", "by": "chance", "options": options }]),
        json!([{ "do": "script", "code": "set_tracker(`pot`, random(0, 2));" }]),
        json!([gather("deck"), shuffle, pot("deck.top.owner.seat")]),
        json!([gather("bag"), pot("bag.top.owner.seat")]),
        json!([copies, shuffle, pot("deck.index_of(made.first)")]),
        json!([copies, by_chance("deck"), pot("deck.index_of(drawn)")]),
    ] {
        let (draw, mut counts) = (drawing(effects.clone()), [0; 3]);
        for seed in 0..GAMES {
            let (drawn, outcomes) = draw(Chance::seeded(seed)).unwrap();
            counts[drawn as usize] += 1;
            assert_eq!(draw(Chance::seeded(seed + 1).scripted(outcomes.clone())), Ok((drawn, outcomes)), "{effects}");
        }
        // Four standard deviations either side of 300.
        assert!(counts.iter().all(|count| (243..=357).contains(count)), "{counts:?} from {effects}");
    }
}

#[test]
fn a_record_names_a_copy_by_its_number() {
    let draw = drawing(json!([by_chance("every(table)"), pot("drawn.owner.seat")]));
    let named = |name: &str| draw(Chance::seeded(0).scripted(vec![Outcome::Value(Scalar::Text(name.into()))]));
    assert_eq!(["a", "a#1", "a#2", "a#3"].map(|name| named(name).unwrap().0), [0, 0, 1, 2]);
    assert_eq!(named("a#4").unwrap_err().code, "bad-chance");

    let draw = drawing(json!([{ "do": "move", "cards": "every(table)", "to": "bag" }, pot("bag.top.owner.seat")]));
    let named =
        |names: [&str; 3]| draw(Chance::seeded(0).scripted(vec![Outcome::Shuffle(names.map(String::from).into())]));
    let top = |names| named(names).unwrap().0;
    assert_eq!([top(["a", "a", "a"]), top(["a", "a#1", "a"])], [top(["a#1", "a#2", "a#3"]), top(["a#2", "a", "a"])]);
    assert_ne!(top(["a", "a", "a"]), top(["a#2", "a", "a"]));
    assert_eq!(named(["a#2", "a#2", "a"]).unwrap_err().code, "bad-chance");
}

#[test]
fn copies_that_are_alike_need_no_numbers() {
    let draw = drawing(json!([{ "do": "create", "cards": "b", "count": 3, "to": "bag" }]));
    assert!((0..20).all(|seed| draw(Chance::seeded(seed)).unwrap().1 == [Outcome::Shuffle(vec!["b".into(); 3])]));
}
