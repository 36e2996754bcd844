//! What passes between the book and a model: prompts on the way out, checked replies on the way in.

pub mod context;
mod form;
mod pack;
pub mod patch;
mod prompt;
pub mod reply;
mod schema;
mod template;

pub use pack::{Packed, tokens};
pub use prompt::{Keep, Prompt};
pub use reply::Problems;
