// Arranges the lanes: a section, such as a process, has tracks, such as threads, and a track has strips.

/**
 * One line of rows, in order of time. `reach` has, for each row, the latest end up to it.
 * @typedef {{source: string, height: number, rows: Row[], reach: number[], cells: Cell[]}} Strip
 * @typedef {{id: string, name: string, hint: string, lanes: Lane[], strips: Strip[], section: Section, isOpen: boolean}} Track
 * @typedef {{name: string, hint: string, place: number, tracks: Track[], busy: number, isOpen: boolean}} Section
 */

const BAR_HEIGHT = 18;
/** @type {Record<string, number>} */
const STRIP_HEIGHTS = { state: 14, interrupt: 5, sample: 8, counter: 30, cause: 26 };
const MAX_STRIPS = 24;
const TRACK_PADDING = 4;
/** A section with more tracks than this starts closed, unless it matters most. */
const MAX_OPEN_TRACKS = 8;

/** The sections come in this order. Those of processes are the busiest first. */
const PLACES = { cpus: 0, gpu: 1, inFindings: 2, work: 3, counters: 4, processes: 5 };

/** @type {Map<string, Section>} */
const sectionsById = new Map();
/** @type {Map<string, Track>} */
const tracks = new Map();
/** Each thread's rows of `why`, which are drawn only for the chosen finding. @type {Map<number, Strip>} */
const causeStrips = new Map();

/**
 * @param {string} name
 * @param {number} place
 */
function sectionOf(name, place, hint = "", id = name) {
  const section = sectionsById.get(id) ?? { name, hint, place, tracks: [], busy: 0, isOpen: true };
  sectionsById.set(id, section);
  return section;
}

/** @param {number?} upid */
function sectionOfProcess(upid) {
  const process = processes.get(upid ?? -1);
  if (!process) return sectionOf("Threads", PLACES.processes);
  return sectionOf(process.name ?? "Process", PLACES.processes, String(process.pid), `process:${upid}`);
}

/**
 * Where a lane is drawn: its section, and its track's id, name and hint.
 * @param {Lane} lane
 * @returns {[Section, string, string, string?]}
 */
function homeOf({ source, key1, key2, key3 }) {
  const id = [source, key1, key2, key3].join(":");
  switch (source) {
    case "cpu":
    case "interrupt":
      return [sectionOf("CPUs", PLACES.cpus), `cpu:${key1}`, `CPU ${key1}`];
    case "fence":
      return [sectionOf("GPU and fences", PLACES.gpu), id, key1 ?? "fences", "fences"];
    case "gpu_job":
      return [sectionOf("GPU and fences", PLACES.gpu), id, [key1 ?? "ring", key2].join(" "), "jobs"];
    case "track_slice":
    case "system_work":
      return [sectionOf("Disks and other work", PLACES.work), id, [key1, key2].join(" ")];
    case "process_work":
      return [sectionOfProcess(key1), id, key2 ?? "Async markers"];
    case "frame":
      return [sectionOfProcess(key1), id, "Frames"];
    case "counter": {
      const section = key3 === null ? sectionOf("Counters", PLACES.counters) : sectionOfProcess(key3);
      return [section, id, key2 === null ? key1 : `CPU ${key2} ${key1}`];
    }
    default: {
      const thread = threads.get(key1);
      return [sectionOfProcess(thread?.upid ?? null), `thread:${key1}`, threadName(key1), String(thread?.tid ?? "")];
    }
  }
}

/**
 * @param {string} source
 * @param {Row[]} rows
 * @param {Cell[]} cells
 * @returns {Strip}
 */
function newStrip(source, rows, cells) {
  let latest = -Infinity;
  const reach = rows.sort(byTime).map((row) => (latest = Math.max(latest, row.end)));
  return { source, height: STRIP_HEIGHTS[source] ?? BAR_HEIGHT, rows, reach, cells };
}

