//! The `- **Label:** text` lines that outline entries and scene plans are made of.

use crate::roles::reply::inert_line;

pub fn field(label: &str, text: &str) -> String {
    format!("- **{label}:** {}", inert_line(text))
}

/// The entry with one field replaced, or added at its end. Its other lines stay as they are.
pub fn with_field(entry: &str, label: &str, text: &str) -> String {
    let is_it = |line: &&str| {
        let name = line
            .split_once(':')
            .map(|(name, _)| name.trim_matches(|c: char| !c.is_alphanumeric()));
        !line.starts_with('#')
            && name.is_some_and(|name| name.to_lowercase().starts_with(&label.to_lowercase()))
    };
    let (new, mut lines): (_, Vec<&str>) = (field(label, text), entry.trim_end().lines().collect());
    let at = lines.iter().position(is_it).unwrap_or(lines.len());
    let wrapped = lines
        .iter()
        .skip(at + 1)
        .take_while(|line| line.starts_with([' ', '\t']))
        .count();
    lines.splice(at..lines.len().min(at + 1 + wrapped), [new.as_str()]);
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_replaced_with_its_wrapped_lines_or_else_added() {
        let entry = "## Conflict: a title\n\n* Conflict: old\n  and long\n- **POV:** Ida\n";
        let revised = with_field(
            &with_field(entry, "Conflict", "new\n# one"),
            "Outcome",
            "lost",
        );
        assert_eq!(
            revised,
            "## Conflict: a title\n\n- **Conflict:** new # one\n- **POV:** Ida\n- **Outcome:** lost"
        );
    }
}
