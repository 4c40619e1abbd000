use anyhow::{Result, bail};
use brimful_core::{Message, Nanos};
use brimful_scenario::{Detail, Report, report::explain_stop, words::grouped};

use crate::{Outcome, input, output};

const ACTIONS_BETWEEN_UPDATES: u64 = 2_000_000;
/// Above this many messages, the table gives counts only.
const MESSAGES_LISTED: f64 = 10_000.0;
const BODIES_SHOWN: usize = 12;

/// Simulates a scenario, and says where its messages went.
#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(help = input::HELP)]
    input: String,
    /// Prints the report as JSON.
    #[arg(long)]
    json: bool,
    /// Leaves out the lists of messages, so that memory does not grow with their number.
    #[arg(long)]
    summary: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<Outcome> {
        let scenario = input::scenario(&self.input)?;
        let compiled = scenario.compile()?;
        let expected = compiled.plan.bounded_messages();
        let is_summary = self.summary || (!self.json && expected > MESSAGES_LISTED);
        let mut report = Report::begin(compiled, if is_summary { Detail::Summary } else { Detail::Full });
        let mut bar = None;
        while report.advance(ACTIONS_BETWEEN_UPDATES) {
            let bar = bar.get_or_insert_with(|| output::progress(expected as u64, "messages"));
            bar.set_position(report.simulation().totals().published);
        }
        drop(bar);

        if self.json {
            output::json(&report)?;
        } else {
            output::lines(for_people(&scenario.title, &report))?;
            report.warnings().iter().for_each(|warning| output::note(format_args!("warning: {}", warning.message)));
        }
        if let Some((limit, advice)) = report.simulation().stopped().map(explain_stop) {
            bail!("{limit}: {advice}");
        }
        Ok(Outcome::Done)
    }
}

fn for_people(title: &str, report: &Report) -> Vec<String> {
    let run = report.simulation();
    let (totals, topology) = (run.totals(), run.broker().topology());
    let mut lines = Vec::from_iter((!title.is_empty()).then(|| title.to_owned()));
    let [published, nacked, unroutable] = [totals.published, totals.nacked, totals.unroutable].map(grouped);
    lines.extend([format!("{published} published, {nacked} nacked, {unroutable} unroutable"), String::new()]);

    let header =
        ["queue", "offered", "acked", "dead-lettered", "refused", "lost", "purged", "ready", "unacked", "p99 wait"];
    let mut rows = vec![header.map(String::from).to_vec()];
    for (id, it) in topology.queue_ids().zip(&totals.queues) {
        let counts = [it.offered, it.acked, it.dead_lettered, it.refused, it.lost, it.purged, it.ready, it.unacked];
        let mut row = vec![topology.queue(id).name.to_string()];
        row.extend(counts.map(grouped));
        row.push(run.waits(id).quantile(0.99).map_or("-".into(), seconds));
        rows.push(row);
    }
    lines.extend(output::table(&rows, 1));

    let consumers = run.plan().consumer_ids().zip(&run.plan().consumers);
    let received: Vec<_> =
        consumers.filter_map(|(id, it)| Some(vec![it.name.clone(), bodies(report.delivered(id)?)])).collect();
    if !received.is_empty() {
        lines.push(String::new());
        lines.extend(output::table(&[vec![vec!["consumer".into(), "received".into()]], received].concat(), 2));
    }
    lines
}

fn seconds(time: Nanos) -> String {
    format!("{:.3} s", time as f64 / 1e9)
}

fn bodies(messages: &[Message]) -> String {
    let shorten = |message: &Message| message.body().chars().take(40).collect::<String>();
    let shown = messages.iter().take(BODIES_SHOWN).map(shorten).collect::<Vec<_>>().join(", ");
    match messages.len() {
        0 => "nothing".into(),
        count if count > BODIES_SHOWN => format!("{shown} and {} more", grouped((count - BODIES_SHOWN) as u64)),
        _ => shown,
    }
}
