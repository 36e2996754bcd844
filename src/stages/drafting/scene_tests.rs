//! What the writer is shown and asked for at each effort, and the choice among key scenes.

use crate::book::{Effort, Project, layout};
use crate::planner::ReplyStatus;
use crate::task::Task;
use crate::testing::{Asked, Script, new_book_at, submit};

fn script() -> Script {
    Script::in_chapters(4)
}

fn tasks_at(project: &Project, kind: &str, chapter: u32) -> Vec<Task> {
    let is_wanted = |task: &Task| task.kind == kind && task.chapter == Some(chapter);
    script().until(project, is_wanted).tasks
}

fn text(project: &Project, path: &str) -> String {
    let text = project.must_read(|book| book.text(path));
    text.unwrap().trim().to_owned()
}

#[test]
fn the_judges_choice_becomes_the_opening_and_the_loser_is_kept() {
    let project = new_book_at(Effort::Standard, 2_400);
    let writers = tasks_at(&project, "scene", 1);
    assert_eq!(writers.len(), 2);
    assert_ne!(writers[0].prompt(), writers[1].prompt());
    for task in &writers {
        let status = submit(&project, task, &script().reply(task));
        assert!(matches!(status, ReplyStatus::Accepted), "{status:?}");
    }

    let judge = &tasks_at(&project, "choose", 1)[0];
    assert!(judge.clean_context && !judge.prompt().contains("Your approach"));
    let shown = |letter| Asked::of(judge).material(letter).unwrap();
    let choose = |best| {
        let reply = serde_json::json!({"reason": "It grips.", "best": best});
        submit(&project, judge, &reply.to_string())
    };
    assert!(matches!(choose("B"), ReplyStatus::Accepted));
    let draft = text(&project, &layout::draft(1));
    assert!(draft.contains(shown("Candidate B")) && !draft.contains(shown("Candidate A")));
    let page = |n| layout::chapter_file(1, &format!("candidates/scene-1-{n}.md"));
    let pages = [1, 2].map(|n| text(&project, &page(n)));
    assert!(pages.iter().any(|page| page == shown("Candidate A")));
}

#[test]
fn each_effort_writes_its_own_number_of_candidates() {
    for (effort, expected) in [
        (Effort::Classic, [1, 1, 1, 1]),
        (Effort::Draft, [1, 1, 1, 1]),
        (Effort::Standard, [2, 1, 1, 2]),
        (Effort::Best, [3, 3, 1, 3]),
    ] {
        let project = new_book_at(effort, 1_600);
        let counts = [1, 2, 3, 4].map(|chapter| tasks_at(&project, "scene", chapter).len());
        assert_eq!(counts, expected, "{effort}");
    }
}

#[test]
fn the_writer_reads_the_genre_and_the_whole_of_a_short_story() {
    let project = new_book_at(Effort::Draft, 2_400);
    let comedy = project.change(|book| book.set_config("genre", "farce"));
    comedy.unwrap();
    let writer = &tasks_at(&project, "scene", 3)[0];
    assert!(writer.prompt().contains("Is it funny?"));
    for chapter in [1, 2] {
        let draft = text(&project, &layout::draft(chapter));
        assert!(writer.prompt().contains(&draft));
    }
}

#[test]
fn a_short_chapter_is_written_in_one_task_from_its_entry_in_the_outline() {
    let (project, mut kinds) = (new_book_at(Effort::Draft, 2_400), Vec::new());
    let next = script().until(&project, |task| {
        kinds.push(task.kind);
        task.kind == "scene"
    });
    assert!(!kinds.contains(&"scenes"), "{kinds:?}");
    let writer = &next.tasks[0];
    assert!(writer.prompt().contains("Write chapter 1 of 4"));
    assert!(!writer.prompt().contains("Its beats"));
    assert!(text(&project, &layout::chapter_file(1, layout::SCENES)).contains("**Outcome:**"));
    submit(&project, writer, &script().reply(writer));
    let record = project.read(|book| super::PipelineRecord::of(book, 1));
    assert!(record.unwrap().drafted);
}

#[test]
fn a_copied_plan_that_the_author_has_changed_reaches_the_writer() {
    let project = new_book_at(Effort::Draft, 2_400);
    tasks_at(&project, "scene", 1);
    let plan = "## Scene 1\n\nThe goat gets out.\n\n## Scene 2\n\nIt comes back.\n";
    let path = layout::chapter_file(1, layout::SCENES);
    project.change(|book| book.write(&path, plan)).unwrap();
    let writer = &tasks_at(&project, "scene", 1)[0];
    assert!(writer.prompt().contains("all 2 scenes"));
    assert!(writer.prompt().contains("The goat gets out."));
}

#[test]
fn the_writer_of_a_long_book_is_told_its_secrets() {
    for (chapters, is_told) in [(4, false), (8, true)] {
        let project = new_book_at(Effort::Draft, 2_400);
        let next = Script::in_chapters(chapters).until(&project, |task| task.kind == "scene");
        assert_eq!(next.tasks[0].prompt().contains("secrets and all"), is_told);
    }
}
