// Keeps a page current. The server renders everything; this only swaps it in.
"use strict";

const note = document.getElementById("note");
const transcript = document.getElementById("transcript");
const maxPieces = 4000;
// A button that has only just appeared or moved has not been read, so it waits this long.
const settle = 700;

// What the server last sent for each region, since the viewer changes the page's own copy.
const sent = new Map([...document.querySelectorAll("[data-live]")].map((region) => [region.id, region.innerHTML]));
const focusable = "a, button, input:not([type=hidden]), summary, [tabindex]";

function swap(region, html) {
  const typed = [...region.querySelectorAll("input[id]")].map((input) => [input.id, input.value]);
  const opened = [...region.querySelectorAll("details")].map((details) => details.open);
  // The focus returns only to the same control: Enter must never confirm something else.
  const identity = (element) => element.outerHTML + (element.form?.innerHTML ?? "");
  const active = region.contains(document.activeElement) ? document.activeElement : null;
  region.innerHTML = html;
  for (const [id, value] of typed) {
    const input = document.getElementById(id);
    if (input) input.value = value;
  }
  region.querySelectorAll("details").forEach((details, i) => (details.open = opened[i] ?? false));
  if (active) {
    [...region.querySelectorAll(focusable)]
      .find((element) => (active.href ? element.href === active.href : identity(element) === identity(active)))
      ?.focus({ preventScroll: true });
  }
  if (["plan", "others", "story"].includes(region.id)) region.dataset.swapped = Date.now();
}

let refreshing = false;
let stale = false;

async function refresh() {
  stale = true;
  if (refreshing) return;
  refreshing = true;
  try {
    while (stale) {
      stale = false;
      const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
      document.title = page.title;
      for (const fresh of page.querySelectorAll("[data-live]")) {
        const region = document.getElementById(fresh.id);
        if (region && sent.get(fresh.id) !== fresh.innerHTML) {
          sent.set(fresh.id, fresh.innerHTML);
          swap(region, fresh.innerHTML);
        }
      }
      await new Promise((resolve) => setTimeout(resolve, 200));
    }
  } catch {
    // The event stream says that the server has gone.
  }
  refreshing = false;
}

function extend(html) {
  const following = transcript.scrollHeight - transcript.scrollTop - transcript.clientHeight < 40;
  transcript.insertAdjacentHTML("beforeend", html);
  while (transcript.childNodes.length > maxPieces) transcript.firstChild.remove();
  if (following) transcript.scrollTop = transcript.scrollHeight;
}

// A browser allows few connections to one server, so a hidden tab looks now and then instead.
const address = new URL(document.body.dataset.events, location.href);
let stream;

function listen() {
  stream?.close();
  if (document.hidden) return;
  stream = new EventSource(address);
  stream.onopen = stream.onerror = (event) => (document.getElementById("offline").hidden = event.type === "open");
  stream.addEventListener("changed", refresh);
  stream.addEventListener("transcript", (event) => {
    address.searchParams.set("after", event.lastEventId);
    extend(event.data);
  });
}

document.addEventListener("visibilitychange", listen);
addEventListener("pagehide", () => stream?.close());
setInterval(() => document.hidden && refresh(), 15000);
listen();
if (transcript) transcript.scrollTop = transcript.scrollHeight;

let fading;

function say(text, failed) {
  note.textContent = text;
  note.className = failed ? "bad" : "";
  clearTimeout(fading);
  fading = setTimeout(() => (note.textContent = ""), failed ? 20000 : 4000);
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  if (Date.now() - form.closest("[data-swapped]")?.dataset.swapped < settle) {
    say("This changed just now, so nothing was done. Read it and try again.", true);
    return;
  }
  form.ariaBusy = "true";
  try {
    const response = await fetch(form.action, { method: "POST", headers: { Accept: "text/plain" }, body: new URLSearchParams(new FormData(form)) });
    say(await response.text(), !response.ok);
    if (response.ok && "clear" in form.dataset) form.reset();
  } catch {
    say("corpus ui did not answer.", true);
  }
  form.ariaBusy = null;
});

document.addEventListener("keydown", (event) => {
  if (event.target.id === "message" && event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    event.target.form.requestSubmit();
  } else if (event.key === "/" && !event.target.matches("input, textarea")) {
    event.preventDefault();
    document.getElementById("find").focus();
  }
});
