// Every page works without this. It adds copying, relative times and live updates. It builds on
// drafts.js.

document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-copy]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copy);
  const label = (button.dataset.label ??= button.textContent);
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(source); // The clipboard needs HTTPS.
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = label), 2000);
});

const SENDING_MILLISECONDS = 60000;
let sentAt = 0;

document.addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  storeDrafts(event.target);
  // The form's own effect must not redraw it before the reply comes: a second click has to send the same form.
  setTimeout(() => main.dataset.changes && refresh(), SENDING_MILLISECONDS);
  sentAt = Date.now();
});

// Each live region as the gateway last sent it, less what differs every time.
const markup = (region) => region.outerHTML.replace(/name="_ticket" value="[^"]*"/g, "");
const drawn = new Map([...document.querySelectorAll("[data-live]")].map((region) => [region.id, markup(region)]));

const UNITS = { day: 86400, hour: 3600, minute: 60 };
const relative = new Intl.RelativeTimeFormat("en");

function showTimes() {
  for (const time of document.querySelectorAll("time[datetime]")) {
    const seconds = (Date.parse(time.dateTime) - Date.now()) / 1000;
    const [unit, length] = Object.entries(UNITS).find(([, each]) => Math.abs(seconds) >= each) ?? [];
    const soon = seconds > 5 ? "in under a minute" : "just now";
    time.textContent = unit ? relative.format(Math.round(seconds / length), unit) : soon;
  }
}
showTimes();
restoreStoredDrafts();
setInterval(showTimes, 30000);

// An element with an id and `data-live` is replaced when the project changes. Typed text and the focus are carried over.
function replace(region, fresh) {
  if (drawn.get(region.id) === markup(fresh)) return;
  drawn.set(region.id, markup(fresh));
  const active = region.contains(document.activeElement) ? document.activeElement : null;
  const { selectionStart, selectionEnd, scrollTop } = active ?? {};
  const [drafts, pinned] = [draftsIn(region), pinnedIn(region)];
  for (const open of region.querySelectorAll("details[id][open]")) {
    fresh.querySelector(`#${CSS.escape(open.id)}`)?.setAttribute("open", "");
  }
  region.replaceWith(fresh);
  showTimes();
  for (const draft of drafts) restore(draft, fresh) || showHomeless(draft);
  for (const earlier of pinned) pin(earlier, fresh);
  if (!active) return;
  const twins = [...fresh.querySelectorAll(active.localName)];
  const twin = twins.find((each) => (active.id ? each.id === active.id : each.outerHTML === active.outerHTML));
  twin?.focus({ preventScroll: true });
  if (twin && selectionStart != null) {
    twin.setSelectionRange(selectionStart, selectionEnd);
    twin.scrollTop = scrollTop;
  }
}

function accessEnded(signedOut) {
  if (!draftsIn(main).length) return location.replace(main.dataset.here);
  if (document.getElementById("ended")) return;
  const said = signedOut
    ? "Your session has ended. When you send this form, you sign in again and come back to what you typed."
    : "This page is no longer there. Copy what you typed before you leave it.";
  main.prepend(element("p", { id: "ended", className: "error", role: "alert" }, said));
}

let [refreshing, stale, composing] = [false, false, false];
document.addEventListener("compositionstart", () => (composing = true));
document.addEventListener("compositionend", () => (composing = false));
const isSending = () => Date.now() - sentAt < SENDING_MILLISECONDS;

async function refresh() {
  stale = true;
  if (refreshing || document.hidden || !drawn.size) return;
  refreshing = true;
  while (stale && !isSending()) {
    stale = false;
    const asked = { headers: { "Handoff-Refresh": "1" } };
    const response = await fetch(main.dataset.here, asked).catch(() => null);
    const text = response?.ok ? await response.text().catch(() => "") : "";
    if (isSending() || composing) stale = true;
    else if (response?.redirected || response?.status === 404) accessEnded(response.url.includes("/signin?"));
    else if (text) {
      document.getElementById("ended")?.remove();
      const page = new DOMParser().parseFromString(text, "text/html");
      for (const region of document.querySelectorAll("[data-live]")) {
        const fresh = page.getElementById(region.id);
        if (fresh && region.isConnected) replace(region, fresh);
      }
    }
    await new Promise((resume) => setTimeout(resume, 500));
  }
  refreshing = false;
}

// A hidden tab lets its connection go, since a browser allows only six to one host.
const changes = main.dataset.changes;
let source;

function follow() {
  source?.close();
  if (document.hidden) return;
  source = new EventSource(changes);
  source.onmessage = refresh;
  source.onerror = () => source.readyState === EventSource.CLOSED && setTimeout(() => (refresh(), follow()), 3000);
}

if (changes && drawn.size) {
  follow();
  document.addEventListener("visibilitychange", follow);
}

// Some things change without an event, such as an agent's health.
if (document.querySelector("[data-poll]")) setInterval(refresh, 5000);
