//! Builds each revised text from the book's own paragraphs, wherever the author has left them alone.
//!
//! A file that has been through a word processor has lost its Markdown, its private notes and its
//! locks. An unchanged paragraph keeps its bytes, in whichever chapter it now stands, and the
//! notes and pictures of one that has gone stay near its place.

use std::collections::{BTreeSet, HashMap, VecDeque};

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::formats::inline::footnote_label;
use crate::formats::paragraphs::{Paragraph, Paragraphs, unprinted};
use crate::text;

/// An old text, and a paragraph of it.
type Origin = (usize, usize);

/// A new text, and the old one that it replaces.
pub type Pair<'a> = (&'a Paragraphs<'a>, Option<usize>);

pub struct Merge<'a> {
    old: &'a [&'a Paragraphs<'a>],
    new: &'a [Pair<'a>],
    /// For each paragraph of each new text, the old one that it is.
    origins: Vec<Vec<Option<Origin>>>,
    survivors: BTreeSet<Origin>,
    /// The names of the book's pictures.
    pictures: &'a BTreeSet<&'a str>,
    /// How many more times each of the old notes may be met in the new texts, and not be new.
    notes: HashMap<&'a str, usize>,
}

/// One text as it is put together.
#[derive(Default)]
struct Output<'a> {
    text: String,
    /// Notes of paragraphs that have gone. They follow whatever has taken their place.
    owed: Vec<&'a str>,
    /// The new paragraphs since the last old one.
    fresh: String,
    /// The footnote labels in use.
    labels: BTreeSet<String>,
    has_news: bool,
}

impl<'a> Merge<'a> {
    pub fn new(
        old: &'a [&'a Paragraphs<'a>],
        new: &'a [Pair<'a>],
        pictures: &'a BTreeSet<&'a str>,
    ) -> Self {
        let mut origins = Vec::from_iter(new.iter().map(|pair| in_place(old, pair)));
        let mut survivors = BTreeSet::from_iter(origins.iter().flatten().flatten().copied());
        let (mut loose, mut notes) = (HashMap::<&str, VecDeque<Origin>>::new(), HashMap::new());
        for (index, text) in old.iter().enumerate() {
            for (at, paragraph) in text.all.iter().enumerate() {
                if !survivors.contains(&(index, at)) {
                    loose
                        .entry(&paragraph.key)
                        .or_default()
                        .push_back((index, at));
                }
            }
            for (note, _) in unprinted(&text.lead)
                .into_iter()
                .chain(text.all.iter().flat_map(attached))
            {
                *notes.entry(note).or_default() += 1;
            }
        }
        for ((text, _), origins) in new.iter().zip(&mut origins) {
            for (paragraph, origin) in text.all.iter().zip(origins) {
                let moved = || loose.get_mut(paragraph.key.as_str())?.pop_front();
                *origin = origin.or_else(moved);
                survivors.extend(*origin);
            }
        }
        Self {
            old,
            new,
            origins,
            survivors,
            pictures,
            notes,
        }
    }

    /// Whether a paragraph of a new text stood, just as it is, anywhere in the old ones.
    pub fn is_old(&self, text: usize, paragraph: usize) -> bool {
        self.origins[text][paragraph].is_some()
    }

    pub fn survives(&self, text: usize, paragraph: usize) -> bool {
        self.survivors.contains(&(text, paragraph))
    }

    /// The Markdown of a new text, or `None` if the one that it replaces can stand as it is.
    pub fn text(&mut self, index: usize) -> Option<String> {
        let (old, (new, replaced)) = (self.old, self.new[index]);
        let origins = self.origins[index].clone();
        let mut out = Output::default();
        let kept = origins
            .iter()
            .flatten()
            .map(|(text, at)| &old[*text].all[*at]);
        let definitions = kept.flat_map(|paragraph| &paragraph.footnotes);
        out.labels = definitions
            .filter_map(|it| label(it))
            .map(str::to_owned)
            .collect();
        if let Some(text) = replaced {
            out.push(old[text].lead.trim());
            self.owe(&mut out, text, 0);
        }
        self.add_news(&mut out, unprinted(&new.lead));

        let mut last = None;
        for (paragraph, origin) in new.all.iter().zip(origins) {
            match origin {
                Some(origin) => {
                    self.keep(&mut out, origin, last);
                    self.add_news(&mut out, attached(paragraph));
                }
                None => {
                    out.push_new(paragraph);
                    self.add_news(&mut out, unprinted(&paragraph.after));
                }
            }
            last = origin;
        }
        out.pay();
        let is_same = replaced.is_some_and(|text| old[text].keys() == new.keys());
        (!is_same || out.has_news).then(|| out.text.trim_end().to_owned())
    }

    /// `last` is the origin of the paragraph before it.
    fn keep(&self, out: &mut Output<'a>, (text, at): Origin, last: Option<Origin>) {
        let (old, paragraph) = (self.old[text], &self.old[text].all[at]);
        let is_replaced = self.new.iter().any(|(_, replaced)| *replaced == Some(text));
        if !is_replaced && self.survivors.range((text, 0)..).next() == Some(&(text, at)) {
            out.owed
                .extend(unprinted(&old.lead).into_iter().map(|(note, _)| note));
            self.owe(out, text, 0);
        }
        out.pay();
        let follows = at > 0 && last == Some((text, at - 1));
        match follows && (out.text.ends_with("\n\n") || out.text.ends_with("\n>\n")) {
            true => out.text.push_str(paragraph.source),
            false => out.push(paragraph.source),
        }
        paragraph.footnotes.iter().for_each(|note| out.push(note));
        out.text.push_str(&paragraph.after);
        self.owe(out, text, at + 1);
    }

    /// Takes on the notes and pictures of the paragraphs that have gone from `start` onwards.
    fn owe(&self, out: &mut Output<'a>, text: usize, start: usize) {
        let rest = self.old[text].all.iter().enumerate().skip(start);
        let gone = rest.take_while(|(at, _)| !self.survives(text, *at));
        for (note, _) in gone.flat_map(|(_, paragraph)| attached(paragraph)) {
            // A lock must open before the words that it is to hold.
            match text::locked_spans(note).is_empty() {
                true => out.owed.push(note),
                false => out.push(note),
            }
        }
    }

    /// Adds those of the file's notes and pictures that the book does not have.
    fn add_news(&mut self, out: &mut Output, found: Vec<(&str, Option<String>)>) {
        for (source, target) in found {
            let name = target.as_ref().and_then(|it| it.rsplit('/').next());
            match self.notes.get_mut(source).filter(|left| **left > 0) {
                Some(left) => *left -= 1,
                None if name.is_some_and(|name| self.pictures.contains(name)) => {}
                None => {
                    out.push(source);
                    out.has_news = true;
                }
            }
        }
    }
}

