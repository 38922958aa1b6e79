//! An installed Chrome, Chromium or Edge, run without a window and driven by its DevTools protocol.

use base64::prelude::{BASE64_STANDARD, Engine};
use cardwright_playtest::Error;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, thread};
use tempfile::TempDir;
use tungstenite::http::Uri;
use tungstenite::{Message, WebSocket};

const START_TIME: Duration = Duration::from_secs(60);
const ANSWER_TIME: Duration = Duration::from_secs(600);
const STOP_TIME: Duration = Duration::from_secs(3);
/// Of the page and of the PDF, well below what one message may hold.
const CHUNK_BYTES: usize = 4 << 20;

const COMMANDS: &str = "chromium chromium-browser google-chrome google-chrome-stable chrome microsoft-edge msedge";
const MAC_APPS: [&str; 3] = ["Google Chrome", "Chromium", "Microsoft Edge"];
const WINDOWS_PROGRAMS: [&str; 3] = [
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
];

/// The one that `CARDWRIGHT_BROWSER` names, or else the first on the `PATH` or where its installer puts it.
pub fn find_browser() -> Option<PathBuf> {
    if let Some(named) = env::var_os("CARDWRIGHT_BROWSER").filter(|named| !named.is_empty()) {
        return Some(named.into());
    }
    let folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let on_path = COMMANDS.split(' ').flat_map(|name| {
        let absolute = folders.iter().filter(|folder| folder.is_absolute());
        absolute.map(move |folder| folder.join(format!("{name}{}", env::consts::EXE_SUFFIX)))
    });
    let on_mac = MAC_APPS.map(|app| PathBuf::from(format!("/Applications/{app}.app/Contents/MacOS/{app}")));
    let roots = ["ProgramFiles", "ProgramFiles(x86)", "LocalAppData"].into_iter().filter_map(env::var_os);
    let on_windows = roots.flat_map(|root| WINDOWS_PROGRAMS.map(|program| Path::new(&root).join(program)));
    on_path.chain(on_mac).chain(on_windows).find(|path| path.is_file())
}

fn failed(why: impl std::fmt::Display) -> Error {
    let hint = "name another Chrome, Chromium or Edge in CARDWRIGHT_BROWSER, or write an .html page and print that";
    Error::call(format!("the browser could not draw the page: {why}"), hint)
}

/// The browser's process, which ends before its profile is deleted.
struct Process {
    child: Child,
    _profile: TempDir,
}

