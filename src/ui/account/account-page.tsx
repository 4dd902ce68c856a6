import { useSignal } from "@preact/signals";
import { KeyRound, Monitor } from "lucide-preact";
import type { Credential } from "../../protocol/accounts.ts";
import { ask } from "../components/ask.tsx";
import { Button } from "../components/button.tsx";
import { Copyable } from "../components/copyable.tsx";
import { Loaded } from "../components/loaded.tsx";
import { Notice, Problem } from "../components/notice.tsx";
import { Section } from "../components/section.tsx";
import { api } from "../lib/api.ts";
import { formatTime } from "../lib/format.ts";
import { useResource } from "../lib/resource.ts";
import { useTask } from "../lib/task.ts";
import { useTitle } from "../lib/title.ts";
import { ConnectGitHub, useGitHubConnection } from "./github-connection.tsx";
import { SiteHeader } from "./site-header.tsx";

function GitHub() {
  const connection = useGitHubConnection();
  const task = useTask();
  const disconnect = () => task.run(() => api("DELETE /v1/me/github").then(connection.load));
  return (
    <Section title="GitHub" text="For opening private repositories, and for pushing to any.">
      <Loaded resource={connection} label="Loading">
        {(value) =>
          value.login === null ? (
            <ConnectGitHub connection={value} onConnected={connection.load} />
          ) : (
            <div class="row spread">
              <p>
                Connected as <strong>{value.login}</strong>
              </p>
              <Button busy={task.busy.value} onClick={disconnect}>
                Disconnect
              </Button>
            </div>
          )
        }
      </Loaded>
      <Problem text={task.error.value} />
    </Section>
  );
}

interface ListProps {
  icon: typeof Monitor;
  credentials: Credential[];
  onRevoke(id: string): Promise<void>;
}

function Credentials({ icon: Icon, credentials, onRevoke }: ListProps) {
  const revoke = ({ id, label }: Credential) =>
    ask({
      title: `Revoke ${label}?`,
      text: "It stops working at once, and whatever is open with it is closed.",
      action: "Revoke",
      danger: true,
      run: () => onRevoke(id),
    });
  return (
    <ul class="rows">
      {credentials.map((credential) => (
        <li key={credential.id}>
          <Icon />
          <span class="name">
            {credential.label} <small>{formatTime(credential.createdAt)}</small>
          </span>
          {credential.current ? (
            <span class="badge">This browser</span>
          ) : (
            <Button variant="quiet" label={`Revoke ${credential.label}`} onClick={() => revoke(credential)}>
              Revoke
            </Button>
          )}
        </li>
      ))}
    </ul>
  );
}

function ApiKeys() {
  const keys = useResource("GET /v1/me/api-keys", {});
  const revoke = (apiKey: string) => api("DELETE /v1/me/api-keys/{apiKey}", { apiKey }).then(keys.load);
  const fresh = useSignal<{ id: string; key: string }>();
  const create = () =>
    ask({
      title: "New API key",
      field: { label: "What it is for" },
      action: "Create",
      async run(name) {
        fresh.value = await api("POST /v1/me/api-keys", { body: { name } });
        await keys.load();
      },
    });
  return (
    <Section
      title="API keys"
      text="A script with a key can do all that you can."
      actions={<Button onClick={create}>New key</Button>}
    >
      <Loaded resource={keys} label="Loading">
        {({ apiKeys }) => (
          <>
            {fresh.value && apiKeys.some(({ id }) => id === fresh.value?.id) && (
              <>
                <Notice tone="info">Copy this key now. It is not shown again.</Notice>
                <Copyable text={fresh.value.key} label="Copy the key" />
              </>
            )}
            <Credentials icon={KeyRound} credentials={apiKeys} onRevoke={revoke} />
          </>
        )}
      </Loaded>
    </Section>
  );
}

function SignIns() {
  const list = useResource("GET /v1/me/sign-ins", {});
  const revoke = (signIn: string) => api("DELETE /v1/me/sign-ins/{signIn}", { signIn }).then(list.load);
  return (
    <Section title="Sign-ins" text="Each lasts 30 days.">
      <Loaded resource={list} label="Loading">
        {({ signIns }) => <Credentials icon={Monitor} credentials={signIns} onRevoke={revoke} />}
      </Loaded>
    </Section>
  );
}

export function AccountPage() {
  useTitle("Account");
  return (
    <div>
      <SiteHeader />
      <main class="settings">
        <h1>Account</h1>
        <GitHub />
        <ApiKeys />
        <SignIns />
      </main>
    </div>
  );
}
