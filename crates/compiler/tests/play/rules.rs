use crate::*;

fn hurting(rules: Value) -> Value {
    let hurt = json!([{ "id": "hurt", "params": { "amount": { "type": "integer" }, "target": { "type": "player", "default": "opponent" } },
                        "effect": { "do": "reduce_tracker", "tracker": "gold", "who": "target", "by": "amount" } }]);
    and(and(going(json!({ "do": "hurt", "amount": 5 })), "schema.effects", hurt), "rules", rules)
}

fn on_card(game: Value, id: &str, rules: Value) -> Value {
    and(game, "content.cards", json!([{ "id": id, "rules": rules }]))
}

#[test]
fn anyone_chooses_in_the_middle_of_an_effect() {
    let effect = json!([
        { "do": "choose", "as": "given", "from": "opponent.hand", "by": "opponent", "count": 9 },
        { "do": "choose", "as": "nothing", "from": "pile" },
        { "do": "choose", "as": "some", "from": "hand", "up_to": 2, "move": "keep" },
        { "do": "choose_one", "options": [{ "id": "rich", "effect": { "do": "set_tracker", "tracker": "gold", "to": "given.len * 10 + some.len" } }, { "id": "never", "when": "nothing != none" }] },
        { "do": "may", "effect": { "do": "draw" }, "else": { "do": "draw", "count": 2 } }
    ]);
    let steps = [
        "0 go",
        "1 may choose a b c",
        "1 choose c b a",
        "0 may keep a; keep a b; keep a c; keep b; keep b c; keep c; keep none",
        "0 keep b",
        "0 may choose rich",
        "0 choose rich",
        "0 choose no",
        "? gold == 31 && hand.len == 5",
    ];
    play(going(effect), &steps);
}

#[test]
fn triggers_wait_for_the_settle_point_and_the_active_player_goes_first() {
    let rule = json!([{ "on": "hurt", "in": "hand", "effect": { "do": "set_tracker", "tracker": "pot", "to": "pot * 10 + me.seat + 1" } }]);
    play(on_card(hurting(json!([])), "a", rule), &["0 go", "? pot == 12", "0 end_phase", "1 go", "? pot == 1221"]);
}

#[test]
fn a_card_hears_itself_enter_and_leave() {
    let add = |by: i32| json!({ "do": "increment_tracker", "tracker": "gold", "by": by });
    let rules = json!([{ "on": "enters", "in": "table", "effect": add(1) }, { "on": "leaves", "in": "table", "effect": add(10) }]);
    play(
        on_card(going(json!({ "do": "move_all", "from": "table", "to": "pile" })), "a", rules),
        &["0 play b", "? gold == 0", "0 play a", "0 go", "? gold == 11"],
    );
}

#[test]
fn a_state_trigger_fires_on_becoming_true() {
    let rules = json!([{ "on_state": "table.len >= 1", "effect": { "do": "increment_tracker", "tracker": "gold" } }]);
    let game = and(going(json!({ "do": "move_all", "from": "table", "to": "pile" })), "rules", rules);
    play(game, &["0 play a", "0 play b", "? gold == 1 && opponent.gold == 0", "0 go", "0 play c", "? gold == 2"]);
}

#[test]
fn replacements_change_or_cancel_an_event() {
    play(
        hurting(json!([{ "instead_of": "hurt", "change": { "amount": "event.amount - 2" } }])),
        &["0 go", "? opponent.gold == -3"],
    );
    let reflect =
        json!([{ "instead_of": "hurt", "effect": { "do": "hurt", "amount": "event.amount * 2", "target": "me" } }]);
    play(hurting(reflect), &["0 go", "? gold == -10 && opponent.gold == 0"]);
    play(
        hurting(
            json!([{ "instead_of": "tracker_change", "tracker": "gold", "change": { "amount": "-event.amount" } }]),
        ),
        &["0 go", "? opponent.gold == 5"],
    );
    play(
        hurting(json!([{ "instead_of": "move", "when": "event.card.id == 'b'", "change": { "to": "pile" } }])),
        &["0 play a", "0 play b", "? table.len == 1 && pile.len == 1"],
    );
}

