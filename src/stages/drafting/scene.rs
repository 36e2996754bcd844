//! Drafts a chapter: a scene to a task, or a short chapter in one. Key scenes have candidates.

use super::key_scene::KeyScene;
use super::length::{self, LengthStats};
use super::{PipelineRecord, outlined_plan};
use crate::book::{Author, Book, Role, layout};
use crate::error::Result;
use crate::formats::heading::{self, Form};
use crate::prompt::{Keep, Prompt, material, patch, reply};
use crate::stages::candidates::{Candidates, Choose, Contest};
use crate::stages::context;
use crate::stages::context::plan_files::{self, Part};
use crate::stages::continuity::{self, StoryBible};
use crate::task::{self, Header, Progress, Refusal, Step, receipts};
use crate::text::{self, BlockKind, one_line};

/// The longest chapter that is written in one task.
pub const ONE_TASK_WORDS: usize = 2_500;

pub(super) fn fits_one_task(book: &Book, words: usize) -> Result<bool> {
    let most = ONE_TASK_WORDS.min(task::window(book, Role::Writer)? / 8);
    Ok(book.config().effort.writes_from_whole_text() && words <= most)
}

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
    let whole = match book.config().effort.has_every_reader() {
        true => stats.with_headroom(aim),
        false => aim,
    };
    let planned = share(whole, &scenes);
    // Earlier scenes' misses are made up here, but never so far that this one loses its shape.
    let wanted =
        share(whole.saturating_sub(draft.words()), ahead).clamp(planned * 2 / 3, planned * 3 / 2);
    let at_once = written == 0 && fits_one_task(book, aim)?;
    let step = WriteScene {
        chapter,
        scene: written + 1,
        through: if at_once { scenes.len() } else { written + 1 },
        scenes: scenes.len(),
        words: stats.ask_for(if at_once { whole } else { wanted }),
    };
    let key = KeyScene::among(book, chapter, &scenes, step.scene..=step.through);
    match (key, book.config().effort.scene_candidates()) {
        (Some(key), count @ 2..) => SceneContest { step, key }.progress(book, count),
        _ => Ok(Progress::step(step)),
    }
}

#[derive(Clone, Copy)]
struct WriteScene {
    chapter: u32,
    /// The first and the last of the scenes to write.
    scene: usize,
    through: usize,
    scenes: usize,
    words: usize,
}

impl Step for WriteScene {
    fn header(&self) -> Header {
        let Self {
            chapter,
            scene,
            scenes,
            ..
        } = self;
        let summary = match self.through > self.scene {
            true => format!("Write the {scenes} scenes of chapter {chapter}"),
            false if *scenes == 1 => format!("Write chapter {chapter}"),
            false => format!("Write scene {scene} of {scenes} in chapter {chapter}"),
        };
        Header::new("scene", Role::Writer, summary)
            .chapter(self.chapter)
            .numbered(self.scene)
            .target_words(self.words)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let outlined = outlined_plan::repeats_outline(book, self.chapter)?;
        let read = |file| match outlined {
            true => Ok(Vec::new()),
            false => plan_files::read(book, self.chapter, file),
        };
        let (scenes, beats) = (read(layout::SCENES)?, read(layout::BEATS)?);
        let own = |parts: &[Part]| {
            // A lone scene's count is left out, as the task's has been steered. Among several, the
            // counts give the proportions.
            let skipped = if parts.len() == 1 { 0 } else { self.scene - 1 };
            let own = parts.iter().take(self.through).skip(skipped);
            match self.through > self.scene {
                true => material::join(&Vec::from_iter(own.map(|part| part.text.trim_end()))),
                false => own.map(Part::without_count).collect(),
            }
        };
        // Beats for more scenes than were planned go to the last, so that none is left unread.
        let extra = beats
            .iter()
            .skip(self.scenes)
            .filter(|_| self.scene == self.scenes);
        let own_beats = own(&beats) + &String::from_iter(extra.map(Part::without_count));
        let later: String = scenes
            .iter()
            .skip(self.through)
            .map(Part::without_count)
            .collect();
        let draft = book.draft(self.chapter)?;
        let so_far = if self.scene > 1 {
            text::without_notes(&draft.source)
        } else {
            "".into()
        };
        let prompt = Prompt::new("scene").frozen(context::frozen(book)?);
        Ok(context::for_writer(book, self.chapter, prompt)?
            .important("The chapter so far", so_far, Keep::End)
            .optional("Later scenes, not to be written yet", later, Keep::Start)
            .essential(
                if self.through > self.scene {
                    "The scene plan"
                } else {
                    "This scene"
                },
                own(&scenes),
            )
            .essential("Its beats", own_beats)
            .var("chapter", self.chapter)
            .var("chapters", book.state().chapters.len())
            .var("outlined", outlined)
            .var("scene", self.scene)
            .var("through", self.through)
            .var("scenes", self.scenes)
            .var("words", self.words)
            .reply_words(self.words))
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let prose = self.checked(book, &self.header(), raw)?;
        self.append(book, &prose)
    }
}

