// Messages as they were stored, in OpenAI's form or Anthropic's.

import { capital, count, plain, start, words } from "../../core/format.js";
import { html, useEffect, useRef } from "../../core/html.js";
import { parseExactly } from "../../core/http.js";
import { linkTo, linkWith } from "../../core/route.js";
import { clock, day } from "../../core/time.js";
import { Badge, Long } from "../../parts/controls.js";
import { Icon } from "../../parts/icon.js";

const FOLDED_CHARS = 3000;
const CLIENTS = { "claude-code": "Claude Code", codex: "Codex", gemini: "Gemini CLI", cursor: "Cursor" };

/** What a message says in words, without its tool calls and their results. */
export const wordsOf = (message) =>
  partsOf(message)
    .filter((part) => part.type === "text")
    .map((part) => part.text)
    .join("\n");

/** A message's content as parts of type text, call, result or other. */
function partsOf({ raw, metadata: { failed } }) {
  if (raw.role === "tool") {
    return [{ type: "result", id: raw.tool_call_id, text: flatten(raw.content), failed }];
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

function argumentsOf(input) {
  try {
    return (typeof input === "string" ? parseExactly(input) : input) ?? {};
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
  const isPrompt = isSpeech && message.role === "user";
  const { id, session, position, name, role, injected, metadata } = message;
  const client = Object.hasOwn(CLIENTS, metadata.client) && CLIENTS[metadata.client];
  const inLab = linkTo("lab", { session, before: position, message: start(wordsOf(message), 4000) });
  return html`
    ${
      injected.start &&
      html`<li class="message"><${Injected} name="Injected at the start" block=${injected.start} /></li>`
    }
    <li class="message ${isPrompt ? "from-user" : ""}" ref=${element} aria-current=${marked}>
      ${
        isSpeech &&
        html`
          <span class="meta dotted">
            <span>
              <a href=${linkWith({ record: id })} title="Open this message">
                <b>${name ?? ((!isPrompt && client) || capital(role))}</b> ${clock(message.at)}
              </a>
            </span>
            ${isPrompt && html`<span><a href=${inLab}>Try in the lab</a></span>`}
          </span>
        `
      }
      ${parts.map((part) => html`<${PARTS[part.type]} ...${part} />`)}
      ${
        injected.prompt
          ? html`<${Injected} name="Injected with this prompt" block=${injected.prompt} open />`
          : isPrompt && client && html`<span class="meta">Nothing injected with this prompt</span>`
      }
    </li>
  `;
}

const Speech = ({ text }) =>
  html`<p class="bubble" dir="auto"><${Long} text=${text} most=${FOLDED_CHARS} /></p>`;

const Folded = ({ icon, name, preview, badge, look = "", open, children }) => html`
  <details class="tool-call ${look}" open=${open}>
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
  <pre><${Long} text=${text} most=${FOLDED_CHARS} /></pre>
`;

const failure = html`<${Badge} tone="red">Failed<//>`;

/** A coding agent's call is known by its command or its file, and any other by its result. */
function headOf(name, given, result) {
  const command = [given.command ?? given.cmd].flat().filter((word) => typeof word === "string");
  if (command.length) return { icon: "terminal", name: start(command.join(" "), 200), look: "command" };
  const file = typeof given.file_path === "string" && given.file_path;
  return file ? { icon: "file-text", name, preview: file } : { icon: "wrench", name, preview: result?.text };
}

function Call({ name, input, result }) {
  const given = argumentsOf(input);
  const head = headOf(name, given, result);
  return html`
    <${Folded} ...${head} badge=${result?.failed && failure}>
      <${Labelled} label=${head.name === name ? "Arguments" : `Arguments of ${name}`} text=${plain(given, 2)} />
      ${result?.text && html`<${Labelled} label="Result" text=${result.text} />`}
    <//>
  `;
}

const Injected = ({ name, block, open }) => html`
  <${Folded}
    icon="sparkles"
    look="injected"
    name=${name}
    preview=${count(block.match(/^\[[a-z]+\] /gm)?.length ?? 0, "line")}
    open=${open}
  >
    <pre>${block}</pre>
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
