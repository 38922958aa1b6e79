//! A running server, and the page's side of its protocol. The load benchmark uses this too.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use tungstenite::{Message, WebSocket};

/// Only so that a test that would hang fails.
const PATIENCE: Duration = Duration::from_secs(120);

/// It is killed, with no warning, when it is dropped.
pub struct Server {
    child: Child,
    /// As it was printed.
    pub lobby: String,
    pub address: String,
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

impl Server {
    pub fn start(folder: &Path, arguments: &[&str]) -> Self {
        Self::start_with(Command::new(env!("CARGO_BIN_EXE_cardwright")), folder, arguments)
    }

    /// `command` runs the program, and has none of its arguments yet.
    pub fn start_with(mut command: Command, folder: &Path, arguments: &[&str]) -> Self {
        command.args(["serve", "--port", "0"]).args(arguments).current_dir(folder).stdout(Stdio::piped());
        command.envs(super::QUICK_BOTS);
        let (mut child, mut line) = (command.spawn().unwrap(), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let lobby = line.trim().trim_start_matches("Play at ").to_owned();
        Self { child, address: lobby.split('/').nth(2).unwrap_or_default().to_owned(), lobby }
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).and_then(|()| stream.set_nodelay(true)).unwrap();
        stream
    }

    /// `line` is a method and a path. Gives the status and the whole response.
    pub fn request(&self, line: &str, headers: &[(&str, &str)], body: &str) -> (u16, String) {
        let host = headers.iter().all(|(name, _)| *name != "Host").then_some(("Host", self.address.as_str()));
        let headers: String = headers.iter().chain(&host).map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let (mut stream, mut response) = (self.connect(), Vec::new());
        // A refusal may come, and the connection be closed, before the whole request is sent.
        let _ = stream.write_all(
            format!("{line} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len())
                .as_bytes(),
        );
        let _ = stream.read_to_end(&mut response);
        let response = String::from_utf8_lossy(&response).into_owned();
        (response[9..12].parse().unwrap(), response)
    }

    pub fn json(&self, line: &str, body: &str) -> (u16, Value) {
        let (status, response) = self.request(line, &[], body);
        (status, serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap())
    }

    /// The tokens of a new table: each person's, the spectators', and the author's if it has one.
    #[track_caller]
    pub fn table(&self, proposal: Value) -> Vec<String> {
        let (status, table) = self.json("POST /api/tables", &proposal.to_string());
        assert_eq!(status, 200, "{table}");
        table["links"].as_array().unwrap().iter().map(|link| link["token"].as_str().unwrap().to_owned()).collect()
    }

    pub fn join(&self, token: &str) -> Page {
        let address = format!("ws://{}/api/tables/{token}/live", self.address);
        let socket = tungstenite::client(address, self.connect()).unwrap().0;
        let mut page = Page { socket, frame: Value::Null, heard: None };
        page.frame = page.next();
        page.heard = Some(page.frame.to_string());
        page
    }
}

pub struct Page {
    pub socket: WebSocket<TcpStream>,
    /// The latest, or the message with which the connection was turned down.
    pub frame: Value,
    /// The text of every message so far, if it is being kept.
    pub heard: Option<String>,
}

impl Page {
    pub fn next(&mut self) -> Value {
        loop {
            let Message::Text(text) = self.socket.read().unwrap() else { continue };
            let message: Value = serde_json::from_str(&text).unwrap();
            self.heard.iter_mut().for_each(|heard| heard.push_str(&text));
            if message["type"] == "frame" {
                self.frame = message.clone();
            }
            return message;
        }
    }

    pub fn until(&mut self, holds: impl Fn(&Value) -> bool) -> &Value {
        let start = std::time::Instant::now();
        while !holds(&self.frame) {
            assert!(start.elapsed() < PATIENCE, "the table stays at {}", self.frame);
            self.next();
        }
        &self.frame
    }

    /// The answer, or the refusal's message.
    pub fn ask(&mut self, ask: Value) -> Result<Value, String> {
        self.socket.send(json!({ "id": 1, "ask": ask }).to_string().into()).unwrap();
        loop {
            match self.next() {
                mut message if message["type"] == "answer" => return Ok(message["answer"].take()),
                message if message["refusal"].is_object() => {
                    return Err(message["refusal"]["message"].as_str().unwrap().to_owned());
                }
                _ => {}
            }
        }
    }

    /// A complete move, as the message that makes it. `choose` gives a position among the offers of each step.
    pub fn build_move(&mut self, mut choose: impl FnMut(&[Value]) -> usize) -> Value {
        let (question, mut offers) = (self.frame["question"].clone(), self.frame["offers"].clone());
        loop {
            let list = offers["list"].as_array().unwrap();
            let offer = &list[choose(list)];
            if offer["complete"] == true {
                return json!({ "type": "move", "question": question, "path": offer["path"] });
            }
            offers = self.ask(json!({ "type": "offers", "question": question, "path": offer["path"] })).unwrap();
        }
    }
}
