import { capital, signed, sum, words } from "../core/format.js";
import { html } from "../core/html.js";
import { Meter } from "./controls.js";

export const Score = ({ value, tone }) => html`
  <span class="score" title="Score, from 0 to 1">
    <${Meter} value=${value} tone=${tone} /><b>${value.toFixed(2)}</b>
  </span>
`;

/** What each signal added to a score. The baseline is the same for all, so it gets no bar. */
export function Signals({ signals, score }) {
  const { baseline = 0, ...rest } = signals;
  const rows = Object.entries(rest)
    .filter(([, value]) => Math.abs(value) >= 0.005)
    .sort((one, other) => other[1] - one[1]);
  const values = rows.map(([, value]) => value);
  const against = -Math.min(0, ...values);
  const range = against + Math.max(0, ...values);
  const bar = (value) => ({
    marginLeft: `${((against + Math.min(value, 0)) / range) * 100}%`,
    width: `${(Math.abs(value) / range) * 100}%`,
  });
  return html`
    <dl class="signals">
      ${rows.map(
        ([name, value]) => html`
          <dt>${capital(words(name))}</dt>
          <dd data-tone=${value < 0 ? "red" : "green"}>
            <span><i style=${bar(value)}></i></span><b>${signed(value)}</b>
          </dd>
        `,
      )}
    </dl>
    <p class="meta">
      With a baseline of ${signed(baseline)} these sum to ${signed(sum(Object.values(signals)))},
      ${` which is a score of ${score.toFixed(2)}.`}
    </p>
  `;
}
