//! The JSON Schema of a reply, and the checks that a reply's values keep to it.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::Value;

use super::Problems;
use crate::text::{grouped, without_controls};

/// Each entry may cost a search of a chapter, and no task needs nearly so many.
const MOST_ENTRIES: usize = 1_000;

/// A self-contained schema: no references, and choices as plain enums.
pub fn of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None))
        .with_transform(RecursiveTransform(simplify));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.remove("description");
    schema.to_value()
}

fn simplify(schema: &mut schemars::Schema) {
    schema.remove("format");
    schema.remove("default");
    let choices = schema
        .get("oneOf")
        .and_then(Value::as_array)
        .and_then(|options| {
            let names = |option: &Value| match &option["const"] {
                Value::Null => option["enum"].as_array().cloned(),
                name => Some(vec![name.clone()]),
            };
            options.iter().map(names).collect::<Option<Vec<_>>>()
        });
    if let Some(choices) = choices {
        schema.remove("oneOf");
        schema.insert("type".to_owned(), "string".into());
        schema.insert("enum".to_owned(), choices.concat().into());
    }
}

/// Holds a reply to its schema.
pub struct Conformer {
    /// The most characters that one string may have.
    pub longest_text: usize,
    pub problems: Problems,
}

impl Conformer {
    /// Mends what has only one reading (`"MAJOR"` for `"major"`, `"7.5"` for `7.5`, a stray control
    /// character), and lists the numbers that are out of range and whatever runs away.
    pub fn conform(&mut self, value: &mut Value, schema: &Value, path: &str) {
        if schema.is_null() {
            return;
        }
        if let Some(mended) = value.as_str().and_then(|text| reread(text, schema)) {
            *value = mended;
        } else if value.is_number() && schema["type"] == "string" {
            *value = value.to_string().into();
        }
        let path = path.trim_start_matches('.');
        match value {
            Value::Object(fields) => {
                for (key, field) in fields {
                    self.conform(field, &schema["properties"][key], &format!("{path}.{key}"));
                }
            }
            Value::Array(items) if items.len() > MOST_ENTRIES => self.problems.push(format!(
                "`{path}` has {} entries; give only those that matter.",
                items.len()
            )),
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.conform(item, &schema["items"], &format!("{path}[{index}]"));
                }
            }
            Value::String(text) => {
                *text = without_controls(text);
                self.check_length(text, path);
            }
            Value::Number(number) => {
                self.check_range(number.as_f64().unwrap_or_default(), schema, path);
            }
            _ => {}
        }
    }

    fn check_length(&mut self, text: &str, path: &str) {
        let length = text.chars().count();
        if length > self.longest_text {
            self.problems.push(format!(
                "`{path}` is {} characters long, and no field may be over {}. Keep to the length \
                 that the task asks for.",
                grouped(length as u64),
                grouped(self.longest_text as u64)
            ));
        }
    }

    fn check_range(&mut self, number: f64, schema: &Value, path: &str) {
        if let Some(least) = schema["minimum"].as_f64().filter(|least| number < *least) {
            let problem = format!("`{path}` is {number}; it must be at least {least}.");
            self.problems.push(problem);
        }
        if let Some(most) = schema["maximum"].as_f64().filter(|most| number > *most) {
            let problem = format!("`{path}` is {number}; it must be at most {most}.");
            self.problems.push(problem);
        }
    }
}

fn reread(text: &str, schema: &Value) -> Option<Value> {
    let folded = |text: &str| text.trim().to_lowercase().replace(['_', '-'], " ");
    if let Some(choices) = schema["enum"].as_array() {
        let same = |choice: &&Value| choice.as_str().is_some_and(|c| folded(c) == folded(text));
        return choices.iter().find(same).cloned();
    }
    match schema["type"]
        .as_str()
        .or_else(|| schema["type"][0].as_str())?
    {
        "integer" | "number" | "boolean" => serde_json::from_str(text).ok(),
        _ => None,
    }
}
