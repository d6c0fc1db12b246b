// Entities and the edges between them, as they stood on a date.

import { ask, get, useData } from "../core/api.js";
import { capital, count } from "../core/format.js";
import { html } from "../core/html.js";
import { go, linkWith, setParams, useParams, useTypedParam } from "../core/route.js";
import { TONES } from "../core/theme.js";
import { useAction } from "../parts/action.js";
import { AsOf, useAsOf } from "../parts/as-of.js";
import { Button, Card, SearchBox } from "../parts/controls.js";
import { PageHeader } from "../parts/page.js";
import { Empty, Loaded, Problem } from "../parts/states.js";
import { Entity } from "./graph/entity.js";
import { Picture } from "./graph/picture.js";

// More than this is a tangle, and slow to lay out. The rest is reached by search and by focus.
const MOST_RECORDS = 300;
const MOST_NEIGHBOURS = 100;

async function load(around, chosen, as_of) {
  const near = async (entity) => ({
    ...(await ask("/graph/traverse", { entity, as_of, depth: 2, limit: MOST_NEIGHBOURS })),
    around: entity,
  });
  if (around) return near(around);
  const graph = await get("/graph", { as_of, limit: MOST_RECORDS });
  // A part of the graph may lack the chosen entity, or its neighbours.
  if (graph.truncated && chosen) return near(chosen);
  if (!graph.truncated || graph.edges.length) return graph;
  // A page of entities alone shows nothing of the graph's shape.
  const [edge] = (await get("/graph/edges", { as_of, limit: 1 })).items;
  return edge ? { ...(await near(edge.source_id)), truncated: true } : graph;
}

// Each type keeps the colour that it got when it was first seen.
const tones = new Map();
function toneOf(type) {
  if (!tones.has(type)) tones.set(type, TONES[tones.size % TONES.length]);
  return tones.get(type);
}

export function Graph() {
  const { entity, around } = useParams();
  const asOf = useAsOf();
  const graph = useData(() => load(around, entity, asOf), [around, !around && entity, asOf]);
  // Edges of all times shape the layout, so that nothing jumps when the date moves.
  const ever = useData(() => get("/graph/edges", { history: true, limit: MOST_RECORDS }), []);
  const starts = ever.data?.items.map((one) => Date.parse(one.valid_from)) ?? [];
  const both = { ...graph, data: ever.data && graph.data, error: graph.error ?? ever.error };
  return html`
    <${PageHeader}
      title="Graph"
      about="The people, places and things in this user's world, on any date."
    />
    <div class="graph-columns">
      <${Card} look="graph-card">
        <div class="card-toolbar">
          <${AsOf} earliest=${starts.length ? Math.min(...starts) : undefined} />
          ${around && html`<${Button} icon="x" href=${linkWith({ around: null })}>Whole graph<//>`}
        </div>
        <${Loaded} from=${both}>
          ${(data) =>
            data.entities.length
              ? html`
                  <${Picture}
                    key=${data.around}
                    graph=${data}
                    ever=${data.around ? [] : ever.data.items}
                    chosen=${entity}
                    toneOf=${toneOf}
                    onChoose=${(id) => setParams({ entity: id })}
                  />
                  <${Legend} graph=${data} />
                `
              : html`
                  <${Empty}
                    icon="waypoints"
                    title=${asOf ? "Nothing was known then" : "No entities yet"}
                  >
                    A model adds them with <code>add_relationship</code>, and a program with${" "}
                    <code>scope.graph.add()</code>.
                  <//>
                `}
        <//>
      <//>
      ${
        entity
          ? html`<${Entity} key=${entity} id=${entity} asOf=${asOf} />`
          : html`<${Finder} shown=${graph.data?.entities ?? []} />`
      }
    </div>
  `;
}

const Legend = ({ graph: { entities, edges, truncated } }) => html`
  <footer class="graph-footer">
    <ul class="legend">
      ${[...new Set(entities.map((one) => one.type))]
        .slice(0, TONES.length)
        .map((type) => html`<li data-tone=${toneOf(type)}><i></i>${capital(type)}</li>`)}
    </ul>
    <span class="meta">
      ${count(entities.length, "entity", "entities")}, ${count(edges.length, "relationship")}
      ${truncated && ". There are more: find an entity to see what surrounds it."}
    </span>
  </footer>
`;

/** The picture's entities as a list, which also serves the keyboard, or those that a search finds. */
function Finder({ shown }) {
  const { q: query, around } = useParams();
  const [typed, setTyped] = useTypedParam("q");
  const find = (query) => ask("/search/entities", { query, limit: 30 });
  const found = useData(() => (query ? find(query) : null), [query]);
  const linkToEntity = (id) => linkWith({ entity: id, around: around && id });
  async function openBest() {
    const [best] = typed ? (await find(typed)).items : [];
    if (best) go(linkToEntity(best.id));
  }
  const { error, onSubmit } = useAction(openBest, { reads: true });
  const row = ({ id, name, type }) => html`
    <li key=${id}>
      <a class="row compact" data-tone=${toneOf(type)} href=${linkToEntity(id)}>
        <i class="dot"></i><span class="row-text" dir="auto">${name}</span>
        <span class="meta">${capital(type)}</span>
      </a>
    </li>
  `;
  return html`
    <${Card} look="graph-side">
      <form class="card-toolbar" onSubmit=${onSubmit}>
        <${SearchBox} label="Find an entity" value=${typed} onChange=${setTyped} />
        <${Problem} error=${error} />
      </form>
      <${Loaded} from=${found}>
        ${(hits) => {
          const items =
            hits?.items ?? shown.toSorted((one, other) => one.name.localeCompare(other.name));
          return items.length
            ? html`<ul class="rows unruled" aria-label="Entities">
                ${items.map(row)}
              </ul>`
            : html`<p class="nothing">${hits ? "No entity matches." : "No entities to list."}</p>`;
        }}
      <//>
    <//>
  `;
}
