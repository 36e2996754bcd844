//! Progress on standard error while models are at work, and the watch for Ctrl-C.
//!
//! Each finished step gets a line. A terminal also gets a live line for each call that is out.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, MultiProgress, ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::page::{Page, Span, Tone, mark, printable};
use crate::planner::ReplyStatus;
use crate::provider::{Caller, Failure, Money};
use crate::run::{Event, Observer};
use crate::storage::locked;
use crate::task::Task;

const TICK: Duration = Duration::from_millis(100);
const LIVE_LINE: &str = "{spinner} {prefix}  {elapsed} {wide_msg}";

pub struct Console {
    stop: Arc<AtomicBool>,
    /// Draws nothing unless standard error is a terminal.
    live: MultiProgress,
    /// The line of each call that has not yet returned, by its task's id.
    calls: Mutex<BTreeMap<String, ProgressBar>>,
}

impl Console {
    pub fn watch<T>(work: impl FnOnce(&Self) -> T) -> T {
        let console = Self {
            stop: Arc::default(),
            live: MultiProgress::new(),
            calls: Mutex::default(),
        };
        // SIGHUP is left alone, so that `nohup` keeps a run alive. Were a handler refused, the
        // signal would end the process, which the book survives.
        for signal in [SIGINT, SIGTERM] {
            let _ = signal_hook::flag::register(signal, Arc::clone(&console.stop));
        }
        work(&console)
    }

    fn calling(&self, task: &Task) {
        let style = ProgressStyle::with_template(LIVE_LINE).expect("the template is valid");
        let line = self.live.add(ProgressBar::new_spinner().with_style(style));
        line.set_prefix(printable(&task.summary).replace('\n', " "));
        line.enable_steady_tick(TICK);
        locked(&self.calls).insert(task.id.clone(), line);
    }

    fn say(&self, sign: Span, text: &str, aside: impl Into<String>) {
        let mut page = Page::default();
        let aside = aside.into();
        let gap = if aside.is_empty() { "" } else { "  " };
        page.spans([sign, format!(" {text}{gap}").into(), Tone::Faint.on(aside)]);
        let _ = (self.live).suspend(|| anstream::stderr().write_all(page.finish().as_bytes()));
    }

    fn waiting(&self, subject: &str, cause: &Failure, wait: Duration) {
        let aside = format!(
            "{}; trying again in {:.0}s",
            cause.message,
            wait.as_secs_f64()
        );
        self.say(Tone::Warn.on("!"), subject, aside);
    }

    fn judged(&self, task: &Task, status: &ReplyStatus, cost: Money) {
        let (sign, aside) = match status {
            ReplyStatus::Accepted | ReplyStatus::Repeated if cost == Money::default() => {
                (mark(true), String::new())
            }
            ReplyStatus::Accepted | ReplyStatus::Repeated => (mark(true), format!("{cost} so far")),
            ReplyStatus::Rejected { problems, .. } => {
                (mark(false), format!("sent back: {}", problems.join(" ")))
            }
            ReplyStatus::Stale { kept } | ReplyStatus::Stuck { kept, .. } => (
                Tone::Warn.on("!"),
                format!("the book changed meanwhile; the reply is kept in {kept}"),
            ),
        };
        self.say(sign, &task.summary, aside);
    }
}

impl Observer for Console {
    fn notice(&self, event: Event) {
        match event {
            Event::Calling(task) => self.calling(task),
            Event::Receiving(task, bytes) => {
                if let Some(line) = locked(&self.calls).get(&task.id) {
                    line.set_message(HumanBytes(bytes as u64).to_string());
                }
            }
            // A line clears itself when it is dropped.
            Event::Returned(task) => drop(locked(&self.calls).remove(&task.id)),
            Event::Waiting(task, cause, wait) => self.waiting(&task.summary, cause, wait),
            Event::Continuing(task) => self.say(
                Tone::Warn.on("!"),
                &task.summary,
                "cut off; asking for the rest",
            ),
            Event::OutOfRoom(task) => {
                self.say(
                    Tone::Warn.on("!"),
                    &task.summary,
                    "cut off at the output cap",
                );
            }
            Event::FellBack(task, fallback) => {
                self.say(Tone::Warn.on("!"), &task.summary, fallback.to_string());
            }
            Event::Submitted(task, status, total) => self.judged(task, status, total.cost),
            Event::Did(step) => self.say(Tone::Faint.on("·"), step, ""),
        }
    }

    fn wants_to_stop(&self) -> bool {
        self.stop.load(Relaxed)
    }

    fn sleep(&self, wait: Duration) {
        let started = Instant::now();
        while started.elapsed() < wait && !self.stop.load(Relaxed) {
            std::thread::sleep(wait.saturating_sub(started.elapsed()).min(TICK));
        }
    }
}

/// For a call that belongs to no task.
impl Caller for Console {
    fn wants_to_stop(&self) -> bool {
        self.stop.load(Relaxed)
    }

    fn back_off(&self, cause: &Failure, wait: Duration) {
        self.waiting("The call failed", cause, wait);
        self.sleep(wait);
    }
}
