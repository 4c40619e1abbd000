import { button, expect, expectWhereabouts, open, scenarioIn, slider, test, toEnd, type } from "./support.js";

test("a story tells why, shows x-death, and each sentence jumps to its moment", async ({ page }) => {
  await open(page);
  await page.getByRole("radio", { name: "policy" }).check();
  await toEnd(page);
  await button(page, "NO.5").click();
  const pushed = page.locator(".story .line", { hasText: "Pushed out" });
  await expect(pushed).toContainText("by NO.7: max-length is 2 (set by policy business-limits)");
  await page.getByText("Its x-death header").click();
  expect(JSON.parse(await page.locator(".story pre").textContent())).toEqual([
    { count: 1, reason: "maxlen", queue: "business", time: 0, exchange: "business", "routing-keys": ["rk"] },
  ]);
  await pushed.click();
  await expect(page.locator(".headline")).toContainText("NO.7 arrives when business is full");
  await expectWhereabouts(page, { Ready: "NO.6 NO.7", Unacked: "NO.1", "Dead-lettered": "NO.2 NO.3 NO.4 NO.5" });
});

test("the log is filtered, and a line selects its message", async ({ page }) => {
  await open(page);
  await button(page, "Event log").click();
  await page.getByLabel("Kind of event").selectOption("losses");
  await expect(page.locator(".log .line")).toHaveCount(5);
  await page.getByLabel("Filter").fill("no.2");
  await expect(page.locator(".log .line")).toHaveCount(1);
  await page.locator(".log .line").click();
  await button(page, "The story of NO.2").click();
  await expect(page.locator(".story")).toContainText("Pushed out of business by NO.4");
});

test("each action by hand is a step; acting in the past forks the run, and undo brings it back", async ({ page }) => {
  await open(page);
  await slider(page, "Timeline").fill("100");
  await page.getByText("More by hand").click();
  const steps = () => (scenarioIn(page.url()).steps ?? []).map((step) => step.do);
  const act = async (name, rows) => {
    await button(page, name).click();
    await expectWhereabouts(page, rows);
    await expect(button(page, "Play")).toBeVisible();
  };
  const dead = "NO.2 NO.3 NO.4 NO.5 NO.6";
  await act("Ack", { Ready: "NO.8", Unacked: "NO.7", Acked: "NO.1", "Dead-lettered": dead });
  await act("Publish one", { Ready: "NO.8 NO.9", Unacked: "NO.7", Acked: "NO.1", "Dead-lettered": dead });
  await act("Reject", { Ready: "NO.9", Unacked: "NO.8", Acked: "NO.1", "Dead-lettered": `${dead} NO.7` });
  await act("Crash", { Ready: "NO.8 NO.9", Acked: "NO.1", "Dead-lettered": `${dead} NO.7` });
  await act("Apply now as a policy", { Ready: "NO.9", Acked: "NO.1", "Dead-lettered": `${dead} NO.7 NO.8` });
  await act("Purge business", { Acked: "NO.1", "Dead-lettered": `${dead} NO.7 NO.8`, Lost: "NO.9" });
  await page.getByLabel("body to publish").fill("mine");
  await page.getByLabel("body to publish").press("Enter");
  await act("Publish this", { Ready: "mine", Acked: "NO.1", "Dead-lettered": `${dead} NO.7 NO.8`, Lost: "NO.9" });
  await act("Stall or resume worker", { Unacked: "mine", Acked: "NO.1", "Dead-lettered": `${dead} NO.7 NO.8`, Lost: "NO.9" });
  const all = ["ack", "publish", "reject", "crash", "set_policy", "purge", "publish", "resume"];
  await expect.poll(steps).toEqual(all);
  await expect(page.locator(".track .step")).toHaveAttribute("d", /M/);

  await slider(page, "Timeline").fill("50");
  await button(page, "Requeue").click();
  await expect.poll(steps).toEqual(["nack"]);
  await button(page, "Undo").click();
  await expect.poll(steps).toEqual(all);
  await button(page, "Redo").click();
  await expect.poll(steps).toEqual(["nack"]);
});

test("Compare starts with the three overflow modes, and a lane may differ in anything", async ({ page }) => {
  await open(page);
  await button(page, "Compare").click();
  await expect(page.locator(".outcome p")).toHaveText([/Acked 3Dead-lettered 5$/, /Acked 3Refused 5✕ nacked 5/, /Dead-lettered 5✕ nacked 5/]);
  await expect(page.getByRole("heading", { name: "7 of 8 messages fare differently" })).toBeVisible();
  await expect(page.locator(".fates").getByRole("img", { name: "differs" })).toHaveCount(7);

  await page.getByRole("combobox", { name: "Setting of lane 2" }).selectOption("prefetch · worker");
  await type(page.getByRole("group", { name: "Setting of lane 2" }), "prefetch", "no limit");
  await page.getByRole("combobox", { name: "Setting of lane 3" }).selectOption("queue type · business");
  await page.getByRole("radio", { name: "quorum" }).check();
  await expect.poll(() => page.url()).toContain("quorum");
  await page.reload();
  await expect(page.locator(".lane h2")).toHaveText([/drop-head/, /prefetch no limit/, /quorum/]);
  await expect(page.locator(".outcome p").nth(1)).toHaveText(/Acked 8$/);
});

test("a lesson asks for a prediction, explains after the run, and ticks its goal", async ({ page }) => {
  await open(page);
  await button(page, "Learn").click();
  await page.locator(".lesson li button").first().click();
  await expect(button(page, "Run and see")).toBeDisabled();
  await expect(page.locator(".final").first()).toBeHidden();
  await page.locator(".guess input").first().check();
  await button(page, "Run and see").click();
  await expect(button(page, "Pause")).toBeVisible();
  await toEnd(page);
  await expect(page.locator(".explanation")).toContainText(/^(Right|Not quite)\./);
  await expect(page.locator(".goal-state")).toContainText("Not met");
  await slider(page, "max-length").fill("1");
  await expect(page.locator(".goal-state")).toContainText("Goal met");
  await button(page, "← All lessons").click();
  await expect(page.locator(".lesson").getByRole("img", { name: "done" })).toHaveCount(1);
  expect(await page.locator(".lesson li").count()).toBeGreaterThanOrEqual(12);
});
