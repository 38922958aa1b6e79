//! One version of a game, with the files beside its rules.

use base64::prelude::{BASE64_STANDARD, Engine};
use cardwright_format::Files;
use cardwright_format::definition::image_type;
use cardwright_playtest::{Error, Rulebook};
use std::collections::BTreeMap;
use std::io;

/// Stands for the game in the addresses of its images, so that two versions give a picture one address.
pub(super) const IMAGE_OWNER: &str = "game";
const MAX_IMAGE_BYTES: usize = 256 << 20;

pub struct Edition<'a> {
    pub(super) rulebook: &'a Rulebook,
    files: &'a dyn Files,
    /// The main file's, empty or with its last slash.
    folder: String,
}

impl<'a> Edition<'a> {
    /// `main` is the path among `files` from which the rulebook was loaded.
    pub fn new(rulebook: &'a Rulebook, (files, main): (&'a dyn Files, String)) -> Self {
        Self { rulebook, files, folder: main[..main.rfind('/').map_or(0, |slash| slash + 1)].to_owned() }
    }

    pub(super) fn path(&self, name: &str) -> String {
        format!("{}{name}", self.folder)
    }

    pub(super) fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        self.files.read(&self.path(name))
    }

    /// A text file that a game need not have.
    pub(super) fn optional_text(&self, name: &str) -> Result<Option<String>, Error> {
        let unreadable = |why: String| {
            Error::call(format!("cannot read `{}`: {why}", self.path(name)), "save it in the game's folder, as UTF-8")
        };
        match self.read(name).map(String::from_utf8) {
            Ok(Ok(text)) => Ok(Some(text.trim_start_matches('\u{feff}').to_owned())),
            Ok(Err(_)) => Err(unreadable("it is not UTF-8".into())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(unreadable(error.to_string())),
        }
    }

    /// The contents of the images at these addresses, as `data:` addresses. One that cannot be read is left out.
    pub(super) fn images(&self, is_wanted: impl Fn(&str) -> bool) -> Result<BTreeMap<String, String>, Error> {
        let (mut found, mut total) = (BTreeMap::new(), 0);
        for (path, places) in crate::display::images(self.rulebook) {
            let address = crate::display::image_address(IMAGE_OWNER, Some(&path));
            if let Some(address) = address.filter(|address| is_wanted(address) && !found.contains_key(address))
                && let Some(media_type) = image_type(&path)
                && let Some(bytes) = places().iter().find_map(|place| self.read(place).ok())
            {
                total += bytes.len();
                if total > MAX_IMAGE_BYTES {
                    let message = format!("with `{path}`, the pictures come to over {} MB", MAX_IMAGE_BYTES >> 20);
                    return Err(Error::call(message, "print one deck at a time, or make the pictures smaller"));
                }
                found.insert(address, data_address(media_type, &bytes));
            }
        }
        Ok(found)
    }
}

pub(super) fn data_address(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}
