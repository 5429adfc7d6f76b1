"""Measures one case of the outputs suite on Pulumi's Python SDK. See bench/README.md."""

import asyncio
import gc
import resource
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pulumi
from pulumi import Output

MODULUS = 1_000_003
RESOLVER_THREADS = 2
MINIMUM_SECONDS = 0.3
MINIMUM_HELD = 50_000

size = int(sys.argv[2])


def total(outputs):
    return Output.all(*outputs).apply(lambda values: int(sum(values)) % MODULUS)


async def resolved(build):
    source = asyncio.Future()
    last = build(Output.from_input(source))
    source.set_result(1)
    return last


def chain(link, last):
    for _ in range(size):
        last = last.apply(link)
    return last


async def increment(x):
    return x + 1


apply_chain = partial(chain, lambda x: x + 1)
coroutine_chain = partial(chain, increment)


def fan_out(source):
    return total(source.apply(lambda x, i=i: x + i) for i in range(size))


def random_dag():
    state = 1
    inputs = [(state := state * 48271 % 2147483647) % (i // 2 + 1) for i in range(2 * size)]

    def build(source):
        nodes = [source]
        for i in range(size):
            nodes.append(total([nodes[inputs[2 * i]], nodes[inputs[2 * i + 1]]]))
        return total(nodes)

    return build


class EchoMocks(pulumi.runtime.Mocks):
    def new_resource(self, args):
        return args.name, args.inputs

    def call(self, args):
        return args.args


async def dependency_chain():
    pulumi.runtime.set_mocks(EchoMocks(), preview=False)
    weights = [pulumi.CustomResource("bench:index:Item", f"item-{i}", {"weight": 1}).weight for i in range(size)]
    await total(weights).future()

    def build(last):
        for weight in weights:
            last = total([last, weight])
        return last

    async def one_round():
        last = await resolved(build)
        assert len(await last.resources()) == size
        return last

    return await measure_time(one_round)


async def cross_thread(pool):
    loop = asyncio.get_running_loop()
    inputs = [loop.create_future() for _ in range(size)]
    last = total(Output.from_input(future).apply(lambda x: x + 1) for future in inputs)

    def resolve(first):
        for i in range(first, size, RESOLVER_THREADS):
            loop.call_soon_threadsafe(inputs[i].set_result, i)

    pool.map(resolve, range(RESOLVER_THREADS))
    return last


async def collect():
    # The SDK's tasks reach their waits, and drop their references, over a few turns of the loop.
    for _ in range(5):
        await asyncio.sleep(0)
    gc.collect()


async def measure_time(one_round):
    await collect()
    start = time.perf_counter()
    result, rounds = await (await one_round()).future(), 1
    while time.perf_counter() - start < MINIMUM_SECONDS:
        assert await (await one_round()).future() == result
        rounds += 1
    await collect()
    elapsed = time.perf_counter() - start
    await collect()
    idle_collection = time.perf_counter() - start - elapsed
    return (elapsed - idle_collection) * 1e9 / (rounds * size), result


async def resident_bytes():
    await collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


async def measure_bytes(build):
    future = asyncio.Future()
    source = Output.from_input(future)
    before = await resident_bytes()
    held = [build(source) for _ in range(max(1, MINIMUM_HELD // size))]
    growth = await resident_bytes() - before
    future.set_result(1)
    results = [await last.future() for last in held]
    return growth / (len(held) * size), results[0]


CASES = {
    "apply-chain": lambda: measure_time(partial(resolved, apply_chain)),
    "coroutine-chain": lambda: measure_time(partial(resolved, coroutine_chain)),
    "fan-out": lambda: measure_time(partial(resolved, fan_out)),
    "random-dag": lambda: measure_time(partial(resolved, random_dag())),
    "dependency-chain": dependency_chain,
    "cross-thread": lambda: measure_time(partial(cross_thread, ThreadPoolExecutor(RESOLVER_THREADS))),
    "pending-apply": lambda: measure_bytes(apply_chain),
    "pending-coroutine": lambda: measure_bytes(coroutine_chain),
}
print(*asyncio.run(CASES[sys.argv[1]]()))
