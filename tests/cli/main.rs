//! The command line, tested as its users run it.

mod envelope;
mod support;
