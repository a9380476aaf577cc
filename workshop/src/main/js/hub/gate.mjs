// Loaded into the hub's proxy, where it sees each request before that is routed.
//
// All seats share one web origin, and a participant can make their seat serve any page. Opened by
// someone else, that page could act as them. So a seat answers only the browser that logged in to it.

import { subscribe } from "node:diagnostics_channel";
import { unescape } from "node:querystring";

/** @param {import("node:http").IncomingMessage} request */
function reroute(request) {
  const address = URL.parse(request.url ?? "", "http://localhost");
  if (!address) return;
  const [first, seat] = unescape(address.pathname).split("/").filter(Boolean);
  // Not a secret: the seat checks the log-in. A link can't make a browser send a token.
  const meant =
    (request.headers.cookie ?? "").split("; ").includes(`kiln-seat=${seat}`) ||
    /^(token|bearer) /i.test(request.headers.authorization ?? "");
  if (first === "user" && !meant) {
    request.url = `/hub${address.pathname}${address.search}`;
  } else if (first === "files") {
    // A notebook's link to /files/x means the reader's own seat.
    request.url = `/hub/user-redirect${address.pathname}${address.search}`;
  }
}

subscribe("http.server.request.start", (event) =>
  reroute(/** @type {{ request: import("node:http").IncomingMessage }} */ (event).request),
);
