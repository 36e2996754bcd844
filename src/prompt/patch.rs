//! Revisions as patches: the editor's reply, and the rules that each of its edits must keep.
//!
//! Whatever an editor answers, the bytes outside its accepted edits stay as they were.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::{self, Quotes};

/// Marks that would turn prose into a private note, and so hide it from every check.
const NOTE_MARKS: [&str; 3] = ["<!--", "-->", "%%"];

/// What an editor answers.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Patch {
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
pub struct Edit {
    /// The number of the issue that this edit mends.
    #[schemars(range(min = 1))]
    pub issue: usize,
    /// Words copied exactly from the chapter, which occur in it only once.
    pub find: String,
    /// What stands in their place. Empty to cut them.
    pub replace: String,
}

/// An edit that has found its place in the source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Splice {
    pub span: Range<usize>,
    pub text: String,
}

/// Why one edit cannot be made. Each message tells the editor what to do instead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("its `find` is not in the chapter; copy the words exactly")]
    NotFound,
    #[error("it reaches outside the passage to change; edit only that")]
    Outside,
    #[error("its `find` matches {0} places; quote more words, so that it matches one")]
    Ambiguous(usize),
    #[error("it overlaps an earlier edit; join the two into one")]
    Overlaps,
    #[error("it alters the protected passage \"{0}\"; keep those words as they are")]
    Protected(String),
    #[error("it alters a passage that the author locked; edit around it")]
    Locked,
    #[error("it crosses or adds a private note; make it shorter, with no comment marks")]
    Note,
    #[error("it brings in a stock phrase ({0}); say it another way")]
    NewTell(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Placement {
    Placed(Splice),
    /// The editor gave back what was there.
    Unchanged,
    Refused(Fault),
}

/// Finds the place of each edit, in order. `new_tells` names the hard tells that its second
/// argument has and its first lacks.
pub fn place<'e>(
    source: &str,
    edits: impl IntoIterator<Item = &'e Edit>,
    protected: &[String],
    new_tells: impl Fn(&str, &str) -> Vec<String>,
) -> Vec<Placement> {
    place_within(source, 0..source.len(), edits, protected, new_tells)
}

/// Like [`place`], where only the words in `scope` may change. A `find` need be unique only there.
pub fn place_within<'e>(
    source: &str,
    scope: Range<usize>,
    edits: impl IntoIterator<Item = &'e Edit>,
    protected: &[String],
    new_tells: impl Fn(&str, &str) -> Vec<String>,
) -> Vec<Placement> {
    let chapter = Guarded::new(source, protected);
    let mut taken: Vec<Range<usize>> = Vec::new();
    let mut place_one = |edit: &Edit| {
        let Some(splice) = chapter.locate(edit, &scope)? else {
            return Ok(Placement::Unchanged);
        };
        if taken.iter().any(|span| overlap(span, &splice.span)) {
            return Err(Fault::Overlaps);
        }
        chapter.permit(&splice)?;
        let around = paragraphs_around(source, &splice.span);
        let tells = new_tells(&source[around.clone()], &splice.within(source, around));
        if !tells.is_empty() {
            return Err(Fault::NewTell(tells.join(", ")));
        }
        taken.push(splice.span.clone());
        Ok(Placement::Placed(splice))
    };
    (edits.into_iter())
        .map(|edit| place_one(edit).unwrap_or_else(Placement::Refused))
        .collect()
}

/// Puts `words` in a place that is already known, in the chapter's own style of quotation marks.
/// `None` when that would change nothing.
pub fn splice_at(source: &str, span: Range<usize>, words: &str) -> Option<Splice> {
    Guarded::new(source, &[]).splice(span, &unix_lines(words))
}

/// The source with the splices made, or `None` if they overlap or do not fit it.
pub fn apply<'s>(source: &str, splices: impl IntoIterator<Item = &'s Splice>) -> Option<String> {
    let mut splices: Vec<&Splice> = splices.into_iter().collect();
    splices.sort_by_key(|splice| splice.span.start);
    let (mut result, mut done) = (String::with_capacity(source.len()), 0);
    for splice in splices {
        source.get(splice.span.clone())?;
        result.push_str(source.get(done..splice.span.start)?);
        result.push_str(&splice.text);
        done = splice.span.end;
    }
    result.push_str(source.get(done..)?);
    Some(result)
}

/// The prose of each locked passage, for a prompt: models are never shown the marks.
pub fn locked_passages(source: &str) -> Vec<String> {
    (text::locked_spans(source).into_iter())
        .map(|span| text::without_notes(&source[span]).trim().to_owned())
        .filter(|passage| !passage.is_empty())
        .collect()
}

/// Whether `new` still has every private note and locked passage of `old`.
pub fn keeps_private(old: &str, new: &str) -> bool {
    (text::note_spans(old).into_iter())
        .chain(text::locked_spans(old))
        .all(|span| new.contains(&old[span]))
}

/// The whole paragraphs that a span touches.
pub fn paragraphs_around(source: &str, span: &Range<usize>) -> Range<usize> {
    let start = source[..span.start].rfind("\n\n").map_or(0, |at| at + 2);
    let end = (source[span.end..].find("\n\n")).map_or(source.len(), |at| span.end + at);
    start..end
}

pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

impl Splice {
    /// How `region` of the source reads with this splice made. The region grows to hold it.
    fn within(&self, source: &str, region: Range<usize>) -> String {
        let lead = &source[region.start.min(self.span.start)..self.span.start];
        let tail = &source[self.span.end..region.end.max(self.span.end)];
        [lead, &self.text, tail].concat()
    }
}

