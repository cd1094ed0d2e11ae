// The code that makes the map on show, and its download. Neither is offered for any other map.

import { byId, element, options, showChildren, showText, showValue } from "./dom.js";

export function takeawayView(store, slides) {
  byId("language").onchange = ({ target }) => store.adjust({ language: target.value });
  byId("format").onchange = ({ target }) => store.adjust({ format: target.value });
  byId("copy").onclick = copy;
  byId("download").onclick = () => download(slides.current, store.state.format);
  let stateSeen;

  return ({ state, catalogue: { formats }, current, shown }) => {
    const code = current?.code.current?.reply;
    const text = code?.[state.language];
    showChildren(byId("format"), formats, () => formatGroups(formats));
    showLoss(state.format, formats, shown?.outline);
    showValue(byId("format"), state.format);
    showValue(byId("language"), state.language);
    showText(byId("code"), text ?? "");
    byId("code").dataset.absence =
      !code || text ? "" : code.python ? "No command can say this." : "No recipe makes this map.";
    byId("copy").disabled = !text;
    byId("download").disabled = !current;
    if (state !== stateSeen) showText(byId("refusal"), "");
    stateSeen = state;
  };
}

const keepsText = kept => (kept.length ? `keeps ${kept.join(" and ")} too` : "keeps only the walls");

function formatGroups(formats) {
  const groups = Map.groupBy(Object.keys(formats), suffix => keepsText(formats[suffix]));
  return [...groups].map(([label, suffixes]) => element("optgroup", { label }, ...options(suffixes)));
}

// This says what the chosen format keeps. If the map has more than that, it names the formats that keep it all.
function showLoss(suffix, formats, outline) {
  const held = ["marks", "layers"].filter(kind => outline?.[kind].length);
  const able = Object.keys(formats).filter(each => held.every(kind => formats[each].includes(kind)));
  const isLossy = !able.includes(suffix);
  const advice = isLossy ? ` For this map's ${held.join(" and ")}, choose ${able.join(" ")}` : "";
  showText(byId("keeps"), `${suffix} ${keepsText(formats[suffix])}.${advice}`);
  byId("keeps").classList.toggle("lossy", isLossy);
}

async function download(picture, format) {
  const read = async response => [response.headers.get("Content-Disposition").split("''")[1], await response.blob()];
  byId("download").ariaBusy = true;
  try {
    const [name, blob] = await picture.ask("download", { focus: picture.focus, format }, { read, signal: null });
    const href = URL.createObjectURL(blob);
    element("a", { href, download: decodeURIComponent(name) }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    showText(byId("refusal"), `No ${format} was saved: ${error.message}`);
  }
  byId("download").ariaBusy = false;
}

async function copy() {
  await navigator.clipboard.writeText(byId("code").textContent);
  showText(byId("copy"), "Copied");
  setTimeout(showText, 1200, byId("copy"), "Copy");
}
