//! `serve`: the browser table.

use super::Status;
use crate::console::{BOLD, Console, DIM, paint};
use crate::options::Start;
use crate::shelf::SHELF;
use cardwright_playtest::{Bot, Error, Source};
use cardwright_table::{Options, Server};
use clap::{Args, value_parser};
use serde_json::json;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

/// Play in the browser, against bots or friends
#[derive(Args)]
#[command(
    after_help = "Examples:
  cardwright serve
  cardwright serve my_game --players 3
  cardwright serve my_game --listen 0.0.0.0",
    mut_arg("players", |arg| arg.requires("game").help("The number of players that the lobby proposes")),
    mut_arg("params", |arg| arg.requires("game").help("A param that the lobby proposes; may be repeated")),
    mut_arg("decks", |arg| arg.requires("game").help("The decks that the lobby proposes")),
    mut_arg("bots", |arg| arg.requires("game").help("Bots to offer besides the usual strengths")),
    mut_arg("seed", |arg| arg.help("Makes the deals repeatable, for tests; whoever knows it knows every card")),
)]
pub struct Serve {
    /// A JSON file, a folder that holds game.json, or the name of a built-in game [default: a lobby of all the built-in games]
    #[arg(value_name = "GAME")]
    game: Option<PathBuf>,
    /// The port, or 0 for any that is free
    #[arg(long, value_name = "N", default_value_t = 7452)]
    port: u16,
    /// The address to listen on; 0.0.0.0 lets in your network, and the lobby then needs a key
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    listen: IpAddr,
    /// A host name by which others reach the server, as through a tunnel; may be repeated
    #[arg(long = "allow-host", value_name = "NAME", value_parser = host_name)]
    hosts: Vec<String>,
    /// The folder in which tables are saved
    #[arg(long, value_name = "DIR", default_value = "saved-tables")]
    saves: PathBuf,
    /// The most tables that are open at once
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = value_parser!(u16).range(1..))]
    max_tables: u16,
    /// The most connections at once
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = value_parser!(u16).range(1..))]
    max_connections: u16,
    /// The milliseconds after which a bot's move is made at random
    #[arg(long, value_name = "MS", default_value_t = 5_000, value_parser = value_parser!(u32).range(1..))]
    bot_time: u32,
    #[command(flatten)]
    start: Start,
}

fn host_name(text: &str) -> Result<String, &'static str> {
    let is_name =
        !text.is_empty() && text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._".contains(letter));
    is_name.then(|| text.to_owned()).ok_or("write only the name, such as games.example.org, with no scheme or port")
}

impl Serve {
    pub fn run(&self, console: &mut Console) -> Result<Status, Error> {
        if self.saves.exists() && !self.saves.is_dir() {
            return Err(Error::call(format!("`{}` is not a folder", self.saves.display()), "give --saves a folder"));
        }
        let (mut featured, mut bots) = (None, Vec::new());
        if let Some(game) = &self.game {
            let source = Source::find(game, SHELF)?;
            let table = self.start.table(&source.load()?)?;
            bots = table.lineup.bots().iter().filter(|bot| **bot != Bot::default()).cloned().collect();
            featured = Some((source, table.setup));
        }
        let server = Server::bind(Options {
            shelf: SHELF,
            featured,
            bots,
            training: self.start.training()?,
            address: SocketAddr::new(self.listen, self.port),
            hosts: self.hosts.clone(),
            saves: self.saves.clone(),
            seed: self.start.seed,
            max_decisions: self.start.max_decisions,
            max_tables: self.max_tables.into(),
            max_connections: self.max_connections.into(),
            bot_time: Duration::from_millis(self.bot_time.into()),
        })?;
        let lobbies = server.lobbies();
        for lobby in &lobbies {
            console.line(format_args!("Play at {}", paint(BOLD, lobby)));
        }
        console.line(paint(
            DIM,
            format_args!("Every move is saved in {}. Ctrl-C stops the server.", self.saves.display()),
        ));
        console.document(&json!({ "ok": true, "url": lobbies.first(), "urls": lobbies }));
        server.run().map(|()| Status::Passed)
    }
}
