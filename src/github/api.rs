//! One repository's REST API, through octocrab, with bounded retries and waits.

use std::error::Error;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use http::{HeaderMap, HeaderValue, Method};
use http_body_util::{BodyExt, Limited};
use octocrab::Octocrab;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::runtime::Runtime;

use super::api_error::ApiFailure;
use super::{ApiError, Context};
use crate::input::limits;
use crate::input::text::shortened;
use crate::net;

const TIMEOUT: Duration = Duration::from_secs(30);
/// The pauses between attempts at one request.
pub const BACKOFF: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];
/// The longest that one run waits for rate limits, all told.
const LONGEST_WAIT: Duration = Duration::from_secs(150);

/// Every call blocks, so make none from async code. Paths are below `/repos/OWNER/NAME`, and start
/// with `/`; the repository itself is `""`.
pub struct Api {
    octocrab: Octocrab,
    runtime: Runtime,
    repository: String,
    token: Option<SecretString>,
    wait_left: Mutex<Duration>,
    /// What the last reply said is left of the hour's requests. Enterprise Server may have no limit.
    requests_left: AtomicUsize,
}

struct Reply {
    headers: HeaderMap,
    body: Vec<u8>,
}

/// A name as one segment of a path, or as a value in a query.
pub fn url_encoded(name: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(name, RESERVED).to_string()
}

impl Api {
    pub fn new(context: &Context) -> Result<Self, ApiError> {
        let repository = context.repository.as_ref().and_then(|name| name.split_once('/'));
        let (owner, name) = repository.ok_or_else(|| ApiError::unusable("GITHUB_REPOSITORY is not set"))?;
        let (octocrab, runtime) = connect(context)?;
        Ok(Self {
            octocrab,
            runtime,
            repository: format!("/repos/{}/{}", url_encoded(owner), url_encoded(name)),
            token: context.token.clone(),
            wait_left: Mutex::new(LONGEST_WAIT),
            requests_left: AtomicUsize::new(usize::MAX),
        })
    }

    /// How many requests may go to what a verdict does not need.
    pub fn spare_requests(&self) -> usize {
        self.requests_left.load(Ordering::Relaxed).saturating_sub(limits::API_RESERVE)
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, ApiError> {
        self.parse(path, &self.request(&Method::GET, path, None)?)
    }

    /// Every item of a list. A list too long to read to its end is an error.
    pub fn list<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>, ApiError> {
        Ok(self.pages::<Vec<T>>(path)?.into_iter().flatten().collect())
    }

    /// Every page, for the lists that come wrapped in an object.
    pub fn pages<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>, ApiError> {
        let (route, query) = path.split_once('?').unwrap_or((path, ""));
        let mut query = format!("{query}{}per_page=100", if query.is_empty() { "" } else { "&" });
        let mut pages = Vec::new();
        while pages.len() < limits::API_PAGES {
            let reply = self.request(&Method::GET, &format!("{route}?{query}"), None)?;
            pages.push(self.parse(route, &reply)?);
            match next_query(&reply.headers) {
                Some(next) => query = next,
                None => return Ok(pages),
            }
        }
        Err(ApiError::unusable(format!("`{route}` is over the limit of {} pages", limits::API_PAGES)))
    }

    /// A write is sent again only after a rate limit, which shows that it was not carried out.
    pub fn write<T: DeserializeOwned>(
        &self,
        method: &Method,
        path: &str,
        body: &Value,
    ) -> Result<T, ApiError> {
        self.parse(path, &self.request(method, path, Some(body))?)
    }

    fn request(&self, method: &Method, path: &str, body: Option<&Value>) -> Result<Reply, ApiError> {
        let mut pauses = BACKOFF.into_iter();
        loop {
            let error = match self.runtime.block_on(self.attempt(method, path, body)) {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            match (error.kind, pauses.next()) {
                (ApiFailure::Unanswered, Some(pause)) if method == Method::GET => std::thread::sleep(pause),
                (ApiFailure::RateLimited(wait), Some(_)) if self.may_wait(wait) => std::thread::sleep(wait),
                _ => return Err(error),
            }
        }
    }

    fn may_wait(&self, wait: Duration) -> bool {
        let mut wait_left = self.wait_left.lock().unwrap_or_else(PoisonError::into_inner);
        wait_left.checked_sub(wait).map(|left| *wait_left = left).is_some()
    }

    async fn attempt(&self, method: &Method, path: &str, body: Option<&Value>) -> Result<Reply, ApiError> {
        let fail = |kind, what: &str| self.error(kind, &format!("{method} {}", without_query(path)), what);
        let unanswered =
            |error: &dyn Error| fail(ApiFailure::Unanswered, &format!("no answer: {}", root_cause(error)));
        let request = http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.repository))
            .header(http::header::ACCEPT, "application/vnd.github+json");
        let request = self
            .octocrab
            .build_request(request, body)
            .map_err(|error| fail(ApiFailure::Unusable, &root_cause(&error)))?;
        let (head, body) =
            self.octocrab.execute(request).await.map_err(|error| unanswered(&error))?.into_parts();
        let left =
            head.headers.get("x-ratelimit-remaining").and_then(|left| left.to_str().ok()?.parse().ok());
        if let Some(left) = left {
            self.requests_left.store(left, Ordering::Relaxed);
        }
        let body = Limited::new(body, limits::API_REPLY_BYTES).collect().await;
        let body = Vec::from(body.map_err(|error| unanswered(&*error))?.to_bytes());
        if head.status.is_success() {
            return Ok(Reply { headers: head.headers, body });
        }
        let said = serde_json::from_slice::<Value>(&body).unwrap_or_default();
        let message = said["message"].as_str().or(head.status.canonical_reason()).unwrap_or_default();
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let kind = ApiFailure::of_reply(head.status.as_u16(), &head.headers, message, now);
        Err(fail(kind, &format!("{} {message}", head.status.as_u16())))
    }

