//! Sends an agent's request to the real model, with the real key, and reads the answer as it comes.

use std::cell::OnceCell;
use std::time::Duration;

use hyper::body::Bytes;
use hyper::http::request::Parts;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName};
use reqwest::{Response, StatusCode};
use url::Url;

use super::access::KEY_HEADERS;
use super::endpoint::real_url;
use crate::input::{Diagnostic, Spanned, limits};
use crate::net::retry::Effects;
use crate::net::{HttpClient, SendError, address, header_value};

/// Headers about one connection or one encoding of the body. Each side has its own.
const NOT_PASSED_ON: [&str; 11] = [
    "host",
    "connection",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
    "expect",
    "content-length",
    "accept-encoding",
];

pub struct Upstream {
    pub url: Url,
    timeout: Duration,
    /// Made for the first request, so a run that asks no model has none.
    client: OnceCell<HttpClient>,
}

/// An answer whose body is still to come.
pub struct OpenAnswer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    response: Response,
}

impl Upstream {
    pub fn new(url: &Spanned<String>, timeout: Duration) -> Result<Self, Diagnostic> {
        Ok(Self { url: address::parse_written(url)?, timeout, client: OnceCell::new() })
    }

    pub fn client(&self) -> Result<&HttpClient, Diagnostic> {
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        let client = HttpClient::new(self.url.clone(), self.timeout, Effects::None)?;
        Ok(self.client.get_or_init(|| client))
    }
}

/// One attempt: the agent's own client decides whether to try again.
pub async fn send(
    client: &HttpClient,
    head: &Parts,
    headers: HeaderMap,
    body: Bytes,
) -> Result<OpenAnswer, SendError> {
    let url = real_url(client.url(), head.uri.path(), head.uri.query());
    let response =
        client.open(|client| client.request(head.method.clone(), url).headers(headers).body(body)).await?;
    Ok(OpenAnswer { status: response.status(), headers: passed_on(response.headers()), response })
}

/// The agent's headers, with the real key where it put its stand-in.
pub fn headers_with_key(head: &Parts, key: Option<&str>) -> Result<HeaderMap, Diagnostic> {
    let mut headers = passed_on(&head.headers);
    let used: Vec<_> = KEY_HEADERS.into_iter().filter(|name| headers.remove(*name).is_some()).collect();
    let usual = match head.uri.path() {
        path if path.contains("/models/") && path.contains(':') => "x-goog-api-key",
        path if path.contains("/messages") => "x-api-key",
        _ => "authorization",
    };
    if let Some(key) = key {
        let name = if used.contains(&usual) { &usual } else { used.first().unwrap_or(&usual) };
        let value = if *name == "authorization" { format!("Bearer {key}") } else { key.to_owned() };
        let name = HeaderName::from_static(name);
        headers.insert(&name, header_value(&name, &value)?);
    }
    Ok(headers)
}

fn passed_on(headers: &HeaderMap) -> HeaderMap {
    let mut headers = headers.clone();
    NOT_PASSED_ON.iter().for_each(|name| drop(headers.remove(*name)));
    headers
}

impl OpenAnswer {
    pub fn is_event_stream(&self) -> bool {
        self.headers.get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"))
    }

    /// Reads the body to its end, even if the agent has gone, and gives each piece to `pass_on`.
    /// Returns all of it, and why it broke off if it did.
    pub async fn read(mut self, mut pass_on: impl FnMut(Bytes)) -> (Vec<u8>, Option<String>) {
        let mut all = Vec::new();
        let why = loop {
            match self.response.chunk().await {
                Ok(None) => return (all, None),
                Ok(Some(piece)) if all.len() + piece.len() > limits::PROXY_BYTES => {
                    break format!(
                        "the model's answer is over the limit of {}",
                        limits::mib(limits::PROXY_BYTES)
                    );
                }
                Ok(Some(piece)) => {
                    all.extend_from_slice(&piece);
                    pass_on(piece);
                }
                Err(error) if error.is_timeout() => break "the model's answer timed out".to_owned(),
                Err(_) => break "the connection to the model broke".to_owned(),
            }
        };
        (all, Some(why))
    }
}
