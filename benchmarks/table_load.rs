//! Plays 100 tables at once on loopback, and checks that no move is lost. `docs/table.md` has the figures.
//!
//! Usage: `cargo bench --bench table_load [-- MILLISECONDS]`, the time that each table takes over a move (default 500).

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/end_to_end/table/client.rs"]
mod client;

use cardwright_engine::Rng;
use client::{Page, Server};
use serde_json::{Value, json};
use std::sync::Barrier;
use std::time::{Duration, Instant};

/// The server is timed, and not the training of bots that no table here uses.
const QUICK_BOTS: [(&str, &str); 2] = [("CARDWRIGHT_EFFORT", "0.002"), ("CARDWRIGHT_CACHE", "")];
const TABLES: u64 = 100;
const MOVES: u64 = 60;
const GAMES: [(&str, usize); 3] = [("grid_tactics", 2), ("starforge", 2), ("skybid", 4)];

struct Played {
    tokens: Vec<String>,
    /// The spectator's last frame.
    last: Value,
    /// For each move: until it was acknowledged, and until every page had it.
    latencies: Vec<[Duration; 2]>,
}

fn play(server: &Server, number: u64, thinking: Duration, ready: &Barrier) -> Played {
    let (game, seats) = GAMES[number as usize % GAMES.len()];
    let tokens = server.table(json!({ "game": game, "seats": vec![json!({}); seats] }));
    let mut pages: Vec<Page> = tokens.iter().map(|token| Page { heard: None, ..server.join(token) }).collect();
    let (mut rng, mut latencies) = (Rng::new(0, number), Vec::new());
    ready.wait();
    for made in 1..=MOVES {
        let Some(page) = pages.iter_mut().find(|page| !page.frame["question"].is_null()) else { break };
        let chosen = page.build_move(|offers| rng.below(offers.len()));
        std::thread::sleep(thinking * rng.below(201) as u32 / 100);
        let sent = Instant::now();
        page.ask(chosen).expect("an offered move is accepted");
        let acknowledged = sent.elapsed();
        for page in &mut pages {
            page.until(|frame| frame["moves"] == made);
        }
        latencies.push([acknowledged, sent.elapsed()]);
    }
    Played { tokens, last: pages[seats].frame.take(), latencies }
}

fn main() {
    let thinking = Duration::from_millis(std::env::args().find_map(|word| word.parse().ok()).unwrap_or(500));
    // The system's temporary folder may be in memory, where a write costs nothing.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).expect("the target folder can be written");
    let (server, ready) = (Server::start(folder.path(), &["--seed", "0"]), Barrier::new(TABLES as usize + 1));
    let (tables, seconds) = std::thread::scope(|scope| {
        let (server, ready) = (&server, &ready);
        let threads: Vec<_> =
            (0..TABLES).map(|number| scope.spawn(move || play(server, number, thinking, ready))).collect();
        ready.wait();
        let start = Instant::now();
        let tables: Vec<Played> = threads.into_iter().map(|thread| thread.join().expect("every table plays")).collect();
        (tables, start.elapsed().as_secs_f64())
    });

    drop(server);
    let server = Server::start(folder.path(), &[]);
    for Played { tokens, last, latencies } in &tables {
        let resumed = server.join(&tokens[tokens.len() - 1]).frame;
        assert_eq!(resumed["moves"], latencies.len(), "a move was lost");
        assert_eq!(resumed["picture"]["scene"], last["picture"]["scene"]);
    }
    let moves: usize = tables.iter().map(|table| table.latencies.len()).sum();
    let pages: usize = tables.iter().map(|table| table.tokens.len()).sum();
    println!(
        "{TABLES} tables, {pages} pages, {moves} moves, {:.0} a second; none lost after a kill",
        moves as f64 / seconds
    );
    for (which, name) in ["acknowledged", "on every page"].into_iter().enumerate() {
        let mut times: Vec<Duration> =
            tables.iter().flat_map(|table| &table.latencies).map(|pair| pair[which]).collect();
        times.sort();
        let [median, slow, slowest] = [50, 99, 100].map(|percent| times[(moves - 1) * percent / 100]);
        println!("{name}: median {median:.1?}, 99th percentile {slow:.1?}, slowest {slowest:.1?}");
    }
}
