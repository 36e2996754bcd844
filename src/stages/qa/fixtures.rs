//! Evidence for tests.

use super::bracket::{BlindRead, Ranked, ReadReceipt, SealedRead};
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
    let line = Some("The kiln was cold.".to_owned());
    let reading = BlindRead {
        order: order.chars().map(place).collect(),
        receipt: ReadReceipt {
            first_necessity: line.clone(),
            line_to_borrow: line,
            ..ReadReceipt::default()
        },
        ..BlindRead::default()
    };
    BlindState::Read {
        sealed: Box::new(SealedRead::new(reading, Fingerprint::default())),
        rerun: false,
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
