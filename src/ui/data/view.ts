import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import { type Column, operatorsOf } from "../../protocol/columns.ts";
import type { AppKind, Filter } from "../../protocol/data.ts";
import { api } from "../lib/api.ts";
import { Resource } from "../lib/resource.ts";
import { navigate } from "../lib/router.ts";

const PAGE_ROWS = 25;
export const TYPING_MS = 250;
/** While an app keeps writing, a slow search rests this many times as long as it took. */
const REST_FACTOR = 3;

export interface WhichTable {
  id: string;
  app: AppKind;
  table: string;
}

/** What a person has asked to see of a table. A filter that has no value yet keeps every row. */
export interface View {
  search: string;
  filters: Filter[];
  sort?: string;
  order?: "asc" | "desc";
}

export const needsValue = ({ op }: Filter): boolean => op !== "empty" && op !== "notEmpty";

/** Without whatever names a field that the table no longer has. */
export function within(columns: Column[], view: View): View {
  const suits = ({ field, op }: Filter) =>
    columns.some((each) => each.name === field && operatorsOf(each).includes(op));
  const isSorted = columns.some(({ name }) => name === view.sort);
  return {
    search: view.search,
    filters: view.filters.filter(suits),
    ...(isSorted && { sort: view.sort, order: view.order }),
  };
}

export function queryOf({ search, filters, sort, order }: View) {
  const complete = filters.filter((filter) => !needsValue(filter) || filter.value !== undefined);
  return {
    search: search.trim() || undefined,
    filters: complete.length > 0 ? JSON.stringify(complete) : undefined,
    sort,
    order,
  };
}

export function viewInUrl(): View {
  const query = new URLSearchParams(location.search);
  const view = { search: query.get("search") ?? "", sort: query.get("sort") ?? undefined };
  const order = query.get("order") === "desc" ? "desc" : "asc";
  try {
    const filters: Filter[] = JSON.parse(query.get("filters") ?? "[]");
    return { ...view, order, filters: filters.map(({ field, op, value }) => ({ field, op, value })) };
  } catch {
    return { ...view, order, filters: [] };
  }
}

function keepInUrl(query: ReturnType<typeof queryOf>): void {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(query)) {
    if (value === undefined) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  navigate(url.pathname + url.search, { replace: true });
}

/** One page of a view. The rows that show stay until the next have come, and one request runs at a time. */
export function usePage(which: WhichTable, view: View, revision: unknown) {
  const query = queryOf(view);
  const asked = JSON.stringify(query);
  /** The cursor of each page after the first, up to the one that shows. */
  const trail = useSignal({ asked, cursors: [] as string[] });
  const cursors = trail.value.asked === asked ? trail.value.cursors : [];
  const cursor = cursors.at(-1);

  const { page, state } = useMemo(() => {
    const state = { query, cursor, revision, restUntil: 0, timer: 0 };
    const page = new Resource(async () => {
      const { query, cursor } = state;
      const start = performance.now();
      const input = { ...which, query: { ...query, cursor, limit: PAGE_ROWS, labels: "true" as const } };
      const reply = await api("GET /v1/projects/{id}/apps/{app}/tables/{table}", input);
      state.restUntil = performance.now() + REST_FACTOR * (performance.now() - start);
      return { ...reply, asked: JSON.stringify(query), cursor };
    });
    return { page, state };
  }, []);

  useLayoutEffect(() => {
    const isTyping = state.query.search !== query.search || state.query.filters !== query.filters;
    Object.assign(state, { query, cursor });
    if (trail.peek().asked !== asked) trail.value = { asked, cursors: [] };
    function show() {
      keepInUrl(query);
      page.load();
    }
    const timer = setTimeout(show, isTyping ? TYPING_MS : 0);
    return () => clearTimeout(timer);
  }, [asked, cursor]);

  useEffect(() => {
    if (state.revision === revision) return;
    state.revision = revision;
    state.timer ||= setTimeout(() => {
      state.timer = 0;
      page.load();
    }, state.restUntil - performance.now());
  }, [revision]);
  useEffect(() => () => clearTimeout(state.timer), []);

  const isCurrent = page.value.value?.asked === asked && page.value.value.cursor === cursor;
  const turnTo = (to: string[]) => {
    trail.value = { asked, cursors: to };
  };
  const isEmptied = isCurrent && cursors.length > 0 && page.value.value?.rows.length === 0;
  useLayoutEffect(() => {
    if (isEmptied) turnTo(cursors.slice(0, -1));
  }, [isEmptied, cursor]);

  return {
    page,
    isCurrent: isCurrent && !isEmptied,
    back: () => isCurrent && turnTo(cursors.slice(0, -1)),
    forward: (next: string) => isCurrent && turnTo([...cursors, next]),
  };
}
