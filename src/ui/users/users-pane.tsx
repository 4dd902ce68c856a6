import { useSignal } from "@preact/signals";
import { ChevronLeft, ChevronRight, UserRoundPlus } from "lucide-preact";
import type { AppKind } from "../../protocol/data.ts";
import { MAX_SEARCH_CHARACTERS } from "../../protocol/limits.ts";
import type { UsersPage } from "../../protocol/users.ts";
import { Button } from "../components/button.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Placeholder } from "../components/placeholder.tsx";
import { AppSwitch, paneOfApp } from "../data/app-switch.tsx";
import type { PaneProps } from "../project/project-store.ts";
import { NoSignUp, NotOnline, NoUsers } from "./no-users.tsx";
import { OwnerSignIn } from "./owner-sign-in.tsx";
import { type UsersStore, useUsers } from "./use-users.ts";
import { type Opened, UserDialog } from "./user-dialogs.tsx";
import { UserRow } from "./user-row.tsx";

function Pager({ users, page: { users: shown, next, total } }: { users: UsersStore; page: UsersPage }) {
  const { search, cursors } = users.view;
  const isPaged = next !== null || cursors.length > 0;
  const all = total === 1 ? "1 user" : `${total.toLocaleString()} users`;
  const count = !search.trim() ? all : isPaged ? `Matches among ${all}` : `${shown.length} of ${all}`;
  return (
    <footer class="pane-bar">
      <small role="status">
        {users.isCurrent || users.page.error.value
          ? `${count}, newest first${isPaged ? `, page ${cursors.length + 1}` : ""}`
          : "Looking…"}
      </small>
      {isPaged && (
        <div class="row end">
          <Button icon={ChevronLeft} label="Newer users" disabled={cursors.length === 0} onClick={users.back} />
          <Button icon={ChevronRight} label="Older users" disabled={!next} onClick={() => users.forward(next ?? "")} />
        </div>
      )}
    </footer>
  );
}

function AppUsers({ project, app }: PaneProps & { app: AppKind }) {
  const users = useUsers(project, app);
  const opened = useSignal<Opened>();
  const open = (what?: Opened) => {
    opened.value = what;
  };
  const { setup = null, total = 0, owner } = users.page.value.value ?? {};
  const canSignIn = setup?.keepsUsers && (setup.hasPasswords || setup.hasGoogle);
  return (
    <>
      <header class="pane-bar users-tools">
        <AppSwitch project={project} />
        {total > 0 && (
          <div class="field">
            <input
              type="search"
              aria-label="Search users"
              placeholder="Name, address or role"
              maxLength={MAX_SEARCH_CHARACTERS}
              value={users.view.search}
              onInput={({ currentTarget }) => users.search(currentTarget.value)}
            />
          </div>
        )}
        {canSignIn && (
          <div class="row end">
            <Button icon={UserRoundPlus} onClick={() => open({ kind: "invite" })}>
              Invite
            </Button>
          </div>
        )}
      </header>
      {app === "live" && users.isTrusted && setup && (canSignIn || owner) && (
        <OwnerSignIn users={users} setup={setup} owner={owner} />
      )}
      {setup && !canSignIn && total > 0 && <NoSignUp users={users} />}
      <Loaded resource={users.page} label="Loading the users">
        {(page) =>
          page.total === 0 ? (
            <NoUsers users={users} setup={page.setup} />
          ) : page.users.length === 0 ? (
            users.isCurrent && (
              <Placeholder title="Nobody matches" text="No name, address or role holds all of these words.">
                <Button onClick={users.showAll}>Show all users</Button>
              </Placeholder>
            )
          ) : (
            <>
              <div class="users" aria-busy={!users.isCurrent}>
                <ul class="rows" aria-label="Users">
                  {page.users.map((user) => (
                    <UserRow key={user.id} users={users} setup={page.setup} user={user} open={open} />
                  ))}
                </ul>
              </div>
              <Pager users={users} page={page} />
            </>
          )
        }
      </Loaded>
      {/* Apart from the list, so that a code or what is typed outlasts whatever happens to that. */}
      {opened.value && <UserDialog users={users} setup={setup} opened={opened.value} onClose={() => open()} />}
    </>
  );
}

export const UsersPane = paneOfApp(AppUsers, NotOnline);
