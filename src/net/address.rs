//! Which addresses a target may have, and which of them are on this machine.

use url::{Host, Url};

use crate::input::{Diagnostic, Spanned};

/// No variant quotes the address, which may hold a password.
#[derive(Debug, thiserror::Error)]
pub enum AddressError {
    #[error("this is not an address: {0}")]
    Malformed(#[from] url::ParseError),
    #[error("an address may not hold a user name or a password")]
    Credentials,
    #[error("a host may not hold a placeholder")]
    PlaceholderInHost,
    #[error("plain HTTP is only for loopback addresses")]
    RemoteHttp,
    #[error("an address starts with `https://`, or on loopback with `http://`")]
    UnknownScheme,
}

impl From<AddressError> for Diagnostic {
    fn from(error: AddressError) -> Self {
        let problem = Self::bad_input(error.to_string());
        match error {
            AddressError::RemoteHttp => problem.help("use `https://`"),
            _ => problem,
        }
    }
}

pub fn parse(address: &str) -> Result<Url, AddressError> {
    let url = match Url::parse(address) {
        Err(url::ParseError::RelativeUrlWithoutBase) => return Err(AddressError::UnknownScheme),
        parsed => parsed?,
    };
    if !url.username().is_empty() || url.password().is_some() {
        return Err(AddressError::Credentials);
    }
    if url.host_str().is_some_and(|host| host.contains('{')) {
        return Err(AddressError::PlaceholderInHost);
    }
    match url.scheme() {
        "https" => Ok(url),
        "http" if is_loopback(&url) => Ok(url),
        "http" => Err(AddressError::RemoteHttp),
        _ => Err(AddressError::UnknownScheme),
    }
}

/// Parses an address from a suite, and points at it if it is wrong.
pub fn parse_written(address: &Spanned<String>) -> Result<Url, Diagnostic> {
    parse(address).map_err(|error| Diagnostic::from(error).at(&address.span))
}

/// By the address alone: what a name resolves to can change.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Result<Url, Diagnostic> {
        parse(text).map_err(Diagnostic::from)
    }

    #[test]
    fn only_loopback_is_local() {
        for local in ["http://127.0.0.1:8089/v1", "http://LOCALHOST", "http://[::1]:1", "https://127.9.9.9"] {
            assert!(is_loopback(&parsed(local).unwrap()), "{local}");
        }
        for remote in ["https://localhost.example", "https://127.0.0.1.example", "https://192.0.2.1"] {
            assert!(!is_loopback(&parsed(remote).unwrap()), "{remote}");
        }
    }

    #[test]
    fn an_address_that_could_expose_a_secret_is_refused() {
        for (address, cause) in [
            ("http://agent.example", "plain HTTP"),
            ("https://127.0.0.1@agent.example", "user name"),
            ("https://{{session}}.example", "placeholder"),
            ("localhost:8089/v1", "starts with"),
            ("127.0.0.1:8089", "starts with"),
            ("https://", "not an address"),
        ] {
            assert!(parsed(address).unwrap_err().message.contains(cause), "{address}");
        }
    }
}
