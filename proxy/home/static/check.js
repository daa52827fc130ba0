// Finds the step of the set-up that is missing. It asks only for a port that the proxy alone answers.

const box = document.getElementById("set-up");
const { port, anyPac, thisPac, sites } = JSON.parse(box.dataset.check);
const PATIENCE_MS = 5000;

function reaches(scheme, host) {
  const options = { mode: "no-cors", cache: "no-store", credentials: "omit", signal: AbortSignal.timeout(PATIENCE_MS) };
  return fetch(`${scheme}://${host}:${port}/_footpath/health`, options).then(
    () => true,
    () => false,
  );
}

async function problemOf(site, hasProxy, isCurrent) {
  if (hasProxy && !isCurrent && !(await reaches("http", site.name))) return "old-pac";
  if (await reaches(site.secure ? "https" : "http", site.name)) return "done";
  if (site.secure && (await reaches("http", site.name))) return "untrusted";
  if (!hasProxy) return "no-proxy";
  // Under HSTS the plain request was an HTTPS one too, and failed for want of trust.
  return site.secure && !site.local ? "untrusted" : "bypassed";
}

// In the order in which to put them right: the step, the verdict, and the advice for the sites that it concerns.
const PROBLEMS = {
  "no-proxy": ["proxy", "The proxy is not set", (names) => `This browser does not send ${names} to Footpath yet.`],
  "old-pac": [
    "proxy",
    "The PAC file is out of date",
    (names) => `This browser's copy of the PAC file lacks ${names}. Restart the browser to load it again.`,
  ],
  bypassed: [
    "proxy",
    "A site bypasses the proxy",
    (names) =>
      `This browser goes to ${names} directly. Look at its exceptions from the proxy. ` +
      "For a site on this machine, use “footpath browse”.",
  ],
  untrusted: [
    "trust",
    "A certificate is not trusted",
    (names, files) => `This browser does not trust the certificate for ${names}. Import ${files}.`,
  ],
};

const listed = (words) => new Intl.ListFormat("en").format(new Set(words));

function show(found) {
  const problem = Object.keys(PROBLEMS).find((name) => found.includes(name));
  const [step, verdict, advice] = PROBLEMS[problem] ?? ["", "All done"];
  box.dataset.result = problem ?? "done";
  box.open = Boolean(problem) || location.hash === "#set-up";
  state(problem ? "problem" : "done", verdict);
  for (const notice of box.querySelectorAll(".notice")) {
    notice.hidden = notice.parentElement.id !== `step-${step}`;
    if (notice.hidden) continue;
    const concerned = sites.filter((_, at) => found[at] === problem);
    notice.textContent = advice(listed(concerned.map(({ name }) => name)), listed(concerned.map(({ file }) => file)));
  }
}

function state(kind, text) {
  const verdict = document.getElementById("verdict");
  [verdict.dataset.kind, verdict.textContent] = [kind, text];
}

async function check() {
  delete box.dataset.result;
  state("busy", "Checking…");
  const [hasProxy, isCurrent] = await Promise.all([reaches("http", anyPac), reaches("http", thisPac)]);
  // A real host may leave the next requests unanswered for long, so the steps are shown meanwhile.
  box.open ||= !hasProxy;
  show(await Promise.all(sites.map((site) => problemOf(site, hasProxy, isCurrent))));
}

document.getElementById("check-again").addEventListener("click", check);
// The person comes back from the browser's settings.
addEventListener("focus", () => box.dataset.result in PROBLEMS && check());
addEventListener("hashchange", () => {
  box.open ||= location.hash === "#set-up";
});
check();
