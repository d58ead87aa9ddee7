// The forms work without this script. It adds keyboard shortcuts, and adds and removes rows in place.
(() => {
  const elements = document.querySelector(".elements");
  const hints = document.querySelector("[data-keys]");
  const guarded = document.querySelector("[data-guarded]");
  const typingIn = (target) => target.closest("textarea, select, input:not([type=checkbox])");
  const keysOn = () => localStorage.getItem("single-keys") !== "off";
  let unsaved = guarded?.dataset.guarded === "unsaved";

  function addRow(group) {
    const spare = group.querySelector(".spare");
    const row = spare.cloneNode(true);
    row.classList.remove("spare");
    spare.before(row);
    group.querySelector("details")?.setAttribute("open", "");
    return row;
  }

  if (elements) {
    elements.classList.add("scripted");
    for (const button of elements.querySelectorAll("button[hidden]")) button.hidden = false;
    elements.addEventListener("click", ({ target }) => {
      const group = target.closest(".element");
      if (target.matches(".more")) addRow(group).firstElementChild.focus();
      if (target.matches(".remove")) {
        target.closest(".value").remove();
        group.querySelector(".more").focus();
        unsaved = true;
      }
    });
    elements.addEventListener("input", ({ target }) => {
      const row = target.closest(".value");
      if (!row) return;
      if (row.matches(".spare")) {
        const spare = row.cloneNode(true);
        for (const field of spare.querySelectorAll("input, textarea")) field.value = "";
        row.after(spare);
        row.classList.remove("spare");
      }
      const isClass = row.querySelector("[type=hidden]").value.includes('"UDC"');
      if (target === row.firstElementChild && !isClass) row.querySelector(".source").textContent = elements.dataset.edited;
    });
  }

  document.querySelector(".offers")?.addEventListener("click", (event) => {
    const offer = event.target.closest("button");
    if (!offer) return;
    event.preventDefault();
    const row = addRow(elements.querySelector(`[data-element=${offer.dataset.element}]`));
    row.firstElementChild.value = JSON.parse(offer.dataset.was)[0];
    row.querySelector("[type=hidden]").value = offer.dataset.was;
    row.querySelector(".source").textContent = offer.dataset.source;
    offer.disabled = true;
  });

  if (guarded) {
    guarded.addEventListener("input", ({ target }) => { unsaved ||= Boolean(target.name); });
    guarded.addEventListener("submit", () => { unsaved = false; });
    window.addEventListener("beforeunload", (event) => { if (unsaved) event.preventDefault(); });
  }

  if (hints) {
    const choice = hints.querySelector("input");
    hints.hidden = false;
    choice.checked = keysOn();
    choice.addEventListener("change", () => localStorage.setItem("single-keys", choice.checked ? "on" : "off"));
  }

  // In the capture phase, so that switching the shortcuts off also disables those of the UDC panel.
  document.addEventListener("keydown", (event) => {
    const press = (key) => document.querySelector(`[data-key="${CSS.escape(key)}"]`)?.click();
    if (event.repeat) return;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && guarded) {
      event.preventDefault();
      press("a");
    } else if (typingIn(event.target)) {
      if (event.key === "Escape" && elements) event.target.blur();
    } else if (!keysOn()) {
      event.stopPropagation();
    } else if (event.key === "e" && guarded && !(event.ctrlKey || event.altKey || event.metaKey)) {
      event.preventDefault();
      elements.querySelector("textarea").focus();
    } else if (!(event.ctrlKey || event.altKey || event.metaKey)) {
      press(event.key);
    }
  }, true);
})();
