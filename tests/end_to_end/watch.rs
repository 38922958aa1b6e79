//! `validate --watch`.

use super::support::Desk;
use serde_json::Value;
use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;
use std::{fs, thread};

const GAME: &str = r#"{
  "include": ["parts/zones.json"],
  "content": { "card_files": [{ "file": "cards.csv" }] },
  "flow": {
    "setup": [{ "do": "create", "cards": "all_cards", "to": "deck" }, { "do": "script", "file": "setup.rhai" }],
    "phases": [{ "id": "main", "allowed_actions": [{ "id": "take", "from": "deck", "to": "hand" }] }],
    "win_conditions": [{ "id": "has_one", "when": "!hand.is_empty" }]
  }
}"#;
const ZONES: &str = r#"{ "topology": { "zones": [
  { "id": "deck", "visibility": "public" }, { "id": "hand", "owner": "per_player", "visibility": "owner" }] } }"#;
const FILES: [(&str, &str, &str); 4] = [
    ("game.json", GAME, "{ ["),
    ("parts/zones.json", ZONES, "{ ["),
    ("setup.rhai", "shuffle(`deck`);", "shuffle(`deck`;"),
    ("cards.csv", "id,cost\nacorn,1\n", "id,cost\nacorn,1\nacorn,2\n"),
];

struct Watch {
    desk: Desk,
    child: Child,
    reports: Receiver<Value>,
}

impl Watch {
    fn start() -> Self {
        let desk = Desk::new();
        FILES.iter().for_each(|(name, sound, _)| desk.write(name, sound));
        let mut child = desk.command(&["validate", ".", "--watch", "--json"]).spawn().unwrap();
        let (lines, (sender, reports)) = (BufReader::new(child.stdout.take().unwrap()).lines(), channel());
        thread::spawn(move || {
            lines.map_while(|line| serde_json::from_str(&line.ok()?).ok()).try_for_each(|it| sender.send(it))
        });
        let watch = Self { desk, child, reports };
        watch.reports(true);
        watch
    }

    #[track_caller]
    fn reports(&self, ok: bool) -> Value {
        let report = self.reports.recv_timeout(Duration::from_secs(60)).expect("there was no new check");
        assert_eq!(report["ok"], ok, "{report:#}");
        report
    }

    /// As many editors do: the new text takes the name of the old.
    fn save(&self, name: &str, text: &str) {
        self.desk.write("draft", text);
        fs::rename(self.desk.path("draft"), self.desk.path(name)).unwrap();
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn a_save_of_any_kind_of_file_is_checked() {
    let watch = Watch::start();
    for (name, sound, broken) in FILES {
        watch.save(name, broken);
        assert!(watch.reports(false)["diagnostics"].to_string().contains(name));
        watch.save(name, sound);
        watch.reports(true);
    }
}

#[test]
fn a_missing_file_is_reported_and_watched_until_it_is_back() {
    let watch = Watch::start();
    for (name, sound, _) in &FILES[..2] {
        fs::remove_file(watch.desk.path(name)).unwrap();
        watch.reports(false);
        watch.save(name, sound);
        watch.reports(true);
    }
}

#[test]
fn a_built_in_game_cannot_be_watched() {
    Desk::new().run(&["validate", "hearts", "--watch"]).exits(2).complains("--from");
}
