// Keeps one whole release for offline use. The build fills in the two names in capitals.

const scope = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
// Several copies of the site may share an origin.
const PREFIX = `brimful ${scope.registration.scope} `;
const CACHE = `${PREFIX}ASSETS`;
const PAGE = "index.html";
const PATIENCE_MS = 4000;

async function install() {
  const cache = await caches.open(CACHE);
  await cache.addAll("ASSET_FILES".split(" "));
  const page = await (await fetch(PAGE, { cache: "reload" })).text();
  if (!page.includes("ASSETS")) throw new Error("the page is of another release");
  await cache.put(PAGE, new Response(page, { headers: { "Content-Type": "text/html; charset=utf-8" } }));
  await scope.skipWaiting();
}

/** The release before this one stays, for tabs that are still open on it. */
async function activate() {
  const earlier = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(earlier.slice(0, -1).map((name) => caches.delete(name)));
  await scope.clients.claim();
}

/**
 * The page comes from the network when it can, so that a new release is seen at once.
 * @param {Request} request
 */
async function page(request) {
  try {
    return await fetch(request.url, { cache: "no-cache", redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS) });
  } catch {
    return (await caches.match(PAGE, { cacheName: CACHE })) ?? fetch(request);
  }
}

/** @param {Request} request */
async function asset(request) {
  return (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
}

scope.addEventListener("install", (event) => event.waitUntil(install()));
scope.addEventListener("activate", (event) => event.waitUntil(activate()));
scope.addEventListener("fetch", (event) => {
  const path = event.request.url.split(/[?#]/)[0].slice(scope.registration.scope.length);
  if (path === "" || path === PAGE) event.respondWith(page(event.request));
  else if (path.startsWith("assets-")) event.respondWith(asset(event.request));
});
