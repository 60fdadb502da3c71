// Does what each line of stdin says, and answers with a line. puppet.cpp is its twin.
import { createInterface } from "node:readline";

import {
  openStudy,
  SimscoutError,
  StudyPausedError,
} from "../../clients/typescript/dist/src/index.js";

const [address, name, spec, solver] = process.argv.slice(2);
const held = new Map();
let study;

function simulate({ x, n, kind, gain }, replicates) {
  return { real: x * gain, whole: n * replicates, label: kind, flag: false, missing: NaN };
}

function echo({ inputs, corners, replicates }) {
  if (!corners) return simulate(inputs, 1);
  const inCorner = ([corner, own]) => [corner, simulate({ ...inputs, ...own }, replicates)];
  return Object.fromEntries(Object.entries(corners).map(inCorner));
}

function describe(leased) {
  const place = leased.corners
    ? [...leased.benches, ...Object.keys(leased.corners), leased.replicates]
    : [leased.trial, leased.bench, leased.corner, leased.replicate];
  const { fidelity, inputs, parameters, seed } = leased;
  return [...place, fidelity, inputs.mesh, Object.keys(parameters).length, seed].join(" ");
}

function keep(given) {
  for (const leased of given) held.set(leased.id, leased);
  return given.map((leased) => leased.id).join(" ") || "finished";
}

async function obey(command, number) {
  if (command === "open") {
    study = await openStudy(address, name, {
      spec: spec ? JSON.parse(spec) : undefined,
      fingerprint: solver ? { solver } : undefined,
      leaseSeconds: number,
      waitSeconds: 0.5,
      patienceSeconds: process.env.PATIENCE && Number(process.env.PATIENCE),
      caFile: process.env.CA_OPTION,
    });
    return "open";
  }
  if (command === "ask") return keep(await study.askMany(number, 60));
  if (command === "peek") return keep(await study.askMany(number, 0));
  if (command === "ask_runs") return keep(await study.askRuns(number, 60));
  if (command === "peek_runs") return keep(await study.askRuns(number, 0));
  if (command === "tell_all") {
    const padding = "x".repeat(number);
    const results = [...held.values()].map((leased) => [leased, { ...echo(leased), padding }]);
    return (await study.tellMany(results)).join(" ");
  }
  if (command === "block") {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000 * number);
    return "awake";
  }
  if (command === "drop") {
    for await (const trial of study) return trial.id;
  }
  if (command === "drop_run") {
    for await (const run of study.runs()) return run.id;
  }
  if (command === "skip") {
    for await (const trial of study) if (trial.id === number) return trial.id;
  }
  const leased = held.get(number);
  if (command === "describe") return describe(leased);
  if (command === "tell") return leased.tell(echo(leased));
  if (command === "round") return leased.tell(echo(leased), { x: 0.5 });
  if (command === "misround") return leased.tell(echo(leased), { y: 0.5 });
  if (command === "unawaited") return void leased.tell(echo(leased));
  if (command === "fail") return leased.fail("5 µs \ud800", `${".".repeat(5_000_000)}end`);
  if (command === "release") return leased.release();
  if (command === "array") return leased.tell({ wave: [1, "2"] }).catch(String);
  if (command === "curve") return leased.tell({ wave: [1, null], typed: Float64Array.of(2, 3) });
  return leased.signal.aborted ? "stopped" : "wanted";
}

for await (const line of createInterface(process.stdin)) {
  const [command, number] = line.split(" ");
  const answer = await obey(command, Number(number)).catch((error) => {
    if (!(error instanceof SimscoutError)) throw error;
    return `${error instanceof StudyPausedError ? "paused" : "error"}: ${error.message}`;
  });
  console.log(String(answer).replaceAll("\n", " "));
}
await study?.close();
