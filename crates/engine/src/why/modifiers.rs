//! "Why is this 3,500?"

use crate::eval::Eval;
use crate::failure::Fallible;
use crate::view::scene::{Handle, Scene};
use crate::{Failure, Span, State};
use cardwright_codegen::{Entry, Part};
use cardwright_ir::expr::Type;
use cardwright_ir::ids::PropertyId;
use cardwright_ir::program::{Layer, Storage};
use cardwright_ir::value::{Tag, Value};

/// How a field or a tracker comes to its value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Breakdown {
    pub name: String,
    /// Its value before modifiers.
    pub base: String,
    /// In the order in which they apply.
    pub modifiers: Vec<Contribution>,
    pub value: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Contribution {
    /// Such as "+500".
    pub change: String,
    /// The name of the card that has the rule, or that attached it.
    pub source: Option<String>,
    pub span: Span,
}

impl State {
    /// Every value of a card, player, team, cell or the game that is being modified. `scene` is of this state.
    pub fn breakdowns(&self, scene: &Scene, handle: Handle) -> Result<Vec<Breakdown>, Failure> {
        let Some(subject) = scene.value(&self.program, handle) else { return Ok(Vec::new()) };
        let has = |storage: Storage| match handle {
            Handle::Card(..) => matches!(storage, Storage::Field(_) | Storage::Card(_)),
            Handle::Cell(..) => matches!(storage, Storage::Cell(_)),
            Handle::Seat(_) => matches!(storage, Storage::Player(_) | Storage::Team(_)),
            Handle::Team(_) => matches!(storage, Storage::Team(_)),
            Handle::Game => matches!(storage, Storage::Game(_)),
        };
        let properties = self.program.properties.iter_enumerated();
        let modifiable = properties.filter(|(_, property)| !property.modifiers.is_empty() && has(property.storage));
        let all: Vec<Breakdown> =
            self.look(|eval| modifiable.map(|(property, _)| eval.break_down(property, subject)).collect())?;
        Ok(all.into_iter().filter(|one| !one.modifiers.is_empty()).collect())
    }
}

impl Eval<'_> {
    fn break_down(&mut self, property: PropertyId, subject: Value) -> Fallible<Breakdown> {
        let declared = &self.program.properties[property];
        let subject =
            if let Storage::Team(_) = declared.storage { Tag::Team.of(self.reader().team(subject)?) } else { subject };
        self.core.host_mut().memos.contributions.clear();
        self.call(Part::Explaining, Entry::Explain, [property.value(), subject, 0, 0])?;
        let mut steps = std::mem::take(&mut self.core.host_mut().memos.contributions);
        steps.sort_by_key(|step| (if step.layer == Layer::Without { Layer::Add } else { step.layer }, step.stamp));
        let in_words = |step: &crate::memos::Contribution| Contribution {
            change: change(step.layer, &self.openly(step.amount, &declared.ty)),
            source: Tag::Card.is(step.holder).then(|| self.openly(step.holder, &Type::Card)),
            span: self.program.exprs[step.expr].span,
        };
        let modifiers = steps.iter().map(in_words).collect();
        let value = self.read(property, subject)?;
        Ok(Breakdown {
            name: declared.name.clone(),
            base: self.openly(self.stored(declared.storage, subject)?, &declared.ty),
            modifiers,
            value: self.openly(value, &declared.ty),
        })
    }
}

fn change(layer: Layer, amount: &str) -> String {
    match layer {
        Layer::Set => format!("set to {amount}"),
        Layer::Add if amount.starts_with('-') => amount.to_owned(),
        Layer::Add => format!("+{amount}"),
        Layer::Without => format!("without {amount}"),
        Layer::Multiply => format!("×{amount}"),
        Layer::AtLeast => format!("at least {amount}"),
        Layer::AtMost => format!("at most {amount}"),
    }
}
