//! Between the protocol's addresses and paths, which have `/` between their parts as the loader's do.

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn path_of(uri: &Uri) -> String {
    let path = percent_decode_str(uri.path().as_str()).decode_utf8_lossy();
    match uri.authority().map(|host| host.as_str()).filter(|host| cfg!(windows) && !host.is_empty()) {
        Some(host) => format!("//{host}{path}"),
        None if cfg!(windows) => path.trim_start_matches('/').to_owned(),
        None => path.into_owned(),
    }
}

pub fn uri_of(path: &str) -> Option<Uri> {
    let path = path.replace(std::path::MAIN_SEPARATOR, "/");
    let lead = if path.starts_with("//") {
        "file:"
    } else if path.starts_with('/') {
        "file://"
    } else {
        "file:///"
    };
    format!("{lead}{}", utf8_percent_encode(&path, ESCAPED)).parse().ok()
}

/// The folder, with its final `/`, and the file's name.
pub fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// The folders that a path is in, innermost first.
pub fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(slash, _)| &path[..=slash])
}
