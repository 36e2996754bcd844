//! `novel next`, and the view of a task that every command which hands one off shares.

use std::path::PathBuf;

use serde::Serialize;

use super::envelope::Exit;
use super::outcome::Outcome;
use super::page::{Page, Tone};
use super::session::Session;
use crate::command::Command;
use crate::error::{ErrorKind, Result};
use crate::files::Output;
use crate::planner::Next;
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
    let upcoming = args.upcoming(&session.project().next()?, session)?;
    let exit = Exit::finding_if(upcoming.task.is_none() && !upcoming.decisions.is_empty());
    Ok(Outcome::new(exit, &upcoming)
        .messages(upcoming.messages())
        .view(move |page| upcoming.show(page)))
}

/// The next task, or else the decisions that wait.
#[derive(Serialize)]
pub struct Upcoming {
    decisions: Vec<Decision>,
    task: Option<Task>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_file: Option<String>,
}

impl Args {
    /// Refuses a prompt file inside the book, where it could replace the author's text.
    pub fn check(&self, session: &Session) -> Result<()> {
        let check = |path: &PathBuf| PROMPT.check(&session.root, path).map(drop);
        self.prompt_file.as_ref().map_or(Ok(()), check)
    }

    pub fn upcoming(&self, next: &Next, session: &Session) -> Result<Upcoming> {
        self.check(session)?;
        let mut task = next.tasks.first().cloned();
        let prompt_file = self.prompt_file.clone().filter(|_| task.is_some());
        if let (Some(task), Some(path)) = (&mut task, &prompt_file) {
            let prompt = task.prompt.take().unwrap_or_default();
            PROMPT.write(&session.root, path, prompt)?;
        }
        Ok(Upcoming {
            task,
            decisions: next.decisions.clone(),
            prompt_file: prompt_file.map(|path| path.display().to_string()),
        })
    }
}

impl Upcoming {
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
        ", in a fresh chat that did not write the text"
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

pub fn show_reason(page: &mut Page, decision: &Decision) {
    (decision.reason.lines()).for_each(|line| page.paragraph(2, line));
}

pub fn show_decisions(page: &mut Page, decisions: &[Decision]) {
    page.heading(match decisions.len() {
        1 => "One decision waits for you".to_owned(),
        count => format!("{count} decisions wait for you"),
    });
    for decision in decisions {
        page.gap();
        show_reason(page, decision);
        decision
            .commands
            .iter()
            .for_each(|command| page.command(command));
    }
}
