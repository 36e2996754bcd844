use super::*;
use crate::book::layout;
use crate::planner::ReplyStatus;
use crate::testing::{Dice, passage, submit};

#[test]
fn an_edit_made_while_a_call_is_out_survives() {
    let (script, project) = short_story();
    let task = reach(&script, &project, "chapter-01/critique/1");
    let mine = text(&project, &layout::draft(1)) + "\nShe kept the ticket.\n";
    write_by_hand(&project, &layout::draft(1), &mine);
    assert!(matches!(
        submit(&project, &task, &script.reply(&task)),
        ReplyStatus::Stale { .. }
    ));
    assert_eq!(text(&project, &layout::draft(1)), mine);
    assert!(
        next_task(&project)
            .prompt
            .unwrap()
            .contains("She kept the ticket.")
    );
}

#[test]
fn an_edit_to_a_finished_book_reopens_only_what_depends_on_it() {
    let (script, project) = short_story();
    script.finish(&project);
    let others = || [1, 3].map(|chapter| text(&project, &layout::draft(chapter)));
    let before = others();
    write_by_hand(
        &project,
        &layout::draft(2),
        &(text(&project, &layout::draft(2)) + "\nShe kept it.\n"),
    );
    let names = calls(&script, &project);
    let names: Vec<&String> = names
        .iter()
        .filter(|name| !name.starts_with("qa"))
        .collect();
    assert!(
        matches!(names[..], [a, b] if a.starts_with("chapter-02/evaluate") && b.starts_with("chapter-02/archive")),
        "{names:?}"
    );
    assert_eq!(others(), before);
    assert_done(&project);
}

#[test]
fn a_private_note_or_a_windows_checkout_reopens_nothing() {
    let (script, project) = short_story();
    script.finish(&project);
    let draft = text(&project, &layout::draft(2)).replacen('.', ".<!-- check this -->", 1);
    write_by_hand(
        &project,
        &layout::draft(2),
        &format!("\u{FEFF}{}", draft.replace('\n', "\r\n")),
    );
    assert_eq!(calls(&script, &project), [""; 0]);
    assert_done(&project);
}

#[test]
fn plans_and_prose_written_by_hand_count() {
    let (script, project) = short_story();
    reach(&script, &project, "chapter-01/scenes");
    let scenes = "## Scene 1: The slip\n\nShe asks.\n\n## Scene 2: The bank\n\nShe begs.\n";
    write_by_hand(&project, &layout::chapter_file(1, layout::SCENES), scenes);
    let first = passage(&mut Dice::from("mine"), 400) + " <!-- my secret -->";
    write_by_hand(&project, &layout::draft(1), &first);
    let mut names = Vec::new();
    script.until(&project, |task| {
        assert!(
            !task.prompt.as_ref().unwrap().contains("my secret"),
            "{}",
            task.id
        );
        names.push(crate::task::receipts::name_of(&task.id).to_owned());
        false
    });
    assert_eq!(names[..2], ["chapter-01/beats", "chapter-01/scene/2"]);
    assert!(text(&project, &layout::draft(1)).contains("<!-- my secret -->"));
    assert_done(&project);
}

#[test]
fn a_book_may_override_a_prompt() {
    let (script, project) = short_story();
    reach(&script, &project, "chapter-01/scene/1");
    write_by_hand(
        &project,
        "prompts/scene.md",
        "Write scene {{ scene }} as a sonnet.",
    );
    assert!(
        next_task(&project)
            .prompt
            .unwrap()
            .contains("Write scene 1 as a sonnet.")
    );
    write_by_hand(&project, "prompts/scene.md", "{% if %}");
    assert!(
        project
            .read(planner::next)
            .unwrap_err()
            .located()
            .starts_with("working/prompts/scene.md:1")
    );
}

