import { change } from "../../core/api.js";
import { html } from "../../core/html.js";
import { ActionButton } from "../../parts/controls.js";

/** Two buttons that tell a pattern or a procedure how following it went. */
export function OutcomeButtons({ route }) {
  const button = (outcome, text) => html`
    <${ActionButton}
      look="small"
      title="Record a ${outcome}"
      action=${() => change("POST", route, { json: { outcome } })}
      done="Recorded a ${outcome}"
    >
      ${text}
    <//>
  `;
  return html`${button("success", "Worked")}${button("failure", "Failed")}`;
}
