// A fragment never reaches the server, so a pinpoint typed after a permanent link is sent again as `?at=`.
function sendPinpoint() {
  const fragment = location.hash.slice(1);
  if (!fragment || document.getElementById(fragment)) return;
  const address = new URL(location.href);
  address.hash = "";
  address.searchParams.set("at", fragment);
  location.replace(address);
}
addEventListener("hashchange", sendPinpoint);
sendPinpoint();
