import { ErrorBoundary, Link, Route, Router, Routes, useLocation } from "lakebed/client";
import { Admin } from "./admin";
import { Garden } from "./garden";
import { Sheet } from "./sheet";
import { AppShell } from "./ui/app-shell";
import { buttonClass } from "./ui/button";
import "./styles.css";

const COLUMN = "mx-auto max-w-250 px-5";

const Poster = () => (
  <div class={`${COLUMN} grid items-end gap-x-6 md:grid-cols-[minmax(0,6fr)_minmax(0,5fr)]`}>
    <div class="pt-4 md:pt-10 md:pb-14">
      <h1 class="font-heading text-5xl/[1.05] tracking-tight lg:text-7xl/[1.02]">
        Community <span class="block text-sprout">garden day</span>
      </h1>
      <p class="mt-5 max-w-md text-lg">
        Give an hour or two this Saturday, and help us plant the new beds. We bring the gloves, the tools and lunch.
      </p>
    </div>
    <Garden class="mt-2 aspect-22/15 w-60 justify-self-end md:w-full" />
  </div>
);

const Banner = () => (
  <div class={`${COLUMN} flex items-end justify-between`}>
    <h1 class="py-7 font-heading text-3xl md:text-5xl">Who is coming</h1>
    <Garden class="aspect-22/15 w-44 max-sm:hidden" />
  </div>
);

export function App() {
  const onAdmin = useLocation().pathname === "/admin";
  const link = (
    <Link
      to={onAdmin ? "/" : "/admin"}
      class={`${buttonClass({ variant: "outline", size: "sm" })} border-cream/40 hover:text-forest`}
    >
      {onAdmin ? "Back to the sheet" : "Organiser"}
    </Link>
  );
  return (
    <Router>
      <AppShell
        brand={<span class="font-normal text-marigold">Volunteers wanted</span>}
        actions={link}
        class="max-w-none p-0"
      >
        <div class="border-b-8 border-[#7a5236] bg-forest text-cream">{onAdmin ? <Banner /> : <Poster />}</div>
        <div class={`${COLUMN} pt-8 pb-16 md:pt-10`}>
          <ErrorBoundary>
            <Routes>
              <Route path="/admin" element={<Admin />} />
              <Route path="*" element={<Sheet />} />
            </Routes>
          </ErrorBoundary>
        </div>
      </AppShell>
    </Router>
  );
}