impl WriteScene {
    /// The prose of a reply to the task with this header, if it can go into the chapter.
    fn checked(&self, book: &mut Book, header: &Header, raw: &str) -> Result<String, Refusal> {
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
        check_size(book, header, text::count_words(&prose))?;
        Ok(prose)
    }

    fn append(&self, book: &mut Book, prose: &str) -> Result<(), Refusal> {
        let (draft, words) = (book.draft(self.chapter)?, text::count_words(prose));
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
            .set_cursor(self.chapter, self.through as i64, 0);
        LengthStats::note_reply(book, self.words, words)?;
        let total = draft.words() + words;
        Ok(PipelineRecord::amend(book, self.chapter, |record| {
            record.scenes_written = self.through;
            record.drafted = self.through == self.scenes;
            record.before_cuts = Some(total);
        })?)
    }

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

/// A key scene, which is written in several ways before one is chosen.
#[derive(Clone, Copy)]
struct SceneContest {
    step: WriteScene,
    key: KeyScene,
}

impl SceneContest {
    fn progress(self, book: &Book, count: usize) -> Result<Progress> {
        let waiting = self.candidates().waiting(book)?;
        let missing = (1..=count).filter(|number| waiting.iter().all(|(n, _)| n != number));
        let write = |number| WriteCandidate {
            contest: self,
            number,
        };
        Progress::steps(missing.map(write)).then(|| Ok(Progress::step(Choose(self))))
    }
}

impl Contest for SceneContest {
    fn candidates(&self) -> Candidates {
        Candidates {
            name: format!("scene-{}", self.step.scene),
            chapter: Some(self.step.chapter),
        }
    }

    fn subject(&self) -> String {
        self.key.subject().to_owned()
    }

    fn question(&self) -> String {
        self.key.question().to_owned()
    }

    /// What a reader would know by now, and none of the plans.
    fn background(&self, book: &Book, prompt: Prompt) -> Result<Prompt> {
        let chapter = self.step.chapter;
        let story = continuity::summaries(&StoryBible::before(book, chapter)?);
        let before = match self.step.scene {
            1 => context::previous_ending(book, chapter)?,
            _ => material::read(book, &layout::draft(chapter))?.to_string(),
        };
        Ok(prompt
            .optional("The story so far", story, Keep::End)
            .optional("What comes just before", before, Keep::End))
    }

    fn adopt(&self, book: &mut Book, _: usize, text: &str) -> Result<(), Refusal> {
        book.credited_to(Author::Model(Role::Writer), |book| {
            self.step.append(book, text)
        })
    }
}

struct WriteCandidate {
    contest: SceneContest,
    number: usize,
}

impl Step for WriteCandidate {
    fn header(&self) -> Header {
        let mut header = self.contest.step.header();
        header.name += &format!("-{}", self.number);
        header.summary += &format!(" (candidate {})", self.number);
        header
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let prompt = self.contest.step.prompt(book)?.shared_so_far();
        Ok(prompt
            .var("key", self.contest.key)
            .var("candidate", self.number))
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        let step = self.contest.step;
        let prose = step.checked(book, &self.header(), raw)?;
        // Tried now, so that the judge is never refused for the writer's fault.
        step.append(&mut book.clone(), &prose)?;
        Ok(self.contest.candidates().enter(book, self.number, &prose)?)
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
