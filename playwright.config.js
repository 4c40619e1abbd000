import { defineConfig } from "@playwright/test";
import { launchOptions } from "./tests/browser/site.js";

export default defineConfig({
  testDir: "tests/browser",
  reporter: "list",
  forbidOnly: true,
  fullyParallel: true,
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: { launchOptions, viewport: { width: 1366, height: 768 }, locale: "en-US", serviceWorkers: "block" },
});
