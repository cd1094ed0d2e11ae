// Controls change the store, the slides fetch what its state asks for, and each view shows the two as they stand.

import { bearingsView } from "./bearings.js";
import { byId } from "./dom.js";
import { freshSeed, generatorOf } from "./edits.js";
import { refreshControls } from "./field.js";
import { generatorView } from "./generator.js";
import { followKeys } from "./keys.js";
import { legendView } from "./legend.js";
import { mapView } from "./map.js";
import { showMetrics } from "./metrics.js";
import { overviewView } from "./overview.js";
import { followPointers, ignoreRepeatedClicks } from "./pointers.js";
import { problemView, suspectOf } from "./problem.js";
import { keepInTouch } from "./server.js";
import { Slides } from "./slides.js";
import { stagesView } from "./stages.js";
import { Store } from "./store.js";
import { takeawayView } from "./takeaway.js";

const canvas = byId("map");
const store = new Store(render);
const slides = new Slides(render);
let link = null;

// `move` and `jump` take a function from the camera to the next view. Back undoes a jump, but not a move.
const actions = {
  move: next => slides.camera && store.adjust({ view: next(slides.camera) }),
  jump: next => slides.camera && store.step({ view: next(slides.camera) }),
  fit: () => (slides.shown?.outline.isHuge ? actions.jump : actions.move)(camera => camera.fitted()),
  newSeed: () => store.state && generatorOf(store.state) && store.step({ seed: freshSeed() }),
  onClick: (x, y) => slides.current?.camera.isOnMap(x, y) && actions.newSeed(),
};

const views = [
  generatorView(store, slides, actions),
  stagesView(store),
  refreshControls,
  legendView(store),
  bearingsView(actions),
  overviewView(actions),
  takeawayView(store, slides),
  showMetrics,
  problemView(),
  mapView(canvas),
];

function render() {
  if (!link) return;
  slides.update(link, store, [canvas.clientWidth, canvas.clientHeight]);
  if (slides.refusal && store.mendTrial(slides.refusal.suspects)) return;
  if (slides.current) store.endTrial();
  const { shown, isBusy } = slides;
  const suspect = suspectOf(slides.error, store.touched);
  const scene = { ...slides, state: store.state, catalogue: link.catalogue, suspect };
  for (const view of views) view(scene);
  const isResized = shown && (shown.camera.width !== canvas.clientWidth || shown.camera.height !== canvas.clientHeight);
  document.querySelector("main").ariaBusy = Boolean(isBusy || isResized);
}

ignoreRepeatedClicks();
followPointers(canvas, actions);
followKeys(canvas, actions);
new ResizeObserver(render).observe(canvas);
keepInTouch({
  onLink(fresh) {
    link = fresh;
    store.open(link.catalogue);
  },
  onLoss: render,
  onSilence: isSilent => (byId("silence").hidden = !isSilent),
});
