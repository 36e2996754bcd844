use serde_json::{Value, json};

use super::*;
use crate::book::Effort;
use crate::book::annotation::Annotator;
use crate::planner::tests::text;
use crate::stages::revision::suggestions;
use crate::testing::{self, Script, book_of, new_book, new_book_at};
use crate::text::Fingerprint;

fn request(old: &str, new: &str) -> Request {
    Request {
        old: old.to_owned(),
        new: new.to_owned(),
        ..Request::default()
    }
}

fn project_of(draft: &str, files: &[(&str, &str)]) -> Project {
    let project = new_book(2_000);
    project.must_change(|book| {
        *book.state_mut() = book_of(&[draft]).state().clone();
        book.write_draft(1, draft)?;
        files
            .iter()
            .try_for_each(|(path, text)| book.write(path, text))
    });
    project
}

#[test]
fn a_finished_book_stays_finished_with_nothing_to_do() {
    let (script, project) = (Script::in_chapters(1), new_book_at(Effort::Classic, 500));
    let scene = script.reach(&project, "scene");
    let prose = script.reply(&scene).replacen(" the ", " Odile Marsh ", 4);
    testing::submit(&project, &scene, &prose);
    script.finish(&project);
    let reasons = || project.must_read(|book| Ok(done(book, true)?.reasons()));
    assert_eq!(reasons(), [""; 0]);

    let renamed = rename(&project, &request("Odile Marsh", "Zoë Ash")).unwrap();
    assert_eq!((renamed.warnings, reasons()), (Vec::new(), Vec::new()));
    let next = project.must_read(planner::next);
    assert!(next.tasks.is_empty() && next.decisions.is_empty());
    assert!(text(&project, layout::COMPILED).contains(" Zoë Ash "));
    assert!(text(&project, layout::CHARACTER_INDEX).contains("[Zoë Ash](zoe-ash.md)"));
    for (path, _) in project.must_read(files) {
        assert!(!text(&project, &path).contains("Odile"), "{path}");
    }
    saved::restore(&project, "before-zoe-ash").unwrap();
    assert!(text(&project, "characters/odile-marsh.md").contains("Odile Marsh"));
    assert_eq!(reasons(), [""; 0]);
}

#[test]
fn doubtful_uses_wait_to_be_chosen_and_quotations_follow_their_chapter() {
    let draft = "Will you come? Then Rose took the oar.\n\nRose petals fell. Rose still slept.\n";
    let record = |name: &str, second: &str| {
        json!({"id": "Rose", "Rose": "rose", "verdict": "ROSE", "about": [name], "text": format!("{name} owes money."),
            "quotes": [format!("{name} took the oar"), "Rose petals fell.", format!("{second} still slept")]})
    };
    let stored = record("Rose", "Rose").to_string();
    let files = [
        (".novel/new.json", &*stored),
        (layout::FRONT_MATTER, "For Rose."),
    ];
    let project = project_of(draft, &files);
    let read = || serde_json::from_str::<Value>(&text(&project, ".novel/new.json")).unwrap();

    let mut asked = request("Rose", "Nell");
    asked.dry_run = true;
    assert_eq!(rename(&project, &asked).unwrap().in_chapters, 1);
    assert_eq!(text(&project, &layout::draft(1)), draft);

    asked.dry_run = false;
    let left = rename(&project, &asked).unwrap().doubtful;
    let lines = Vec::from_iter(left.iter().map(|it| (it.number, it.passage.line)));
    assert_eq!(lines, [(1, 3), (2, 3), (3, 1)]);
    assert_eq!(read(), record("Nell", "Rose"));

    asked.chosen = Chosen::Numbers(vec![4]);
    assert!(rename(&project, &asked).is_err());
    asked.chosen = Chosen::Numbers(vec![2]);
    assert_eq!(rename(&project, &asked).unwrap().doubtful.len(), 2);
    assert!(text(&project, &layout::draft(1)).ends_with("Rose petals fell. Nell still slept.\n"));
    assert_eq!(read(), record("Nell", "Nell"));
    assert_eq!(text(&project, layout::FRONT_MATTER), "For Rose.");
}

#[test]
fn a_part_of_the_name_follows_unless_someone_else_has_it() {
    let cast = [
        ("characters/mara-quill.md", "# Mara Quill\n\nA pilot."),
        ("characters/tom-quill.md", "# Tom Quill\n\nHer brother."),
        (
            layout::CONFIG,
            "viewpoint = 'Mara alone'\nauthor = 'Mara Vale'\n",
        ),
    ];
    let project = project_of("Mara Quill met Quill. Mara left for Leith. M. Quill", &cast);
    for (old, new) in [
        ("Mara", "Tom"),
        ("Mara", "Leith"),
        ("Ida", "Eve"),
        ("Mara", "**"),
    ] {
        assert!(rename(&project, &request(old, new)).is_err(), "{new}");
    }
    let renamed = rename(&project, &request("Mara Quill", "Nell Ash")).unwrap();
    assert_eq!(
        text(&project, &layout::draft(1)),
        "Nell Ash met Quill. Nell left for Leith. N. Ash"
    );
    assert_eq!(renamed.moved[0].to, "working/characters/nell-ash.md");
    assert!(text(&project, "characters/tom-quill.md").contains("Tom Quill"));
    let config = project.must_read(|book| Ok(book.config().clone()));
    assert_eq!(config.viewpoint.unwrap(), "Nell alone");
    assert_eq!(config.author.unwrap(), "Mara Vale");
}

#[test]
fn the_hash_of_a_chapter_without_its_heading_is_carried_into_any_record() {
    let hash = |name| json!([Fingerprint::of_prose(&format!("{name} rowed."))]).to_string();
    let project = project_of(
        "# Ida\n\nIda rowed.\n",
        &[(".novel/any/one.json", &hash("Ida"))],
    );
    rename(&project, &request("ida", "eve")).unwrap();
    assert_eq!(text(&project, ".novel/any/one.json"), hash("Eve"));
}

#[test]
fn a_waiting_suggestion_can_still_be_accepted() {
    let project = project_of("It rained on Ida. Ida rowed slowly. Then Ida slept.\n", &[]);
    let edit = json!({"issue": 1, "find": "Ida rowed slowly.", "replace": "Ida drifted."});
    let edit = serde_json::from_value(edit).unwrap();
    let id =
        project.must_change(|book| suggestions::add(book, 1, Annotator::Editor, &edit, "Pace."));
    rename(&project, &request("Ida", "Evangeline")).unwrap();
    project.must_change(|book| suggestions::accept(book, id.as_ref().unwrap()));
    assert!(text(&project, &layout::draft(1)).contains("Evangeline drifted."));
}
