//! Drafting a chapter: its scene plan, its scenes, its length, and the edits that follow.

pub mod back_edit;
mod length;
pub mod lint;
pub mod record;
pub mod resize;
pub mod scene;
pub mod scene_plan;

pub use self::record::PipelineRecord;
