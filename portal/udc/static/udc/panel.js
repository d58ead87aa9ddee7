// The panel works without this script. It adds shortcuts and completion, and saves without reloading the page.
(() => {
  const panel = document.getElementById("udc");
  const part = (name) => document.getElementById(`udc-${name}`);
  const typingIn = (target) => target.closest("textarea, select, input:not([type=checkbox]), [contenteditable]");
  const ignored = (event) => typingIn(event.target) || event.ctrlKey || event.altKey || event.metaKey
    || document.querySelector("[data-keys] input")?.checked === false;
  let stepped = panel.dataset.stepped;
  let signedOut = false;
  let saving = null;
  let pause;

  panel.addEventListener("submit", (event) => {
    if (signedOut) return;
    event.preventDefault();
    stepped = "here";
    saving ??= save(event.target, event.submitter).catch(() => tell(panel.dataset.failed, true)).finally(() => { saving = null; });
  });

  async function save(form, submitter) {
    const body = new FormData(form, submitter);
    const response = await fetch(form.action, { method: "POST", body, headers: { "X-Part": "panel" }, redirect: "manual" });
    if (response.type === "opaqueredirect" || response.status === 403) {
      // Sent as a plain form, the step travels through the sign-in page.
      signedOut = true;
      form.requestSubmit(submitter);
      signedOut = false;
      return;
    }
    if (!response.ok && response.status !== 400) throw new Error(response.statusText);
    const html = await response.text();
    // What was ticked or typed while the answer was on its way stays.
    const boxes = () => [...panel.querySelectorAll("[name=auxiliary]")];
    const ticks = new Map(boxes().map((box) => [box.value, box.checked]));
    const typed = part("typed").value;
    const wasTyping = document.activeElement === part("typed");
    const mayFocus = wasTyping || !typingIn(document.activeElement);
    part("body").innerHTML = html;
    for (const box of boxes()) box.checked = ticks.get(box.value) ?? box.checked;
    if (typed !== body.get("assign")) part("typed").value = typed;
    part("status").textContent = panel.querySelector(".notice").textContent;
    const goesOnTyping = part("typed").value ? wasTyping || !submitter?.name : wasTyping && submitter?.name;
    if (mayFocus) part(goesOnTyping ? "typed" : "heading").focus({ preventScroll: true });
  }

  // The second click of a double click would land on whatever button has moved under the pointer.
  panel.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest("button")) event.preventDefault();
  });

  // After a step here, z belongs to the panel. The window hears a key before the record's script does.
  window.addEventListener("keydown", async (event) => {
    if (event.key !== "z" || !stepped || ignored(event)) return;
    event.stopPropagation();
    if (event.repeat) return;
    await saving;
    const undo = stepped === "here" && panel.querySelector("button[name=undo]");
    if (undo) undo.click();
    else tell(stepped === "here" ? panel.dataset.nothingToUndo : panel.dataset.elsewhere, true);
    (undo ? part("heading") : part("reading")).scrollIntoView({ block: "nearest" });
  }, true);

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && event.target === part("typed")) return part("heading").focus();
    if (event.repeat || ignored(event)) return;
    // With Shift, the digit keys give different characters on each keyboard layout.
    const digit = event.code.match(/^(?:Digit|Numpad)([1-5])$/)?.[1];
    const button = (name, place) => panel.querySelectorAll(`button[name=${name}]`)[place - 1];
    if (digit) button(event.shiftKey ? "reject" : "accept", digit)?.click();
    else if (event.key === "x") button("reject", 1)?.click();
    else if (event.key === "u") part("typed").focus();
    else return;
    event.preventDefault();
  });

  panel.addEventListener("input", (event) => {
    if (event.target !== part("typed")) return;
    clearTimeout(pause);
    pause = setTimeout(() => complete(event.target.value).catch(() => tell("")), 150);
  });

  async function complete(typed) {
    const ask = async (address, query) => (await fetch(`${address}?${new URLSearchParams(query)}`)).json();
    // Only the last number of a compound notation is completed.
    const [, before, last] = typed.match(/^(.*[:+[])?(.*)$/);
    const [classes, read] = await Promise.all([
      ask(panel.dataset.classes, { q: last, limit: 12 }),
      ask(panel.dataset.parse, { notation: typed }),
    ]);
    if (part("typed").value !== typed) return;
    // A browser hides an option that does not hold what was typed, and a class may be found by a word outside its caption.
    const shown = (entry) => (`${entry.notation} ${entry.label}`.toLowerCase().includes(last.toLowerCase()) ? entry.label : `${entry.label} (${typed})`);
    part("found").replaceChildren(...classes.map((entry) => new Option(shown(entry), (before ?? "") + entry.notation)));
    if (!/\d/.test(typed)) tell("");
    else tell(read.error ?? read.parts.map((entry) => `${entry.notation} ${entry.label}`).join(" · "), Boolean(read.error));
  }

  function tell(text, failed = false) {
    part("reading").textContent = text;
    part("reading").classList.toggle("error", failed);
  }
})();
