// The address keeps the view after its #, so that it can be shared.

/** Browsers limit how often the address may change. */
const ADDRESS_PAUSE_MS = 300;
let addressTimer = 0;
let addressSavedAt = -Infinity;

function addressOfView() {
  const scrolled = byId("scroller").scrollTop;
  const hasTimes = view.to - view.from < traceDur || view.finding;
  const parts = {
    from: hasTimes && secondsText(view.from),
    to: hasTimes && secondsText(view.to),
    finding: view.finding?.rank,
    search: view.search,
    top: scrolled && lines.find(({ top, track }) => track && top >= scrolled)?.track?.id,
    track: view.chosen?.track.id,
    row: view.chosen && rowsOfTrack(view.chosen.track).indexOf(view.chosen.row) + 1,
    flame: view.flame?.title,
  };
  return String(
    new URLSearchParams(Object.entries(parts).flatMap(([name, value]) => (value ? [[name, String(value)]] : []))),
  );
}

/** @param {Track} track */
function rowsOfTrack({ strips, lanes: [lane] }) {
  const causes = THREAD_SOURCES.includes(lane.source) ? causeStrips.get(lane.key1) : null;
  return [...strips, ...(causes ? [causes] : [])].flatMap(({ rows }) => rows);
}

function saveAddress() {
  // A notebook's frame has no address of its own.
  if (location.protocol === "about:") return;
  clearTimeout(addressTimer);
  addressTimer = setTimeout(
    () => {
      const address = addressOfView();
      if (address === location.hash.slice(1)) return;
      addressSavedAt = performance.now();
      history.replaceState(null, "", `#${address}`);
    },
    addressSavedAt + ADDRESS_PAUSE_MS - performance.now(),
  );
}

function restoreAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const [from, to] = [parseSeconds(parts.get("from")), parseSeconds(parts.get("to"))];
  const finding = data.findings.find(({ rank }) => String(rank) === parts.get("finding"));
  showInterval(0, traceDur);
  if (finding) chooseFinding(finding);
  else markFinding(null);
  if (from < to) showInterval(from, to);
  setSearch(parts.get("search") ?? "");

  const [top, track] = [tracks.get(parts.get("top") ?? ""), tracks.get(parts.get("track") ?? "")];
  const row = track && rowsOfTrack(track)[Number(parts.get("row")) - 1];
  chooseRow(row ? { track, row } : null);
  if (top) revealTrack(top, true);
  if (row) revealTrack(track);
  // A plain profile has little to show in time, so it opens on its flame graph.
  const isProfile = !parts.size && lanes.every(({ source }) => source === "sample" || source === "counter");
  showFlame(data.flames.find(({ title }) => isProfile || title === parts.get("flame")) ?? null);
}
