//! Functions that are generated only when play first calls them. So a large game starts at once, and the cards of its pool
//! that never enter a game cost nothing.
//!
//! A module includes some of them, and calls the others through the engine, which makes a module of each.

use crate::generator::{Generator, Included, KeyIds, Late};
use crate::interface::Call;
use crate::memory::field;
use crate::wasm::{self, Field, Val, Var, block, switch_or};
use cardwright_ir::ids::Id;
use std::sync::Arc;

fn argument(position: usize) -> Field {
    Field { size: 8, ..field!(scratch.late_arguments) }.at(position)
}

impl Generator<'_> {
    /// As `shared`, for a function that may be left out.
    pub fn late<const N: usize>(
        &self,
        family: (&'static str, impl KeyIds),
        args: [Val; N],
        body: impl Fn(&Generator<'_>, [Val; N]) -> Val + Send + Sync + 'static,
    ) -> Val {
        self.late_one_of(family, Val::ZERO, [0], args, move |this, _, args| body(this, args))
    }

    /// Calls the member of a family that has this id, which is one of `ids`.
    pub fn late_one_of<I: Id, const N: usize>(
        &self,
        (name, ids_of_family): (&'static str, impl KeyIds),
        id: Val,
        ids: impl IntoIterator<Item = I>,
        args: [Val; N],
        body: impl Fn(&Generator<'_>, I, [Val; N]) -> Val + Send + Sync + 'static,
    ) -> Val {
        let family = (name, ids_of_family.padded());
        let body = move |this: &Generator<'_>, id: usize, params: &[Val]| {
            body(this, id.into(), std::array::from_fn(|n| params[n]))
        };
        let late = Late { family, params: N, body: Arc::new(body) };
        let mut ids = ids.into_iter().map(Into::<usize>::into);
        if id.known().is_some_and(|known| wasm::known_case(known, &mut ids).is_none()) {
            return Val::ZERO;
        }
        let Included::Only(included) = self.included else {
            return match id.known() {
                Some(id) => self.call_member(&late, id as usize, &args),
                None => wasm::switch_value(id, ids, |id| self.call_member(&late, id, &args)),
            };
        };
        let through_engine = || {
            args.iter().enumerate().for_each(|(position, &arg)| argument(position).set(arg));
            self.host(Call::Late(self.add_late(late.clone())), &[id])
        };
        match id.known().map(|id| id as usize) {
            Some(id) if included.contains(&(family, id)) => self.call_member(&late, id, &args),
            Some(_) => through_engine(),
            None => {
                let (members, result) =
                    (included.range((family, 0)..=(family, usize::MAX)).map(|member| member.1), Var::new(0));
                block(|done| {
                    switch_or(id, members, |id| {
                        result.set(self.call_member(&late, id, &args));
                        done.jump();
                    });
                    result.set(through_engine());
                });
                result.get()
            }
        }
    }

    fn call_member(&self, late: &Late, id: usize, args: &[Val]) -> Val {
        let ((name, [a, b, c]), body) = (late.family, late.body.clone());
        wasm::call(self.declare((name, [id, a, b, c]), late.params, move |this, params| body(this, id, params)), args)
    }

    /// The entry of a member's own module.
    pub fn enter_late(&self, late: &Late, id: usize) -> Val {
        self.call_member(late, id, &Vec::from_iter((0..late.params).map(|position| argument(position).get())))
    }
}
