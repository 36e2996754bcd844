//! A schema written as an annotated outline, which is shorter and easier for a model to follow.

use serde_json::Value;

pub fn describe(schema: &Value) -> String {
    shape(schema, 0) + "\n"
}

fn shape(schema: &Value, depth: usize) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        return alternatives(choices.iter().map(Value::to_string));
    }
    if let Some(options) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        return alternatives(options.iter().map(|option| shape(option, depth)));
    }
    let kinds = match &schema["type"] {
        Value::Array(kinds) => kinds.iter().filter_map(Value::as_str).collect(),
        kind => Vec::from_iter(kind.as_str()),
    };
    alternatives(kinds.into_iter().map(|kind| match kind {
        "object" => object(schema, depth),
        "array" => format!("[{}, …]", shape(&schema["items"], depth)),
        "string" => "\"…\"".to_owned(),
        "boolean" => "true | false".to_owned(),
        "null" => kind.to_owned(),
        _ => match (schema["minimum"].as_f64(), schema["maximum"].as_f64()) {
            (Some(least), Some(most)) if most <= 100.0 => format!("<{kind} {least}–{most}>"),
            _ => format!("<{kind}>"),
        },
    }))
}

fn object(schema: &Value, depth: usize) -> String {
    let indent = "  ".repeat(depth);
    let fields = schema["properties"].as_object().into_iter().flatten();
    let fields: Vec<String> = fields
        .map(|(name, field)| {
            let note = field["description"]
                .as_str()
                .map(|note| note.replace('\n', " "));
            let note = note
                .map(|note| format!("{indent}  // {note}\n"))
                .unwrap_or_default();
            format!("{note}{indent}  \"{name}\": {}", shape(field, depth + 1))
        })
        .collect();
    format!("{{\n{}\n{indent}}}", fields.join(",\n"))
}

fn alternatives(options: impl Iterator<Item = String>) -> String {
    options.collect::<Vec<_>>().join(" | ")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_schema_reads_as_the_reply_it_asks_for() {
        let schema = json!({"type": "object", "properties": {"notes": {
            "type": "array", "description": "Worst first.",
            "items": {"type": "object", "properties": {
                "weight": {"enum": ["high", "low"]},
                "score": {"type": ["number", "null"], "minimum": 0, "maximum": 10}}}}}});
        let form = "{\n  // Worst first.\n  \"notes\": [{\n    \"weight\": \"high\" | \"low\",\n    \
                    \"score\": <number 0–10> | null\n  }, …]\n}\n";
        assert_eq!(super::describe(&schema), form);
    }
}
