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

/**
 * @param {(request: string) => void} listener takes the tools' requests
 * @returns {Promise<(context: string, scenario?: string) => void>} what keeps the tools up to date
 */
async function loadTools(listener) {
  const tools = await import(beside("brimful-tools.js"));
  await Promise.all([tools.default(), loadToolStyles()]);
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
    Object.assign(window, { brimful: { run: page.run } });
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