/**
 * Spreads rows that overlap over as many strips as they need.
 * @param {Lane} lane
 */
function stackedStrips({ source, rows, cells }) {
  /** @type {Row[][]} */
  const levels = [];
  for (const row of rows) {
    const free = levels.findIndex((level) => level[level.length - 1].end <= row.ts);
    (levels[free < 0 ? Math.min(levels.length, MAX_STRIPS / 2) : free] ??= []).push(row);
  }
  return levels.map((level, i) => newStrip(source, level, i ? [] : cells));
}

/**
 * A CPU's or a thread's lanes share strips: one for each source, and for slices one for each depth.
 * @param {Lane[]} own
 */
function sharedStrips(own) {
  /** @type {Lane[][]} */
  const levels = [];
  for (const lane of own) {
    const level = ["cpu", "interrupt", "state", "sample", "counter", "slice"].indexOf(lane.source);
    (levels[level + (lane.source === "slice" ? Math.min(lane.key3, 4 * MAX_STRIPS) : 0)] ??= []).push(lane);
  }
  return levels.filter(Boolean).map((level) =>
    newStrip(
      level[0].source,
      level.flatMap((l) => l.rows),
      level.flatMap((l) => l.cells),
    ),
  );
}

/**
 * Roughly how long a track's thread ran, or how often it was sampled.
 * @param {Track} track
 */
function busyTime(track) {
  let busy = 0;
  for (const { source, key2, rows, cells } of track.lanes) {
    if (source === "sample") busy += rows.length;
    if (source !== "state" || key2 !== "Running") continue;
    for (const cell of cells) busy += cell.totalDur;
    for (const row of rows) busy += row.end - row.ts;
  }
  return busy;
}

function arrangeTracks() {
  for (const lane of lanes) {
    if (lane.source === "cause") {
      causeStrips.set(lane.key1, newStrip("cause", lane.rows, []));
      continue;
    }
    const [section, id, name, hint = ""] = homeOf(lane);
    const track = tracks.get(id) ?? { id, name, hint, lanes: [], strips: [], section, isOpen: false };
    if (!tracks.has(id)) section.tracks.push(track);
    tracks.set(id, track);
    track.lanes.push(lane);
  }

  const busy = new Map();
  for (const track of tracks.values()) {
    track.strips = /^(cpu|thread|counter):/.test(track.id) ? sharedStrips(track.lanes) : stackedStrips(track.lanes[0]);
    const time = busyTime(track);
    busy.set(track, track.id.startsWith("frame:") ? Infinity : time);
    track.section.busy += time;
  }
  for (const { utid, severity } of data.findings) {
    const section = trackOfThread(utid)?.section;
    if (section && severity === "high") section.place = PLACES.inFindings;
  }

  const compare = new Intl.Collator("en", { numeric: true }).compare;
  const sorted = [...sectionsById.values()].sort((a, b) => a.place - b.place || b.busy - a.busy);
  const busiest = sorted.find((section) => section.busy);
  for (const section of sorted) {
    section.tracks.sort((a, b) => busy.get(b) - busy.get(a) || compare(a.name, b.name));
    section.isOpen = section.tracks.length <= MAX_OPEN_TRACKS || section === busiest || section.place === PLACES.cpus;
  }
  return sorted;
}

/** @param {number?} utid */
function trackOfThread(utid) {
  return tracks.get(`thread:${utid}`);
}

/**
 * The rows of a strip that touch an interval.
 * @param {Strip} strip
 * @param {number} from
 * @param {number} to
 */
function* rowsBetween({ rows, reach }, from, to) {
  let first = 0;
  for (let past = rows.length; first < past;) {
    const middle = (first + past) >> 1;
    if (reach[middle] < from) first = middle + 1;
    else past = middle;
  }
  for (let i = first; i < rows.length && rows[i].ts <= to; i++) if (rows[i].end >= from) yield rows[i];
}

const sections = arrangeTracks();
