import { Link, Route, Router, Routes, useLocation } from "lakebed/client";
import { Admin } from "./admin";
import { Sheet } from "./sheet";

export function App() {
  const onAdmin = useLocation().pathname === "/admin";
  return (
    <Router>
      <div class="min-h-screen bg-stone-100 text-stone-900">
        <header class="bg-emerald-950 pt-10 pb-20 text-white">
          <div class="mx-auto max-w-2xl px-5">
            <div class="flex items-center justify-between text-sm">
              <p class="font-semibold tracking-widest text-lime-300 uppercase">Volunteers wanted</p>
              <Link
                to={onAdmin ? "/" : "/admin"}
                class="rounded-full px-3 py-1.5 ring-1 ring-white/25 hover:bg-white/10"
              >
                {onAdmin ? "Back to the sheet" : "Organiser"}
              </Link>
            </div>
            <h1 class="mt-3 font-serif text-4xl font-semibold tracking-tight sm:text-5xl">Community garden day</h1>
            <p class="mt-3 text-emerald-100">
              Pick a shift that suits you. Only the organiser sees your email address.
            </p>
          </div>
        </header>
        <main class="mx-auto -mt-12 flex max-w-2xl flex-col gap-3 px-5 pb-12">
          <Routes>
            <Route path="/admin" element={<Admin />} />
            <Route path="*" element={<Sheet />} />
          </Routes>
        </main>
      </div>
    </Router>
  );
}
