//! Why a player cannot pick something, without giving a secret away.

use cardwright_engine::view::scene::Handle;
use cardwright_engine::{Move, Rng, State, Viewer};
use serde_json::{Value, json};

const SAMPLES: usize = 4;

/// The question is put only to samples of what the seat cannot see. A reason on which they differ is null.
pub fn for_player(state: &State, seat: usize, so_far: &Move, target: Option<Handle>) -> Value {
    let (mut rng, scene) = (Rng::new(state.decisions(), seat as u64), state.scene(Viewer::Seat(seat), "en"));
    let ask = |_| state.sample(seat, &mut rng).ok()?.refusals(seat, so_far, &scene, target).ok();
    let answers: Vec<_> = (0..SAMPLES).filter_map(ask).collect();
    let related = answers.first().into_iter().flatten().filter(|refusal| !refusal.is_unrelated);
    let word = |refusal: &cardwright_engine::why::Refusal| {
        let is_certain = answers.iter().all(|answer| answer.contains(refusal));
        json!({ "action": refusal.action, "reason": is_certain.then_some(&refusal.reason), "place": null })
    };
    related.map(word).collect()
}
