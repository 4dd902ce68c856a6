// Without the kit's tokens every colour is mixed from the text's own, which suits any page, light or dark. The layer
// lets an app's classes win. The server escapes `"`, `&` and `<` in a text, so the sheet has none.

const tint = (percent: number) => `color-mix(in srgb,currentColor ${percent}%,transparent)`;

/** Unset unless the app has both, since one colour of a pair may not be legible on the other's fallback. */
const paired = (wanted: string, other: string) => `color-mix(in srgb,var(--${wanted}),var(--${other}) 0%)`;

const DANGER = "var(--destructive,color-mix(in srgb,#e5252a 62%,currentColor))";

export const STYLES = `@layer components{
.sign-in{--si-fill:${paired("primary", "primary-foreground")};--si-on-fill:${paired("primary-foreground", "primary")};
box-sizing:border-box;width:100%;max-width:24rem;text-align:start;line-height:1.45;overflow-wrap:anywhere}
.sign-in,.sign-in form,.si-stack{display:grid;gap:1rem;grid-template-columns:minmax(0,1fr);align-content:start}
.sign-in :is(h2,p,form){margin:0}
.sign-in h2{font-family:var(--font-heading,inherit);font-size:1.25rem;font-weight:600;outline:none}
.sign-in :is(input,button){box-sizing:border-box;font:inherit;color:inherit;background:none;
border:1px solid var(--input,${tint(50)});border-radius:var(--radius,.5rem);min-height:2.75rem}
.sign-in :is(input,button):focus-visible{outline:2px solid var(--ring,var(--primary,currentColor));outline-offset:2px}
.sign-in input{width:100%;padding:0 .75rem;font-size:max(1rem,16px)}
.sign-in input[aria-invalid=true]{border-color:${DANGER}}
.sign-in input[autocomplete=one-time-code]{font-variant-numeric:tabular-nums;letter-spacing:.12em}
.sign-in button{padding:0 1rem;font-size:.9375rem;font-weight:500;cursor:pointer}
.sign-in button[aria-disabled=true]{cursor:progress}
.sign-in button[type=submit]{background:var(--si-fill,${tint(12)});color:var(--si-on-fill,currentColor);
border-color:var(--si-fill,currentColor);font-weight:600}
.sign-in button[type=submit].si-danger{background:none;color:${DANGER};border-color:currentColor}
.sign-in button.si-link{min-height:1.75rem;padding:0;border:0;font-size:.875rem;text-align:start;text-decoration:underline;
text-underline-offset:.2em}
.sign-in label{font-size:.875rem;font-weight:500}
.si-dialog{box-sizing:border-box;margin:auto;width:min(27rem,100vw - 2rem);padding:1.5rem;border:1px solid ${tint(25)};
border-radius:calc(var(--radius,.5rem)*1.5);--si-paper:${paired("background", "foreground")};
--si-ink:${paired("foreground", "background")};background:var(--si-paper,Canvas);color:var(--si-ink,CanvasText)}
.si-dialog::backdrop{background:#0008}
.si-field{display:grid;gap:.375rem}
.si-row{display:flex;flex-wrap:wrap;align-items:center;justify-content:space-between;gap:.25rem 1rem}
.si-list{display:grid;justify-items:start;gap:.25rem}
.si-secret{position:relative}
.si-secret input{padding-inline-end:4rem}
.sign-in .si-secret button{position:absolute;inset-block:0;inset-inline-end:0;padding:0 .75rem;border:0;font-size:.875rem}
.si-hint{font-size:.875rem;color:var(--muted-foreground,${tint(78)})}
.si-note{padding:.625rem .75rem;border-radius:var(--radius,.5rem);background:${tint(8)};font-size:.875rem}
.si-error{font-size:.875rem;font-weight:500;color:${DANGER}}
.si-live:empty,.si-unseen{position:absolute;width:1px;height:1px;overflow:hidden;padding:0;clip-path:inset(50%);white-space:nowrap}
.si-or{display:flex;align-items:center;gap:.75rem}
.si-or::before,.si-or::after{content:'';flex:1;border-top:1px solid var(--border,${tint(25)})}
}`;
