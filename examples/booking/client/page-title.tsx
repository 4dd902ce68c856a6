import { Head } from "capsule/client";
import { STUDIO } from "../shared/studio";

export const PageTitle = ({ title, text }: { title: string; text: string }) => (
  <header class="pb-8">
    <Head>
      <title>{`${title} · ${STUDIO}`}</title>
      <meta name="description" content={text} />
    </Head>
    <h1 class="font-heading text-5xl">{title}</h1>
    <p class="mt-2 text-muted-foreground">{text}</p>
  </header>
);
