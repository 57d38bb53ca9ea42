// Getting hold of Plotly.

/**
 * @typedef {object} Plotly the part of it that the viewer calls
 * @property {(on: HTMLElement, data: object[], layout: object, config: object) => void} react
 * @property {(figure: object, options: object) => Promise<string>} toImage
 */

export const CLEAR_BACKGROUND = { paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)" };

/** @type {Promise<Plotly> | undefined} */
let plotlyLoaded;

/**
 * Once for the page. The app's copy takes its own global name, as Streamlit has another.
 * @param {string} [address] unless the page has it already
 */
export function loadPlotly(address) {
  const page = /** @type {Window & Record<string, any>} */ (window);
  plotlyLoaded ??= new Promise((resolve, reject) => {
    if (!address) {
      resolve(page.Plotly);
      return;
    }
    const script = document.createElement("script");
    script.src = address;
    script.onload = () => resolve(page.gatvizPlotly);
    script.onerror = reject;
    document.head.append(script);
  });
  return plotlyLoaded;
}
