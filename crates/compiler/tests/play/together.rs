//! What happens together does not depend on the order of cards or seats.

use crate::*;
use cardwright_engine::{Rng, Viewer};

fn gain(by: Value) -> Value {
    json!({ "do": "increment_tracker", "tracker": "gold", "by": by })
}

/// Cards whose rules are about one another. Each has a power of 1, and dies when its marks reach that.
fn menagerie() -> Vec<(&'static str, Value)> {
    let dies = "event.from != none && event.from.id == 'table' && event.to.id == 'pile'";
    let others = "table.without([self])";
    vec![
        ("plain", json!([])),
        ("mourner", json!([{ "in": "table", "on": "move", "when": dies, "effect": gain(json!(1)) }])),
        (
            "tomb",
            json!([{ "in": "table", "on": "move", "when": format!("{dies} && table.len < 2"), "effect": gain(json!("7 * event.was.power")) }]),
        ),
        ("vulture", json!([{ "in": "table", "on": "destroy", "effect": gain(json!(100)) }])),
        ("captain", json!([{ "in": "table", "modify": "power", "of": others, "add": 1 }])),
        ("crowd", json!([{ "in": "table", "modify": "power", "add": "table.len / 3" }])),
        ("martyr", json!([{ "in": "table", "on": "leaves", "effect": gain(json!("1000 * event.was.power")) }])),
        (
            "warden",
            json!([{ "in": "table", "instead_of": "move", "when": format!("{dies} && event.card.id == 'plain'"), "change": { "to": "hand" } }]),
        ),
        ("hexer", json!([{ "in": "table", "modify": "behaviours", "of": others, "add": "Cursed" }])),
        (
            "bomb",
            json!([{ "in": "table", "on_state": "self.marks >= 2", "effect": gain(json!("10000 * self.power")) }]),
        ),
    ]
}

fn battlefield(tables: &[Vec<&str>; 2], effect: &Value) -> Value {
    let card = |(id, rules)| json!({ "id": id, "type": "thing", "attributes": { "power": 1 }, "rules": rules });
    let curse = json!({ "in": "table", "on": "leaves", "effect": gain(json!(100_000)) });
    let destroy = json!({ "id": "destroy", "params": { "target": { "type": "card" } },
                          "effect": { "do": "move", "cards": "target", "to": "pile" } });
    let setup =
        [0, 1].map(|seat| json!({ "do": "create", "cards": tables[seat], "to": format!("seat({seat}).table") }));
    let mut game = and(going(effect.clone()), "flow.setup", json!(setup));
    game["content"] = json!({ "cards": Vec::from_iter(menagerie().into_iter().map(card)) });
    game["schema"] = json!({ "behaviours": [{ "id": "Cursed", "rules": [curse] }], "effects": [destroy] });
    game["rules"] = json!([{ "in": "table", "on_state": "self.marks >= self.power", "effect": { "do": "destroy", "target": "self" } }]);
    game
}

fn wipe() -> Value {
    json!({ "do": "move", "cards": "every(table)", "to": "pile" })
}

fn wound(by: usize) -> Value {
    json!({ "do": "increment_tracker", "tracker": "marks", "of": "every(table)", "by": by })
}

#[test]
fn reordering_a_battlefield_changes_no_outcome() {
    let (mut rng, ids) = (Rng::new(14, 0), Vec::from_iter(menagerie().into_iter().map(|card| card.0)));
    for round in 0..40 {
        let effect = [wipe(), wound(1), wound(2), wound(9)][round % 4].clone();
        let mut tables = [(); 2].map(|()| Vec::from_iter((0..2 + rng.below(5)).map(|_| ids[rng.below(ids.len())])));
        let outcome = |tables: &[Vec<&str>; 2]| {
            let view = play(battlefield(tables, &effect), &["0 go"]).view(Viewer::Omniscient, "en");
            let sorted = |zone: &cardwright_engine::ZoneView| {
                let mut ids = Vec::from_iter(zone.cards.iter().map(|card| card.id.clone()));
                ids.sort();
                ids
            };
            (Vec::from_iter(view.zones.iter().map(sorted)), view.trackers)
        };
        let first = outcome(&tables);
        for table in &mut tables {
            let turn = rng.below(table.len());
            table[1..].rotate_left(turn.saturating_sub(1));
            table.reverse();
        }
        assert_eq!(outcome(&tables), first, "{effect} on {tables:?}");
    }
}

#[test]
fn cards_that_leave_together_see_each_other_as_they_were() {
    for (table, by_move, by_wounds) in [
        (vec!["mourner", "plain", "plain"], 3, 3),
        (vec!["captain", "martyr"], 2000, 2000),
        (vec!["hexer", "plain"], 100_000, 100_000),
        (vec!["vulture", "plain", "vulture"], 0, 400),
        (vec!["captain", "bomb"], 0, 20_000),
    ] {
        for (effect, gold) in [(wipe(), by_move), (wound(9), by_wounds)] {
            let expected = format!("? gold == {gold} && table.is_empty");
            play(battlefield(&[table.clone(), vec![]], &effect), &["0 go", &expected]);
        }
    }
}

#[test]
fn a_replacement_covers_the_cards_that_leave_with_its_own() {
    for effect in [wipe(), wound(1)] {
        play(battlefield(&[vec!["warden", "plain"], vec![]], &effect), &["0 go", "? hand.len == 1 && pile.len == 1"]);
    }
}

