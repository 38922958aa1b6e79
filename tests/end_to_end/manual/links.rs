//! Links between the pages, and from them to the project's files.

use super::page::Page;
use super::{assert_none, assert_one};
use crate::end_to_end::support::ROOT;
use std::fs;
use std::path::Path;

fn dead_links(page: &Page) -> Vec<String> {
    let folder = Path::new(&page.path).parent().unwrap();
    let is_live = |link: &str| {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let path = folder.join(file);
        match (file, anchor) {
            ("", _) => page.section(anchor).is_some(),
            _ if !Path::new(ROOT).join(&path).exists() => false,
            (_, "") => true,
            _ => Page::read(path.to_str().unwrap()).section(anchor).is_some(),
        }
    };
    let local = page.links.iter().filter(|link| !link.contains("://"));
    local.filter(|link| !is_live(link)).map(|link| format!("{}: the link to {link} is dead", page.path)).collect()
}

#[test]
fn no_link_is_dead() {
    let games = fs::read_dir(format!("{ROOT}/games")).unwrap().map(|entry| entry.unwrap().file_name());
    let games = games.map(|game| Page::read(&format!("games/{}/README.md", game.display())));
    assert_none(&Page::all().into_iter().chain(games).flat_map(|page| dead_links(&page)).collect::<Vec<_>>());
}

#[test]
fn the_readme_or_the_reference_leads_to_every_page() {
    let links = [Page::read("README.md").links, Page::read("docs/reference.md").links].concat();
    let is_linked = |page: &Page| links.iter().any(|link| link.contains(&format!("{}.md", page.name())));
    let lost = Page::all().into_iter().filter(|page| page.path != "README.md" && !is_linked(page));
    assert_none(&lost.map(|page| format!("{} is not in the README's table of pages", page.path)).collect::<Vec<_>>());
}

#[test]
fn a_missing_file_heading_or_picture_is_a_dead_link() {
    for dead in ["[a](gone.md)", "[a](flow.md#gone)", "[a](#gone)", "![a](gone.png)", "<img src=\"gone.png\">"] {
        let text = format!("# `std:` Parts\n\n[a](flow.md#phases) [b](#std-parts) [c](../games)\n\n{dead}");
        assert_one(&dead_links(&Page::parse("docs/trial.md", &text)), "gone");
    }
}
