// Hosts the playground in Streamlit, which calls this again on a change of language or theme.
import { inApp, loadPlotly } from "../drawing/plotly.js";
import { Playground } from "./playground.js";

/**
 * @typedef {object} Component
 * @property {[import("./playground.js").Supplies & {plotly: string, language: string}]} data
 * @property {HTMLElement & {hosted?: {playground: Playground, language: string}}} parentElement
 * @property {(name: string, value: object) => void} setTriggerValue
 */

/** @param {Component} component */
export default function ({ data: [data], parentElement, setTriggerValue }) {
  loadPlotly(inApp(data.plotly)).then((plotly) => {
    const { hosted } = parentElement;
    if (hosted?.language === data.language && hosted.playground.root.isConnected) return;
    hosted?.playground.writeAddress();
    hosted?.playground.close();
    const playground = new Playground(parentElement, plotly, data, (setup) => {
      setTriggerValue("explore", setup);
    });
    parentElement.hosted = { playground, language: data.language };
  });
  return () => parentElement.hosted?.playground.close();
}
