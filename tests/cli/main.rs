//! The command line, tested as its users run it.

mod envelope;
mod gate;
mod qa;
mod support;
