// The trace, unpacked from the JSON of sql/page/data.sql. Times are nanoseconds since the trace's start.

/**
 * @typedef {object} Finding
 * @property {number} rank
 * @property {string} severity
 * @property {string} kind
 * @property {string} summary
 * @property {number?} utid
 * @property {number?} culprit
 * @property {number?} ts The start of its worst instance.
 * @property {number?} end
 * @property {string?} query
 */

/**
 * A stack is its number, counting from 1. It is 0 if the page had no room for it.
 * @typedef {[name: string | null, detail: any, utid: number | null, unfinished: number, stack: number | null]} Shared
 * @typedef {[Shared, starts: number[], durs: number[], args?: (string | number | null)[]]} PackedGroup
 * @typedef {[ts: number, dur: number, count: number, totalDur: number]} PackedCell
 * @typedef {[source: string, key1: any, key2: any, key3: any]} LaneKeys
 * @typedef {{title: string, unit: string, stacks: [root: string | null, stack: number, weight: number][]}} Flame
 */

/**
 * @typedef {object} Data
 * @property {string} path
 * @property {string} version
 * @property {Record<string, string?>} info The rows of trace_info.
 * @property {string?} ownStart The start on the trace's own clock, which a window's times use.
 * @property {{severity: string, kind: string, message: string}[]} problems The first of each kind.
 * @property {Finding[]} findings
 * @property {number} findingCount With those that the page had no room for.
 * @property {[from: number, to: number][]} periods Those that are held in full detail, in order.
 * @property {string[]} cutSources
 * @property {[utid: number, tid: number, name: string | null, upid: number | null][]} threads
 * @property {[upid: number, pid: number, name: string | null][]} processes
 * @property {[LaneKeys, PackedCell[], PackedGroup[]][]} lanes
 * @property {string[]} stacks
 * @property {Flame[]} flames
 */

/**
 * The rows of one source of sql/page/sources.sql that have the same keys.
 * @typedef {{source: string, key1: any, key2: any, key3: any, rows: Row[], cells: Cell[], longest: number}} Lane
 *
 * A summary of the rows that begin in a stretch of a lane.
 * @typedef {{lane: Lane, ts: number, end: number, count: number, totalDur: number}} Cell
 *
 * What the rows of a group share.
 * @typedef {{lane: Lane, name: string?, detail: any, utid: number?, unfinished: number, stack: number?}} Group
 * @typedef {{group: Group, ts: number, end: number, args: string | number | null}} Row
 */

/** @type {Data} */
const data = JSON.parse(byId("data").textContent ?? "");

const traceStart = BigInt(data.info.start_ts ?? 0);
const traceDur = Math.max(Number(BigInt(data.info.end_ts ?? 0) - traceStart), 1);
const threads = new Map(data.threads.map(([utid, tid, name, upid]) => [utid, { tid, name, upid }]));
const processes = new Map(data.processes.map(([upid, pid, name]) => [upid, { pid, name }]));
const lanes = data.lanes.map(unpackLane);

const hasEvents = Number(data.info.events) > 0 || lanes.length > 0;
const hasLosses =
  Number(data.info.lost_events) > 0 ||
  Number(data.info.gaps) > 0 ||
  data.problems.some(({ kind }) => kind === "lost_events");
/** Before this time, the events of some CPUs may have been overwritten. */
const unseenUntil = hasLosses ? Number(BigInt(data.info.all_cpus_ts ?? traceStart) - traceStart) : 0;

/** The periods between those of full detail. */
const summarised = [...data.periods, [traceDur, traceDur]]
  .map(([from], i) => [i ? data.periods[i - 1][1] : 0, from])
  .filter(([from, to]) => from < to && data.info.start_ts);

/** @param {Data["lanes"][0]} packed */
function unpackLane([[source, key1, key2, key3], cells, groups]) {
  /** @type {Lane} */
  const lane = { source, key1, key2, key3, rows: [], cells: [], longest: 1 };
  lane.cells = cells.map(([ts, dur, count, totalDur]) => ({ lane, ts, end: ts + dur, count, totalDur }));
  for (const [[name, detail, utid, unfinished, stack], starts, durs, args] of groups) {
    const group = { lane, name, detail, utid, unfinished, stack };
    starts.forEach((ts, i) => {
      lane.rows.push({ group, ts, end: ts + durs[i], args: args?.[i] ?? null });
      lane.longest = Math.max(lane.longest, durs[i]);
    });
  }
  lane.rows.sort(byTime);
  return lane;
}

/**
 * @param {{ts: number, end: number}} a
 * @param {{ts: number, end: number}} b
 */
function byTime(a, b) {
  return a.ts - b.ts || a.end - b.end;
}

/**
 * Whether some of this interval is held only as a summary.
 * @param {number} from
 * @param {number} to
 */
function isSummarised(from, to) {
  return summarised.some(([start, end]) => from < end && to > start);
}
