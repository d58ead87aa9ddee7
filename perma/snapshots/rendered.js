// Serialises the page as its scripts left it, as HTML that needs no script. This alters the live page.
([consentWords, documentUrl]) => {
  const roots = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) if (element.shadowRoot) roots.push(element.shadowRoot);
  }
  const all = (selector) => roots.flatMap((root) => [...root.querySelectorAll(selector)]);
  const textOf = (element) => `${element.innerText ?? ""} ${element.shadowRoot?.textContent ?? ""}`.trim();
  const rulesOf = (sheet) => [...sheet.cssRules].map((rule) => rule.cssText).join("\n");
  const shareOfScreen = (element) => {
    const box = element.getBoundingClientRect();
    return (box.width * box.height) / (innerWidth * innerHeight);
  };

  // Without scripts nobody could close a consent banner, so it is left out. The screenshot has it.
  const consent = new RegExp(consentWords, "i");
  const floating = all("body *, :host *").filter(
    (element) => getComputedStyle(element).position === "fixed" && element.checkVisibility({ checkVisibilityCSS: true, checkOpacity: true }),
  );
  const pageLength = textOf(document.body).length;
  const banners = floating.filter((element) => {
    const text = textOf(element);
    return consent.test(text) && text.length < Math.min(5000, pageLength) && !element.querySelector("main, article, nav");
  });
  const overlays = banners.length
    ? floating.filter((layer) => !textOf(layer) && shareOfScreen(layer) > 0.9 && parseInt(getComputedStyle(layer).zIndex) > 0)
    : [];
  const covered = Math.max(0, ...banners.map(shareOfScreen));
  for (const element of [...banners, ...overlays]) element.remove();
  for (const element of banners.length ? [document.documentElement, document.body] : []) {
    if (getComputedStyle(element).overflowY === "hidden") element.style.setProperty("overflow", "auto", "important");
  }

  for (const style of all("style")) {
    if (!style.textContent.trim() && style.sheet) style.textContent = rulesOf(style.sheet);
  }
  for (const root of roots.filter((root) => root.adoptedStyleSheets.length)) {
    const style = document.createElement("style");
    style.textContent = root.adoptedStyleSheets.map(rulesOf).join("\n");
    (root.head ?? root).append(style);
  }
  for (const canvas of all("canvas")) {
    try {
      canvas.replaceWith(Object.assign(new Image(canvas.clientWidth, canvas.clientHeight), { src: canvas.toDataURL(), alt: "" }));
    } catch {
      // It holds a picture from another origin, which may not be read back.
    }
  }
  for (const element of all("script, noscript, meta[charset], meta[http-equiv]")) element.remove();
  if (document.baseURI.split("#")[0] !== documentUrl) {
    const base = Object.assign(document.createElement("base"), { href: document.baseURI });
    document.head.prepend(base);
  }

  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
  const opening = document.documentElement.cloneNode().outerHTML.replace(/<\/html>$/, "");
  const html = `${doctype}${opening}${document.documentElement.getHTML({ shadowRoots: roots.slice(1) })}</html>`;
  return { html: html.toWellFormed(), banners: banners.length, covered };
}
