//! The gate's reports, as Markdown under `working/evaluations/`.

mod batch;
mod chapter;
mod editor;
mod escalation;

pub use batch::batch;
pub use chapter::ChapterReport;
pub use editor::instructions;
pub use escalation::options;

pub fn iteration_path(chapter: u32, iteration: usize) -> String {
    format!("evaluations/quality-gate-ch{chapter}-iter{iteration}.md")
}

pub fn feedback_path(chapter: u32, iteration: usize) -> String {
    format!("evaluations/quality-gate-ch{chapter}-iter{iteration}-feedback.md")
}

pub fn final_path(chapter: u32) -> String {
    format!("evaluations/quality-gate-ch{chapter}-final.md")
}

pub fn escalation_path(chapter: u32) -> String {
    format!("evaluations/quality-gate-ch{chapter}-escalation.md")
}

pub fn batch_path(date: &str) -> String {
    format!("evaluations/quality-gate-batch-{date}.md")
}
