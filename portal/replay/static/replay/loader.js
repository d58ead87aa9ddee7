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

function showPage() {
  const frame = document.createElement("iframe");
  frame.title = url;
  frame.name = "___wb_replay_top_frame";
  frame.src = `/w/${collection}/${digits}mp_/${url}${location.hash}`;
  let shown;
  frame.addEventListener("load", () => {
    const reached = frame.contentDocument?.location.href.match(/mp_\/(https?:[^#]*)/)?.[1];
    if (shown && reached && reached !== shown) parent.postMessage({ reached }, "*");
    shown = reached;
  });
  document.getElementById("starting").replaceWith(frame);
}

startWorker().then(showPage, (error) => {
  document.getElementById("starting").hidden = true;
  document.getElementById("failed").hidden = false;
  throw error;
});
