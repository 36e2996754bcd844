//! Turns a task into the request that a model is sent.

use crate::book::Book;
use crate::error::Result;
use crate::prompt::{Keep, Prompt, tokens};
use crate::provider::{Model, Request};
use crate::run::continuation;
use crate::run::token_counts::TokenCounts;
use crate::task::Task;

/// The task's prompt, followed by the end of `so_far` and a request for the rest.
pub fn continuing(book: &Book, task: &Task, model: &Model, so_far: &str) -> Result<Request> {
    let prompt = task.prompt.as_deref().unwrap_or_default();
    let addition = Prompt::new("continue")
        .optional("Your reply so far", so_far, Keep::End)
        .var("last_words", continuation::last_words(so_far));
    let pack = |window: u64| {
        let room = (window as usize).saturating_sub(tokens(prompt));
        addition.pack(book, room, &[])
    };
    let usable = TokenCounts::of(book, model).usable_window(model);
    let packed = pack(usable).or_else(|_| pack(model.window))?;
    Ok(with_prompt(task, format!("{prompt}\n{}", packed.text)))
}

pub fn first(task: &Task) -> Request {
    with_prompt(task, task.prompt.clone().unwrap_or_default())
}

/// The output cap is left for the caller to set.
fn with_prompt(task: &Task, mut prompt: String) -> Request {
    let described = serde_json::json!(Task {
        prompt: Some(prompt.clone()),
        ..task.clone()
    });
    let rest = prompt.split_off(prompt.floor_char_boundary(task.cacheable[1]));
    let context = prompt.split_off(prompt.floor_char_boundary(task.cacheable[0]));
    Request {
        name: task.recording.clone(),
        prefix: prompt,
        context,
        rest,
        schema: task.schema.clone(),
        max_output_tokens: 0,
        task: described,
    }
}

/// What the prompt leaves of the model's window. A correction is no certainty, so it never takes
/// the least room that packing keeps for a reply; the server then has the last word.
pub fn room_for_reply(task: &Task, model: &Model, counts: TokenCounts, prompt: &str) -> u64 {
    let left_by = |prompt_tokens: u64| model.window.saturating_sub(prompt_tokens);
    let least = (task.reply_tokens as u64).min(model.window / 8);
    let least = least.min(left_by(tokens(prompt) as u64)).max(1);
    left_by(counts.expected(prompt)).max(least)
}
