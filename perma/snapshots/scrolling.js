// One round of scrolling a frame: brings into view all that has not been seen yet, for at most `seconds`.
// Returns whether there was anything. With no seconds, it puts all that it scrolled back.
async (seconds) => {
  const DEBOUNCE_MS = 500;
  const MIN_SIZE = 40;
  const hooks = window[Symbol.for("hramba")];
  const scrolling = (hooks.scrolling ??= { since: hooks.now(), starts: new Map(), reached: new Map(), tried: new Set(), eager: [] });
  const end = performance.now() + seconds * 1000;
  const page = document.scrollingElement ?? document.documentElement;
  let moved = false;

  if (!seconds) {
    for (const element of scrolling.eager) element.loading = "lazy";
    for (const [element, start] of scrolling.starts) element.scrollTo({ ...start, behavior: "instant" });
    page.scrollTo({ top: 0, left: 0, behavior: "instant" });
    await hooks.painted();
    return false;
  }
  if (!page || Math.min(innerWidth, innerHeight) < MIN_SIZE) return false;

  async function dwell() {
    moved = true;
    await hooks.painted();
    await hooks.runTimers(hooks.now() + DEBOUNCE_MS, scrolling.since);
  }

  function show(element) {
    for (let box = element; box; box = box.assignedSlot ?? box.parentElement ?? box.parentNode?.host) {
      if (!scrolling.starts.has(box)) scrolling.starts.set(box, { left: box.scrollLeft, top: box.scrollTop });
    }
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  }

  // Goes on from where the last round ended. A box that has grown is passed once more when it stops growing, since
  // what came may have come above.
  async function sweep(element, side, until = end) {
    const [offset, size, screen] =
      side === "top" ? ["scrollTop", "scrollHeight", "clientHeight"] : ["scrollLeft", "scrollWidth", "clientWidth"];
    const [extent, stride] = [element[size] - element[screen], element[screen] * 0.9];
    if (extent < 2 || stride < MIN_SIZE / 2) return;
    const sides = scrolling.reached.get(element) ?? {};
    scrolling.reached.set(element, sides);
    const state = (sides[side] ??= { at: 0, sizes: 0 });
    if (state.at >= extent) {
      if (state.sizes < 2 || state.isRepeated) return;
      Object.assign(state, { at: 0, isRepeated: true });
    }
    if (state.extent !== extent) Object.assign(state, { extent, sizes: state.sizes + 1 });
    if (element !== page || window !== top) show(element);
    const isWatched = hooks.listensToScroll || hooks.timers.size || element.onscroll || window.onscroll || document.onscroll;
    let direction = 1;
    while (state.at < extent && performance.now() < until) {
      state.at = isWatched ? Math.min(extent, state.at + stride) : extent;
      element.scrollTo({ [side]: direction * state.at, behavior: "instant" });
      // A chat's column, and a row that is written from the right, count their offset backwards.
      if (!element[offset]) element.scrollTo({ [side]: (direction = -direction) * state.at, behavior: "instant" });
      await dwell();
    }
  }

  const elements = hooks.allElements();
  for (const element of elements.filter((element) => element.matches("img[loading=lazy], iframe[loading=lazy]"))) {
    scrolling.eager.push(element);
    element.loading = "eager";
    moved = true;
  }
  const boxes = elements.filter(
    (element) =>
      element !== page &&
      element.childElementCount + Boolean(hooks.rootOf(element)) &&
      (element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1) &&
      !element.matches("pre, code, select"),
  );
  // A page too long for its time must leave some for the rest.
  await sweep(page, "top", (performance.now() + end) / 2);
  await sweep(page, "left");
  for (const box of boxes) {
    const { overflowX, overflowY } = getComputedStyle(box);
    if (performance.now() < end && /auto|scroll/.test(overflowY)) await sweep(box, "top");
    if (performance.now() < end && /auto|scroll/.test(overflowX)) await sweep(box, "left");
  }
  // This also reaches into a carousel that only its buttons move.
  for (const element of [...hooks.unseen]) {
    if (performance.now() < end && hooks.unseen.has(element) && element.isConnected && element.checkVisibility()) {
      if (scrolling.tried.has(element)) hooks.unseen.delete(element);
      scrolling.tried.add(element);
      show(element);
      await dwell();
    }
  }
  return moved;
}
