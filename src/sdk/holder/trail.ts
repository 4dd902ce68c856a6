import { isEmbedded, pathOf, urlOf } from "./config.ts";

interface Place {
  path: string;
  state: unknown;
}

/** The app's history. */
interface Trail {
  current(): Place;
  move(place: Place, replace: boolean): void;
  go(delta: number): void;
}

function browserTrail(onTraverse: () => void): Trail {
  addEventListener("popstate", onTraverse);
  return {
    current: () => ({ path: pathOf(location.href), state: history.state }),
    move: ({ path, state }, replace) => history[replace ? "replaceState" : "pushState"](state, "", urlOf(path)),
    go: (delta) => history.go(delta),
  };
}

/** Keeps the app's moves out of the builder's own Back button. */
function ownTrail(onTraverse: () => void): Trail {
  const first: Place = { path: pathOf(location.href), state: null };
  const places = [first];
  let at = 0;
  const current = () => places[at] ?? first;
  const show = () => history.replaceState(null, "", urlOf(current().path));
  return {
    current,
    move({ path, state }, replace) {
      if (!replace) places.length = ++at;
      places[at] = { path: pathOf(urlOf(path)), state };
      show();
    },
    go(delta) {
      if (!places[at + delta]) return;
      at += delta;
      show();
      onTraverse();
    },
  };
}

export const openTrail = isEmbedded ? ownTrail : browserTrail;
