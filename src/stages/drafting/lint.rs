//! Gives the editor the linter's heaviest hits, a few at a time: in a new chapter, and in the whole
//! book at the end.

use super::PipelineRecord;
use crate::book::annotation::{Anchor, Annotation, Annotator, Category, Severity};
use crate::book::{Book, Role, lint};
use crate::command::Command;
use crate::error::Result;
use crate::lint::{SCORE_RULE, Scan, Tell};
use crate::prompt::Prompt;
use crate::prompt::patch::Patch;
use crate::stages::context;
use crate::stages::revision::editing::{self, EditPurpose};
use crate::stages::revision::{EditOrigin, Proposed};
use crate::task::{BookOptions, Decision, DecisionKind, Header, Progress, Refusal, Step};
use crate::text::{Fingerprint, one_line, without_notes};

const TELLS_AT_ONCE: usize = 8;
/// The rounds before the critic.
const FIRST_ROUNDS: u32 = 3;
const FINAL_ROUNDS: u32 = 2;
/// In bytes. A longer hit is the shape of a sentence, and may hold other tells.
const LONGEST_PHRASE: usize = 60;
/// The inputs of the last scan that found the book clean, which spares `next` a scan.
const CLEAN: &str = ".novel/linted.json";

pub fn in_chapter(book: &Book, chapter: u32) -> Result<Progress> {
    let record = PipelineRecord::of(book, chapter)?;
    let awaits_critic =
        !record.critic.ended && record.critic.judged != Some(book.draft(chapter)?.fingerprint());
    if !awaits_critic || record.lint_rounds >= budget(&record) || book.is_flagged(chapter) {
        return Ok(Progress::Settled);
    }
    let scan = lint::chapter(book, chapter)?;
    Desloppify::of(
        book,
        chapter,
        Round::Chapter(record.lint_rounds.saturating_add(1)),
        &scan.heaviest(TELLS_AT_ONCE),
    )
}

/// Each of the critic's first two passes earns one more round, for what its edits bring in.
fn budget(record: &PipelineRecord) -> u32 {
    FIRST_ROUNDS + record.critic.passes.min(2)
}

pub fn in_book(book: &Book, options: &BookOptions) -> Result<Progress> {
    let inputs = lint::inputs(book)?;
    if *book.record::<Option<Fingerprint>>(CLEAN)? == Some(inputs) {
        return Ok(Progress::Settled);
    }
    let scan = lint::whole_book(book)?;
    if scan.is_clean() {
        let header = Header::mechanical(
            "lint",
            "Record that the book passes the check for stock phrases",
        );
        return Ok(Progress::mechanical(header, move |book| {
            book.write_record(CLEAN, &inputs)
        }));
    }
    let tells = scan.heaviest(usize::MAX);
    // From the end, since it is the later uses of a pet phrase that a reader minds.
    for chapter in book.state().numbers().rev() {
        let rounds = PipelineRecord::of(book, chapter)?.book_lint_rounds;
        let own = tells
            .iter()
            .filter(|tell| tell.hit.chapter == Some(chapter));
        let own: Vec<Tell> = own.take(TELLS_AT_ONCE).copied().collect();
        if !own.is_empty() && rounds < FINAL_ROUNDS && options.may_edit(book, chapter)? {
            return Desloppify::of(book, chapter, Round::Book(rounds + 1), &own);
        }
    }
    let failing = scan.findings.iter().map(|rule| decision(&rule.rule_id));
    Ok(Progress::Waiting(failing.collect()))
}

fn decision(rule: &str) -> Decision {
    let reason = format!(
        "The linter's `{rule}` still fails. `{}` shows where; mend it, or let it stand.",
        Command::DesloppifyHuman
    );
    let commands = [Command::WaiveLint(rule.into())];
    Decision::new(DecisionKind::Lint, rule, reason, commands)
}

/// The hits in one chapter that `desloppify` reports, whether they fail or are only advice.
pub fn reported(scan: &Scan, chapter: u32) -> impl Iterator<Item = Tell<'_>> {
    let rules = scan.findings.iter().chain(&scan.advice);
    let rules = rules.filter(|rule| rule.rule_id != SCORE_RULE);
    let tells = rules.flat_map(|rule| rule.lines.iter().map(move |hit| Tell { rule, hit }));
    tells.filter(move |tell| tell.hit.chapter == Some(chapter))
}

