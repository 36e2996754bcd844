//! Running a job with providers.

use std::sync::Arc;
use std::time::Duration;

use crate::book::{Config, Project, Role};
use crate::error::Result;
use crate::provider::{Model, Provider};
use crate::run::{Caps, Event, Models, Observer, Run, RunReport};
use crate::task::{BookOptions, Job};

/// The limits of a run. By default there are none.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// The model's context window, in tokens. The default is 100,000.
    pub window: Option<u64>,
    /// Pause before any call that could take the book's total of tokens past this.
    pub max_tokens: Option<u64>,
    /// Pause after this many replies.
    pub max_tasks: Option<usize>,
}

impl Project {
    /// Works on the book with `provider` in every role, until it is finished or must stop.
    pub fn run(
        &self,
        provider: impl Provider + 'static,
        options: &RunOptions,
    ) -> Result<RunReport> {
        let mut model = Model::new(std::any::type_name_of_val(&provider), provider);
        model.window = options.window.unwrap_or(model.window);
        let model = Arc::new(model);
        let run = Run {
            project: self,
            models: &Models {
                by_role: Role::all().map(|role| (role, model.clone())).collect(),
                ..Models::default()
            },
            caps: Caps {
                tokens: options.max_tokens,
                cost: None,
            },
            max_tasks: options.max_tasks,
            jobs: 1,
            observer: &Unwatched,
        };
        run.drive(Job::Book(BookOptions::default()))
    }

    /// The book's settings, or the defaults where there is no book yet.
    pub(crate) fn config(&self) -> Result<Config> {
        match self.exists() {
            true => self.read(|book| Ok(book.config().clone())),
            false => Ok(Config::default()),
        }
    }
}

struct Unwatched;

impl Observer for Unwatched {
    fn notice(&self, _: Event) {}

    fn wants_to_stop(&self) -> bool {
        false
    }

    fn sleep(&self, wait: Duration) {
        std::thread::sleep(wait);
    }
}
