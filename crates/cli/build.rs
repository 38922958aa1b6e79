//! Embeds `games/`, as a table of paths and contents for `shelf.rs`.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let variable = |name| PathBuf::from(env::var_os(name).expect("cargo sets this for build scripts"));
    let root = variable("CARGO_MANIFEST_DIR").join("games");
    // For a folder, cargo watches everything under it, so a new file rebuilds as an edit does.
    println!("cargo::rerun-if-changed=games");

    let mut paths = Vec::new();
    collect(&root, "", &mut paths)?;
    paths.sort();
    let row = |path: &String| {
        format!("({path:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/games/\", {path:?}))),\n")
    };
    fs::write(variable("OUT_DIR").join("games.rs"), format!("&[\n{}]", paths.iter().map(row).collect::<String>()))
}

fn collect(folder: &Path, prefix: &str, paths: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        // Editors leave hidden files and backups beside the files that they have open.
        if name.starts_with('.') || name.ends_with('~') {
            continue;
        }
        if entry.file_type()?.is_dir() {
            collect(&entry.path(), &format!("{prefix}{name}/"), paths)?;
        } else {
            paths.push(format!("{prefix}{name}"));
        }
    }
    Ok(())
}
