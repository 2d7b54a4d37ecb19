// The search keeps the tracks that match, or that have slices that do. Enter goes through those, longest first.

/** The sources whose rows have no names of their own. */
const NAMELESS_SOURCES = ["state", "counter", "cause", "sample"];

/** @type {{track: Track, row: Row}[]} */
let matches = [];
/** @type {Set<Group>} */
let matchingGroups = new Set();
/** @type {Set<Track>} */
let matchingTracks = new Set();

/** @param {Group} group */
function matchesSearch(group) {
  return matchingGroups.has(group);
}

/** @param {Track} track */
function matchesSearchByName({ name, hint, section }) {
  return `${name} ${hint}\n${section.name} ${section.hint}`.toLowerCase().includes(view.search);
}

/** @param {Track} track */
function trackMatchesSearch(track) {
  return matchingTracks.has(track);
}

/** @param {string} text */
function search(text) {
  view.search = text.trim().toLowerCase();
  [matches, matchingGroups, matchingTracks] = [[], new Set(), new Set()];
  const seen = new Set();
  for (const track of view.search ? tracks.values() : []) {
    if (matchesSearchByName(track)) matchingTracks.add(track);
    for (const { source, rows } of track.lanes) {
      for (const row of NAMELESS_SOURCES.includes(source) ? [] : rows) {
        const { group } = row;
        if (!seen.has(group) && groupName(group).toLowerCase().includes(view.search)) matchingGroups.add(group);
        seen.add(group);
        if (!matchesSearch(group)) continue;
        matches.push({ track, row });
        matchingTracks.add(track);
      }
    }
  }
  matches.sort((a, b) => b.row.end - b.row.ts - (a.row.end - a.row.ts));

  const slices = matches.length ? `, ${countText(matches.length, "slice")}. Enter shows the longest.` : "";
  const found = matchingTracks.size ? countText(matchingTracks.size, "track") + slices : "Nothing matches.";
  byId("matches").textContent = view.search ? found : "";
  byId("scroller").scrollTop = 0;
  layOutLines();
  if (view.flame) drawFlame();
}

/** @param {string} text */
function setSearch(text) {
  /** @type {HTMLInputElement} */ (byId("search")).value = text;
  search(text);
}

/** @param {number} step */
function showNextMatch(step) {
  if (!matches.length || view.flame) return;
  const current = matches.findIndex(({ row }) => row === view.chosen?.row);
  const next = current < 0 ? 0 : (current + step + matches.length) % matches.length;
  const { track, row } = matches[next];
  chooseRow({ track, row });
  showAround(row.ts, row.end);
  revealTrack(track);
  byId("matches").textContent = `${numberText(next + 1)} of ${countText(matches.length, "slice")}, longest first`;
}

function listenForSearch() {
  const input = /** @type {HTMLInputElement} */ (byId("search"));
  input.oninput = () => search(input.value);
  input.onkeydown = (event) => {
    if (event.key === "Enter") showNextMatch(event.shiftKey ? -1 : 1);
  };
}
