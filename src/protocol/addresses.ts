import * as z from "zod";
import { isLocalName, isLoopback } from "../lib/sites.ts";

/** How an app is shown: as a page at the root of a host of its own, or in a sandboxed frame under a path. */
export type AddressKind = "origin" | "frame";

/** What a project tells its live app of where it is. It is a stored format. */
export interface AppAddress {
  format: 1;
  /** Where a member last reached the builder. */
  origin: string;
  /** Where members reached it before that, newest first. */
  otherOrigins?: string[];
  slug: string;
  /** The custom domains that are served. */
  domains: string[];
  /** The one of them that people are given, once one works. */
  domain?: string;
}

export interface AppsSettings {
  APPS_DOMAIN?: string;
}

const LABEL = "[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?";

/** A name as people type or paste it, in the form that a browser sends. */
export const Hostname = z
  .string()
  .transform((typed) => (/[/:@?#\\]/.test(typed) ? "" : (URL.parse(`http://${typed.trim()}`)?.hostname ?? "")))
  .transform((name) => name.replace(/\.$/, ""))
  .refine(
    (name) => name.length <= 253 && new RegExp(`^(?:${LABEL}\\.)*(?!\\d+$)${LABEL}$`).test(name),
    "Give a domain such as apps.example.com, with no scheme, port, path or wildcard",
  );

/** `APPS_DOMAIN`, for people who reach the builder at this origin. A name under localhost serves only those at its computer. */
export function appsDomainAt({ APPS_DOMAIN: domain }: AppsSettings, origin: string): string | undefined {
  return domain && (!isLocalName(domain) || isLoopback(origin)) ? domain : undefined;
}

/** The part of a host name before the apps' domain, when it is under that. */
export const labelOf = ({ APPS_DOMAIN: domain }: AppsSettings, hostname: string): string | undefined =>
  domain && hostname.endsWith(`.${domain}`) ? hostname.slice(0, -domain.length - 1) : undefined;

/** The root of another host, on the scheme and port of `origin`. */
export function rootOfHost(hostname: string, origin: string): string {
  const { protocol, port } = new URL(origin);
  return `${protocol}//${hostname}${port && `:${port}`}/`;
}

export const framedUrlOf = ({ origin, slug }: Pick<AppAddress, "origin" | "slug">): string => `${origin}/a/${slug}/`;

export const previewLinkOf = (origin: string, projectId: string): string => `${origin}/p/${projectId}/open/`;

/** The builder's origins for a browser that is at `url`. One behind a proxy is on loopback for its own scripts alone. */
export function builderOriginsAt({ origin, otherOrigins = [] }: AppAddress, url: string): [string, ...string[]] {
  const [first = origin, ...rest] = [origin, ...otherOrigins].filter((each) => isLoopback(each) === isLoopback(url));
  return [first, ...rest];
}

/** The address to give people. */
export function siteUrlOf(settings: AppsSettings, address: AppAddress): string {
  const appsDomain = appsDomainAt(settings, address.origin);
  const hostname = address.domain ?? (appsDomain && `${address.slug}.${appsDomain}`);
  const isFree = hostname && hostname !== new URL(address.origin).hostname;
  return isFree ? rootOfHost(hostname, builderOriginsAt(address, `http://${hostname}`)[0]) : framedUrlOf(address);
}

/** The label of a Preview's own host: its project, and for a version's Preview the member. Neither is a secret. */
export const PREVIEW_LABEL = /^preview--([0-9a-f]{20})(?:--(owner|gh-\d{1,20}))?$/;
