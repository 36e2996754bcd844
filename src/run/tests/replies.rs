//! What becomes of awkward replies, over each wire format.

use std::sync::LazyLock;

use super::*;
use crate::prompt::tokens;
use crate::task::DecisionKind;

/// In the second chapter, so that the book has a language.
pub(super) static AT_SCENE: LazyLock<Files> = LazyLock::new(|| {
    let book = TestBook::at("scene");
    Script::default().until(&book.project(), |task| {
        task.kind == "scene" && task.chapter == Some(2)
    });
    book.disk.files()
});
pub(super) static AT_VERDICT: LazyLock<Files> =
    LazyLock::new(|| TestBook::at("evaluate").disk.files());

/// One task at a time against a stub, and a good reply to it.
struct OneTask {
    book: TestBook,
    task: Task,
    good: String,
    wire: Wire,
}

fn on_each_wire(files: &Files) -> [OneTask; 3] {
    Wire::ALL.map(|wire| {
        let book = TestBook::holding(files).pausing_after(1);
        let task = book.next();
        OneTask {
            good: Script::default().reply(&task).trim().to_owned(),
            book,
            task,
            wire,
        }
    })
}

impl OneTask {
    fn serve(&self, responses: impl IntoIterator<Item = Response>) -> (Stub, Models) {
        let stub = Stub::start(responses);
        let models = served_by(&stub, self.wire.spec_and_variable());
        (stub, models)
    }

    /// Runs one task, and returns the stub that answered it.
    fn run_with(&self, replies: &[(&str, End)]) -> Stub {
        let (stub, models) =
            self.serve(replies.iter().map(|(text, end)| self.wire.says(text, *end)));
        self.book.run(&models).unwrap();
        stub
    }

    /// The book that the good reply makes.
    fn expected_book(&self, files: &Files) -> Files {
        let book = TestBook::holding(files);
        crate::testing::submit(&book.project(), &self.task, &self.good);
        book.visible_files()
    }

    #[track_caller]
    fn assert_sent_back(&self, files: &Files, problem: &str) {
        let again = self.book.next();
        assert_eq!((&again.id, again.attempt), (&self.task.id, 1));
        assert!(
            again.prompt.as_ref().unwrap().contains(problem),
            "{problem}"
        );
        assert_same(
            &self.book.visible_files(),
            &TestBook::holding(files).visible_files(),
        );
    }
}

#[test]
fn a_scene_that_is_cut_off_is_continued_and_saved_whole() {
    for end in [End::AtCap, End::Never] {
        for case in on_each_wire(&AT_SCENE) {
            let head = case.good[..case.good.floor_char_boundary(300)].trim_end();
            let rest = format!(
                "{}{}",
                crate::run::continuation::last_words(head),
                &case.good[head.len()..]
            );
            let stub = case.run_with(&[(head, end), (&rest, End::Normal)]);
            assert!(
                stub.received()[1]
                    .body
                    .to_string()
                    .contains("Your reply so far")
            );
            assert_same(&case.book.visible_files(), &case.expected_book(&AT_SCENE));
            assert_eq!(case.book.spent().calls, 2);
        }
    }
}

#[test]
fn a_reply_that_never_reaches_its_end_is_not_saved_however_whole_it_looks() {
    for case in on_each_wire(&AT_SCENE) {
        assert_eq!(
            case.run_with(&[(&case.good, End::AtCap)]).received().len(),
            4
        );
        case.assert_sent_back(&AT_SCENE, "cut off");
    }
    for case in on_each_wire(&AT_SCENE) {
        case.run_with(&[(&case.good, End::AtCap), ("", End::Normal)]);
        case.assert_sent_back(&AT_SCENE, "cut off");
    }
    for case in on_each_wire(&AT_VERDICT) {
        assert_eq!(
            case.run_with(&[(&case.good, End::AtCap)]).received().len(),
            3
        );
        case.assert_sent_back(&AT_VERDICT, "cut off");
    }
}

