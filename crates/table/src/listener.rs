//! Accepting connections, up to a limit.

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use std::io;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// A connection that sends no request for this long is closed.
const PATIENCE: Duration = Duration::from_secs(15);
const MAX_HEADER_BYTES: usize = 64 << 10;
/// Past this many at once, a refused connection is closed without a word.
const MAX_REFUSING: usize = 16;
/// The open files that connections must leave, for saving moves, reading games and refusing more connections.
const SPARE_FILES: usize = 24 + MAX_REFUSING;

/// How many connections there may be at once, and how to allow more.
#[derive(Clone, Copy)]
struct Limit {
    connections: usize,
    remedy: &'static str,
}

impl Limit {
    /// Each connection is an open file, of which some systems allow only 256 until they are asked for more.
    fn new(wanted: usize) -> Self {
        let needed = (wanted + SPARE_FILES) as u64;
        match rlimit::increase_nofile_limit(needed + 1024) {
            Ok(allowed) if allowed < needed => Self {
                connections: (allowed as usize).saturating_sub(SPARE_FILES).max(1),
                remedy: "let it have more open files (`ulimit -n`)",
            },
            _ => Self { connections: wanted, remedy: "start it with a higher --max-connections" },
        }
    }
}

/// What a request's handler knows of its connection. It counts against the limit until the last clone is dropped.
#[derive(Clone)]
pub struct Connection {
    pub local: IpAddr,
    _permit: Arc<OwnedSemaphorePermit>,
}

pub async fn accept(listener: std::net::TcpListener, router: Router, limit: usize) -> io::Result<()> {
    let (listener, limit) = (TcpListener::from_std(listener)?, Limit::new(limit));
    let (room, refusing) = (Arc::new(Semaphore::new(limit.connections)), Arc::new(Semaphore::new(MAX_REFUSING)));
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Most likely there are no file descriptors left, until a connection closes.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        if let Ok(permit) = Arc::clone(&room).try_acquire_owned() {
            tokio::spawn(answer(stream, router.clone(), permit));
        } else if let Ok(permit) = Arc::clone(&refusing).try_acquire_owned() {
            tokio::spawn(tokio::time::timeout(Duration::from_secs(2), refuse(stream, limit, permit)));
        }
    }
}

async fn answer(stream: TcpStream, router: Router, permit: OwnedSemaphorePermit) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let connection = Connection { local: stream.local_addr()?.ip().to_canonical(), _permit: Arc::new(permit) };
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(connection.clone());
        router.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(MAX_HEADER_BYTES);
    http.serve_connection(TokioIo::new(stream), service).with_upgrades().await.map_err(io::Error::other)
}

async fn refuse(mut stream: TcpStream, limit: Limit, _permit: OwnedSemaphorePermit) -> io::Result<()> {
    let body = serde_json::json!({
        "message": format!("the server is at its limit of connections ({})", limit.connections),
        "hint": format!("try again soon, or {}", limit.remedy),
    });
    let head = "HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\ncontent-type: application/json";
    let body = body.to_string();
    stream.write_all(format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes()).await?;
    stream.shutdown().await?;
    // Closing with the request unread would reset the connection, and the answer could be lost.
    while stream.read(&mut [0; 1024]).await? > 0 {}
    Ok(())
}
