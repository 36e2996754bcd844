//! What becomes of awkward replies, over each wire format.

use std::sync::LazyLock;

use super::*;
use crate::prompt::tokens;
use crate::provider::stub::{Response, Stop as End, Stub, Wire};
use crate::provider::{Catalogue, Environment, Terms};
use crate::task::DecisionKind;

/// In the second chapter, so that the book has a language.
static AT_SCENE: LazyLock<Files> = LazyLock::new(|| {
    let bench = Bench::at("scene");
    Script::default().until(&bench.project(), |task| {
        task.kind == "scene" && task.chapter == Some(2)
    });
    bench.disk.files()
});
static AT_VERDICT: LazyLock<Files> = LazyLock::new(|| Bench::at("evaluate").disk.files());

/// One task at a time against a stub, and the reply that the task deserves.
struct Trial {
    bench: Bench,
    task: Task,
    good: String,
    wire: Wire,
}

fn trials(files: &Files) -> [Trial; 3] {
    Wire::ALL.map(|wire| {
        let bench = Bench {
            max_tasks: Some(1),
            ..Bench::holding(files)
        };
        let task = bench.next();
        Trial {
            good: Script::default().reply(&task).trim().to_owned(),
            bench,
            task,
            wire,
        }
    })
}

impl Trial {
    fn serve(&self, responses: impl IntoIterator<Item = Response>) -> (Stub, Models) {
        let stub = Stub::start(responses);
        let (spec, variable) = self.wire.spec_and_variable();
        let catalogue = Catalogue::load(Environment::of(&[(variable, &stub.url)])).unwrap();
        let terms = Terms {
            window: Some(100_000),
            price: None,
        };
        (
            stub,
            everyone(
                catalogue
                    .model(&spec.parse().unwrap(), terms)
                    .unwrap()
                    .unwrap(),
            ),
        )
    }

    /// Runs one task, and returns the stub that answered it.
    fn hear(&self, replies: &[(&str, End)]) -> Stub {
        let (stub, models) =
            self.serve(replies.iter().map(|(text, end)| self.wire.says(text, *end)));
        self.bench.run(&models).unwrap();
        stub
    }

    /// The book that the good reply makes.
    fn deserved(&self, files: &Files) -> Files {
        let bench = Bench::holding(files);
        crate::testing::submit(&bench.project(), &self.task, &self.good);
        bench.book()
    }

    #[track_caller]
    fn assert_sent_back(&self, files: &Files, problem: &str) {
        let again = self.bench.next();
        assert_eq!((&again.id, again.attempt), (&self.task.id, 1));
        assert!(
            again.prompt.as_ref().unwrap().contains(problem),
            "{problem}"
        );
        assert_same(&self.bench.book(), &Bench::holding(files).book());
    }
}

#[test]
fn a_scene_that_is_cut_off_is_continued_and_saved_whole() {
    for end in [End::AtCap, End::Never] {
        for trial in trials(&AT_SCENE) {
            let head = trial.good[..trial.good.floor_char_boundary(300)].trim_end();
            let rest = format!(
                "{}{}",
                crate::run::continuation::last_words(head),
                &trial.good[head.len()..]
            );
            let stub = trial.hear(&[(head, end), (&rest, End::Normal)]);
            assert!(
                stub.received()[1]
                    .body
                    .to_string()
                    .contains("Your reply so far")
            );
            assert_same(&trial.bench.book(), &trial.deserved(&AT_SCENE));
            assert_eq!(trial.bench.spent().calls, 2);
        }
    }
}

#[test]
fn a_reply_that_never_reaches_its_end_is_not_saved_however_whole_it_looks() {
    for trial in trials(&AT_SCENE) {
        assert_eq!(trial.hear(&[(&trial.good, End::AtCap)]).received().len(), 4);
        trial.assert_sent_back(&AT_SCENE, "cut off");
    }
    for trial in trials(&AT_SCENE) {
        trial.hear(&[(&trial.good, End::AtCap), ("", End::Normal)]);
        trial.assert_sent_back(&AT_SCENE, "cut off");
    }
    for trial in trials(&AT_VERDICT) {
        assert_eq!(trial.hear(&[(&trial.good, End::AtCap)]).received().len(), 1);
        trial.assert_sent_back(&AT_VERDICT, "cut off");
    }
}

