//! The command line, tested as its users run it.

mod books;
mod continuity;
mod desloppify;
mod done;
mod envelope;
mod gate;
mod hand_off;
mod history;
mod manuscript;
mod qa;
mod report;
mod layers;
mod skill;
mod state;
mod storage;
mod support;
