// What is drawn over the tiles.

export function drawFocus(context, camera, [x, y, width, height]) {
  const [left, top] = camera.project(x, y), [right, bottom] = camera.project(x + width, y + height);
  Object.assign(context, { strokeStyle: "#f0b35a", lineWidth: 2 * devicePixelRatio });
  context.strokeRect(left - 1, top - 1, right - left + 2, bottom - top + 2);
}

export function drawWay(context, camera, corners, [left, top]) {
  const points = corners.map(([x, y]) => camera.project(left + x + 0.5, top + y + 0.5));
  const lineWidth = Math.max(camera.zoom * 0.45, 2.5) * devicePixelRatio;
  Object.assign(context, { strokeStyle: "#e8590c", lineWidth, lineJoin: "round" });
  context.beginPath();
  for (const point of points) context.lineTo(...point);
  context.stroke();
  for (const [point, fillStyle] of [[points[0], "#00a651"], [points.at(-1), "#e5202e"]]) {
    Object.assign(context, { fillStyle, strokeStyle: "white", lineWidth: 2 * devicePixelRatio });
    context.beginPath();
    context.arc(...point, Math.max(lineWidth, 7 * devicePixelRatio), 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }
}
