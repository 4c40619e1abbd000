"""Baseline: a drop-head queue with a dead-letter queue, written idiomatically in SimPy.

Poisson arrivals at 1,000/s, max-length 100, 4 consumers with prefetch 1 and
exponential work of mean 5 ms (M/M/4/104). Usage: python simpy_model.py [MESSAGES]
"""

import json
import random
import sys
import time
from collections.abc import Generator
from typing import Any

import simpy

RATE = 1000.0
MAX_LENGTH = 100
CONSUMERS = 4
MEAN_WORK = 0.005

Process = Generator[simpy.Event, Any, None]


def publisher(
    env: simpy.Environment, rng: random.Random, messages: int, queue: simpy.Store, dead_letters: simpy.Store
) -> Process:
    for message in range(messages):
        yield env.timeout(rng.expovariate(RATE))
        if len(queue.items) == MAX_LENGTH:
            head = yield queue.get()
            yield dead_letters.put(head)
        yield queue.put(message)


def consumer(env: simpy.Environment, rng: random.Random, queue: simpy.Store) -> Process:
    while True:
        yield queue.get()
        yield env.timeout(rng.expovariate(1 / MEAN_WORK))


def simulate(messages: int) -> int:
    env = simpy.Environment()
    rng = random.Random(1)
    queue, dead_letters = simpy.Store(env), simpy.Store(env)
    for _ in range(CONSUMERS):
        env.process(consumer(env, rng, queue))
    env.run(until=env.process(publisher(env, rng, messages, queue, dead_letters)))
    return len(dead_letters.items)


def main() -> None:
    messages = int(sys.argv[1]) if len(sys.argv) > 1 else 200_000
    start = time.process_time()
    dead_lettered = simulate(messages)
    cpu_seconds = time.process_time() - start
    result = {"messages": messages, "dead_lettered": dead_lettered, "cpu_seconds": round(cpu_seconds, 6)}
    print(json.dumps(result, separators=(",", ":")))


if __name__ == "__main__":
    main()