#[test]
fn a_continuation_fits_a_small_window_and_resumes_after_a_failure() {
    const WINDOW: u64 = 8_000;
    let book = TestBook::holding(&AT_SCENE).pausing_after(1);
    let requests = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&requests);
    let long: String = (0..700)
        .map(|n| format!("She counted gull number {n} on the rail. "))
        .collect();
    let provider = FnProvider(move |request: &Request| {
        let mut log = log.lock().unwrap();
        log.push(request.clone());
        match log.len() {
            1 => Ok(Reply {
                ending: Ending::Truncated,
                ..Reply::complete(format!("{long}Then"))
            }),
            2 => Err(Fault::NoCredit.because("no credit")),
            _ => Ok(Reply::complete("she stopped.")),
        }
    });
    let models = everyone(Model {
        window: WINDOW,
        ..Model::new("small", provider)
    });
    assert_eq!(book.run(&models).unwrap_err().kind(), ErrorKind::NoCredit);
    book.pause(&models);
    assert!(book.holds(".novel/", "699 on the rail. Then she stopped."));
    for request in requests.lock().unwrap().iter() {
        assert!(tokens(&request.prompt()) as u64 + request.max_output_tokens <= WINDOW);
        assert!(request.max_output_tokens > 500);
    }
}

#[test]
fn reasoning_and_chat_around_a_scene_are_not_saved() {
    for (before, after) in [
        ("<think>Open on the quay.</think>\n", ""),
        ("Open on the quay.</think>\n", ""),
        (
            "Sure! Here is the scene:\n\n",
            "\n\nLet me know if you want changes.\n\n(Word count: 412)",
        ),
    ] {
        for case in on_each_wire(&AT_SCENE) {
            case.run_with(&[(&format!("{before}{}{after}", case.good), End::Normal)]);
            assert_same(&case.book.visible_files(), &case.expected_book(&AT_SCENE));
        }
    }
}

#[test]
fn what_is_no_scene_is_asked_for_again_and_never_continued() {
    let looping = "The tide came in over the flats again.\n\n".repeat(60);
    let foreign = (0..60)
        .map(|n| format!("Паром отошёл от пристани номер {n}. "))
        .collect::<String>();
    for (text, end, problem) in [
        ("<think>Open on the quay.", End::Normal, "reasoning"),
        ("", End::Normal, "empty"),
        ("# Chapter 1", End::Normal, "no prose"),
        (&looping, End::AtCap, "repeated itself"),
        (&foreign, End::Normal, "Cyrillic"),
    ] {
        for case in on_each_wire(&AT_SCENE) {
            assert_eq!(case.run_with(&[(text, end)]).received().len(), 1);
            case.assert_sent_back(&AT_SCENE, problem);
        }
    }
}

#[test]
fn a_verdict_is_found_among_chat_and_asked_again_when_its_stream_breaks() {
    for case in on_each_wire(&AT_VERDICT) {
        let chatty = format!(
            "My settings are {{\"mode\": 1}}. The verdict:\n```json\n{}\n```",
            case.good
        );
        case.run_with(&[("{\"sco", End::Never), (&chatty, End::Normal)]);
        assert_same(&case.book.visible_files(), &case.expected_book(&AT_VERDICT));
        assert_ne!(case.book.next().id, case.task.id);
    }
}

#[test]
fn a_verdict_that_lacks_a_field_costs_only_another_verdict() {
    for case in on_each_wire(&AT_VERDICT) {
        let mut verdict: serde_json::Value = serde_json::from_str(&case.good).unwrap();
        let field = case.task.schema.as_ref().unwrap()["required"][0]
            .as_str()
            .unwrap();
        verdict.as_object_mut().unwrap().remove(field);
        case.run_with(&[(&verdict.to_string(), End::Normal)]);
        case.assert_sent_back(&AT_VERDICT, field);
    }
}

#[test]
fn junk_gets_three_tries_across_restarts_and_fresh_ones_after_a_retry() {
    for case in on_each_wire(&AT_SCENE) {
        let (stub, models) = case.serve([case.wire.says("{}", End::Normal)]);
        let [.., last] = [(); 5].map(|()| case.book.run(&models).unwrap());
        assert_eq!(last.decisions[0].kind, DecisionKind::Retry);
        assert_eq!(stub.received().len(), 3);

        case.book
            .project()
            .must_change(|book| planner::decisions::retry(book, &case.task.id));
        case.run_with(&[(&case.good, End::Normal)]);
        assert_same(&case.book.visible_files(), &case.expected_book(&AT_SCENE));
    }
}

