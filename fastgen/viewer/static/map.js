// The map's canvas: its tiles, and over them its marks and the way to the exit.

import { EXIT, FRAME, markColour, START, WAY } from "./colours.js";
import { byId, freshContext, showText } from "./dom.js";
import { LEAST_ZOOM_FOR_MARKS } from "./picture.js";
import { isRough } from "./tiles.js";

const ROUGH = "A rough likeness: zoom in for the exact cells.";
const MARKERS = { rooms: drawRooms, doors: drawDoors };

export function mapView(canvas) {
  let drawn = [];
  return ({ shown, isFrozen }) => {
    if (!shown) return;
    // Drawing a picture again that only waits to be replaced would delay the next one.
    const wanted = [shown, JSON.stringify(shown.camera)];
    if (isFrozen && wanted.every((each, index) => each === drawn[index])) return;
    drawn = wanted;
    const context = freshContext(canvas);
    shown.tiles.draw(context, shown.camera);
    showText(byId("rough"), isRough(shown.camera) ? [ROUGH, ...shown.tiles.caveats].join(" ") : "");
    drawMarks(context, shown);
    if (shown.isFramed) drawFrame(context, shown.camera.projectArea(shown.focus));
    if (shown.state.way && shown.survey.answer?.reply?.ends) drawWay(context, shown.camera, shown.survey.answer);
  };
}

function drawMarks(context, { camera, outline, marks, state }) {
  const listed = marks.answer?.reply;
  if (!listed || camera.zoom < LEAST_ZOOM_FOR_MARKS) return;
  for (const kind of outline.marks.filter(each => !state.hidden.includes(each))) {
    context.fillStyle = context.strokeStyle = markColour(kind, outline.marks);
    const draw = MARKERS[kind] ?? drawPlaces;
    draw(context, camera, listed[kind] ?? []);
  }
}

function drawRooms(context, camera, rooms) {
  context.lineWidth = Math.round((camera.zoom < 8 ? 1 : 2) * devicePixelRatio);
  const inset = context.lineWidth / 2;
  for (const [left, top, width, height] of rooms.map(room => camera.projectArea(room))) {
    context.strokeRect(left + inset, top + inset, width - 2 * inset, height - 2 * inset);
  }
}

function drawDoors(context, camera, doors) {
  for (const door of doors) context.fillRect(...camera.projectArea(door));
}

function drawPlaces(context, camera, cells) {
  const radius = Math.max(camera.zoom * 0.42, Math.min(camera.zoom * 1.2, 3.5)) * devicePixelRatio;
  for (const [x, y] of cells) fillDisc(context, camera.project(x + 0.5, y + 0.5), radius);
}

function drawFrame(context, [left, top, width, height]) {
  Object.assign(context, { strokeStyle: FRAME, lineWidth: 2 * devicePixelRatio });
  context.strokeRect(left - 1, top - 1, width + 2, height + 2);
}

// The start and the exit are drawn even if there is no way between them.
function drawWay(context, camera, { reply: { way, ends }, query: { focus } }) {
  const centreOf = ([x, y]) => camera.project(focus[0] + x + 0.5, focus[1] + y + 0.5);
  const lineWidth = Math.max(camera.zoom * 0.45, 2.5) * devicePixelRatio;
  Object.assign(context, { strokeStyle: WAY, lineWidth, lineJoin: "round" });
  context.beginPath();
  for (const corner of way) context.lineTo(...centreOf(corner));
  context.stroke();
  [START, EXIT].forEach((fillStyle, index) => {
    Object.assign(context, { fillStyle, strokeStyle: "white", lineWidth: 2 * devicePixelRatio });
    fillDisc(context, centreOf(ends[index]), Math.max(lineWidth, 7 * devicePixelRatio));
    context.stroke();
  });
}

function fillDisc(context, centre, radius) {
  context.beginPath();
  context.arc(...centre, radius, 0, 2 * Math.PI);
  context.fill();
}
