//! The rules sheet: components, set-up, turn and winning from the definition, and then the rules in the game's README.

use super::edition::Edition;
use super::inventory::{Inventory, opening};
use super::page::client_text;
use super::{Paper, Selection};
use cardwright_engine::view::scene::{Handle, Scene, Shown};
use cardwright_engine::{Program, Scalar};
use cardwright_format::definition::{Comparator, Condition, Cycle, Definition, Phase, Target, TurnOrder};
use cardwright_playtest::Error;
use indexmap::IndexMap;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use std::collections::BTreeMap;

pub const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
/// More kinds of card than this are counted and not named.
const MOST_NAMED: usize = 16;
/// How many deals are compared to tell what is always so from what is chance.
const DEALS: u64 = 12;

/// The sheet of a whole game.
pub fn whole(game: &Edition<'_>, selection: &Selection, language: &str) -> Result<String, Error> {
    page(game, &Inventory::take(game, selection, language)?, Paper::A4)
}

pub(super) fn page(game: &Edition<'_>, inventory: &Inventory, paper: Paper) -> Result<String, Error> {
    let (rulebook, program) = (game.rulebook, &inventory.program);
    let (definition, (width, height)) = (rulebook.definition(), paper.size());
    let (briefing, flow) = (&definition.briefing, &definition.flow);
    let deals = (0..DEALS).map(|seed| opening(rulebook, program, seed)).collect::<Result<Vec<_>, _>>()?;
    let counts = rulebook.player_counts();
    let players = match counts[..] {
        [least, _, .., most] if most - least + 1 == counts.len() => format!("{least} to {most}"),
        _ => counts.iter().map(usize::to_string).collect::<Vec<_>>().join(", "),
    };
    let facts = [
        Some(format!("Players: {players}")),
        briefing.age_rating.as_ref().map(|age| format!("Ages: {age}")),
        briefing.play_time.as_ref().map(|time| match time.split('_').all(|part| part.parse::<u32>().is_ok()) {
            true => format!("Time: {} minutes", time.replace('_', " to ")),
            false => format!("Time: {}", spaced(time)),
        }),
    ];
    let readme = game.optional_text("README.md")?.map(|text| readme(&text)).filter(|rules| !rules.0.is_empty());
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="UTF-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width";
                title { (rulebook.name()) ": rules" }
                style { (PreEscaped(client_text("print/rules.css"))) "@page { size: " (width) "mm " (height) "mm }" }
            }
            body {
                h1 { (rulebook.name()) }
                p.facts { (facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")) }
                @if let Some(goal) = &briefing.game_goal { p.goal { (goal) } }
                h2 { "Components" }
                (components(definition, inventory))
                h2 { "Set-up" @if counts.len() > 1 { " for " (program.players) } }
                (setup(inventory, &deals))
                h2 { @if flow.cycle == Some(Cycle::Round) { "A round" } @else { "A turn" } }
                (phases(definition, &flow.phases))
                h2 { "Winning" }
                ul {
                    @for condition in &flow.win_conditions { li { b { "To win. " } (ending(condition, program)) } }
                    @for condition in &flow.loss_conditions { li { b { "To lose. " } (ending(condition, program)) } }
                    @if flow.win_conditions.is_empty() { li { (briefing.game_goal.as_deref().unwrap_or("Be the last one in.")) } }
                }
                (legend(definition, inventory))
                @if let Some(rules) = readme { h2 { "The rules in full" } (rules) }
            }
        }
    };
    Ok(page.into_string())
}

fn spaced(id: &str) -> String {
    id.replace('_', " ")
}

/// An id as the start of a sentence.
fn title(id: &str) -> String {
    let mut letters = id.chars();
    spaced(&letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>())
}

fn cards(count: usize) -> String {
    format!("{count} card{}", if count == 1 { "" } else { "s" })
}

/// "8 × Skiff, 2 × Picket", unless there are too many kinds.
fn named<'a>(copies: impl ExactSizeIterator<Item = (&'a str, usize)>) -> Option<String> {
    let name =
        |(name, copies): (&str, usize)| if copies == 1 { name.to_owned() } else { format!("{copies} × {name}") };
    (1..=MOST_NAMED).contains(&copies.len()).then(|| copies.map(name).collect::<Vec<_>>().join(", "))
}

