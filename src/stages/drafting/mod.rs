//! Drafting a chapter: its scene plan, its scenes, its length, and the edits that follow.

pub mod back_edit;
pub mod habits;
mod key_scene;
mod length;
pub mod lint;
mod outlined_plan;
pub mod record;
pub mod resize;
pub mod scene;
pub mod scene_plan;
#[cfg(test)]
mod scene_tests;

pub use self::record::PipelineRecord;
