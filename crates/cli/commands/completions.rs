use super::Status;
use crate::command_line::Arguments;
use crate::console::Console;
use cardwright_playtest::Error;
use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

/// Print a script with which a shell completes these commands and their flags
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cardwright completions bash > ~/.local/share/bash-completion/completions/cardwright
  cardwright completions fish > ~/.config/fish/completions/cardwright.fish
  cardwright completions zsh > ~/.zfunc/_cardwright")]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "cardwright", &mut script);
        let script = String::from_utf8_lossy(&script);
        console.write(&script);
        console.document(&json!({ "ok": true, "script": script }));
        Ok(Status::Passed)
    }
}
