//! Every reply schema that the product sends, against each vendor's subset of JSON Schema.

use clap::ValueEnum;
use serde_json::{Value, json};

use super::replies::AT_SCENE;
use super::*;
use crate::book::{Effort, layout};
use crate::stages::comparison::record::{About, Comparison, Side, Text};
use crate::stages::gate::tasks::{calibrate, rewrite};
use crate::task::GateJob;
use crate::testing::{Dice, passage};

/// A spec for each subset, with the variable that points it at a stub.
const VENDORS: [(Wire, &str, &str); 6] = [
    (Wire::Anthropic, "anthropic:stub", "ANTHROPIC_BASE_URL"),
    (Wire::OpenAi, "openai:stub", "OPENAI_BASE_URL"),
    (Wire::OpenAi, "gemini:gemini-stub", "GEMINI_BASE_URL"),
    (
        Wire::OpenAi,
        "openrouter:anthropic/stub",
        "OPENROUTER_BASE_URL",
    ),
    (
        Wire::OpenAi,
        "openrouter:openai/stub",
        "OPENROUTER_BASE_URL",
    ),
    (Wire::Ollama, "ollama:stub", "OLLAMA_HOST"),
];

type Schemas = Arc<Mutex<BTreeMap<String, Request>>>;

/// A model that keeps one request for each distinct schema.
fn collecting(
    schemas: &Schemas,
    window: u64,
    answer: impl Fn(&Request) -> Reply + Send + Sync + 'static,
) -> Models {
    let schemas = Arc::clone(schemas);
    let provider = FnProvider(move |request: &Request| {
        if let Some(schema) = &request.schema {
            schemas
                .lock()
                .unwrap()
                .insert(schema.to_string(), request.clone());
        }
        Ok(answer(request))
    });
    everyone(Model {
        window,
        ..Model::new("collector", provider)
    })
}

/// Finds fault with everything, and the same fault in every chapter.
fn harshly(request: &Request) -> Reply {
    let script = Script::never_satisfied();
    let reply = scripted(&script, request);
    if request.task["kind"] != "evaluate" {
        return reply;
    }
    let mut verdict: Value = serde_json::from_str(&reply.text).unwrap();
    verdict["patterns"] = json!([{ "pattern": 17, "quote": verdict["dimensions"][0]["quote"] }]);
    Reply::complete(verdict.to_string())
}

fn with_script(schemas: &Schemas, window: u64, script: Script) -> Models {
    collecting(schemas, window, move |request| scripted(&script, request))
}

fn text(seed: &str, words: usize) -> String {
    passage(&mut Dice::from(seed), words)
}

fn whole_books(schemas: &Schemas) {
    for effort in Effort::value_variants() {
        let book = TestBook::holding(&Files::new());
        let new = NewBook {
            effort: *effort,
            ..NewBook::new("Slack Water", 1_200)
        };
        book.project().create(new, |_| Ok(())).unwrap();
        // Only a critic who finds a contradiction leads to its recheck.
        let models = collecting(schemas, 100_000, |request| {
            let never_satisfied = request.task["kind"] == "book-critique";
            scripted(
                &Script {
                    never_satisfied,
                    ..Script::default()
                },
                request,
            )
        });
        book.run(&models).unwrap();
    }
}

/// A book that is read in parts and judged against controls, then gated and calibrated.
fn qa_and_the_gate(schemas: &Schemas) {
    let book = TestBook::new(9_000);
    for name in ["one", "two", "three"] {
        let control = format!("# Famous\n\n{}", text(name, 800));
        book.disk.put(&format!("qa/controls/{name}.md"), control);
    }
    let script = Script::in_chapters(3);
    book.run(&with_script(schemas, 12_000, script)).unwrap();

    let (harsh, project) = (collecting(schemas, 100_000, harshly), book.project());
    let gate = |chapter| {
        book.drive(
            &harsh,
            Job::Gate(GateJob {
                chapter,
                ..GateJob::default()
            }),
        )
        .unwrap()
    };
    for chapter in 1..=3 {
        book.disk
            .put(&layout::draft(chapter), text(&chapter.to_string(), 300));
    }
    gate(None);
    project.must_change(|book| rewrite::request(book, 1, "Start on the water."));
    gate(Some(1));
    calibrate::begin(&project, None, Default::default(), false).unwrap();
    book.drive(&harsh, Job::Calibration).unwrap();
}

/// A long outline, a scene plan with no beats, a draft that is far too short, and an outline
/// that is revised.
fn rare_steps(schemas: &Schemas) {
    let models = with_script(schemas, 100_000, Script::in_chapters(40));
    let a_few_tasks = |book: TestBook, count| book.pausing_after(count).pause(&models);
    a_few_tasks(TestBook::new(120_000), 20);
    let mut files = AT_SCENE.clone();
    files.remove(&layout::chapter_file(2, layout::BEATS));
    a_few_tasks(TestBook::holding(&files), 1);
    let book = TestBook::at("critique");
    book.disk.put(&layout::draft(1), text("short", 200));
    a_few_tasks(book, 2);

    let book = TestBook::holding(&Files::new()).pausing_after(8);
    let new = NewBook {
        effort: Effort::Standard,
        ..NewBook::new("Slack Water", 1_200)
    };
    book.project().create(new, |_| Ok(())).unwrap();
    book.pause(&collecting(schemas, 100_000, harshly));
}

/// Two texts, read whole and in parts. Only the first request of each reading is needed.
fn comparisons(schemas: &Schemas) {
    let side = |side, seed| {
        let about = About {
            path: String::new(),
            words: 3_000,
            tokens: None,
        };
        (
            side,
            Text {
                about,
                prose: text(seed, 3_000),
            },
        )
    };
    for window in [100_000, 8_000] {
        let book = TestBook::new(2_400).pausing_after(1);
        let comparison = Comparison {
            texts: [side(Side::A, "a"), side(Side::B, "b")].into(),
            ..Comparison::default()
        };
        let id = book
            .project()
            .must_change(|book| comparison.begin(book, false));
        let models = collecting(schemas, window, |_| Reply::complete(""));
        book.drive(&models, Job::Comparison { id }).unwrap();
    }
}

/// A new kind of job, or a step that none of these reaches, needs a line here.
fn gather() -> Vec<Request> {
    let schemas = Schemas::default();
    for run in [whole_books, qa_and_the_gate, rare_steps, comparisons] {
        run(&schemas);
    }
    let requests = std::mem::take(&mut *schemas.lock().unwrap());
    requests.into_values().collect()
}

#[test]
fn no_vendor_rejects_any_schema() {
    let requests = gather();
    let kinds = Vec::from_iter(requests.iter().map(|request| &request.task["kind"]));
    for rare in
        "sequences beats expand read-part replan systemic-fix qa-first-read qa-notes".split(' ')
    {
        assert!(
            kinds.contains(&&json!(rare)),
            "no {rare} among {}",
            json!(kinds)
        );
    }
    for (wire, spec, variable) in VENDORS {
        let stub = Stub::start([wire.says("{}", End::Normal)]);
        let models = served_by(&stub, (spec, variable));
        for request in &requests {
            let reply = models.by_role[&Role::Judge]
                .provider
                .complete(request, &NoRetries);
            assert_eq!(reply.unwrap().fallbacks, [], "{spec}: {}", request.name);
        }
        assert_eq!(stub.received().len(), requests.len());
    }
}
