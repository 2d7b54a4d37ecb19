// Above the tracks, the overview of the whole trace and the time axis. Below them, the note on what is left out.

const OVERVIEW_BINS = 400;
const PIN_RADIUS = 8;

/** How busy the CPUs were in each part of the trace, from 0 to 1. */
const cpuLoad = measureLoad(lanes.filter((lane) => lane.source === "cpu"));

/** @param {Lane[]} cpus */
function measureLoad(cpus) {
  const width = traceDur / OVERVIEW_BINS;
  /** @param {(Row | Cell)[]} items */
  const spread = (items) => {
    const bins = new Float64Array(OVERVIEW_BINS);
    for (const item of items) {
      const density = "totalDur" in item ? item.totalDur / (item.end - item.ts) : 1;
      for (let bin = Math.floor(item.ts / width); bin * width < item.end && bin < OVERVIEW_BINS; bin++)
        bins[bin] += (density * (Math.min(item.end, (bin + 1) * width) - Math.max(item.ts, bin * width))) / width;
    }
    return bins;
  };
  const load = new Float64Array(OVERVIEW_BINS);
  for (const cpu of cpus) {
    // A cell counts the rows that the page holds too.
    const ofCells = spread(cpu.cells);
    spread(cpu.rows).forEach((ofRows, bin) => (load[bin] += Math.min(Math.max(ofRows, ofCells[bin]), 1) / cpus.length));
  }
  return load;
}

/**
 * Round times for the view, far enough apart for their labels.
 * @param {number} width
 */
function ticks(width) {
  const least = Math.max(((view.to - view.from) * (40 + 7 * tickText(view.to, view.to - view.from).length)) / width, 1);
  if (!Number.isFinite(least)) return { step: 1, times: [] };
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const offset = Number(traceStart % BigInt(step));
  const times = [];
  for (let ts = Math.ceil((view.from + offset) / step) * step - offset; ts <= view.to; ts += step) times.push(ts);
  return { step, times };
}

/**
 * A time with no more decimals than ticks at this distance need.
 * @param {number} ts
 * @param {number} step
 */
function tickText(ts, step) {
  if (timeUnit === "ticks") return String(traceStart + BigInt(Math.round(ts)));
  const zeros = Math.min(Math.floor(Math.log10(step)), 9);
  const text = secondsText(ts);
  return `${text.slice(0, text.length - zeros).replace(/\.$/, "")} s`;
}

/** In the overview, the first findings are numbered where their worst instances are. */
function pinsOfFindings() {
  const width = byId("overview").clientWidth;
  return data.findings.slice(0, 9).flatMap((finding) => {
    const { ts, end, severity } = finding;
    if (ts === null || severity === "note") return [];
    const middle = (width * (ts + (end ?? ts))) / 2 / traceDur;
    return { finding, middle: Math.min(Math.max(middle, PIN_RADIUS), width - PIN_RADIUS) };
  });
}

function paintOverview() {
  const surface = surfaceOf("overview", 0, traceDur);
  const { pen, height, x } = surface;
  const bin = traceDur / OVERVIEW_BINS;
  pen.globalAlpha = 0.6;
  cpuLoad.forEach((load, i) => {
    if (i * bin < unseenUntil - bin) return;
    const bar = load * (height - 14);
    fillInterval(surface, colourOf("--load"), i * bin, (i + 1) * bin, height - bar, bar);
  });
  if (unseenUntil) fillInterval(surface, paintOf(LOOKS.unknown), 0, unseenUntil, height - 8, 8);
  pen.globalAlpha = 1;
  if (view.to - view.from < traceDur) {
    fillInterval(surface, colourOf("--chosen"), view.from, view.to);
    pen.strokeStyle = colourOf("--accent");
    pen.strokeRect(x(view.from), 0.5, x(view.to) - x(view.from), height - 1);
  }

  pen.textAlign = "center";
  pen.strokeStyle = colourOf("--page");
  for (const { finding, middle } of pinsOfFindings().reverse()) {
    const { rank, severity } = finding;
    pen.fillStyle = colourOf(severity === "high" ? "--high" : "--quiet");
    pen.beginPath();
    pen.arc(middle, PIN_RADIUS + 1, PIN_RADIUS, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
    pen.fillStyle = colourOf("--page");
    pen.fillText(String(rank), middle, PIN_RADIUS + 1.5);
  }
}

function paintAxis() {
  const surface = surfaceOf("axis");
  const { pen, height, width, x } = surface;
  for (const [from, to] of summarised) fillInterval(surface, paintOf(LOOKS.unknown), from, to, height - 4, 4);
  const { step, times } = ticks(width);
  for (const ts of times) {
    fillInterval(surface, colourOf("--line"), ts, ts, 4);
    pen.fillStyle = colourOf("--quiet");
    const text = tickText(ts, step);
    if (x(ts) + 5 + pen.measureText(text).width < width) pen.fillText(text, x(ts) + 5, 12);
  }
}

function paintRuler() {
  paintOverview();
  paintAxis();
  byId("overview-name").textContent = cpuLoad.some(Boolean) ? "CPU load" : "Whole trace";
  byId("span").textContent = `${durationText(view.to - view.from)} in view`;
}

/** The command that writes a page of just the view. */
function commandForView() {
  const start = BigInt(data.ownStart ?? 0);
  const path = data.path.replace(/#[\d.]*\.\.[\d.]*$/, "").replace(/^-/, "./-");
  const part = `${path}#${secondsText(Math.floor(view.from), start)}..${secondsText(Math.ceil(view.to) + 1, start)}`;
  return `ftrace-report '${part.replaceAll("'", "'\\''")}' -o part.html`;
}

function showWhatIsLeftOut() {
  const note = byId("left-out");
  note.hidden = !data.cutSources.length && !isSummarised(view.from, view.to);
  if (note.hidden || note.querySelector("code")?.textContent === commandForView()) return;
  const command = element("code", {}, commandForView());
  const summary =
    "Where the time axis is striped, detail was left out: you see how busy each track was, and its longest slices. ";
  const cut = "The trace has more tracks or overlapping slices than a page can hold, so some were left out. ";
  note.replaceChildren(
    isSummarised(view.from, view.to) ? summary : "",
    data.cutSources.length ? cut : "",
    "For all of a part, zoom in on it and run ",
    command,
    " ",
    copyButton(command, "Copy"),
  );
}
