//! The index of a project made with Obsidian's Longform: a note whose front matter lists the scenes.

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Index {
    pub title: Option<String>,
    /// The steps from the index's own folder to that of the scenes.
    pub scene_folder: Vec<String>,
    /// Each scene's name, and how far it is indented under the one before.
    pub scenes: Vec<(String, usize)>,
}

impl Index {
    /// `None` unless the note is the index of a project that has scenes.
    pub fn parse(note: &str) -> Option<Self> {
        let front_matter = note.strip_prefix("---")?.lines().skip(1);
        let lines = front_matter.take_while(|line| line.trim_end() != "---");
        let mut lines = lines.skip_while(|line| line.trim_end() != "longform:");
        lines.next()?;
        let (mut index, mut has_scenes) = (Self::default(), false);
        // The field being read, and the column at which its list starts.
        let (mut field, mut margin) = ("", None);
        for line in lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t'])) {
            if line.trim_start().starts_with("- ") {
                let margin = *margin.get_or_insert(line.len() - line.trim_start().len());
                let name = without_dashes(line);
                let depth = (line.len() - name.len()).saturating_sub(margin + 2) / 2;
                index
                    .scenes
                    .extend((field == "scenes").then(|| (unquoted(name), depth)));
            } else if let Some((key, value)) = line.split_once(':') {
                (field, margin) = (key.trim(), None);
                has_scenes |= field == "scenes";
                index.set(field, value.trim());
            }
        }
        has_scenes.then_some(index)
    }

    fn set(&mut self, field: &str, value: &str) {
        match field {
            "title" => self.title = Some(unquoted(value)).filter(|title| !title.is_empty()),
            "sceneFolder" => {
                let folder = unquoted(value);
                let steps = folder.split('/').filter(|step| !matches!(*step, "" | "."));
                self.scene_folder = steps.map(String::from).collect();
            }
            "scenes" => self.scenes = bracketed(value),
            _ => {}
        }
    }
}

fn without_dashes(line: &str) -> &str {
    let mut rest = line.trim_start();
    while let Some(inner) = rest.strip_prefix("- ") {
        rest = inner.trim_start();
    }
    rest
}

/// The names in `[Wharf, [Tally, Audit]]`, each with its depth.
fn bracketed(list: &str) -> Vec<(String, usize)> {
    let (mut names, mut start, mut depth, mut quote) = (Vec::new(), 0, 0_usize, None);
    for (at, c) in list.char_indices() {
        match c {
            _ if quote.is_some() => quote = quote.filter(|open| *open != c),
            '"' | '\'' if list[start..at].trim().is_empty() => quote = Some(c),
            '[' | ']' | ',' => {
                let name = unquoted(&list[start..at]);
                names.extend((!name.is_empty()).then(|| (name, depth.saturating_sub(1))));
                depth = (depth + usize::from(c == '[')).saturating_sub(usize::from(c == ']'));
                start = at + 1;
            }
            _ => {}
        }
    }
    names
}

fn unquoted(value: &str) -> String {
    let value = value.trim();
    let inside = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    match (inside('"'), inside('\'')) {
        (Some(text), _) => text.replace("\\\"", "\""),
        (_, Some(text)) => text.replace("''", "'"),
        _ => value.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scenes_are_read_in_either_of_yamls_styles() {
        let expected = Index {
            title: Some("Wen's Kiln".to_owned()),
            scene_folder: vec!["text".to_owned()],
            scenes: [("Ash", 0), ("Cold, then", 1), ("Lit", 1), ("12", 0)]
                .map(|(name, depth)| (name.to_owned(), depth))
                .into(),
        };
        for scenes in [
            "\n    - Ash\n    - - Cold, then\n      - Lit\n    - \"12\"",
            "\n  - Ash\n  - - Cold, then\n    - Lit\n  - 12",
            " [Ash, ['Cold, then', Lit], 12]",
        ] {
            let note = format!(
                "---\ntags:\n  - kiln\nlongform:\n  format: scenes\n  title: 'Wen''s Kiln'\n  sceneFolder: /text/\n  \
                 scenes:{scenes}\n  ignoredFiles:\n    - Plan\nstatus: draft\n---\n"
            );
            assert_eq!(Index::parse(&note).as_ref(), Some(&expected), "{scenes}");
        }
        assert_eq!(
            Index::parse("---\nlongform:\n  format: single\n---\nIt was cold."),
            None
        );
    }
}
