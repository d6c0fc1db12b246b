import { html, useEffect, useRef } from "../core/html.js";
import { shared } from "../core/shared.js";
import { Icon } from "./icon.js";

const SHOWN_MS = { done: 3500, failed: 9000 };
const latest = shared(null);

export const toast = (text, kind = "done") => latest.set({ text, kind });

export function Toast() {
  const shown = latest.use();
  const element = useRef();
  useEffect(() => {
    element.current.togglePopover(false);
    if (!shown) return;
    element.current.togglePopover(true); // anew, so that it lies above any dialog
    const timer = setTimeout(() => latest.set(null), SHOWN_MS[shown.kind]);
    return () => clearTimeout(timer);
  }, [shown]);
  const failed = shown?.kind === "failed";
  return html`
    <div role="status">
      <div class="toast" popover="manual" ref=${element} data-tone=${failed ? "red" : "green"}>
        <${Icon} name=${failed ? "circle-exclamation-point" : "circle-check"} />${shown?.text}
      </div>
    </div>
  `;
}
