//! The command line, tested as its users run it.

mod envelope;
mod qa;
mod support;