#[test]
fn a_job_settled_by_a_person_gives_way_to_the_books_own() {
    let (script, project) = short_story();
    script.finish(&project);
    let mine = text(&project, &layout::draft(1)) + "\nShe kept it.\n";
    write_by_hand(&project, &layout::draft(1), &mine);
    let gate = Job::Gate(crate::task::GateJob {
        chapter: Some(1),
        ..Default::default()
    });
    let settle = |book: &mut crate::book::Book| {
        crate::task::open(book, gate, None)?;
        crate::stages::gate::tasks::accept(book, 1, "It is mine.")
    };
    project.must_change(settle);
    script.finish(&project);
    assert_done(&project);
}

#[test]
fn a_prologue_takes_no_number_from_the_chapters_after_it() {
    let (script, project) = short_story();
    reach(&script, &project, "chapter-01/scenes");
    (project.change(|book| crate::chapters::retitle(book, 1, "Prologue: Ash"))).unwrap();
    reach(&script, &project, "chapter-03/critique/1");
    for (chapter, heading) in (1..).zip(["# Prologue: Ash", "# Chapter 1:", "# Chapter 2:"]) {
        let draft = text(&project, &layout::draft(chapter));
        assert!(draft.starts_with(heading), "{draft:.40}");
    }
}

#[test]
fn a_plan_spoiled_after_its_phase_is_a_decision_with_a_way_back() {
    let (script, project) = short_story();
    script.finish(&project);
    let treatment = text(&project, layout::TREATMENT);
    write_by_hand(&project, layout::TREATMENT, "# Treatment\n");
    let decisions = script.finish(&project).decisions;
    assert_eq!(
        decisions[0].commands[0],
        "novel history restore working/treatment.md 1"
    );
    assert_eq!(unmet(&project, false), [""; 0]);
    write_by_hand(&project, layout::TREATMENT, &treatment);
    script.finish(&project);
    assert_done(&project);
}

#[test]
fn a_repair_that_a_lock_forbids_names_the_lock_and_binds_an_ungated_run_too() {
    let (script, project) = short_story();
    reach(&script, &project, "qa-");
    let lock = |locked| project.change(|book| crate::chapters::set_locked(book, 1, locked));
    lock(true).unwrap();
    let harsh = script.spiteful();
    let commands = harsh.finish(&project).decisions.remove(0).commands;
    assert!(
        commands
            .iter()
            .any(|command| *command == "novel chapter unlock 1")
    );
    let verdict = project.must_read(|book| done(book, false));
    let mut blockers = verdict.unmet().filter(|(_, u)| u.reason.starts_with("QA"));
    assert_eq!(blockers.next().unwrap().1.command, "novel next");

    let ungated = BookOptions {
        no_gate: true,
        ..BookOptions::default()
    };
    open(&project, ungated, 100_000);
    let decision = harsh.finish(&project).decisions.remove(0);
    assert_eq!(decision.kind, crate::task::DecisionKind::Qa);

    open(&project, BookOptions::default(), 100_000);
    lock(false).unwrap();
    reach(&harsh, &project, "chapter-01/qa-repair/1");
}

#[test]
fn a_chapter_missing_from_the_list_is_asked_about_before_the_rest_are_padded() {
    let (script, project) = short_story();
    script.finish(&project);
    let last = text(&project, &layout::draft(3));
    (project.change(|book| crate::chapters::remove(book, 3))).unwrap();
    write_by_hand(&project, &layout::draft(3), &last);
    assert_eq!(calls(&script, &project), [""; 0]);
    let commands = &script.finish(&project).decisions[0].commands;
    assert_eq!(commands[0], "novel chapter add TITLE");
}

#[test]
fn a_prompt_of_the_authors_own_changes_the_id_of_its_task() {
    let (_, project) = short_story();
    let id_with = |name: &str, template: &str| {
        let path = format!("prompts/{name}.md");
        project.must_change(|book| book.write(&path, template));
        next_task(&project).id
    };
    let built_in = next_task(&project).id;
    assert_eq!(id_with("scene", "Write it in verse."), built_in);
    let first = id_with("premise", "Make it a comedy.");
    assert_ne!(first, built_in);
    assert_ne!(id_with("premise", "Make it a tragedy."), first);
}

