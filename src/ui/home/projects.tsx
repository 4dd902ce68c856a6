import { Button } from "../components/button.tsx";
import { Link } from "../components/link.tsx";
import { Menu } from "../components/menu.tsx";
import { Problem } from "../components/notice.tsx";
import { useResource } from "../lib/resource.ts";
import { projectPath } from "../lib/router.ts";
import { projectActions } from "./project-actions.tsx";

export function Projects() {
  const { value, error, load } = useResource("GET /v1/projects", {});
  const projects = value.value?.projects;
  if (!projects?.length && !error.value) return null;
  return (
    <section class="stack" aria-labelledby="projects">
      <header class="section-heading">
        <h2 id="projects">Your projects</h2>
      </header>
      <Problem text={error.value} action={<Button onClick={load}>Try again</Button>} />
      <ul class="cards">
        {projects?.map((project) => (
          <li key={project.id} class="card project-card">
            <Link to={projectPath(project.id)}>{project.name}</Link>
            {project.role === "member" && <span class="badge">Shared with you</span>}
            <Menu label={`Actions for ${project.name}`} items={projectActions(project, load)} />
          </li>
        ))}
      </ul>
    </section>
  );
}
