//! How a game is drawn: its `display` hints, and for whatever they leave out, what its definition suggests.

use cardwright_engine::Program;
use cardwright_engine::ids::PropertyId;
use cardwright_engine::ir::Type;
use cardwright_engine::program::{BEHAVIOURS, KINDS, Spots, Storage, TYPE, Zone};
use cardwright_engine::view::scene::Printed;
use cardwright_engine::view::scene::Shown;
use cardwright_format::definition::{
    CardLook, Cycle, Definition, Layout, Look, Phase, Role, SymbolLook, TrackerStyle, Visibility, image_type,
};
use cardwright_format::{Fault, Name, Span};
use cardwright_playtest::Rulebook;
use serde_json::{Map, Value, json};
use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

/// Where card files keep their pictures.
const CARD_IMAGE_FOLDERS: [&str; 3] = ["", "assets/cards/", "../assets/cards/"];
/// How many of a field's symbols are listed in a layout.
const MOST_SYMBOLS: usize = 52;

/// The suits of `std:ranked`: each one's symbol, name, pip and ink.
const SUITS: [[&str; 4]; 4] = [
    ["C", "clubs", "♣", "#1c2430"],
    ["D", "diamonds", "♦", "#c62828"],
    ["H", "hearts", "♥", "#c62828"],
    ["S", "spades", "♠", "#1c2430"],
];

fn text(name: &Option<Name>) -> Option<&str> {
    name.as_ref().map(|name| name.as_str())
}

/// Every image that the game names, each with the paths from the game's folder at which it may be.
pub fn images(rulebook: &Rulebook) -> impl Iterator<Item = (String, impl FnOnce() -> Vec<String>)> {
    let (hinted, cards) =
        (rulebook.definition().display.images().map(|path| path.as_str()), &rulebook.definition().content.cards);
    let printed = cards.iter().filter_map(|card| card.image.as_ref()).flat_map(|image| {
        let all = image.members().into_iter().flat_map(|languages| languages.values()).chain([image]);
        all.filter_map(|node| Some((node.as_str().filter(|path| is_local(path))?, Some(node.span))))
    });
    hinted.map(|path| (path, None)).chain(printed).map(move |(path, written)| {
        let places = move || {
            // A card's own path is from the file that names it.
            let file = |span| rulebook.locate(&Fault::error("", span, "")).file;
            let folder_of = |file: String| file.rfind('/').map_or(String::new(), |slash| file[..=slash].to_owned());
            let [own, main] = [written.unwrap_or_default(), Span::default()].map(|span| folder_of(file(span)));
            let (folder, path) = (own.strip_prefix(&main).unwrap_or_default(), path.replace('\\', "/"));
            CARD_IMAGE_FOLDERS.iter().map(|inside| format!("{folder}{inside}{path}")).collect()
        };
        (tidy_path(path), places)
    })
}

fn is_local(path: &str) -> bool {
    !path.contains(':') && !path.starts_with(['/', '\\']) && image_type(path).is_some()
}

/// A path as a browser will ask for it.
pub fn tidy_path(path: &str) -> String {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | "..")).collect::<Vec<_>>().join("/")
}

pub fn image_address(game: &str, path: Option<&str>) -> Option<String> {
    let mut address = format!("/images/{game}/");
    for byte in tidy_path(path.filter(|_| !game.is_empty())?).bytes() {
        match byte {
            b'/' | b'.' | b'-' | b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => address.push(byte.into()),
            _ => write!(address, "%{byte:02X}").ok()?,
        }
    }
    Some(address)
}

fn look(game: &str, look: &Look) -> Value {
    json!({ "colour": text(&look.colour), "icon": text(&look.icon), "image": image_address(game, text(&look.image)) })
}

/// Adds what the hints give to what is known of some symbols.
fn with_symbol_looks<'h>(
    mut values: Map<String, Value>,
    hints: impl Iterator<Item = (&'h Name, &'h SymbolLook)>,
) -> Map<String, Value> {
    for (symbol, look) in hints {
        let known = values.entry(symbol.as_str()).or_insert(json!({}));
        let given = [("name", look.name.as_deref()), ("icon", text(&look.icon)), ("colour", text(&look.colour))];
        given.into_iter().filter(|(_, value)| value.is_some()).for_each(|(key, value)| known[key] = json!(value));
    }
    values
}

/// A game as the lobby lists it.
pub fn summary(id: &str, rulebook: &Rulebook, is_own: bool) -> Value {
    let (definition, players) = (rulebook.definition(), rulebook.player_counts());
    json!({
        "id": id,
        "name": rulebook.name(),
        "goal": definition.briefing.game_goal,
        "players": players,
        "look": look(id, &definition.display.table),
        "own": is_own,
    })
}

