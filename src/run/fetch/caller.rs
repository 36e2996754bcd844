//! One call to a provider, with its progress passed on to the run's observer.

use std::time::Duration;

use crate::provider::{Caller, Failure, Model, Reply, Request};
use crate::run::{Event, Observer};
use crate::task::Task;

pub struct TaskCaller<'a> {
    pub task: &'a Task,
    pub observer: &'a dyn Observer,
    /// Does the work of [`Caller::charge`].
    pub on_charge: &'a (dyn Fn(Reply) -> bool + Sync),
}

impl TaskCaller<'_> {
    pub fn send(&self, model: &Model, request: &Request) -> Result<Reply, Failure> {
        if self.observer.wants_to_stop() {
            return Err(Failure::interrupted());
        }
        self.observer.notice(Event::Calling(self.task));
        let reply = model.provider.complete(request, self);
        self.observer.notice(Event::Returned(self.task));
        reply
    }
}

impl Caller for TaskCaller<'_> {
    fn wants_to_stop(&self) -> bool {
        self.observer.wants_to_stop()
    }

    fn back_off(&self, cause: &Failure, wait: Duration) {
        self.observer.notice(Event::Waiting(self.task, cause, wait));
        self.observer.sleep(wait);
    }

    fn receiving(&self, bytes: usize) {
        self.observer.notice(Event::Receiving(self.task, bytes));
    }

    fn charge(&self, failed: Reply) -> bool {
        (self.on_charge)(failed)
    }
}
