// What the reader is looking at. Whatever changes it calls viewChanged, and the next frame shows it.

const view = {
  from: 0,
  to: traceDur,
  /** @type {Finding?} */
  finding: null,
  /** @type {{track: Track, row: Row}?} */
  chosen: null,
  /** In lower case. */
  search: "",
  /** The flame graph that is shown in place of the timeline. @type {Flame?} */
  flame: null,
};

const LEAST_SPAN = Math.min(50, traceDur);
let isFrameWanted = false;

function viewChanged() {
  if (isFrameWanted) return;
  isFrameWanted = true;
  requestAnimationFrame(() => {
    isFrameWanted = false;
    paintTracks();
    paintRuler();
    showWhatIsLeftOut();
    saveAddress();
  });
}

/**
 * Shows an interval, or the nearest one that lies within the trace.
 * @param {number} from
 * @param {number} to
 */
function showInterval(from, to) {
  const span = Math.min(Math.max(to - from, LEAST_SPAN), traceDur);
  view.from = Math.min(Math.max((from + to - span) / 2, 0), traceDur - span);
  view.to = view.from + span;
  viewChanged();
}

/**
 * Shows an interval with room on both sides.
 * @param {number} ts
 * @param {number} end
 */
function showAround(ts, end) {
  const margin = (end - ts) / 2 || Math.min(traceDur / 100, 5e7);
  showInterval(ts - margin, end + margin);
}

/**
 * @param {number} factor Below 1 it zooms in.
 * @param {number} share Where the time stays in place, from 0 at the left to 1 at the right.
 */
function zoom(factor, share = 0.5) {
  const span = view.to - view.from;
  const wanted = Math.max(span * factor, LEAST_SPAN);
  const from = view.from + (span - wanted) * share;
  showInterval(from, from + wanted);
}

/** @param {number} share Of the view's width. */
function pan(share) {
  const shift = (view.to - view.from) * share;
  showInterval(view.from + shift, view.to + shift);
}
