// Streamlit adds a history entry whenever the page rewrites its address, even if that only fills in
// what a link left unsaid. Back would then land on the same view. Only a visitor's act adds one.
if (!Object.hasOwn(history, "pushState")) {
  const push = history.pushState.bind(history);
  let hasActed = false;
  for (const act of ["pointerup", "keydown"]) {
    addEventListener(act, () => (hasActed = true), { capture: true });
  }
  addEventListener("popstate", () => (hasActed = false));
  history.pushState = (state, unused, url) => {
    const target = new URL(url ?? "", location.href);
    const isAnotherPage = target.pathname !== location.pathname;
    if (isAnotherPage || (hasActed && target.href !== location.href)) push(state, unused, url);
    else history.replaceState(state, unused, url);
    hasActed = false;
  };
}
