// How each kind of row looks. What matters differs in height or stripes too, and not in colour alone.

/**
 * @typedef {object} Look
 * @property {string} colour A variable of page.css.
 * @property {string} [legend]
 * @property {string} [ink] The variable for its label, if that is not --ink.
 * @property {number} [height] As a share of the strip's.
 * @property {number} [stripes] Their angle in degrees.
 * @property {boolean} [standsOut] It keeps its full colour however narrow it is.
 */

/** @type {Record<string, Look>} */
const LOOKS = {
  running: { legend: "Running", colour: "--running", ink: "--on-light" },
  runnable: { legend: "Waiting for a CPU", colour: "--runnable", ink: "--on-light", height: 0.7 },
  throttled: { legend: "CPU limit", colour: "--runnable", ink: "--on-light", height: 0.7, stripes: 90 },
  blocked: { legend: "Uninterruptible", colour: "--blocked", ink: "--on-dark", height: 0.7, stripes: 90 },
  sleeping: { legend: "Asleep", colour: "--sleeping", height: 0.1 },
  unknown: { legend: "Not seen", colour: "--sleeping", height: 0.4, stripes: 45 },
  interrupt: { legend: "Interrupt", colour: "--interrupt", ink: "--on-dark" },
  reclaim: { legend: "Reclaim", colour: "--reclaim", ink: "--on-dark", stripes: 135, standsOut: true },
  compaction: { legend: "Compaction", colour: "--reclaim", ink: "--on-dark", stripes: 90, standsOut: true },
  fence: { legend: "Fence wait", colour: "--fence", ink: "--on-dark", stripes: 45, standsOut: true },
  janky: { legend: "Janky frame", colour: "--reclaim", ink: "--on-dark", standsOut: true },
  load: { colour: "--load" },
};

/** On a CPU, the chosen finding's threads. */
const VICTIM_LOOK = LOOKS.running;
/** @type {Look} */
const CULPRIT_LOOK = { legend: "The culprit on a CPU", colour: "--culprit", ink: "--page" };

/** @type {Look[]} */
const TINTS = Array.from({ length: 8 }, (_, i) => ({ colour: `--tint${i}` }));

/** The looks of thread states, of `why`'s causes and of slices' categories. */
const LOOK_BY_WORD = new Map(
  Object.entries({
    running: ["Running", "running"],
    runnable: ["Runnable", "cpu"],
    throttled: ["throttled"],
    blocked: ["Uninterruptible Sleep", "blocked", "disk"],
    unknown: ["Unknown", "unknown"],
    interrupt: ["interrupt"],
    reclaim: ["reclaim", "memreclaim", "memcg_reclaim", "node_reclaim"],
    compaction: ["compaction"],
    fence: ["fence", "fence_wait", "sync_wait"],
  }).flatMap(([look, words]) => words.map((word) => [word, LOOKS[look]])),
);

/** @type {WeakMap<Group, Look>} */
const knownLooks = new WeakMap();

/**
 * A quiet colour. Names that differ only in their digits, as those of frames do, get the same.
 * @param {string} name
 */
function tintOf(name) {
  let hash = 0;
  for (const letter of name.replace(/\d/g, "")) hash = (hash * 31 + letter.charCodeAt(0)) % 65521;
  return TINTS[hash % TINTS.length];
}

/**
 * The look that all of a lane's rows share, if they do.
 * @param {Lane} lane
 */
function lookOfLane({ source, key2 }) {
  if (source === "state") return LOOK_BY_WORD.get(key2) ?? LOOKS.sleeping;
  return source === "slice" ? LOOK_BY_WORD.get(key2) : source === "interrupt" ? LOOKS.interrupt : undefined;
}

/** @param {Group} group */
function chooseLook(group) {
  const { source } = group.lane;
  if (source === "cause") return LOOK_BY_WORD.get(group.name ?? "") ?? LOOKS.sleeping;
  if (source === "frame" && group.name !== "frame") return LOOKS.janky;
  if (source === "sample" || source === "counter") return LOOKS.load;
  return lookOfLane(group.lane) ?? tintOf(groupName(group));
}

/** @param {Group} group */
function lookOf(group) {
  const look = knownLooks.get(group) ?? chooseLook(group);
  knownLooks.set(group, look);
  return look;
}

/**
 * As a value of CSS.
 * @param {Look} look
 */
function backgroundOf({ colour, stripes }) {
  return `${stripes ? `repeating-linear-gradient(${stripes}deg, #0000 0 4px, #0004 4px 6px), ` : ""}var(${colour})`;
}

/** @param {Look} look */
function swatch(look) {
  const made = element("span", { className: "swatch" });
  made.style.background = backgroundOf(look);
  made.style.height = `${Math.max(2, 11 * (look.height ?? 1))}px`;
  return made;
}

/** Lists the looks that this trace has. */
function showLegend() {
  const used = new Set();
  for (const lane of lanes) for (const row of lane.rows) used.add(lookOf(row.group));
  const entries = Object.values(LOOKS).filter((look) => look.legend && used.has(look));
  if (data.findings.some(({ culprit }) => culprit !== null)) entries.push(CULPRIT_LOOK);
  fill(byId("legend"), [
    ...entries.map((look) => element("li", {}, swatch(look), look.legend ?? "")),
    element("li", { className: "keys" }, "Zoom: wheel, W, S · Pan: drag, A, D"),
  ]);
}
