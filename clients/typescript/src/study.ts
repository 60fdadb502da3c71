/** A study as a worker uses it. */

import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { isDeepStrictEqual } from "node:util";

import type { AskResponse__Output as Answer } from "./generated/simscout/v1/AskResponse.js";
import type { Result } from "./generated/simscout/v1/Result.js";
import type { Study__Output as Stored } from "./generated/simscout/v1/Study.js";
import type { StudySpec } from "./generated/simscout/v1/StudySpec.js";
import { Keeper, type Lease } from "./keeper.js";
import { Link, type LinkOptions, SimscoutError } from "./link.js";
import { decodeValues, encodeValues, type Metrics, type Values, wellFormed } from "./values.js";

export interface Options extends LinkOptions {
  /** Creates the study, or checks it. Leave it out for a stored study. */
  spec?: StudySpec;
  /** Names the simulator, as in `{ solver: "2.1" }`, so that results of two never mix. */
  fingerprint?: Record<string, string>;
  /** How long the server waits for a silent worker; by default 30. */
  leaseSeconds?: number;
}

/** What the server did with a result. The first result of a trial wins. */
export type Receipt = "accepted" | "repeated" | "conflicting" | "ignored";

/** A point to simulate. End it with `tell`, `fail` or `release`. */
export interface Trial extends Readonly<Lease> {
  readonly parameters: Values;
  /** Each corner's extra inputs. */
  readonly corners: Record<string, Values>;
  /** How many runs of each corner to average. */
  readonly replicates: number;
  /** Aborts when the result is no longer wanted. */
  readonly signal: AbortSignal;
  /** `used` gives the parameters really simulated, if they were rounded. */
  tell(metrics: Metrics, used?: Values): Promise<Receipt>;
  /** The design broke the simulator. It spends budget, and methods avoid it. */
  fail(reason: string, log?: string): Promise<Receipt>;
  release(): Promise<Receipt>;
}

/** The study hands out no trials until someone lets it carry on. */
export class StudyPausedError extends SimscoutError {}

const REQUEST_CHARACTERS = 2 ** 20;

/** The address is HOST:PORT, or https://HOST:PORT for TLS. */
export async function openStudy(address: string, name: string, options: Options = {}) {
  const { spec, fingerprint = {}, leaseSeconds = 30, ...access } = options;
  const link = new Link(address, access);
  try {
    const { study: stored } = spec
      ? await link.call("CreateStudy", { study: name, spec, simulator: { fingerprint } })
      : await link.call("GetStudy", { study: name });
    if (Object.keys(stored!.fingerprint).length && !Object.keys(fingerprint).length) {
      console.warn(
        `${name}: its results come from a simulator that this client cannot be checked against. ` +
          "If yours is another one, give the study another name.",
      );
    }
    const keeper = await Keeper.start({ address, options: access, study: name, leaseSeconds });
    return new Study(link, keeper, stored!, { fingerprint, leaseSeconds });
  } catch (error) {
    link.close();
    throw error;
  }
}

/** Iterate over it to get trials until it is finished. Several loops may share it. */
export class Study {
  constructor(
    private readonly link: Link,
    private readonly keeper: Keeper,
    private stored: Stored,
    private readonly terms: Pick<Options, "fingerprint" | "leaseSeconds">,
  ) {}

  async *[Symbol.asyncIterator](): AsyncGenerator<Trial> {
    for (let trial; (trial = await this.ask()); ) {
      let isLeft = true; // by an error or a break
      try {
        yield trial;
        isLeft = false;
      } finally {
        if (isLeft) await this.abandon([trial]);
      }
    }
  }

  /**
   * The next trial, or undefined once the study is finished. It waits while the rest of the budget
   * is out, even with the caller, and rejects if that lasts past the timeout.
   */
  async ask(timeoutSeconds = Infinity): Promise<Trial | undefined> {
    return (await this.askMany(1, timeoutSeconds))[0];
  }

