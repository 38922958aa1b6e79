//! One module for each command.

mod balance;
mod bench;
mod cards;
mod catalog;
mod completions;
mod games;
mod graph;
mod inspect;
mod lsp;
mod new;
mod play;
mod print;
mod replay;
mod run;
mod schema;
mod serve;
mod simulate;
mod smoke;
mod test;
mod validate;

use crate::console::Console;
use cardwright_playtest::Error;
use clap::Subcommand;
use serde_json::{Value, json};

// `--help` lists them in this order, which is that in which an author comes to need them.
#[derive(Subcommand)]
pub enum Command {
    New(new::New),
    Validate(validate::Validate),
    Play(play::Play),
    Serve(serve::Serve),
    Smoke(smoke::Smoke),
    Test(test::Test),
    Run(run::Run),
    Replay(replay::Replay),
    Simulate(simulate::Simulate),
    Compare(balance::compare::Compare),
    Sweep(balance::sweep::Sweep),
    Tune(balance::tune::Tune),
    Metagame(balance::metagame::Metagame),
    Print(print::Print),
    Bench(bench::Bench),
    Cards(cards::list::Cards),
    Import(cards::import::Import),
    Deck(cards::deck::Deck),
    Explain(inspect::explain::Explain),
    Graph(graph::Graph),
    Pay(inspect::pay::Pay),
    Games(games::Games),
    Catalog(catalog::Catalog),
    Lsp(lsp::Lsp),
    Schema(schema::Schema),
    Completions(completions::Completions),
}

/// What a command that ran to its end found. It has already said so.
pub enum Status {
    Passed,
    Failed,
}

impl Status {
    fn passed_if(ok: bool) -> Self {
        if ok { Self::Passed } else { Self::Failed }
    }
}

impl Command {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        match self {
            Self::New(command) => command.run(console),
            Self::Validate(command) => command.run(console),
            Self::Play(command) => command.run(console),
            Self::Serve(command) => command.run(console),
            Self::Smoke(command) => command.run(console),
            Self::Test(command) => command.run(console),
            Self::Run(command) => command.run(console),
            Self::Replay(command) => command.run(console),
            Self::Simulate(command) => command.run(console),
            Self::Compare(command) => command.run(console),
            Self::Sweep(command) => command.run(console),
            Self::Tune(command) => command.run(console),
            Self::Metagame(command) => command.run(console),
            Self::Print(command) => command.run(console),
            Self::Bench(command) => command.run(console),
            Self::Cards(command) => command.run(console),
            Self::Import(command) => command.run(console),
            Self::Deck(command) => command.run(console),
            Self::Explain(command) => command.run(console),
            Self::Graph(command) => command.run(console),
            Self::Pay(command) => command.run(console),
            Self::Games(command) => command.run(console),
            Self::Catalog(command) => command.run(console),
            Self::Lsp(command) => command.run(),
            Self::Schema(command) => command.run(console),
            Self::Completions(command) => command.run(console),
        }
    }

    /// The keys that the command's JSON always has, for when faults kept it from doing anything.
    pub fn empty_document(&self) -> Value {
        match self {
            Self::New(_) | Self::Validate(_) | Self::Games(_) | Self::Schema(_) | Self::Completions(_) => json!({}),
            Self::Run(_) | Self::Replay(_) | Self::Play(_) => json!({ "winners": [], "payoffs": [] }),
            Self::Smoke(_) => json!({ "games": 0, "finished": 0, "capped": 0, "failures": [], "never_reached": [] }),
            Self::Catalog(_) | Self::Lsp(_) => json!({}),
            Self::Test(_) => json!({ "passed": 0, "failed": 0 }),
            Self::Simulate(_) => {
                json!({ "games": 0, "decisions": 0, "draws": 0, "capped": 0, "seats": [], "bots": [] })
            }
            Self::Compare(_) => json!({ "games": 0, "changes": [] }),
            Self::Sweep(_) => json!({ "points": [] }),
            Self::Tune(_) => json!({ "changes": [] }),
            Self::Metagame(_) => json!({ "decks": [], "matchups": [] }),
            Self::Cards(_) => json!({ "cards": [] }),
            Self::Import(_) => json!({ "written": 0 }),
            Self::Deck(_) => json!({ "decks": [] }),
            Self::Explain(_) => inspect::explain::empty_document(),
            Self::Graph(_) => json!({ "graphs": [], "text": "" }),
            Self::Pay(_) => inspect::pay::summary(None),
            Self::Print(_) => json!({ "files": [], "cards": [], "warnings": [] }),
            Self::Serve(_) => json!({ "url": null, "urls": [] }),
            Self::Bench(_) => json!({ "playouts": 0, "decisions": 0, "seconds": 0 }),
        }
    }
}
