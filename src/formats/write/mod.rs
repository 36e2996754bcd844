//! Writers: an [`Edition`](super::Edition) in, the same bytes out every time.

pub mod docx;
pub mod epub;
mod format;
pub mod html;
#[cfg(test)]
mod tests;
mod xhtml;

pub use format::Format;
#[cfg(test)]
pub use tests::draft_html;

const XML_DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

/// Appends formatted text to a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        use std::fmt::Write as _;
        let _ = write!($out, $($format)*);
    }};
}
use put;
