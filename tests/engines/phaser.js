// Prints the tiles and objects that Phaser's parser finds in a .tmj, and the tiles that collide.
globalThis.window = { atob };
require.cache[require.resolve("phaser/src/device")] = { exports: {}, loaded: true }; // it probes a browser
const parse = require("phaser/src/tilemaps/parsers/tiled/ParseJSONTiled");
const setCollisionByProperty = require("phaser/src/tilemaps/components/SetCollisionByProperty");

const map = parse("level", JSON.parse(require("fs").readFileSync(process.argv[2])), false);
const layers = map.layers.map((layer) => layer.data.map((row) => row.map((tile) => tile.index)));
setCollisionByProperty({ collides: true }, true, false, map.layers[0]);
const collides = map.layers[0].data.map((row) => row.map((tile) => tile.collides));
console.log(JSON.stringify({ layers, collides, objects: map.objects.flatMap((layer) => layer.objects) }));
