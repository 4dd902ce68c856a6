// Runs on the builder's origin, for a link that was copied from a Preview at its own host.
const { projectId, path }: { projectId: string; path: string } = JSON.parse(
  document.documentElement.dataset.config ?? "",
);

async function open(): Promise<void> {
  const response = await fetch(`/v1/projects/${projectId}`);
  if (response.ok) return location.replace((await response.json()).previewUrl + path.slice(1) + location.hash);
  document.body.append(
    "This link is to a Preview, which only its project's members can open. Deploy the app for a link to share. ",
    Object.assign(document.createElement("a"), { href: `/projects/${projectId}`, textContent: "Sign in" }),
  );
}

void open();

export {};
