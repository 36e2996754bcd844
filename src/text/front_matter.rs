//! The block of fields that a file may open with, which is about the text and no part of it.

/// The length of the front matter, if there is any.
pub fn front_matter(text: &str) -> Option<usize> {
    fenced(text).or_else(|| manuskript_header(text))
}

/// Manuskript writes its fields with no fence, down to the first empty line. A value's further
/// lines are indented.
fn manuskript_header(text: &str) -> Option<usize> {
    if !text.starts_with("title:") {
        return None;
    }
    let header = text.split_inclusive("\n\n").next()?;
    let fields = header
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with([' ', '\t']));
    let keys: Vec<&str> = fields
        .map(|line| Some(line.split_once(':')?.0))
        .collect::<Option<_>>()?;
    (keys.contains(&"ID") && keys.contains(&"type")).then_some(header.len())
}

/// YAML or TOML. An opening `---` with anything but fields under it is a scene break.
fn fenced(text: &str) -> Option<usize> {
    let (fence, separator) = match text.get(..3)? {
        "---" => ("---", ':'),
        "+++" => ("+++", '='),
        _ => return None,
    };
    let mut lines = text.split_inclusive('\n');
    let mut length = lines.next().filter(|line| line.trim_end() == fence)?.len();
    let (mut fields, mut certain) = (0, false);
    for line in lines {
        length += line.len();
        let line = line.trim_end();
        if line == fence || line == "..." {
            return certain.then_some(length);
        }
        let continues = line.starts_with([' ', '\t', '-', '[', ']']) && fields > 0;
        if !(line.is_empty() || line.starts_with('#') || continues) {
            certain |= is_certain_field(line, separator)?;
            fields += 1;
        }
    }
    None
}

/// `None` if the line is not shaped like a field; false if it might be prose with a colon.
fn is_certain_field(line: &str, separator: char) -> Option<bool> {
    const KEYS: [&str; 6] = ["title", "summary", "synopsis", "notes", "status", "todo"];
    let (key, value) = line.split_once(separator)?;
    let key = key.trim_end();
    let in_key = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | ' ' | '.');
    if key.is_empty() || !key.chars().all(in_key) || key.split(' ').count() > 3 {
        return None;
    }
    let reads_as_prose = key.starts_with(char::is_uppercase)
        && (value.ends_with(['.', '!', '?', '"', '”', '’', '…']) || key.contains(' '));
    Some(!reads_as_prose || KEYS.iter().any(|known| key.eq_ignore_ascii_case(known)))
}
