// Measures one case of the outputs suite on Pulumi's Node.js SDK. See bench/README.md. Needs --expose-gc.
const assert = require("node:assert");
const { once } = require("node:events");
const { Worker } = require("node:worker_threads");
const pulumi = require("@pulumi/pulumi");

const modulus = 1_000_003;
const resolverThreads = 2;
const minimumMilliseconds = 300;
const minimumHeld = 50_000;

const size = Number(process.argv[3]);
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const valueOf = (output) => new Promise((resolve) => output.apply(resolve));
const sum = (outputs) => pulumi.all(outputs).apply((values) => values.reduce((total, x) => (total + x) % modulus, 0));

async function resolved(build) {
  const { promise, resolve } = Promise.withResolvers();
  const last = build(pulumi.output(promise));
  resolve(1);
  return valueOf(last);
}

const chain = (link) => (last) => {
  for (let i = 0; i < size; i++) {
    last = last.apply(link);
  }
  return last;
};
const applyChain = chain((x) => x + 1);
const coroutineChain = chain(async (x) => x + 1);
const fanOut = (source) => sum(times(size, (i) => source.apply((x) => x + i)));

function randomDag() {
  let state = 1;
  const inputs = times(2 * size, (i) => (state = (state * 48271) % 2147483647) % ((i >> 1) + 1));
  return (source) => {
    const nodes = [source];
    for (let i = 0; i < size; i++) {
      nodes.push(sum([nodes[inputs[2 * i]], nodes[inputs[2 * i + 1]]]));
    }
    return sum(nodes);
  };
}

async function dependencyChain() {
  await pulumi.runtime.setMocks({ newResource: ({ name, inputs }) => ({ id: name, state: inputs }), call: () => ({}) });
  const weights = times(size, (i) => new pulumi.CustomResource("bench:index:Item", `item-${i}`, { weight: 1 }).weight);
  await Promise.all(weights.map(valueOf));
  return async () => {
    let last;
    const result = await resolved((source) => (last = weights.reduce((link, weight) => sum([link, weight]), source)));
    assert.equal((await last.allResources()).size, size);
    return result;
  };
}

async function crossThread() {
  let inputs;
  const script = `
    const { parentPort, workerData: { first, size, step } } = require("node:worker_threads");
    parentPort.on("message", () => { for (let i = first; i < size; i += step) parentPort.postMessage(i); });`;
  const workers = times(resolverThreads, (first) => {
    const worker = new Worker(script, { eval: true, workerData: { first, size, step: resolverThreads } });
    return worker.on("message", (i) => inputs[i].resolve(i));
  });
  await Promise.all(workers.map((worker) => once(worker, "online")));
  return async () => {
    inputs = times(size, () => Promise.withResolvers());
    const total = sum(inputs.map(({ promise }) => pulumi.output(promise).apply((x) => x + 1)));
    workers.forEach((worker) => worker.postMessage("start"));
    const result = await valueOf(total);
    inputs = undefined;
    return result;
  };
}

async function collect() {
  await new Promise(setImmediate);
  gc();
}

async function measureTime(round) {
  await collect();
  const start = performance.now();
  const result = await round();
  let rounds = 1;
  for (; performance.now() - start < minimumMilliseconds; rounds++) {
    assert.equal(await round(), result);
  }
  await collect();
  const elapsed = performance.now() - start;
  await collect();
  const idleCollection = performance.now() - start - elapsed;
  return [((elapsed - idleCollection) * 1e6) / (rounds * size), result];
}

async function measureBytes(build) {
  const { promise, resolve } = Promise.withResolvers();
  const source = pulumi.output(promise);
  await collect();
  const before = process.memoryUsage.rss();
  const held = times(Math.max(1, Math.floor(minimumHeld / size)), () => build(source));
  await collect();
  const growth = process.memoryUsage.rss() - before;
  resolve(1);
  return [growth / (held.length * size), await valueOf(held[0])];
}

const timeGraph = (build) => measureTime(() => resolved(build));
const cases = {
  "apply-chain": () => timeGraph(applyChain),
  "coroutine-chain": () => timeGraph(coroutineChain),
  "fan-out": () => timeGraph(fanOut),
  "random-dag": () => timeGraph(randomDag()),
  "dependency-chain": () => dependencyChain().then(measureTime),
  "cross-thread": () => crossThread().then(measureTime),
  "pending-apply": () => measureBytes(applyChain),
  "pending-coroutine": () => measureBytes(coroutineChain),
};
cases[process.argv[2]]().then((report) => process.stdout.write(`${report.join(" ")}\n`, () => process.exit()));
