import { ErrorBoundary, Link, Route, Router, Routes, useLocation } from "lakebed/client";
import { IssueList } from "./issue-list";
import { IssuePage } from "./issue-page";
import { NewIssue } from "./new-issue";
import { Missing, StateIcon } from "./parts";
import { AppShell } from "./ui/app-shell";
import { buttonClass } from "./ui/button";
import { Icon } from "./ui/icon";
import "./styles.css";

const LISTS = [
  { path: "/", label: "Open", open: true },
  { path: "/closed", label: "Closed", open: false },
];

export function App() {
  const { pathname } = useLocation();
  const brand = (
    <Link to="/" class="flex items-center gap-2.5 text-lg font-extrabold tracking-tight">
      <StateIcon open class="size-6 rounded-lg bg-primary stroke-3 p-1 text-primary-foreground" />
      Issue tracker
    </Link>
  );
  const nav = LISTS.map(({ path, label, open }) => (
    <Link key={path} to={path} aria-current={path === pathname ? "page" : undefined}>
      <StateIcon open={open} />
      {label}
    </Link>
  ));
  const actions = (
    <Link to="/new" class={buttonClass()}>
      <Icon d="M12 5v14M5 12h14" class="-ml-1" />
      New issue
    </Link>
  );
  return (
    <Router>
      <AppShell brand={brand} nav={nav} actions={actions}>
        <ErrorBoundary key={pathname}>
          <Routes>
            <Route path="/" element={<IssueList open />} />
            <Route path="/closed" element={<IssueList open={false} />} />
            <Route path="/new" element={<NewIssue />} />
            <Route path="/issues/:number" element={<IssuePage />} />
            <Route path="*" element={<Missing what="page" />} />
          </Routes>
        </ErrorBoundary>
      </AppShell>
    </Router>
  );
}
