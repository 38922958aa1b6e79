//! No edit, restart or change to the saves folder loses a move.

use super::*;
use crate::end_to_end::stored::{NIGHT_MARKET, released, table_with_an_illegal_move};
use std::fs;

/// An author's table of Race, whose file is `race.json`.
struct Race {
    desk: Desk,
    server: Server,
    tokens: Vec<String>,
    author: Page,
}

impl Race {
    fn new(seats: Value, params: Value) -> Self {
        let desk = Desk::new();
        desk.write("race.json", fs::read_to_string(game("race.json")).unwrap());
        let server = serve(&desk, &["race.json", "--bots", "greedy"]);
        let tokens = server.table(json!({ "game": "race", "author": true, "seats": seats, "params": params }));
        Self { author: server.join(tokens.last().unwrap()), desk, server, tokens }
    }

    fn of_people(moves: &[&str]) -> Self {
        let mut race = Self::new(json!([{}, {}]), json!({ "target": "6", "longest": "2" }));
        moves.iter().for_each(|text| play(&mut race.author, text));
        race
    }

    fn edit(&self, from: &str, to: &str) {
        assert!(self.desk.read("race.json").contains(from));
        self.desk.write("race.json", self.desk.read("race.json").replace(from, to) + " ");
    }

    fn restart(&mut self) {
        self.server = serve(&self.desk, &["race.json", "--bots", "greedy"]);
        self.author = self.server.join(self.tokens.last().unwrap());
    }

    fn file(&self) -> String {
        file_of(&self.tokens[0])
    }

    fn replayed(&self, more: &[&str]) -> Value {
        self.desk.json(&[&["replay", &self.file()], more].concat(), 0)["decisions"].take()
    }
}

#[test]
fn an_edit_that_forbids_a_move_keeps_the_old_line_to_go_back_to() {
    let mut race = Race::new(json!([{ "bot": "custom 1" }, {}]), json!({}));
    play(&mut race.author, "step 1");
    let before = race.author.until(|frame| moves(frame) == 3)["picture"]["scene"].clone();
    let file = race.desk.read(&race.file());
    race.edit("\"default\": 2", "\"default\": 1");
    assert_holds(&race.author.until(|frame| moves(frame) == 0)["notice"], "Move 1 is no longer legal (`step 2`");
    race.restart();
    assert_eq!((moves(&race.author.frame), race.desk.read(&race.file())), (0, file));

    race.author.ask(json!({ "type": "play_on" })).unwrap();
    race.author.until(|frame| moves(frame) == 1);
    race.restart();
    assert_eq!(race.author.frame["author"]["lines"], json!([3, 1]));
    assert_eq!([race.replayed(&[]), race.replayed(&["--number", "1"])], [1, 3]);
    let back = json!({ "type": "line", "line": 0 });
    assert_holds(&json!(race.server.join(&race.tokens[0]).ask(back.clone()).unwrap_err()), "only the table's author");
    race.author.ask(back).unwrap();
    race.restart();
    assert_eq!(race.author.frame["picture"]["scene"], before);
    play(&mut race.author, "step 2");
}

#[test]
fn an_edit_that_ends_the_game_can_be_turned_down_and_gives_no_record_away() {
    let mut race = Race::of_people(&["step 2", "step 1", "step 2"]);
    race.edit("\"default\": 6", "\"default\": 4");
    assert_holds(&race.author.until(|frame| frame["over"] == true)["notice"], "Under the new rules it is over");
    assert_eq!(race.server.json(&format!("GET /api/tables/{}/record", race.tokens[1]), "").0, 403);
    assert!(race.server.join(&race.tokens[1]).ask(json!({ "type": "play_on" })).is_err());
    race.author.ask(json!({ "type": "line", "line": 0 })).unwrap();
    race.restart();
    assert_eq!((moves(&race.author.frame), &race.author.frame["over"]), (3, &json!(false)));
}

#[test]
fn a_finished_table_never_changes() {
    let mut race = Race::of_people(&["step 2", "step 1", "step 2", "step 1", "step 2"]);
    let (scene, file) = (race.author.frame["picture"]["scene"].clone(), race.desk.read(&race.file()));
    assert_eq!(scene["ending"]["winners"], json!([0]));
    race.edit("\"default\": 2", "\"default\": 1");
    race.restart();
    for ask in [json!({ "type": "undo" }), json!({ "type": "line", "line": 0 })] {
        assert_eq!(race.author.ask(ask).unwrap_err(), "a finished game cannot be changed");
    }
    assert_eq!((&race.author.frame["picture"]["scene"], race.desk.read(&race.file())), (&scene, file));
}

#[test]
fn an_edit_to_the_default_of_a_chosen_param_is_no_reload() {
    let mut race = Race::new(json!([{}, {}]), json!({ "target": "9" }));
    race.edit("\"default\": 6", "\"default\": 4");
    let notice = &race.author.until(|frame| frame["notice"].is_string())["notice"];
    assert_eq!(notice, "This table was set up with target = 9, so its new default is not used.");
}

