//! The command line, tested as its users run it.

mod desloppify;
mod envelope;
mod gate;
mod hand_off;
mod qa;
mod skill;
mod support;
