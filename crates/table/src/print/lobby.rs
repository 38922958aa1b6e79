//! Printing from the lobby, and a game's rules at the table.

use super::{Edition, File, Job, Layout, Order, Selection, Target, file_stem, find_browser, rules};
use crate::decks::Deck;
use crate::refusal::Refusal;
use crate::routes::read_body;
use crate::{App, blocking, lock, room};
use axum::Json;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::{Html, IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use cardwright_format::MemoryFiles;
use cardwright_playtest::{Rulebook, Setup};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::sync::{Arc, Mutex};

/// A request may carry the folder of an earlier version.
const MAX_REQUEST_BYTES: usize = 64 << 20;

/// A browser takes much memory, so one runs at a time.
static PRINTER: Mutex<()> = Mutex::new(());

#[derive(Deserialize)]
struct Request {
    target: Target,
    #[serde(flatten)]
    layout: Layout,
    language: String,
    players: Option<usize>,
    deck: Option<Deck>,
    copies: Option<std::num::NonZeroU16>,
    tokens: u16,
    /// The files of an earlier version in Base64, by their paths in its folder.
    since: Option<BTreeMap<String, String>>,
    sheets_at: String,
}

/// Answers with the report, and with one file in Base64 unless there is nothing to print.
pub async fn print(State(app): State<Arc<App>>, Path(id): Path<String>, body: Body) -> Result<Json<Value>, Refusal> {
    let request = serde_json::from_slice(&read_body(body, MAX_REQUEST_BYTES).await?);
    let request: Request = request.map_err(|error| Refusal::bad(error.to_string(), "change that, and try again"))?;
    blocking(move || carry_out(&app, &id, request).map(Json)).await
}

fn carry_out(app: &App, id: &str, request: Request) -> Result<Value, Refusal> {
    let _alone = lock(&PRINTER);
    let source = &app.games.find(id)?.source;
    // It is read afresh, as cards from the last version that had no errors would waste paper.
    let rulebook = source.load()?;
    let old_files = request.since.map(uploaded).transpose()?;
    let old_rules = old_files.as_ref().map(|files| Rulebook::load(files, "game.json")).transpose()?;
    let since =
        old_rules.as_ref().zip(old_files.as_ref()).map(|(rules, files)| Edition::new(rules, (files, String::new())));
    let mut setup = Setup::default();
    setup.settings.players = request.players;
    if let Some(deck) = &request.deck {
        deck.check(&rulebook)?;
        setup.decks.push(deck.choice());
    }
    let game = Edition::new(&rulebook, source.files());
    let mut job = Job::new(Order {
        game: &game,
        target: request.target,
        selection: Selection { setup, copies: request.copies.map(u16::from), tokens: request.tokens },
        layout: request.layout,
        language: &request.language,
        since: since.as_ref(),
        sheets_at: &request.sheets_at,
    })?;
    let (stem, is_paper) = (file_stem(rulebook.name()), matches!(request.target, Target::Sheets | Target::Rules));
    let file = match find_browser() {
        _ if job.is_empty() => None,
        Some(browser) if is_paper => job.render(&browser)?.pop(),
        Some(browser) => Some((format!("{stem}.zip"), zipped(&job.render(&browser)?))),
        None if is_paper => Some((format!("{stem}.html"), std::mem::take(&mut job.page).into_bytes())),
        None => {
            let hint = "install Chrome, Chromium or Edge on the computer that runs the server";
            return Err(Refusal::bad("pictures need a browser to draw them", hint));
        }
    };
    let file = file.map(|(name, bytes)| json!({ "name": name, "contents": BASE64_STANDARD.encode(bytes) }));
    Ok(json!({ "report": job.report, "file": file }))
}

fn uploaded(files: BTreeMap<String, String>) -> Result<MemoryFiles, Refusal> {
    if !files.contains_key("game.json") {
        return Err(Refusal::bad("that folder has no game.json", "choose the folder of the earlier version"));
    }
    let decode = |(path, text): (String, String)| BASE64_STANDARD.decode(text).map(|bytes| (path, bytes));
    files.into_iter().map(decode).collect::<Result<_, _>>().map_err(|error| Refusal::unreadable(&error))
}

fn zipped(files: &[File]) -> Vec<u8> {
    let write = || {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, contents) in files {
            archive.start_file(
                name,
                zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
            )?;
            archive.write_all(contents)?;
        }
        archive.finish().map(Cursor::into_inner)
    };
    write().expect("the names are distinct, and memory can be written to")
}

/// The rules sheet of a table, for anyone who has a link to it. It tells nothing of this deal, or of anyone's deck.
pub async fn table_rules(State(app): State<Arc<App>>, Path(token): Path<String>) -> Result<Response, Refusal> {
    let (room, _) = room::find(&app, &token).await?;
    let (rulebook, program) = room.read(|table| (table.rules.rulebook.clone(), table.state().program().clone())).await;
    let write = move || {
        let (game, no_files) = (app.games.find(&room.settings.game).ok(), MemoryFiles::default());
        let files = game.map_or((&no_files as _, String::new()), |game| game.source.files());
        let mut selection = Selection::default();
        selection.setup.settings.players = Some(program.players);
        selection.setup.settings.params =
            program.params.iter().map(|(name, value)| (name.clone(), value.to_string())).collect();
        rules::whole(&Edition::new(&rulebook, files), &selection, "en")
    };
    let policy = format!("{}; frame-ancestors 'self'", rules::POLICY);
    Ok(([(header::CONTENT_SECURITY_POLICY, policy)], Html(blocking(write).await?)).into_response())
}
