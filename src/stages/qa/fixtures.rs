//! Evidence for tests.

use super::bracket::{BlindRead, Pressures, Ranked, ReadReceipt, SealedRead};
use super::evidence::{BlindState, Integrity, QaEvidence};
use super::excerpts::ExcerptKind;
use super::judgment::{AxisVote, Ballot, Grade, QaAudit, Ruling, YesNo};
use crate::text::Fingerprint;

/// A first read in the order given: `C` is the candidate, `d` the decoy and `k` a control.
pub fn read(order: &str) -> BlindState {
    let place = |letter| {
        let source = match letter {
            'C' => ExcerptKind::Candidate,
            'd' => ExcerptKind::Decoy,
            _ => ExcerptKind::Control,
        };
        Ranked {
            letter,
            source,
            name: letter.to_string(),
        }
    };
    let reading = BlindRead {
        order: order.chars().map(place).collect(),
        receipt: receipt(),
        ..BlindRead::default()
    };
    BlindState::Read {
        sealed: Box::new(SealedRead::new(reading, Fingerprint::default())),
        rerun: false,
    }
}

/// A receipt that finds nothing lacking.
pub fn receipt() -> ReadReceipt {
    let line = Some("The kiln was cold.".to_owned());
    ReadReceipt {
        first_necessity: line.clone(),
        shows_in_opening: true,
        pressures: Pressures::OneDeepening,
        line_to_borrow: line,
        ..ReadReceipt::default()
    }
}

/// Evidence in which every judge approves.
pub fn approved() -> QaEvidence {
    let pass = || Ruling {
        verdict: Grade::Pass,
        ..Ruling::default()
    };
    let yes = || AxisVote {
        vote: YesNo::Yes,
        ..AxisVote::default()
    };
    let ballot = Ballot {
        corpses: Vec::new(),
        recognition: yes(),
        necessity: yes(),
        evidence_boundary: yes(),
    };
    QaEvidence {
        integrity: Some(Integrity::default()),
        first_read: read("Ckkkd"),
        audit: Some(QaAudit {
            proxy_capture: pass(),
            evidence_boundary: pass(),
            voice: pass(),
            ..QaAudit::default()
        }),
        ballots: vec![ballot; 3],
        ..QaEvidence::default()
    }
}
