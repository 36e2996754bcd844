//! The steps that an effort buys, counted and sized.
//!
//! Sizes are in tokens. The usual ones are taken from the receipts of short books that a model wrote.

use std::collections::BTreeMap;

use super::remaining::{Chapter, Planning, Remaining};
use super::scenario::Scenario;
use crate::book::Role::{self, *};
use crate::stages::context::{BRIEF_TOKENS, WHOLE_STORY_WORDS};
use crate::stages::drafting::scene::ONE_TASK_WORDS;
use crate::stages::planning::READ_WHOLE_WORDS;

/// What a task's prompt holds beside the book's own material, and what its reply usually holds.
#[derive(Clone, Copy)]
struct Size(Role, f64, f64);

const PLAN: Size = Size(Architect, 2_000.0, 470.0);
const CONCEPT: Size = Size(Architect, 1_100.0, 280.0);
const OUTLINE_ENTRY: f64 = 200.0;
/// What a planner is told of each chapter of a manuscript that it cannot read whole.
const CHAPTER_GIST: f64 = 50.0;
const ENTRIES_A_CALL: f64 = 8.0;
const OUTLINE_REVIEW: Size = Size(Critic, 2_000.0, 600.0);
const CHOICE: Size = Size(Judge, 1_200.0, 200.0);
const SCENE_PLAN: Size = Size(Architect, 1_400.0, 220.0);
const SCENE: Size = Size(Writer, 1_800.0, 0.0);
const CRITIQUE: Size = Size(Critic, 500.0, 600.0);
const EDIT: Size = Size(Editor, 1_000.0, 450.0);
const COMPARISON: Size = Size(Judge, 1_300.0, 200.0);
const EVALUATION: Size = Size(Evaluator, 1_600.0, 1_080.0);
const FAN_NOTES: Size = Size(Fangirl, 300.0, 620.0);
const ARCHIVE: Size = Size(Archivist, 300.0, 350.0);
const KNITTING: Size = Size(KnittingCircle, 1_000.0, 1_280.0);
const LAST_CRITIQUE: Size = Size(Critic, 3_400.0, 1_030.0);
const ENDING: Size = Size(Critic, 1_000.0, 250.0);
const FIRST_READ: Size = Size(Judge, 2_900.0, 550.0);
const QA_NOTES: Size = Size(Judge, 500.0, 300.0);
const QA_NOTES_WORDS: f64 = 2_100.0;
const AUDIT: Size = Size(Judge, 3_300.0, 1_230.0);
const VOTE: Size = Size(Skeptic, 3_000.0, 560.0);

/// The pages that come before the outline.
const PLANS: f64 = 9.0;
/// The share of a window that a prompt may fill, and that the text in it may.
const PROMPT_SHARE: f64 = 0.8;
const TEXT_SHARE: f64 = 0.7;

#[derive(Default)]
pub struct Sum {
    pub calls: f64,
    pub input: f64,
    pub cached: f64,
    pub output: f64,
}

pub struct Forecast<'a> {
    book: &'a Remaining,
    scenario: &'a Scenario,
    window: &'a dyn Fn(Role) -> f64,
    /// The size of the frozen block, and of the plans, facts and summaries around a chapter.
    frozen: f64,
    context: f64,
    sums: BTreeMap<Role, Sum>,
}

impl<'a> Forecast<'a> {
    pub fn of(
        book: &'a Remaining,
        scenario: &'a Scenario,
        window: &'a dyn Fn(Role) -> f64,
    ) -> BTreeMap<Role, Sum> {
        let usual = |story, novella, novel| {
            scenario.material * book.scale.pick(story, novella, novel) as f64
        };
        let most_frozen = book.effort.frozen_tokens(book.scale.words) as f64;
        let mut forecast = Self {
            book,
            scenario,
            window,
            frozen: usual(2_200, 2_800, 3_600).min(most_frozen),
            context: usual(700, 1_100, 1_700),
            sums: BTreeMap::new(),
        };
        forecast.planning();
        for (index, chapter) in book.chapters.iter().enumerate() {
            let in_hand = index == 0 && chapter.drafted && !chapter.imported;
            if !chapter.drafted {
                forecast.drafting(chapter);
            }
            forecast.reading(chapter, if in_hand { scenario.left_in_hand } else { 1.0 });
        }
        if book.effort.knits(book.scale.words) {
            for words in book.readings() {
                forecast.in_parts(KNITTING, forecast.tokens(words));
            }
        }
        if book.final_pass {
            forecast.final_pass();
        }
        forecast.sums
    }

