// Every page works without this. It adds copying, confirmations, relative times and live updates.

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

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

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
setInterval(showTimes, 30000);

// An element with an id and `data-live` is replaced when the project changes, unless someone is typing in it.
const isEdited = (region) =>
  [...region.querySelectorAll("textarea, input:not([type=hidden])")].some(
    (field) => field.value !== field.defaultValue || field === document.activeElement,
  );

function replace(region, fresh) {
  const focusable = (within) => [...within.querySelectorAll("a, button, summary")];
  const focused = region.contains(document.activeElement) && document.activeElement.outerHTML;
  for (const open of region.querySelectorAll("details[id][open]")) {
    fresh.querySelector(`#${CSS.escape(open.id)}`)?.setAttribute("open", "");
  }
  region.replaceWith(fresh);
  showTimes();
  if (focused) focusable(fresh).find((each) => each.outerHTML === focused)?.focus({ preventScroll: true });
}

let [refreshing, stale] = [false, false];

async function refresh() {
  stale = true;
  if (refreshing || document.hidden) return;
  refreshing = true;
  while (stale) {
    stale = false;
    const response = await fetch(location.href, { headers: { "Handoff-Refresh": "1" } }).catch(() => null);
    if (response?.redirected || response?.status === 404) return location.reload(); // Access has ended.
    const page = new DOMParser().parseFromString(response?.ok ? await response.text() : "", "text/html");
    for (const region of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(region.id);
      if (fresh && !isEdited(region)) replace(region, fresh);
    }
    await new Promise((resume) => setTimeout(resume, 500));
  }
  refreshing = false;
}

// A hidden tab lets its connection go, since a browser allows only six to one host.
const changes = document.querySelector("main").dataset.changes;
let source;

function follow() {
  source?.close();
  if (document.hidden) return;
  source = new EventSource(changes);
  source.onmessage = refresh;
  source.onerror = () => source.readyState === EventSource.CLOSED && setTimeout(() => (refresh(), follow()), 3000);
}

if (changes && document.querySelector("[data-live]") && !document.querySelector("[role=alert]")) {
  follow();
  document.addEventListener("visibilitychange", follow);
}
