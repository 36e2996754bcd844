//! Drafts a chapter, one scene a task.

use super::PipelineRecord;
use super::length::{self, LengthStats};
use crate::book::{Book, Role, layout};
use crate::error::Result;
use crate::formats::heading::{self, Form};
use crate::prompt::{Keep, Prompt, material, patch, reply};
use crate::stages::context;
use crate::stages::context::plan_files::{self, Part};
use crate::task::{Header, Progress, Refusal, Step, receipts};
use crate::text::{self, BlockKind, one_line};

pub fn progress(book: &Book, chapter: u32) -> Result<Progress> {
    let draft = book.draft(chapter)?;
    let record = PipelineRecord::of(book, chapter)?;
    let meta = book.meta(chapter)?;
    let judged = book.is_flagged(chapter)
        || book.exists(&layout::chapter_file(chapter, layout::CRITIC_NOTES));
    if draft.has_prose() && (record.drafted || judged || meta.imported || meta.locked) {
        return Ok(Progress::Settled);
    }

    let scenes = plan_files::read(book, chapter, layout::SCENES)?;
    let aim = length::aim(book, chapter)?;
    let written = match record.scenes_written {
        _ if !draft.has_prose() => 0,
        // Written by hand: whole if it is near its length, else as far as its scene breaks go.
        0 if draft.words() * 5 >= aim * 4 => scenes.len(),
        0 => {
            1 + text::blocks(&draft.source)
                .iter()
                .filter(|b| b.kind == BlockKind::SceneBreak)
                .count()
        }
        written => written,
    };
    let Some(ahead @ [scene, ..]) = scenes.get(written..) else {
        return Ok(Progress::Settled);
    };

    let stats = LengthStats::of(book)?;
    let weight = |part: &Part| part.words.unwrap_or(aim / scenes.len()).max(1);
    let share = |words: usize, among: &[Part]| {
        words * weight(scene) / among.iter().map(weight).sum::<usize>()
    };
    let whole = stats.with_headroom(aim);
    let planned = share(whole, &scenes);
    // Earlier scenes' misses are made up here, but never so far that this one loses its shape.
    let wanted =
        share(whole.saturating_sub(draft.words()), ahead).clamp(planned * 2 / 3, planned * 3 / 2);
    Ok(Progress::step(WriteScene {
        chapter,
        scene: written + 1,
        scenes: scenes.len(),
        words: stats.ask_for(wanted),
    }))
}

struct WriteScene {
    chapter: u32,
    scene: usize,
    scenes: usize,
    words: usize,
}

impl Step for WriteScene {
    fn header(&self) -> Header {
        let summary = format!(
            "Write scene {} of {} in chapter {}",
            self.scene, self.scenes, self.chapter
        );
        Header::new("scene", Role::Writer, summary)
            .chapter(self.chapter)
            .numbered(self.scene)
            .target_words(self.words)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let scenes = plan_files::read(book, self.chapter, layout::SCENES)?;
        let beats = plan_files::read(book, self.chapter, layout::BEATS)?;
        let own = |parts: &[Part]| {
            // The plan's word count is left out: the one in the task has been steered.
            let part = parts
                .get(self.scene - 1)
                .or(parts.first().filter(|_| parts.len() == 1));
            part.map(Part::without_count).unwrap_or_default()
        };
        // Beats for more scenes than were planned go to the last, so that none is left unread.
        let extra = beats
            .iter()
            .skip(self.scenes)
            .filter(|_| self.scene == self.scenes);
        let own_beats = own(&beats) + &String::from_iter(extra.map(Part::without_count));
        let later: String = scenes
            .iter()
            .skip(self.scene)
            .map(Part::without_count)
            .collect();
        let draft = book.draft(self.chapter)?;
        let so_far = if self.scene > 1 {
            text::without_notes(&draft.source)
        } else {
            "".into()
        };
        let prompt = Prompt::new("scene").frozen(context::frozen(book)?);
        Ok(context::for_chapter(book, self.chapter, prompt)?
            .important("The chapter so far", so_far, Keep::End)
            .optional("Later scenes, not to be written yet", later, Keep::Start)
            .essential("This scene", own(&scenes))
            .essential("Its beats", own_beats)
            .var("chapter", self.chapter)
            .var("chapters", book.state().chapters.len())
            .var("scene", self.scene)
            .var("scenes", self.scenes)
            .var("words", self.words)
            .reply_words(self.words))
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let prose = reply::prose(raw)?;
        let draft = book.draft(self.chapter)?;
        let before = if draft.has_prose() {
            draft.clone()
        } else {
            book.draft(self.chapter.saturating_sub(1))?
        };
        match before.has_prose() {
            true => check_new_prose(&before.source, &prose)?,
            // The book's first words have only the voice samples to be held against.
            false => reply::keeps_language(&material::read(book, context::VOICE_SAMPLES)?, &prose)?,
        }
        let words = text::count_words(&prose);
        check_size(book, &self.header(), words)?;

        let joined = match self.scene {
            1 => {
                self.start_afresh(book)?;
                format!("{}\n\n{prose}\n", self.opening(book, &draft.source)?)
            }
            _ => format!("{}\n\n* * *\n\n{prose}\n", draft.source.trim_end()),
        };
        if !patch::keeps_private(&draft.source, &joined)
            || text::count_words(&joined) != draft.words() + words
        {
            return Err(Refusal::because(
                "Leave out comment marks such as `-->` and `%%`.",
            ));
        }
        book.write_draft(self.chapter, joined)?;
        book.state_mut()
            .set_cursor(self.chapter, self.scene as i64, 0);
        LengthStats::note_reply(book, self.words, words)?;
        let total = draft.words() + words;
        Ok(PipelineRecord::amend(book, self.chapter, |record| {
            record.scenes_written = self.scene;
            record.drafted = self.scene == self.scenes;
            record.before_cuts = Some(total);
        })?)
    }
}

