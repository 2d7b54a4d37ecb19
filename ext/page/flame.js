// The flame graph. Callers are above what they call, and choosing a function zooms to it.

/** @typedef {{name: string, weight: number, parent: Frame?, children: Map<string, Frame>}} Frame */

const FRAME_HEIGHT = 20;

/** The frame that has the full width. @type {Frame?} */
let widestFrame = null;

/** @param {Flame} flame */
function growTree({ stacks }) {
  /** @type {Frame} */
  const root = { name: "all", weight: 0, parent: null, children: new Map() };
  for (const [owner, stack, weight] of stacks) {
    const names = stack ? data.stacks[stack - 1].split(";") : ["(rarer stacks, left out)"];
    let frame = root;
    root.weight += weight;
    for (const name of owner === null ? names : [owner, ...names]) {
      const child = frame.children.get(name) ?? { name, weight: 0, parent: frame, children: new Map() };
      frame.children.set(name, child);
      child.weight += weight;
      frame = child;
    }
  }
  return root;
}

function drawFlame() {
  const [box, widest] = [byId("frames"), widestFrame];
  if (!widest) return;
  const callers = [];
  for (let frame = widest.parent; frame; frame = frame.parent) callers.unshift(frame);
  const [total, pixels] = [(callers[0] ?? widest).weight, box.clientWidth];
  const isTime = view.flame?.unit === "ns";
  /** @type {HTMLElement[]} */
  const bars = [];
  let deepest = 0;

  /** @type {(frame: Frame, depth: number, left: number, width: number) => HTMLElement} */
  const addBar = (frame, depth, left, width) => {
    const share = `${((100 * frame.weight) / (total || 1)).toFixed(1)}%`;
    const room = Math.floor((width * pixels - 6) / 6.8);
    const label = frame.name.length + 8 < room ? `${frame.name} · ${share}` : shortened(frame.name, room);
    const bar = element("button", { ariaLabel: `${frame.name}, ${share}` }, label);
    const place = { left: `${100 * left}%`, width: `${100 * width}%`, top: `${depth * FRAME_HEIGHT}px` };
    Object.assign(bar.style, place, { background: backgroundOf(tintOf(frame.name)) });
    bar.classList.toggle("dim", !frame.name.toLowerCase().includes(view.search));
    const figure = isTime ? exactDurationText(frame.weight) : numberText(frame.weight);
    bar.onpointermove = (event) => showTooltip(event, [frame.name, figure, `${share} of all`]);
    bar.onclick = (event) => {
      showTooltip(event);
      widestFrame = frame;
      drawFlame()?.focus({ preventScroll: true });
    };
    bars.push(bar);
    deepest = Math.max(deepest, depth);
    return bar;
  };

  callers.forEach((frame, depth) => addBar(frame, depth, 0, 1));
  const waiting = [{ frame: widest, depth: callers.length, left: 0 }];
  for (const { frame, depth, left } of waiting) {
    addBar(frame, depth, left, frame.weight / widest.weight || 1);
    let next = left;
    for (const child of [...frame.children.values()].sort((a, b) => b.weight - a.weight)) {
      if ((child.weight / widest.weight) * pixels >= 2) waiting.push({ frame: child, depth: depth + 1, left: next });
      next += child.weight / widest.weight;
    }
  }
  fill(box, bars);
  box.style.height = `${(deepest + 1) * FRAME_HEIGHT}px`;
  return bars[callers.length];
}

/**
 * Shows a flame graph, or with null the timeline.
 * @param {Flame?} flame
 */
function showFlame(flame) {
  view.flame = flame;
  byId("flame").hidden = !flame;
  byId("timeline").hidden = byId("zoom").hidden = byId("matches").hidden = Boolean(flame);
  byId("flame-tab").ariaPressed = String(Boolean(flame));
  byId("timeline-tab").ariaPressed = String(!flame);
  widestFrame = flame && growTree(flame);
  if (flame) /** @type {HTMLSelectElement} */ (byId("flame-choice")).value = flame.title;
  drawFlame();
  viewChanged();
}

function offerFlames() {
  const choice = /** @type {HTMLSelectElement} */ (byId("flame-choice"));
  byId("tabs").hidden = !data.flames.length;
  fill(
    choice,
    data.flames.map(({ title }) => element("option", { value: title }, title)),
  );
  byId("flame-tab").onclick = choice.onchange = () => showFlame(data.flames[choice.selectedIndex]);
  byId("timeline-tab").onclick = () => showFlame(null);
  byId("frames").onpointerleave = (event) => showTooltip(event);
  addEventListener("resize", drawFlame);
}
