//! Embeds `games/` and `templates/`, each as a table of paths and contents for a `Shelf`.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    embed("games")?;
    embed("templates")
}

fn embed(folder: &str) -> io::Result<()> {
    let variable = |name| PathBuf::from(env::var_os(name).expect("cargo sets this for build scripts"));
    // For a folder, cargo watches everything under it, so a new file rebuilds as an edit does.
    println!("cargo::rerun-if-changed={folder}");

    let mut paths = Vec::new();
    collect(&variable("CARGO_MANIFEST_DIR").join(folder), "", &mut paths)?;
    paths.sort();
    let row = |path: &String| {
        format!("({path:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{folder}/\", {path:?}))),\n")
    };
    let table = format!("&[\n{}]", paths.iter().map(row).collect::<String>());
    fs::write(variable("OUT_DIR").join(format!("{folder}.rs")), table)
}

fn collect(folder: &Path, prefix: &str, paths: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        // Editors leave hidden files and backups beside the files that they have open. A playthrough is only for
        // this project's tests.
        if name.starts_with('.') || name.ends_with('~') || name == "playthrough.txt" {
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
