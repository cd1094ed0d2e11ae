// The figures under the map. While they are not those of the map on show, they are blank.

import { byId, counted, element, showChildren, showText, spoken } from "./dom.js";

export function showMetrics({ shown, current }) {
  const { reply, query } = current?.survey.current ?? {};
  byId("measures").classList.toggle("pending", !reply);
  byId("scope").hidden = !(shown?.outline.isHuge || shown?.outline.isWindow);
  if (!reply) return;
  const { metrics, cutRegions } = reply;
  showChildren(byId("metrics"), [metrics, cutRegions], () => Object.entries(metrics).map(([name, value]) => {
    const text = name.endsWith("_share") ? `${(100 * value).toFixed(1)}%` : counted(value);
    const cut = name === "regions" && cutRegions ? [element("small", {}, ` ${counted(cutRegions)} cut`)] : [];
    return element("div", {}, element("dt", {}, spoken(name)), element("dd", {}, element("span", { id: name }, text), ...cut));
  }));
  const part = `Figures and downloads cover only ${current.outline.isHuge ? "the" : "this window's"} ${query.focus[2]}×${query.focus[3]} cells`;
  const edge = cutRegions ? ` Their edge cuts ${counted(cutRegions)} of the regions, which may join beyond it.` : "";
  showText(byId("scope"), `${part}${current.outline.isHuge ? " at the centre" : ""}.${edge}`);
}
