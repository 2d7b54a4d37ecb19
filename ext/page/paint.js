// Paints the tracks that are in view.

/** @typedef {{pen: CanvasRenderingContext2D, width: number, height: number, x: (ts: number) => number}} Surface */

/** What has been made from page.css's colours, until the colour scheme changes. */
const paints = new Map();

/**
 * @param {string} variable
 * @returns {string}
 */
function colourOf(variable) {
  if (!paints.has(variable)) paints.set(variable, getComputedStyle(document.body).getPropertyValue(variable));
  return paints.get(variable);
}

/**
 * @param {Look} look
 * @returns {string | CanvasPattern}
 */
function paintOf(look) {
  if (!look.stripes) return colourOf(look.colour);
  if (!paints.has(look)) {
    const tile = element("canvas", { width: 7, height: 7 });
    const pen = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
    pen.fillStyle = colourOf(look.colour);
    pen.fillRect(0, 0, 7, 7);
    pen.fillStyle = "#0003";
    const slant = Math.sign(look.stripes - 90);
    for (let y = 0; y < 7; y++) for (const x of [7, 8]) pen.fillRect((x - slant * y) % 7, y, 1, 1);
    paints.set(look, pen.createPattern(tile, "repeat"));
  }
  return paints.get(look);
}

/**
 * Clears a canvas, on which `from` to `to` will lie from left to right.
 * @param {string} id
 * @returns {Surface}
 */
function surfaceOf(id, from = view.from, to = view.to) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId(id));
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;
  pen.textBaseline = "middle";
  // A canvas loses precision far outside itself.
  const x = (/** @type {number} */ ts) => Math.min(Math.max(((ts - from) / (to - from)) * width, -9), width + 9);
  return { pen, width, height, x };
}

/**
 * Fills an interval, which is at least a pixel wide.
 * @param {Surface} surface
 * @param {string | CanvasPattern} paint
 * @param {number} ts
 * @param {number} end
 */
function fillInterval({ pen, x, height: whole }, paint, ts, end, top = 0, height = whole) {
  const left = Math.round(x(ts));
  pen.fillStyle = paint;
  pen.fillRect(left, top, Math.max(Math.round(x(end)) - left, 1), height);
}

/**
 * The top and the height of a bar.
 * @param {Look} look
 * @param {Strip} strip
 * @param {number} top
 */
function barOf(look, strip, top) {
  const height = Math.max(Math.round((strip.height - 1) * (look.height ?? 1)), 1);
  return [top + Math.floor((strip.height - 1 - height) / 2), height];
}

/**
 * On a CPU, the chosen finding's threads have the colours of victim and culprit.
 * @param {Group} group
 */
function lookInView(group) {
  if (group.lane.source !== "cpu" || !view.finding) return lookOf(group);
  const { utid, culprit } = view.finding;
  return group.utid === utid ? VICTIM_LOOK : group.utid === culprit ? CULPRIT_LOOK : lookOf(group);
}

/**
 * @param {Surface} surface
 * @param {Row} row
 * @param {Look} look
 * @param {number} middle
 */
function paintLabel({ pen, x, width }, row, look, middle) {
  const left = Math.max(x(row.ts), 0) + 4;
  const room = Math.min(x(row.end), width) - left - 3;
  if (room < 20) return;
  const name = groupName(row.group);
  // A cause's bar may be of joined rows, so its length is not the cause's.
  const isCause = row.group.lane.source === "cause";
  const [full, brief] = isCause
    ? [name, briefCauseText(row.group)]
    : [`${name}  ${durationText(row.end - row.ts)}`, name];
  const label =
    [full, brief].find((text) => pen.measureText(text).width <= room) ??
    shortened(brief, Math.floor((brief.length * room) / pen.measureText(brief).width));
  pen.fillStyle = colourOf(look.ink ?? "--ink");
  pen.fillText(label, left, middle, room);
}

/**
 * Joins the rows of one cause that lie less than half a pixel apart, as the timer's interrupts leave them.
 * @param {Iterable<Row>} rows
 * @param {number} pixel
 */
