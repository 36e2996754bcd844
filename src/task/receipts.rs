//! The record of each task: the replies it accepted, and those it sent back.

use serde::{Deserialize, Serialize};

use crate::book::{Book, Role};
use crate::error::Result;
use crate::text::Fingerprint;

const RECEIPTS: &str = ".novel/tasks";
/// Accepted replies, in the layout that `replay:` reads.
const REPLIES: &str = ".novel/replies";
const UNUSED_REPLIES: &str = ".novel/unused";

/// What was known of a task when its reply was accepted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Receipt {
    pub id: String,
    pub kind: String,
    pub role: Option<Role>,
    pub chapter: Option<u32>,
    pub reply: Fingerprint,
    /// The hash of the frozen block that headed the prompt.
    pub frozen: Option<Fingerprint>,
    /// The sections of the prompt that were cut or dropped to fit the window.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
    /// Estimates, since a reply may come from anywhere.
    pub prompt_tokens: usize,
    pub reply_tokens: usize,
}

/// The replies sent back for one id.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Rejected {
    id: String,
    /// Since the last `retry`.
    pub tries: u32,
    pub ever: u32,
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct TaskRecord {
    accepted: Vec<Receipt>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rejected: Option<Rejected>,
}

/// The part of an id before its hash.
pub fn name_of(id: &str) -> &str {
    id.rsplit_once('@').map_or(id, |(name, _)| name)
}

fn path(name: &str) -> String {
    format!("{RECEIPTS}/{}.json", flat(name))
}

fn flat(name: &str) -> String {
    name.replace('/', ".")
}

fn load(book: &Book, name: &str) -> Result<TaskRecord> {
    Ok(TaskRecord::clone(&*book.record(&path(name))?))
}

/// Every accepted task of these kinds, in order of name.
pub fn of_kinds(book: &Book, kinds: &[&str]) -> Result<Vec<Receipt>> {
    let mut receipts = Vec::new();
    for file in book.list(RECEIPTS)? {
        if let Some(name) = file.strip_suffix(".json")
            && name.split('.').any(|word| kinds.contains(&word))
        {
            receipts.extend(load(book, name)?.accepted);
        }
    }
    Ok(receipts)
}

/// The estimated tokens, in and out, of every accepted task.
pub fn tokens(book: &Book) -> Result<u64> {
    let mut tokens = 0_u64;
    for file in book.list(RECEIPTS)? {
        for receipt in load(book, file.trim_end_matches(".json"))?.accepted {
            tokens = tokens
                .saturating_add(receipt.prompt_tokens.saturating_add(receipt.reply_tokens) as u64);
        }
    }
    Ok(tokens)
}

/// How many replies the book has accepted.
pub fn replies(book: &Book) -> Result<usize> {
    let files = book.list(REPLIES)?;
    Ok(files.iter().filter(|file| file.ends_with(".txt")).count())
}

pub fn rejected(book: &Book, id: &str) -> Result<Rejected> {
    Ok(load(book, name_of(id))?
        .rejected
        .filter(|rejected| rejected.id == id)
        .unwrap_or_default())
}

/// Whether the last reply to the task of this name was sent back.
pub fn was_sent_back(book: &Book, name: &str) -> Result<bool> {
    Ok(load(book, name)?.rejected.is_some())
}

pub fn has_accepted(book: &Book, id: &str, reply: Fingerprint) -> Result<bool> {
    let accepted = load(book, name_of(id))?.accepted;
    Ok(accepted
        .iter()
        .any(|receipt| receipt.id == id && (receipt.role.is_none() || receipt.reply == reply)))
}

/// A name comes round again after a budget is reset; its later replies are `name~2`, `name~3`.
pub fn next_recording(book: &Book, name: &str) -> Result<String> {
    Ok(match load(book, name)?.accepted.len() {
        0 => flat(name),
        earlier => format!("{}~{}", flat(name), earlier + 1),
    })
}

pub fn accept(book: &mut Book, receipt: Receipt, reply: &str) -> Result<()> {
    let name = name_of(&receipt.id).to_owned();
    if receipt.role.is_some() {
        book.write(
            &format!("{REPLIES}/{}.txt", next_recording(book, &name)?),
            reply,
        )?;
    }
    let mut accepted = load(book, &name)?.accepted;
    accepted.push(receipt);
    book.write_record(
        &path(&name),
        &TaskRecord {
            accepted,
            rejected: None,
        },
    )
}

/// Spends a try, and returns how many have been spent.
pub fn reject(book: &mut Book, id: &str, problems: &[String]) -> Result<u32> {
    amend_rejected(book, id, |rejected| {
        rejected.tries = rejected.tries.saturating_add(1);
        rejected.ever = rejected.ever.saturating_add(1);
        rejected.problems = problems.to_vec();
    })
}

pub fn restore_tries(book: &mut Book, id: &str) -> Result<()> {
    amend_rejected(book, id, |rejected| rejected.tries = 0).map(drop)
}

fn amend_rejected(book: &mut Book, id: &str, change: impl FnOnce(&mut Rejected)) -> Result<u32> {
    let mut rejected = Rejected {
        id: id.to_owned(),
        ..rejected(book, id)?
    };
    change(&mut rejected);
    let tries = rejected.tries;
    let record = TaskRecord {
        rejected: Some(rejected),
        ..load(book, name_of(id))?
    };
    book.write_record(&path(name_of(id)), &record)?;
    Ok(tries)
}

/// Keeps a reply that the book did not take, and returns where.
pub fn keep_unused(book: &mut Book, id: &str, reply: &str) -> Result<String> {
    let path = format!(
        "{UNUSED_REPLIES}/{}.{}.txt",
        flat(id),
        Fingerprint::of(reply).short()
    );
    book.write(&path, reply)?;
    Ok(format!("working/{path}"))
}
