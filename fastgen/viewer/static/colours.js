// The page's colours. Those of layers, regions and distances are the ones that a saved picture has.

const FLOOR = [236, 226, 204];
const WALL = [44, 42, 58];
const PLACES = ["#d6249f", "#00a5b8", "#f2c400", "#8b5cf6", "#84cc16", "#9a5b2b"];

export const WAY = "#e8590c";
export const START = "#00a651";
export const EXIT = "#e5202e";
export const FRAME = "#ff3d7f";

export const paletteOf = ({ palette }) => [FLOOR, WALL, ...palette.slice(2)];

const FIXED = { rooms: "#3b82f6", doors: "#c9781c", "places.start": START, "places.exit": EXIT };

// Steps of the golden angle keep the hues apart. These are paler than the first few, and so unlike them too.
const furtherColour = index => `hsl(${(index * 137.5 + 110) % 360} 90% ${index % 2 ? 78 : 70}%)`;

// `kinds` are all that the map has, since other places take their colours in turn.
export function markColour(kind, kinds) {
  const index = kinds.filter(each => !FIXED[each]).indexOf(kind);
  return FIXED[kind] ?? PLACES[index] ?? furtherColour(index);
}
