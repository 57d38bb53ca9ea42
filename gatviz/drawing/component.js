// Hosts the viewer in Streamlit, which calls this again on every change of data or theme.
import { inApp } from "./plotly.js";
import { Viewer } from "./viewer.js";

/**
 * @typedef {object} Host what outlasts a call, kept on the parent element
 * @property {Viewer} [viewer]
 * @property {number} sent the number of the last report
 * @property {(name: string, value: object) => void} send
 *
 * @typedef {object} Component
 * @property {[import("./viewer.js").Payload & {answers: number}]} data and which report it answers
 * @property {HTMLElement & {gatviz?: Host}} parentElement
 * @property {Host["send"]} setStateValue
 */

/** @param {Component} component */
export default function ({ data: [data], parentElement, setStateValue }) {
  parentElement.gatviz ??= { sent: data.answers, send: setStateValue };
  const host = parentElement.gatviz;
  host.send = setStateValue;
  host.viewer ??= new Viewer(parentElement, (view, request) => {
    host.sent++;
    host.send("report", { view, ...request, number: host.sent });
  });
  if (!host.viewer.root.isConnected) parentElement.append(host.viewer.root);
  // An answer to an earlier click would undo the later ones.
  if (data.answers < host.sent) return;
  host.viewer.update({
    ...data,
    plotly: data.plotly && inApp(data.plotly),
    overview: inApp(String(data.overview)),
    preview: data.preview && inApp(data.preview),
    detail: data.detail ? inApp(String(data.detail)) : undefined,
  });
}
