// Conversations, with their summaries, tool calls and working notes.

import { mayWrite, scope } from "../core/access.js";
import { ask, change, get, getAll, orNone, path, useData } from "../core/api.js";
import { capital, count, inline, start } from "../core/format.js";
import { html, useEffect } from "../core/html.js";
import { countFrom, linkTo, linkWith, setParams, useParams, useTypedParam } from "../core/route.js";
import { clock } from "../core/time.js";
import { Badge, Button, Card, Day, Long, SearchBox } from "../parts/controls.js";
import { FormButton } from "../parts/dialog.js";
import { PageHeader, Split, useOpenItem } from "../parts/page.js";
import { PAGE_SIZE, PagedList, Pager, usePage } from "../parts/paging.js";
import { Empty, Loaded, NothingMatches } from "../parts/states.js";
import { Transcript } from "./conversations/transcript.js";

const LEAD_IN = 10; // messages shown before the one that a link points at
const READABLE_ID = 24; // characters; a longer one was made by a program
const NOTHING_CHOSEN = { session: null, message: null, start: null };

export const nameOf = ({ id, title, opening }) => 
  title ?? (start(opening, 80).replace(/(?<=.{40}) \S*…$/, "…") || id);

export function Conversations() {
  const { session, message } = useParams();
  const { project, private_to_project: kept } = scope();
  const about = kept
    ? `What was said in the project ${project}.`
    : "What was said, with its summaries and tool calls.";
  const outside = linkTo("conversations", { private_to_project: null });
  return html`
    <${PageHeader} title="Conversations" about=${about}>
      ${kept && html`<${Button} href=${outside}>Show the others<//>`}
    <//>
    ${message && !session ? html`<${FindMessage} id=${message} />` : html`<${ConversationList} />`}
  `;
}

/** A link may name a message alone. This finds where it lies, and goes there. */
function FindMessage({ id }) {
  const result = useData(() => get(path`/messages/${id}`), [id]);
  const { session, private_to_project: kept } = result.data ?? {};
  useEffect(() => {
    if (session) setParams({ session, private_to_project: kept || null });
  }, [session]);
  return html`
    <${Loaded} from=${result}>
      ${({ text }) =>
        !session &&
        html`
          <${Card}>
            <${Empty}
              icon="message-square"
              title=${text}
              action=${html`<${Button} href=${linkTo("repositories")}>Show the repositories<//>`}
            >
              This was said in a project, and follows the user everywhere. The rest of its
              conversation stays in that project.
            <//>
          <//>
        `}
    <//>
  `;
}

/** The scope's conversations, beside the open one. */
export function ConversationList() {
  const { session, q: query = "" } = useParams();
  const [typed, type] = useTypedParam("q", { resets: ["offset", ...Object.keys(NOTHING_CHOSEN)] });
  const page = usePage((asked) => ask("/sessions/browse", asked), { query });
  const [shown, onGone] = useOpenItem(session, page, { back: NOTHING_CHOSEN });
  const info = page.data?.items.find((one) => one.id === shown);
  const empty = query
    ? html`<${NothingMatches} filters=${["q"]} />`
    : html`
        <${Empty} icon="messages-square" title="No conversations yet">
          They appear as your agent stores messages. You can also import some under Admin.
        <//>
      `;
  const list = html`
    <${Card}>
      <div class="card-toolbar">
        <${SearchBox} label="Search conversations" value=${typed} onChange=${type} />
      </div>
      <${PagedList} from=${page} empty=${empty} label="Conversations">
        ${(one) => html`
          <li key=${one.id}>
            <a
              class="row"
              href=${linkWith({ ...NOTHING_CHOSEN, session: one.id, message: one.match })}
              aria-current=${one.id === shown}
            >
              <span class="row-text">
                ${!one.title && one.id.length <= READABLE_ID && html`<span class="meta">${one.id}</span>`}
                <b class="clamp" dir="auto">${nameOf(one)}</b>
                ${one.match && one.excerpt !== one.opening && html`<span class="clamp muted" dir="auto">${one.excerpt}</span>`}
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
    <${Split} list=${list} chosen=${session} back=${NOTHING_CHOSEN} backText="All conversations">
      ${shown && html`<${Conversation} key=${shown} id=${shown} info=${info} onGone=${onGone} />`}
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
      title=${info ? nameOf(info) : id}
      note=${info && `${id} · ${count(info.messages, "message")}`}
      actions=${html`
        <${Button} icon="flask-conical" href=${linkTo("lab", { session: id })}>Go on in the lab<//>
        ${mayWrite() && html`<${Delete} id=${id} then=${onGone} />`}
      `}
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
          <span class="row-text" dir="auto"><${Long} text=${inline(note.content)} /></span>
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
