//! Internal to `cardwright`: the browser table and its server. `docs/table.md` describes them.
//!
//! A [`table::Table`] is one game and its journal, and knows nothing of the network. A [`room::Room`] shares one among
//! connections and plays its bots. Whatever a page is shown of a game comes from [`picture`], which starts from a
//! viewer's scene. The engine only ever runs on a blocking thread, under the lock of one table at most.

mod bots;
mod deck_routes;
mod decks;
mod display;
mod games;
mod guard;
mod history;
mod journal;
mod last_move;
mod listener;
mod outlook;
mod picture;
mod play;
pub mod print;
mod reasons;
mod refusal;
mod replay;
mod room;
mod routes;
mod saved;
mod settings;
mod socket;
mod table;
mod visit;

pub use saved::SavedTable;

use cardwright_playtest::{Bot, Error, Setup, Shelf, Source, Training};
use std::net::{IpAddr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// The compiler recurses as deeply as on the main thread.
const STACK_BYTES: usize = 8 << 20;

/// What to serve, and to whom.
pub struct Options {
    pub shelf: Shelf,
    /// The game that the lobby opens at, with the setup that it proposes.
    pub featured: Option<(Source, Setup)>,
    /// Offered besides the usual strengths.
    pub bots: Vec<Bot>,
    pub training: Training,
    pub address: SocketAddr,
    /// Host names by which others reach the server.
    pub hosts: Vec<String>,
    pub saves: PathBuf,
    /// Makes chance repeatable: the nth table depends only on this and n.
    pub seed: Option<u64>,
    pub max_decisions: u64,
    pub max_tables: usize,
    pub max_connections: usize,
    pub bot_time: Duration,
}

/// What every request shares.
struct App {
    games: games::Games,
    rooms: room::Rooms,
    replays: replay::Replays,
    guard: guard::Guard,
    strengths: bots::Strengths,
    learners: bots::Learners,
    options: Options,
}

/// A server that is listening, but not yet answering.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    app: Arc<App>,
}

impl Server {
    pub fn bind(options: Options) -> Result<Self, Error> {
        let games = games::Games::new(options.shelf, options.featured.as_ref().map(|(source, _)| source))?;
        let cannot_listen = |error: std::io::Error| {
            let hint = "choose another --port, or --port 0 for any that is free; --listen must be this machine's";
            Error::call(format!("cannot listen on {}: {error}", options.address), hint)
        };
        let listener = TcpListener::bind(options.address).map_err(cannot_listen)?;
        listener.set_nonblocking(true).map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;
        let app = App {
            games,
            rooms: room::Rooms::default(),
            replays: replay::Replays::default(),
            guard: guard::Guard::new(address.ip(), &options.hosts),
            learners: bots::Learners::default(),
            strengths: bots::Strengths::new(&options.bots, options.bot_time),
            options,
        };
        Ok(Self { listener, address, app: Arc::new(app) })
    }

    /// The lobby's address on each network that the server listens on.
    pub fn lobbies(&self) -> Vec<String> {
        let mut addresses = vec![self.address.ip()];
        if self.address.ip().is_unspecified() {
            let own = if_addrs::get_if_addrs().unwrap_or_default().into_iter().map(|interface| interface.ip());
            addresses = own.filter(|ip| ip.is_ipv4() && !ip.is_loopback()).collect();
            addresses.push(IpAddr::from([127, 0, 0, 1]));
        }
        let key = self.app.guard.lobby_key().map(|key| format!("#key={key}")).unwrap_or_default();
        addresses.into_iter().map(|ip| format!("http://{}/{key}", SocketAddr::new(ip, self.address.port()))).collect()
    }

    /// Answers until the process ends. Nothing needs to be done at the end, as every move is already on disk.
    pub fn run(self) -> Result<(), Error> {
        let Options { max_connections, max_tables, .. } = self.app.options;
        let failed = |error: std::io::Error| Error::Call { message: format!("cannot serve: {error}"), hint: None };
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .enable_all()
            .thread_stack_size(STACK_BYTES)
            // One for all that can wait at once, so that no table queues behind another.
            .max_blocking_threads(max_connections + 3 * max_tables)
            .build()
            .map_err(failed)?;
        runtime.spawn(room::keep_house(Arc::clone(&self.app)));
        runtime.block_on(listener::accept(self.listener, routes::router(self.app), max_connections)).map_err(failed)
    }
}

/// Runs work that may take long or touch the disk.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(result) => result,
        Err(error) => std::panic::resume_unwind(error.into_panic()),
    }
}

/// A panic, which only a debug build outlives, must not take with it everyone who shares the lock.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
