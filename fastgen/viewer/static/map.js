// The map's canvas.

import { freshContext } from "./dom.js";
import { drawOverlays } from "./overlays.js";

export function mapView(canvas) {
  let drawn = [];
  return ({ shown, isFrozen }) => {
    const wanted = [shown, JSON.stringify(shown?.camera)];
    if (!shown || (isFrozen && wanted.every((each, index) => each === drawn[index]))) return; // it would delay the next
    drawn = wanted;
    const context = freshContext(canvas);
    shown.tiles.draw(context, shown.camera);
    drawOverlays(context, shown);
  };
}
