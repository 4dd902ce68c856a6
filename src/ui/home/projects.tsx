import { ChevronRight } from "lucide-preact";
import type { ProjectSummary } from "../../protocol/api.ts";
import { Button } from "../components/button.tsx";
import { Link } from "../components/link.tsx";
import { Problem } from "../components/notice.tsx";
import { useResource } from "../lib/resource.ts";
import { projectPath } from "../lib/router.ts";

export function Projects() {
  const { value, error, load } = useResource<{ projects: ProjectSummary[] }>("/projects");
  const projects = value.value?.projects;
  return (
    <section class="stack" aria-labelledby="projects">
      <header class="section-heading">
        <h2 id="projects">Your projects</h2>
        {projects?.length === 0 && <p class="muted">None yet. Describe an app or open a starter.</p>}
      </header>
      <Problem text={error.value} action={<Button onClick={load}>Try again</Button>} />
      <ul class="cards">
        {projects?.map(({ id, name }) => (
          <li key={id}>
            <Link class="card project-card" to={projectPath(id)}>
              <strong>{name}</strong>
              <ChevronRight />
            </Link>
          </li>
        ))}
      </ul>
    </section>
  );
}
