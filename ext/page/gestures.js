// The wheel, dragging, pinching, hovering and the keys.

/** A press that moves less than this many pixels is a click. */
const CLICK_SLACK = 4;

/** Where each pointer that is down was last. @type {Map<number, PointerEvent>} */
const pointers = new Map();
let dragged = 0;
/** Where the pointer is over the plot, from 0 to 1. The keys zoom around it, as Perfetto's do. */
let pointerShare = 0.5;

/** @param {{clientX: number}} event */
function shareOfPlot({ clientX }) {
  const { left, width } = byId("plot").getBoundingClientRect();
  return (clientX - left) / width;
}

/** @param {WheelEvent} event */
function onWheel(event) {
  event.preventDefault();
  showTooltip(event);
  const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
  const across = Math.abs(event.deltaX) > Math.abs(event.deltaY) ? event.deltaX : event.shiftKey ? event.deltaY : 0;
  // A pinch on a touchpad comes as small turns of the wheel, with ctrlKey.
  const speed = event.ctrlKey && Math.abs(event.deltaY) < 50 ? 0.01 : 0.003;
  if (across) pan((across * pixels) / byId("plot").clientWidth);
  else zoom(Math.exp(event.deltaY * pixels * speed), shareOfPlot(event));
}

/** @param {PointerEvent} event */
function onPointerMove(event) {
  pointerShare = shareOfPlot(event);
  const before = pointers.get(event.pointerId);
  showTooltip(event, before ? [] : hoverLines(itemAt(event)));
  if (!before) return;
  pointers.set(event.pointerId, event);
  dragged += Math.hypot(event.clientX - before.clientX, event.clientY - before.clientY);
  const other = [...pointers.values()].find(({ pointerId }) => pointerId !== event.pointerId);
  if (other) {
    const apart = (/** @type {PointerEvent} */ { clientX }) => Math.max(Math.abs(clientX - other.clientX), 20);
    zoom(apart(before) / apart(event), shareOfPlot(other));
  } else {
    pan(shareOfPlot(before) - pointerShare);
    // The browser itself scrolls for a finger.
    if (event.pointerType !== "touch") byId("scroller").scrollTop += before.clientY - event.clientY;
  }
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || view.flame) return;
  /** @type {Record<string, (() => void) | undefined>} */
  const actions = {
    w: () => zoom(0.8, pointerShare),
    s: () => zoom(1.25, pointerShare),
    a: () => pan(-0.1),
    d: () => pan(0.1),
    0: () => showInterval(0, traceDur),
    "/": () => byId("search").focus(),
    escape: () => chooseRow(null),
  };
  const action = actions[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  byId("tooltip").hidden = true;
  action();
}

function listenForGestures() {
  const plot = byId("plot");
  plot.addEventListener("wheel", onWheel, { passive: false });
  plot.onpointermove = onPointerMove;
  plot.onpointerdown = (event) => {
    if (event.button) return;
    plot.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    dragged = 0;
  };
  plot.onpointerup = plot.onpointercancel = (event) => pointers.delete(event.pointerId);
  plot.onpointerleave = (event) => {
    pointerShare = 0.5;
    showTooltip(event);
  };
  plot.onclick = (event) => {
    const item = itemAt(event);
    if (dragged < CLICK_SLACK) chooseRow(item?.row ? { track: item.track, row: item.row } : null);
  };

  const overview = byId("overview");
  overview.onpointerdown = overview.onpointermove = (event) => {
    const { offsetX: x, offsetY: y } = event;
    const pin = pinsOfFindings().find(({ middle }) => Math.hypot(x - middle, y - PIN_RADIUS) <= PIN_RADIUS);
    showTooltip(event, pin && [findingTitle(pin.finding), pin.finding.summary]);
    if (!event.buttons) return;
    if (pin) return chooseFinding(pin.finding);
    const [middle, span] = [shareOfPlot(event) * traceDur, view.to - view.from];
    const half = (span < traceDur ? span : traceDur / 10) / 2;
    showInterval(middle - half, middle + half);
  };

  overview.onpointerleave = (event) => showTooltip(event);

  document.onkeydown = onKey;
  byId("zoom-in").onclick = () => zoom(0.5);
  byId("zoom-out").onclick = () => zoom(2);
  byId("whole").onclick = () => showInterval(0, traceDur);
  byId("scroller").onscroll = viewChanged;
  new ResizeObserver(viewChanged).observe(plot);
  matchMedia("(prefers-color-scheme: dark)").onchange = () => {
    paints.clear();
    viewChanged();
  };
}
