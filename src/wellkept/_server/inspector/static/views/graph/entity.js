// What is known of one entity on a date.

import { mayWrite } from "../../core/access.js";
import { get, orNone, path, useData } from "../../core/api.js";
import { capital, inline, start, words } from "../../core/format.js";
import { html } from "../../core/html.js";
import { linkWith, setParams } from "../../core/route.js";
import { span } from "../../core/time.js";
import { Button, Card, Long, Properties } from "../../parts/controls.js";
import { Forget } from "../../parts/forget.js";
import { Loaded } from "../../parts/states.js";

const MOST = 50;

async function load(id, as_of) {
  const query = { as_of, limit: MOST };
  const [entity, facts, outgoing, incoming] = await Promise.all([
    get(path`/entities/${id}`),
    get(path`/entities/${id}/facts`, query),
    get("/graph/edges", { ...query, source: id }).catch(orNone),
    get("/graph/edges", { ...query, target: id }).catch(orNone),
  ]);
  const more = [facts, outgoing, incoming].some((page) => page?.next_offset);
  return {
    entity,
    facts: facts.items,
    edges: [outgoing, incoming].flatMap((page) => page?.items ?? []),
    more,
  };
}

export function Entity({ id, asOf }) {
  const result = useData(() => load(id, asOf), [asOf]);
  const entity = result.data?.entity;
  const end = (name, other) =>
    other === id ? name : html`<a href=${linkWith({ entity: other })}>${name}</a>`;
  const dates = (one) => html`
    <a class="meta" href=${linkWith({ record: one.id })} title="Open this memory">
      ${span(one.valid_from, one.invalidated_at)}
    </a>
  `;
  const list = (title, items, text) => html`
    <section>
      <h3 class="eyebrow">${title}</h3>
      ${
        items.length
          ? html`<ul class="plain-list">
              ${items.map((one) => html`<li key=${one.id}><span dir="auto">${text(one)}</span>${dates(one)}</li>`)}
            </ul>`
          : html`<p class="muted">None ${asOf ? "on that date" : "known"}.</p>`
      }
    </section>
  `;
  return html`
    <${Card}
      look="graph-side"
      title=${entity?.name ?? "Entity"}
      note=${entity && capital(entity.type)}
      actions=${html`<${Button} look="quiet" icon="x" label="Back to all entities" href=${linkWith({ entity: null })} />`}
    >
      <${Loaded} from=${result}>
        ${({ facts, edges, more }) => html`
          <div class="card-body">
            <${Properties}
              rows=${[
                ["Also called", entity.aliases.join(", ")],
                ...Object.entries(entity.properties).map(([name, value]) => [
                  name,
                  html`<${Long} text=${inline(value)} most=${300} />`,
                ]),
              ]}
            />
            ${list("Facts", facts, (one) => start(one.text, 300))}
            ${list("Relationships", edges, (one) => [
              end(one.source, one.source_id),
              html`<span class="muted"> ${words(one.relation)} </span>`,
              end(one.target, one.target_id),
            ])}
            ${more && html`<p class="meta">Only the first ${MOST} of each are listed.</p>`}
            <div class="actions">
              <${Button} icon="crosshair" href=${linkWith({ around: id })}>Focus<//>
              ${
                mayWrite() &&
                html`<${Forget}
                  id=${id}
                  kind="entity"
                  then=${() => setParams({ entity: null, around: null })}
                />`
              }
            </div>
          </div>
        `}
      <//>
    <//>
  `;
}
