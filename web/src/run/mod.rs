//! A run as the page plays it. Plain Rust, tested without a browser.

pub(crate) mod beat;
pub(crate) mod cast;
pub(crate) mod cursor;
pub(crate) mod lane;
pub(crate) mod ledger;
pub(crate) mod log;
pub(crate) mod player;
pub(crate) mod story;
pub(crate) mod survey;
pub(crate) mod traffic;
pub(crate) mod whereabouts;

#[cfg(test)]
pub(crate) mod tests;