function joinedRows(rows, pixel) {
  /** @type {Row[]} */
  const joined = [];
  let wide = -1;
  for (const row of rows) {
    if (joined[wide]?.group === row.group && row.ts - joined[wide].end < pixel / 2)
      joined.splice(wide, Infinity, { ...joined[wide], end: row.end });
    else joined.push(row);
    if (row.end - row.ts >= pixel) wide = joined.length - 1;
  }
  return joined;
}

/**
 * @param {Surface} surface
 * @param {Strip} strip
 * @param {number} top
 * @param {boolean} isSearched Whether rows that do not match the search are dimmed.
 */
function paintBars(surface, strip, top, isSearched) {
  const { pen, x } = surface;
  /** Of the rows that share a pixel, the one that matters most. They are painted last, so that none is hidden. */
  const narrow = new Map();
  const rows = rowsBetween(strip, view.from, view.to);
  for (const row of strip.source === "cause" ? joinedRows(rows, (view.to - view.from) / surface.width) : rows) {
    const look = lookInView(row.group);
    const left = x(row.ts);
    const width = x(row.end) - left;
    const isMatch = isSearched && matchesSearch(row.group);
    if (width < 1.5) {
      const weight = (row.end - row.ts) / row.group.lane.longest;
      const merit = look === LOOKS.sleeping ? 0 : isMatch ? 3 : look.standsOut ? 2 : Math.max(width, weight, 0.01);
      const pixel = narrow.get(Math.floor(left)) ?? { merit: -1, covered: 0 };
      if (merit > pixel.merit) Object.assign(pixel, { merit, look });
      if (merit) pixel.covered += width;
      narrow.set(Math.floor(left), pixel);
      continue;
    }
    const [barTop, height] = barOf(look, strip, top);
    pen.globalAlpha = isSearched && !isMatch ? 0.3 : 1;
    pen.fillStyle = paintOf(look);
    pen.fillRect(left, barTop, width > 4 ? width - 0.7 : width, height);
    if (height >= 13) paintLabel(surface, row, look, barTop + height / 2 + 0.5);
  }
  for (const [left, { merit, covered, look }] of narrow) {
    const [barTop, height] = barOf(look, strip, top);
    pen.globalAlpha = isSearched && merit < 3 ? 0.15 : Math.min(Math.max(merit, covered, 0.5), 1);
    pen.fillStyle = colourOf(merit === 3 ? "--accent" : look.colour);
    pen.fillRect(left, barTop, merit >= 2 ? 2 : 1, height);
  }
  pen.globalAlpha = 1;
}

/**
 * A cell is as high as the share of its time that its rows took.
 * @param {Surface} surface
 * @param {Strip} strip
 * @param {number} top
 */
function paintCells(surface, strip, top) {
  surface.pen.globalAlpha = 0.5;
  for (const { lane, ts, end, totalDur } of strip.cells) {
    if (end < view.from || ts > view.to) continue;
    const height = Math.max(Math.min(totalDur / (end - ts), 1) * (strip.height - 1), 1.5);
    const colour = colourOf((lookOfLane(lane) ?? LOOKS.load).colour);
    for (const [from, to] of summarised) {
      if (from < end && to > ts)
        fillInterval(surface, colour, Math.max(ts, from), Math.min(end, to), top + strip.height - 1 - height, height);
    }
  }
  surface.pen.globalAlpha = 1;
}

/**
 * Each value is a step. A cell is a band from its lowest value to its highest, which the page has as rows.
 * @param {Surface} surface
 * @param {Strip} strip
 * @param {number} top
 */
