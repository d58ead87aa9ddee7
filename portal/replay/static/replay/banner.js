// Keeps the banner and the archived page in step. Both work without it.
const { timestamp, replayOrigin } = document.querySelector(".banner").dataset;
const frame = document.querySelector(".stage iframe");

// A fragment never reaches the server, so only a script can hand it to the page.
if (frame && location.hash && location.hash !== "#content") frame.contentWindow.location.replace(frame.src + location.hash);

// A link followed in the interactive view leads to another capture, which needs its own banner.
addEventListener("message", ({ origin, source, data }) => {
  if (origin === replayOrigin && source === frame?.contentWindow && /^https?:\/\//.test(data?.reached)) {
    const address = new URL(`/web/${timestamp}go_/${data.reached}`, location.href);
    if (address.pathname.startsWith(`/web/${timestamp}go_/`)) location.replace(address);
  }
});
