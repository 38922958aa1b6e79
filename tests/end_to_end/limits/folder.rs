use super::*;
use std::os::unix::fs::symlink;

const SECRET: &str = "secret_word";

/// Each kind of file that a game can name: a game that names one, and what the file holds.
fn kinds(path: &str) -> [(Value, String); 5] {
    [
        (json!({ "include": [path] }), json!({ "x-note": SECRET }).to_string()),
        (doing(json!({ "do": "script", "file": path })), format!("// {SECRET}")),
        (json!({ "content": { "card_files": [path] } }), format!("id,name\nrook,{SECRET}\n")),
        (json!({ "content": { "deck_files": [path] } }), format!("// {SECRET}\n1 pawn\n")),
        (json!({ "card_logic": { "override_files": [path] } }), json!({ "x-note": SECRET }).to_string()),
    ]
}

fn desk_with_folder() -> Desk {
    let desk = Desk::new();
    desk.write("game/base.json", base());
    desk.write("game/game.json", json!({ "include": ["base.json", "part.json"] }));
    desk.write("game/part.json", "{}");
    desk.write("other/file", "");
    desk
}

#[test]
fn no_file_is_read_outside_the_folder_unless_the_user_allows_it() {
    let desk = desk_with_folder();
    symlink("../other/file", desk.path("game/link")).unwrap();
    symlink("../other", desk.path("game/door")).unwrap();
    let absolute = desk.path("other/file");
    for path in ["../other/file", "sub/..\\..\\other/file", absolute.to_str().unwrap(), "link", "door/file"] {
        for (part, text) in kinds(path) {
            desk.write("game/part.json", part);
            desk.write("other/file", text);
            let refusal = desk.json(&["validate", "game", "--allow-read", "game"], 1);
            assert_eq!(only_error(&refusal, "outside-folder", "outside")["file"], "game/part.json");
            desk.run(&["validate", "game", "--allow-read", "other"]).exits(0);
        }
    }
}

#[test]
fn links_that_stay_inside_are_followed() {
    let desk = desk_with_folder();
    symlink("game", desk.path("alias")).unwrap();
    symlink("base.json", desk.path("game/link.json")).unwrap();
    desk.write("game/game.json", json!({ "include": ["link.json"] }));
    desk.run(&["validate", "alias"]).exits(0);
}

#[test]
fn a_games_main_file_records_and_images_stay_inside() {
    let desk = desk_with_folder();
    desk.write("other/a.json", SECRET);
    symlink("../other", desk.path("game/tests")).unwrap();
    desk.run(&["test", "game"]).exits(2).complains("outside the game's folder").never_prints(SECRET);
    symlink("../game/game.json", desk.path("other/game.json")).unwrap();
    desk.run(&["validate", "other"]).exits(2).complains("--allow-read");

    desk.write("other/a.png", "");
    desk.write("game/part.json", json!({ "content": { "cards": [{ "id": "pawn", "image": "../other/a.png" }] } }));
    desk.run(&["validate", "game"]).exits(0).prints("warning[outside-folder]");
    desk.run(&["validate", "game", "--allow-read", "other"]).exits(0).never_prints("outside-folder");
}

#[test]
fn pipes_and_devices_are_not_opened() {
    let desk = desk_with_folder();
    assert!(Command::new("mkfifo").arg(desk.path("game/pipe")).status().unwrap().success());
    for (part, _) in kinds("pipe").into_iter().chain(kinds("/dev/zero")) {
        desk.write("game/part.json", part);
        only_error(&capped(&desk, &["validate", "game", "--allow-read", "/dev/zero"]), "unreadable-file", "ordinary");
    }
    only_error(&capped(&desk, &["validate", "game/pipe"]), "unreadable-file", "ordinary");
}
