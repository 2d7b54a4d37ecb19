// The list of findings, and the facts about the trace below it.

/** Further findings wait behind a button, so that the facts stay in sight. */
const FIRST_FINDINGS = 5;

/** @param {number} count */
function listFindings(count) {
  const [items, more] = [byId("findings").querySelectorAll("li"), byId("more-findings")];
  items.forEach((item, i) => (item.hidden = i >= count));
  more.hidden = count >= items.length;
  more.textContent = `Show ${countText(items.length - count, "more finding")}`;
  more.onclick = () => {
    listFindings(Infinity);
    items[count].querySelector("button")?.focus();
  };
}

/**
 * Marks a finding, shows its query, and puts its threads at the top of the timeline.
 * @param {Finding?} finding
 */
function markFinding(finding) {
  view.finding = finding;
  if (finding && finding.rank > FIRST_FINDINGS) listFindings(Infinity);
  byId("findings")
    .querySelectorAll("li")
    .forEach((item, i) => {
      const [button, query] = /** @type {HTMLElement[]} */ ([...item.children]);
      button.ariaExpanded = String(data.findings[i] === finding);
      query.hidden = data.findings[i] !== finding || !finding.query;
    });
  layOutLines();
}

/** @param {Finding} finding */
function chooseFinding(finding) {
  showFlame(null);
  setSearch("");
  chooseRow(null);
  markFinding(finding);
  if (finding.ts !== null) showAround(finding.ts, finding.end ?? finding.ts);
}

/** @param {Finding} finding */
function findingTitle({ rank, kind }) {
  return `${rank}. ${kind.replace(/^(cpu|gpu|.)/, (start) => start.toUpperCase())}`;
}

/** @param {Finding} finding */
function findingItem(finding) {
  const { severity, summary } = finding;
  const badge = element("span", { className: `severity ${severity}` }, severity);
  const heading = element("span", { className: "kind" }, `${findingTitle(finding)} `, badge);
  // A line must not break between a figure and its unit.
  const sentence = (summary ?? "")
    .split(/(\d [mµn]?s\b)/)
    .map((part, i) => (i % 2 ? element("span", { className: "figure" }, part) : part));
  const button = element("button", { className: "finding", ariaExpanded: "false" }, heading, ...sentence);
  button.onclick = () => chooseFinding(finding);
  const query = element("pre", {}, finding.query ?? "");
  // On a phone the timeline lies below the findings.
  const down = element(
    "button",
    { className: "copy narrow", onclick: () => byId("main").scrollIntoView() },
    "See the timeline",
  );
  const more = element(
    "div",
    { className: "query", hidden: true },
    query,
    copyButton(query, "Copy the query"),
    " ",
    down,
  );
  return element("li", {}, button, more);
}

function verdict() {
  const leftOut = data.findingCount - data.findings.length;
  if (!hasEvents) return "This trace is empty: it has no events.";
  if (leftOut) return `The page has no room for the last ${countText(leftOut, "finding")}.`;
  if (data.findings.some(({ severity }) => severity === "high")) return "";
  if (data.findings.some(({ severity }) => severity === "low")) return "Nothing serious was found.";
  return data.findings.length ? "Nothing wrong was found, as far as this trace can show." : "Nothing wrong was found.";
}

function showTrust() {
  const number = (/** @type {string} */ name) => Number(data.info[name] ?? 0);
  const lost = number("lost_events") ? `${countText(number("lost_events"), "event")} lost` : "Events were lost";
  const flaws = [
    hasLosses && `${lost}, so parts of the trace are missing.`,
    number("errors") && `${countText(number("errors"), "error")} in the file, so some of it was not understood.`,
  ].filter(Boolean);
  const notes = data.problems.map(({ kind, message }) => `${kind.replaceAll("_", " ")}: ${message}`);
  if (data.info.not_read) notes.push(`not read: ${data.info.not_read}`);

  const trust = byId("trust");
  trust.hidden = !hasEvents && !flaws.length;
  trust.classList.toggle("flawed", flaws.length > 0);
  trust.append(
    flaws.length ? `Take care. ${flaws.join(" ")}` : "It can be trusted: it shows no lost events and no damage.",
  );
  if (!notes.length) return;
  const list = element("ul", {}, ...notes.map((note) => element("li", {}, note)));
  trust.append(element("details", {}, element("summary", {}, countText(notes.length, "remark")), list));
}

function showFindings() {
  const { info, path } = data;
  document.title = byId("name").textContent = path.slice(path.lastIndexOf("/") + 1);
  byId("verdict").textContent = verdict();
  fill(byId("findings"), data.findings.map(findingItem));
  listFindings(FIRST_FINDINGS);
  showTrust();
  byId("facts").append(
    ...definitions([
      ["Length", hasEvents ? durationText(traceDur) : null],
      ["Events", numberText(Number(info.events))],
      ["CPUs", hasEvents ? info.cpus : null],
      ["Kernel", [info.kernel, info.machine].join(" ").trim()],
      ["Format", info.format],
      ["Read by", `ftrace ${data.version}`],
    ]),
  );
}
