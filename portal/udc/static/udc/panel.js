// The panel works without this script. It adds shortcuts and completion, and saves without reloading the page.
(() => {
  const panel = document.getElementById("udc");
  const part = (name) => document.getElementById(`udc-${name}`);
  let saving = false;
  let pause;

  panel.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (saving) return;
    saving = true;
    try {
      const body = new FormData(event.target, event.submitter);
      const response = await fetch(event.target.action, { method: "POST", body, headers: { "X-Part": "panel" }, redirect: "error" });
      if (!response.ok && response.status !== 400) throw new Error(response.statusText);
      part("body").innerHTML = await response.text();
      part("status").textContent = panel.querySelector(".notice").textContent;
      part(part("typed").value ? "typed" : "heading").focus({ preventScroll: true });
    } catch {
      tell(panel.dataset.failed, true);
    } finally {
      saving = false;
    }
  });

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && event.target === part("typed")) return part("heading").focus();
    const typing = event.target.closest("textarea, select, input:not([type=checkbox]), [contenteditable]");
    const switchedOff = document.querySelector("[data-keys] input")?.checked === false;
    if (typing || switchedOff || event.repeat || event.ctrlKey || event.altKey || event.metaKey) return;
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
