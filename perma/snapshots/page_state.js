// Reads what a frame shows: the lines of its own content, and how much of it still waits behind placeholders.
([loadingWords, surroundings, paywallBoxes, LITTLE_TEXT]) => {
  const [NOTHING, ASIDE, FURTHER_DOWN, FIRST_SCREEN, PAGE] = [0, 1, 2, 3, 4]; // As `Loading` in settling.py.
  const HARDLY_ANY_TEXT = 200;
  const NAME = /(^|[^a-z])(spinner|(pre|page)?loader|loading|skeleton|shimmer|throbber|placeholder-(glow|wave)|animate-spin|fa-spin)([^a-z]|$)/i;
  const PICTURE = /(spinner|loader|loading)[^/]*\.(gif|svg)/i;
  const NOT_A_NOTICE = "a, button, label, summary, th, dt, option, pre, code, q, blockquote, figcaption";
  const hooks = window[Symbol.for("hramba")];
  const saysLoading = new RegExp(loadingWords, "i");
  const [lines, signs] = [[], []];
  const moving = new Set(
    document.getAnimations().flatMap(({ effect, playState }) =>
      playState === "running" && effect?.getTiming().iterations === Infinity ? [effect.target] : [],
    ),
  );

  function childrenOf(element) {
    const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return assigned.length ? assigned : (hooks.rootOf(element) ?? element).childNodes;
  }

  function isPainted(element, style) {
    const hasColour = style.backgroundImage !== "none" || style.backgroundColor !== "rgba(0, 0, 0, 0)";
    return hasColour || parseFloat(style.borderTopWidth) || element.matches("svg") || element.getAnimations({ subtree: true }).length;
  }

  function isIndicator(element, style, isNamed) {
    if (element.matches("img")) return PICTURE.test(element.currentSrc.slice(0, 500));
    if (element.matches("progress:not([value]), [role=progressbar]:not([aria-valuenow]), [aria-busy=true]")) return true;
    return isNamed && !element.querySelector("img, video, iframe, canvas") && isPainted(element, style);
  }

  // Returns the number of characters that the element shows.
  function read(element, line, isAside, inNamed) {
    const style = getComputedStyle(element);
    if (style.display !== "contents" && !element.checkVisibility()) return 0;
    const isBody = element === document.body;
    isAside = !isBody && (isAside || element.matches(surroundings)) && !element.matches(paywallBoxes);
    const isBlock = !/^(inline$|contents|ruby)/.test(style.display);
    if (isBlock) lines.push((line = { text: "", isAside }));
    const name = `${element.localName} ${element.getAttribute("class")} ${element.getAttribute("id")}`;
    const isNamed = !isBody && NAME.test(name.replace(/([a-z])([A-Z])/g, "$1-$2"));
    let [length, speaker] = [0, undefined];
    for (const child of childrenOf(element)) {
      if (child.nodeType === Node.ELEMENT_NODE) length += read(child, line, isAside, inNamed || isNamed);
      else if (child.nodeType === Node.TEXT_NODE && style.visibility === "visible") {
        line.text += child.data;
        length += child.data.trim().length;
        if (child.data.trim()) speaker = element;
      }
    }
    line.speaker ??= speaker;
    if (isBlock && line.speaker && line.text.length < 500 && saysLoading.test(line.text.trim().replace(/\s+/g, " "))) {
      // A bare "Loading" may be the subject of a heading or of a list's item.
      const isDoubtful = line.speaker.closest("h1, h2, h3, h4, li, td") && /\p{L}$/u.test(line.text.trim());
      if (!line.speaker.closest(NOT_A_NOTICE)) signs.push({ element, isAside, isText: true, isDoubtful });
    } else if (!length && isIndicator(element, style, isNamed || (inNamed && !element.childElementCount))) signs.push({ element, isAside });
    else if (!length && moving.has(element)) signs.push({ element, isAside, isDoubtful: true });
    return length;
  }

  // A spinner is often left behind the picture or the player that it announced.
  function isShown(element, box) {
    if (box.width < 4 || box.height < 4 || box.right <= 0 || box.bottom + scrollY <= 0) return false;
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
    const top = element.getRootNode().elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    return !top?.matches("img, video, iframe, canvas") || element.contains(top);
  }

  if (document.body) read(document.body, { text: "" }, false, false);
  const content = lines.flatMap(({ text, isAside }) => (isAside ? [] : text.trim().replace(/\s+/g, " ") || []));
  const length = content.join("").length;

  function weightOf({ element, isAside, isText, isDoubtful }) {
    const box = element.getBoundingClientRect();
    if (!isShown(element, box) || (isDoubtful && (isAside || length > HARDLY_ANY_TEXT))) return NOTHING;
    const share = (box.width * Math.min(box.height, innerHeight)) / (innerWidth * innerHeight);
    const isInSight = box.top < innerHeight && box.bottom > 0 && box.left < innerWidth;
    if (isAside) return ASIDE;
    if (!isInSight) return isText || length < LITTLE_TEXT ? FURTHER_DOWN : ASIDE;
    if (length < LITTLE_TEXT || share > 0.5) return PAGE;
    return isText || share > 0.1 ? FIRST_SCREEN : ASIDE;
  }

  return {
    lines: content.slice(0, 2000).map((text) => text.slice(0, 5000).toWellFormed()),
    loading: signs.slice(0, 500).reduce((weight, sign) => Math.max(weight, weightOf(sign)), NOTHING),
    is_blank: length < HARDLY_ANY_TEXT,
    has_timers: hooks.timers.size > 0,
    area: innerWidth * innerHeight,
  };
}
