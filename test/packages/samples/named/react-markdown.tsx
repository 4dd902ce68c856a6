import Markdown, { type Components } from "react-markdown";

const components: Components = {
  h1: ({ children }) => <h2 className="text-xl">{children}</h2>,
  a: ({ node, href, ...props }) => <a href={href} target="_blank" rel="noreferrer" {...props} />,
  code({ className, children }) {
    return <code data-language={/language-(\w+)/.exec(className || "")?.[1]}>{children}</code>;
  },
};

export const Post = ({ text }: { text: string }) => (
  <article>
    <Markdown components={components} skipHtml>{text}</Markdown>
    {/* @ts-expect-error */}
    <Markdown source={text} />
  </article>
);
