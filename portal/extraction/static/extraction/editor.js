// Refreshes the preview as the template is typed. One request runs at a time, and the latest text is always sent.
const form = document.getElementById("editor");
const preview = document.getElementById("preview");
let timer, running = false, changed = false;

async function renew() {
  if (running) return;
  running = true;
  changed = false;
  preview.setAttribute("aria-busy", "true");
  try {
    const reply = await fetch(form.dataset.preview, { method: "POST", body: new FormData(form), redirect: "error" });
    if (!reply.ok) throw new Error(reply.statusText);
    preview.innerHTML = await reply.text();
  } catch {
    preview.textContent = preview.dataset.offline;
  }
  running = false;
  if (changed) renew();
  else preview.removeAttribute("aria-busy");
}

form.addEventListener("input", ({ target }) => {
  if (target.closest("#statement")) return;
  changed = true;
  clearTimeout(timer);
  timer = setTimeout(renew, 500);
});

// Typing can begin before this script has arrived.
if (form.elements.source.value !== form.elements.source.defaultValue) renew();

// Leaving the page by a link would drop the text.
let unsaved = "unsaved" in form.dataset;
form.addEventListener("input", ({ target }) => { unsaved ||= target.name !== "address"; });
form.addEventListener("submit", () => { unsaved = false; });
window.addEventListener("beforeunload", (event) => { if (unsaved) event.preventDefault(); });

// Messages name a line, so the lines are numbered.
const source = form.elements.source;
const numbers = Object.assign(document.createElement("pre"), { className: "numbers", ariaHidden: "true" });
const frame = Object.assign(document.createElement("div"), { className: "numbered" });
const hadFocus = document.activeElement === source;
source.replaceWith(frame);
frame.append(source, numbers);
if (hadFocus) source.focus();

function number() {
  numbers.textContent = source.value.split("\n").map((_, at) => at + 1).join("\n") + "\n\n\n";
  numbers.scrollTop = source.scrollTop;
}
source.addEventListener("input", number);
source.addEventListener("scroll", number);
number();

// Enter would press the form's first button.
document.getElementById("statement").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("input")) {
    event.preventDefault();
    form.requestSubmit(form.elements.add);
  }
});
