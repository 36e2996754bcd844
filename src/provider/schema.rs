//! Rewrites a JSON Schema into the subset that a vendor's structured output accepts: no
//! references, closed objects, every property required, plain enums, and one type to a node.

use serde_json::{Map, Value, json};

/// Nesting beyond this is taken for recursion, which no strict vendor allows.
const MAX_DEPTH: usize = 24;
/// A small model that is allowed an endless list repeats one item until the output cap.
const LONGEST_LOCAL_LIST: u64 = 64;

const RANGES: [&str; 4] = ["minimum", "maximum", "minItems", "maxItems"];
/// Where a server enforces these it stops mid-sentence, so they are only ever described.
const TEXT_BOUNDS: [&str; 3] = ["minLength", "maxLength", "pattern"];

/// What to do with numeric and list bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bounds {
    /// The vendor rejects them, so they move into the description.
    Described,
    Kept,
    /// Kept, and every list gets one.
    Imposed,
}

/// `None` when the schema cannot be said in the subset; the prompt still describes the reply.
pub fn portable(schema: &Value, bounds: Bounds) -> Option<Value> {
    let rewritten = Rewriter {
        root: schema,
        bounds,
    }
    .node(schema, 0)?;
    (rewritten.get("type")? == "object").then_some(Value::Object(rewritten))
}

struct Rewriter<'a> {
    root: &'a Value,
    bounds: Bounds,
}

impl Rewriter<'_> {
    fn node(&self, node: &Value, depth: usize) -> Option<Map<String, Value>> {
        let node = node.as_object().filter(|_| depth <= MAX_DEPTH)?;
        if let Some(branches) = split_by_type(node) {
            return self.node(&branches, depth + 1);
        }
        let mut out = match (node.get("$ref"), node.get("allOf")) {
            (Some(reference), _) => {
                let pointer = reference.as_str()?.strip_prefix('#')?;
                self.node(self.root.pointer(pointer)?, depth + 1)?
            }
            (_, Some(Value::Array(parts))) if parts.len() == 1 => {
                self.node(&parts[0], depth + 1)?
            }
            (_, Some(_)) => return None,
            (None, None) => Map::new(),
        };
        for key in ["type", "enum"] {
            out.extend(node.get(key).map(|value| (key.to_owned(), value.clone())));
        }
        if let Some(only) = node.get("const") {
            out.insert("enum".into(), json!([only]));
        }
        if let Some(description) = node.get("description").and_then(Value::as_str) {
            describe(&mut out, description);
        }
        if let Some(choices) = node.get("oneOf").or(node.get("anyOf")) {
            if node.contains_key("properties") {
                return None;
            }
            let choices = choices
                .as_array()?
                .iter()
                .map(|choice| self.node(choice, depth + 1));
            add_choices(&mut out, choices.collect::<Option<_>>()?);
        }
        let has_type = |name: &str| node.get("type").is_some_and(|only| only == name);
        if has_type("object") && !out.contains_key("anyOf") {
            let properties = node.get("properties")?.as_object()?;
            let rewrite = |(name, property): (&String, &Value)| {
                Some((name.clone(), self.node(property, depth + 1)?.into()))
            };
            let rewritten: Map<_, _> = properties.iter().map(rewrite).collect::<Option<_>>()?;
            out.insert("properties".into(), rewritten.into());
            out.insert("required".into(), properties.keys().cloned().collect());
            out.insert("additionalProperties".into(), false.into());
        }
        if has_type("array") {
            out.insert(
                "items".into(),
                self.node(node.get("items")?, depth + 1)?.into(),
            );
            if self.bounds == Bounds::Imposed {
                out.insert("maxItems".into(), LONGEST_LOCAL_LIST.into());
            }
        }
        for key in RANGES.into_iter().chain(TEXT_BOUNDS) {
            match node.get(key) {
                Some(bound) if self.bounds != Bounds::Described && RANGES.contains(&key) => {
                    out.insert(key.into(), bound.clone());
                }
                Some(bound) => describe(&mut out, &format!("({key}: {bound})")),
                None => {}
            }
        }
        ["type", "enum", "anyOf"]
            .iter()
            .any(|key| out.contains_key(*key))
            .then_some(out)
    }
}