/// A chapter, with the parts of it that no edit may alter.
struct Guarded<'s> {
    source: &'s str,
    quotes: Quotes,
    notes: Vec<Range<usize>>,
    locked: Vec<Range<usize>>,
    protected: Vec<Range<usize>>,
    curly: bool,
}

impl<'s> Guarded<'s> {
    fn new(source: &'s str, protected: &[String]) -> Self {
        let quotes = Quotes::new(source);
        Self {
            source,
            notes: text::note_spans(source),
            locked: text::locked_spans(source),
            protected: protected.iter().filter_map(|q| quotes.find(q)).collect(),
            curly: source.matches(['“', '’']).count() > source.matches(['"', '\'']).count(),
            quotes,
        }
    }

    /// `None` when the edit would change nothing.
    fn locate(&self, edit: &Edit, scope: &Range<usize>) -> Result<Option<Splice>, Fault> {
        let (find, replace) = (unix_lines(&edit.find), unix_lines(&edit.replace));
        if find == replace {
            return Ok(None);
        }
        let (mut places, replace) = match self.exact_places(&find) {
            exact if !exact.is_empty() => (exact, replace.as_str()),
            // A folded match leaves out the white space at its ends, so its replacement does too.
            _ => (self.quotes.find_all(&find), replace.trim()),
        };
        let is_found = !places.is_empty();
        places.retain(|place| scope.start <= place.start && place.end <= scope.end);
        let span = match places.as_slice() {
            [] if is_found => return Err(Fault::Outside),
            [] => return Err(Fault::NotFound),
            [only] => only.clone(),
            several => return Err(Fault::Ambiguous(several.len())),
        };
        Ok(self.splice(span, replace))
    }

    fn splice(&self, span: Range<usize>, words: &str) -> Option<Splice> {
        let text = match self.curly {
            true => curled(words, self.source[..span.start].chars().next_back()),
            false => words.to_owned(),
        };
        (self.source[span.clone()] != text).then(|| self.tidied(Splice { span, text }))
    }

    /// Overlapping matches count too: "ha ha" has two places in "ha ha ha".
    fn exact_places(&self, find: &str) -> Vec<Range<usize>> {
        let Some(first) = find.chars().next().filter(|_| !find.trim().is_empty()) else {
            return Vec::new();
        };
        let (mut places, mut from) = (Vec::new(), 0);
        while let Some(at) = self.source[from..].find(find) {
            let span = from + at..from + at + find.len();
            // Two places prove it ambiguous, and from there whole steps keep the search linear.
            from = match places.len() {
                0 | 1 => span.start + first.len_utf8(),
                _ => span.end,
            };
            let nearest = self.notes.partition_point(|note| note.end < span.end);
            match self
                .notes
                .get(nearest)
                .filter(|note| note.start <= span.start)
            {
                Some(note) => from = self.source.ceil_char_boundary(note.end - find.len() + 1),
                None => places.push(span),
            }
        }
        places
    }

    /// A cut takes the gap on one side with it, so that it leaves no double space or empty paragraph.
    fn tidied(&self, Splice { mut span, text }: Splice) -> Splice {
        let (before, after) = (&self.source[..span.start], &self.source[span.end..]);
        if text.is_empty() {
            let opens_line = before.is_empty() || before.ends_with('\n');
            let closes_line = after.is_empty() || after.starts_with('\n');
            if before.ends_with(' ') && (closes_line || after.starts_with(' ')) {
                span.start -= 1;
            } else if opens_line && after.starts_with(' ') {
                span.end += 1;
            } else if before.ends_with("\n\n")
                && (after.starts_with("\n\n") || after.trim().is_empty())
            {
                span.start -= 2;
            }
        }
        Splice { span, text }
    }

    fn permit(&self, splice: &Splice) -> Result<(), Fault> {
        let touched = |span: &&Range<usize>| overlap(span, &splice.span);
        if self.locked.iter().any(|span| touched(&span)) {
            return Err(Fault::Locked);
        }
        // A mark can also be formed where the new words meet the old.
        let around = paragraphs_around(self.source, &splice.span);
        let (old, new) = (
            &self.source[around.clone()],
            splice.within(self.source, around),
        );
        let adds = |mark: &&str| new.matches(mark).count() > old.matches(mark).count();
        if self.notes.iter().any(|span| touched(&span)) || NOTE_MARKS.iter().any(adds) {
            return Err(Fault::Note);
        }
        for span in self.protected.iter().filter(touched) {
            let words = &self.source[span.clone()];
            if !Quotes::new(&splice.within(self.source, span.clone())).contains(words) {
                return Err(Fault::Protected(words.to_owned()));
            }
        }
        Ok(())
    }
}

fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Models type straight quotes; a chapter set in curly ones should not end up with both.
fn curled(text: &str, mut previous: Option<char>) -> String {
    let curl = |c: char| {
        let opens = previous.is_none_or(|p| p.is_whitespace() || "([“‘".contains(p));
        let curled = match (c, opens) {
            ('"', true) => '“',
            ('"', false) => '”',
            ('\'', true) => '‘',
            ('\'', false) => '’',
            _ => c,
        };
        // Emphasis marks stand outside the words, and say nothing of which way a quote faces.
        if !matches!(c, '*' | '_') {
            previous = Some(curled);
        }
        curled
    };
    text.chars().map(curl).collect()
}

#[cfg(test)]
mod tests;
