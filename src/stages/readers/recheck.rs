//! A fresh reading of both passages of a contradiction, before it is mended and after.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::{Keep, Prompt, reply};
use crate::stages::revision::notes::{NoteKind, NotePlace, ReaderNote, ReaderNotes};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text::Fingerprint;

/// A reading for each contradiction whose passages have changed since it was last confirmed.
pub(super) fn progress(book: &Book, open: Vec<ReaderNote>) -> Result<Progress> {
    let mut steps = Vec::new();
    for note in open
        .into_iter()
        .filter(|note| note.kind == NoteKind::Contradiction)
    {
        let show = |places: &[NotePlace]| -> Result<String> {
            places.iter().map(|place| place.passage(book)).collect()
        };
        let passages = [show(&note.against)?, show(&note.places)?];
        let step = Recheck { note, passages };
        if step.note.confirmed != Some(step.fingerprint()) {
            steps.push(step);
        }
    }
    Ok(Progress::steps(steps))
}

#[derive(Deserialize, JsonSchema)]
struct Finding {
    reason: String,
    verdict: Verdict,
}

#[derive(PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Contradictory,
    Consistent,
}

struct Recheck {
    note: ReaderNote,
    passages: [String; 2],
}

impl Recheck {
    fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&self.passages.concat())
    }
}

impl Step for Recheck {
    fn header(&self) -> Header {
        Header::new(
            "recheck",
            Role::Critic,
            "Check whether two passages can both be true",
        )
        .under("final")
        .numbered(format!("{}-{}", self.note.id, self.note.tries))
        .clean_context()
    }

    fn prompt(&self, _: &Book) -> Result<Prompt> {
        let [first, second] = &self.passages;
        Ok(Prompt::new("recheck")
            .essential("The report", &self.note.problem)
            .important("One passage", first, Keep::Start)
            .important("The other passage", second, Keep::Start)
            .reply_words(80)
            .json::<Finding>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let Finding { reason, verdict } = reply::json(raw)?;
        let mut note = self.note.clone();
        note.cleared = verdict == Verdict::Consistent;
        note.confirmed = (!note.cleared).then(|| self.fingerprint());
        let outcome = match (note.cleared, note.tries) {
            (false, _) => "stands",
            (true, 0) => "was a false alarm",
            (true, _) => "is mended",
        };
        let reason = reply::inert_line(&reason);
        book.log(format!("Contradiction {} {outcome}: {reason}", note.id));
        Ok(ReaderNotes::save(book, note)?)
    }
}
