use serde_json::json;

use crate::api::review::{self, Selection, Verdict};
use crate::api::revise;
use crate::book::annotation::Annotator;
use crate::book::state::{Chapter, Phase};
use crate::book::{Book, ChapterMeta, Project, layout, versions};
use crate::error::ErrorKind;
use crate::planner::{self, ReplyStatus};
use crate::task::{self, BookOptions, GateJob, Job, ReviseJob, Task};
use crate::testing::{Asked, Dice, Script, imported, locked, new_book, passage, submit};

const DRAFT: &str = "It rained. Ilse waited.\n\n“You’re late,” she said. Ilse waited.\n\nHe sat. <!-- mine -->\n\nThe well was dry.\n";

fn project(draft: &str, meta: ChapterMeta) -> Project {
    let project = new_book(2_000);
    let fill = |book: &mut Book| {
        book.state_mut().enter(Phase::Drafting);
        book.state_mut()
            .chapters
            .push(Chapter::new(1, "one", "One", 500));
        book.write_draft(1, draft)?;
        book.set_meta(1, meta)
    };
    project.change(fill).unwrap();
    project
}

fn asking(instruction: &str, at: Option<&str>) -> ReviseJob {
    ReviseJob {
        chapter: 1,
        instruction: instruction.into(),
        at: at.map(Into::into),
        ..ReviseJob::default()
    }
}

fn open(project: &Project, job: Job) {
    project.change(|book| task::open(book, job, None)).unwrap();
}

fn ask(project: &Project, job: ReviseJob) -> (ReviseJob, Task) {
    let job = revise::prepare(project, job).unwrap();
    open(project, Job::Revise(job.clone()));
    (job, project.must_read(planner::next).tasks.remove(0))
}

fn reply(versions: &[&[(&str, &str)]]) -> String {
    let edit = |(find, replace): &(&str, &str)| json!({"find": find, "replace": replace});
    let version = |edits: &&[_]| json!({"approach": "Done.", "edits": Vec::from_iter(edits.iter().map(edit))});
    json!({"versions": Vec::from_iter(versions.iter().map(version))}).to_string()
}

fn is_accepted(project: &Project, task: &Task, versions: &[&[(&str, &str)]]) -> bool {
    matches!(
        submit(project, task, &reply(versions)),
        ReplyStatus::Accepted
    )
}

fn source(project: &Project) -> String {
    project.must_read(|book| Ok(book.draft(1)?.source.to_string()))
}

#[test]
fn a_models_chapter_is_changed_at_once_and_can_be_brought_back() {
    let project = project(DRAFT, ChapterMeta::default());
    let (job, task) = ask(&project, asking("Cut the {{ weather }}", None));
    assert!(task.prompt().contains("Cut the {{ weather }}") && !task.prompt().contains("mine -->"));
    assert_eq!(
        ask(&project, job.clone()).1.id,
        task.id,
        "asking again resumes"
    );
    assert!(!is_accepted(
        &project,
        &task,
        &[&[("It rained.", ""), ("camel", "")]]
    ));
    assert!(is_accepted(&project, &task, &[&[("It rained.", "")]]));
    assert_eq!(source(&project), DRAFT.replace("It rained. ", ""));
    assert!(matches!(project.must_read(planner::next).job, Job::Book(_)));

    let undo = revise::result(&project, &job).unwrap().undo.unwrap();
    assert_eq!(undo, "novel history restore 1 1");
    versions::restore(&project, "1", 1).unwrap();
    assert_eq!(source(&project), DRAFT);
}

#[test]
fn only_the_quoted_passage_changes_and_the_authors_words_wait() {
    let project = project(DRAFT, imported());
    let (job, task) = ask(&project, asking("Angrier", Some("\"You're late,\"")));
    assert!(!is_accepted(
        &project,
        &task,
        &[&[("He sat.", "He stood.")]]
    ));
    let edits = [
        ("Ilse waited.", "Ilse didn't wait."),
        ("she said", "she spat"),
    ];
    assert!(is_accepted(&project, &task, &[&edits]));
    assert_eq!(source(&project), DRAFT);
    assert_eq!(revise::result(&project, &job).unwrap().suggestions.len(), 2);

    review::decide(&project, Verdict::Accept, &Selection::All(None)).unwrap();
    let expected = DRAFT.replace("said. Ilse waited", "spat. Ilse didn’t wait");
    assert_eq!(source(&project), expected);
}

