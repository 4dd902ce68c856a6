import { type ButtonHTMLAttributes, Component, type ComponentChildren, type VNode } from "preact";
import { retryFailedQueries } from "./connection.ts";
import { platform } from "./platform.ts";
import { type SignInOptions, sessionChanges, signInWithGoogle } from "./session.ts";

export interface ErrorBoundaryProps {
  children?: ComponentChildren;
  fallback?: (error: Error, retry: () => void) => ComponentChildren;
}

const defaultFallback = (error: Error, retry: () => void) => (
  <div role="alert" style="max-width:36rem;margin:3rem auto;padding:1.5rem;font-family:system-ui,sans-serif">
    <p style="margin:0 0 1rem;overflow-wrap:anywhere">{error.message}</p>
    <button
      type="button"
      onClick={retry}
      style="padding:.4rem 1rem;border:1px solid;border-radius:.4rem;cursor:pointer"
    >
      Retry
    </button>
  </div>
);

export class ErrorBoundary extends Component<ErrorBoundaryProps, { error?: Error }> {
  private readonly retry = (): void => {
    if (!this.state.error) return;
    retryFailedQueries();
    this.setState({ error: undefined });
  };

  // What failed for one user may work for the next.
  override componentDidMount(): void {
    sessionChanges.listeners.add(this.retry);
  }

  override componentWillUnmount(): void {
    sessionChanges.listeners.delete(this.retry);
  }

  override componentDidCatch(thrown: unknown): void {
    if (!this.props.fallback) platform().report(thrown);
    this.setState({ error: thrown instanceof Error ? thrown : new Error(String(thrown)) });
  }

  override render(): VNode {
    const { children, fallback = defaultFallback } = this.props;
    return <div>{this.state.error ? fallback(this.state.error, this.retry) : children}</div>;
  }
}

export type SignInWithGoogleProps = SignInOptions & ButtonHTMLAttributes<HTMLButtonElement>;

export function SignInWithGoogle(props: SignInWithGoogleProps): VNode {
  const { returnTo, callbackPath: _path, clientId: _id, redirectUri: _uri, children, onClick, ...rest } = props;
  const click: typeof onClick = (event) => {
    onClick?.(event);
    if (event.defaultPrevented) return;
    // The failure is in `useAuth().error` too, which few apps show.
    signInWithGoogle({ returnTo }).catch((error: Error) => platform().showProblem?.(error.message));
  };
  return (
    <button type="button" {...(rest as ButtonHTMLAttributes<HTMLButtonElement> & { role?: undefined })} onClick={click}>
      {children ?? "Sign in with Google"}
    </button>
  );
}
