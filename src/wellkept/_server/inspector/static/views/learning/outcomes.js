import { change } from "../../core/api.js";
import { html } from "../../core/html.js";
import { ActionButton } from "../../parts/controls.js";

/** Two buttons that tell a pattern or a procedure how following it went. */
export function OutcomeButtons({ route }) {
  const button = (outcome, icon, label) => html`
    <${ActionButton}
      look="quiet"
      icon=${icon}
      label=${label}
      action=${() => change("POST", route, { json: { outcome } })}
      done="Recorded a ${outcome}"
    />
  `;
  return html`
    ${button("success", "circle-check", "Record that it worked")}
    ${button("failure", "circle-x", "Record that it failed")}
  `;
}