#[test]
fn cards_that_enter_together_see_each_other() {
    let greet = json!([{ "in": "table", "on": "move", "when": "event.to == table", "effect": gain(json!(1)) }]);
    let greeting = |effect| and(going(effect), "content.cards", json!([{ "id": "c", "rules": greet }]));
    play(greeting(json!({ "do": "move_all", "from": "hand", "to": "table" })), &["0 go", "? gold == 3"]);
    play(greeting(json!({ "do": "create", "cards": ["a", "c"], "to": "table" })), &["0 go", "? gold == 2"]);
}

#[test]
fn a_rule_attached_to_a_card_hears_it_leave() {
    let rule = json!({ "on": "move", "when": "event.card == host", "effect": gain(json!(1)) });
    let game = going(json!({ "do": "attach", "to": "hand.top", "rule": rule }));
    play(game, &["0 go", "0 play a", "0 play b", "? gold == 1"]);
}

#[test]
fn a_card_leaves_once_at_one_settle_point() {
    let send = |to: &str| json!({ "in": "table", "on_state": "true", "effect": [gain(json!(1)), { "do": "move", "cards": "self", "to": to }] });
    let game = json!({ "rules": [send("pile"), send("deck")] });
    play(game, &["0 play a", "? gold == 2 && pile.len == 1 && deck.len == 5"]);
}

#[test]
fn one_change_for_several_holders_reads_the_old_values() {
    let exchange = json!({ "do": "set_tracker", "tracker": "gold", "who": "players", "to": "it.left.gold" });
    play(going(json!([gain(json!(5)), exchange])), &["0 go", "? gold == 0 && opponent.gold == 5"]);
}

#[test]
fn players_who_win_or_go_out_together_share_the_result() {
    let everyone_gains = going(json!({ "do": "increment_tracker", "tracker": "gold", "who": "players" }));
    for (effect, winners) in [
        (json!([{ "do": "end", "scope": "game", "winner": "me" }, { "do": "eliminate" }]), vec![0, 1]),
        (json!({ "do": "eliminate" }), vec![]),
    ] {
        let game = and(everyone_gains.clone(), "rules", json!([{ "on_state": "gold > 0", "effect": effect }]));
        assert_eq!(play(game, &["0 go"]).ending().unwrap().winners, winners);
    }
}

#[test]
fn state_rules_that_wake_each_other_go_on() {
    let pot = |to: i32| json!({ "do": "set_tracker", "tracker": "pot", "to": to });
    let rules = json!([{ "on_state": "pot == 1 && seat(0).gold < 5", "effect": [pot(2), gain(json!(1))] },
                       { "on_state": "pot == 2", "effect": pot(1) }]);
    play(and(going(pot(1)), "rules", rules), &["0 go", "? gold == 5"]);
}

#[test]
fn a_cancelled_removal_is_tried_again() {
    for event in ["destroy", "move"] {
        let shield = |once| json!([{ "do": "attach", "once": once, "rule": { "instead_of": event } }, wound(1)]);
        let tables = [vec!["plain"], vec![]];
        let (alive, dead) = ("? table.len == 1", "? table.is_empty");
        play(battlefield(&tables, &shield(false)), &["0 go", alive, "0 go", alive, "0 end_phase", dead]);
        play(battlefield(&tables, &shield(true)), &["0 go", alive, "0 end_phase", dead]);
    }
}

#[test]
fn a_state_rule_that_removes_nothing_fires_once_even_if_cancelled() {
    let rules = json!([{ "on_state": "table.len > 0", "effect": [gain(json!(1)), { "do": "draw" }] },
                       { "instead_of": "move", "when": "event.from == deck" }]);
    play(json!({ "rules": rules }), &["0 play a", "0 play b", "0 end_phase", "? gold == 1 && hand.len == 1"]);
}

fn of_three(game: Value) -> Value {
    and(game, "briefing.player_count_min", json!(3))
}

#[test]
fn the_cards_of_a_player_who_is_out_do_nothing() {
    let rules = json!([
        { "in": "hand", "on": "play", "effect": { "do": "increment_tracker", "tracker": "pot" } },
        { "in": "hand", "on": "go", "effect": { "do": "increment_tracker", "tracker": "pot", "by": 10 } },
        { "in": "hand", "on_state": "every(table).len > 0", "effect": { "do": "increment_tracker", "tracker": "pot", "by": 100 } },
        { "in": "hand", "modify": "gold", "of": "seats", "add": 1 }
    ]);
    let game = and(
        going(json!({ "do": "eliminate", "who": "seat(2)" })),
        "content.cards",
        json!([{ "id": "c", "rules": rules }]),
    );
    play(of_three(game), &["? gold == 3", "0 go", "0 play a", "? pot == 222 && gold == 2 && seat(2).gold == 3"]);
}

#[test]
fn what_lasts_until_the_turn_of_a_player_who_is_out_ends_when_that_would_begin() {
    let attach = json!({ "do": "attach", "until": "my_next_turn", "rule": { "modify": "pot", "add": 1 } });
    let game = of_three(going(json!([attach, { "do": "eliminate" }])));
    play(game, &["0 go", "? pot == 1", "1 end_phase", "? pot == 1", "2 end_phase", "? active == seat(1) && pot == 0"]);
}

#[test]
fn a_borrowed_card_leaves_as_its_borrowers() {
    let steal = json!([{ "do": "move", "cards": "opponent.hand.top", "to": "table" }, { "do": "move", "cards": "table", "to": "it.owner.hand" }]);
    let mut game = and(going(steal), "topology.zones", json!([{ "id": "table", "keeps_owner": true }]));
    game["rules"] = json!([{ "in": "table", "on": "leaves", "effect": gain(json!(1)) },
                           { "on": "move", "when": "event.from == table", "effect": gain(json!(10)) }]);
    play(game, &["0 go", "? opponent.hand.len == 3 && gold == 11"]);
}
