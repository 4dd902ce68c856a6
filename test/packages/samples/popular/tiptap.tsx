import { EditorContent, useEditor } from "@tiptap/react";
import StarterKit from "@tiptap/starter-kit";

export function Editor() {
  const editor = useEditor({ extensions: [StarterKit], content: "<p>Hello</p>", onUpdate: ({ editor }) => alert(editor.getHTML()) });
  // @ts-expect-error
  editor.chain().toggleBlod();
  return <EditorContent editor={editor} className="prose" onClick={() => editor.chain().focus().toggleBold().toggleHeading({ level: 2 }).run()} />;
}
