// Hosts the course in Streamlit, which calls this again on a change of language or theme.
import { loadPlotly } from "../drawing/plotly.js";
import { Course } from "./course.js";

/**
 * @typedef {object} Component
 * @property {import("./course.js").Supplies & {plotly: string}} data
 * @property {HTMLElement} parentElement
 */

/** @type {Window & {gatvizCourse?: Course}} which outlasts a visit to another page */
const page = window;

/** @param {Component} component */
export default function ({ data, parentElement }) {
  // The app may be served under a path, as by JupyterHub.
  const prefix = location.pathname.replace(/\/learn\/?$/, "");
  const supplies = { ...data, results: prefix + data.results };
  loadPlotly(prefix + data.plotly).then((plotly) => {
    const last = page.gatvizCourse;
    if (last?.root.isConnected && last.supplies.results === supplies.results) return;
    last?.close();
    page.gatvizCourse = new Course(parentElement, plotly, supplies, last?.place);
  });
}
