//! A corpus of human and model fiction, cut into passages of one length.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::lint::scan::InputText;
use crate::lint::score::STANDARD_WORDS;
use crate::text;

/// The end of a work is dropped if it is shorter than this.
const SHORTEST_PASSAGE: usize = 2000;

/// Who wrote a work. Its name is that of a folder of the corpus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Origin {
    Human,
    /// Kept apart so that a rule cannot earn its weight by telling one century from another.
    HumanModern,
    Model,
}

impl Origin {
    pub const ALL: [Self; 3] = [Self::Human, Self::HumanModern, Self::Model];
}

/// One book, or one collection of stories.
pub struct Work {
    pub origin: Origin,
    /// `AUTHOR_TITLE`, or for a model `SOURCE_MODEL` with an optional `_TITLE`.
    pub folder: String,
    pub chapters: Vec<InputText>,
}

pub struct Passage {
    pub origin: Origin,
    /// The author or the model.
    pub writer: String,
    /// Models that wrote to one prompt share a story, and with it a vocabulary.
    pub story: String,
    pub text: String,
}

pub fn passages(works: &[Work]) -> Vec<Passage> {
    let mut passages = Vec::new();
    for work in works {
        let parts: Vec<&str> = work.folder.splitn(3, '_').collect();
        let (writer, story) = match (work.origin, parts.as_slice()) {
            (Origin::Model, [_, model, title]) => (*model, *title),
            (Origin::Model, [source, model]) => (*model, *source),
            _ => (parts[0], work.folder.as_str()),
        };
        passages.extend(cut(&work.chapters).into_iter().map(|text| Passage {
            origin: work.origin,
            writer: writer.to_owned(),
            story: story.to_owned(),
            text,
        }));
    }
    passages
}

/// Cuts between paragraphs. Headings and scene breaks differ by source and not by writer, so they
/// are left out, and only the ends of chapters are marked.
fn cut(chapters: &[InputText]) -> Vec<String> {
    let (mut passages, mut held, mut words) = (Vec::new(), String::new(), 0);
    for InputText { text: chapter, .. } in chapters {
        for block in text::blocks(chapter)
            .into_iter()
            .filter(text::Block::is_prose)
        {
            if words >= STANDARD_WORDS {
                passages.push(std::mem::take(&mut held));
                words = 0;
            }
            words += text::count_words(&chapter[block.span.clone()]);
            held.extend([&chapter[block.span], "\n\n"]);
        }
        held.push_str("* * *\n\n");
    }
    passages.extend((words >= SHORTEST_PASSAGE).then_some(held));
    passages
}

/// The indices of the passages, by writer.
pub fn by_writer<'a>(
    passages: &'a [Passage],
    chosen: &[usize],
) -> BTreeMap<(Origin, &'a str), Vec<usize>> {
    let mut writers: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for &index in chosen {
        let passage = &passages[index];
        writers
            .entry((passage.origin, passage.writer.as_str()))
            .or_default()
            .push(index);
    }
    writers
}
