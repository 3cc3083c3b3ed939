//! Sends JSON to a service, with a timeout and retries, and says what went wrong without the key.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use carry_core::SummaryError;
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Client, StatusCode, Url, redirect};
use serde_json::Value;
use time::OffsetDateTime;
use time::format_description::well_known::Rfc2822;

use super::{Address, Service};
use crate::Config;
use crate::text::{message, seconds};

const RETRIES: u32 = 2;
const RETRY_DELAY: Duration = Duration::from_millis(500);
/// Someone who is waiting for a handoff is better served by the built-in one than by a longer wait.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const RESPONSE_BYTES: usize = 4 << 20;
/// Where a refusal may have its reason, the most telling first.
const REASONS: &[&str] =
    &["/error/message", "/detail", "/error_description", "/message", "/msg", "/error", "/errors", "/title"];

pub(super) struct Transport {
    client: Client,
    /// The server, for messages.
    name: String,
    key: Option<String>,
    timeout: Duration,
    retry_delay: Duration,
}

pub(super) struct Failure {
    reason: String,
    /// Whether the server found fault with the body, so that a plainer one may pass.
    pub(super) rejected_body: bool,
    retry: Retry,
}

enum Retry {
    Never,
    Soon,
    After(Duration),
}

impl Failure {
    fn new(reason: String, retry: Retry) -> Self {
        Self { reason, rejected_body: false, retry }
    }
}

impl From<Failure> for SummaryError {
    fn from(failure: Failure) -> Self {
        Self::new(failure.reason)
    }
}

impl Transport {
    pub(super) fn new(
        service: &Service,
        config: &Config,
        address: &Address,
        key: Option<String>,
    ) -> Result<Self, SummaryError> {
        let mut headers = HeaderMap::new();
        for &(name, value) in service.headers {
            headers.insert(name, HeaderValue::from_static(value));
        }
        if let Some(key) = &key {
            let (name, scheme) = service.key_header;
            let value = HeaderValue::try_from(format!("{scheme}{key}"));
            let mut value = value.map_err(|_| SummaryError::new("the API key cannot be sent in a header"))?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        let timeout = config.timeout.unwrap_or(service.capacity.timeout);
        let mut builder = Client::builder()
            .user_agent(concat!("carry/", env!("CARGO_PKG_VERSION")))
            .default_headers(headers)
            // A redirect would take the transcript, and a key in a custom header, to a host that the user did not choose.
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(timeout);
        if address.is_loopback() {
            builder = builder.no_proxy();
            if address.url("").scheme() == "http" {
                // A local server must work on a machine that has no certificates.
                builder = builder.tls_certs_only([]);
            }
        }
        let client = builder.build().map_err(|error| SummaryError::new(format!("no HTTP client: {}", cause(error))))?;
        Ok(Self { client, name: address.name(), key, timeout, retry_delay: config.retry_delay.unwrap_or(RETRY_DELAY) })
    }

    /// Posts `body`, or with none gets `url`.
    pub(super) async fn send(&self, url: Url, body: Option<&Value>) -> Result<Value, Failure> {
        let mut retries = 0;
        loop {
            let mut failure = match self.attempt(url.clone(), body).await {
                Ok(response) => return Ok(response),
                Err(failure) => failure,
            };
            let wait = match failure.retry {
                Retry::After(wait) if wait > LONGEST_WAIT => {
                    failure.reason += &format!(" (it asks for a wait of {} s)", wait.as_secs());
                    return Err(failure);
                }
                Retry::After(wait) if retries < RETRIES => wait,
                Retry::Soon if retries < RETRIES => jitter(self.retry_delay * (1 << retries)),
                _ => return Err(failure),
            };
            tokio::time::sleep(wait).await;
            retries += 1;
        }
    }

    async fn attempt(&self, url: Url, body: Option<&Value>) -> Result<Value, Failure> {
        let request = match body {
            Some(body) => self.client.post(url).json(body),
            None => self.client.get(url),
        };
        let mut response = request.send().await.map_err(|error| self.broken(error))?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.broken(error))? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > RESPONSE_BYTES {
                return Err(Failure::new(format!("the response from {} is too large", self.name), Retry::Never));
            }
        }
        match serde_json::from_slice::<Value>(&bytes) {
            // Gateways report a failure upstream inside a 200.
            Ok(json) if response.status().is_success() && json["error"].is_null() => Ok(json),
            Err(_) if response.status().is_success() => {
                let problem = if bytes.trim_ascii().is_empty() { "empty" } else { "malformed: it is not JSON" };
                Err(Failure::new(format!("the response from {} was {problem}", self.name), Retry::Never))
            }
            json => Err(self.declined(response.status(), response.headers(), &json.unwrap_or_default())),
        }
    }

    fn broken(&self, error: reqwest::Error) -> Failure {
        let name = &self.name;
        match (error.is_connect(), error.is_timeout()) {
            (true, true) => Failure::new(format!("could not connect to {name}: timed out"), Retry::Never),
            (true, false) => Failure::new(format!("could not connect to {name}: {}", cause(error)), Retry::Soon),
            // The model may still be at work, and asking again would pay for it twice.
            (false, true) => Failure::new(format!("{name} timed out after {}", seconds(self.timeout)), Retry::Never),
            (false, false) => Failure::new(format!("the connection to {name} broke: {}", cause(error)), Retry::Soon),
        }
    }

    fn declined(&self, status: StatusCode, headers: &HeaderMap, body: &Value) -> Failure {
        let (code, error) = (status.as_u16(), &body["error"]);
        let what = match code {
            200..=299 => "reported an error",
            300..=399 => "answered with a redirect, which is never followed",
            401 if self.key.is_none() => "wants an API key",
            401 => "did not accept the API key",
            429 => "is over its rate limit or quota",
            500.. => "failed",
            _ => "rejected the request",
        };
        let mut reason = format!("{} {what} (HTTP {code})", self.name);
        if let Some(text) = reason_in(body) {
            let text = self.key.as_ref().map_or_else(|| text.clone(), |key| text.replace(key, "(your key)"));
            reason += &format!(": {}", message(&text));
        }
        let is_billing = matches!(error["type"].as_str(), Some("insufficient_quota" | "billing_error"));
        let passes = match header(headers, "x-should-retry") {
            Some(advice) => advice == "true",
            None => matches!(code, 408 | 409 | 429 | 500..) && !is_billing,
        };
        let retry = if passes { asked_wait(headers, error).map_or(Retry::Soon, Retry::After) } else { Retry::Never };
        Failure { reason, rejected_body: matches!(code, 400 | 422), retry }
    }
}

