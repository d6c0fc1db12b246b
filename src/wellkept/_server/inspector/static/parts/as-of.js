import { html } from "../core/html.js";
import { useParams, useTypedParam } from "../core/route.js";
import { DAY_MS, endOf, isoDay } from "../core/time.js";
import { Button } from "./controls.js";

/** The instant that the address asks about, or undefined for now. */
export const useAsOf = () => endOf(useParams().as_of);

/** The "as of" date. Given the `earliest` time of interest, it has a slider too. */
export function AsOf({ earliest, resets }) {
  const [date, setDate] = useTypedParam("as_of", { resets, sliding: true });
  const today = isoDay(Date.now());
  const dayNumber = (iso) => Date.parse(iso) / DAY_MS;
  function slide(event) {
    const chosen = new Date(event.target.value * DAY_MS).toISOString().slice(0, 10);
    setDate(chosen === today ? "" : chosen);
  }
  return html`
    <div class="as-of ${earliest ? "sliding" : ""}">
      <label>
        As of
        <input
          type="date"
          value=${date || today}
          onChange=${({ target }) => target.value && setDate(target.value)}
        />
      </label>
      ${
        Boolean(earliest) &&
        html`
          <input
            type="range"
            aria-label="Move through time"
            aria-valuetext=${date || "today"}
            min=${dayNumber(isoDay(earliest)) - 1}
            max=${dayNumber(today)}
            value=${dayNumber(date || today)}
            onInput=${slide}
          />
        `
      }
      ${
        (date || earliest) &&
        html`<${Button} disabled=${!date} onClick=${() => setDate("")}>Today<//>`
      }
    </div>
  `;
}
