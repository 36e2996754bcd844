//! Holds for a human. They are kept apart from any text's verdict, so that no edit, new profile
//! or kinder judge can clear one: only a person's recorded decision does.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::judgment::{Ground, Suspicion};
use crate::book::Book;
use crate::error::Result;
use crate::text::{self, Fingerprint};

pub const RECORD: &str = ".novel/qa/holds.json";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct HumanHold {
    pub who: String,
    pub quote: String,
    pub reason: String,
    /// The lone file in which it was seen; the manuscript otherwise.
    pub file: Option<String>,
    pub text: Fingerprint,
    /// Why a person let it go.
    pub decision: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct HumanHolds {
    holds: Vec<HumanHold>,
}

impl HumanHolds {
    pub fn load(book: &Book) -> Result<Arc<Self>> {
        book.record(RECORD)
    }

    /// Changes the holds, and stages them if that made a difference.
    pub fn amend<T>(book: &mut Book, change: impl FnOnce(&mut Self) -> T) -> Result<T> {
        let before = Self::load(book)?;
        let mut holds = Self::clone(&before);
        let outcome = change(&mut holds);
        if holds.holds != before.holds {
            book.write_record(RECORD, &holds)?;
        }
        Ok(outcome)
    }

    /// Records a suspicion, unless it is known already or rests only on a name in `cast`.
    pub fn raise(
        &mut self,
        seen: &Suspicion,
        cast: &[String],
        file: Option<&str>,
        text: Fingerprint,
    ) {
        let who = text::slug(&seen.who);
        let bears_name =
            |name: &String| format!("-{}-", text::slug(name)).contains(&format!("-{who}-"));
        let known = self.of(file).any(|hold| {
            // A decision covers what the person saw. New words about the same figure are new.
            let covered = hold.decision.is_none() || hold.text == text || hold.quote == seen.quote;
            text::slug(&hold.who) == who && covered
        });
        if known || (seen.ground == Ground::NameOnly && cast.iter().any(bears_name)) {
            return;
        }
        self.holds.push(HumanHold {
            who: seen.who.clone(),
            quote: seen.quote.clone(),
            reason: seen.reason.clone(),
            file: file.map(str::to_owned),
            text,
            decision: None,
        });
    }

    /// A piece that moves within its collection takes its holds with it.
    pub fn copy(&mut self, from: Option<&str>, to: Option<&str>) {
        let moved = |hold: &HumanHold| HumanHold {
            file: to.map(str::to_owned),
            ..hold.clone()
        };
        let mut copies = Vec::from_iter(self.of(from).map(moved));
        copies.retain(|copy| !self.holds.contains(copy));
        self.holds.extend(copies);
    }

    pub fn of(&self, file: Option<&str>) -> impl Iterator<Item = &HumanHold> {
        self.holds
            .iter()
            .filter(move |hold| hold.file.as_deref() == file)
    }

    pub fn open(&self, file: Option<&str>) -> impl Iterator<Item = &HumanHold> {
        self.of(file).filter(|hold| hold.decision.is_none())
    }

    /// Settles every open hold, and returns whom they concerned.
    pub fn decide(&mut self, file: Option<&str>, why: &str) -> Vec<String> {
        let open = |hold: &&mut HumanHold| hold.file.as_deref() == file && hold.decision.is_none();
        let settle = |hold: &mut HumanHold| {
            hold.decision = Some(why.to_owned());
            hold.who.clone()
        };
        self.holds.iter_mut().filter(open).map(settle).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seen(who: &str, quote: &str, ground: Ground) -> Suspicion {
        Suspicion {
            who: who.into(),
            quote: quote.into(),
            reason: "An address is given.".into(),
            ground,
        }
    }

    #[test]
    fn the_cast_is_not_suspect_by_name_but_can_be_by_its_details() {
        let cast = ["ida-varga".to_owned()];
        for (who, ground, held) in [
            ("Ida Varga", Ground::NameOnly, 0),
            ("Ida", Ground::NameOnly, 0),
            ("Ida Varga", Ground::IdentifyingDetails, 1),
            ("Id", Ground::NameOnly, 1),
        ] {
            let mut holds = HumanHolds::default();
            holds.raise(
                &seen(who, "at number nine", ground),
                &cast,
                None,
                Fingerprint::of("one"),
            );
            assert_eq!(holds.open(None).count(), held, "{who} {ground:?}");
        }
    }

    #[test]
    fn a_decision_covers_only_what_the_person_saw() {
        let mut holds = HumanHolds::default();
        let raise = |holds: &mut HumanHolds, quote, text| {
            holds.raise(
                &seen("Mr Oak", quote, Ground::IdentifyingDetails),
                &[],
                None,
                Fingerprint::of(text),
            );
            holds.open(None).count()
        };
        assert_eq!(raise(&mut holds, "at number nine", "one"), 1);
        assert!(holds.decide(Some("song.md"), "another matter").is_empty());
        assert_eq!(holds.decide(None, "he has agreed"), ["Mr Oak"]);
        assert_eq!(raise(&mut holds, "at number nine", "two"), 0);
        assert_eq!(raise(&mut holds, "his diagnosis", "two"), 1);
    }
}