  /** Up to `count` trials, or none once the study is finished. */
  async askMany(count: number, timeoutSeconds = Infinity): Promise<Trial[]> {
    if (!(count >= 1)) throw new RangeError(`Ask for at least one trial, not ${count}.`);
    const deadline = performance.now() + 1000 * timeoutSeconds;
    const study = this.stored.name;
    const request = {
      ...this.terms,
      study,
      requestId: randomUUID(),
      count: Math.min(count, 2 ** 31),
      worker: `${hostname()}:${process.pid}`,
      process: { host: hostname(), pid: process.pid },
    };
    do {
      const waitSeconds = Math.min(Math.max((deadline - performance.now()) / 1000, 0), 10);
      const answer = await this.link.call("Ask", { ...request, waitSeconds }, waitSeconds + 60);
      if (answer.status === "ASK_STATUS_PAUSED") {
        throw new StudyPausedError(`The study "${study}" is paused: ${answer.reason}`);
      }
      if (answer.status !== "ASK_STATUS_WAIT") return this.hold(answer, request.requestId);
    } while (performance.now() < deadline);
    throw new SimscoutError(`"${study}" had no trial to give in time.`);
  }

  /** A batch shares one sync of the server's disk. */
  async tellMany(results: Iterable<readonly [Trial, Metrics]>): Promise<Receipt[]> {
    const parts: Result[][] = [];
    let size = Infinity;
    for (const [trial, metrics] of results) {
      if (size > REQUEST_CHARACTERS || parts.at(-1)!.length === 20_000) {
        parts.push([]);
        size = 0;
      }
      const result = { ...naming(trial), metrics: encodeValues(metrics) };
      parts.at(-1)!.push(result);
      size += JSON.stringify(result).length;
    }
    const receipts: Receipt[] = [];
    for (const part of parts) receipts.push(...(await this.report(part)));
    return receipts;
  }

  /** Gives back the trials that were never told. */
  async close(): Promise<void> {
    await this.abandon(this.keeper.held);
    await this.keeper.close();
    this.link.close();
  }

  private async hold(answer: Answer, requestId: string): Promise<Trial[]> {
    const leases = answer.trials.map((trial) => ({ id: Number(trial.id), requestId }));
    const signals = leases.map((lease) => this.keeper.hold(lease));
    try {
      if (answer.revision !== this.stored.revision) await this.follow();
      return leases.map((lease, index) => {
        const report = async (result: Result) =>
          (await this.report([{ ...naming(lease), ...result }]))[0];
        return {
          ...lease,
          parameters: decodeValues(answer.trials[index].parameters),
          corners: shape(this.stored).corners,
          replicates: Number(this.stored.spec!.replicates ?? 1),
          signal: signals[index],
          tell: async (metrics, used = {}) =>
            report({ metrics: encodeValues(metrics), used: encodeValues(used) }),
          fail: (reason, log = "") =>
            report({
              ending: "ENDING_FAILED",
              reason: wellFormed(String(reason).slice(0, 4000)),
              log: wellFormed(String(log).slice(-16_000)),
            }),
          release: () => report({ ending: "ENDING_RELEASED" }),
        };
      });
    } catch (error) {
      await this.abandon(leases);
      throw error;
    }
  }

  /** Takes up a new revision, unless this worker would simulate the wrong thing under it. */
  private async follow(): Promise<void> {
    const revised = (await this.link.call("GetStudy", { study: this.stored.name })).study!;
    if (!isDeepStrictEqual(shape(revised), shape(this.stored))) {
      throw new SimscoutError(
        `The study "${revised.name}" now has other parameters or corners. ` +
          "Check that this program suits them, and start it again.",
      );
    }
    this.stored = revised;
  }

  private async report(results: Result[]): Promise<Receipt[]> {
    const { receipts } = await this.link.call("Tell", { study: this.stored.name, results });
    for (const told of results) this.keeper.drop({ id: +told.trial!, requestId: told.requestId! });
    return receipts.map((receipt) => receipt.replace("RECEIPT_", "").toLowerCase() as Receipt);
  }

  /** One try, since the program may be ending. After a miss the leases expire. */
  private async abandon(leases: Lease[]): Promise<void> {
    const results = leases
      .filter((lease) => this.keeper.drop(lease))
      .map((lease): Result => ({ ...naming(lease), ending: "ENDING_RELEASED" }));
    if (!results.length) return;
    await this.link.attempt("Tell", { study: this.stored.name, results }, 3).catch(() => null);
  }
}

function naming(lease: Lease): Result {
  return { trial: lease.id, requestId: lease.requestId };
}

function shape({ spec }: Stored) {
  return {
    parameters: new Set(spec!.parameters.map((parameter) => parameter.name)),
    corners: Object.fromEntries(spec!.corners.map((one) => [one.name, decodeValues(one.inputs)])),
  };
}