#[test]
fn each_failure_has_its_own_kind_and_hint_and_saves_nothing() {
    let mut hints = BTreeMap::new();
    for case in on_each_wire(&AT_SCENE) {
        let wire = case.wire;
        let failing = |status, message| Response::new(status, wire.error("error", message));
        let mut cases = vec![
            (failing(401, "Who?"), ErrorKind::ProviderAuth),
            (failing(402, "Pay."), ErrorKind::NoCredit),
            (failing(429, "Slow."), ErrorKind::RateLimited),
            (failing(503, "Later."), ErrorKind::ProviderUnavailable),
            (
                failing(400, "Over the context length."),
                ErrorKind::ContextOverflow,
            ),
            (
                wire.says("<think>Open on", End::AtCap),
                ErrorKind::Truncated,
            ),
        ];
        let stopped = |reason| {
            let mut response = wire.says(&case.good, End::Never);
            response
                .body
                .extend(wire.ending(reason).iter().map(|event| wire.frame(event)));
            response
        };
        match wire {
            Wire::Anthropic => cases.push((stopped("refusal"), ErrorKind::ModelRefused)),
            Wire::OpenAi => cases.push((stopped("content_filter"), ErrorKind::ContentFiltered)),
            Wire::Ollama => {}
        }
        for (response, kind) in cases {
            let error = case.book.run(&case.serve([response]).1).unwrap_err();
            assert_eq!(error.kind(), kind);
            assert_eq!(*hints.entry(error.hint().to_owned()).or_insert(kind), kind);
            assert_eq!(case.book.next().attempt, 0);
        }
        assert_same(
            &case.book.visible_files(),
            &TestBook::holding(&AT_SCENE).visible_files(),
        );
        case.run_with(&[(&case.good, End::Normal)]);
        assert_same(&case.book.visible_files(), &case.expected_book(&AT_SCENE));
    }
}

/// A stream that reasons for 20,000 bytes, says `text`, and ends in an error.
fn failing_midway(wire: Wire, text: &str, message: &str) -> Response {
    let mut response = wire.says(text, End::Never);
    response.body = response.body.replacen("Hmm.", &"Hmm.".repeat(5_000), 1);
    response.body += &wire.frame(&wire.error("error", message));
    response
}

#[test]
fn an_attempt_that_fails_after_the_model_began_is_billed_and_is_no_part_of_the_answer() {
    for case in on_each_wire(&AT_SCENE) {
        let (wire, book) = (case.wire, &case.book);
        let (_, models) = case.serve([
            Response::new(503, "Turned away at the door."),
            failing_midway(wire, "", "Overloaded."),
            failing_midway(wire, "The gulls had", "Your credit balance is too low."),
            wire.says(&case.good, End::Normal),
        ]);
        assert_eq!(book.run(&models).unwrap_err().kind(), ErrorKind::NoCredit);
        let spent = book.spent();
        assert_eq!((spent.calls, spent.estimated_calls), (2, 2), "{wire:?}");
        assert!(spent.usage.input_tokens >= 1_400 && spent.usage.output_tokens >= 10_000);

        book.pause(&models);
        assert_same(&book.visible_files(), &case.expected_book(&AT_SCENE));
        assert_eq!(book.spent().calls, 3);
    }
}

#[test]
fn retries_that_are_billed_pause_at_the_cap() {
    for mut case in on_each_wire(&AT_SCENE) {
        let cap = tokens(case.task.prompt.as_ref().unwrap()) as u64 + 50_000;
        case.book.caps.tokens = Some(cap);
        let (stub, models) = case.serve([failing_midway(case.wire, "", "Overloaded.")]);
        assert!(matches!(
            case.book.pause(&models),
            RunStatus::MaxCost | RunStatus::MaxTokens
        ));
        let spent = case.book.spent();
        assert!(spent.calls > 0);
        assert_eq!(spent.calls, stub.received().len() as u64);
        assert!(spent.usage.total() <= cap, "{spent:?}");
    }
}

#[test]
fn a_crash_in_the_wait_for_a_retry_does_not_hide_what_the_attempt_cost() {
    for mut case in on_each_wire(&AT_SCENE) {
        let disk = case.book.disk.clone();
        case.book.observer.while_asleep = Some(Box::new(move || disk.fail_after(0)));
        let (_, models) = case.serve([failing_midway(case.wire, "", "Overloaded.")]);
        assert_eq!(case.book.run(&models).unwrap_err().kind(), ErrorKind::Io);
        case.book.disk.crash();
        assert_eq!(case.book.spent().calls, 1);
    }
}
