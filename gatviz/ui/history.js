// Streamlit adds a history entry whenever a page rewrites its address, even if that only fills in
// what a link left unsaid. Going to another page can rewrite it three times, in any order. Here one
// act of the visitor's adds at most one entry, so that one Back undoes it.
{
  const push = history.pushState.bind(history);
  /** @type {"arrived" | "acted" | "recorded"} */
  let stage = "arrived";
  // A screen reader sends only the click.
  for (const act of ["pointerup", "keydown", "click"]) {
    addEventListener(act, () => (stage = "acted"), { capture: true });
  }
  addEventListener("popstate", () => (stage = "arrived"));

  /** @param {URL} target */
  const needsEntry = (target) => {
    if (stage === "acted") return target.href !== location.href;
    return stage === "arrived" && target.pathname !== location.pathname;
  };

  history.pushState = (state, unused, url) => {
    if (needsEntry(new URL(url ?? "", location.href))) {
      push(state, unused, url);
      stage = "recorded";
    } else {
      history.replaceState(state, unused, url);
    }
  };
}
