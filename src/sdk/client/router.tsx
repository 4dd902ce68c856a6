import {
  type AnchorHTMLAttributes,
  type ComponentChildren,
  createContext,
  Fragment,
  isValidElement,
  toChildArray,
  type VNode,
} from "preact";
import { useContext, useLayoutEffect } from "preact/hooks";
import { platform } from "./platform.ts";
import { useRerender } from "./watch.ts";

const EVENTS = ["lakebed:locationchange", "popstate", "hashchange"];
const Params = createContext<Record<string, string>>({});

export interface AppLocation {
  pathname: string;
  search: string;
  hash: string;
  /** Without the origin. */
  href: string;
}

const here = () => platform().location ?? location;

function currentLocation(): AppLocation {
  const { pathname, search, hash } = here();
  return { pathname, search, hash, href: pathname + search + hash };
}

const isOwn = (url: URL) => url.origin === new URL(here().href).origin;

export function navigate(to: string, { replace = false } = {}): void {
  const url = new URL(to, here().href);
  if (!isOwn(url)) platform().leave(url.href);
  if (!isOwn(url) || url.href === here().href) return;
  history[replace ? "replaceState" : "pushState"](null, "", url.href);
  window.dispatchEvent(new Event("lakebed:locationchange"));
}

export const useNavigate = (): typeof navigate => navigate;

export function useLocation(): AppLocation {
  const rerender = useRerender();
  const current = currentLocation();
  useLayoutEffect(() => {
    const listener = () => rerender();
    for (const type of EVENTS) window.addEventListener(type, listener);
    if (currentLocation().href !== current.href) rerender();
    return () => {
      for (const type of EVENTS) window.removeEventListener(type, listener);
    };
  }, []);
  return current;
}

export const useParams = <Named extends Record<string, string | undefined> = Record<string, string>>(): Named =>
  useContext(Params) as Named;

function decoded(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

function match(pattern: string, pathname: string): Record<string, string> | undefined {
  const wanted = pattern.split("/").filter(Boolean);
  const given = pathname.split("/").filter(Boolean).map(decoded);
  const params: Record<string, string> = {};
  for (const [index, part] of wanted.entries()) {
    if (part === "*" && index === wanted.length - 1) return { ...params, "*": given.slice(index).join("/") };
    const segment = given[index];
    if (segment !== undefined && part.startsWith(":")) params[part.slice(1)] = segment;
    else if (segment !== decoded(part)) return undefined;
  }
  return given.length === wanted.length ? params : undefined;
}

export interface RouteProps {
  path: string;
  element: ComponentChildren;
}

/** Only `Routes` reads it. */
export const Route = (_props: RouteProps): null => null;

function routesIn(children: ComponentChildren): RouteProps[] {
  return toChildArray(children).flatMap((child) => {
    if (!isValidElement(child)) return [];
    if (child.type === Fragment) return routesIn(child.props.children);
    return child.type === Route ? [(child as VNode<RouteProps>).props] : [];
  });
}

export function Routes({ children }: { children?: ComponentChildren }): VNode | null {
  const { pathname } = useLocation();
  const route = routesIn(children).find(({ path }) => match(path, pathname));
  platform().rendering?.noteRoute(route?.path ?? null);
  useLayoutEffect(() => {
    const key = {};
    platform().routes?.set(key, route?.path ?? null);
    return () => void platform().routes?.delete(key);
  }, [route?.path]);
  return route ? <Params.Provider value={match(route.path, pathname) ?? {}}>{route.element}</Params.Provider> : null;
}

export const Router = ({ children }: { children?: ComponentChildren }): ComponentChildren => children;

export interface LinkProps extends Omit<AnchorHTMLAttributes<HTMLAnchorElement>, "href"> {
  to: string;
  replace?: boolean;
}

export function Link({ to, replace, onClick, ...props }: LinkProps): VNode {
  const click: LinkProps["onClick"] = (event) => {
    onClick?.(event);
    const modified = event.button !== 0 || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
    const elsewhere = (props.target ?? "_self") !== "_self" || props.download !== undefined;
    if (event.defaultPrevented || modified || elsewhere || !isOwn(new URL(to, here().href))) return;
    event.preventDefault();
    navigate(to, { replace });
  };
  return <a {...(props as AnchorHTMLAttributes<HTMLAnchorElement> & { role?: undefined })} href={to} onClick={click} />;
}
