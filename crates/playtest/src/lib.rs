//! Records, bots, smoke checks and simulation.
//!
//! This crate is internal to `cardwright`, which is the library to depend on. Its API may change in any release.

pub mod balance;
mod bench;
mod bot;
mod bundle;
pub mod environment;
mod error;
mod estimate;
pub mod learn;
mod parallel;
mod plan;
mod private;
mod record;
mod rulebook;
mod sealed;
mod seeds;
mod series;
mod session;
mod shards;
mod simulate;
mod smoke;
mod source;

pub use bench::{SearchSpeed, Speed, bench, bench_search};
pub use bot::{Bot, Budget, Choose, Guest, Lineup};
pub use bot::{index_strategy, strategy_schema};
pub use error::Error;
pub use estimate::Estimate;
pub use learn::{Learner, Training};
pub use parallel::{Batch, DEFAULT_MAX_DECISIONS, Progress, thread_pool};
pub use plan::Plan;
pub use record::{
    Concession, Notes, People, Playback, Record, RecordFile, RecordFolder, Verdict, check_files, check_files_with,
    play_back, resume,
};
pub use record::{fare_alike, index_records, is_record_file, record_schema};
pub use rulebook::{Rulebook, Setup};
pub use seeds::Seeds;
pub use series::{Control, Decks, Series};
pub use session::{Checkpoint, FailedStart, Session, Transcript, refusal};
pub use shards::{Cluster, Part, Shard, Sharing, Worker};
pub use simulate::{EntrantStatistics, SeatStatistics, SideStatistics, Statistics, simulate, win_rows};
pub use smoke::{Cause, SmokeReport, smoke};
pub use source::{Document, Shelf, Source, allow_read, read_documents};
