import { type ButtonHTMLAttributes, Component, type ComponentChildren, type VNode } from "preact";
import { type SignInOptions } from "./session.ts";
export interface ErrorBoundaryProps {
    children?: ComponentChildren;
    fallback?: (error: Error, retry: () => void) => ComponentChildren;
}
export declare class ErrorBoundary extends Component<ErrorBoundaryProps, {
    error?: Error;
}> {
    private readonly retry;
    componentDidMount(): void;
    componentWillUnmount(): void;
    componentDidCatch(thrown: unknown): void;
    render(): VNode;
}
export type SignInWithGoogleProps = SignInOptions & ButtonHTMLAttributes<HTMLButtonElement>;
export declare function SignInWithGoogle(props: SignInWithGoogleProps): VNode;
