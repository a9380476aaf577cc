// A workshop's seat in JupyterLab: whose it is, the call for help, and what has happened to it.

import { askStatus } from "./connection.js";
import { button, element } from "./dom.js";
import { PageConfig, Widget } from "./jupyter.js";

const KNOWN_ID = `kiln-seat-id:${PageConfig.getBaseUrl()}`;
const TOLD_UNTIL = `kiln-seat-told:${PageConfig.getBaseUrl()}`;

/** A new tab is told of what happened as its server started, and of nothing older. */
const RECENT_MS = 300_000;

export class SeatBar extends Widget {
  /**
   * @param {SeatStatus} seat
   * @param {(text: string) => void} tell
   */
  constructor(seat, tell) {
    super();
    this.tell = tell;
    this.id = "kiln-seat";
    this.isAsking = false;
    this.owner = element("b");
    this.help = button("", async () => this.present((await askStatus({ help: !this.isAsking })).seat));
    this.node.append(this.owner, this.help, element("a", { href: "/hub/logout" }, "Log out"));
    if ((sessionStorage.getItem(KNOWN_ID) ?? seat.id) !== seat.id) {
      tell("Your teacher has reset this seat, so the lessons are fresh. The teacher has your earlier work.");
    }
    sessionStorage.setItem(KNOWN_ID, seat.id);
    this.present(seat);
  }

  /** @param {SeatStatus | undefined} seat */
  present(seat) {
    if (!seat) return;
    this.isAsking = seat.help;
    this.owner.textContent = seat.name ? `${seat.seat}: ${seat.name}` : seat.seat;
    this.help.textContent = seat.help ? "Help is asked for. Cancel" : "Ask for help";
    this.help.ariaPressed = String(seat.help);
    const news = seat.notices.filter(
      ({ time }) => time > Number(sessionStorage.getItem(TOLD_UNTIL) ?? Date.now() - RECENT_MS),
    );
    news.forEach(({ notice }) => this.tell(notice));
    sessionStorage.setItem(TOLD_UNTIL, String(seat.notices.at(-1)?.time ?? 0));
  }
}