    fn parse<T: DeserializeOwned>(&self, path: &str, reply: &Reply) -> Result<T, ApiError> {
        serde_json::from_slice(&reply.body).map_err(|error| {
            self.error(ApiFailure::Unusable, without_query(path), &format!("unexpected reply: {error}"))
        })
    }

    fn error(&self, kind: ApiFailure, request: &str, what: &str) -> ApiError {
        // A proxy's error page may quote the request's headers.
        let what =
            self.token.as_ref().map_or(what.to_owned(), |token| what.replace(token.expose_secret(), "***"));
        ApiError { kind, message: format!("GitHub's API, {request}: {}", shortened(&what, 300)) }
    }
}

fn connect(context: &Context) -> Result<(Octocrab, Runtime), ApiError> {
    // octocrab panics on an address with no scheme, and on a token that is no header value.
    if !url::Url::parse(&context.api_url).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
        return Err(cannot_set_up("GITHUB_API_URL is not an http or https address"));
    }
    let mut builder = Octocrab::builder().base_uri(&context.api_url).map_err(set_up_error)?;
    if let Some(token) = &context.token {
        HeaderValue::from_str(token.expose_secret())
            .map_err(|_| cannot_set_up("the token holds a control character"))?;
        builder = builder.personal_token(token.clone());
    }
    // octocrab keeps a worker task, so one runtime has to outlive every request.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(set_up_error)?;
    let octocrab = {
        let _inside = runtime.enter();
        // The runtime does not run between calls, so it would not notice that the server closed an idle
        // connection.
        let client = net::client(TIMEOUT).map_err(set_up_error)?.pool_idle_timeout(Duration::from_secs(2));
        builder.build_with_reqwest(client.build().map_err(set_up_error)?).map_err(set_up_error)?
    };
    Ok((octocrab, runtime))
}

fn cannot_set_up(why: &str) -> ApiError {
    ApiError::unusable(format!("cannot set up GitHub's API: {why}"))
}

fn set_up_error(error: impl Error) -> ApiError {
    cannot_set_up(&root_cause(&error))
}

/// The innermost error: the outer ones add only addresses and backtraces.
fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string().lines().next().unwrap_or_default().to_owned()
}

fn without_query(path: &str) -> &str {
    path.split('?').next().filter(|route| !route.is_empty()).unwrap_or("/")
}

/// Only the query of the next page's link is used, so a reply cannot send us to another address.
fn next_query(headers: &HeaderMap) -> Option<String> {
    let links = headers.get_all(http::header::LINK).iter().filter_map(|value| value.to_str().ok());
    let (address, _) = links
        .flat_map(|value| value.split('<'))
        .filter_map(|link| link.split_once('>'))
        .find(|(_, parameters)| parameters.contains("rel=\"next\""))?;
    Some(address.split_once('?').map_or("", |(_, query)| query).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_query_of_the_next_link_is_followed() {
        let link = r#"<https://a.test/x?page=1>; rel="prev", <https://b.test/y?q=a,b&page=3>; rel="next""#;
        let headers = HeaderMap::from_iter([(http::header::LINK, HeaderValue::from_static(link))]);
        assert_eq!(next_query(&headers).as_deref(), Some("q=a,b&page=3"));
        assert_eq!(next_query(&HeaderMap::new()), None);
    }

    #[test]
    fn a_name_stays_one_segment() {
        assert_eq!(url_encoded("release/1.0 ü?#"), "release%2F1.0%20%C3%BC%3F%23");
    }

    #[test]
    fn a_bad_address_or_token_is_an_error_that_shows_no_token() {
        for (address, token) in
            [("api.test", "hush"), ("mailto:x", "hush"), ("http://127.0.0.1", "hush\u{1}")]
        {
            let variable = |name: &str| match name {
                "GITHUB_REPOSITORY" => Some("owner/name".to_owned()),
                "GITHUB_API_URL" => Some(address.to_owned()),
                "GITHUB_TOKEN" => Some(token.to_owned()),
                _ => None,
            };
            let error = Api::new(&Context::new(variable, &Value::Null)).err().unwrap().to_string();
            assert!(error.contains("cannot set up") && !error.contains("hush"), "{error}");
        }
    }
}
