//! The addresses that the server answers at. All but those of the pages are internal.

use crate::decks;
use crate::games::Game;
use crate::listener::Connection;
use crate::refusal::Refusal;
use crate::replay::Replay;
use crate::settings::{Proposal, TableSettings};
use crate::{App, blocking, deck_routes, guard, room, socket};
use axum::body::{Body, Bytes};
use axum::extract::{Path, Query, State, WebSocketUpgrade};
use axum::http::{StatusCode, header};
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use cardwright_engine::DeckChoice;
use cardwright_playtest::{Document, Setup};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::Duration;

const MAX_REQUEST_BYTES: usize = 256 << 10;
const MAX_RECORD_BYTES: usize = 16 << 20;
const UPLOAD_TIME: Duration = Duration::from_secs(60);

/// A debug build reads these from the source tree on each request.
#[derive(rust_embed::Embed)]
#[folder = "client"]
pub struct Client;

pub type Shared = State<Arc<App>>;
pub type Answer = Result<Json<Value>, Refusal>;

#[derive(Deserialize)]
pub struct Choices {
    #[serde(default)]
    pub language: String,
    seat: Option<usize>,
    /// Which of a file's records.
    number: Option<usize>,
    /// The game of a record that carries none.
    game: Option<String>,
    /// The name of an uploaded file, only to be shown in its diagnostics.
    file: Option<String>,
}

pub fn router(app: Arc<App>) -> Router {
    let lobby = Router::new()
        .route("/api/lobby", get(lobby))
        .route("/api/games/{game}", get(game_details))
        .route("/api/games/{game}/cards", get(deck_routes::cards))
        .route("/api/games/{game}/deck", post(deck_routes::check))
        .route("/api/games/{game}/print", post(crate::print::lobby::print))
        .route("/api/tables", post(new_table))
        .route("/api/replays", post(new_replay))
        .route_layer(from_fn_with_state(Arc::clone(&app), guard::lobby_request));
    let pages = ["/", "/index.html", "/games/{*rest}", "/table/{token}", "/table/{token}/decks", "/replay/{token}"];
    (pages.into_iter().fold(lobby, |router, page| router.route(page, get(async || client_file("index.html")))))
        .route("/client/{*path}", get(async |Path(path): Path<String>| client_file(&path)))
        .route("/images/{game}/{*path}", get(image))
        .route("/api/tables/{token}/decks", get(deck_routes::waiting).post(deck_routes::choose))
        .route("/api/tables/{token}/cards", get(deck_routes::cards))
        .route("/api/tables/{token}/deck", post(deck_routes::check))
        .route("/api/tables/{token}/live", get(live))
        .route("/api/tables/{token}/record", get(record))
        .route("/api/tables/{token}/rules", get(crate::print::lobby::table_rules))
        .route("/api/replays/{token}/{step}", get(replay_step))
        .fallback(async || nothing_here())
        .layer(from_fn_with_state(Arc::clone(&app), guard::every_request))
        .with_state(app)
}

fn nothing_here() -> Refusal {
    Refusal::missing("there is nothing at this address", "go to the lobby at /")
}

fn client_file(path: &str) -> Result<Response, Refusal> {
    let media_type = match path.rsplit_once('.').filter(|_| !path.contains("..")) {
        Some((_, "html")) => "text/html; charset=utf-8",
        Some((_, "js")) => "text/javascript; charset=utf-8",
        Some((_, "css")) => "text/css; charset=utf-8",
        Some((_, "svg")) => "image/svg+xml",
        _ => return Err(nothing_here()),
    };
    let file = Client::get(path).ok_or_else(nothing_here)?;
    Ok(([(header::CONTENT_TYPE, media_type)], file.data).into_response())
}

async fn image(State(app): Shared, Path((game, path)): Path<(String, String)>) -> Result<Response, Refusal> {
    let game = Arc::clone(app.games.find(&game)?);
    let (media_type, bytes) = blocking(move || game.image(&path)).await.ok_or_else(|| {
        Refusal::missing("the game has no such image", "put it in the game's folder, and name it in `display`")
    })?;
    let headers = [
        (header::CONTENT_TYPE, media_type),
        // An SVG file can hold scripts, which would run if it were opened by itself.
        (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'; style-src 'unsafe-inline'"),
        (header::CACHE_CONTROL, "private, max-age=60"),
    ];
    Ok((headers, bytes).into_response())
}

pub async fn read_body(body: Body, limit: usize) -> Result<Bytes, Refusal> {
    let read = tokio::time::timeout(UPLOAD_TIME, axum::body::to_bytes(body, limit)).await;
    let slow = |_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "the request took too long to arrive", "try again");
    read.map_err(slow)?.map_err(|_| {
        let message = format!("the request is larger than {} kB", limit >> 10);
        Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message, "send a smaller one")
    })
}

pub async fn read_json<T: DeserializeOwned>(body: Body) -> Result<T, Refusal> {
    serde_json::from_slice(&read_body(body, MAX_REQUEST_BYTES).await?).map_err(|error| Refusal::unreadable(&error))
}

/// The setup that the lobby proposes for a game.
fn proposed_setup(app: &App, game: &Arc<Game>) -> Setup {
    let featured = app.options.featured.as_ref().filter(|_| Arc::ptr_eq(game, &app.games.all()[0]));
    featured.map(|(_, setup)| setup.clone()).unwrap_or_default()
}

