//! What passes between the book and a model: prompts on the way out, checked replies on the way in.

mod form;
pub mod material;
mod pack;
mod parts;
pub mod patch;
pub mod reply;
mod schema;
mod template;

pub use pack::{Packed, tokens};
pub use parts::{Keep, Prompt};
pub use reply::Problems;
