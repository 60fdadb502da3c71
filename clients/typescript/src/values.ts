/** Values to and from their protobuf form. */

import type { Value as Sent, Value__Output as Received } from "./generated/simscout/v1/Value.js";
import { SimscoutError } from "./connection.js";

export type Value = number | string | boolean;
export type Values = Record<string, Value>;
/** Null, undefined or NaN marks one that was not obtained. `{ hot: { gain } }` tells "hot.gain". */
export type Metrics = { [name: string]: Value | Numbers | null | undefined | Metrics };
/** A metric that is a list, such as a curve. Null or NaN marks a gap. */
export type Numbers = readonly (number | null)[] | Float64Array | Float32Array;

export function encodeValues(values: Metrics, prefix = ""): Record<string, Sent> {
  if (Object.prototype.toString.call(values) !== "[object Object]") {
    const place = prefix ? `The metric "${prefix.slice(0, -1)}"` : "What was told";
    throw new TypeError(`${place} is no number, list of numbers, text or boolean, nor a plain object of them.`);
  }
  const messages: Record<string, Sent> = {};
  for (const [bare, value] of Object.entries(values)) {
    const name = prefix + wellFormed(bare);
    if (value === null || value === undefined) messages[name] = {};
    else if (typeof value === "number") messages[name] = { number: value };
    else if (typeof value === "boolean") messages[name] = { flag: value };
    else if (typeof value === "string") messages[name] = { text: wellFormed(value) };
    else if (isNumbers(value)) {
      messages[name] = { numbers: { values: Array.from(value, (one) => one ?? NaN) } };
    } else Object.assign(messages, encodeValues(value, `${name}.`));
  }
  return messages;
}

function isNumbers(value: unknown): value is Numbers {
  if (value instanceof Float64Array || value instanceof Float32Array) return true;
  return Array.isArray(value) && value.every((one) => one === null || typeof one === "number");
}

/** In order of name, since a protobuf map has no order of its own. */
export function decodeValues(messages: Record<string, Received>): Values {
  const names = Object.keys(messages).sort();
  return Object.fromEntries(names.map((name) => [name, decodeValue(name, messages[name])]));
}

/** Protobuf refuses a whole message over half of a surrogate pair, as `slice` may leave. */
export function wellFormed(text: string): string {
  return Buffer.from(text).toString();
}

function decodeValue(name: string, message: Received): Value {
  if (message.kind === "numbers") throw new SimscoutError(`${name}: only a metric can be a list.`);
  if (message.kind !== "integer") return message[message.kind!]!;
  const integer = Number(message.integer);
  if (Number.isSafeInteger(integer)) return integer;
  throw new SimscoutError(`${name}: JavaScript cannot hold ${message.integer}. Narrow its range.`);
}
