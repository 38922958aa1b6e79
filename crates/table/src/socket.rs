//! The connection between a page and its table. The page asks and gets one answer; frames come whenever the table
//! changes. `client/protocol.d.ts` has the same messages from the page's side.

use crate::listener::Connection;
use crate::refusal::Refusal;
use crate::room::{self, Presence};
use crate::visit::{Path, Visit};
use crate::{App, lock};
use axum::extract::ws::{Message, WebSocket};
use cardwright_engine::view::scene::Handle;
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::time::{Instant, interval_at, timeout};

pub const MAX_MESSAGE_BYTES: usize = 16 << 10;
/// How often a page hears from the server at least. One that misses two of its pings is gone.
const HEARTBEAT: Duration = Duration::from_secs(15);

#[derive(Deserialize)]
struct Envelope {
    id: u64,
    ask: Ask,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
enum Ask {
    Move { question: u64, path: Path },
    Offers { question: u64, path: Path },
    Language { language: String },
    Pace { pace: u64 },
    Rematch,
    Undo,
    TakeBack { moves: usize },
    Concede,
    PlayOn,
    Line { line: usize },
    Reveal { reveals: bool },
    WhyNot { question: u64, path: Path, target: Option<Handle> },
    Why { target: Handle },
}

struct Guest {
    app: Arc<App>,
    presence: Presence,
    visit: Arc<Mutex<Visit>>,
    needs_frame: bool,
}

/// A page cannot read why a connection was turned down, so a wrong link is told so over the connection.
pub async fn serve(mut socket: WebSocket, app: Arc<App>, token: String, language: String, _counted: Connection) {
    let farewell = match room::find(&app, &token).await {
        Ok((room, _)) if !room.read(|table| table.has_begun()).await => {
            Some(Refusal::bad("the game begins when everyone has picked a deck", "reload the page"))
        }
        Ok((room, role)) => {
            let visit = Visit::new(role, language, app.games.find(&room.settings.game).ok().cloned());
            let (presence, visit) = (room.enter(role), Arc::new(Mutex::new(visit)));
            Guest { app, presence, visit, needs_frame: true }.converse(&mut socket).await
        }
        Err(refusal) => Some(refusal),
    };
    if let Some(refusal) = farewell {
        let may_retry = refusal.status.is_server_error();
        send(&mut socket, json!({ "type": "closed", "refusal": refusal, "may_retry": may_retry })).await;
        let _ = timeout(HEARTBEAT, socket.send(Message::Close(None))).await;
    }
}

/// None if the page has gone, or has stopped reading.
async fn send(socket: &mut WebSocket, message: Value) -> Option<()> {
    timeout(HEARTBEAT, socket.send(message.to_string().into())).await.ok()?.ok()
}

impl Guest {
    /// Returns when the connection ends, with the reason if the page should hear it.
    async fn converse(mut self, socket: &mut WebSocket) -> Option<Refusal> {
        let mut changes = self.presence.room.watch();
        let (mut heartbeat, mut last_heard) = (interval_at(Instant::now() + HEARTBEAT, HEARTBEAT), Instant::now());
        loop {
            if std::mem::take(&mut self.needs_frame) {
                let (visit, visitors) = (Arc::clone(&self.visit), self.presence.room.visitors());
                send(socket, self.presence.room.read(move |table| lock(&visit).frame(table, &visitors)).await).await?;
            }
            tokio::select! {
                biased;
                changed = changes.changed() => self.needs_frame = changed.ok().map(|()| true)?,
                message = socket.recv() => {
                    last_heard = Instant::now();
                    match message? {
                        Ok(Message::Text(text)) => send(socket, self.reply(&text).await).await?,
                        Ok(Message::Ping(_) | Message::Pong(_)) => {}
                        Ok(Message::Close(_)) => return None,
                        Ok(Message::Binary(_)) | Err(_) => {
                            let message = format!("a message must be text of at most {MAX_MESSAGE_BYTES} bytes");
                            return Some(Refusal::bad(message, "reload the page"));
                        }
                    }
                }
                _ = heartbeat.tick() => {
                    (last_heard.elapsed() < 3 * HEARTBEAT).then_some(())?;
                    // A page's script cannot see pings, and needs to know that the connection is alive too.
                    send(socket, json!({ "type": "heartbeat" })).await?;
                    timeout(HEARTBEAT, socket.send(Message::Ping(Default::default()))).await.ok()?.ok()?;
                }
            }
        }
    }

    async fn reply(&mut self, text: &str) -> Value {
        let (id, result) = match serde_json::from_str(text) {
            Ok(Envelope { id, ask }) => (json!(id), self.answer(ask).await),
            Err(error) => {
                let id = serde_json::from_str::<Value>(text).ok().and_then(|message| message.get("id")?.as_u64());
                (json!(id), Err(Refusal::unreadable(&error)))
            }
        };
        match result {
            Ok(answer) => json!({ "type": "answer", "id": id, "answer": answer }),
            Err(refusal) => json!({ "type": "refusal", "id": id, "refusal": refusal }),
        }
    }

    async fn answer(&mut self, ask: Ask) -> Result<Value, Refusal> {
        let (room, visit) = (&self.presence.room, Arc::clone(&self.visit));
        match ask {
            Ask::Offers { question, path } => {
                return room.read(move |table| lock(&visit).offers(table, question, &path)).await;
            }
            Ask::WhyNot { question, path, target } => {
                return room.read(move |table| lock(&visit).why_not(table, question, &path, target)).await;
            }
            Ask::Why { target } => return room.read(move |table| lock(&visit).why(table, target)).await,
            Ask::Move { question, path } => {
                room.change(move |table| lock(&visit).make_move(table, question, &path)).await?;
            }
            Ask::Language { language } => {
                lock(&visit).set_language(language);
                self.needs_frame = true;
            }
            Ask::Reveal { reveals } => {
                lock(&visit).reveal(reveals)?;
                self.needs_frame = true;
            }
            Ask::Undo => {
                lock(&visit).must_be_author()?;
                room.change(crate::table::Table::undo).await?;
            }
            Ask::Line { line } => {
                lock(&visit).must_be_author()?;
                room.change(move |table| table.go_to_line(line)).await?;
            }
            Ask::TakeBack { moves } => {
                // A refusal withdraws the offer.
                self.needs_frame = true;
                room.change(move |table| table.take_back(lock(&visit).own_seat(table)?, moves)).await?;
            }
            Ask::Concede => room.change(move |table| table.concede(lock(&visit).own_seat(table)?)).await?,
            Ask::PlayOn => {
                let role = self.presence.role;
                room.change(move |table| table.play_on(role)).await?;
            }
            Ask::Pace { pace } => {
                self.must_have_a_say()?;
                room.change(move |table| table.set_pace(pace)).await?;
            }
            Ask::Rematch => {
                self.must_have_a_say()?;
                room.rematch(&self.app, self.presence.role).await?;
            }
        }
        Ok(Value::Null)
    }

    fn must_have_a_say(&self) -> Result<(), Refusal> {
        let refusal = || Refusal::forbidden("a spectator can only watch", "ask for the link to a seat");
        self.presence.room.settings.has_a_say(self.presence.role).then_some(()).ok_or_else(refusal)
    }
}
