//! The twenty habits of machine-made prose that the gate counts.

use derive_more::{Display, Into};
use serde::{Deserialize, Serialize};

/// Each habit's name, how to know it, and what to do instead.
const CATALOGUE: [[&str; 3]; 20] = [
    [
        "Mirrored clauses",
        "two halves balanced for the sound of it, where the thought has no such symmetry",
        "Keep the half that carries news, and let the sentence be lopsided.",
    ],
    [
        "Stock poetic nouns",
        "ornamental words that stand in for a thing seen",
        "Name the actual object, in a word that this character would use.",
    ],
    [
        "Habitual triplets",
        "three adjectives, images or examples, because three sounds complete",
        "Keep the best one of the three.",
    ],
    [
        "Em dashes",
        "the dash as the all-purpose joint of a sentence",
        "Recast the sentence, or cut the aside. Do not just swap each dash for a comma.",
    ],
    [
        "Metaphors that would fit anything",
        "a comparison that could move to another book unchanged",
        "Say it plainly, or draw the comparison from this character's own work and world.",
    ],
    [
        "Portentous openings with \"And\"",
        "a sentence begun with \"And\" to sound momentous",
        "Drop the conjunction. If little is left, drop the sentence.",
    ],
    [
        "Closing on a moral",
        "a scene or paragraph that ends by stating its lesson",
        "End on the last thing done or said.",
    ],
    [
        "Sentences of one shape",
        "three or more running that open and move alike",
        "Join two of them, or begin one from a different place.",
    ],
    [
        "Stock foreshadowing links",
        "the narrator's promise that something is coming",
        "Cut the promise, and let the event arrive unannounced.",
    ],
    [
        "Named emotions",
        "a feeling given as a label",
        "Give what the person does, notices or avoids, and leave the label off.",
    ],
    [
        "An image followed by its own explanation",
        "a detail, gesture or simile, and then a clause or sentence saying what it means",
        "Keep the image and cut the explanation.",
    ],
    [
        "Defining by denial",
        "not X, but Y",
        "State Y, and leave X out.",
    ],
    [
        "Needlessly exact numbers",
        "a count or measure that nobody present would know or care about",
        "Be only as exact as the character could be and would bother to be.",
    ],
    [
        "Feelings noticed, mastered and put away",
        "a character observes an emotion, manages it and carries on unharmed",
        "Let the feeling cost something: a mistake, a wrong word, a thing left undone.",
    ],
    [
        "A newcomer who describes like an expert",
        "a stranger to a place or trade who has every name and reason right",
        "Let them misname, miss or misread what they would.",
    ],
    [
        "Aphorisms posing as thought",
        "a general truth, fit for a poster, offered as what someone thinks",
        "Give the particular, petty or practical thought that they would really have.",
    ],
    [
        "Tidy, fully responsive dialogue",
        "each line answers the last in full, and people say just what they mean",
        "Let someone dodge, mishear, interrupt or pursue their own business.",
    ],
    [
        "Every detail echoes the theme",
        "nothing in the scene is merely there",
        "Let some details belong to the place and mean nothing.",
    ],
    [
        "The same reveal shape in each chapter",
        "the chapter turns or ends by the same move as the one before",
        "Move the turn, or let it come by another means.",
    ],
    [
        "Body check-ins at even intervals",
        "breath, pulse, throat or stomach reported on a schedule",
        "Keep the one that matters most, and cut the others.",
    ],
];

/// A pattern's number, from 1 to 20.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
#[derive(Display, Into)]
#[display("#{_0} {}", self.name())]
pub struct Pattern(u8);

impl Pattern {
    pub const EM_DASHES: Self = Self(4);
    /// The surest sign of a machine, so it has a limit of its own.
    pub const EXPLAINED_IMAGE: Self = Self(11);

    pub fn all() -> impl Iterator<Item = Self> {
        (1..=20).map(Self)
    }

    pub fn number(self) -> u8 {
        self.0
    }

    /// Counted by the linter, so the evaluator's opinion of it is not asked.
    pub fn is_measured(self) -> bool {
        matches!(self.0, 2 | 4 | 6 | 8 | 9 | 10 | 12)
    }

    /// Comes from how chapters are planned, not from how sentences are written.
    pub fn is_planned(self) -> bool {
        matches!(self.0, 18 | 19)
    }

    pub fn name(self) -> &'static str {
        self.entry()[0]
    }

    pub fn sign(self) -> &'static str {
        self.entry()[1]
    }

    pub fn remedy(self) -> &'static str {
        self.entry()[2]
    }

    fn entry(self) -> [&'static str; 3] {
        CATALOGUE[usize::from(self.0) - 1]
    }
}

impl TryFrom<u8> for Pattern {
    type Error = String;

    fn try_from(number: u8) -> Result<Self, String> {
        match number {
            1..=20 => Ok(Self(number)),
            _ => Err(format!("there is no pattern {number}")),
        }
    }
}
