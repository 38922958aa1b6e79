//! The protocol: messages in, answers out. Faults are found on a second thread, so that no answer waits for them.

mod publish;
mod requests;

use crate::project::{Open, OpenFiles, Snapshot};
use crate::text::Text;
use crate::uri::path_of;
use crate::{Manual, colours};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as told, Notification as _};
use lsp_types::*;
use requests::Answerer;
use serde_json::{Value, json};
use std::io;
use std::sync::{Arc, mpsc};

/// As much as a main thread has. The compiler's limits on nesting count on it.
const STACK_BYTES: usize = 8 << 20;

/// Serves one editor on standard input and output, until it says `exit` or hangs up. True if it asked to shut down first.
pub fn serve(manual: Manual) -> io::Result<bool> {
    let (connection, threads) = Connection::stdio();
    let (id, params) = connection.initialize_start().map_err(io::Error::other)?;
    let info = json!({ "name": "cardwright", "version": env!("CARGO_PKG_VERSION") });
    send(&connection, Response::new_ok(id, json!({ "capabilities": capabilities(), "serverInfo": info })));
    let can = |pointer: &str| params["capabilities"].pointer(pointer) == Some(&Value::Bool(true));
    let answerer = Answerer::new(manual, can("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"));
    let can_watch = can("/workspace/didChangeWatchedFiles/dynamicRegistration");

    let shutdown = std::thread::scope(|scope| {
        let (changes, changed) = mpsc::channel();
        let publisher = std::thread::Builder::new().stack_size(STACK_BYTES);
        publisher.spawn_scoped(scope, || publish::run(&connection, changed))?;
        io::Result::Ok(listen(&connection, &answerer, &changes, can_watch))
    })?;
    let is_orderly = shutdown.is_some();
    if let Some(request) = shutdown {
        send(&connection, Response::new_ok(request.id, ()));
        for message in &connection.receiver {
            if let Message::Request(late) = message {
                let refusal = "the server has shut down".to_owned();
                send(&connection, Response::new_err(late.id, ErrorCode::InvalidRequest as i32, refusal));
            }
        }
    }
    drop(connection);
    threads.join().map(|()| is_orderly)
}

/// An editor that has hung up is noticed by reading.
fn send(connection: &Connection, message: impl Into<Message>) {
    connection.sender.send(message.into()).ok();
}

/// Gives the request to shut down, if that is what ends it.
fn listen(
    connection: &Connection,
    answerer: &Answerer,
    changes: &mpsc::Sender<Arc<Snapshot>>,
    can_watch: bool,
) -> Option<Request> {
    let mut snapshot = Arc::new(Snapshot::new(OpenFiles::new()));
    for message in &connection.receiver {
        match message {
            Message::Request(request) if request.method == "shutdown" => return Some(request),
            Message::Request(request) => send(connection, answerer.answer(&snapshot, request)),
            Message::Notification(news) if news.method == told::Initialized::METHOD && can_watch => {
                send(connection, watch_files())
            }
            Message::Notification(news) => {
                if let Some(open) = changed_by(news, &snapshot.open) {
                    snapshot = Arc::new(Snapshot::new(open));
                    changes.send(Arc::clone(&snapshot)).ok();
                }
            }
            Message::Response(_) => {}
        }
    }
    None
}

/// The open files after a notification, if anything in them or on disk may have changed.
fn changed_by(Notification { method, params }: Notification, open: &OpenFiles) -> Option<OpenFiles> {
    let mut open = open.clone();
    match method.as_str() {
        told::DidOpenTextDocument::METHOD => {
            let TextDocumentItem { uri, version, text, .. } =
                serde_json::from_value::<DidOpenTextDocumentParams>(params).ok()?.text_document;
            open.insert(
                path_of(&uri),
                Open { uri: Some(uri), version: Some(version), text: Arc::new(Text::new(&text)) },
            );
        }
        told::DidChangeTextDocument::METHOD => {
            let params: DidChangeTextDocumentParams = serde_json::from_value(params).ok()?;
            let file = open.get_mut(&path_of(&params.text_document.uri))?;
            file.version = Some(params.text_document.version);
            for TextDocumentContentChangeEvent { range, text, .. } in params.content_changes {
                let old = &file.text;
                let bytes =
                    range.map_or(0..old.len(), |range| old.offset(range.start)..old.offset(range.end.max(range.start)));
                file.text = Arc::new(old.replaced([(bytes, text.as_str())]));
            }
        }
        told::DidCloseTextDocument::METHOD => {
            open.remove(&path_of(
                &serde_json::from_value::<DidCloseTextDocumentParams>(params).ok()?.text_document.uri,
            ));
        }
        told::DidSaveTextDocument::METHOD | told::DidChangeWatchedFiles::METHOD => {}
        _ => return None,
    }
    Some(open)
}

/// A spreadsheet is saved by another program, so only the editor's watch on the folder tells of it.
fn watch_files() -> Request {
    let watchers = json!([{ "globPattern": "**/*.{json,jsonc,rhai,csv,tsv,txt,xlsx,ods}" }]);
    let registration = json!({ "id": "files", "method": told::DidChangeWatchedFiles::METHOD, "registerOptions": { "watchers": watchers } });
    Request::new(0.into(), "client/registerCapability".to_owned(), json!({ "registrations": [registration] }))
}

fn capabilities() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        save: Some(true.into()),
        ..Default::default()
    };
    let tokens = SemanticTokensOptions {
        legend: SemanticTokensLegend { token_types: colours::LEGEND.to_vec(), token_modifiers: Vec::new() },
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    let triggers = [".", "'", "\"", "("].map(str::to_owned).to_vec();
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions { trigger_characters: Some(triggers), ..Default::default() }),
        hover_provider: Some(true.into()),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        document_symbol_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(true.into()),
        semantic_tokens_provider: Some(tokens.into()),
        ..Default::default()
    }
}
