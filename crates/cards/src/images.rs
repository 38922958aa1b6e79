//! Looks for the pictures that cards name on this machine. Addresses are left alone.

use crate::card::Card;
use crate::text::and_more;
use cardwright_format::{Fault, Files, Name, Node, Report, Sources};
use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::Path;

/// Where a picture may be, from the folder of the file that names it. The FF format keeps them in `assets/cards/`.
const FOLDERS: [&str; 3] = ["", "assets/cards/", "../assets/cards/"];

/// Each picture as it is written, with the path at which it is found.
fn find_images(cards: &[Card], files: &dyn Files, sources: &Sources) -> Vec<(Name, Option<String>)> {
    let faces =
        cards.iter().flat_map(|card| [card.node().get("image"), card.get("front.image"), card.get("back.image")]);
    let translated =
        faces.flatten().flat_map(|image| image.members().into_iter().flat_map(|all| all.values()).chain([image]));
    let is_address = |path: &str| path.contains("://") || path.starts_with("//") || path.starts_with("data:");
    let local = translated.filter_map(Node::to_name).map(|path| (path.replace('\\', "/"), path));
    let mut known = HashMap::new();
    let find = |(path, written): (String, Name)| {
        let found = known.entry((path.clone(), written.span.file)).or_insert_with(|| {
            let (file, _) = sources.place(written.span);
            let folder =
                &file[..file.rfind('/').filter(|_| !Path::new(&path).is_absolute()).map_or(0, |slash| slash + 1)];
            FOLDERS.iter().map(|inside| format!("{folder}{inside}{path}")).find(|place| files.exists(place))
        });
        (written, found.clone())
    };
    local.filter(|(path, _)| !path.is_empty() && !is_address(path)).map(find).collect()
}

fn missing(images: &[(Name, Option<String>)]) -> Option<Fault> {
    let mut missing = images.iter().filter(|(_, place)| place.is_none());
    let (first, _) = missing.next()?;
    let message = format!("cannot find the image `{first}`{}", and_more(missing.count()));
    Some(Fault::warning("missing-image", first.span, message).hint("a path is relative to the file that names it"))
}

/// One warning for all the pictures that are missing.
pub fn check_images(cards: &[Card], files: &dyn Files, report: &mut Report<'_>) {
    report.faults.extend(missing(&find_images(cards, files, report.sources)));
}

/// As [`check_images`], and another for those that the table would refuse to show.
pub fn check_images_of_game(cards: &[Card], files: &dyn Files, report: &mut Report<'_>) {
    let images = find_images(cards, files, report.sources);
    report.faults.extend(missing(&images));
    // Reading is the only way to ask, so one image must speak for all whose paths may lead out.
    let may_leave = |written: &Name, place: &str| place.contains("../") || Path::new(written.as_str()).is_absolute();
    let doubtful = images
        .iter()
        .find_map(|(written, place)| Some((written, place.as_ref().filter(|place| may_leave(written, place))?)));
    if let Some((written, place)) = doubtful
        && files.read(place).is_err_and(|error| error.kind() == ErrorKind::CrossesDevices)
    {
        let message = format!("the image `{written}` is outside the game's folder, so it is not shown");
        let hint = "put it in the main file's folder, or if you trust the game, add `--allow-read FOLDER`";
        report.faults.push(Fault::warning("outside-folder", written.span, message).hint(hint));
    }
}