#[test]
fn beats_written_before_the_scene_plan_are_followed_and_kept() {
    let (script, project) = short_story();
    reach(&script, &project, "chapter-01/scenes");
    let path = layout::chapter_file(1, layout::BEATS);
    let mine = "## Scene 1\n- She oils the winch.\n\n## Scene 2\n- He cuts the rope.\n";
    write_by_hand(&project, &path, mine);
    let task = next_task(&project);
    assert!(task.prompt.as_ref().unwrap().contains("He cuts the rope."));

    let mut plan: serde_json::Value = serde_json::from_str(&script.reply(&task)).unwrap();
    let too_few = submit(&project, &task, &plan.to_string());
    assert!(matches!(too_few, ReplyStatus::Rejected { .. }));
    plan["scenes"] = vec![plan["scenes"][0].clone(); 2].into();
    submit(&project, &task, &plan.to_string());
    let second = reach(&script, &project, "chapter-01/scene/2")
        .prompt
        .unwrap();
    assert!(second.contains("He cuts the rope.") && !second.contains("oils the winch"));
    assert_eq!(text(&project, &path), mine);
    assert_eq!(project.take_notices(), [""; 0]);
}

#[test]
fn a_task_that_replaces_the_authors_text_says_how_to_get_it_back() {
    let (script, project) = short_story();
    let in_chapter = |name| layout::chapter_file(1, name);
    // Each is written just before the task named replaces or removes it.
    for (task, path, mine) in [
        ("treatment", layout::TREATMENT.to_owned(), "She sinks it."),
        ("conflict-map", layout::CONFLICT_MAP.to_owned(), "# Ask Jo"),
        (
            "chapter-01/scene/1",
            in_chapter(layout::CRITIC_NOTES),
            "Slow.",
        ),
        (
            "chapter-01/archive",
            in_chapter("continuity.md"),
            "Her eyes are grey.",
        ),
    ] {
        reach(&script, &project, task);
        write_by_hand(&project, &path, mine);
        let task = next_task(&project);
        submit(&project, &task, &script.reply(&task));
        let restore = format!("`novel history restore working/{path} 1`");
        let notices = project.take_notices();
        assert!(
            matches!(&notices[..], [only] if only.contains(&restore)),
            "{path}: {notices:?}"
        );
        assert!(text(&project, layout::LOG).contains(&restore));
    }
    write_by_hand(&project, layout::FANGIRL_RUNNING, "Keep the flask.");
    reach(&script, &project, "chapter-02/archive");
    assert_eq!(
        project.take_notices(),
        [""; 0],
        "adding to a file loses nothing"
    );
}

#[test]
fn only_sentences_that_the_author_wrote_count_as_theirs() {
    use crate::book::history::Via;
    use crate::book::{Author, Role, saved};

    let (_, project) = short_story();
    let by_task = |path: &str, text: &str| {
        project.must_change(|book| {
            book.begin_task(Author::Model(Role::Editor));
            book.write(path, text)
        });
        project.take_notices()
    };
    by_task("a.md", "Ida ran. Rain fell. Tom sat.");
    saved::save(&project, Some("mid")).unwrap();
    by_task("a.md", "All new.");
    saved::restore(&project, "mid").unwrap();
    assert_eq!(by_task("a.md", "Ida ran. Snow fell. Tom sat."), [""; 0]);

    write_by_hand(&project, "a.md", "Ida ran. Snow fell. Tom sat. Ida swore.");
    project.must_change(|book| {
        book.set_author(Author::Person);
        book.set_via(Via::Rename);
        book.write("a.md", "Eva ran. Snow fell. Tom sat. Eva swore.")
    });
    project.must_change(|book| {
        book.set_author(Author::Person);
        book.move_all(&[("a.md".to_owned(), Some("b.md".to_owned()))])
    });
    assert_eq!(by_task("b.md", "Hail fell. Eva swore."), [""; 0]);
    let notices = by_task("b.md", "Hail fell.");
    assert!(
        notices[0].contains("restore working/b.md 2`"),
        "{notices:?}"
    );
}
