use super::Status;
use cardwright_lsp::{Manual, serve};
use cardwright_playtest::Error;

/// The pages whose tables give the words for built-in names.
const PAGES: [&str; 2] = [include_str!("../../../docs/expressions.md"), include_str!("../../../docs/scripts.md")];

/// Help an editor with a game's files, as a language server on standard input and output
#[derive(clap::Args)]
#[command(after_help = "An editor starts it; the manual's page on editors says how.

Example:
  cardwright lsp")]
pub struct Lsp {
    /// Changes nothing, but some editors always give it
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Lsp {
    pub fn run(&self) -> Result<Status, Error> {
        let hint = "have an editor start this command";
        let served =
            serve(Manual::new(&PAGES)).map_err(|error| Error::call(format!("the editor is lost: {error}"), hint));
        served.map(Status::passed_if)
    }
}
