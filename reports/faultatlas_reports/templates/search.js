// Issue text only ever becomes text nodes here.
const index = JSON.parse(document.getElementById("index").textContent);
const MOST_CLASSES = 50;
const MOST_ISSUES = 12;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function issueLink([ref, address, last]) {
  return last ? element("a", { href: `${index.addresses[address]}/${last}`, rel: "noreferrer" }, ref) : ref;
}

function result([id, title, kind, status, reporters, issues], words) {
  const name = document.getElementById(`class-${id}`) ? element("a", { href: `#class-${id}` }, title) : title;
  const asked = issues.filter(([ref]) => words.some((word) => ref.toLowerCase().endsWith(word)));
  const shown = words.includes(id.toLowerCase()) ? issues : [...new Set([...asked, ...issues])].slice(0, MOST_ISSUES);
  const facts = [id, kind, status, `reporters: ${reporters}`, `issues: ${issues.length}`].filter(Boolean).join(" · ");
  const links = shown.flatMap((issue) => [" ", issueLink(issue)]);
  return element("div", { className: "result" }, name, element("div", { className: "dim" }, facts, " ·", ...links));
}

function addSearch(slot) {
  const texts = index.classes.map(([id, title, kind, status, , issues]) =>
    [id, title, kind, status, ...issues.map(([ref]) => ref)].join(" ").toLowerCase(),
  );
  const box = element("input", { type: "search", id: "search", placeholder: "Search by error text, kind, class id or #issue" });
  const results = element("div", { id: "results" });
  box.addEventListener("input", () => {
    const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
    document.getElementById("listed").hidden = words.length > 0;
    if (!words.length) return results.replaceChildren();
    // "#12" is issue 12, not issue 120.
    const needles = words.map((word) => (/#\d+$/.test(word) ? `${word} ` : word));
    const found = index.classes.filter((_, at) => needles.every((needle) => `${texts[at]} `.includes(needle)));
    const cut = found.length > MOST_CLASSES ? `; the largest ${MOST_CLASSES} are shown` : "";
    const missing = index.left_out ? ` The ${index.left_out} smallest classes are only in the snapshot.` : "";
    const note = element("p", { className: "dim" }, `${found.length} found${cut}.${missing}`);
    results.replaceChildren(note, ...found.slice(0, MOST_CLASSES).map((entry) => result(entry, words)));
  });
  slot.append(box, results);
}

function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (!target?.matches("details")) return;
  const box = document.getElementById("search");
  box.value = "";
  box.dispatchEvent(new Event("input"));
  target.open = true;
  target.scrollIntoView();
}

const slot = document.getElementById("search-slot");
if (slot) addSearch(slot);
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (link) reveal(link.hash);
});
reveal(location.hash);
