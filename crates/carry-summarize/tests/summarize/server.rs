//! A scripted HTTP server on loopback.

use std::sync::{Arc, Mutex};

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

#[derive(Clone)]
pub(crate) enum Reply {
    Http {
        status: u16,
        headers: String,
        body: String,
    },
    /// Keeps the connection open and says nothing.
    Silence,
    /// Closes the connection in the middle of the body.
    HangUp,
}

impl Reply {
    pub(crate) fn new(status: u16, body: impl ToString) -> Self {
        Self::Http { status, headers: String::new(), body: body.to_string() }
    }

    pub(crate) fn header(mut self, name: &str, value: &str) -> Self {
        if let Self::Http { headers, .. } = &mut self {
            *headers += &format!("{name}: {value}\r\n");
        }
        self
    }
}

#[derive(Clone)]
pub(crate) struct Received {
    /// The request line and the headers.
    pub(crate) head: String,
    pub(crate) body: Value,
}

pub(crate) struct Server {
    pub(crate) url: String,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Server {
    /// Gives the replies in order, and then the last one for ever.
    pub(crate) async fn start(replies: impl Into<Vec<Reply>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), received: Arc::default() };
        let (replies, received) = (replies.into(), server.received.clone());
        tokio::spawn(async move {
            for index in 0.. {
                let reply = replies[usize::min(index, replies.len() - 1)].clone();
                tokio::spawn(serve(listener.accept().await.unwrap().0, reply, received.clone()));
            }
        });
        server
    }

    pub(crate) fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

async fn serve(stream: TcpStream, reply: Reply, received: Arc<Mutex<Vec<Received>>>) -> std::io::Result<()> {
    let (mut stream, mut head) = (BufReader::new(stream), String::new());
    while stream.read_line(&mut head).await? > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    stream.read_exact(&mut body).await?;
    received.lock().unwrap().push(Received { head, body: serde_json::from_slice(&body).unwrap_or_default() });
    let response = match reply {
        Reply::Http { status, headers, body } => {
            format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n{body}", body.len())
        }
        Reply::Silence => std::future::pending().await,
        Reply::HangUp => "HTTP/1.1 200 X\r\ncontent-length: 100\r\n\r\n{".to_owned(),
    };
    stream.write_all(response.as_bytes()).await
}
