//! Trackers, and where their values live in a state.

use crate::context::Compiler;
use cardwright_format::definition::{Role, Tracker, ValueType, Visibility};
use cardwright_format::{Expression, NodeKind, Spanned};
use cardwright_ir::expr::Type;
use cardwright_ir::ids::PropertyId;
use cardwright_ir::instr::Sight;
use cardwright_ir::program::{OWNER, Property, Storage, Tally};
use cardwright_ir::value::{Tag, Value};

/// A variant of `Storage`, without its offset.
type Holder = fn(usize) -> Storage;

impl Compiler<'_> {
    pub(super) fn add_property(&mut self, id: &str, ty: Type, storage: Storage) -> PropertyId {
        let span = self.here();
        self.program.properties.push_and_get_key(Property {
            id: id.to_owned(),
            name: id.replace('_', " "),
            initial: ty.blank(),
            ty,
            storage,
            min: Value::MIN,
            max: Value::MAX,
            shown: false,
            logged: false,
            tally: Tally::Other,
            visibility: Sight::Public,
            is_secret: false,
            span,
            modifiers: Vec::new(),
            event: None,
        })
    }

    /// A tracker that nobody sees. A card's starts afresh in each zone.
    pub fn add_tracker(&mut self, id: &str, ty: Type, holder: Holder, initial: Value) -> PropertyId {
        let program = &mut self.program;
        let count = match holder(0) {
            Storage::Player(_) => program.players,
            Storage::Team(_) => program.sides,
            Storage::Cell(_) => program.grid.0 * program.grid.1,
            _ => 1,
        };
        let vars = if let Storage::Card(_) = holder(0) {
            program.fleeting_card_vars.push(program.initial_card_vars.len());
            &mut program.initial_card_vars
        } else {
            &mut program.initial_vars
        };
        let storage = holder(vars.len());
        vars.extend(std::iter::repeat_n(initial, count));
        let property = self.add_property(id, ty, storage);
        self.program.properties[property].initial = initial;
        property
    }

    /// A tracker of the compiler's own, which is made when it is first needed.
    pub fn bookkeeping(&mut self, id: &'static str, ty: Type, holder: Holder) -> PropertyId {
        let known = self.bookkeeping.get(id).copied();
        let tracker = known.unwrap_or_else(|| self.add_tracker(id, ty.clone(), holder, ty.blank()));
        *self.bookkeeping.entry(id).or_insert(tracker)
    }

    /// A game that speaks of `has_abilities`, and gives the word no meaning of its own, has it as a tracker of cards.
    pub fn declare_has_abilities(&mut self) {
        const ID: &str = "has_abilities";
        if self.mentioned.contains(ID) && !self.is_name(ID) && !self.fields.contains_key(ID) {
            let tracker = self.add_tracker(ID, Type::Bool, Storage::Card, 1);
            (self.program.properties[tracker].shown, self.program.has_abilities) = (true, Some(tracker));
            self.trackers.insert(ID.into(), tracker);
        }
    }

    /// `has_owner` is whether what it is the visibility of belongs to anyone.
    pub fn sight(&mut self, visibility: Spanned<Visibility>, has_owner: bool) -> Sight {
        if !has_owner && matches!(*visibility, Visibility::Owner | Visibility::Others) {
            let hint = "use \"public\" or \"hidden\", or give each player one";
            self.complain("contradiction", visibility.span, "this is shared, so it has no owner", hint);
        }
        match *visibility {
            Visibility::Public => Sight::Public,
            Visibility::Owner => Sight::Owner,
            Visibility::Others => Sight::Others,
            Visibility::Hidden => Sight::Hidden,
        }
    }
    /// Marks the cards that were created as tokens.
    pub fn token_flag(&mut self) -> PropertyId {
        if self.program.token_flag.is_none() {
            self.program.token_flag = Some(self.add_tracker("token", Type::Bool, Storage::Card, 0));
            self.program.fleeting_card_vars.pop();
        }
        self.program.token_flag.unwrap_or_default()
    }

    /// In the order of the engine's constants.
    pub(super) fn built_in_trackers(&mut self) {
        self.add_tracker("active", Type::Player, Storage::Game, Tag::Player.of(0));
        let phase = Type::Symbol(Some(self.phase_domain));
        for (id, ty) in
            [("round", Type::Integer), ("turn", Type::Integer), ("phase", phase), ("next_player", Type::Player)]
        {
            self.add_tracker(id, ty.clone(), Storage::Game, ty.blank());
        }
        self.add_tracker("owner", Type::Player, Storage::Card, Type::Player.blank());
        self.program.fleeting_card_vars.clear();
    }

    pub(super) fn declare_trackers(&mut self) {
        let trackers = &self.definition.economy.trackers;
        let declared: Vec<PropertyId> =
            trackers.iter().map(|tracker| self.scoped(|this| this.declare_tracker(tracker))).collect();
        for (tracker, property) in trackers.iter().zip(declared) {
            if let Some(old) = &tracker.replaces {
                self.trackers.entry(old.value.clone()).or_insert(property);
            }
        }
        self.trackers.entry("owner".into()).or_insert(OWNER);
    }

    fn holder(&mut self, tracker: &Tracker) -> Holder {
        let stated: [(bool, Holder); 5] = [
            (tracker.per_player == Some(true), Storage::Player),
            (tracker.per_team, Storage::Team),
            (tracker.per_card, Storage::Card),
            (tracker.per_cell, Storage::Cell),
            (tracker.per_game, Storage::Game),
        ];
        let mut holders = stated.into_iter().filter(|(is_stated, _)| *is_stated).map(|(_, holder)| holder);
        let holder =
            holders.next().unwrap_or(if tracker.per_player.is_some() { Storage::Game } else { Storage::Player });
        let id = &tracker.id;
        if holders.next().is_some() {
            self.complain(
                "contradiction",
                id.span,
                format!("the tracker `{id}` has more than one `per_` key"),
                "keep only one",
            );
        }
        if tracker.per_cell && self.program.grid.0 == 0 {
            self.complain(
                "no-grid",
                id.span,
                format!("the tracker `{id}` is for each cell, but there is no grid"),
                "give a zone a `grid`",
            );
        }
        if tracker.per_card && self.fields.contains_key(id.as_str()) {
            let hint = "rename one: a field is printed, and a tracker changes";
            self.complain("duplicate-id", id.span, format!("`{id}` is both a field and a tracker of cards"), hint);
        }
        holder
    }

    fn declare_tracker(&mut self, tracker: &Tracker) -> PropertyId {
        self.visit(tracker.id.span);
        let domain = match (&tracker.values, &tracker.values_of) {
            (Some(values), _) => Some(self.domain(&tracker.id, values)),
            (None, Some(field)) => self.domain_of(field),
            (None, None) => None,
        };
        let inferred = match &tracker.starts_at {
            _ if tracker.values.is_some() || tracker.values_of.is_some() => ValueType::Symbol,
            Some(start)
                if matches!(start.0.kind, NodeKind::Bool(_)) || matches!(start.0.as_str(), Some("true" | "false")) =>
            {
                ValueType::Bool
            }
            _ => ValueType::Integer,
        };
        let ty = self
            .value_type(tracker.value_type.unwrap_or(Spanned::new(inferred, tracker.id.span)), domain)
            .unwrap_or(Type::Integer);
        let initial = match &tracker.starts_at {
            Some(start) if ty.is_list() && !matches!(&start.0.kind, NodeKind::Array(items) if items.is_empty()) => self
                .error(
                    "not-constant",
                    start.span(),
                    "a list starts empty",
                    "fill it in `flow.setup`, with `set_tracker`",
                ),
            Some(start) if !ty.is_list() => self.fixed(start, &ty),
            _ => Some(ty.blank()),
        };
        let mut limit = |limit: &Option<Expression>| match limit.as_ref()? {
            limit if ty == Type::Integer => self.fixed(limit, &Type::Integer),
            limit => self.error("wrong-type", limit.span(), "only an integer has limits", "remove `min` and `max`"),
        };
        let (min, max) = (limit(&tracker.min), limit(&tracker.max));
        let (least, most) = (min.unwrap_or(Value::MIN), max.unwrap_or(Value::MAX));
        if let Some(initial) = initial.filter(|initial| !(least..=most).contains(initial)) {
            let span = tracker.starts_at.as_ref().map_or(tracker.id.span, |start| start.span());
            let hint = format!("give it a `starts_at`{}", super::fields::bounds(min, max));
            self.complain(
                "out-of-range",
                span,
                format!("the tracker `{}` starts at {initial}, outside its limits", tracker.id),
                hint,
            );
        }
        let holder = self.holder(tracker);
        let holds_cards = matches!(ty, Type::Card | Type::Target) || ty.is_cards();

        let id = self.add_tracker(&tracker.id, ty.clone(), holder, initial.unwrap_or(ty.blank()));
        self.program.card_trackers.extend(holds_cards.then_some(id));
        if tracker.keeps_across_zones && tracker.per_card {
            self.program.fleeting_card_vars.pop();
        }
        match tracker.goes_stale.filter(|stale| **stale) {
            Some(_) if holds_cards => self.program.stale_trackers.push(id),
            Some(stale) => self.complain(
                "wrong-type",
                stale.span,
                "only a tracker that holds cards can go stale",
                "give it the type \"card\", \"cards\" or \"target\"",
            ),
            None => {}
        }
        let has_owner = !matches!(holder(0), Storage::Game(_) | Storage::Cell(_));
        let visibility = tracker.visibility.map_or(Sight::Public, |visibility| self.sight(visibility, has_owner));
        let property = &mut self.program.properties[id];
        property.visibility = visibility;
        (property.min, property.max, property.shown) = (least, most, tracker.show != Some(false));
        property.logged = property.shown && tracker.log != Some(false);
        property.tally = match tracker.role {
            Some(Role::Score) => Tally::Score,
            Some(Role::Resource) => Tally::Resource,
            _ => Tally::Other,
        };
        if let Some(name) = &tracker.name {
            property.name.clone_from(name);
        }
        self.trackers.insert(tracker.id.value.clone(), id);
        let role = match tracker.role {
            Some(Role::Life) => "life",
            Some(Role::Resource) => "resource",
            Some(Role::Score) => "score",
            Some(Role::Commitment) => "commitment",
            Some(Role::Counter) | None => return id,
        };
        self.roles.entry(role).or_insert(id);
        id
    }
}