fn components(definition: &Definition, inventory: &Inventory) -> Markup {
    let mut by_type = IndexMap::<&str, Vec<(&str, usize)>>::new();
    for card in &inventory.cards {
        let card_type = inventory.faces[&card.front.id]["type"].as_str().unwrap_or_default();
        by_type.entry(card_type).or_default().push((&card.front.name, card.copies));
    }
    let total = |cards: &[(&str, usize)]| cards.iter().map(|(_, copies)| copies).sum::<usize>();
    let trackers = definition.economy.trackers.iter().filter_map(|tracker| {
        let look = inventory.layout["trackers"].get(tracker.id.as_str()).filter(|look| look["style"] != "hidden")?;
        Some((look["icon"].as_str(), look["name"].as_str()?, tracker.description.as_ref()))
    });
    let (trackers, (columns, rows)): (Vec<_>, _) = (trackers.collect(), inventory.program.grid);
    html! {
        ul {
            li {
                b { (cards(by_type.values().map(|cards| total(cards)).sum())) }
                ul {
                    @for (card_type, cards) in &by_type {
                        @let names = named(cards.iter().copied());
                        @if by_type.len() > 1 {
                            li { (title(card_type)) ": " (total(cards)) @if let Some(names) = names { " (" (names) ")" } }
                        } @else if let Some(names) = names { li { (names) } }
                    }
                }
            }
            @if columns * rows > 0 { li { b { "A board" } " of " (columns) " × " (rows) " cells" } }
            @if !trackers.is_empty() {
                li {
                    b { "Counters, or pencil and paper," } " for:"
                    ul {
                        @for (icon, name, description) in trackers {
                            li { (title(name)) @if let Some(icon) = icon { " " (icon) } @if let Some(words) = description { ". " (words) } }
                        }
                    }
                }
            }
        }
    }
}

/// What each holder has at the first decision. Seats that begin alike are told as one.
fn setup(inventory: &Inventory, deals: &[Scene]) -> Markup {
    let (program, first) = (&inventory.program, &deals[0]);
    // The cards in some zones, if every deal puts the same ones there.
    let contents = |zones: &[usize]| {
        let tally = |deal: &Scene| {
            let mut copies = BTreeMap::<String, usize>::new();
            for piece in zones.iter().flat_map(|&zone| &deal.zones[zone].pieces) {
                let name = inventory.faces.get(&piece.id).and_then(|face| face["name"].as_str());
                *copies.entry(spaced(name.unwrap_or(&piece.id))).or_default() += 1;
            }
            copies
        };
        let copies = tally(first);
        let is_fixed = deals.iter().all(|deal| tally(deal) == copies);
        named(copies.iter().map(|(name, copies)| (name.as_str(), *copies))).filter(|_| is_fixed)
    };
    let lines_of = |holder: Handle| {
        let zones: Vec<usize> = (0..first.zones.len())
            .filter(|&zone| first.zones[zone].holder == holder && first.zones[zone].count > 0)
            .collect();
        let whole = contents(&zones).filter(|_| zones.iter().any(|&zone| contents(&[zone]).is_none()));
        let placed = zones.iter().map(|&number| {
            let (zone, id) = (&first.zones[number], program.instances[number].zone);
            let order =
                |deal: &Scene| deal.zones[number].pieces.iter().map(|piece| piece.id.clone()).collect::<Vec<_>>();
            let chance = if deals.iter().all(|deal| order(deal) == order(first)) { "" } else { ", at random" };
            let facing = match program.instances[number].viewers {
                _ if program.is_public(id) => "face up",
                0 => "face down",
                _ => "not for all to see",
            };
            let held = contents(&[number]).unwrap_or_else(|| cards(zone.count));
            format!("{}: {held}{chance}, {facing}", title(&program.zones[id].name))
        });
        let readings = first.trackers.iter().filter(|reading| reading.holder == holder).filter_map(|reading| {
            let look = inventory.layout["trackers"].get(&reading.id).filter(|look| look["style"] != "hidden")?;
            let (Shown::Number(value), name) = (&reading.value, look["name"].as_str()?) else { return None };
            let is_same = |deal: &Scene| {
                deal.trackers.iter().any(|it| (&it.id, it.holder, &it.value) == (&reading.id, holder, &reading.value))
            };
            if !deals.iter().all(is_same) {
                return Some(format!("{}: decided by chance", title(name)));
            }
            (*value != 0).then(|| format!("{}: {value}", title(name)))
        });
        whole.map(|cards| format!("Cards: {cards}")).into_iter().chain(placed).chain(readings).collect::<Vec<_>>()
    };
    let mut parts = vec![("In the middle".to_owned(), lines_of(Handle::Game))];
    let teams = (0..program.sides).map(Handle::Team).map(lines_of).collect::<Vec<_>>();
    let seats = (0..program.players).map(Handle::Seat).map(lines_of).collect::<Vec<_>>();
    for (who, each) in [("player", seats), ("team", teams)] {
        let common: Vec<String> =
            each[0].iter().filter(|line| each.iter().all(|lines| lines.contains(line))).cloned().collect();
        let own = |(number, lines): (usize, Vec<String>)| {
            (
                format!("{} {}", title(who), number + 1),
                lines.into_iter().filter(|line| !common.contains(line)).collect(),
            )
        };
        parts.push((format!("Each {who}"), common.clone()));
        parts.extend(each.into_iter().enumerate().map(own));
    }
    html! {
        p { "When the first decision is made, the table looks like this." }
        ul {
            @for (who, lines) in parts.iter().filter(|(_, lines)| !lines.is_empty()) {
                li { b { (who) } ul { @for line in lines { li { (line) } } } }
            }
        }
    }
}