#[test]
fn modifiers_apply_in_layers() {
    let modify =
        |key: &str, amount: i32| and(json!({ "modify": "power", "in": "table", "of": "hand" }), key, json!(amount));
    let game = on_card(
        json!({}),
        "c",
        json!([modify("at_most", 25), modify("multiply", 2), modify("add", 3), modify("set", 10)]),
    );
    play(
        game,
        &["? hand.max(it.power) == 3", "0 play c", "? hand.all(it.power == 25) && opponent.hand.max(it.power) == 3"],
    );
    let flag = json!([{ "id": "may_act", "starts_at": false }]);
    let rules = json!([{ "modify": "may_act", "set": false, "when": "!it.table.is_empty" }, { "modify": "may_act", "set": true }]);
    play(
        json!({ "economy": { "trackers": flag }, "rules": rules }),
        &["? may_act", "0 play a", "? !may_act && opponent.may_act"],
    );
}

#[test]
fn attached_rules_expire() {
    let attach = |until: &str| {
        going(json!({ "do": "attach", "to": "hand.top", "until": until, "rule": { "modify": "power", "add": 5 } }))
    };
    let boosted = "? hand.top.power == 8";
    play(attach("end_of_turn"), &["0 go", boosted, "0 end_phase", "? hand.top.power == 3"]);
    play(attach("my_next_turn"), &["0 go", "0 end_phase", boosted, "1 end_phase", "? hand.top.power == 3"]);
    play(attach("end_of_game"), &["0 go", "0 end_phase", "1 end_phase", boosted, "0 play a", "? table.top.power == 3"]);
    let once = json!({ "do": "attach", "once": true, "rule": { "on": "play", "effect": { "do": "increment_tracker", "tracker": "gold", "by": "event.card.cost" } } });
    play(going(once), &["0 go", "0 play b", "0 play c", "? gold == 2"]);
}

#[test]
fn another_player_reacts_and_is_asked_even_without_the_card() {
    let dodge = json!([{ "in": "hand", "react_to": "hurt", "action": { "id": "dodge", "to": "pile", "effect": { "do": "cancel" } } }]);
    let game = and(on_card(hurting(json!([])), "b", dodge), "flow.interrupt_rules", json!("reactions"));
    play(
        game,
        &[
            "0 go",
            "1 may dodge b; pass",
            "1 dodge b",
            "? opponent.gold == 0",
            "0 go",
            "1 may pass",
            "1 pass",
            "? opponent.gold == -5",
        ],
    );
}

#[test]
fn an_ability_gates_its_action_with_its_targets() {
    let ability = json!({ "use": { "choose": [{ "as": "target", "from": "table" }], "effect": { "do": "increment_tracker", "tracker": "marks", "of": "target", "by": "self.cost" } } });
    let game = and(
        with_actions(json!([{ "id": "cast", "from": "hand", "to": "pile", "ability": "use" }])),
        "content.cards",
        json!([{ "id": "c", "abilities": ability }]),
    );
    play(game, &["0 may end_phase; play a; play b; play c", "0 play a", "0 cast c a", "? table.top.marks == 3"]);
}

#[test]
fn copies_that_differ_are_told_apart() {
    let mark = json!([{ "id": "play", "remove": true }, { "id": "mark", "from": "pile", "effect": { "do": "increment_tracker", "tracker": "marks", "of": "card" } }]);
    let game =
        and(with_actions(mark), "flow.setup", json!([{ "do": "create", "cards": "a", "count": 3, "to": "pile" }]));
    play(
        game,
        &[
            "0 may end_phase; mark a",
            "0 mark a",
            "0 may end_phase; mark a#1; mark a#2",
            "0 mark a#2",
            "? pile.count(it.marks == 1) == 2",
        ],
    );
}

