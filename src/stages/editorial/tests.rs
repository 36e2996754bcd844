use serde_json::{Value, json};

use super::letter::{self, Letter, Status};
use super::manuscript::Manuscript;
use super::pitch::{Kind, Pack};
use super::{annotations, ask};
use crate::book::state::Chapter;
use crate::book::{Book, NewBook, Project, layout};
use crate::planner::{self, ReplyStatus};
use crate::prompt::tokens;
use crate::report::{Spending, render};
use crate::stages::revision::suggestions;
use crate::task::{self, Job, Task, Windows};
use crate::testing::{Asked, Dice, book_of, passage, submit};

const DEBT: &str = "Mara read the figure twice and folded the bill into her boot.";
const LETTER: Job = Job::Letter { question: None };
const PITCH: Job = Job::Pitch { note: None };

/// Chapters of these lengths. The second ends on `DEBT`.
fn book(lengths: &[usize], window: usize) -> Project {
    let project = Project::in_memory();
    let start = |book: &mut Book| {
        for (number, words) in (1..).zip(lengths) {
            let entry = Chapter::new(number, format!("c{number}"), "Tide", *words);
            book.state_mut().chapters.push(entry);
            let prose = passage(&mut Dice::from(&*number.to_string()), *words);
            let end = if number == 2 { DEBT } else { "" };
            let draft = format!("# Chapter {number}\n\n<!-- SECRET -->\n{prose}\n\n{end}\n");
            book.write_draft(number, draft)?;
        }
        task::set_windows(book, Some(Windows::of(window)))
    };
    project.create(NewBook::default(), start).unwrap();
    project
}

fn words(count: usize) -> String {
    passage(&mut Dice::from("copy"), count)
}

fn reply(task: &Task) -> Value {
    let asked = Asked::of(task);
    match task.kind {
        "close-reading" => {
            let titles = task.prompt().split("<material name=\"Chapter ").skip(1);
            let chapters = titles.map(|rest| {
                let title = rest.split('"').next().unwrap();
                let quote = asked.sentences(&format!("Chapter {title}\"")).pop();
                let quote = quote.unwrap_or_default();
                json!({
                    "chapter": title.split(',').next(), "summary": words(90), "assessment": words(60),
                    "notes": [
                        {"kind": "praise", "quote": quote, "comment": "Keep it."},
                        {"kind": "problem", "quote": "Not in any chapter", "comment": "Cut it."},
                    ],
                    "line_edits": [{"find": "read the figure twice", "replace": "read it", "reason": "Once will do."}],
                })
            });
            json!({"chapters": Vec::from_iter(chapters)})
        }
        "digest" if task.id.starts_with("ask") => {
            let has_it = task.prompt().contains("into her boot");
            json!({"notes": if has_it { format!("<q>{DEBT}</q>") } else { String::new() }})
        }
        "digest" => json!({"notes": words(150)}),
        "letter" => json!({
            "opening": "Dear Sam,\nIt is about debt, and <q>the moon was a coin</q> says so.",
            "what_works": "The river. <script>", "answer": "It drags a little.",
            "earlier_problems": [{"number": 1, "status": "solved", "comment": "It lands now."}],
            "problems": [{
                "title": "The debt is hidden", "chapters": [1, 99], "fix": "Let the crew find it.",
                "discussion": "In chapter 1 she <q>folded the bill into her boot,</q> and no more.",
                "marks": [{"quote": "into her boot", "comment": "Stay here."}],
            }],
            "structure_and_pace": "Even.", "characters": "Mara.", "continuity": "Sound.",
            "prose": "Plain.", "plan": ["1. Begin with the bill."], "closing": "Go on.",
        }),
        "ask" => json!({
            "passages": [{"chapter": 1, "quote": DEBT}, {"quote": "She never knew."}],
            "book_says": "yes", "answer": "When the bill comes.",
        }),
        _ => json!({
            "category": "river novel", "logline": words(20), "blurb": words(140),
            "synopsis": words(400), "ending": "She pays.", "query": words(180),
        }),
    }
}

fn open(project: &Project, job: &Job) -> Vec<Task> {
    let ended = project.must_change(|book| {
        task::open(book, job.clone(), None)?;
        Ok(planner::settle(book)?.1)
    });
    ended.map_or_else(|| project.must_read(planner::next).tasks, |_| Vec::new())
}

/// Answers each batch of tasks last first, and returns them all.
fn finish(project: &Project, job: &Job) -> Vec<Task> {
    let mut done = Vec::new();
    loop {
        let tasks = open(project, job);
        for task in tasks.iter().rev() {
            let status = submit(project, task, &reply(task).to_string());
            assert!(
                matches!(status, ReplyStatus::Accepted),
                "{}: {status:?}",
                task.id
            );
            assert!(!task.prompt().contains("SECRET"));
        }
        if tasks.is_empty() {
            return done;
        }
        done.extend(tasks);
    }
}

