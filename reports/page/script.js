"use strict";
// Each entry is a <tbody>: a summary row, and perhaps a row of details.
const table = document.getElementById("entries");
const entries = [...table.tBodies];
const search = document.getElementById("search");
const firsts = document.getElementById("firsts");
const choices = [...document.querySelectorAll("select[data-column]")];
const controls = [search, ...choices, ...(firsts ? [firsts] : [])];
const collator = new Intl.Collator(undefined, { numeric: true });
const cellOf = (entry, column) => entry.rows[0].cells[column];

function choicesOf(entry, choice) {
  const cell = cellOf(entry, choice.dataset.column);
  return cell.dataset.choices?.split(" ") ?? [cell.textContent];
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  for (const entry of entries) {
    const text = [...entry.rows[0].cells].map((cell) => `${cell.textContent} ${cell.dataset.choices ?? ""}`)
      .join(" ").toLowerCase();
    entry.hidden = !words.every((word) => text.includes(word)) ||
      choices.some((choice) => choice.value && !choicesOf(entry, choice).includes(choice.value)) ||
      (firsts?.checked && entry.classList.contains("repeat"));
  }
  const shown = entries.filter((entry) => !entry.hidden).length;
  document.getElementById("shown").textContent = `${shown} of ${entries.length} shown`;
}

function sortBy(heading) {
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
  const key = (entry) => cellOf(entry, heading.cellIndex).textContent;
  entries.sort((a, b) => direction * collator.compare(key(a), key(b)));
  for (const entry of entries) table.append(entry);
}

function unfold(entry, open) {
  if (!entry.rows[1]) return;
  entry.rows[1].hidden = !open;
  entry.querySelector("[aria-expanded]").ariaExpanded = open;
}

function toggle(entry) {
  const open = entry.rows[1]?.hidden;
  unfold(entry, open);
  // The address bar then holds what a reader would share.
  if (entry.id && (open || location.hash === `#${entry.id}`))
    history.replaceState(history.state, "", open ? `#${entry.id}` : location.href.split("#")[0]);
}

function showLinked() {
  const linked = entries.find((entry) => entry.id && `#${entry.id}` === location.hash);
  if (!linked) return;
  if (linked.hidden) {
    for (const control of controls) control === firsts ? (control.checked = false) : (control.value = "");
    filter();
  }
  unfold(linked, true);
  linked.scrollIntoView();
}

async function copyDraft(button) {
  const draft = button.closest("td").querySelector(".draft");
  try {
    await navigator.clipboard.writeText(draft.textContent);
    button.textContent = "Copied";
  } catch {
    // A page that is served without TLS has no clipboard of its own.
    getSelection().selectAllChildren(draft);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected; now press Ctrl-C";
  }
}

for (const choice of choices) {
  const values = new Set(entries.flatMap((entry) => choicesOf(entry, choice)));
  for (const value of [...values].sort(collator.compare)) choice.add(new Option(value, value));
}
for (const control of controls) control.addEventListener("input", filter);
for (const heading of table.tHead.rows[0].cells) heading.addEventListener("click", () => sortBy(heading));
for (const entry of entries) entry.rows[0].addEventListener("click", () => toggle(entry));
for (const button of table.querySelectorAll(".copy")) button.addEventListener("click", () => copyDraft(button));
addEventListener("hashchange", showLinked);
// On the way back to the page, the browser restores the controls without telling them.
addEventListener("pageshow", () => {
  filter();
  setTimeout(filter);
});
filter();
showLinked();
