// The conversation before the lab's message: a stored one, turns that were typed, or both.

import { ask, get, path, useData } from "../../core/api.js";
import { count } from "../../core/format.js";
import { html, useState } from "../../core/html.js";
import { countFrom, linkTo, setParams, useParams, useTypedParam } from "../../core/route.js";
import { day } from "../../core/time.js";
import { Button, SearchBox, Select } from "../../parts/controls.js";
import { Dialog } from "../../parts/dialog.js";
import { Loaded } from "../../parts/states.js";
import { nameOf } from "../conversations.js";
import { wordsOf } from "../conversations/transcript.js";

const SPEAKERS = { user: "User", assistant: "Assistant" };
const TURNS_READ = 8; // by a context
const STORED_SHOWN = 3;

const isTurn = (turn) => Object.hasOwn(SPEAKERS, turn?.role) && typeof turn.content === "string";

/** From the address, where anything may have been typed. */
export function typedTurns(text) {
  try {
    return JSON.parse(text).filter(isTurn).map(({ role, content }) => ({ role, content }));
  } catch {
    return [];
  }
}

/** A conversation's last turns, or those before a position. */
export async function storedTurns(session, before) {
  if (!session) return [];
  const query = { before: countFrom(before, null) };
  const { items } = await get(path`/sessions/${session}/messages/last`, query);
  return items
    .map((message) => ({ role: message.role, content: wordsOf(message) }))
    .filter((turn) => isTurn(turn) && turn.content.trim())
    .slice(-TURNS_READ);
}

/** Draws the turns. Its child is a function of the buttons that add more. */
export function Turns({ stored = [], children }) {
  const { session } = useParams();
  const [text, setText] = useTypedParam("turns");
  const turns = typedTurns(text);
  const set = (next) => setText(next.length ? JSON.stringify(next) : "");
  const edit = (place, changes) => set(turns.with(place, { ...turns[place], ...changes }));
  const role = [...stored, ...turns].at(-1)?.role === "user" ? "assistant" : "user";
  const typed = turns.map(
    (turn, place) => html`
      <li>
        <${Select}
          label="Speaker of turn ${place + 1}"
          value=${turn.role}
          options=${Object.entries(SPEAKERS)}
          onChange=${(chosen) => edit(place, { role: chosen })}
        />
        <textarea
          rows="1"
          dir="auto"
          aria-label="Turn ${place + 1}"
          placeholder="What was said earlier…"
          value=${turn.content}
          onInput=${({ target }) => edit(place, { content: target.value })}
        ></textarea>
        <${Button}
          look="quiet"
          icon="x"
          label="Remove turn ${place + 1}"
          onClick=${() => set(turns.toSpliced(place, 1))}
        />
      </li>
    `,
  );
  return html`
    ${
      (session || turns.length > 0) &&
      html`
        <div class="turns">
          ${session && html`<${Stored} session=${session} turns=${stored} />`}
          <ol aria-label="Earlier turns">${typed}</ol>
        </div>
      `
    }
    ${children(html`
      <${Button} look="small" icon="plus" onClick=${() => set([...turns, { role, content: "" }])}>
        Add an earlier turn
      <//>
      <${ChooseStored} />
    `)}
  `;
}

const Stored = ({ session, turns }) => html`
  <header>
    <span class="meta grow">
      ${turns.length ? `With ${count(turns.length, "turn")} of ` : "There are no earlier turns in "}
      <a class="source" href=${linkTo("conversations", { session })}>${session}</a>
    </span>
    <${Button}
      look="quiet"
      icon="x"
      label="Leave out the stored conversation"
      onClick=${() => setParams({ session: null, before: null })}
    />
  </header>
  <ol aria-label="The last stored turns">
    ${turns.slice(-STORED_SHOWN).map(
      ({ role, content }) =>
        html`<li><span class="meta">${SPEAKERS[role]}</span><span class="clamp" dir="auto">${content}</span></li>`,
    )}
  </ol>
`;

function ChooseStored() {
  const [open, setOpen] = useState(false);
  return html`
    <${Button} look="small" icon="messages-square" onClick=${() => setOpen(true)}>
      Use a stored conversation
    <//>
    ${open && html`<${Chooser} onClose=${() => setOpen(false)} />`}
  `;
}

function Chooser({ onClose }) {
  const [query, setQuery] = useState("");
  const found = useData(() => ask("/sessions/browse", { query, limit: 8 }), [query]);
  function choose(session) {
    setParams({ session, before: null });
    onClose();
  }
  return html`
    <${Dialog} label="Use a stored conversation" lightDismiss onClose=${onClose}>
      <div class="dialog-body">
        <h2>Use a stored conversation</h2>
        <div class="names">
          <${SearchBox} label="Search conversations" value=${query} onChange=${setQuery} />
          <${Loaded} from=${found} empty=${html`<p class="nothing">No conversation was found.</p>`}>
            ${({ items }) => html`
              <ul>
                ${items.map(
                  (one) => html`
                    <li key=${one.id}>
                      <button type="button" class="dated" onClick=${() => choose(one.id)}>
                        <span dir="auto">${nameOf(one)}</span>
                        <span class="meta">${one.last_message_at && day(one.last_message_at)}</span>
                      </button>
                    </li>
                  `,
                )}
              </ul>
            `}
          <//>
        </div>
        <footer><${Button} onClick=${onClose}>Close<//></footer>
      </div>
    <//>
  `;
}