#[test]
fn accepting_one_alternative_drops_the_others() {
    let project = project(DRAFT, ChapterMeta::default());
    let options = Some(2);
    let (job, task) = ask(
        &project,
        ReviseJob {
            options,
            ..asking("Wetter", None)
        },
    );
    let light = [("It rained.", "It poured.")];
    let bold = [("He sat.", "He swam."), ("was dry", "was full")];
    assert!(!is_accepted(&project, &task, &[&light]));
    assert!(!is_accepted(&project, &task, &[&light, &light]));
    assert!(is_accepted(&project, &task, &[&light, &bold]));

    let offered = revise::result(&project, &job).unwrap().suggestions;
    let ids = Vec::from_iter(offered.into_iter().map(|it| it.id));
    let accept = |selection| review::decide(&project, Verdict::Accept, &selection);
    assert_eq!(accept(Selection::All(Some(1))).unwrap().waiting, 2);
    assert!(accept(Selection::Ids(&ids)).is_err());
    assert_eq!(source(&project), DRAFT);
    let page = project.must_read(|book| crate::report::render(book, &Default::default()));
    assert!(page.contains(&ids[0]) && page.contains("<ins>poured. </ins>Ilse"));

    let reviewed = accept(Selection::Ids(&ids[1..])).unwrap();
    assert_eq!((&reviewed.dropped[..], reviewed.waiting), (&ids[..1], 0));
    assert_eq!(
        source(&project),
        DRAFT.replace("sat", "swam").replace("dry", "full")
    );
}

#[test]
fn a_request_that_cannot_be_met_is_refused() {
    let refusal = |draft, meta, job| revise::prepare(&project(draft, meta), job).unwrap_err();
    let cases = [
        (asking(" \n", None), "is empty"),
        (asking(&"long ".repeat(900), None), "longer than 4,000"),
        (
            ReviseJob {
                chapter: 2,
                ..asking("Cut", None)
            },
            "no chapter 2",
        ),
        (asking("Cut", Some("camel")), "not in the chapter"),
        (asking("Cut", Some("")), "not in the chapter"),
        (asking("Cut", Some("Ilse waited")), "2 times"),
        (
            asking("Cut", Some("He sat ... It rained")),
            "not in the rest",
        ),
    ];
    for (job, expected) in cases {
        let error = refusal(DRAFT, imported(), job).to_string();
        assert!(error.contains(expected), "{error}");
    }
    for (draft, meta) in [(DRAFT, locked()), ("", imported())] {
        assert_eq!(
            refusal(draft, meta, asking("Cut", None)).kind(),
            ErrorKind::Refused
        );
    }
    let span = super::passage::quoted(DRAFT, "late … He sat").unwrap();
    assert!(DRAFT[span.clone()].starts_with("“You’re") && DRAFT[span].ends_with("-->"));
}

#[test]
fn a_request_is_dropped_when_its_passage_goes() {
    let project = project(DRAFT, imported());
    let (job, _) = ask(&project, asking("Cut", Some("He sat")));
    project
        .change(|book| book.write(&layout::draft(1), "All new.\n"))
        .unwrap();
    let task = project.must_read(planner::next).tasks.remove(0);
    submit(&project, &task, "");
    assert!(
        revise::result(&project, &job)
            .unwrap()
            .explanation
            .contains("was dropped")
    );
}

#[test]
fn readers_fixes_become_suggestions_once_and_change_no_prose() {
    let draft = passage(&mut Dice::from("suggest"), 300);
    let gate = GateJob {
        chapter: Some(1),
        evaluate_only: true,
        suggest: true,
        ..GateJob::default()
    };
    let book = BookOptions {
        suggest: true,
        ..BookOptions::default()
    };
    for (job, by) in [
        (Job::Gate(gate), Annotator::Gate),
        (Job::Book(book), Annotator::Critic),
    ] {
        let project = project(&draft, imported());
        open(&project, job.clone());
        let script = Script::never_satisfied();
        if by == Annotator::Gate {
            let task = script.reach(&project, "evaluate");
            let mut reading = crate::testing::gate::evaluation(&Asked::of(&task), &[]);
            reading["issues"] = json!([{"class": "prose", "dimension": "pacing", "problem": "It drags.",
                "quote": reading["dimensions"][0]["quote"], "cause": "", "fix": "", "verify": ""}]);
            submit(&project, &task, &reading.to_string());
        }
        let task = script.reach(&project, "suggest");
        let sentence = Asked::of(&task).sentences("The chapter")[1];
        let patch = json!({"edits": [{"issue": 1, "find": sentence, "replace": "Ilse swore."}]});
        assert!(matches!(
            submit(&project, &task, &patch.to_string()),
            ReplyStatus::Accepted
        ));

        let waiting = review::waiting(&project, None).unwrap();
        assert_eq!((waiting.len(), waiting[0].by), (1, by));
        review::decide(&project, Verdict::Refuse, &Selection::All(None)).unwrap();
        open(&project, job);
        let next = project.must_read(planner::next);
        assert!(next.tasks.iter().all(|task| task.kind != "suggest"));
        assert_eq!(source(&project), draft);
    }
}
