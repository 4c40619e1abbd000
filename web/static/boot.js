// Starts the page, or says why it cannot start. Everything else is fetched once the first screen is up.

/** @param {string} name */
const beside = (name) => new URL(name, import.meta.url).href;

/** @param {string} id */
const reveal = (id) => document.getElementById(id)?.removeAttribute("hidden");

/** @returns {Promise<unknown>} */
function loadToolStyles() {
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: beside("tools.css") });
  document.head.append(link);
  return new Promise((resolve, reject) => {
    link.onload = resolve;
    link.onerror = reject;
  });
}

async function importTools() {
  const tools = await import(beside("brimful-tools.js"));
  await tools.default();
  return tools;
}

/** @type {ReturnType<typeof importTools> | undefined} */
let importedTools;

/** A second start would give the module a second memory. */
const toolsOnce = () => (importedTools ??= importTools());

/**
 * The tools have the engine that is built for speed.
 * @param {unknown} scenario
 * @param {unknown} options
 */
const run = async (scenario, options) => (await toolsOnce()).run(scenario, options);

/** @param {(detail: string) => void} show */
function onTrap(show) {
  /** @param {unknown} error */
  const look = (error) => error instanceof WebAssembly.RuntimeError && show(String(error));
  addEventListener("error", (event) => look(event.error));
  addEventListener("unhandledrejection", (event) => look(event.reason));
}

/**
 * @param {(request: string) => void} listener takes the tools' requests
 * @returns {Promise<(context: string, scenario?: string) => void>} what keeps the tools up to date
 */
async function loadTools(listener) {
  const [tools] = await Promise.all([toolsOnce(), loadToolStyles()]);
  tools.mount(beside("worker.js"), listener);
  return tools.update;
}

async function start() {
  if (typeof WebAssembly !== "object") {
    reveal("no-wasm");
    return;
  }
  try {
    const page = await import(beside("brimful-web.js"));
    await page.default();
    onTrap(page.show_crash);
    Object.assign(window, { brimful: { run } });
    page.start(loadTools);
  } catch (error) {
    reveal(error instanceof WebAssembly.CompileError ? "no-wasm" : "no-load");
    return;
  }
  // Without a service worker, as on plain http or with storage blocked, the page only lacks its offline copy.
  const cacheForOffline = async () => navigator.serviceWorker.register(beside("../service-worker.js"));
  setTimeout(() => cacheForOffline().catch(() => {}), 1000);
}

start();