fn kinds(tasks: &[Task]) -> Vec<&str> {
    tasks.iter().map(|task| task.kind).collect()
}

fn text(project: &Project, path: &str) -> String {
    project
        .must_read(|book| book.text(path))
        .unwrap()
        .to_string()
}

fn append(project: &Project, path: &str, more: &str) {
    let longer = text(project, path) + more;
    project.must_change(|book| book.write(path, longer));
}

#[test]
fn only_the_books_own_words_keep_their_quotation_marks() {
    let book = book_of(&["“Go home,” she said. The tide turned at last.", DEBT]);
    let manuscript = Manuscript::of(&book).unwrap();
    for (prose, checked) in [
        (
            "So <q>the tide turned at last</q>.",
            "So “the tide turned at last” (ch. 1).",
        ),
        (
            "“<q>\"Go home,\" she said.</q>”",
            "“'Go home,' she said” (ch. 1).",
        ),
        (
            "<q>Mara read … her boot</q> (chapter 2)",
            "“Mara read … her boot” (chapter 2)",
        ),
        (
            "<q>her boot … Mara read</q>",
            "her boot … Mara read (not the book’s exact words)",
        ),
        (
            "Try \"she ran\" for \"the tide\".",
            "Try *she ran* for “the tide”.",
        ),
        (
            "<q>The tide turned at last.</q> is flat.",
            "“The tide turned at last” (ch. 1) is flat.",
        ),
        ("## An <q>open tag", "An open tag"),
    ] {
        assert_eq!(manuscript.check(prose).line(), checked);
    }
}

#[test]
fn a_letter_sees_the_text_marks_the_margins_and_changes_no_word() {
    let project = book(&[150, 150, 150], 100_000);
    let before = text(&project, &layout::draft(2));
    let last = text(&project, &layout::draft(3)).replace("Chapter 3", "Epilogue");
    project.must_change(|book| book.write_draft(3, last));
    let question = Some("Does the middle drag?".to_owned());
    let tasks = finish(&project, &Job::Letter { question });
    assert_eq!(kinds(&tasks), ["close-reading", "letter"]);
    for shown in [DEBT, "Keep it.", "Does the middle drag?"] {
        assert!(tasks[1].prompt().contains(shown), "{shown}");
    }
    let page = text(&project, letter::PAGE);
    for expected in [
        "Dear author,\n\nIt is about debt, and the moon was a coin (not the book’s exact words)",
        "“folded the bill into her boot” (ch. 2), and no more.",
        "*Chapters 1–2.*",
        "It drags a little.",
        "your Epilogue is my chapter 3.",
        "\n1. Begin with the bill.",
    ] {
        assert!(page.contains(expected), "{expected}: {page}");
    }
    let notes = project.must_read(|book| annotations(book, 2));
    let comments = Vec::from_iter(notes.iter().map(|note| &note.problem));
    assert_eq!(comments, ["Stay here.", "Keep it."]);
    assert_eq!(
        project
            .must_read(|book| suggestions::waiting(book, 2))
            .len(),
        1
    );
    assert_eq!(text(&project, &layout::draft(2)), before);

    project.must_change(|book| book.write("reviews/final-critic.md", "# Critic\n\nIt **holds**."));
    let report = project.must_read(|book| render(book, &Spending::default()));
    assert!(report.contains("The river. &lt;script&gt;") && report.contains("<strong>holds"));

    project.must_change(|book| book.remove(letter::PAGE));
    assert!(finish(&project, &LETTER).is_empty());
    assert_eq!(text(&project, letter::PAGE), page);
}

#[test]
fn a_second_letter_reads_only_what_changed_and_judges_the_old_problems() {
    let project = book(&[150, 150, 150], 100_000);
    finish(&project, &LETTER);
    append(&project, &layout::draft(3), "\nThe crew found the bill.\n");
    let forecast = project.must_read(|book| letter::forecast(book, None));
    assert_eq!(
        (forecast.chapters_to_read, forecast.calls.len()),
        (vec![3], 2)
    );

    let tasks = finish(&project, &LETTER);
    assert_eq!(tasks[0].summary, "Read chapter 3 closely");
    let prompt = tasks[1].prompt();
    assert!(prompt.contains("Still in chapter 2") && prompt.contains("The crew found the bill."));
    assert!(!prompt.contains("name=\"Chapter 1"));
    let letter = project.must_read(Letter::of).unwrap();
    assert!(letter.earlier[0].status == Some(Status::Solved));
}