/// In the order of the text. A tell that is over its rule's allowance is major.
pub fn annotations(book: &Book, chapter: u32) -> Result<Vec<Annotation>> {
    let (scan, draft) = (lint::whole_book(book)?, book.draft(chapter)?);
    let mut tells = Vec::from_iter(reported(&scan, chapter));
    tells.sort_by_key(|tell| tell.hit.span.start);
    // Several rules often catch one phrase, and only the heaviest of them gets a note.
    tells.dedup_by(|later, kept| {
        let (a, b) = (kept.hit, later.hit);
        let is_one_phrase = b.span.start < a.span.end
            && a.span.len().max(b.span.len()) <= LONGEST_PHRASE
            && !(a.fails && b.fails);
        if is_one_phrase && (b.fails, b.points) > (a.fails, a.points) {
            *kept = *later;
        }
        is_one_phrase
    });
    let note = |Tell { rule, hit }| {
        let words = draft.source.get(hit.span.clone()).unwrap_or(&hit.text);
        let (quote, offset) = (without_notes(words).into_owned(), hit.span.start);
        Annotation {
            category: Category::Tell,
            severity: Severity::major_if(hit.fails),
            topic: rule.rule_id.clone(),
            problem: rule.why.clone(),
            fix: rule.instead.clone(),
            ..Annotation::at(Annotator::Linter, vec![Anchor { quote, offset }])
        }
    };
    Ok(tells.into_iter().map(note).collect())
}

/// Records the phrases that the book has overused up to this chapter, for later prompts to name.
pub fn note_habits(book: &mut Book, chapter: u32) -> Result<()> {
    let phrases = lint::pet_phrases(book, chapter + 1)?;
    book.write_record(context::HABITS, &phrases)
}

#[derive(Clone, Copy)]
enum Round {
    Chapter(u32),
    Book(u32),
}

struct Desloppify {
    chapter: u32,
    round: Round,
    tells: Vec<Instruction>,
}

struct Instruction {
    /// What the editor is shown.
    text: String,
    /// What the record of edits keeps.
    reason: String,
}

impl Desloppify {
    fn of(book: &Book, chapter: u32, round: Round, tells: &[Tell]) -> Result<Progress> {
        if tells.is_empty() {
            return Ok(Progress::Settled);
        }
        let draft = book.draft(chapter)?;
        let tells = tells.iter().map(|Tell { rule, hit }| {
            let sentence = draft.source.get(hit.sentence.clone()).unwrap_or(&hit.text);
            let sentence = without_notes(sentence);
            let told = format!(
                "\"{}\", in: {sentence} | Why: {} | Instead: {}",
                hit.text, rule.why, rule.instead
            );
            Instruction {
                text: one_line(&told),
                reason: one_line(&format!("{}: {}", rule.rule_id, rule.why)),
            }
        });
        Ok(Progress::step(Self {
            chapter,
            round,
            tells: tells.collect(),
        }))
    }
}

impl Step for Desloppify {
    fn header(&self) -> Header {
        let summary = format!("Remove the stock phrases from chapter {}", self.chapter);
        let header = Header::new("desloppify", Role::Editor, summary);
        let header = match self.round {
            Round::Chapter(round) => header.numbered(round),
            Round::Book(round) => header.under("final").numbered(round),
        };
        header.chapter(self.chapter)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let tells = editing::numbered(self.tells.iter().map(|tell| tell.text.clone()));
        let prompt = editing::prompt(book, "desloppify", self.chapter)?;
        Ok(prompt
            .essential("The tells", tells)
            .reply_words(500)
            .json::<Patch>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let purposes = self.tells.iter().map(|tell| EditPurpose {
            reason: tell.reason.clone(),
            exempt: true,
        });
        let purposes = Vec::from_iter(purposes);
        let proposed = editing::propose(book, self.chapter, EditOrigin::Lint, &purposes, raw)?;
        // An editor who lets these tells stand would only be shown the same ones again.
        let declined = proposed == Proposed::Unchanged;
        Ok(PipelineRecord::amend(
            book,
            self.chapter,
            |record| match self.round {
                Round::Chapter(_) if declined => record.lint_rounds = budget(record),
                Round::Chapter(round) => record.lint_rounds = round,
                Round::Book(_) if declined => record.book_lint_rounds = FINAL_ROUNDS,
                Round::Book(round) => record.book_lint_rounds = round,
            },
        )?)
    }
}
