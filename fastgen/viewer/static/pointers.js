// The mouse and fingers, on the buttons and on the map.

import { isTextBox } from "./dom.js";

const CLICK_TRAVEL = 2; // A press that moves so many pixels is a drag.
const DOUBLE_CLICK_TIME = 500; // A click waits so many milliseconds, in case it is the first of two.

// The rest of a double click would work a button again, or whatever has taken the button's place.
// Only a button with `data-repeats` is meant to be clicked many times in a row.
export function ignoreRepeatedClicks() {
  let isSpent = false;
  function sift(event) {
    if (event.detail === 1) {
      isSpent = event.target.matches("button:not([data-repeats])");
    } else if (isSpent) {
      event.preventDefault();
      event.stopPropagation();
    }
  }
  // A click with no count comes from a key or a script, as a download's does, and so ends no double click.
  for (const type of ["mousedown", "click"]) {
    addEventListener(type, event => event.detail && sift(event), { capture: true });
  }
}

export function followPointers(canvas, { move, onClick }) {
  const down = new Map();
  let isDrag = false;
  let leavesBox = false;
  let pendingClick;
  canvas.addEventListener("pointerdown", event => {
    clearTimeout(pendingClick);
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    down.set(event.pointerId, [event.offsetX, event.offsetY]);
    isDrag = down.size > 1;
    leavesBox = isTextBox(document.activeElement); // That is then all that the click is meant for.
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
  for (const type of ["pointerup", "pointercancel"])
    canvas.addEventListener(type, event => down.delete(event.pointerId));
  canvas.addEventListener("click", ({ detail: count, offsetX: x, offsetY: y }) => {
    if (isDrag) return;
    if (count % 2 === 0) move(camera => camera.zoomedBy(2, x, y));
    if (count === 1 && !leavesBox) pendingClick = setTimeout(onClick, DOUBLE_CLICK_TIME, x, y);
  });
  canvas.addEventListener("wheel", event => {
    event.preventDefault();
    const factor = 2 ** (-event.deltaY * (event.deltaMode ? 0.1 : 0.003));
    move(camera => camera.zoomedBy(factor, event.offsetX, event.offsetY));
  });
}
