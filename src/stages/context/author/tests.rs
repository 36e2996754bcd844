use std::collections::BTreeSet;

use super::*;
use crate::book::{Effort, NewBook, Project, layout};
use crate::planner::{self, ReplyStatus};
use crate::stages::context::{VOICE_SAMPLES, for_writer};
use crate::storage::{FixedClock, MemDisk};
use crate::testing::{self, Script, book_of, new_book_at};

const SETTINGS: &str = "viewpoint = 'first person, Odile'\ntense = 'present'\n\
    spelling = 'British'\nlimits = 'No harm to animals.'\n";
const SAMPLE: &str = "My aunt kept bees, and grudges, and could tell you the exact weight of \
    honey that each had cost her since the war.";

#[test]
fn every_task_that_plans_writes_or_edits_has_the_settings_and_one_critic_checks_them() {
    let project = new_book_at(Effort::Classic, 500);
    project.must_change(|book| book.write(layout::CONFIG, SETTINGS));
    let mut roles = BTreeSet::new();
    Script::in_chapters(1).spiteful().until(&project, |task| {
        let prompt = task.prompt.as_deref().unwrap();
        let writes = matches!(
            task.role,
            Some(Role::Architect | Role::Writer | Role::Editor)
        );
        for asked in [
            "- Viewpoint: first person, Odile\n",
            "in the present tense",
            "- Spelling: British",
            "- Limit on content: No harm to animals.",
            "holds for the whole book",
        ] {
            let checks = task.kind == "book-critique";
            assert_eq!(
                prompt.contains(asked),
                writes || checks,
                "{}: {asked}",
                task.id
            );
        }
        roles.extend(task.role.filter(|_| writes));
        task.role == Some(Role::Skeptic)
    });
    assert_eq!(roles.len(), 3);
}

#[test]
fn any_file_in_the_voice_bank_defines_the_voice_and_may_not_be_copied() {
    let project = new_book_at(Effort::Draft, 500);
    project.must_change(|book| {
        book.write(
            "voice-bank/old/bees.rtf",
            format!("{{\\rtf1 {SAMPLE}\\par}}"),
        )?;
        book.write("voice-bank/broken.docx", "not a zip")
    });
    let script = Script::in_chapters(1);
    let voice = script.until(&project, |task| task.id.starts_with("plans/cast"));
    let prompt = voice.tasks[0].prompt.as_deref().unwrap();
    assert!(prompt.contains(SAMPLE) && prompt.contains("as if they wrote it"));

    let scene = script.reach(&project, "scene");
    assert!(!project.must_read(|book| Ok(book.exists(VOICE_SAMPLES))));
    assert_eq!(
        project.must_read(samples::unreadable),
        ["voice-bank/broken.docx"]
    );
    let prompt = scene.prompt.as_deref().unwrap();
    assert!(prompt.contains(SAMPLE) && prompt.contains("should pass for theirs"));
    let own = script.reply(&scene);
    let lifted = format!("{own}\n\n{}", SAMPLE.replace(',', ";").to_uppercase());
    let ReplyStatus::Rejected { problems, .. } = testing::submit(&project, &scene, &lifted) else {
        panic!("the copy was taken");
    };
    assert!(problems[0].contains("my aunt kept bees"), "{problems:?}");
    let scene = project.must_read(planner::next).tasks.remove(0);
    let echo = format!("{own}\n\nMy aunt kept bees, and grudges.");
    assert!(matches!(
        testing::submit(&project, &scene, &echo),
        ReplyStatus::Accepted
    ));
}

#[test]
fn an_edit_may_quote_a_chapter_that_is_also_the_sample() {
    let mut book = book_of(&["Rain."]);
    book.write("voice-bank/mine.txt", SAMPLE).unwrap();
    assert!(samples::check_not_copied(&book, SAMPLE).is_err());
    book.write_draft(1, SAMPLE).unwrap();
    assert!(samples::check_not_copied(&book, SAMPLE).is_ok());
}

#[test]
fn what_the_author_changed_by_hand_reaches_later_chapters_whether_recorded_or_not() {
    let disk = MemDisk::new();
    let open = || Project::with(disk.clone(), FixedClock);
    let start = |book: &mut Book| {
        book.state_mut().chapters = book_of(&["", ""]).state().chapters.clone();
        book.write_draft(
            1,
            "Mara exclaimed loudly. It rained. Her heart ached. She left.",
        )
    };
    open().create(NewBook::new("T", 900), start).unwrap();
    let prompt = |chapter| {
        open().must_read(|book| {
            let prompt = for_writer(book, chapter, Prompt::new("trim"))?;
            Ok(prompt.pack(book, 100_000, &[])?.text)
        })
    };
    assert!(!prompt(2).contains("by hand"));

    disk.put(
        &layout::draft(1),
        "Mara said. It rained. <!-- private --> She left.",
    );
    let unrecorded = prompt(2);
    let lesson = "- Before: Mara exclaimed loudly.\n  After: Mara said.\n- Cut: Her heart ached.\n";
    assert!(unrecorded.contains(lesson), "{unrecorded}");
    assert!(!unrecorded.contains("private") && !prompt(1).contains("by hand"));
    open().must_change(|book| book.write("log-book.md", "Any write."));
    assert!(open().must_read(crate::book::history::has_hand_edits));
    assert_eq!(prompt(2), unrecorded);

    open().must_change(|book| {
        let (old, new) = ("Mara".to_owned(), "Nell".to_owned());
        crate::book::renames::add(book, crate::book::renames::Rename { old, new })?;
        book.write_draft(1, "Nell said. A model added this.")
    });
    assert!(prompt(2).contains(&lesson.replace("Mara", "Nell")));

    open().must_change(|book| book.write_draft(1, "Nell exclaimed loudly. Her heart ached."));
    assert!(!prompt(2).contains("by hand"));
}
