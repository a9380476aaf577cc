// Holds a tab still while its server is away, and goes on when that is back.

import { element } from "./dom.js";
import { Dialog, ServerConnection } from "./jupyter.js";

const POLL_MS = 1000;
const TIMEOUT_MS = 20_000;
/** After a minute the server lets go of a document that no tab has open. */
const LONGEST_GAP_MS = 45_000;

/** The log-in page knows this name too. */
const TURN = "kiln-rejoining";
const LONGEST_TURN_MS = 120_000;

const settings = ServerConnection.makeSettings();
const TOLD_UNTIL = `kiln-told:${settings.baseUrl}`;
/** A new tab is told of what happened as its server started, and of nothing older. */
const RECENT_MS = 300_000;

let isRejoining = false;
// Ahead of JupyterLab's own listener, which would ask about unsaved changes. They are in the drafts.
addEventListener("beforeunload", (event) => isRejoining && event.stopImmediatePropagation());

/**
 * @param {object} [change]
 * @returns {Promise<ServerStatus>}
 */
export async function askStatus(change) {
  /** @type {RequestInit} */
  const request = {
    method: change ? "POST" : "GET",
    body: JSON.stringify(change),
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  };
  const response = await ServerConnection.makeRequest(
    `${settings.baseUrl}api/kiln/status`,
    request,
    settings,
  );
  if (!response.ok) throw new ServerConnection.ResponseError(response);
  return response.json();
}

/**
 * The notices that this tab hasn't shown yet.
 *
 * @param {ServerStatus} status
 */
export function takeNews({ notices }) {
  const since = Number(sessionStorage.getItem(TOLD_UNTIL) ?? Date.now() - RECENT_MS);
  sessionStorage.setItem(TOLD_UNTIL, String(Math.max(0, ...notices.map(({ time }) => time))));
  return notices.filter(({ time }) => time > since).map(({ notice }) => notice);
}

/** Then loading the page starts the seat's server, or asks for its code. */
async function isClassOpen() {
  return (await fetch("/services/board/open").catch(() => undefined))?.status === 204;
}

/** @param {number} millis */
function pause(millis) {
  return new Promise((resolve) => setTimeout(resolve, millis));
}

/** Two tabs that log in to a seat at once spoil each other's cookie. The turn ends at the next page of Kiln's. */
async function takeTurn() {
  if (document.hidden || Date.now() - Number(localStorage.getItem(TURN)) < LONGEST_TURN_MS) return false;
  const mark = String(Date.now() + Math.random());
  localStorage.setItem(TURN, mark);
  await pause(300);
  return localStorage.getItem(TURN) === mark;
}

function reload() {
  isRejoining = true;
  location.reload();
}

/**
 * @param {ServerStatus} first
 * @param {import("./drafts.js").Drafts} drafts
 * @param {(status: ServerStatus) => void} onStatus
 */
export async function watchConnection(first, drafts, onStatus) {
  const notice = element(
    "dialog",
    { className: "kiln-away", oncancel: (event) => event.preventDefault() },
    element("h2", {}, first.seat ? "The class is paused, or you are offline" : "Kiln doesn't answer"),
    element(
      "p",
      {},
      "Your work is kept. ",
      first.seat
        ? "This tab goes on by itself when the class does."
        : "Start kiln lab again, and this tab goes on by itself.",
    ),
  );
  document.body.append(notice);
  localStorage.removeItem(TURN);
  let lastContact = Date.now();
  let isAway = false;
  // The tab may close before the next question has failed.
  let askedAt = Infinity;
  addEventListener(
    "pagehide",
    () =>
      (isAway || !navigator.onLine || Date.now() - askedAt > 2 * POLL_MS) &&
      drafts.keep(lastContact, first.seat?.id),
  );
  for (;;) {
    await pause(POLL_MS);
    askedAt = Date.now();
    const answer = await askStatus().catch((/** @type {Error} */ failure) => failure);
    askedAt = Infinity;
    if (
      !(answer instanceof Error) &&
      answer.run === first.run &&
      !(isAway && Date.now() - lastContact > LONGEST_GAP_MS)
    ) {
      if (isAway) {
        Dialog.flush();
        notice.close();
        // By then the documents' own sockets have tried again.
        setTimeout(() => drafts.forgetSaved(), 5000);
      }
      [isAway, lastContact] = [false, Date.now()];
      onStatus(answer);
      continue;
    }
    if (!notice.open) notice.showModal();
    if (!isAway && !drafts.keep(lastContact, first.seat?.id)) {
      notice.append(
        element("p", {}, "But this browser has no room for what you typed in the last few seconds."),
      );
    }
    isAway = true;
    // The hub answers for a seat that isn't running. Until it knows, the proxy answers with 503.
    const refusal = answer instanceof ServerConnection.ResponseError ? answer.response : undefined;
    if (
      !(answer instanceof Error) ||
      (refusal && (first.seat ? refusal.status < 500 && (await isClassOpen()) : refusal.status === 403))
    ) {
      if (!first.seat || (await takeTurn())) return reload();
    }
  }
}