pub struct Looks<'a> {
    game: &'a str,
    definition: &'a Definition,
    private_fields: &'a [String],
    program: &'a Program,
    pub language: &'a str,
}

impl<'a> Looks<'a> {
    /// `game` is the id of the game that serves its images, or empty if none does.
    pub fn new(game: &'a str, rulebook: &'a Rulebook, program: &'a Program, language: &'a str) -> Self {
        Self { game, definition: rulebook.definition(), private_fields: rulebook.private_fields(), program, language }
    }

    /// All that stays the same throughout a game. It names no card.
    pub fn layout(&self) -> Value {
        let (program, definition, display) = (self.program, self.definition, &self.definition.display);
        let texts = program.kinds.iter().flat_map(|kind| kind.name.0.iter().chain(&kind.text.0));
        let languages: BTreeSet<&str> = texts.map(|(code, _)| code.as_str()).chain(["en"]).collect();
        let actions = (display.actions.iter()).map(|(id, look)| {
            let (icon, at) = (text(&look.icon), text(&look.at));
            (id.value.clone(), json!({ "name": look.name, "icon": icon, "confirm": look.confirm, "at": at }))
        });
        let behaviours = (definition.schema.behaviours.iter())
            .filter_map(|behaviour| Some((behaviour.id.value.clone(), json!(behaviour.description.as_ref()?))));
        let endings = (definition.flow.win_conditions.iter().chain(&definition.flow.loss_conditions))
            .filter_map(|ending| Some((ending.id.value.clone(), json!(ending.description.as_ref()?))));
        let mut phases = Map::new();
        add_phases(&definition.flow.phases, &mut phases);
        json!({
            "game": self.game,
            "name": program.name,
            "goal": program.goal,
            "teams": program.has_teams.then_some(program.sides),
            "cooperative": program.sides == 1,
            "has_deals": definition.flow.cycle == Some(Cycle::Round),
            "languages": languages,
            "table": look(self.game, &display.table),
            "card_back": look(self.game, &display.card_back),
            "zones": program.zones.iter().map(|zone| (zone.id.clone(), self.zone(zone))).collect::<Map<_, _>>(),
            "fields": self.fields(),
            "trackers": self.trackers(),
            "actions": actions.collect::<Map<_, _>>(),
            "behaviours": behaviours.collect::<Map<_, _>>(),
            "phases": phases,
            "endings": endings.collect::<Map<_, _>>(),
            "has_mana": definition.economy.mana.is_some(),
        })
    }

    fn zone(&self, zone: &Zone) -> Value {
        let hints = self.definition.display.zones.get(zone.id.as_str());
        let declared = self.definition.topology.zones.iter().find(|declared| *declared.id == zone.id);
        json!({
            "name": zone.name,
            "description": declared.map(|declared| &declared.description),
            "layout": self.zone_layout(zone),
            "group_by": hints.and_then(|hints| text(&hints.group_by)),
            "total": hints.and_then(|hints| text(&hints.total)),
            "under": hints.and_then(|hints| text(&hints.under)),
            "slot_names": hints.map_or(&[][..], |hints| &hints.slot_names),
            "tints_table": hints.is_some_and(|hints| hints.tints_table),
            "grid": if let Spots::Grid(width, height) = zone.spots { Some((width, height)) } else { None },
            "slots": if let Spots::Slots(count) = zone.spots { Some(count) } else { None },
            "by_card": matches!(zone.spots, Spots::Piles(_)),
            "newest_first": zone.order == cardwright_engine::program::Order::Stack,
            "main": matches!(zone.display.as_deref(), Some("battlefield" | "market")),
        })
    }

    pub fn zone_layout(&self, zone: &Zone) -> Layout {
        let hinted = self.definition.display.zones.get(zone.id.as_str()).and_then(|hints| hints.layout);
        hinted.unwrap_or_else(|| self.usual_layout(zone))
    }

    pub fn role(&self, tracker: &str) -> Option<Role> {
        self.definition.economy.trackers.iter().find(|declared| *declared.id == tracker)?.role
    }

    /// The field that a card's tracker is taken from.
    pub fn reduced_field(&self, tracker: &str) -> Option<&str> {
        let hinted = self.definition.display.trackers.get(tracker).and_then(|hints| text(&hints.reduces));
        // The tracker of the `tactics` catalog.
        hinted.or((tracker == "wounds").then_some("health")).filter(|field| self.field(field).is_some())
    }

