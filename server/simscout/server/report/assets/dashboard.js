// Keeps the page current. The token is sent once, and the tab keeps only the key that it buys.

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
  find("#sign-in").onsubmit = async (event) => {
    event.preventDefault();
    // What a header cannot hold is in no token, so the server will refuse this one.
    const { status, text } = await ask("key", find("#token").value.trim().replace(/[^ -~]/g, "?"));
    if (status !== 200) return notify(text);
    if (sessionStorage.pass) return; // the form was sent twice
    sessionStorage.pass = text;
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

async function ask(path, bearer) {
  try {
    const headers = { Authorization: `Bearer ${bearer}`, "If-None-Match": version };
    const reply = await fetch(path, { headers });
    return { status: reply.status, text: await reply.text(), tag: reply.headers.get("ETag") };
  } catch {
    return { status: 503, text: "The dashboard does not answer. This is what it last showed." };
  }
}

async function poll() {
  if (!document.hidden || !version) {
    const { status, text, tag } = await ask(`view${location.search}`, sessionStorage.pass);
    notify(status < 400 ? "" : status === 401 ? "Sign in again." : text);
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

if (sessionStorage.pass) begin();
else askForToken();