#[test]
fn after_a_failure_only_the_author_has_the_record_until_the_table_is_left() {
    let mut race = Race::of_people(&["step 1", "stumble"]);
    let statuses = |race: &Race, seat: usize| {
        let paths = [format!("tables/{}/record", race.tokens[seat]), format!("replays/{}/0", race.tokens[seat])];
        paths.map(|path| race.server.json(&format!("GET /api/{path}"), "").0)
    };
    assert_eq!([3, 0, 1, 2].map(|link| statuses(&race, link)), [[200; 2], [403; 2], [403; 2], [403; 2]]);
    assert!(race.server.join(&race.tokens[0]).ask(json!({ "type": "rematch" })).is_err());
    race.author.ask(json!({ "type": "undo" })).unwrap();
    race.author.until(|frame| moves(frame) == 1);
    play(&mut race.author, "stumble");
    race.author.ask(json!({ "type": "rematch" })).unwrap();
    assert_eq!(statuses(&race, 0), [200; 2]);
    assert!(race.author.ask(json!({ "type": "undo" })).is_err());
}

#[test]
fn a_game_that_was_stopped_stays_over_under_a_higher_limit() {
    let desk = Desk::new();
    let server = serve(&desk, &["--max-decisions", "1"]);
    let tokens = server.table(people("starforge", 2));
    assert!(step(&mut join_all(&server, &tokens)));
    assert_eq!(serve(&desk, &[]).join(&tokens[0]).frame["over"], true);
}

#[test]
fn the_saves_folder_can_be_replaced_while_serving() {
    let mut race = Race::of_people(&["step 1"]);
    let backup = race.desk.read(&race.file());
    fs::rename(race.desk.path("saved-tables"), race.desk.path("moved")).unwrap();
    play(&mut race.author, "step 1");
    assert_eq!(race.replayed(&[]), 2);
    fs::remove_dir_all(race.desk.path("saved-tables")).unwrap();
    race.desk.write(&race.file(), backup);
    play(&mut race.author, "step 1");
    race.restart();
    assert_eq!(moves(&race.author.frame), 3);
}

#[test]
fn two_servers_take_turns_at_one_table() {
    let mut race = Race::of_people(&[]);
    let other = serve(&race.desk, &[]);
    let mut page = other.join(&race.tokens[1]);
    play(&mut race.author, "step 1");
    page.ask(json!({ "type": "language", "language": "en" })).unwrap();
    play(&mut page, "step 2");
    assert_eq!(moves(&race.server.join(&race.tokens[0]).frame), 2);
}

#[test]
fn a_table_of_release_0_1_opens_whole_or_up_to_an_illegal_move() {
    let (desk, token) = (Desk::new(), NIGHT_MARKET.replace(".jsonl", &format!("-{}", "0".repeat(32))));
    let (file, whole) = (file_of(&token), released(NIGHT_MARKET));
    for text in [whole.trim_end().to_owned(), format!("\u{feff}\n{whole}\n")] {
        desk.write(&file, text);
        assert_eq!(moves(&serve(&desk, &[]).join(&token).frame), 81);
    }

    desk.write(&file, table_with_an_illegal_move());
    let server = serve(&desk, &[]);
    let mut page = server.join(&token);
    assert_holds(
        &page.frame["notice"],
        "Move 11 is no longer legal under this version's corrected rules (`take nothing",
    );
    assert_eq!((moves(&page.frame), desk.read(&file)), (10, table_with_an_illegal_move()));
    page.ask(json!({ "type": "play_on" })).unwrap();
    page.until(|frame| frame["over"] == true);
    assert!(desk.read(&file).starts_with(&table_with_an_illegal_move()));
    assert_eq!(desk.json(&["replay", &file], 0)["finished"], true);
}

#[test]
fn a_move_that_is_no_longer_legal_is_not_told_to_the_other_seats() {
    let mut race = Race::of_people(&["step 2"]);
    race.edit("\"default\": 2", "\"default\": 1");
    race.author.until(|frame| moves(frame) == 0);
    let is_told = |token: &String| race.server.join(token).frame["notice"].as_str().unwrap().contains("step 2");
    assert_eq!(Vec::from_iter(race.tokens.iter().map(is_told)), [true, false, false, true]);
}

#[test]
#[cfg(unix)]
fn a_server_with_few_open_files_goes_on_saving_and_names_its_limit() {
    let desk = Desk::new();
    let mut command = std::process::Command::new("sh");
    command.args(["-c", "ulimit -n 64 && exec \"$0\" \"$@\"", env!("CARGO_BIN_EXE_cardwright")]);
    let server = Server::start_with(command, &desk.path(""), &[&game("race.json")]);
    let tables: Vec<_> = (0..70).map(|_| server.table(people("race", 2))).collect();
    let mut page = server.join(&tables[69][0]);
    let _idle: Vec<_> = (0..30).map(|_| server.connect()).collect();
    assert_holds(&server.json("GET /api/lobby", "").1["hint"], "ulimit -n");
    play(&mut page, "step 1");
}
