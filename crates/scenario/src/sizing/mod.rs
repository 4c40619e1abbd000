//! Sizing a queue: traffic from a CSV file, charts of a run, and sweeps of a setting.

mod chart;
mod curve;
mod figures;
mod sweep;

pub use self::{
    chart::{Chart, ChartRow, Charting},
    curve::{DateOrder, Decimal, Hints, RateCurve, Unread},
    figures::{duration, percent},
    sweep::{Band, Goal, Job, Knob, Point, Request, Sample, Sweep, Target, Trial, Verdict},
};
