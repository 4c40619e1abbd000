// Runs the tools' long jobs off the page's thread. Each message and its answer are JSON text.

const ready = import(new URL("brimful-tools.js", import.meta.url).href).then(async (tools) => {
  await tools.default();
  return tools;
});

self.addEventListener("message", async (/** @type {MessageEvent<string>} */ event) => {
  try {
    const tools = await ready;
    self.postMessage(tools.work(event.data, (/** @type {string} */ progress) => self.postMessage({ progress })));
  } catch (error) {
    self.postMessage({ failure: String(error) });
  }
});
