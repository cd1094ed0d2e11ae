// What each edit changes in the state. None of these changes its arguments.

export const freshSeed = () => String(crypto.getRandomValues(new Uint32Array(1))[0]);

// The recipe's name, or "" for the file.
export const generatorOf = state => state.parts[0]?.kind ?? "";

const MADE_OF_NOTHING = { parts: [], upto: null, map: "0", view: null };

export function withField({ parts, upto }, index, name, text) {
  const part = { ...parts[index], fields: { ...parts[index].fields, [name]: text } };
  return { parts: parts.with(index, part), upto: index <= upto ? upto : null };
}

export const withStage = ({ parts }, kind, { stages }) => ({
  parts: [...parts, { kind, fields: stages[kind].first }],
  upto: null,
});
export const withoutStage = ({ parts }, index) => ({ parts: parts.toSpliced(index, 1), upto: null });
export const withStagesSwapped = ({ parts }, a, b) => ({
  parts: parts.with(a, parts[b]).with(b, parts[a]),
  upto: null,
});
export const withLastPart = ({ parts }, index) => ({ upto: index < parts.length - 1 ? index : null });

// A generator comes back as it was left. A new one takes the seed, and each field that it shares with a recent one.
// Two fields are shared if they have the same name, and their descriptions begin alike.
export function withGenerator(kind, recent, { recipes }) {
  const kept = recent.find(each => generatorOf(each) === kind);
  if (kept || !kind) return kept ?? MADE_OF_NOTHING;
  const meaning = (recipe, name) => recipes[recipe]?.fields[name]?.description?.split(/[,;.]/)[0];
  const shared = Object.keys(recipes[kind].fields)
    .filter(name => meaning(kind, name))
    .flatMap(name => {
      const text = recent.find(each => meaning(generatorOf(each), name) === meaning(kind, name))?.parts[0].fields[name];
      return text ? [[name, text]] : [];
    });
  const fields = { ...recipes[kind].first, ...Object.fromEntries(shared) };
  const seed = recent.find(generatorOf)?.seed ?? freshSeed();
  return { ...MADE_OF_NOTHING, parts: [{ kind, fields }], seed, isTrial: true };
}

export const withExample = (name, { examples }) => ({ ...MADE_OF_NOTHING, ...examples[name], colour: "", hidden: [] });

// The recipe of a saved map, seen as the file is now. A window would be lost in its world if that were fitted.
export function withRecipeOf({ outline, camera }, { view }) {
  return { ...MADE_OF_NOTHING, ...outline.made, view: outline.isWindow ? camera.view : view };
}
