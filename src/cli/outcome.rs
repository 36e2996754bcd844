//! What a verb returns: one result, rendered as JSON or as a view for people.

use serde::Serialize;
use serde_json::Value;

use super::envelope::{Envelope, Exit};
use super::page::{Page, Tone};
use crate::error::Error;

type View = Box<dyn FnOnce(&mut Page)>;

pub struct Outcome {
    exit: Exit,
    body: Body,
    messages: Vec<String>,
    view: Option<View>,
}

enum Body {
    Result(Value),
    Plain(String),
}

impl Outcome {
    pub fn new(exit: Exit, result: impl Serialize) -> Self {
        match serde_json::to_value(result) {
            Ok(result) => Self::of(exit, Body::Result(result)),
            Err(cause) => Error::bug(format!("the result is not JSON: {cause}")).into(),
        }
    }

    pub fn success(result: impl Serialize) -> Self {
        Self::new(Exit::Success, result)
    }

    /// Text printed as it is, with no envelope.
    pub fn plain(text: String) -> Self {
        Self::of(Exit::Success, Body::Plain(text))
    }

    fn of(exit: Exit, body: Body) -> Self {
        Self {
            exit,
            body,
            messages: Vec::new(),
            view: None,
        }
    }

    pub fn message(self, message: impl Into<String>) -> Self {
        self.messages([message.into()])
    }

    pub fn messages(mut self, messages: impl IntoIterator<Item = String>) -> Self {
        self.messages.extend(messages);
        self
    }

    /// Sets the human view. Without one, people are shown the messages.
    pub fn view(mut self, view: impl FnOnce(&mut Page) + 'static) -> Self {
        self.view = Some(Box::new(view));
        self
    }

    /// Puts something above the human view.
    pub fn preceded_by(mut self, first: impl FnOnce(&mut Page) + 'static) -> Self {
        let rest = self.view.take();
        self.view(|page| {
            first(page);
            rest.into_iter().for_each(|view| view(page));
        })
    }

    /// Adds to the end of the human view, if it has one.
    pub fn followed_by(mut self, more: impl FnOnce(&mut Page) + 'static) -> Self {
        self.view = self.view.take().map(|view| -> View {
            Box::new(move |page| {
                view(page);
                more(page);
            })
        });
        self
    }

    pub fn exit(&self) -> Exit {
        self.exit
    }

    pub fn said(&self) -> &[String] {
        &self.messages
    }

    /// This outcome as a part of another's result: its own result, with its exit code.
    pub fn embedded(&self) -> Value {
        let mut result = match &self.body {
            Body::Result(Value::Object(result)) => result.clone(),
            _ => serde_json::Map::new(),
        };
        result.insert("exit".to_owned(), (self.exit as u8).into());
        Value::Object(result)
    }

    /// Adds the human view to a page.
    pub fn show(self, page: &mut Page) {
        match self.view {
            Some(view) => view(page),
            None => self.messages.iter().for_each(|message| page.line(message)),
        }
    }

    pub fn render(self, command: &str, human: bool) -> String {
        match self.body {
            Body::Plain(text) => text,
            Body::Result(_) if human => {
                let mut page = Page::default();
                self.show(&mut page);
                page.finish()
            }
            Body::Result(result) => {
                let envelope = Envelope::new(command, self.exit, &result, &self.messages);
                serde_json::to_string(&envelope).expect("JSON values serialise") + "\n"
            }
        }
    }
}

impl From<Error> for Outcome {
    fn from(error: Error) -> Self {
        Self::new(Exit::of(&error), error.result())
            .messages([error.located(), error.hint().to_owned()])
            .view(move |page| {
                page.spans([Tone::Bad.on("error: "), error.located().into()]);
                page.spans([Tone::Accent.on("hint: "), error.hint().into()]);
            })
    }
}
