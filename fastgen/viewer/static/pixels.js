// Every `step`th cell of an area, as an image.

import { paletteOf } from "./colours.js";

export async function fetchPixels(picture, query, options) {
  const places = new Uint8Array(await picture.ask("tile", query, { read: response => response.arrayBuffer(), ...options }));
  const colours = new Uint32Array(Uint8Array.from(paletteOf(picture.link.catalogue).flatMap(each => [...each, 255])).buffer);
  const width = Math.ceil(query.area[2] / query.step);
  const pixels = new ImageData(width, places.length / width), words = new Uint32Array(pixels.data.buffer);
  for (let i = 0; i < places.length; i++) words[i] = colours[places[i]];
  const image = new OffscreenCanvas(pixels.width, pixels.height);
  image.getContext("2d").putImageData(pixels, 0, 0);
  return image;
}
