//! Reads, runs and shares Brimful scenarios.
//!
//! ```
//! use brimful_scenario::{Detail, Scenario};
//!
//! let scenario = Scenario::read(br#"{
//!     "version": 1,
//!     "queues": [{"name": "jobs", "arguments": {"x-max-length": 2}}],
//!     "producers": [{"name": "app", "routing_key": "jobs", "count": 5}]
//! }"#)?;
//! let report = serde_json::to_value(scenario.run(Detail::Summary)?).unwrap();
//! assert_eq!(report["totals"]["queues"]["jobs"]["lost"], 3);
//!
//! let link = scenario.link("https://example.org/");
//! assert_eq!(Scenario::from_link(&link)?, scenario);
//! # Ok::<(), brimful_scenario::Problems>(())
//! ```
//!
//! What is documented here is kept in every later release. The hidden modules serve Brimful's own page and
//! command line, and are no interface for other programs.

#[doc(hidden)]
pub mod builtin;
#[doc(hidden)]
pub mod compile;
#[doc(hidden)]
pub mod export;
#[doc(hidden)]
pub mod format;
#[doc(hidden)]
pub mod import;
#[doc(hidden)]
pub mod inspect;
#[doc(hidden)]
pub mod json;
#[doc(hidden)]
pub mod lessons;
#[doc(hidden)]
pub mod link;
#[doc(hidden)]
pub mod problem;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod sizing;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod tune;
#[doc(hidden)]
pub mod words;

pub use format::Scenario;
pub use problem::{Problem, Problems};
pub use report::{Detail, Report};
