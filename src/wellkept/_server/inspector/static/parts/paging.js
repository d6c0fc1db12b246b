// The one way in which a list is read and shown in pages.

import { get, useData } from "../core/api.js";
import { number } from "../core/format.js";
import { html, useEffect, useMemo } from "../core/html.js";
import { countFrom, go, linkWith, setParams, useParams } from "../core/route.js";
import { Button } from "./controls.js";
import { Loaded } from "./states.js";

export const PAGE_SIZE = 50;

// A cursor only leads onward, so the way back is remembered here. After a reload it is the top.
const cameFrom = new Map();

/**
 * A page of a list. `source` is a route, or a function of the query. The page's place is the
 * parameter `name` of the address: a cursor if that is "cursor", and otherwise an offset.
 */
export function usePage(source, query = {}, { name = "offset", size = PAGE_SIZE, every } = {}) {
  const byCursor = name === "cursor";
  const given = useParams()[name];
  const wanted = (byCursor ? given : countFrom(given)) || null;
  const before = (place) => (byCursor ? cameFrom.get(place) : Math.max(place - size, 0)) || null;
  const isRoute = typeof source === "string";
  const inputs = [isRoute && source, JSON.stringify(query), name, wanted];
  const shown = useMemo(() => ({ items: [], pointedAt: null }), inputs);
  let isPoll = false; // a write of the page's own makes a new `load`, whose first result is shown whole

  async function load(signal) {
    // A page that has lost its last item gives way to the one before, or else to the first.
    for (const place of new Set([wanted, before(wanted), null])) {
      const asked = { ...query, limit: size, ...(byCursor ? { cursor: place } : { offset: place ?? 0 }) };
      const page = await (isRoute ? get(source, asked, signal) : source(asked));
      if (place && !page.items.length) continue;
      const next = byCursor ? page.next_cursor : page.next_offset;
      if (byCursor && next) cameFrom.set(next, place);
      const isHeld = isPoll && shown.pointedAt?.isConnected && shown.items.length > 0;
      const items = (isHeld ? inPlaceOf : inOrderOf)(shown.items, page.items);
      shown.items = items;
      isPoll = true;
      return {
        ...page,
        items,
        place,
        pointer: {
          onPointerMove: (event) => (shown.pointedAt = event.currentTarget),
          onPointerLeave: () => (shown.pointedAt = null),
        },
        previous: place && { [name]: before(place) },
        next: next && { [name]: next },
        range: !byCursor && `${number(place + 1)}–${number(place + items.length)}`,
      };
    }
  }
  const result = useData(load, inputs, { every });
  useEffect(() => {
    if (result.data && !result.loading && result.data.place !== wanted) {
      setParams({ [name]: result.data.place });
    }
  }, [result.data]);
  return result;
}

/** Rows that are on the screen keep their order, so that none moves under the pointer. */
function inOrderOf(shown, items) {
  const ids = shown.map((item) => item.id);
  const isShown = (item) => item.id !== undefined && ids.includes(item.id);
  const kept = items.filter(isShown).sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
  return items.map((item) => (isShown(item) ? kept.shift() : item));
}

/** Under the pointer, a live list's rows are brought up to date, but none comes or goes. */
const inPlaceOf = (shown, items) => shown.map((old) => items.find(({ id }) => id === old.id) ?? old);

/**
 * Takes the properties of a page from `usePage`. `previous` and `next` are changes to the address,
 * or nothing where there is no such page.
 */
export function Pager({ previous, next, range, children = range }) {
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

/** Draws a result of `usePage` as rows. Its child is a function of one item. */
export const PagedList = ({ from, empty, label, children }) => html`
  <${Loaded} from=${from} empty=${empty}>
    ${(page) =>
      html`<ul class="rows" aria-label=${label} ...${page.pointer}>
        ${page.items.map(children)}
      </ul>`}
  <//>
  <${Pager} ...${from.data} />
`;
