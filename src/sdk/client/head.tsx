import { Link } from "lakebed/client";
import { Component, type ComponentChildren, Fragment, isValidElement, toChildArray, type VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { type HeadTag, JSON_LD, NOT_FOUND_PATTERN, type PageHead } from "../../protocol/pages.ts";
import { showHead } from "./document-head.ts";
import { platform } from "./platform.ts";

type Props = Record<string, unknown> & { children?: ComponentChildren; dangerouslySetInnerHTML?: { __html: string } };

const ATTRIBUTE_NAMES: Record<string, string> = { className: "class", httpEquiv: "http-equiv" };

function tagsIn(children: ComponentChildren): HeadTag[] {
  return toChildArray(children).flatMap((child): HeadTag[] => {
    if (!isValidElement(child)) return [];
    const { children: inside, dangerouslySetInnerHTML: raw, ...props } = child.props as Props;
    const tag = child.type;
    if (tag === Fragment) return tagsIn(inside);
    const isText = tag === "title" || (tag === "script" && props.type === JSON_LD);
    if (!isText && tag !== "meta" && tag !== "link") {
      if (!platform().rendering) console.warn("<Head> takes only title, meta, link and JSON-LD script elements");
      return [];
    }
    const attributes = Object.entries(props).flatMap(([name, value]) =>
      value === true || typeof value === "string" || typeof value === "number"
        ? [[ATTRIBUTE_NAMES[name] ?? name.toLowerCase(), value === true ? "" : String(value)]]
        : [],
    );
    const text = isText ? (raw?.__html ?? toChildArray(inside).join("")) : undefined;
    return text === "" ? [] : [{ tag, attributes: Object.fromEntries(attributes), text }];
  });
}

/** Preact has no public way up its tree. `__v` is a component's node, and `__` a node's parent. */
function depthOf(component: Component): number {
  let depth = 0;
  for (let node = Reflect.get(component, "__v"); node; node = node.__) if (node.type !== Fragment) depth++;
  return depth;
}

export interface HeadProps {
  /** The page's language, such as "pt-BR". */
  lang?: string;
  /** `title`, `meta` and `link` elements, and `<script type="application/ld+json">`. */
  children?: ComponentChildren;
}

/** Sets the page's head while it is shown. Where two set the same tag, the innermost wins. */
export class Head extends Component<HeadProps> {
  private head: PageHead = { tags: [] };

  override componentDidMount(): void {
    this.componentDidUpdate();
  }

  override componentDidUpdate(): void {
    showHead(this, { depth: depthOf(this), head: this.head });
  }

  override componentWillUnmount(): void {
    showHead(this, undefined);
  }

  override render(): null {
    this.head = { lang: this.props.lang, tags: tagsIn(this.props.children) };
    platform().rendering?.noteHead(depthOf(this), this.head);
    return null;
  }
}

/** Makes the page a 404. With no children, it says so and links home. */
export function NotFound({ children }: { children?: ComponentChildren }): VNode {
  platform().rendering?.noteRoute(NOT_FOUND_PATTERN);
  useLayoutEffect(() => {
    const key = {};
    platform().routes?.set(key, NOT_FOUND_PATTERN);
    return () => void platform().routes?.delete(key);
  }, []);
  return (
    <>
      <Head>
        {children ? null : <title>Page not found</title>}
        <meta name="robots" content="noindex" />
      </Head>
      {children ?? (
        <section style="display:grid;place-content:center;gap:.75rem;min-height:60vh;padding:2rem;text-align:center">
          <h1 style="margin:0;font-size:2rem;font-weight:650;letter-spacing:-.02em;line-height:1.2">Page not found</h1>
          <p style="margin:0">The link may be mistyped, or the page may have moved.</p>
          <Link
            to="/"
            style="justify-self:center;padding:.6rem;color:inherit;font-weight:600;text-decoration:underline"
          >
            Go to the home page
          </Link>
        </section>
      )}
    </>
  );
}
