// Hosts the course in Streamlit, which calls this again on a change of language or theme.
import { inApp, loadPlotly } from "../drawing/plotly.js";
import { Course } from "./course.js";

/**
 * @typedef {object} Component
 * @property {[import("./course.js").Supplies & {plotly: string}]} data
 * @property {HTMLElement} parentElement
 */

/** @type {Window & {gatvizCourse?: Course}} which outlasts a visit to another page */
const page = window;

/** @param {Component} component */
export default function ({ data: [data], parentElement }) {
  const supplies = { ...data, results: inApp(data.results) };
  loadPlotly(inApp(data.plotly)).then((plotly) => {
    const last = page.gatvizCourse;
    if (last?.root.isConnected && last.supplies.results === supplies.results) return;
    last?.close();
    page.gatvizCourse = new Course(parentElement, plotly, supplies, last?.place);
  });
}
