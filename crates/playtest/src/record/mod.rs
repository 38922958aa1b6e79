//! Records: one format for tests, saved games, replays and bug reports. `docs/records.md` describes it.

mod alike;
mod carried;
mod editing;
mod folder;
mod moves;
mod people;
mod playback;
mod prepare;
mod read;
mod resume;
mod spelling;
mod suite;
mod write;

pub use alike::fare_alike;
pub use editing::{index_records, record_schema};
pub use folder::{RecordFolder, is_record_file};
pub use people::{Concession, People};
pub use playback::{Playback, play_back};
pub use read::{Record, RecordFile};
pub use resume::resume;
pub(crate) use suite::goals_reached;
pub use suite::{Verdict, check_files, check_files_with};
pub use write::Notes;
pub(crate) use write::record_of_settings;

/// The `record_version` that this program writes, and the newest that it reads.
const VERSION: u64 = 1;
