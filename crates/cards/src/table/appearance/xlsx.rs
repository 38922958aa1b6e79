//! The hidden rows of an xlsx workbook.

use super::{Appearance, Archive, Failure, attribute, number_in, scan};
use quick_xml::events::Event;
use std::collections::HashMap;

/// By the sheet's name.
pub fn read(archive: &mut Archive<'_>) -> Result<HashMap<String, Appearance>, Failure> {
    let part_ending = |archive: &Archive<'_>, ending: &str| {
        let mut names = archive.file_names().flatten();
        names.find(|name| name.to_lowercase().ends_with(&ending.to_lowercase())).map(|name| name.to_string())
    };
    let mut pairs = |ending: &str, element: &str, keys: [&str; 2]| {
        let mut pairs = Vec::new();
        if let Some(part) = part_ending(archive, ending) {
            scan(archive, &part, |event| {
                if let Event::Start(tag) = event
                    && tag.local_name().as_ref() == element
                {
                    pairs.extend(attribute(&tag, keys[0]).zip(attribute(&tag, keys[1])));
                }
                Ok(())
            })?;
        }
        Ok::<_, Failure>(pairs)
    };
    let sheets = pairs("workbook.xml", "sheet", ["name", "id"])?;
    let targets: HashMap<_, _> = pairs("workbook.xml.rels", "Relationship", ["Id", "Target"])?.into_iter().collect();
    let mut appearances = HashMap::new();
    for (name, id) in sheets {
        if let Some(part) =
            targets.get(&id).and_then(|target| part_ending(archive, target.trim_start_matches(['/', '.'])))
        {
            appearances.insert(name, sheet(archive, &part)?);
        }
    }
    Ok(appearances)
}

fn sheet(archive: &mut Archive<'_>, part: &str) -> Result<Appearance, Failure> {
    // Both count from 1.
    let (mut appearance, mut row, mut column) = (Appearance::default(), 0_u32, 0_u32);
    scan(archive, part, |event| {
        let Event::Start(tag) = event else { return Ok(()) };
        match tag.local_name().as_ref() {
            "row" => {
                (row, column) = (number_in(&tag, "r").unwrap_or(row.saturating_add(1)).max(1), 0);
                if matches!(attribute(&tag, "hidden").as_deref(), Some("1" | "true")) {
                    appearance.hidden_rows.insert(row - 1);
                }
            }
            "c" => {
                let of_letters = |place: String| {
                    let letters = place.bytes().take_while(u8::is_ascii_uppercase).take(3);
                    letters.fold(0, |number, letter| number * 26 + u32::from(letter - b'A') + 1)
                };
                column = attribute(&tag, "r").map_or(column.saturating_add(1), of_letters).max(1);
                if attribute(&tag, "t").as_deref() == Some("str") {
                    appearance.texts.insert((row.saturating_sub(1), column - 1));
                }
            }
            "filterColumn" => appearance.is_filtered = true,
            _ => {}
        }
        Ok(())
    })?;
    Ok(appearance)
}