/// The origins that a new text has in the one that it replaces, in the same order.
fn in_place(old: &[&Paragraphs], &(new, replaced): &Pair) -> Vec<Option<Origin>> {
    let mut origins = vec![None; new.all.len()];
    let Some(text) = replaced else {
        return origins;
    };
    let ops = capture_diff_slices(Algorithm::Myers, &old[text].keys(), &new.keys());
    for op in ops.iter().filter(|op| op.tag() == DiffTag::Equal) {
        for (from, to) in op.old_range().zip(op.new_range()) {
            origins[to] = Some((text, from));
        }
    }
    origins
}

/// The notes and pictures in a paragraph, in its footnotes and after it.
fn attached<'a>(paragraph: &'a Paragraph) -> Vec<(&'a str, Option<String>)> {
    let own = [paragraph.source]
        .into_iter()
        .chain(paragraph.footnotes.iter().copied());
    own.chain([paragraph.after.as_str()])
        .flat_map(unprinted)
        .collect()
}

fn label(definition: &str) -> Option<&str> {
    footnote_label(definition.trim_start())
}

impl Output<'_> {
    /// Adds a block after a blank line.
    fn push(&mut self, block: &str) {
        if block.is_empty() {
            return;
        }
        let kept = self.text.trim_end();
        self.text
            .truncate(kept.strip_suffix("\n>").unwrap_or(kept).len());
        self.text
            .push_str(if self.text.is_empty() { "" } else { "\n\n" });
        self.text.push_str(block);
    }

    /// The file numbers its footnotes afresh, so a new one may need another label.
    fn push_new(&mut self, paragraph: &Paragraph) {
        let mut text = [&[paragraph.source], &paragraph.footnotes[..]]
            .concat()
            .join("\n\n");
        for own in paragraph.footnotes.iter().filter_map(|it| label(it)) {
            let mut free = own.to_owned();
            while !self.labels.insert(free.clone()) {
                free.push('a');
            }
            text = text.replace(&format!("[^{own}]"), &format!("[^{free}]"));
        }
        self.push(&text);
        self.fresh.push_str(&text);
    }

    fn pay(&mut self) {
        let fresh = std::mem::take(&mut self.fresh);
        for note in std::mem::take(&mut self.owed) {
            if !fresh.contains(note) {
                self.push(note);
            }
        }
    }
}
