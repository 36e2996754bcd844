//! A creative run as a folder of files: whether its steps ran, and where its pieces are.

mod continuity;
mod files;
pub mod helpers;
pub mod layout;
mod state;
pub mod survey;
mod variety;
