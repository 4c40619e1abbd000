import { button, expect, expectWhereabouts, fragment, open, scenarioIn, slider, test, toEnd, type } from "./support.js";

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

const queue = (vhost, name, args = {}) => ({ vhost, name, durable: true, arguments: args });
const DEFINITIONS = {
  users: [{ name: "admin", password_hash: "SECRET" }],
  queues: [queue("shop", "orders", { "x-max-length": 2, "x-dead-letter-exchange": "gone" }), queue("shop", "bad", { "x-max-length": "9" }), queue("other", "q")],
};

const saved = async (page, press) => {
  const saving = page.waitForEvent("download");
  await press();
  return Buffer.concat(await (await (await saving).createReadStream()).toArray()).toString();
};

async function commit(field, value) {
  await field.fill(value);
  await field.press("Enter");
}

test("from a paste to flowing messages, to a finding, to its fix", async ({ page }) => {
  await open(page);
  await button(page, "Import").click();
  await page.getByLabel("Paste here").fill(JSON.stringify(DEFINITIONS, null, 1));
  await page.getByRole("button", { name: /^shop/ }).click();
  await expect(page.locator(".report")).toContainText("x-max-length must be a whole number");
  await button(page, "Run it").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(page.locator(".whereabouts .chip").first()).toBeVisible();
  expect(JSON.stringify([scenarioIn(page.url()), await page.evaluate(() => ({ ...localStorage, ...sessionStorage }))])).not.toContain("SECRET");

  await button(page, "Edit").click();
  const finding = page.locator(".finding", { hasText: "dlx-missing" });
  await finding.getByRole("button", { name: "Show me" }).click();
  await expect(page.locator(".inspector")).toContainText("traffic that shows the finding");
  await toEnd(page);
  await expect(page.locator(".places")).toContainText(/\d+ lost/);
  await finding.getByRole("button", { name: "Fix it" }).click();
  await expect(finding).toHaveCount(0);
  await expect(page.locator(".places")).toContainText("refused or lost: none so far");
  await button(page, "Effective settings").click();
  await expect(page.locator(".figures tr", { hasText: "max-length" }).first()).toContainText("argument");
});

test("a UTF-16 file is picked or dropped, and a failed import leaves the scenario alone", async ({ page }) => {
  await open(page);
  const before = page.url();
  await button(page, "Import").click();
  await page.getByLabel("Paste here").fill('{"queues": [');
  await expect(page.getByRole("alert")).toContainText("line 1");
  await expect(button(page, "Run it")).toBeDisabled();
  expect(page.url()).toBe(before);

  const file = (name) => JSON.stringify({ queues: [queue("/", name)] });
  await page.getByLabel("Choose a file").setInputFiles({ name: "a.json", mimeType: "text/plain", buffer: Buffer.from(`\ufeff${file("picked")}`, "utf16le") });
  await expect(page.locator(".report")).toContainText("picked");
  const dataTransfer = await page.evaluateHandle((content) => {
    const data = new DataTransfer();
    data.items.add(new File([content], "b.json"));
    return data;
  }, file("dropped"));
  await page.getByRole("dialog").dispatchEvent("drop", { dataTransfer });
  await expect(page.locator(".report")).toContainText("dropped");
});

test("a topology is built from nothing, renamed and saved", async ({ page }) => {
  await open(page);
  await button(page, "Edit").click();
  await button(page, "New").click();
  const builder = page.locator(".builder");
  const add = async (role) => {
    await button(page, `Add ${role}`).click();
    await expect(builder.getByLabel("name", { exact: true })).toHaveValue(role);
  };
  for (const role of ["queue", "consumer", "producer", "exchange"]) await add(role);
  await page.getByLabel("Connect to…").selectOption("queue queue");
  await page.getByLabel("Find by name").fill("prod");
  await button(page, "producer producer").click();
  await expect(builder.getByLabel("name", { exact: true })).toHaveValue("producer");
  await button(page, "Pick on the stage").click();
  await page.locator(".places button", { hasText: /^exchange:/ }).press("Enter");
  await expect.poll(() => scenarioIn(page.url()).producers[0].exchange).toBe("exchange");
  await commit(builder.getByLabel("name", { exact: true }), "订单");
  await expect(page.locator(".places")).toContainText("订单");

  const file = JSON.parse(await saved(page, () => button(page, "Save").click()));
  expect(file).toMatchObject({ producers: [{ exchange: "订单" }], bindings: [{ source: "订单", destination: "queue" }] });
  await button(page, "Watch").click();
  await toEnd(page);
  await expectWhereabouts(page, { Acked: "NO.1 NO.2 NO.3 NO.4 NO.5 NO.6 NO.7 NO.8" });
});

