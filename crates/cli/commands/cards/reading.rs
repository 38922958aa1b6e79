//! Says how each sheet and column of a card file was taken.

use crate::console::{BOLD, Console, DIM, counted, paint, plain};
use cardwright_format::{ColumnReading, SheetReading};

pub fn show(sheets: &[SheetReading], console: &mut Console) {
    if sheets.is_empty() {
        console.line("These cards come from no spreadsheet, nor from another program's file.");
    }
    for SheetReading { file, sheet, cards, columns, left_out, .. } in sheets {
        let title = if sheet.is_empty() { file.clone() } else { format!("{file}, `{sheet}`") };
        console.line(format_args!("{}: {}", paint(BOLD, plain(title)), counted(*cards as u64, "card")));
        let listed = |is_wanted: fn(&ColumnReading) -> bool| {
            let taken = |reading: &ColumnReading| match reading {
                ColumnReading { column, key, is_unused: false, .. } if column != key => format!("{column} → {key}"),
                ColumnReading { column, .. } => column.clone(),
            };
            Vec::from_iter(columns.iter().filter(|reading| is_wanted(reading)).map(taken)).join(", ")
        };
        let lines = [
            ("keys", listed(|reading| !reading.is_field)),
            ("fields", listed(|reading| reading.is_field && !reading.is_unused)),
            ("unused", listed(|reading| reading.is_unused)),
            ("left out", left_out.join("; ")),
        ];
        for (label, line) in lines.iter().filter(|(_, line)| !line.is_empty()) {
            console.line(format_args!("  {}  {}", paint(DIM, format_args!("{label:<8}")), plain(line)));
        }
    }
}