/// The words in the body of a refusal. Services nest them under various keys, and may list several.
fn reason_in(body: &Value) -> Option<String> {
    let words = match body {
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().filter_map(reason_in)).join("; "),
        _ => {
            let words = REASONS.iter().find_map(|place| reason_in(body.pointer(place)?))?;
            // A complaint about the request names the field that it is about.
            match body["loc"].as_array().and_then(|path| path.iter().rev().find_map(Value::as_str)) {
                Some(field) => format!("{field}: {words}"),
                None => words,
            }
        }
    };
    Some(words).filter(|words| !words.trim().is_empty())
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// The wait that a service asks for: in milliseconds, in seconds, as a date or, as Google does, in the error's details.
fn asked_wait(headers: &HeaderMap, error: &Value) -> Option<Duration> {
    let in_seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    let date = |text| OffsetDateTime::parse(text, &Rfc2822).ok();
    let until = |text| {
        let now = header(headers, "date").and_then(date).unwrap_or_else(OffsetDateTime::now_utc);
        Some((date(text)? - now).try_into().unwrap_or_default())
    };
    let in_details = || error["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str());
    (header(headers, "retry-after-ms").and_then(in_seconds).map(|wait| wait / 1000))
        .or_else(|| header(headers, "retry-after").and_then(|text| in_seconds(text).or_else(|| until(text))))
        .or_else(|| in_seconds(in_details()?.trim_end_matches('s')))
}

/// Up to a quarter more than `wait`, so that clients that failed together do not return together.
fn jitter(wait: Duration) -> Duration {
    wait + wait * (RandomState::new().hash_one(()) % 256) as u32 / 1024
}

/// The innermost cause, which is the one that says what happened. It never holds the address.
fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let chain = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    chain.last().map(ToString::to_string).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_services_own_delay_is_read_in_every_form() {
        let wait = |headers: &[(&'static str, &'static str)], error: Value| {
            let headers = headers.iter().map(|&(name, value)| (name.parse().unwrap(), HeaderValue::from_static(value)));
            asked_wait(&headers.collect(), &error).map(|wait| wait.as_millis())
        };
        let (earlier, later) = ("Wed, 21 Oct 2026 07:28:00 GMT", "Wed, 21 Oct 2026 07:28:09 GMT");
        assert_eq!(wait(&[("retry-after", "2"), ("retry-after-ms", "250")], Value::Null), Some(250));
        assert_eq!(wait(&[("retry-after", "2")], Value::Null), Some(2_000));
        assert_eq!(wait(&[("retry-after", later), ("date", earlier)], Value::Null), Some(9_000));
        assert_eq!(wait(&[("retry-after", earlier), ("date", later)], Value::Null), Some(0));
        assert_eq!(wait(&[], json!({"details": [{}, {"retryDelay": "1.5s"}]})), Some(1_500));
        assert_eq!(wait(&[("retry-after", "-1"), ("retry-after-ms", "1e99")], Value::Null), None);
    }
}
