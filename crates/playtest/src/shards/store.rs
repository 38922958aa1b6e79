//! A checkpoint: a folder with a folder for each job, and in that a file for each shard that was finished.

use super::{Part, decode, encode};
use crate::{Bot, Error, Series, sealed};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fs;
use std::ops::Range;
use std::path::PathBuf;

pub(super) const HOW_TO_MEND: &str = "give a folder that can be written, on a disk with room";

pub(super) struct Store {
    folder: PathBuf,
}

impl Store {
    pub fn open(folder: PathBuf) -> Result<Self, Error> {
        let store = Self { folder };
        let tried = fs::create_dir_all(&store.folder).and_then(|()| tempfile::tempfile_in(&store.folder));
        tried.map_err(|error| Error::call(store.refusal(&error), HOW_TO_MEND))?;
        Ok(store)
    }

    fn refusal(&self, error: &std::io::Error) -> String {
        format!("cannot keep a checkpoint in `{}`: {error}", self.folder.display())
    }

    pub fn check_bots(series: &[&Series<'_>]) -> Result<(), Error> {
        let guest = series.iter().flat_map(|series| series.lineup.bots()).find(|bot| matches!(bot, Bot::Guest(_)));
        guest.map_or(Ok(()), |guest| {
            let message =
                format!("a checkpoint cannot tell whether the bot `{guest}` has changed since it was written");
            Err(Error::call(message, "leave out the checkpoint, or use built-in bots and strategy files"))
        })
    }

    /// Adds a job's finished shards to a tally, and gives the games that are left. A damaged file is played again.
    pub fn load<T: DeserializeOwned>(
        &self,
        order: &Part,
        games: u64,
        mut tally: T,
        merge: impl Fn(T, T) -> T,
    ) -> (T, Vec<Range<u64>>) {
        let files = fs::read_dir(self.folder.join(&order.id)).into_iter().flatten().flatten();
        let first_game = |path: &PathBuf| path.file_name()?.to_str()?.split_once('-')?.0.parse::<u64>().ok();
        let mut files: Vec<_> = files.map(|it| it.path()).filter_map(|path| Some((first_game(&path)?, path))).collect();
        files.sort();
        let (mut left, mut next) = (Vec::new(), 0);
        for (_, path) in files {
            let saved = sealed::read(&path).and_then(|bytes| decode::<(String, Range<u64>, T)>(&bytes));
            // Two runs at once may have cut the same games differently.
            if let Some((_, shard, more)) = saved.filter(|(id, shard, _)| *id == order.id && shard.start >= next) {
                left.push(next..shard.start);
                (tally, next) = (merge(tally, more), shard.end);
            }
        }
        left.push(next..games);
        left.retain(|games| !games.is_empty());
        (tally, left)
    }

    pub fn save(&self, order: &Part, games: &Range<u64>, tally: &impl Serialize) -> Result<(), String> {
        let path = self.folder.join(&order.id).join(format!("{}-{}.shard", games.start, games.end));
        sealed::write(&path, &encode(&(&order.id, games, tally))).map_err(|error| self.refusal(&error))
    }
}
