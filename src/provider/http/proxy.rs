//! Which proxy, if any, the environment puts between us and a server.

use std::net::IpAddr;

use ureq::Proxy;

use super::address::Address;
use crate::error::{Error, Result};
use crate::provider::Environment;

pub fn choose(address: &Address, environment: &Environment) -> Result<Option<Proxy>> {
    let variable = |name: &str| (environment.get(&name.to_lowercase())).or(environment.get(name));
    let no_proxy = variable("NO_PROXY").unwrap_or_default();
    let mut entries = no_proxy.split([',', ' ']);
    if address.loopback || entries.any(|entry| exempts(entry, address)) {
        return Ok(None);
    }
    let for_scheme = match address.is_https() {
        true => "HTTPS_PROXY",
        false => "HTTP_PROXY",
    };
    let mut names = [for_scheme, "ALL_PROXY"].into_iter();
    let Some((name, url)) = names.find_map(|name| Some((name, variable(name)?))) else {
        return Ok(None);
    };
    // Going round a proxy that the user asked for would be worse than stopping.
    let proxy = Proxy::new(url).ok().filter(|_| !url.starts_with("socks"));
    proxy.map(Some).ok_or_else(|| {
        let hint = format!("Correct {name}, or add {} to NO_PROXY.", address.host);
        Error::input(format!("{name} is not an http:// or https:// proxy"), hint)
    })
}

/// An entry of `NO_PROXY` is `*`, a domain, an IP address or a block of them, with or without a port.
fn exempts(entry: &str, address: &Address) -> bool {
    let entry = entry.trim().to_lowercase();
    let (pattern, port) = match entry.rsplit_once(':') {
        // The colons of a bare IPv6 address introduce no port.
        Some((host, port)) if !host.contains(':') || host.ends_with(']') => (host, Some(port)),
        _ => (entry.as_str(), None),
    };
    let host_matches = match ip(&address.host) {
        _ if pattern == "*" => true,
        Some(host) => in_block(host, pattern).unwrap_or(false),
        None => in_domain(&address.host, pattern),
    };
    host_matches && port.is_none_or(|port| port.parse() == Ok(address.port))
}

fn in_domain(host: &str, pattern: &str) -> bool {
    let domain = pattern.trim_start_matches(['*', '.']);
    let before = host.strip_suffix(domain).filter(|_| !domain.is_empty());
    before.is_some_and(|before| before.is_empty() || before.ends_with('.'))
}

/// `None` if `pattern` is no address, or block such as `10.0.0.0/8`, of the host's family.
fn in_block(host: IpAddr, pattern: &str) -> Option<bool> {
    let Some((first, length)) = pattern.split_once('/') else {
        return Some(ip(pattern)? == host);
    };
    let shared_bits = match (host, ip(first)?) {
        (IpAddr::V4(host), IpAddr::V4(first)) => (host.to_bits() ^ first.to_bits()).leading_zeros(),
        (IpAddr::V6(host), IpAddr::V6(first)) => (host.to_bits() ^ first.to_bits()).leading_zeros(),
        _ => return None,
    };
    Some(shared_bits >= length.parse().ok()?)
}

fn ip(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::provider::spec::Vendor;

    /// Only chooses; nothing is connected to.
    fn is_proxied(url: &str, no_proxy: &str) -> bool {
        let address = Address::new(Vendor::OpenAi, Some(url)).unwrap();
        let variables = [("ALL_PROXY", "http://127.0.0.1:1"), ("NO_PROXY", no_proxy)];
        let proxy = choose(&address, &Environment::of(&variables));
        proxy.unwrap().is_some()
    }

    #[test]
    fn no_proxy_matches_domains_addresses_and_ports() {
        for (url, no_proxy, proxied) in [
            ("https://llm.a.test", "", true),
            ("https://llm.a.test", "*", false),
            ("https://llm.a.test", "b.test, .A.test", false),
            ("https://llm.aa.test", "a.test", true),
            ("https://llm.a.test", "llm.a.test:443", false),
            ("http://llm.a.test", "llm.a.test:443", true),
            ("http://llm.a.test:8080", "*.a.test:8080", false),
            ("http://llm.a.test:8080", "a.test:80", true),
            ("http://llm.a.test:8080", "a.test", false),
            ("http://192.0.2.7:81", "192.0.2.7:81", false),
            ("http://192.0.2.7", "2.7", true),
            ("http://192.0.2.7", "192.0.2.0/24", false),
            ("http://192.0.2.7", "192.0.2.128/25", true),
            ("http://[2001:db8::1]:81", "2001:db8::1", false),
            ("http://[2001:db8::1]:81", "[2001:db8::1]:81", false),
            ("http://[2001:db8::1]:81", "[2001:db8::1]:82", true),
            ("http://127.0.0.1:81", "", false),
        ] {
            assert_eq!(is_proxied(url, no_proxy), proxied, "{url} {no_proxy}");
        }
    }
}
