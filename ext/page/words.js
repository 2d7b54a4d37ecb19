// Times, threads and rows as text.

/** @type {Record<string, string>} */
const CAUSE_WORDS = {
  running: "running",
  interrupt: "interrupted",
  cpu: "waiting for a CPU",
  throttled: "held by a CPU limit",
  reclaim: "in reclaim",
  compaction: "compacting memory",
  disk: "waiting for the disk",
  fence: "waiting for a fence",
  blocked: "blocked",
  sleep: "asleep",
  stopped: "stopped",
  unknown: "not seen",
};

const timeUnit = data.info.time_unit === "ticks" ? "ticks" : "ns";

/** @param {number} number */
function numberText(number) {
  return number.toLocaleString("en-US", { maximumFractionDigits: 6 });
}

/**
 * @param {number} count
 * @param {string} noun
 */
function countText(count, noun) {
  return `${numberText(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * To three digits.
 * @param {number} ns
 */
function durationText(ns) {
  const rounded = Number(Math.round(ns).toPrecision(3));
  if (timeUnit === "ticks") return `${numberText(rounded)} ticks`;
  const power = [3, 2, 1].find((power) => rounded >= 1000 ** power) ?? 0;
  return `${numberText(rounded / 1000 ** power)} ${["ns", "µs", "ms", "s"][power]}`;
}

/** @param {number} ns */
function exactDurationText(ns) {
  const exact = `${numberText(ns)} ${timeUnit}`;
  return exact === durationText(ns) ? exact : `${durationText(ns)} (${exact})`;
}

/**
 * A time in seconds with nine decimals. Unix time is too large for a Number.
 * @param {number} ts
 */
function secondsText(ts, start = traceStart) {
  const ns = start + BigInt(Math.round(ts));
  const digits = String(ns < 0 ? -ns : ns).padStart(10, "0");
  return `${ns < 0 ? "-" : ""}${digits.slice(0, -9)}.${digits.slice(-9)}`;
}

/**
 * The reverse of secondsText, or NaN.
 * @param {string?} text
 */
function parseSeconds(text) {
  const match = /^(-?\d+)\.?(\d{0,9})$/.exec(text ?? "");
  return match ? Number(BigInt(match[1] + match[2].padEnd(9, "0")) - traceStart) : NaN;
}

/** @param {number} ts */
function timeText(ts) {
  return timeUnit === "ticks" ? `tick ${traceStart + BigInt(Math.round(ts))}` : `${secondsText(ts)} s`;
}

/** @param {number?} utid */
function threadName(utid) {
  const thread = threads.get(utid ?? -1);
  return thread ? (thread.name ?? `thread ${thread.tid}`) : "";
}

/**
 * With its number.
 * @param {number?} utid
 */
function threadText(utid) {
  const thread = threads.get(utid ?? -1);
  return thread ? `${thread.name ?? "thread"} ${thread.tid}` : "";
}

/**
 * Such as "logger waiting for a CPU behind compressor".
 * @param {Group} group
 */
function causeText({ name, detail, utid }) {
  const [what, , other, inferred] = JSON.parse(detail);
  const parts = [threadName(other), inferred && "probably", CAUSE_WORDS[name ?? ""] ?? name, what && `(${what})`];
  return [...parts, utid !== null && `behind ${threadName(utid)}`].filter(Boolean).join(" ");
}

/**
 * For a narrow bar, whose colour tells the cause.
 * @param {Group} group
 */
function briefCauseText({ name, utid }) {
  return utid === null ? (name ?? "") : `behind ${threadName(utid)}`;
}

/** @param {Group} group */
function groupName(group) {
  const { source, key1, key2 } = group.lane;
  if (source === "cpu" || source === "gpu_job") return threadName(group.utid) || "job";
  if (source === "state") return key2;
  if (source === "cause") return causeText(group);
  return source === "counter" ? key1 : (group.name ?? "");
}

/**
 * Cuts text in the middle, since names often differ only at their ends.
 * @param {string} text
 * @param {number} length
 */
function shortened(text, length) {
  const letters = [...text];
  if (letters.length <= length) return text;
  const end = Math.floor((length - 1) / 2);
  return length < 7 ? "" : `${letters.slice(0, length - 1 - end).join("")}…${letters.slice(-end).join("")}`;
}
