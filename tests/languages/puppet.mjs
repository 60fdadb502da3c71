// Does what each line of stdin says, and answers with a line. puppet.cpp is its twin.
import { createInterface } from "node:readline";

import {
  openStudy,
  SimscoutError,
  StudyPausedError,
} from "../../clients/typescript/dist/src/index.js";

const [address, name, spec, solver] = process.argv.slice(2);
const trials = new Map();
let study;

function echo({ parameters: { x, n, kind }, corners, replicates }) {
  const common = { whole: n * replicates, label: kind, flag: false, missing: NaN };
  const entries = Object.entries(corners);
  return Object.fromEntries(entries.map(([one, { gain }]) => [one, { real: x * gain, ...common }]));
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
  if (command === "ask" || command === "peek") {
    const given = await study.askMany(number, command === "ask" ? 60 : 0);
    for (const trial of given) trials.set(trial.id, trial);
    return given.map((trial) => trial.id).join(" ") || "finished";
  }
  if (command === "tell_all") {
    const padding = "x".repeat(number);
    const results = [...trials.values()].map((trial) => [trial, { ...echo(trial), padding }]);
    return (await study.tellMany(results)).join(" ");
  }
  if (command === "block") {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000 * number);
    return "awake";
  }
  if (command === "drop") {
    for await (const trial of study) return trial.id;
  }
  if (command === "skip") {
    for await (const trial of study) if (trial.id === number) return trial.id;
  }
  const trial = trials.get(number);
  if (command === "tell") return trial.tell(echo(trial));
  if (command === "round") return trial.tell(echo(trial), { x: 0.5 });
  if (command === "misround") return trial.tell(echo(trial), { y: 0.5 });
  if (command === "unawaited") return void trial.tell(echo(trial));
  if (command === "fail") return trial.fail("5 µs \ud800", `${".".repeat(5_000_000)}end`);
  if (command === "release") return trial.release();
  if (command === "array") return trial.tell({ wave: [1, 2] }).catch(String);
  return trial.signal.aborted ? "stopped" : "wanted";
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
