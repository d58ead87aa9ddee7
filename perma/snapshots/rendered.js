// Serialises a frame as its scripts left it, as HTML that needs no script. It copies the page, and leaves it as it is.
([consentWords, documentUrl]) => {
  const SECRET_FIELD = /password|passwd|geslo|one-time-code|cc-(number|csc)/i;
  // JSON-LD stays, because the page's record and its citation are drafted from this form.
  const NOT_KEPT = "script:not([type='application/ld+json' i]), noscript, template, meta[charset], meta[http-equiv]";
  const INVITATION = /newsletter|subscri|sign up|notifications|e-novic|novičnik|naro[čc]|obvestil/i;
  const CLOSES = /^[x×✕✖]$|\b(close|dismiss|no,? thanks|not now|later|zapri|ne,? hvala|kasneje|pozneje)\b/i;
  const MAX_FRAME_DEPTH = 3;
  const hooks = window[Symbol.for("hramba")];
  const inert = document.implementation.createHTMLDocument();
  const textOf = (element) => `${element.innerText ?? ""} ${hooks.rootOf(element)?.textContent ?? ""}`.trim();
  const shareOfScreen = (element) => {
    const box = element.getBoundingClientRect();
    return (box.width * box.height) / (innerWidth * innerHeight);
  };

  // Without scripts nobody could close a consent banner or an invitation, so they are left out. The screenshot has them.
  const consent = new RegExp(consentWords, "i");
  const floating = hooks.allElements().filter(
    (element) =>
      !element.matches("html, body") &&
      getComputedStyle(element).position === "fixed" &&
      element.checkVisibility({ visibilityProperty: true, opacityProperty: true }),
  );
  const pageLength = textOf(document.body ?? document.documentElement).length;
  const notices = floating.filter(
    (element) => textOf(element).length < Math.min(5000, pageLength) && !element.querySelector("main, article, nav"),
  );
  const banners = notices.filter((element) => consent.test(textOf(element)));
  const canBeClosed = (element) =>
    [...element.querySelectorAll("button, a, [role=button], [class*=close]")].some((control) =>
      [control.textContent.trim(), control.ariaLabel, control.getAttribute("class")].some((name) => CLOSES.test(name ?? "")),
    );
  const closed = [...banners, ...notices.filter((element) => INVITATION.test(textOf(element)) && canBeClosed(element))];
  const overlays = closed.length
    ? floating.filter((layer) => !textOf(layer) && shareOfScreen(layer) > 0.9 && parseInt(getComputedStyle(layer).zIndex) > 0)
    : [];
  const leftOut = new Set([...closed, ...overlays]);

  function create(name, attributes = {}) {
    const element = inert.createElement(name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    return element;
  }

  // The text that a sheet was made from is kept while it still holds, since `cssText` loses some declarations.
  function cssOf(sheet, written) {
    const textOfRules = (rules) => rules.map((rule) => rule.cssText).join("\n");
    const [rules, parsed] = [[...sheet.cssRules], new CSSStyleSheet()];
    parsed.replaceSync(written);
    const [own, known] = [rules.filter((rule) => rule.type !== CSSRule.IMPORT_RULE), [...parsed.cssRules]].map(textOfRules);
    return own === known ? written : textOfRules(rules).replace(/<\/style/gi, "<\\/style");
  }

  const adopted = new Map();
  function adoptedStyles(root) {
    return root.adoptedStyleSheets.flatMap((sheet) => {
      if (!adopted.has(sheet)) adopted.set(sheet, cssOf(sheet, hooks.sheetTexts.get(sheet) ?? "").replace(/<\/style/gi, "<\\/style"));
      const style = create("style", sheet.media.length ? { media: sheet.media.mediaText } : {});
      style.textContent = adopted.get(sheet);
      return sheet.disabled ? [] : style;
    });
  }

  function inlined(link) {
    const absolute = (_whole, address) => `url("${/^(data:|#)/.test(address) ? address : new URL(address, link.href)}")`;
    const style = create("style", link.media ? { media: link.media } : {});
    style.textContent = cssOf(link.sheet, "").replace(/url\("((?:[^"\\]|\\.)*)"\)/g, absolute);
    return style;
  }

  function pictureOf(element, copy) {
    let canvas = element;
    if (element.matches("img")) {
      canvas = Object.assign(document.createElement("canvas"), { width: element.naturalWidth, height: element.naturalHeight });
      canvas.getContext("2d").drawImage(element, 0, 0);
    }
    const picture = create("img", { alt: element.getAttribute("aria-label") ?? element.textContent.trim() });
    for (const attribute of copy.attributes) picture.setAttributeNode(attribute.cloneNode());
    picture.setAttribute("src", canvas.toDataURL("image/webp", 0.95));
    // The page's rules for `canvas` do not apply to a picture.
    const style = getComputedStyle(element);
    for (const name of ["display", "position", "inset", "width", "height", "z-index"]) {
      picture.style.setProperty(name, style.getPropertyValue(name));
    }
    return picture;
  }

  function keepState(element, copy) {
    if (element.matches("input, textarea") && SECRET_FIELD.test(`${element.type} ${element.name} ${element.id} ${element.autocomplete}`)) {
      copy.removeAttribute("value");
      copy.replaceChildren();
    } else if (element.matches("input[type=checkbox], input[type=radio]")) copy.toggleAttribute("checked", element.checked);
    else if (element.matches("input:not([type=file])") && element.value !== element.defaultValue) copy.setAttribute("value", element.value);
    else if (element.matches("textarea") && element.value !== element.defaultValue) copy.textContent = element.value.replace(/^\n/, "\n\n");
    else if (element.matches("select")) {
      const isDefault = !element.multiple && !element.selectedIndex && !element.querySelector("option[selected]");
      for (const [at, option] of isDefault ? [] : [...copy.options].entries()) option.toggleAttribute("selected", element.options[at].selected);
    }
  }

  function hasFaded(element) {
    const { opacity, position, transitionDuration } = getComputedStyle(element);
    return opacity < 1 && parseFloat(transitionDuration) > 0 && /static|relative/.test(position);
  }

  function copyOf(node, depth) {
    if (node.nodeType !== Node.ELEMENT_NODE) return inert.importNode(node);
    if (leftOut.has(node) || node.matches(NOT_KEPT)) return "";
    const copy = inert.importNode(node);
    try {
      if (node.matches("canvas, img[src^='blob:']")) return pictureOf(node, copy);
      if (node.matches("link") && hooks.editedSheets.has(node.sheet)) return inlined(node);
    } catch {
      // It is from another origin, and may not be read back.
    }
    const root = hooks.rootOf(node) ?? node.ownerDocument.defaultView[Symbol.for("hramba")]?.rootOf(node);
    if (root) {
      const template = create("template", { shadowrootmode: root.mode });
      for (const child of root.childNodes) template.content.append(copyOf(child, depth));
      template.content.append(...adoptedStyles(root));
      copy.append(template);
    }
    const slots = root?.slotAssignment === "manual" ? [...root.querySelectorAll("slot")] : [];
    slots.forEach((_slot, at) => copy.firstChild.content.querySelectorAll("slot")[at].setAttribute("name", `slot-${at}`));
    for (const child of node.childNodes) {
      let copied = copyOf(child, depth);
      const at = slots.findIndex((slot) => slot.assignedNodes().includes(child));
      if (at >= 0 && copied) { // Markup can assign a slot only by its name, and only to an element.
        if (child.nodeType !== Node.ELEMENT_NODE) (copied = create("span")).textContent = child.data;
        copied.setAttribute("slot", `slot-${at}`);
      }
      copy.append(copied);
    }
    keepState(node, copy);
    // What fades in when it is scrolled to has faded out again.
    if ((hooks.observed.has(node) || node.hasAttribute("data-aos")) && hasFaded(node)) {
      for (const [name, value] of [["opacity", "1"], ["transform", "none"]]) copy.style.setProperty(name, value, "important");
    }
    if (node.matches("style") && node.sheet) copy.textContent = cssOf(node.sheet, node.textContent);
    if (node.matches("style, link") && node.sheet?.disabled) copy.setAttribute("media", "not all");
    if (node.matches("html, body") && closed.length && getComputedStyle(node).overflowY === "hidden") {
      copy.style.setProperty("overflow", "auto", "important");
    }
    // A frame that a script filled has no address at which the archive could hold it.
    const inner = node.matches("iframe") && depth < MAX_FRAME_DEPTH && !/^https?:/.test(node.src) && node.contentDocument;
    try {
      if (inner?.body?.hasChildNodes()) copy.setAttribute("srcdoc", htmlOf(inner, depth + 1));
    } catch {
      // The page's policy of trusted types forbids it.
    }
    return copy;
  }

  function htmlOf(page, depth) {
    const copy = copyOf(page.documentElement, depth);
    const head = copy.querySelector("head") ?? copy;
    // Adopted sheets come after all others in the cascade.
    (copy.querySelector("body style, body link[rel~=stylesheet]")?.closest("body") ?? head).append(...adoptedStyles(page));
    if (!depth && !page.querySelector("base[href]") && page.baseURI.split("#")[0] !== documentUrl) {
      head.prepend(create("base", { href: page.baseURI }));
    }
    return (page.doctype ? new XMLSerializer().serializeToString(page.doctype) : "") + copy.outerHTML;
  }

  return {
    html: htmlOf(document, 0).toWellFormed(),
    covered: Math.max(0, ...banners.map(shareOfScreen)),
    fragment: hooks.fragment,
  };
}
