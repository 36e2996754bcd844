//! The headers that an entry adds to each request. Any value may be a secret, so no message holds one.

use ureq::http::{HeaderMap, HeaderName, HeaderValue};

use super::{Entry, is_variable_name};
use crate::provider::Environment;

/// With another value for one of these, the request or its reply could not be read.
const RESERVED: [&str; 5] = [
    "accept-encoding",
    "connection",
    "content-length",
    "content-type",
    "transfer-encoding",
];

#[derive(Default)]
pub struct Headers {
    pub map: HeaderMap,
    /// A variable that should hold a value, and is not set.
    pub missing_variable: Option<String>,
}

impl Headers {
    pub fn of(entry: &Entry, environment: &Environment) -> Result<Self, String> {
        let mut headers = Self::default();
        for (name, value) in pairs(&entry.headers)? {
            headers
                .map
                .insert(header_name(name)?, header_value(name, value)?);
        }
        for (name, variable) in pairs(&entry.header_variables)? {
            let header = header_name(name)?;
            if !is_variable_name(variable) {
                return Err("header_variables names variables; it does not hold values".into());
            }
            match environment.get(variable) {
                Some(value) => drop(headers.map.insert(header, header_value(name, value)?)),
                None => headers.missing_variable = Some(variable.to_owned()),
            }
        }
        Ok(headers)
    }
}

/// Every value that the entry gives a header, for redaction.
pub fn values<'a>(entry: &'a Entry, environment: &'a Environment) -> Vec<&'a str> {
    let given = |table| pairs(table).into_iter().flatten().map(|(_, text)| text);
    let from_variables = given(&entry.header_variables).filter_map(|name| environment.get(name));
    given(&entry.headers).chain(from_variables).collect()
}

/// Checked here and not by serde, whose errors quote the value.
fn pairs(table: &Option<toml::Value>) -> Result<Vec<(&str, &str)>, &'static str> {
    let Some(table) = table else {
        return Ok(Vec::new());
    };
    let pairs = table.as_table().and_then(|table| {
        let pairs = table
            .iter()
            .map(|(name, text)| Some((name.as_str(), text.as_str()?)));
        pairs.collect()
    });
    pairs.ok_or("headers and header_variables are tables of text, such as { X-Team = \"fiction\" }")
}

fn header_name(name: &str) -> Result<HeaderName, String> {
    match HeaderName::try_from(name) {
        Ok(header) if RESERVED.contains(&header.as_str()) => {
            Err(format!("the header {name} cannot be changed"))
        }
        Ok(header) => Ok(header),
        Err(_) => Err("a header's name holds a space, a colon or the like".to_owned()),
    }
}

fn header_value(name: &str, value: &str) -> Result<HeaderValue, String> {
    let value = HeaderValue::try_from(value.trim())
        .ok()
        .filter(|_| value.is_ascii());
    value.ok_or_else(|| format!("the value of the header {name} is not one line of ASCII"))
}
