//! `novel demo`

use std::path::PathBuf;

use super::console::Console;
use super::outcome::Outcome;
use super::page::{Page, Tone, mark};
use super::session::Session;
use crate::api::demo::{self, Demo};
use crate::book::waivers::ListedWaiver;
use crate::command::Command;
use crate::error::Result;
use crate::text::grouped;

const NOTICE: &str = "This is a replay of a model-written book. No model was called: its recorded replies \
                      and decisions went through the real engine, and every check was made again.";
const START: Command = Command::RunWithBoth;

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder for the book
    #[arg(default_value = "novel-demo")]
    dir: PathBuf,
}

pub fn run(args: &Args, session: &Session) -> Result<Outcome> {
    let (files, begun) = (session.project().files(), || session.progress(NOTICE));
    let demo = Console::watch(|console| demo::run(&files, &args.dir, console, begun))?;
    Ok(Outcome::success(&demo)
        .message(NOTICE)
        .message(demo.summary())
        .message(format!("To start your own, in an empty folder: {START}"))
        .view(move |page| demo.show(page)))
}

impl Demo {
    fn summary(&self) -> String {
        format!(
            "{}: {} words in {} chapters, from {} replies.",
            self.title,
            grouped(self.words as u64),
            self.chapters,
            self.tasks_run
        )
    }

    fn show(self, page: &mut Page) {
        page.heading(self.summary());
        page.paragraph(0, Tone::Faint.on(NOTICE));
        page.gap();
        page.spans([
            mark(true),
            format!(" `{}` holds.", Command::DoneStrict).into(),
        ]);
        let (kept, lost) = (self.edits.won + self.edits.split, self.edits.lost);
        page.paragraph(
            0,
            format!(
                "Its readers' findings led to {} edits. A judge compared each with the words that \
                 it replaced, without knowing which was new: {kept} were kept, and {lost} refused. \
                 The report shows them all.",
                kept + lost
            ),
        );
        for ListedWaiver { kind, id, why } in self.waivers {
            page.paragraph(2, Tone::Warn.on(format!("Waived, {kind} {id}: {why}")));
        }
        page.gap();
        let files = [
            ("The book", self.epub),
            ("The report", self.report),
            ("Every plan and critique", format!("{}/working", self.dir)),
        ];
        page.table(
            &["", ""],
            files.map(|(what, path)| vec![what.into(), Tone::Accent.on(path)]),
        );
        page.heading("To start your own, in an empty folder");
        page.command(&START);
        page.command(&Command::Import);
    }
}
