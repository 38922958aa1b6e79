//! Numbers as people write them: `12,000`, `1 000`, `1.000`, `25%`.

use crate::native::Group;
use crate::text::{fold, integer, is_no_number};
use cardwright_format::{Node, NodeKind};
use std::collections::HashMap;

const UNITS: [char; 5] = ['%', '$', '€', '£', '¥'];

#[derive(Copy, Clone, Debug, PartialEq)]
pub enum Number {
    Whole(i64),
    /// With marks that can only group thousands, as in `1 000` or `1.000.000`.
    Grouped(i64, char),
    /// With one point or comma before its last three digits: this many, if the mark groups thousands.
    Ambiguous(i64, char),
    Fraction,
}

/// `None` if it is no number at all.
pub fn number(value: &Node) -> Option<Number> {
    if let Some(whole) = integer(value) {
        return Some(Number::Whole(whole));
    }
    match &value.kind {
        NodeKind::Float(_) => Some(Number::Fraction),
        NodeKind::String(text) if text.len() < 40 => parse(fold(text).replace('−', "-").trim_matches(UNITS).trim()),
        _ => None,
    }
}

fn parse(text: &str) -> Option<Number> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text.trim_start_matches('+')), |rest| (-1, rest));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let whole = |part: &str| Some(sign * part.replace(|c: char| !c.is_ascii_digit(), "").parse::<i64>().ok()?);
    let grouping = |part: &str| {
        [',', '.', ' ', '\''].into_iter().find(|&mark| {
            let groups: Vec<&str> = part.split(mark).collect();
            let [first, middle @ .., last] = &groups[..] else { return false };
            // India groups by twos, but for the last three digits.
            let is_regular = [2, 3].iter().any(|&size| middle.iter().all(|group| group.len() == size));
            groups.iter().all(|group| is_digits(group))
                && first.len() <= 3
                && !first.starts_with('0')
                && is_regular
                && last.len() == 3
        })
    };
    if is_digits(digits) {
        return whole(digits).map(Number::Whole);
    }
    if let Some(mark) = grouping(digits) {
        let is_sure = !".,".contains(mark) || digits.matches(mark).count() > 1;
        return whole(digits)
            .map(|whole| if is_sure { Number::Grouped(whole, mark) } else { Number::Ambiguous(whole, mark) });
    }
    let (before, after) = digits.rsplit_once(['.', ',']).filter(|(_, after)| is_digits(after))?;
    let mark = grouping(before);
    if !(before.is_empty() || is_digits(before) || mark.is_some()) {
        return None;
    }
    match (after.bytes().all(|digit| digit == b'0'), mark) {
        (true, Some(mark)) => whole(before).map(|whole| Number::Grouped(whole, mark)),
        (true, None) => whole(before).map(Number::Whole),
        (false, _) => Some(Number::Fraction),
    }
}

/// The whole number that a field's value stands for, with or without a unit.
pub fn whole_number(value: &Node) -> Option<i64> {
    match number(value)? {
        Number::Whole(whole) | Number::Grouped(whole, _) => Some(whole),
        Number::Ambiguous(..) | Number::Fraction => None,
    }
}

/// What a column's values say of how it writes numbers.
#[derive(Default)]
struct Evidence {
    numbers: Vec<Number>,
    others: usize,
}

impl Evidence {
    /// Whether `mark` groups thousands here. `usual` is the mark that does so where the file comes from.
    fn groups_by(&self, mark: char, usual: char) -> bool {
        let any = |test: &dyn Fn(Number) -> bool| self.numbers.iter().any(|&number| test(number));
        let is_against = |number| match number {
            Number::Grouped(_, other) | Number::Ambiguous(_, other) => other != mark,
            Number::Fraction => true,
            Number::Whole(_) => false,
        };
        // Nobody writes one as `1.000` in a column that has a plain `500`.
        let is_for = |number| matches!(number, Number::Grouped(..) | Number::Whole(100..));
        !any(&is_against) && (mark == usual || any(&is_for))
    }
}

/// Makes numbers of the values with grouped thousands, in the columns of numbers that leave no doubt.
pub fn read_thousands(group: &mut Group, may_hold_numbers: impl Fn(&str) -> bool) {
    let is_grouped = |value: &Node| {
        value.as_str().is_some_and(|text| text.starts_with(|c: char| c.is_numeric() || "+-−".contains(c)))
            && matches!(number(value), Some(Number::Grouped(..) | Number::Ambiguous(..)))
    };
    let cells = || group.rows.iter().flat_map(|row| &row.fields);
    let mut columns: HashMap<String, Evidence> = (cells().filter(|(_, value)| is_grouped(value)))
        .filter(|(column, _)| may_hold_numbers(column))
        .map(|(column, _)| (column.value.clone(), Evidence::default()))
        .collect();
    for (column, value) in cells().filter(|(_, value)| !is_no_number(value)) {
        if let Some(evidence) = columns.get_mut(column.as_str()) {
            match number(value) {
                Some(number) => evidence.numbers.push(number),
                None => evidence.others += 1,
            }
        }
    }
    let usual = if group.has_decimal_comma { '.' } else { ',' };
    for (column, evidence) in columns.iter().filter(|(_, evidence)| evidence.numbers.len() >= evidence.others) {
        let marks: Vec<char> = ['.', ','].into_iter().filter(|&mark| evidence.groups_by(mark, usual)).collect();
        for value in
            group.rows.iter_mut().filter_map(|row| row.fields.get_mut(column.as_str())).filter(|it| is_grouped(it))
        {
            match number(value) {
                Some(Number::Grouped(whole, _)) => value.kind = NodeKind::Integer(whole),
                Some(Number::Ambiguous(whole, mark)) if marks.contains(&mark) => value.kind = NodeKind::Integer(whole),
                _ => {}
            }
        }
    }
}
