// The current view as a file, on white, with its title, its key and what it leaves out.
import { element, plain } from "./dom.js";
import { howToRead, keyTraces } from "./key.js";
import { buildSheet, TITLE_HEIGHT } from "./sheet.js";
import { tr } from "./words.js";

/** @import { Viewer } from "./viewer.js" */

const PNG_DENSITY = 3;
const MARGIN = { l: 10, r: 150, b: 70 };

/** @param {Viewer} viewer */
function currentFigure(viewer) {
  const { context, stage, view } = viewer;
  const specs = stage.main.flatMap((figure) => figure.specs);
  const columns = stage.main.length === 1 ? stage.main[0].columns : specs.length;
  const [width, rows] = [1040, Math.ceil(specs.length / columns)];
  const height = rows * Math.min(context.overview.isSet ? 340 : 560, width / columns + 30);
  const { cells, parts, layout, isZoomed } = buildSheet(
    context,
    specs,
    columns,
    width,
    height,
    viewer.zooms,
  );
  const panels = cells.map((cell) => cell.panel);
  const [entries, bars] = keyTraces(context, panels);
  bars.forEach(({ marker }, at) =>
    Object.assign(marker.colorbar, {
      y: 1 - at / 2,
      title: { ...marker.colorbar.title, side: "right" },
    }),
  );
  const notes = [
    ...howToRead(context).split(/(?<=\.) /),
    ...viewer.hidden(panels),
    ...(isZoomed ? [tr("Zoomed in on part of the drawing.")] : []),
  ].map(plain);
  const paper = { xref: "paper", yref: "paper", xanchor: "center", showarrow: false };
  const annotations = cells.flatMap(({ panel, frame, box, origin, scope }) => {
    const title = {
      ...paper,
      x: (box[0] + box[2]) / 2 / width,
      y: (box[3] + TITLE_HEIGHT) / height,
      yanchor: "top",
    };
    const row =
      scope === "graph" && !context.overview.isSet ? panel.scene.ids.indexOf(view.node) : -1;
    const focus = row >= 0 &&
      frame.isInside(row) && {
        ...paper,
        x: (origin[0] + frame.points[row][0]) / width,
        y: (origin[1] + frame.points[row][1]) / height,
        text: plain(panel.scene.names[row]),
        showarrow: true,
        bgcolor: "white",
      };
    return [{ ...title, text: `<b>${plain(panel.spec.title)}</b>` }, ...(focus ? [focus] : [])];
  });
  const margin = { ...MARGIN, t: 50 + 18 * notes.length, autoexpand: false };
  const heading = {
    text: plain(viewer.describeView().join(" · ")),
    subtitle: { text: notes.join("<br>"), font: { size: 13 } },
  };
  return {
    data: [
      ...parts
        .flatMap((part) => part.traces)
        .map((trace) => ({
          ...trace,
          showlegend: false,
          ...(trace.marker && { marker: { ...trace.marker, showscale: false } }),
        })),
      ...entries,
      ...bars,
    ],
    layout: {
      ...layout,
      annotations,
      margin,
      width: width + margin.l + margin.r,
      height: Math.round(height + margin.t + margin.b),
      font: { size: 14, color: "#1a1d24" },
      title: { ...heading, x: 0.01, y: 1, yanchor: "top", pad: { t: 22 } },
    },
  };
}

/** A PDF comes from the browser's printing, which embeds the fonts of any script. @param {Viewer} viewer @param {string} format */
export async function savePicture(viewer, format) {
  const { data, layout } = currentFigure(viewer);
  const { width, height } = layout;
  const name = viewer
    .describeView()
    .join(" ")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .slice(0, 120);
  const options =
    format === "png" ? { format, scale: PNG_DENSITY } : { format: "svg", imageDataOnly: true };
  const image = await viewer.plotly.toImage({ data, layout }, { width, height, ...options });
  if (format !== "pdf") {
    const href =
      format === "png" ? image : URL.createObjectURL(new Blob([image], { type: "image/svg+xml" }));
    element("a", { href, download: `${name}.${format}` }).click();
    return setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  document.querySelector(".gv-print")?.remove();
  const page = `@page{size:${width}px ${height}px;margin:0}body{margin:0}svg{display:block}`;
  const sheet = element("iframe.print", {
    srcdoc: `<!doctype html><title>${name}</title><style>${page}</style>${image}`,
  });
  sheet.onload = () => {
    // The browser names the file after the outermost page.
    const { title } = document;
    document.title = name;
    sheet.contentWindow.onafterprint = () => (document.title = title);
    sheet.contentWindow.print();
  };
  document.body.append(sheet);
}
