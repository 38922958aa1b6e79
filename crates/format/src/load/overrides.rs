//! Reads the files that `card_logic.override_files` names.

use super::reader::Reader;
use crate::decode::{OBJECT, wrong_type};
use crate::merge::Struct;
use crate::node::Members;
use crate::sources::SourceKind;
use crate::{Name, Node, OneOrMany, decode};

impl Reader<'_> {
    /// Puts their entries among the `overrides` of the file at `path`, whose own entries win.
    pub(super) fn inline_overrides(&mut self, path: &str, tree: &mut Node) {
        let Some(logic) = tree.get_mut("card_logic") else { return };
        self.merger.respell(logic, Struct::CardLogic.keys());
        let Some(list) = logic.take("override_files") else { return };
        let mut overrides = Members::new();
        for name in decode::<OneOrMany<Name>>(&list, &mut self.faults).unwrap_or_default().iter() {
            match self.override_file(path, name) {
                Some(entries) => overrides.extend(entries),
                None => self.incomplete = true,
            }
        }
        if let Some(own) = logic.take("overrides") {
            overrides.extend(decode::<Members>(&own, &mut self.faults).unwrap_or_default());
        }
        if let Some(members) = logic.members_mut() {
            members.insert(Name::new("overrides".to_owned(), list.span), Node::object(overrides, list.span));
        }
    }

    fn override_file(&mut self, from: &str, name: &Name) -> Option<Members> {
        let path = self.resolve(from, name)?;
        let file = self.text(&path, SourceKind::Json, name.span)?;
        let mut tree = self.parse(file)?;
        if tree.members().is_none() {
            let hint = "write one object, with each card's override under its id";
            self.faults.push(wrong_type(&tree, OBJECT).hint(hint));
        }
        self.inline_scripts(&path, &mut tree);
        tree.members_mut().map(std::mem::take)
    }
}
