// Keeps the page current. The token stays in this tab's storage, and travels only in a header.

const POLL_MILLISECONDS = 2000;
const signIn = find("#content").innerHTML;
let version = "";

function notify(text) {
  find("#notice").textContent = text;
  find("#notice").hidden = !text;
}

function askForToken() {
  sessionStorage.clear();
  version = "";
  find("#content").innerHTML = signIn;
  find("#sign-in").onsubmit = (event) => {
    event.preventDefault();
    // What a header cannot hold is in no token, so the server will refuse this one.
    sessionStorage.token = find("#token").value.trim().replace(/[^ -~]/g, "?");
    begin();
  };
}

function replaceContent(html) {
  const folds = () => [...document.querySelectorAll("details")];
  const titleOf = (fold) => fold.querySelector("summary > :last-child").textContent;
  const wasOpen = new Map(folds().map((fold) => [titleOf(fold), fold.open]));
  const height = scrollY;
  find("#content").innerHTML = html;
  for (const fold of folds()) fold.open = wasOpen.get(titleOf(fold)) ?? fold.open;
  if (find("#home")) find("#home").href = ".";
  document.title = `${find("main").dataset.study ?? "Studies"} · simscout`;
  startReport();
  scrollTo(0, height);
}

async function poll() {
  try {
    if (!document.hidden || !version) {
      const headers = { Authorization: `Bearer ${sessionStorage.token}`, "If-None-Match": version };
      const reply = await fetch(`view${location.search}`, { headers });
      const text = await reply.text();
      notify(reply.status < 400 ? "" : text);
      if (reply.status === 401) return askForToken();
      if (reply.status === 200) {
        version = reply.headers.get("ETag");
        replaceContent(text);
      }
    }
  } catch {
    notify("The dashboard does not answer. This is what it last showed.");
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

function begin() {
  find("#content").replaceChildren();
  notify("Drawing…");
  poll();
}

if (sessionStorage.token) begin();
else askForToken();
