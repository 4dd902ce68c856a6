import { ErrorBoundary, Link, NotFound, Route, Router, Routes, useAuth, useLocation } from "capsule/client";
import { STUDIO } from "../shared/studio";
import { Account } from "./account";
import { useQuery } from "./api";
import { Packs } from "./packs";
import { Staff } from "./staff";
import { Timetable } from "./timetable";
import { AppShell } from "./ui/app-shell";
import { buttonClass } from "./ui/button";
import "./styles.css";

function NavLink({ to, children }: { to: string; children: string }) {
  return (
    <Link to={to} aria-current={useLocation().pathname === to ? "page" : undefined}>
      {children}
    </Link>
  );
}

function AccountLink() {
  const account = useQuery("account");
  if (account === undefined) return null;
  return (
    <Link to="/account" class={buttonClass({ variant: account ? "secondary" : "default", size: "sm" })}>
      {account ? `My classes · ${account.balance} left` : "Sign in"}
    </Link>
  );
}

export function App() {
  const { roles } = useAuth();
  const nav = (
    <>
      <NavLink to="/">Timetable</NavLink>
      <NavLink to="/packs">Packs</NavLink>
      {roles.includes("teacher") && <NavLink to="/staff">Staff</NavLink>}
    </>
  );
  return (
    <Router>
      <AppShell brand={STUDIO} nav={nav} actions={<AccountLink />}>
        <ErrorBoundary key={useLocation().pathname}>
          <Routes>
            <Route path="/" element={<Timetable />} />
            <Route path="/packs" element={<Packs />} />
            <Route path="/account" element={<Account />} />
            <Route path="/staff" element={<Staff />} />
            <Route path="*" element={<NotFound />} />
          </Routes>
        </ErrorBoundary>
      </AppShell>
    </Router>
  );
}
