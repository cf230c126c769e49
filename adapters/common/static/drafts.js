// Carries typed text over a live update, and over the sending of another form. The text keeps the hidden values that it
// was typed under, since they tell the gateway what it is about.

const main = document.querySelector("main");
const STORED = `handoff-drafts ${main.dataset.person}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const fieldsOf = (form) => [...form.querySelectorAll("textarea, select, input:not([type=hidden])")];
const isTicked = (field) => ["checkbox", "radio"].includes(field.type);
const isText = (field) => !isTicked(field) && field.localName !== "select";
const nameOf = (field) => (isTicked(field) ? `${field.name}=${field.value}` : field.name);
const keyOf = (form) => `${form.getAttribute("action")} ${form.querySelector("[name=form]").value}`;
const formsIn = (within) => [...within.querySelectorAll("form:has([name=_ticket]):not([data-interlude])")];
const conditionsOf = (form) => [...form.querySelectorAll("[type=hidden]:not([name=csrf], [name=form], [name^=_])")];
const valuesOf = (inputs) => inputs.map(({ name, value }) => [name, value]);
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

function isEdited(field) {
  if (isTicked(field)) return field.checked !== field.defaultChecked;
  if (isText(field)) return field.value !== field.defaultValue;
  return field.selectedIndex !== Math.max(0, [...field.options].findIndex((option) => option.defaultSelected));
}

function draftOf(form) {
  const fields = fieldsOf(form).filter((field) => "returned" in form.dataset || isEdited(field));
  return {
    key: keyOf(form),
    page: main.dataset.here,
    about: form.dataset.typedFor ?? form.dataset.about,
    conditions: valuesOf(conditionsOf(form)),
    fields: fields.map((field) => ({
      name: nameOf(field),
      value: isTicked(field) ? field.checked : field.value,
      isText: isText(field),
      isSecret: field.type === "password",
    })),
  };
}

const draftsIn = (within) => formsIn(within).map(draftOf).filter((draft) => draft.fields.length);
const textsOf = (draft) => draft.fields.filter((field) => field.isText && !field.isSecret && field.value.trim());
const typedFor = (draft) => (draft.about ? ` You typed it for: “${draft.about}”` : "");

function setConditions(form, values) {
  for (const input of conditionsOf(form)) input.remove();
  form.append(...values.map(([name, value]) => element("input", { type: "hidden", name, value })));
}

// Returns whether the draft's form is still there.
function restore(draft, within) {
  const alike = formsIn(within).filter((form) => keyOf(form) === draft.key);
  const unchanged = alike.find((form) => same(valuesOf(conditionsOf(form)), draft.conditions));
  const mayBeTied = alike.length === 1 && textsOf(draft).length && draft.page === main.dataset.here;
  const form = unchanged ?? (mayBeTied ? alike[0] : null);
  if (!form) return false;
  const fields = new Map(fieldsOf(form).map((field) => [nameOf(field), field]));
  if (textsOf(draft).some(({ name }) => !fields.has(name))) return false;
  for (const { name, value } of draft.fields.filter((each) => fields.has(each.name))) {
    const field = fields.get(name);
    field[isTicked(field) ? "checked" : "value"] = value;
    for (let fold = field; (fold = fold.parentElement?.closest("details")); ) fold.open = true;
  }
  if (!unchanged) tieToEarlier(form, draft);
  return true;
}

function tieToEarlier(form, draft) {
  const now = valuesOf(conditionsOf(form));
  setConditions(form, draft.conditions);
  form.dataset.typedFor = draft.about ?? "";
  const said = `${draft.about ? "The question" : "This"} changed while you were typing.${typedFor(draft)}`;
  const button = element("button", { type: "button", className: "small" }, "Use my text for what is shown now");
  const note = element("div", { className: "changed", role: "alert" }, element("p", { className: "text" }, said), button);
  const untie = () => {
    if (!note.isConnected) return;
    setConditions(form, now);
    delete form.dataset.typedFor;
    note.remove();
  };
  button.addEventListener("click", () => (untie(), fieldsOf(form)[0].focus()));
  form.addEventListener("input", () => textsOf(draftOf(form)).length || untie());
  form.before(note);
}

// A form of the class `pinned` stays about what was shown even with no text: an update may come just before the click.
const pinnedIn = (within) =>
  formsIn(within).filter((form) => form.matches(".pinned:not(details:not([open]) *)")).map(draftOf);

function pin(earlier, within) {
  const form = formsIn(within).find((each) => keyOf(each) === earlier.key);
  const now = form && valuesOf(conditionsOf(form));
  if (!form || same(now, earlier.conditions)) return;
  setConditions(form, earlier.conditions);
  const button = element("button", { type: "button", className: "small" }, "I have read it again");
  const note = element("div", { className: "changed", role: "alert" }, element("p", {}, "This has just changed."), button);
  button.addEventListener("click", () => (setConditions(form, now), note.remove(), form.querySelector("button").focus()));
  form.before(note);
}

let homeless = 0;

function showHomeless(draft) {
  if (!textsOf(draft).length) return;
  const snippets = textsOf(draft).map(({ value }) => {
    const text = element("pre", { id: `homeless-${++homeless}` }, value);
    const copy = element("button", { type: "button", className: "small" }, "Copy");
    copy.dataset.copy = text.id;
    return element("div", { className: "snippet" }, text, copy);
  });
  const why = element("p", { className: "hint text" }, `The page has changed, and its box is gone.${typedFor(draft)}`);
  const card = element("section", { className: "card", role: "alert" }, element("h2", {}, "What you typed"), why, ...snippets);
  main.prepend(card);
  card.scrollIntoView({ block: "nearest" });
}

const storedDrafts = () => JSON.parse(sessionStorage.getItem(STORED) ?? "[]");

function storeDrafts(sent) {
  if (sent.getAttribute("action")?.endsWith("/signout")) return sessionStorage.removeItem(STORED);
  const here = new Set(formsIn(main).map(keyOf));
  const drafts = formsIn(main).filter((form) => form !== sent).map(draftOf);
  for (const draft of drafts) draft.fields = draft.fields.filter((field) => !field.isSecret);
  const elsewhere = storedDrafts().filter((draft) => !here.has(draft.key));
  sessionStorage.setItem(STORED, JSON.stringify([...elsewhere, ...drafts.filter((draft) => draft.fields.length)]));
}

// A draft waits in this tab until its form or its page is shown again.
function restoreStoredDrafts() {
  if (document.querySelector("[data-interlude]")) return;
  const waiting = [];
  for (const draft of storedDrafts()) {
    if (restore(draft, main)) continue;
    if (draft.page === main.dataset.here) showHomeless(draft);
    else waiting.push(draft);
  }
  sessionStorage.setItem(STORED, JSON.stringify(waiting));
}
