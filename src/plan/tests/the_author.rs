use super::*;
use crate::plan::Verdict;
use crate::project::layout;
use crate::testing::{Dice, passage, submit};

#[test]
fn an_edit_made_while_a_call_is_out_survives() {
    let (script, project) = short_story();
    let task = reach(&script, &project, "chapter-01/critique/1");
    let mine = text(&project, &layout::draft(1)) + "\nShe kept the ticket.\n";
    write_by_hand(&project, &layout::draft(1), &mine);
    assert!(matches!(
        submit(&project, &task, &script.reply(&task)),
        Verdict::Stale { .. }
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
        names.push(plan::receipts::name_of(&task.id).to_owned());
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
            .read(plan::next)
            .unwrap_err()
            .located()
            .starts_with("working/prompts/scene.md:1")
    );
}