fn phases(definition: &Definition, list: &[Phase]) -> Markup {
    html! {
        ol {
            @for phase in list {
                li {
                    b { (title(phase.name.as_ref().unwrap_or(&phase.id.value))) ". " }
                    @if let Some(description) = &phase.description { (description) }
                    @if phase.turn_order.as_ref().is_some_and(|order| order.value == TurnOrder::Simultaneous) {
                        " Everyone chooses at once, in secret."
                    }
                    ul {
                        @for action in &phase.allowed_actions {
                            @let hinted = definition.display.actions.get(action.id.as_str()).and_then(|look| look.name.as_ref());
                            @let template = definition.schema.actions.iter().find(|it| it.id == action.id && action.choose.is_none());
                            @let described = action.description.as_ref().or(template.and_then(|it| it.description.as_ref()));
                            li { (described.or(hinted).cloned().unwrap_or_else(|| title(&action.id))) }
                        }
                    }
                    @if !phase.phases.is_empty() { (phases(definition, &phase.phases)) }
                }
            }
        }
    }
}

/// Its description, or else what its metric says, or else its id.
fn ending(condition: &Condition, program: &Program) -> String {
    let measured = || {
        let (kind, id) = condition.metric.as_ref()?.split_once(':')?;
        let threshold = condition.threshold.as_ref()?.0.to_json();
        let param = program.params.iter().find(|(name, _)| threshold == **name).map(|(_, value)| value);
        let number = if let Some(Scalar::Integer(number)) = param { *number } else { threshold.as_i64()? };
        let comparison = match condition.comparator.unwrap_or(Comparator::AtLeast) {
            Comparator::Less => "less than",
            Comparator::AtMost => "at most",
            Comparator::Equal => "exactly",
            Comparator::Unequal => "other than",
            Comparator::AtLeast => "at least",
            Comparator::More => "more than",
        };
        let whose = if condition.target == Some(Target::Opponent) { "Every opponent's" } else { "Your" };
        let size = if kind == "zone" { " size" } else { "" };
        Some(format!("{whose} {}{size} is {comparison} {number}.", spaced(id)))
    };
    let described = condition.description.clone().or_else(|| measured().filter(|_| condition.when.is_none()));
    described.unwrap_or_else(|| title(&condition.id))
}

/// The keywords and icons on the cards.
fn legend(definition: &Definition, inventory: &Inventory) -> Markup {
    let is_used = |id: &str| {
        inventory
            .faces
            .values()
            .any(|face| face["behaviours"].as_array().is_some_and(|all| all.iter().any(|it| it == id)))
    };
    let keywords = (definition.schema.behaviours.iter().filter(|behaviour| is_used(&behaviour.id)))
        .filter_map(|behaviour| Some((title(&behaviour.id), behaviour.description.clone()?)));
    let icons = inventory.layout["fields"].as_object().into_iter().flatten();
    let icons =
        icons.filter_map(|(_, field)| Some((field["icon"].as_str()?.to_owned(), title(field["name"].as_str()?))));
    let entries: Vec<(String, String)> = keywords.chain(icons).collect();
    html! {
        @if !entries.is_empty() {
            h2 { "On the cards" }
            ul { @for (sign, meaning) in entries { li { b { (sign) } " " (meaning) } } }
        }
    }
}

/// A README's section "Rules", or all of it if it has none. Its markup stays text, and its commands, links and pictures go.
fn readme(text: &str) -> Markup {
    let events: Vec<Event<'_>> =
        Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).collect();
    let level_of =
        |event: &Event<'_>| if let Event::Start(Tag::Heading { level, .. }) = event { Some(*level) } else { None };
    let is_rules = |heading: &[Event<'_>]| {
        level_of(&heading[0]).is_some()
            && matches!(&heading[1], Event::Text(words) if words.eq_ignore_ascii_case("rules"))
    };
    let section = events.windows(3).position(is_rules).map_or(&events[..], |start| {
        let (level, rest) = (level_of(&events[start]), &events[start + 3..]);
        let end = rest.iter().position(|event| level_of(event).is_some_and(|other| Some(other) <= level));
        &rest[..end.unwrap_or(rest.len())]
    });
    let mut is_code = false;
    let kept = section.iter().cloned().filter_map(|event| match event {
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) if !matches!(&*language, "" | "text") => {
            is_code = true;
            None
        }
        _ if is_code => {
            is_code = event != Event::End(TagEnd::CodeBlock);
            None
        }
        Event::Start(Tag::Link { .. } | Tag::Image { .. }) | Event::End(TagEnd::Link | TagEnd::Image) => None,
        Event::Html(markup) | Event::InlineHtml(markup) => Some(Event::Text(markup)),
        Event::Start(Tag::Heading { id, classes, attrs, .. }) => {
            Some(Event::Start(Tag::Heading { level: HeadingLevel::H3, id, classes, attrs }))
        }
        Event::End(TagEnd::Heading(_)) => Some(Event::End(TagEnd::Heading(HeadingLevel::H3))),
        other => Some(other),
    });
    let mut markup = String::new();
    pulldown_cmark::html::push_html(&mut markup, kept);
    PreEscaped(markup)
}
