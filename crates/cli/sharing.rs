//! Playing a study's games on a cluster, and keeping those that are finished.

use crate::console::{counted, note};
use crate::progress::Meter;
use cardwright_playtest::{Cluster, Control, Error, Sharing};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// Reaches the cluster at the address of `--cluster`, or says why it cannot.
pub type Connect = fn(&str) -> Result<Arc<dyn Cluster>, String>;

pub static CONNECT: OnceLock<Connect> = OnceLock::new();

#[derive(clap::Args)]
#[command(next_help_heading = "Large studies")]
pub struct Share {
    /// Play the games on the Ray cluster at this address. It needs the command of the Python package
    #[arg(long, value_name = "HOST:PORT")]
    cluster: Option<String>,
    /// Keep finished games in this folder, and go on from those that are there
    #[arg(long, value_name = "FOLDER")]
    checkpoint: Option<PathBuf>,
}

impl Share {
    /// As `Meter::run`.
    pub fn run<T>(&self, play: impl FnOnce(Control<'_>) -> Result<T, Error>) -> Result<T, Error> {
        let cluster = self.cluster.as_deref().map(connect).transpose()?;
        let sharing = Sharing::new(cluster, self.checkpoint.clone())?;
        let results = Meter::run(|control| play(Control { sharing: sharing.as_ref(), ..control }))?;
        if let Some(games @ 1..) = sharing.map(|sharing| sharing.resumed_games()) {
            note(format_args!("{} came from the checkpoint", counted(games, "game")));
        }
        Ok(results)
    }
}

fn connect(address: &str) -> Result<Arc<dyn Cluster>, Error> {
    let connect = CONNECT.get().ok_or_else(|| {
        let hint = "use the `cardwright` command that the Python package installs, with its extra `ray`";
        Error::call("this program cannot reach a cluster", hint)
    })?;
    connect(address).map_err(|message| Error::Call { message, hint: None })
}
