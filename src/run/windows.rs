//! Fits prompts to models that count more tokens than the planner estimates.
//!
//! When a prompt would not fit, the planner is given smaller windows for that turn alone. Every
//! other task, and any that is handed off, is just as it would be with no model.

use super::Run;
use super::token_counts::TokenCounts;
use crate::book::Book;
use crate::error::{ErrorKind, Result};
use crate::planner;
use crate::prompt::tokens;
use crate::provider::Model;
use crate::task::{self, Task};

impl Run<'_> {
    /// Says whether the windows were narrowed, so that the tasks must be planned again.
    pub(super) fn narrow_windows(&self) -> Result<bool> {
        let narrowed = self.project.change(|book| {
            let usable = |model: &Model| TokenCounts::of(book, model).usable_window(model);
            let windows = self.models.windows(usable);
            task::set_windows(book, windows)?;
            planner::next(book).map(drop)
        });
        match narrowed {
            // What cannot be packed smaller is sent as it is, since it may yet fit.
            Err(error) if error.kind() == ErrorKind::ContextOverflow => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    pub(super) fn restore_windows(&self) -> Result<()> {
        let windows = self.models.windows(|model| model.window);
        self.project.change(|book| task::set_windows(book, windows))
    }

    pub(super) fn fits_window(&self, book: &Book, task: &Task) -> bool {
        let Some(model) = self.paid_model(task) else {
            return true;
        };
        let usable = TokenCounts::of(book, model).usable_window(model);
        let prompt = tokens(task.prompt.as_deref().unwrap_or_default()) as u64;
        usable == model.window || prompt + (task.reply_tokens as u64).min(usable / 3) <= usable
    }
}
