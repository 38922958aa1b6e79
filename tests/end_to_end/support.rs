//! Running the binary in a folder of its own.

use serde_json::Value;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use tempfile::TempDir;

/// Bots train for a moment, and keep nothing outside the test.
pub const QUICK_BOTS: [(&str, &str); 2] = [("CARDWRIGHT_EFFORT", "0.002"), ("CARDWRIGHT_CACHE", "")];
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The path of a file or folder under `tests/games/`.
pub fn game(name: &str) -> String {
    format!("{ROOT}/tests/games/{name}")
}

/// An empty working directory.
pub struct Desk(TempDir);

impl Desk {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl ToString) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text.to_string()).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cardwright"));
        command.args(arguments).current_dir(self.0.path());
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").envs(QUICK_BOTS);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.type_into(arguments, "")
    }

    pub fn type_into(&self, arguments: &[&str], input: &str) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // The program may well end before it has read everything.
            scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
            child.wait_with_output().unwrap()
        });
        Output {
            call: arguments.join(" "),
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Runs with `--json`, requires the exit code, and gives the document.
    #[track_caller]
    pub fn json(&self, arguments: &[&str], code: i32) -> Value {
        let output = self.run(&[arguments, &["--json"]].concat()).exits(code);
        serde_json::from_str(&output.stdout).unwrap_or_else(|error| panic!("{error} in:\n{}", output.stdout))
    }
}

pub struct Output {
    call: String,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "`{}` printed:\n{}\n{}", self.call, self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "`{}` did not print `{text}` in:\n{}", self.call, self.stdout);
        self
    }

    #[track_caller]
    pub fn never_prints(self, text: &str) -> Self {
        assert!(!self.stdout.contains(text), "`{}` printed `{text}` in:\n{}", self.call, self.stdout);
        self
    }

    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "`{}` did not complain of `{text}` in:\n{}", self.call, self.stderr);
        self
    }
}

#[track_caller]
pub fn assert_holds(value: &Value, text: &str) {
    assert!(value.as_str().is_some_and(|value| value.contains(text)), "`{text}` is not in {value}");
}