impl Process {
    /// Gives the address at which it listens, on loopback.
    fn start(program: &Path) -> Result<(Self, String), Error> {
        let profile = tempfile::tempdir().map_err(failed)?;
        let mut command = Command::new(program);
        command.arg(format!("--user-data-dir={}", profile.path().display())).args([
            "--headless",
            "--remote-debugging-port=0",
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--disable-extensions",
            "--no-first-run",
            "--use-mock-keychain",
            "--password-store=basic",
            "--hide-scrollbars",
            "--force-color-profile=srgb",
            // Text is then as wide on the screen, where it is fitted, as on paper.
            "--font-render-hinting=none",
            "--disable-lcd-text",
            "--disable-background-networking",
            "--disable-component-update",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]);
        // Chrome's sandbox refuses to run as root, who is the owner of the folder just made.
        #[cfg(unix)]
        if profile.path().metadata().is_ok_and(|made| std::os::unix::fs::MetadataExt::uid(&made) == 0) {
            command.arg("--no-sandbox");
        }
        let started =
            command.arg("about:blank").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        let mut child = started.map_err(|error| failed(format_args!("cannot run `{}`: {error}", program.display())))?;
        let (errors, (sender, receiver)) = (child.stderr.take().expect("it is piped"), mpsc::channel());
        // This reads to the end, so that the browser never waits on a full pipe.
        thread::spawn(move || {
            let mut last = String::new();
            for line in BufReader::new(errors).lines().map_while(Result::ok) {
                match line.strip_prefix("DevTools listening on ") {
                    Some(address) => drop(sender.send(Ok(address.trim().to_owned()))),
                    None => last = line,
                }
            }
            drop(sender.send(Err(format!("it stopped at once. {last}"))));
        });
        let process = Self { child, _profile: profile };
        let address = receiver.recv_timeout(START_TIME).map_err(|_| failed("it did not start within a minute"))?;
        Ok((process, address.map_err(failed)?))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let deadline = Instant::now() + STOP_TIME;
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(10));
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub struct Browser {
    socket: WebSocket<TcpStream>,
    /// That of the page, once it is open.
    session: Option<String>,
    calls: u64,
    _process: Process,
}

impl Browser {
    /// The page is sent and not saved, as a browser in a sandbox of its own, such as a snap, cannot read our files.
    pub fn open(program: &Path, page: &str) -> Result<Self, Error> {
        let (process, address) = Process::start(program)?;
        let uri: Uri = address.parse().map_err(failed)?;
        let stream = TcpStream::connect(uri.authority().map_or("", |place| place.as_str())).map_err(failed)?;
        stream.set_read_timeout(Some(ANSWER_TIME)).and_then(|()| stream.set_nodelay(true)).map_err(failed)?;
        let limits = tungstenite::protocol::WebSocketConfig::default().max_frame_size(None).max_message_size(None);
        let (socket, _) = tungstenite::client::client_with_config(uri, stream, Some(limits)).map_err(failed)?;
        let mut browser = Self { socket, session: None, calls: 0, _process: process };

        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }))?;
        let attached =
            browser.call("Target.attachToTarget", json!({ "targetId": target["targetId"], "flatten": true }))?;
        browser.session = attached["sessionId"].as_str().map(str::to_owned);
        let mut rest = page;
        browser.evaluate::<()>("void (globalThis.chunks = [])")?;
        while !rest.is_empty() {
            let (chunk, later) = rest.split_at(rest.floor_char_boundary(CHUNK_BYTES));
            browser.evaluate::<()>(&format!("void chunks.push({})", json!(chunk)))?;
            rest = later;
        }
        browser.evaluate::<()>(
            "new Promise((loaded) => {
                document.open();
                addEventListener('load', () => loaded());
                document.write(chunks.splice(0).join(''));
                document.close();
            })",
        )?;
        Ok(browser)
    }

    fn call(&mut self, method: &str, params: Value) -> Result<Value, Error> {
        self.calls += 1;
        let mut request = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            request["sessionId"] = json!(session);
        }
        self.socket.send(Message::text(request.to_string())).map_err(failed)?;
        loop {
            let Message::Text(text) = self.socket.read().map_err(failed)? else { continue };
            let mut message: Value = serde_json::from_str(&text).map_err(failed)?;
            if message["method"] == "Inspector.targetCrashed" || message["method"] == "Target.detachedFromTarget" {
                return Err(failed("it crashed, perhaps for want of memory"));
            }
            if message["id"] == self.calls {
                return message["error"]["message"].as_str().map(failed).map_or(Ok(message["result"].take()), Err);
            }
        }
    }

    /// The value of an expression or a promise, in the page.
    pub fn evaluate<T: DeserializeOwned>(&mut self, expression: &str) -> Result<T, Error> {
        let params = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let mut answer = self.call("Runtime.evaluate", params)?;
        match answer["exceptionDetails"]["exception"]["description"].as_str() {
            Some(exception) => Err(failed(exception)),
            None => serde_json::from_value(answer["result"]["value"].take()).map_err(failed),
        }
    }

    pub fn pdf(&mut self) -> Result<Vec<u8>, Error> {
        let params = json!({ "preferCSSPageSize": true, "printBackground": true, "transferMode": "ReturnAsStream" });
        let (stream, mut bytes) = (self.call("Page.printToPDF", params)?["stream"].take(), Vec::new());
        loop {
            let chunk = self.call("IO.read", json!({ "handle": stream, "size": CHUNK_BYTES }))?;
            bytes.extend(decoded(&chunk)?);
            if chunk["eof"] != false {
                return Ok(bytes);
            }
        }
    }

    /// A PNG of what the page's `printing.pose` draws.
    pub fn picture(&mut self, pose: &Value, (width, height): (u32, u32)) -> Result<Vec<u8>, Error> {
        let screen = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", screen)?;
        self.evaluate::<()>(&format!("printing.pose({pose}, {width}, {height})"))?;
        decoded(&self.call("Page.captureScreenshot", json!({ "format": "png" }))?)
    }
}

fn decoded(answer: &Value) -> Result<Vec<u8>, Error> {
    BASE64_STANDARD.decode(answer["data"].as_str().unwrap_or_default()).map_err(failed)
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.socket.send(Message::text(json!({ "id": 0, "method": "Browser.close" }).to_string()));
    }
}
