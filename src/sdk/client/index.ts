// `lakebed/client`
export * from "./components.tsx";
export { share as __shareConnection, start as __connect } from "./connection.ts";
export * from "./data.ts";
export * from "./router.tsx";
export {
  type AuthState,
  canAccessApp,
  decodeIdentityClaims,
  getIdentity,
  retryAuth,
  type SignInOptions,
  signInWithGoogle,
  signOut,
  useAuth,
  useSession as __useSession,
} from "./session.ts";
export * from "./storage.ts";
