/** A worker for a simscout server. Heartbeats and retries happen behind its calls. */

export { SimscoutError } from "./connection.js";
export type { Receipt } from "./outbox.js";
export { openStudy, StudyPausedError } from "./study.js";
export type { Leased, Options, Run, Study, Trial } from "./study.js";
export type { Metrics, Numbers, Value, Values } from "./values.js";
