//! The commands of a page, and the output that it shows for them.

use super::checks::Checks;
use crate::end_to_end::support::Desk;

/// What these print depends on chance or on the clock, so their figures are not compared.
const PLAYS_GAMES: [&str; 9] = ["run", "play", "smoke", "simulate", "compare", "sweep", "tune", "metagame", "bench"];
/// These play many games, and are cut short unless the page shows what they find.
const PLAYS_MANY: [&str; 6] = ["smoke", "simulate", "compare", "sweep", "tune", "metagame"];

/// Runs a block of `sh`, which is a command a line, or of `console`, in which output follows each `$ command`.
pub fn run_block(desk: &Desk, checks: &mut Checks, language: &str, text: &str) -> Result<(), String> {
    if language == "sh" {
        return text.replace("\\\n", " ").lines().try_for_each(|line| run_line(desk, checks, line, ""));
    }
    let text = text.strip_prefix("$ ").ok_or("a console block must begin with `$ `")?;
    text.split("\n$ ").try_for_each(|exchange| {
        let (line, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
        run_line(desk, checks, line, shown)
    })
}

/// Runs a line of commands. It must fail if the output that is `shown` has an error, and otherwise succeed.
pub fn run_line(desk: &Desk, checks: &mut Checks, line: &str, shown: &str) -> Result<(), String> {
    let check = checks.find(line)?.unwrap_or_default();
    if check.elsewhere.is_some() {
        return Ok(());
    }
    let words = shlex::split(line).ok_or("its quotes do not match")?;
    let typed: String =
        shown.lines().filter_map(|line| line.strip_prefix("> ")).flat_map(|line| [line, "\n"]).collect();
    let wanted = i32::from(shown.lines().any(|line| line.starts_with("error")));
    let (mut printed, mut has_figures) = (String::new(), false);
    for command in words.split(|word| word == "&&").filter(|command| !command.is_empty()) {
        // A file that the output is sent to is not written: it may be outside the desk.
        let command: Vec<&str> = command.iter().map(String::as_str).take_while(|word| !word.starts_with('>')).collect();
        let ["cardwright", name, ..] = command[..] else {
            return Err(format!("`{line}` cannot be run here: give it a check with `elsewhere`"));
        };
        let output = desk.type_into(&arguments(&command[1..], checks.full_length), &typed);
        let text = format!("{}{}", output.stdout, output.stderr);
        if output.code != Some(wanted) {
            return Err(format!("`{line}` should exit with {wanted}, not {:?}:\n{text}", output.code));
        }
        printed.push_str(&text);
        has_figures |= PLAYS_GAMES.contains(&name);
    }
    let is_output = |line: &&str| !matches!(line.trim(), "" | "…") && !line.starts_with("> ");
    let is_steady = |line: &&str| !check.varies.iter().any(|word| line.contains(word));
    let plain = |text: &str| plain(text, has_figures);
    let whole = plain(&printed);
    let mut rest = whole.as_str();
    for shown_line in shown.lines().filter(is_output).filter(is_steady) {
        let missing = || format!("`{line}` did not print `{shown_line}`, in its turn, in:\n{printed}");
        rest = rest.split_once(&plain(shown_line)).ok_or_else(missing)?.1;
    }
    Ok(())
}

/// Checks the name and the flags of a command that a sentence or a table mentions. Its other words may be placeholders.
pub fn check_mention(desk: &Desk, code: &str) -> Result<(), String> {
    let ["cardwright", name, ref rest @ ..] = code.split(' ').collect::<Vec<_>>()[..] else { return Ok(()) };
    if !name.starts_with(|letter: char| letter.is_ascii_lowercase()) {
        return Ok(());
    }
    let help = desk.run(&[name, "--help"]);
    let is_known = |flag: &&str| help.stdout.split_whitespace().any(|word| word == *flag);
    let flags_are_known = rest.iter().filter(|word| word.starts_with("--")).all(is_known);
    (help.code == Some(0) && flags_are_known).then_some(()).ok_or("there is no such command or flag".to_owned())
}

fn arguments<'a>(command: &[&'a str], full_length: bool) -> Vec<&'a str> {
    let mut arguments = command.to_vec();
    if command[0] == "serve" || command.contains(&"--watch") {
        // These never end. A wrong flag is refused before a later `--help` is seen.
        arguments.push("--help");
    } else if PLAYS_MANY.contains(&command[0]) && !full_length {
        match command.iter().position(|word| *word == "--games") {
            Some(flag) => arguments[flag + 1] = "1",
            None => arguments.extend(["--games", "1"]),
        }
        if !command.contains(&"--max-decisions") {
            arguments.extend(["--max-decisions", "6"]);
        }
    } else if PLAYS_MANY.contains(&command[0]) {
        // Enough for a small game, in a fiftieth of the time.
        arguments.extend(["--effort", "0.02"]);
    }
    arguments
}

/// Text with its spacing evened out, as columns and wrapping follow the figures, and perhaps each figure as `#`.
fn plain(text: &str, mask_figures: bool) -> String {
    let mask = |word: &str| {
        let is_figure = mask_figures && word.contains(|letter: char| letter.is_ascii_digit());
        if is_figure { "#".to_owned() } else { word.to_owned() }
    };
    text.split_whitespace().map(mask).collect::<Vec<_>>().join(" ")
}
