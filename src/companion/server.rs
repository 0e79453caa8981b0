//! Receives the extension's messages, on this machine only.

use std::io::{self, Read};
use std::net::Ipv4Addr;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use oxhttp::Server;
use oxhttp::model::header::ORIGIN;
use oxhttp::model::{Body, Method, Request, Response, StatusCode};

use super::problem::Problem;
use crate::text::{Size, clip, quote};

/// The extension sends to this one without being told, and the tools that share it are few.
pub const DEFAULT_PORT: u16 = 10043;
const LARGEST: Size = Size::mib(32);
const MOST_SAMPLES: usize = 1000;
const MOST_CONNECTIONS: usize = 16;
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("it came from the web page {0}")]
    FromPage(String),
    #[error("it is not a POST")]
    NotPost,
    #[error("it is larger than {LARGEST}, or has more than {MOST_SAMPLES} samples")]
    TooLarge,
    #[error("it is no problem from Competitive Companion: {0}")]
    Unreadable(String),
}

/// Each message, with a sender that is to be dropped once it has been dealt with.
pub type Delivery = (Result<Problem, Refusal>, mpsc::Sender<()>);

pub fn serve(port: u16) -> io::Result<Receiver<Delivery>> {
    let (sender, deliveries) = mpsc::channel();
    let server = Server::new(move |request| {
        let problem = read(request);
        let status = match &problem {
            Ok(_) => StatusCode::OK,
            Err(Refusal::FromPage(_)) => StatusCode::FORBIDDEN,
            Err(Refusal::NotPost) => StatusCode::METHOD_NOT_ALLOWED,
            Err(Refusal::TooLarge) => StatusCode::PAYLOAD_TOO_LARGE,
            Err(Refusal::Unreadable(_)) => StatusCode::BAD_REQUEST,
        };
        // The reply waits, so that a sender finds the files once it has that.
        let (pending, dealt_with) = mpsc::channel();
        _ = sender.send((problem, pending));
        _ = dealt_with.recv();
        let mut response = Response::new(Body::empty());
        *response.status_mut() = status;
        response
    });
    server
        .bind((Ipv4Addr::LOCALHOST, port))
        .with_global_timeout(PATIENCE)
        .with_max_concurrent_connections(MOST_CONNECTIONS)
        .spawn()?;
    Ok(deliveries)
}

fn read(request: &mut Request<Body>) -> Result<Problem, Refusal> {
    // A browser names the origin of every POST. Only an extension's has such a scheme.
    for origin in request.headers().get_all(ORIGIN) {
        let scheme = origin.to_str().ok().and_then(|origin| Some(origin.split_once("://")?.0));
        if !scheme.is_some_and(|scheme| scheme.ends_with("-extension")) {
            return Err(Refusal::FromPage(quote(origin.as_bytes())));
        }
    }
    // A page may have its own host's name lead to this machine.
    let host = request.uri().host().unwrap_or_default();
    if !["localhost", "127.0.0.1"].contains(&&*host.to_lowercase()) {
        return Err(Refusal::FromPage(quote(host)));
    }
    if request.method() != Method::POST {
        return Err(Refusal::NotPost);
    }
    if request.body().len().is_some_and(|len| len > LARGEST.bytes()) {
        return Err(Refusal::TooLarge);
    }
    let mut json = Vec::new();
    let read = request.body_mut().take(LARGEST.bytes() + 1).read_to_end(&mut json);
    read.map_err(|error| Refusal::Unreadable(error.to_string()))?;
    if json.len() as u64 > LARGEST.bytes() {
        return Err(Refusal::TooLarge);
    }
    let problem = Problem::parse(&json)
        .map_err(|error| Refusal::Unreadable(clip(&error.to_string(), 200)))?;
    if problem.tests.len() > MOST_SAMPLES { Err(Refusal::TooLarge) } else { Ok(problem) }
}
