// Messages as they were stored, in OpenAI's form or Anthropic's.

import { capital, clock, day, plain, start, words } from "../../core/format.js";
import { html, useEffect, useRef, useState } from "../../core/html.js";
import { linkWith } from "../../core/route.js";
import { Badge, Button } from "../../parts/controls.js";
import { Icon } from "../../parts/icon.js";

const FOLDED_CHARS = 3000;

/** A message's content as parts of type text, call, result or other. */
function partsOf({ raw }) {
  if (raw.role === "tool") {
    return [{ type: "result", id: raw.tool_call_id, text: flatten(raw.content) }];
  }
  const blocks = Array.isArray(raw.content) ? raw.content : [raw.content ?? raw.refusal];
  const calls = (raw.tool_calls ?? []).map(({ id, function: called, custom }) => {
    const { name, arguments: given, input } = called ?? custom ?? {};
    return { type: "call", id, name, input: given ?? input };
  });
  return [...blocks.filter(Boolean).map(partOf), ...calls];
}

function partOf(block) {
  if (typeof block === "string" || typeof block.text === "string") {
    return { type: "text", text: block.text ?? block };
  }
  if (block.type?.endsWith("tool_use")) {
    return { type: "call", id: block.id, name: block.name, input: block.input };
  }
  if (block.type?.endsWith("tool_result")) {
    const text = flatten(block.content);
    return { type: "result", id: block.tool_use_id, text, failed: block.is_error };
  }
  // Images and files are named and not loaded: their addresses may be anyone's.
  return { type: "other", name: capital(words(block.type ?? "content")), text: block.thinking };
}

function flatten(content) {
  if (!Array.isArray(content)) return plain(content ?? "");
  return content.map((block) => block.text ?? `[${block.type ?? plain(block)}]`).join("\n");
}

function indented(input) {
  try {
    return plain(typeof input === "string" ? JSON.parse(input) : (input ?? {}), 2);
  } catch {
    return input; // a model's arguments are not always JSON
  }
}

export function Transcript({ messages, summaries, marked }) {
  const parts = messages.map(partsOf);
  // A result is shown under its call. Ids may be used again, so it belongs to the latest such call.
  const calls = new Map();
  parts.forEach((own, place) => {
    for (const part of own) {
      if (part.type === "call") calls.set(part.id, part);
      if (part.type === "result" && calls.has(part.id) && messages[place].id !== marked) {
        calls.get(part.id).result = part;
        part.paired = calls.delete(part.id);
      }
    }
  });
  return html`
    <ol class="transcript" aria-label="Messages">
      ${messages.map((message, place) => {
        const before = messages[place - 1];
        const since = before ? before.position : message.position - 1;
        const own = parts[place].filter((part) => !part.paired);
        return html`
          ${
            (!before || day(before.at) !== day(message.at)) &&
            html`<li class="day-line">${day(message.at)}</li>`
          }
          ${
            own.length > 0 &&
            html`<${Message}
              key=${message.id}
              message=${message}
              parts=${own}
              marked=${message.id === marked}
            />`
          }
          ${summaries
            .filter((one) => since < one.last && one.last <= message.position)
            .map((one) => html`<${Summary} key=${one.id} summary=${one} />`)}
        `;
      })}
    </ol>
  `;
}

function Message({ message, parts, marked }) {
  const element = useRef();
  useEffect(() => {
    if (marked) element.current.scrollIntoView({ block: "center" });
  }, [marked]);
  const isSpeech = parts.some((part) => part.type === "text" || part.type === "other");
  const side = isSpeech && message.role === "user" ? "from-user" : "";
  return html`
    <li class="message ${side}" ref=${element} aria-current=${marked}>
      ${
        isSpeech &&
        html`
          <a class="meta" href=${linkWith({ record: message.id })} title="Open this message">
            <b>${message.name ?? capital(message.role)}</b> ${clock(message.at)}
          </a>
        `
      }
      ${parts.map((part) => html`<${PARTS[part.type]} ...${part} />`)}
    </li>
  `;
}

function Long({ text }) {
  const [whole, setWhole] = useState(false);
  if (whole || text.length <= FOLDED_CHARS) return text;
  return html`${start(text, FOLDED_CHARS)} <${Button} onClick=${() => setWhole(true)}>Show all<//>`;
}

const Speech = ({ text }) => html`<p class="bubble" dir="auto"><${Long} text=${text} /></p>`;

const Folded = ({ icon, name, preview, badge, children }) => html`
  <details class="tool-call">
    <summary>
      <${Icon} name=${icon} /><b>${name}</b
      ><span class="meta">${start(preview ?? "", 200)}</span> ${badge}<${Icon}
        name="chevron-down"
      />
    </summary>
    ${children}
  </details>
`;

const Labelled = ({ label, text }) => html`
  <h4 class="eyebrow">${label}</h4>
  <pre><${Long} text=${text} /></pre>
`;

const failure = html`<${Badge} tone="red">Failed<//>`;

const Call = ({ name, input, result }) => html`
  <${Folded} icon="wrench" name=${name} preview=${result?.text} badge=${result?.failed && failure}>
    <${Labelled} label="Arguments" text=${indented(input)} />
    ${result && html`<${Labelled} label="Result" text=${result.text} />`}
  <//>
`;

const Result = ({ text, failed }) => html`
  <${Folded} icon="wrench" name="Tool result" preview=${text} badge=${failed && failure}>
    <${Labelled} label="Result" text=${text} />
  <//>
`;

const Other = ({ name, text }) =>
  text
    ? html`<${Folded} icon="brain" name=${name} preview=${text}
        ><${Labelled} label=${name} text=${text}
      /><//>`
    : html`<${Badge} icon="eye-off">${name}<//>`;

const PARTS = { text: Speech, call: Call, result: Result, other: Other };

const Summary = ({ summary: { first, last, method, text } }) => html`
  <li class="summary" data-tone="blue">
    <h3>
      <${Icon} name="scroll-text" />Summary of messages ${first + 1}–${last + 1}
      <span class="meta">${method === "model" ? "Written by a model" : "Quoted from them"}</span>
    </h3>
    <p dir="auto">${text}</p>
  </li>
`;
