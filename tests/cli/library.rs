//! The public API, as another crate uses it. Released programs rely on every name here, so a line
//! may be added to this file, but none may be changed to suit the library.

#[expect(dead_code, reason = "its `main` is for `cargo run`")]
#[path = "../../docs/examples/own_provider.rs"]
mod own_provider;

use std::path::Path;

use novel::{
    Caller, ErrorKind, Failure, Format, ImportOptions, NewBook, Project, Provider, Reply, Request,
    Role, RunOptions, RunStatus,
};

use crate::support::Scratch;

struct Answering(fn(&Request) -> Result<Reply, Failure>);

impl Provider for Answering {
    fn complete(&self, request: &Request, caller: &dyn Caller) -> Result<Reply, Failure> {
        assert!(!caller.wants_to_stop() && request.max_output_tokens > 0);
        self.0(request)
    }
}

fn started(scratch: &Scratch) -> Project {
    let project = Project::open(scratch.path("new/book"));
    project.start(NewBook::new("Slack Water", 3_000)).unwrap();
    project
}

#[test]
fn the_example_writes_a_book_that_the_command_finds_finished() {
    let scratch = Scratch::new();
    let demo = Path::new(env!("CARGO_MANIFEST_DIR")).join("references/demo");
    let words = own_provider::write_book(&demo, scratch.root()).unwrap();
    scratch.run("done --strict").expect(0);
    let counted = scratch.run("wordcount").expect(0);
    assert_eq!(counted["cumulative"]["current"], words);
}

#[test]
fn replies_that_are_sent_back_end_in_a_decision() {
    let scratch = Scratch::new();
    let project = started(&scratch);
    let task = project.next().unwrap().tasks.remove(0);
    assert_eq!((task.kind, task.role), ("premise", Some(Role::Architect)));
    assert!(task.schema.is_some() && task.prompt().contains("logline"));

    let submission = project.submit(&task.id, "No.").unwrap();
    assert!(!submission.accepted);
    assert!((submission.next.tasks[0].prompt()).contains(&submission.problems[0]));
    let stale = project.submit("premise@000000", "No.").unwrap_err();
    assert_eq!(stale.kind(), ErrorKind::Stale);

    let unhelpful = Answering(|_| Ok(Reply::complete("No.").with_usage(700, 9)));
    let report = project.run(unhelpful, &RunOptions::default()).unwrap();
    assert_eq!((report.status, report.tasks_run), (RunStatus::Decisions, 2));
    assert_eq!(
        report.decisions[0].commands(),
        [format!("novel retry {}", task.id)]
    );
    let spent = scratch.run("-C new/book status").expect(0)["spend"]["total"].take();
    assert_eq!(
        spent["input_tokens"],
        spent["calls"].as_u64().unwrap() * 700
    );
}

#[test]
fn a_run_keeps_its_limits_and_reports_its_providers_failure() {
    let scratch = Scratch::new();
    let project = started(&scratch);
    let failing = || Answering(|request| Err(Failure::new(format!("no {}", request.task["role"]))));
    let mut options = RunOptions::default();
    options.max_tokens = Some(10);
    let report = project.run(failing(), &options).unwrap();
    assert_eq!(report.status, RunStatus::MaxTokens);
    assert_eq!(report.task.unwrap().kind, "premise");

    let cut_off = Answering(|_| Ok(Reply::truncated("{")));
    let other = Scratch::new();
    let error = started(&other)
        .run(cut_off, &RunOptions::default())
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Truncated);

    let error = project.run(failing(), &RunOptions::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Provider);
    assert!(error.to_string().ends_with("no \"architect\""), "{error}");
}

#[test]
fn a_draft_is_imported_linted_and_exported() {
    let scratch = Scratch::new();
    let draft =
        b"# Chapter 1\n\nThe na\xEFve clerk let out a breath she didn't know she was holding.\n";
    scratch.write("draft.md", draft);
    let project = Project::open(scratch.root());
    let mut options = ImportOptions::default();
    let error = project.import("draft.md", &options).unwrap_err();
    assert_eq!((error.path(), error.line()), (Some("draft.md"), Some(3)));
    assert!(error.hint().contains("--encoding") && !project.exists());

    options.encoding = "windows-1252".parse().unwrap();
    let report = project.import("draft.md", &options).unwrap();
    assert_eq!((report.chapters(), report.words()), (1, 13));
    let lint = project.lint().unwrap();
    let hit = lint.hits.iter().find(|hit| hit.text.contains("breath"));
    assert_eq!(hit.map(|hit| (hit.chapter, hit.line)), Some((1, 3)));
    assert!(!project.done(false).unwrap().holds());

    let exported = project.export(Format::Html, "book.html").unwrap();
    assert_eq!(exported.path, Path::new("book.html"));
    assert!(scratch.read("book.html").contains("naïve"));
}
