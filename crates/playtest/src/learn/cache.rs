//! Trained bots on disk. It is only a cache: whatever cannot be read or written is trained again.

use super::Training;
use super::train::Trained;
use crate::shards::{decode, encode};
use crate::{Rulebook, sealed};
use cardwright_engine::{DeckChoice, Program};
use sha2::{Digest, Sha256};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The bots that were used longest ago make way after this many.
const MOST_BOTS: usize = 100;
const EXTENSION: &str = "bot";

/// `CARDWRIGHT_CACHE` names another folder, or if it is empty, none.
fn folder() -> Option<PathBuf> {
    match std::env::var_os("CARDWRIGHT_CACHE") {
        Some(folder) => (!folder.is_empty()).then(|| folder.into()),
        None => Some(dirs::cache_dir()?.join("cardwright")),
    }
}

pub fn key(rulebook: &Rulebook, program: &Program, decks: &[DeckChoice], training: Training) -> String {
    let version = env!("CARGO_PKG_VERSION");
    let setup =
        format!("{version} {} {:?} {decks:?} {} {}", program.players, program.params, training.effort, training.seed);
    let digest = Sha256::new().chain_update(rulebook.fingerprint()).chain_update(setup).finalize();
    digest[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn load(key: &str) -> Option<Trained> {
    let path = folder()?.join(key).with_extension(EXTENSION);
    let trained = decode(&sealed::read(&path)?)?;
    std::fs::File::options().append(true).open(path).and_then(|file| file.set_modified(SystemTime::now())).ok();
    Some(trained)
}

pub fn save(key: &str, trained: &Trained) {
    if let Some(folder) = folder() {
        write(&folder, key, &encode(trained)).ok();
    }
}

fn write(folder: &Path, key: &str, saved: &[u8]) -> std::io::Result<()> {
    sealed::write(&folder.join(key).with_extension(EXTENSION), saved)?;

    // The folder may be one of the user's, so only files with names of our making are removed.
    let is_ours = |path: &Path| {
        let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
        path.extension().is_some_and(|it| it == EXTENSION)
            && stem.len() == key.len()
            && stem.iter().all(u8::is_ascii_hexdigit)
    };
    let bots = std::fs::read_dir(folder)?.flatten().filter(|entry| is_ours(&entry.path()));
    let mut bots: Vec<_> =
        bots.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))).collect();
    bots.sort();
    bots.iter().rev().skip(MOST_BOTS).try_for_each(|(_, path)| std::fs::remove_file(path))
}
