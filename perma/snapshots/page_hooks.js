// Runs in each frame before the page's own scripts, and notes what cannot be asked afterwards: closed shadow roots,
// waiting timers, elements that wait to be seen, and style sheets that scripts changed.
(() => {
  const LOOP_MS = 50; // An interval this short is an animation, which real time serves well enough.
  const MAX_TIMERS_AT_ONCE = 200;
  const { setTimeout: realTimeout, clearTimeout: realClear, requestAnimationFrame: realFrame } = window;
  const realNow = performance.now.bind(performance);
  const [shadowRoots, timers, unseen] = [new WeakMap(), new Map(), new Set()];
  let [skipped, requests, grewAt, runningSince] = [0, 0, -Infinity, undefined];
  const now = () => realNow() + skipped;

  function wrap(owner, name, call) {
    const apply = (target, self, values) => call((...own) => Reflect.apply(target, self, own), self, ...values);
    owner[name] = new Proxy(owner[name], { apply });
  }
  function before(owner, name, note) {
    wrap(owner, name, (original, self, ...values) => (note(self, ...values), original(...values)));
  }

  // A clock or a ticker only replaces text, so only growth counts as a change.
  const sizeOf = (nodes) => [...nodes].reduce((size, node) => size + 10 + (node.textContent?.length ?? 0), 0);
  const changes = new MutationObserver((records) => {
    const added = records.flatMap((record) => [...record.addedNodes]);
    if (sizeOf(added) > sizeOf(records.flatMap((record) => [...record.removedNodes])) + 2) grewAt = realNow();
    if (added.some((node) => node.matches?.("script[src], link, iframe"))) requests++;
  });
  changes.observe(document, { childList: true, subtree: true });
  function keepRoot(root) {
    shadowRoots.set(root.host, root);
    changes.observe(root, { childList: true, subtree: true });
    return root;
  }
  wrap(Element.prototype, "attachShadow", (original, _host, options) => keepRoot(original(options)));

  for (const name of ["setTimeout", "setInterval"]) {
    wrap(window, name, (original, _self, callback, delay, ...values) => {
      if (typeof callback !== "function") return original(callback, delay, ...values);
      const wait = Math.max(0, Number(delay) || 0);
      // A timer that another one sets is as old as that one, so a loop never passes for an answer to scrolling.
      const timer = { wait, due: now() + wait, repeats: name === "setInterval", since: runningSince ?? now() };
      timer.run = () => {
        if (timer.repeats) timer.due = now() + wait;
        else if (timers.delete(id)) realClear(id);
        const asked = requests;
        runningSince = timer.since;
        try {
          callback.apply(window, values);
        } finally {
          runningSince = undefined;
          timer.polls ||= requests > asked;
        }
      };
      const id = original(timer.run, delay);
      timers.set(id, timer);
      return id;
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) before(window, name, (_self, id) => timers.delete(Number(id)));
  before(window, "fetch", () => requests++);
  before(XMLHttpRequest.prototype, "send", () => requests++);

  const nextTask = () =>
    new Promise((resolve) => {
      const channel = new MessageChannel();
      channel.port1.onmessage = resolve;
      channel.port2.postMessage(null);
    });

  // Runs the timers that are due by `until` in their order, without waiting, and tells whether any ran.
  // It stops when one asks the network for something, since the next may be that request's timeout.
  async function runTimers(until, since) {
    const asked = requests;
    let count = 0;
    for (; count < MAX_TIMERS_AT_ONCE && requests === asked; count++) {
      const due = [...timers.values()].filter(
        (timer) => timer.due <= until && timer.since >= since && !(timer.repeats && (timer.wait < LOOP_MS || timer.polls)),
      );
      if (!due.length) break;
      const next = due.reduce((first, timer) => (timer.due < first.due ? timer : first));
      skipped += Math.max(0, next.due - now());
      try {
        next.run();
      } catch (error) {
        reportError(error);
      }
      await nextTask();
    }
    return count > 0 && count < MAX_TIMERS_AT_ONCE;
  }

  // A frame that is out of sight is not painted.
  const painted = () =>
    new Promise((resolve) => {
      realFrame(() => realFrame(resolve));
      realTimeout(resolve, window === top ? 2000 : 500);
    });

  const sight = new IntersectionObserver((entries) => {
    for (const entry of entries) if (entry.isIntersecting) unseen.delete(entry.target);
  });
  const { observe } = IntersectionObserver.prototype;
  before(IntersectionObserver.prototype, "observe", (_observer, element) => {
    if (!(element instanceof Element) || hooks.observed.has(element)) return;
    hooks.observed.add(element);
    unseen.add(element);
    observe.call(sight, element);
  });
  before(EventTarget.prototype, "addEventListener", (_target, type) => {
    hooks.listensToScroll ||= type === "scroll" || type === "scrollend";
  });

  for (const name of ["insertRule", "deleteRule", "addRule", "removeRule"]) {
    before(CSSStyleSheet.prototype, name, (sheet) => sheet && hooks.editedSheets.add(sheet));
  }
  for (const name of ["replace", "replaceSync"]) {
    before(CSSStyleSheet.prototype, name, (sheet, text) => sheet && hooks.sheetTexts.set(sheet, String(text)));
  }
  // Otherwise a WebGL canvas is blank by the time that it is read.
  wrap(HTMLCanvasElement.prototype, "getContext", (original, _canvas, type, options) =>
    original(type, /webgl/.test(type) ? { ...options, preserveDrawingBuffer: true } : options),
  );

  const rootOf = (element) => element.shadowRoot ?? shadowRoots.get(element);
  function allElements() {
    const [roots, elements] = [[document], []];
    for (const root of roots) {
      for (const element of root.querySelectorAll("*")) {
        elements.push(element);
        if (rootOf(element)) roots.push(rootOf(element));
      }
    }
    return elements;
  }

  const hooks = {
    fragment: location.hash.slice(1),
    observed: new WeakSet(),
    editedSheets: new WeakSet(),
    sheetTexts: new WeakMap(),
    listensToScroll: false,
    quietFor: () => realNow() - grewAt,
    ...{ allElements, keepRoot, now, painted, rootOf, runTimers, timers, unseen },
  };
  Object.defineProperty(window, Symbol.for("hramba"), { value: hooks });
})();
