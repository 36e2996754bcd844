//! Stage A: the blind judge's receipts and ranking, their seal, and what the ranking means.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::plates::{Plate, Plates, Source, first_words};
use crate::prompt::Problems;
use crate::text::{Fingerprint, Quotes};

/// The judge's reply. It cannot know the candidate, so it answers for every plate.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Ranking {
    /// One for each passage.
    pub receipts: Vec<Receipt>,
    /// What separates the stronger passages from the weaker.
    pub reason: String,
    /// Every letter once, best first. No ties.
    pub ranking: Vec<String>,
}

/// The six questions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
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
pub struct Place {
    pub letter: char,
    pub source: Source,
    pub name: String,
}

/// A first read with the plates' identities revealed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    pub words: usize,
    /// The first words of the candidate's plate.
    pub opening: String,
    /// The candidate's.
    pub receipt: Receipt,
    /// Best first.
    pub order: Vec<Place>,
    pub reason: String,
}

/// A reading as it is stored: with a hash that shows any later change to it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sealed {
    #[serde(flatten)]
    reading: Reading,
    seal: Fingerprint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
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
    /// Checks the reply against the plates, and only then reveals which plate was which.
    pub fn seal(mut self, plates: &Plates) -> Result<Sealed, Problems> {
        const OPENING_WORDS: usize = 12;
        let mut problems = Problems::default();
        let ranked: Vec<&Plate> = self
            .ranking
            .iter()
            .filter_map(|l| plates.named(l))
            .collect();
        let placed = |plate: &Plate| ranked.iter().any(|other| other.letter == plate.letter);
        if self.ranking.len() != plates.plates.len() || !plates.plates.iter().all(placed) {
            problems.push("`ranking` must hold every passage's letter exactly once, best first.");
        }
        let mut reading = Reading {
            words: plates.words,
            reason: self.reason,
            ..Reading::default()
        };
        // Every receipt is held to one standard, or a refusal would point at the candidate.
        for plate in &plates.plates {
            let own = |receipt: &&mut Receipt| {
                plates
                    .named(&receipt.letter)
                    .is_some_and(|named| named.letter == plate.letter)
            };
            let Some(receipt) = self.receipts.iter_mut().find(own) else {
                problems.push(format!("Passage {} has no receipt.", plate.letter));
                continue;
            };
            receipt.check(plate, &mut problems);
            if plate.source == Source::Candidate {
                reading.receipt = receipt.clone();
                let first_line = plate.text.lines().next().unwrap_or_default();
                reading.opening = first_words(first_line, OPENING_WORDS).to_owned();
            }
        }
        problems.check()?;
        let place = |p: &&Plate| Place {
            letter: p.letter,
            source: p.source,
            name: p.name.clone(),
        };
        reading.order = ranked.iter().map(place).collect();
        Ok(Sealed::new(reading, plates.key))
    }
}

impl Receipt {
    fn check(&mut self, plate: &Plate, problems: &mut Problems) {
        let (letter, quotes) = (plate.letter, Quotes::new(&plate.text));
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

/// The ways of giving none. A lone dash or full stop would be found in almost any passage.
fn is_no_line(line: &str) -> bool {
    !line.contains(char::is_alphanumeric)
        || ["none", "null"].contains(&&*line.trim().to_lowercase())
}

impl Sealed {
    pub(super) fn new(reading: Reading, plates: Fingerprint) -> Self {
        let seal = Self::hash(&reading, plates);
        Self { reading, seal }
    }

    fn hash(reading: &Reading, plates: Fingerprint) -> Fingerprint {
        Fingerprint::of(&format!("{plates}{}", serde_json::json!(reading)))
    }

    /// Whether this is still, word for word, the read of those plates.
    pub fn is_intact(&self, plates: Fingerprint) -> bool {
        self.seal == Self::hash(&self.reading, plates)
    }

    pub fn seal(&self) -> Fingerprint {
        self.seal
    }

    pub fn reading(&self) -> &Reading {
        &self.reading
    }
}

impl Reading {
    pub fn standing(&self) -> Standing {
        let above = |source| {
            self.order
                .iter()
                .take_while(move |place| place.source != source)
        };
        let controls_above = |source| {
            above(source)
                .filter(|p| p.source == Source::Control)
                .count()
        };
        let controls = self
            .order
            .iter()
            .filter(|p| p.source == Source::Control)
            .count();
        match (controls, controls_above(Source::Candidate)) {
            (0, _) if above(Source::Candidate).count() == 0 => Standing::BeatDecoy,
            (0, _) => Standing::LostToDecoy,
            _ if controls_above(Source::Decoy) < controls => Standing::JudgeBroken,
            (_, 0) => Standing::AboveControls,
            (all, beaten_by) if beaten_by == all => Standing::BelowControls,
            _ => Standing::Mixed,
        }
    }

    /// The names on one line, best first.
    pub fn ranking(&self) -> String {
        let names: Vec<&str> = self.order.iter().map(|place| place.name.as_str()).collect();
        names.join(" > ")
    }
}

impl Standing {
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
    fn a_mark_of_punctuation_is_not_a_line() {
        let plate = Plate {
            letter: 'A',
            source: Source::Candidate,
            name: "candidate".to_owned(),
            text: "The kiln was cold — again.".to_owned(),
        };
        let checked = |line: &str| {
            let mut receipt = Receipt {
                pressure: "A debt.".to_owned(),
                without_the_device: "The debt.".to_owned(),
                line_to_borrow: Some(line.to_owned()),
                ..Receipt::default()
            };
            let mut problems = Problems::default();
            receipt.check(&plate, &mut problems);
            problems.check().map(|()| receipt.line_to_borrow)
        };
        assert_eq!(checked("was cold"), Ok(Some("was cold".to_owned())));
        assert!(checked("was warm").is_err());
        for nothing in ["-", ".", "None"] {
            assert_eq!(checked(nothing), Ok(None), "{nothing}");
        }
    }
}
