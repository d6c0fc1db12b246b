import { number, percent } from "../../core/format.js";
import { html, useEffect, useRef, useState } from "../../core/html.js";
import { colour, fontFamily, theme } from "../../core/theme.js";
import uPlot from "../../vendor/uplot/uplot.js";

const HEIGHT = 260;
const STEPS = [1, 10, 100, 1000, 10_000].flatMap((power) => [power, 2 * power, 5 * power]);

/** Each of `lines` has a name, a tone and points of [the call's number, rate], oldest first. */
export function RateChart({ lines }) {
  const container = useRef();
  const [pointedAt, setPointedAt] = useState(null);
  const shade = theme.use();

  useEffect(() => {
    const calls = lines.flatMap(({ points }) => points.map(([call]) => call));
    calls.sort((one, other) => one - other);
    const columns = lines.map(({ points }) => {
      const rates = new Map(points);
      return calls.map((call) => rates.get(call) ?? null);
    });
    const size = () => ({ width: container.current.clientWidth, height: HEIGHT });
    const onCursor = ({ cursor }) => setPointedAt(calls[cursor.idx] ?? null);
    const chart = new uPlot(
      { ...size(), ...options(lines, onCursor) },
      [calls, ...columns],
      container.current,
    );
    const observer = new ResizeObserver(() => chart.setSize(size()));
    observer.observe(container.current);
    return () => {
      observer.disconnect();
      chart.destroy();
    };
  }, [lines, shade]);

  const rateOf = ({ points }) => points.findLast(([call]) => call <= (pointedAt ?? Infinity))?.[1];
  return html`
    <figure class="chart">
      <div
        ref=${container}
        role="img"
        aria-label="Success, call by call. The latest figures follow."
      ></div>
      <figcaption>
        <ul class="legend">
          ${lines.map((line) => {
            const rate = rateOf(line);
            return html`<li data-tone=${line.tone}>
              <i></i>${line.name} <b>${rate === undefined ? "–" : percent(rate)}</b>
            </li>`;
          })}
        </ul>
        <span class="meta">${pointedAt ? `After call ${number(pointedAt)}` : "By call number; after the latest call"}</span>
      </figcaption>
    </figure>
  `;
}

function options(lines, onCursor) {
  const axis = { stroke: colour("muted"), font: `12px ${fontFamily()}`, ticks: { show: false } };
  return {
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, points: { show: false } },
    hooks: { setCursor: [onCursor] },
    scales: {
      x: { time: false, range: (_chart, _first, last) => [0.5, last + 0.5] },
      y: { range: [-0.02, 1.02] },
    },
    axes: [
      { ...axis, grid: { show: false }, space: 64, size: 32, incrs: STEPS },
      {
        ...axis,
        size: 46,
        grid: { stroke: colour("line"), width: 1 },
        splits: [0, 0.25, 0.5, 0.75, 1],
        values: (_chart, rates) => rates.map(percent),
      },
    ],
    series: [
      {},
      ...lines.map(({ tone, points }) => ({
        stroke: colour(tone),
        width: 2,
        spanGaps: true,
        paths: uPlot.paths.spline(),
        points: { show: points.length < 12, size: 6, fill: colour(tone) },
      })),
    ],
  };
}
