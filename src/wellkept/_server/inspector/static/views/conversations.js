// Conversations, with their summaries, tool calls and working notes.

import { mayWrite } from "../core/access.js";
import { change, get, getAll, orNone, path, useData } from "../core/api.js";
import { capital, clock, count, inline, start } from "../core/format.js";
import { html } from "../core/html.js";
import { countFrom, linkWith, useParams } from "../core/route.js";
import { Badge, Card, Day } from "../parts/controls.js";
import { FormButton } from "../parts/dialog.js";
import { PageHeader, Split, useOpenItem } from "../parts/page.js";
import { PAGE_SIZE, PagedList, Pager, usePage } from "../parts/paging.js";
import { Empty, Loaded } from "../parts/states.js";
import { Transcript } from "./conversations/transcript.js";

const LEAD_IN = 10; // messages shown before the one that a link points at
const NOTHING_CHOSEN = { session: null, message: null, start: null };

export function Conversations() {
  const { session } = useParams();
  const page = usePage("/sessions");
  const sessions = page.data?.items ?? [];
  const [shown, onGone] = useOpenItem(session, page, { back: NOTHING_CHOSEN });
  const empty = html`
    <${Empty} icon="messages-square" title="No conversations yet">
      They appear as your agent stores messages. You can also import some under Admin.
    <//>
  `;
  const list = html`
    <${Card}>
      <${PagedList} from=${page} empty=${empty}>
        ${(one) => html`
          <li key=${one.id}>
            <a
              class="row"
              href=${linkWith({ ...NOTHING_CHOSEN, session: one.id })}
              aria-current=${one.id === shown}
            >
              <span class="row-text">
                <b class="clamp" dir="auto">${one.title ?? one.id}</b>
                <span class="meta dotted">
                  ${one.last_message_at && html`<${Day} of=${one.last_message_at} />`}
                  <span>${count(one.messages, "message")}</span>
                </span>
              </span>
            </a>
          </li>
        `}
      <//>
    <//>
  `;
  return html`
    <${PageHeader}
      title="Conversations"
      about="What was said, with its summaries and tool calls."
    />
    <${Split} list=${list} chosen=${session} back=${NOTHING_CHOSEN} backText="All conversations">
      ${shown && html`<${Conversation} key=${shown} id=${shown} info=${sessions.find((one) => one.id === shown)} onGone=${onGone} />`}
    <//>
  `;
}

async function load(id, from, wanted) {
  const target = wanted && (await get(path`/messages/${wanted}`));
  const first = target ? Math.max(target.position - LEAD_IN, 0) : from;
  const [page, summaries, notes] = await Promise.all([
    get(path`/sessions/${id}/messages`, { start: first, limit: PAGE_SIZE }),
    getAll(path`/sessions/${id}/summaries`).catch(orNone),
    get(path`/sessions/${id}/notes`, { limit: 10 }).catch(orNone),
  ]);
  return { ...page, first, summaries: summaries ?? [], notes: notes?.items ?? [] };
}

function Conversation({ id, info, onGone }) {
  const { start: from, message } = useParams();
  const result = useData(() => load(id, countFrom(from), message), [from, message]);
  const turnTo = (position) => ({ session: id, message: null, start: position || null });
  const empty = html`<${Empty} icon="messages-square" title="No messages here" />`;
  return html`
    <${Card}
      title=${info?.title ?? id}
      note=${info && count(info.messages, "message")}
      actions=${mayWrite() && html`<${Delete} id=${id} then=${onGone} />`}
    >
      <${Loaded} from=${result} empty=${empty}>
        ${({ items, first, next_offset: more, summaries, notes }) => html`
          <${Transcript} messages=${items} summaries=${summaries} marked=${message} />
          ${notes.length > 0 && html`<${Notes} notes=${notes} />`}
          <${Pager}
            previous=${first > 0 && turnTo(Math.max(first - PAGE_SIZE, 0))}
            next=${more && turnTo(items.at(-1).position + 1)}
          >
            Messages ${items[0].position + 1}–${items.at(-1).position + 1}
          <//>
        `}
      <//>
    <//>
  `;
}

const Notes = ({ notes }) => html`
  <div class="band">
    <h3>Working notes</h3>
    <span class="meta">The latest; they expire</span>
  </div>
  <ul class="rows">
    ${notes.map(
      (note) => html`
        <li class="row" key=${note.id}>
          <${Badge} tone="blue">${capital(note.type)}<//>
          <span class="row-text" dir="auto">${start(inline(note.content), 1000)}</span>
          <span class="meta">${clock(note.at)}</span>
        </li>
      `,
    )}
  </ul>
`;

function Delete({ id, then }) {
  async function remove() {
    await change("DELETE", path`/sessions/${id}`);
    then();
  }
  return html`
    <${FormButton}
      button=${{ icon: "trash", look: "quiet", label: "Forget this conversation" }}
      title="Forget this conversation?"
      submit="Forget"
      danger
      action=${remove}
      done="Forgotten"
    >
      <p>Its messages and summaries are deleted for good, with the facts that came only from it.</p>
    <//>
  `;
}
