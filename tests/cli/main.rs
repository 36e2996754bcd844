//! The command line, tested as its users run it.

mod accidents;
mod books;
mod by_hand;
mod compare;
mod continuity;
mod demo;
mod desloppify;
mod done;
mod envelope;
mod gate;
mod hand_off;
mod history;
mod import;
mod layers;
mod library;
mod manuscript;
mod qa;
mod qa_run;
mod report;
mod run;
mod skill;
mod snapshots;
mod state;
mod storage;
mod stored;
mod support;
