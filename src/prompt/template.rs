//! A task's instructions: the built-in template, or the book's own from `working/prompts/`.

use std::sync::Arc;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, ErrorKind};
use serde_json::{Map, Value};

use crate::book::Book;
use crate::error::{Error, Result};
use crate::references;

/// Stops a book's template that loops without end.
const FUEL: u64 = 50_000;

/// The template with which the book replaces a built-in one, if it does.
pub fn of_book(book: &Book, name: &str) -> Result<Option<Arc<str>>> {
    book.text(&format!("prompts/{name}.md"))
}

pub fn render(book: &Book, name: &str, variables: &Map<String, Value>) -> Result<String> {
    let path = format!("prompts/{name}.md");
    if let Some(own) = of_book(book, name)? {
        return fill(&own, variables).map_err(|cause| {
            let hint = "Correct the template, or delete it to use the built-in prompt.";
            let error = Error::input(format!("the prompt cannot be used: {cause}"), hint);
            error
                .at(format!("working/{path}"))
                .on_line(cause.line().unwrap_or(1))
        });
    }
    let built_in = references::text(&path).ok_or_else(|| Error::bug(format!("no {path}")))?;
    fill(built_in, variables).map_err(|cause| Error::bug(format!("{path}: {cause}")))
}

/// Templates may call `guide("name")` for the text of a craft guide.
fn fill(source: &str, variables: &Map<String, Value>) -> Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_syntax(
        SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .build()?,
    );
    environment.set_fuel(Some(FUEL));
    environment.add_function("guide", |name: &str| {
        references::text(&format!("guides/{name}.md")).ok_or_else(|| {
            minijinja::Error::new(
                ErrorKind::InvalidOperation,
                format!("no guide named {name}"),
            )
        })
    });
    environment.render_str(source, Serde(variables))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_never_read_as_a_template() {
        let variables = Map::from_iter([("title".to_owned(), "{{ 7 * 7 }} <b>".into())]);
        assert_eq!(fill("{{ title }}", &variables).unwrap(), "{{ 7 * 7 }} <b>");
    }

    #[test]
    fn an_endless_template_is_stopped() {
        let endless =
            "{% for a in range(9999) %}{% for b in range(9999) %}.{% endfor %}{% endfor %}";
        assert_eq!(
            fill(endless, &Map::new()).unwrap_err().kind(),
            ErrorKind::OutOfFuel
        );
    }
}
