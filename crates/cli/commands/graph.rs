use super::Status;
use crate::console::{Console, plain};
use crate::files;
use crate::options::GameName;
use cardwright_compiler::graph::{self, Topic, to_dot, to_mermaid};
use cardwright_playtest::Error;
use serde_json::json;
use std::path::PathBuf;

/// Draw a game's flow, card movement or triggers, as Mermaid or DOT
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cardwright graph hearts --out hearts.mmd
  cardwright graph starforge --of cards --format dot | dot -Tsvg > cards.svg")]
pub struct Graph {
    #[command(flatten)]
    game: GameName,
    /// What to draw. Several stand side by side in one picture
    #[arg(long, value_name = "WHAT,…", value_delimiter = ',', default_value = "flow,cards")]
    of: Vec<Subject>,
    /// The language to write [default: dot for a .dot or .gv file, else mermaid]
    #[arg(long, value_name = "FORMAT")]
    format: Option<Format>,
    /// The file to write, in place of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "out")]
    force: bool,
}

#[derive(Copy, Clone, clap::ValueEnum)]
enum Subject {
    /// The phases, and how the game ends
    Flow,
    /// The zones, and what moves cards between them
    Cards,
    /// The events, and the rules that answer them
    Triggers,
}

#[derive(Copy, Clone, clap::ValueEnum)]
enum Format {
    /// For mermaid.live, GitHub and many editors
    Mermaid,
    /// For Graphviz
    Dot,
}

impl Graph {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        let extension =
            self.out.as_ref().and_then(|out| out.extension()).unwrap_or_default().to_string_lossy().to_lowercase();
        let format = match (self.format, extension.as_str()) {
            (_, "svg" | "png" | "pdf" | "jpg" | "jpeg") => {
                let hint = format!("write a .dot file, and give it to Graphviz: dot -T{extension} -O game.dot");
                return Err(Error::call(format!("cannot write a .{extension} file"), hint));
            }
            (Some(format), _) => format,
            (None, "dot" | "gv") => Format::Dot,
            (None, _) => Format::Mermaid,
        };
        let mut topics = Vec::new();
        for subject in &self.of {
            let topic = match subject {
                Subject::Flow => Topic::Flow,
                Subject::Cards => Topic::Cards,
                Subject::Triggers => Topic::Triggers,
            };
            topics.extend(Some(topic).filter(|topic| !topics.contains(topic)));
        }
        let graphs: Vec<graph::Graph> = self.game.find()?.load()?.graphs(&topics)?;
        let text = match format {
            Format::Mermaid => to_mermaid(&graphs),
            Format::Dot => to_dot(&graphs),
        };
        match &self.out {
            Some(out) => {
                let written = files::write(out, text.as_bytes(), self.force);
                written.map_err(|error| files::write_error(out, &error, "give --force to replace it"))?;
                console.line(format!("Wrote {}", plain(out.display())));
            }
            None => console.write(&text),
        }
        console.document(&json!({ "ok": true, "graphs": graphs, "text": text }));
        Ok(Status::Passed)
    }
}
