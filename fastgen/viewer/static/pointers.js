// The mouse and fingers on the map.

import { isTextBox } from "./dom.js";

const CLICK_TRAVEL = 2; // pixels; any more is a drag

export function followPointers(canvas, { move, onClick }) {
  const down = new Map();
  let isDrag = false, leavesBox = false;
  canvas.addEventListener("pointerdown", event => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, [event.offsetX, event.offsetY]);
    isDrag = down.size > 1;
    leavesBox = isTextBox(document.activeElement); // which is then all that a click is meant for
  });
  canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    if (!down.has(pointerId)) return;
    const [fromX, fromY] = down.get(pointerId);
    isDrag ||= Math.hypot(x - fromX, y - fromY) >= CLICK_TRAVEL;
    if (!isDrag) return;
    down.set(pointerId, [x, y]);
    if (down.size === 1) return move(camera => camera.pannedBy(fromX - x, fromY - y));
    const [, [otherX, otherY]] = [...down].find(([id]) => id !== pointerId);
    const spread = Math.hypot(x - otherX, y - otherY) / Math.hypot(fromX - otherX, fromY - otherY);
    move(camera => camera.zoomedBy(spread || 1, otherX, otherY));
  });
  canvas.addEventListener("pointerup", ({ pointerId, offsetX: x, offsetY: y }) => {
    if (down.delete(pointerId) && !isDrag && !leavesBox) onClick(x, y);
  });
  canvas.addEventListener("pointercancel", event => down.delete(event.pointerId));
  canvas.addEventListener("wheel", event => {
    event.preventDefault();
    move(camera => camera.zoomedBy(2 ** (-event.deltaY * (event.deltaMode ? 0.1 : 0.003)), event.offsetX, event.offsetY));
  }, { passive: false });
}
