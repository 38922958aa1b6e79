//! Decks in XML: MTGO's, and others that have an element for each card.

use super::{DeckList, Entry, copies};
use crate::xml::{Xml, attribute, is_called};
use cardwright_format::{Fault, Name, Node};
use roxmltree::Node as Element;

pub fn read(text: &str, mut name: Name, faults: &mut Vec<Fault>) -> Option<DeckList> {
    let xml = Xml::parse(text, name.span.file, faults)?;
    if is_called(xml.document.root_element(), &["cockatrice_carddatabase"]) {
        let fault = Fault::error("unknown-format", name.span, "this file holds Cockatrice's cards, not a deck");
        faults.push(fault.hint("a card file goes after `--cards`"));
        return None;
    }
    let mut entries = Vec::new();
    for element in xml.document.descendants().filter(Element::is_element) {
        let span = xml.span(element);
        let named = |text: &str| Some(Name::new(text.trim().to_owned(), span)).filter(|name| !name.is_empty());
        if is_called(element, &["deckname", "title"]) {
            name = element.text().and_then(named).unwrap_or(name);
        }
        if !is_called(element, &["card", "cards"]) || element.children().any(|child| is_called(child, &["card"])) {
            continue;
        }
        let inner = element.children().find(|child| is_called(*child, &["name"])).unwrap_or(element);
        let names = [attribute(element, &["name"]), inner.text(), attribute(inner, &["id", "catid"])];
        let names: Vec<Name> = names.into_iter().flatten().filter_map(named).collect();
        let count = attribute(element, &["quantity", "qty", "count", "number"]);
        let count = count.map_or(Some(1), |count| copies(&Node::text(count, span), faults));
        let is_side = attribute(element, &["sideboard"]).is_some_and(|side| side.eq_ignore_ascii_case("true"));
        let holder =
            element.parent_element().map(|holder| attribute(holder, &["name"]).unwrap_or(holder.tag_name().name()));
        let section = if is_side { "Sideboard" } else { holder.unwrap_or_default() };
        let printing = ["setShortName", "set", "collectorNumber"]
            .map(|key| attribute(element, &[key]).unwrap_or_default())
            .join("|");
        if names.is_empty() {
            faults.push(Fault::error("unnamed-card", span, "this names no card").hint("give it a `name`"));
        } else {
            entries.extend(count.map(|count| Entry { printing, ..Entry::new(names, count, section) }));
        }
    }
    Some(DeckList::new(name, entries))
}
