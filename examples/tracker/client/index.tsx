import { Link, Route, Router, Routes } from "lakebed/client";
import { IssueList } from "./issue-list";
import { IssuePage } from "./issue-page";
import { NewIssue } from "./new-issue";
import { BUTTON, Empty } from "./parts";

export function App() {
  return (
    <Router>
      <div class="min-h-screen bg-slate-50 text-slate-900">
        <header class="border-b border-slate-200 bg-white">
          <div class="mx-auto flex max-w-3xl items-center justify-between px-5 py-3">
            <h1 class="text-lg font-bold tracking-tight">
              <Link to="/" class="flex items-center gap-2.5">
                <span aria-hidden="true" class="size-5 rounded-full border-[5px] border-blue-700" />
                Issue tracker
              </Link>
            </h1>
            <Link to="/new" class={BUTTON}>
              New issue
            </Link>
          </div>
        </header>
        <main class="mx-auto flex max-w-3xl flex-col gap-4 px-5 py-8">
          <Routes>
            <Route path="/" element={<IssueList open />} />
            <Route path="/closed" element={<IssueList open={false} />} />
            <Route path="/new" element={<NewIssue />} />
            <Route path="/issues/:number" element={<IssuePage />} />
            <Route path="*" element={<Empty text="There is no such page." />} />
          </Routes>
        </main>
      </div>
    </Router>
  );
}
