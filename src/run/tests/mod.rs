//! Whole runs over a disk in memory, answered by the scripted model.

mod cost;
mod local_models;
mod output_caps;
mod recovery;
mod replies;
mod schemas;
mod steering;
mod token_counts;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::spend::{self, Tally};
use super::{Caps, Event, Models, Observer, Run, RunReport, RunStatus};
use crate::book::{NewBook, Project, Role};
use crate::error::{ErrorKind, Result};
use crate::planner;
use crate::provider::stub::{Response, Stop as End, Stub, Wire};
use crate::provider::{
    Caller, Ending, Environment, Failure, Fault, Model, Overrides, Provider, ProviderConfig, Reply,
    Request,
};
use crate::storage::{FixedClock, MemDisk};
use crate::task::{BookOptions, Job, Task};
use crate::testing::{Asked, Script};

type Files = BTreeMap<String, Vec<u8>>;

/// A provider made of a closure.
struct FnProvider<F>(F);

impl<F: Fn(&Request) -> Result<Reply, Failure> + Send + Sync> Provider for FnProvider<F> {
    fn complete(&self, request: &Request, _: &dyn Caller) -> Result<Reply, Failure> {
        self.0(request)
    }
}

fn id_of(request: &Request) -> String {
    request.task["id"].as_str().unwrap().to_owned()
}

fn scripted(script: &Script, request: &Request) -> Reply {
    let task = &request.task;
    Reply::complete(script.answer(&Asked {
        id: task["id"].as_str().unwrap(),
        kind: task["kind"].as_str().unwrap(),
        chapter: task["chapter"].as_u64().map(|number| number as u32),
        target_words: task["target_words"].as_u64().map(|words| words as usize),
        prompt: &request.prompt(),
        schema: request.schema.as_ref(),
    }))
}

fn everyone(model: Model) -> Models {
    let model = Arc::new(model);
    Models {
        by_role: Role::all().map(|role| (role, Arc::clone(&model))).collect(),
        ..Models::default()
    }
}

fn answered_by(
    answer: impl Fn(&Request) -> Result<Reply, Failure> + Send + Sync + 'static,
) -> Models {
    let price = Some("2,10".parse().unwrap());
    everyone(Model {
        price,
        ..Model::new("stand-in", FnProvider(answer))
    })
}

/// Every role is given `spec`, which `variable` points at a stub.
fn served_by(stub: &Stub, (spec, variable): (&str, &str)) -> Models {
    let config = ProviderConfig::load(Environment::of(&[(variable, &stub.url)])).unwrap();
    let overrides = Overrides {
        window: Some(100_000),
        price: None,
    };
    everyone(
        config
            .model(&spec.parse().unwrap(), overrides)
            .unwrap()
            .unwrap(),
    )
}

/// The scripted model, and every request that it is sent.
fn logged(script: Script) -> (Models, Arc<Mutex<Vec<Request>>>) {
    let requests = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&requests);
    let models = answered_by(move |request| {
        log.lock().unwrap().push(request.clone());
        Ok(scripted(&script, request))
    });
    (models, requests)
}

struct NoRetries;

impl Caller for NoRetries {
    fn wants_to_stop(&self) -> bool {
        false
    }

    fn back_off(&self, cause: &Failure, _: Duration) {
        panic!("the server failed: {}", cause.message);
    }
}

#[derive(Default)]
struct TestObserver {
    stop: Arc<AtomicBool>,
    while_asleep: Option<Box<dyn Fn() + Send + Sync>>,
}

impl Observer for TestObserver {
    fn notice(&self, _: Event) {}

    fn wants_to_stop(&self) -> bool {
        self.stop.load(Relaxed)
    }

    fn sleep(&self, _: Duration) {
        self.while_asleep.iter().for_each(|happen| happen());
    }
}

struct TestBook {
    disk: MemDisk,
    observer: TestObserver,
    caps: Caps,
    max_tasks: Option<usize>,
    jobs: usize,
}

impl TestBook {
    fn new(target_words: usize) -> Self {
        let book = Self::holding(&Files::new());
        let premise = Some("A ferry pilot hides a debt from her crew.".to_owned());
        let new = NewBook {
            premise,
            ..NewBook::new("Slack Water", target_words)
        };
        book.project().create(new, |_| Ok(())).unwrap();
        book
    }

    fn holding(files: &Files) -> Self {
        let disk = MemDisk::new();
        files.iter().for_each(|(path, bytes)| disk.put(path, bytes));
        Self {
            disk,
            observer: TestObserver::default(),
            caps: Caps::default(),
            max_tasks: None,
            jobs: 1,
        }
    }

    /// A short book whose next task is its first of this kind.
    fn at(kind: &str) -> Self {
        let book = Self::new(2_400);
        Script::default().until(&book.project(), |task| task.kind == kind);
        book
    }

    fn pausing_after(mut self, tasks: usize) -> Self {
        self.max_tasks = Some(tasks);
        self
    }

    /// Remembers nothing of the last, like a new process.
    fn project(&self) -> Project {
        Project::with(self.disk.clone(), FixedClock)
    }

    fn run(&self, models: &Models) -> Result<RunReport> {
        self.drive(models, Job::Book(BookOptions::default()))
    }

    fn drive(&self, models: &Models, job: Job) -> Result<RunReport> {
        let run = Run {
            project: &self.project(),
            models,
            caps: self.caps,
            max_tasks: self.max_tasks,
            jobs: self.jobs,
            observer: &self.observer,
        };
        run.drive(job)
    }

    #[track_caller]
    fn finish(&self, models: &Models) {
        let report = self.run(models).unwrap();
        assert_eq!(report.status, RunStatus::Finished, "{report:?}");
    }

    #[track_caller]
    fn pause(&self, models: &Models) -> RunStatus {
        let report = self.run(models).unwrap();
        assert!(report.task.is_some(), "{report:?}");
        report.status
    }

    fn next(&self) -> Task {
        self.project().must_read(planner::next).tasks.remove(0)
    }

    fn spent(&self) -> Tally {
        self.project().must_read(spend::of).total
    }

    fn files(&self, wanted: impl Fn(&str) -> bool) -> Files {
        self.disk
            .files()
            .into_iter()
            .filter(|(path, _)| wanted(path))
            .collect()
    }

    /// What an author would call the book.
    fn visible_files(&self) -> Files {
        self.files(|path| !path.starts_with(".novel/") && path != "log.md")
    }

    fn holds(&self, folder: &str, text: &str) -> bool {
        let files = self.files(|path| path.starts_with(folder));
        files
            .values()
            .any(|bytes| String::from_utf8_lossy(bytes).contains(text))
    }
}

#[track_caller]
fn assert_same(ours: &Files, theirs: &Files) {
    let differing = ours
        .keys()
        .chain(theirs.keys())
        .find(|path| ours.get(*path) != theirs.get(*path));
    assert_eq!(differing, None);
}
