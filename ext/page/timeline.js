// Lists the sections and tracks from top to bottom, and finds what lies under the pointer.

/**
 * A section's heading, or a track.
 * @typedef {{top: number, height: number, track: Track?, strips: Strip[]}} Line
 */

const HEADING_HEIGHT = 24;
const LEAST_TRACK_HEIGHT = 22;
const THIN_STRIP_HEIGHT = 4;

/** @type {Line[]} */
let lines = [];

/**
 * A closed track's deeper strips are thin, so that one deep thread does not fill the screen.
 * @param {Track} track
 */
function stripsInView({ id, strips, isOpen }) {
  const whole = id.startsWith("thread:") ? 5 : 2;
  if (isOpen || strips.length <= whole + 1) return strips;
  return strips.map((strip, i) => (i < whole ? strip : { ...strip, height: THIN_STRIP_HEIGHT }));
}

/**
 * A label that opens and closes a section or a track.
 * @param {{isOpen: boolean}} part
 */
function toggleOf(part) {
  const toggle = element("button", { ariaExpanded: String(part.isOpen) });
  toggle.onclick = () => {
    const place = [...byId("labels").children].indexOf(toggle);
    part.isOpen = !part.isOpen;
    layOutLines();
    /** @type {HTMLElement} */ (byId("labels").children[place]).focus({ preventScroll: true });
  };
  return toggle;
}

function layOutLines() {
  /** @type {HTMLElement[]} */
  const labels = [];
  let bottom = 0;
  lines = [];

  /** @type {(label: HTMLElement, name: string, hint: string, track?: Track?, strips?: Strip[]) => HTMLElement} */
  const add = (label, name, hint, track = null, strips = []) => {
    const needed = strips.reduce((sum, strip) => sum + strip.height, 2 * TRACK_PADDING);
    const height = track ? Math.max(needed, LEAST_TRACK_HEIGHT) : HEADING_HEIGHT;
    label.append(element("span", {}, name), element("small", {}, hint));
    label.title = `${name} ${hint}`;
    label.classList.toggle("heading", !track);
    label.style.height = `${height}px`;
    labels.push(label);
    lines.push({ top: bottom, height, track, strips });
    bottom += height;
    return label;
  };
  /** @type {(track: Track, hint?: string) => HTMLElement} */
  const addTrack = (track, hint = track.hint) => {
    const isDeep = stripsInView({ ...track, isOpen: false }) !== track.strips;
    return add(isDeep ? toggleOf(track) : element("div"), track.name, hint, track, stripsInView(track));
  };

  if (view.finding && !view.search) {
    const { utid, culprit } = view.finding;
    const [victim, blamed, causes] = [trackOfThread(utid), trackOfThread(culprit), causeStrips.get(utid ?? -1)];
    if (victim || blamed) add(element("strong"), findingTitle(view.finding), "");
    if (victim) addTrack(victim);
    if (victim && causes) add(element("div"), "↳ why", "", victim, [causes]);
    for (const other of threadsInChain(causes)) if (other !== blamed && other !== victim) addTrack(other, "waited for");
    if (blamed && blamed !== victim) addTrack(blamed, "culprit");
  }

  for (const section of sections) {
    const shown = view.search ? section.tracks.filter(trackMatchesSearch) : section.tracks;
    if (!shown.length) continue;
    // A process of one thread needs no heading.
    if (section.hint && section.tracks.length === 1 && shown[0].name === section.name) {
      addTrack(shown[0]).classList.add("alone");
      continue;
    }
    const isOpen = section.isOpen || Boolean(view.search);
    const hint = isOpen ? section.hint : countText(shown.length, "track");
    add(view.search ? element("strong") : toggleOf(section), section.name, hint);
    if (isOpen) for (const track of shown) addTrack(track);
  }
  fill(byId("labels"), labels);
  viewChanged();
}

/**
 * The two threads for which the chosen finding's thread waited longest in its worst instance.
 * @param {Strip | undefined} causes
 */
function threadsInChain(causes) {
  const { ts = null, end = null } = view.finding ?? {};
  if (!causes || ts === null || end === null) return [];
  const totals = totalsBy(causes, ts, end, (group) => JSON.parse(group.detail)[2]);
  return totals.flatMap(({ key, dur }) => (dur > (end - ts) / 10 && trackOfThread(key)) || []).slice(0, 2);
}

/**
 * Opens a track and its section, and scrolls to it unless it is in view.
 * @param {Track} track
 */
function revealTrack(track, toTop = false) {
  const scroller = byId("scroller");
  const isInView = (/** @type {Line} */ { top }) =>
    top >= scroller.scrollTop && top + LEAST_TRACK_HEIGHT <= scroller.scrollTop + scroller.clientHeight;
  if (!toTop) track.isOpen = true;
  const wasInView = !toTop && lines.some((line) => line.track === track && isInView(line));
  track.section.isOpen ||= !wasInView;
  layOutLines();
  if (wasInView) return;
  scroller.scrollTop = (lines.findLast((line) => line.track === track)?.top ?? 0) - (toTop ? 0 : HEADING_HEIGHT);
}

/**
 * The row at a point of the plot, or else the cell.
 * @param {MouseEvent} event
 * @returns {{track: Track, row?: Row, cell?: Cell}?}
 */
function itemAt(event) {
  const box = byId("plot").getBoundingClientRect();
  const y = event.clientY - box.top + byId("scroller").scrollTop;
  const line = lines.find(({ top, height }) => y >= top && y < top + height);
  if (!line?.track) return null;
  let bottom = line.top + TRACK_PADDING;
  const strip = line.strips.find(({ height }) => y < (bottom += height)) ?? line.strips[line.strips.length - 1];

  const pixel = (view.to - view.from) / box.width;
  const ts = view.from + (event.clientX - box.left) * pixel;
  // A row that is too narrow to point at wins over the wide one that it lies beside.
  const merit = (/** @type {Row} */ row) => {
    const dur = row.end - row.ts;
    return dur < 3 * pixel && lookOf(row.group) !== LOOKS.sleeping ? 2 + dur : Number(row.ts <= ts && ts < row.end);
  };
  let row;
  for (const near of rowsBetween(strip, ts - 2 * pixel, ts + 2 * pixel))
    if (!row || merit(near) > merit(row)) row = near;
  const cells = isSummarised(ts, ts) ? strip.cells.filter((cell) => cell.ts <= ts && ts < cell.end) : [];
  return { track: line.track, row, cell: cells.sort((a, b) => b.totalDur - a.totalDur)[0] };
}
