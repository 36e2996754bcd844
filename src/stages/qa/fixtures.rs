//! Evidence for tests.

use super::bracket::{Place, Reading, Receipt, Sealed};
use super::evidence::{Evidence, Integrity, Stage};
use super::judgment::{Answer, Audit, Ballot, Outcome, Resolution, Vote};
use super::plates::Source;
use crate::text::Fingerprint;

/// A first read in the order given: `C` is the candidate, `d` the decoy and `k` a control.
pub fn read(order: &str) -> Stage {
    let place = |letter| {
        let source = match letter {
            'C' => Source::Candidate,
            'd' => Source::Decoy,
            _ => Source::Control,
        };
        Place {
            letter,
            source,
            name: letter.to_string(),
        }
    };
    let line = Some("The kiln was cold.".to_owned());
    let reading = Reading {
        order: order.chars().map(place).collect(),
        receipt: Receipt {
            first_necessity: line.clone(),
            line_to_borrow: line,
            ..Receipt::default()
        },
        ..Reading::default()
    };
    Stage::Read {
        sealed: Box::new(Sealed::new(reading, Fingerprint::default())),
        rerun: false,
    }
}

/// Evidence in which every judge approves.
pub fn approved() -> Evidence {
    let pass = || Resolution {
        verdict: Outcome::Pass,
        ..Resolution::default()
    };
    let yes = || Vote {
        vote: Answer::Yes,
        ..Vote::default()
    };
    let ballot = Ballot {
        corpses: Vec::new(),
        recognition: yes(),
        necessity: yes(),
        evidence_boundary: yes(),
    };
    Evidence {
        integrity: Some(Integrity::default()),
        first_read: read("Ckkkd"),
        audit: Some(Audit {
            proxy_capture: pass(),
            evidence_boundary: pass(),
            voice: pass(),
            ..Audit::default()
        }),
        ballots: vec![ballot; 3],
        ..Evidence::default()
    }
}
