//! `novel next`, and the view of a task that every command which hands one off shares.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::envelope::Exit;
use super::outcome::Outcome;
use super::page::{Page, Tone};
use super::session::Session;
use crate::command::Command;
use crate::error::{ErrorKind, Result};
use crate::files::Output;
use crate::planner::{self, Next};
use crate::task::{Decision, Task};

const PROMPT: Output = Output {
    name: "the prompt file",
    may_lie_in_book: false,
    may_replace: &|_| true,
    refusal: ErrorKind::Usage,
    hint: "Name a file outside working/, such as `--prompt-file prompt.md`.",
};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Write the task's prompt to PATH, and leave it out of the result
    #[arg(long, value_name = "PATH")]
    prompt_file: Option<PathBuf>,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let ahead = args.ahead(session.project().read(planner::next)?, session)?;
    let exit = Exit::finding_if(ahead.task.is_none() && !ahead.decisions.is_empty());
    Ok(Outcome::new(exit, ahead.after(json!({})))
        .messages(ahead.messages())
        .view(move |page| ahead.show(page)))
}

/// What lies ahead: the next task, or else the decisions that wait.
pub struct Ahead {
    task: Option<Task>,
    decisions: Vec<Decision>,
    prompt_file: Option<PathBuf>,
}

impl Args {
    /// Refuses a prompt file inside the book, where it could replace the author's text.
    pub fn check(&self, session: &Session) -> Result<()> {
        let check = |path: &PathBuf| PROMPT.check(&session.root, path).map(drop);
        self.prompt_file.as_ref().map_or(Ok(()), check)
    }

    pub fn ahead(&self, standing: Next, session: &Session) -> Result<Ahead> {
        self.check(session)?;
        let mut task = standing.tasks.into_iter().next();
        let prompt_file = self.prompt_file.clone().filter(|_| task.is_some());
        if let (Some(task), Some(path)) = (&mut task, &prompt_file) {
            let prompt = task.prompt.take().unwrap_or_default();
            PROMPT.write(&session.root, path, prompt)?;
        }
        Ok(Ahead {
            task,
            decisions: standing.decisions,
            prompt_file,
        })
    }
}

impl Ahead {
    /// Adds itself to the end of `result`, so that a long prompt buries nothing.
    pub fn after(&self, mut result: Value) -> Value {
        result["decisions"] = json!(self.decisions);
        result["task"] = json!(self.task);
        if let Some(path) = &self.prompt_file {
            result["prompt_file"] = path.to_string_lossy().into();
        }
        result
    }

    pub fn messages(&self) -> Vec<String> {
        match &self.task {
            Some(task) => vec![format!("Next: {}.", task.summary)],
            None if self.decisions.is_empty() => vec!["Nothing is left to do.".to_owned()],
            None => self
                .decisions
                .iter()
                .map(|decision| decision.reason.clone())
                .collect(),
        }
    }

    pub fn show(&self, page: &mut Page) {
        match &self.task {
            Some(task) => show_task(page, task),
            None if self.decisions.is_empty() => page.line(Tone::Good.on("Nothing is left to do.")),
            None => show_decisions(page, &self.decisions),
        }
    }
}

/// Prompts run to pages, so people are told how to get one instead.
pub fn show_task(page: &mut Page, task: &Task) {
    page.heading(format!("Next: {}", task.summary));
    let Some(role) = task.role else {
        page.line("This step needs no reply:");
        return page.command(&task.command);
    };
    let reply = match (&task.schema, task.target_words) {
        (Some(_), _) => "JSON, in the form that the prompt gives".to_owned(),
        (None, Some(words)) => format!("prose, about {words} words"),
        (None, None) => "text".to_owned(),
    };
    let from = if task.clean_context {
        ", in a context that did not write the text"
    } else {
        ""
    };
    let rows = [
        ("task", task.id.clone()),
        ("for", format!("the {role}{from}")),
        ("reply", reply),
    ];
    page.table(
        &["", ""],
        rows.map(|(name, value)| vec![Tone::Faint.on(name), value.into()]),
    );
    page.gap();
    if task.prompt.is_some() {
        page.line("Save the prompt, answer it, and hand in the reply:");
        page.command(&Command::NextToFile);
    } else {
        page.line("The prompt is saved. Answer it, and hand in the reply:");
    }
    page.command(&task.command);
}

pub fn show_decisions(page: &mut Page, decisions: &[Decision]) {
    page.heading(match decisions.len() {
        1 => "One decision waits for you".to_owned(),
        count => format!("{count} decisions wait for you"),
    });
    for decision in decisions {
        page.gap();
        page.paragraph(2, &decision.reason);
        decision
            .commands
            .iter()
            .for_each(|command| page.command(command));
    }
}