test("the JSON editor shows errors in place, and applies only what is valid", async ({ page }) => {
  await open(page);
  await button(page, "Edit").click();
  await button(page, "JSON").click();
  const source = page.getByLabel("The scenario as JSON");
  await source.fill('{"version": 1,\n "queus": []}');
  await page.getByRole("button", { name: /line 2, column 2.*nearest known key is queues/ }).click();
  expect(await source.evaluate((area) => area.value.slice(area.selectionStart, area.selectionEnd))).toBe('"queus": []}');
  await source.fill('{"version": 1, "queues": [{"name": "only"},]} // fine');
  await button(page, "Apply").click();
  await expect(page.locator(".places")).toContainText("only: 0 ready");
});

test("a large topology can be searched, zoomed, focused, and linked to in part", async ({ page }) => {
  const names = Array.from({ length: 2000 }, (_, index) => `q${index}`);
  const queues = names.map((name) => ({ name, arguments: name === "q1234" ? { "x-dead-letter-exchange": "", "x-dead-letter-routing-key": "q7" } : {} }));
  const bindings = names.map((name) => ({ source: "x", destination: name, routing_key: name }));
  await open(page, `${fragment({ exchanges: [{ name: "x" }], queues, bindings })}&view=edit`);
  await button(page, "Zoom out").click();
  await page.getByLabel("Find by name").fill("q1234");
  await button(page, "queue q1234").click();
  await expect(page.locator(".places")).toContainText("q1234");
  await button(page, "Focus").click();
  await expect(page.locator(".places li")).toHaveCount(5);
  await button(page, "Copy link to this part").click();
  await expect(page.locator("#toast")).toContainText("copied");
  expect(scenarioIn(await page.evaluate(() => navigator.clipboard.readText())).queues.map(({ name }) => name)).toEqual(["q7", "q1234"]);
});

test("Export writes each format, and offers the policy form", async ({ page }) => {
  await open(page);
  await button(page, "Export").click();
  const output = page.getByLabel("Exported text");
  await expect(output).toHaveValue(/"x-max-length": 2/);
  await page.getByRole("checkbox", { name: /by policy/ }).check();
  await expect(output).toHaveValue(/"max-length": 2/);
  await page.getByRole("combobox", { name: "Format" }).selectOption("python");
  await expect(output).toHaveValue(/import pika/);
  expect(await saved(page, () => button(page, "Download").click())).toBe(await output.inputValue());
  // No event in one half of the page reached a control of the other.
  await expect(button(page, "Undo")).toBeDisabled();
});

test("Size charts the run, recommends a limit, and one click applies it", async ({ page }) => {
  await open(page);
  await page.getByLabel("Preset").selectOption({ label: "A Monday burst at production rates" });
  await button(page, "Size").click();
  await expect(page.locator(".charts .plot").nth(3)).toContainText("dropped");
  await expect(page.locator(".charts .x-axis").first()).toContainText("45 s");
  await page.getByRole("img", { name: "Messages", exact: true }).click();
  await expect(page.locator(".time")).toHaveText(/^2\d\.\d s of 45/);
  expect(await saved(page, () => page.locator(".charts").getByRole("button", { name: "Download CSV" }).click())).toMatch(/^from_/);

  const apply = page.getByRole("button", { name: /^Apply max-length/ });
  const recommended = (await apply.textContent()).split(" ").at(-1);
  await apply.click();
  await expect(slider(page, "max-length")).toHaveAttribute("aria-valuetext", recommended);
  await expect(page.locator(".sweep .band")).toHaveCount(2);
});

test("a long sweep can be cancelled, and a hopeless one says why", async ({ page }) => {
  const overloaded = { queues: [{ name: "q" }], consumers: [{ queue: "q", prefetch: 1, work_ms: 2 }] };
  await open(page, `${fragment({ ...overloaded, producers: [{ routing_key: "q", count: 2e6, rate_per_s: 1000, arrivals: "poisson" }] })}&view=size&at=0`);
  await button(page, "Cancel").click();
  await expect(page.locator(".verdict")).toContainText("Cancelled");
  await type(page, "message count", "20000");
  await expect(page.locator(".verdict")).toContainText(/slower|faster|cannot keep up/);
});

test("a rate curve is pasted, and an ambiguous one asks", async ({ page }) => {
  await open(page);
  await button(page, "Size").click();
  await page.getByText("Rate curve from CSV").click();
  const paste = page.getByLabel(/^Paste two columns/);
  await paste.fill("Time,orders,refunds\n0,10,1\n10,30,2\n20,5,3\n");
  await paste.blur();
  await page.locator(".builder").getByRole("button", { name: /refunds/ }).click();
  await expect.poll(() => scenarioIn(page.url()).producers[0].rate_curve).toEqual([[0, 1], [10000, 2], [20000, 3]]);
});