    fn planning(&mut self) {
        let Remaining { effort, scale, .. } = *self.book;
        let (share, is_idea) = match self.book.planning {
            Planning::Done => return,
            Planning::FromIdea(share) => (share, true),
            Planning::FromManuscript => (1.0, false),
        };
        let calls = match is_idea && effort.merges_plans(scale.words) {
            true if effort.plans_in_fewest_calls() => 2.0,
            true => 3.0,
            false => PLANS,
        };
        let Size(role, prompt, reply) = PLAN;
        let (pages, depth) = (PLANS / calls, scale.pick(10, 12, 15) as f64 / 10.0);
        let plans = Size(role, prompt + 300.0 * (pages - 1.0), reply * pages * depth);
        let chapters = self.book.chapter_count as f64;
        let manuscript = match self.book.written {
            _ if is_idea => 0.0,
            words @ ..=READ_WHOLE_WORDS => self.tokens(words as f64),
            _ => chapters * CHAPTER_GIST,
        };
        self.plain(plans, share * calls, manuscript);

        let (outline, calls) = (chapters * OUTLINE_ENTRY, (chapters / ENTRIES_A_CALL).ceil());
        let entries = Size(role, prompt + 1_200.0, outline / calls);
        self.plain(entries, calls, 0.0);
        if !is_idea {
            return;
        }
        let concepts = effort.concepts() as f64;
        if concepts > 0.0 && share == 1.0 {
            let Size(role, prompt, reply) = CONCEPT;
            self.plain(Size(role, prompt, reply * concepts), 1.0, 0.0);
            self.plain(CHOICE, 1.0, reply * concepts);
        }
        let revised = self.scenario.notes_acted_on;
        let reviews = (0..effort.outline_reviews()).map(|round| revised.powi(round as i32));
        let reviews = reviews.sum();
        self.plain(OUTLINE_REVIEW, reviews, outline);
        self.plain(entries, reviews * revised * calls, outline / calls);
    }

    fn drafting(&mut self, chapter: &Chapter) {
        let (effort, text) = (self.book.effort, self.tokens(chapter.words));
        let at_once = (ONE_TASK_WORDS as f64).min((self.window)(Writer) / 8.0);
        let scenes = if effort.writes_from_whole_text() && chapter.words <= at_once {
            1.0
        } else {
            self.briefed(SCENE_PLAN, 1.0, 0.0);
            (chapter.words / self.scenario.scene_words).max(1.0)
        };
        let earlier = match chapter.words_before {
            _ if !effort.writes_from_whole_text() => 0.0,
            words if words <= WHOLE_STORY_WORDS as f64 => self.tokens(words),
            _ => text,
        };
        let (scene, candidates) = (text / scenes, effort.scene_candidates() as f64);
        let contests = match candidates > 1.0 {
            true => self.key_scenes(chapter).min(scenes),
            false => 0.0,
        };
        let calls = scenes + contests * (candidates - 1.0);
        self.prose(calls, earlier + (text - scene) / 2.0, scene);
        self.plain(CHOICE, contests, candidates * scene);
    }

    fn key_scenes(&self, chapter: &Chapter) -> f64 {
        let held = chapter.words_before..chapter.words_before + chapter.words;
        let holds = |share: f64| {
            self.book.effort.chooses_inner_scenes()
                && held.contains(&(share * self.book.scale.words as f64))
        };
        let keys = [held.start == 0.0, holds(0.5), holds(0.85), chapter.is_last];
        keys.into_iter().filter(|&is_key| is_key).count() as f64
    }

