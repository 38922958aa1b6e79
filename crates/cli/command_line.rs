//! The command line. `docs/commands.md` describes it.

use crate::commands::{Command, Status};
use crate::console::{self, Console};
use crate::options;
use crate::sharing::{CONNECT, Connect};
use cardwright_playtest::Error;
use clap::Parser;
use serde_json::json;
use std::ffi::OsString;

/// Plays, checks and measures any card game described in JSON.
#[derive(Parser)]
#[command(
    name = "cardwright",
    version,
    max_term_width = 100,
    after_help = "Examples:
  cardwright play skybid
  cardwright new my_game --mechanic deckbuild
  cardwright validate my_game --watch
  cardwright serve my_game

Exit codes: 0 all is well, 1 the input has faults or a check failed, 2 the call is wrong."
)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON document on standard output
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    #[command(flatten)]
    permissions: options::Permissions,
}

const FAULTS: u8 = 1;
const WRONG_CALL: u8 = 2;

/// Is the whole program, for a process that does nothing else: it takes over Ctrl-C, and may exit. The arguments begin with
/// the program's name. It gives the exit code.
pub fn run_command(arguments: impl IntoIterator<Item = OsString>, connect: Option<Connect>) -> u8 {
    let Arguments { command, json, permissions } = Arguments::parse_from(arguments);
    if let Some(connect) = connect {
        CONNECT.get_or_init(|| connect);
    }
    let mut console = Console::new(json);
    let code = match permissions.grant().and_then(|()| command.run(&mut console)) {
        Ok(Status::Passed) => 0,
        Ok(Status::Failed) => FAULTS,
        Err(Error::Faults(diagnostics)) => {
            let mut document = command.empty_document();
            document["ok"] = json!(false);
            document["diagnostics"] = json!(diagnostics);
            console.document(&document);
            console.complain_of(&diagnostics);
            FAULTS
        }
        Err(Error::Call { message, hint }) => {
            console::complain(&message, hint.as_deref());
            WRONG_CALL
        }
    };
    if let Err(error) = console.finish() {
        console::complain(&format!("cannot write the output: {error}"), None);
        return code.max(FAULTS);
    }
    code
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::CommandFactory;

    /// The words of each example in the help as it is shown, up to any redirection.
    fn examples(command: &mut clap::Command) -> Vec<Vec<String>> {
        let help = command.render_long_help().to_string();
        let lines = help.lines().skip_while(|line| !matches!(*line, "Example:" | "Examples:")).skip(1);
        let words =
            |line| shlex::split(line).unwrap().into_iter().take_while(|word| !word.starts_with(['>', '|'])).collect();
        lines.take_while(|line| !line.is_empty()).map(words).collect()
    }

    #[test]
    fn every_help_has_examples_that_parse() {
        let mut program = Arguments::command();
        let mut all = examples(&mut program);
        assert!(!all.is_empty());
        for command in program.get_subcommands_mut().filter(|command| command.get_name() != "help") {
            let (own, name) = (examples(command), command.get_name());
            assert!(!own.is_empty(), "`{name} --help` has no example");
            for words in &own {
                // An example that is too long is wrapped, and can no longer be pasted.
                assert!(words.starts_with(&["cardwright".into(), name.into()]), "`{name} --help` shows {words:?}");
            }
            all.extend(own);
        }
        for words in all {
            Arguments::try_parse_from(&words).unwrap_or_else(|error| panic!("{words:?}: {error}"));
        }
    }

    #[test]
    fn the_manual_lists_every_command() {
        let manual = include_str!("../../docs/commands.md");
        for name in Arguments::command().get_subcommands().map(clap::Command::get_name) {
            let is_listed = |line: &str| line.starts_with("| [`") && line.split(['`', ' ']).any(|word| word == name);
            assert!(manual.lines().any(is_listed), "the table in docs/commands.md lacks `{name}`");
        }
    }
}