impl WriteScene {
    /// What was said of an earlier draft, since emptied, does not hold for this one.
    fn start_afresh(&self, book: &mut Book) -> Result<()> {
        for file in [
            layout::DONE_FLAG,
            layout::CRITIC_NOTES,
            layout::FANGIRL_NOTES,
        ] {
            book.remove(&layout::chapter_file(self.chapter, file))?;
        }
        PipelineRecord::amend(book, self.chapter, |record| {
            *record = PipelineRecord::default()
        })
    }

    /// The chapter's heading, after any notes that the author has left in the empty draft.
    fn opening(&self, book: &Book, source: &str) -> Result<String> {
        let source = source.trim_end();
        if text::blocks(source)
            .iter()
            .any(|block| matches!(block.kind, BlockKind::Heading(_)))
        {
            return Ok(source.to_owned());
        }
        let label = match book.meta(self.chapter)?.label.clone() {
            Some(label) => label,
            None => format!("Chapter {}", printed_number(book, self.chapter)?),
        };
        let title = book
            .state()
            .chapter(self.chapter)
            .map(|entry| one_line(&entry.title));
        let heading = match title.filter(|title| !title.is_empty() && *title != label) {
            Some(title) => format!("# {label}: {title}"),
            None => format!("# {label}"),
        };
        Ok(format!("{source}\n\n{heading}").trim_start().to_owned())
    }
}

/// The number that readers see: a prologue or an interlude takes none, and a part may start at 1.
fn printed_number(book: &Book, chapter: u32) -> Result<u32> {
    let mut printed: u32 = 0;
    for earlier in book.state().numbers().take_while(|n| *n < chapter) {
        let opening = heading::opening(&book.draft(earlier)?.source).map(|(_, heading)| heading);
        let labelled = opening.as_ref().is_some_and(|h| h.form == Form::Label);
        if labelled || book.meta(earlier)?.label.is_some() {
            continue;
        }
        let restart = opening.and_then(|heading| heading.chapter_number());
        printed = (restart.filter(|number| printed == 0 || *number == 1))
            .unwrap_or(printed.saturating_add(1));
    }
    Ok(printed.saturating_add(1))
}

/// Refuses prose that changes language, or that mostly copies what came before it.
pub fn check_new_prose(before: &str, prose: &str) -> Result<(), Refusal> {
    reply::keeps_language(before, prose)?;
    let copied = prose
        .lines()
        .filter(|line| line.len() > 40 && before.contains(line));
    if copied.map(str::len).sum::<usize>() * 3 > prose.len() {
        return Err(Refusal::because(
            "The reply repeats text that is already in the book. Give only what is new.",
        ));
    }
    Ok(())
}

/// A reply far from its length is sent back once. A second is taken and logged, and later steps make it up.
pub fn check_size(book: &mut Book, header: &Header, words: usize) -> Result<(), Refusal> {
    let Some(asked) = header
        .target_words
        .filter(|asked| length::is_far_off(words, *asked))
    else {
        return Ok(());
    };
    if !receipts::was_sent_back(book, &header.name)? {
        return Err(Refusal::because(format!(
            "The reply comes to {words} words, and about {asked} are needed."
        )));
    }
    book.log(format!(
        "{} missed its length: {words} words for {asked}.",
        header.name
    ));
    Ok(())
}