/// A node with a list of types, as an `anyOf` with a branch for each. Anthropic rejects such a list
/// beside an `enum`, and Gemini's enums cannot hold null.
fn split_by_type(node: &Map<String, Value>) -> Option<Value> {
    let types = node.get("type")?.as_array()?;
    let branch = |name: &Value| {
        if name == "null" {
            return json!({ "type": "null" });
        }
        let mut branch = node.clone();
        branch.insert("type".into(), name.clone());
        branch.shift_remove("description");
        if let Some(Value::Array(choices)) = branch.get_mut("enum") {
            choices.retain(|choice| !choice.is_null());
        }
        branch.into()
    };
    let branches = Vec::from_iter(types.iter().map(branch));
    Some(json!({ "description": node.get("description"), "anyOf": branches }))
}

fn describe(node: &mut Map<String, Value>, addition: &str) {
    let text = match node.get("description").and_then(Value::as_str) {
        Some(before) => format!("{before} {addition}"),
        None => addition.to_owned(),
    };
    node.insert("description".into(), text.into());
}

/// A choice among fixed strings becomes one enum, since Anthropic limits the number of unions.
fn add_choices(node: &mut Map<String, Value>, choices: Vec<Map<String, Value>>) {
    let fixed = |choice: &Map<String, Value>| {
        let names = choice.get("enum")?.as_array()?;
        names.iter().all(Value::is_string).then(|| names.clone())
    };
    let Some(names) = choices.iter().map(fixed).collect::<Option<Vec<_>>>() else {
        node.shift_remove("type");
        node.insert("anyOf".into(), choices.into());
        return;
    };
    for (choice, names) in choices.iter().zip(&names) {
        if let (Some(Value::String(meaning)), [name]) = (choice.get("description"), &names[..]) {
            describe(node, &format!("{name}: {meaning}"));
        }
    }
    node.insert("type".into(), "string".into());
    node.insert("enum".into(), names.concat().into());
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict() -> Value {
        json!({
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "title": "Verdict",
            "type": "object",
            "properties": {
                "why": { "type": "string", "maxLength": 200 },
                "grades": { "type": "array", "items": { "$ref": "#/$defs/Grade" }, "default": [] },
                "format": { "type": ["integer", "null"], "format": "uint8", "maximum": 9 },
            },
            "required": ["why"],
            "$defs": { "Grade": { "oneOf": [
                { "type": "string", "const": "keep", "description": "Sound." },
                { "type": "string", "enum": ["mend", "cut"] },
            ] } },
        })
    }

    #[test]
    fn references_and_unions_go_and_objects_close_in_their_own_order() {
        let expected = json!({
            "type": "object",
            "properties": {
                "why": { "type": "string", "description": "(maxLength: 200)" },
                "grades": { "type": "array", "items": {
                    "description": "\"keep\": Sound.", "type": "string", "enum": ["keep", "mend", "cut"],
                } },
                "format": { "anyOf": [
                    { "type": "integer", "description": "(maximum: 9)" }, { "type": "null" },
                ] },
            },
            "required": ["why", "grades", "format"],
            "additionalProperties": false,
        });
        let rewritten = portable(&verdict(), Bounds::Described).unwrap();
        assert_eq!(rewritten.to_string(), expected.to_string());
    }

    #[test]
    fn bounds_stay_where_they_are_understood() {
        let properties = |bounds| portable(&verdict(), bounds).unwrap()["properties"].clone();
        assert_eq!(properties(Bounds::Kept)["format"]["anyOf"][0]["maximum"], 9);
        assert_eq!(properties(Bounds::Kept)["grades"].get("maxItems"), None);
        assert_eq!(properties(Bounds::Imposed)["grades"]["maxItems"], 64);
    }

    #[test]
    fn a_choice_that_may_be_null_keeps_null_out_of_its_enum() {
        let choice =
            json!({ "description": "Which.", "type": ["string", "null"], "enum": ["a", null] });
        let schema = json!({ "type": "object", "properties": { "one": choice } });
        assert_eq!(
            portable(&schema, Bounds::Kept).unwrap()["properties"]["one"],
            json!({ "description": "Which.",
                "anyOf": [{ "type": "string", "enum": ["a"] }, { "type": "null" }] })
        );
    }

    #[test]
    fn what_the_subset_cannot_say_is_not_sent() {
        let object = |property: Value| json!({ "type": "object", "properties": { "a": property } });
        for schema in [
            object(json!({ "$ref": "#" })),
            object(json!({ "type": "object", "additionalProperties": { "type": "string" } })),
            object(json!(true)),
            json!({ "type": "array", "items": { "type": "string" } }),
        ] {
            assert_eq!(portable(&schema, Bounds::Kept), None, "{schema}");
        }
    }
}
