import * as z from "zod";
import { Host } from "./api.ts";
import { SecretName } from "./hosting.ts";
import { CONNECTION_NAMES } from "./setup-names.ts";

const MAX_PARTS = 6;
const MAX_CHOICES = 8;

const words = (max: number) => z.string().trim().min(1).max(max);

/** A name before an `@` could pass for the host. */
const Link = z
  .string()
  .max(500)
  .refine((link) => {
    const url = URL.parse(link);
    return url?.protocol === "https:" && url.username === "" && url.password === "";
  }, "Give an https address, with no name or password in it");

const Question = z.object({ text: words(300), choices: z.array(words(200)).max(MAX_CHOICES).default([]) });

const WantedSecret = z.object({
  name: SecretName.refine((name) => name !== "OWNER_USER_ID", "The builder sets OWNER_USER_ID"),
  where: z.string().trim().max(500).optional().describe("Where to get it"),
  link: Link.optional(),
});

const parts = <Part extends z.ZodType>(part: Part, nameOf: (part: z.output<Part>) => unknown = (name) => name) =>
  z
    .array(part)
    .max(MAX_PARTS)
    .refine((all) => new Set(all.map(nameOf)).size === all.length, "Ask for each once")
    .default([]);

/** The arguments of the tool `ask`. Every text in them is the model's. */
export const FormRequest = z.object({
  why: words(1000),
  questions: parts(Question, ({ text }) => text),
  secrets: parts(WantedSecret, ({ name }) => name),
  hosts: parts(Host.max(260)),
  connect: parts(z.enum(CONNECTION_NAMES)),
});

export const Form = FormRequest.extend({ id: z.string() }).meta({ id: "Form" });
export type Form = z.infer<typeof Form>;

/** It holds no secret. Secrets, hosts and connections are set through their own routes first. */
export const AnswerBody = z.object({
  formId: z.string().max(100),
  answers: z
    .array(z.string().trim().max(2000))
    .max(MAX_PARTS)
    .default([])
    .describe("In the order of the questions: a choice, other words, or nothing"),
  skip: z.boolean().default(false),
});
export type AnswerBody = z.infer<typeof AnswerBody>;
