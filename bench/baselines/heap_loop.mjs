// Baseline: a drop-head queue with a dead-letter queue, as a plain event loop over a binary heap.
// Poisson arrivals at 1,000/s, max-length 100, 4 consumers with prefetch 1 and
// exponential work of mean 5 ms (M/M/4/104). Usage: node heap_loop.mjs [MESSAGES]

const MEAN_GAP = 0.001;
const MAX_LENGTH = 100;
const CONSUMERS = 4;
const MEAN_WORK = 0.005;
const PUBLISH = 0;
const ACK = 1;

/** @typedef {{ time: number, kind: number }} Appointment */

class Heap {
  /** @type {Appointment[]} */
  items = [];

  /** @param {Appointment} event */
  push(event) {
    const items = this.items;
    let at = items.length;
    while (at > 0) {
      const parent = (at - 1) >> 1;
      if (items[parent].time <= event.time) break;
      items[at] = items[parent];
      at = parent;
    }
    items[at] = event;
  }

  /** @returns {Appointment} */
  pop() {
    const items = this.items;
    const first = items[0];
    const last = /** @type {Appointment} */ (items.pop());
    if (items.length === 0) return first;
    let at = 0;
    for (let child = 1; child < items.length; child = 2 * at + 1) {
      if (child + 1 < items.length && items[child + 1].time < items[child].time) child++;
      if (last.time <= items[child].time) break;
      items[at] = items[child];
      at = child;
    }
    items[at] = last;
    return first;
  }
}

// Seeded (mulberry32), so that runs repeat.
const rng = new Int32Array([1]);

/**
 * @param {number} mean
 * @returns {number}
 */
function exponential(mean) {
  rng[0] += 0x6d2b79f5;
  let t = Math.imul(rng[0] ^ (rng[0] >>> 15), rng[0] | 1);
  t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
  return -mean * Math.log(1 - ((t ^ (t >>> 14)) >>> 0) / 2 ** 32);
}

/**
 * @param {number} messages
 * @returns {number} How many were dead-lettered.
 */
function simulate(messages) {
  const events = new Heap();
  /** @type {number[]} */
  const queue = [];
  /** @type {(number | undefined)[]} */
  const deadLetters = [];
  let idle = CONSUMERS;
  let published = 0;
  events.push({ time: exponential(MEAN_GAP), kind: PUBLISH });
  while (published < messages) {
    const { time, kind } = events.pop();
    if (kind === PUBLISH) {
      queue.push(published++);
      events.push({ time: time + exponential(MEAN_GAP), kind: PUBLISH });
    } else {
      idle++;
    }
    if (idle > 0 && queue.length > 0) {
      idle--;
      queue.shift();
      events.push({ time: time + exponential(MEAN_WORK), kind: ACK });
    }
    if (queue.length > MAX_LENGTH) deadLetters.push(queue.shift());
  }
  return deadLetters.length;
}

const messages = Number(process.argv[2] ?? 1_000_000);
const start = process.cpuUsage();
const deadLettered = simulate(messages);
const { user, system } = process.cpuUsage(start);
console.log(JSON.stringify({ messages, dead_lettered: deadLettered, cpu_seconds: (user + system) / 1e6 }));
