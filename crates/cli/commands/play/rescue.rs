//! Saving the game when the person at the terminal presses Ctrl-C.

use crate::console::{note, shell_word};
use crate::files;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

const INTERRUPTED: i32 = 130;

/// Holds the record of the game while it has moves that are not saved.
pub struct Rescue(Arc<Mutex<Option<String>>>);

impl Rescue {
    /// `stem` begins the name of the file.
    pub fn install(stem: String) -> Result<Self, ctrlc::Error> {
        let unsaved = Arc::new(Mutex::new(None::<String>));
        let shared = Arc::clone(&unsaved);
        ctrlc::set_handler(move || {
            if let Some(record) = &*shared.lock().unwrap_or_else(PoisonError::into_inner) {
                match files::write_unique(Path::new(""), &stem, record.as_bytes()) {
                    Ok(path) => note(format_args!("\n{}", how_to_resume(&path))),
                    Err(error) => note(format_args!("\nNot saved: {error}.")),
                }
            }
            std::process::exit(INTERRUPTED);
        })?;
        Ok(Self(unsaved))
    }

    pub fn hold(&self, record: Option<String>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = record;
    }
}

pub fn how_to_resume(path: &Path) -> String {
    format!("Saved. To go on later: cardwright play --resume {}", shell_word(path))
}
