// The figures under the map. While they are not those of the map on show, they are blank.

import { byId, counted, element, showChildren, showText, spoken } from "./dom.js";

function figureText(name, value) {
  if (name === "path_length" && value < 0) return "no way";
  return name.endsWith("_share") ? `${(100 * value).toFixed(1)}%` : counted(value);
}

export function showMetrics({ shown, current }) {
  const { reply, query } = current?.survey.current ?? {};
  byId("measures").classList.toggle("pending", !reply);
  byId("scope").hidden = !(shown?.outline.isHuge || shown?.outline.isWindow);
  if (!reply) return;
  if (reply.refusal) {
    showChildren(byId("metrics"), [], () => []);
    showText(byId("scope"), `No figures: ${reply.refusal}. Zoom in to measure fewer cells.`);
    return;
  }
  const { metrics } = reply;
  const cutRegions = metrics.regions > 1 && reply.cutRegions;
  const [, , width, height] = query.focus;
  showChildren(byId("metrics"), [metrics, cutRegions], () =>
    Object.entries(metrics).map(([name, value]) => {
      const cut = name === "regions" && cutRegions ? [element("small", {}, ` (${counted(cutRegions)} cut)`)] : [];
      const figure = element("dd", {}, element("span", { id: name }, figureText(name, value)), ...cut);
      return element("div", {}, element("dt", {}, spoken(name)), figure);
    }),
  );
  const where = current.isFramed ? "in the frame" : current.outline.isHuge ? "in view" : "of this window";
  const edge = cutRegions ? ` Their edge cuts ${counted(cutRegions)} of the regions, which may join beyond it.` : "";
  showText(byId("scope"), `Figures and downloads cover only the ${width}x${height} cells ${where}.${edge}`);
}
