//! Reads a service's base address as users type it.

use std::net::IpAddr;

use carry_core::SummaryError;
use reqwest::Url;

pub(super) struct Address {
    /// Its path ends with the API's version, or whatever the server has in its place.
    base: Url,
}

impl Address {
    /// Takes `base_url` with or without a scheme, the `version`, the endpoint's `path` and a final slash.
    pub(super) fn new(base_url: &str, version: &str, path: &str) -> Result<Self, SummaryError> {
        // The address is not quoted, since it may hold a password.
        let invalid = |why: &str| SummaryError::new(format!("the summarizer's address is not valid: {why}"));
        let (base_url, has_scheme) = (base_url.trim(), base_url.contains("://"));
        let parsed = if has_scheme { Url::parse(base_url) } else { Url::parse(&format!("http://{base_url}")) };
        let mut base = parsed.map_err(|error| invalid(&error.to_string()))?;
        if !matches!(base.scheme(), "http" | "https") || !(has_scheme || is_loopback(&base)) {
            return Err(invalid("it must start with https:// or http://"));
        }
        let given = base.path().trim_end_matches('/');
        let prefix = match given.strip_suffix(path) {
            Some(prefix) => prefix.to_owned(),
            None if given.split('/').any(|part| is_version(part, version)) => given.to_owned(),
            // OpenAI's SDKs add no version, so a path without one is how that server is meant to be called.
            None if !given.is_empty() && path == super::openai::PATH => given.to_owned(),
            None => format!("{}/{version}", given.trim_end_matches("/v1")),
        };
        base.set_path(&prefix);
        Ok(Self { base })
    }

    pub(super) fn url(&self, path: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}{path}", self.base.path().trim_end_matches('/')));
        url
    }

    pub(super) fn is_loopback(&self) -> bool {
        is_loopback(&self.base)
    }

    /// The host and port, for messages.
    pub(super) fn name(&self) -> String {
        let port = self.base.port().map(|port| format!(":{port}")).unwrap_or_default();
        format!("{}{port}", self.base.host_str().unwrap_or_default())
    }
}

fn is_version(part: &str, version: &str) -> bool {
    part == version || (version.starts_with("v1") && part.starts_with("v1"))
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|address| address.is_loopback() || address.is_unspecified())
}

/// An address without the parts that may hold a credential.
pub(super) fn shown(url: &Url) -> String {
    let query = if url.query().is_some() { "?(your query)" } else { "" };
    format!("{}{}{query}", url.origin().ascii_serialization(), url.path())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(base_url: &str, version: &str, path: &str) -> Result<String, SummaryError> {
        Ok(shown(&Address::new(base_url, version, path)?.url(path)))
    }

    #[test]
    fn every_usual_spelling_reaches_the_endpoint() {
        for base in ["localhost:9", "http://localhost:9/", " http://localhost:9/v1/ ", "localhost:9/v1/messages"] {
            assert_eq!(url(base, "v1", "/messages").unwrap(), "http://localhost:9/v1/messages");
        }
        for (base, version, path, expected) in [
            ("https://a.test/gateway", "v1", "/messages", "https://a.test/gateway/v1/messages"),
            ("https://a.test", "v1", "/chat/completions", "https://a.test/v1/chat/completions"),
            ("https://a.test/paas/v4", "v1", "/chat/completions", "https://a.test/paas/v4/chat/completions"),
            ("https://a.test/api/v1", "v1", "/chat/completions", "https://a.test/api/v1/chat/completions"),
            ("http://a.test:11434/v1", "api", "/chat", "http://a.test:11434/api/chat"),
            ("https://me:pw@a.test?key=k", "api", "/chat", "https://a.test/api/chat?(your query)"),
        ] {
            assert_eq!(url(base, version, path).unwrap(), expected);
        }
    }

    #[test]
    fn a_remote_address_is_never_guessed_to_be_plain_http() {
        for base in ["a.test/v1", "ftp://a.test", "http://"] {
            assert!(url(base, "v1", "/messages").unwrap_err().to_string().contains("not valid"), "{base}");
        }
    }
}
