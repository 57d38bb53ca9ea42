// Getting hold of Plotly.

/**
 * @typedef {object} Plotly the part of it that the viewer calls
 * @property {(on: HTMLElement, data: object[], layout: object, config: object) => void} react
 * @property {(figure: object, options: object) => Promise<string>} toImage
 */

export const CLEAR_BACKGROUND = { paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)" };

/**
 * Once for the page. The app's copy takes its own global name, as Streamlit has another.
 * @param {string} [address] unless the page has it already
 * @returns {Promise<Plotly>}
 */
export function loadPlotly(address) {
  const page = /** @type {Window & Record<string, any>} */ (window);
  if (!address) return page.gatvizPlotlyLoaded ?? Promise.resolve(page.Plotly);
  page.gatvizPlotlyLoaded ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = address;
    script.onload = () => resolve(page.gatvizPlotly);
    script.onerror = reject;
    document.head.append(script);
  });
  return page.gatvizPlotlyLoaded;
}

/**
 * The app may be served under a path, as by JupyterHub.
 * @param {string} address from the app's root
 */
export function inApp(address) {
  const pageName = /\/((explore|compare|learn|playground|train|open)\/?)?$/;
  return location.pathname.replace(pageName, "") + address;
}
