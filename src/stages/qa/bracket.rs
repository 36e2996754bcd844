//! Stage A: the blind judge's receipts and ranking, their seal, and what the ranking means.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::excerpts::{Excerpt, ExcerptKind, Excerpts, first_words};
use crate::prompt::Problems;
use crate::text::{Fingerprint, Quotes};

/// The judge's reply. It cannot know the candidate, so it answers for every excerpt.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Ranking {
    /// One for each passage.
    pub receipts: Vec<ReadReceipt>,
    /// What separates the stronger passages from the weaker.
    pub reason: String,
    /// Every letter once, best first. No ties.
    pub ranking: Vec<String>,
}

/// The six questions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ReadReceipt {
    pub letter: String,
    pub pressure: String,
    /// An exact quotation, or null.
    pub first_necessity: Option<String>,
    pub shows_in_opening: bool,
    pub without_the_device: String,
    pub pressures: Pressures,
    /// An exact quotation, or null.
    pub line_to_borrow: Option<String>,
    /// The one change that would do most for it.
    pub best_change: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Pressures {
    OneDeepening,
    Several,
    #[default]
    None,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ranked {
    pub letter: char,
    pub source: ExcerptKind,
    pub name: String,
}

/// A first read with the excerpts' identities revealed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct BlindRead {
    pub words: usize,
    /// No entry was cut. Left out when false, so that older seals stay intact.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub whole: bool,
    /// The first words of the candidate's excerpt.
    pub opening: String,
    /// The candidate's.
    pub receipt: ReadReceipt,
    /// Best first.
    pub order: Vec<Ranked>,
    pub reason: String,
}

/// A reading as it is stored: with a hash that shows any later change to it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SealedRead {
    #[serde(flatten)]
    pub reading: BlindRead,
    pub seal: Fingerprint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BracketResult {
    /// The decoy ranked above a control, so the ranking shows nothing.
    JudgeBroken,
    BelowControls,
    Mixed,
    AboveControls,
    LostToDecoy,
    /// With no controls there is no bracket, and this earns nothing.
    BeatDecoy,
}

impl Ranking {
    /// Checks the reply against the excerpts, and only then reveals which excerpt was which.
    pub fn seal(mut self, excerpts: &Excerpts) -> Result<SealedRead, Problems> {
        const OPENING_WORDS: usize = 12;
        let mut problems = Problems::default();
        let ranked: Vec<&Excerpt> = self
            .ranking
            .iter()
            .filter_map(|l| excerpts.named(l))
            .collect();
        let placed = |excerpt: &Excerpt| ranked.iter().any(|other| other.letter == excerpt.letter);
        if self.ranking.len() != excerpts.excerpts.len() || !excerpts.excerpts.iter().all(placed) {
            problems.push("`ranking` must hold every passage's letter exactly once, best first.");
        }
        let mut reading = BlindRead {
            words: excerpts.words,
            whole: excerpts.whole,
            reason: self.reason,
            ..BlindRead::default()
        };
        // Every receipt is held to one standard, or a refusal would point at the candidate.
        for excerpt in &excerpts.excerpts {
            let own = |receipt: &&mut ReadReceipt| {
                excerpts
                    .named(&receipt.letter)
                    .is_some_and(|named| named.letter == excerpt.letter)
            };
            let Some(receipt) = self.receipts.iter_mut().find(own) else {
                problems.push(format!("Passage {} has no receipt.", excerpt.letter));
                continue;
            };
            receipt.check(excerpt, &mut problems);
            if excerpt.source == ExcerptKind::Candidate {
                reading.receipt = receipt.clone();
                let first_line = excerpt.text.lines().next().unwrap_or_default();
                reading.opening = first_words(first_line, OPENING_WORDS).to_owned();
            }
        }
        problems.check()?;
        let place = |p: &&Excerpt| Ranked {
            letter: p.letter,
            source: p.source,
            name: p.name.clone(),
        };
        reading.order = ranked.iter().map(place).collect();
        Ok(SealedRead::new(reading, excerpts.key))
    }
}

impl ReadReceipt {
    /// What the read did not find. Each of the six answers can add to it.
    pub fn lacks(&self) -> Vec<&'static str> {
        let no_pressure = is_denial(&self.pressure) || self.pressures == Pressures::None;
        let lacks = [
            no_pressure.then_some("no pressure"),
            (self.first_necessity.is_none()).then_some("no line that makes the next one matter"),
            (!self.shows_in_opening).then_some("nothing at stake in the opening"),
            is_denial(&self.without_the_device).then_some("nothing left without the device"),
            (self.pressures == Pressures::Several).then_some("no one pressure that deepens"),
            (self.line_to_borrow.is_none()).then_some("no line worth borrowing"),
        ];
        lacks.into_iter().flatten().collect()
    }

    fn check(&mut self, excerpt: &Excerpt, problems: &mut Problems) {
        let (letter, quotes) = (excerpt.letter, Quotes::new(&excerpt.text));
        if self.pressure.trim().is_empty() || self.without_the_device.trim().is_empty() {
            problems.push(format!(
                "Passage {letter}: answer every question, if only with \"none\"."
            ));
        }
        let lines = [
            ("first_necessity", &mut self.first_necessity),
            ("line_to_borrow", &mut self.line_to_borrow),
        ];
        for (field, line) in lines {
            line.take_if(|line| is_no_line(line));
            if line.as_ref().is_some_and(|line| !quotes.contains(line)) {
                problems.push(format!(
                    "Passage {letter}: `{field}` is not in that passage. Copy it exactly, or give null."
                ));
            }
        }
    }
}

