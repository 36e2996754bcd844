use super::*;
use crate::book::Book;
use crate::error::Result;
use crate::planner::{chapter, next::Open};
use crate::prompt::tokens;
use crate::task::Progress;

fn lands_in_band(target: usize, chapters: usize, length: f64) {
    let project = new_book(target);
    Script {
        length,
        ..Script::in_chapters(chapters)
    }
    .finish(&project);
    assert_done(&project);
    let (words, planned) =
        project.must_read(|book| Ok((book.words()?, book.state().chapters.len())));
    assert_eq!(planned, chapters);
    assert!(
        (target * 97..=target * 103).contains(&(words * 100)),
        "{words} words"
    );
    println!("writer at {length}: {words} of {target} words");
}

#[test]
fn a_novel_lands_in_band_when_the_writer_runs_short() {
    lands_in_band(80_000, 25, 0.7);
}

#[test]
fn a_novel_lands_in_band_when_the_writer_runs_long() {
    lands_in_band(80_000, 25, 1.3);
}

#[test]
fn a_story_of_one_chapter_lands_in_band() {
    for length in [0.7, 1.0, 1.3] {
        lands_in_band(2_000, 1, length);
    }
}

/// Takes one chapter through its steps. The whole planner would first check every earlier one.
fn write_chapter(book: &mut Book, script: &Script, number: u32) -> Result<()> {
    while let Progress::Work(mut steps) = chapter::progress(book, number, &BookOptions::default())?
    {
        let open = Open::new(book, steps.remove(0))?;
        let author = open.header.role.map_or(Author::Tool, Author::Model);
        let task = open.task(book)?;
        assert!(tokens(task.prompt()) < 8_000, "{}", task.id);
        let Progress::Work(steps) = chapter::progress(book, number, &BookOptions::default())?
        else {
            unreachable!("the book has not changed");
        };
        book.begin_task(author);
        steps[0].accept(book, &script.reply(&task)).unwrap();
    }
    Ok(())
}

#[test]
fn two_hundred_chapters_fit_a_small_window_and_remember_the_second() {
    let project = new_book(40_000);
    open(&project, BookOptions::default(), 8_000);
    let (mut last_scene, mut parts) = (String::new(), 0);
    let script = Script::in_chapters(200);
    let mut check = |task: &Task| {
        let prompt = task.prompt.as_deref().unwrap();
        assert!(tokens(prompt) < 8_000, "{}", task.id);
        parts += usize::from(task.kind == "read-part");
        if task.id.starts_with("chapter-200/scene/") {
            last_scene = prompt.to_owned();
        }
    };
    script.until(&project, |task| {
        check(task);
        task.chapter == Some(3)
    });
    for number in 3..200 {
        project.must_change(|book| write_chapter(book, &script, number));
    }
    script.until(&project, |task| {
        check(task);
        false
    });
    assert_done(&project);
    assert!(parts > 4, "the readers of the whole book took it in parts");
    let second = project.must_read(|book| crate::stages::continuity::archive(book, 2));
    assert!(
        second
            .facts
            .iter()
            .any(|fact| last_scene.contains(&fact.text)),
        "{last_scene}"
    );
}
