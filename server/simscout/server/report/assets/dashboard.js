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

async function ask() {
  try {
    const headers = { Authorization: `Bearer ${sessionStorage.token}`, "If-None-Match": version };
    const reply = await fetch(`view${location.search}`, { headers });
    return { status: reply.status, text: await reply.text(), tag: reply.headers.get("ETag") };
  } catch {
    return { status: 503, text: "The dashboard does not answer. This is what it last showed." };
  }
}

async function poll() {
  if (!document.hidden || !version) {
    const { status, text, tag } = await ask();
    notify(status < 400 ? "" : text);
    if (status === 401) return askForToken();
    if (status === 200) {
      version = tag;
      replaceContent(text);
    }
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
