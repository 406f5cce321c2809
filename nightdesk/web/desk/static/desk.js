// Every page works without this. It keeps progress up to date, adds a few keys, and remembers where the desk is.
const PAUSE = 1500;

async function refresh() {
  const live = document.querySelector("[data-live]");
  if (!live) return;
  if (!document.hidden) {
    const fresh = await fetchPage();
    document.getElementById("offline").hidden = Boolean(fresh);
    const next = fresh?.getElementById(live.id);
    if (fresh && !next) return location.reload(); // the run has ended, and its report stands here now
    if (next && !isInUse(live) && !next.isEqualNode(live)) replace(live, next);
  }
  setTimeout(refresh, PAUSE);
}

async function fetchPage() {
  try {
    const reply = await fetch(location.href);
    return reply.ok ? new DOMParser().parseFromString(await reply.text(), "text/html") : null;
  } catch {
    return null;
  }
}

function isInUse(live) {
  return live.querySelector("details[open], a:active, button:active, summary:active") || !getSelection().isCollapsed;
}

function replace(live, next) {
  const focused = live.contains(document.activeElement) && document.activeElement.id;
  live.replaceWith(next);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

setTimeout(refresh, PAUSE);

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    const menu = document.querySelector(".menu[open] summary");
    menu?.focus();
    (menu ?? document.querySelector("[data-escape]"))?.click();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.target.form?.querySelector(".primary")?.click();
  }
});

// The server would refuse the whole form, and what was typed would go with it.
document.querySelector("[data-most-bytes]")?.addEventListener("change", ({ target }) => {
  const most = Number(target.dataset.mostBytes);
  const size = [...target.files].reduce((sum, file) => sum + file.size, 0);
  target.setCustomValidity(size > most * 0.99 ? `These files are more than ${most / 1e6} MB. Choose fewer.` : "");
  target.reportValidity();
});

// The sign-in page reads this, and leads from a plain address to the path under which this browser is signed in.
localStorage.setItem("nightdesk-root", document.querySelector(".brand").pathname);
