//! Planning replies on the way in: filled in, of the right length, and safe to put on a page.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::markdown;
use crate::prompt::{Problems, reply};
use crate::task::Refusal;

const PLACEHOLDERS: [&str; 3] = ["tbd", "todo", "etc"];
/// Fields that may run to several paragraphs. All others are put on one line.
const PASSAGES: [&str; 2] = ["samples", "act_"];

/// The reply, with every string filled in and unable to break the page that it is put on.
pub fn read<T: DeserializeOwned + Serialize + JsonSchema>(raw: &str) -> Result<T, Refusal> {
    let bug = |cause: serde_json::Error| Error::bug(cause.to_string());
    let mut value = serde_json::to_value(reply::bounded_json::<T>(raw)?).map_err(bug)?;
    let mut blanks = Vec::new();
    tidy(&mut value, "", &mut blanks);
    if !blanks.is_empty() {
        blanks.truncate(8);
        return Err(Refusal::because(format!(
            "These are blank or placeholders; write them out: {}.",
            blanks.join(", ")
        )));
    }
    Ok(serde_json::from_value(value).map_err(bug)?)
}

fn tidy(value: &mut Value, path: &str, blanks: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                tidy(
                    field,
                    format!("{path}.{key}").trim_start_matches('.'),
                    blanks,
                );
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                tidy(item, &format!("{path}[{index}]"), blanks);
            }
        }
        Value::String(text) => {
            let mut paragraphs = text
                .lines()
                .map(reply::inert_line)
                .filter(|line| !line.is_empty());
            let is_passage = PASSAGES.iter().any(|name| path.starts_with(name));
            *text = paragraphs.join(if is_passage { "\n\n" } else { " " });
            let words = text
                .trim_matches(|c: char| !c.is_alphanumeric())
                .to_lowercase();
            if words.is_empty() || PLACEHOLDERS.contains(&words.as_str()) {
                blanks.push(format!("`{path}`"));
            }
        }
        _ => {}
    }
}

/// For a field that may be absent, however a model says so.
pub fn optional<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Option<String>, D::Error> {
    let text = <Option<String> as serde::Deserialize>::deserialize(source)?;
    Ok(text.filter(|text| {
        !["", "null", "none", "n/a", "no"].contains(&text.trim().to_lowercase().as_str())
    }))
}

/// Refuses a list of the wrong length.
pub fn count<T>(
    field: &str,
    items: &[T],
    wanted: std::ops::RangeInclusive<usize>,
) -> Result<(), Problems> {
    let (given, (least, most)) = (items.len(), wanted.into_inner());
    let range = match most {
        usize::MAX => format!("at least {least}"),
        _ if least == most => format!("exactly {least}"),
        _ => format!("{least} to {most}"),
    };
    match (least..=most).contains(&given) {
        true => Ok(()),
        false => Err(Problems::one(format!(
            "`{field}` has {given} entries; it needs {range}."
        ))),
    }
}

/// Something with a name, and what is to be said of it.
#[derive(Serialize, serde::Deserialize, JsonSchema)]
pub struct Named {
    pub name: String,
    pub note: String,
}

pub fn named(items: &[Named]) -> String {
    markdown::labelled(items.iter().map(|item| (&item.name, &item.note)))
}
