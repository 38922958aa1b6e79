//! The hidden rows and number formats of an xls workbook, from the records of Microsoft's [MS-XLS].

use super::{Appearance, Failure, Look};
use crate::document::MOST_VALUES;
use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::rc::Rc;

const FORMULA: u16 = 0x06;
const END: u16 = 0x0a;
const SHEET: u16 = 0x85;
const FILTER_MODE: u16 = 0x9b;
const NUMBERS: u16 = 0xbd;
const STYLE: u16 = 0xe0;
const SHARED_TEXT: u16 = 0xfd;
const NUMBER: u16 = 0x203;
const TEXT: u16 = 0x204;
const TRUTH: u16 = 0x205;
const ROW: u16 = 0x208;
const SHORT_NUMBER: u16 = 0x27e;
const FORMAT: u16 = 0x41e;
const IS_HIDDEN: u16 = 0x20;

fn word(bytes: &[u8], at: usize) -> u16 {
    bytes.get(at..at + 2).map_or(0, |pair| u16::from_le_bytes([pair[0], pair[1]]))
}

/// The kind and the contents of each record, up to the end of this part of the stream.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let (kind, length) = (word(stream, 0), usize::from(word(stream, 2)));
        let (contents, rest) = stream.get(4..)?.split_at_checked(length)?;
        stream = rest;
        (kind != END).then_some((kind, contents))
    })
}

/// In the order of the sheets. Calamine sets aside room for every cell up to the last, so this also refuses too many.
pub fn read(bytes: &[u8]) -> Result<Vec<Appearance>, Failure> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes))?;
    if file.exists("EncryptedPackage") {
        return Err(Failure::Broken("it has a password".to_owned()));
    }
    let mut stream = Vec::new();
    let name = ["Workbook", "Book"].into_iter().find(|name| file.exists(name));
    let name = name.ok_or(Failure::Other("an Office document that is no workbook"))?;
    file.open_stream(name)?.take(bytes.len() as u64).read_to_end(&mut stream)?;

    let (mut codes, mut styles, mut starts) = (HashMap::new(), Vec::new(), Vec::new());
    for (kind, record) in records(&stream) {
        match kind {
            SHEET => starts.push(usize::from(word(record, 0)) | usize::from(word(record, 2)) << 16),
            STYLE => styles.push(word(record, 2)),
            FORMAT => {
                let (is_wide, letters) = (word(record, 4) & 1 == 1, record.get(5..).unwrap_or_default());
                let units: Vec<u16> = match is_wide {
                    true => letters.chunks_exact(2).map(|pair| word(pair, 0)).collect(),
                    false => letters.iter().map(|&byte| byte.into()).collect(),
                };
                codes.insert(word(record, 0), String::from_utf16_lossy(&units));
            }
            _ => {}
        }
    }
    let code = |id: &u16| codes.get(id).map(String::as_str).or(ssfmt::format_code_from_id((*id).into())).map(Rc::from);
    let formats: Vec<Option<Rc<str>>> = styles.iter().map(code).collect();
    let mut room = MOST_VALUES;
    starts.into_iter().map(|start| sheet(stream.get(start..).unwrap_or_default(), &formats, &mut room)).collect()
}

fn sheet(stream: &[u8], formats: &[Option<Rc<str>>], room: &mut usize) -> Result<Appearance, Failure> {
    let (mut appearance, mut rows, mut columns) = (Appearance::default(), 0, 0);
    for (kind, record) in records(stream) {
        // Many sheets may begin at one place, so each record counts too.
        *room = room.checked_sub(1).ok_or(Failure::TooLarge)?;
        let (row, first) = (u32::from(word(record, 0)), u32::from(word(record, 2)));
        let cells = match kind {
            NUMBERS => record.len().saturating_sub(6) / 6,
            NUMBER | SHORT_NUMBER | FORMULA | TEXT | SHARED_TEXT | TRUTH => 1,
            _ => 0,
        };
        appearance.is_filtered |= kind == FILTER_MODE;
        appearance.hidden_rows.extend((kind == ROW && word(record, 12) & IS_HIDDEN != 0).then_some(row));
        for (index, column) in (first..).take(cells).enumerate() {
            (rows, columns) = (rows.max(row as usize + 1), columns.max(column as usize + 1));
            let format = formats.get(usize::from(word(record, 4 + 6 * index))).cloned().flatten();
            appearance.looks.extend(format.map(|code| ((row, column), Look::Format(code))));
        }
    }
    *room = room.checked_sub(rows * columns).ok_or(Failure::TooLarge)?;
    Ok(appearance)
}
