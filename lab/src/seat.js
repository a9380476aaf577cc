// A workshop's seat in JupyterLab: whose it is, and the call for help.

import { askStatus } from "./connection.js";
import { button, element } from "./dom.js";
import { InputDialog, PageConfig, Widget } from "./jupyter.js";

const KNOWN_ID = `kiln-seat-id:${PageConfig.getBaseUrl()}`;

export class SeatBar extends Widget {
  /**
   * @param {SeatStatus} seat
   * @param {(text: string) => void} tell
   */
  constructor(seat, tell) {
    super();
    this.id = "kiln-seat";
    this.isAsking = false;
    this.owner = element("b");
    this.naming = button("Give your name", async () => {
      const { value } = await InputDialog.getText({ title: "Your name, for the teacher" });
      if (value) this.present((await askStatus({ name: value.trim().slice(0, 60) })).seat);
    });
    this.help = button("", async () => this.present((await askStatus({ help: !this.isAsking })).seat));
    this.node.append(this.owner, this.naming, this.help, element("a", { href: "/hub/logout" }, "Log out"));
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
    this.naming.style.display = seat.name ? "none" : "";
    this.help.textContent = seat.help ? "Help is asked for. Cancel" : "Ask for help";
    this.help.ariaPressed = String(seat.help);
  }
}
