// The graph on a canvas. Its library is large, so it is loaded when first needed.

import { useData } from "../../core/api.js";
import { start, words } from "../../core/format.js";
import { html, useEffect, useRef } from "../../core/html.js";
import { colour, fontFamily, theme } from "../../core/theme.js";
import { Button } from "../../parts/controls.js";
import { Loaded } from "../../parts/states.js";
import { layOut } from "./layout.js";

const PADDING = 20;
const LARGEST_FIT = 1.1;

export function Picture(properties) {
  const library = useData(async () => {
    await document.fonts.ready; // a canvas does not redraw its text when a font arrives
    return import("../../vendor/cytoscape/cytoscape.js");
  }, []);
  return html`
    <${Loaded} from=${library}
      >${(module) => html`<${Canvas} cytoscape=${module.default} ...${properties} />`}<//
    >
  `;
}

function Canvas({ cytoscape, graph, ever, chosen, toneOf, onChoose }) {
  const container = useRef();
  const drawing = useRef();
  const shade = theme.use();

  useEffect(() => {
    const cy = cytoscape({
      container: container.current,
      minZoom: 0.1,
      maxZoom: 3,
      autounselectify: true,
      boxSelectionEnabled: false,
    });
    cy.on("tap", ({ target }) => onChoose(target !== cy && target.isNode() ? target.id() : null));
    cy.on("resize", () => fit(cy));
    drawing.current = cy;
    return () => cy.destroy();
  }, []);
  useEffect(() => void drawing.current.style(styles()), [shade]);
  useEffect(() => draw(drawing.current, graph, ever, toneOf), [graph, ever.length]);
  useEffect(() => highlight(drawing.current, chosen), [graph, chosen]);

  function zoom(factor) {
    const cy = drawing.current;
    cy.zoom({
      level: cy.zoom() * factor,
      renderedPosition: { x: cy.width() / 2, y: cy.height() / 2 },
    });
  }
  return html`
    <div class="picture">
      <div
        ref=${container}
        role="img"
        aria-label="The graph. Its entities are also in the list."
      ></div>
      <div class="picture-tools">
        <${Button} icon="zoom-in" label="Zoom in" onClick=${() => zoom(1.3)} />
        <${Button} icon="zoom-out" label="Zoom out" onClick=${() => zoom(1 / 1.3)} />
        <${Button} icon="scan" label="Fit to the screen" onClick=${() => fit(drawing.current)} />
      </div>
    </div>
  `;
}

/** Add what is new, and hide what does not hold. Nodes that were placed before stay in place. */
function draw(cy, { entities, edges, truncated }, ever, toneOf) {
  const known = cy.nodes().length;
  const put = (data) =>
    cy.hasElementWithId(data.id) ? cy.$id(data.id).data(data) : cy.add({ data });
  cy.batch(() => {
    const ids = new Set(entities.map((one) => one.id));
    for (const { id, source_id: source, target_id: target, relation } of [...ever, ...edges]) {
      if (truncated && !(ids.has(source) && ids.has(target))) continue;
      put({ id: source });
      put({ id: target });
      put({ id, source, target, label: words(relation) });
    }
    for (const { id, name, type } of entities)
      put({ id, label: start(name, 28), tone: toneOf(type) });
    cy.elements().removeClass("absent");
  });
  if (cy.nodes().length > known) {
    layOut(cy);
    fit(cy);
  }
  const holding = new Set([...entities, ...edges].map((one) => one.id));
  cy.elements((one) => !holding.has(one.id())).addClass("absent");
}

function fit(cy) {
  cy.fit(undefined, PADDING);
  if (cy.zoom() > LARGEST_FIT) cy.zoom(LARGEST_FIT).center();
}

function highlight(cy, id) {
  cy.elements().removeClass("chosen near far");
  if (!id || !cy.hasElementWithId(id)) return;
  const node = cy.$id(id).addClass("chosen");
  const edges = node.connectedEdges().not(".absent").addClass("near");
  cy.elements().not(edges.union(edges.connectedNodes()).union(node)).addClass("far");
}

function styles() {
  const [surface, text, muted, line] = ["surface", "text", "muted", "line-strong"].map(colour);
  const fills = new Map();
  function fill(node) {
    const tone = node.data("tone") ?? "slate";
    if (!fills.has(tone)) fills.set(tone, colour(tone));
    return fills.get(tone);
  }
  const size = (node) => 16 + 5 * Math.sqrt(Math.min(node.degree(), 30));
  const label = {
    label: (one) => one.data("label") ?? "",
    "font-family": fontFamily(),
    "text-background-color": surface,
    "text-background-opacity": 0.9,
    "text-background-padding": 2,
    "text-background-shape": "roundrectangle",
    "overlay-opacity": 0,
  };
  const rules = {
    node: {
      ...label,
      width: size,
      height: size,
      "background-color": fill,
      color: text,
      "font-size": 13,
      "font-weight": 500,
      "text-wrap": "wrap",
      "text-max-width": "84px",
      "text-valign": "bottom",
      "text-margin-y": 5,
    },
    edge: {
      ...label,
      width: 1.25,
      "curve-style": "bezier",
      "line-color": line,
      "target-arrow-color": line,
      "target-arrow-shape": "triangle",
      "arrow-scale": 0.9,
      "target-distance-from-node": 3,
      color: muted,
      "font-size": 11,
      "text-rotation": "autorotate",
      "min-zoomed-font-size": 7,
    },
    ".chosen": {
      "outline-width": 3,
      "outline-offset": 3,
      "outline-color": fill,
      "outline-opacity": 0.45,
    },
    ".near": { "line-color": muted, "target-arrow-color": muted, color: text, width: 1.75 },
    ".far": { opacity: 0.25 },
    ".absent": { visibility: "hidden" },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}