async fn lobby(State(app): Shared) -> Json<Value> {
    let list = move || {
        let summary = |game: &Arc<Game>| {
            let rulebook = game.rulebook().ok()?;
            Some(crate::display::summary(&game.id, &rulebook, game.is_on_disk()))
        };
        let games: Value = app.games.all().iter().filter_map(summary).collect();
        json!({ "games": games, "featured": app.options.featured.as_ref().map(|_| &app.games.all()[0].id) })
    };
    Json(blocking(list).await)
}

async fn game_details(State(app): Shared, Path(id): Path<String>) -> Answer {
    let details = move || {
        let game = app.games.find(&id)?;
        let (rulebook, setup) = (game.rulebook()?, proposed_setup(&app, game));
        let program = rulebook.prepare(&setup).or_else(|_| rulebook.prepare(&Setup::default()))?;
        let definition = rulebook.definition();
        let params = program.params.iter().filter_map(|(name, value)| {
            let param = definition.params.get(name.as_str())?;
            let values = param.values.as_ref().map(|values| values.iter().map(|it| &it.value).collect::<Vec<_>>());
            let (min, max, description) = (param.min, param.max, &param.description);
            Some(json!({ "name": name, "value": value, "min": min, "max": max, "values": values, "description": description }))
        });
        let proposed = setup.decks.iter().map(|deck| match deck {
            DeckChoice::Named(id) => json!(id),
            DeckChoice::Cards(ids) => json!(decks::counted(ids.iter())),
        });
        let (diagnostics, has_errors) = game.diagnostics();
        Ok(Json(json!({
            "summary": crate::display::summary(&id, &rulebook, game.is_on_disk()),
            "players": program.players,
            "teams": program.has_teams.then_some(program.sides),
            "params": params.collect::<Value>(),
            "decks": decks::on_offer(&rulebook, &program),
            "proposed_decks": proposed.collect::<Value>(),
            "has_mana": definition.economy.mana.is_some(),
            "strengths": app.strengths,
            "errors": if has_errors { diagnostics } else { Vec::new() },
        })))
    };
    blocking(details).await
}

async fn new_table(State(app): Shared, body: Body) -> Answer {
    let proposal: Proposal = read_json(body).await?;
    let room = room::create(&app, TableSettings::new(proposal, &app)?).await?;
    Ok(Json(json!({ "id": room.id, "links": room.settings.links(&room.id) })))
}

async fn live(
    State(app): Shared,
    Path(token): Path<String>,
    Query(choices): Query<Choices>,
    Extension(connection): Extension<Connection>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let limit = socket::MAX_MESSAGE_BYTES;
    (upgrade.max_message_size(limit).max_frame_size(limit).read_buffer_size(limit))
        .on_upgrade(move |socket| socket::serve(socket, app, token, choices.language, connection))
}

async fn record(State(app): Shared, Path(token): Path<String>) -> Result<Response, Refusal> {
    let (room, role) = room::find(&app, &token).await?;
    let text = room.read(move |table| table.record(role)).await?;
    let disposition = format!("attachment; filename=\"{}-{}.json\"", room.settings.game, &room.id[..6]);
    Ok(([(header::CONTENT_TYPE, "application/json"), (header::CONTENT_DISPOSITION, &disposition)], text)
        .into_response())
}

async fn new_replay(State(app): Shared, Query(choices): Query<Choices>, body: Body) -> Answer {
    let bytes = read_body(body, MAX_RECORD_BYTES).await?.to_vec();
    let read = move || {
        let document = Document { name: choices.file.unwrap_or_else(|| "record.json".into()), bytes };
        let game = match &choices.game {
            Some(id) => Some(app.games.find(id)?),
            None => app.options.featured.as_ref().map(|_| &app.games.all()[0]),
        };
        let fallback = game.and_then(|game| Some((game.id.clone(), game.rulebook().ok()?)));
        let token = guard::secret();
        app.replays.add(token.clone(), Replay::read(&document, choices.number, fallback)?);
        Ok(Json(json!({ "token": token })))
    };
    blocking(read).await
}

/// The token is an uploaded record's, or any link to a table whose game is over.
async fn replay_step(
    State(app): Shared,
    Path((token, step)): Path<(String, usize)>,
    Query(choices): Query<Choices>,
) -> Answer {
    let replay = match app.replays.get(&token) {
        Some(replay) => replay,
        None if !token.contains('-') => {
            return Err(Refusal::missing("this record is no longer open", "open its file again in the lobby"));
        }
        None => {
            let (room, role) = room::find(&app, &token).await?;
            let facts = move |table: &mut crate::table::Table| {
                Ok::<_, Refusal>((table.record(role)?, table.rules.rulebook.clone(), table.epoch))
            };
            let (text, rulebook, epoch) = room.read(facts).await?;
            // An author can go on from a failure, so the replay is kept for the game as it is now.
            let key = format!("{}:{epoch}:{}", room.secret, text.len());
            let read = move || {
                if let Some(replay) = app.replays.get(&key) {
                    return Ok::<_, Refusal>(replay);
                }
                let document = Document { name: "record.json".into(), bytes: text.into_bytes() };
                let replay = Replay::read(&document, None, Some((room.settings.game.clone(), rulebook)))?;
                Ok(app.replays.add(key, replay))
            };
            blocking(read).await?
        }
    };
    blocking(move || replay.frame(step, choices.seat, &choices.language).map(Json)).await
}
