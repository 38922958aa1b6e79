//! The addresses at which decks are built and chosen. A friend has no key to the lobby, so while their deck is still to
//! be chosen, their link opens the deck builder for that table's rules.

use crate::decks::{self, Deck};
use crate::display::Looks;
use crate::refusal::Refusal;
use crate::routes::{Answer, Choices, Shared, read_json};
use crate::table::Table;
use crate::{App, blocking, room};
use axum::Json;
use axum::body::Body;
use axum::extract::{Path, Query, State};
use cardwright_playtest::{Rulebook, Setup};
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::Arc;

/// Whose cards are asked for, by the name of the address's parameter.
#[derive(Deserialize)]
pub struct Subject {
    game: Option<String>,
    token: Option<String>,
}

impl Subject {
    /// The game's id and its rules.
    async fn find(self, app: Arc<App>) -> Result<(String, Arc<Rulebook>), Refusal> {
        if let Some(id) = self.game {
            return blocking(move || Ok((id.clone(), app.games.find(&id)?.rulebook()?))).await;
        }
        let (room, role) = room::find(&app, &self.token.unwrap_or_default()).await?;
        let rules =
            move |table: &mut Table| match table.seats_without_decks().any(|seat| table.may_choose_deck(role, seat)) {
                true => Ok((table.settings().game.clone(), Arc::clone(&table.rules.rulebook))),
                false => Err(Refusal::forbidden("this link has no deck to choose", "go back to the table")),
            };
        room.read(rules).await
    }
}

/// Every card that a deck may hold, with the decks to start from and the rules to keep to.
pub async fn cards(State(app): Shared, Path(subject): Path<Subject>, Query(choices): Query<Choices>) -> Answer {
    let (id, rulebook) = subject.find(app).await?;
    let cards = move || {
        let program = rulebook.prepare(&Setup::default())?;
        let looks = Looks::new(&id, &rulebook, &program, &choices.language);
        let order = looks.deck_cards();
        Ok(Json(json!({
            "layout": looks.layout(),
            "faces": looks.faces(order.iter().copied().collect()),
            "order": order,
            "decks": decks::on_offer(&rulebook, &program),
            "rules": decks::rules_in_words(&rulebook),
        })))
    };
    blocking(cards).await
}

pub async fn check(State(app): Shared, Path(subject): Path<Subject>, body: Body) -> Answer {
    let ((_, rulebook), deck) = (subject.find(app).await?, read_json::<Deck>(body).await?);
    blocking(move || Ok(Json(json!({ "problems": deck.problems(&rulebook)? })))).await
}

/// Who is yet to choose a deck. Nobody is told what the others chose.
pub async fn waiting(State(app): Shared, Path(token): Path<String>) -> Answer {
    let (room, role) = room::find(&app, &token).await?;
    let describe = move |table: &mut Table| {
        let (settings, rulebook) = (table.settings(), &table.rules.rulebook);
        let seat = |seat: usize| json!({ "seat": seat, "name": settings.seats[seat].name, "mine": table.may_choose_deck(role, seat) });
        json!({
            "summary": crate::display::summary(&settings.game, rulebook, false),
            "seats": table.seats_without_decks().map(seat).collect::<Value>(),
            "decks": decks::on_offer(rulebook, table.state().program()),
        })
    };
    Ok(Json(room.read(describe).await))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Choice {
    seat: usize,
    deck: Deck,
}

pub async fn choose(State(app): Shared, Path(token): Path<String>, body: Body) -> Answer {
    let (room, role) = room::find(&app, &token).await?;
    let Choice { seat, deck } = read_json(body).await?;
    room.change(move |table| table.choose_deck(role, seat, deck)).await.map(|()| Json(Value::Null))
}
