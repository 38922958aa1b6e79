//! Files that are either whole or as good as absent: each is put in place at once, and begins with its own hash.

use sha2::{Digest, Sha256};
use std::io::{self, Write};
use std::path::Path;

pub(crate) fn read(path: &Path) -> Option<Vec<u8>> {
    let bytes = std::fs::read(path).ok()?;
    let (digest, contents) = bytes.split_at_checked(Sha256::output_size())?;
    (Sha256::digest(contents)[..] == *digest).then(|| contents.to_vec())
}

/// Makes the file's folder if need be.
pub(crate) fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&Sha256::digest(contents))?;
    file.write_all(contents)?;
    file.persist(path)?;
    Ok(())
}
