//! Everything that the program prints goes through here, so colour, `--json` and closed pipes are handled once.

use anstyle::{AnsiColor, Style};
use cardwright_format::{Diagnostic, printable};
use serde_json::Value;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::iter;
use std::path::Path;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const NOTICE: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// Text in a style, with its control characters made visible.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", plain(text))
}

/// Text from a game or a user, made safe for a terminal and kept to one line.
pub fn plain(text: impl Display) -> String {
    printable(&text.to_string().replace(['\n', '\t'], " ")).into_owned()
}

/// The columns that text takes up, not counting its colours.
pub fn text_width(text: &str) -> usize {
    textwrap::core::display_width(text)
}

/// A path as one word of a command that can be pasted into a shell.
pub fn shell_word(path: &Path) -> String {
    let text =
        plain(if path.to_string_lossy().starts_with('-') { Path::new(".").join(path) } else { path.into() }.display());
    if cfg!(windows) {
        return if text.contains(' ') { format!("\"{text}\"") } else { text };
    }
    shlex::try_quote(&text).map_or_else(|_| text.clone(), Into::into)
}

/// "1 game", "1,000 games".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

pub fn grouped(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// Reports a wrong call on standard error.
pub fn complain(message: &str, hint: Option<&str>) {
    note(format!("{}: {}", paint(BAD, "error"), plain(message)));
    if let Some(hint) = hint {
        note(format!("  {}: {}", paint(BOLD, "help"), plain(hint)));
    }
}

/// Writes a line on standard error. If that fails there is nowhere left to say so.
pub fn note(line: impl Display) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// Standard output: lines of text for people, or with `--json` one document.
pub struct Console {
    json: bool,
    one_line_documents: bool,
    /// Where lines go. It strips their colours if that is no terminal, or `NO_COLOR` is set.
    text: Box<dyn Write>,
    error: Option<io::Error>,
}

impl Console {
    pub fn new(json: bool) -> Self {
        let text: Box<dyn Write> = if json { Box::new(io::sink()) } else { Box::new(anstream::stdout()) };
        Self { json, one_line_documents: false, text, error: None }
    }

    /// For a command that must talk to a person even with `--json`.
    pub fn keep_text_visible(&mut self) {
        if self.json {
            self.text = Box::new(anstream::stderr());
        }
    }

    /// For a command that prints a series of documents, so that a reader can take them line by line.
    pub fn keep_documents_to_one_line(&mut self) {
        self.one_line_documents = true;
    }

    /// Does nothing where colours are stripped, as in a pipe.
    pub fn clear_screen(&mut self) {
        if io::stdout().is_terminal() {
            self.write("\x1b[H\x1b[2J");
        }
    }

    /// Prints a line, unless `--json` was given. Users' text in it must have been through `plain` or `paint`.
    pub fn line(&mut self, line: impl Display) {
        self.write(format_args!("{line}\n"));
    }

    /// Like `line`, with no line break.
    pub fn write(&mut self, text: impl Display) {
        if self.error.is_none() {
            self.error = write!(self.text, "{text}").and_then(|()| self.text.flush()).err();
        }
    }

    /// Prints the document, if `--json` was given. An object begins with `ok`, which is true unless it says otherwise.
    pub fn document(&mut self, document: &Value) {
        if !self.json {
            return;
        }
        let document = match document.clone() {
            Value::Object(members) => iter::once(("ok".to_owned(), Value::Bool(true))).chain(members).collect(),
            other => other,
        };
        let text = if self.one_line_documents { format!("{document}\n") } else { format!("{document:#}\n") };
        self.verbatim(&escape_unprintable(&text));
    }

    /// Prints on standard output, with or without `--json`.
    pub fn verbatim(&mut self, text: &str) {
        if let Err(error) = io::stdout().write_all(text.as_bytes()) {
            self.error = Some(error);
        }
    }

    /// Prints diagnostics that are the command's findings.
    pub fn diagnostics(&mut self, diagnostics: &[Diagnostic]) {
        for diagnostic in diagnostics {
            self.line(format_args!("{}\n", diagnostic.render(true).trim_end()));
        }
    }

    /// Prints on standard error the diagnostics that kept a command from doing its work.
    pub fn complain_of(&self, diagnostics: &[Diagnostic]) {
        if !self.json {
            diagnostics.iter().for_each(|diagnostic| note(format_args!("{}\n", diagnostic.render(true).trim_end())));
        }
    }

    /// True once nobody is reading.
    pub fn is_closed(&self) -> bool {
        self.error.is_some()
    }

    /// A reader that has gone away, as `head` does, is no error.
    pub fn finish(self) -> io::Result<()> {
        self.error.filter(|error| error.kind() != io::ErrorKind::BrokenPipe).map_or(Ok(()), Err)
    }
}

/// JSON escapes only the first 32 control characters. The others can occur only in strings, where `\u` is valid.
fn escape_unprintable(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        let mut buffer = [0; 4];
        let text = &*character.encode_utf8(&mut buffer);
        if character < '\x7f' || printable(text) == text {
            escaped.push(character);
        } else {
            escaped.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    escaped
}
