// Hosts the viewer in Streamlit, which calls this again on every change of data or theme.
import { Viewer } from "./viewer.js";

/** @param {{data: any, parentElement: any, setStateValue: (name: string, value: any) => void}} component */
export default function ({ data, parentElement, setStateValue }) {
  const host = (parentElement.gatviz ??= { sent: data.answers });
  host.send = setStateValue;
  host.viewer ??= new Viewer(parentElement, (view, query) =>
    host.send("report", { view, query, number: ++host.sent }),
  );
  if (!host.viewer.root.isConnected) parentElement.append(host.viewer.root);
  // An answer to an earlier click would undo the later ones.
  if (data.answers < host.sent) return;
  // The app may be served under a path, as by JupyterHub.
  const prefix = location.pathname.replace(/\/(explore|compare|learn|train|open)?$/, "");
  const [plotly, overview, detail] = [data.plotly, data.overview, data.detail].map(
    (path) => path && prefix + path,
  );
  host.viewer.update({ ...data, plotly, overview, detail });
}
