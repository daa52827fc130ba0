// Signs in with the printed link or the token. Storage, unlike a cookie, is for this port alone, so it can
// remember the session's path.
(async () => {
  const form = document.querySelector("form");
  const [, asked, wanted] = location.pathname.match(/^(\/s\/[^/]+\/)?\/*(.*)/);
  const invitation = new URLSearchParams(location.hash.slice(1)).get("key");
  if (invitation) history.replaceState(null, "", location.pathname + location.search);
  addEventListener("hashchange", () => location.reload());

  const enter = (path) => location.replace(path + wanted + location.search);

  async function signIn(token) {
    const answer = await fetch("/sign-in", { method: "POST", body: new URLSearchParams({ token }) });
    const { path, error } = await answer.json();
    if (!path) return error;
    localStorage.session = path;
    enter(path);
  }

  function ask(problem) {
    form.hidden = false;
    form.querySelector("[role=alert]").textContent = problem;
    form.token.focus();
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const problem = await signIn(form.token.value).catch(() => "Footpath does not answer. Is it running?");
    if (problem) ask(problem);
  });

  if (asked && asked === localStorage.session) localStorage.removeItem("session");
  if (invitation && !(await signIn(invitation))) return;
  if (localStorage.session) enter(localStorage.session);
  else ask(invitation ? "That link has expired. It works for an hour after Footpath starts." : "");
})();