#[test]
fn a_continuation_fits_a_small_window_and_resumes_after_a_failure() {
    const WINDOW: u64 = 8_000;
    let bench = Bench {
        max_tasks: Some(1),
        ..Bench::holding(&AT_SCENE)
    };
    let requests = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&requests);
    let long: String = (0..700)
        .map(|n| format!("She counted gull number {n} on the rail. "))
        .collect();
    let provider = Stand(move |request: &Request| {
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
    assert_eq!(bench.run(&models).unwrap_err().kind(), ErrorKind::NoCredit);
    bench.pause(&models);
    assert!(bench.holds(".novel/", "699 on the rail. Then she stopped."));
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
        for trial in trials(&AT_SCENE) {
            trial.hear(&[(&format!("{before}{}{after}", trial.good), End::Normal)]);
            assert_same(&trial.bench.book(), &trial.deserved(&AT_SCENE));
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
        for trial in trials(&AT_SCENE) {
            assert_eq!(trial.hear(&[(text, end)]).received().len(), 1);
            trial.assert_sent_back(&AT_SCENE, problem);
        }
    }
}

#[test]
fn a_verdict_is_found_among_chat_and_asked_again_when_its_stream_breaks() {
    for trial in trials(&AT_VERDICT) {
        let chatty = format!(
            "My settings are {{\"mode\": 1}}. The verdict:\n```json\n{}\n```",
            trial.good
        );
        trial.hear(&[("{\"sco", End::Never), (&chatty, End::Normal)]);
        assert_same(&trial.bench.book(), &trial.deserved(&AT_VERDICT));
        assert_ne!(trial.bench.next().id, trial.task.id);
    }
}

#[test]
fn a_verdict_that_lacks_a_field_costs_only_another_verdict() {
    for trial in trials(&AT_VERDICT) {
        let mut verdict: serde_json::Value = serde_json::from_str(&trial.good).unwrap();
        let field = trial.task.schema.as_ref().unwrap()["required"][0]
            .as_str()
            .unwrap();
        verdict.as_object_mut().unwrap().remove(field);
        trial.hear(&[(&verdict.to_string(), End::Normal)]);
        trial.assert_sent_back(&AT_VERDICT, field);
    }
}

#[test]
fn junk_gets_three_tries_across_restarts_and_fresh_ones_after_a_retry() {
    for trial in trials(&AT_SCENE) {
        let (stub, models) = trial.serve([trial.wire.says("{}", End::Normal)]);
        let stop = (0..5)
            .map(|_| trial.bench.run(&models).unwrap().stop)
            .collect::<Vec<_>>()
            .pop();
        assert!(
            matches!(&stop, Some(Stop::Decisions(open)) if open[0].kind == DecisionKind::Retry),
            "{stop:?}"
        );
        assert_eq!(stub.received().len(), 3);

        trial
            .bench
            .project()
            .change(|book| planner::decisions::retry(book, &trial.task.id))
            .unwrap();
        trial.hear(&[(&trial.good, End::Normal)]);
        assert_same(&trial.bench.book(), &trial.deserved(&AT_SCENE));
    }
}

#[test]
fn each_failure_has_its_own_kind_and_hint_and_saves_nothing() {
    let mut hints = BTreeMap::new();
    for trial in trials(&AT_SCENE) {
        let wire = trial.wire;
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
            let mut response = wire.says(&trial.good, End::Never);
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
            let error = trial.bench.run(&trial.serve([response]).1).unwrap_err();
            assert_eq!(error.kind(), kind);
            assert_eq!(*hints.entry(error.hint().to_owned()).or_insert(kind), kind);
            assert_eq!(trial.bench.next().attempt, 0);
        }
        assert_same(&trial.bench.book(), &Bench::holding(&AT_SCENE).book());
        trial.hear(&[(&trial.good, End::Normal)]);
        assert_same(&trial.bench.book(), &trial.deserved(&AT_SCENE));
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
    for trial in trials(&AT_SCENE) {
        let (wire, bench) = (trial.wire, &trial.bench);
        let (_, models) = trial.serve([
            Response::new(503, "Turned away at the door."),
            failing_midway(wire, "", "Overloaded."),
            failing_midway(wire, "The gulls had", "Your credit balance is too low."),
            wire.says(&trial.good, End::Normal),
        ]);
        assert_eq!(bench.run(&models).unwrap_err().kind(), ErrorKind::NoCredit);
        let spent = bench.spent();
        assert_eq!((spent.calls, spent.estimated_calls), (2, 2), "{wire:?}");
        assert!(spent.usage.input_tokens >= 1_400 && spent.usage.output_tokens >= 10_000);

        bench.pause(&models);
        assert_same(&bench.book(), &trial.deserved(&AT_SCENE));
        assert_eq!(bench.spent().calls, 3);
    }
}

#[test]
fn retries_that_are_billed_stop_at_the_cap() {
    for mut trial in trials(&AT_SCENE) {
        let cap = tokens(trial.task.prompt.as_ref().unwrap()) as u64 + 20_000;
        trial.bench.caps.tokens = Some(cap);
        let (stub, models) = trial.serve([failing_midway(trial.wire, "", "Overloaded.")]);
        let error = trial.bench.run(&models).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::ProviderUnavailable);
        assert!(matches!(trial.bench.pause(&models), Pause::Cap(_)));
        let spent = trial.bench.spent();
        assert_eq!(spent.calls, stub.received().len() as u64);
        assert!(spent.usage.total() <= cap, "{spent:?}");
    }
}

#[test]
fn a_crash_in_the_wait_for_a_retry_does_not_hide_what_the_attempt_cost() {
    for mut trial in trials(&AT_SCENE) {
        let disk = trial.bench.disk.clone();
        trial.bench.observer.while_asleep = Some(Box::new(move || disk.fail_after(0)));
        let (_, models) = trial.serve([failing_midway(trial.wire, "", "Overloaded.")]);
        assert_eq!(trial.bench.run(&models).unwrap_err().kind(), ErrorKind::Io);
        trial.bench.disk.crash();
        assert_eq!(trial.bench.spent().calls, 1);
    }
}
