//! Drawing grid zones of one size as one board.

use super::cards;
use super::screen::{colour_of, screen_width};
use crate::console::{DIM, NOTICE, paint, plain, text_width};
use anstyle::Style;
use cardwright_engine::{Holder, View, ZoneView};

const NARROWEST_CELL: usize = 3;
const WIDEST_CELL: usize = 16;
const MOST_ROWS: usize = 40;
/// The room to the left of the board, for row numbers.
const MARGIN: usize = 3;

/// The lines of a board whose layers are these zones, or none if it would not fit on the screen.
pub fn draw(view: &View, layers: &[&ZoneView], (columns, rows): (usize, usize)) -> Vec<String> {
    let width = (screen_width().saturating_sub(MARGIN + 1) / columns.max(1)).saturating_sub(1).min(WIDEST_CELL);
    if width < NARROWEST_CELL || rows > MOST_ROWS {
        return Vec::new();
    }
    let margin = " ".repeat(MARGIN);
    let rule = |left: char, middle: &str, right: char| {
        paint(DIM, format_args!("{margin}{left}{}{right}", vec!["─".repeat(width); columns].join(middle)))
    };
    let wall = paint(DIM, '│');

    let numbers: String = (0..columns).map(|x| format!(" {x:^width$}")).collect();
    let mut lines = vec![format!("x,y{}", numbers.trim_end()), rule('┌', "┬", '┐')];
    for y in 0..rows {
        let cells: Vec<_> = (0..columns).map(|x| cell_lines(view, layers, (x, y), width)).collect();
        for line in 0..cells.iter().map(Vec::len).max().unwrap_or(0).max(1) {
            let mut text = if line == 0 { format!("{y:>2} {wall}") } else { format!("{margin}{wall}") };
            for cell in &cells {
                let content = cell.get(line).map_or("", String::as_str);
                text += &format!("{content}{}{wall}", " ".repeat(width.saturating_sub(text_width(content))));
            }
            lines.push(text);
        }
        lines.push(if y + 1 < rows { rule('├', "┼", '┤') } else { rule('└', "┴", '┘') });
    }
    lines
}

/// The top card of each layer, with its owner's seat and its changing numbers, then the cell's own trackers.
fn cell_lines(view: &View, layers: &[&ZoneView], (x, y): (usize, usize), width: usize) -> Vec<String> {
    let mut lines = Vec::new();
    let mut add = |style: Style, text: String| {
        lines.extend(textwrap::wrap(&plain(text), width).iter().map(|line| paint(style, line)));
    };
    for (depth, layer) in layers.iter().enumerate() {
        let mut here = layer.cards.iter().filter(|card| card.cell == Some((x, y)));
        let Some(card) = here.next() else { continue };
        let owner = card.owner.map(|seat| format!("[{seat}] ")).unwrap_or_default();
        let beneath = match here.count() {
            0 => String::new(),
            more => format!(" +{more}"),
        };
        if depth == 0 {
            add(colour_of(view, card.owner).bold(), format!("{owner}{}{beneath}", card.name));
        } else {
            add(colour_of(view, card.owner).italic(), format!("~{owner}{}{beneath}", card.name));
        }
        cards::trackers(card).into_iter().for_each(|tracker| add(NOTICE, tracker));
    }
    let trackers = view.trackers.iter().filter(|tracker| tracker.holder == Holder::Cell { x, y });
    for tracker in trackers.filter(|tracker| !cards::is_blank(&tracker.value)) {
        add(DIM, cards::named_value(&tracker.name, &tracker.value));
    }
    lines
}
