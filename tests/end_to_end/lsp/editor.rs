//! An editor with no capabilities, which talks to `cardwright lsp`.

use crate::end_to_end::support::Desk;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};

/// The game's folder, and how an address spells it.
const FOLDER: [&str; 2] = ["my pond é", "my%20pond%20%C3%A9"];

pub struct Editor {
    pub desk: Desk,
    pub capabilities: Value,
    server: Child,
    output: BufReader<ChildStdout>,
    open: BTreeMap<String, String>,
    version: i64,
    /// The last that was published for each address.
    published: BTreeMap<String, Value>,
}

fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => drop(std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

pub fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() })
}

/// Panics unless the position is in the text, and between two characters.
pub fn offset(text: &str, at: &Value) -> usize {
    let start: usize = text.split('\n').take(at["line"].as_u64().unwrap() as usize).map(|line| line.len() + 1).sum();
    let line = text[start..].split('\n').next().unwrap();
    let mut ends = (0..=line.len()).filter(|&end| line.is_char_boundary(end));
    start + ends.find(|&end| at["character"] == line[..end].encode_utf16().count()).unwrap()
}

impl Editor {
    /// It works on a copy of this folder.
    pub fn new(game: &str) -> Self {
        let desk = Desk::new();
        copy(Path::new(game), &desk.path(FOLDER[0]));
        let mut server = desk.command(&["lsp"]).stderr(Stdio::inherit()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let (open, published) = Default::default();
        let mut editor = Self { desk, capabilities: Value::Null, server, output, open, version: 0, published };
        editor.capabilities = editor.ask("initialize", json!({ "capabilities": {} }))["result"]["capabilities"].take();
        editor.tell("initialized", json!({}));
        editor
    }

    fn uri(&self, name: &str) -> String {
        format!("file://{}/{name}", self.desk.path(FOLDER[1]).display())
    }

    pub fn run(&self, command: &str) {
        self.desk.run(&[command, FOLDER[0]]).exits(0).never_prints("warning");
    }

    pub fn on_disk(&self, name: &str) -> String {
        self.desk.read(&format!("{}/{name}", FOLDER[0]))
    }

    pub fn save(&self, name: &str, text: &str) {
        self.desk.write(&format!("{}/{name}", FOLDER[0]), text);
    }

    pub fn text(&self, name: &str) -> String {
        self.open.get(name).cloned().unwrap_or_else(|| self.on_disk(name))
    }

    /// A file's name in the game's folder, or else its whole path.
    pub fn name_of(&self, uri: &str) -> String {
        uri.strip_prefix(&self.uri("")).unwrap_or(uri.trim_start_matches("file://")).to_owned()
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        let body = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.server.stdin.as_mut().unwrap().write_all(framed.as_bytes()).unwrap();
    }

    fn receive(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert!(self.output.read_line(&mut header).unwrap() > 0, "the server has gone, with {:#?}", self.open);
        }
        let mut body = vec![0; header.trim().rsplit(' ').next().unwrap().parse().unwrap()];
        self.output.read_exact(&mut body).unwrap();
        let message: Value = serde_json::from_slice(&body).unwrap();
        if message["method"] == "textDocument/publishDiagnostics" {
            self.published.insert(message["params"]["uri"].as_str().unwrap().to_owned(), message["params"].clone());
        }
        message
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// Gives the whole response.
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "id": 1, "method": method, "params": params }));
        std::iter::repeat_with(|| self.receive()).find(|message| message["id"] == 1).unwrap()
    }

    pub fn ask_at(&mut self, method: &str, name: &str, at: usize, mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": self.uri(name) });
        params["position"] = position(&self.text(name), at);
        self.ask(&format!("textDocument/{method}"), params)
    }

    /// Opens a file, or replaces all its text. Nothing is saved.
    pub fn set(&mut self, name: &str, text: &str) {
        self.version += 1;
        let document = json!({ "uri": self.uri(name), "version": self.version, "languageId": "json", "text": text });
        match self.open.insert(name.to_owned(), text.to_owned()) {
            None => self.tell("textDocument/didOpen", json!({ "textDocument": document })),
            Some(_) => self.tell(
                "textDocument/didChange",
                json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
            ),
        }
    }

    /// Types over part of an open file.
    pub fn type_over(&mut self, name: &str, bytes: std::ops::Range<usize>, new: &str) {
        self.version += 1;
        let text = self.open.get_mut(name).unwrap();
        let change =
            json!({ "range": { "start": position(text, bytes.start), "end": position(text, bytes.end) }, "text": new });
        text.replace_range(bytes, new);
        let document = json!({ "uri": self.uri(name), "version": self.version });
        self.tell("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [change] }));
    }

    /// Sets a file to what is on disk with `old` replaced. Gives the offset of the `§` in `new`, which is left out.
    pub fn edit(&mut self, name: &str, old: &str, new: &str) -> usize {
        assert!(self.on_disk(name).contains(old), "{name} has no {old}");
        let text = self.on_disk(name).replacen(old, new, 1);
        self.set(name, &text.replace('§', ""));
        text.find('§').unwrap_or_default()
    }

    /// Opens a file as it is on disk, and gives the offset of the `§` in a piece of it.
    pub fn point(&mut self, name: &str, marked: &str) -> usize {
        self.edit(name, &marked.replace('§', ""), marked)
    }

    /// Waits for the diagnostics of the last edit, which was of this file.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        let version = self.version;
        self.wait_for(name, |published| published["version"] == version)
    }

    pub fn wait_for(&mut self, name: &str, is_awaited: impl Fn(&Value) -> bool) -> Vec<Value> {
        while !self.published.get(&self.uri(name)).is_some_and(&is_awaited) {
            self.receive();
        }
        self.published[&self.uri(name)]["diagnostics"].as_array().unwrap().clone()
    }

    pub fn written(&self, name: &str, range: &Value) -> String {
        let text = if name.starts_with('/') { std::fs::read_to_string(name).unwrap() } else { self.text(name) };
        text[offset(&text, &range["start"])..offset(&text, &range["end"])].to_owned()
    }

    /// Makes a workspace edit, on disk.
    pub fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let (name, mut edits) = (self.name_of(uri), edits.as_array().unwrap().clone());
            let mut text = self.text(&name);
            edits.sort_by_key(|edit| offset(&text, &edit["range"]["start"]));
            for edit in edits.iter().rev() {
                let bytes = offset(&text, &edit["range"]["start"])..offset(&text, &edit["range"]["end"]);
                text.replace_range(bytes, edit["newText"].as_str().unwrap());
            }
            self.save(&name, &text);
            self.set(&name, &text);
        }
    }

    pub fn shut_down(mut self) {
        self.ask("shutdown", Value::Null);
        self.tell("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
