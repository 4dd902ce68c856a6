import { Square } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { clip } from "../../lib/words.ts";
import type { ExecResult } from "../../protocol/api.ts";
import { INTERRUPTED_EXIT_CODE } from "../../protocol/exec.ts";
import { useFollowBottom } from "../chat/follow-bottom.ts";
import { Button, Spinner } from "../components/button.tsx";
import { Problem } from "../components/notice.tsx";
import { isComposing } from "../lib/keyboard.ts";
import { narrow } from "../lib/screen.ts";
import { type PaneProps, perProject } from "../project/project-store.ts";
import { type Entry, Terminal } from "./terminal.ts";

const MAX_OUTPUT_CHARACTERS = 100_000;
const STEPS: Record<string, number> = { ArrowUp: 1, ArrowDown: -1 };

const terminalOf = perProject((project) => new Terminal(project));

const Result = ({ stdout, stderr, exitCode }: ExecResult) => (
  <>
    {stdout && <pre>{clip(stdout.trimEnd(), MAX_OUTPUT_CHARACTERS)}</pre>}
    {stderr && <pre class={exitCode === 0 ? "muted" : "failed"}>{clip(stderr.trimEnd(), MAX_OUTPUT_CHARACTERS)}</pre>}
    {exitCode !== 0 && (
      <pre class="failed">
        {exitCode === INTERRUPTED_EXIT_CODE && "Interrupted, "}exit code {exitCode}
      </pre>
    )}
  </>
);

function Outcome({ result, problem, isStopping }: Entry) {
  if (result) return <Result {...result} />;
  if (problem) return <pre class="failed">{problem}</pre>;
  return isStopping ? <pre class="muted">Stopping…</pre> : <Spinner />;
}

/** Whether an arrow has another line of the box to move to. */
const hasLineBeyond = ({ value, selectionStart, selectionEnd }: HTMLTextAreaElement, step: number) =>
  (step > 0 ? value.slice(0, selectionStart) : value.slice(selectionEnd)).includes("\n");

/** Ctrl+C copies while any text is selected. */
function isInterrupt(event: KeyboardEvent): boolean {
  if (!event.ctrlKey || event.shiftKey || event.altKey || event.key.toLowerCase() !== "c") return false;
  const { target } = event;
  const isTypedSelected = target instanceof HTMLTextAreaElement && target.selectionStart !== target.selectionEnd;
  return !isTypedSelected && !getSelection()?.toString();
}

export function TerminalPane({ project }: PaneProps) {
  const terminal = terminalOf(project);
  const { scroller, jump } = useFollowBottom();
  const box = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (!narrow.value) box.current?.focus();
  }, []);

  function interruptOn(event: KeyboardEvent) {
    if (isInterrupt(event)) terminal.interrupt();
  }

  function stop() {
    terminal.interrupt();
    // The button is about to go.
    if (!narrow.value) box.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent & { currentTarget: HTMLTextAreaElement }) {
    interruptOn(event);
    if (isComposing(event) || event.shiftKey || event.ctrlKey || event.metaKey) return;
    const step = STEPS[event.key];
    if (!step && event.key !== "Enter") return;
    // The arrows pass a recalled command of several lines, until the person moves into it or changes it.
    const { selectionStart, value } = event.currentTarget;
    const isPassing = terminal.isRecalled && selectionStart === value.length;
    if (step && !isPassing && hasLineBeyond(event.currentTarget, step)) return;
    event.preventDefault();
    if (step) return terminal.recall(step);
    jump();
    terminal.run();
  }

  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must be able to reach it. */}
      <div ref={scroller} class="console" role="log" aria-label="Output" tabIndex={0} onKeyDown={interruptOn}>
        <div>
          <pre class="muted">
            The agent's shell, at /app. Try ls, lint, tests, build or git status. ↑ recalls a command, and Ctrl+C
            interrupts one.
          </pre>
          {terminal.entries.value.map((entry) => (
            <div key={entry.id} class="command">
              <pre>
                <strong>$ {entry.command}</strong>
              </pre>
              <Outcome {...entry} />
            </div>
          ))}
          {terminal.running.value && <Problem text={terminal.interrupting.error.value} />}
        </div>
      </div>
      <div class="prompt">
        <span aria-hidden="true">$</span>
        <textarea
          ref={box}
          rows={1}
          aria-label="Command"
          autocapitalize="off"
          autocomplete="off"
          spellcheck={false}
          value={terminal.typed.value}
          onKeyDown={onKeyDown}
          onInput={(event) => {
            terminal.typed.value = event.currentTarget.value;
          }}
        />
        {terminal.running.value && (
          <Button icon={Square} title="Ctrl+C" onClick={stop}>
            Interrupt
          </Button>
        )}
      </div>
    </>
  );
}
