import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { expect, open, test } from "./support.js";

const lines = (path) => readFileSync(path, "utf8").trim().split("\n").map((line) => JSON.parse(line));
const cases = readdirSync("tests/conformance").flatMap((name) => lines(`tests/conformance/${name}`));

/** As text both ways, since Playwright's own transfer would hide a Map or an undefined. */
const run = async (page, scenarios, options) =>
  JSON.parse(
    await page.evaluate(
      async ([text, options]) => {
        const plain = (_, value) => (value === undefined || value instanceof Map ? "not plain" : value);
        const reports = JSON.parse(text).map((it) => window.brimful.run(it, options).catch((error) => ({ error: error.message })));
        return JSON.stringify(await Promise.all(reports), plain);
      },
      [JSON.stringify(scenarios), options],
    ),
  );

/** A message's flags may be left out when they are false or empty. */
const withDefaults = (value) =>
  JSON.parse(JSON.stringify(value), (_, it) => (it?.body === undefined ? it : { redelivered: false, returned: false, deaths: [], ...it }));

test("every recorded case agrees with the broker in wasm", async ({ page }) => {
  await open(page);
  expect(cases.length).toBeGreaterThanOrEqual(329);
  const reports = await run(page, cases.map((it) => it.scenario));
  for (const [index, { name, expect: expected }] of cases.entries()) {
    if (expected.refused) expect(reports[index].error, name).toContain(expected.refused);
    else expect(withDefaults(reports[index]), name).toMatchObject(withDefaults(expected));
  }
});

test("frozen files and links of format 1 keep their outcomes in wasm", async ({ page }) => {
  await open(page);
  const frozen = lines("tests/frozen/format-1.jsonl");
  const reports = await run(page, frozen.map((it) => it.scenario));
  const codes = (report) => ({ ...report, warnings: report.warnings.map(({ code }) => code) });
  expect(reports.map(codes)).toMatchObject(frozen.map((it) => codes(it.report)));
  for (const { link } of frozen) {
    await page.goto("about:blank");
    await open(page, link.slice(link.indexOf("#")));
  }
});

test("a random run gives the same report natively and in wasm", async ({ page }) => {
  const scenario = {
    version: 1,
    seed: 42,
    queues: [{ name: "__proto__", arguments: { "x-max-length": 7, "x-max-length-bytes": 9e9 } }],
    producers: [{ routing_key: "__proto__", count: 3000, rate_per_s: 900, arrivals: "poisson", size: 1e9, sizes: "lognormal", size_p99: 5e9 }],
    consumers: [{ name: "__proto__", queue: "__proto__", prefetch: 2, work_ms: 1.3, work: "exponential", requeue_share: 0.1 }],
  };
  await open(page);
  for (const summary of [false, true]) {
    const flags = ["run", "-", "--json", ...(summary ? ["--summary"] : [])];
    const native = execFileSync(process.env.BRIMFUL ?? "target/release/brimful", flags, { input: JSON.stringify(scenario) });
    const [report] = await run(page, [scenario], { summary });
    expect(JSON.stringify(report)).toBe(JSON.stringify(JSON.parse(native)));
    expect([Object.keys(report.depth), "published" in report]).toEqual([["__proto__"], !summary]);
  }
});
