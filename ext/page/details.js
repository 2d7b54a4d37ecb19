// What is said about a row: briefly on hovering, and in full when it is chosen.

/** The sources whose rows are a thread's own time. */
const THREAD_SOURCES = ["state", "slice", "cause", "sample"];

/** @param {ReturnType<typeof itemAt>} item */
function hoverLines(item) {
  if (item?.row) {
    const { group, ts, end, args } = item.row;
    const figure = group.lane.source === "counter" ? numberText(Number(args)) : exactDurationText(end - ts);
    return [groupName(group), figure + (group.unfinished ? ", and its end was not seen" : ""), `at ${timeText(ts)}`];
  }
  if (!item?.cell) return [];
  const { lane, ts, end, count, totalDur } = item.cell;
  const what = lane.source === "state" ? `${lane.key2} ${countText(count, "time")}` : countText(count, "row");
  const total = lane.source === "counter" ? "" : `, ${exactDurationText(totalDur)} in all`;
  return ["Summary", what + total, `in the ${durationText(end - ts)} from ${timeText(ts)}`];
}

/**
 * Adds up a strip's time in an interval by some key of its rows, the largest first.
 * @template Key
 * @param {Strip} strip
 * @param {number} from
 * @param {number} to
 * @param {(group: Group) => Key} keyOf
 */
function totalsBy(strip, from, to, keyOf) {
  /** @type {Map<Key, {key: Key, look: Look, dur: number}>} */
  const totals = new Map();
  for (const { group, ts, end } of rowsBetween(strip, from, to)) {
    const key = keyOf(group);
    const total = totals.get(key) ?? { key, look: lookOf(group), dur: 0 };
    total.dur += Math.min(end, to) - Math.max(ts, from);
    if (total.dur) totals.set(key, total);
  }
  return [...totals.values()].sort((a, b) => b.dur - a.dur);
}

/** @param {number?} utid */
function statesOf(utid) {
  return trackOfThread(utid)?.strips.find(({ source }) => source === "state");
}

/**
 * Splits a thread's time by `why`'s causes where the page holds those, and otherwise by its states.
 * @param {number} utid
 * @param {Row} row
 */
function whereTimeWent(utid, { ts, end }) {
  const MOST_PARTS = 5;
  const sum = (/** @type {{dur: number}[]} */ parts) => parts.reduce((total, { dur }) => total + dur, 0);
  const split = (/** @type {Strip | undefined} */ strip) => (strip ? totalsBy(strip, ts, end, groupName) : []);
  const causes = split(causeStrips.get(utid));
  const all = sum(causes) === end - ts ? causes : split(statesOf(utid));
  if (!all.length) return [];
  const rest = { key: isSummarised(ts, end) ? "left out of this page" : "not seen", dur: end - ts - sum(all) };
  const parts = [
    ...all.slice(0, MOST_PARTS),
    { key: "other causes", look: TINTS[5], dur: sum(all.slice(MOST_PARTS)) },
    { ...rest, look: LOOKS.unknown },
  ].filter(({ dur }) => dur > 0);

  const [bar, table] = [element("div", { className: "shares" }), element("table")];
  for (const { key, look, dur } of parts) {
    Object.assign(bar.appendChild(element("span")).style, { flex: dur / (end - ts), background: backgroundOf(look) });
    const figures = [durationText(dur), `${Math.round((100 * dur) / (end - ts))}%`].map((text) =>
      element("td", {}, text),
    );
    table.append(element("tr", { title: exactDurationText(dur) }, element("td", {}, swatch(look), key), ...figures));
  }
  return [element("div", {}, element("h4", {}, "Where the time went"), bar, table)];
}

/**
 * A button that chooses what a thread was doing at a time.
 * @param {number?} utid
 * @param {number} ts
 */
function linkToThread(utid, ts) {
  const [track, states] = [trackOfThread(utid), statesOf(utid)];
  if (!track) return threadText(utid);
  const onclick = () => {
    const row = states && [...rowsBetween(states, ts, ts)].findLast((state) => state.ts <= ts);
    if (row) chooseRow({ track, row });
    revealTrack(track);
  };
  return element("button", { className: "link", onclick }, threadText(utid));
}

/**
 * Who ended a sleep, began a wait for a CPU, or ended the longest sleep within a slice.
 * @param {number} utid
 * @param {Row} row
 * @returns {Fact[]}
 */
