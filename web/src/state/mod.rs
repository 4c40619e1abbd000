//! What the user has chosen. The running simulation is kept apart from it, in [`crate::deck`].

pub(crate) mod address;
pub(crate) mod compare;
pub(crate) mod hands;
pub(crate) mod knobs;
pub(crate) mod panel;
pub(crate) mod studio;

#[cfg(test)]
mod tests;
