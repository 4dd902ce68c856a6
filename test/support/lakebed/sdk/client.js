// The stand-in's `lakebed/client`: a guest session, live queries, mutations and a plain router.
import { Component, h, toChildArray } from "preact";
import { useEffect, useState } from "preact/hooks";

const replies = new Map();
const results = new Map();
const watchers = new Set();
let auth = { isLoading: true };
let lastId = 0;

function notify() {
  for (const watcher of watchers) watcher({});
}

function useUpdates() {
  const [, update] = useState();
  useEffect(() => {
    watchers.add(update);
    update({});
    return () => watchers.delete(update);
  }, []);
}

const opened = fetch("/__lakebed/auth/session", { method: "POST" }).then(async (response) => {
  auth = { ...(await response.json()).auth, isLoading: false };
  notify();
  const socket = new WebSocket(`ws://${location.host}/__lakebed/ws`);
  socket.onmessage = ({ data }) => {
    const frame = JSON.parse(data);
    if (frame.op.startsWith("query.")) results.set(JSON.stringify([frame.name, frame.args]), frame);
    replies.get(frame.id)?.(frame);
    notify();
  };
  await new Promise((resolve) => socket.addEventListener("open", resolve));
  return socket;
});

async function ask(request) {
  const id = ++lastId;
  (await opened).send(JSON.stringify({ ...request, id }));
  return new Promise((resolve) => replies.set(id, resolve));
}

export function useAuth() {
  useUpdates();
  return auth;
}

export function useQuery(name, ...args) {
  const key = JSON.stringify([name, args]);
  useUpdates();
  useEffect(() => {
    ask({ op: "query.subscribe", name, args });
  }, [key]);
  if (results.get(key)?.error) throw new Error(results.get(key).error);
  return results.get(key)?.data;
}

export const useMutation =
  (name) =>
  async (...args) => {
    const { error, result } = await ask({ op: "mutation.run", name, args });
    if (error) throw new Error(error);
    return result;
  };

export const createClient = () => ({ useQuery, useMutation });

export class ErrorBoundary extends Component {
  static getDerivedStateFromError = (error) => ({ error });

  render({ children }, { error }) {
    return h("div", null, error ? error.message : children);
  }
}

export const Route = () => null;

export function Routes({ children }) {
  useUpdates();
  return toChildArray(children).find(({ props }) => props.path === location.pathname)?.props.element;
}

export function Link({ to, ...props }) {
  function onClick(event) {
    event.preventDefault();
    history.pushState(null, "", to);
    notify();
  }
  return h("a", { ...props, href: to, onClick });
}
