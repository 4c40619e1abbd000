// Runs limit.rs compiled to wasm. Usage: node limit_wasm.mjs LIMIT.wasm [MESSAGES]
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const simulate = /** @type {(messages: number) => number} */ (instance.exports.simulate);
const messages = Number(process.argv[3] ?? 1_000_000);
const start = process.cpuUsage();
const deadLettered = simulate(messages);
const { user, system } = process.cpuUsage(start);
console.log(JSON.stringify({ messages, dead_lettered: deadLettered, cpu_seconds: (user + system) / 1e6 }));
