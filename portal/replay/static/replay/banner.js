// Keeps the banner and the archived page in step. Both work without it.
const { timestamp, route, replayOrigin } = document.querySelector(".banner").dataset;
const frame = document.querySelector(".stage iframe");

const routes = new Map(Object.entries(JSON.parse(document.getElementById("routes").textContent)));

// A fragment never reaches the server, so only a script can hand it to the page, or choose the capture of its route.
function followFragment() {
  const fragment = location.hash.slice(1);
  if (!frame || fragment === "content") return;
  const asked = fragment.split("#")[0];
  if (asked !== route && routes.has(asked)) return location.replace(routes.get(asked) + location.hash);
  const isRoute = asked === route || /^[/!?]+[^/!?]/.test(asked);
  const notice = document.getElementById("other-route");
  if (notice) {
    notice.hidden = !isRoute || asked === route;
    notice.lastElementChild.textContent = location.hash;
  }
  for (const link of document.querySelectorAll("[data-keeps-fragment]")) link.hash = fragment;
  const isRunning = frame.src.startsWith(replayOrigin) && !notice;
  const handed = isRunning ? (route && !isRoute ? `${route}#${fragment}` : fragment) : fragment.split("#").pop();
  if (fragment) frame.contentWindow.location.replace(`${frame.src.split("#")[0]}#${handed}`);
}
addEventListener("hashchange", followFragment);
followFragment();

// A link followed in the interactive view leads to another capture, which needs its own banner.
addEventListener("message", ({ origin, source, data }) => {
  if (origin === replayOrigin && source === frame?.contentWindow && /^https?:\/\//.test(data?.reached)) {
    const address = new URL(`/web/${timestamp}go_/${data.reached}`, location.href);
    if (address.pathname.startsWith(`/web/${timestamp}go_/`)) location.replace(address);
  }
});