    fn usual_layout(&self, zone: &Zone) -> Layout {
        let viewers = self.program.instances[zone.instances.start].viewers;
        let is_public = viewers >> self.program.players != 0;
        let is_heap = ["discard", "graveyard", "trash", "exile", "pile"].iter().any(|word| zone.id.contains(word));
        match zone.display.as_deref() {
            _ if zone.spots != Spots::None => Layout::Row,
            // The zone of `std:tricks`.
            _ if zone.id == "current_trick" => Layout::Trick,
            Some("hand") => Layout::Hand,
            Some("deck" | "pile" | "discard") => Layout::Pile,
            Some("area" | "battlefield" | "market") => Layout::Row,
            _ if zone.id == "hand" => Layout::Hand,
            _ if viewers == 0 || (is_public && is_heap) => Layout::Pile,
            _ => Layout::Row,
        }
    }

    fn field(&self, id: &str) -> Option<PropertyId> {
        let properties = &self.program.properties;
        properties.position(|property| property.id == id && matches!(property.storage, Storage::Field(_)))
    }

    fn fields(&self) -> Map<String, Value> {
        let fields = self.program.properties.iter().filter(|property| matches!(property.storage, Storage::Field(_)));
        let mut all = Map::new();
        for field in fields.filter(|field| !self.private_fields.contains(&field.id)) {
            let hints = self.definition.display.fields.get(field.id.as_str());
            // Their order keeps apart the colours that the page makes up for them.
            let symbols = match field.ty {
                Type::Symbol(Some(domain)) | Type::SymbolSet(domain) if domain != KINDS => {
                    self.program.domains[domain].values.as_slice()
                }
                _ => &[],
            };
            let symbols = symbols.iter().take(MOST_SYMBOLS).map(|&symbol| self.program.symbols[symbol].clone());
            let mut values: Map<_, _> = symbols.map(|symbol| (symbol, json!({}))).collect();
            for [suit, name, icon, colour] in SUITS.into_iter().filter(|_| field.id == "suit") {
                values.insert(suit.into(), json!({ "name": name, "icon": icon, "colour": colour }));
            }
            let values = with_symbol_looks(values, hints.iter().flat_map(|hints| &hints.values));
            let icon = hints.and_then(|hints| text(&hints.icon));
            all.entry(&field.id).or_insert(json!({ "name": field.name, "icon": icon, "values": values }));
        }
        all
    }

    fn trackers(&self) -> Map<String, Value> {
        let tracker = |declared: &cardwright_format::definition::Tracker| {
            let id = declared.id.as_str();
            let is_it = |property: &&cardwright_engine::program::Property| {
                property.id == id && property.shown && !matches!(property.storage, Storage::Field(_))
            };
            let (property, hints) =
                (self.program.properties.iter().find(is_it)?, self.definition.display.trackers.get(id));
            let usual = match id {
                "tapped" | "exhausted" | "rested" | "dull" if declared.per_card => TrackerStyle::Turned,
                _ if declared.role == Some(Role::Life) && !declared.per_card => TrackerStyle::Bar,
                _ => TrackerStyle::Label,
            };
            let full = if property.max == i64::MAX { property.initial } else { property.max };
            let look = json!({
                "name": property.name,
                "description": declared.description,
                "style": hints.and_then(|hints| hints.style).unwrap_or(usual),
                "icon": hints.and_then(|hints| text(&hints.icon)),
                "reduces": self.reduced_field(id),
                "always_on": hints.iter().flat_map(|hints| &hints.always_on).map(|it| &it.value).collect::<Vec<_>>(),
                "points_at": hints.and_then(|hints| text(&hints.points_at)),
                "starts_at": self.program.starting_value(property),
                "is_score": declared.role == Some(Role::Score),
                "full": (property.ty == Type::Integer).then_some(full),
                "values_of": text(&declared.values_of),
                "values": with_symbol_looks(Map::new(), hints.iter().flat_map(|hints| &hints.values)),
                "is_secret": declared.visibility.is_some_and(|visibility| *visibility != Visibility::Public),
                "held_by": match property.storage {
                    Storage::Player(_) => Some("seat"),
                    Storage::Team(_) => Some("team"),
                    Storage::Game(_) => Some("game"),
                    _ => None,
                },
                "important": declared.role.is_some_and(|role| role != Role::Counter),
            });
            Some((id.to_owned(), look))
        };
        self.definition.economy.trackers.iter().filter_map(tracker).collect()
    }

