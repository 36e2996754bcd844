//! The use cases that span several modules.

pub(crate) mod lint;
