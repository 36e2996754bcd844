//! Carries out what readers of the whole book have asked of one written chapter, and of no other.

use super::{Order, Record};
use crate::book::{Book, Role};
use crate::error::Result;
use crate::prompt::Prompt;
use crate::prompt::patch::Patch;
use crate::stages::revision::Origin;
use crate::stages::revision::editing::{self, Purpose};
use crate::task::{Header, Progress, Refusal, Step};
use crate::text::one_line;

pub fn progress(book: &Book, chapter: u32) -> Result<Progress> {
    let record = Record::of(book, chapter)?;
    Ok(match record.orders.is_empty() {
        true => Progress::Settled,
        false => Progress::step(BackEdit {
            chapter,
            round: record.back_edits.saturating_add(1),
            orders: record.orders.clone(),
        }),
    })
}

struct BackEdit {
    chapter: u32,
    round: u32,
    orders: Vec<Order>,
}

impl Step for BackEdit {
    fn header(&self) -> Header {
        let summary = format!("Make the readers' changes to chapter {}", self.chapter);
        Header::new("back-edit", Role::Editor, summary)
            .chapter(self.chapter)
            .numbered(self.round)
    }

    fn prompt(&self, book: &Book) -> Result<Prompt> {
        let orders = (self.orders.iter()).map(|Order { what, why, quote }| {
            one_line(&format!("At \"{quote}\": {what} Because: {why}"))
        });
        let prompt = editing::prompt(book, "back-edit", self.chapter)?;
        Ok(prompt
            .essential("The changes asked for", editing::numbered(orders))
            .json::<Patch>())
    }

    fn accept(&self, book: &mut Book, raw: &str) -> Result<(), Refusal> {
        // One passage cannot show what the whole book needed, so these face the gate instead of a comparison.
        let purposes = self.orders.iter().map(|order| Purpose {
            reason: one_line(&order.what),
            exempt: true,
        });
        editing::propose(
            book,
            self.chapter,
            Origin::BackEdit,
            &purposes.collect::<Vec<_>>(),
            raw,
        )?;
        Ok(Record::amend(book, self.chapter, |record| {
            record.orders.clear();
            record.back_edits = self.round;
        })?)
    }
}