#[test]
fn margin_notes_follow_their_words_through_a_merge_and_a_split() {
    let project = book(&[150, 150, 150], 100_000);
    finish(&project, &LETTER);
    let comments = |chapter| {
        let notes = project.must_read(|book| annotations(book, chapter));
        notes
            .into_iter()
            .map(|note| note.problem)
            .collect::<Vec<_>>()
    };
    project.must_change(|book| crate::chapters::merge(book, 1, 2));
    assert_eq!(comments(1), ["Stay here.", "Keep it.", "Keep it."]);
    project.must_change(|book| crate::chapters::split(book, 1, "Mara read the figure", None));
    assert!(comments(2).contains(&"Stay here.".to_owned()));
    assert_eq!(comments(1).len() + comments(2).len(), 3);
    let forecast = project.must_read(|book| letter::forecast(book, None));
    assert_eq!(forecast.chapters_to_read, [1, 2]);
}

#[test]
fn a_long_book_passes_whole_through_a_small_window_in_any_order() {
    let project = book(&[1_500, 200, 200, 1_200, 100], 4_000);
    let tasks = finish(&project, &LETTER);
    assert!(tasks.iter().all(|task| tokens(task.prompt()) < 3_000));
    assert!(kinds(&tasks).contains(&"digest"));
    let readings = tasks.iter().filter(|task| task.kind == "close-reading");
    let read = String::from_iter(readings.map(Task::prompt));
    for chapter in project.must_read(Manuscript::of).chapters {
        let mut lines = chapter.body.text.split_inclusive(['.', '\n']);
        assert!(lines.all(|line| read.contains(line.trim())));
    }

    let tasks = finish(&project, &PITCH);
    assert!(tasks.iter().all(|it| !it.summary.starts_with("Read part")));
}

#[test]
fn an_answer_needs_a_true_passage_and_code_finds_its_chapter() {
    let question = "When does Mara learn of the debt?".to_owned();
    let job = Job::Ask {
        question: question.clone(),
    };
    for window in [100_000, 4_000] {
        let project = book(&[900, 100, 900], window);
        let tasks = finish(&project, &job);
        assert_eq!(tasks.len() == 1, window == 100_000);
        assert!(tasks.last().unwrap().prompt().contains("into her boot"));
        let answer = project.must_read(|book| ask::answer(book, &question));
        let passages = json!(answer.unwrap().passages);
        assert_eq!(passages, json!([{"chapter": 2, "quote": DEBT}]));
    }

    let project = book(&[50], 100_000);
    let task = open(&project, &job).remove(0);
    let mut invented = reply(&task);
    let status = submit(&project, &task, &invented.to_string());
    assert!(matches!(status, ReplyStatus::Rejected { .. }));
    invented["book_says"] = json!("no");
    let status = submit(&project, &task, &invented.to_string());
    assert!(matches!(status, ReplyStatus::Accepted));
}

#[test]
fn an_answer_lists_a_passage_once() {
    let question = "When does Mara learn of the debt?".to_owned();
    let job = Job::Ask {
        question: question.clone(),
    };
    let project = book(&[900, 100, 900], 100_000);
    let task = open(&project, &job).remove(0);
    let mut repeating = reply(&task);
    let cited = [DEBT, "into her boot", DEBT].map(|quote| json!({"chapter": 2, "quote": quote}));
    repeating["passages"] = json!(cited);
    submit(&project, &task, &repeating.to_string());
    let answer = project.must_read(|book| ask::answer(book, &question));
    assert_eq!(answer.unwrap().passages.len(), 2);
}

#[test]
fn a_pitch_keeps_to_its_lengths_and_claims_nothing() {
    for (field, value, problem) in [
        ("logline", words(90), "The logline has"),
        ("query", words(150) + " For fans of Tolstoy.", "fans of"),
        ("blurb", words(150) + " Like *Emma* at sea.", "*Emma*"),
        (
            "ending",
            "Will she pay?".to_owned(),
            "how the story comes out",
        ),
    ] {
        let project = book(&[100], 100_000);
        let task = open(&project, &PITCH).remove(0);
        let mut reply = reply(&task);
        reply[field] = json!(value);
        let status = submit(&project, &task, &reply.to_string());
        assert!(
            matches!(&status, ReplyStatus::Rejected { problems, .. } if problems[0].contains(problem)),
            "{status:?}"
        );
    }
}

#[test]
fn a_new_pitch_is_written_beside_a_file_that_the_author_has_edited() {
    let project = book(&[100], 100_000);
    finish(&project, &PITCH);
    let query = Kind::QueryLetter.usual_path();
    assert!(text(&project, &query).contains("[FILL IN: a sentence or two about you"));
    append(&project, &query, "I keep bees.\n");
    for note in ["Darker.", "Lighter."] {
        let note = Some(note.to_owned());
        assert_eq!(finish(&project, &Job::Pitch { note }).len(), 1);
    }
    assert!(text(&project, &query).ends_with("I keep bees.\n"));
    let documents = project.must_read(Pack::of).documents;
    assert_eq!(
        documents[&Kind::QueryLetter].path,
        "pitch/query-letter-2.md"
    );
    assert_eq!(documents[&Kind::Blurb].path, "pitch/blurb.md");
}
