//! Progress on standard error while models are at work, and the watch for Ctrl-C.
//!
//! Each finished step gets a line. A terminal also gets a live line for the calls that are out.

use std::io::{IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

use super::page::{Page, Span, Tone, mark, printable};
use crate::planner::ReplyStatus;
use crate::provider::{Caller, Failure, Money};
use crate::run::{Event, Observer};
use crate::storage::locked;
use crate::task::Task;

const TICK: Duration = Duration::from_millis(100);
const SPINNER: [char; 10] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];
const CLEAR_LINE: &str = "\r\x1b[K";

pub struct Console {
    stop: Arc<AtomicBool>,
    live: bool,
    /// Held while printing, so that lines never interleave.
    pending: Mutex<Vec<Pending>>,
}

/// A call that has not yet returned.
struct Pending {
    id: String,
    summary: String,
    since: Instant,
    bytes: usize,
}

impl Console {
    pub fn watch<T>(work: impl FnOnce(&Self) -> T) -> T {
        let capable = std::env::var_os("TERM").is_some_and(|term| term != "dumb");
        let console = Self {
            stop: Arc::default(),
            live: capable && std::io::stderr().is_terminal(),
            pending: Mutex::default(),
        };
        // SIGHUP is left alone, so that `nohup` keeps a run alive. Were a handler refused, the
        // signal would end the process, which the book survives.
        for signal in [SIGINT, SIGTERM] {
            let _ = signal_hook::flag::register(signal, Arc::clone(&console.stop));
        }
        std::thread::scope(|scope| {
            let (_working, done) = mpsc::channel::<()>();
            let console = &console;
            if console.live {
                scope.spawn(move || {
                    while done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                        console.redraw();
                    }
                    let _ = write!(std::io::stderr(), "{CLEAR_LINE}");
                });
            }
            work(console)
        })
    }

    fn redraw(&self) {
        let pending = locked(&self.pending);
        let Some(Pending {
            summary,
            since,
            bytes,
            ..
        }) = pending.first()
        else {
            return;
        };
        let elapsed = since.elapsed();
        let frame = SPINNER[(elapsed.as_millis() / TICK.as_millis()) as usize % SPINNER.len()];
        let mut line = format!("{frame} {summary}  {}s", elapsed.as_secs());
        if *bytes > 0 {
            line += &format!(", {:.1} kB", *bytes as f64 / 1000.0);
        }
        if pending.len() > 1 {
            line += &format!("  (and {} more)", pending.len() - 1);
        }
        // Wrapping is off for this line, since a wrapped one could not be cleared.
        let line = printable(&line).replace('\n', " ");
        let _ =
            std::io::stderr().write_all(format!("{CLEAR_LINE}\x1b[?7l{line}\x1b[?7h").as_bytes());
    }

    fn say(&self, sign: Span, text: &str, aside: impl Into<String>) {
        let mut page = Page::default();
        let aside = aside.into();
        let gap = if aside.is_empty() { "" } else { "  " };
        page.spans([sign, format!(" {text}{gap}").into(), Tone::Faint.on(aside)]);
        let _printing = locked(&self.pending);
        if self.live {
            let _ = write!(std::io::stderr(), "{CLEAR_LINE}");
        }
        let _ = anstream::stderr().write_all(page.finish().as_bytes());
    }

    fn waiting(&self, subject: &str, cause: &Failure, wait: Duration) {
        let aside = format!(
            "{}; trying again in {:.0}s",
            cause.message,
            wait.as_secs_f64()
        );
        self.say(Tone::Warn.on("!"), subject, aside);
    }

    fn judged(&self, task: &Task, verdict: &ReplyStatus, cost: Money) {
        let (sign, aside) = match verdict {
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
            Event::Calling(task) => locked(&self.pending).push(Pending {
                id: task.id.clone(),
                summary: task.summary.clone(),
                since: Instant::now(),
                bytes: 0,
            }),
            Event::Receiving(task, bytes) => {
                if let Some(call) = locked(&self.pending)
                    .iter_mut()
                    .find(|call| call.id == task.id)
                {
                    call.bytes = bytes;
                }
            }
            Event::Returned(task) => locked(&self.pending).retain(|call| call.id != task.id),
            Event::Waiting(task, cause, wait) => self.waiting(&task.summary, cause, wait),
            Event::Continuing(task) => self.say(
                Tone::Warn.on("!"),
                &task.summary,
                "cut off; asking for the rest",
            ),
            Event::Submitted(task, verdict, total) => self.judged(task, verdict, total.cost),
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