    /// The ids of the cards that the deck builder offers, in the game's order.
    pub fn deck_cards(&self) -> Vec<&'a str> {
        let kinds = &self.program.kinds;
        let backs: BTreeSet<usize> = kinds.iter().filter_map(|kind| kind.back.map(usize::from)).collect();
        let offered = (0..kinds.len()).filter(|kind| !kinds[*kind].token && !backs.contains(kind));
        offered.map(|kind| self.program.symbols[kind].as_str()).collect()
    }

    /// What is printed on the cards with these ids, and how they look.
    pub fn faces(&self, ids: BTreeSet<&str>) -> Map<String, Value> {
        if ids.is_empty() {
            return Map::new();
        }
        let (kinds, symbols) = (&self.program.kinds, &self.program.symbols);
        let fronts = (0..kinds.len()).filter(|&kind| ids.contains(symbols[kind].as_str()));
        let wanted: BTreeSet<usize> =
            fronts.flat_map(|kind| kinds[kind].back.map(usize::from).into_iter().chain([kind])).collect();
        let pictured = self.definition.content.cards.iter().filter_map(|card| {
            let image = card.image.as_ref()?;
            let languages = [self.language, self.language.split('-').next()?, "en"];
            let translated = languages.into_iter().find_map(|code| image.get(code));
            let image = translated.or_else(|| image.members()?.values().next()).unwrap_or(image);
            Some((card.id.as_str(), image.as_str().filter(|path| is_local(path))?))
        });
        let images: HashMap<&str, &str> = pictured.collect();
        let face = |kind: usize| self.face(kind, &symbols[kind], images.get(symbols[kind].as_str()).copied());
        wanted.into_iter().map(|kind| (symbols[kind].clone(), face(kind))).collect()
    }

    fn face(&self, number: usize, id: &str, printed_image: Option<&'a str>) -> Value {
        let (program, display) = (self.program, &self.definition.display);
        let kind = &program.kinds[number];
        let symbols =
            |field| if let Shown::Symbols(symbols) = program.printed(field, number) { symbols } else { vec![] };
        let first_symbol = |field: &str| symbols(self.field(field)?).into_iter().next();
        let card_type = symbols(TYPE).pop().unwrap_or_default();
        let (own, of_type) = (display.cards.get(id), display.types.get(card_type.as_str()));
        let hint = |key: fn(&CardLook) -> &Option<Name>, look: Option<&'a CardLook>| look.and_then(|it| text(key(it)));
        let either = |key| hint(key, own).or(hint(key, of_type));

        let fields = kind.shown_fields.iter().map(|&field| (program.properties[field].id.clone(), field));
        let first_symbolic = fields.clone().find(|(_, field)| !symbols(*field).is_empty()).map(|(id, _)| id);
        let colour_by = text(&display.colour_by).map(str::to_owned).or(first_symbolic);
        let emblems = colour_by.as_deref().and_then(|field| self.field(field)).map(symbols).unwrap_or_default();
        let is_horizontal =
            self.field("is_horizontal").is_some_and(|it| program.printed(it, number) == Shown::Truth(true));
        let on_face = [own, of_type].into_iter().find_map(|look| look?.face.as_ref());
        json!({
            "name": kind.name.get(self.language).unwrap_or(id),
            "text": kind.text.get(self.language),
            "type": card_type,
            "token": kind.token,
            "back": kind.back.map(|back| &program.symbols[usize::from(back)]),
            "behaviours": symbols(BEHAVIOURS),
            "fields": fields.map(|(id, field)| (id, json!(program.printed(field, number)))).collect::<Map<_, _>>(),
            "on_face": on_face.map(|fields| fields.iter().map(|field| &field.value).collect::<Vec<_>>()),
            "rank_and_suit": first_symbol("rank").zip(first_symbol("suit")),
            "colour": hint(|look| &look.colour, own),
            "type_colour": hint(|look| &look.colour, of_type),
            "colour_by": colour_by,
            "emblems": emblems,
            "icon": either(|look| &look.icon),
            "image": image_address(self.game, hint(|look| &look.image, own).or(printed_image).or(either(|look| &look.image))),
            "horizontal": ([own, of_type].into_iter()).find_map(|look| look?.horizontal).unwrap_or(is_horizontal),
        })
    }
}

fn add_phases(phases: &[Phase], all: &mut Map<String, Value>) {
    for phase in phases {
        all.insert(phase.id.value.clone(), json!({ "name": phase.name, "description": phase.description }));
        add_phases(&phase.phases, all);
    }
}
