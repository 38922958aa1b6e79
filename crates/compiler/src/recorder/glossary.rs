//! What a game declares, and the names in it that the compiler looks up without a hook.

use super::{Declared, Entity, Kind};
use crate::context::{Binding, Compiler, names};
use crate::declare::all_phases;
use cardwright_format::Name;
use cardwright_ir::expr::Type;
use cardwright_ir::ids::PropertyId;
use indexmap::IndexMap;

impl Compiler<'_> {
    pub(super) fn glossary(&mut self) -> IndexMap<Entity, Declared> {
        let (definition, schema) = (self.definition, &self.definition.schema);
        let mut all = IndexMap::new();
        let mut add = |kind, id: &Name, detail: Option<String>, description: &Option<String>| {
            let declared = Declared { span: id.span, detail, description: description.clone() };
            all.entry(Entity::new(kind, id)).or_insert(declared);
        };
        for named in &schema.effects {
            let detail = format!("({})", names(named.params.keys()).join(", "));
            add(Kind::Effect, &named.id, Some(detail), &named.description);
            for (name, param) in &named.params {
                let ty = self.param_type(name, param).map_or("a tracker".to_owned(), |ty| ty.describe());
                add(Kind::EffectParam(named.id.value.clone()), name, Some(ty), &param.description);
            }
        }
        for zone in &definition.topology.zones {
            add(Kind::Zone, &zone.id, None, &zone.description);
        }
        for tracker in &definition.economy.trackers {
            add(Kind::Tracker, &tracker.id, self.type_of(self.trackers.get(tracker.id.as_str())), &tracker.description);
            tracker
                .values
                .iter()
                .flatten()
                .for_each(|value| add(Kind::Value(tracker.id.value.clone()), value, None, &None));
        }
        // A role stands for the first tracker that has it.
        for (&role, property) in &self.roles {
            let id = &self.program.properties[*property].id;
            if let Some(tracker) = definition.economy.trackers.iter().find(|tracker| *tracker.id == *id) {
                let (name, detail) = (Name::new(role.to_owned(), tracker.id.span), format!("the role of `{id}`"));
                add(Kind::Tracker, &name, Some(detail), &tracker.description);
            }
        }
        for of in &schema.types {
            add(Kind::Type, &of.id, None, &of.description);
            for field in &of.fields {
                add(Kind::Field, &field.id, self.type_of(self.fields.get(field.id.as_str())), &field.description);
                field
                    .values
                    .iter()
                    .flatten()
                    .for_each(|value| add(Kind::Value(field.id.value.clone()), value, None, &None));
            }
        }
        for (name, param) in &definition.params {
            let value =
                if let Some(Binding::Value(value)) = self.constants.get(name.as_str()) { Some(value) } else { None };
            add(Kind::Param, name, value.map(|value| value.ty.describe()), &param.description);
        }
        for (head, body) in &definition.defs {
            let (name, params) = head.split_at(head.find('(').unwrap_or(head.len()));
            let body = body.0.as_str().map_or_else(|| body.0.to_json().to_string(), str::to_owned);
            add(Kind::Def, &Name::new(name.trim().to_owned(), head.span), Some(format!("{params} = {body}")), &None);
        }
        definition.tables.keys().for_each(|name| add(Kind::Table, name, None, &None));
        schema.subtypes.iter().for_each(|of| add(Kind::Subtype, &of.id, None, &of.description));
        schema.behaviours.iter().for_each(|of| add(Kind::Behaviour, &of.id, None, &of.description));
        definition.content.decks.iter().for_each(|deck| add(Kind::Deck, &deck.id, None, &deck.description));
        for card in &self.cards {
            add(Kind::Card, &card.id, card.card_type.map(|of| of.id.value.clone()), &card.card.rules_text);
            card.card.abilities.keys().for_each(|slot| add(Kind::Ability, slot, None, &None));
        }
        for phase in all_phases(&definition.flow.phases) {
            add(Kind::Phase, &phase.id, None, &phase.description);
        }
        // The language server finds where actions are written, as there may be many of one id.
        for action in &self.program.actions {
            add(Kind::Action, &Name::new(action.name.clone(), self.game_span()), None, &action.description);
        }
        all
    }

    fn type_of(&self, property: Option<&PropertyId>) -> Option<String> {
        const LISTED: usize = 16;
        let ty = &self.program.properties[*property?].ty;
        let (Type::Symbol(Some(domain)) | Type::SymbolSet(domain)) = ty else { return Some(ty.describe()) };
        let values = &self.program.domains[*domain].values;
        let listed = names(values.iter().take(LISTED).map(|&symbol| &self.program.symbols[symbol])).join(", ");
        Some(format!("{}: {listed}{}", ty.describe(), if values.len() > LISTED { ", …" } else { "" }))
    }

    pub(super) fn note_plain_names(&mut self) {
        let (definition, schema, display) = (self.definition, &self.definition.schema, &self.definition.display);
        let mut note = |kind: Kind, names: &mut dyn Iterator<Item = &Name>| {
            names.for_each(|name| self.note_as(kind.clone(), name));
        };
        for card in &definition.content.cards {
            note(Kind::Card, &mut [&card.id].into_iter());
            note(Kind::Type, &mut card.card_type.iter());
            note(Kind::Subtype, &mut card.subtype.iter());
            note(Kind::Behaviour, &mut card.behaviours.iter());
            note(Kind::Field, &mut card.attributes.keys().chain(card.computed_attributes.keys()));
            note(Kind::Ability, &mut card.abilities.keys());
        }
        for subtype in &schema.subtypes {
            note(Kind::Type, &mut [&subtype.card_type].into_iter());
            note(Kind::Behaviour, &mut subtype.behaviours.iter());
            note(Kind::Field, &mut subtype.attributes.keys());
        }
        for zone in &definition.topology.zones {
            note(Kind::Type, &mut zone.accepts.iter().flatten());
            note(Kind::Field, &mut zone.sort_by.iter().flat_map(|fields| fields.iter()));
        }
        for phase in all_phases(&definition.flow.phases) {
            note(Kind::Phase, &mut phase.before.iter().chain(&phase.after));
        }
        note(Kind::Behaviour, &mut schema.types.iter().flat_map(|of| of.allowed_behaviours.iter().flatten()));
        note(Kind::Behaviour, &mut schema.behaviours_enabled.iter().flatten());
        note(Kind::Effect, &mut schema.effects_enabled.iter().flatten());
        note(Kind::Zone, &mut schema.behaviours.iter().flat_map(|behaviour| &behaviour.stays_in));
        note(Kind::Field, &mut definition.economy.trackers.iter().filter_map(|tracker| tracker.values_of.as_ref()));

        let faces = display.types.values().chain(display.cards.values()).flat_map(|look| look.face.iter().flatten());
        let reduced = display.trackers.values().filter_map(|look| look.reduces.as_ref());
        let groups = display.zones.values().flat_map(|look| look.group_by.iter().chain(&look.total));
        note(
            Kind::Field,
            &mut display.fields.keys().chain(&display.colour_by).chain(faces).chain(reduced).chain(groups),
        );
        let marked = display.trackers.values().flat_map(|look| &look.always_on);
        note(Kind::Type, &mut display.types.keys().chain(marked));
        note(Kind::Card, &mut display.cards.keys().chain(definition.card_logic.overrides.keys()));
        let aims = display.trackers.values().filter_map(|look| look.points_at.as_ref());
        note(Kind::Tracker, &mut display.trackers.keys().chain(aims.filter(|aim| aim.as_str() != "opponent")));
        note(Kind::Zone, &mut display.zone_names());
        note(Kind::Action, &mut display.actions.keys());
    }
}