/// Whether an answer opens by saying that there is none. "Nothing she does is enough" does not.
fn is_denial(answer: &str) -> bool {
    const DENIALS: [&str; 10] = [
        "none",
        "nothing",
        "null",
        "n/a",
        "no pressure",
        "there is none",
        "there is no pressure",
        "nothing is left",
        "nothing remains",
        "nothing much",
    ];
    let opening = answer.split(['.', ',', ';', ':', '—', '(']).next();
    DENIALS.contains(&opening.unwrap_or_default().trim().to_lowercase().as_str())
}

/// Whether the judge means that there is no such line. A lone dash or full stop would be found in almost any passage.
fn is_no_line(line: &str) -> bool {
    !line.contains(char::is_alphanumeric)
        || ["none", "null"].contains(&&*line.trim().to_lowercase())
}

impl SealedRead {
    pub(super) fn new(reading: BlindRead, excerpts: Fingerprint) -> Self {
        let seal = Self::hash(&reading, excerpts);
        Self { reading, seal }
    }

    fn hash(reading: &BlindRead, excerpts: Fingerprint) -> Fingerprint {
        let stored = serde_json::to_string(reading).unwrap_or_default();
        Fingerprint::of(&format!("{excerpts}{stored}"))
    }

    /// Whether this is still, word for word, the read of those excerpts.
    pub fn is_intact(&self, excerpts: Fingerprint) -> bool {
        self.seal == Self::hash(&self.reading, excerpts)
    }
}

impl BlindRead {
    pub fn result(&self) -> BracketResult {
        let controls_above = |kind| {
            let above = self.order.iter().take_while(|entry| entry.source != kind);
            above
                .filter(|entry| entry.source == ExcerptKind::Control)
                .count()
        };
        // Every ranking holds one candidate and one decoy.
        let controls = self.order.len().saturating_sub(2);
        let won = self.order.first().map(|best| best.source) == Some(ExcerptKind::Candidate);
        match (controls, controls_above(ExcerptKind::Candidate)) {
            (0, _) if won => BracketResult::BeatDecoy,
            (0, _) => BracketResult::LostToDecoy,
            _ if controls_above(ExcerptKind::Decoy) < controls => BracketResult::JudgeBroken,
            (_, 0) => BracketResult::AboveControls,
            (all, beaten_by) if beaten_by == all => BracketResult::BelowControls,
            _ => BracketResult::Mixed,
        }
    }

    /// The names on one line, best first.
    pub fn ranking(&self) -> String {
        let names: Vec<&str> = self.order.iter().map(|place| place.name.as_str()).collect();
        names.join(" > ")
    }
}

impl BracketResult {
    pub fn is_win(self) -> bool {
        matches!(self, Self::AboveControls | Self::BeatDecoy)
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::JudgeBroken => {
                "The judge ranked the decoy above a control, so its ranking cannot be believed."
            }
            Self::BelowControls => "The candidate ranked below every control.",
            Self::Mixed => "The candidate beat some controls and lost to others.",
            Self::AboveControls => {
                "The candidate ranked above every control, which lets it go on and no more."
            }
            Self::LostToDecoy => {
                "No bracket ran, since there are no controls. The candidate lost to the decoy."
            }
            Self::BeatDecoy => {
                "No bracket ran, since there are no controls. The candidate beat the decoy, which earns nothing."
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_of_the_six_answers_can_find_a_lack() {
        type Change = fn(&mut ReadReceipt);
        let changes: [(Change, usize); 8] = [
            (|r| r.pressure = "Nothing she does is enough.".into(), 0),
            (|r| r.pressure = "None: it is only a topic.".into(), 1),
            (|r| r.first_necessity = None, 1),
            (|r| r.shows_in_opening = false, 1),
            (|r| r.without_the_device = "Nothing.".into(), 1),
            (|r| r.pressures = Pressures::None, 1),
            (|r| r.pressures = Pressures::Several, 1),
            (|r| r.line_to_borrow = None, 1),
        ];
        for (change, lacks) in changes {
            let mut receipt = crate::stages::qa::fixtures::receipt();
            change(&mut receipt);
            assert_eq!(receipt.lacks().len(), lacks, "{receipt:?}");
        }
    }

    #[test]
    fn a_mark_of_punctuation_is_not_a_line() {
        let excerpt = Excerpt {
            letter: 'A',
            source: ExcerptKind::Candidate,
            name: "candidate".to_owned(),
            text: "The kiln was cold — again.".to_owned(),
        };
        let checked = |line: &str| {
            let mut receipt = ReadReceipt {
                pressure: "A debt.".to_owned(),
                without_the_device: "The debt.".to_owned(),
                line_to_borrow: Some(line.to_owned()),
                ..ReadReceipt::default()
            };
            let mut problems = Problems::default();
            receipt.check(&excerpt, &mut problems);
            problems.check().map(|()| receipt.line_to_borrow)
        };
        assert_eq!(checked("was cold"), Ok(Some("was cold".to_owned())));
        assert!(checked("was warm").is_err());
        for nothing in ["-", ".", "None"] {
            assert_eq!(checked(nothing), Ok(None), "{nothing}");
        }
    }
}
