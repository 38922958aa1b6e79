//! Answers the editor's questions.

use crate::file::{CATALOG_COPY, File};
use crate::navigate::{self, Place};
use crate::project::{Snapshot, is_catalog};
use crate::uri::{path_of, uri_of};
use crate::{Manual, colours, complete, diagnostics, hover, outline, rename};
use lsp_server::{ErrorCode, Request, Response};
use lsp_types::request::{self as asked, Request as _};
use lsp_types::{Location, Position, Range, SemanticTokens, TextDocumentIdentifier, TextEdit, WorkspaceEdit};
use serde::Deserialize;
use serde_json::{Value, json};
use std::cell::OnceCell;
use std::fs;
use tempfile::TempDir;

/// The parameters of all the requests together.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Params {
    text_document: TextDocumentIdentifier,
    #[serde(default)]
    position: Position,
    #[serde(default)]
    range: Range,
    #[serde(default)]
    new_name: String,
    #[serde(default)]
    context: Value,
}

pub(super) struct Answerer {
    manual: Manual,
    nests_outline: bool,
    /// Copies of the catalogs that have been gone to, as an editor can open only files.
    catalogs: OnceCell<Option<TempDir>>,
}

type Question = fn(&Answerer, &Snapshot, &File, &Params) -> Result<Value, String>;

impl Answerer {
    pub fn new(manual: Manual, nests_outline: bool) -> Self {
        Self { manual, nests_outline, catalogs: OnceCell::new() }
    }

    pub fn answer(&self, snapshot: &Snapshot, Request { id, method, params }: Request) -> Response {
        let question: Question = match method.as_str() {
            asked::Completion::METHOD => |this, snapshot, file, params| {
                Ok(json!(complete::complete(snapshot, file, file.text.offset(params.position), &this.manual)))
            },
            asked::HoverRequest::METHOD => {
                |this, _, file, params| Ok(json!(hover::hover(file, file.text.offset(params.position), &this.manual)))
            }
            asked::GotoDefinition::METHOD => |this, snapshot, file, params| {
                let places = navigate::definitions(file, file.text.offset(params.position));
                Ok(json!(places.map(|places| this.locations(snapshot, &places))))
            },
            asked::References::METHOD => Self::references,
            asked::PrepareRenameRequest::METHOD => |_, snapshot, file, params| {
                let Some(name) = file.name_at(file.text.offset(params.position)) else { return Ok(Value::Null) };
                rename::places(snapshot, file, name).map(|_| json!(file.text.range(&name.bytes)))
            },
            asked::Rename::METHOD => Self::rename,
            asked::DocumentSymbolRequest::METHOD => |this, _, file, params| {
                Ok(match outline::outline(file) {
                    nested if this.nests_outline => json!(nested),
                    nested => json!(outline::flattened(nested, &params.text_document.uri, None)),
                })
            },
            asked::CodeActionRequest::METHOD => |_, snapshot, file, params| {
                let bytes = file.text.offset(params.range.start)..file.text.offset(params.range.end);
                Ok(json!(diagnostics::quick_fixes(snapshot, file, &bytes)))
            },
            asked::SemanticTokensFullRequest::METHOD => {
                |_, _, file, _| Ok(json!(SemanticTokens { result_id: None, data: colours::colours(file) }))
            }
            _ => return Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("unknown method `{method}`")),
        };
        let params: Params = match serde_json::from_value(params) {
            Ok(params) => params,
            Err(error) => return Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
        };
        let file = snapshot.file(&path_of(&params.text_document.uri));
        match file.map_or(Ok(Value::Null), |file| question(self, snapshot, &file, &params)) {
            Ok(answer) => Response::new_ok(id, answer),
            Err(refusal) => Response::new_err(id, ErrorCode::RequestFailed as i32, refusal),
        }
    }

    fn references(&self, snapshot: &Snapshot, file: &File, params: &Params) -> Result<Value, String> {
        let Some(name) = file.name_at(file.text.offset(params.position)) else { return Ok(Value::Null) };
        let mut places = navigate::references(snapshot, file, name);
        places.retain(|place| !place.is_declaration || params.context["includeDeclaration"] != false);
        Ok(json!(self.locations(snapshot, &places)))
    }

    fn rename(&self, snapshot: &Snapshot, file: &File, params: &Params) -> Result<Value, String> {
        let name = file.name_at(file.text.offset(params.position)).ok_or("there is no name here")?;
        let edits =
            rename::rename(snapshot, file, name, &params.new_name)?.into_iter().filter_map(|(path, (text, places))| {
                let edits = places.iter().map(|bytes| TextEdit::new(text.range(bytes), params.new_name.clone()));
                Some((snapshot.uri(&path)?, edits.collect()))
            });
        Ok(json!(WorkspaceEdit::new(edits.collect())))
    }

    fn locations(&self, snapshot: &Snapshot, places: &[Place]) -> Vec<Location> {
        let location = |place: &Place| {
            let uri = if is_catalog(&place.path) { uri_of(&self.copy_of(place)?) } else { snapshot.uri(&place.path) };
            Some(Location::new(uri?, place.text.range(&place.bytes)))
        };
        places.iter().filter_map(location).collect()
    }

    /// It is read-only, as an edit would change nothing.
    fn copy_of(&self, catalog: &Place) -> Option<String> {
        let folder = self.catalogs.get_or_init(|| TempDir::with_prefix("cardwright-").ok()).as_ref()?;
        let path = folder.path().join(format!("{}.jsonc", catalog.path.replace("std:", CATALOG_COPY)));
        if !path.exists() {
            fs::write(&path, catalog.text.as_bytes()).ok()?;
            let mut permissions = fs::metadata(&path).ok()?.permissions();
            permissions.set_readonly(true);
            fs::set_permissions(&path, permissions).ok()?;
        }
        Some(path.to_string_lossy().into_owned())
    }
}
