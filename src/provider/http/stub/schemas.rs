//! The subset of JSON Schema that each vendor states for its structured output. References are
//! left out of all three, since none is ever sent.

use serde_json::Value;

use super::rules::{only_fields, require};

const SHARED_KEYWORDS: &str =
    "type enum anyOf title description properties required additionalProperties items format";

pub fn anthropic(schema: &Value) -> Result<(), String> {
    let (mut unions, mut optional) = (0, 0);
    each_node(schema, 0, &mut |node, _| {
        only_fields(
            node,
            &format!("{SHARED_KEYWORDS} const default pattern minItems"),
        )?;
        require(node["minItems"].as_u64() <= Some(1), "minItems is over 1")?;
        if node.get("anyOf").is_some() {
            only_fields(node, "anyOf title description")?;
        }
        let several_types = node["type"].is_array();
        require(
            !several_types || node.get("enum").is_none(),
            "an enum value does not match the declared type",
        )?;
        unions += usize::from(several_types || node.get("anyOf").is_some());
        optional += optional_properties(node);
        is_closed(node)
    })?;
    require(unions <= 16, "the schema has over 16 unions")?;
    require(optional <= 24, "the schema has over 24 optional properties")
}

pub fn openai(schema: &Value) -> Result<(), String> {
    let bounds = "const pattern minimum maximum multipleOf minItems maxItems";
    let (mut properties, mut choices) = (0, 0);
    each_node(schema, 0, &mut |node, depth| {
        only_fields(node, &format!("{SHARED_KEYWORDS} {bounds}"))?;
        require(depth <= 10, "objects nest over 10 deep")?;
        require(optional_properties(node) == 0, "a property is not required")?;
        properties += node["properties"].as_object().map_or(0, |map| map.len());
        choices += list(&node["enum"]).len();
        is_closed(node)
    })?;
    require(schema["type"] == "object", "the schema's root is no object")?;
    require(
        properties <= 5_000 && choices <= 1_000,
        "the schema is too large",
    )
}

pub fn gemini(schema: &Value) -> Result<(), String> {
    each_node(schema, 0, &mut |node, _| {
        only_fields(
            node,
            &format!("{SHARED_KEYWORDS} minimum maximum minItems maxItems"),
        )?;
        let is_plain = |choice: &Value| choice.is_string() || choice.is_number();
        require(
            list(&node["enum"]).iter().all(is_plain),
            "an enum holds a null",
        )
    })
}

/// `depth` counts the objects around a node.
fn each_node(
    node: &Value,
    depth: usize,
    check: &mut impl FnMut(&Value, usize) -> Result<(), String>,
) -> Result<(), String> {
    let has_type = node.get("type").or(node.get("anyOf")).is_some();
    (require(has_type, "a node has no type").and_then(|()| check(node, depth)))
        .map_err(|why| format!("Invalid schema: {why}: {node}"))?;
    for (_, property) in node["properties"].as_object().into_iter().flatten() {
        each_node(property, depth + 1, check)?;
    }
    (list(&node["anyOf"]).iter().chain(node.get("items")))
        .try_for_each(|inner| each_node(inner, depth, check))
}

fn is_closed(node: &Value) -> Result<(), String> {
    let is_object = node["type"] == "object" || node.get("properties").is_some();
    let closed = node["additionalProperties"] == false;
    require(!is_object || closed, "an object is not closed")
}

fn optional_properties(node: &Value) -> usize {
    let names = node["properties"].as_object().into_iter().flatten();
    let is_required = |name: &str| list(&node["required"]).iter().any(|each| each == name);
    names.filter(|(name, _)| !is_required(name)).count()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
