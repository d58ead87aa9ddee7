// Runs on the replay origin: starts wabac.js, points it at the archive, and shows the page through it.
const { collection, prefix, digits, url, policy } = document.body.dataset;

async function startWorker() {
  await navigator.serviceWorker.register("/sw.js", { scope: "/" });
  const { active } = await navigator.serviceWorker.ready;
  await new Promise((resolve, reject) => {
    navigator.serviceWorker.onmessage = ({ data }) => {
      if (data.msg_type === "collAdded") resolve();
      if (data.error) reject(new Error(data.error));
    };
    active.postMessage({
      msg_type: "addColl",
      name: collection,
      type: "live",
      file: { sourceUrl: "proxy:" },
      extraConfig: { isLive: false, archivePrefix: prefix, archiveMod: "id_", csp: policy },
    });
  });
}

const PINPOINT_SECONDS = 20;
const frame = document.createElement("iframe");
let seeking;

function elementNamed(name, root) {
  const found = root.getElementById(name) ?? root.querySelector(`a[name="${CSS.escape(name)}"]`);
  if (found) return found;
  for (const host of root.querySelectorAll("*")) {
    const inner = host.shadowRoot && elementNamed(name, host.shadowRoot);
    if (inner) return inner;
  }
}

// A browser looks for a fragment only while a page loads, and not in shadow roots. Scripts may build the place later,
// or push it down, so it is followed until the reader takes over.
function seek(pinpoint) {
  const end = Date.now() + PINPOINT_SECONDS * 1000;
  const stop = () => clearInterval(seeking);
  const name = new URLSearchParams(`name=${pinpoint.replace(/[&+]/g, encodeURIComponent)}`).get("name");
  let height;
  stop();
  if (!name) return;
  seeking = setInterval(() => {
    const page = frame.contentDocument;
    if (!page || Date.now() > end) return stop();
    for (const type of ["wheel", "keydown", "pointerdown"]) page.addEventListener(type, stop, { capture: true, passive: true });
    const place = elementNamed(name, page);
    if (place?.getClientRects().length && height !== page.documentElement.scrollHeight) {
      height = page.documentElement.scrollHeight;
      place.scrollIntoView({ behavior: "instant" });
    }
  }, 200);
}

// The fragment is a route or a pinpoint, or both: #/zakon#clen-20.
function openPage() {
  const [, first, second] = location.hash.split("#");
  frame.contentWindow.location.replace(`/w/${collection}/${digits}mp_/${url}${first ? `#${first}` : ""}`);
  seek(second ?? first ?? "");
}

function showPage() {
  frame.title = url;
  frame.name = "___wb_replay_top_frame";
  let shown;
  frame.addEventListener("load", () => {
    const reached = frame.contentDocument?.location.href.match(/mp_\/(https?:[^#]*)/)?.[1];
    if (shown && reached && reached !== shown) parent.postMessage({ reached: reached + frame.contentDocument.location.hash }, "*");
    shown = reached;
  });
  document.getElementById("starting").replaceWith(frame);
  addEventListener("hashchange", openPage);
  openPage();
}

startWorker().then(showPage, (error) => {
  document.getElementById("starting").hidden = true;
  document.getElementById("failed").hidden = false;
  throw error;
});
