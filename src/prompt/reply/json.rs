//! Finds the JSON object that answers the task, among chat, fences and other objects.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Problems, markers};
use crate::prompt::schema::{self, Conformer};

/// Bounds the work on a reply made of stray braces.
const MOST_CANDIDATES: usize = 64;
/// In characters: about 8,000 words, where no plan is asked for a field of more than a few hundred.
const LONGEST_PLAN_FIELD: usize = 50_000;

/// The last object in the reply that fits `T`.
pub fn json<T: DeserializeOwned + JsonSchema>(raw: &str) -> Result<T, Problems> {
    json_within(raw, usize::MAX)
}

/// The same, for a reply whose fields go into later prompts. One that ran away would leave those
/// no room in any window.
pub fn bounded_json<T: DeserializeOwned + JsonSchema>(raw: &str) -> Result<T, Problems> {
    json_within(raw, LONGEST_PLAN_FIELD)
}

fn json_within<T: DeserializeOwned + JsonSchema>(
    raw: &str,
    longest_text: usize,
) -> Result<T, Problems> {
    let schema = schema::of::<T>();
    let mut nearest: Option<(usize, Problems)> = None;
    let answer = super::answer(raw, markers::after_any_reasoning)?;
    for candidate in candidates(answer).into_iter().rev() {
        let problems = match read(&candidate, &schema, longest_text) {
            Ok(reply) => return Ok(reply),
            Err(problems) => problems,
        };
        if nearest
            .as_ref()
            .is_none_or(|(size, _)| candidate.len() > *size)
        {
            nearest = Some((candidate.len(), problems));
        }
    }
    Err(nearest.map_or_else(
        || Problems::one("The reply holds no JSON object."),
        |(_, p)| p,
    ))
}

fn read<T: DeserializeOwned>(
    candidate: &str,
    schema: &Value,
    longest_text: usize,
) -> Result<T, Problems> {
    let mut value: Value =
        serde_json::from_str(candidate).map_err(|cause| match cause.is_eof() {
            true => Problems::one("The JSON stops before its end. Be briefer, and close it."),
            false => Problems::one(format!(
                "The JSON is malformed: {cause}. A double quote inside a string must be escaped."
            )),
        })?;
    let mut keys = value
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.keys());
    if !keys.any(|key| schema["properties"].get(key).is_some()) {
        return match wrapped(&value) {
            Some(Value::String(inner)) if inner.starts_with('{') => {
                read(inner, schema, longest_text)
            }
            Some(inner @ Value::Object(_)) => read(&inner.to_string(), schema, longest_text),
            _ => Err(Problems::one(
                "The JSON object has none of the fields asked for.",
            )),
        };
    }
    let mut conformer = Conformer {
        longest_text,
        problems: Problems::default(),
    };
    conformer.conform(&mut value, schema, "");
    conformer.problems.check()?;
    serde_path_to_error::deserialize(value)
        .map_err(|cause| Problems::one(format!("The JSON does not fit the form: {cause}.")))
}

/// The value in an object that is only a wrapper, such as `{"answer": …}`.
fn wrapped(object: &Value) -> Option<&Value> {
    let fields = object.as_object().filter(|fields| fields.len() == 1)?;
    let (key, inner) = fields.iter().next()?;
    markers::names_answer(key).then_some(inner)
}

/// The text in a reply that is nothing but such a wrapper.
pub(super) fn wrapped_text(reply: &str) -> Option<String> {
    let (object, length) = reply.starts_with('{').then(|| tidied_object(reply))?;
    let object: Value = serde_json::from_str(&object).ok()?;
    let text = wrapped(&object)?.as_str()?;
    (length == reply.len()).then(|| text.to_owned())
}

/// Whether most of the text is JSON, whole or cut off. A story may still show a little.
pub(super) fn is_mostly_json(text: &str) -> bool {
    let is_data = |text: &str| serde_json::from_str::<Value>(text).is_ok();
    let opens_as_data = text.starts_with(['{', '[']);
    let objects = candidates(text).into_iter();
    let data = objects.filter(|object| opens_as_data || is_data(object));
    data.map(|object| object.len()).sum::<usize>() * 2 > text.len()
        || text.starts_with('{') && text.ends_with('}')
        || is_data(text) && (opens_as_data || text.contains("\\n"))
}

/// The outermost objects of `text`. An object inside a broken one is never offered, since a part
/// of a verdict must not pass for the whole.
fn candidates(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut rest = text;
    while let Some(start) = rest.find('{')
        && found.len() < MOST_CANDIDATES
    {
        rest = &rest[start..];
        if rest[1..].trim_start().starts_with('"') {
            let (object, length) = tidied_object(rest);
            found.push(object);
            rest = &rest[length..];
        } else {
            rest = &rest[1..];
        }
    }
    found
}

/// Copies the object that opens `text`, escaping raw line breaks in strings and dropping trailing
/// commas. Also returns the number of bytes read.
fn tidied_object(text: &str) -> (String, usize) {
    let mut object = String::new();
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    for (at, c) in text.char_indices() {
        match c {
            _ if escaped => escaped = false,
            '\\' if in_string => escaped = true,
            '"' => in_string = !in_string,
            // A fence on a line of its own ends an object that was never closed.
            '\n' if !in_string && text[at..].starts_with("\n```") => return (object, at),
            _ if in_string && c < ' ' => {
                object += &format!("\\u{:04x}", c as u32);
                continue;
            }
            _ if in_string => {}
            '{' | '[' => depth += 1,
            '}' | ']' => {
                if let Some(kept) = object.trim_end().strip_suffix(',') {
                    object.truncate(kept.len());
                }
                depth -= 1;
            }
            _ => {}
        }
        object.push(c);
        if depth == 0 {
            return (object, at + 1);
        }
    }
    (object, text.len())
}