    /// The readers of a drafted chapter, and the edits that they lead to.
    fn reading(&mut self, chapter: &Chapter, share: f64) {
        let (effort, scenario) = (self.book.effort, self.scenario);
        let (text, gated) = (self.tokens(chapter.words), self.is_gated());
        let when = |holds: bool, count: f64| if holds { share * count } else { 0.0 };
        let edits = |holds: bool, count: f64| when(holds && chapter.may_edit, count);

        let has_critic =
            chapter.imported || effort.has_every_reader() || (effort.has_gate() && !gated);
        let critic_edits = edits(has_critic, scenario.critic_edits);
        let revisions = match chapter.imported {
            true => edits(gated, scenario.imported_revisions),
            false => edits(gated, scenario.gate_revisions),
        };
        let rewrites = match chapter.may_rewrite {
            true => revisions * scenario.rewrites,
            false => 0.0,
        };
        let polish = edits(gated && effort.fixes_notes(), scenario.notes_acted_on);
        let back_edits = edits(true, scenario.back_edits);
        let compared = critic_edits + revisions - rewrites + polish;

        self.briefed(CRITIQUE, when(has_critic, 1.0) + critic_edits, text);
        let uncompared = back_edits + edits(true, scenario.line_edits);
        let suggested = when(gated && chapter.gets_suggestions, scenario.notes_acted_on);
        self.briefed(EDIT, compared + uncompared + suggested, text);
        self.plain(COMPARISON, 2.0 * compared, 0.0);
        self.briefed(SCENE_PLAN, rewrites, text);
        self.prose(rewrites, text, text);
        self.plain(COMPARISON, 2.0 * rewrites, 2.0 * text);
        if gated {
            let brief = match effort.briefs_judges_shortly() {
                true => self.frozen.min(BRIEF_TOKENS as f64),
                false => self.frozen,
            };
            let calls = when(!chapter.evaluated, 1.0) + revisions + back_edits;
            self.add(EVALUATION, calls, brief, self.context + text);
        }
        let has_fan = effort.has_every_reader() && !chapter.imported;
        self.plain(FAN_NOTES, when(has_fan, 1.0), self.context + text);
        self.plain(ARCHIVE, share + back_edits, self.context + text);
    }

    fn final_pass(&mut self) {
        let Remaining { effort, scale, .. } = *self.book;
        let whole = self.tokens(scale.words as f64);
        if effort.reads_whole_book() {
            self.in_parts(LAST_CRITIQUE, whole);
            // An imported ending had no plan to be checked against.
            if !self.book.chapters.last().is_some_and(|last| last.imported) {
                self.plain(ENDING, 1.0, whole / self.book.chapter_count as f64);
            }
        }
        if self.book.gated && effort.has_qa() {
            let rounds = self.scenario.qa_rounds;
            self.plain(FIRST_READ, rounds, 0.0);
            if whole > TEXT_SHARE * (self.window)(Judge) {
                let parts = scale.words as f64 / QA_NOTES_WORDS;
                self.plain(QA_NOTES, parts, whole / parts);
            }
            self.plain(AUDIT, rounds, whole);
            self.plain(VOTE, 3.0 * rounds, whole);
        }
    }

    fn is_gated(&self) -> bool {
        self.book.gated && self.book.effort.has_gate()
    }

    fn tokens(&self, words: f64) -> f64 {
        words * self.scenario.tokens_a_word
    }

    /// A reading of a long text. One that the window cannot hold is read in parts, then summed up.
    fn in_parts(&mut self, size: Size, text: f64) {
        let parts = (text / (TEXT_SHARE * (self.window)(size.0)))
            .ceil()
            .max(1.0);
        self.plain(size, parts, text / parts);
        if parts > 1.0 {
            self.plain(size, 1.0, parts * size.2);
        }
    }

    /// The writer's calls, whose replies are as long as the book needs in any scenario.
    fn prose(&mut self, calls: f64, read: f64, written: f64) {
        let Size(role, prompt, _) = SCENE;
        let reply = written / self.scenario.replies;
        self.briefed(Size(role, prompt, reply), calls, read);
    }

    /// Calls that open with the frozen block and the chapter's context.
    fn briefed(&mut self, size: Size, calls: f64, text: f64) {
        self.add(size, calls, self.frozen, self.context + text);
    }

    fn plain(&mut self, size: Size, calls: f64, text: f64) {
        self.add(size, calls, 0.0, text);
    }

    fn add(&mut self, Size(role, prompt, reply): Size, calls: f64, frozen: f64, text: f64) {
        let (scenario, calls) = (self.scenario, calls * self.scenario.tries);
        let input = (frozen + text + prompt).min(PROMPT_SHARE * (self.window)(role));
        if calls > 0.0 {
            let sum = self.sums.entry(role).or_default();
            sum.calls += calls;
            sum.input += calls * input;
            sum.cached += calls * frozen.min(input) * scenario.cache_hits;
            sum.output += calls * reply * scenario.replies;
        }
    }
}
