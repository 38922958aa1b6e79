//! Checks the hints in `display`. A name that the game lacks is only a warning, so that a variant can remove a card
//! from the game that it includes.

use crate::context::{Compiler, names};
use cardwright_format::definition::{CardLook, Look, image_type};
use cardwright_format::{Fault, Name};
use cardwright_ir::ids::PropertyId;

/// Room for the longest emoji, which is ten characters.
const LONGEST_ICON: usize = 12;

impl Compiler<'_> {
    pub fn check_display(&mut self) {
        let (definition, display) = (self.definition, &self.definition.display);
        for Look { colour, icon, image } in [&display.table, &display.card_back] {
            self.check_look(colour, icon, image);
        }
        let fields = names(self.fields.keys());
        for CardLook { colour, icon, image, face, .. } in display.types.values().chain(display.cards.values()) {
            self.check_look(colour, icon, image);
            self.check_known("field", face.iter().flatten(), &fields);
        }
        for (id, field) in &display.fields {
            self.check_look(&None, &field.icon, &None);
            field.values.values().for_each(|symbol| self.check_look(&symbol.colour, &symbol.icon, &None));
            let domain = self.fields.get(id.as_str()).and_then(|&field| self.symbols_of(field));
            if self.fields.contains_key(id.as_str()) {
                self.check_known(id, field.values.keys(), &domain.unwrap_or_default());
            }
        }
        for (id, tracker) in &display.trackers {
            tracker.values.values().for_each(|symbol| self.check_look(&symbol.colour, &symbol.icon, &None));
            if let Some(&property) = self.trackers.get(id.as_str()) {
                self.check_known(id, tracker.values.keys(), &self.symbols_of(property).unwrap_or_default());
            }
        }
        let icons = display.trackers.values().map(|look| &look.icon);
        for icon in icons.chain(display.actions.values().map(|look| &look.icon)) {
            self.check_look(&None, icon, &None);
        }

        let reduced = display.trackers.values().filter_map(|look| look.reduces.as_ref());
        let groups =
            display.zones.values().filter_map(|look| look.group_by.as_ref()).filter(|by| by.as_str() != "type");
        let totals = display.zones.values().filter_map(|look| look.total.as_ref());
        self.check_known(
            "field",
            display.fields.keys().chain(&display.colour_by).chain(reduced).chain(groups).chain(totals),
            &fields,
        );
        let types = definition.schema.types.iter().chain(definition.schema.types_enabled.iter().flatten());
        let marked = display.trackers.values().flat_map(|look| &look.always_on);
        self.check_known("type", display.types.keys().chain(marked), &names(types.map(|declared| &declared.id)));
        self.check_known("card", display.cards.keys(), &names(self.cards.iter().map(|card| &card.id)));
        let trackers = names(definition.economy.trackers.iter().map(|tracker| &tracker.id));
        let aims = display.trackers.values().filter_map(|look| look.points_at.as_ref());
        self.check_known(
            "tracker",
            display.trackers.keys().chain(aims.filter(|aim| aim.as_str() != "opponent")),
            &trackers,
        );
        self.check_known("zone", display.zone_names(), &names(self.program.zones.iter().map(|zone| &zone.id)));
        let mut actions = names(self.program.actions.iter().map(|action| &action.name));
        actions.sort();
        actions.dedup();
        self.check_known("action", display.actions.keys(), &actions);
    }

    fn symbols_of(&self, field: PropertyId) -> Option<Vec<String>> {
        use cardwright_ir::expr::Type::{Symbol, SymbolSet};
        let (Symbol(Some(domain)) | SymbolSet(domain)) = self.program.properties[field].ty else { return None };
        Some(self.program.domains[domain].values.iter().map(|&symbol| self.program.symbols[symbol].clone()).collect())
    }

    fn check_known<'n>(&mut self, what: &str, used: impl IntoIterator<Item = &'n Name>, known: &[String]) {
        let is_known: std::collections::BTreeSet<&String> = known.iter().collect();
        for name in used {
            if self.is_authored(name.span) && !is_known.contains(&name.value) {
                let fault = Fault::warning("unused-hint", name.span, format!("there is no {what} `{name}` to draw"));
                self.report::<()>(fault.hint("remove this hint").suggest(name, known));
            }
        }
    }

    fn check_look(&mut self, colour: &Option<Name>, icon: &Option<Name>, image: &Option<Name>) {
        if let Some(colour) = colour.as_ref().filter(|colour| !is_colour(colour)) {
            let hint = "write red, green and blue in hexadecimal, such as \"#c0392b\"";
            self.complain("bad-colour", colour.span, format!("`{colour}` is not a colour"), hint);
        }
        if let Some(icon) = icon.as_ref().filter(|icon| !(1..=LONGEST_ICON).contains(&icon.chars().count())) {
            let hint = "use one emoji or a few letters; the path of a picture goes in `image`";
            self.complain("bad-icon", icon.span, format!("an icon has 1 to {LONGEST_ICON} characters"), hint);
        }
        let Some(image) = image else { return };
        if image.contains([':', '\\']) || image.starts_with('/') || image.split('/').any(|part| part == "..") {
            let hint = "put the image in the game's folder, and write its path with `/`, such as \"art/knight.png\"";
            self.complain("bad-image", image.span, format!("`{image}` is not a path inside the game's folder"), hint);
        } else if image_type(image).is_none() {
            let hint = "use a file that ends in .png, .jpg, .jpeg, .gif, .webp, .avif or .svg";
            self.complain("bad-image", image.span, format!("`{image}` is not an image"), hint);
        }
    }
}

fn is_colour(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or_default();
    matches!(digits.len(), 3 | 6) && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
}
