// Each "Copy" button is hidden until it can work. A citation is copied with its italics.
for (const button of document.querySelectorAll(".copyable button")) {
  const source = button.previousElementSibling;
  const label = button.textContent;
  button.hidden = !window.ClipboardItem;
  button.addEventListener("click", async () => {
    const forms = { "text/plain": source.textContent, "text/html": source.innerHTML };
    const blobs = Object.entries(forms).map(([type, text]) => [type, new Blob([text], { type })]);
    await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]);
    button.textContent = button.dataset.done;
    setTimeout(() => (button.textContent = label), 2000);
  });
}
