import { change } from "../../core/api.js";
import { html, useState } from "../../core/html.js";
import { ActionButton } from "../../parts/controls.js";

/**
 * A pattern or a procedure as it stands, and two buttons that tell it how its approach went. Only
 * its own row changes: read again, the list might put it on another page.
 */
export function useOutcomes(listed, route) {
  const [latest, setLatest] = useState({});
  async function record(outcome) {
    setLatest({ listed, scored: await change("POST", route, { json: { outcome } }) });
  }
  const button = (outcome, text) => html`
    <${ActionButton}
      look="small"
      title="Record a ${outcome} of this approach"
      action=${() => record(outcome)}
      done="Recorded a ${outcome}"
      reads
    >
      ${text}
    <//>
  `;
  const buttons = html`${button("success", "Worked")}${button("failure", "Failed")}`;
  return [latest.listed === listed ? latest.scored : listed, buttons];
}