function paintCounter(surface, strip, top) {
  const { pen, x, width } = surface;
  const all = rangeOf(strip.rows);
  const [least, greatest] = [Math.min(all[0], 0), Math.max(all[1], 0)];
  const y = (/** @type {number} */ value) => top + (strip.height - 2) * ((greatest - value) / (greatest - least || 1));
  /** @type {(ts: number, end: number, rows: Iterable<Row>) => void} */
  const paintStep = (ts, end, rows) => {
    const [low, high] = rangeOf(rows);
    pen.globalAlpha = 0.3;
    fillInterval(surface, colourOf("--load"), ts, end, y(high), y(least) - y(high));
    pen.globalAlpha = low === high ? 1 : 0.6;
    fillInterval(surface, colourOf("--load"), ts, end, y(high), y(low) - y(high) + 1.5);
  };

  for (const { ts, end } of strip.cells) {
    if (end < view.from || ts > view.to) continue;
    for (const [from, to] of summarised)
      if (from < end && to > ts) paintStep(Math.max(ts, from), Math.min(end, to), rowsBetween(strip, ts, end));
  }
  /** The rows that begin in one pixel. @type {Row[]} */
  let together = [];
  for (const row of rowsBetween(strip, view.from, view.to)) {
    together.push(row);
    if (Math.round(x(row.end)) === Math.round(x(row.ts)) && row !== strip.rows.at(-1)) continue;
    if (together.length > 1)
      paintStep(
        row.ts,
        row.ts,
        together.filter(({ ts }) => x(row.ts) - x(ts) < 1),
      );
    paintStep(row.ts, row.end, [row]);
    together = [];
  }
  pen.globalAlpha = 1;
  const peak = `max ${numberText(all[1])}`;
  const left = width - pen.measureText(peak).width - 6;
  pen.fillStyle = colourOf("--page");
  pen.fillRect(left - 3, top + 3, width, 13);
  pen.fillStyle = colourOf("--quiet");
  pen.fillText(peak, left, top + 10);
}

/**
 * The least and the greatest value of a counter's rows.
 * @param {Iterable<Row>} rows
 */
function rangeOf(rows) {
  let [least, greatest] = [Infinity, -Infinity];
  for (const { args } of rows) [least, greatest] = [Math.min(least, Number(args)), Math.max(greatest, Number(args))];
  return [least, greatest];
}

/**
 * @param {Surface} surface
 * @param {Strip} strip
 * @param {number} top
 */
function outlineChosenRow({ pen, x }, strip, top) {
  const row = view.chosen?.row;
  if (!row || ![...rowsBetween(strip, row.ts, row.ts)].includes(row)) return;
  pen.strokeStyle = colourOf("--ink");
  pen.lineWidth = 2;
  pen.strokeRect(x(row.ts), top, Math.max(x(row.end) - x(row.ts), 1), strip.height - 1);
}

/**
 * A CPU whose first events were lost must not look idle.
 * @param {Surface} surface
 * @param {Strip} strip
 * @param {number} top
 */
function paintUnseenStart(surface, strip, top) {
  const end = Math.min(unseenUntil, strip.rows[0].ts, strip.cells[0]?.ts ?? Infinity);
  if (end > view.from) fillInterval(surface, paintOf(LOOKS.unknown), 0, end, ...barOf(LOOKS.unknown, strip, top));
}

function paintTracks() {
  const surface = surfaceOf("plot");
  const { pen, width, height } = surface;
  const scrolled = byId("scroller").scrollTop;
  for (const ts of ticks(width).times) fillInterval(surface, colourOf("--grid"), ts, ts);
  const { ts = null, end = null } = view.finding ?? {};
  if (ts !== null) fillInterval(surface, colourOf("--chosen"), ts, end ?? ts);

  for (const line of lines) {
    let top = line.top - scrolled;
    if (top + line.height < 0 || top > height) continue;
    pen.fillStyle = colourOf(line.track ? "--grid" : "--panel");
    if (!line.track) pen.fillRect(0, top, width, line.height);
    else pen.fillRect(0, top + line.height - 1, width, 1);
    const isSearched = Boolean(view.search && line.track && !matchesSearchByName(line.track));
    top += TRACK_PADDING;
    if (line.strips[0]?.source === "cpu") paintUnseenStart(surface, line.strips[0], top);
    for (const strip of line.strips) {
      if (strip.source === "counter") {
        paintCounter(surface, strip, top);
      } else {
        paintCells(surface, strip, top);
        paintBars(surface, strip, top, isSearched);
      }
      outlineChosenRow(surface, strip, top);
      top += strip.height;
    }
  }

  pen.globalAlpha = 0.55;
  for (const edge of [ts, end]) if (edge !== null) fillInterval(surface, colourOf("--accent"), edge, edge);
}
