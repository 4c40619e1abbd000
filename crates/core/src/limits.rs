//! Every limit of Brimful, in one place. Each is set above what real set-ups need, and exists so that a
//! hostile scenario ends in a message and not in a hang.

/// Bytes in a scenario, definitions or CSV file.
pub const FILE_BYTES: usize = 64 << 20;
/// Bytes that a share link may inflate to.
pub const LINK_BYTES: usize = 8 << 20;
/// Depth of nesting in JSON and in a pattern.
pub const NESTING: usize = 48;
/// Values in one JSON document, since each takes far more memory than its text.
pub const JSON_VALUES: usize = 3_000_000;
/// Values in all of a scenario's arguments, headers and policy definitions.
pub const TABLE_VALUES: usize = 1_000_000;
/// Problems kept about one input, and warnings about keys that are not simulated.
pub const PROBLEMS: usize = 10_000;
/// Bytes in the name of a producer, consumer, random stream or policy.
pub const NAME_BYTES: usize = 1_000;
/// Poison bodies of one consumer.
pub const POISON_BODIES: usize = 1_000;
/// Exchanges, queues, producers and consumer instances, each.
pub const NODES: usize = 20_000;
/// Bindings.
pub const BINDINGS: usize = 100_000;
/// Policies, those that steps set included.
pub const POLICIES: usize = 5_000;
/// Steps, the points of a rate curve, and the items of any other list of the format.
pub const STEPS: usize = 200_000;
/// Bytes that one message may count as.
pub const MESSAGE_BYTES: u64 = 1 << 40;
/// The latest time in a run: 100 years.
pub const TIME_MS: u64 = 3_155_760_000_000;
/// Messages that a scenario may ask to publish.
pub const MESSAGES_PER_RUN: u64 = 1_000_000_000;
/// Messages from producers that nothing ends, shared equally among them.
pub const ENDLESS_MESSAGES: u64 = 1_000_000;
/// Messages that are ready, unacked or waiting to be resent, at one time.
pub const MESSAGES_HELD: u64 = 10_000_000;
/// Events in one instant of simulated time.
pub const EVENTS_PER_INSTANT: u64 = 40_000_000;
/// Requeues and rejections in one instant, besides [`EVENTS_PER_MESSAGE`] for each message held.
pub const RETURNS_PER_INSTANT: u64 = 100_000;
/// Events in a run without a duration, besides [`EVENTS_PER_MESSAGE`].
pub const EVENTS_PER_RUN: u64 = 1_000_000;
/// Events in a run with a duration, besides [`EVENTS_PER_MESSAGE`].
pub const EVENTS_PER_TIMED_RUN: u64 = 40_000_000;
/// Further events allowed for each queue that each published message is routed to.
pub const EVENTS_PER_MESSAGE: u64 = 200;
/// Times that a producer may resend one message.
pub const RESENDS: u64 = 10_000;
/// Estimated bytes of the checkpoints that make seeking fast. Past it, they are thinned out.
pub const HISTORY_BYTES: u64 = 192 << 20;
/// Dead letters that one command may set off beyond those it pushes out of a queue itself.
pub const DEAD_LETTER_CASCADE: u64 = 2_000_000;
/// Work on routes and x-death headers in a run: about one unit for a comparison, or for two bytes kept.
pub const ROUTING_WORK: u64 = 200_000_000;
/// Estimated bytes of JSON in a report's lists of messages.
pub const REPORT_BYTES: u64 = 256 << 20;
/// Instructions that one policy pattern may compile to.
pub const PATTERN_SIZE: usize = 20_000;
/// Steps to match one pattern against one name.
pub const PATTERN_STEPS: u64 = 1_000_000;
/// Steps to match all of a scenario's patterns against all of its names.
pub const PATTERN_STEPS_IN_ALL: u64 = 200_000_000;
/// Events in the run that judges a lesson's goal. A longer run does not meet it.
pub const LESSON_EVENTS: u64 = 20_000;
/// Tokens in pasted code, and steps to read it.
pub const CODE_STEPS: usize = 3_000_000;
/// Entries of one map in pasted code.
pub const CODE_MAP_ENTRIES: usize = 256;
/// Bytes of one string in pasted code, so that one added to itself cannot fill the memory.
pub const CODE_TEXT_BYTES: usize = 1_024;
/// Bytes of one variable in pasted commands, for the same reason.
pub const SHELL_VARIABLE_BYTES: usize = 4_096;
/// Runs of each value in a sweep.
pub const SWEEP_SEEDS: u64 = 1_000;
/// Values that a sweep is given.
pub const SWEEP_VALUES: u64 = 1_000;
/// Actions that are replayed on a real broker, which may be one that matters.
pub const VERIFY_ACTIONS: usize = 1_000_000;
/// Bytes that are published to a real broker.
pub const VERIFY_BYTES: u64 = 1 << 30;
/// Minutes that a replay on a real broker takes.
pub const VERIFY_MINUTES: u64 = 60;
