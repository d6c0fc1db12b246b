import { get, useData } from "../core/api.js";
import { number } from "../core/format.js";
import { html } from "../core/html.js";
import { countFrom, go, linkWith, useParams } from "../core/route.js";
import { Button } from "./controls.js";
import { Loaded } from "./states.js";

export const PAGE_SIZE = 50;

/** `previous` and `next` are changes to the address, or nothing where there is no such page. */
export function Pager({ previous, next, children }) {
  if (!previous && !next) return null;
  function turn(event, changes) {
    event.currentTarget.closest(".card")?.scrollIntoView({ block: "start" });
    go(linkWith(changes));
  }
  const button = (changes, icon, label) => html`
    <${Button}
      icon=${icon}
      label=${label}
      disabled=${!changes}
      onClick=${(event) => turn(event, changes)}
    />
  `;
  return html`
    <nav class="pager" aria-label="Pages">
      <span class="meta">${children}</span>
      ${button(previous, "chevron-left", "Previous page")}
      ${button(next, "chevron-right", "Next page")}
    </nav>
  `;
}

/** A page of a list, whose offset is the parameter `name` of the address. */
export function usePage(route, query = {}, { name = "offset", size = PAGE_SIZE, every } = {}) {
  const offset = countFrom(useParams()[name]);
  const load = async () => {
    const page = await get(route, { ...query, limit: size, offset });
    return { ...page, offset, name, size };
  };
  return useData(load, [route, JSON.stringify(query), offset], { every });
}

export function OffsetPager({ page }) {
  const { items, offset, next_offset: next, name = "offset", size = PAGE_SIZE } = page;
  return html`
    <${Pager}
      previous=${offset > 0 && { [name]: Math.max(offset - size, 0) || null }}
      next=${next && { [name]: next }}
    >
      ${items.length > 0 && `${number(offset + 1)}–${number(offset + items.length)}`}
    <//>
  `;
}

/** Draws a result of `usePage` as rows. Its child is a function of one item. */
export const PagedList = ({ from, empty, children }) => html`
  <${Loaded} from=${from} empty=${empty}>
    ${(page) =>
      html`<ul class="rows">
        ${page.items.map(children)}
      </ul>`}
  <//>
  ${from.data && html`<${OffsetPager} page=${from.data} />`}
`;

// A cursor only leads onward, so the way back is remembered here. After a reload it is the top.
const cameFrom = new Map();

export function CursorPager({ cursor = null, next }) {
  if (next) cameFrom.set(next, cursor);
  return html`
    <${Pager}
      previous=${cursor && { cursor: cameFrom.get(cursor) }}
      next=${next && { cursor: next }}
    />
  `;
}
