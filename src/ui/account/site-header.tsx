import { Link } from "../components/link.tsx";
import { Logo } from "../components/logo.tsx";
import { AccountMenu } from "./account-menu.tsx";

export const SiteHeader = () => (
  <header class="top-bar">
    <Link to="/" class="brand">
      <Logo /> Capsule Builder
    </Link>
    <div class="row end">
      <AccountMenu />
    </div>
  </header>
);
