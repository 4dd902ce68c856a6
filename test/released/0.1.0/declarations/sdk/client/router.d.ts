import { type AnchorHTMLAttributes, type ComponentChildren, type VNode } from "preact";
export interface AppLocation {
    pathname: string;
    search: string;
    hash: string;
    /** Without the origin. */
    href: string;
}
export declare function navigate(to: string, { replace }?: {
    replace?: boolean | undefined;
}): void;
export declare const useNavigate: () => typeof navigate;
export declare function useLocation(): AppLocation;
export declare const useParams: <Named extends Record<string, string | undefined> = Record<string, string>>() => Named;
export interface RouteProps {
    path: string;
    element: ComponentChildren;
}
/** Only `Routes` reads it. */
export declare const Route: (_props: RouteProps) => null;
export declare function Routes({ children }: {
    children?: ComponentChildren;
}): VNode | null;
export declare const Router: ({ children }: {
    children?: ComponentChildren;
}) => ComponentChildren;
export interface LinkProps extends Omit<AnchorHTMLAttributes<HTMLAnchorElement>, "href"> {
    to: string;
    replace?: boolean;
}
export declare function Link({ to, replace, onClick, ...props }: LinkProps): VNode;
