//! Where a vendor's requests go.

use std::net::IpAddr;

use ureq::http::Uri;

use crate::provider::spec::Vendor;

const OLLAMA_PORT: u16 = 11434;

pub struct Address {
    /// May hold credentials, so it is never shown.
    pub url: String,
    /// Scheme, host and port, for messages.
    pub server: String,
    pub host: String,
    pub port: u16,
    /// This is the vendor's own hosted service.
    pub official: bool,
    pub loopback: bool,
}

impl Address {
    /// The error is meant to follow the setting's name. It leaves out the URL, which may hold a key.
    pub fn new(vendor: Vendor, base: Option<&str>) -> Result<Self, &'static str> {
        const NOT_A_URL: &str = "is not an http:// or https:// URL";
        let defaults = vendor.defaults();
        let base = match base.unwrap_or(defaults.base_url).trim() {
            bare if vendor == Vendor::Ollama && !bare.contains("://") => ollama_url(bare),
            base => base.to_owned(),
        };
        let (base, query) = base.split_at(base.find('?').unwrap_or(base.len()));
        let mut base = base.trim_end_matches('/').trim_end_matches(defaults.route);
        if matches!(vendor, Vendor::Anthropic | Vendor::Ollama) {
            base = base.trim_end_matches("/v1");
        }
        let url = format!("{base}{}{query}", defaults.route);

        let uri: Uri = url.parse().map_err(|_| NOT_A_URL)?;
        let scheme = (uri.scheme_str()).filter(|scheme| matches!(*scheme, "http" | "https"));
        let (scheme, host) = scheme
            .zip(uri.host().filter(|host| !host.is_empty()))
            .ok_or(NOT_A_URL)?;
        let port = uri
            .port_u16()
            .map(|port| format!(":{port}"))
            .unwrap_or_default();
        let ip = host.trim_matches(['[', ']']).parse::<IpAddr>();
        let loopback =
            host == "localhost" || ip.is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified());
        Ok(Self {
            server: format!("{scheme}://{host}{port}"),
            host: host.to_lowercase(),
            port: (uri.port_u16()).unwrap_or(if scheme == "https" { 443 } else { 80 }),
            official: base == defaults.base_url && !loopback,
            loopback,
            url,
        })
    }

    pub fn is_https(&self) -> bool {
        self.server.starts_with("https:")
    }
}

/// `OLLAMA_HOST` may be a bare host, a bare port, or both.
fn ollama_url(bare: &str) -> String {
    let bare = bare.trim_end_matches('/');
    match bare.rsplit_once(':') {
        Some(("", port)) => format!("http://localhost:{port}"),
        Some((_, port)) if !port.ends_with(']') => format!("http://{bare}"),
        _ => format!("http://{bare}:{OLLAMA_PORT}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_ways_of_writing_a_base_url_reach_the_same_route() {
        for (vendor, base, url) in [
            (
                Vendor::Anthropic,
                None,
                "https://api.anthropic.com/v1/messages",
            ),
            (
                Vendor::Anthropic,
                Some("http://a.test/v1/"),
                "http://a.test/v1/messages",
            ),
            (
                Vendor::OpenAi,
                Some("http://a.test/v1/chat/completions"),
                "http://a.test/v1/chat/completions",
            ),
            (
                Vendor::OpenAi,
                Some("https://a.test/x?v=1"),
                "https://a.test/x/chat/completions?v=1",
            ),
            (
                Vendor::Ollama,
                Some("a.test"),
                "http://a.test:11434/api/chat",
            ),
            (Vendor::Ollama, Some("[::1]"), "http://[::1]:11434/api/chat"),
            (Vendor::Ollama, Some(":7"), "http://localhost:7/api/chat"),
        ] {
            assert_eq!(Address::new(vendor, base).unwrap().url, url);
        }
    }

    #[test]
    fn what_is_shown_holds_no_credentials() {
        let address =
            Address::new(Vendor::OpenAi, Some("https://me:pw@a.test:8/v1?key=k")).unwrap();
        assert_eq!(address.server, "https://a.test:8");
        assert!(!address.official);
    }

    #[test]
    fn only_web_addresses_are_accepted() {
        for base in ["a.test/v1", "ftp://a.test", "http://a b"] {
            assert!(Address::new(Vendor::OpenAi, Some(base)).is_err(), "{base}");
        }
    }
}
