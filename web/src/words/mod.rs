//! What the page says about a run. Every sentence is made from events, so it holds for any scenario.

pub(crate) mod captions;
pub(crate) mod causes;
pub(crate) mod labels;
pub(crate) mod notes;
pub(crate) mod sentences;