function wakerFacts(utid, row) {
  const strip = statesOf(utid);
  const states = strip ? [...rowsBetween(strip, row.ts, row.end)] : [];
  const isWakeup = (/** @type {Row} */ { group }) => group.lane.key2 === "Runnable" && group.name !== "preempted";
  const sleeps = states.flatMap((state, i) => {
    const next = states[i + 1];
    return next?.ts === state.end && isWakeup(next) && next.ts > row.ts ? [{ dur: state.end - state.ts, next }] : [];
  });
  const wakeup = states.includes(row) && isWakeup(row) ? row : sleeps.sort((a, b) => b.dur - a.dur)[0]?.next;
  if (!wakeup) return [];
  const { utid: waker, detail: context } = wakeup.group;
  const who = linkToThread(waker, wakeup.ts) || (/irq|nmi/.test(context) && `an interrupt (${context})`);
  return [[sleeps.length > 1 ? "Longest sleep ended by" : "Woken by", who || null]];
}

/**
 * @param {Row} row
 * @returns {Fact[]}
 */
function argumentFacts({ args }) {
  try {
    // A Number would round an address.
    const parsed = JSON.parse(String(args ?? "{}").replace(/(?<=[^\\]":)-?\d{16,}/g, '"$&"'));
    return Object.entries(parsed).map(([name, value]) => [
      name,
      value instanceof Object ? JSON.stringify(value) : value?.toString(),
    ]);
  } catch {
    return [["Args", String(args)]]; // They were too long, and were cut.
  }
}

/**
 * @param {Row} row
 * @returns {Fact[]}
 */
function factsOfSource(row) {
  const { lane, name, detail, utid } = row.group;
  const other = linkToThread(utid, row.ts);
  switch (lane.source) {
    case "cpu":
      return [
        ["Thread", other],
        ["CPU", String(lane.key1)],
        ["Priority", detail?.toString()],
      ];
    case "interrupt":
      return [
        ["Category", detail],
        ["CPU", String(lane.key1)],
      ];
    case "state":
      if (lane.key2 === "Running") return [["CPU", detail?.toString()]];
      return lane.key2 === "Runnable" ? [["Because of", name]] : [["Blocked in", detail]];
    case "cause": {
      const [, via, waitedFor] = JSON.parse(detail);
      return [
        ["Waiting for", linkToThread(waitedFor, row.ts)],
        ["Through", via],
        ["Culprit", other],
      ];
    }
    case "counter":
      return [
        ["Value", numberText(Number(row.args))],
        ["Category", detail],
      ];
    case "slice":
      return [["Category", lane.key2]];
    default:
      return [["Begun by", other]];
  }
}

/** @param {Row} row */
function argumentsPanel(row) {
  const facts = row.group.lane.source === "counter" ? [] : definitions(argumentFacts(row));
  return facts.length ? [element("div", {}, element("h4", {}, "Arguments"), element("dl", {}, ...facts))] : [];
}

/** @param {number?} stack */
function stackPanel(stack) {
  if (stack === null) return [];
  const frames = stack ? data.stacks[stack - 1].split(";").reverse().join("\n") : "The page had no room for it.";
  return [element("div", {}, element("h4", {}, "Stack, innermost first"), element("pre", {}, frames))];
}

/** @param {typeof view.chosen} chosen */
function chooseRow(chosen) {
  const panel = byId("details");
  view.chosen = chosen;
  panel.hidden = !chosen;
  viewChanged();
  if (!chosen) return;

  const { row } = chosen;
  const { lane, unfinished, stack } = row.group;
  const isThreads = THREAD_SOURCES.includes(lane.source);
  const process = isThreads ? processes.get(threads.get(lane.key1)?.upid ?? -1) : null;
  const facts = definitions([
    ["Start", timeText(row.ts)],
    ["Duration", exactDurationText(row.end - row.ts) + (unfinished ? " or more: its end was not seen" : "")],
    ["Thread", isThreads ? threadText(lane.key1) : null],
    ["Process", process && `${process.name ?? ""} ${process.pid}`],
    ...(isThreads ? wakerFacts(lane.key1, row) : []),
    ...factsOfSource(row),
  ]);
  panel.replaceChildren(
    element(
      "header",
      {},
      element("h3", {}, groupName(row.group)),
      element("button", { onclick: () => showAround(row.ts, row.end) }, "Zoom to it"),
      element("button", { onclick: () => chooseRow(null) }, "Close"),
    ),
    element("dl", {}, ...facts),
    ...(isThreads && lane.source !== "cause" ? whereTimeWent(lane.key1, row) : []),
    ...argumentsPanel(row),
    ...stackPanel(stack),
  );
}
