//! The readers of the whole book: the knitting circle, the last critic, and the check of the ending.

mod actions;
mod ending;
pub mod fangirl;
mod knitting;
pub mod knitting_gates;
mod last_critic;
mod sitting;
#[cfg(test)]
mod tests;

pub use ending::progress as ending;
pub use knitting::progress as knitting;
pub use last_critic::progress as last_critic;
