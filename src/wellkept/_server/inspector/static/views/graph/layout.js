// Where the nodes go.

const AREA_A_NODE = 16_000;
const FEW_ELEMENTS = 90;
const ATTEMPTS = 8;

export function layOut(cy) {
  const nodes = cy.nodes();
  // Forces often settle in a tangle, so a small graph gets several starts and keeps the best.
  const attempts = cy.elements().length <= FEW_ELEMENTS ? ATTEMPTS : 1;
  const tried = Array.from({ length: attempts }, (_, attempt) => {
    settle(cy, attempt);
    return {
      faults: attempts > 1 ? crossings(cy) - shortestEdge(cy) / 1000 : 0,
      places: nodes.map((one) => ({ ...one.position() })),
    };
  });
  const { places } = tried.reduce((best, one) => (one.faults < best.faults ? one : best));
  const stretched = stretch(places, cy.width(), cy.height());
  nodes.positions((_, index) => stretched[index]);
}

function settle(cy, attempt) {
  const roots = cy.nodes().sort((one, other) => other.degree() - one.degree());
  const boundingBox = { x1: 0, y1: 0, w: 800, h: 800 };
  const common = { fit: false, boundingBox };
  cy.layout({
    ...common,
    name: "breadthfirst",
    circle: true,
    roots: roots[attempt % roots.length],
  }).run();
  cy.layout({
    ...common,
    name: "cose",
    animate: false,
    nodeRepulsion: 400_000,
    edgeElasticity: 20,
    gravity: 0.4,
    idealEdgeLength: 70,
    numIter: 250,
    coolingFactor: 0.975,
    initialTemp: 300,
  }).run();
}

const linesOf = (cy) => cy.edges().map((one) => [one.source().position(), one.target().position()]);

function shortestEdge(cy) {
  const lengths = linesOf(cy).map(([a, b]) => Math.hypot(a.x - b.x, a.y - b.y));
  return Math.min(...lengths.filter(Boolean), 1000);
}

function crossings(cy) {
  const lines = linesOf(cy);
  const side = ([a, b], point) => (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
  const parts = (line, [a, b]) => side(line, a) * side(line, b) < 0;
  return lines.flatMap((one) => lines.filter((other) => parts(one, other) && parts(other, one)))
    .length;
}

/** Give the places the canvas's shape, and room enough for their labels. */
function stretch(places, width, height) {
  const scale = Math.sqrt((places.length * AREA_A_NODE) / (width * height));
  const along = (axis, length) => {
    const values = places.map((one) => one[axis]);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return (place) => ((place[axis] - least) / Math.max(most - least, 1)) * length * scale;
  };
  const [x, y] = [along("x", width), along("y", height)];
  return places.map((place) => ({ x: x(place), y: y(place) }));
}