#[test]
fn an_effect_given_by_name_hits_the_opponent_only_with_a_tracker() {
    play(going(json!("draw")), &["0 go", "? hand.len == 4 && opponent.hand.len == 3"]);
    let hit = with_actions(json!([{ "id": "hit", "cost_in": "gold", "effect": "reduce_tracker", "tracker": "gold" }]));
    play(
        and(hit, "economy.trackers", json!([{ "id": "gold", "starts_at": 4 }])),
        &["0 hit", "? gold == 0 && opponent.gold == 0"],
    );
}

#[test]
fn a_loop_that_moves_cards_is_still_an_endless_loop() {
    let shuffle_on = json!({ "do": "repeat", "while": "deck.sort_by(it.power).len > 0", "effect": { "do": "move", "from": "deck", "to": "deck" } });
    assert_eq!(fails(going(shuffle_on), &["0 go"]).code, "endless-loop");
}

#[test]
fn an_endless_loop_names_its_rules() {
    let bump = |id: &str, heard: &str, bumped: &str| json!({ "id": id, "on": "tracker_change", "tracker": heard, "effect": { "do": "increment_tracker", "tracker": bumped } });
    let failure = fails(hurting(json!([bump("ping", "gold", "pot"), bump("pong", "pot", "gold")])), &["0 go"]);
    assert_eq!(failure.code, "endless-loop");
    assert!(failure.message.ends_with("in the rule `ping` and the rule `pong`"), "{}", failure.message);
}

#[test]
fn many_modifiers_can_read_each_other() {
    let aura = |modified: &str, read: &str| json!([{ "in": "table", "modify": modified, "of": "table", "when": format!("it.{read} >= 1"), "add": 1 }]);
    let game = json!({ "content": { "cards": [{ "id": "a", "rules": aura("power", "cost") }, { "id": "b", "rules": aura("cost", "power") }] },
                       "flow": { "setup": { "do": "create", "cards": ["a", "b"], "count": 300, "to": "table" } } });
    play(game, &["? table.sum(it.power) == 300 * 303 + 300 * 301"]);
}

#[test]
fn a_hundred_tokens_can_each_hear_of_every_one_leaving() {
    let rule = json!({ "in": "table", "on": "move", "when": "event.to == pile", "effect": { "do": "increment_tracker", "tracker": "gold" } });
    let game = going(json!({ "do": "move", "cards": "every(table)", "to": "pile" }));
    let game = and(game, "content.cards", json!([{ "id": "imp", "type": "other", "token": true, "rules": [rule] }]));
    let setup = json!([{ "do": "create", "for": "players", "cards": ["imp"], "count": 50, "to": "table" }]);
    play(and(game, "flow.setup.append", setup), &["0 go", "? players.all(it.gold == 5000)"]);
}

/// Past some number, each modifier has a function of its own, and those that are due are kept in another way.
#[test]
fn a_large_pools_modifiers_apply_as_a_small_ones_do() {
    let steps = [json!({ "add": 2 }), json!({ "multiply": 3 }), json!({ "set": 10 }), json!({ "at_most": 35 })];
    let card = |number: usize| {
        let rule = and(and(steps[number % 4].clone(), "modify", json!("power")), "of", json!("hand"));
        json!({ "id": format!("aura{number}"), "type": "other", "rules": [and(rule, "in", json!("table"))] })
    };
    let game = and(
        going(json!({ "do": "move", "from": "pile", "to": "table" })),
        "content.cards",
        (0..400).map(card).collect(),
    );
    let setup = json!([{ "do": "create", "cards": ["aura396", "aura1", "aura258", "aura131"], "to": "pile" }]);
    let power = |value: i64| format!("? hand.find(it.id == 'a').power == {value}");
    let steps = [&power(3), "0 go", &power(5), "0 go", &power(15), "0 go", &power(36), "0 go", &power(35)];
    play(and(game, "flow.setup.append", setup), &steps);
}
