// What is drawn over the tiles.

import { EXIT, FRAME, markColour, START, WAY } from "./colours.js";
import { LEAST_ZOOM_FOR_MARKS } from "./picture.js";

export function drawOverlays(context, { camera, outline, focus, isFramed, marks, survey, state }) {
  const marked = marks.answer, surveyed = survey.answer;
  if (marked?.reply && camera.zoom >= LEAST_ZOOM_FOR_MARKS) {
    for (const kind of outline.marks.filter(each => !state.hidden.includes(each))) {
      context.fillStyle = context.strokeStyle = markColour(kind, outline.marks);
      (MARKERS[kind] ?? drawPlaces)(context, camera, shifted(marked.reply[kind] ?? [], marked.query.area));
    }
  }
  if (isFramed) drawFrame(context, camera.projectArea(focus));
  if (state.way && surveyed?.reply?.way.length) drawWay(context, camera, shifted(surveyed.reply.way, surveyed.query.focus));
}

function drawFrame(context, [left, top, width, height]) {
  Object.assign(context, { strokeStyle: FRAME, lineWidth: 2 * devicePixelRatio });
  context.strokeRect(left - 1, top - 1, width + 2, height + 2);
}

const shifted = (rows, [left, top]) => rows.map(([x, y, ...size]) => [left + x, top + y, ...size]);
const centreOf = (camera, [x, y]) => camera.project(x + 0.5, y + 0.5);

const MARKERS = {
  rooms(context, camera, rooms) {
    const inset = (context.lineWidth = Math.round((camera.zoom < 8 ? 1 : 2) * devicePixelRatio)) / 2;
    for (const [left, top, width, height] of rooms.map(room => camera.projectArea(room))) {
      context.strokeRect(left + inset, top + inset, width - 2 * inset, height - 2 * inset);
    }
  },
  doors(context, camera, doors) {
    for (const door of doors) context.fillRect(...camera.projectArea(door));
  },
};

function drawPlaces(context, camera, cells) {
  const radius = Math.max(camera.zoom * 0.42, Math.min(camera.zoom * 1.2, 3.5)) * devicePixelRatio;
  for (const cell of cells) fillDisc(context, centreOf(camera, cell), radius);
}

function drawWay(context, camera, corners) {
  const points = corners.map(cell => centreOf(camera, cell));
  const lineWidth = Math.max(camera.zoom * 0.45, 2.5) * devicePixelRatio;
  Object.assign(context, { strokeStyle: WAY, lineWidth, lineJoin: "round" });
  context.beginPath();
  for (const point of points) context.lineTo(...point);
  context.stroke();
  for (const [point, fillStyle] of [[points[0], START], [points.at(-1), EXIT]]) {
    Object.assign(context, { fillStyle, strokeStyle: "white", lineWidth: 2 * devicePixelRatio });
    fillDisc(context, point, Math.max(lineWidth, 7 * devicePixelRatio));
    context.stroke();
  }
}

function fillDisc(context, centre, radius) {
  context.beginPath();
  context.arc(...centre, radius, 0, 2 * Math.PI);
  context.fill();
}
