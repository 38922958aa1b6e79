//! Cockatrice's card database, in versions 3 and 4.

use crate::document::check_count;
use crate::native::{Group, Row};
use crate::text::{exact_integer, put};
use crate::xml::{Xml, attribute, is_called};
use cardwright_format::{Fault, Members, Node, NodeKind, Report, Span};
use roxmltree::Node as Element;

pub fn read(file: u32, report: &mut Report<'_>) -> Option<Group> {
    let xml = Xml::parse(report.sources.text(file), file, report.faults)?;
    let (root, start) = (xml.document.root_element(), Span::new(file, 0..0));
    if !is_called(root, &["cockatrice_carddatabase"]) {
        let (format, hint) = match root.tag_name().name() {
            "cockatrice_deck" | "Deck" | "deck" => ("a deck in XML".to_owned(), "read it with `cardwright deck`"),
            "Workbook" | "document" => ("a spreadsheet in plain XML".to_owned(), "save it as xlsx, ODS or CSV"),
            other => (format!("XML whose root is `{other}`"), "export it as CSV, JSON or Cockatrice's XML"),
        };
        let message = format!("this file is {format}, and of XML only Cockatrice's cards are read");
        report.faults.push(Fault::error("unknown-format", start, message).hint(hint));
        return None;
    }
    let lists = root.children().filter(|list| is_called(*list, &["cards"]));
    let cards: Vec<_> = lists.flat_map(|list| list.children()).filter(|card| is_called(*card, &["card"])).collect();
    check_count(cards.len(), "cards", start, report.faults)?;
    if cards.is_empty() {
        report.faults.push(
            Fault::warning("no-cards", start, "this file holds no cards").hint("check that it is the right file"),
        );
    }
    Some(Group { rows: cards.into_iter().map(|card| row(card, &xml)).collect(), ..Group::default() })
}

fn value(text: &str, span: Span) -> Node {
    exact_integer(text).map_or_else(|| Node::text(text, span), |number| Node { kind: NodeKind::Integer(number), span })
}

/// Adds a value, and makes a list of one that is given several times, as a card's sets are.
fn add(fields: &mut Members, key: &str, value: Node) {
    match fields.get_mut(key) {
        Some(Node { kind: NodeKind::Array(items), .. }) => items.push(value),
        Some(first) => *first = Node::array(vec![first.clone(), value], first.span),
        None => put(fields, key, value),
    }
}

fn row(card: Element<'_, '_>, xml: &Xml<'_>) -> Row {
    let (mut fields, mut legality) = (Members::new(), Members::new());
    // Version 4 has most of a card's values inside `prop`.
    for element in card.descendants().skip(1).filter(|element| element.is_element() && !is_called(*element, &["prop"]))
    {
        let (key, span) = (element.tag_name().name(), xml.span(element));
        let text: String = element.children().filter(Element::is_text).filter_map(|part| part.text()).collect();
        let text = text.trim();
        if key == "set" {
            for (field, name) in [("image", "picurl"), ("rarity", "rarity"), ("number", "num")] {
                let given =
                    attribute(element, &[name]).filter(|given| !given.is_empty() && !fields.contains_key(field));
                given.into_iter().for_each(|given| put(&mut fields, field, value(given, span)));
            }
        }
        match (key, key.strip_prefix("format-")) {
            _ if text.is_empty() => {}
            (_, Some(format)) => put(&mut legality, format, value(text, span)),
            ("manacost", _) => add(&mut fields, "cost", value(&in_braces(text), span)),
            ("pt", _) if let Some((power, toughness)) = text.split_once('/') => {
                add(&mut fields, "power", value(power.trim(), span));
                add(&mut fields, "toughness", value(toughness.trim(), span));
            }
            _ => add(&mut fields, key, value(text, span)),
        }
    }
    // Beside a main type, `type` is the whole line, such as "Creature - Elf Druid".
    if let Some(main) = fields.shift_remove("maintype") {
        fields.shift_remove("type").into_iter().for_each(|line| put(&mut fields, "type_line", line));
        put(&mut fields, "type", main);
    }
    if !legality.is_empty() {
        put(&mut fields, "legality", Node::object(legality, xml.span(card)));
    }
    Row::new(fields, xml.span(card))
}

/// Cockatrice puts only a hybrid symbol in braces: `2W{U/R}` is `{2}{W}{U/R}`. Any other text is left as it is.
fn in_braces(cost: &str) -> String {
    let (mut symbols, mut rest) = (String::new(), cost);
    while let Some(first) = rest.chars().next().filter(|_| exact_integer(cost).is_none()) {
        let length = match first {
            '{' => rest.find('}').map(|end| end + 1),
            '0'..='9' => Some(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len())),
            'A'..='Z' => Some(1),
            _ => None,
        };
        let Some((symbol, after)) = length.map(|length| rest.split_at(length)) else { break };
        symbols += &format!("{{{}}}", symbol.trim_matches(['{', '}']));
        rest = after;
    }
    if rest.is_empty() { symbols } else { cost.to_owned() }
}
